"""Download buttons. The file is built in the rerun that the click causes, from the values then on screen.

Streamlit's own button holds the file of the last rerun, so it misses a value typed just before the click.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from explorer.engine import ExplorerError
from explorer.engine.text.document import valid_utf8
from explorer.ui import assets


@dataclass
class _Request:
    key: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    # For static/saver.js: the id, the file's name and its content, on a line each.
    message: bytes | None = None


def button(
    label: str, build: Callable[[], bytes | str], file_name: str, key: str | None = None, **options: Any
) -> None:
    """Give a `key` if the file's name can change."""
    key = f"download-{key or file_name}"
    options = {"type": "tertiary", "icon": ":material/download:", **options}
    with st.container(width="content", gap=None):
        st.button(label, key, on_click=lambda: st.session_state.update(download=_Request(key)), **options)
        request = st.session_state.get("download")
        if request and request.key == key:
            if request.message is None:
                try:
                    content = build()
                except ExplorerError as problem:  # such as a server with no room to build it
                    st.text(str(problem))
                    return
                data = valid_utf8(content) if isinstance(content, str) else content
                request.message = f"{request.id}\n{file_name}\n".encode() + data
            assets.component("saver")(key="hidden-saver", data=request.message, on_saved_change=_saved)


def file_button(name: str, data: bytes) -> None:
    """For a file that is ready. `name` is our own, since a label is Markdown."""
    button(f"{name} ({max(len(data) / 1000, 1):,.0f} KB)", lambda: data, name, type="primary")


def drop_unmet_request() -> None:
    """Call at the end of a run. Otherwise a button that has left the page would answer on its return."""
    if (request := st.session_state.get("download")) and request.message is None:
        del st.session_state["download"]


def _saved() -> None:
    request = st.session_state.get("download")
    if request and request.id == st.session_state["hidden-saver"].get("saved"):
        del st.session_state["download"]
