"""The part of a tokenizer that turns words into tokens. BPE, WordPiece and Unigram differ only here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.marks import MarkReader
from explorer.engine.ragged import Ragged
from explorer.engine.text.units import GAP, GAP_BYTES, Notation, gaps
from explorer.engine.threads import in_parallel
from explorer.engine.unknowns import Fusing
from explorer.engine.vocabulary import Vocabulary

_BLOCK_UNITS = 60_000


class Segmented(NamedTuple):
    """The tokens of a list of words."""

    ids: Ragged  # a row for each word
    widths: Array  # how many UTF-8 bytes of its word each token covers


class WordModel(ABC):
    """Words go through three steps: `Notation.lay_out`, `mark_tokens` and `collect_tokens`."""

    algorithm: ClassVar[str]

    def __init__(self, vocabulary: Vocabulary, fusing: Fusing | None = None) -> None:
        """`fusing` defaults to that of our presets."""
        self.vocabulary = vocabulary
        if vocabulary.byte_fallback or vocabulary.unknown_id is None:
            self.fusing = Fusing.NEVER
        elif vocabulary.notation is Notation.SPACE:
            self.fusing = fusing or Fusing.ACROSS_WORDS
        else:
            self.fusing = fusing or (Fusing.WITHIN_WORDS if self.algorithm == "unigram" else Fusing.NEVER)
        self.fuses_across_words = self.fusing is Fusing.ACROSS_WORDS

    @property
    def vocab_size(self) -> int:
        return len(self.vocabulary.pieces)

    @abstractmethod
    def mark_tokens(self, units: Array) -> Array:
        """The model itself: for each unit, the id of the token that starts there, NO_TOKEN or UNKNOWN."""

    def collect_tokens(self, units: Array, marks: Array) -> Segmented:
        """Read a model's marks, turning what it does not know into bytes or the unknown token."""
        ids, widths = self._mark_reader.read(units, marks).T
        is_token = ids != GAP
        return Segmented(Ragged(ids[is_token], np.diff(gaps(ids), prepend=-1) - 1), widths[is_token])

    @cached_property
    def _mark_reader(self) -> MarkReader:
        return MarkReader(self.vocabulary, self.fusing)

    def segment(self, words: Sequence[str]) -> Segmented:
        """Encode words that are already split."""
        units = self.vocabulary.notation.lay_out(words)
        if len(units) <= _BLOCK_UNITS:
            return self.collect_tokens(units, self.mark_tokens(units))
        parts = in_parallel(lambda block: self.collect_tokens(block, self.mark_tokens(block)), _blocks(units))
        ids = Ragged(*map(np.concatenate, zip(*(part.ids for part in parts), strict=True)))
        return Segmented(ids, np.concatenate([part.widths for part in parts]))

    def packed_ids(self, words: list[str]) -> list[bytes]:
        """The ids of each word as the bytes of 32-bit integers. For a few words, `segment` is far slower."""
        units = self.vocabulary.notation.lay_out(words)
        ids = self._mark_reader.read(units, self.mark_tokens(units))[:, 0]
        return ids.tobytes().split(GAP_BYTES)[:-1]  # an id's last byte is 0, so only a GAP can match

    def join_words(self, ids: Array) -> Array:
        """The ids of a text, from those of its words in a row."""
        if not self.fuses_across_words:
            return ids
        return ids[self.fusing.survivors(ids == self.vocabulary.unknown_id, starts_word=True)]


def _blocks(units: Array) -> list[Array]:
    """Whole words, with the gaps around them."""
    edges = gaps(units)
    cuts = edges[np.searchsorted(edges, np.arange(0, len(units), _BLOCK_UNITS))]
    return [units[start : end + 1] for start, end in pairwise(np.unique([*cuts, edges[-1]]).tolist())]
