"""WordPiece encoding, attempt by attempt."""

import math
from collections.abc import Sequence
from html import escape

from explorer.engine import Tokenizer, WordPieceTokenizer
from explorer.engine.merging.wordpiece import Attempt
from explorer.engine.text.units import Notation
from explorer.engine.wording import counted
from explorer.views import markup, paging, tokens
from explorer.views.animation import Animation, from_frames

_MISSES_SHOWN = 14  # for each piece; a long word would otherwise take thousands of steps
_ROWS_SHOWN = 40
_LINE, _MOST_LINES = 70, 6  # a line is in characters


def attempts_html(tokenizer: WordPieceTokenizer, word: str, token: int | None = None) -> str:
    """The whole search for one word. Given a `token`'s place, only its row if a slide cannot hold all."""
    searches = _searches(tokenizer, word[: _ROWS_SHOWN * 8])
    rows = [_search_row(tokenizer, search, len(search)) for search in searches]
    verdict = _verdict(tokenizer, word, searches)
    if token is not None and sum(map(_lines, rows)) > _MOST_LINES:
        token = len(rows) - 1 if searches[-1][-1].id is None else token
        verdict += f" This is row {token + 1} of {len(rows)}."
        rows = rows[token : token + 1]
    return f"<div class='attempts'>{''.join(rows[-_ROWS_SHOWN:])}</div><p class='note'>{verdict}</p>"


def match_animation(tokenizer: WordPieceTokenizer, words: Sequence[str]) -> Animation:
    return match_animation_and_highlight(tokenizer, words)[0]


def match_animation_and_highlight(
    tokenizer: WordPieceTokenizer, words: Sequence[str]
) -> tuple[Animation, int]:
    """The animation, and the step to open on: the end of the word with the longest search."""
    final = tokenizer.segment(words).ids.rows()
    done = [tokens.chips(tokenizer.vocabulary, ids) for ids in final]
    waiting = [f"<span class='unread'>{escape(tokens.visible(word))}</span>" for word in words]
    symbols = sum(map(len, words))

    def frame(number: int, current: str, headline: str, rows: str = "") -> str:
        line = "".join([*done[:number], current, *waiting[number + 1 :]])
        return (
            f"<div class='headline'>{headline}</div><div class='longest-match' style='--symbols: {symbols}'>"
            f"<div class='matching large'>{line}</div><div class='attempts'>{rows}</div></div>"
        )

    frames = [frame(0, "".join(waiting[:1]), "Try the whole word, then ever shorter beginnings of it.")]
    most_attempts, highlight, longest_search = 0, 0, ""
    for number, word in enumerate(words):
        searches, found = _searches(tokenizer, word), ""
        rows: list[str] = []
        for search in searches:
            rows.append(_search_row(tokenizer, search, len(search)))
            earlier = "".join(_latest(rows)[:-1])
            for shown, attempt in enumerate(search, 1):
                trying = tokens.text_chip(tokens.visible(attempt.piece), "ghost lit")
                rest = f"<span class='unread'>{escape(tokens.visible(word[attempt.end :]))}</span>"
                answer = "No. Drop a character." if attempt.id is None else "Yes: take it."
                if attempt is search[-1] and attempt.id is None:
                    answer = "No, and nothing shorter is left."
                headline = (
                    f"Is {trying.replace(' lit', '')} in the vocabulary? <span class='answer'>{answer}</span>"
                )
                history = earlier + _search_row(tokenizer, search, shown, "answer")
                frames.append(frame(number, tokens.row([found, trying, rest]), headline, history))
            found += _attempt_chip(tokenizer, search[-1])
        if not searches or searches[-1][-1].id is None:
            frames.append(
                frame(number, done[number], _verdict(tokenizer, word, searches), "".join(_latest(rows)))
            )
        if (attempts := max(map(len, searches), default=0)) > most_attempts:
            most_attempts, highlight, longest_search = attempts, len(frames) - 1, "".join(_latest(rows))
    total = counted(sum(map(len, final)), "token")
    frames.append(frame(len(words), "", f"<span class='solved'>Done: {total}.</span>", longest_search))
    return from_frames(frames), highlight


def vocabulary_line(tokenizer: WordPieceTokenizer, most: int) -> str:
    pieces = range(1, tokenizer.vocab_size)  # after the unknown token
    more = f" and {len(pieces) - most:,} more" * (len(pieces) > most)
    return f"<p>Your vocabulary: {tokens.chips(tokenizer.vocabulary, pieces[:most])}{more}</p>"


def against_replay(
    tokenizer: Tokenizer, replayer: Tokenizer, words: Sequence[str], most: int | None = None
) -> str:
    """A table of the words that the two encoders split differently, or "" if there is none."""
    splits = zip(words, tokenizer.segment(words).ids.rows(), replayer.segment(words).ids.rows(), strict=True)
    differing = [(word, matched, replayed) for word, matched, replayed in splits if matched != replayed]
    rows = [
        f"<tr><td><bdi>{escape(tokens.shorten(tokens.visible(word)))}</bdi></td>"
        f"<td>{tokens.chips(tokenizer.vocabulary, matched)}</td>"
        f"<td>{tokens.chips(replayer.vocabulary, replayed)}</td></tr>"
        for word, matched, replayed in differing[:most]
    ]
    head = markup.headings("Word", "Longest match", "Replaying the merges")
    return markup.table(head, rows, "differences") if rows else ""


def _searches(tokenizer: WordPieceTokenizer, word: str) -> list[list[Attempt]]:
    """The attempts from each starting place."""
    by_start: dict[int, list[Attempt]] = {}
    for attempt in tokenizer.trace(word, longest=max(_MISSES_SHOWN, 600 // max(len(word), 1))):
        by_start.setdefault(attempt.start, []).append(attempt)
    return list(by_start.values())


def _lines(row: str) -> int:
    return math.ceil(paging.width(row) / _LINE)


def _latest(rows: list[str]) -> list[str]:
    """The last row, and as many of the three before it as fit on a screen."""
    kept = rows[-4:]
    while len(kept) > 1 and sum(map(_lines, kept)) > _MOST_LINES:
        del kept[0]
    return kept


def _search_row(tokenizer: WordPieceTokenizer, search: list[Attempt], shown: int, last: str = "") -> str:
    cells = [_attempt_chip(tokenizer, attempt) for attempt in search[: shown - 1]]
    cells.append(_attempt_chip(tokenizer, search[shown - 1], last))
    return f"<div>{tokens.row(cells)}</div>"


def _attempt_chip(tokenizer: WordPieceTokenizer, attempt: Attempt, classes: str = "") -> str:
    if attempt.id is None:
        return tokens.piece_chip(attempt.piece, Notation.CONTINUATION, f"ghost struck {classes}")
    return tokens.chip(tokenizer.vocabulary, attempt.id, classes)


def _verdict(tokenizer: WordPieceTokenizer, word: str, searches: list[list[Attempt]]) -> str:
    if len(word) > tokenizer.longest_word:
        return (
            f"The word has more than {tokenizer.longest_word} characters, so it is unknown without a search."
        )
    if searches and searches[-1][-1].id is None:
        return "A dead end. WordPiece never goes back, so the whole word becomes the unknown token."
    return (
        "Each row tries ever shorter beginnings of what is left, "
        "and takes the first that is in the vocabulary."
    )
