"""Decoding for a tokenizer.json from a table of each token's bytes, where that gives the library's text.

The library looks up and rewrites every occurrence of a token. Under the usual decoders, what a token adds to
the text depends only on whether it comes first. So the library is asked about each token once, and about the
whole list whenever the table leaves any doubt.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from explorer.engine.decoding import TokenBytes, whole_numbers
from explorer.engine.text.units import CONTINUATION_MARK, SPACE_MARK, Notation
from explorer.engine.vocabulary import BYTE_PIECES
from explorer.engine.writers import pipeline
from explorer.engine.writers.pipeline import Json

_IN_DOUBT = b"\xff"  # never valid UTF-8, so it sends the whole list to the library
_BYTE_OF = {piece: bytes([byte]) for byte, piece in enumerate(BYTE_PIECES)}
_LIKE_LLAMA = [pipeline.decoder(Notation.SPACE, leading_space=each) for each in (False, True)]
_BEFORE = "a"  # a token that these decoders leave as it is


def decodes_by_token(decoder: Json | None) -> bool:
    """Whether a tokenizer.json's decoder is one that is known to allow it."""
    if not decoder:
        return False
    mark = decoder.get("prefix") or decoder.get("replacement")
    known = ("ByteLevel", None), ("Metaspace", SPACE_MARK), ("WordPiece", CONTINUATION_MARK)
    return (decoder.get("type"), mark) in known or decoder in _LIKE_LLAMA


class LibraryTableDecoder:
    def __init__(self, library: Any, vocab_size: int) -> None:
        """`library` is a `TokenizersLibrary`."""
        from tokenizers.decoders import ByteLevel

        self._library, self._vocab_size = library, vocab_size
        self._byte_level = isinstance(library.tokenizer.decoder, ByteLevel)
        bytes_of = partial(_bytes_of, library, self._byte_level)
        self._first = TokenBytes(partial(bytes_of, []), vocab_size)
        self._later = TokenBytes(partial(bytes_of, [_BEFORE]), vocab_size)

    def decode(self, ids: Iterable[int]) -> str:
        listed = whole_numbers(ids, self._vocab_size)
        if self._byte_level or not listed:  # ByteLevel treats the first token like any other
            data = b"".join(map(self._later.__getitem__, listed))
        else:
            data = self._first[listed[0]] + b"".join(map(self._later.__getitem__, listed[1:]))
        try:
            return data.decode()
        except UnicodeDecodeError:
            return self._library.decode(listed)


def _bytes_of(library: Any, byte_level: bool, before: list[str], id: int) -> bytes:
    """What a token adds to the text of the tokens `before` it."""
    token = library.tokenizer.id_to_token(id)
    if not token:  # the next token might then count as the first
        return _IN_DOUBT
    if byte_level:
        return Notation.BYTES.content(token)
    text = library.tokenizer.decoder.decode([*before, token])
    if "\ufffd" in text:  # which is how the library shows part of a character
        return _BYTE_OF.get(token, _IN_DOUBT)
    return text[len(before) :].encode()
