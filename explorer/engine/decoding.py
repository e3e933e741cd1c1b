"""Ids to text: look up the bytes of each token, and join them. No step makes a Python call for each id."""

from collections.abc import Callable, Iterable

import numpy as np

from explorer.engine.errors import require_number
from explorer.engine.text.units import Notation
from explorer.engine.vocabulary import Vocabulary

Decoder = Callable[[Iterable[int]], str]


class TokenBytes(dict[int, bytes]):
    """What each token adds to decoded text. It fills as ids are met, and refuses one that is no token's."""

    def __init__(self, bytes_of: Callable[[int], bytes], vocab_size: int) -> None:
        self._bytes_of, self._vocab_size = bytes_of, vocab_size

    def __missing__(self, id: int) -> bytes:
        if not 0 <= id < self._vocab_size:
            _require_each([id], self._vocab_size)
        self[id] = data = self._bytes_of(id)
        return data


class TableDecoder:
    def __init__(self, vocabulary: Vocabulary, leading_space: bool) -> None:
        self._vocab_size = len(vocabulary)
        self._bytes_of = TokenBytes(vocabulary.restore, len(vocabulary)).__getitem__
        # A marker implies a space beside every word, which is one too many at an end of the text.
        self._suffix = b" " if vocabulary.notation is Notation.END_OF_WORD else b""
        starts_with_space = leading_space or vocabulary.notation is Notation.CONTINUATION
        self._prefix = b" " if starts_with_space and not self._suffix else b""

    def decode(self, ids: Iterable[int]) -> str:
        data = b"".join(map(self._bytes_of, whole_numbers(ids, self._vocab_size)))
        data = data.removeprefix(self._prefix).removesuffix(self._suffix)
        try:
            return data.decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:  # the ids stop in the middle of a character
            return data.decode("utf-8", "replace")


def whole_numbers(ids: Iterable[int], vocab_size: int) -> list[int]:
    listed = ids if type(ids) is list else ids.tolist() if isinstance(ids, np.ndarray) else list(ids)
    try:
        if type(sum(listed)) is int:  # anything else among them would change the sum's type
            return listed
    except TypeError:
        pass
    _require_each(listed, vocab_size)
    return list(map(int, listed))


def checked_ids(ids: Iterable[int], vocab_size: int) -> list[int]:
    listed = whole_numbers(ids, vocab_size)
    if listed and not 0 <= min(listed) <= max(listed) < vocab_size:
        _require_each(listed, vocab_size)
    return listed


def _require_each(ids: Iterable[object], vocab_size: int) -> None:
    for id in ids:
        require_number("An id", id, 0, vocab_size - 1)
