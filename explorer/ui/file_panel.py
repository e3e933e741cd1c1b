"""The sidebar's one box for files, and under it each file with what it was taken for."""

from functools import partial

import streamlit as st

from explorer.engine import formats
from explorer.engine.formats.detection import could_be_model, is_companion
from explorer.engine.limits import LIMITS
from explorer.engine.settings import ALGORITHMS
from explorer.engine.wording import listed
from explorer.ui import controls, corpus_panel, dropped_files, files, model_files, show, state, uploads
from explorer.ui.files import File
from explorer.ui.model_folder import WEIGHTS

_HINT = f"A corpus of up to {LIMITS.corpus_bytes / 1e6:g}\N{NO-BREAK SPACE}MB, a tokenizer or a session file."
_CORPUS_SUFFIXES = (".txt", ".json", ".zip")  # those that a tokenizer's files share with a corpus's


def panel() -> None:
    visit = state.visit()
    with st.container(key="corpus-files", gap="xsmall"):
        uploads.box(
            files.DROPPED,
            "Drop or choose any file",
            _HINT,
            largest_file=max(LIMITS.corpus_bytes, LIMITS.model_bytes),
            lists=(files.UPLOADED, files.NEW_MODEL, files.MODELS),
            unsent=WEIGHTS,
        )
        if names := dropped_files.left_out():
            show.note(f"Left out {listed(names)}.")
        if name := dropped_files.opened_session():
            show.note(f"Opened {name} as a session.")
        for file in visit.files_in(files.NEW_MODEL):
            _waiting_tokenizer(file)
        for file in visit.files_in(files.MODELS):
            _tokenizer(file)
        corpus_panel.file_list(files.UPLOADED, under_name=_taken_as_corpus)


def _taken_as_corpus(file: File) -> None:
    is_either = file.data is not None and could_be_model(file.name, file.data)
    kind = "Corpus" if file in state.visit().files_in(files.UPLOADED).usable() else "Corpus, not read"
    _taken_as(files.UPLOADED, file, kind, "Use as tokenizer" * is_either)


def _tokenizer(file: File) -> None:
    uploads.row(files.MODELS, file)
    kind = f"{ALGORITHMS.get(str(file.options.get('algorithm')), 'A')} tokenizer"
    if companions := file.answer("joined"):
        kind += f", with {', '.join(companions)}"
    _taken_as_tokenizer(files.MODELS, file, kind)


def _waiting_tokenizer(file: File) -> None:
    visit, problem = state.visit(), file.options.get("problem")
    uploads.row(files.NEW_MODEL, file)
    _taken_as_tokenizer(files.NEW_MODEL, file, "Tokenizer, not open")
    if file.options.get("needs_pattern"):
        _ask_for_pattern(file)
    elif problem:
        show.error(problem)
    elif half := model_files.lacks(visit, file):
        show.notice(f"Now choose {half}, which goes with it.")
    elif all(is_companion(other.name) for other in visit.files_in(files.NEW_MODEL)):
        show.notice("Now choose the tokenizer's own file, such as tokenizer.json, which goes with it.")


def _ask_for_pattern(file: File) -> None:
    pattern = next(iter(file.answer("pattern")), "")
    if pattern:
        show.error(file.options.get("problem"))
    else:
        show.notice("A rank file does not say how text is cut into words, and this is not a well-known one.")
    options = {"": "Choose, or paste a regex"} | {name: name for name in (*formats.PATTERNS, pattern) if name}
    store = partial(model_files.set_pattern, state.visit(), file)
    controls.pick(f"pattern-{file.id}", "Its pattern", options, pattern, store, accept_new_options=True)


def _taken_as_tokenizer(name: str, file: File, kind: str) -> None:
    is_either = file.data is not None and "joined" not in file.options
    is_either = is_either and any(suffix in file.name.lower() for suffix in _CORPUS_SUFFIXES)
    _taken_as(name, file, kind, "Use as corpus" * is_either)


def _taken_as(name: str, file: File, kind: str, correction: str) -> None:
    with st.container(key=f"taken-as-{file.id}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.note(kind)
        if correction:
            key, move = f"move-{name}-{file.id}", dropped_files.move
            controls.button(correction, key, on_click=move, args=(file, name), type="tertiary")
