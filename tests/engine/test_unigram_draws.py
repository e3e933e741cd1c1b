import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.engine import Corpus, UnigramTokenizer, train
from explorer.engine.unigram.draws import Sampler, count_tokens, tally, tally_dropout
from tests.support.oracles import all_paths

TABLE = {"a": 0.2, "b": 0.1, "ab": 0.05, "ba": 0.1, "aba": 0.02, "bab": 0.01}
# The character x has no piece of its own, so whether unknowns fuse depends on the path.
WITH_GAPS = TABLE | {"xa": 0.01, "xx": 0.001}
TOKENIZERS = [
    UnigramTokenizer.from_probabilities(WITH_GAPS),
    UnigramTokenizer.from_probabilities(WITH_GAPS | {"▁a": 0.1}),
    train(Corpus.from_text("abab ba aab bab"), "unigram").tokenizer,
    train(Corpus.from_text("abab ba aab bab"), "unigram", byte_fallback=False).tokenizer,
]


@given(
    tokenizer=st.sampled_from(TOKENIZERS),
    text=st.text("abx图 ", min_size=1, max_size=7),
    alpha=st.sampled_from([0, 0.1, 1]),
    nbest=st.sampled_from([None, 3]),
)
def test_token_counts_and_entropy_equal_those_of_every_path_encoded(tokenizer, text, alpha, nbest):
    lattice = tokenizer.lattice(text)
    paths = lattice.nbest(nbest or 1_000)
    weights = np.array([math.exp(alpha * path.log_prob) for path in paths])
    chances, lengths = weights / weights.sum(), [len(path.ids) for path in paths]
    sampler = Sampler(lattice, alpha, nbest)
    assert count_tokens(lattice, paths) == lengths
    assert sampler.token_counts() == pytest.approx(np.bincount(lengths, chances), abs=1e-12)
    assert sampler.entropies([alpha]) == pytest.approx([-(chances * np.log(chances)).sum()], abs=1e-9)


@pytest.mark.parametrize("nbest", [None, 6])
def test_a_tally_counts_the_draws_and_sums_the_tail(nbest):
    tokenizer = UnigramTokenizer.from_probabilities(TABLE)
    sampler = Sampler(tokenizer.lattice("ababa"), 0.5, nbest)
    weights = sorted((p**0.5 for p in all_paths("ababa", TABLE).values()), reverse=True)[:nbest]
    counts, seen = tally(sampler, 500, 3, 4), Counter(tuple(path.ids) for path in sampler.draw(500, 3))
    assert counts.exact == pytest.approx(np.array([*weights[:4], sum(weights[4:])]) / sum(weights))
    assert counts.drawn[:4] == [seen[path] for path in counts.paths]
    assert (sum(counts.drawn), counts.others, counts.distinct) == (500, len(weights) - 4, len(seen))


def test_a_tail_of_one_path_is_listed_instead():
    counts = tally(Sampler(UnigramTokenizer.from_probabilities(TABLE).lattice("aba")), 10, 0, 3)
    assert (len(counts.paths), len(counts.drawn), counts.others) == (4, 4, 0)


def test_dropout_runs_from_plain_bpe_to_characters():
    tokenizer, text = train(Corpus.from_counts({"low": 5, "lower": 2}), "bpe").tokenizer, "low lower"
    assert tally_dropout(tokenizer, text, 0, 50, 0, 5)[:2] == ([tuple(tokenizer.encode(text))], [50])
    assert [len(path) for path in tally_dropout(tokenizer, text, 1, 50, 0, 5).paths] == [10]
    some = tally_dropout(tokenizer, text, 0.3, 500, 0, 3)
    assert {tokenizer.decode(path) for path in some.paths} == {text}
    assert (sum(some.drawn), len(some.drawn), some.others) == (500, 4, some.distinct - 3)


@given(word=st.text("ab", min_size=2, max_size=8), piece=st.sampled_from(list(TABLE)))
def test_the_best_path_takes_a_piece_just_above_its_tipping_point(word, piece):
    tokenizer = UnigramTokenizer.from_probabilities(TABLE)
    tip = tokenizer.lattice(word).tipping_point(tokenizer.vocabulary.ids[piece])

    def is_used(probability):
        paths = all_paths(word, TABLE | {piece: probability})
        return piece in max(paths, key=paths.get)

    if tip is None:
        assert is_used(1e-30) == is_used(0.999)
    else:
        assert (is_used(math.exp(tip - 1e-4)), is_used(math.exp(tip + 1e-4))) == (False, True)
