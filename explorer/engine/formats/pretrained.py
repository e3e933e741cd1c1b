"""What our models need in order to replay a tokenizer that was trained elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.conventions import Conventions
from explorer.engine.decoding import Decoder, checked_ids
from explorer.engine.errors import ExplorerError
from explorer.engine.marks import NO_TOKEN, UNKNOWN
from explorer.engine.merging.bpe import BPETokenizer, ReplayStep
from explorer.engine.merging.wordpiece import WordPieceTokenizer
from explorer.engine.ragged import Ragged
from explorer.engine.text.document import valid_utf8
from explorer.engine.text.units import GAP, SPACE_MARK, Notation, in_use
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.unigram.tokenizer import UnigramTokenizer
from explorer.engine.vocabulary import BYTE_PIECES, Vocabulary
from explorer.engine.word_model import Segmented
from explorer.engine.writers.saving import Writers, with_folder

WholeWords = Mapping[bytes, int]


class Library(ABC):
    """A model file, loaded in the library that it was written for."""

    name: ClassVar[str]  # of the Python package
    pattern: str | None = None  # if one regular expression makes the words, and nothing else is done
    turned_off: Sequence[str] = ()  # options of the file that would cut, pad or vary the ids

    @abstractmethod
    def encode(self, text: str, *, allow_special: bool = False) -> list[int]: ...

    def encode_batch(self, texts: Sequence[str], *, allow_special: bool = False) -> list[list[int]]:
        return [self.encode(text, allow_special=allow_special) for text in texts]

    @abstractmethod
    def decode(self, ids: Sequence[int]) -> str: ...

    def decoder(self, vocab_size: int) -> Decoder:
        """A function that refuses wrong ids, and otherwise gives the text that `decode` gives."""
        return partial(self._check_and_decode, vocab_size)

    def _check_and_decode(self, vocab_size: int, ids: Iterable[int]) -> str:
        return self.decode(checked_ids(ids, vocab_size))

    @abstractmethod
    def writers(self, tokenizer: Tokenizer) -> Writers:
        """The formats that the tokenizer which was opened from this file can be written as."""

    def offsets(self, text: str, *, allow_special: bool = False) -> list[tuple[int, int]] | None:
        """Where each token lies in the text, in characters, if the library says."""
        return None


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
        swallows_space: Mapping[int, tuple[bool, bool]] = {},
    ) -> None:
        """`swallows_space`: whether an added token takes in the whitespace before it, and after it."""
        super().__init__(
            pieces, notation, unknown_id=unknown_id, special_ids=special_ids, byte_fallback=byte_fallback
        )
        self.unmatched_ids = list(unmatched_ids)
        self.added_ids = frozenset(added_ids)
        self.swallows_space = swallows_space

    @cached_property
    def matchable_ids(self) -> Array:
        matchable = np.fromiter(map(bool, self.pieces), bool, len(self.pieces))
        matchable[self.unmatched_ids] = False
        return np.flatnonzero(matchable)

    @cached_property
    def byte_ids(self) -> list[int]:
        return [self.ids[piece] for piece in byte_pieces(self.ids)] if self.byte_fallback else []

    def content(self, id: int) -> bytes:
        as_written = id in self.added_ids and self.notation is Notation.BYTES
        return valid_utf8(self.pieces[id]) if as_written else super().content(id)


class Pretrained(Tokenizer):
    """A tokenizer whose ids and decoding come from its own library.

    It is combined with one of our models, which replays the same vocabulary to explain those ids.
    """

    library: Library

    def __init__(
        self, *model: Any, library: Library, conventions: Conventions, note: str | None, **options: Any
    ) -> None:
        super().__init__(*model, **options)
        self.library, self.conventions, self.note = library, conventions, note

    def _encode(self, text: str, allow_special: bool) -> list[int]:
        return self.library.encode(text, allow_special=allow_special)

    def _encode_batch(self, texts: list[str], allow_special: bool) -> list[list[int]]:
        return self.library.encode_batch(texts, allow_special=allow_special)

    @cached_property
    def _decoder(self) -> Decoder:
        return self.library.decoder(self.vocab_size)

    def library_offsets(self, text: str, *, allow_special: bool = False) -> list[tuple[int, int]] | None:
        return self.library.offsets(text, allow_special=allow_special)

    def split_with_specials(self, text: str) -> list[str | int]:
        by_library = getattr(self.splitter, "split_with_specials", None)
        return by_library(text) if by_library else super().split_with_specials(text)

    def writers(self) -> Writers:
        return with_folder(self.library.writers(self), self.conventions)


class PretrainedWordPiece(Pretrained, WordPieceTokenizer):
    pass


class PretrainedUnigram(Pretrained, UnigramTokenizer):
    pass


class PretrainedBPE(Pretrained, BPETokenizer):
    """BPE with two habits of the libraries.

    Some words are looked up whole: added tokens, or any piece under `ignore_merges`. And a model with no
    unknown token drops what it cannot spell before merging, so that the neighbours meet.
    """

    def __init__(
        self, *model: Any, whole_words: WholeWords | Callable[[], WholeWords], **options: Any
    ) -> None:
        """Like the merges, `whole_words` may be a function, since encoding has no need of them."""
        super().__init__(*model, **options)
        self._whole_words = whole_words

    @cached_property
    def whole_words(self) -> WholeWords:
        return self._whole_words() if callable(self._whole_words) else self._whole_words

    def segment(self, words: Sequence[str]) -> Segmented:
        found = (
            [self.whole_words.get(valid_utf8(word), NO_TOKEN) for word in words] if self.whole_words else []
        )
        whole = [index for index, id in enumerate(found) if id != NO_TOKEN]
        if not whole:
            return super().segment(words)
        rest = super().segment([word * (id == NO_TOKEN) for word, id in zip(words, found, strict=True)])
        places, sizes = np.cumsum(rest.ids.sizes)[whole], rest.ids.sizes.copy()
        sizes[whole] = 1
        return Segmented(
            Ragged(np.insert(rest.ids.values, places, [found[index] for index in whole]), sizes),
            np.insert(rest.widths, places, [len(valid_utf8(words[index])) for index in whole]),
        )

    def trace(self, word: str, merges: int | None = None) -> Iterator[ReplayStep]:
        id = self.whole_words.get(valid_utf8(word))
        if id is None or super().segment([word]).ids.values.tolist() == [id]:
            return super().trace(word, merges)
        return iter([ReplayStep([id], [], None)])

    def collect_tokens(self, units: Array, marks: Array) -> Segmented:
        return super().collect_tokens(self._kept(units), marks)

    def _merge(self, units: Array, **options: Any) -> Array:
        return super()._merge(self._kept(units), **options)

    def _kept(self, units: Array) -> Array:
        if self.vocabulary.unknown_id is not None or self.vocabulary.spells_every_byte:
            return units
        distinct = np.concatenate([[GAP], in_use(units), [GAP]]).astype(units.dtype)
        unknown = distinct[super()._merge(distinct, limit=0) == UNKNOWN]
        return units[~np.isin(units, unknown)] if len(unknown) else units


def byte_pieces(pieces: Container[str]) -> list[str]:
    """The piece for each byte, or none if one is lacking. An ASCII character may stand in for its byte."""
    wanted = [
        chr(byte) if byte < 0x80 and piece not in pieces else piece for byte, piece in enumerate(BYTE_PIECES)
    ]
    return wanted if all(piece in pieces for piece in wanted) else []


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


def cause_of(error: BaseException) -> str:
    """A library's message on one line, without its status code or its place in the C++ source."""
    return regex.sub(r"^[A-Z_]+: (\S+\.cc\(\d+\) )?", "", " ".join(str(error).split()))[:200].rstrip(".")


class library_errors(NamedTuple):
    """A context in which a library's error becomes an ExplorerError. A class is quicker than a generator."""

    problem: str
    remedy: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A Rust panic is no Exception.
        if error is not None and not isinstance(error, ExplorerError | KeyboardInterrupt | SystemExit):
            raise ExplorerError(f"{self.problem}: {cause_of(error)}. {self.remedy}") from error
