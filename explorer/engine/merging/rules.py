"""The three ways to score a pair of neighbours. This is all that separates BPE from WordPiece in training."""

import math
from typing import Any

import numpy as np

from explorer.engine.kernels import helper

FREQUENCY, RATIO, LIKELIHOOD = range(3)  # in the order of settings.RULES
GAIN_TOLERANCE = 1e-9


@helper
def ratio(count: int, left_count: int, right_count: int) -> float:
    if float(left_count) * float(right_count) >= 2.0**53:  # it is rounded, so equal ratios need equal terms
        common = math.gcd(count, left_count)
        count, left_count = count // common, left_count // common
        common = math.gcd(count, right_count)
        count, right_count = count // common, right_count // common
    return count / (float(left_count) * float(right_count))


@helper
def likelihood_gain(merges: int, left_count: int, right_count: int, total: int, same_symbol: bool) -> float:
    """The exact change in Σ count(x) · log(count(x) / total) when a pair merges `merges` times."""
    if same_symbol:
        lost = _drop(left_count, 2 * merges)
    else:
        lost = _drop(left_count, merges) + _drop(right_count, merges)
    return merges * math.log(merges) - lost + _drop(total, merges)


@helper
def _drop(count: int, by: int) -> float:
    """How far x · log x falls when x goes from `count` down by `by`, without subtracting large numbers."""
    rest = count - by
    return by * math.log(count) - (rest * math.log1p(-by / count) if rest > 0 else 0.0)


@helper
def best_possible(rule: int, count: int, total: int) -> float:
    """The most that a pair can score if it occurs up to `count` times."""
    if rule == LIKELIHOOD:  # as if its two halves never occurred apart
        return min(count, total) * (math.log(total / min(count, total)) + 1)
    return float(count)


@helper
def tied(rule: int, score: Any, other: Any) -> Any:
    """Gains carry rounding error, so near ones tie; counts and ratios compare exactly. Takes arrays too."""
    if rule == LIKELIHOOD:
        return abs(score - other) <= GAIN_TOLERANCE * np.maximum(np.maximum(abs(score), abs(other)), 1e-3)
    return score == other


@helper
def beats(rule: int, score: float, position: int, other_score: float, other_position: int) -> bool:
    """The higher score wins, and a tie goes to the pair that occurs first."""
    is_tie = tied(rule, score, other_score)
    return (is_tie & (position < other_position)) | ((not is_tie) & (score > other_score))  # no branch
