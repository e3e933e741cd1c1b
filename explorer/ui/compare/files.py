"""Files that only this page reads. They stay in the session, and outlive the uploader that brought them."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from explorer.engine import ExplorerError
from explorer.ui import show, uploads


def slot_of(name: str) -> str:
    return f"compare-file-{name}"


def held(name: str) -> Any:
    """What `uploader` last read under this name, or None."""
    return st.session_state.get(slot_of(name))


def uploader(name: str, label: str, read: Callable[[Any], object], largest: int, **options: Any) -> None:
    """`read` takes what the uploader gives. If it fails, the previous file stays."""
    slot, widget = slot_of(name), f"compare-uploads-{name}"
    key = uploads.key(widget)

    def take() -> None:
        try:
            if uploaded := st.session_state[key]:
                st.session_state[slot] = read(uploaded)
        except ExplorerError as problem:
            st.session_state[f"{slot}-problem"] = str(problem)
        if not options.get("accept_multiple_files"):
            uploads.empty(widget)

    def remove() -> None:
        st.session_state[slot] = None
        uploads.empty(widget)

    st.file_uploader(label, key=key, on_change=take, max_upload_size=largest // 10**6, **options)
    if problem := st.session_state.pop(f"{slot}-problem", None):
        show.error(problem)
    if held(name):
        st.button("Stop using it", key=f"{slot}-remove", on_click=remove, icon=":material/close:")
