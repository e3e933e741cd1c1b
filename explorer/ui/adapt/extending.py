"""The Extend view: training goes on from a finished tokenizer."""

from functools import partial

import streamlit as st

from explorer.engine.adapting import Extension, extend
from explorer.engine.adapting.extension import missing_characters
from explorer.engine.adapting.refusals import require_adaptable
from explorer.engine.adapting.words import count_model_words
from explorer.engine.metrics.holdout import running_bytes
from explorer.engine.settings import ALGORITHMS
from explorer.engine.training import Progress
from explorer.engine.wording import counted
from explorer.samples import DEFAULT_SAMPLE
from explorer.ui import controls, layout, player, show, state
from explorer.ui.adapt import export, subject
from explorer.ui.adapt.subject import Subject
from explorer.views import adapting
from explorer.views.merging.merges import MOST_STEPS

_TEXTS = {"russian": "A story in Russian", "corpus": "The corpus above"}
_ROUND_NUMBERS = (20, 100, 300, 500, 1_000, 2_000, 4_000, 8_000, 16_000)
_BYTES_FOR_A_TOKEN, _USUAL_MOST = 35, 4_000


def view() -> None:
    # The default sample is English, which would show an English tokenizer little that is new.
    with layout.model_section():
        default = "russian" if state.corpus_name() == DEFAULT_SAMPLE else "corpus"
        store = partial(state.put_for_this_corpus, "adapt.text")
        on_example = (
            controls.select("adapt.text", "Text to adapt to", _TEXTS, default, store=store) == "russian"
        )
        amount = st.container()
    model = subject.pick_model()
    corpus, label = (
        (subject.bundled("russian.txt"), "a story in Russian (model-written)")
        if on_example
        else (state.corpus(), state.corpus_label())
    )
    layout.subtitle(f"{model.label} meets {label}.")
    chosen = subject.divide(model, corpus, is_sample=on_example or state.on_sample())
    usual = chosen.run("usual number", "Counting words", partial(_usual_number, chosen))
    with amount:
        state.tie("adapt.add", corpus.fingerprint)
        add = controls.number("adapt.add", "Tokens to add", 1, MOST_STEPS, usual, 100)
    run = chosen.adapt(
        ("extend", add),
        "Adding tokens",
        lambda progress: extend(model.tokenizer, chosen.training, add, progress=progress),
    )
    if not run.pieces:
        show.notice(str(run.stop_reason))
        return

    figures = st.container()
    if run.stop_reason:
        show.note(run.stop_reason)
    _new_tokens(chosen, run)
    below = show.settings("below")
    curve, beside = below.columns([3, 2], gap="medium", vertical_alignment="center")
    with beside:
        other, width = subject.options("german" if state.on_sample() and not on_example else "english")
    with figures:
        subject.outcome(chosen, run, other, width)
    with curve:
        _curve(chosen, run, width)
    with below:
        subject.sentence(chosen, run)
        export.offer(chosen, run, f"extend MODEL FILE... --add {add}")
        subject.token_table(chosen, run, "Every new token")


def _usual_number(chosen: Subject, progress: Progress) -> int:
    """As many tokens as the text can support, with room for merges after any characters that are lacking."""
    base, size = chosen.model.tokenizer, sum(map(running_bytes, chosen.training.documents))
    require_adaptable(base, chosen.training)
    missing = len(missing_characters(base, count_model_words(chosen.training, base, progress)))
    wanted = max(min(size // _BYTES_FOR_A_TOKEN, _USUAL_MOST), 2 * missing)
    return next((number for number in _ROUND_NUMBERS if number >= wanted), MOST_STEPS)


def _new_tokens(chosen: Subject, run: Extension) -> None:
    if run.merging and run.merging.run.steps:
        animation = chosen.run(
            ("animation", run.vocab_size), "Drawing the merges", lambda _: adapting.continued_animation(run)
        )
        state.tie("adapt.step", chosen.key)
        label = f"Continued {ALGORITHMS[run.base.algorithm]} training"
        player.play("adapt.step", animation, label=label, unit="Merge", autoplay=True)
    else:
        pieces = chosen.run(
            ("pieces", run.vocab_size), "Listing tokens", lambda _: adapting.first_pieces(run)
        )
        show.picture(pieces, "new-tokens", "The new tokens")


def _curve(chosen: Subject, run: Extension, width: int) -> None:
    st.header("What each new token saves", anchor=False)
    sizes = sorted(
        {*adapting.sizes_to_plot(run.base.vocab_size, run.vocab_size), run.base.vocab_size + run.characters}
    )
    counts = chosen.run(
        ("curve", run.vocab_size), "Counting tokens", lambda _: run.count_tokens(chosen.held_out, sizes)
    )
    change = f"The text goes from {counts.tokens[0]:,} to {counts.tokens[-1]:,} tokens"
    figure = adapting.gain_curve(run, counts, width)
    alt = f"{change} as {counted(len(run.pieces), 'token')} are added"
    show.chart(figure, "tokens-added", alt, following=bool(run.merging))
