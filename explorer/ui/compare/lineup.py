"""The tokenizers being compared, and their scores.

Algorithms are trained on one part of the corpus and scored on the rest. Real models are scored on all of it.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, TypeVar

import streamlit as st

from explorer.engine import Corpus, ExplorerError, Run, Settings, Tokenizer, formats
from explorer.engine.metrics import baselines, holdout
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.intervals import Bootstrap
from explorer.engine.metrics.ranking import Entry, Origin
from explorer.engine.metrics.scorecard import Score, score
from explorer.engine.metrics.sizes import common_size
from explorer.engine.settings import ALGORITHMS
from explorer.engine.training import Progress, train_with
from explorer.engine.wording import counted, distinct_names
from explorer.samples import SAMPLE_OF_MODELS, sample_corpus
from explorer.ui import (
    controls,
    corpus_panel,
    cost,
    files,
    layout,
    models,
    options,
    show,
    state,
    uploads,
    work,
)
from explorer.ui.compare import fetching, picker
from explorer.ui.visit import TEST_TEXT

Result = TypeVar("Result")

_ALIGNMENTS = {"auto": "Detect", "lines": "By lines", "paragraphs": "By paragraphs", "none": "No"}


@dataclass(frozen=True)
class Task(Generic[Result]):
    """Slow work that a view waits for, and that a download does for itself if no view has."""

    key: Hashable
    doing: str
    perform: Callable[[Progress], Result]
    size: int | cost.Cost
    public: bool = False  # as in `work.run`

    def run(self) -> Result:
        return work.run(self.key, self.doing, self.perform, size=self.size, public=self.public)


def run_all(tasks: Mapping[int, Task[Result]]) -> dict[int, Result]:
    return {index: task.run() for index, task in tasks.items()}


@dataclass(frozen=True)
class Lineup:
    key: Hashable  # stands for the split
    name: str  # of the corpus, or of the text that real models are scored on
    split: DataSplit
    bootstrap: Bootstrap
    size: int | None  # the common vocabulary size; None for real models
    entries: Sequence[Entry] = ()
    picked: Mapping[str, Entry] = field(default_factory=dict)  # all but the baselines, by stable reference
    runs: Mapping[str, Run] = field(default_factory=dict)  # of those that this engine trained
    public: bool = False  # the split and the settings hold nothing of the visitor's own

    def shared(self, task: Task[Result]) -> Task[Result]:
        """For work on the split and the settings alone. On a sample, it is done once for all visitors."""
        return replace(task, public=self.public)

    def task(self, key: Hashable, doing: str, perform: Callable[[Progress], Result]) -> Task[Result]:
        training = 0 if self.split.source == "whole" else cost.of_text(self.split.training)
        return Task((self.key, key), doing, perform, training + self.split.size)

    def scoring(self, entry: Entry) -> Task[Score]:
        task = self.task(
            ("score", entry.key),
            "Scoring the text",
            lambda progress: score(entry.tokenizer, self.split, self.bootstrap, progress),
        )
        return self.shared(task) if entry.origin in ("trained", "baseline") else task

    def scores(self) -> list[Score]:
        return [self.scoring(entry).run() for entry in self.entries]

    @property
    def subword(self) -> list[Entry]:
        return list(self.picked.values())


def assemble() -> Lineup:
    """Draw the sidebar, and train or open what it asks for. One that fails is reported and left out."""
    trains = not picker.on_real_models()
    with layout.model_section():
        if trains:
            options.size_control()  # first, so that a list of uploads does not push it off the screen
        picks = picker.pick()
        with_baselines = trains and controls.toggle("compare.baselines", "Character and word baselines", True)
        lineup_of_none = _test_text(trains)
    picker.more_choices()
    if not picks:
        raise ExplorerError("There is nothing to compare. Pick some tokenizers in the sidebar.")

    with st.container():  # one place for the notices, so that what follows keeps its own
        return _filled(lineup_of_none(), picks, with_baselines)


def _filled(lineup: Lineup, picks: Sequence[picker.Pick], with_baselines: bool) -> Lineup:
    entries, references = [], []
    runs: dict[str, Run] = {}
    for pick in fetching.available(picks):
        try:
            entry, run = _entry(lineup, pick)
            entries.append(entry)
            references.append(pick.reference)
            runs |= {pick.reference: run} if run else {}
        except ExplorerError as problem:
            show.error(f"{pick.label} is left out. {problem}")
    if not entries:
        raise state.Halt
    entries += _baselines(lineup) if with_baselines else []
    labels = distinct_names(entry.label for entry in entries)
    part = ", less its test text" if lineup.split.source == "share" else ""
    if lineup.split.source == "whole":
        layout.subtitle(f"Scored on {lineup.name} · {counted(lineup.split.size, 'byte')} of text")
    elif any(entry.origin == "trained" for entry in entries):
        layout.subtitle(f"Trained on {lineup.name}{part} · vocabulary size {lineup.size:,}")
    entries = [entry._replace(label=label) for entry, label in zip(entries, labels, strict=True)]
    return replace(lineup, entries=entries, picked=dict(zip(references, entries, strict=False)), runs=runs)


def _test_text(trains: bool) -> Callable[[], Lineup]:
    """Draws the controls now, and splits when called, so that a fault cannot hide the rest of the sidebar."""
    lists = {name: state.visit().files_in(name) for name in files.TEST_LISTS}
    sources = {"": "A share of the corpus" if trains else "The whole corpus"}
    sources |= {name: each.label() for name, each in lists.items() if each.usable()}
    with st.container():  # keeps the fold in its place, and so open, when the list appears
        on_files = controls.select(TEST_TEXT, "Score on", sources) if len(sources) > 1 else ""
    with st.expander("Test text"):
        with st.container(key="test-files", gap="xsmall"):
            uploads.chooser(files.TEST, "Score on your own files")
            corpus_panel.file_list(files.TEST)
        percent, seed = 0, 0
        if trains and not on_files:
            percent = controls.slider("compare.share", "Share to hold out", 1, 50, 10, format="%d%%")
            seed = controls.number("compare.seed", "Seed", 0, 10**9, 0)
        alignment = controls.select("compare.parallel", "Parallel text", _ALIGNMENTS)
    if trains:
        return partial(_held_out, on_files, percent, seed, alignment)
    return partial(_whole, on_files, alignment)


def _held_out(on_files: str, percent: int, seed: int, alignment: str) -> Lineup:
    corpus, test = state.corpus(), state.use(on_files).corpus() if on_files else None
    key = ("split", _identity(corpus), _identity(test) if test else (percent, seed), alignment)

    def divide(_: Progress) -> tuple[DataSplit, Bootstrap]:
        if test:
            split = holdout.with_test_files(corpus, test, alignment)
        else:
            split = holdout.hold_out(corpus, percent / 100, seed, alignment)
        return split, Bootstrap(split)

    bases = tuple(map(options.chosen, ALGORITHMS))
    public = not test and all(map(models.is_public, bases))
    split, bootstrap = Task(key, "Setting test text aside", divide, corpus.size, public).run()
    sizing = Task(
        (key, bases),
        "Counting words",
        lambda _: common_size(split.training, bases),
        cost.of_text(corpus),
        public,
    )
    size = bases[0].vocab_size or options.automatic_size("compare", sizing.run())
    return Lineup(key, state.corpus_label(), split, bootstrap, size, public=public)


def _whole(on_files: str, alignment: str) -> Lineup:
    text = state.use(on_files).corpus() if on_files else state.corpus()
    key = ("whole", _identity(text), alignment)
    split = Task(key, "Reading the text", lambda _: holdout.whole_text(text, alignment), text.size).run()
    name = state.label_of(on_files or state.corpus_name())
    return Lineup(key, name, split, Bootstrap(split), None)


def _identity(corpus: Corpus) -> Hashable:
    return corpus.fingerprint, tuple(document.name for document in corpus.documents)


def _entry(lineup: Lineup, pick: picker.Pick) -> tuple[Entry, Run | None]:
    training, source = lineup.split.training, pick.reference.partition(":")[0]
    if pick.settings is None:
        model = models.get(pick.reference)
        origin: Origin = "seen" if source == "sample" and _is_in_samples(lineup) else "outside"
        return Entry(pick.label, model.tokenizer, origin, None, model.key, pick.reference), None

    settings: Settings = replace(pick.settings, vocab_size=pick.settings.vocab_size or lineup.size)
    settings = settings.resolve(table=training.is_table)
    by_library = source == "sentencepiece"

    def train(progress: Progress) -> Tokenizer | Run:
        if by_library:
            return formats.train_sentencepiece(training, settings, progress)
        return train_with(training, settings, progress)

    task = lineup.task(("train", by_library, settings), f"Training {ALGORITHMS[settings.algorithm]}", train)
    expected = cost.of_training(training, settings, by_sentencepiece=by_library)
    trained = replace(lineup.shared(task), size=expected).run()
    if isinstance(trained, Run):
        return Entry(pick.label, trained.tokenizer, "trained", settings, task.key), trained
    return Entry(pick.label, trained, "trained", None, task.key), None


def _is_in_samples(lineup: Lineup) -> bool:
    seen = sample_corpus(SAMPLE_OF_MODELS)
    return lineup.task("seen", "Looking for the samples' text", lambda _: lineup.split.overlaps(seen)).run()


def _baselines(lineup: Lineup) -> list[Entry]:
    training = lineup.split.training
    makers: dict[str, Callable[[Progress], Tokenizer]] = {
        "Characters": lambda _: baselines.character_tokenizer(training),
        "Words": lambda _: baselines.word_tokenizer(training, lineup.size or 1),
    }
    tasks = {
        label: lineup.task((label, lineup.size), "Counting words", make) for label, make in makers.items()
    }
    return [
        Entry(label, lineup.shared(task).run(), "baseline", None, task.key) for label, task in tasks.items()
    ]
