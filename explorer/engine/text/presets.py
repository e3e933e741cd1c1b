"""The presets, and the splitter that takes text to words under one of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain
from typing import Protocol

import regex

from explorer.engine.text import patterns
from explorer.engine.text.normal_forms import normal_form
from explorer.engine.text.units import Notation
from explorer.engine.text.user_pattern import UserPattern


@dataclass(frozen=True)
class Preset:
    pattern: str
    cuts: patterns.Cuts
    notations: dict[str, Notation]  # by the algorithms that take this preset
    leading_space: bool = False
    byte_fallback: bool = False

    @property
    def byte_level(self) -> bool:
        return Notation.BYTES in self.notations.values()


PRESETS = {
    "textbook": Preset(
        patterns.TEXTBOOK,
        patterns.TEXTBOOK_CUTS,
        {"bpe": Notation.END_OF_WORD, "wordpiece": Notation.CONTINUATION, "unigram": Notation.PLAIN},
    ),
    "sentencepiece": Preset(
        patterns.SENTENCEPIECE,
        patterns.SENTENCEPIECE_CUTS,
        {"bpe": Notation.SPACE, "unigram": Notation.SPACE},
        leading_space=True,
        byte_fallback=True,
    ),
    "bert": Preset(patterns.BERT, patterns.BERT_CUTS, {"wordpiece": Notation.CONTINUATION}),
    "gpt2": Preset(patterns.GPT2, patterns.GPT2_CUTS, {"bpe": Notation.BYTES}),
    "gpt4": Preset(patterns.GPT4, patterns.GPT4_CUTS, {"bpe": Notation.BYTES}),
    "gpt4o": Preset(patterns.GPT4O, patterns.GPT4O_CUTS, {"bpe": Notation.BYTES}),
    "bytes": Preset(patterns.WHOLE_TEXT, (), {"bpe": Notation.BYTES}),
}


def presets_for(algorithm: str) -> list[str]:
    return [name for name, preset in PRESETS.items() if algorithm in preset.notations]


class WordSplitter(Protocol):
    """Text to words: a preset of ours, or the pipeline of a pretrained tokenizer."""

    @property
    def leading_space(self) -> bool:
        """Whether the first word is given a space that the text did not have."""

    def normalize(self, text: str) -> str: ...

    def split(self, text: str) -> list[str]:
        """Normalise the text and cut it into words, which are plain text: spaces, not markers."""


@dataclass(frozen=True)
class Splitter:
    preset: str
    normalization: str | None = None  # "NFC" or "NFKC"
    lowercase: bool = False
    strip_accents: bool = False
    split_digits: bool = False
    pattern: str | None = None  # a user's own, in place of the preset's

    @property
    def leading_space(self) -> bool:
        return PRESETS[self.preset].leading_space

    @property
    def cuts(self) -> patterns.Cuts:
        return PRESETS[self.preset].cuts

    @property
    def normalizes(self) -> bool:
        return bool(self.normalization or self.lowercase or self.strip_accents)

    def normalize(self, text: str) -> str:
        if self.normalization:
            text = normal_form("NFKC" if self.normalization == "NFKC" else "NFC", text)
        if self.lowercase:
            text = text.replace("Σ", "σ").lower()  # per character: no special final sigma
        if self.strip_accents:
            text = regex.sub(r"\p{Mn}+", "", normal_form("NFD", text))
        return text

    def prepare(self, text: str) -> str:
        """The text that is cut into words."""
        text = self.normalize(text)
        return " " + text if text and self.leading_space else text

    @property
    def patterns(self) -> list[str]:
        """The first finds the words, and any other divides them further."""
        digits = [patterns.DIGIT_OR_REST] if self.split_digits else []
        return [self.pattern or PRESETS[self.preset].pattern, *digits]

    def cut(self, prepared: list[str]) -> list[list[str]]:
        """The words of each prepared text."""
        if find := self._only_finder:
            return list(map(find, prepared))
        return [list(self.words(text)) for text in prepared]

    def words(self, prepared: str) -> Iterable[str]:
        """The same for one text, without holding all the words if the pattern is a user's."""
        words = (self._own_pattern.words if self.pattern else _finder(self.patterns[0]))(prepared)
        if self.split_digits:
            return chain.from_iterable(map(_finder(patterns.DIGIT_OR_REST), words))
        return words

    @cached_property
    def _own_pattern(self) -> UserPattern:
        return UserPattern(str(self.pattern))

    def split(self, text: str) -> list[str]:
        prepared, find = self.prepare(text), self._only_finder
        return find(prepared) if find else list(self.words(prepared))

    @cached_property
    def _only_finder(self) -> Callable[[str], list[str]] | None:
        """The preset's search for words, if nothing replaces it or follows it."""
        return None if self.pattern or self.split_digits else _finder(self.patterns[0])


@cache
def _finder(pattern: str) -> Callable[[str], list[str]]:
    # By default it would give up the GIL for each short text, and queue to get it back.
    return partial(regex.compile(pattern).findall, concurrent=False)
