"""Why this token? Explained in place, since no other page has the tokenizers that were trained here."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from explorer.engine.inspection.stages import follow
from explorer.engine.metrics.ranking import Entry
from explorer.engine.training import train_with
from explorer.ui import assets, controls, show, state
from explorer.ui.compare.lineup import Lineup
from explorer.ui.inspect import why
from explorer.ui.models import Model
from explorer.views import tokens
from explorer.views.compare.cells import Asked

_NAMES = ("compare.why.model", "compare.why.text", "compare.why.token")


def listen() -> None:
    """Call before drawing the tokens, so that a click on one takes effect in the same run."""
    asked = assets.component("compare")(key="reel-compare", on_asked_change=lambda: None).asked
    if isinstance(asked, list):
        state.visit().values.update(zip(_NAMES, asked, strict=False))


def explain(lineup: Lineup, texts_of: Callable[[Entry], Sequence[str]]) -> Asked | None:
    """Returns the token that is being explained."""
    labels = {index: entry.label for index, entry in enumerate(lineup.subword) if texts_of(entry)}
    if not labels:
        return None
    with show.settings("why"), st.container(key="why-compared"):
        with st.container(horizontal=True):
            row = controls.select(_NAMES[0], "Why this token? Click one above, or choose", labels)
            entry = lineup.subword[row]
            texts = {n: tokens.shorten(tokens.visible(text)) for n, text in enumerate(texts_of(entry))}
            column = controls.select(_NAMES[1], "In", texts) if len(texts) > 1 else 0
            stages = follow(entry.tokenizer, texts_of(entry)[column])
            if not stages.ids:
                return None
            vocabulary = entry.tokenizer.vocabulary
            chips = tokens.numbered(tokens.label(vocabulary, id) for id in stages.ids)
            longest = stages.longest_token()
            index = controls.select(_NAMES[2], "Token", chips, longest)
        model = Model(entry.reference, entry.label, entry.key, entry.tokenizer)
        why.draw(model, stages, index, allow_special=False)
        is_split = len(stages.tokens_of(stages.word_of[index])) > 1
        if entry.settings and is_split and (section := show.folded("Why not a longer token?", "why-longer")):
            # Only the tokenizers are kept, and the answer needs the record of training.
            train = partial(train_with, lineup.split.training, entry.settings)
            with section:
                run = lineup.task(("run", entry.settings), "Training again", train).run()
                why.show_rarity(model._replace(run=run), stages, index)
    return Asked(row, column, index)
