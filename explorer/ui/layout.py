"""The frame that every page shares: its heading, its views, and its place in the sidebar."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.ui import controls, picture_saving, show, state


class View(NamedTuple):
    label: str
    draw: Callable[..., None]
    question: str  # that the view answers


PAGES = {
    "start": "Start",
    "bpe": "BPE",
    "wordpiece": "WordPiece",
    "unigram": "Unigram",
    "sampling": "Sampling",
    "inspect": "Inspect",
    "compare": "Compare",
    "adapt": "Adapt",
    "learn": "Learn",
}


def prepare() -> DeltaGenerator:
    """Lay out the empty frame, and return the place for the shell's own buttons."""
    with st.container(key="heading", horizontal=True, vertical_alignment="center"):
        title = st.container(horizontal=True, vertical_alignment="center", gap="medium", key="title")
        actions = st.container(horizontal=True, vertical_alignment="center", width="content", key="actions")
    with st.container(key="under-heading", horizontal=True, vertical_alignment="center"):
        question = st.empty()
        line = show.settings("subtitle", horizontal=True, vertical_alignment="center")
        picture_switch = st.empty()
    st.session_state["frame"] = {
        "title": title,
        "question": question,
        "subtitle line": line,
        "picture switch": picture_switch,
        "subtitle": line.empty(),
        "models": st.sidebar.container(),
    }
    return actions


def heading(title: str) -> None:
    st.session_state["frame"]["title"].title(title, anchor=False, width="content")
    picture_saving.about().view = title


def views(
    name: str,
    options: Mapping[str, View],
    default: str | None = None,
    moved: Mapping[str, Mapping[str, Any]] = {},
) -> Callable[..., None]:
    """Put the switch between a page's views beside the heading, and return the function of the chosen one.

    `moved` has the views that old links name and that are gone, each with the values that show its content.
    """
    if isinstance(stored := state.peek(name), str) and stored in moved:
        state.visit().choices.put_together(moved[stored])
    frame, labels = st.session_state["frame"], {key: view.label for key, view in options.items()}
    with frame["title"]:
        chosen = options[controls.switch(name, "View", labels, default, label_visibility="collapsed")]
    question(chosen.question)
    picture_saving.about().view += f": {chosen.label}"
    return chosen.draw


def question(text: str) -> None:
    """What the view answers, under the heading. In a lesson, the step's own words say what to look for."""
    if not state.is_set("lesson"):
        markup = f"<div class='ours'><p class='view-question'>{text}</p></div>"
        st.session_state["frame"]["question"].html(markup, width="content")


def picture(name: str, options: Mapping[str, str]) -> str:
    """A small switch beside the question, for a view that has more pictures than fit on a screen."""
    with st.session_state["frame"]["picture switch"].container(key="shown-picture", width="content"):
        return controls.switch(name, "Show", options, label_visibility="collapsed")


def subtitle(text: str) -> None:
    """Plain text under the heading, which says what the page is showing."""
    with st.session_state["frame"]["subtitle"]:
        show.note(text)
    picture_saving.about().subtitle = text


def subtitle_line() -> DeltaGenerator:
    """For a control that stands beside the subtitle."""
    return st.session_state["frame"]["subtitle line"]


def model_section() -> DeltaGenerator:
    return st.session_state["frame"]["models"]


def page(name: str) -> st.Page:
    return st.session_state["pages"][name]


def turn_to(name: str) -> None:
    """Open a page at the start of the next run. For callbacks, which cannot switch pages."""
    st.session_state["next_page"] = name


def turn_page_if_asked(current: str) -> None:
    """The request stands until the page is reached, since other input can overtake the switch."""
    if (wanted := st.session_state.get("next_page", current)) != current:
        st.switch_page(page(wanted))
    st.session_state.pop("next_page", None)


def go_to(name: str, values: Mapping[str, object]) -> None:
    """Set some values and open a page."""
    state.visit().choices.put_together(values)
    st.switch_page(page(name))
