"""One text, a row for each tokenizer, with tokens over the characters that they stand for."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise

from explorer.engine.metrics import cost
from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.token_spans import Placed, disputed, place, uncut
from explorer.engine.wording import counted
from explorer.views import markup, tokens
from explorer.views.compare import cells

LONGEST_TEXT = 1_000
WIDTH = 88  # characters a line
KEY = (
    "Underlined text is where the subword tokenizers disagree. A dot is text that got no token. "
    "A cost above the count is the charge for unknown or dropped text."
)
_CHIP_MARGIN = 1.2  # in characters


def side_by_side(
    entries: Sequence[Entry], text: str, asked: cells.Asked | None = None, width: int = WIDTH
) -> str:
    return "".join(lines(entries, text, asked, width))


def lines(
    entries: Sequence[Entry], text: str, asked: cells.Asked | None = None, width: int = WIDTH
) -> list[str]:
    """A table for each `width` characters or so. Baselines have no say in what counts as a disagreement."""
    rows = [place(entry.tokenizer, text) for entry in entries]
    if not any(rows):
        return [markup.note("There are no tokens to show. Type some text.")]
    voters = [row for row, entry in zip(rows, entries, strict=True) if entry.origin != "baseline"]
    differs = disputed(voters, len(text))
    columns = sorted({token.start for row in rows for token in row})
    chips = []
    for number, (entry, row) in enumerate(zip(entries, rows, strict=True)):
        drawn = (cells.chip(entry, token.id, cells.Asked(number, 0, n), asked) for n, token in enumerate(row))
        chips.append(list(zip(row, tokens.shaded(drawn), strict=True)))
    blocks: list[str] = []
    for first, last in _stretches(entries, rows, columns, text, width):
        line = [column for column in columns if first <= column < last]
        head = "".join(
            f"<td class='source{' differs' * differs[start]}'>"
            f"{escape(_source(text, start, end, columns))}</td>"
            for start, end in zip(line, [*line[1:], last], strict=True)
        )
        body = [
            f"<tr class='{entry.origin}'>{cells.named(entry.label, '' if blocks else _count(entry, text))}"
            f"{''.join(_cells([pair for pair in row if first <= pair[0].start < last], line, differs))}</tr>"
            for entry, row in zip(entries, chips, strict=True)
        ]
        caption = f"Tokens side by side, part {len(blocks) + 1}"
        blocks.append(cells.table(caption, [], [f"<tr>{cells.named('Text')}{head}</tr>", *body], "aligned"))
    return blocks


def token_count(encoding: cost.Encoding) -> str:
    """With what it costs, if the tokenizer threw something away."""
    emitted = len(encoding.ids)
    return counted(emitted, "token") + f", costs {encoding.cost:,}" * (encoding.cost != emitted)


def _source(text: str, start: int, end: int, columns: list[int]) -> str:
    """The space before a word is shown with that word."""
    leads = start > 0 and text[start - 1] == " " and start - 1 not in columns
    return tokens.visible(" " * leads + (text[start:end].removesuffix(" ") or " "))


def _count(entry: Entry, text: str) -> str:
    return token_count(cost.encode(entry.tokenizer, text))


def _cells(row: list[tuple[Placed, str]], columns: list[int], differs: list[bool]) -> Iterator[str]:
    """Tokens that start in the same character, such as its bytes, share a cell."""
    groups = [list(group) for _, group in groupby(row, key=lambda pair: pair[0].start)]
    starts = [bisect_left(columns, group[0][0].start) for group in groups]
    reached = 0
    for group, start, following in zip(groups, starts, [*starts[1:], len(columns)], strict=False):
        yield from _dropped(columns[reached:start], differs)
        reached = min(bisect_left(columns, max(token.end for token, _ in group)), following)
        chips = "".join(chip for _, chip in group)
        shade = " class='differs'" * differs[group[0][0].start]
        yield f"<td colspan='{reached - start}'{shade}><span class='cover'>{chips}</span></td>"
    yield from _dropped(columns[reached:], differs)


def _dropped(columns: list[int], differs: list[bool]) -> Iterator[str]:
    return (f"<td class='dropped{' differs' * differs[c]}' title='No token'>·</td>" for c in columns)


def _stretches(
    entries: Sequence[Entry], rows: list[list[Placed]], columns: list[int], text: str, width: int
) -> Iterator[tuple[int, int]]:
    """Stretches of the text that fit a line, cut only where no row has a token across."""
    inside, room = uncut(rows), _column_widths(entries, rows, columns, text)
    cuts = [number for number, column in enumerate(columns) if column not in inside]
    first, used = 0, 0.0
    for cut, following in pairwise([*cuts, len(columns)]):
        needed = sum(room[cut:following])
        if used and used + needed > width:
            yield first, columns[cut]
            first, used = columns[cut], 0.0
        used += needed
    yield first, len(text)


def _column_widths(
    entries: Sequence[Entry], rows: list[list[Placed]], columns: list[int], text: str
) -> list[float]:
    """As a browser lays a table out: each cell, narrowest span first, widens the columns that it covers."""
    needs = []
    for entry, row in zip(entries, rows, strict=True):
        for start, group in groupby(row, key=lambda token: token.start):
            placed = list(group)
            labels = (tokens.shorten(tokens.label(entry.tokenizer.vocabulary, token.id)) for token in placed)
            first = bisect_left(columns, start)
            span = max(bisect_left(columns, max(token.end for token in placed)) - first, 1)
            needs.append((span, first, sum(_width(label) + _CHIP_MARGIN for label in labels)))
    room = [_width(_source(text, start, end, columns)) for start, end in pairwise([*columns, len(text)])]
    for span, first, needed in sorted(needs):
        covered = room[first : first + span]
        room[first : first + span] = [each * max(needed / sum(covered), 1) for each in covered]
    return room


def _width(label: str) -> float:
    return len(label) + 0.7 * sum(character >= "\u2e80" for character in label)
