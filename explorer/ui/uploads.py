"""Choosing files and listing them. static/tab_sync.js sends what is chosen, and keeps it in the browser.

Streamlit's own uploader cannot be filled again after a reload, and holds each file until the session ends.
"""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from explorer.ui import controls, files, show, state
from explorer.ui.files import File


def chooser(name: str, label: str, hint: str = "", *, several: bool = True) -> None:
    """A place to drop or choose files for the list `name`, which states the list's limit."""
    limit = files.LIST_BYTES[name]
    box(name, label, f"{hint} Up to {limit / 1e6:g}\N{NO-BREAK SPACE}MB.", limit, several=several)


def box(
    name: str,
    label: str,
    hint: str,
    largest_file: int,
    lists: Sequence[str] = (),
    *,
    several: bool = True,
    unsent: str = "",
) -> None:
    """The place, and the reason if the last files were refused. From `name` they may move on to `lists`.

    With the pattern `unsent`, folders and the files whose names match it arrive with no data or size.
    """
    show.html(
        f"<label class='chooser'><b>{escape(label)}</b><span class='note'>{escape(hint)}</span>"
        f"<input type='file' aria-label='{escape(label)}' data-list='{name}' data-unsent='{unsent}' "
        f"data-largest='{files.LIST_BYTES[name]}' data-largest-file='{largest_file}' {'multiple' * several}>"
        f"</label><p class='note chooser-status' role='status' data-status='{' '.join((name, *lists))}'></p>"
    )
    for each in name, *lists:
        if refusal := state.visit().refusals.get(each):
            show.error(refusal)


def row(
    name: str, file: File, problem: object = None, under_name: Callable[[File], None] | None = None
) -> None:
    """One file of a list, with a button that removes it."""
    with st.container(key=f"file-{file.id}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.html(f"<p class='file-name'><bdi>{escape(file.name)}</bdi></p>")
        controls.button(
            "Remove",
            f"remove-{file.id}",
            on_click=_remove,
            args=(name, file.id),
            type="tertiary",
            icon=":material/close:",
        )
    if under_name:
        under_name(file)
    if file.data is None:
        show.error("This browser had no room to keep this file. Choose it again, or remove it.")
    elif problem:
        show.error(problem)


def _remove(name: str, id: str) -> None:
    state.visit().remove(name, id)
