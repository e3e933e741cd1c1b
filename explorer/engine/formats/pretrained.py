"""What our models need in order to replay a tokenizer that was trained elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
import regex

from explorer.engine.kernels import Array
from explorer.engine.merging.bpe import BPETokenizer, ReplayStep
from explorer.engine.text.document import utf8
from explorer.engine.text.units import SPACE_MARK, Notation, gaps
from explorer.engine.tokenizer import NO_TOKEN, Segmented
from explorer.engine.vocabulary import BYTE_PIECES, Vocabulary


class ModelFile(ABC):
    """A model file, loaded in the library that it was written for."""

    name: ClassVar[str]  # of the Python package
    data: bytes

    @abstractmethod
    def encode(self, text: str, *, allow_special: bool = False) -> list[int]: ...

    @abstractmethod
    def decode(self, ids: Sequence[int]) -> str: ...


class PretrainedVocabulary(Vocabulary):
    """Here the file decides which tokens text can match, and added tokens are written as plain text."""

    def __init__(
        self,
        pieces: Sequence[str],
        notation: Notation,
        *,
        unknown_id: int | None,
        special_ids: Iterable[int],
        byte_fallback: bool,
        unmatched_ids: Iterable[int],
        added_ids: Iterable[int] = (),
    ) -> None:
        super().__init__(
            pieces, notation, unknown_id=unknown_id, special_ids=special_ids, byte_fallback=byte_fallback
        )
        self.unmatched_ids = list(unmatched_ids)
        self.added_ids = frozenset(added_ids)

    @cached_property
    def matchable_ids(self) -> Array:
        matchable = np.fromiter(map(bool, self.pieces), bool, len(self.pieces))
        matchable[self.unmatched_ids] = False
        return np.flatnonzero(matchable)

    def content(self, id: int) -> bytes:
        as_written = id in self.added_ids and self.notation is Notation.BYTES
        return utf8(self.pieces[id]) if as_written else super().content(id)


class PretrainedBPE(BPETokenizer):
    """Some words are looked up whole and take no merges: added tokens, or any piece under `ignore_merges`."""

    whole_words: Mapping[bytes, int] = {}

    def segment(self, words: Sequence[str]) -> Segmented:
        units = self.vocabulary.notation.lay_out(words)
        marks, edges = self.mark_tokens(units), gaps(units)
        for index, word in enumerate(words if self.whole_words else ()):
            if (id := self.whole_words.get(utf8(word))) is not None:
                marks[edges[index] : edges[index + 1]] = NO_TOKEN
                marks[edges[index] + 1] = id
        return self.collect_tokens(units, marks)

    def trace(self, word: str, merges: int | None = None) -> Iterator[ReplayStep]:
        id = self.whole_words.get(utf8(word))
        if id is None or (merges is None and self._merges_reach(word, id)):
            return super().trace(word, merges)
        return iter([ReplayStep([id], [], None)])

    def _merges_reach(self, word: str, id: int) -> bool:
        return super().segment([word]).ids.values.tolist() == [id]


def has_byte_pieces(pieces: Sequence[str]) -> bool:
    return set(BYTE_PIECES).issubset(pieces)


def word_cutter(pieces: Sequence[str]) -> Callable[[str], list[str]]:
    """Words for a model that takes its text whole: a cut before each space that no piece reaches across."""
    joined_to_space = {
        piece[position - 1].replace(SPACE_MARK, " ")
        for piece in pieces
        if SPACE_MARK in piece[1:]
        for position in range(1, len(piece))
        if piece[position] == SPACE_MARK
    }
    inner_space = rf"|(?<=[{regex.escape(''.join(joined_to_space))}]) " if joined_to_space else ""
    return regex.compile(rf"(?s).(?:[^ ]+{inner_space})*").findall


def well_formed(text: str) -> str:
    """The libraries refuse half a surrogate pair, so it reaches them as U+FFFD."""
    return utf8(text).decode()
