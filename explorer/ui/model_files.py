"""From a visitor's files to tokenizers in the pickers. A file that cannot be opened yet is in NEW_MODEL."""

from collections.abc import Sequence
from dataclasses import replace

from explorer.engine import ExplorerError, Tokenizer, formats
from explorer.engine.formats.config import CONFIG_FILES
from explorer.engine.formats.detection import (
    MODEL_FILES,
    check_model_size,
    is_companion,
    merges_for,
    other_half,
)
from explorer.engine.text.reading.files import is_packed
from explorer.engine.wording import distinct_names
from explorer.ui import files, models
from explorer.ui.files import File, FileList
from explorer.ui.snapshots import MOST_MODEL_FILES
from explorer.ui.visit import Visit


class OpeningCancelled(ExplorerError):
    pass


class _NoPlace(ExplorerError):
    """The list of tokenizer files is full."""


def tokenizer_in(file: File) -> Tokenizer:
    check_model_size(file.name, file.size)
    cancelled = OpeningCancelled("Opening this file was cancelled. Choose it again, or remove it.")
    return models.from_file(file, if_cancelled=cancelled)


def queue(visit: Visit, new: Sequence[File]) -> None:
    """A new file takes the place of a waiting one of its name. A companion gives the others another try."""
    waiting = [file for file in visit.files_in(files.NEW_MODEL) if file.name not in {n.name for n in new}]
    if any(is_companion(file.name) for file in new):
        waiting = [_with_options(file, problem=None) for file in waiting]
    visit.lists[files.NEW_MODEL] = FileList(waiting)
    visit.add(files.NEW_MODEL, new)


def set_pattern(visit: Visit, file: File, pattern: str | None) -> None:
    _update(visit, file, pattern=pattern, problem=None)


def lacks(visit: Visit, file: File) -> str | None:
    """The name of the other half of a vocab.json or a merges.txt, unless it is here."""
    half = other_half([file.name])
    return None if half in [other.name for other in visit.files_in(files.NEW_MODEL)] else half


def open_waiting(visit: Visit) -> list[File]:
    """Open those that have all that they need. Returns them as listed in MODELS, the most complete last."""
    waiting, opened, used = visit.files_in(files.NEW_MODEL).files, [], set()
    for file in sorted(waiting, key=_completeness):
        has_place = file.options.get("needs_place") and len(visit.files_in(files.MODELS)) < MOST_MODEL_FILES
        if is_companion(file.name) or lacks(visit, file) or (file.options.get("problem") and not has_place):
            continue
        companions = [other for other in waiting if _goes_with(other, file)]
        try:
            opened.append(_add(visit, _joined(file, companions)))
            used |= {file.id, *(other.id for other in companions)}
        except formats.MissingPattern as problem:
            _update(visit, file, problem=str(problem), needs_pattern=True)
        except ExplorerError as problem:
            _update(visit, file, problem=str(problem), needs_place=isinstance(problem, _NoPlace))
    for id in used:
        visit.remove(files.NEW_MODEL, id)
    return opened


def _completeness(file: File) -> int:
    return -MODEL_FILES.index(file.name) if file.name in MODEL_FILES else -len(MODEL_FILES)


def _goes_with(other: File, file: File) -> bool:
    """A zip brings its own companions."""
    return other.name in (merges_for(file.name), *CONFIG_FILES) and not is_packed(file.data or b"")


def _joined(file: File, companions: Sequence[File]) -> File:
    """Several files, or a file and its pattern, are kept as one zip."""
    pattern = next(iter(file.answer("pattern")), None)
    if not companions and not pattern:
        return replace(file, options={})
    name, data = formats.bundle({each.name: each.content() for each in (file, *companions)}, pattern)
    options = {"joined": [other.name for other in companions]}
    return File(name, data, options, f"{file.id}-{hash(data):x}", len(data))


def _add(visit: Visit, file: File) -> File:
    algorithm, listed = tokenizer_in(file).algorithm, visit.files_in(files.MODELS).files
    if known := next((other for other in listed if other.data == file.data), None):
        return known
    # One that the browser could not keep gets its name back. Most files are called tokenizer.json.
    missing = next((other for other in listed if other.data is None and other.size == file.size), None)
    others = [other for other in listed if other is not missing]
    if len(others) >= MOST_MODEL_FILES:
        raise _NoPlace(f"At most {MOST_MODEL_FILES} tokenizer files can be open. Remove one, and this opens.")
    name = missing.name if missing else distinct_names([*(other.name for other in others), file.name])[-1]
    opened = replace(_with_options(file, algorithm=algorithm), name=name)
    visit.lists[files.MODELS] = FileList([*others, opened])
    return opened


def _update(visit: Visit, file: File, **options: object) -> None:
    visit.lists[files.NEW_MODEL] = FileList(
        _with_options(each, **options) if each.id == file.id else each
        for each in visit.files_in(files.NEW_MODEL)
    )


def _with_options(file: File, **options: object) -> File:
    return replace(file, options=file.options | options)
