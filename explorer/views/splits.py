"""One text split several ways, a row for each."""

from collections.abc import Container, Iterable, Sequence
from html import escape

from explorer.engine import Tokenizer
from explorer.engine.wording import plural
from explorer.views import tokens

Row = tuple[str, str, Sequence[str]]  # a name, a remark, and chips


def rows(splits: Iterable[Row]) -> str:
    return f"<div class='splits'>{''.join(token_row(*split) for split in splits)}</div>"


def token_row(name: str, remark: str, chips: Sequence[str], vocab_size: int | None = None) -> str:
    size = f"<small>vocabulary {vocab_size:,}</small>" if vocab_size else ""
    count = f"<span class='number'><b>{len(chips):,}</b> {plural(len(chips), 'token')}{size}</span>"
    return named_row(name, remark, tokens.row(chips) + count)


def named_row(name: str, remark: str, content: str) -> str:
    return f"<div><span><b>{escape(name)}</b><small>{escape(remark)}</small></span>{content}</div>"


def by_tokenizer(tokenizer: Tokenizer, text: str) -> list[str]:
    return [tokens.chip(tokenizer.vocabulary, id) for id in tokenizer.encode(text)]


def by_character(text: str) -> list[str]:
    return [tokens.piece_chip(character) for character in text]


def by_word(words: Iterable[str], known: Container[str]) -> list[str]:
    return [
        tokens.piece_chip(word) if word in known else tokens.text_chip("[UNK]", "unknown", word)
        for word in words
    ]
