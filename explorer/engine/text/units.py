"""Words as arrays of base symbols ("units"), and how pieces made of them are spelled.

A marker is structure, not text. It has a unit of its own outside Unicode, or stands for the space, so a
literal `##`, `</w>` or `▁` in a corpus is never mistaken for one.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.ragged import gather

GAP = -1  # stands before and after every word
GAP_BYTES = np.int32(GAP).tobytes()
END_OF_WORD = 0x110000
CONTINUES = 0x200000  # added to a character that does not start its word
SPACE_MARK, END_MARK, CONTINUATION_MARK = "▁", "</w>", "##"

# GPT-2's printable stand-ins for bytes: a visible Latin-1 byte is itself, the rest move past 255.
_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = sorted(set(range(256)) - set(_VISIBLE))
BYTE_ALIASES = "".join(chr(256 + _HIDDEN.index(b) if b in _HIDDEN else b) for b in range(256))
ALIAS_TO_BYTE = {ord(alias): byte for byte, alias in enumerate(BYTE_ALIASES)}
_ALIASES = frozenset(BYTE_ALIASES)

# Words are joined with a character that Unicode sets aside for such uses, which then becomes their gaps.
_JOINER = "\U0010ffff"
_JOINER_BYTES = np.int32(ord(_JOINER)).tobytes()
_BYTE_UNITS = np.array([*range(0xFF), GAP], np.int32)  # 0xFF never occurs in UTF-8


def utf8(text: str) -> bytes:
    """Lone surrogates are kept, so that lossless presets give back every Python string."""
    return text.encode("utf-8", "surrogatepass")


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def characters(points: Array) -> str:
    return str(np.ascontiguousarray(points, "<i4").data, "utf-32-le", "surrogatepass")


def gaps(units: Array) -> Array:
    """Word i lies strictly between gaps i and i + 1."""
    return (units == GAP).nonzero()[0]


def in_use(units: Array) -> Array:
    """The distinct units, in order, without the gap."""
    seen = np.zeros(units.max(initial=0) + 2, bool)
    seen[units] = True  # GAP, being -1, writes the spare last entry
    return np.flatnonzero(seen[:-1])


def _between_gaps(texts: Sequence[str]) -> Array:
    joined = _JOINER.join(["", *texts, ""])
    if joined.count(_JOINER) == len(texts) + 1:
        # "utf-32" is quicker than "utf-32-le", but starts with a byte order mark.
        data = bytearray(joined, "utf-32", "surrogatepass")[4:]
        return np.frombuffer(data.replace(_JOINER_BYTES, GAP_BYTES), np.int32)
    units = code_points(joined).copy()
    units[np.cumsum(np.array([-1, *map(len, texts)]) + 1)] = GAP
    return units


def _as_bytes(points: Array) -> Array:
    data = np.frombuffer(utf8(characters(np.maximum(points, 0))), np.uint8)
    units = data.astype(np.int32)
    was_gap = points[np.flatnonzero(points <= 0)] == GAP  # a gap was written as a NUL
    units[np.flatnonzero(data == 0)[was_gap]] = GAP
    return units


class PackedWords(Sequence[str]):
    """Words as code points between gaps. Training never needs them as strings, so those are made late."""

    def __init__(self, points: Array) -> None:
        self.points, self._gaps = points, gaps(points)

    @classmethod
    def from_spans(cls, source: Array, starts: Array, sizes: Array) -> "PackedWords":
        # Each word is taken with the value after it, which then becomes its gap.
        points = gather(np.append(source, np.int32(GAP)), np.append(0, starts), np.append(0, sizes) + 1)
        points[np.cumsum(np.append(0, sizes + 1))] = GAP
        return cls(points)

    def __len__(self) -> int:
        return len(self._gaps) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        index = range(len(self))[index]
        return characters(self.points[self._gaps[index] + 1 : self._gaps[index + 1]])

    def __iter__(self) -> Iterator[str]:
        text = characters(np.maximum(self.points, 0))
        return (text[before + 1 : after] for before, after in pairwise(self._gaps.tolist()))


class Notation(Enum):
    """What the base symbols are, and how a vocabulary marks the edges of words."""

    PLAIN = "plain"  # low, est
    END_OF_WORD = "end-of-word"  # low, est</w>
    CONTINUATION = "continuation"  # low, ##est
    SPACE = "space"  # ▁low, est
    BYTES = "bytes"  # Ġlow, est

    def lay_out(self, words: Sequence[str]) -> Array:
        """The units of all the words in one array."""
        if self is not _BYTES:
            units = words.points if type(words) is PackedWords else _between_gaps(words)
            return self._mark(units) if self in _MARKED else units
        if type(words) is PackedWords:
            return _as_bytes(words.points)
        return _BYTE_UNITS.take(np.frombuffer(b"\xff".join([b"", *map(utf8, words), b""]), np.uint8))

    def lay_out_pieces(self, pieces: Sequence[str]) -> Array:
        """The units that each piece matches, laid out like words."""
        texts = [self._unmarked(piece) for piece in pieces]
        marked = np.array([len(text) < len(piece) for text, piece in zip(texts, pieces, strict=True)], bool)
        return self._mark(_between_gaps(texts), marked)

    def _mark(self, units: Array, marked: Array | None = None) -> Array:
        """Add the markers' units. For pieces, `marked` says which were written with their marker."""
        if self is _END_OF_WORD:
            ends = gaps(units)[1:]
            return np.insert(units, ends if marked is None else ends[marked], END_OF_WORD)
        if self is _CONTINUATION:
            starts = gaps(units)[:-1] + 1
            continued = units | CONTINUES  # which leaves a GAP as it is
            starts = starts if marked is None else starts[~marked]
            continued[starts] = units[starts]
            return continued
        return units

    def spell(self, units: Sequence[int]) -> str:
        """A run of units as a vocabulary writes it."""
        if self is _BYTES:
            return "".join(BYTE_ALIASES[unit] for unit in units)
        text = "".join(END_MARK if unit == END_OF_WORD else chr(unit & ~CONTINUES) for unit in units)
        if self is _SPACE:
            return text.replace(" ", SPACE_MARK)
        return CONTINUATION_MARK + text if units[0] & CONTINUES else text

    def join(self, left: str, right: str) -> str:
        """The spelling of two neighbouring pieces merged."""
        return left + (right.removeprefix(CONTINUATION_MARK) if self is _CONTINUATION else right)

    def content(self, piece: str) -> bytes:
        """The bytes of text that a piece covers, with its marker set aside."""
        text = self._unmarked(piece)
        return text.encode("latin-1") if self is _BYTES else utf8(text)

    def restore(self, piece: str) -> bytes:
        """What a piece adds to decoded text: its content, and the space that its marker implies."""
        content = self.content(piece)
        if self is _END_OF_WORD and piece.endswith(END_MARK):
            return content + b" "
        if self is _CONTINUATION and self._unmarked(piece) == piece:
            return b" " + content
        return content

    def _unmarked(self, piece: str) -> str:
        if self is _BYTES:
            # A pretrained vocabulary may also hold added tokens, which are written as plain text.
            aliased = _ALIASES.issuperset(piece)
            return piece.translate(ALIAS_TO_BYTE) if aliased else utf8(piece).decode("latin-1")
        if self is _SPACE:
            return piece.replace(SPACE_MARK, " ")
        if self is _END_OF_WORD:
            return piece.removesuffix(END_MARK)
        if self is _CONTINUATION:
            return piece.removeprefix(CONTINUATION_MARK) or piece
        return piece


# Looking up a member of an Enum takes as long as most of what these methods do.
_END_OF_WORD, _CONTINUATION = _MARKED = Notation.END_OF_WORD, Notation.CONTINUATION
_SPACE, _BYTES = Notation.SPACE, Notation.BYTES
