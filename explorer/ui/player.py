"""The player's Python side. The browser owns the step, and reports it on coming to rest."""

from typing import Any

import streamlit as st

from explorer.ui import assets, state
from explorer.views.film import Film


def play(
    name: str,
    film: Film,
    *,
    label: str,
    unit: str = "Step",
    start: int = 0,
    autoplay: bool = False,
    extra: Any = None,
) -> int:
    """Show the player and return its step, which is the value `name`. Setting that value moves the player.

    `extra` is small data for the drawing that changes more often than the film.
    """
    step = state.number(name, 0, film.last_step, start)
    key = f"player-{name}"
    # The browser ignores `step` unless `seek` changes, or a late answer would undo newer key presses.
    known = st.session_state.setdefault("players", {}).setdefault(name, {"step": step, "seek": 0})
    if known["step"] != step:
        known.update(step=step, seek=known["seek"] + 1)

    def store() -> None:
        reported = st.session_state[key].get("rest")
        if isinstance(reported, dict) and reported.get("seek") == known["seek"]:
            known["step"] = reported.get("step")
            state.put(name, known["step"])

    # The film travels alone, in a message that never changes, which the browser keeps between reruns.
    assets.component("reel")(key=f"reel-{name}", data=film.id.encode() + film.data)
    data = {
        "film": film.id,
        "last": film.last_step,
        "step": step,
        "seek": known["seek"],
        "label": label,
        "unit": unit,
        "picture": name.removesuffix(".step").replace(".", "-"),
        "predict": state.predicting(),
        "autoplay": autoplay and not (state.is_set(name) or state.projecting() or state.predicting()),
        "extra": extra,
    }
    assets.component("player")(key=key, data=data, on_rest_change=store)
    return step
