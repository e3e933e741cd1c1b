"""Hash tables for kernels: integer keys, open addressing, at most half full."""

from typing import Any

import numpy as np

from explorer.engine.arrays import Array, record
from explorer.engine.kernels import helper, kernel

ABSENT = -1
ENTRY = record(key="i8", value="i8")
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def capacity_for(entries: int) -> int:
    return 1 << (2 * entries).bit_length()


def new_table(entries: int) -> Array:
    return np.full(2 * capacity_for(entries), ABSENT, np.int64).view(ENTRY)


def pair_keys(left: Array, right: Array) -> Array:
    return (left.astype(np.int64) << 32) | right


@helper
def pair_key(left: int, right: int) -> np.int64:
    return (np.int64(left) << 32) | np.int64(right)


@helper
def unpair(key: Any) -> tuple[int, int]:
    """The reverse of `pair_key`."""
    return key >> 32, key & 0x7FFFFFFF


@helper
def scramble(key: np.integer) -> np.uint64:
    product = np.uint64(key) * _GOLDEN_RATIO
    return product ^ (product >> np.uint64(32))


@helper
def find_slot(table: Array, key: np.int64) -> np.int64:
    """The slot that holds `key`, or the empty one where it belongs."""
    mask = len(table) - 1
    slot = np.int64(scramble(key) >> np.uint64(8)) & mask
    while table[slot].key != key and table[slot].key != ABSENT:
        slot = (slot + 1) & mask
    return slot


@helper
def look_up(table: Array, key: np.int64) -> int:
    """The key's value, or ABSENT. No stored key is negative, so a pair with a negative half is ABSENT."""
    return table[find_slot(table, key)].value


@kernel
def _number_keys(keys: Array, table: Array, firsts: Array) -> int:
    distinct = 0
    for index in range(len(keys)):
        entry = table[find_slot(table, keys[index])]
        if entry.key == ABSENT:
            entry.key = keys[index]
            entry.value = distinct
            firsts[distinct] = index
            distinct += 1
    return distinct


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys as they appear: each number's first index, and the table of numbers."""
    table, firsts = new_table(len(keys)), np.empty(len(keys), np.int32)
    return firsts[: _number_keys(keys, table, firsts)], table
