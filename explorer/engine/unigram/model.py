"""Unigram encoding: of all the ways to split a word, take the most probable.

It speeds up `plain.unigram.encode` by running the compiled Viterbi of `edges.py` over all the words at once.
"""

from functools import cached_property
from typing import Any

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.hashing import ABSENT
from explorer.engine.kernels import helper, kernel
from explorer.engine.marks import NO_TOKEN, UNKNOWN
from explorer.engine.text.presets import WordSplitter
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.trie import Trie
from explorer.engine.unigram.edges import Edges, best_paths, find_edges, list_edges, viterbi
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.writers.model_data import Parameters

UNKNOWN_PENALTY = 10.0
_FEW_EDGES = 1 << 16


class UnigramModel(Tokenizer):
    algorithm = "unigram"

    def __init__(self, vocabulary: Vocabulary, splitter: WordSplitter, scores: Array, **options: Any) -> None:
        """`scores` holds a log probability for each id; those of special and byte tokens are unused."""
        super().__init__(vocabulary, splitter, **options)
        self.scores = np.array(scores, np.float64)

    def parameters(self) -> Parameters:
        return Parameters(scores=self.scores)

    @cached_property
    def edge_scores(self) -> Array:
        """The scores, and after them that of an unknown character."""
        lowest = self.scores[self.vocabulary.matchable_ids].min(initial=0.0)
        return np.append(self.scores, lowest - UNKNOWN_PENALTY)

    def edges(self, units: Array) -> Edges:
        return find_edges(units, self.vocabulary.trie, self.vocab_size, self.vocabulary.longest_piece)

    def mark_tokens(self, units: Array) -> Array:
        most_edges = len(units) * self.vocabulary.longest_piece
        if most_edges <= _FEW_EDGES:
            return _mark_few_words(units, *self.vocabulary.trie, self.edge_scores, most_edges)
        edges = self.edges(units)
        return self.mark_edges(edges, viterbi(edges, self.edge_scores).chosen)

    def mark_edges(self, edges: Edges, chosen: Array) -> Array:
        return _mark_edges(chosen.astype(np.int32, copy=False), edges.piece, self.vocab_size)


@helper
def _marks_of(chosen: Array, pieces: Array, unknown: int) -> Array:
    marks = np.empty(len(chosen), np.int32)
    for position in range(len(chosen)):
        piece = NO_TOKEN if chosen[position] == ABSENT else pieces[chosen[position]]
        marks[position] = UNKNOWN if piece == unknown else piece
    return marks


_mark_edges = kernel(_marks_of)


@kernel
def _mark_few_words(units: Array, children: Array, piece_at: Array, scores: Array, most_edges: int) -> Array:
    """The steps of `mark_tokens` in one call. For a line of text, the calls take longer than the work."""
    first, unknown = np.empty(len(units) + 1, np.int32), len(scores) - 1
    edges = Edges(first, np.empty(most_edges, np.int32), np.empty(most_edges, np.int32))
    list_edges(units, Trie(children, piece_at), unknown, Edges(first[1:], edges.piece, edges.length))
    first[0] = 0
    for position in range(len(units)):
        first[position + 1] += first[position]
    return _marks_of(best_paths(edges, scores).chosen, edges.piece, unknown)
