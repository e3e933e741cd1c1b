"""One text split several ways, a row for each."""

from collections.abc import Container, Iterable, Sequence
from html import escape

from explorer.engine import Tokenizer
from explorer.engine.wording import plural
from explorer.views import tokens

Row = tuple[str, str, Sequence[str]]  # a name, a remark, and chips


def rows(splits: Iterable[Row]) -> str:
    lines = (
        f"<div><span><b>{escape(name)}</b><small>{escape(remark)}</small></span>{tokens.row(chips)}"
        f"<span class='number'><b>{len(chips):,}</b> {plural(len(chips), 'token')}</span></div>"
        for name, remark, chips in splits
    )
    return f"<div class='splits'>{''.join(lines)}</div>"


def by_tokenizer(tokenizer: Tokenizer, text: str) -> list[str]:
    return [tokens.chip(tokenizer.vocabulary, id) for id in tokenizer.encode(text)]


def by_character(text: str) -> list[str]:
    return [tokens.piece_chip(character) for character in text]


def by_word(words: Iterable[str], known: Container[str]) -> list[str]:
    return [
        tokens.piece_chip(word) if word in known else tokens.text_chip("[UNK]", "unknown", word)
        for word in words
    ]
