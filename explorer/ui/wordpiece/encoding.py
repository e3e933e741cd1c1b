"""WordPiece encoding: longest match, against the model's vocabulary or a typed one."""

import streamlit as st

from explorer.engine import MergeRun, Tokenizer, WordPieceTokenizer
from explorer.engine.metrics.words import commonest
from explorer.ui import controls, layout, player, show, state, work
from explorer.ui.models import Model
from explorer.ui.text_parts import part_to_show
from explorer.views.merging.longest_match import (
    against_replay,
    match_animation_and_highlight,
    vocabulary_line,
)

_LONGEST_VOCABULARY = 5_000
_WORDS_SEARCHED = 3_000
_EXAMPLES = 5
_PIECES_SHOWN = 24
_PICTURES = {"match": "Longest match", "replay": "Against the merges"}


def view(model: Model) -> None:
    typed = state.text("wordpiece.pieces", "", _LONGEST_VOCABULARY)
    # A comma after a piece is a separator; a comma alone is a piece.
    pieces = [piece if piece in (",", "##,") else piece.removesuffix(",") for piece in typed.split()]
    splitter = None if state.flag("wordpiece.spaces_only") else model.tokenizer.splitter
    tokenizer = WordPieceTokenizer.from_pieces(pieces, splitter) if pieces else model.tokenizer
    assert isinstance(tokenizer, WordPieceTokenizer)
    run = model.run if isinstance(model.run, MergeRun) and not pieces else None
    picture = layout.picture("wordpiece.match.picture", _PICTURES) if run and state.projecting() else None

    line, main = st.container(horizontal=True, key="text-to-encode"), st.container()
    _own_vocabulary()  # before anything that can end the page
    with line:
        text = controls.sentence("Text to encode")
        words = part_to_show("wordpiece.window", tokenizer, text)
    with main:
        if run and picture == "replay":
            _against_replay(model, run, words)
            return
        if pieces:
            show.html(vocabulary_line(tokenizer, _PIECES_SHOWN))
        animation, highlight = work.remember(
            ("match", model.key, typed, tuple(words)), lambda: match_animation_and_highlight(tokenizer, words)
        )
        state.tie("wordpiece.match.step", words)
        start = 0 if state.predicting() else highlight
        player.play(
            "wordpiece.match.step", animation, label="Longest-match encoding", start=start, rewinds=True
        )
    if run and not picture:
        with show.solution("replay"):
            _against_replay(model, run, words)


def _own_vocabulary() -> None:
    with show.settings("own-vocabulary"):
        section = controls.folded("Type your own vocabulary", "own-vocabulary")
    if section:
        with section, st.container(horizontal=True, vertical_alignment="bottom"):
            controls.text(
                "wordpiece.pieces",
                "Your own vocabulary",
                longest=_LONGEST_VOCABULARY,
                placeholder="e.g. new ##est ##e ##s ##t",
            )
            controls.toggle(
                "wordpiece.spaces_only",
                "Split at spaces only",
                help="Otherwise the text is normalised and cut into words as the chosen tokenizer does it.",
            )


def _against_replay(model: Model, run: MergeRun, words: list[str]) -> None:
    st.header("Longest match is not a replay of the merges", anchor=False)
    replayer = work.remember(("replayer", model.key), lambda: run.replayer_at(run.steps))
    most = _EXAMPLES if state.projecting() else None
    table = against_replay(run.tokenizer, replayer, list(dict.fromkeys(words)), most)
    if not table:
        table = work.remember(("differing", model.key), lambda: _in_the_corpus(run, replayer))
        show.note(
            "Both ways agree on your text. They differ on these words of the corpus:"
            if table
            else "Both ways agree on your text, and on the common words of this corpus."
        )
    if table:
        show.picture(table, "differences", "Longest match against a replay of the merges")


def _in_the_corpus(run: MergeRun, replayer: Tokenizer) -> str:
    common = commonest(run.corpus.words, run.corpus.counts, _WORDS_SEARCHED)
    return against_replay(run.tokenizer, replayer, common, _EXAMPLES)
