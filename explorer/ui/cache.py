"""A cache with a memory budget, which forgets what was used longest ago."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable
from itertools import islice
from typing import Any

import numpy as np

from explorer.engine import Tokenizer

MISSING: Any = object()
_SAMPLED_ITEMS = 30
_BYTES_A_PIECE = 250  # tables that a tokenizer builds on first use
_LIBRARY_BYTES_A_PIECE = 600  # held outside Python


class BoundedCache:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()
        self._in_use: set[Hashable] | None = None

    def start_page(self) -> None:
        """What is used from now on stays, however large. A page over the budget would never stop training."""
        with self._lock:
            self._in_use = set()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._entries:
                return MISSING
            self._use(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Any) -> None:
        """The newest entry always stays, however large."""
        size = footprint(value, set()) + footprint(key, set())
        with self._lock:
            self._size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            self._use(key)
            while self._size > self._budget and len(self._entries) > len(self._in_use or [key]):
                self._size -= self._entries.popitem(last=False)[1][1]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size, self._in_use = 0, None

    def _use(self, key: Hashable) -> None:
        self._entries.move_to_end(key)
        if self._in_use is not None:
            self._in_use.add(key)


def footprint(value: Any, seen: set[int]) -> int:
    """Roughly the bytes that a value keeps alive. A long collection is judged by its first items."""
    if id(value) in seen or isinstance(value, type):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    size = sys.getsizeof(value)
    if isinstance(value, Tokenizer):
        size += value.vocab_size * (_BYTES_A_PIECE + _LIBRARY_BYTES_A_PIECE * bool(value.library))
    if isinstance(value, list | tuple | set | dict):
        items = value.values() if isinstance(value, dict) else value
        sampled = [footprint(item, seen) for item in list(islice(items, _SAMPLED_ITEMS))]
        return size + sum(sampled) * len(items) // max(len(sampled), 1)
    is_ours = type(value).__module__.startswith("explorer.") and hasattr(value, "__dict__")
    return size + (footprint(vars(value), seen) if is_ours else 0)
