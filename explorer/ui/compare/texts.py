"""The Text view: the visitor's text side by side, or one of the probes, which are awkward texts."""

import streamlit as st

from explorer.engine.metrics.ranking import Entry
from explorer.ui import controls, show, state
from explorer.ui.compare import why
from explorer.ui.compare.lineup import Lineup
from explorer.ui.compare.scores import warn_if_unsplit
from explorer.views.compare import aligned
from explorer.views.compare.probes import PROBES, SHREDDED, probe_table, shredded_table, shredded_texts

_TEXT, _LINES = "compare.text", "compare.lines"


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
        # A slide has no room for baselines.
        entries = lineup.subword if state.projecting() else lineup.entries
        show.picture(aligned.side_by_side(entries, text, asked), "side-by-side")
        if not state.projecting():
            show.note(aligned.KEY)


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
            show.picture(shredded_table(entries, [scores[entry.key] for entry in entries], asked), "probes")


def _has_lines() -> bool:
    return state.flag(_LINES, state.is_set(_TEXT))
