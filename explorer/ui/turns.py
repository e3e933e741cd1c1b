"""Pages take turns at the processor, in the order in which they were asked for.

Python runs one thread at a time, so pages that are drawn together all finish late, and switching between
them is work too. A turn is short: a page that needs longer goes on, beside those that come after it.
"""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_TURN_SECONDS = 0.05
_USUAL_SWITCH_SECONDS, _QUICK_SWITCH_SECONDS = sys.getswitchinterval(), 0.0005


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.deadline = 0.0

    def wait_until_over(self) -> None:
        self.begun.wait()
        self.ended.wait(self.deadline - monotonic())


_latest: deque[_Turn] = deque(maxlen=1)
_lock = threading.Lock()
_at_work = 0


@contextmanager
def taking_a_turn() -> Iterator[None]:
    own = _Turn()
    with _lock:
        ahead = list(_latest)
        _latest.append(own)
    for turn in ahead:
        turn.wait_until_over()
    own.deadline = monotonic() + _TURN_SECONDS
    own.begun.set()
    try:
        with at_work():
            yield
    finally:
        own.ended.set()


@contextmanager
def at_work() -> Iterator[None]:
    """For any thread that keeps Python busy. While there are several, Python switches between them sooner.

    A page gives up the GIL many times, and would wait 5 ms for it each time. Alone, it is quicker unswitched.
    """
    _count(+1)
    try:
        yield
    finally:
        _count(-1)


def _count(change: int) -> None:
    global _at_work
    with _lock:
        _at_work += change
        sys.setswitchinterval(_QUICK_SWITCH_SECONDS if _at_work > 1 else _USUAL_SWITCH_SECONDS)
