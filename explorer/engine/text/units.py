"""Words as arrays of base symbols ("units"), and how pieces made of them are spelled.

A marker is structure, not text. It has a unit of its own outside Unicode, or stands for the space, so a
literal `##`, `</w>` or `▁` in a corpus is never mistaken for one.
"""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from explorer.engine.kernels import Array

GAP = -1  # stands before and after every word
END_OF_WORD = 0x110000
CONTINUES = 0x200000  # added to a character that does not start its word
SPACE_MARK, END_MARK, CONTINUATION_MARK = "▁", "</w>", "##"

# GPT-2's printable stand-ins for bytes: a visible Latin-1 byte is itself, the rest move past 255.
_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = sorted(set(range(256)) - set(_VISIBLE))
BYTE_ALIASES = "".join(chr(256 + _HIDDEN.index(b) if b in _HIDDEN else b) for b in range(256))
_ALIAS_TO_BYTE = {ord(alias): byte for byte, alias in enumerate(BYTE_ALIASES)}


def utf8(text: str) -> bytes:
    """Lone surrogates are kept, so that lossless presets give back every Python string."""
    return text.encode("utf-8", "surrogatepass")


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def characters(points: Array) -> str:
    return points.astype("<i4").tobytes().decode("utf-32-le", "surrogatepass")


def gaps(units: Array) -> Array:
    """Word i lies strictly between gaps i and i + 1."""
    return np.flatnonzero(units == GAP)


class Notation(Enum):
    """What the base symbols are, and how a vocabulary marks the edges of words."""

    PLAIN = "plain"  # low, est
    END_OF_WORD = "end-of-word"  # low, est</w>
    CONTINUATION = "continuation"  # low, ##est
    SPACE = "space"  # ▁low, est
    BYTES = "bytes"  # Ġlow, est

    def lay_out(self, words: Sequence[str]) -> Array:
        """The units of all the words in one array."""
        every = np.ones(len(words), bool)
        texts = [utf8(word).decode("latin-1") for word in words] if self is Notation.BYTES else words
        return self._join(texts, starts_word=every, ends_word=every)

    def lay_out_pieces(self, pieces: Sequence[str]) -> Array:
        """The units that each piece matches, laid out like words."""
        texts = [self._unmarked(piece) for piece in pieces]
        marked = np.array([len(text) < len(piece) for text, piece in zip(texts, pieces, strict=True)], bool)
        return self._join(texts, starts_word=~marked, ends_word=marked)

    def _join(self, texts: Sequence[str], *, starts_word: Array, ends_word: Array) -> Array:
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        if self is Notation.END_OF_WORD:
            sizes += ends_word
            texts = [text + " " * end for text, end in zip(texts, ends_word.tolist(), strict=True)]
        units = code_points(" ".join(["", *texts, ""])).astype(np.int32)
        edges = np.concatenate([[0], np.cumsum(sizes + 1)])
        if self is Notation.CONTINUATION:
            units |= CONTINUES
            units[edges[:-1][starts_word] + 1] &= ~CONTINUES
        if self is Notation.END_OF_WORD:
            units[edges[1:][ends_word] - 1] = END_OF_WORD
        units[edges] = GAP
        return units

    def spell(self, units: Sequence[int]) -> str:
        """A run of units as a vocabulary writes it."""
        if self is Notation.BYTES:
            return "".join(BYTE_ALIASES[unit] for unit in units)
        text = "".join(END_MARK if unit == END_OF_WORD else chr(unit & ~CONTINUES) for unit in units)
        if self is Notation.SPACE:
            return text.replace(" ", SPACE_MARK)
        return CONTINUATION_MARK + text if units[0] & CONTINUES else text

    def join(self, left: str, right: str) -> str:
        """The spelling of two neighbouring pieces merged."""
        return left + (right.removeprefix(CONTINUATION_MARK) if self is Notation.CONTINUATION else right)

    def content(self, piece: str) -> bytes:
        """The bytes of text that a piece covers, with its marker set aside."""
        text = self._unmarked(piece)
        return text.encode("latin-1") if self is Notation.BYTES else utf8(text)

    def restore(self, piece: str) -> bytes:
        """What a piece adds to decoded text: its content, and the space that its marker implies."""
        content = self.content(piece)
        if self is Notation.END_OF_WORD and piece.endswith(END_MARK):
            return content + b" "
        if self is Notation.CONTINUATION and self._unmarked(piece) == piece:
            return b" " + content
        return content

    def _unmarked(self, piece: str) -> str:
        if self is Notation.BYTES:
            # A pretrained vocabulary may also hold added tokens, which are written as plain text.
            aliased = all(ord(character) in _ALIAS_TO_BYTE for character in piece)
            return piece.translate(_ALIAS_TO_BYTE) if aliased else utf8(piece).decode("latin-1")
        if self is Notation.SPACE:
            return piece.replace(SPACE_MARK, " ")
        if self is Notation.END_OF_WORD:
            return piece.removesuffix(END_MARK)
        if self is Notation.CONTINUATION:
            return piece.removeprefix(CONTINUATION_MARK) or piece
        return piece
