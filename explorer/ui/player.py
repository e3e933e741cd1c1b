"""The player's Python side. The browser owns the step, and reports it on coming to rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from explorer.ui import assets, live, state, withheld
from explorer.views.animation import Animation


def play(
    name: str,
    animation: Animation,
    *,
    label: str,
    unit: str = "Step",
    start: int = 0,
    autoplay: bool = False,
    extra: Any = None,
    rewinds: bool = False,
) -> int:
    """Show the player and return its step, which is the value `name`. Setting that value moves the player.

    `extra` is small data for the drawing that changes more often than the animation.
    `rewinds`: its steps lead up to one answer, so under Predict another animation starts from the beginning.
    """
    if rewinds:
        _rewind_if_new(name, animation)
    step = state.number(name, 0, animation.last_step, start)
    # The animation travels alone, in a message that never changes, which the browser keeps between reruns.
    assets.component("animation_loader")(
        key=f"hidden-animation-{name}", data=animation.id.encode() + animation.data
    )
    live.mount(
        "player",
        name,
        step,
        animation=animation.id,
        last=animation.last_step,
        label=label,
        unit=unit,
        picture=name.removesuffix(".step").replace(".", "-"),
        predict=state.predicting(),
        autoplay=autoplay and not (state.is_set(name) or state.projecting() or state.predicting()),
        extra=extra,
        withheld=withheld.wait(),
    )
    return step


def _rewind_if_new(name: str, animation: Animation) -> None:
    played = state.visit().choices.subjects.get(key := f"{name}.animation")
    if played not in (None, state.tie(key, animation.id)) and state.predicting():
        state.put(name, 0)


@contextmanager
def about_step(name: str, step: int) -> Iterator[None]:
    """A container for what describes one step. The player hides it while it shows another."""
    with st.container(key=f"about-step-{name}"):
        try:
            yield
        finally:  # last, so that all before it is new once this has arrived
            st.html(f"<i class='drawn-step' data-drawn-step='{step}'></i>")
