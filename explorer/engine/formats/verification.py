"""Check an export: load the built files in the real library, and compare its ids with ours."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.errors import require_choice
from explorer.engine.formats.exporting import ExportFormat, exports
from explorer.engine.formats.pretrained import Library
from explorer.engine.formats.sentencepiece_library import SentencePieceLibrary
from explorer.engine.inspection.alignment import shared_start
from explorer.engine.text.document import excerpt, well_formed
from explorer.engine.text.units import CONTINUATION_MARK, SPACE_MARK, Notation
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.unigram.tokenizer import UnigramTokenizer
from explorer.engine.wording import counted

_LINE = regex.compile(r"[^\n]*\n|[^\n]+")
_MARK = regex.compile(r"[\p{M}\p{Inherited}]")
_LONGEST_WORD = 101  # one over BERT's limit, so that the limit is checked too
_LONG_WORD = regex.compile(rf"\S{{{_LONGEST_WORD}}}(?=\S)")
_FLOAT32_STEP = float(np.finfo(np.float32).eps)
_REASONS = {
    "literal markers": "the format cannot tell a marker in the text from its own",
    "spelled special tokens": "the library matches them as pieces",
    "characters newer than the library's tables": "Unicode versions class or normalise them differently",
    "combining marks between scripts": "a .model has no splitter to end the word there",
    "a stripped accent at the very start": "the library then gives the text no leading marker",
    "float32 ties": "two paths score the same within the library's precision",
}


class Difference(NamedTuple):
    """Something that the format cannot express, met in the text."""

    name: str
    example: str

    def __str__(self) -> str:
        return f"{self.name}, such as {excerpt(self.example)} ({_REASONS[self.name]})"


@dataclass(frozen=True)
class Verification:
    library: str
    version: str
    lines: int
    tokens: int
    exceptions: tuple[Difference, ...]
    mismatch: str | None  # the first difference that no exception explains
    has_cut_words: bool = False

    @property
    def ok(self) -> bool:
        return self.mismatch is None

    @property
    def summary(self) -> str:
        """Plain text, which may quote the text that was checked."""
        lines, tokens = counted(self.lines, "line"), counted(self.tokens, "token")
        checked = f"Loaded in {self.library} {self.version} and compared on {lines} ({tokens})"
        if self.has_cut_words:
            checked += f", with a space put into long words every {_LONGEST_WORD} characters"
        if self.mismatch:
            return f"{checked}: the ids differ. {self.mismatch}"
        exceptions = "; ".join(map(str, self.exceptions))
        return f"{checked}: the same ids" + (f", except for {exceptions}." if exceptions else ".")


def verify(tokenizer: Tokenizer, format: ExportFormat | str, text: str) -> Verification:
    """`format` is one of `exports(tokenizer)`, or its name."""
    if isinstance(format, str):
        available = {each.name: each for each in exports(tokenizer)}
        require_choice("format for this tokenizer named", format, list(available))
        format = available[format]
    return compare(tokenizer, format.load_in_library(format.build()), text)


def compare(tokenizer: Tokenizer, library: Library, text: str) -> Verification:
    """The same, for an export that is already loaded in its library."""
    text, cuts = well_formed(text), 0
    if tokenizer.algorithm == "wordpiece":  # the library takes cubic time, so hours on a line of DNA
        text, cuts = _LONG_WORD.subn(r"\g<0> ", text)
    lines = _LINE.findall(text)
    comparison = _Comparison(tokenizer, library)
    # Rounding grows with the length of a Unigram path, and none of our Unigram pieces crosses a line end.
    for passage in lines if isinstance(tokenizer, UnigramTokenizer) else [text]:
        comparison.add(passage)
    exceptions = tuple(Difference(*met) for met in comparison.met.items())
    name, tokens, mismatch = library.name, comparison.tokens, comparison.mismatch
    return Verification(name, version(name), len(lines), tokens, exceptions, mismatch, cuts > 0)


class _Comparison:
    """An exception explains a difference only if the ids agree once its cause is out of the text."""

    def __init__(self, tokenizer: Tokenizer, library: Library) -> None:
        self.tokenizer, self.library = tokenizer, library
        self.tokens = 0
        self.met: dict[str, str] = {}
        self.mismatch: str | None = None

    def add(self, text: str) -> None:
        ours, theirs = self._encode(text)
        self.tokens += len(ours)
        if self._agree(ours, theirs):
            return
        causes = {name: cause for name, cause in self._causes(text).items() if cause.search(text)}
        ours, theirs = self._encode(_without(text, list(causes.values())))
        if not self._agree(ours, theirs):
            self.mismatch = self.mismatch or self._describe(ours, theirs)
            return
        needed = [
            name
            for name in causes
            if not self._agree(*self._encode(_without(text, [causes[n] for n in causes if n != name])))
        ]
        for name in needed or causes:
            self.met.setdefault(name, causes[name].findall(text)[0])

    def _encode(self, text: str) -> tuple[list[int], list[int]]:
        return self.tokenizer.encode(text), self.library.encode(text)

    def _agree(self, ours: list[int], theirs: list[int]) -> bool:
        if ours == theirs:
            return True
        if isinstance(self.tokenizer, UnigramTokenizer) and (tie := first_tie(self.tokenizer, ours, theirs)):
            self.met.setdefault("float32 ties", tie)
            return True
        return False

    def _causes(self, text: str) -> dict[str, regex.Pattern[str]]:
        """For each exception, a pattern for the text that can set it off."""
        vocabulary, normalize = self.tokenizer.vocabulary, self.tokenizer.splitter.normalize
        reserved = [piece for id, piece in enumerate(vocabulary.pieces) if vocabulary.kind(id) != "piece"]
        markers = {Notation.SPACE: [SPACE_MARK], Notation.CONTINUATION: [CONTINUATION_MARK]}
        spellings = {
            "literal markers": markers.get(vocabulary.notation, []),
            "spelled special tokens": reserved,
            "characters newer than the library's tables": list(filter(_is_recent, set(text))),
        }
        if isinstance(self.library, SentencePieceLibrary):
            spellings["combining marks between scripts"] = [
                word[-1] + following[0]
                for word, following in pairwise(self.tokenizer.splitter.split(text))
                if _MARK.match(word[-1]) and following[0] != " "
            ]
        causes = {
            name: regex.compile(r"\L<spellings>", spellings=_with_variants(found, text, normalize))
            for name, found in spellings.items()
            if found
        }
        if (
            (settings := self.tokenizer.settings)
            and settings.strip_accents
            and settings.splitter.leading_space
        ):
            causes["a stripped accent at the very start"] = regex.compile(r"\A\p{M}+")
        return causes

    def _describe(self, ours: list[int], theirs: list[int]) -> str:
        start = shared_start(ours, theirs)
        pieces = self.tokenizer.vocabulary.pieces
        here, there = (
            [pieces[id] if id < len(pieces) else id for id in ids[start : start + 4]]
            for ids in (ours, theirs)
        )
        return f"Where this tokenizer gives {here}, the file gives {there}."


def first_tie(tokenizer: UnigramTokenizer, ours: list[int], theirs: list[int]) -> str | None:
    """The first text that two paths split differently, if they differ only by ties within float32."""
    if max(theirs, default=0) >= tokenizer.vocab_size:
        return None
    vocabulary = tokenizer.vocabulary
    scores = tokenizer.edge_scores
    contents = [[vocabulary.content(id) for id in ids] for ids in (ours, theirs)]
    if b"".join(contents[0]) != b"".join(contents[1]):
        return None
    our_ends, their_ends = (np.cumsum([0, *map(len, each)]) for each in contents)
    _, our_cuts, their_cuts = np.intersect1d(our_ends, their_ends, return_indices=True)
    # The last score is that of an unknown character, which ends up as bytes or as the unknown token.
    so_far = np.cumsum([-scores[id if vocabulary.kind(id) == "piece" else -1] for id in ours])
    example = None
    for index in range(1, len(our_cuts)):
        start, end = our_cuts[index - 1 : index + 1]
        one, other = ours[start:end], theirs[their_cuts[index - 1] : their_cuts[index]]
        if one == other:
            continue
        rounding = _FLOAT32_STEP * abs(so_far[end - 1]) * (len(one) + len(other))
        if abs(scores[one].sum() - scores[other].sum()) > rounding:
            return None
        example = example or b"".join(contents[0][start:end]).decode(errors="replace")
    return example


def _is_recent(character: str) -> bool:
    """Python's tables are the oldest in play, and the others agree on every character that they hold."""
    return unicodedata.category(character) == "Cn"


def _with_variants(spellings: list[str], text: str, normalize: Callable[[str], str]) -> list[str]:
    """The spellings, and the words of the text that spell one only after normalisation."""
    pattern = regex.compile(r"\L<spellings>", spellings=spellings)
    words = set(regex.findall(r"\S+", text))
    return spellings + [
        word for word in words if not pattern.search(word) and pattern.search(normalize(word))
    ]


def _without(text: str, causes: list[regex.Pattern[str]]) -> str:
    for cause in causes:
        text = cause.sub(" ", text)
    return text
