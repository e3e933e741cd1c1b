"""The training player that the BPE and WordPiece pages share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.engine import MergeRun
from explorer.engine.arrays import Array
from explorer.engine.settings import ALGORITHMS
from explorer.ui import controls, player, show, state, work
from explorer.ui.models import Model
from explorer.views import tokens
from explorer.views.merging.merge_history import all_labels
from explorer.views.merging.merges import MOST_STEPS, merges_animation, sentence_states

_SENTENCE_ROOM = 180  # characters: two lines of chips on a slide


def history_of(model: Model) -> MergeRun | None:
    """The model's run, or None after saying that it has none."""
    if isinstance(model.run, MergeRun):
        return model.run
    show.notice(
        f"{model.label} comes without its training history. The Encoding view shows it at work; "
        "to watch training, pick the tokenizer that is trained here."
    )
    return None


def labels_of(model: Model, bytes_as: str = "text") -> Array:
    return work.remember(
        ("labels", model.key, bytes_as), lambda: all_labels(model.tokenizer.vocabulary, bytes_as)
    )


def play(model: Model, run: MergeRun, bytes_as: str = "text", *, autoplay: bool = False) -> int:
    algorithm = run.settings.algorithm
    sentence = controls.current_sentence()
    words = work.remember(("sentence", model.key, sentence), lambda: sentence_states(run, sentence))
    step = player.play(
        f"{algorithm}.step",
        work.remember(("merges", model.key, bytes_as), lambda: merges_animation(run, bytes_as)),
        label=f"{ALGORITHMS[algorithm]} training",
        unit="Merge",
        autoplay=autoplay,
        extra={"words": words, "room": _SENTENCE_ROOM if state.projecting() else None},
    )
    if run.steps > MOST_STEPS:
        show.note(f"The player holds the first {MOST_STEPS:,} of {run.steps:,} merges.")
    return step


def stage(with_picture: bool) -> DeltaGenerator:
    """A place for the player. With a picture, a second element in it stands where the best pairs would."""
    return st.container(key="player-and-picture" if with_picture else "player-alone", gap=None)


def finder(run: MergeRun, bytes_as: str = "text") -> None:
    """A search box that moves the player to a token's birth, and offers the token's other forms."""
    algorithm = run.settings.algorithm
    name, step_name = f"tab.{algorithm}.token", f"{algorithm}.step"

    def jump(wanted: str) -> None:
        state.put(name, wanted)
        if wanted and (found := run.tokens_spelled(wanted)):
            state.put(step_name, run.birth(found[0]))

    with st.container(width=300, gap="xsmall", key="finder"):
        wanted = controls.text(
            name, "Jump to a token's birth", longest=100, store=jump, live=False, type="search"
        )
        found = run.tokens_spelled(wanted) if wanted else []
        if wanted and not found:
            show.note("No token contains that.")
        for id in found:
            chip, step = tokens.chip(run.vocabulary, id, bytes_as=bytes_as), run.birth(id)
            occurs = f"{run.final_counts[id]:,} × at the end" + ("" if step else "; there before any merge")
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                show.html(f"{chip} <span class='note'>{occurs}</span>")
                if step:
                    label, key = f"Merge {step:,}", f"birth-{id}"
                    controls.button(label, key, on_click=state.put, args=(step_name, step), type="tertiary")
