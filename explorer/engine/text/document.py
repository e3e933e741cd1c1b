"""One file or pasted text, after reading."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes = b""  # running text as valid UTF-8; empty for a word-count table
    counts: Mapping[str, int] | None = None  # a word-count table, in order of first appearance
    encoding: str | None = None  # what the file's bytes were read as, to show to the user

    @property
    def text(self) -> str:
        return self.data.decode()
