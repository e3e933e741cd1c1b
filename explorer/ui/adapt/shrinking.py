"""The Shrink view: what a smaller vocabulary costs, and which tokens go."""

import streamlit as st

from explorer.engine.adapting import Shrinking
from explorer.engine.adapting.shrinking import rank_tokens
from explorer.ui import controls, layout, show, state
from explorer.ui.adapt import export, subject
from explorer.views import adapting


def view() -> None:
    with layout.model_section():
        amount = st.container()
    model = subject.pick_model()
    base = model.tokenizer
    layout.subtitle(f"{model.label} on {state.corpus_label()}.")
    chosen = subject.divide(model, state.corpus(), is_sample=state.on_sample())
    ranking = chosen.run(
        "ranking", "Ranking tokens", lambda progress: rank_tokens(base, chosen.training, progress)
    )
    smallest = ranking.smallest_size
    if smallest == base.vocab_size:
        show.notice("This tokenizer has only characters, bytes and special tokens, and those all stay.")
        return
    with amount:
        state.tie("adapt.keep", model.reference)
        half = int(float(f"{(smallest + base.vocab_size) // 2:.2g}"))
        size = controls.number(
            "adapt.keep", f"Tokens to keep, of {base.vocab_size:,}", smallest, base.vocab_size - 1, half, 100
        )
    run = chosen.adapt(("shrink", size), "Dropping tokens", lambda _: Shrinking(base, ranking, size))

    figures = st.container()
    curve, going = st.columns(2)
    below = show.settings("below")
    with below:
        subject.sentence(chosen, run)
    with below.container(horizontal=True, vertical_alignment="bottom"):
        other, width = subject.options("german" if state.on_sample() else "english")
    with figures:
        subject.outcome(chosen, run, other, width)
    with curve:
        st.header("What a smaller vocabulary costs", anchor=False)
        sizes = adapting.sizes_to_plot(smallest, base.vocab_size)
        counts = chosen.run("costs", "Counting tokens", lambda _: run.count_tokens(chosen.held_out, sizes))
        alt = f"The text grows from {counts.tokens[-1]:,} to {counts.tokens[0]:,} tokens as fewer are kept"
        show.chart(adapting.cost_curve(counts, size, width), "tokens-kept", alt, slide_height=390)
    with going:
        st.header("What goes", anchor=False)
        show.picture(adapting.what_goes(run), "what-goes", "The tokens that go")
    with below:
        export.offer(chosen, run, f"shrink MODEL FILE... --vocab-size {size}")
        subject.token_table(chosen, run, "Every token that goes")
