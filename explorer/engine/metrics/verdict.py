"""What a comparison comes to, in sentences that account for every tokenizer but the baselines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.intervals import Estimate
from explorer.engine.metrics.ranking import Entry, Ranking
from explorer.engine.metrics.scorecard import Score
from explorer.engine.wording import counted, listed, percent

_NEGLIGIBLE = 0.02  # an interval inside this share of the cost shows a draw, and not a lack of text


class Verdict(NamedTuple):
    """Plain text, which may hold a file's name."""

    headline: str
    remarks: list[str]


def verdict(
    split: DataSplit, entries: Sequence[Entry], scores: Sequence[Score], ranking: Ranking
) -> Verdict | None:
    """None if no tokenizer was scored on text that it had not been trained on."""
    if split.source == "training" or not ranking.order:
        return None
    best, labels = ranking.order[0], [entry.label for entry in entries]
    gaps = [gap or Estimate(1) for gap in ranking.relative]
    level = ranking.level(split.is_sample)
    leaders = [index for index in ranking.order if index in level]
    cheaper = [index for index in ranking.lossy if gaps[index].value < 1 and index not in level]

    def against_best(index: int) -> str:
        ratio = gaps[index].value
        if ratio == 1:
            return "the same"
        return (
            f"{ratio:.1f} times as much"
            if ratio >= 2
            else f"{percent(abs(ratio - 1))} {'more' if ratio > 1 else 'less'}"
        )

    def change(index: int) -> str:
        loss = scores[index].metrics["round_trip_loss"]
        return f"changes {percent(loss.value if loss else 0)} of the characters"

    names, tokens = listed([labels[i] for i in leaders]), counted(scores[best].total("cost"), "token")
    if len(ranking.order) == 1:
        headline = f"{names} costs {tokens}" + (" and gives the text back exactly." if ranking.lossy else ".")
    elif len(leaders) == 1:
        headline = f"{names} costs least: {tokens}."
    elif all(gaps[index].value == 1 for index in leaders):
        headline = f"{names} cost the same: {tokens}."
    elif (widest := max(_widest_gap(gaps[index]) for index in leaders if index != best)) <= _NEGLIGIBLE:
        headline = f"{names} are level: they cost the same to within {percent(widest)}."
    else:
        headline = f"{names} are too close to call on this much text."
    if cheaper and len(ranking.order) > 1:
        headline = f"Of those that give the text back exactly, {headline}"

    remarks = []
    if len(leaders) > 1:
        remarks += _word_by_word(split, {labels[i]: scores[i] for i in leaders[:2]})
    if behind := [index for index in ranking.order if index not in leaders]:
        gaps_behind = [f"{labels[i]}{' costs' * (i == behind[0])} {against_best(i)}" for i in behind]
        remarks.append(f"{listed(gaps_behind)}.")
    remarks += [
        f"{labels[i]} costs {against_best(i)}, {'but' if gaps[i].value <= 1 else 'and'} {change(i)}."
        for i in ranking.lossy
    ]
    if scores[best].total("changed"):
        remarks.append(f"It {change(best)}." if len(ranking.order) == 1 else "Each of them changes the text.")
    remarks += [
        f"{entry.label} was trained on this text, so it is not ranked."
        for entry in entries
        if entry.origin == "seen"
    ]
    sizes = [entries[index].tokenizer.vocab_size for index in ranking.order + ranking.lossy]
    if min(sizes) != max(sizes):
        remarks.append(f"Their vocabularies differ in size, from {min(sizes):,} to {max(sizes):,} ids.")
    return Verdict(headline, remarks)


def _word_by_word(split: DataSplit, pair: dict[str, Score]) -> list[str]:
    """Equal totals can hide many differences. Each example is the word on which most tokens are saved."""
    words, counts = list(split.spellings), np.array(list(split.spellings.values()))
    first, second = (score.word_costs for score in pair.values())
    wins: list[str] = []
    for label, saved in zip(pair, ((second - first) * counts, (first - second) * counts), strict=True):
        if cheaper := counts[saved > 0].sum():
            share, example = percent(cheaper / counts.sum()), words[saved.argmax()]
            wins.append(f"{label}{' is cheaper' * (not wins)} on {share} of the words, such as “{example}”")
    return [f"{', and '.join(wins)}."] if wins else []


def _widest_gap(ratio: Estimate) -> float:
    """The largest difference that the interval allows, as a share."""
    return math.inf if ratio.low is None or ratio.high is None else max(1 - ratio.low, ratio.high - 1)
