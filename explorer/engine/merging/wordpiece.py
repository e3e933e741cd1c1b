"""WordPiece encoding: take the longest piece that fits, again and again. The merges play no part.

It speeds up `plain.wordpiece.encode`, which looks up every prefix. Here one walk down a trie meets them all.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.errors import ExplorerError
from explorer.engine.hashing import ABSENT
from explorer.engine.kernels import helper, kernel
from explorer.engine.marks import NO_TOKEN, UNKNOWN
from explorer.engine.text.presets import Splitter, WordSplitter
from explorer.engine.text.units import GAP, Notation
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.trie import ROOT, Trie, child
from explorer.engine.vocabulary import Vocabulary
from explorer.engine.writers.model_data import Parameters


class Attempt(NamedTuple):
    """One look-up of word[start:end]."""

    start: int
    end: int
    piece: str
    id: int | None  # None if the vocabulary lacks it


class WordPieceTokenizer(Tokenizer):
    algorithm = "wordpiece"

    def __init__(
        self, vocabulary: Vocabulary, splitter: WordSplitter, longest_word: int = 2**31 - 1, **options: Any
    ) -> None:
        """A word of more than `longest_word` characters is unknown; BERT's files say 100."""
        super().__init__(vocabulary, splitter, **options)
        self.longest_word = longest_word

    @classmethod
    def from_pieces(cls, pieces: Iterable[str], splitter: WordSplitter | None = None) -> "WordPieceTokenizer":
        """A tokenizer over a typed vocabulary, such as ["new", "##est"].

        Without a `splitter`, only spaces end a word.
        """
        spelled = list(dict.fromkeys(["[UNK]", *pieces]))
        if len(spelled) == 1:
            raise ExplorerError("The vocabulary is empty. Give pieces such as: new ##est")
        return cls(Vocabulary(spelled, Notation.CONTINUATION, unknown_id=0), splitter or Splitter("textbook"))

    def parameters(self) -> Parameters:
        return Parameters(longest_word=self.longest_word)

    def mark_tokens(self, units: Array) -> Array:
        marks = np.empty(len(units), np.int32)
        _match_words(units, *self.vocabulary.trie, self.longest_word, marks)
        return marks

    def trace(self, word: str, longest: int = 100) -> list[Attempt]:
        """Each prefix tried, longest first. If the last one is a miss, the whole word is unknown.

        Misses of more than `longest` characters are left out, or a long word would take cubic time and space.
        """
        notation = self.vocabulary.notation
        units = notation.lay_out([word])
        attempts, start = [], 0
        while start < len(word) <= self.longest_word:
            with np.errstate(over="ignore"):
                id, hit = longest_match(units, self.vocabulary.trie, start + 1)
            shortest = max(hit - 1, start + 1)
            first_end = max(min(len(word), start + longest), shortest)
            piece = notation.spell(units[start + 1 : first_end + 1].tolist())
            for end in range(first_end, shortest - 1, -1):
                attempts.append(Attempt(start, end, piece, int(id) if end == hit - 1 else None))
                piece = piece[:-1]
            if id == ABSENT:
                break
            start = hit - 1
        return attempts


@helper
def longest_match(units: Array, trie: Trie, start: int) -> tuple[int, int]:
    """The longest piece at `start` and where it ends, or ABSENT."""
    id, end = ABSENT, start
    node, position = child(trie, ROOT, units[start]), start + 1
    while node != ABSENT:
        if trie.piece_at[node] != ABSENT:
            id, end = trie.piece_at[node], position
        node, position = child(trie, node, units[position]), position + 1
    return id, end


@kernel
def _match_words(units: Array, children: Array, piece_at: Array, longest_word: int, marks: Array) -> None:
    trie, start = Trie(children, piece_at), 1
    marks[:] = NO_TOKEN
    for end in range(1, len(units)):
        if units[end] != GAP:
            continue
        position = start
        while position < end:
            id, matched = longest_match(units, trie, position)
            if id == ABSENT or end - start > longest_word:  # a dead end loses the whole word
                marks[start:end] = NO_TOKEN
                marks[start] = UNKNOWN
                break
            marks[position], position = id, matched
        start = end + 1
