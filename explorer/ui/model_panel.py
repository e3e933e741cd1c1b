"""The sidebar's tokenizer section: pick one, set its training, or open a real one."""

import streamlit as st

from explorer.engine import ExplorerError, formats
from explorer.engine.limits import LIMITS
from explorer.engine.settings import ALGORITHMS
from explorer.ui import controls, layout, models, options, show, state, work
from explorer.ui.snapshots import MOST_MODEL_FILES


def pick(name: str, algorithm: str | None = None) -> models.Model:
    """Put the picker for the value `name` in the sidebar, and return its model. None allows any algorithm."""
    with layout.model_section():
        listed = {
            reference: entry
            for reference, entry in models.catalogue().items()
            if algorithm in (None, entry.algorithm) and not reference.startswith("trained:wordpiece:")
        }
        reference = controls.select(name, "Tokenizer", {key: entry.label for key, entry in listed.items()})
        if reference.startswith(("trained:", "sentencepiece:")):
            options.size_control()
            options.panel(listed[reference].algorithm)
    opener(name, algorithm)
    model = models.get(reference)
    describe(model)
    return model


def describe(model: models.Model) -> None:
    source = (
        f" on {state.corpus_label()}" if model.reference.startswith(("trained:", "sentencepiece:")) else ""
    )
    layout.subtitle(f"{model.label}{source} · {model.tokenizer.vocab_size:,} tokens")
    if model.run and model.run.stop_reason:
        with layout.model_section():
            show.note(model.run.stop_reason)


def opener(name: str | None = None, algorithm: str | None = None) -> None:
    """Open a tokenizer from the Hub or a file. It joins every picker, and becomes the value `name`."""
    with layout.model_section():
        section = st.expander("Open another tokenizer", key="opener", on_change="rerun")
    if not section.open:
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
            key=f"model-file-{st.session_state.setdefault('model_uploads', 0)}",
            max_upload_size=max(LIMITS.model_bytes // 10**6, 1),
        )
        try:
            reference = _open_hub() or (upload and _open_file(upload.name, upload.getvalue()))
        except ExplorerError as problem:
            st.session_state.pop("opening", None)
            show.error(problem)
            return
        if reference:
            found = models.catalogue()[reference].algorithm
            state.put(f"{found}.model", reference)
            if name and algorithm in (None, found):
                state.put(name, reference)
            else:
                st.toast(f"Opened a {ALGORITHMS[found]} tokenizer. It is now in the lists that take one.")
            st.rerun()


def _open_hub() -> str | None:
    name = st.session_state.get("opening")
    if not name:
        return None
    algorithm = models.from_hub(name).algorithm
    del st.session_state["opening"]
    state.put("hub_models", models.hub_names() | {name: algorithm})
    return f"hub:{name}"


def _open_file(name: str, data: bytes) -> str:
    work.remember(("upload", hash(data)), lambda: formats.open_model(name, data))
    files = state.visit().model_files
    if len(files) >= MOST_MODEL_FILES:
        raise ExplorerError(
            f"{MOST_MODEL_FILES} model files are open, which is the most. Use a new tab for more."
        )
    if files.get(name, data) != data:  # most files are called tokenizer.json
        name = f"{len(files) + 1} {name}"
    files[name] = data
    st.session_state["model_uploads"] += 1
    return f"upload:{name}"
