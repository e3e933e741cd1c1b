"""From messages to one text, as transformers' `apply_chat_template` does it."""

from collections.abc import Mapping, Sequence
from typing import Any

from explorer.engine.conventions import ChatTemplate, Conventions
from explorer.engine.errors import ExplorerError

Message = Mapping[str, Any]

# transformers acts on these itself. A template would ignore them, and the ids would silently differ.
_OPTIONS_OF_TRANSFORMERS = (
    "chat_template",
    "continue_final_message",
    "padding",
    "sanitize_control_tokens",
    "truncation",
)
_REASONING = ("reasoning_content", "thinking", "reasoning")


def format_chat(
    conventions: Conventions, messages: Sequence[Message], *, add_generation_prompt: bool, **variables: Any
) -> str:
    from explorer.engine.chat import sandbox  # its libraries would slow the start of every program

    if option := next(filter(variables.get, _OPTIONS_OF_TRANSFORMERS), None):
        raise ExplorerError(
            f"{option} is an option of transformers, not a variable of the template. Leave it out, or "
            "save_pretrained and use apply_chat_template."
        )
    source = template_source(conventions.chat_template, with_tools=variables.get("tools") is not None)
    if source is None:
        raise ExplorerError(
            "This tokenizer has no chat template. Open a chat model's, such as "
            "HuggingFaceTB/SmolLM2-135M-Instruct, or train with a chat template."
        )
    is_list = isinstance(messages, list | tuple) and len(messages) > 0
    if not is_list or not all(isinstance(message, Mapping) and "role" in message for message in messages):
        raise ExplorerError('A chat is a list of messages, such as [{"role": "user", "content": "Hi"}].')
    given = {
        "tools": None,
        "documents": None,
        **{f"{role}_token": token for role, token in conventions.roles.items()},
        **{name: token for name, token in conventions.model_options.items() if name.endswith("_token")},
        **variables,
        "messages": list(map(_for_template, messages)),
        "add_generation_prompt": add_generation_prompt,
    }
    return sandbox.render(source, given)


def _for_template(message: Message) -> Message:
    """A field that is None counts as missing, and reasoning goes by each name that templates look for."""
    fields = {key: value for key, value in message.items() if value is not None}
    reasoning = next((fields[key] for key in _REASONING if key in fields), None)
    return fields if reasoning is None else {"thinking": reasoning, **fields, "reasoning_content": reasoning}


def template_source(template: ChatTemplate, *, with_tools: bool = False) -> str | None:
    """Of several named templates, the one called `default`, or `tool_use` for a chat with tools."""
    if not isinstance(template, list):
        return template
    named = {str(each.get("name")): each.get("template") for each in template if isinstance(each, dict)}
    source = named.get("tool_use" if with_tools and "tool_use" in named else "default")
    return source if isinstance(source, str) else None
