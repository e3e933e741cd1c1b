"""The text that a tokenizer is trained on."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from explorer.engine.text.document import Document


class Corpus:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = tuple(documents)

    @classmethod
    def from_files(cls, paths: Iterable[str | Path]) -> "Corpus":
        return cls(Document(Path(path).name, Path(path).read_bytes()) for path in paths)

    @classmethod
    def from_text(cls, text: str) -> "Corpus":
        return cls([Document("text", text.encode())])

    @classmethod
    def from_counts(cls, counts: Mapping[str, int]) -> "Corpus":
        return cls([Document("counts", counts=dict(counts))])

    @property
    def is_table(self) -> bool:
        return all(document.counts is not None for document in self.documents)
