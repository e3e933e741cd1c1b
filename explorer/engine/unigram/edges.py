"""The lattice as flat arrays, and the two passes over it: Viterbi and forward-backward.

It speeds up `plain.unigram.viterbi` and `plain.unigram.expected_counts`, which look up every substring of
every word on each pass. Here a trie finds the pieces once, and the passes are compiled loops over the edges.

One word on screen and a whole corpus in training go through the same code. A position is the boundary before
a unit, an edge is a piece that starts there, and a gap, which has no edges, lies between two words.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.engine.arrays import Array, blocks, record
from explorer.engine.errors import ExplorerError
from explorer.engine.hashing import ABSENT
from explorer.engine.kernels import at, helper, kernel
from explorer.engine.limits import LIMITS
from explorer.engine.text.units import GAP
from explorer.engine.threads import in_parallel
from explorer.engine.trie import ROOT, Trie, child

_BLOCK_UNITS = 1 << 16
_EDGES_A_SYMBOL = 2  # the limit on symbols allows one shard this many; repetitive text has far more

# A probability as value × exp(scale). The scale is 0 until a long word would underflow, so that most sums
# need no logarithm.
_SCALED = record(value="f8", scale="f8")
_RESCALE_BEYOND = 1e60  # a value stays within this factor of 1


class Edges(NamedTuple):
    first: Array  # the edges from position p are first[p] up to first[p + 1], shortest first
    piece: Array
    length: Array

    def starts(self) -> Array:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))


class Best(NamedTuple):
    """Viterbi's table."""

    score: Array  # of the best path from the start of the word to each position
    last: Array  # the last edge of that path
    chosen: Array  # the edge of the best full path that starts at each position, or ABSENT


class Posterior(NamedTuple):
    """The distribution over all paths."""

    backward: Array  # the summed probability of all paths from each position to its word's end, scaled
    share: Array  # of the paths through an edge's start, the share that takes the edge
    visits: Array  # the expected number of paths through each position
    counts: Array  # the expected count of each piece

    def log_backward(self, positions: Array) -> Array:
        return self.backward["scale"][positions] + np.log(self.backward["value"][positions])


def check_lattice_size(symbols: int) -> None:
    if symbols > LIMITS.unigram_symbols:
        raise ExplorerError(
            "This text has too many long, distinct words for Unigram's lattice to fit in memory. Use a part "
            "of it, or raise TOKENIZER_EXPLORER_UNIGRAM_SYMBOLS where the program runs."
        )


def find_edges(units: Array, trie: Trie, unknown: int, longest: int) -> Edges:
    """Every piece at every position. A character that is no piece gets an edge for `unknown`."""
    counts: list[int] = []

    def search(block: slice) -> Edges:
        size = block.stop - block.start
        found = Edges(*(np.empty(n, np.int32) for n in (size, size * longest, size * longest)))
        count = _find_edges(units[block.start :], trie, unknown, found)
        counts.append(count)
        check_lattice_size(sum(counts) // _EDGES_A_SYMBOL)
        return Edges(found.first, found.piece[:count].copy(), found.length[:count].copy())

    parts = in_parallel(search, blocks(len(units), max(_BLOCK_UNITS * 16 // max(longest, 16), 1)))
    degrees, pieces, lengths = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    first = np.zeros(len(units) + 1, np.int32)
    np.cumsum(degrees, out=first[1:])
    return Edges(first, pieces, lengths)


@helper
def list_edges(units: Array, trie: Trie, unknown: int, found: Edges) -> int:
    """Leaves the number of edges from each position in `found.first`."""
    count = 0
    for start in range(len(found.first)):
        before = count
        node, length = child(trie, ROOT, units[start]), 1
        if units[start] != GAP and (node == ABSENT or trie.piece_at[node] == ABSENT):
            found.piece[count], found.length[count] = unknown, 1
            count += 1
        while node != ABSENT:
            if trie.piece_at[node] != ABSENT:
                found.piece[count], found.length[count] = trie.piece_at[node], length
                count += 1
            node, length = child(trie, node, units[start + length]), length + 1
        found.first[start] = count - before
    return count


_find_edges = kernel(list_edges)


def keep_pieces(edges: Edges, new_ids: Array) -> Edges:
    """Renumber the pieces in place, dropping the edges of those whose new id is ABSENT."""
    count = _keep_pieces(edges.first, edges, new_ids.astype(np.int32))
    return Edges(edges.first, edges.piece[:count], edges.length[:count])


@kernel
def _keep_pieces(first: Array, edges: Edges, new_ids: Array) -> int:
    count = start = 0
    for position in range(1, len(first)):
        for edge in range(start, first[position]):
            edges.piece[count], edges.length[count] = new_ids[edges.piece[edge]], edges.length[edge]
            count += edges.piece[count] != ABSENT
        start, first[position] = first[position], count
    return count


@helper
def best_paths(edges: Edges, scores: Array) -> Best:
    first, size = edges.first, len(edges.first) - 1
    best = Best(np.empty(size + 1, np.float64), np.empty(size + 1, np.int32), np.empty(size, np.int32))
    best.score[:], best.last[:], best.chosen[:] = -np.inf, ABSENT, ABSENT
    for start in range(size):
        if first[start] == first[start + 1]:
            best.score[start + 1] = 0.0
        for edge in range(first[start], first[start + 1]):
            end, score = start + edges.length[edge], best.score[start] + scores[edges.piece[edge]]
            if score > best.score[end]:  # on a tie the earlier start stays: the longest last piece wins
                best.score[end], best.last[end] = score, edge
    position = size
    while position > 0:
        edge = best.last[position]
        position -= 1 if edge == ABSENT else edges.length[edge]
        best.chosen[position] = edge
    return best


viterbi = kernel(best_paths)


def new_posterior(edges: Edges) -> Posterior:
    size = len(edges.first)
    return Posterior(np.empty(size, _SCALED), np.empty(len(edges.piece)), np.empty(size), np.empty(0))


def forward_backward(
    edges: Edges, scores: Array, word_counts: Array, reuse: Posterior | None = None
) -> Posterior:
    """Weigh every path by exp(its score). `reuse` lends its arrays, which saves time in training."""
    posterior = (reuse or new_posterior(edges))._replace(counts=np.zeros(len(scores)))
    weights, ordinary = np.empty(len(scores), _SCALED), np.abs(scores) < math.log(_RESCALE_BEYOND)
    weights["value"], weights["scale"] = np.exp(np.where(ordinary, scores, 0)), np.where(ordinary, 0, scores)
    _backward(edges.first, edges, weights, posterior)
    _forward(edges.first, edges, word_counts, posterior)
    return posterior


@kernel
def _backward(first: Array, edges: Edges, weights: Array, posterior: Posterior) -> None:
    """Sum the ways on from each position, from the last position to the first."""
    backward = posterior.backward
    for start in range(len(first) - 2, -1, -1):
        low, high = first[start], first[start + 1]
        total, scale = (1.0, 0.0) if low == high else (0.0, -math.inf)
        for edge in range(low, high):
            weight, rest = at(weights, at(edges.piece, edge)), at(backward, start + at(edges.length, edge))
            scale = max(scale, weight.scale + rest.scale)
        for edge in range(low, high):
            weight, rest = at(weights, at(edges.piece, edge)), at(backward, start + at(edges.length, edge))
            below = weight.scale + rest.scale - scale
            posterior.share[edge] = weight.value * rest.value * (math.exp(below) if below else 1.0)
            total += posterior.share[edge]
        for edge in range(low, high):
            posterior.share[edge] /= total
        if not 1 / _RESCALE_BEYOND < total < _RESCALE_BEYOND:
            total, scale = 1.0, scale + math.log(total)
        backward[start].value, backward[start].scale = total, scale


@kernel
def _forward(first: Array, edges: Edges, word_counts: Array, posterior: Posterior) -> None:
    """Each occurrence of a word visits its start, and the shares divide a position's visits among its edges.

    This equals forward × p × backward / total for each edge, but stays in range without a scale.
    """
    visits, word = posterior.visits, 0
    visits[:] = 0.0
    for start in range(len(first) - 2):
        if first[start] == first[start + 1]:
            visits[start + 1] = word_counts[word]
            word += 1
        for edge in range(first[start], first[start + 1]):
            used = visits[start] * posterior.share[edge]
            visits[start + edges.length[edge]] += used
            posterior.counts[edges.piece[edge]] += used
