"""Find the distinct chunks of a long text, in compiled code.

A split pattern run over a whole corpus would take longer than training. Most of a corpus repeats, so it is
first cut at places where the pattern is sure to cut, and the pattern then sees each distinct chunk once.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.hashing import capacity_for, scramble
from explorer.engine.kernels import Array, blocks, helper, in_parallel, kernel, record
from explorer.engine.text.units import characters

_BLOCK_BYTES = 1 << 20
_BLOCK_CHUNKS = 1 << 18
_PLANE = 0x10000  # characters beyond the first plane are never cut at
_CHUNK = record(head="u8", start="i4", width="i4", count="i8")  # head: the first eight bytes


class Chunks(NamedTuple):
    texts: list[str]  # in order of first appearance
    counts: Array
    sequence: Array | None  # the text as indices into `texts`, if asked for


def find_chunks(data: bytes, *, at_punctuation: bool, keep_sequence: bool = False) -> Chunks:
    padded = np.zeros(len(data) + 8, np.uint8)
    padded[: len(data)] = np.frombuffer(data, np.uint8)
    # Element i is the eight bytes from i on, so that most chunks compare as one integer.
    eights = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    sides = _sure_cuts(at_punctuation)

    def cut_block(block: slice) -> Array:
        cuts = np.empty(block.stop - block.start + 1, np.int32)
        return cuts[: _find_cuts(padded, block.start, block.stop, sides, cuts)]

    inner = in_parallel(cut_block, blocks(len(data), _BLOCK_BYTES))
    cuts = np.concatenate([np.zeros(1, np.int32), *inner, np.full(1, len(data), np.int32)])
    starts, ends = cuts[:-1], cuts[1:]
    parts = in_parallel(
        lambda block: _distinct(starts[block], ends[block], eights), blocks(len(starts), _BLOCK_CHUNKS)
    )

    found = np.concatenate([chunks for chunks, _ in parts])
    chunks, labels = _distinct(found["start"].copy(), found["start"] + found["width"], eights)
    spans = zip(chunks["start"].tolist(), (chunks["start"] + chunks["width"]).tolist(), strict=True)
    texts = [data[start:end].decode("utf-8", "surrogatepass") for start, end in spans]
    sequence = None
    if keep_sequence:
        by_block = np.split(labels, np.cumsum([len(chunks) for chunks, _ in parts[:-1]], dtype=int))
        sequence = np.concatenate([new[old] for new, (_, old) in zip(by_block, parts, strict=True)])
    return Chunks(texts, np.bincount(labels, found["count"]).astype(np.int64), sequence)


@cache
def _sure_cuts(at_punctuation: bool) -> Array:
    """Flags for each character: rule r cuts between one with bit r and a next one with bit r + 4."""
    breaks = r"\s" + (r"[\p{P}&&\p{Common}--']" if at_punctuation else "")
    rules = [(r"\S", " "), (r"[\p{L}--\p{Common}]", f"[{breaks}]")]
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
    lead = np.int64(data[position])
    if lead < 0x80:
        return lead, 1
    second = np.int64(data[position + 1]) & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, 2
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | np.int64(data[position + 2]) & 0x3F, 3
    return np.int64(_PLANE), 4


@kernel
def _find_cuts(data: Array, start: int, end: int, sides: Array, cuts: Array) -> int:
    position = max(start - 1, 0)
    while data[position] & 0xC0 == 0x80:  # back to the start of the previous character
        position -= 1
    found, previous = 0, 0
    while position < end:
        character, size = _character_at(data, position)
        flags = int(sides[character])
        cuts[found] = position  # written always and kept sometimes: no branch to mispredict
        found += (previous & (flags >> 4)) != 0
        previous = flags
        position += size
    return found


def _distinct(starts: Array, ends: Array, eights: Array) -> tuple[Array, Array]:
    table = np.zeros(capacity_for(len(starts)), np.int32)
    chunks, labels = np.empty(len(starts), _CHUNK), np.empty(len(starts), np.int32)
    return chunks[: _label_chunks(starts, ends, eights, table, chunks, labels)].copy(), labels


@helper
def _bytes_from(eights: Array, position: int, end: int) -> np.uint64:
    """Up to eight bytes as one integer."""
    return eights[position] << np.uint64(8 * max(8 - (end - position), 0))


@helper
def _same_tail(eights: Array, first: int, second: int, size: int) -> bool:
    for offset in range(8, size, 8):
        one = _bytes_from(eights, first + offset, first + size)
        if one != _bytes_from(eights, second + offset, second + size):
            return False
    return True


@kernel
def _label_chunks(
    starts: Array, ends: Array, eights: Array, table: Array, chunks: Array, labels: Array
) -> int:
    """The table holds each chunk's label plus one; zero is an empty slot."""
    distinct, mask = 0, len(table) - 1
    for index in range(len(starts)):
        start, end = starts[index], ends[index]
        head = _bytes_from(eights, start, end)
        digest = scramble(head ^ (head >> np.uint64(32)))
        for position in range(start + 8, end, 8):
            digest = scramble(digest ^ scramble(_bytes_from(eights, position, end)))
        slot = np.int64(scramble(digest) >> np.uint64(8)) & mask
        while table[slot]:
            chunk = chunks[table[slot] - 1]
            same_head = chunk.head == head and chunk.width == end - start
            if same_head and _same_tail(eights, chunk.start, start, chunk.width):
                chunk.count += 1
                break
            slot = (slot + 1) & mask
        else:
            chunk = chunks[distinct]
            chunk.head, chunk.start, chunk.width, chunk.count = head, start, end - start, 1
            distinct += 1
            table[slot] = distinct
        labels[index] = table[slot] - 1
    return distinct
