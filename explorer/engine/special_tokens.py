"""Finding special tokens in a text, for callers that allow it to spell them."""

from dataclasses import asdict

import regex

from explorer.engine.text.presets import Splitter, WordSplitter
from explorer.engine.vocabulary import Vocabulary


class _WithoutLeadingSpace(Splitter):
    leading_space = False


class SpecialTokens:
    def __init__(self, vocabulary: Vocabulary, splitter: WordSplitter, *, space_after: bool) -> None:
        """Only the start of a text gets the splitter's leading space, unless `space_after` is set."""
        ids = vocabulary.special_ids | {vocabulary.unknown_id}
        self._ids = {vocabulary.pieces[id]: id for id in ids if id is not None and vocabulary.pieces[id]}
        self._pattern = (
            regex.compile(r"(\L<special>)", special=list(self._ids)) if self._ids else regex.compile("(?!)")
        )
        self._first_splitter = self._later_splitter = splitter
        if isinstance(splitter, Splitter) and not space_after:
            self._later_splitter = _WithoutLeadingSpace(**asdict(splitter))

    def occur_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def split(self, text: str) -> list[str | int]:
        """The text as stretches of plain text and the ids of the special tokens between them."""
        parts = self._pattern.split(text)
        return [self._ids[part] if index % 2 else part for index, part in enumerate(parts) if part]

    def with_splitters(self, text: str) -> list[tuple[str | int, WordSplitter]]:
        """The parts that `split` gives, each with the splitter that cuts it into words."""
        return [
            (part, self._later_splitter if index else self._first_splitter)
            for index, part in enumerate(self.split(text))
        ]
