"""The Read view: what a model sees of a text, or what text some ids stand for."""

from typing import Any

import streamlit as st

from explorer.engine import ExplorerError, Tokenizer
from explorer.engine.inspection.tokenized import Tokenized, from_ids, from_stages, parse_ids
from explorer.engine.limits import LIMITS
from explorer.engine.wording import counted
from explorer.ui import controls, live, model_panel, show, state
from explorer.ui.inspect import typed_text, why
from explorer.ui.models import Model
from explorer.views.inspect.reading import reading, tally_html, window_around
from explorer.views.inspect.stages import changes_html

_SOURCE, _IDS, _IDS_TOKEN = "inspect.source", "inspect.ids", "inspect.ids.token"
_MOST_IDS_TO_START_FROM = 20_000


def view() -> None:
    beside = st.container(key="beside")
    left, right = beside.container(), beside.container()
    with left:
        with show.settings("reading", horizontal=True, vertical_alignment="center"):
            sources = {"text": "Type text", "ids": "Paste ids"}
            source = controls.switch(_SOURCE, "Start from", sources, label_visibility="collapsed")
            spaces_toggle()
        text = typed_text.editor() if source == "text" else None
    model = model_panel.pick("inspect.model")
    if text is None:
        with left:
            typed = _ids_editor(model.tokenizer)
        with right:
            _decode(model.tokenizer, typed)
    else:
        _encode(model, text, right)


def spaces_toggle() -> None:
    controls.toggle("inspect.spaces", "Show spaces")


def draw(
    name: str, token: str, index: int, tokenizer: Tokenizer, tokenized: Tokenized, tally: str, **options: Any
) -> None:
    """`name` is the picture's, and `token` names the value that holds the chosen `index`."""
    window = window_around(tokenized, index)
    drawn = reading(tokenizer, tokenized, window, show_spaces=state.flag("inspect.spaces"), **options)
    total, conventions = len(tokenized.ids), tokenizer.conventions
    every_id = (
        [*conventions.before, *tokenized.ids, *conventions.after]
        if options.get("with_added")
        else tokenized.ids
    )
    with show.frame(name, "What the model sees"):
        live.mount(
            "reading",
            token,
            index,
            text=drawn.text_lines,
            ids=drawn.id_lines,
            labels=drawn.labels,
            tally=tally,
            first=window.start,
            stop=window.stop,
            total=total,
            all=[id for id in every_id if id >= 0] if len(window) < total else None,
        )


def _encode(model: Model, text: str, beside_the_editor: Any) -> None:
    tokenizer, stages = model.tokenizer, typed_text.followed(model, text)
    index, tokenized = typed_text.chosen(stages), from_stages(tokenizer, stages)
    added = len(tokenizer.conventions.before) + len(tokenizer.conventions.after)
    with beside_the_editor:
        draw(
            "tokens",
            typed_text.TOKEN,
            index,
            tokenizer,
            tokenized,
            tally_html(tokenized, added),
            with_added=True,
        )
    with st.container():
        if stages.changes:
            show.html(changes_html(stages))
    with st.container():
        if stages.ids and not state.projecting():
            why.draw(model, stages, index, state.flag(typed_text.ALLOW_SPECIAL))
    typed_text.footer(model, text)


def _ids_editor(tokenizer: Tokenizer) -> str:
    """Until ids are typed, it holds those of the text."""
    text = typed_text.current()[: LIMITS.text_characters]
    state.tie(_IDS, text)
    own = (
        []
        if state.is_set(_IDS)
        else tokenizer.encode(text, allow_special=state.flag(typed_text.ALLOW_SPECIAL))
    )
    start = ", ".join(map(str, own)) if len(own) <= _MOST_IDS_TO_START_FROM else ""
    typed = state.text(_IDS, start, typed_text.LONGEST)
    words = {"label": "Ids to decode", "placeholder": f"Paste ids, such as {tokenizer.encode('Hello world')}"}
    live.mount("editor", _IDS, typed, examples=[], longest=typed_text.LONGEST, **words)
    return typed


def _decode(tokenizer: Tokenizer, typed: str) -> None:
    try:
        if len(typed) > LIMITS.text_characters:
            raise ExplorerError(
                f"The ids are over the limit of {LIMITS.text_characters:,} characters. Paste fewer."
            )
        tokenized = from_ids(tokenizer, parse_ids(typed, tokenizer.vocab_size))
    except ExplorerError as problem:  # beside the box, where the text would be
        show.error(problem)
        return
    state.tie(_IDS_TOKEN, typed)
    index = state.number(_IDS_TOKEN, 0, max(len(tokenized.ids) - 1, 0), 0)
    draw("tokens", _IDS_TOKEN, index, tokenizer, tokenized, tally_html(tokenized))
    if (again := tokenizer.encode(tokenized.text, allow_special=True)) != tokenized.ids:
        show.note(
            f"Encoding this text gives other ids, {counted(len(again), 'token')} in all. Many lists of ids "
            "can spell one text, and the tokenizer makes only one of them."
        )
    if tokenized.text:
        values = {typed_text.TEXT: tokenized.text, _SOURCE: "text", typed_text.ALLOW_SPECIAL: True}
        controls.button(
            "Edit this text", on_click=state.visit().choices.put_together, args=[values], type="tertiary"
        )
