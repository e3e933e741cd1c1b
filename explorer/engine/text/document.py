"""One file or pasted text, after reading."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS

Kind = Literal["text", "counts"]


class Ambiguous(ExplorerError):
    """The file can be read in several ways. Read it again with `option` set to one of `choices`."""

    def __init__(self, message: str, option: Literal["column", "kind"], choices: Iterable[str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes = field(default=b"", repr=False)  # running text as valid UTF-8; empty for a word-count table
    counts: Mapping[str, int] | None = field(default=None, repr=False)  # in order of first appearance
    encoding: str | None = None  # what the file's bytes were read as; None for .docx, PDF and typed text
    column: str | None = None  # the column that was read, for CSV, TSV and JSON
    columns: tuple[str, ...] = ()  # every value that `column` could take
    skipped: tuple[str, ...] = ()  # title, header and total lines of a word-count table

    @property
    def text(self) -> str:
        return self.data.decode()

    @property
    def kind(self) -> Kind:
        return "text" if self.counts is None else "counts"

    @property
    def size(self) -> int:
        """Bytes of text, or of a table's distinct words."""
        return len(self.data) if self.counts is None else len("".join(self.counts).encode())

    def preview(self, characters: int = 600) -> str:
        """The start of what was read, ending in an ellipsis if there is more."""
        if self.counts is None:
            # A character takes at most four bytes, and the cut may fall inside one.
            start = self.data[: 4 * (characters + 1)].decode(errors="ignore")
        else:
            start = "\n".join(f"{word} {count}" for word, count in islice(self.counts.items(), characters))
        return start if len(start) <= characters else start[:characters] + "…"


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
        raise ExplorerError(
            f"{subject} is over the limit of {LIMITS.corpus_bytes / 1e6:g} MB. Use a part of the text, "
            "or raise TOKENIZER_EXPLORER_CORPUS_BYTES where the program runs."
        )


def excerpt(text: str) -> str:
    """A user's text, quoted and short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
