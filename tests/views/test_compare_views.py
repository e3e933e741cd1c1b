import csv
import io
import re
from dataclasses import replace
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.engine import Corpus, ExplorerError, Settings, WordPieceTokenizer, load, train
from explorer.engine.metrics import morphemes, sizes
from explorer.engine.metrics.baselines import character_tokenizer, word_tokenizer
from explorer.engine.metrics.holdout import hold_out, whole_text
from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.metrics.ranking import Entry, Ranking, rank
from explorer.engine.metrics.scorecard import score
from explorer.engine.metrics.verdict import verdict
from explorer.engine.text.document import Document
from explorer.engine.training import train_with
from explorer.engine.wording import percent
from explorer.samples import FOLDER, sample_corpus
from explorer.views.compare import aligned, scorecard
from explorer.views.compare.groups import Weighting, group_table
from explorer.views.compare.report import Findings, report_csv, report_html
from explorer.views.compare.sizes import size_chart, size_table

HOSTILE = "=1+1<img src=x onerror=alert(1)>"


def findings_on(corpus, label="BPE"):
    split = hold_out(corpus)
    bootstrap, entries = Bootstrap(split), []
    for name, chosen in (label, Settings("bpe", 2_000)), ("WordPiece", Settings("wordpiece", 2_000)):
        run = train_with(split.training, chosen)
        entries.append(Entry(name, run.tokenizer, "trained", run.settings))
    scores = [score(entry.tokenizer, split, bootstrap) for entry in entries]
    curves = {0: sizes.size_curve(split, entries[0].settings, [1_500, 2_000])}
    listed = morphemes.MorphemeList(label, {"doors": ["door", "s"]}, 0)
    boundaries = [morphemes.boundary_scores(entry.tokenizer, listed) for entry in entries]
    weighting = Weighting(2.0, {0: scores[1]})
    return Findings(
        label, split, bootstrap, entries, scores, label, curves, 2_000, 8, weighting, 0, listed, boundaries
    )


def csv_rows(found):
    return list(csv.DictReader(io.StringIO(report_csv(found).decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def hostile():
    first, *others = sample_corpus("languages").documents
    return findings_on(Corpus([Document(HOSTILE, first.data), *others]), HOSTILE)


@pytest.fixture(scope="module")
def entries(prose):
    presets = [
        Settings("bpe", preset="gpt2"),
        Settings("bpe", preset="textbook"),
        Settings("unigram", byte_fallback=False, normalization="NFKC"),
        Settings("wordpiece", lowercase=True, strip_accents=True),
    ]
    made = [train_with(prose, each).tokenizer for each in presets]
    made += [
        load(FOLDER / "models/sentencepiece-unigram.model"),
        character_tokenizer(prose),
        word_tokenizer(prose, 99),
    ]
    return [Entry("", tokenizer, "trained") for tokenizer in made]


@settings(max_examples=60)
@given(st.text("the ÉéΣİﬁ\u0301\u200b\u3000\n\t🙂门,<&▁", min_size=1, max_size=40), st.integers(5, 90))
def test_side_by_side_shows_every_token_once_in_rows_of_equal_width(entries, text, width):
    shown = [[] for _ in entries]
    for table in aligned.side_by_side(entries, text, None, width).split("<table")[1:]:
        rows = table.split("<tr")[1:]
        spans = [[int(n or 1) for n in re.findall(r"<td(?: colspan='(-?\d+)')?", row)] for row in rows]
        assert len({sum(row) for row in spans}) == 1
        assert all(span > 0 for row in spans for span in row)
        for ids, row in zip(shown, rows[1:], strict=True):
            ids += map(int, re.findall(r'title="id (\d+)"', row))
    assert shown == [entry.tokenizer.encode(text) for entry in entries]


def test_only_the_disputed_word_is_marked():
    pieces = [["low", "##er"], ["low", "lower"]]
    pair = [Entry("", WordPieceTokenizer.from_pieces(each), "trained") for each in pieces]
    marked = re.findall(r"class='source differs'>(.*?)<", aligned.side_by_side(pair, "low lower low"))
    assert "".join(marked) == "␣lower"


def test_the_report_keeps_text_as_text_and_needs_nothing_else(hostile):
    page = report_html(hostile, "")
    assert not re.search(r"<(img|script|link|iframe)", page)
    assert HOSTILE in unescape(page)
    assert page.count(scorecard.CAVEAT) == 1
    assert len(re.findall("<h2>", page)) == 9


def test_the_csv_holds_the_engine_s_figures_and_no_formula(hostile):
    rows = csv_rows(hostile)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    figures = {
        (row["section"], row["of"], row["measure"]): row for row in rows if HOSTILE in row["tokenizer"]
    }
    headline = figures["scorecard", "", "bytes_per_token"]
    assert (
        tuple(float(headline[c]) for c in ("value", "low", "high"))
        == hostile.scores[0].metrics["bytes_per_token"]
    )
    assert int(figures["size", "2000", "cost"]["value"]) == hostile.scores[0].total("cost")
    assert ("groups", "english.txt", "tokens_per_word") in figures
    assert ("groups", "chinese.txt", "tokens_per_word") not in figures


@pytest.mark.parametrize("measure", ["characters", "bytes", "words"])
def test_the_downloads_hold_the_table_on_screen_at_its_temperature(hostile, measure):
    found = hostile
    on_screen = group_table(
        found.split, found.bootstrap, found.entries, found.scores, found.weighting, measure
    )
    assert f"at temperature 2</h3>{on_screen}" in report_html(found, "")

    group = next(n for n, group in enumerate(found.split.groups) if group.name == "english.txt")
    text = found.split.groups[group].passages
    name, amount = {
        "characters": ("tokens_per_100_characters", len("".join(text)) / 100),
        "bytes": ("tokens_per_100_bytes", len("".join(text).encode()) / 100),
        "words": ("tokens_per_word", len(" ".join(text).split())),
    }[measure]
    written = {
        float(row["temperature"]): float(row["value"])
        for row in csv_rows(found)
        if HOSTILE in row["tokenizer"] and (row["of"], row["measure"]) == ("english.txt", name)
    }
    spent = {2: found.weighting.scores[0].costs[group].sum(), 1: found.scores[0].costs[group].sum()}
    assert written == pytest.approx({temperature: cost / amount for temperature, cost in spent.items()})


def test_the_size_table_has_a_figure_for_every_size_that_trains(prose):
    split, asked = hold_out(prose), [100, 500, 1_000, 2_000, 3_000, 4_000, 8_000]
    chosen = [Settings(algorithm).resolve() for algorithm in ("bpe", "wordpiece", "unigram")]
    curves = {index: sizes.size_curve(split, each, asked) for index, each in enumerate(chosen)}
    assert len({curve.stops_at for curve in curves.values()}) == 3
    rows = size_table([Entry("", None, "trained")] * 3, curves, 8, 1_000).split("<tr")[2:]
    for row in rows:
        size = int(re.search(r">([\d,]+)<", row)[1].replace(",", ""))
        for each, cell in zip(chosen, row.split("<td")[-3:], strict=True):
            if "n/a<" in cell:
                with pytest.raises(ExplorerError, match="too small"):
                    train_with(split.training, replace(each, vocab_size=size))
            elif stop := re.search(r"stops at ([\d,]+)<", cell):
                reached = train_with(split.training, replace(each, vocab_size=size)).tokenizer.vocab_size
                assert f"{reached:,}" == stop[1]


def test_scores_on_training_text_say_so_everywhere_and_name_no_winner():
    found = findings_on(sample_corpus("low"))
    page = report_html(found, "")
    assert "too small to split" in page
    assert "★" not in page.partition("<dl")[0]
    assert "headline" not in page
    assert {row["note"] for row in csv_rows(found)} == {"measured on the training text"}


@pytest.mark.parametrize(
    ("gap", "words"),
    [
        (Estimate(1.02, 1.01, 1.03), "WordPiece costs 2.0% more"),
        (Estimate(1.02, 0.99, 1.05), "too close"),
        (Estimate(1.02), "too close"),
        (Estimate(1.002, 0.985, 1.012), "are level: they cost the same to within 1.5%"),
    ],
)
def test_the_verdict_names_a_winner_only_beyond_the_interval(hostile, gap, words):
    ranking = Ranking([0, 1], [], [Estimate(1), gap])
    assert words in scorecard.verdict(hostile.split, hostile.entries, hostile.scores, ranking)


@pytest.mark.parametrize(("gap", "stars"), [(Estimate(1.02, 1.01, 1.03), 1), (Estimate(1.02, 0.99, 1.05), 2)])
def test_the_stars_agree_with_the_verdict(hostile, gap, stars):
    cheapest = sorted([0, 1], key=lambda index: hostile.scores[index].total("cost"))
    ranking = Ranking(cheapest, [], [Estimate(1) if index == cheapest[0] else gap for index in (0, 1)])
    rows = scorecard.scorecard(hostile.split, hostile.entries, hostile.scores, ranking).split("<tr")[2:]
    assert sorted(row.count("★") for row in rows) == [2 * (stars - 1), 2]


def test_a_draw_says_on_which_words_each_is_cheaper():
    split = whole_text(Corpus.from_text("ab ab cd ee"), "none")
    pieces = ["[UNK]", "a", "##b", "c", "##d", "ee"]
    entries = [Entry(own, WordPieceTokenizer.from_pieces([*pieces, own]), "outside") for own in ("ab", "cd")]
    scores = [score(entry.tokenizer, split, Bootstrap(split)) for entry in entries]
    said = verdict(split, entries, scores, Ranking([0, 1], [], [Estimate(1), Estimate(1)]))
    assert said.remarks == [
        "ab is cheaper on 50.0% of the words, such as “ab”, and cd on 25.0% of the words, such as “cd”."
    ]


def test_the_verdict_says_when_a_cheaper_tokenizer_changes_the_text(hostile):
    ranking = rank(hostile.entries, hostile.scores, hostile.bootstrap)
    cheaper = ranking._replace(relative=[Estimate(1), Estimate(0.9)])
    assert "WordPiece costs 10.0% less" in scorecard.verdict(
        hostile.split, hostile.entries, hostile.scores, cheaper
    )


def test_a_tokenizer_that_saw_the_test_text_is_marked(hostile):
    seen = replace(hostile, entries=[hostile.entries[0]._replace(origin="seen"), hostile.entries[1]])
    assert "trained on this test text" in report_html(seen, "")
    assert "trained on the test text" in {row["note"] for row in csv_rows(seen)}


def test_a_small_loss_is_never_shown_as_none():
    written = {0: "0%", 1e-9: "<0.01%", 0.004: "0.40%", 0.5: "50.0%", 0.999999: "99.99%", 1: "100%"}
    written[1.5] = "150.0%"  # one tokenizer can cost more than twice what another does
    assert {share: percent(share) for share in written} == written


def test_a_wide_range_of_sizes_gets_fewer_ticks(entries):
    rungs = [size * 2**power for power in range(8) for size in (500, 750)] + [128_000]
    curve = sizes.Curve({size: 10**9 // size for size in rungs}, exact=True)
    figure = size_chart(entries[:1], {0: curve}, {}, 768, 8_000)
    assert figure.layout["xaxis"]["tickvals"] == [500 * 2**power for power in range(9)]


def compared_whole(text, **tokenizers):
    split = whole_text(Corpus.from_text(text))
    bootstrap = Bootstrap(split)
    entries = [Entry(label, tokenizer, "outside") for label, tokenizer in tokenizers.items()]
    scores = [score(entry.tokenizer, split, bootstrap) for entry in entries]
    return split, entries, scores, rank(entries, scores, bootstrap)


def test_the_verdict_accounts_for_every_row_and_for_no_baseline(prose):
    text = "ab ab ab\nab"
    letters = character_tokenizer(Corpus.from_text(text))
    pairs, words = (
        train(Corpus.from_text(text), "bpe", size, preset="gpt2").tokenizer for size in (257, 258)
    )
    lossy = WordPieceTokenizer.from_pieces(["ab"])
    assert [len(each.encode(text)) for each in (letters, pairs, words, lossy)] == [11, 7, 5, 4]

    said = verdict(*compared_whole(text, Letters=letters, Pairs=pairs, Words=words, Lossy=lossy))
    assert said.headline == "Words costs least: 5 tokens."
    assert said.remarks[:2] == [
        "Pairs costs 40.0% more and Letters 2.2 times as much.",
        "Lossy costs the same, but changes 9.1% of the characters.",
    ]
    said = verdict(*compared_whole(text, Letters=letters, Pairs=pairs, Lossy=lossy))
    assert said.headline == "Of those that give the text back exactly, Pairs costs least: 7 tokens."
    assert verdict(*compared_whole(text, A=pairs, B=pairs)).headline == "A and B cost the same: 7 tokens."

    split, entries, scores, _ = compared_whole(text, Lossy=lossy, Letters=letters)
    entries[1] = entries[1]._replace(origin="baseline")
    said = verdict(split, entries, scores, rank(entries, scores, Bootstrap(split)))
    assert said == ("Lossy costs 5 tokens.", ["It changes 9.1% of the characters."])


def test_no_star_is_given_for_a_fault_that_a_tokenizer_cannot_have(entries):
    by_bytes, textbook, fallback = (entries[index].tokenizer for index in (0, 1, 5))
    found = compared_whole("the 门 shelf", Bytes=by_bytes, Textbook=textbook, Fallback=fallback)
    assert scorecard.scorecard(*found).count("scope='col'") == 5
    rows = [row.split("<td")[2:4] for row in scorecard.other_measures(*found).split("<tr")[2:]]
    assert [[re.search(r">(.*?)</td", cell)[1] for cell in row] for row in rows] == [
        ["cannot occur", "has none"],
        ["23.1%", "has none"],
        ["cannot occur", "23.1%"],
    ]


def test_the_downloads_for_real_models_say_nothing_of_training(entries):
    text = "The lowest shelf.\n" * 300
    split, compared, scores, _ = compared_whole(
        text, Bytes=entries[0].tokenizer, Library=entries[4].tokenizer
    )
    found = Findings(
        "mine", split, Bootstrap(split), compared, scores, "x", {}, None, 8, Weighting(1.0, {}), 0, None, []
    )
    page, rows = report_html(found, ""), csv_rows(found)
    assert "Measured on all 5,400 bytes" in page
    assert not re.search("held out|temperature|Intervals|Training settings", page)
    assert not [row for row in rows if row["low"] or row["section"] == "training"]
    emitted = [int(row["value"]) for row in rows if row["measure"] == "emitted"]
    assert emitted == [len(entry.tokenizer.encode(text)) for entry in compared]
