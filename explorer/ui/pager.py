"""At a projector, what is too long for one slide is shown a part at a time."""

from collections.abc import Sequence

import streamlit as st

from explorer.ui import controls, show, state
from explorer.views import paging

LINE = 68  # characters of chips beside a row's name and count, on the narrowest projector


def choose(name: str, parts: int, about: object) -> int:
    """The part to show, counting from 0. It returns to the first when `about` changes."""
    if parts < 2:
        return 0
    state.tie(name, about)
    number = state.number(name, 1, parts, 1)
    with st.container(key="pager", horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.note(f"Too long for one slide: part {number} of {parts}")
        for label, to in ("Previous part", number - 1), ("Next part", number + 1):
            controls.button(label, on_click=state.put, args=(name, to), disabled=not 1 <= to <= parts)
    return number - 1


def for_rows(name: str, text: str, room: float) -> paging.Pager | None:
    """For rows of tokens of one text, each at most `room` characters wide. None away from a projector."""

    def shown(rows: paging.Rows, starts: paging.Starts) -> Sequence[slice]:
        pages = paging.pages(rows, starts, room)
        return pages[choose(name, len(pages), text)]

    return shown if state.projecting() else None
