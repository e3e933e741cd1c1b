"""Emptying a file uploader. Streamlit keeps every upload until the session ends, unless it is told."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def key(name: str) -> str:
    """The key to give the uploader called `name`."""
    return f"{name}-{st.session_state.setdefault(f'{name} emptied', 0)}"


def empty(name: str) -> None:
    """Free the uploader's files. It is empty the next time that it is drawn."""
    held, context = st.session_state.get(key(name)) or [], get_script_run_ctx()
    assert context is not None
    for file in held if isinstance(held, list) else [held]:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    st.session_state[f"{name} emptied"] += 1
