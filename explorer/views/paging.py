"""Rows of chips that are too long for a slide: in pages, or cut down to one stretch.

Widths are in characters of the chips' monospaced font.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from html import unescape
from itertools import accumulate
from typing import Any
from unicodedata import east_asian_width

from explorer.engine.inspection.alignment import shared_start

ELLIPSIS = "<span class='muted'>…</span>"
_PADDING = 1.6  # with the gap to the next chip
_CHIP = re.compile(r"""class=["'](?:tok |muted)""")
_TAG = re.compile(r"<small>.*?</small>|<[^>]*>")  # an id under a chip adds no width

Rows = Sequence[Sequence[str]]
Starts = Sequence[Sequence[int]]  # where each chip of each row begins in the text
Pager = Callable[[Rows, Starts], Sequence[slice]]  # gives the part of each row to show


def width(*chips: str) -> float:
    markup = "".join(chips)
    return _PADDING * len(_CHIP.findall(markup)) + text_width(unescape(_TAG.sub("", markup)))


def text_width(text: str) -> float:
    return sum(1.7 if east_asian_width(c) in "WF" else 1 for c in text)


def pages(rows: Rows, starts: Starts, room: float) -> list[list[slice]]:
    """For each page, the chips of each row. All rows turn the page at the same place in the text.

    If it can, a page ends where no row has a token across.
    """
    reach = [[0, *accumulate(map(width, row))] for row in rows]
    places = sorted({start for row in starts for start in row})
    if not places:
        return [[slice(0, 0)] * len(rows)]
    cuts = [[bisect_left(row, place) for row in starts] for place in places] + [list(map(len, rows))]
    shared = set(places).intersection(*(row for row in starts if row))

    def fits(first: int, last: int) -> bool:
        return all(row[b] - row[a] <= room for row, a, b in zip(reach, cuts[first], cuts[last], strict=True))

    found, first = [], 0
    while first < len(places):
        last = first + 1
        while last < len(places) and fits(first, last + 1):
            last += 1
        if last < len(places):
            last = next((cut for cut in range(last, first, -1) if places[cut] in shared), last)
        found.append(list(map(slice, cuts[first], cuts[last])))
        first = last
    return found


def part(chips: Sequence[str], shown: slice) -> list[str]:
    """With an ellipsis where some are left out."""
    start, stop, _ = shown.indices(len(chips))
    return [*[ELLIPSIS] * (start > 0), *chips[shown], *[ELLIPSIS] * (stop < len(chips))]


def stretch(chips: Sequence[str], start: int, room: float) -> list[str]:
    """All if they fit, or else as many as fit from chip `start` on, and before it if the row ends."""
    if width(*chips) <= room:
        return list(chips)
    start = min(start, len(chips) - 1)
    stop, used = start + 1, width(ELLIPSIS, chips[start], ELLIPSIS)
    while stop < len(chips) and (used := used + width(chips[stop])) <= room:
        stop += 1
    while start > 0 and (used := used + width(chips[start - 1])) <= room:
        start -= 1
    return part(chips, slice(start, stop))


def where_it_differs(
    chips: Sequence[str], path: Sequence[Any], best: Sequence[Any], room: float
) -> list[str]:
    """A path's chips if they fit, or else the stretch where it leaves the best path."""
    return stretch(chips, 0 if list(path) == list(best) else shared_start(path, best), room)
