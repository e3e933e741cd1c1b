"""A priority queue of pairs: a binary heap in which each pair knows its slot.

An entry may be out of date, but only on the hopeful side. It is corrected when it reaches the top.
"""

from explorer.engine.kernels import Array, helper, record
from explorer.engine.merging.pairs import NONE, PairIndex
from explorer.engine.merging.rules import beats

ENTRY = record(score="f8", position="i4", pair="i4")


@helper
def _put(queue: Array, index: PairIndex, slot: int, score: float, position: int, pair: int) -> None:
    entry = queue[slot]
    entry.score, entry.position, entry.pair = score, position, pair
    index.pairs[pair].slot = slot


@helper
def lift(
    queue: Array, index: PairIndex, rule: int, slot: int, score: float, position: int, pair: int
) -> None:
    """Write an entry at `slot`, or as far above it as it belongs."""
    while slot > 0:
        parent = queue[(slot - 1) // 2]
        if not beats(rule, score, position, parent.score, parent.position):
            break
        _put(queue, index, slot, parent.score, parent.position, parent.pair)
        slot = (slot - 1) // 2
    _put(queue, index, slot, score, position, pair)


@helper
def replace_top(queue: Array, index: PairIndex, rule: int, score: float, position: int, pair: int) -> None:
    """Write an entry over the top one, and let it sink as far as it belongs."""
    slot, size = 0, index.totals[0].queued
    while 2 * slot + 1 < size:
        below = 2 * slot + 1
        if below + 1 < size:
            one, other = queue[below], queue[below + 1]
            below += beats(rule, other.score, other.position, one.score, one.position)
        child = queue[below]
        if not beats(rule, child.score, child.position, score, position):
            break
        _put(queue, index, slot, child.score, child.position, child.pair)
        slot = below
    _put(queue, index, slot, score, position, pair)


@helper
def push(queue: Array, index: PairIndex, rule: int, score: float, position: int, pair: int) -> None:
    index.totals[0].queued += 1
    lift(queue, index, rule, index.totals[0].queued - 1, score, position, pair)


@helper
def drop_top(queue: Array, index: PairIndex, rule: int) -> None:
    top = queue[0].pair
    index.totals[0].queued -= 1
    last = queue[index.totals[0].queued]
    replace_top(queue, index, rule, last.score, last.position, last.pair)
    index.pairs[top].slot = NONE
