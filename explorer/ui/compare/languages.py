"""Cost for each language or domain, and training again with the small ones weighted up."""

from functools import cache, partial

import streamlit as st

from explorer.engine import Settings
from explorer.engine.metrics.groups import GROUP_MEASURES, HIGHEST_TEMPERATURE, reweighted
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.scorecard import Score, score
from explorer.engine.training import Progress, train_with
from explorer.samples import DEFAULT_SAMPLE
from explorer.ui import controls, show, state, work
from explorer.ui.compare.lineup import Lineup, Task, run_all
from explorer.ui.compare.scores import say_basis, warn_if_unsplit
from explorer.ui.visit import TEST_TEXT
from explorer.views.compare import cells
from explorer.views.compare.groups import Weighting, group_table

_TEMPERATURES = (1.0, HIGHEST_TEMPERATURE, 1.0)
_TEMPERATURE_HELP = (
    "Each file's share of training follows its bytes to the power 1/T. At 1 nothing changes; "
    "higher evens the shares out, and every tokenizer is trained again."
)
_CHANGES = "Small figures are the change in tokens from temperature 1. A ? marks one that could be chance."
_INTERVALS = "Small figures are 95% intervals."
_REPEATS = "Repeating a small file also makes its one-off words look common, so sometimes every group pays."
_NOT_PARALLEL = (
    "These files do not seem to be translations, so compare along a row: a character says more in one "
    "script than in another. If they are translations, say so under Test text."
)


def view(lineup: Lineup) -> None:
    split = lineup.split
    if len(split.groups) < 2:
        show.notice(
            "Each file is a group, and there is only one to score. Upload a file for each language or domain."
        )
    if len(split.groups) < 2 or (split.source == "share" and state.corpus_name() == DEFAULT_SAMPLE):
        controls.button("Use the sample in 13 languages", on_click=_use_languages, type="primary")
    warn_if_unsplit(lineup)
    with st.container(horizontal=True, gap="medium", key="group-controls"):
        measures = {
            name: label for name, label in GROUP_MEASURES.items() if split.parallel or name != "relative"
        }
        measure = controls.select("compare.measure", "Cost as", measures, width=270)
        if measure == "relative":
            controls.select("compare.reference", "Relative to", *_references(lineup), width=190)
        if _can_reweight(split):
            temperature_control()

    scores = lineup.scores()
    weighting = Weighting(temperature(lineup), run_all(tasks(lineup)))
    choices = weighting.temperature, measure, reference(lineup), *((e.key, e.label) for e in lineup.entries)
    draw = partial(
        group_table, split, lineup.bootstrap, lineup.entries, scores, weighting, measure, reference(lineup)
    )
    show.picture(work.remember((lineup.key, "groups", choices), draw), "groups")
    small = _CHANGES if weighting.scores else _INTERVALS * split.is_sample
    show.note(f"{small} {cells.STAR * (measure != 'relative')}".strip())
    with show.settings("group-notes"):
        remarks = [_REPEATS] * bool(weighting.scores) + [_NOT_PARALLEL] * (
            len(split.groups) > 1 and not split.parallel
        )
        say_basis(lineup, " ".join(remarks))


def _use_languages() -> None:
    state.choose_corpus("languages")
    state.forget(TEST_TEXT)  # or the one test file would still be the only group


def temperature_control() -> float:
    return controls.slider(
        "compare.temperature",
        "Temperature",
        *_TEMPERATURES,
        0.5,
        format="%.1f",
        help=_TEMPERATURE_HELP,
        width=300,
    )


def temperature(lineup: Lineup) -> float:
    return state.number("compare.temperature", *_TEMPERATURES) if _can_reweight(lineup.split) else 1.0


def _can_reweight(split: DataSplit) -> bool:
    return split.source != "whole" and len(split.training.documents) > 1


def reference(lineup: Lineup) -> int:
    names, default = _references(lineup)
    return list(names).index(state.choice("compare.reference", names, default))


def tasks(lineup: Lineup) -> dict[int, Task[Score]]:
    """Training again at the chosen temperature, by the entry's index."""
    chosen, split = temperature(lineup), lineup.split
    if chosen == 1:
        return {}
    # One corpus for all, so that its words are counted once.
    corpus = cache(lambda: reweighted(split.training, chosen))

    def retrain(settings: Settings, progress: Progress) -> Score:
        run = train_with(corpus(), settings, lambda share: progress(0.7 * share))
        return score(run.tokenizer, split, lineup.bootstrap, lambda share: progress(0.7 + 0.3 * share))

    return {
        index: lineup.task(
            ("reweighted", chosen, entry.settings), "Training again", partial(retrain, entry.settings)
        )
        for index, entry in enumerate(lineup.entries)
        if entry.settings
    }


def _references(lineup: Lineup) -> tuple[dict[str, str], str]:
    names = [group.name for group in lineup.split.groups]
    english = (
        name
        for name in names
        if name.lower().startswith(("english", "en.", "en_", "en-", "eng.")) or name.lower().endswith(": en")
    )
    return dict(zip(names, names, strict=True)), next(english, names[0])
