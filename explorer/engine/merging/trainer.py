"""The merge trainer: pick the best pair, merge it everywhere, repeat.

With low 5, lower 2, newest 6 and widest 3, the frequency rule merges (e, s), then (es, t), and so on. The
ratio rule starts with (w, ##i) instead, because both are rare and always together.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.kernels import Array, helper, kernel, record
from explorer.engine.merging.pairs import (
    NONE,
    PairIndex,
    first_position,
    index_pairs,
    is_allowed,
    merge_pair,
    score_pair,
)
from explorer.engine.merging.queue import ENTRY, drop_top, lift, push, replace_top
from explorer.engine.merging.rules import FREQUENCY, beats
from explorer.engine.settings import RULES

LEADERS = 6  # the winner and its nearest rivals
_MOST_STEPS_AT_ONCE = 200  # between chances to cancel
NEVER = np.iinfo(np.int32).max
CANDIDATE = record(left="i4", right="i4", count="i8", left_count="i8", right_count="i8", score="f8")


class Record(NamedTuple):
    """All that a run keeps. Any other view of any step follows from it."""

    leaders: Array  # [step, rank] of CANDIDATE; the count is 0 where there were fewer pairs
    lengths: Array  # the tokens in the corpus before any merge, and after each
    joined_at: Array  # for each base symbol, the step that joined it to its left neighbour, or NEVER


class _Contest(NamedTuple):
    rule: int
    min_count: int
    queue: Array
    leaders: Array  # the best few entries, exact and in order, kept out of the queue


def learn_merges(corpus: SpelledCorpus, vocab_size: int, progress: Callable[[float], None]) -> Record:
    size, base = len(corpus.units), len(corpus.vocabulary)
    wanted = min(vocab_size - base, size)
    index = index_pairs(corpus, np.arange(size, dtype=np.int32), corpus.symbols, base + wanted)
    contest = _Contest(
        RULES.index(str(corpus.settings.rule)),
        int(corpus.settings.min_pair_count),
        np.empty(len(index.pairs), ENTRY),
        np.empty(LEADERS + 1, ENTRY),
    )
    made = Record(
        np.zeros((wanted, LEADERS), CANDIDATE), np.zeros(wanted + 1, np.int64), np.full(size, NEVER, np.int32)
    )
    made.lengths[0] = index.totals["tokens"][0]
    scratch = np.empty(size, np.int32)
    step, exhausted = 0, False
    while step < wanted and not exhausted:
        progress(step / wanted)
        if _out_of_room(index):
            index = index._replace(pairs=_doubled(index.pairs))
            contest = contest._replace(queue=_doubled(contest.queue))
        stop = min(wanted, step + min(4 + step // 2, _MOST_STEPS_AT_ONCE))  # early merges touch the most text
        step, exhausted = _merge_steps(scratch, index, contest, made, base, step, stop)
    return Record(made.leaders[:step].copy(), made.lengths[: step + 1].copy(), made.joined_at)


def _doubled(array: Array) -> Array:
    larger = np.empty(2 * len(array), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
    return larger


@kernel
def _merge_steps(
    scratch: Array, index: PairIndex, contest: _Contest, made: Record, base: int, step: int, stop: int
) -> tuple[int, bool]:
    """Returns how many merges are done, and whether no pair is left."""
    totals = index.totals[0]
    while step < stop and not _out_of_room(index):
        _enter_new_pairs(index, contest)
        _find_leaders(index, contest)
        if totals.leaders == 0:
            return step, True
        for rank in range(totals.leaders):
            describe(index, contest.leaders[rank].pair, contest.leaders[rank].score, made.leaders[step, rank])
        winner = contest.leaders[0].pair
        merge_pair(index, winner, base + step, made.joined_at, step + 1, scratch)
        step += 1
        made.lengths[step] = totals.tokens
        if contest.rule != FREQUENCY:
            _raise_pairs_of(index, contest, index.pairs[winner].left, index.pairs[winner].right)
    return step, False


@helper
def _out_of_room(index: PairIndex) -> bool:
    """One merge can pair the new token with every token, on both sides."""
    return index.totals[0].pairs + 2 * len(index.tokens) > len(index.pairs)


@helper
def describe(index: PairIndex, id: int, score: float, candidate: np.record) -> None:
    pair = index.pairs[id]
    candidate.left, candidate.right, candidate.count = pair.left, pair.right, pair.count
    candidate.left_count = index.tokens[pair.left].count
    candidate.right_count = index.tokens[pair.right].count
    candidate.score = score


@helper
def _enter_new_pairs(index: PairIndex, contest: _Contest) -> None:
    totals = index.totals[0]
    for id in range(totals.entered, totals.pairs):
        if index.pairs[id].count >= contest.min_count and is_allowed(index, id):
            position = index.occurrences[index.pairs[id].start]
            push(contest.queue, index, contest.rule, score_pair(index, id, contest.rule), position, id)
    totals.entered = totals.pairs


@helper
def _find_leaders(index: PairIndex, contest: _Contest) -> None:
    """Rescore the last step's leaders, then admit any queued pair that beats the weakest of them."""
    rule, queue, leaders, totals = contest.rule, contest.queue, contest.leaders, index.totals[0]
    previous, totals.leaders = totals.leaders, 0
    for rank in range(previous):
        id = leaders[rank].pair
        if index.pairs[id].count >= contest.min_count:
            _seat(index, contest, score_pair(index, id, rule), first_position(index, id), id)

    while totals.queued:
        top, weakest = queue[0], leaders[LEADERS - 1]
        if totals.leaders == LEADERS and not beats(
            rule, top.score, top.position, weakest.score, weakest.position
        ):
            break
        id = top.pair
        if index.pairs[id].count < contest.min_count:
            drop_top(queue, index, rule)
            continue
        score, position = score_pair(index, id, rule), first_position(index, id)
        if score != top.score or position != top.position:
            replace_top(queue, index, rule, score, position, id)
            continue
        drop_top(queue, index, rule)
        _seat(index, contest, score, position, id)
        if totals.leaders > LEADERS:
            totals.leaders, ousted = LEADERS, leaders[LEADERS]
            push(queue, index, rule, ousted.score, ousted.position, ousted.pair)


@helper
def _seat(index: PairIndex, contest: _Contest, score: float, position: int, id: int) -> None:
    leaders, rank = contest.leaders, index.totals[0].leaders
    while rank > 0 and beats(
        contest.rule, score, position, leaders[rank - 1].score, leaders[rank - 1].position
    ):
        leaders[rank] = leaders[rank - 1]
        rank -= 1
    leaders[rank].score, leaders[rank].position, leaders[rank].pair = score, position, id
    index.totals[0].leaders += 1


@helper
def _raise_pairs_of(index: PairIndex, contest: _Contest, left: int, right: int) -> None:
    """The merged tokens are rarer now, so their other pairs may score higher than the queue believes."""
    for side in range(2 if left == right else 4):
        token, on_left = index.tokens[left if side < 2 else right], side % 2 == 0
        id = previous = token.as_left if on_left else token.as_right
        while id != NONE:
            pair = index.pairs[id]
            following = pair.next_left if on_left else pair.next_right
            if pair.count > 0 or id == previous:
                previous = id
            elif on_left:  # the pair is gone for good, so later walks skip it
                index.pairs[previous].next_left = following
            else:
                index.pairs[previous].next_right = following
            if pair.slot != NONE and pair.count >= contest.min_count:
                score, entry = score_pair(index, id, contest.rule), contest.queue[pair.slot]
                if score > entry.score:
                    lift(contest.queue, index, contest.rule, pair.slot, score, entry.position, id)
            id = following
