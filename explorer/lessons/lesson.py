"""What a lesson is: steps, each a live page in a known state, and a few sentences about what it shows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from explorer.engine import (
    MergeRun,
    Run,
    Settings,
    Tokenizer,
    UnigramRun,
    UnigramTokenizer,
    WordPieceTokenizer,
    formats,
)
from explorer.engine.text.word_tables import parse_probabilities
from explorer.engine.training import train_with
from explorer.engine.unigram.lattice import Lattice
from explorer.lessons.markup import spelled
from explorer.options import settings_from
from explorer.samples import probability_table, sample_corpus
from explorer.views.tokens import label

END = 1_000  # as a player's step: its last frame


class PageState:
    """What the engine makes of a step's values. A step's text takes its numbers from here, and only here."""

    def __init__(self, values: Mapping[str, Any], real: Mapping[str, Tokenizer] = {}) -> None:
        """`real` holds the published tokenizers that the step speaks of, by reference."""
        self.values, self.real = values, real
        self.corpus = sample_corpus(values["corpus"])

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def settings(self, algorithm: str, rule: str | None = None) -> Settings:
        settings = settings_from(self.values.get, algorithm, table=self.corpus.is_table)
        return replace(settings, rule=rule) if rule else settings

    def merging(self, algorithm: str, rule: str | None = None) -> MergeRun:
        run = _trained(self["corpus"], self.settings(algorithm, rule))
        assert isinstance(run, MergeRun)
        return run

    def pruning(self) -> UnigramRun:
        run = _trained(self["corpus"], self.settings("unigram"))
        assert isinstance(run, UnigramRun)
        return run

    def tokenizer(self, algorithm: str, rule: str | None = None) -> Tokenizer:
        return _trained(self["corpus"], self.settings(algorithm, rule)).tokenizer

    def inspected(self) -> Tokenizer:
        """The published tokenizer that is on screen."""
        return self.real[self["inspect.model"]]

    def by_sentencepiece(self) -> UnigramTokenizer:
        tokenizer = _by_sentencepiece(self["corpus"], self.pruning().settings)
        assert isinstance(tokenizer, UnigramTokenizer)
        return tokenizer

    def typed_wordpiece(self) -> WordPieceTokenizer:
        return WordPieceTokenizer.from_pieces(
            self["wordpiece.pieces"].split(), self.settings("wordpiece").splitter
        )

    def lattice(self) -> Lattice:
        name, text = self["unigram.table"], self["unigram.text"]
        if name == "model":
            by_library = self.values.get("unigram.model") == "sentencepiece:unigram"
            return (self.by_sentencepiece() if by_library else self.pruning().tokenizer).lattice(text)
        table = self["unigram.typed"] if name == "typed" else probability_table(name)
        return UnigramTokenizer.from_probabilities(parse_probabilities(table)).lattice(text)


class Step(NamedTuple):
    page: str
    values: dict[str, Any]  # any value that is not here has its default
    write: Callable[[PageState], str]
    title: str = ""  # a worked example's name, or the question that a step answers
    beside: tuple[str, ...] = ()  # published tokenizers that only the text speaks of
    tells_step: int | None = None  # the last step of the player that the text gives away, if not the usual
    question: str = ""  # in markup; under Predict it stands in for the text until the answer is shown

    @property
    def asks(self) -> bool:
        """Whether the step is a question, for which it turns Predict on."""
        return bool(self.values.get("predict"))

    @property
    def downloads(self) -> list[str]:
        """The published tokenizers that the step needs, by reference."""
        shown = self.values.get("inspect.model", "")
        return [shown, *self.beside] if shown.startswith("hub:") else []

    def text(self, real: Mapping[str, Tokenizer] = {}) -> str:
        """In markup. `real` holds the tokenizers in `downloads`."""
        return self.write(PageState(self.values, real))


@dataclass
class Lesson:
    """Its name and the order of its steps travel in links."""

    name: str
    title: str
    summary: str = ""
    steps: list[Step] = field(default_factory=list)

    def step(
        self,
        page: str,
        values: dict[str, Any],
        title: str = "",
        beside: tuple[str, ...] = (),
        tells_step: int | None = None,
        question: str = "",
    ) -> Callable[[Callable[[PageState], str]], Step]:
        """Adds the decorated function's text as the next step."""

        def add(write: Callable[[PageState], str]) -> Step:
            self.steps.append(Step(page, values, write, title, beside, tells_step, question))
            return self.steps[-1]

        return add

    @property
    def downloads(self) -> bool:
        return any(step.downloads for step in self.steps)

    def stretch(self, number: int) -> tuple[int, int | None]:
        """Where a step opens its player, and where it should stop if the next step takes that player on."""
        step, *later = self.steps[number - 1 :]
        name = next((name for name in step.values if name.endswith((".step", ".round"))), "")
        first, following = step.values.get(name, 0), later[0].values if later else {}
        changed = {key for key, value in step.values.items() if following.get(key, value) != value}
        return first, following[name] - 1 if changed == {name} and following[name] > first else None

    def answer_step(self, number: int) -> int:
        """The player's step at which a step's text has nothing left to give away.

        A text about training tells of the step on screen, and one about encoding tells how it ends.
        """
        step = self.steps[number - 1]
        if step.tells_step is not None:
            return step.tells_step
        is_training = any(name in step.values for name in ("bpe.step", "wordpiece.step", "unigram.round"))
        return self.stretch(number)[0] if is_training else END


def inspecting(algorithm: str, text: str) -> dict[str, Any]:
    """The values that follow a text through a tokenizer trained on the sample prose."""
    return {
        "corpus": "prose",
        "inspect.view": "stages",
        "inspect.model": f"trained:{algorithm}",
        "inspect.text": text,
    }


def lattice_of(table: str, text: str, step: int) -> dict[str, Any]:
    """The values that show a text's lattice, with Viterbi at a step."""
    return {
        "corpus": "prose",
        "unigram.view": "lattice",
        "unigram.table": table,
        "unigram.text": text,
        "unigram.step": step,
    }


def split(tokenizer: Tokenizer, text: str) -> str:
    """A text's tokens in markup, labelled as on the live pages."""
    return spelled(label(tokenizer.vocabulary, id) for id in tokenizer.encode(text))


@cache
def _trained(corpus: str, settings: Settings) -> Run:
    return train_with(sample_corpus(corpus), settings)


@cache
def _by_sentencepiece(corpus: str, settings: Settings) -> Tokenizer:
    return formats.train_sentencepiece(sample_corpus(corpus), settings)
