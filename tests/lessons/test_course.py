"""What the lessons say is true, and is said of the very settings that each step puts on screen."""

import math
import re
from itertools import islice

import pytest

from explorer.engine import load
from explorer.engine.metrics.holdout import hold_out
from explorer.engine.plain.wordpiece import count_tokens
from explorer.engine.plain.wordpiece import encode as longest_match
from explorer.engine.text.word_tables import parse_probabilities
from explorer.engine.training import train_with
from explorer.engine.wording import signed
from explorer.lessons import glossary
from explorer.lessons.course import (
    LESSONS,
    bpe,
    byte_level,
    sampling,
    sentencepiece,
    size,
    subwords,
    tour,
    unigram,
    viterbi,
    wordpiece,
)
from explorer.lessons.exercises import KINDS
from explorer.lessons.lesson import PageState
from explorer.lessons.markup import spelled
from explorer.lessons.quiz import QUESTIONS
from explorer.lessons.worked import TOPICS
from explorer.samples import FOLDER, probability_table, sample_corpus
from explorer.ui import options, state
from explorer.ui.choices import Choices
from tests.support import oracles
from tests.support.app import app_for
from tests.support.lessons import check_wording

LOW = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
HUG = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
every_step = pytest.mark.parametrize(
    ("name", "number", "step"),
    [
        pytest.param(name, number, step, id=f"{name}-{number}")
        for name, lesson in (LESSONS | TOPICS).items()
        for number, step in enumerate(lesson.steps, 1)
        if not step.downloads
    ],
)


def says(step, *phrases):
    text = step.text()
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def history(rule, algorithm, steps=6):
    return list(islice(oracles.merge_history(LOW, rule, algorithm), steps))


def paths(word):
    found = oracles.all_paths(word, parse_probabilities(probability_table(word)))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def round_trip(step):
    tokenizer = PageState(step.values).tokenizer(step.values["inspect.model"].partition(":")[2])
    return tokenizer.decode(tokenizer.encode(step.values["inspect.text"]))


@every_step
def test_a_step_is_short_offline_and_has_no_typed_number(name, number, step):
    check_wording(step, step.text())


@every_step
def test_the_text_trains_as_the_page_does(name, number, step, monkeypatch):
    monkeypatch.setattr(state, "visit", lambda: state.Visit(Choices(dict(step.values))))
    page = PageState(step.values)
    for algorithm in "bpe", "wordpiece", "unigram":
        ours, theirs = page.settings(algorithm), options.chosen(algorithm)
        assert ours.resolve(table=page.corpus.is_table) == theirs.resolve(table=page.corpus.is_table)


@every_step
@pytest.mark.slow
def test_the_page_accepts_every_value_of_the_step(name, number, step, monkeypatch):
    accepted, get = set(), state.get

    def spy(key, default, accept, *rest):
        if key in step.values and accept(step.values[key]):
            accepted.add(key)
        return get(key, default, accept, *rest)

    monkeypatch.setattr(state, "get", spy)
    values = step.values | {"lesson": name, "lesson.number": number}
    app = app_for(state.Visit(Choices(values)), step.page).run()
    if accepted != set(step.values):  # some values choose a picture, which only a projector has to do
        app.session_state["visit"].choices.put("projector", True)
        app.run()
    assert not app.exception
    assert accepted == set(step.values)


def test_bpe_on_the_four_words():
    steps = history("frequency", "bpe")
    (pair, count, _), lengths = steps[0][1][0], [count_tokens(words).total() for words, _ in steps]
    tied = sum(other == count for _, other, _ in steps[0][1])
    says(tour.bpe_learns, f"{spelled(pair)}, seen {count} times")
    says(bpe.start, f"{len(LOW)} words make a corpus of {lengths[0]} tokens")
    says(bpe.first_merge, f"{spelled(pair)} occurs {count} times", f"{tied} pairs tie")
    says(bpe.guess, "3 merges have built `es` `est` `est</w>`.", "It is a tie")
    assert steps[3][1][0][1] == steps[3][1][1][1]
    says(bpe.compression, f"from {lengths[0]} tokens to {lengths[5]} after 5 merges")
    for step in tour.bpe_splits, bpe.replay:
        says(step, "`low` `est</w>`")
        assert step.values["sentence"] not in LOW


def test_bpe_on_prose():
    says(bpe.real_text, "makes `▁the`")
    says(byte_level.aliases, "`Ġthe` is “the”")
    first = PageState(bpe.not_grammar.values).tokenizer("bpe").tokenize("unhappiest")[0]
    assert first.startswith("▁un") and first != "▁un"


def test_wordpiece_scores():
    words, ranked = history("ratio", "wordpiece")[0]
    (pair, count, _), tokens = ranked[0], count_tokens(words)
    assert tokens[pair[0]] == tokens[pair[1]] == count  # "never apart"
    says(tour.wordpiece_learns, f"{spelled(pair)} wins: seen only {count} times")
    says(wordpiece.ratio, "`w` `##i` wins, with 3 / (3 × 3) = 1/3")
    says(wordpiece.denominator, "`##e` `##s`", "9 / (17 × 9) = 1/17")
    best, _, gain = history("likelihood", "wordpiece", 1)[0][1][0]
    assert best != pair
    says(wordpiece.likelihood, f"{spelled(best)} wins, and adds {gain:.2f}")


def test_the_ratio_does_badly_on_prose():
    page = PageState(wordpiece.rare_strings.values)
    ratio, *others = (page.tokenizer("wordpiece", rule) for rule in ("ratio", "likelihood", "frequency"))
    text = page.corpus.documents[0].text
    assert len(ratio.encode("the")) > 1
    assert all(len(ratio.encode(text)) > 1.5 * len(other.encode(text)) for other in others)


def test_longest_match():
    trained = PageState(tour.wordpiece_splits.values).tokenizer("wordpiece")
    says(tour.wordpiece_splits, spelled(longest_match("lowest", trained.vocabulary.pieces)))
    assert tour.wordpiece_splits.values["wordpiece.match.step"] == len(trained.trace("lowest"))
    pieces = wordpiece.dead_end.values["wordpiece.pieces"].split()
    says(wordpiece.longest_match, spelled(longest_match("newer", pieces)))
    assert longest_match("newest", pieces) == ["[UNK]"] and {"new", "##est"} <= set(pieces)
    says(wordpiece.dead_end, "takes `newe` `##s` and is stuck at `##t`")


def test_the_textbook_lattices():
    lower, newest = paths("lower"), paths("newest")
    says(viterbi.paths, f"each of the {len(lower)} paths", f"0.1 × 0.12 = {lower['low', 'er']:.2g}")
    says(viterbi.prefixes, f"At 3 that is `low`, with {signed(math.log(0.1), 2)}")
    says(viterbi.guess, "`newest` `est` `st` `t`")
    says(viterbi.backpointers, spelled(next(iter(newest))))
    says(viterbi.not_greedy, "take `newest`, at 0.02", "3 times as likely")
    says(tour.unigram_splits, f"in {len(newest)} ways", "`new` `est` at 0.06 beats `newest` at 0.02")


def test_viterbi_looks_at_far_fewer_pieces_than_paths():
    page = PageState(viterbi.many_paths.values)
    vocabulary = dict.fromkeys(page.pruning().tokenizer.vocabulary.pieces, 1)
    count = len(oracles.all_paths("▁" + page["unigram.text"], vocabulary))
    says(viterbi.many_paths, f"has {count:,} paths")
    assert count > 3 * len(page.lattice().edges)


def test_em_on_the_five_words():
    counts = {}
    for word, count in HUG.items():
        for piece in (word[a:b] for a in range(len(word)) for b in range(a + 1, len(word) + 1)):
            counts[piece] = counts.get(piece, 0) + count
    letters = sum(len(piece) == 1 for piece in counts)
    says(unigram.seeds, f"{letters} characters", f"all {len(counts) - letters} of them")
    start = {piece: count / sum(counts.values()) for piece, count in counts.items()}
    totals = {word: sum(oracles.all_paths(word, start).values()) for word in HUG}
    says(unigram.expectation, f"gets {start['hugs'] / totals['hugs']:.1%} of its word's {HUG['hugs']}")
    before = sum(count * math.log(totals[word]) for word, count in HUG.items())
    says(unigram.maximisation, f"up from {signed(before, 1)}")
    first, *later = PageState(unigram.loss.values).pruning().rounds
    assert len(later) == 3
    assert first.log_likelihoods[1] > before
    least = first.loss.argmin()
    assert not first.kept[least] and first.expected_counts[least] < 0.1  # "hardly anything uses"
    says(unigram.loss, f"{first.loss[least]:.3f}")


def test_pruning_on_prose():
    run = PageState(unigram.rounds.values).pruning()
    says(unigram.rounds, f"prunes {1 - run.rounds[0].kept.mean():.0%}")
    says(unigram.result, f"{len(run.tokenizer.vocabulary.matchable_ids):,} pieces are left")


def test_chances_of_a_draw():
    for step in sampling.draws, sampling.alpha:
        weights = [probability ** step.values["sampling.alpha"] for probability in paths("newest").values()]
        says(step, f"{weights[0] / sum(weights):.1%}")
    best, mean = re.search(r"has (\d+) tokens.* has ([\d.]+) on", sampling.price.text()).groups()
    assert float(mean) > int(best) + 1
    assert int(re.search(r"gave (\d+) different", sampling.dropout.text())[1]) > 1


def test_words_run_out_and_subwords_do_not():
    says(subwords.words, "“kindest” and “painters” are not")
    says(subwords.between, "as `▁The` does", "`▁kind` `est`")
    says(tour.pieces, "`▁slow` `est`")
    says(subwords.characters, "34 of them, against 7 words", "24 times")
    assert int(re.search(r"needs (\d+) tokens", subwords.statistics.text())[1]) > 5


def test_bytes():
    assert "<unk>" in round_trip(byte_level.unknown)
    assert round_trip(byte_level.fallback) == byte_level.fallback.values["inspect.text"]
    says(byte_level.fallback, "256 ids", spelled(f"<0x{byte:02X}>" for byte in "🦜".encode()))
    says(byte_level.byte_level, "the 256 bytes", "start as 6 bytes, and end as `图书`")
    says(byte_level.price, "6 tokens for the 2 characters")


def test_what_survives_a_round_trip():
    typed = sentencepiece.kept_spaces.values["inspect.text"]
    assert round_trip(sentencepiece.kept_spaces) == typed != round_trip(sentencepiece.lost_spaces)
    assert round_trip(sentencepiece.lost_spaces).replace(" ", "") == typed.replace(" ", "")
    says(sentencepiece.normalisation, "comes back as “five m2”")
    tokenizer = PageState(sentencepiece.digits.values).tokenizer("bpe")
    assert len(tokenizer.encode("300")) != len(tokenizer.encode("301"))


def test_size_against_separate_runs():
    split = hold_out(sample_corpus("prose"))
    costs = []
    for vocab_size in 500, 1_000, 2_000:
        settings = PageState(size.shorter.values | {"vocab_size": vocab_size}).settings("bpe")
        tokenizer = train_with(split.training, settings).tokenizer
        costs.append(sum(len(tokenizer.encode(passage)) for passage in split.groups[0].passages))
    says(size.shorter, f"from {costs[0]:,} tokens to {costs[1]:,}", f"{1 - (costs[1] / costs[0]) ** 2:.0%}")
    assert costs[0] - costs[1] > costs[1] - costs[2]  # "the curve flattens"
    says(size.parameters, "4,096,000 parameters")
    says(size.fertility, f"{costs[1] / len(' '.join(split.groups[0].passages).split()):.2f}")


def test_languages_pay_unequally():
    page = PageState(size.shared.values)
    split = hold_out(page.corpus)
    english_only = load(FOLDER / "models" / "bpe.json")
    multilingual = train_with(split.training, page.settings("bpe")).tokenizer
    english, gaps = [], []
    for step, tokenizer in (size.english_only, english_only), (size.shared, multilingual):
        costs = {g.name: sum(len(tokenizer.encode(p)) for p in g.passages) for g in split.groups}
        dearest = max(costs, key=costs.get)
        english.append(costs["english.txt"])
        gaps.append(costs[dearest] / english[-1])
        says(step, dearest.removesuffix(".txt").capitalize(), f"{gaps[-1]:.1f} times")
    assert gaps[1] < gaps[0] / 2 and english[1] > english[0]
    before, after = map(float, re.findall(r"([\d.]+)%", size.balancing.text()))
    assert before < after
    rare = PageState(size.coverage.values).tokenizer("bpe").tokenize(size.coverage.values["inspect.text"])
    assert any(piece.startswith("<0x") for piece in rare)


def test_a_clicker_stops_where_the_next_step_takes_the_same_player_on():
    stretches = [bpe.LESSON.stretch(number) for number in range(1, 7)]
    assert stretches == [(0, 0), (1, 3), (4, 4), (5, None), (0, None), (4, None)]
    assert [viterbi.LESSON.stretch(number) for number in (1, 2)] == [(0, 2), (3, None)]
    assert wordpiece.LESSON.stretch(5) == (3, None)  # the next step is further on, but in another word


def test_only_what_is_about_published_tokenizers_needs_the_internet():
    assert [name for name, each in (LESSONS | TOPICS).items() if each.downloads] == [
        "stumbles",
        "worked-real",
    ]


def test_exercises_and_questions_point_at_lessons():
    assert {each.lesson for each in [*KINDS.values(), *QUESTIONS]} == set(LESSONS)


def test_the_table_cites_listed_sources_and_the_glossary_is_in_order():
    cited = {citation for cell in glossary.COMPARISON[-1][1:] for citation in cell.split("; ")}
    assert cited <= {f"{source.authors} {source.year}" for source in glossary.SOURCES}
    names = [term.name.casefold() for term in glossary.GLOSSARY]
    assert names == sorted(names)


def test_a_step_on_a_view_that_hides_its_answer_has_a_question():
    hiding = {"training", "encoding", "scores", "lattice", "estep", "histogram", "dropout"}
    steps = [step for lesson in (LESSONS | TOPICS).values() for step in lesson.steps if not step.asks]
    hidden = [
        step for step in steps if step.page != "compare" and step.values.get(f"{step.page}.view") in hiding
    ]
    assert len(hidden) > 40
    assert [step.write.__name__ for step in hidden if not step.question.endswith("?")] == []
