"""Which stretches of an array are equal: a hash table over spans, in compiled code."""

from typing import NamedTuple

import numpy as np

from explorer.engine.hashing import capacity_for, scramble
from explorer.engine.kernels import Array, blocks, helper, in_parallel, kernel, record

PADDING = 16  # bytes that must follow the last span, since they are read sixteen at a time
_BLOCK_SPANS = 1 << 17  # so that a block's table stays in the processor's cache
_SPAN = record(head="u8", neck="u8", start="i4", width="i4", first="i4", count="i4")
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Distinct(NamedTuple):
    """Labels number the distinct spans in order of first appearance."""

    firsts: Array  # for each label, its first span
    counts: Array
    labels: Array  # for each span; empty unless asked for


def distinct_rows(values: Array, starts: Array, sizes: Array) -> Distinct:
    """For rows of 32-bit values."""
    data = np.append(values, np.zeros(PADDING // 4, np.int32)).view(np.uint8)
    return distinct_spans(
        data, (4 * starts).astype(np.int32), (4 * (starts + sizes)).astype(np.int32), label=True
    )


def distinct_spans(data: Array, starts: Array, ends: Array, *, label: bool) -> Distinct:
    """Blocks of spans are reduced side by side, and then what is left of them is reduced together."""
    # Element i is the eight bytes from i on, so that most spans compare as two integers.
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))

    def reduce(starts: Array, ends: Array, label: bool) -> Distinct:
        table = np.zeros(capacity_for(len(starts)), np.int32)
        spans, labels = np.empty(len(starts), _SPAN), np.empty(len(starts), np.int32)
        spans = spans[: _label_spans(starts, ends, eights, table, spans, labels)]
        return Distinct(
            spans["first"].copy(), spans["count"].astype(np.int64), labels if label else np.empty(0, np.int32)
        )

    slices = blocks(len(starts), _BLOCK_SPANS)
    parts = in_parallel(lambda block: reduce(starts[block], ends[block], label), slices)
    if len(parts) == 1:
        return parts[0]
    rows = np.concatenate([block.start + part.firsts for block, part in zip(slices, parts, strict=True)])
    whole = reduce(starts[rows], ends[rows], True)
    counts = np.bincount(whole.labels, np.concatenate([part.counts for part in parts])).astype(np.int64)
    relabel = np.split(whole.labels, np.cumsum([len(part.firsts) for part in parts[:-1]]))
    labels = np.concatenate([new.take(part.labels) for new, part in zip(relabel, parts, strict=True)])
    return Distinct(rows[whole.firsts], counts, labels)


@helper
def _bytes_from(eights: Array, position: int, end: int) -> np.uint64:
    """Up to eight bytes as one integer."""
    return eights[np.uint64(position)] & _LOW_BYTES[np.uint64(min(max(end - position, 0), 8))]


@helper
def _same_tail(eights: Array, first: int, second: int, width: int) -> bool:
    for offset in range(16, width, 8):
        one = _bytes_from(eights, first + offset, first + width)
        if one != _bytes_from(eights, second + offset, second + width):
            return False
    return True


@kernel
def _label_spans(starts: Array, ends: Array, eights: Array, table: Array, spans: Array, labels: Array) -> int:
    """The table holds each span's label plus one; zero is an empty slot."""
    distinct, mask = 0, np.uint64(len(table) - 1)
    for index in range(len(starts)):
        start, end = starts[index], ends[index]
        head, neck = _bytes_from(eights, start, end), _bytes_from(eights, start + 8, end)
        digest = scramble(scramble(head) ^ neck)
        if end - start > 16:
            for position in range(start + 16, end, 8):
                digest = scramble(scramble(digest) ^ _bytes_from(eights, position, end))
        slot = (digest >> np.uint64(8)) & mask
        while table[slot]:
            span = spans[np.uint32(table[slot] - 1)]
            alike = (span.head == head) & (span.neck == neck) & (span.width == end - start)
            if alike and (span.width <= 16 or _same_tail(eights, span.start, start, span.width)):
                span.count += 1
                break
            slot = (slot + np.uint64(1)) & mask
        else:
            span = spans[distinct]
            span.head, span.neck, span.start, span.width = head, neck, start, end - start
            span.first, span.count = index, 1
            distinct += 1
            table[slot] = distinct
        labels[index] = table[slot] - 1
    return distinct
