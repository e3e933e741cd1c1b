"""Putting things on the page, in ways that keep users' text as text."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.ui import picture_saving, saving, state
from explorer.views import charts, markup
from explorer.views.escaping import to_csv


def html(content: str) -> None:
    """Markup from `explorer.views`, in which users' text is already escaped."""
    st.html(f"<div class='ours'>{content}</div>")


def note(text: str) -> None:
    """A quiet line of plain text."""
    html(markup.note(text))


def notice(text: str) -> None:
    html(f"<p class='notice' role='status'>{escape(text)}</p>")


def error(text: object) -> None:
    html(f"<p class='notice error' role='alert'>{escape(str(text))}</p>")


def settings(name: str, **layout: Any) -> DeltaGenerator:
    """A container that projector mode hides."""
    return st.container(key=f"setting-{name}", **layout)


def answer(name: str) -> DeltaGenerator:
    """A container that stays hidden while the class is guessing."""
    return st.container(key=f"answer-{name}")


def solution(name: str) -> DeltaGenerator:
    """A container that Predict hides until the player shows a frame with the class `solved`."""
    return st.container(key=f"{'solution' if state.predicting() else 'shown'}-{name}")


def chart(
    figure: charts.Chart, name: str, alt: str, *, following: bool = False, slide_height: int = 0
) -> None:
    """`following`: the figure has the shapes of `charts.following`. `slide_height` is for a projector."""
    from explorer.ui.ready_figure import ReadyFigure  # here, so that a page with no chart loads no Plotly

    if slide_height and state.projecting():
        figure = figure._replace(layout=figure.layout | {"height": slide_height})
    with frame(name, alt, kinds=("svg", "png")):
        st.plotly_chart(
            ReadyFigure(charts.with_font_size(figure, 17) if state.projecting() else figure),
            key="following" if following else f"chart-{name}",
            config={"displayModeBar": False},
            alt=alt,
        )


def graph(dot: str, name: str, alt: str, *, with_player: bool = False) -> None:
    """In CSS, the graph is `.st-key-picture-<name>`. `with_player`: the page's player is saved with it."""
    with frame(name, alt, with_player=with_player):
        st.graphviz_chart(dot, alt=alt)


def picture(content: str, name: str, title: str = "") -> None:
    """HTML that can be saved for slides."""
    with frame(name, title):
        html(content)


def caption(text: str) -> None:
    """Plain text that only this page's saved pictures carry, such as a key or the settings."""
    picture_saving.about().captions.append(text)


def table(columns: Mapping[str, Any], name: str, alt: str, **options: Any) -> Any:
    """A sortable table with a CSV download. `options` go to `st.dataframe`."""
    import pandas

    event = st.dataframe(pandas.DataFrame(columns), hide_index=True, key=f"table-{name}", alt=alt, **options)
    saving.button("CSV", lambda: to_csv(columns), f"{name}.csv")
    return event


def frame(
    name: str, title: str = "", *, kinds: tuple[str, ...] = ("html", "svg", "png"), with_player: bool = False
) -> DeltaGenerator:
    """A container whose content can be saved, with the notes straight under it.

    `title` is plain text that says what it shows, and defaults to the name of the view.
    """
    if not re.fullmatch(r"[a-z0-9-]+", name):
        raise ValueError(f"A picture's name is a CSS class and a file name, which {name!r} cannot be.")
    outer = st.container(key=f"frame-{name}", gap=None)
    content = outer.container(key=f"picture-{name}")
    outer.html(picture_saving.buttons(name, kinds, title, with_player=with_player))
    return content
