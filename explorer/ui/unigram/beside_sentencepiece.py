"""The SentencePiece view: the real library trained on the same corpus, and asked the same questions."""

import math

import streamlit as st

from explorer.engine.formats import SentencePieceLibrary
from explorer.engine.unigram.draws import Sampler
from explorer.ui import controls, layout, models, pager, show, state, work
from explorer.ui.models import Model
from explorer.ui.sampling import settings
from explorer.ui.unigram import source
from explorer.views.unigram import beside_sentencepiece

_LONGEST_TEXT = 200
_SPLIT_ROOM, _PATH_ROOM = 115, 36  # characters, at a projector
_LISTED, _DRAWS = 5, 2_000
_PICTURES = {"models": "Two models", "code": "One model, two programs"}


def view() -> None:
    """A SentencePiece model picked in the sidebar stands in for the one that the library would train."""
    picked = source.pick_tokenizer()
    is_library = isinstance(picked.tokenizer.library, SentencePieceLibrary)
    ours = models.get("trained:unigram")
    theirs = picked if is_library else models.get("sentencepiece:unigram")
    layout.subtitle(
        f"Our Unigram on {state.corpus_label()} ({ours.tokenizer.vocab_size:,} tokens) beside "
        f"{theirs.label} ({theirs.tokenizer.vocab_size:,} tokens)"
    )
    if layout.picture("unigram.picture", _PICTURES) == "models":
        _two_models(ours, theirs)
    else:
        _two_programs(theirs, source.default_word(picked))


def _two_models(ours: Model, theirs: Model) -> None:
    text = _text(theirs, state.default_sentence())
    both = source.tokenizer_of(ours), source.tokenizer_of(theirs)
    show.picture(
        beside_sentencepiece.splits_html(*both, text, pager.for_rows("unigram.part", text, _SPLIT_ROOM)),
        "both-splits",
        "One text under both Unigram models",
    )
    overlap = work.remember(("overlap", ours.key, theirs.key), lambda: beside_sentencepiece.Overlap.of(*both))
    picture = work.remember(
        ("overlap picture", ours.key, theirs.key), lambda: beside_sentencepiece.overlap_html(overlap, both[1])
    )
    show.picture(picture, "overlap", "The pieces of both Unigram models")
    with show.settings("reference-details"):
        with st.container(horizontal=True):
            values = {"unigram.model": theirs.reference, "unigram.table": "model"}
            if st.button("Open SentencePiece's model in the lattice"):
                layout.go_to("unigram", values | {"unigram.view": "lattice"})
            if st.button("Sample from it"):
                layout.go_to("sampling", values)
        if section := controls.folded("Every piece and its score", "both-vocabularies"):
            with section:
                show.note(
                    "The library's scores are not quite log probabilities, and need not sum to 1. "
                    f"{both[1].note or ''}"
                )
                columns = work.remember(("overlap table", ours.key, theirs.key), overlap.columns)
                show.table(columns, "vocabularies", "The pieces of both vocabularies", placeholder="–")


def _two_programs(theirs: Model, example: str) -> None:
    show.html(
        "<p><b>Both columns use SentencePiece's model.</b> This checks our Viterbi and our sampling against "
        "the library's. Our own model may split the text differently.</p>"
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        text = _text(theirs, example)
        with st.container(key="alpha", gap=None):
            alpha = settings.alpha_slider()
    room = _PATH_ROOM if state.projecting() else math.inf
    show.html(
        work.remember(("answers", theirs.key, text, alpha, room), lambda: _answers(theirs, text, alpha, room))
    )
    with show.settings("reference-details"):
        show.note(
            f"Each side draws {_DRAWS:,} times. The library's draws cannot be seeded, so they change from "
            "visit to visit."
        )


def _text(model: Model, default: str) -> str:
    text = controls.text(
        "unigram.text", "Word or sentence", default, _LONGEST_TEXT, label_visibility=source.labels()
    )
    source.words_of(model, text)
    return text


def _answers(model: Model, text: str, alpha: float, room: float) -> str:
    library = model.tokenizer.library
    assert isinstance(library, SentencePieceLibrary)
    return beside_sentencepiece.answers_html(
        Sampler(source.tokenizer_of(model).lattice(text), alpha),
        library.pieces(text),
        library.nbest(text, _LISTED),
        library.sample(text, _DRAWS, alpha),
        seed=0,
        room=room,
    )
