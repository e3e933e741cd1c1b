"""Why this token? Its merge tree, its longest-match trace or its lattice."""

import math
from html import escape
from typing import Any

import streamlit as st

from explorer.engine import BPETokenizer, MergeRun, Tokenizer, UnigramTokenizer, WordPieceTokenizer
from explorer.engine.inspection.missing_tokens import UnmergedPairs
from explorer.engine.inspection.stages import Stages
from explorer.ui import cost, layout, show, state, work
from explorer.ui.models import Model
from explorer.views import tokens
from explorer.views.inspect import rarity, why
from explorer.views.merging.longest_match import attempts_html
from explorer.views.merging.merge_tree import groups_that_fit, merge_tree_dot
from explorer.views.unigram.lattice import WINDOW, lattice_dot

_LONGEST_WORD = 60  # characters; only this much of a longer word is replayed
_LONGEST_REPLAY = 600
_TREE_ROOM, _PATH_ROOM = (900, 280), 55  # at a projector, in pixels and in characters
_LONGEST_SEARCH, _MOST_SEARCHES = 300, 40  # longest match needs its whole word, and a row for each token


def draw(model: Model, stages: Stages, index: int, allow_special: bool, *, picture: bool = True) -> None:
    tokenizer, id = model.tokenizer, stages.ids[index]
    if stages.word_of[index] in stages.disputed:
        show.notice(
            "This token cannot be explained. It comes from the tokenizer's own library, and replaying "
            "its model here splits the word differently."
        )
        return
    whole, vocabulary = stages.words[stages.word_of[index]], tokenizer.vocabulary
    spelled = (
        allow_special and vocabulary.kind(id) in ("special", "unknown") and whole == vocabulary.pieces[id]
    )
    with st.container(horizontal=True, vertical_alignment="center", key="why-heading"):
        reason = why.reason(tokenizer, id, spelled=spelled)
        show.html(f"<div class='why'><h2>Why {tokens.chip(vocabulary, id)}?</h2> {escape(reason)}</div>")
        if spelled:
            return
        if model.reference:  # no other page can open a tokenizer that Compare trained
            with show.settings("step-through", width="content"):
                if st.button("Step through it", type="tertiary", icon=":material/arrow_forward:"):
                    _step_through(model, stages.surroundings(index, _LONGEST_WORD)[0])
    if not picture:
        return
    with st.container(key="why-parts", horizontal=True):
        with st.container(key="why-trace"):
            _trace(tokenizer, stages, index)
        if model.run and not state.projecting():
            with st.container(key="why-rarity"):
                show_rarity(model, stages, index)


def show_rarity(model: Model, stages: Stages, index: int) -> None:
    run, word, unmerged = model.run, stages.word_of[index], None
    assert run is not None
    if model.tokenizer.vocabulary.kind(stages.ids[index]) != "piece":
        show.html(rarity.missing_characters_html(run, stages.surroundings(index, _LONGEST_WORD)[0]))
        return
    span = stages.tokens_of(word)
    if isinstance(run, MergeRun) and len(span) > 1:
        key, size = ("unmerged", model.key), cost.of_text(state.corpus())
        unmerged = work.run(
            key, "Counting the pairs that were left", lambda _: UnmergedPairs.of(run), size=size
        )
    show.html(
        rarity.missing_tokens_html(run, unmerged, stages.ids[span.start : span.stop], index - span.start)
    )


def _trace(tokenizer: Tokenizer, stages: Stages, index: int) -> None:
    id, whole = stages.ids[index], stages.words[stages.word_of[index]]
    word, place = stages.surroundings(index, _LONGEST_WORD)
    if isinstance(tokenizer, WordPieceTokenizer):
        searches = len(stages.tokens_of(stages.word_of[index]))
        if len(whole) > tokenizer.longest_word or (
            len(whole) <= _LONGEST_SEARCH and searches <= _MOST_SEARCHES
        ):
            place = index - stages.tokens_of(stages.word_of[index]).start
            show.picture(attempts_html(tokenizer, whole, place if state.projecting() else None), "why")
            return
    elif len(word) <= _LONGEST_REPLAY and tokenizer.segment([word]).ids.values[
        place : place + 1
    ].tolist() == [id]:
        if isinstance(tokenizer, BPETokenizer):
            _merge_trees(tokenizer, word, place)
        elif isinstance(tokenizer, UnigramTokenizer):
            _lattice(tokenizer, word, place)
        if word != whole:
            show.note(f"The word has {len(whole):,} characters, so only the part around this token is drawn.")
        return
    show.note(f"This token's part of a word of {len(whole):,} characters is too long to draw.")


def _merge_trees(tokenizer: BPETokenizer, word: str, place: int) -> None:
    trees = tokenizer.trees(word)
    drawn = why.trees_around(trees, place)
    room = _TREE_ROOM if state.projecting() else None
    if room:
        drawn = next(
            run for run in groups_that_fit(tokenizer.vocabulary, trees, "text", room[0]) if place in run
        )
    dot = merge_tree_dot(tokenizer.vocabulary, trees[drawn.start : drawn.stop], room=room)
    show.graph(dot, "why", f"The merges that built {tokens.label(tokenizer.vocabulary, trees[place].id)}")
    show.html(why.unmerged_html(tokenizer, [tree.id for tree in trees], place))


def _lattice(tokenizer: UnigramTokenizer, word: str, place: int) -> None:
    lattice, window = why.lattice_around(tokenizer, word, place, WINDOW)
    show.graph(lattice_dot(lattice, window), "why", f"Every way to split {tokens.visible(word)}")
    show.html(why.paths_html(lattice, _PATH_ROOM if state.projecting() else math.inf))


def _step_through(model: Model, word: str) -> None:
    algorithm, reference = model.tokenizer.algorithm, model.reference
    if model.tokenizer.splitter.leading_space:  # the other page adds it again
        word = word.removeprefix(" ") or word
    pages: dict[str, dict[str, Any]] = {
        "bpe": {"bpe.view": "encoding", "sentence": word, "bpe.merges": None, "bpe.encode.step": 0},
        "wordpiece": {
            "wordpiece.view": "encoding",
            "sentence": word,
            "wordpiece.pieces": "",
            "wordpiece.match.step": 0,
        },
        "unigram": {
            "unigram.view": "lattice",
            "unigram.text": word,
            "unigram.table": "model",
            "unigram.step": 0,
        },
    }
    values = pages[algorithm]
    if reference.startswith("trained:wordpiece:"):
        reference, _, values["wordpiece.rule"] = reference.rpartition(":")
    layout.go_to(algorithm, values | {f"{algorithm}.model": reference})
