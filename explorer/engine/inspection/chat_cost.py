"""Which tokens of a chat are the messages' own, and which the template adds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.chat.templates import Message, template_source
from explorer.engine.inspection.alignment import Spans
from explorer.engine.inspection.stages import follow
from explorer.engine.inspection.tokenized import Tokenized, from_stages
from explorer.engine.tokenizer import Tokenizer

NO_ID = -1  # a marker of the stand-in frame, which the vocabulary does not have
START, SEPARATOR, END = "⟨start⟩", "⟨separator⟩", "⟨end⟩"
_SLOT = re.compile("\U0010fffd([0-9]+)\U0010fffd")  # a private-use character, which no template holds


class ChatCost(NamedTuple):
    tokenized: Tokenized
    from_template: Array  # for each token, whether it holds no character of any message

    @property
    def template_tokens(self) -> int:
        return int(self.from_template.sum())


def has_template(tokenizer: Tokenizer) -> bool:
    return template_source(tokenizer.chat_template) is not None


def chat_cost(
    tokenizer: Tokenizer, messages: Sequence[Message], *, add_generation_prompt: bool = True
) -> ChatCost:
    """By the tokenizer's own template or, if it has none, in the stand-in frame."""
    if not has_template(tokenizer):
        return _in_stand_in_frame(tokenizer, messages, add_generation_prompt)
    # Searching for a message would also find "user" in the template's own words. So the template is run
    # once more with a numbered slot for each message, which shows where they go.
    slots = [{**message, "content": f"\U0010fffd{n}\U0010fffd"} for n, message in enumerate(messages)]
    text, skeleton = (
        tokenizer.format_chat(chat, add_generation_prompt=add_generation_prompt) for chat in (messages, slots)
    )
    tokenized = from_stages(tokenizer, follow(tokenizer, text, allow_special=True))
    in_message = _in_messages(text, skeleton, [message["content"] for message in messages])
    so_far = np.append(0, np.cumsum(in_message))
    return ChatCost(tokenized, so_far[tokenized.spans.ends] == so_far[tokenized.spans.starts])


def _in_messages(text: str, skeleton: str, contents: Sequence[str]) -> Array:
    """For each character of the text, whether it comes from a message."""
    inside = np.zeros(len(text), bool)
    opening, *rest = _SLOT.split(skeleton)
    position = len(opening) if text.startswith(opening) else 0
    for number, following in zip(rest[::2], rest[1::2], strict=True):
        content = contents[min(int(number), len(contents) - 1)]
        as_written = next(
            (c for c in (content, content.strip()) if text.startswith(c + following, position)), None
        )
        if as_written is not None:
            start, end, after = position, position + len(as_written), len(following)
        elif (start := text.find(content.strip(), position)) >= 0:  # its frame depends on what it says
            end = start + len(content.strip())
            after = len(following) * text.startswith(following, end)
        elif (end := text.find(following, position)) >= 0:  # the template cut or rewrote it
            start, after = position, len(following)
        else:
            continue
        inside[start:end], position = True, end + after
    return inside


def _in_stand_in_frame(
    tokenizer: Tokenizer, messages: Sequence[Message], add_generation_prompt: bool
) -> ChatCost:
    """Three markers and the role around each message, which is how OpenAI says to count a GPT-4 chat."""
    parts: list[tuple[Tokenized, bool]] = []

    def marker(name: str) -> None:
        parts.append((Tokenized(name, [NO_ID], Spans.of_sizes([len(name)])), True))

    def words(text: str, *, from_template: bool) -> None:
        parts.append((from_stages(tokenizer, follow(tokenizer, text)), from_template))

    for message in [*messages, *[{"role": "assistant"}] * add_generation_prompt]:
        marker(START)
        words(message["role"], from_template=True)
        marker(SEPARATOR)
        if "content" in message:
            words(message["content"], from_template=False)
            marker(END)
            parts.append((Tokenized("\n", [], Spans.of_sizes([])), True))  # for the eye, and no token

    offsets = Spans.of_sizes([len(part.text) for part, _ in parts]).starts
    spans = np.hstack(
        [np.array(part.spans) + offset for (part, _), offset in zip(parts, offsets, strict=True)]
    )
    whole = Tokenized(
        "".join(p.text for p, _ in parts), [id for p, _ in parts for id in p.ids], Spans(*spans)
    )
    return ChatCost(whole, np.repeat([flag for _, flag in parts], [len(part.ids) for part, _ in parts]))
