"""The training view: the rounds as an animation, their curves, and any piece's life story."""

import streamlit as st

from explorer.engine.text.units import SPACE_MARK, Notation
from explorer.engine.unigram.history import History
from explorer.engine.unigram.run import UnigramRun
from explorer.ui import controls, cost, player, show, state, work
from explorer.ui.models import Model
from explorer.ui.unigram import source
from explorer.views.unigram import pruning, rounds

_LONGEST_FOLLOWED = 300  # characters of the user's text
_MOST_ROWS = 1_000
_ROWS = {"cut": "Around the cut", "kept": "Kept", "pruned": "Pruned", "protected": "Protected"}


def history_of(model: Model) -> History | None:
    run = model.run
    if not isinstance(run, UnigramRun):
        return None
    return work.run(
        ("history", model.key),
        "Reading the rounds",
        lambda _: History(run),
        size=cost.of_text(state.corpus()),
    )


def view() -> None:
    model = source.pick_tokenizer()
    history = history_of(model)
    if history is None:
        show.notice(f"{model.label} comes as a finished vocabulary, with no record of its training.")
        controls.button(
            "Train Unigram on the corpus", on_click=state.put, args=("unigram.model", "trained:unigram")
        )
        return
    parts = work.run(
        ("round frames", model.key),
        "Reading the rounds",
        lambda _: rounds.frame_parts(history),
        size=cost.of_text(state.corpus()),
    )
    stage = st.container()
    with show.settings("followed"):
        text = controls.text(
            "unigram.text",
            "Your text, to follow through the rounds",
            source.default_word(model),
            _LONGEST_FOLLOWED,
        )
    animation = work.remember(
        ("rounds animation", model.key, text), lambda: rounds.rounds_animation(history, parts, text)
    )
    with stage:
        step = player.play("unigram.round", animation, label="Unigram training", unit="Round", autoplay=True)
    with st.container(key="about-the-loss"):
        show.note(_about_the_loss(history))
    with show.settings("training-details"):
        _curves(model, history)
        with show.solution("story"):  # it tells of later rounds
            _story(model, history, text)
        with show.answer("pieces"), player.about_step("round", step):
            _pieces(model, history, max(step - 1, 0))


def _about_the_loss(history: History) -> str:
    cost = history.run.settings.token_cost
    parts = [
        "The loss is an estimate: it supposes that each use of a piece becomes the split under “Without it”."
    ]
    if state.projecting():
        return parts[0]
    parts.append(
        "Uses are the piece's expected count plus its pseudo-count, and log p is the natural logarithm "
        "of its probability."
    )
    if history.exact_losses(0) is not None:
        parts.append(
            "The exact figure sums over every path of every word, with no pseudo-counts, so it is near 0 for "
            "a piece that the words hardly use."
        )
    if cost:
        parts.append(f"You set a token cost: each token that a removal would add costs {cost:g} nats more.")
    return " ".join(parts)


def _curves(model: Model, history: History) -> None:
    st.header("Likelihood and size", anchor=False)
    figure = work.remember(("round curves", model.key), lambda: pruning.curves(history))
    show.chart(figure, "rounds", "Log-likelihood and number of pieces at each EM pass", following=True)
    show.note(
        "EM raises the log-likelihood plus a term for the pseudo-counts, which keep every probability above "
        "0, so the likelihood alone can dip. Seed size, longest piece, share pruned and EM passes are in the "
        "sidebar, under More training options."
    )


def _story(model: Model, history: History, text: str) -> None:
    st.header("A piece's life story", anchor=False)
    default = work.remember(("last to go", model.key, text), lambda: pruning.last_to_go(history, text))
    marked = history.run.settings.notation is Notation.SPACE
    typed = controls.text(
        "unigram.find", "Piece" + " (a space stands for ▁)" * marked, default, 100, width=320
    )
    piece = typed.replace(" ", SPACE_MARK) if marked else typed.strip()
    if piece:
        show.html(work.remember(("story", model.key, piece), lambda: pruning.life_story(history, piece)))


def _pieces(model: Model, history: History, round: int) -> None:
    section = controls.folded(f"The pieces of round {round + 1}, as a table", "round-pieces")
    if not section:
        return
    size, cut, characters = len(history.rounds[round].seeds), history.cut(round), history.characters
    with section:
        chosen = controls.switch("unigram.rows", "Rows", _ROWS, label_visibility="collapsed")
        ranks = {
            "cut": range(max(cut - 5, characters), min(cut + 5, size)),
            "kept": range(characters, cut),
            "pruned": range(cut, size),
            "protected": range(characters),
        }[chosen]
        if not ranks:
            show.note("There are none in this round.")
            return
        columns = work.remember(
            ("round table", model.key, round, chosen),
            lambda: pruning.piece_columns(
                history.standings(round, ranks[:_MOST_ROWS]), history.run.settings.token_cost
            ),
        )
        show.table(columns, "pieces", "The pieces of this round, by loss")
        if len(ranks) > _MOST_ROWS:
            show.note(f"The first {_MOST_ROWS:,} of {len(ranks):,}. Search above for any other piece.")
