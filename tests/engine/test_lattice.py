import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.engine import ExplorerError, UnigramTokenizer
from tests.support.oracles import all_paths

PROBABILITY = st.sampled_from([0.5, 0.25, 0.1, 0.03, 1e-4])
TABLES = st.builds(
    lambda longer, a, b: longer | {"a": a, "b": b},
    st.dictionaries(st.text("ab", min_size=2, max_size=4), PROBABILITY),
    PROBABILITY,
    PROBABILITY,
)
WORDS = st.text("ab", min_size=1, max_size=8)
TABLE = {"a": 0.2, "b": 0.1, "ab": 0.05, "ba": 0.1, "aba": 0.02, "bab": 0.01}


def tempered(paths, alpha):
    total = sum(probability**alpha for probability in paths.values())
    return {path: probability**alpha / total for path, probability in paths.items()}


@given(table=TABLES, words=st.lists(WORDS, min_size=1, max_size=2), alpha=st.sampled_from([0, 0.1, 1, 3]))
def test_the_lattice_equals_enumeration(table, words, alpha):
    lattice = UnigramTokenizer.from_probabilities(table).lattice(" ".join(words))
    paths = {(): 1.0}
    for word in words:
        paths = {a + b: p * q for a, p in paths.items() for b, q in all_paths(word, table).items()}
    assert lattice.path_count() == len(paths)
    assert math.exp(lattice.best().log_prob) == pytest.approx(max(paths.values()))
    assert lattice.viterbi_table()[-1][0] == pytest.approx(lattice.best().log_prob)

    listed = lattice.nbest(12)
    assert listed[0] == lattice.best()
    assert len(set(listed)) == len(listed)
    assert [paths[tuple(path.pieces)] for path in listed] == pytest.approx(sorted(paths.values())[::-1][:12])
    assert [path.log_prob for path in listed] == pytest.approx(
        [math.log(paths[tuple(p.pieces)]) for p in listed]
    )

    shares = tempered(paths, alpha)
    assert lattice.log_total(alpha) == pytest.approx(math.log(sum(p**alpha for p in paths.values())))
    assert lattice.entropy(alpha) == pytest.approx(-sum(s * math.log(s) for s in shares.values()), abs=1e-9)
    through = Counter()
    for path, share in shares.items():
        for index, piece in enumerate(path):
            through[len("".join(path[:index])), piece] += share
    marginals = zip(lattice.edges, lattice.marginals(alpha), strict=True)
    assert {(edge.start, edge.piece): share for edge, share in marginals} == pytest.approx(dict(through))


@pytest.mark.parametrize(("alpha", "nbest"), [(0, None), (0.3, None), (1, None), (0.5, 4)])
def test_draws_follow_the_exact_distribution(alpha, nbest):
    draws, lattice = 50_000, UnigramTokenizer.from_probabilities(TABLE).lattice("ababa")
    paths = all_paths("ababa", TABLE)
    if nbest:
        paths = {tuple(path.pieces): paths[tuple(path.pieces)] for path in lattice.nbest(nbest)}
    seen = Counter(tuple(path.pieces) for path in lattice.sample(draws, alpha=alpha, seed=0, nbest=nbest))
    assert set(seen) <= set(paths)
    chi_square = sum((seen[p] - draws * s) ** 2 / (draws * s) for p, s in tempered(paths, alpha).items())
    freedom = len(paths) - 1
    assert chi_square < freedom + 4 * math.sqrt(2 * freedom)


def test_a_seed_gives_the_same_draws_in_another_process():
    lattice = f"UnigramTokenizer.from_probabilities({TABLE}).lattice('ababa')"
    draw = f"[p.pieces for p in {lattice}.sample(50, seed=7)]"
    script = f"from explorer.engine import UnigramTokenizer; print({draw})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(eval(draw))


def test_a_word_of_ten_thousand_characters():
    lattice = UnigramTokenizer.from_probabilities(TABLE).lattice("ab" * 5_000)
    assert -math.inf < lattice.best().log_prob <= lattice.log_total() < 0
    lengths = [edge.end - edge.start for edge in lattice.edges]
    assert (lattice.marginals() * lengths).sum() == pytest.approx(10_000)
    assert {"".join(path.pieces) for path in lattice.nbest(5) + lattice.sample(20)} == {"ab" * 5_000}


def test_unknown_characters_score_below_every_piece_and_fuse():
    best = UnigramTokenizer.from_probabilities(TABLE).lattice("a??b").best()
    assert best.pieces == ["a", "<unk>", "b"]
    assert best.log_prob == pytest.approx(math.log(0.2 * 0.1) + 2 * (math.log(0.01) - 10))


def test_greedy_can_miss_the_best_path():
    lattice = UnigramTokenizer.from_probabilities({"a": 0.4, "b": 0.4, "ab": 0.01}).lattice("ab")
    assert (lattice.greedy().pieces, lattice.best().pieces) == (["ab"], ["a", "b"])


def test_an_empty_text_has_one_empty_path():
    lattice = UnigramTokenizer.from_probabilities(TABLE).lattice("")
    assert [path.pieces for path in [lattice.best(), *lattice.nbest(3), *lattice.sample(1)]] == [[], [], []]


@pytest.mark.parametrize("table", [{}, {"a": 0}, {"a": 2}, {"a": math.nan}, {"": 0.1}, {"a": "x"}])
def test_a_bad_table_is_refused(table):
    with pytest.raises(ExplorerError):
        UnigramTokenizer.from_probabilities(table)


@pytest.mark.parametrize("alpha", [0, 0.01, 1, 3])
def test_probabilities_far_below_the_range_of_a_float_still_add_up(alpha):
    table = {"a": 1e-300, "b": 0.5, "ab": 1e-70, "ba": 1e-290, "aba": 1e-200, "bb": 1e-50}
    lattice = UnigramTokenizer.from_probabilities(table).lattice("ababbaabab")
    scores = [alpha * path.log_prob for path in lattice.nbest(1_000)]
    assert len(scores) == lattice.path_count()
    assert lattice.log_total(alpha) == pytest.approx(np.logaddexp.reduce(scores))
