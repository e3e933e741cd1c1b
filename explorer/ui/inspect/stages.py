"""The Stages view: a text on its way to ids and back."""

import streamlit as st

from explorer.engine.inspection.listing import token_scores
from explorer.ui import live, model_panel, show, state, work
from explorer.ui.inspect import typed_text, why
from explorer.views.inspect.stages import PAGE, changes_html, detail_html, page_of, stages_html


def view() -> None:
    text = typed_text.editor()
    model = model_panel.pick("inspect.model")
    if not text:
        show.note("Type or paste some text, or choose an example.")
        return
    tokenizer, stages = model.tokenizer, typed_text.followed(model, text)
    index = typed_text.chosen(stages)
    page = page_of(stages, index)
    scores = work.remember(("token scores", model.key), lambda: token_scores(tokenizer))
    both = st.container(key="inspected-text")
    with both.container(), show.frame("stages", "From text to ids"):
        live.mount(
            "stages",
            typed_text.TOKEN,
            index,
            html=stages_html(tokenizer, stages, page),
            details={each: detail_html(tokenizer, scores, stages, each) for each in page},
            total=len(stages.ids),
            page=PAGE,
        )
        if stages.changes:
            show.html(changes_html(stages))
    with both.container():
        if stages.ids:
            why.draw(
                model, stages, index, state.flag(typed_text.ALLOW_SPECIAL), picture=not state.projecting()
            )
    typed_text.footer(model, text)
