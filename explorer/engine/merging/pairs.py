"""The corpus during training, and an index of its neighbouring pairs that is kept up to date.

A merge only creates pairs that hold the new token. So all the occurrences of a pair appear in one step and
afterwards only disappear: its list is written once, in order, and stale entries are skipped when read.
"""

from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.hashing import number_keys, pair_keys
from explorer.engine.kernels import Array, helper, kernel, record
from explorer.engine.merging.rules import FREQUENCY, RATIO, likelihood_gain, ratio
from explorer.engine.text.units import GAP

NONE = -1

# One for each base symbol. A token's id stands in its first and last cell, which leads to its neighbours.
CELL = record(token="i4", pair="i4", weight="i8")
TOKEN = record(
    count="i8",
    length="i4",  # in cells
    as_left="i4",  # the latest pair with this token on the left, and on the right
    as_right="i4",
)
PAIR = record(
    count="i8",
    left="i4",
    right="i4",
    start="i4",  # its stretch of `occurrences`
    end="i4",
    next_left="i4",  # the pair before it with the same left token, and with the same right token
    next_right="i4",
    slot="i4",  # its place in the queue, or NONE
)
TOTALS = record(tokens="i8", pairs="i8", occurrences="i8", entered="i8", queued="i8", leaders="i8")


class PairIndex(NamedTuple):
    cells: Array
    tokens: Array
    pairs: Array
    occurrences: Array  # the cell where each pair starts, grouped by pair
    room: Array  # the longest token that may start at each cell
    totals: Array  # one record: the corpus length, and how much of each array is in use


def index_pairs(corpus: SpelledCorpus, starts: Array, ids: Array, vocab_size: int) -> PairIndex:
    """Index the corpus as the tokens `ids`, which start at the cells `starts`. Gaps count as tokens."""
    paired = (ids[:-1] != GAP) & (ids[1:] != GAP)
    labels, firsts, _ = number_keys(pair_keys(ids[:-1][paired], ids[1:][paired]))
    cells = np.empty(len(corpus.units), CELL)
    tokens = np.zeros(vocab_size, TOKEN)
    tokens["as_left"] = tokens["as_right"] = NONE
    totals = np.zeros(1, TOTALS)
    totals["tokens"] = corpus.uncovered_tokens()
    pairs = np.empty(len(firsts) + len(cells) // 4 + 2 * vocab_size + 2, PAIR)
    index = PairIndex(cells, tokens, pairs, np.empty(3 * len(labels), np.int32), corpus.room, totals)
    _fill(starts, ids, starts[:-1][paired], labels, corpus.gaps, corpus.counts, index)
    return index


@kernel
def _fill(
    starts: Array, ids: Array, positions: Array, labels: Array, gaps: Array, counts: Array, index: PairIndex
) -> None:
    cells, tokens, totals = index.cells, index.tokens, index.totals[0]
    word = 0
    for number in range(len(starts)):
        start, token = starts[number], ids[number]
        end = starts[number + 1] if number + 1 < len(starts) else len(cells)
        cells[start].token = cells[end - 1].token = token
        cells[start].pair = NONE
        if token != GAP:
            while gaps[word + 1] < start:
                word += 1
            cells[start].weight = counts[word]
            tokens[token].length = end - start
            tokens[token].count += cells[start].weight
            totals.tokens += cells[start].weight
    for number in range(len(positions)):
        cell = cells[positions[number]]
        if labels[number] == totals.pairs:
            _new_pair(index, cell.token, cells[positions[number] + tokens[cell.token].length].token)
        _count_occurrence(index, cell, labels[number])
    _list_occurrences(index, positions, len(positions), 0)


@helper
def _new_pair(index: PairIndex, left: int, right: int) -> int:
    id = index.totals[0].pairs
    index.totals[0].pairs += 1
    pair = index.pairs[id]
    pair.count, pair.left, pair.right, pair.end, pair.slot = 0, left, right, 0, NONE
    pair.next_left, pair.next_right = index.tokens[left].as_left, index.tokens[right].as_right
    index.tokens[left].as_left = index.tokens[right].as_right = id
    return id


@helper
def _count_occurrence(index: PairIndex, cell: np.record, pair: int) -> None:
    cell.pair = pair
    index.pairs[pair].count += cell.weight
    index.pairs[pair].end += 1  # for now, how many occurrences to make room for


@helper
def _list_occurrences(index: PairIndex, positions: Array, count: int, first_new_pair: int) -> None:
    totals = index.totals[0]
    for id in range(first_new_pair, totals.pairs):
        pair = index.pairs[id]
        pair.start = totals.occurrences
        totals.occurrences += pair.end
        pair.end = pair.start
    for number in range(count):
        pair = index.pairs[index.cells[positions[number]].pair]
        index.occurrences[pair.end] = positions[number]
        pair.end += 1


@helper
def _forget_occurrence(index: PairIndex, cell: np.record) -> None:
    if cell.pair != NONE:
        index.pairs[cell.pair].count -= cell.weight
        cell.pair = NONE


@helper
def merge_pair(index: PairIndex, id: int, new: int, joined_at: Array, step: int, changed: Array) -> None:
    """Replace a pair with the token `new`, left to right. `changed` is scratch space."""
    cells, tokens, pair = index.cells, index.tokens, index.pairs[id]
    left_length = tokens[pair.left].length
    tokens[new].length = length = left_length + tokens[pair.right].length
    merged = changes = 0
    for number in range(pair.start, pair.end):
        position = index.occurrences[number]
        if cells[position].pair != id:
            continue
        merged += cells[position].weight
        _forget_occurrence(index, cells[position])
        _forget_occurrence(index, cells[position + left_length])
        neighbour = cells[position - 1].token
        if neighbour != GAP and neighbour != new:  # a new token on the left is listed already
            before = position - tokens[neighbour].length
            _forget_occurrence(index, cells[before])
            changed[changes] = before
            changes += 1
        if cells[position + length].token != GAP:
            changed[changes] = position
            changes += 1
        cells[position].token = cells[position + length - 1].token = new
        joined_at[position + left_length] = step
    tokens[pair.left].count -= merged
    tokens[pair.right].count -= merged
    tokens[new].count = merged
    index.totals[0].tokens -= merged
    _index_new_pairs(index, new, changed, changes)


@helper
def _index_new_pairs(index: PairIndex, new: int, changed: Array, changes: int) -> None:
    cells, tokens, first_new_pair = index.cells, index.tokens, index.totals[0].pairs
    doubled = NONE
    for number in range(changes):
        cell = cells[changed[number]]
        left, right = cell.token, cells[changed[number] + tokens[cell.token].length].token
        # The old token's latest pair is this one if it was made in this step: no hash table is needed.
        pair = tokens[right].as_right if left == new else tokens[left].as_left
        if left == right:
            pair = doubled = _new_pair(index, new, new) if doubled == NONE else doubled
        elif pair < first_new_pair:
            pair = _new_pair(index, left, right)
        _count_occurrence(index, cell, pair)
    _list_occurrences(index, changed, changes, first_new_pair)


@helper
def first_position(index: PairIndex, id: int) -> int:
    """Where a pair that still occurs does so first."""
    pair = index.pairs[id]
    while index.cells[index.occurrences[pair.start]].pair != id:
        pair.start += 1
    return index.occurrences[pair.start]


@helper
def is_allowed(index: PairIndex, id: int) -> bool:
    pair = index.pairs[id]
    length = index.tokens[pair.left].length + index.tokens[pair.right].length
    return length <= index.room[index.occurrences[pair.start]]


@helper
def score_pair(index: PairIndex, id: int, rule: int) -> float:
    pair = index.pairs[id]
    if rule == FREQUENCY:
        return float(pair.count)
    left, right = index.tokens[pair.left].count, index.tokens[pair.right].count
    if rule == RATIO:
        return ratio(pair.count, left, right)
    same = pair.left == pair.right
    merges = _merges_in_runs(index, id) if same else pair.count
    return likelihood_gain(merges, left, right, index.totals[0].tokens, same)


@helper
def _merges_in_runs(index: PairIndex, id: int) -> int:
    """`aaaa` holds the pair (a, a) three times, but it merges only twice."""
    pair = index.pairs[id]
    merges = free_from = 0
    for number in range(pair.start, pair.end):
        position = index.occurrences[number]
        if index.cells[position].pair == id and position >= free_from:
            merges += index.cells[position].weight
            free_from = position + 2 * index.tokens[pair.left].length
    return merges
