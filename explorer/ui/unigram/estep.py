"""The E-step view: one word's part in one pass of the trainer, or under any fixed probabilities."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from explorer.engine.metrics.words import commonest
from explorer.engine.text.units import SPACE_MARK
from explorer.engine.unigram.history import History, Pass
from explorer.engine.unigram.lattice import Lattice
from explorer.engine.wording import counted
from explorer.ui import controls, cost, show, state, work
from explorer.ui.models import Model
from explorer.ui.unigram import source, training
from explorer.ui.unigram.source import Part
from explorer.views import markup
from explorer.views.examples import ambiguous_word, candidate_words
from explorer.views.unigram import estep
from explorer.views.unigram.lattice import drawn_edges, edges_within, lattice_dot, unmarked_dot
from explorer.views.unigram.paths import TELLING_ROOM
from explorer.views.unigram.probabilities import LOGS, amount

_PROJECTED_ROWS, _PROJECTED_ROOM = 5, 24  # the room is a path's, in characters
_CANDIDATES = 120


class _Drawing(NamedTuple):
    dot: str
    unmarked_dot: str
    tables: str
    remark: str
    left_out: int


def view() -> None:
    model = source.pick()
    history = training.history_of(model)
    default = _example(model, history) if history else None
    inputs = st.container(horizontal=True, vertical_alignment="bottom", key="lattice-inputs")
    with inputs:
        text = source.text_box(model, default)
    parts = source.parts_of(model, text)
    with inputs:
        part = source.pick_part(parts)
        round, index = _pick_pass(history) if history else (0, 0)
        source.drawing_options()
    key = ("e-step", model.key, part, round, index, source.drawing_every_piece(), _most_rows())
    if history:
        show.caption(f"Round {round + 1}, EM pass {index + 1}")
        passes = work.run(
            ("passes", model.key, round),
            "Replaying EM",
            lambda _: history.passes(round),
            size=cost.of_text(state.corpus()),
        )
        drawing = work.remember(key, lambda: _in_training(history, round, index, passes[index], part))
    else:
        drawing = work.remember(key, lambda: _alone(source.word_lattice(model, part.word), part.window))
    question = "Which paths take most of this word's probability, and which pieces gain by it?"
    picture = st.container()
    if controls.guessing(
        "unigram.reveal", "Reveal the shares", question, about=(model.key, part, round, index)
    ):
        with picture:
            show.graph(
                drawing.unmarked_dot, "estep", f"The pieces of {parts[part]}, with their log probabilities"
            )
            show.caption("Each line is a piece, with its log probability.")
        return
    with picture:
        alt = f"The lattice of {parts[part]}, with the share of paths that use each piece"
        show.graph(drawing.dot, "estep", alt)
        show.caption("Orange is the best path, and a line is as heavy as its share.")
        show.html(drawing.tables)
    with show.settings("estep-remark"):
        show.note(drawing.remark)
    source.say_left_out(drawing.left_out)


def _pick_pass(history: History) -> tuple[int, int]:
    shared: dict[str, Any] = {"label_visibility": source.labels(), "width": 130}
    last, passes = len(history.rounds), len(history.rounds[0].log_likelihoods)
    round = controls.select("unigram.round", "Round", {n: f"Round {n}" for n in range(1, last + 1)}, **shared)
    index = controls.select(
        "unigram.pass", "EM pass", {n: f"Pass {n}" for n in range(1, passes + 1)}, **shared
    )
    return round - 1, index - 1


def _most_rows() -> int:
    return _PROJECTED_ROWS if state.projecting() else estep.MOST_ROWS


def _example(model: Model, history: History) -> str:
    """A word that is in the corpus, so that its counts go into the totals."""
    # A link of format 1 does not hold the word, and means the common one.
    finders = {"contested": _contested_word, "common": _common_word}
    kind = state.choice("unigram.example", finders, "contested")
    return work.remember(("e-step word", model.key, kind), lambda: finders[kind](history))


def _contested_word(history: History) -> str:
    """A short word that the first E-step really has to share out. One that is itself a seed seldom is."""
    corpus = history.run.corpus
    words = candidate_words(state.corpus())
    if len(words) < _CANDIDATES:
        words += [word.strip() for word in commonest(corpus.words, corpus.counts, _CANDIDATES)]
    splits = {word: corpus.settings.splitter.split(word) for word in words}
    words = [word for word, split in splits.items() if len(split) == 1]
    words.sort(key=lambda word: (word in history.seed_of or SPACE_MARK + word in history.seed_of, len(word)))
    words = [word for word in words[:_CANDIDATES] if history.word_count(splits[word][0])]
    among = history.seeds_in([splits[word][0] for word in words])
    return (
        ambiguous_word(words, history.tokenizer(0, history.rounds[0].start_scores, among), 1)
        or state.default_word()
    )


def _common_word(history: History) -> str:
    corpus = history.run.corpus
    common = [word.strip() for word in commonest(corpus.words, corpus.counts, 2_000)]
    fitting = [word for word in common if word.isalpha() and 5 <= len(word) <= 7]
    for word in [state.default_word(), *fitting[:20], *common[:20]]:
        split = corpus.settings.splitter.split(word)
        if len(split) == 1 and history.word_count(split[0]):
            return word
    return state.default_word()


def _in_training(history: History, round: int, index: int, done: Pass, part: Part) -> _Drawing:
    among, seeds = history.seeds_in([part.word]), history.rounds[round].seeds
    lattice = Lattice(history.tokenizer(round, done.scores, among), [part.word])
    pseudo_counts, occurrences = history.pseudo_counts[seeds], history.word_count(part.word)
    updates = {
        history.pieces[seeds[row]]: estep.Update(
            done.expected_counts[row], pseudo_counts[row], done.new_scores[row]
        )
        for row in np.flatnonzero(np.isin(seeds, among)).tolist()
    }
    seen = (
        f"occurs {counted(occurrences, 'time')} in the corpus"
        if occurrences
        else "is not in the corpus, so it adds nothing"
    )
    remark = (
        f"This word {seen}. The M-step then gives each piece (count in all words + pseudo-count) ÷ "
        f"{amount(done.expected_counts.sum() + pseudo_counts.sum())}, the same sum over the "
        f"{counted(len(seeds), 'piece')}. The pseudo-count keeps a probability from reaching 0."
    )
    likelihoods = " → ".join(map(amount, history.rounds[round].log_likelihoods[: index + 1][-3:]))
    progress = markup.note(f"The corpus's log-likelihood, pass by pass: {likelihoods}")
    counts = estep.counts_table(lattice, occurrences, updates, _most_rows())
    return _drawing(lattice, part.window, counts, remark, progress)


def _alone(lattice: Lattice, window: range) -> _Drawing:
    remark = (
        "These probabilities come with no record of training, so this is one word's part of an E-step. A "
        "trainer adds up the counts of every word, and divides by their total to get the next probabilities."
    )
    return _drawing(lattice, window, estep.counts_table(lattice, most=_most_rows()), remark)


def _drawing(lattice: Lattice, window: range, counts: str, remark: str, progress: str = "") -> _Drawing:
    every = source.drawing_every_piece()
    drawn = drawn_edges(lattice, window, every=every)
    shares = estep.shares_table(
        lattice, _most_rows(), _PROJECTED_ROOM if state.projecting() else TELLING_ROOM
    )
    return _Drawing(
        lattice_dot(lattice, window, shares=True, every=every),
        unmarked_dot(lattice, window, drawn, LOGS),
        f"<div class='estep'>{shares}{counts}</div>{progress}",
        remark,
        len(edges_within(lattice, window)) - len(drawn),
    )
