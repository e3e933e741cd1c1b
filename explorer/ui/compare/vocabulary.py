"""Shared pieces, piece lengths and morpheme boundaries."""

from functools import partial

import streamlit as st

from explorer.engine import ExplorerError
from explorer.engine.metrics import morphemes
from explorer.engine.metrics.morphemes import Boundaries, MorphemeList
from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.vocabulary_overlap import bare_pieces
from explorer.engine.training import Progress
from explorer.ui import files, show, state, uploads, work
from explorer.ui.compare.lineup import Lineup, Task
from explorer.views.charts import Chart
from explorer.views.compare import vocabulary


def view(lineup: Lineup) -> None:
    entries = lineup.subword
    keys = tuple((entry.key, entry.label) for entry in entries)

    def draw() -> tuple[str, Chart]:
        pieces = [bare_pieces(entry.tokenizer.vocabulary) for entry in entries]
        return vocabulary.overlap_table(entries, pieces), vocabulary.length_chart(entries, pieces)

    shared, lengths = work.remember(("compared vocabularies", keys), draw)
    show.picture(shared, "shared-pieces")
    show.chart(lengths, "piece-lengths", "The share of each vocabulary's pieces at each length in characters")

    with show.settings("morphemes"):
        st.header("Do tokens follow morphemes?", anchor=False)
        show.note(
            "Give a list with a word, a tab or comma, and its morphemes in each row: unkindly, un kind ly"
        )
        with st.container(key="morpheme-file", gap="xsmall", width=420):
            uploads.chooser(files.MORPHEMES, "Morpheme list", several=False)
            for file in state.visit().files_in(files.MORPHEMES):
                problem = None if file.data is None else _read(file)
                uploads.row(files.MORPHEMES, file, problem if isinstance(problem, str) else None)
    if listed := morpheme_list():
        found = [task.run() for task in tasks(lineup)]
        show.picture(vocabulary.boundary_table(lineup.entries, found, listed), "morphemes")


def morpheme_list() -> MorphemeList | None:
    return latest[1] if (latest := _latest()) else None


def _latest() -> tuple[files.File, MorphemeList] | None:
    """The newest list that can be read, so that a wrong file loses nothing."""
    for file in reversed(state.visit().files_in(files.MORPHEMES).files):
        if file.data is not None and not isinstance(listed := _read(file), str):
            state.use(files.MORPHEMES, file)
            return file, listed
    return None


def _read(file: files.File) -> MorphemeList | str:
    """The list, or what is wrong with it."""

    def read() -> MorphemeList | str:
        try:
            return morphemes.read_morphemes(file.name, file.content())
        except ExplorerError as problem:
            return str(problem)

    return work.remember(("morpheme list", file.id), read)


def tasks(lineup: Lineup) -> list[Task[Boundaries]]:
    if not (latest := _latest()):
        return []
    file, listed = latest

    def measure(entry: Entry, _: Progress) -> Boundaries:
        return morphemes.boundary_scores(entry.tokenizer, listed)

    return [
        lineup.task(("morphemes", file.id, entry.key), "Checking boundaries", partial(measure, entry))
        for entry in lineup.entries
    ]
