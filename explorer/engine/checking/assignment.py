"""What a student was asked to do, and so which conventions their merges could be following."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from explorer.engine.checking.merge_lists import MergeList
from explorer.engine.courses import CONVENTIONS, Convention, convention_key
from explorer.engine.errors import ExplorerError, require_choice
from explorer.engine.settings import Settings

CUSTOM = "custom"
# minbpe's files hold GPT-4's pattern in this spelling, and the preset finds the same words much faster.
_MINBPE_GPT4 = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
)


@dataclass(frozen=True)
class Assignment:
    """A field that is None follows the convention. With no convention, each is tried."""

    convention: str | None = None
    preset: str | None = None
    ties: str | None = None
    pattern: str | None = None
    special_tokens: Sequence[str] | None = None
    vocab_size: int | None = None

    @classmethod
    def from_options(cls, **options: Any) -> "Assignment":
        for name in options:
            require_choice("option", name, [field.name for field in fields(cls)])
        return cls(**options)

    def __post_init__(self) -> None:
        named = {name: value for name, value in vars(self).items() if value is not None}
        preset = self.preset or ("bytes" if self.pattern else "gpt2")
        settings = Settings.from_options("bpe", **named | {"preset": preset}).resolve()
        if preset == "sentencepiece":
            raise ExplorerError("Only byte-level BPE and the textbook preset can be checked.")
        object.__setattr__(self, "pattern", settings.pattern)

    @property
    def is_open(self) -> bool:
        return not (self.convention or self.preset or self.ties or self.pattern)

    def candidates(self, merges: MergeList, *, table: bool = False) -> dict[str, Convention]:
        """The likeliest first."""
        if self.convention:
            keys = [convention_key(self.convention)]
        elif merges.marks_word_ends:
            keys = ["textbook"]
        else:
            keys = [*merges.likely, *(key for key in CONVENTIONS if key != "textbook" or table)]
        found = {key: CONVENTIONS[key] for key in keys}
        if self.preset or self.ties or self.pattern:
            usual = found[keys[0]]
            preset = self.preset or ("bytes" if self.pattern else usual.preset)
            own = usual._replace(label="your settings", preset=preset, ties=self.ties or usual.ties)
            found = {CUSTOM: own._replace(pattern=self.pattern)}
        elif self.is_open and (pattern := own_pattern(merges)):
            own = CONVENTIONS["minbpe-regex"]._replace(label="minbpe with the file's pattern")
            found = {CUSTOM: own._replace(preset="bytes", pattern=pattern)} | found
        if self.special_tokens is None:
            return found
        return {key: each._replace(special_tokens=tuple(self.special_tokens)) for key, each in found.items()}


def own_pattern(merges: MergeList) -> str | None:
    return None if merges.pattern == _MINBPE_GPT4 else merges.pattern
