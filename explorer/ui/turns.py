"""Pages take turns at the processor, in the order in which they were asked for.

Python runs one thread at a time, so pages that are drawn together all finish late, and switching between
them is work too. A turn is short: a page that needs longer goes on, beside those that come after it.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_TURN_SECONDS = 0.05


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()
        self.deadline = 0.0

    def wait_until_over(self) -> None:
        self.begun.wait()
        self.ended.wait(self.deadline - monotonic())


_latest: deque[_Turn] = deque(maxlen=1)
_lock = threading.Lock()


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
        yield
    finally:
        own.ended.set()
