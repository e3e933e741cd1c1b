"""One file, or one pasted text, after reading."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS

Kind = Literal["text", "counts"]

# Ends each text of a document that holds many, such as the records of a JSON Lines file. It cannot be
# mistaken for text, since the byte never occurs in UTF-8.
TEXT_BREAK = b"\xff"
BLOCK_BYTES = 1 << 18  # text is read and passed on in blocks of about this size


@dataclass
class Reading:
    """What was decided and found while a file was read. Its tallies are complete once all of it was read."""

    format: str = "plain text"
    encoding: str | None = None  # None where the format has no encoding to choose, as in PDF
    replaced: int = 0  # byte sequences that were not UTF-8, and became U+FFFD
    fields: tuple[str, ...] = ()  # those that were read
    field_choices: tuple[str, ...] = ()  # every value that the option `column` could take
    unread_fields: tuple[str, ...] = ()  # those that were left out though they hold sentences
    skipped: tuple[str, ...] = ()  # title, header and total lines that were left out
    language: str | None = None  # of a document that is one side of a translation
    by_lines: bool = False  # whether each line became a text of its own
    texts: int = 0  # how many the records or lines gave
    empty_records: int = 0  # records with no text in the fields that were read
    files_left_out: tuple[str, ...] = ()  # of the same folders or archives, for having no text
    # The file with its carriage returns and byte-order mark, if it had any.
    as_saved: Callable[[], Iterator[bytes]] | None = field(default=None, repr=False, compare=False)
    # The file as saved, if it was taken for a table, markup or records without the user having said so.
    unparsed: Callable[[], Iterator[bytes]] | None = field(default=None, repr=False, compare=False)

    @property
    def is_plain_utf8(self) -> bool:
        return (self.format, self.encoding, self.replaced) == ("plain text", "utf-8", 0)


class Stream:
    """Content that is read afresh each time that it is needed, instead of being held in memory."""

    def __init__(self, read: Callable[[], Iterable[bytes]], expected_size: int | None = None) -> None:
        self._read = read
        self._size: int | None = None
        self.expected_size = expected_size  # for progress bars

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for block in self._read():
            size += len(block)
            yield block
        self._size = size

    @property
    def size(self) -> int:
        return sum(map(len, self)) if self._size is None else self._size


@dataclass(frozen=True)
class Document:
    """Running text, in `content` or in `stream`, or else a word-count table."""

    name: str
    content: bytes = field(default=b"", repr=False)  # valid UTF-8, apart from any TEXT_BREAK
    counts: Mapping[str, int] | None = field(default=None, repr=False)  # in order of first appearance
    reading: Reading = field(default_factory=Reading, compare=False)
    stream: Stream | None = field(default=None, repr=False)
    weight: int = 1  # how many times a streamed text counts in training

    @classmethod
    def from_texts(cls, name: str, texts: Iterable[str]) -> "Document":
        return cls(name, b"".join(text_blocks(texts)))

    def blocks(self) -> Iterator[bytes]:
        """The content, in blocks that end between characters."""
        return whole_characters(self.content) if self.stream is None else iter(self.stream)

    @cached_property
    def data(self) -> bytes:
        """All the running text as UTF-8, with a line break after each text of a document that holds many."""
        return self._whole_content().replace(TEXT_BREAK, b"\n")

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def texts(self) -> list[str]:
        """The texts that training sees. A plain file is one text, and each record is a text of its own."""
        return split_texts(self._whole_content())

    @property
    def as_saved(self) -> Callable[[], Iterator[bytes]] | None:
        """Reads plain text again as another program may have, if that differs from `blocks`."""
        reading = self.reading
        is_whole_file = reading.format == "plain text" and not reading.by_lines and self.counts is None
        # A stream is read to find its size, and only then is it known how the file was saved.
        return reading.as_saved if is_whole_file and self.size else None

    @property
    def kind(self) -> Kind:
        return "text" if self.counts is None else "counts"

    @property
    def size(self) -> int:
        """Bytes of text, or of a table's distinct words. A stream is read to find out, if it has not been."""
        if self.counts is not None:
            return len("".join(self.counts).encode())
        return len(self.content) if self.stream is None else self.stream.size

    @property
    def encoding(self) -> str | None:
        return self.reading.encoding

    @property
    def column(self) -> str | tuple[str, ...] | None:
        """The value of the option `column` that reads the same fields."""
        fields = self.reading.fields
        return fields[0] if len(fields) == 1 else fields or None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.reading.field_choices

    @property
    def skipped(self) -> tuple[str, ...]:
        return self.reading.skipped

    def preview(self, characters: int = 600) -> str:
        """The start of what was read, ending in an ellipsis if there is more."""
        if self.counts is None:
            start = next(self.blocks(), b"").replace(TEXT_BREAK, b"\n").decode()
        else:
            start = "\n".join(f"{word} {count}" for word, count in islice(self.counts.items(), characters))
        return start if len(start) <= characters else start[:characters] + "…"

    def _whole_content(self) -> bytes:
        return self.content if self.stream is None else b"".join(self.stream)


def text_blocks(texts: Iterable[str]) -> Iterator[bytes]:
    """The content of a document that holds these texts."""
    waiting, size = [], 0
    for text in texts:
        waiting.append(valid_utf8(text))
        size += len(text) + 1
        if size >= BLOCK_BYTES:
            yield TEXT_BREAK.join([*waiting, b""])
            waiting, size = [], 0
    if waiting:
        yield TEXT_BREAK.join([*waiting, b""])


def split_texts(content: bytes) -> list[str]:
    return [text.decode() for text in content.removesuffix(TEXT_BREAK).split(TEXT_BREAK)]


def whole_characters(content: bytes) -> Iterator[bytes]:
    """Content in blocks that end between characters."""
    start = 0
    while start < len(content):
        end = start + BLOCK_BYTES
        while end < len(content) and content[end] & 0xC0 == 0x80:
            end += 1
        yield content[start:end]
        start = end


def valid_utf8(text: str) -> bytes:
    """Encode `text`. Half a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def well_formed(text: str) -> str:
    """Text that a browser, a file and the libraries can all take: see `valid_utf8`."""
    return valid_utf8(text).decode()


def check_size(size: int, subject: str) -> None:
    if size > LIMITS.corpus_bytes:
        raise too_large(subject)


def too_large(subject: str) -> ExplorerError:
    return ExplorerError(
        f"{subject} is over the limit of {LIMITS.corpus_bytes / 1e6:g} MB. Use a part of the text, "
        "or train with the tokenizer-explorer command, which reads text of any size."
    )


def excerpt(text: str) -> str:
    """A user's text, quoted and short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
