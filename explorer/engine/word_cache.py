"""The ids of words met lately. Most words of a short text have been in an earlier one.

A word's ids are kept as the bytes of 32-bit integers, which a kernel can write and `bytes.join` can join.

Each thread has its own caches. So they need no lock, and a tokenizer that a server's visitors share holds
none of their words.
"""

import threading
from array import array
from collections.abc import Callable
from itertools import filterfalse
from weakref import WeakKeyDictionary

_MOST_CHARACTERS = 400_000  # of the words in one cache, which then takes about 10 MB
_FEW_WORDS = 40  # among these, looking for repeats takes longer than encoding them


class WordCache:
    def __init__(self) -> None:
        self._ids: dict[str, bytes] = {}
        self._characters = 0

    def encode(self, words: list[str], packed_ids: Callable[[list[str]], list[bytes]]) -> list[int]:
        """The ids of the words in a row. Only the new ones go to `packed_ids`."""
        known = self._ids
        if new := [*filterfalse(known.__contains__, words)]:
            if len(new) > _FEW_WORDS:
                new = list(dict.fromkeys(new))
            known.update(zip(new, packed_ids(new), strict=True))
            self._characters += len("".join(new))
            if self._characters > _MOST_CHARACTERS:
                self._ids, self._characters = {}, 0
        return array("i", b"".join(map(known.__getitem__, words))).tolist()


class _Caches(threading.local):
    def __init__(self) -> None:
        self.by_tokenizer: WeakKeyDictionary[object, WordCache] = WeakKeyDictionary()


_caches = _Caches()


def word_cache(tokenizer: object) -> WordCache:
    return _caches.by_tokenizer.get(tokenizer) or _caches.by_tokenizer.setdefault(tokenizer, WordCache())
