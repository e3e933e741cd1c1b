"""One action past the first: a control, the picture and the download must go on agreeing."""

import json
import re

import pytest
from playwright.sync_api import expect

from explorer.lessons.worksheet import worksheet
from tests.support import controls as use
from tests.support.browser import go, settle, upload

SEA = ("sea.txt", b"she sells sea shells by the sea shore, and the shells she sells are seashells\n" * 40)
WOOD = ("wood.txt", b"how much wood would a woodchuck chuck if a woodchuck could chuck wood\n" * 40)
TABLE = "A piece and its probability on each line"
EDIT = re.compile("^Its probability")


@pytest.mark.parametrize(
    ("second", "label"),
    [
        (lambda page: upload(page, WOOD), "sea.txt and 1 more"),
        (lambda page: (use.remove(page, "sea.txt"), upload(page, WOOD)), "wood.txt"),
        (lambda page: use.paste(page, "a pasted text about pastry"), "Pasted text"),
        (lambda page: use.paste(page, "aab 3\nabb 2", "counts"), "Typed counts"),
    ],
    ids=["added", "replaced", "text", "counts"],
)
def test_a_second_corpus_lasts_past_the_next_click(visit, second, label):
    page = visit("bpe")
    upload(page, SEA)
    second(page)
    use.step(page, "PageDown")
    for each in page, visit(url=use.shared_link(page)):
        expect(use.subtitle(each)).to_contain_text(f"BPE on {label} ·")
        assert (use.listed(each, "Corpus").input_value(), use.step_shown(each)) == (label, 1)


def test_a_session_file_opened_from_the_start_page_steps_on(visit):
    sender = visit("bpe")
    upload(sender, SEA)
    use.type_into(sender, "Vocabulary size", "290")
    use.step(sender, "PageDown", 3)
    page = visit()
    upload(page, WOOD)
    upload(page, use.session_file(sender))
    use.step(page, "PageDown")
    expect(use.subtitle(page)).to_contain_text("BPE on sea.txt · 290 tokens")
    assert use.step_shown(page) == 4
    use.choose(page, "Corpus", "wood.txt")  # the visitor's own is still there
    expect(use.subtitle(page)).to_contain_text("wood.txt")


def test_compare_exports_the_tokenizer_that_it_names(visit):
    picked = ["trained:bpe", "trained:wordpiece:ratio", "trained:unigram"]
    page = visit("compare", {"compare.view": "export", "compare.models": picked, "vocab_size": 400})
    use.choose(page, "Tokenizer to export", "WordPiece (ratio)")
    use.press(page, "Remove BPE")
    assert use.listed(page, "Tokenizer to export").input_value() == "WordPiece (ratio)"
    assert json.loads(use.download(page, "tokenizer.json")[1])["model"]["type"] == "WordPiece"


def test_the_lattice_edits_the_piece_that_it_names(visit):
    page = visit("unigram", {"unigram.table": "newest", "unigram.text": "new newest"})
    use.choose(page, "Showing", "new")
    use.type_into(page, "Word or sentence", "west stew")
    assert use.listed(page, "Showing").input_value() == "west"
    assert use.listed(page, "Edit a piece").input_value() == "est"
    page.get_by_label(EDIT).fill("0.9")
    expect(page.locator(".path-list label").first).to_contain_text("0.045")  # w at 0.05, times est
    assert use.listed(page, "Edit a piece").input_value() == "est"


def test_compares_token_and_text_follow_the_picture(visit):
    page = visit("compare", {"sentence": "the runner", "compare.models": ["trained:bpe"]})
    for text in "quite another sentence", "slow":
        use.type_into(page, "Your sentence", text)
        assert (
            use.listed(page, "Token").input_value().split(". ")[1]
            == page.locator(".why h2 .tok").inner_text()
        )
    page = visit("compare", {"compare.view": "probes", "compare.models": ["trained:bpe"]})
    number = use.listed(page, "In").input_value()
    page.get_by_role("radio", name="Emoji").click()
    settle(page)
    assert use.listed(page, "In").input_value() != number
    assert use.listed(page, "Token").input_value().split(". ")[1] == page.locator(".why h2 .tok").inner_text()


def test_inspects_kind_and_order_follow_the_model(visit):
    page = visit("inspect", {"inspect.view": "vocabulary", "inspect.kind": "piece", "inspect.order": "score"})
    use.choose(page, "Tokenizer", "Unigram, trained here")
    use.type_into(page, "Vocabulary size", "500")
    use.type_into(page, "Find", "")
    assert use.listed(page, "Order").input_value() == "Most probable"
    pieces = use.listed(page, "Kind").input_value().partition("(")[2].strip(")")
    assert int(pieces) < 500
    expect(page.get_by_text(f"1 to 60 of {pieces} tokens")).to_be_visible()


def test_an_empty_file_comes_and_goes_without_effect(visit):
    page = visit("bpe")
    upload(page, ("empty.txt", b""))
    upload(page, SEA)
    use.type_into(page, "Vocabulary size", "290")
    use.step(page, "PageDown", 2)
    use.remove(page, "empty.txt")
    expect(use.subtitle(page)).to_contain_text("sea.txt · 290 tokens")
    assert (use.step_shown(page), page.locator(".notice.error").count()) == (2, 0)
    upload(page, ("empty.txt", b""))
    use.paste(page, "aab 3", "counts")
    use.remove(page, "empty.txt")
    expect(use.subtitle(page)).to_contain_text("Typed counts")


def test_a_typed_table_outranks_an_earlier_edit_and_outlives_a_textbook_one(visit):
    page = visit(
        "unigram", {"unigram.table": "typed", "unigram.typed": "ab 0.2\na 0.1\nb 0.1", "unigram.text": "ab"}
    )
    best, mine = page.locator(".path-list label").first, "ab 0.4\na 0.1\nb 0.1"
    page.get_by_label(EDIT).fill("0.5")
    expect(best).to_contain_text("0.693")  # the logarithm
    use.type_into(page, TABLE, mine)
    expect(best).to_contain_text("0.916")
    expect(page.get_by_label(EDIT)).to_have_value("")

    use.choose(page, "Probabilities", "Textbook: newest")
    use.press(page, "Edit this table")
    assert "newest" in page.get_by_label(TABLE, exact=True).input_value()
    use.choose(page, "Probabilities", "Type a table")
    expect(page.get_by_label(TABLE, exact=True)).to_have_value(mine)
    expect(page.get_by_label("Word or sentence")).to_have_value("ab")


def test_a_click_sees_what_was_typed_just_before_it(visit):
    page = visit("learn", {"learn.view": "exercises"})
    for seed, button, name, key in (
        (7, "Worksheet", "worksheet-7.html", False),
        (8, "Key", "worksheet-8-key.html", True),
    ):
        page.get_by_role("spinbutton", name="Seed").fill(str(seed))
        assert use.download(page, button) == (name, worksheet(seed, key=key).encode())

    page = visit("compare", {"compare.models": ["trained:bpe"]})
    use.unfold(page, "Add a variant")
    page.get_by_role("spinbutton", name="Its size").fill("444")
    use.press(page, "Add to the comparison")
    expect(page.locator("table.aligned").first).to_contain_text("BPE, sentencepiece, 444")


def test_test_files_count_while_listed_and_travel_with_the_view(visit):
    page = visit("compare", {"compare.view": "scores", "compare.models": ["trained:bpe"]})
    held_out = use.view_of(page)
    use.unfold(page, "Test text")
    upload(page, SEA, WOOD, to="test")
    use.remove(page, "wood.txt")
    on_files = use.view_of(page)
    assert on_files != held_out
    assert use.view_of(visit(url=use.shared_link(page))) == on_files
    other = visit("compare", {"compare.models": ["trained:bpe"]})
    use.unfold(other, "Test text")
    upload(other, WOOD, to="test")
    upload(other, use.session_file(page))
    assert use.view_of(other) == on_files
    expect(other.locator(".file-name")).to_have_text(["wood.txt"])
    use.remove(page, "sea.txt")
    assert use.view_of(page) == held_out


@pytest.mark.parametrize("name", ["bpe", "wordpiece"])
def test_a_new_word_opens_where_it_would_on_a_fresh_page(visit, name):
    opening = use.step_shown(visit(name, {f"{name}.view": "encoding", "sentence": "unhappiest"}))
    page = visit(name, {f"{name}.view": "encoding", "sentence": "unbelievably"})
    use.step(page, "End")
    assert use.step_shown(page) != opening
    use.type_into(page, "Text to encode", "unhappiest")
    assert use.step_shown(page) == opening


@pytest.mark.parametrize(
    ("name", "text"),
    [("bpe", ".st-key-picture-merge-tree .stGraphVizChart"), ("wordpiece", "p:has-text('BPE would merge')")],
)
def test_the_text_under_the_player_is_about_its_step_or_absent(visit, name, text):
    page = visit(name, {f"{name}.step": 2})
    expect(page.locator(text)).to_be_visible()
    page.get_by_role("button", name="Play").click()
    assert use.step_shown(page) > 2
    assert not page.locator(text).is_visible()
    use.press(page, "Pause")
    expect(page.locator(text)).to_be_visible()
    assert page.locator("[data-drawn-step]").first.get_attribute("data-drawn-step") == str(
        use.step_shown(page)
    )


def test_the_byte_demonstration_leaves_nothing_behind(visit):
    page = visit("bpe", {"sentence": "my own words"})
    use.press(page, "Watch three bytes")
    expect(use.listed(page, "BPE preset")).to_have_value("gpt2: bytes")
    upload(page, SEA)
    assert use.listed(page, "BPE preset").input_value().startswith("sentencepiece")
    expect(page.get_by_label("Your sentence")).to_have_value("my own words")


def test_going_back_to_a_corpus_while_answers_are_late_does_not_end_the_page(visit):
    """The browser says that it holds an animation, and late answers then age it out of its cache."""
    page, held = visit("bpe"), None

    def relay(socket):
        socket.connect_to_server().on_message(
            lambda m: socket.send(m) if held is None else held.append((socket, m))
        )

    page.route_web_socket("**/_stcore/stream", relay)
    use.reload(page)
    use.choose(page, "Corpus", "Code (model-written)")
    held = []
    for _ in range(3):
        page.keyboard.press("PageDown")
        page.wait_for_timeout(1_500)
    use.listed(page, "Corpus").click()
    page.get_by_role("option", name="Prose (model-written)").click()
    page.wait_for_timeout(2_000)
    while held:
        socket, message = held.pop(0)
        socket.send(message)
        page.wait_for_timeout(5)
    held = None
    expect(use.subtitle(page)).to_contain_text("Prose", timeout=20_000)
    go(page, "WordPiece")
    expect(page.get_by_text("MISS")).to_have_count(0)
