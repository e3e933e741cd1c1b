"""The sidebar's tokenizer section: pick one, set its training, or open a real one."""

from typing import NoReturn

import streamlit as st

from explorer.engine import ExplorerError, formats
from explorer.engine.limits import LIMITS
from explorer.engine.settings import ALGORITHMS
from explorer.engine.wording import distinct_names
from explorer.ui import controls, layout, models, options, show, state, uploads, work
from explorer.ui.snapshots import MOST_MODEL_FILES

_ON_THE_CORPUS = ("trained:", "sentencepiece:")


def pick(name: str, algorithm: str | None = None) -> models.Model:
    """Put the picker for the value `name` in the sidebar, and return its model. None allows any algorithm."""
    with layout.model_section():
        reference = choose(name, "Tokenizer", algorithm)
        if reference.startswith(_ON_THE_CORPUS):
            options.size_control()
            options.panel(models.catalogue()[reference].algorithm)
    opener(name, algorithm)
    model = models.get(reference)
    _describe(model)
    return model


def choose(name: str, label: str, algorithm: str | None) -> str:
    """The list alone. WordPiece under one particular rule is on it only when a link has named it."""
    catalogue = models.catalogue()
    chosen = state.choice(name, catalogue, "")
    labels = {
        reference: entry.label
        for reference, entry in catalogue.items()
        if algorithm in (None, entry.algorithm)
        and (reference == chosen or not reference.startswith("trained:wordpiece:"))
    }
    return controls.select(name, label, labels)


def _describe(model: models.Model) -> None:
    source = f" on {state.corpus_label()}" if model.reference.startswith(_ON_THE_CORPUS) else ""
    layout.subtitle(f"{model.label}{source} · {model.tokenizer.vocab_size:,} tokens in the vocabulary")
    if model.run and model.run.stop_reason:
        with layout.model_section():
            show.note(model.run.stop_reason)


def opener(name: str | None = None, algorithm: str | None = None) -> None:
    """Open a tokenizer from the Hub or a file. It joins every picker, and becomes the value `name`."""
    with layout.model_section():
        section = show.folded("Open another tokenizer", "opener")
    if not section:
        return
    with section:
        with st.form("hub", border=False):
            hub_name = st.text_input(
                "From the Hugging Face Hub", max_chars=200, placeholder="owner/model"
            ).strip()
            if st.form_submit_button("Open") and hub_name:
                st.session_state["opening"] = hub_name  # kept, since a rerun may interrupt the download
        upload = st.file_uploader(
            "From tokenizer.json, .model or vocab.txt",
            key=uploads.key("model-file"),
            max_upload_size=max(LIMITS.model_bytes // 10**6, 1),
        )
        try:
            reference = _open_file(upload.name, upload.getvalue()) if upload else _open_hub()
        except state.Halt:  # cancelled, which need not hide the page
            return
        except ExplorerError as problem:
            _finish(str(problem))
        if reference:
            found = models.catalogue()[reference].algorithm
            state.put(f"{found}.model", reference)
            if name and algorithm in (None, found):
                state.put(name, reference)
            elif name:
                st.session_state["opened_elsewhere"] = ALGORITHMS[found]
            _finish(None)
        if message := st.session_state.get("opening_problem"):
            show.error(message)
        if elsewhere := st.session_state.pop("opened_elsewhere", None):
            show.notice(f"That is a {elsewhere} tokenizer. It is now open on the {elsewhere} page.")


def _finish(problem: str | None) -> NoReturn:
    """Forget the request, so that no rerun opens a bad file or asks the Hub again."""
    st.session_state.pop("opening", None)
    st.session_state["opening_problem"] = problem
    uploads.empty("model-file")  # empties the uploader
    st.rerun()


def _open_hub() -> str | None:
    name = st.session_state.get("opening")
    if not name:
        return None
    algorithm = models.from_hub(name).algorithm
    state.put("hub_models", models.hub_names() | {name: algorithm})
    return f"hub:{name}"


def _open_file(name: str, data: bytes) -> str:
    files = state.visit().model_files
    if known := next((each for each, content in files.items() if content == data), None):
        return f"upload:{known}"
    if len(files) >= MOST_MODEL_FILES:
        raise ExplorerError(
            f"{MOST_MODEL_FILES} model files are open, which is the most. Use a new tab for more."
        )
    work.run(
        ("upload", hash(data)), "Opening the file", lambda _: formats.open_model(name, data), size=len(data)
    )
    free = distinct_names([*files, name])[-1]  # most files are called tokenizer.json
    files[free] = data
    return f"upload:{free}"
