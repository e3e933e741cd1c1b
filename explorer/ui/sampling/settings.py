"""The controls that all sampling views share, and the sampler that they describe."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.engine.limits import LIMITS
from explorer.engine.unigram.draws import Sampler
from explorer.engine.wording import counted
from explorer.ui import controls, show, state, work
from explorer.ui.models import Model
from explorer.ui.unigram import source
from explorer.views import tokens

HIGHEST_ALPHA = 3.0
_MOST_NBEST = 256
_LONGEST_TEXT = 500
_MOST_CELLS = 1_000_000  # draws times characters


class Setup(NamedTuple):
    key: Hashable  # stands for all of the rest in `work.remember`
    model: Model
    text: str
    sampler: Sampler
    draws: int
    seed: int
    sliders: DeltaGenerator  # the place for a slider of the view's own


def alpha_slider(*, temperature: bool = False) -> float:
    """`temperature`: give τ beside it, in place of a hint at what α does."""
    alpha = state.number("sampling.alpha", 0.0, HIGHEST_ALPHA, source.DEFAULT_ALPHA)
    hint = "lower gives more variety"
    if temperature:
        hint = f"temperature τ = 1/α = {f'{1 / alpha:.3g}' if alpha else '∞'}"
    st.html(f"<p class='ours alpha-hint'>{hint}</p>")
    return controls.slider("sampling.alpha", "Sharpness α", 0.0, HIGHEST_ALPHA, source.DEFAULT_ALPHA, 0.05)


def setup(model: Model, *, sentence: bool = False, many: bool = True, temperature: bool = False) -> Setup:
    """`sentence`: start from a sentence, not a word. `many`: ask how many draws to make."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="sampling-inputs"):
        text = source.text_box(model, state.default_sentence() if sentence else None, _LONGEST_TEXT)
        sliders = st.container(horizontal=True, key="sliders")
        with sliders.container(key="alpha", gap=None):
            alpha = alpha_slider(temperature=temperature)
        again = st.container(width="content")
        with show.settings("draws", width="content"):
            options = st.popover("Options", key="sampling-options", on_change="rerun")
        with options:
            number = partial(controls.number, drawn=bool(options.open))
            nbest = number("sampling.nbest", "From the n best", 1, _MOST_NBEST, None, placeholder="All paths")
            wanted = number("sampling.draws", "Draws", 1, LIMITS.draws, 1_000, 1_000) if many else 1
            seed = number("sampling.seed", "Seed", 0, 2**31, 0)
        with again:
            controls.button("Draw again", on_click=controls.next_seed, args=("sampling.seed", 2**31, 0))
    source.words_of(model, text)
    lattice = work.remember(
        ("text lattice", model.key, text), lambda: source.tokenizer_of(model).lattice(text)
    )
    draws = min(wanted, max(_MOST_CELLS // len(lattice.symbols), 1))
    if draws < wanted:
        show.notice(f"This text is long, so it gets only {counted(draws, 'draw')}.")
    among = f"the best {counted(nbest, 'path')}" if nbest else "all paths"
    drawn = counted(draws, "draw") if many else "Draws"
    show.caption(
        f"{drawn} of {tokens.shorten(tokens.visible(text))} from {among} · α = {alpha:g} · seed {seed}"
    )
    key = (model.key, text, alpha, nbest, draws, seed)
    return Setup(key, model, text, Sampler(lattice, alpha, nbest), draws, seed, sliders)
