"""The Share dialog, and opening what it gave. Nothing is stored on the server."""

import json
from collections.abc import Callable

import streamlit as st

from explorer.engine import ExplorerError, formats
from explorer.ui import layout, show, snapshots, state, uploads
from explorer.ui.snapshots import Snapshot

_LONGEST_QR = 600  # characters; a denser code will not scan from across a room


def open_link() -> None:
    """Apply the link that this session began with. It also keeps projector mode in the address."""
    query = st.query_params
    if "link_opened" not in st.session_state:
        st.session_state["link_opened"] = True
        if "s" in query or "v" in query:
            _restore(lambda: snapshots.from_query(query.to_dict()))
        if "projector" in query:
            state.put("projector", query["projector"] not in ("0", "false"))
    if state.projecting() and query.get("projector") != "1":
        query["projector"] = "1"
    elif not state.projecting() and "projector" in query:
        del query["projector"]


def session_opener() -> None:
    if not (section := show.folded("Open a session file", "session-opener")):
        return
    with section:
        file = st.file_uploader(
            "Session file",
            key=uploads.key("session-file"),
            label_visibility="collapsed",
            max_upload_size=snapshots.LARGEST_FILE // 10**6 + 1,
        )
    if file:
        uploads.empty("session-file")
        snapshot = _restore(lambda: snapshots.from_file(file.getvalue()))
        if snapshot and snapshot.page in layout.PAGES:
            layout.go_to(snapshot.page, {})
        st.rerun()


def report_problem() -> None:
    if problem := st.session_state.pop("restore_problem", None):
        show.error(problem)


@st.dialog("Share this view")
def dialog(page: str) -> None:
    snapshot = _take(page)
    query = snapshots.to_query(snapshot)
    if query:
        root = (st.context.url or "").rstrip("/").removesuffix(f"/{page}")
        link = f"{root}/{'' if page == 'start' else page}?{query}"
        st.code(link, language=None, wrap_lines=len(link) <= _LONGEST_QR)
        st.write(
            "**This link contains your own corpus** and the text typed on this page. "
            "Anyone who has it can read them."
            if snapshot.corpus
            else "The link contains the settings, the step and **any text typed on this page**."
        )
        if len(link) <= _LONGEST_QR:
            import segno

            code = segno.make(link, error="l", micro=False).png_data_uri(scale=6)
            show.html(f"<img class='qr' alt='The link as a QR code' src='{code}'>")
    else:
        st.write(
            "This view holds too much for a link. Send the session file instead: it **contains your text** "
            "and any model file in use, and opens from the sidebar."
        )
    show.download(
        "Session file",
        lambda: snapshots.to_file(snapshot),
        "tokenizer-explorer-session.json.gz",
        type="secondary",
    )


def _take(page: str) -> Snapshot:
    """Only what the page on screen uses, so that text typed elsewhere stays private."""
    visit = state.visit()
    values = {name: value for name, value in visit.values.items() if name in visit.used}
    if values.get("corpus") == state.OWN and state.CORPUS_TEXT not in visit.used:
        del values["corpus"]
    mentioned = json.dumps(values)
    files = {
        name: data for name, data in visit.model_files.items() if json.dumps(f"upload:{name}") in mentioned
    }
    return Snapshot(page, values, visit.own_corpus if values.get("corpus") == state.OWN else None, files)


def _restore(read: Callable[[], Snapshot]) -> Snapshot | None:
    try:
        snapshot = read()
        for name, data in snapshot.model_files.items():
            formats.open_model(name, data)
    except ExplorerError as problem:
        st.session_state["restore_problem"] = str(problem)
        return None
    visit = state.visit()
    visit.values = dict(snapshot.values)
    visit.own_corpus = snapshot.corpus or visit.own_corpus
    visit.model_files = dict(
        [*(visit.model_files | snapshot.model_files).items()][-snapshots.MOST_MODEL_FILES :]
    )
    return snapshot
