"""Why this token? Explained in place, since no other page has the tokenizers that were trained here."""

from collections.abc import Callable, Sequence

import streamlit as st

from explorer.engine.inspection.stages import follow
from explorer.engine.metrics.ranking import Entry
from explorer.ui import assets, controls, state
from explorer.ui.compare.lineup import Lineup
from explorer.ui.inspect import why
from explorer.ui.models import Model
from explorer.views import tokens
from explorer.views.compare.cells import Asked

_MODEL, _TEXT, _TOKEN = "compare.why.model", "compare.why.window", "compare.why.token"


def listen() -> None:
    """Call before drawing the tokens, so that a click on one takes effect in the same run."""
    asked = assets.component("compare")(key="hidden-compare", on_asked_change=lambda: None).asked
    if isinstance(asked, list) and len(asked) == 3:
        row, column, index = asked
        clicked = {_MODEL: {"position": row}, _TEXT: {"position": column}, _TOKEN: index}
        state.visit().choices.put_together(clicked)


def explain(lineup: Lineup, texts_of: Callable[[Entry], Sequence[str]]) -> Asked | None:
    """Returns the token that is being explained. A slide has no room for that."""
    labels = {reference: entry.label for reference, entry in lineup.picked.items() if texts_of(entry)}
    if not labels or state.projecting():
        return None
    with st.container(key="why-compared"):
        with st.container(horizontal=True):
            controls.position_to_key(_MODEL, list(lineup.picked))
            reference = controls.select(_MODEL, "Why this token? Click one above, or choose", labels)
            entry = lineup.picked[reference]
            texts = list(texts_of(entry))
            controls.position_to_key(_TEXT, texts)
            shortened = {text: tokens.shorten(tokens.visible(text)) for text in texts}
            text = controls.select(_TEXT, "In", shortened) if len(texts) > 1 else texts[0]
            stages = follow(entry.tokenizer, text)
            if not stages.ids:
                return None
            vocabulary = entry.tokenizer.vocabulary
            chips = tokens.numbered(tokens.label(vocabulary, id) for id in stages.ids)
            state.tie(_TOKEN, list(chips.values()))
            index = controls.select(_TOKEN, "Token", chips, stages.longest_token())
        model = Model(entry.reference, entry.label, entry.key, entry.tokenizer)
        why.draw(model, stages, index, allow_special=False)
        is_split = len(stages.tokens_of(stages.word_of[index])) > 1
        run = lineup.runs.get(reference)
        if run and is_split and (section := controls.folded("Why not a longer token?", "why-longer")):
            with section:
                why.show_rarity(model._replace(run=run), stages, index)
    return Asked(list(lineup.picked).index(reference), texts.index(text), index)
