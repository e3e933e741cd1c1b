"""Keeping one process responsive, and its memory in check, while a whole class uses it."""

import ctypes
import gc
import os
import sys
import threading

_TIDY_AFTER_SECONDS = 3.0
_tidy_is_due = threading.Lock()


def favour_short_answers() -> None:
    """A page gives up the GIL at each message that it sends, and would wait 5 ms to get it back."""
    sys.setswitchinterval(0.0005)


def settle_libraries() -> None:
    """Full collections then skip the libraries' objects, which would stall every session for 100 ms."""
    gc.collect()
    gc.freeze()


def yield_to_pages() -> None:
    """Lower this thread's priority. Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        os.nice(10)


def tidy_soon() -> None:
    """After visitors leave, hand their memory back to the system. One pass serves them all."""
    if _tidy_is_due.acquire(blocking=False):
        timer = threading.Timer(_TIDY_AFTER_SECONDS, _tidy)
        timer.daemon = True
        timer.start()


def _tidy() -> None:
    _tidy_is_due.release()
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc otherwise keeps freed memory in each thread's arena
