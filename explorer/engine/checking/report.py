"""What a check found, as data and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.engine.checking.mistakes import Mistake
from explorer.engine.courses import Convention
from explorer.engine.inspection.alignment import shared_start
from explorer.engine.merging.bpe import BPETokenizer
from explorer.engine.merging.run import MergeRun
from explorer.engine.settings import TIES
from explorer.engine.text.units import Notation
from explorer.engine.wording import counted


class CountedPair(NamedTuple):
    left: bytes
    right: bytes
    count: int  # type: ignore[assignment]  # the true one, just before the step

    def __str__(self) -> str:
        return f"({self.left!r}, {self.right!r}), which occurs {counted(self.count, 'time')}"


@dataclass(frozen=True, repr=False)
class Report:
    convention: str  # a key of CONVENTIONS, or "custom"
    rules: Convention
    merges: int  # how many the list holds
    step: int | None  # the first wrong merge, counting from 1
    run: MergeRun = field(compare=False)  # the right training, at least as far as `step`
    expected: CountedPair | None = None  # None if training should have ended
    found: CountedPair | None = None  # None if the list has ended
    unmade: bytes | None = None  # a token of `found` that does not exist at that step
    mistakes: tuple[Mistake, ...] = ()  # which together reproduce the whole list
    notes: tuple[str, ...] = ()
    is_on_whole_files: bool = False  # with the fields and the markup that the corpus had left out

    @property
    def ok(self) -> bool:
        return self.step is None

    @property
    def headline(self) -> str:
        if self.step is None:
            return f"Right, under {self.rules.label}: {counted(self.merges, 'merge')}."
        if self.found is None:
            return (
                f"Too short, under {self.rules.label}: it stops after {counted(self.merges, 'right merge')}."
            )
        return f"Wrong from merge {self.step:,} of {self.merges:,}, under {self.rules.label}."

    @property
    def reason(self) -> str:
        """Why the expected pair is the right one."""
        if self.ok:
            return ""
        if self.found is None:
            return "The list ends here, before the vocabulary is full."
        if self.expected is None:
            full = self.run.steps >= (self.step or 0)
            return f"Training should have ended: {'the vocabulary is full' if full else 'no pair is left'}."
        if self.unmade is not None:
            return f"The token {self.unmade!r} is neither a base symbol nor made by an earlier merge."
        if self.found.count == self.expected.count:
            return f"They tie, and a tie goes to {TIES[self.rules.ties]}."
        return "BPE merges the most frequent pair."

    @property
    def evidence(self) -> str:
        """How far the mistakes can be trusted."""
        if self.ok or not (self.found and self.expected):
            return ""
        if not self.mistakes:
            return (
                "None of the usual mistakes reproduces this list. Make sure that this is the corpus that you "
                "trained on, and print your own counts of both pairs at this merge."
            )
        these = "this mistake" if len(self.mistakes) == 1 else "these mistakes"
        return f"A trainer with {these} can give exactly your {counted(self.merges, 'merge')}."

    def __str__(self) -> str:
        lines = [self.headline]
        lines += [f"  Expected: {self.expected}"] if self.expected else []
        lines += [f"  Yours:    {self.found}"] if self.found else []
        lines += [self.reason, *(f"{each.title}. {each.detail} {each.remedy}" for each in self.mistakes)]
        return "\n".join(filter(None, [*lines, self.evidence, *self.notes]))

    def __repr__(self) -> str:
        return f"<Report: {self.headline}>"

    def to_json(self) -> dict[str, Any]:
        """Tokens are written as Python writes bytes."""
        pairs = {
            name: pair and {"left": repr(pair.left), "right": repr(pair.right), "count": pair.count}
            for name, pair in (("expected", self.expected), ("found", self.found))
        }
        facts = {name: getattr(self, name) for name in ("convention", "merges", "step", "notes")}
        return {**facts, **pairs, "mistakes": [mistake._asdict() for mistake in self.mistakes]}


@dataclass(frozen=True, repr=False)
class EncodingReport:
    convention: str
    rules: Convention
    tokens: int  # how many were given
    tokenizer: BPETokenizer = field(compare=False)  # with the given merges, for replaying the word
    position: int | None = None  # of the first word that differs, counting from 1
    word: str = ""  # empty if the text has ended
    expected: tuple[bytes, ...] = ()
    found: tuple[bytes, ...] = ()  # the given tokens that start in the word
    mistakes: tuple[Mistake, ...] = ()

    @property
    def ok(self) -> bool:
        return self.position is None

    @property
    def headline(self) -> str:
        if self.ok:
            return f"Right, under {self.rules.label}: {counted(self.tokens, 'token')}."
        return f"Wrong from word {self.position:,}, under {self.rules.label}."

    @property
    def is_special(self) -> bool:
        """Whether the word is a special token, which no merge makes."""
        return (
            len(self.expected) == 1
            and Notation.BYTES.spell(self.expected[0]) not in self.tokenizer.vocabulary.ids
        )

    @property
    def reason(self) -> str:
        ours, theirs = b"".join(self.expected), b"".join(self.found)
        if not theirs.startswith(ours) or (theirs and not ours):
            return "From here, your tokens do not spell the text. Is it the text that was encoded?"
        if theirs != ours:
            return "Your last token runs on into the next word."
        if self.is_special:
            return "A special token is one token, with an id of its own."
        return "" if self.ok else "The merge with the lowest rank goes first, until none is left."

    @property
    def evidence(self) -> str:
        if self.mistakes:
            return f"An encoder with this mistake gives exactly your {counted(self.tokens, 'token')}."
        return "" if self.ok else "None of the usual mistakes reproduces these tokens."

    def __str__(self) -> str:
        lines = [self.headline]
        if not self.ok:
            lines += [
                f"  Expected: {self.near_difference(self.expected)}",
                f"  Yours:    {self.near_difference(self.found)}",
            ]
        lines += [self.reason, *(f"{each.title}. {each.detail} {each.remedy}" for each in self.mistakes)]
        return "\n".join(filter(None, [*lines, self.evidence]))

    def __repr__(self) -> str:
        return f"<EncodingReport: {self.headline}>"

    def near_difference(self, tokens: Sequence[bytes], context: int = 6) -> list[bytes]:
        """`expected` or `found`, cut to where they part if long. Unsplit, a word is the whole text."""
        agreed = shared_start(self.expected, self.found)
        is_short = max(len(self.expected), len(self.found)) <= 4 * context
        return list(tokens if is_short else tokens[max(agreed - context, 0) : agreed + context])

    def to_json(self) -> dict[str, Any]:
        facts = {name: getattr(self, name) for name in ("convention", "tokens", "position", "word")}
        splits = {name: list(map(repr, getattr(self, name))) for name in ("expected", "found")}
        return {**facts, **splits, "mistakes": [mistake._asdict() for mistake in self.mistakes]}
