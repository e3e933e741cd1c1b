"""Keeping one process responsive, and its memory in check, while a whole class uses it."""

import ctypes
import gc
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

RETURN_SECONDS = 10.0  # a visitor who has reloaded the page, or lost the network briefly, is back by then
_TIDY_AFTER_SECONDS = 3.0
_tidy_is_due = threading.Lock()
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _libc if hasattr(_libc, "malloc_trim") else None
_M_ARENA_MAX = -8


def collect_rarely() -> None:
    """A full collection stalls a class for 100 ms. `hand_back` asks for one when memory is wanted."""
    gc.set_threshold(2_000, 10, 50)


def share_one_heap() -> None:
    """glibc would give threads heaps of their own, and `hand_back` cannot shorten those."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def settle_libraries() -> None:
    """Full collections then skip the libraries' objects, which would stall every session for 100 ms."""
    gc.collect()
    gc.freeze()


def yield_to_pages() -> None:
    """Lower this process's priority."""
    with suppress(psutil.AccessDenied):  # it is lower already
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 5)


def tidy_soon() -> None:
    """After visitors leave, hand their memory back to the system. One pass serves them all."""
    if _tidy_is_due.acquire(blocking=False):
        later(_TIDY_AFTER_SECONDS, _tidy)


def later(seconds: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()


def _tidy() -> None:
    _tidy_is_due.release()
    hand_back(collect=True)


def hand_back(*, collect: bool = False) -> None:
    """Return freed memory to the system. `collect`: first free what only reference cycles keep."""
    if collect:
        gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
