"""What the Check view is given: a corpus, a list of merges, and what the course asked for."""

from typing import Any

import streamlit as st

from explorer.engine.checking import MergeList, parse_merges
from explorer.engine.checking.literals import decoded
from explorer.engine.courses import CONVENTIONS
from explorer.engine.limits import LIMITS
from explorer.engine.settings import TIES
from explorer.engine.text.document import valid_utf8
from explorer.engine.text.user_pattern import LONGEST_PATTERN
from explorer.ui import controls, corpus_panel, files, options, show, state, uploads, work
from explorer.ui.files import File
from explorer.ui.visit import MERGES_IN_USE

_PASTED = "tab.check.pasted"
_LONGEST_PASTE = 2_000_000
_LONGEST_SPECIAL = 2_000
_CONVENTIONS = {"": "Find it for me"} | {key: each.label for key, each in CONVENTIONS.items()}
_AS_USUAL = "As in the convention"


def panel(*, with_corpus: bool) -> File | None:
    """Returns the file of merges to check, or None for the example."""
    with show.settings("check-inputs"):
        *corpus, merges, convention = st.columns([5, 5, 3] if with_corpus else [10, 3])
        for column in corpus:
            with column:
                uploads.chooser(files.CHECKED, "Your corpus", "What you trained on.", several=False)
                corpus_panel.file_list(files.CHECKED, preview=False)
        with merges:
            uploads.chooser(files.MERGES, "Your merges", ".txt, .json or .model.", several=False)
            file = _merges_in_use()
        with convention:
            controls.select("check.convention", "Convention", _CONVENTIONS)
        _paste_box()
    return file


def _merges_in_use() -> File | None:
    """A link brings merges of its own, and the visitor's stay at hand."""
    held = {name: listed.files[0] for name in files.MERGE_LISTS if (listed := state.visit().files_in(name))}
    name = state.choice(MERGES_IN_USE, ["", *held], "")
    if name:
        uploads.row(name, held[name])
        state.use(name)
    if name != files.MERGES and files.MERGES in held:
        controls.button("Check my own again", on_click=state.put, args=(MERGES_IN_USE, files.MERGES))
    return held.get(name)


def _paste_box() -> None:
    if section := controls.folded("Or paste your merges", "check-paste"):
        with section:
            placeholder = "[(b' ', b't'), (b'h', b'e'), …]"
            controls.text_area(
                _PASTED, "What print(merges) gives", "", _LONGEST_PASTE, placeholder=placeholder
            )
            controls.button("Check these merges", on_click=_use_pasted, type="primary")


def _use_pasted() -> None:
    data = valid_utf8(str(state.peek(_PASTED) or ""))
    state.visit().add(files.MERGES, [File("Pasted merges", data, size=len(data))])
    state.put("tab.fold.check-paste", False)  # so that the answer is in view


def merges_of(file: File) -> MergeList:
    name, data = file.name, file.content()
    return work.run(
        ("merge list", file.id),
        "Reading the merges",
        lambda _: parse_merges(name, decoded(name, data)),
        size=10 * len(data),  # a byte of merges takes as long as ten of prose
    )


def assignment() -> dict[str, Any]:
    """The options of `check`."""
    special = state.text("check.special_tokens", "", _LONGEST_SPECIAL).split()
    return {
        "convention": state.choice("check.convention", _CONVENTIONS, "") or None,
        "ties": state.choice("check.ties", ["", *TIES], "") or None,
        "pattern": state.text("check.pattern", "", LONGEST_PATTERN) or None,
        "special_tokens": tuple(special) or None,
        "vocab_size": state.number("check.size", 1, LIMITS.vocab_size, None),
    }


def assignment_controls() -> None:
    """Call inside the sidebar."""
    if section := controls.folded("If your course has other rules", "check-rules"):
        with section:
            controls.select("check.ties", "Ties go to", {"": _AS_USUAL} | options.TIE_LABELS)
            controls.text("check.pattern", "Pattern", "", LONGEST_PATTERN, live=False, placeholder=_AS_USUAL)
            controls.text(
                "check.special_tokens",
                "Special tokens",
                "",
                _LONGEST_SPECIAL,
                live=False,
                placeholder=_AS_USUAL,
            )
            about = "If you give it, a list that is too short or too long is wrong."
            controls.number(
                "check.size", "Vocabulary size", 1, LIMITS.vocab_size, None, placeholder="Any", help=about
            )
