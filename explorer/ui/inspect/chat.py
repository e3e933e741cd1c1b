"""The Chat view: what a model's template makes of some messages, and what its special tokens are for."""

from typing import Any

import streamlit as st

from explorer.engine import ExplorerError
from explorer.engine.chat.templates import template_source
from explorer.engine.inspection.chat_cost import chat_cost, has_template
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import well_formed
from explorer.featured import CHAT_MODEL, FEATURED
from explorer.ui import controls, live, model_panel, show, state, work
from explorer.ui.inspect import read, typed_text
from explorer.ui.models import Model
from explorer.views.inspect.reading import share_html
from explorer.views.inspect.special_tokens import added_html, others_html, roles_html

_MESSAGES, _TOKEN = "inspect.messages", "inspect.chat.token"
_ROLES = ["system", "user", "assistant", "developer", "tool"]
_MOST_MESSAGES = 100
_LONGEST_TEMPLATE = 20_000  # characters drawn
_STAND_IN = (
    "This tokenizer comes with no chat template, so a usual frame stands in: three markers and the role "
    "around each message. OpenAI's cookbook estimates a GPT-4 or GPT-4o chat in this way."
)


def view() -> None:
    beside = st.container(key="beside")
    left, right = beside.container(), beside.container()
    with left:
        with show.settings("reading", horizontal=True, vertical_alignment="center"):
            prompting = controls.toggle(
                "inspect.generation_prompt",
                "Generation prompt",
                True,
                help="The tokens that open the assistant's turn, so that the model answers next.",
            )
            read.spaces_toggle()
        messages = state.get(_MESSAGES, [["user", "Hi"]], _is_chat, _tidy)
        live.mount(
            "messages", _MESSAGES, messages, roles=_ROLES, most=_MOST_MESSAGES, longest=typed_text.LONGEST
        )
    model = model_panel.pick("inspect.model")
    with right:
        try:
            _draw(model, [{"role": role, "content": content} for role, content in messages], prompting)
        except ExplorerError as problem:  # the template and the special tokens are still worth seeing
            show.error(problem)
    with st.container(horizontal=True, vertical_alignment="center"):
        if not has_template(model.tokenizer):
            show.note(_STAND_IN)
            label = f"See {FEATURED[CHAT_MODEL].label}'s real template"
            controls.button(label, on_click=state.put, args=("inspect.model", CHAT_MODEL))
    with show.settings("conventions"):
        _conventions(model)


def _is_chat(value: Any) -> bool:
    def is_message(each: Any) -> bool:
        return isinstance(each, list) and len(each) == 2 and each[0] in _ROLES and isinstance(each[1], str)

    return isinstance(value, list) and len(value) <= _MOST_MESSAGES and all(map(is_message, value))


def _tidy(messages: list[list[str]]) -> list[list[str]]:
    return [[role, well_formed(content)] for role, content in messages]


def _draw(model: Model, messages: list[dict[str, str]], prompting: bool) -> None:
    if not messages:
        show.notice("Add a message to see what the model gets.")
        return
    typed = "".join(message["content"] for message in messages)
    if len(typed) > LIMITS.text_characters:
        raise ExplorerError(
            f"The messages are over the limit of {LIMITS.text_characters:,} characters. Shorten them."
        )
    tokenizer = model.tokenizer
    # A template can write much more than it is given.
    text = (
        tokenizer.format_chat(messages, add_generation_prompt=prompting) if has_template(tokenizer) else typed
    )
    cost = work.latest(
        (model.key, repr(messages), prompting),
        lambda: chat_cost(tokenizer, messages, add_generation_prompt=prompting),
        needs=typed_text.memory_to_follow(text),
    )
    total = len(cost.tokenized.ids)
    state.tie(_TOKEN, (model.reference, messages))
    own = (~cost.from_template).nonzero()[0]
    index = state.number(_TOKEN, 0, max(total - 1, 0), int(own[-1]) if len(own) else 0)
    tally = share_html(total, cost.template_tokens)
    read.draw("chat", _TOKEN, index, tokenizer, cost.tokenized, tally, greyed=cost.from_template)
    if has_template(tokenizer) and any(
        tokenizer.vocabulary.kind(cost.tokenized.ids[n]) == "special" for n in own
    ):
        show.notice(
            "A message spells a special token, and it was read as one, as transformers reads it. The model "
            "cannot tell it from the template's own, so a program should remove these from what users type."
        )


def _conventions(model: Model) -> None:
    tokenizer = model.tokenizer
    source = template_source(tokenizer.chat_template)
    if source and (section := controls.folded("The chat template", "template")):
        section.code(source[:_LONGEST_TEMPLATE], "django", wrap_lines=True)
        if len(source) > _LONGEST_TEMPLATE:
            with section:
                show.note(f"These are the first {_LONGEST_TEMPLATE:,} of its {len(source):,} characters.")
    st.header("Special tokens", anchor=False)
    show.html(roles_html(tokenizer) + others_html(tokenizer) + added_html(tokenizer))
    if model.run:
        show.note(
            "To add special tokens or a chat template, open More training options in the sidebar. "
            "The usual spellings, such as <pad> or [CLS], take their roles by themselves."
        )
