"""Taking each file from the sidebar's box as a corpus, a tokenizer or a session, and correcting that."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from explorer.engine import ExplorerError, formats
from explorer.engine.formats.detection import check_model_size, has_model_name, starts_like_model
from explorer.engine.text.reading.files import is_packed
from explorer.ui import files, jobs, model_files, model_folder, model_opener, open_shared, state
from explorer.ui.files import File
from explorer.ui.visit import Visit

_NOTHING_TO_OPEN = (
    "A folder cannot be read, and a model's weights and settings hold no tokenizer. "
    "Choose the files in the folder, such as tokenizer.json."
)

Changes = dict[str, tuple[Any, Any]]  # by name, a value before and after; None where it was not set


@dataclass
class _Record:
    session_name: str | None = None  # if the latest files held a session file
    left_out: list[str] = field(default_factory=list)  # the names of those of them that were of no use
    changes: dict[str, Changes] = field(default_factory=dict)  # by file id, what putting it to use changed
    lock: threading.Lock = field(default_factory=threading.Lock)  # a stopped run may still be opening a file


def _record() -> _Record:
    return st.session_state.setdefault("dropped", _Record())


def opened_session() -> str | None:
    return _record().session_name


def left_out() -> list[str]:
    return _record().left_out


def take(page: str) -> None:
    """Put each file that has just arrived in its list, and open the tokenizers that are complete."""
    visit, record = state.visit(), _record()
    with record.lock:
        if arrived := visit.files_in(files.DROPPED).files:
            merges = _merges_to_check(visit, page, arrived)
            _sort(visit, record, [file for file in arrived if file not in merges])
            if merges:
                visit.add(files.MERGES, merges)
            visit.lists.pop(files.DROPPED, None)
        for file in model_files.open_waiting(visit):
            with _noting_changes(visit, record, [file]):
                model_opener.choose(visit, f"upload:{file.name}", file.options["algorithm"], page)


def _merges_to_check(visit: Visit, page: str, arrived: Sequence[File]) -> list[File]:
    """On the Check view, merges with no vocabulary are to be checked, and are not half a tokenizer."""
    is_checking = page == "bpe" and visit.choices.values.get("bpe.view") == "check"
    if not is_checking or any(file.name.endswith("vocab.json") for file in arrived):
        return []
    return [file for file in arrived if "merges" in file.name.lower()]


def _sort(visit: Visit, record: _Record, arrived: list[File]) -> None:
    for name in files.UPLOADED, files.NEW_MODEL:
        visit.refusals.pop(name, None)
    # A session goes first, since it replaces the choices that the other files make.
    sessions = [file for file in arrived if open_shared.is_session_file(file)]
    record.session_name = None
    if sessions and open_shared.open_session_file(sessions[-1]):
        record.session_name = sessions[-1].name
    if len(sessions) > 1:
        visit.problem = visit.problem or f"One session can be open at a time. This is {sessions[-1].name}."
    arrived, record.left_out = _useful([file for file in arrived if file not in sessions])
    if record.left_out and not (arrived or sessions):
        visit.refusals[files.UPLOADED] = _NOTHING_TO_OPEN
    tokenizers = [file for file in arrived if _is_tokenizer(visit, file)]
    if texts := [file for file in arrived if file not in tokenizers]:
        with _noting_changes(visit, record, texts):
            visit.add(files.UPLOADED, texts)
    try:
        for file in tokenizers:
            check_model_size(file.name, file.size)
        model_files.queue(visit, tokenizers)
    except ExplorerError as problem:
        visit.refusals[files.NEW_MODEL] = str(problem)


def _useful(arrived: list[File]) -> tuple[list[File], list[str]]:
    """The files to open, and the names of the others."""
    unused = model_folder.left_out([file.name for file in arrived])
    unused |= {file.name for file in arrived if file.data is None and not file.size}  # folders
    config = next((file.data for file in arrived if file.name == "config.json"), None)
    name = model_folder.tokenizer_name(config or b"")
    kept = (file for file in arrived if file.name not in unused)
    return [replace(file, name=name) if file.name == "tokenizer.json" else file for file in kept], sorted(
        unused
    )


def _is_tokenizer(visit: Visit, file: File) -> bool:
    """A tokenizer's name counts even on a damaged file, which would otherwise be trained on as text."""
    corpus = visit.files_in(files.UPLOADED)
    if any(other.name == file.name and other.data is None for other in corpus):
        return False  # the browser could not keep it, and it is being chosen again
    if has_model_name(file.name):
        return True
    try:
        look = partial(starts_like_model, file.name, data := file.content())
        # Listing an archive's members can take much memory.
        if not (jobs.open_apart("Reading this file", look) if is_packed(data) else look()):
            return False
        model_files.tokenizer_in(file)
    except ExplorerError as problem:
        return isinstance(problem, formats.MissingPattern | model_files.OpeningCancelled)
    return True


def move(file: File, source: str) -> None:
    """Take a corpus file as a tokenizer, or the reverse, and give back the choices that it replaced."""
    visit, changes = state.visit(), _record().changes.pop(file.id, {})
    plain, values = replace(file, options={}), dict(visit.choices.values)
    target = files.NEW_MODEL if source == files.UPLOADED else files.UPLOADED
    if not visit.has_room(target, plain):
        return
    visit.remove(source, file.id)
    if "corpus" not in changes or not visit.files_in(files.UPLOADED).usable():  # else others keep it chosen
        for name, (before, after) in changes.items():
            if values.get(name) == after:
                state.forget(name)
                if before is not None:
                    state.put(name, before)
    if target == files.NEW_MODEL:
        model_files.queue(visit, [plain])
    else:
        with _noting_changes(visit, _record(), [plain]):
            visit.add(target, [plain])


@contextmanager
def _noting_changes(visit: Visit, record: _Record, cause: list[File]) -> Iterator[None]:
    before = dict(visit.choices.values)
    yield
    after = visit.choices.values
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    changes = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    record.changes |= {file.id: changes for file in cause}
