"""A tokenizer's pieces and what each one stands for."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.text.units import BYTE_ALIASES, END_MARK, Notation, utf8
from explorer.engine.trie import Trie, build_trie

BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
Kind = Literal["piece", "byte", "special", "unknown"]


class Vocabulary:
    # Other people's files may have plain tokens that are cut out of a text before the model sees it.
    added_ids: frozenset[int] = frozenset()

    def __init__(
        self,
        pieces: Sequence[str],
        notation: Notation,
        *,
        unknown_id: int | None = None,
        special_ids: Iterable[int] = (),
        byte_fallback: bool = False,
    ) -> None:
        self.pieces = list(pieces)
        self.notation = notation
        self.unknown_id = unknown_id
        self.special_ids = frozenset(special_ids) - {unknown_id}
        self.byte_fallback = byte_fallback

    def __len__(self) -> int:
        return len(self.pieces)

    def with_pieces(self, pieces: Sequence[str]) -> "Vocabulary":
        """A longer or shorter vocabulary with the same reserved ids."""
        return Vocabulary(
            pieces,
            self.notation,
            unknown_id=self.unknown_id,
            special_ids=self.special_ids,
            byte_fallback=self.byte_fallback,
        )

    @cached_property
    def ids(self) -> dict[str, int]:
        return {piece: id for id, piece in enumerate(self.pieces)}

    @cached_property
    def byte_ids(self) -> list[int]:
        """The fallback token of each byte; empty without byte fallback."""
        return [self.ids[piece] for piece in BYTE_PIECES] if self.byte_fallback else []

    @cached_property
    def spells_every_byte(self) -> bool:
        """If so, no text is unknown."""
        return self.byte_fallback or (
            self.notation is Notation.BYTES and not set(BYTE_ALIASES).difference(self.pieces)
        )

    @cached_property
    def _byte_of(self) -> dict[int, int]:
        return {id: byte for byte, id in enumerate(self.byte_ids)}

    def kind(self, id: int) -> Kind:
        if id == self.unknown_id:
            return "unknown"
        return "special" if id in self.special_ids else "byte" if id in self._byte_of else "piece"

    def content(self, id: int) -> bytes:
        """The bytes that a token covers, markers aside. Special and unknown tokens give their spelling."""
        kind = self.kind(id)
        if kind == "piece":
            return self.notation.content(self.pieces[id])
        return bytes([self._byte_of[id]]) if kind == "byte" else utf8(self.pieces[id])

    def restore(self, id: int) -> bytes:
        """What a token adds to decoded text."""
        as_piece = self.kind(id) == "piece" or self.notation is Notation.CONTINUATION
        return self.notation.restore(self.pieces[id]) if as_piece else self.content(id)

    @cached_property
    def matchable_ids(self) -> Array:
        """The pieces that text can match. Spelling out a special or byte token does not give it."""
        matchable = np.array([piece != "" for piece in self.pieces], bool)
        matchable[[*self.special_ids, *self.byte_ids]] = False
        if self.unknown_id is not None:
            matchable[self.unknown_id] = False
        return np.flatnonzero(matchable)

    @cached_property
    def trie(self) -> Trie:
        return self._trie_of(self.matchable_ids)

    @cached_property
    def symbol_trie(self) -> Trie:
        """Only the pieces short enough to be a base symbol, which are all that BPE looks up."""
        marked = self.notation in (Notation.END_OF_WORD, Notation.CONTINUATION)
        lengths = np.fromiter(map(len, self.pieces), int, len(self.pieces))[self.matchable_ids]
        return self._trie_of(self.matchable_ids[lengths <= (len(END_MARK) if marked else 1)])

    def _trie_of(self, ids: Array) -> Trie:
        units = self.notation.lay_out_pieces([self.pieces[id] for id in ids.tolist()])
        # Pieces share their beginnings, so a second try needs about a third of the room.
        return build_trie(units, ids, nodes=len(build_trie(units, ids).piece_at))

    @cached_property
    def longest_piece(self) -> int:
        return max(map(len, self.pieces), default=1)
