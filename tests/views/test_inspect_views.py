import csv
import html
import io
import json
import re
from dataclasses import replace

import pytest

from explorer.engine import Corpus, UnigramTokenizer, formats, train
from explorer.engine.inspection.stages import follow
from explorer.ui.inspect import export
from explorer.views.inspect import stages as view
from explorer.views.inspect import why
from explorer.views.inspect.vocabulary import merge_columns
from explorer.views.inspect.why import reason
from tests.support.model_texts import PROSE

LOW = Corpus.from_counts({"low": 5, "lower": 2, "newest": 6, "widest": 3})


def row(markup, name):
    content = re.search(rf"data-stage='{name}'.*?<div>(.*?)</div>", markup)[1]
    return html.unescape(re.sub("<[^>]*>", "", content))


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_the_pages_together_hold_the_whole_text(prose, algorithm):
    tokenizer = train(prose, algorithm, vocab_size=500, lowercase=True).tokenizer
    stages = follow(tokenizer, " ".join(PROSE.split())[:2_000].strip())
    starts = range(0, len(stages.ids), view.PAGE)
    pages = [view.stages_html(tokenizer, stages, view.page_of(stages, start)) for start in starts]
    assert len(pages) > 3
    for name, whole in {
        "text": stages.text,
        "normalised": stages.normalized,
        "decoded": stages.decoded,
    }.items():
        shown = "".join(row(page, name).removeprefix("… ").removesuffix(" …") for page in pages)
        assert shown.replace("␣", " ") == whole
    assert [int(id) for page in pages for id in row(page, "ids").split()] == stages.ids


def test_odd_whitespace_shows_and_one_huge_word_is_cut(prose):
    tokenizer = train(prose, "wordpiece", vocab_size=300).tokenizer
    stages = follow(tokenizer, "a b  c\n\td\u202e " + "🦜" * 50_000)
    markup = view.stages_html(tokenizer, stages, view.page_of(stages, 0))
    assert row(markup, "text").startswith("a b␣␣c↵⇥d⟨U+202E⟩ 🦜") and len(markup) < 10_000


def test_a_change_that_cannot_be_seen_is_given_in_code_points(prose):
    tokenizer = train(prose, "bpe", vocab_size=400, normalization="NFC").tokenizer
    assert "(U+0065 U+0301 → U+00E9) ×2" in view.changes_html(follow(tokenizer, "e\u0301 e\u0301"))


def test_token_csv_has_spans_and_no_formula(prose):
    tokenizer = train(prose, "bpe", vocab_size=300, preset="gpt2").tokenizer
    rows = csv.DictReader(
        io.StringIO(view.tokens_csv(tokenizer, "=é", allow_special=False).decode("utf-8-sig"))
    )
    assert [(r["token"], r["bytes"], r["start"], r["end"]) for r in rows] == [
        ("'=", "0x3D", "0", "1"),
        ("Ã", "0xC3", "1", "2"),
        ("©", "0xA9", "1", "2"),
    ]


def test_merge_columns_hold_the_worked_example():
    run = train(LOW, "wordpiece")
    first = [column[0] for column in merge_columns(run.tokenizer, run).values()]
    assert first == [1, "w", "##i", "wi", 3, pytest.approx(1 / 3)]


def test_rival_paths_show_their_odds():
    table = {"new": 0.3, "newest": 0.02, "est": 0.2}
    markup = why.paths_html(UnigramTokenizer.from_probabilities(table).lattice("newest"))
    assert "−2.813" in markup and "3.0 times less probable" in markup


def test_a_file_that_fails_its_check_is_not_offered(monkeypatch):
    tokenizer, other = (train(LOW, "wordpiece", vocab_size=size).tokenizer for size in (20, 14))
    good, wrong = formats.exports(tokenizer)[0], formats.exports(other)[0]
    monkeypatch.setattr(formats, "exports", lambda _: [good, replace(good, build=wrong.build)])
    passed, failed = export.check_exports(tokenizer, export.sample_text(LOW), lambda _: None)
    assert passed.files == good.build() and "the same ids" in passed.summary
    assert not failed.files and "the ids differ" in failed.summary


def test_the_checked_text_is_bounded_and_reaches_both_ends():
    sample = export.sample_text(Corpus.from_text("first " + "é" * 500_000 + " last"))
    assert sample.startswith("first") and sample.endswith("last") and len(sample.encode()) < 101_000


def test_a_wordpiece_export_is_checked_on_words_that_its_library_can_finish():
    tokenizer = train(LOW, "wordpiece").tokenizer
    whole, cut = (formats.verify(tokenizer, "tokenizer.json", "lo" * 50 + ending) for ending in ("l", "lo"))
    assert whole.ok and "long words" not in whole.summary
    assert cut.ok and "with a space put into long words every 101 characters" in cut.summary
    assert cut.tokens == len(tokenizer.encode("lo" * 50 + "l o"))
    thirds = " ".join(["lo" * 50 + "l", "ol" * 50 + "o", "lo" * 49])
    assert formats.verify(tokenizer, "tokenizer.json", "lo" * 150).tokens == len(tokenizer.encode(thirds))
    assert all(checked.files for checked in export.check_exports(tokenizer, "lo" * 20_000, lambda _: None))


def test_added_tokens_stand_at_the_two_ends_of_a_long_text():
    tokenizer = train(LOW, "wordpiece", special_tokens=["[CLS]", "[SEP]"]).tokenizer
    text = "low " * (2 * view.PAGE + 1)
    stages = follow(tokenizer, text)
    starts = range(0, len(stages.ids), view.PAGE)
    pages = [view.stages_html(tokenizer, stages, view.page_of(stages, start)) for start in starts]
    shown = [int(id) for page in pages for id in re.findall(r"class='id[^>]*>(\d+)", page)]
    assert shown == tokenizer.encode(text, add_special_tokens=True)
    assert [page.count("<small>added</small>") for page in pages] == [1, 0, 1]


def test_a_token_that_takes_in_a_space_says_so():
    document = json.loads(
        formats.exports(train(LOW, "bpe", preset="gpt2", special_tokens=["<mask>"]).tokenizer)[0].build()[
            "tokenizer.json"
        ]
    )
    document["added_tokens"][0]["lstrip"] = True
    tokenizer = formats.open_model("x", json.dumps(document).encode())
    stages = follow(tokenizer, "low <mask>", allow_special=True)
    assert (stages.ids[-1], stages.text[stages.in_text.at(-1)]) == (0, " <mask>")
    assert "whitespace before it (lstrip), which" in reason(tokenizer, 0, spelled=True)
