"""The sidebar's corpus section. A file that cannot be read is listed with the reason, and changes nothing."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from explorer.engine import Ambiguous, Corpus, ExplorerError
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import Document, valid_utf8
from explorer.engine.text.reading.options import WHOLE_FILE
from explorer.engine.text.reading.summary import reading_summary
from explorer.engine.text.word_tables import left_out_note, parse_counts
from explorer.samples import DEFAULT_SAMPLE
from explorer.ui import controls, files, show, state, uploads
from explorer.ui.files import READING_CONTROLS, File, Outcome
from explorer.ui.visit import TEST_TEXT

_KINDS = {"text": "Running text", "counts": "Word counts"}
_ENCODINGS = (
    "utf-8 utf-16 cp1252 cp1250 cp1251 koi8-r cp1253 cp1256 gb18030 big5 cp932 euc-jp cp949 mac-roman"
)
_CHOICES = {
    "kind": _KINDS,
    "encoding": {encoding: encoding for encoding in _ENCODINGS.split()},
    "lines": {"lines": "Each line is a text"},
}
_LINES_HELP = (
    "The first word of a text gets the space marker ▁, in training as in encoding. "
    "Choose lines for a file with one sentence on each line."
)
_PASTED, _PASTED_NOTE = "tab.pasted", "tab.pasted-note"
_TOO_LONG = "This box holds at most {:,} characters. Upload a longer text as a file."


def picker(page: str) -> None:
    default = state.visit().default_corpus = _default_on(page)
    labels = {name: state.label_of(name) for name in state.corpus_names()}
    in_use = controls.select("corpus", "Corpus", labels, default, store=state.choose_corpus)
    if not state.is_set("corpus") and (state.peek("vocab_size") or state.peek(TEST_TEXT)):
        state.put("corpus", in_use)  # those were chosen for this corpus, so other views must keep it


def _default_on(page: str) -> str:
    """The usual sample is English, so it cannot show which languages pay more. A small host has another."""
    compares_languages = page == "compare" and state.peek("compare.view") == "languages"
    return "languages" if compares_languages and DEFAULT_SAMPLE == "mixed" else DEFAULT_SAMPLE


def file_list(name: str, *, preview: bool = True, under_name: Callable[[File], None] | None = None) -> None:
    """The files of a list that is read as a corpus, each with the way that it was read or its question."""
    readable = []
    for file, outcome in state.visit().files_in(name).readings():
        uploads.row(
            name, file, files.worded(outcome) if isinstance(outcome, ExplorerError) else None, under_name
        )
        if file.data is None or file.options.get("already_read"):
            continue
        if isinstance(outcome, list):
            show.note(reading_summary(outcome, named=not outcome[0].name.startswith(file.name)))
        for option in _in_view(file, outcome):
            _ask(name, file, option, outcome)
        readable.append((file, outcome))
    if (
        preview
        and readable
        and (section := controls.folded("Preview and reading options", f"how-read-{name}"))
    ):
        with section:
            for file, outcome in readable:
                _preview_and_options(name, file, outcome)


def _in_view(file: File, outcome: Outcome) -> list[str]:
    """The option that is being asked for. Fields stay in view once chosen, since the visitor may add more."""
    asked = [outcome.option] if isinstance(outcome, Ambiguous) else []
    return list(dict.fromkeys([*["column"] * bool(file.answer("column")), *asked]))


def _preview_and_options(name: str, file: File, outcome: Outcome) -> None:
    show.note(file.name)
    options = [option for option in READING_CONTROLS if option not in _in_view(file, outcome)]
    if isinstance(outcome, list):
        st.code(outcome[0].preview(300), language=None, wrap_lines=True, height=110)
        applies = {
            "encoding": any(document.encoding for document in outcome),
            "lines": any(document.counts is None for document in outcome),
        }
        options = [option for option in options if applies.get(option, True) or file.answer(option)]
    for option in options:
        _ask(name, file, option, outcome)


def _ask(name: str, file: File, option: str, outcome: Outcome) -> None:
    """A file's answers are kept with the file. No answer leaves the matter to the reader."""
    key, label = f"{option}-{file.id}", READING_CONTROLS[option]
    store = partial(_answer, name, file, option)
    is_asked = isinstance(outcome, Ambiguous) and outcome.option == option
    if option == "column":
        offered, chosen = _fields(outcome)
        chosen = file.answer(option) or chosen
        if choices := list(dict.fromkeys([*offered, *chosen])):
            controls.pick_many(key, label, choices, chosen, store, placeholder="Choose", select_all=False)
        return
    unset = "As in the file" if option == "lines" else "Choose" if is_asked else "As detected"
    options, answer = {"": unset, **_CHOICES[option]}, "".join(file.answer(option)[:1])
    options.setdefault(answer, answer)
    help = _LINES_HELP if option == "lines" else None
    controls.pick(key, label, options, answer, store, accept_new_options=option == "encoding", help=help)


def _fields(outcome: Outcome) -> tuple[list[str], list[str]]:
    """Those that the file offers, and those that were read."""
    if isinstance(outcome, list):
        read = dict.fromkeys(field for document in outcome for field in document.reading.fields)
        return [field for document in outcome for field in document.columns], list(read)
    return outcome.choices if isinstance(outcome, Ambiguous) and outcome.option == "column" else [], []


def _answer(name: str, file: File, option: str, answer: str | list[str]) -> None:
    if isinstance(answer, list) and WHOLE_FILE in answer:  # it goes with no field, so the later choice wins
        fields = [each for each in answer if each != WHOLE_FILE]
        answer = [WHOLE_FILE] if fields == _fields(file.read())[1] else fields or [WHOLE_FILE]
    state.visit().set_option(name, file.id, option, answer or None)


def paste_box() -> None:
    if not (section := controls.folded("Paste text or word counts", "paste")):
        return
    with section:
        controls.text_area(
            _PASTED,
            "Text, or a word and its count on each line",
            placeholder="low 5\nlower 2\nnewest 6\nwidest 3",
            too_long=_TOO_LONG,
        )
        with st.container(horizontal=True):
            controls.button("Use as text", on_click=_use_pasted, args=(False,))
            controls.button("Use as counts", on_click=_use_pasted, args=(True,))
        if refusal := state.visit().refusals.get(files.PASTED):
            show.error(refusal)
        elif state.corpus_name() == files.PASTED and (note := state.peek(_PASTED_NOTE)):
            show.notice(str(note))


def _use_pasted(as_counts: bool) -> None:
    visit, text = state.visit(), str(state.peek(_PASTED) or "")
    try:
        if not text.strip():
            raise ExplorerError("The box is empty. Type or paste something first.")
        if len(text) > LIMITS.text_characters:
            raise ExplorerError(_TOO_LONG.format(LIMITS.text_characters))
        if as_counts:
            document = Document("Typed counts", counts=parse_counts(text))
        else:
            document = Document("Pasted text", valid_utf8(text))
        visit.set_corpus(files.PASTED, Corpus([document]))
        visit.bring(files.PASTED)
        state.put(_PASTED_NOTE, left_out_note(text) if as_counts else "")
        visit.refusals.pop(files.PASTED, None)
    except ExplorerError as problem:
        visit.refusals[files.PASTED] = str(problem)
