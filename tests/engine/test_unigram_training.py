import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.engine import Corpus, train
from explorer.engine.unigram.history import History
from tests.support.oracles import all_paths

TABLES = st.dictionaries(st.text("abc", min_size=1, max_size=6), st.integers(1, 9), min_size=1, max_size=5)


def check_rounds(run):
    characters, history = len(run.corpus.alphabet), History(run)
    for number, round in enumerate(run.rounds):
        passes = zip(round.log_likelihoods, history.passes(number), strict=True)
        objectives = [
            likelihood + history.pseudo_counts[round.seeds] @ done.scores for likelihood, done in passes
        ]
        assert all(later >= earlier - 1e-9 * abs(earlier) for earlier, later in pairwise(objectives))
        assert np.exp(round.scores).min() > 0
        assert np.exp(round.scores).sum() == pytest.approx(1)
        assert round.kept[:characters].all()
        assert round.loss[round.kept].min() >= round.loss[~round.kept].max(initial=-math.inf)


@given(counts=TABLES)
def test_each_round_equals_enumeration(counts):
    run = train(Corpus.from_counts(counts), "unigram", 6, em_passes=1)
    substrings = {word[i:j] for word in counts for j in range(len(word) + 1) for i in range(j)}
    assert sorted(run.spell(run.rounds[0].seeds)) == sorted(substrings)
    for round in run.rounds:
        pieces = run.spell(round.seeds)
        before = dict(zip(pieces, np.exp(round.start_scores), strict=True))
        expected, log_likelihood = Counter(), 0
        for word, count in counts.items():
            paths = all_paths(word, before)
            log_likelihood += count * math.log(sum(paths.values()))
            for path, probability in paths.items():
                for piece in path:
                    expected[piece] += count * probability / sum(paths.values())
        assert round.log_likelihoods == pytest.approx([log_likelihood], abs=1e-9)
        assert round.expected_counts == pytest.approx([expected[piece] for piece in pieces])

        after = dict(zip(pieces, np.exp(round.scores), strict=True))
        for piece, loss in zip(pieces, round.loss, strict=True):
            if len(piece) > 1:
                next_best = max(p for path, p in all_paths(piece, after).items() if len(path) > 1)
                uses = expected[piece] + 0.05
                assert loss == pytest.approx(uses * math.log(after[piece] / next_best), abs=1e-9)


@given(counts=TABLES)
def test_em_climbs_and_no_probability_reaches_zero(counts):
    check_rounds(train(Corpus.from_counts(counts), "unigram", 5, em_passes=20))


def test_real_text_is_pruned_to_the_size_asked_for(prose):
    run = train(prose, "unigram", 600, em_passes=4)
    check_rounds(run)
    sizes = [len(round.seeds) for round in run.rounds]
    assert all(later == max(int(earlier * 0.8), 600 - 257) for earlier, later in pairwise(sizes))
    assert run.tokenizer.vocab_size == 600
    assert run.tokenizer.tokenize("the") == ["▁the"]


def test_seed_counts_are_substring_counts(prose):
    run = train(prose, "unigram", 600, preset="textbook", max_piece_length=5)
    words = prose.documents[0].text.split()
    counts = Counter(
        w[i:j] for w in words for i in range(len(w)) for j in range(i + 1, min(i + 5, len(w)) + 1)
    )
    assert run.seeds.counts.tolist() == [counts[piece] for piece in run.spell(run.rounds[0].seeds)]


def test_shards_add_up_to_the_whole_corpus():
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcd"), (6_000, 8))]
    run = train(Corpus.from_text(" ".join(words)), "unigram", 200, preset="textbook")
    for round in run.rounds:
        assert (round.expected_counts * run.seeds.lengths[round.seeds]).sum() == pytest.approx(48_000)


def test_seeds_are_the_repeated_substrings_that_also_occur_outside_any_longer_one(prose):
    run = train(prose, "unigram", 1_000, preset="textbook", seed_size=1_000_000, max_piece_length=6)
    counts = Counter()
    for word, times in zip(run.corpus.words, run.corpus.counts.tolist(), strict=True):
        for start in range(len(word)):
            for end in range(start + 1, min(start + 6, len(word)) + 1):
                counts[word[start:end]] += times
    inside = {part for text in counts for part in (text[1:], text[:-1]) if counts[part] == counts[text]}
    expected = {
        text for text, count in counts.items() if len(text) == 1 or (count > 1 and text not in inside)
    }
    assert set(run.spell(run.rounds[0].seeds)) == expected
