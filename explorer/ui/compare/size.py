"""Cost against vocabulary size."""

from dataclasses import replace
from functools import partial

import streamlit as st

from explorer.engine import Settings
from explorer.engine.metrics.sizes import Curve, size_curve, sizes_around
from explorer.ui import controls, show, state
from explorer.ui.compare.lineup import Lineup, Task, run_all
from explorer.ui.compare.scores import say_basis, warn_if_unsplit
from explorer.views.compare import sizes

_REACHES = {2: "2 ×", 4: "4 ×", 16: "16 ×"}
_REACH = ("compare.reach", _REACHES, 4)
_WIDTHS = (1, 65_536, 768)


def view(lineup: Lineup) -> None:
    warn_if_unsplit(lineup)
    with show.settings("size", horizontal=True):
        if lineup.size:
            controls.switch(_REACH[0], "Up to this many times the size", *_REACH[1:])
        controls.number("compare.width", "Embedding width", *_WIDTHS, 64, width=160)
    entries, curves = lineup.entries, run_all(tasks(lineup))
    scores = run_all(
        {index: lineup.scoring(entries[index]) for index in sizes.without_curve(entries, curves)}
    )
    costs = {index: score.total("cost") for index, score in scores.items()}
    figure = sizes.size_chart(entries, curves, costs, width(), lineup.size)
    with st.container(key="sizes"):  # side by side at a projector
        alt = "Tokens of test text against vocabulary size. The table has the figures."
        show.chart(figure, "size-curve", alt, slide_height=480)
        by_size = sizes.size_table(entries, curves, width(), lineup.size or 0)
        show.html(by_size + sizes.point_table(entries, costs, width()))
    with show.settings("size-basis"):
        say_basis(lineup, sizes.EXACTNESS * bool(curves))


def width() -> int:
    return state.number("compare.width", *_WIDTHS)


def tasks(lineup: Lineup) -> dict[int, Task[Curve]]:
    """By the entry's index. A variant that differs only in size is a point on another's curve."""
    if not lineup.size:
        return {}
    round_sizes = sizes_around(lineup.size, state.choice(*_REACH))
    first: dict[Settings, int] = {}
    for index, entry in enumerate(lineup.entries):
        if entry.settings:
            first.setdefault(replace(entry.settings, vocab_size=None), index)
    return {
        index: lineup.shared(
            lineup.task(
                ("curve", settings, *round_sizes),
                "Measuring every size",
                partial(size_curve, lineup.split, settings, round_sizes),
            )
        )
        for settings, index in first.items()
    }
