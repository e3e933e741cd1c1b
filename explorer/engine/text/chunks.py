"""Cut a long text into chunks, at places where the split pattern is sure to cut, and keep each once.

A pattern run over a whole corpus would take longer than training, and most of a corpus repeats.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.errors import ExplorerError
from explorer.engine.kernels import Array, blocks, helper, in_parallel, kernel
from explorer.engine.ragged import Ragged
from explorer.engine.text.distinct import PADDING, distinct_spans
from explorer.engine.text.units import characters

_BLOCK_BYTES = 1 << 19
_MOST_BYTES = 500_000_000  # beyond this, positions would overflow their 32 bits
_PLANE = 0x10000  # characters beyond the first plane are never cut at


class Chunks(NamedTuple):
    texts: Ragged  # as code points, in order of first appearance
    counts: Array
    sequence: Array  # the text as rows of `texts`; empty unless asked for


def find_chunks(*parts: bytes, at_punctuation: bool, keep_sequence: bool = False) -> Chunks:
    """The chunks of some UTF-8 text, which is `parts` joined."""
    if sum(map(len, parts)) > _MOST_BYTES:
        raise ExplorerError(f"This text is over {_MOST_BYTES // 10**6} MB. Give it in several parts.")
    data = np.concatenate([np.frombuffer(part, np.uint8) for part in (*parts, bytes(PADDING))])
    size, sides = len(data) - PADDING, _sure_cuts(at_punctuation)

    def cut_block(block: slice) -> Array:
        cuts = np.empty(block.stop - block.start + 1, np.int32)
        return cuts[: _find_cuts(data, block.start, block.stop, sides, cuts)]

    inner = in_parallel(cut_block, blocks(size, _BLOCK_BYTES))
    cuts = np.concatenate([np.zeros(1, np.int32), *inner, np.full(1, size, np.int32)])
    firsts, counts, sequence = distinct_spans(data, cuts[:-1], cuts[1:], label=keep_sequence)
    starts, ends = cuts[firsts], cuts[firsts + 1]
    points, sizes = np.empty(np.sum(ends - starts), np.int32), np.empty(len(starts), np.int32)
    return Chunks(Ragged(points[: _decode(data, starts, ends, points, sizes)], sizes), counts, sequence)


@cache
def _sure_cuts(at_punctuation: bool) -> Array:
    """Flags for each character: rule r cuts between one with bit r and a next one with bit r + 4.

    The last rule ends an indent, and holds only if a visible ASCII character comes after the space.
    """
    breaks = r"\s" + (r"[\p{P}&&\p{Common}--']" if at_punctuation else "")
    rules = [(r"\S", " "), (r"[\p{L}--\p{Common}]", f"[{breaks}]"), (r"\s", " ")]
    every_character = characters(np.arange(_PLANE))
    sides = np.zeros(_PLANE + 1, np.uint8)
    for rule, (before, after) in enumerate(rules):
        for pattern, flag in (before, 1 << rule), (after, 16 << rule):
            for run in regex.finditer(f"(?V1){pattern}+", every_character):
                sides[run.start() : run.end()] |= flag
    return sides


@helper
def _character_at(data: Array, position: int) -> tuple[np.int64, int]:
    """The code point of the UTF-8 sequence at `position`, and its size."""
    lead = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return lead, 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = (lead & 0x7F >> size) << 6 | np.int64(data[position + 1]) & 0x3F
    if size > 2:
        point = point << 6 | np.int64(data[position + 2]) & 0x3F
    if size > 3:
        point = point << 6 | np.int64(data[position + 3]) & 0x3F
    return point, size


@kernel
def _find_cuts(data: Array, start: int, end: int, sides: Array, cuts: Array) -> int:
    position = max(start - 1, 0)
    while data[position] & 0xC0 == 0x80:  # back to the start of the previous character
        position -= 1
    found, previous = 0, 0
    while position < end:
        character, size = _character_at(data, position)
        flags = int(sides[np.uint64(character if character < _PLANE else _PLANE)])
        cuts[np.uint64(found)] = position  # written always and kept sometimes: no branch to mispredict
        rules = 0b011 | (np.uint8(data[np.uint64(position + 1)] - np.uint8(33)) < 94) << 2
        found += (previous & (flags >> 4) & int(rules)) != 0
        previous = flags
        position += size
    return found


@kernel
def _decode(data: Array, starts: Array, ends: Array, points: Array, sizes: Array) -> int:
    filled = 0
    for row in range(len(starts)):
        position, before = starts[row], filled
        while position < ends[row]:
            points[filled], size = _character_at(data, position)
            filled, position = filled + 1, position + size
        sizes[row] = filled - before
    return filled
