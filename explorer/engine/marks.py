"""From a model's marks to tokens, with what it does not know turned into bytes or the unknown token.

A model marks each unit with the id of the token that starts there. If `low` is 7 and `est` is 9:

    units   GAP  l  o  w  e  s  t  GAP  é        GAP
    marks   ·    7  ·  ·  9  ·  ·  ·    UNKNOWN  ·      where · is NO_TOKEN
    ids          7        9        GAP  <unk>    GAP
"""

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.hashing import ABSENT
from explorer.engine.kernels import helper, int64, kernel
from explorer.engine.text.units import CONTINUES, END_OF_WORD, GAP, Notation
from explorer.engine.unknowns import Fusing
from explorer.engine.vocabulary import Vocabulary

NO_TOKEN = -1
UNKNOWN = -2


class MarkReader:
    def __init__(self, vocabulary: Vocabulary, fusing: Fusing) -> None:
        self._most_tokens_a_unit = 4 if vocabulary.byte_fallback else 1
        self._byte_level = vocabulary.notation is Notation.BYTES
        self._byte_ids = np.array(vocabulary.byte_ids, np.int32)
        self._unknown_id = ABSENT if vocabulary.unknown_id is None else int(vocabulary.unknown_id)
        self._fuses = fusing is not Fusing.NEVER

    def read(self, units: Array, marks: Array) -> Array:
        """A row for each token: its id, and how many UTF-8 bytes it covers. A GAP's row ends each word."""
        tokens = np.empty((self._most_tokens_a_unit * len(units), 2), np.int32)
        count = _read_marks(
            units, marks, self._byte_level, self._byte_ids, self._unknown_id, self._fuses, tokens
        )
        return tokens[:count]


@kernel
def _read_marks(
    units: Array, marks: Array, byte_level: bool, byte_ids: Array, unknown_id: int, fuses: bool, tokens: Array
) -> int:
    """Fills `tokens`, and returns how many rows that took."""
    count, previous, end = 0, GAP, 1
    while end < len(units):
        # A token reaches up to the next mark, or to the end of its word.
        start, end = end, end + 1
        id = GAP if units[start] == GAP else int64(marks[start])
        width = _width(units[start], byte_level)
        while id != GAP and marks[end] == NO_TOKEN and units[end] != GAP:
            width, end = width + _width(units[end], byte_level), end + 1

        if id == UNKNOWN and len(byte_ids):  # byte fallback
            character, size = int64(units[start]) & ~CONTINUES, _width(units[start], byte_level)
            for index in range(size):
                tokens[count, 0], tokens[count, 1] = byte_ids[_utf8_byte(character, size, index)], 1
                count += 1
        elif id != UNKNOWN or unknown_id != ABSENT:  # with no unknown token, what is unknown is dropped
            id = unknown_id if id == UNKNOWN else id
            if fuses and id == previous == unknown_id:
                tokens[count - 1, 1] += width
            else:
                tokens[count, 0], tokens[count, 1] = id, width
                count, previous = count + 1, id
    return count


@helper
def _width(unit: int, byte_level: bool) -> int:
    """How many bytes of UTF-8 text a unit stands for."""
    if unit in (GAP, END_OF_WORD):
        return 0
    character = int64(unit) & ~CONTINUES
    if byte_level or character < 0x80:
        return 1
    return 2 if character < 0x800 else 3 if character < 0x10000 else 4


@helper
def _utf8_byte(character: int, size: int, index: int) -> int:
    """The first of several bytes starts with a 1 for each of them, and the others start with 10."""
    bits = character >> 6 * (size - 1 - index)
    if index:
        return 0x80 | bits & 0x3F
    return bits if size == 1 else 0xFF00 >> size & 0xFF | bits
