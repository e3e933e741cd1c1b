"""The Text view: the visitor's text side by side, or one of the probes, which are awkward texts."""

import math
from collections.abc import Sequence

import streamlit as st

from explorer.engine.metrics.ranking import Entry
from explorer.ui import controls, pager, show, state
from explorer.ui.compare import why
from explorer.ui.compare.lineup import Lineup
from explorer.ui.compare.scores import warn_if_unsplit
from explorer.views.compare import aligned
from explorer.views.compare.probes import PROBES, SHREDDED, probe_table, shredded_table, shredded_texts

_TEXT, _LINES = "compare.text", "compare.lines"
_ROWS_ON_A_SLIDE, _WORDS_ON_A_SLIDE = 10, 3


def view(lineup: Lineup) -> None:
    labels = {"own": "My text"} | {name: label for name, (label, _, _) in PROBES.items()}
    name = controls.switch("compare.example", "Text", labels, label_visibility="collapsed")
    if name == "own":
        _side_by_side(lineup)
    else:
        _probe(lineup, name)


def _side_by_side(lineup: Lineup) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if _has_lines():
            options = {"height": "content", "label_visibility": "collapsed"}
            text = controls.text_area(_TEXT, "Text to split", typed(), aligned.LONGEST_TEXT, **options)
        else:
            text = controls.sentence(label_visibility="collapsed")
        with show.settings("lines", width="content"):
            controls.toggle(_LINES, "Several lines", state.is_set(_TEXT))
    why.listen()
    picture = st.container()
    asked = why.explain(lineup, lambda entry: [text])
    with picture:
        if state.projecting():
            _slide(lineup.subword, text)  # it has no room for baselines
        else:
            show.picture(aligned.side_by_side(lineup.entries, text, asked), "side-by-side")
            show.note(aligned.KEY)


def _slide(entries: Sequence[Entry], text: str) -> None:
    lines, most = aligned.lines(entries, text), max(_ROWS_ON_A_SLIDE // (len(entries) + 1), 1)
    first = most * pager.choose("compare.part", math.ceil(len(lines) / most), text)
    show.picture("".join(lines[first : first + most]), "side-by-side")


def typed() -> str:
    if _has_lines() and state.is_set(_TEXT):
        return state.text(_TEXT, "", aligned.LONGEST_TEXT)
    return controls.current_sentence()


def _probe(lineup: Lineup, name: str) -> None:
    _, lesson, texts = PROBES[name]
    entries, scores = lineup.subword, {}
    if name == SHREDDED:
        warn_if_unsplit(lineup)
        scores = {entry.key: lineup.scoring(entry).run() for entry in entries}

    def texts_of(entry: Entry) -> list[str]:
        return texts or shredded_texts(entry, scores[entry.key])

    why.listen()
    picture = st.container()
    asked = why.explain(lineup, texts_of)
    with picture:
        show.note(lesson)
        if texts:
            show.picture(probe_table(entries, texts, asked), "probes")
        else:
            most = _WORDS_ON_A_SLIDE if state.projecting() else None
            show.picture(
                shredded_table(entries, [scores[entry.key] for entry in entries], asked, most), "probes"
            )


def _has_lines() -> bool:
    return state.flag(_LINES, state.is_set(_TEXT))
