"""The lattice view: one word's paths, Viterbi step by step, and a probability to play with."""

import math
from typing import NamedTuple

import streamlit as st

from explorer.engine import ExplorerError
from explorer.engine.text.word_tables import parse_probabilities
from explorer.engine.unigram.lattice import Lattice, Segmentation
from explorer.ui import controls, player, show, state, work
from explorer.ui.models import Model
from explorer.ui.text_parts import say_library_differs
from explorer.ui.unigram import source
from explorer.ui.unigram.source import Part
from explorer.views import paging, tokens
from explorer.views.animation import Animation
from explorer.views.unigram import paths
from explorer.views.unigram.lattice import drawn_edges, edges_within, viterbi_dot, viterbi_key
from explorer.views.unigram.probabilities import Scale, probability
from explorer.views.unigram.viterbi import viterbi_animation

_LISTED = 20
_MOST_TOKENS = 300
_SCALES = {"log": "Logs", "probability": "Probabilities"}


class _Drawing(NamedTuple):
    lattice: Lattice
    animation: Animation
    nbest: list[Segmentation]
    listing: list[str]
    summary: str
    shown: list[int]


def view() -> None:
    model = source.pick()
    inputs = st.container(horizontal=True, vertical_alignment="bottom", key="lattice-inputs")
    with inputs:
        text = source.text_box(model)
    parts = source.parts_of(model, text)
    with inputs:
        part = source.pick_part(parts)
        lattice = work.remember(
            ("lattice", model.key, part.word), lambda: source.word_lattice(model, part.word)
        )
        piece, typed = _edit_controls(model, lattice, part)
        with source.drawing_options():
            default = "probability" if source.table_name() in ("newest", "hug") else "log"
            scale = Scale(controls.switch("unigram.scale", "Write scores as", _SCALES, default) == "log")
    edits = _read_edit(piece, typed)
    edited = source.tokenizer_of(model).with_probabilities(edits) if edits else lattice.tokenizer
    key = (model.key, part, scale, *edits.items())
    drawing = work.remember(
        ("drawing", key),
        lambda: _drawing(Lattice(edited, [part.word]) if edits else lattice, part.window, scale),
    )
    state.tie("unigram.path", part.word)
    rank = state.choice("unigram.path", range(1, len(drawing.nbest) + 1), 1)
    every = source.drawing_every_piece()
    drawn = work.remember(
        ("drawn", key, rank, every),
        lambda: tuple(drawn_edges(drawing.lattice, part.window, drawing.nbest[rank - 1].path, every=every)),
    )
    dot = work.remember(("dot", key, drawn), lambda: viterbi_dot(drawing.lattice, part.window, drawn, scale))

    show.graph(dot, "lattice", f"Every way to split {parts[part]}", with_player=True)
    show.caption(viterbi_key(scale))
    with st.container(horizontal=True, key="lattice-panels"):
        with st.container(key="viterbi-panel"):
            state.tie("unigram.step", part)
            start = 0 if state.predicting() else drawing.animation.last_step
            player.play("unigram.step", drawing.animation, label="Viterbi", start=start, rewinds=True)
        with show.solution("paths"), st.container(gap=None):
            _path_list(drawing, scale, part, list(parts))
    source.say_left_out(len(drawing.shown) - len(drawn))
    if any(lattice.edges[index].id is None for index in drawing.shown):
        with show.settings("unknown"):
            show.note(
                "A dashed box is a character with no piece. It scores 10 below the least likely piece, in "
                "logs, and becomes what is written above it."
            )
    if len(parts) > 1 or any(edge.id is None for edge in lattice.edges):
        with show.settings("tokens"), show.solution("tokens"):
            ids = edited.replay(text).tolist()
            more = paging.ELLIPSIS * (len(ids) > _MOST_TOKENS)
            show.html(
                f"<b>Tokens ({len(ids):,})</b> {tokens.chips(edited.vocabulary, ids[:_MOST_TOKENS])}{more}"
            )
    if not work.remember(("explains", model.key, text), lambda: model.tokenizer.explains(text)):
        say_library_differs()


def _drawing(lattice: Lattice, window: range, scale: Scale) -> _Drawing:
    nbest = paths.listed(lattice, _LISTED)
    return _Drawing(
        lattice,
        viterbi_animation(lattice, window, scale),
        nbest,
        paths.nbest_rows(nbest, scale),
        paths.summary(lattice) + paths.nbest_heading(scale),
        edges_within(lattice, window),
    )


def _path_list(drawing: _Drawing, scale: Scale, part: Part, parts: list[Part]) -> None:
    show.html(drawing.summary)
    rank = controls.rows("unigram.path", "Path to highlight", drawing.listing, "path-list")
    path = drawing.nbest[rank - 1]
    show.html(paths.chosen_path(path, rank, drawing.shown, scale))
    position = paths.parting(path, drawing.nbest[0])
    if rank > 1 and position not in part.window:
        there = next(other.key for other in parts if other.word == part.word and position in other.window)
        controls.button(
            "Go to where it differs", type="tertiary", on_click=state.put, args=("unigram.window", there)
        )


def _edit_controls(model: Model, lattice: Lattice, part: Part) -> tuple[str | None, str]:
    """The piece to edit, and what was typed as its probability."""
    edges = [lattice.edges[index] for index in edges_within(lattice, part.window)]
    known = sorted((edge for edge in edges if edge.id is not None), key=lambda edge: edge.start - edge.end)
    by_piece = {edge.piece: edge for edge in known}
    if not by_piece:
        return None, ""
    wording = "P({}) =" if state.projecting() else "{}"  # a projector has no room for the labels
    options = {piece: wording.format(tokens.visible(piece)) for piece in by_piece}
    piece = controls.select(
        "unigram.piece", "Edit a piece", options, label_visibility=source.labels(), width=170
    )
    edge, label = by_piece[piece], "Its probability"
    state.tie("unigram.probability", (piece, float(edge.score)))  # an edit must not outlive what it replaced
    if not state.predicting():
        tip = work.remember(("tip", model.key, part.word, piece), lambda: lattice.tipping_point(edge.id or 0))
        label += "" if tip is None else f" (flips at {probability(tip)})"
    typed = controls.text(
        "unigram.probability",
        label,
        "",
        30,
        placeholder=f"{math.exp(edge.score):.3g}",
        label_visibility=source.labels(),
        width=230,
    )
    if typed:
        state.put("unigram.piece", piece)
    return piece, typed.strip()


def _read_edit(piece: str | None, typed: str) -> dict[str, float]:
    if not piece or not typed:
        return {}
    try:
        return {piece: max(parse_probabilities(f"piece {typed}")["piece"], 1e-300)}
    except (ExplorerError, KeyError):
        show.note(
            "The edit is not applied: a probability is above 0 and at most 1, such as 0.05, 5% or 1/20."
        )
        return {}
