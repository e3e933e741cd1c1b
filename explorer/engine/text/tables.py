"""Word-count and probability tables, as people type and save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

from explorer.engine.errors import ExplorerError
from explorer.engine.text.document import excerpt, utf8

MAX_TOTAL = 10**12  # leaves sums over every symbol of every word room in 64 bits
MAX_HEADING_LINES = 5

# Wider than what a count or probability may be, so that `low -5` is a row with an error and not a title.
NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’_ \u00a0\u202f]{0,40}([eE][-+]?\d{1,3})?( ?/ ?\d{1,20}| ?%)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’_ \u00a0\u202f])\d{3}(\1\d{3})*")
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_RULE_OR_COMMENT = re.compile(r"[-=+|:;,\s\"{}]*|#.*")
_SEPARATORS = "\t;,:=| "  # a space stands for any run of blanks


class Row(NamedTuple):
    line: int
    word: str
    number: str


class Table(NamedTuple):
    rows: list[Row]
    heading: list[str]  # the title and header above the first row
    strays: list[tuple[int, str]]  # other lines that are not rows, with their numbers


def parse_counts(text: str) -> dict[str, int]:
    """Read lines such as `low 5`, `low: 5`, `low,5` or `5 low`. The counts of a repeated word add up."""
    return count_rows(complete_rows(scan(text), "low 5"))[0]


def parse_probabilities(text: str) -> dict[str, float]:
    """Read lines such as `low 0.1`, `low: 10%` or `hug 15/210`. The values need not sum to 1."""
    probabilities: dict[str, float] = {}
    for row in complete_rows(scan(text), "low 0.1"):
        value = _probability(row)
        if probabilities.setdefault(row.word, value) != value:
            raise ExplorerError(
                f"Line {row.line} gives {excerpt(row.word)} a second probability. Keep one of the two."
            )
    return probabilities


def scan(text: str) -> Table:
    """Sort the lines of `text` into rows, heading and strays, without judging the numbers."""
    lines = _entries(utf8(text).decode().removeprefix("\ufeff"))
    separators, number_first = _layout([line for _, line in lines[:200]])
    table = Table([], [], [])
    for position, line in lines:
        for separator in separators:
            if cells := _word_and_number(line, separator, number_first):
                table.rows.append(Row(position, *cells))
                break
        else:
            # `uniq -c` counts blank lines too, which leaves a number with no word.
            if _RULE_OR_COMMENT.fullmatch(line) or (number_first and line.isdecimal()):
                continue
            if not table.rows and len(table.heading) < MAX_HEADING_LINES and _could_be_heading(line):
                table.heading.append(line)
            else:
                table.strays.append((position, line))
    return table


def _entries(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers. A lone line may be a list: `low 5, lower 2`."""
    stripped = (line.strip() for line in re.split(r"\r\n?|\n", text))
    lines = [(position, line) for position, line in enumerate(stripped, 1) if line]
    if len(lines) != 1:
        return lines
    position, line = lines[0]
    if line.startswith("{") and line.endswith("}"):
        line = line[1:-1]
    items = re.split(r"(?<=\d)[,;](?!\d)", line)
    return [(position, item.strip()) for item in items if item.strip()]


def _layout(lines: list[str]) -> tuple[list[str], bool]:
    """The separators to try, in order, and whether the number comes before the word.

    The table as a whole decides: among `the 9` and `of 7`, the word in `said: 5` keeps its colon.
    """
    fits = {
        (separator, number_first): sum(
            bool(_word_and_number(line, separator, number_first)) for line in lines
        )
        for number_first in (False, True)
        for separator in _SEPARATORS
    }
    best = max(fits, key=fits.__getitem__)
    number_first = best[1]
    usual = [separator for separator in _SEPARATORS if 2 * fits[separator, number_first] >= fits[best]]
    return list(dict.fromkeys([*usual, " ", *_SEPARATORS])), number_first


def _word_and_number(line: str, separator: str, number_first: bool) -> tuple[str, str] | None:
    cells = _cells(line, separator, number_first)
    if len(cells) != 2:
        return None
    word, number = reversed(cells) if number_first else cells
    number = number.rstrip(",;")
    if not NUMBER.fullmatch(number):
        return None
    if separator == " " and " " in number and not re.fullmatch(r"\S+ ?(/ ?\d+|%)", number):
        return (word, number) if _GROUPED.fullmatch(number) else None
    # In `low 1,234` and `low: 0,1` the comma belongs to the number.
    if separator == "," and not number_first and re.search(r"[\s;:=|]\d+$", word) and '"' not in line:
        return None
    return word, number


def _cells(line: str, separator: str, number_first: bool) -> list[str]:
    if separator == " ":
        return line.split(maxsplit=1)
    if separator not in line:
        return []
    if separator in ":=":
        cells = line.split(separator, 1) if number_first else line.rsplit(separator, 1)
        cells = [re.sub(r"""^(["'])(.+)\1$""", r"\2", cell.strip()) for cell in cells]
    else:
        cells = line.split(separator)
        if '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:  # then the quotation mark is part of the word
                cells = line.split(separator)
    return [cell.strip() for cell in cells if cell.strip()]


def _could_be_heading(line: str) -> bool:
    """False for long prose, and for a mistyped row such as `low 5x`."""
    return len(line) <= 120 and not re.fullmatch(r"[^\s,;:]+[\s,;:]+[-+.]?\d\S*([\s,;]+\d+)*", line)


def complete_rows(table: Table, example: str) -> list[Row]:
    """The rows of a table in which every line was understood."""
    remedy = f"Write one word and one number on each line, such as '{example}'."
    if table.strays:
        position, line = table.strays[0]
        raise ExplorerError(f"Line {position}, {excerpt(line)}, is not a word and a number. {remedy}")
    if not table.rows:
        raise ExplorerError(f"The table has no rows. {remedy}")
    return table.rows


def count_rows(rows: list[Row]) -> tuple[dict[str, int], list[str]]:
    """The counts, and the last row if it was left out for being the total of the others."""
    counts = [_count(row) for row in rows]
    totals = []
    if len(rows) > 2 and rows[-1].word.lower() in ("total", "sum") and 2 * counts[-1] == sum(counts):
        totals.append(f"{rows[-1].word} {counts.pop()}")
    return checked_counts(zip((row.word for row in rows), counts, strict=False)), totals


def checked_counts(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Add up the counts of each word, leaving out words that occur 0 times."""
    counts: dict[str, int] = {}
    for word, count in _valid(pairs):
        if count:
            counts[word] = counts.get(word, 0) + count
    if not counts:
        raise ExplorerError("The table is empty. Give at least one word a count of 1 or more.")
    check_total(sum(counts.values()))
    return counts


def _valid(pairs: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    for word, count in pairs:
        if not isinstance(word, str) or not word.strip():
            raise ExplorerError(f"{word!r:.60} is not a word. Give each count to a string that is not blank.")
        if isinstance(count, bool) or not isinstance(count, int | Real) or count < 0 or count != count // 1:
            raise ExplorerError(f"The count of {excerpt(word)} must be a whole number, 0 or more.")
        yield utf8(word).decode(), int(count)


def check_total(total: int) -> None:
    if total > MAX_TOTAL:
        raise ExplorerError(f"The counts add up to more than {MAX_TOTAL:,}. Divide them by a common factor.")


def _count(row: Row) -> int:
    number = row.number
    if grouped := _GROUPED.fullmatch(number):
        if grouped[1] == "." and not grouped[2]:
            raise ExplorerError(
                f"Line {row.line}: the point in {excerpt(number)} could mark thousands or decimals. "
                "Write the count in digits alone."
            )
        number = number.replace(grouped[1], "")
    number = re.sub(r"[.,]0{1,2}$", "", number)  # a spreadsheet's 5,00 or 1,234.00
    number = number.replace(",", "") if _GROUPED.fullmatch(number) else number
    if NUMBER.fullmatch(number) and _DECIMAL.fullmatch(number):
        value = Decimal(number)
        if value >= 0 and value == int(value):
            return int(value)
    raise ExplorerError(
        f"Line {row.line}: the count of {excerpt(row.word)} is {excerpt(row.number)}. "
        "Write a whole number, such as 5."
    )


def _probability(row: Row) -> float:
    numerator, _, denominator = row.number.replace("%", "/100").replace(",", ".").partition("/")
    divisor = int(denominator) if denominator else 1
    value = float(numerator) / divisor if divisor and _DECIMAL.fullmatch(numerator.strip()) else 0
    if not 0 < value <= 1:
        raise ExplorerError(
            f"Line {row.line}: the probability of {excerpt(row.word)} is {excerpt(row.number)}. It must be "
            "above 0 and at most 1, such as 0.1. Write a count as a share of the total, such as 15/210."
        )
    return value
