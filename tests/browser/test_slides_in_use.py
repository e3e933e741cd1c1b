"""A slide stays a slide when the lecturer types, clicks and turns to the next part."""

import pytest
from playwright.sync_api import expect

from explorer.samples import DEFAULT_SAMPLE
from tests.support.browser import settle
from tests.support.controls import open_share, press
from tests.support.slides import slide_faults

SENTENCE = (
    "The unbelievably patient librarian had counted 6773 books by midnight, and she still wondered whether "
    "anyone would ever borrow the enormous encyclopaedia of forgotten vegetables that stood by the window."
)
WORD = "pseudopseudohypoparathyroidism"
CHINESE = "图书馆的蓝色大门在早上八点打开，学生们走进去寻找他们需要的书籍和资料。"


def projected(visit, name, text, values):
    typed = {"sentence": text, "unigram.text": text}
    return visit(name, {"corpus": DEFAULT_SAMPLE, "projector": True, **typed, **values})


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("bpe", CHINESE, {"bpe.view": "encoding"}),
        ("bpe", WORD, {"bpe.view": "encoding", "bpe.encode.picture": "trees"}),
        ("wordpiece", SENTENCE, {"wordpiece.rule": "ratio"}),
        ("wordpiece", SENTENCE, {"wordpiece.view": "rules"}),
        ("unigram", CHINESE, {"unigram.view": "estep"}),
        ("unigram", WORD, {"unigram.view": "reference", "unigram.picture": "code"}),
        ("sampling", SENTENCE, {}),
        ("compare", SENTENCE, {}),
    ],
    ids=range(8),
)
def test_a_long_text_fits(visit, name, text, values):
    assert not slide_faults(projected(visit, name, text, values))


def test_a_token_in_a_later_part_is_explained_on_the_slide(visit):
    page = projected(visit, "start", SENTENCE, {})
    press(page, "Next part")
    assert not slide_faults(page)
    for model in "bpe", "wordpiece", "unigram":
        token = page.locator(f"[data-model='trained:{model}']").nth(2)
        label = token.inner_text()
        token.click()
        settle(page)
        expect(page.locator(".why .tok")).to_have_text(label)
        assert not slide_faults(page)
        press(page, "Close")
        expect(page.locator(".st-key-pager")).to_contain_text("part 2 of")


def test_the_ratio_says_why_rare_symbols_win(visit):
    page = visit("wordpiece", {"corpus": DEFAULT_SAMPLE, "wordpiece.rule": "ratio"})
    expect(page.get_by_text("Rare symbols win")).to_be_visible()


def test_a_dialog_follows_the_dark_scheme(visit):
    expect(open_share(visit(color_scheme="dark"))).to_have_css("color-scheme", "dark")
