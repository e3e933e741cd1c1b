"""Short texts that trip tokenizers up, and the words that each one shreds worst."""

import math
from collections.abc import Sequence
from html import escape
from itertools import islice

from explorer.engine.metrics import cost
from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.scorecard import Score
from explorer.views import paging, tokens
from explorer.views.compare import cells
from explorer.views.compare.aligned import token_count

SHREDDED = "shredded"
_WORD_ROOM = 75  # characters of chips; the rest of a longer word is left out
# A label, what to look for, and the texts.
PROBES = {
    "numbers": (
        "Numbers",
        "Neighbouring numbers may be cut in different places, which makes arithmetic harder to learn.",
        ["1999 2000 2001", "1234567", "1,234,567.89", "2024-03-09"],
    ),
    "code": (
        "Code",
        "Indentation is meaning in code. It may cost a token a space, or be dropped.",
        ["if x:\n    return y", "\t\tn += 1;", "get_user_id()", "getUserId()"],
    ),
    "urls": (
        "URLs",
        "Addresses mix punctuation with words that have no space before them.",
        ["https://example.org/a?id=42", "name@example.com", "/usr/local/bin"],
    ),
    "emoji": (
        "Emoji",
        "One picture can be several characters of four bytes each, or an unknown token.",
        ["🙂", "👍🏽", "👩\u200d🔬", "🇧🇷"],
    ),
    "case": (
        "Case and spaces",
        "To a model these are unrelated tokens, unless the tokenizer makes them the same.",
        ["house", " house", "  house", "House", "HOUSE"],
    ),
    "misspellings": (
        "Misspellings",
        "One wrong letter can break a single token into several.",
        ["because becuase", "people poeple", "different diffrent", "believe beleive"],
    ),
    SHREDDED: (
        "Worst words",
        "The test text's words of five letters or more that cost most for each letter.",
        [],
    ),
}


def probe_table(entries: Sequence[Entry], texts: Sequence[str], asked: cells.Asked | None = None) -> str:
    headings = [f"<th scope='col' class='source'>{escape(tokens.visible(text))}</th>" for text in texts]
    rows = []
    for row, entry in enumerate(entries):
        counts = (cells.small(token_count(cost.encode(entry.tokenizer, text))) for text in texts)
        splits = zip(_splits(entry, row, texts, asked), counts, strict=True)
        rows.append(cells.entry_row(entry, (f"<td>{chips}{count}</td>" for chips, count in splits)))
    return cells.table("How each probe is split", [cells.heading("Tokenizer", ""), *headings], rows, "probes")


def shredded_texts(entry: Entry, score: Score) -> list[str]:
    return [cost.in_sentence(entry.tokenizer, word) for word in score.shredded]


def shredded_table(
    entries: Sequence[Entry],
    scores: Sequence[Score],
    asked: cells.Asked | None = None,
    most: int | None = None,
) -> str:
    rows = []
    for row, (entry, score) in enumerate(zip(entries, scores, strict=True)):
        splits = zip(
            score.shredded, _splits(entry, row, shredded_texts(entry, score), asked, _WORD_ROOM), strict=True
        )
        words = "".join(
            f"<div><bdi class='source'>{escape(tokens.shorten(word))}</bdi>{chips}</div>"
            for word, chips in islice(splits, most)
        )
        none = "<span class='muted'>No such word is split, or the script has no spaces.</span>"
        rows.append(cells.entry_row(entry, [f"<td><div class='shredded'>{words or none}</div></td>"]))
    return cells.table("The words that each tokenizer shreds worst", [], rows, "probes")


def _splits(
    entry: Entry, row: int, texts: Sequence[str], asked: cells.Asked | None, room: float = math.inf
) -> list[str]:
    every = (
        [cells.chip(entry, id, cells.Asked(row, column, n), asked) for n, id in enumerate(ids)]
        for column, ids in enumerate(map(entry.tokenizer.encode, texts))
    )
    return [tokens.row(paging.stretch(chips, 0, room)) for chips in every]
