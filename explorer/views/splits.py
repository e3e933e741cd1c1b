"""One text split several ways, a row for each."""

from collections.abc import Callable, Container, Iterable, Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from explorer.engine import Tokenizer
from explorer.engine.inspection.stages import offsets
from explorer.engine.wording import plural
from explorer.views import paging, tokens


class Row(NamedTuple):
    name: str
    remark: str
    chips: Sequence[str]
    starts: Callable[[], Sequence[int]] = list  # of the chips in the text; only a pager asks


def rows(splits: Sequence[Row], pager: paging.Pager | None = None) -> str:
    shown = chips_shown(splits, pager)
    return table(map(token_row, splits, shown), shown)


def table(lines: Iterable[str], shown: Iterable[Sequence[str]], classes: str = "") -> str:
    """It carries the width of its longest row of chips, so that a projector can draw a short text larger."""
    width = max([1, *(paging.width(*chips) for chips in shown)])
    return f"<div class='splits {classes}' style='--width: {width:.0f}'>{''.join(lines)}</div>"


def token_row(row: Row, shown: Sequence[str], vocab_size: int | None = None) -> str:
    """The count is of all the row's chips, whichever are `shown`."""
    name, remark, chips, _ = row
    size = f"<small>vocabulary {vocab_size:,}</small>" if vocab_size else ""
    count = f"<span class='number'><b>{len(chips):,}</b> {plural(len(chips), 'token')}{size}</span>"
    return named_row(name, remark, tokens.row(shown) + count)


def named_row(name: str, remark: str, content: str) -> str:
    return f"<div><span><b>{escape(name)}</b><small>{escape(remark)}</small></span>{content}</div>"


def chips_shown(splits: Sequence[Row], pager: paging.Pager | None) -> list[Sequence[str]]:
    every = [row.chips for row in splits]
    return list(map(paging.part, every, pager(every, [row.starts() for row in splits]))) if pager else every


def token_starts(tokenizer: Tokenizer, text: str) -> Callable[[], list[int]]:
    """Some tokenizers count the space before a word and some drop it, so here it never counts."""
    return lambda: list(
        accumulate((start + text.startswith(" ", start) for start, _ in offsets(tokenizer, text)), max)
    )


def by_tokenizer(name: str, remark: str, tokenizer: Tokenizer, text: str) -> Row:
    chips = [tokens.chip(tokenizer.vocabulary, id) for id in tokenizer.encode(text)]
    return Row(name, remark, chips, token_starts(tokenizer, text))


def by_character(name: str, remark: str, text: str) -> Row:
    return Row(name, remark, [tokens.piece_chip(character) for character in text], lambda: range(len(text)))


def by_word(name: str, remark: str, text: str, words: Iterable[str], known: Container[str]) -> Row:
    chips, starts, end = [], [], 0
    for word in words:
        chips.append(tokens.piece_chip(word) if word in known else tokens.text_chip("[UNK]", "unknown", word))
        starts.append(max(text.find(word, end), end))
        end = starts[-1] + len(word)
    return Row(name, remark, chips, lambda: starts)
