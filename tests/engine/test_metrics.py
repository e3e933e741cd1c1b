"""Each measure against a case small enough to work out on paper, or against separate training runs."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.engine import Corpus, ExplorerError, Settings, UnigramTokenizer, WordPieceTokenizer, train
from explorer.engine.metrics import cost, groups, morphemes, sizes, vocabulary_overlap
from explorer.engine.metrics.baselines import character_tokenizer, word_tokenizer
from explorer.engine.metrics.groups import reweighted
from explorer.engine.metrics.holdout import DataSplit, Group, hold_out
from explorer.engine.metrics.intervals import Bootstrap
from explorer.engine.metrics.passages import Parallel
from explorer.engine.metrics.ranking import Entry, rank
from explorer.engine.metrics.scorecard import renyi_efficiency, score
from explorer.engine.metrics.token_spans import disputed, place
from explorer.engine.text.counting import count_words
from explorer.engine.text.document import Document
from explorer.engine.text.presets import Splitter
from explorer.engine.text.units import Notation
from explorer.engine.training import train_with
from explorer.engine.vocabulary import Vocabulary
from explorer.samples import sample_corpus

LOW = WordPieceTokenizer.from_pieces(["low", "##er", "##est", "new", "x"])
PRESETS = [
    Settings("bpe"),
    Settings("bpe", preset="gpt2"),
    Settings("bpe", preset="textbook"),
    Settings("bpe", byte_fallback=False, coverage=0.99, lowercase=True),
    Settings("wordpiece"),
    Settings("wordpiece", rule="likelihood", preset="textbook", coverage=0.99),
]


def split_of(*passage_lists, parallel=False):
    made = tuple(
        Group(f"group {n}", [[passage] for passage in passages]) for n, passages in enumerate(passage_lists)
    )
    return DataSplit(Corpus.from_text("unused"), made, "file", Parallel("lines", 0, []) if parallel else None)


def scored(tokenizer, split):
    return score(tokenizer, split, Bootstrap(split))


def values(tokenizer, *passages):
    metrics = scored(tokenizer, split_of(passages)).metrics
    return {name: estimate and estimate.value for name, estimate in metrics.items()}


def test_the_scorecard_of_a_worked_case():
    # low, low ##er, [UNK], new ##est are 6 tokens, for 21 bytes, 20 characters and 4 words. The unknown
    # hides 4 bytes and the line break is dropped, so the cost is 6 - 1 + 4 + 1 = 10.
    found = values(LOW, "low lower éta\nnewest")
    assert found["unknown_rate"] == pytest.approx(4 / 21)
    assert found["whole_words"] == 1 / 4
    assert found["vocabulary_used"] == 4 / 6
    assert found["fallback_rate"] == 0
    assert found["bytes_per_token"] == pytest.approx(21 / 10)
    assert found["tokens_per_word"] == 10 / 4
    assert found["round_trip_loss"] == pytest.approx(4 / 20)
    # 6 ids and 5 stand-ins for what was lost; low is used twice, and 8 others once.
    entropy = math.log((2 / 10) ** 2.5 + 8 * (1 / 10) ** 2.5) / -1.5
    assert found["renyi_efficiency"] == pytest.approx(entropy / math.log(11))


def test_byte_fallback_is_counted_in_bytes_and_loses_nothing():
    found = values(character_tokenizer(Corpus.from_text("ab ab")), "ab €")
    assert (found["fallback_rate"], found["bytes_per_token"], found["tokens_per_word"]) == (3 / 6, 1, 3)
    assert (found["unknown_rate"], found["round_trip_loss"]) == (0, 0)


def test_renyi_efficiency_at_its_ends_and_between():
    assert renyi_efficiency([7, 7, 7, 7]) == pytest.approx(1)
    assert renyi_efficiency([9, 0, 0, 0]) == 0
    assert renyi_efficiency([3, 3, 0, 0]) == pytest.approx(0.5)
    assert renyi_efficiency([3, 1], order=2) == pytest.approx(-math.log2(9 / 16 + 1 / 16))


@pytest.mark.parametrize(
    ("text", "emitted", "charged"),
    [("low low", 2, 2), ("low\nlow", 2, 3), ("low\n    low", 2, 6), ("low  low ", 2, 4), ("qqqqqqqq", 1, 8)],
)
def test_dropped_whitespace_and_unknowns_are_charged(text, emitted, charged):
    found = cost.encode(LOW, text)
    assert (len(found.ids), found.cost) == (emitted, charged)


def test_spaces_added_around_punctuation_do_not_hide_lost_indentation():
    tokenizer = train(Corpus.from_text("f(x) f(x)"), "wordpiece").tokenizer
    assert cost.encode(tokenizer, "f(x)\n   f(x)").cost == 8 + 3


def test_a_tokenizer_without_markers_pays_for_every_space():
    tokenizer = UnigramTokenizer.from_probabilities({"low": 0.5, "er": 0.5})
    assert cost.encode(tokenizer, "low lower low").cost == 4 + 2


def test_lower_casing_is_a_loss_but_hides_nothing():
    tokenizer = train(Corpus.from_text("low low"), "bpe", lowercase=True).tokenizer
    found = cost.encode(tokenizer, "LOw")
    assert (found.cost, found.changed, found.hidden.total()) == (1, 2, 0)


@given(st.text("ab \n\té🙂", min_size=1, max_size=30))
def test_knowing_nothing_costs_at_least_the_visible_bytes(text):
    ignorant = WordPieceTokenizer.from_pieces(["z"])
    assert cost.encode(ignorant, text).cost >= len("".join(text.split()).encode())


def test_the_word_baseline_keeps_the_commonest_words_whole_and_knows_no_others():
    tokenizer = word_tokenizer(Corpus.from_text("b a a c c c ##x ##x ##x ##x"), 3)
    assert tokenizer.tokenize("c a b ca cx") == ["c", "a", "[UNK]", "[UNK]", "[UNK]"]


def test_scripts_without_spaces_have_no_per_word_figures():
    assert values(LOW, "图书馆的门")["tokens_per_word"] is None
    assert values(LOW, "ห้องสมุด เก่า")["whole_words"] is None
    assert values(LOW, "图书馆的门", "low lower")["tokens_per_word"] == 3 / 2


@pytest.mark.parametrize("settings", [*PRESETS, Settings("unigram")])
def test_words_in_bulk_match_words_in_a_sentence(prose, settings):
    tokenizer, words = train_with(prose, settings).tokenizer, ["the", "Unhappiest", "naïve", "x"]
    before = len(tokenizer.encode("a"))
    assert cost.encode_words(tokenizer, words).rows() == [tokenizer.encode(f"a {w}")[before:] for w in words]


def test_the_worst_words_have_most_tokens_a_letter():
    tokenizer = WordPieceTokenizer.from_pieces(["a", "##a", "bbb", "##bb", "ccccc"])
    assert scored(tokenizer, split_of(["bbbbb, aaaaa aaa ccccc ééééé"])).shredded == [
        "ééééé",
        "aaaaa",
        "bbbbb",
    ]


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    random, bootstrap = np.random.default_rng(1), Bootstrap(split_of(["x"] * 40))
    covered = 0
    for _ in range(400):
        words = random.integers(20, 60, 40)
        estimate = bootstrap.ratio([random.poisson(1.5 * words)], [words])
        covered += estimate.low <= 1.5 <= estimate.high
    assert 0.91 <= covered / 400 <= 0.98


def test_there_is_no_interval_on_training_text_or_on_a_few_passages():
    ones = [np.ones(9)]
    assert Bootstrap(replace(split_of(["x"] * 9), source="training")).ratio(ones, ones).low is None
    assert Bootstrap(split_of(["x"] * 3)).ratio([np.ones(3)], [np.ones(3)]).low is None


def test_ranking_is_paired_and_ignores_baselines_and_those_that_saw_the_text():
    split = split_of([" ".join(["lower"] * n) for n in range(1, 9)])
    whole = WordPieceTokenizer.from_pieces(["lower"])
    letters = WordPieceTokenizer.from_pieces(["l", "##o", "##w", "##er"])
    entries = [
        Entry("", t, o)
        for t, o in [(letters, "trained"), (whole, "seen"), (LOW, "outside"), (whole, "baseline")]
    ]
    ranking = rank(entries, [scored(entry.tokenizer, split) for entry in entries], Bootstrap(split))
    assert ranking.order == [2, 0]
    assert ranking.relative[0] == pytest.approx((2, 2, 2))


@pytest.mark.parametrize("settings", PRESETS)
def test_an_exact_curve_equals_separate_runs(prose, settings):
    held = hold_out(prose)
    split = replace(
        held, groups=(*held.groups, Group("odd", [["Ünseen 图书 🙂\n\n  text"], ["qq  é\té", "a record"]]))
    )
    curve = sizes.size_curve(split, settings, [5, 400, 401, 700, 1500, 50_000])
    assert curve.exact
    assert list(curve.costs)[:4] == [400, 401, 700, 1500]
    for size, tokens in curve.costs.items():
        separate = train_with(split.training, replace(settings, vocab_size=size)).tokenizer
        assert (separate.vocab_size, scored(separate, split).total("cost")) == (size, tokens)


def test_the_unigram_curve_says_that_it_is_approximate_and_is_near(prose):
    split = hold_out(prose)
    curve = sizes.size_curve(split, Settings("unigram"), [400, 700, 1200])
    assert not curve.exact
    assert list(curve.costs) == [400, 700, 1200]
    for size, tokens in curve.costs.items():
        separate = train(split.training, "unigram", size).tokenizer
        assert tokens == pytest.approx(scored(separate, split).total("cost"), rel=0.05)


def test_a_tokenizer_that_changes_the_text_cannot_win_against_one_that_does_not():
    split, corpus = split_of(["Low low"] * 8), Corpus.from_text("low low low")
    entries = [
        Entry("", train(corpus, "bpe", lowercase=lower).tokenizer, "trained") for lower in (True, False)
    ]
    ranking = rank(entries, [scored(entry.tokenizer, split) for entry in entries], Bootstrap(split))
    assert (ranking.order, ranking.lossy) == ([1], [0])
    assert ranking.relative[0].value < 1


def test_what_a_size_asks_of_a_model():
    assert sizes.embedding_parameters(32_000, 768) == 24_576_000
    assert sizes.attention_cost(150, 100) == 2.25
    assert sizes.sizes_around(1_100, 2) == [100, 150, 250, 375, 500, 750, 1_000, 1_100, 1_500, 2_000]


def test_group_costs_of_a_worked_case():
    split = split_of(["low", "low low"], ["lower", "newest lowest"], ["门", "门门"], parallel=True)
    found, bootstrap = scored(LOW, split), Bootstrap(split)

    def column(measure, reference=0):
        return [e and e.value for e in groups.group_costs(split, bootstrap, found, measure, reference)]

    assert column("relative") == [1, 2, 3]
    assert column("relative", 1) == [0.5, 1, 1.5]
    assert column("words") == [1, 2, None]
    assert column("characters") == pytest.approx([30, 600 / 18, 300])
    assert column("bytes") == pytest.approx([30, 600 / 18, 100])
    with pytest.raises(ExplorerError, match="parallel"):
        groups.group_costs(replace(split, parallel=None), bootstrap, found, "relative")


def test_a_temperature_repeats_the_smaller_documents():
    corpus = Corpus(
        [Document("big", b"aaaaaaa bbbbbbb\n" * 900), Document("small", b"ccccccc ddddddd\n" * 100)]
    )
    assert groups.shares(corpus).tolist() == [0.9, 0.1]
    assert groups.shares(corpus, 2) == pytest.approx([0.75, 0.25])
    assert groups.reweighted(corpus, 1).fingerprint == corpus.fingerprint
    for temperature, times in (2, 3), (4, 9**0.75):
        words, counts = count_words(groups.reweighted(corpus, temperature), Splitter("bert"))
        counted = dict(zip(words, counts.tolist(), strict=True))
        assert counted["aaaaaaa"] == 900
        assert counted["ccccccc"] == pytest.approx(100 * times, abs=1)


def test_reweighting_trains_what_really_repeating_the_text_would():
    big, small = Document("big", b"low lower, newest\n" * 90), Document("small", b"hug pugs, pun hug\n" * 10)
    weighted, repeated = groups.reweighted(Corpus([big, small]), 2), Corpus([big, small, small, small])
    assert train(weighted, "bpe", 400).merges == train(repeated, "bpe", 400).merges


def test_reweighting_a_table_scales_its_counts():
    corpus = Corpus([Document("big", counts={"aa": 400}), Document("small", counts={"bb": 70, "cc": 30})])
    assert groups.reweighted(corpus, 2).documents[1].counts == {"bb": 140, "cc": 60}


def test_the_small_language_gains_and_the_large_one_pays(prose):
    russian = next(d for d in sample_corpus("languages").documents if d.name == "russian.txt")
    split = hold_out(Corpus([*prose.documents, russian]))
    corpora = split.training, groups.reweighted(split.training, 10)
    before, after = (scored(train(corpus, "bpe", 600).tokenizer, split) for corpus in corpora)
    large, small = groups.group_changes(Bootstrap(split), before, after)
    assert small.value < 1 < large.value


def test_overlap_sets_markers_aside():
    marked = Vocabulary(["<unk>", "▁low", "low", "est", "▁", "é"], Notation.SPACE, unknown_id=0)
    as_bytes = Vocabulary(["Ġlow", "Ã©", "Ã", "er"], Notation.BYTES)
    ended = Vocabulary(["est</w>", "</w>"], Notation.END_OF_WORD)
    ours = vocabulary_overlap.bare_pieces(marked)
    assert ours == {b"low", b"est", "é".encode()}
    assert vocabulary_overlap.overlap(ours, vocabulary_overlap.bare_pieces(LOW.vocabulary)) == 2 / 3
    assert vocabulary_overlap.overlap(vocabulary_overlap.bare_pieces(as_bytes), ours) == 2 / 4
    assert vocabulary_overlap.overlap(vocabulary_overlap.bare_pieces(ended), ours) == 1
    assert vocabulary_overlap.piece_lengths(vocabulary_overlap.bare_pieces(as_bytes))[:4] == [
        0.5,
        0.25,
        0.25,
        0,
    ]


def test_boundaries_of_a_worked_case():
    rows = b"lower\tlow er\nnewest\tne w est\nlowerest\tlower est\nquick\tqu ick\nlow\tlow\n"
    found = morphemes.boundary_scores(LOW, morphemes.read_morphemes("list.tsv", rows))
    assert found == (3, 4, 5)
    assert (found.precision, found.recall, found.f1) == (3 / 4, 3 / 5, 2 / 3)


def test_markers_are_no_boundaries_but_a_cut_inside_a_character_is():
    listed = morphemes.MorphemeList("", {"aé": ["a", "é"]}, 0)
    for preset, made in ("sentencepiece", 2), ("gpt2", 2), ("textbook", 1):
        corpus = Corpus.from_text("é a" if preset == "textbook" else "x")
        assert morphemes.boundary_scores(train(corpus, "bpe", preset=preset).tokenizer_at(0), listed) == (
            1,
            made,
            1,
        )


def test_boundaries_follow_the_normalised_word():
    tokenizer = train(Corpus.from_text("e s"), "bpe", strip_accents=True).tokenizer_at(0)
    assert morphemes.boundary_scores(tokenizer, morphemes.MorphemeList("", {"és": ["é", "s"]}, 0)) == (
        1,
        1,
        1,
    )


@pytest.mark.parametrize(
    "row",
    [
        "unkindly\tun kind ly\t110",
        "unkindly\tun @@kind @@ly",
        "unkindly, un kind ly",
        '"unkindly","un+kind+ly"',
        "unkindly;un-kind-ly",
        "unkindly,un,kind,ly,",
        "unkindly un kind ly",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_morpheme_lists_as_people_save_them(row, encoding):
    listed = morphemes.read_morphemes("list.csv", f"word\tparts\r\n{row}\r\n\r\n".encode(encoding))
    assert (listed.words, listed.skipped) == ({"unkindly": ["un", "kind", "ly"]}, 1)


def test_a_file_that_is_no_morpheme_list_says_what_one_is():
    with pytest.raises(ExplorerError, match="un kind ly"):
        morphemes.read_morphemes("novel.txt", b"It was a dark night.\nNobody came, so we left.\n")


def test_tokens_are_placed_on_their_characters_whatever_the_markers():
    text, corpus = "low  lower\né", Corpus.from_counts({"low": 5, "lower": 1})
    spans = {
        preset: [
            text[t.start : t.end]
            for t in place(train(corpus, "bpe", preset=preset).tokenizer_at(steps), text)
        ]
        for preset, steps in [("sentencepiece", 3), ("textbook", 2)]
    }
    assert spans["sentencepiece"] == ["low", " ", "low", "e", "r", "\n", "é", "é"]
    assert spans["textbook"] == ["low", "low", "low", "e", "r", "r", "é", "é"]


def test_only_stretches_that_are_cut_differently_are_disputed():
    text, other = "low lower new", WordPieceTokenizer.from_pieces(["low", "lower", "new"])
    marks = disputed([place(LOW, text), place(other, text)], len(text))
    assert "".join(c for c, mark in zip(text, marks, strict=True) if mark) == "lower"


def test_reweighting_keeps_running_text_from_taking_a_tables_defaults():
    table = Document("table", counts={"lowest": 9_000, "newest": 9_000})
    mixed = Corpus([table, Document("text", b"One line here.\nAnother line there.\n")])
    assert train(reweighted(mixed, 3), "bpe").settings.preset == "sentencepiece"
