"""The start page's picture: one text, a row of tokens for each tokenizer, written for a newcomer."""

from collections.abc import Sequence
from html import escape

import regex

from explorer.engine import Tokenizer
from explorer.engine.inspection.stages import offsets
from explorer.engine.vocabulary import Vocabulary
from explorer.views import tokens
from explorer.views.splits import named_row

_MARKER = regex.compile(r"^(?:▁|␣|##)(?=.)|(?<=.)</w>$")
_SIGNS = {  # what to look for in the picture, and what it means
    regex.compile("▁"): "▁ is a space.",
    regex.compile("␣"): "␣ is a space.",
    regex.compile("<i>##"): "## continues a word.",
    regex.compile("&lt;/w&gt;"): "</w> ends a word.",
    regex.compile("<sub>[0-9]"): "1/3 is the first of three tokens that share one character.",
    regex.compile("class=.tok unknown"): "UNK is unknown: the model never sees that text.",
}


def key(picture: str) -> str:
    """The meaning of the signs that the picture uses, as plain text."""
    meanings = " ".join(meaning for sign, meaning in _SIGNS.items() if sign.search(picture))
    return meanings.replace("▁ is a space. ␣ is", "▁ or ␣ is")


def loading_row(name: str, remark: str) -> str:
    return named_row(
        name, remark, "<span class='status loading' role='status'>Fetching its vocabulary…</span>"
    )


def unopened_row(name: str, remark: str, reference: str) -> str:
    button = _download_button(reference, f"Download {name}")
    return named_row(name, remark, f"<span class='status'>{button} Only its tokenizer is fetched.</span>")


def failed_row(name: str, remark: str, reference: str, problem: str) -> str:
    button = _download_button(reference, "Try again")
    return named_row(
        name, remark, f"<span class='status failed' role='alert'>{escape(problem)} {button}</span>"
    )


def labels(tokenizer: Tokenizer, text: str, ids: Sequence[int], *, literal: bool) -> list[str]:
    """Each token's HTML. Unless `literal`, the typed text stands in for bytes in hex and joins an [UNK]."""
    vocabulary = tokenizer.vocabulary
    found = [_with_quiet_marker(tokens.label(vocabulary, id)) for id in ids]
    if literal:
        return found
    for index, label in _shares_of_characters(vocabulary, ids).items():
        found[index] = label
    if vocabulary.unknown_id in ids:
        for index, (start, end) in enumerate(offsets(tokenizer, text)):
            if ids[index] == vocabulary.unknown_id:
                lost = tokens.shorten(tokens.visible(text[start:end]))
                found[index] = f"{escape(lost)}<sub>{found[index]}</sub>"
    return found


def token_buttons(
    vocabulary: Vocabulary,
    ids: Sequence[int],
    labels: Sequence[str],
    reference: str,
    asked: int | None,
    with_ids: bool,
) -> list[str]:
    """Chips that static/start.js listens to. One in each row takes Tab, and arrow keys reach the rest.

    They are spans because a saved picture leaves real buttons out.
    """
    buttons = []
    for index, (id, label) in enumerate(zip(ids, labels, strict=True)):
        chip = f"<span class='tok {tokens.style(vocabulary, id)}{' lit' * (index == asked)}'>{label}</span>"
        buttons.append(
            f"<span role='button' data-model='{escape(reference)}' data-index='{index}' title='id {id}' "
            f"tabindex='{0 if index == (asked or 0) else -1}' aria-expanded='{str(index == asked).lower()}'>"
            f"{chip}{f'<small>{id}</small>' * with_ids}</span>"
        )
    return buttons


def _download_button(reference: str, label: str) -> str:
    return f"<button data-model='{escape(reference)}'>{escape(label)}</button>"


def _with_quiet_marker(label: str) -> str:
    label = tokens.shorten(label)
    marker = _MARKER.search(label)
    if marker is None:
        return escape(label)
    return f"{escape(label[: marker.start()])}<i>{escape(marker[0])}</i>{escape(label[marker.end() :])}"


def _shares_of_characters(vocabulary: Vocabulary, ids: Sequence[int]) -> dict[int, str]:
    """Labels for byte tokens, and for others that hold part of a character: 图 1/3, 图 2/3, 图 3/3."""
    contents = [vocabulary.content(id) for id in ids]
    owners = [index for index, content in enumerate(contents) for _ in content]  # of each byte
    labels, shared, position = [""] * len(ids), set(), 0
    for character in b"".join(contents).decode(errors="surrogateescape"):
        data = character.encode(errors="surrogateescape")
        sharers = list(dict.fromkeys(owners[position : position + len(data)]))
        for place, index in enumerate(sharers, 1):
            labels[index] += escape(tokens.visible_bytes(data))
            if len(sharers) > 1:
                labels[index] += f"<sub>{place}/{len(sharers)}</sub>"
                shared.add(index)
        position += len(data)
    return {
        index: label
        for index, label in enumerate(labels)
        if index in shared or vocabulary.kind(ids[index]) == "byte"
    }
