"""Where a job runs. It starts in the lane for its expected cost, and moves down if it turns out slower.

small    on a thread of the server, with nothing to start or to copy
quick    in a worker process
slow     in a worker process, for as long as it takes
opening  in a worker process: downloads, and files whose size says little about their cost
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from itertools import count
from typing import Any, Generic, TypeVar

from explorer.engine import ExplorerError
from explorer.engine.threads import THREADS, taking_a_core
from explorer.engine.training import Progress
from explorer.ui import memory, turns, warmup, workers
from explorer.ui.cache import MISSING
from explorer.ui.cost import Cost
from explorer.ui.lanes import Lane, Ticket

Result = TypeVar("Result")

_TINY_BYTES = 200  # a worked example runs interpreted, and need not wait for the compiler
SMALL_BYTES, _QUICK_BYTES = 2_000_000, 20_000_000
_SMALL_SECONDS, _QUICK_SECONDS = 1.5, 4.0  # of processor time
_MEMORY_A_SMALL_BYTE = 30
_WORKER_BYTES = 80_000_000  # with Numba and the kernels loaded
_MEASURE_SECONDS = 0.05

_WORKERS_A_LANE = max(min(memory.BUDGET // 2_000_000_000, THREADS // 2), 1)
_SMALL = Lane(2, seconds=2)
_QUICK = Lane(_WORKERS_A_LANE)
_SLOW = Lane(_WORKERS_A_LANE)
_OPENING = Lane(_WORKERS_A_LANE + 1, seconds=5)

# Set when the visitor whose page this thread draws has left.
visitor_left: ContextVar[threading.Event] = ContextVar("visitor_left")
_next_number = count().__next__


class Cancelled(Exception):
    pass


class VisitorLeft(ExplorerError):
    pass


class _Outgrown(Exception):
    """The job does not belong in its lane, and starts again in a later one."""


class Job(Generic[Result]):
    def __init__(
        self,
        doing: str,
        task: Callable[[Progress], Result],
        cost: Cost,
        ticket: Ticket,
        recall: Callable[[], Any] = lambda: MISSING,
        keep: Callable[[Result], None] = lambda _: None,
    ) -> None:
        """`recall` finds the result if another visitor has made it meanwhile, and `keep` stores it."""
        self.number = _next_number()  # id() is reused within one run of a page
        self.future: Future[Result] = Future()
        self.share: float | None = None  # None while it waits
        self.cancelled = threading.Event()
        self._doing, self._cost, self._ticket, self._recall, self._keep = doing, cost, ticket, recall, keep
        self._visitor_left = visitor_left.get(self.cancelled)
        self._lane = _SMALL
        threading.Thread(target=self._run, args=(task,), name="job", daemon=True).start()

    def _run(self, task: Callable[[Progress], Result]) -> None:
        try:
            self.future.set_result(self._through_lanes(task))
        except (Cancelled, ExplorerError) as problem:
            problem.__cause__ = problem.__context__ = None  # their frames would keep the task's data alive
            self.future.set_exception(problem.with_traceback(None))
        except BaseException as error:  # the page must hear of it, even of a native library's panic
            self.future.set_exception(error)

    def _through_lanes(self, task: Callable[[Progress], Result]) -> Result:
        size = self._cost.size
        if size is None:
            lanes = [_OPENING]
        else:
            while size > _TINY_BYTES and not warmup.compiled.wait(0.05):
                self._check()
            lanes = [_SMALL] * (size <= SMALL_BYTES and not self._cost.needs_worker)
            lanes += [_QUICK] * (size <= _QUICK_BYTES)
        for lane in lanes:
            with suppress(_Outgrown):
                return self._in_lane(lane, task)
        return self._in_lane(_SLOW, task)

    def _in_lane(self, lane: Lane, task: Callable[[Progress], Result]) -> Result:
        self.share, self._lane = None, lane
        if self._cost.least_bytes > memory.BUDGET:
            raise self._refusal()
        lane.enter(self._ticket, self._check)
        try:
            self._check()
            self.share = 0.0
            if (value := self._recall()) is MISSING:
                value = self._on_this_thread(task) if lane is _SMALL else self._in_worker(task)
                self._check()
                self._keep(value)
            return value
        finally:
            self._lane.leave(self._ticket)

    def _on_this_thread(self, task: Callable[[Progress], Result]) -> Result:
        started, measured_at = time.thread_time(), time.monotonic()

        def progress(share: float) -> None:
            nonlocal measured_at
            self._check()
            self.share = share
            if time.monotonic() > measured_at + _MEASURE_SECONDS:
                measured_at = time.monotonic()
                is_slow = time.thread_time() - started > _SMALL_SECONDS * (1 + 2 * share)
                if is_slow or not memory.make_room(0, small=True):
                    raise _Outgrown

        with memory.reserving(_MEMORY_A_SMALL_BYTE * (self._cost.size or 0), small=True) as fits:
            if not fits:
                raise _Outgrown
            with taking_a_core(), turns.at_work():
                return task(progress)

    def _in_worker(self, task: Callable[[Progress], Result]) -> Result:
        def watch(seconds: float) -> None:
            self._check()
            if self._lane is _QUICK and seconds > _QUICK_SECONDS:
                if not _SLOW.enter_if_free(self._ticket):
                    raise _Outgrown
                self._lane = _SLOW
                _QUICK.leave(self._ticket)

        while True:
            try:
                return workers.call(task, self._note_share, watch, self._visitor_left, self._cost.least_bytes)
            except workers.OutOfMemory as problem:
                if not problem.crowded:
                    raise self._refusal() from None
            if self._lane is not _SLOW:
                raise _Outgrown
            self.share = None
            while workers.is_any_busy():
                self._check()
                time.sleep(_MEASURE_SECONDS)
            self.share = 0.0

    def _note_share(self, share: float) -> None:
        self.share = share

    def _check(self) -> None:
        if self._visitor_left.is_set():
            self.cancelled.set()
        if self.cancelled.is_set():
            raise Cancelled

    def _refusal(self) -> memory.NoRoom:
        megabytes = (memory.free() - _WORKER_BYTES) / self._cost.bytes_a_byte / 1e6
        if not self._cost.what_fits or megabytes < 0.1:
            return memory.NoRoom(self._doing)
        return memory.NoRoom(self._doing, self._cost.what_fits.format(f"{float(f'{megabytes:.2g}'):g}"))


def open_apart(doing: str, task: Callable[[], Result]) -> Result:
    """Open a file in a worker and wait for it, for code that must not be interrupted by Streamlit."""
    try:
        return Job(doing, lambda _: task(), Cost(None), Ticket(time.monotonic())).future.result()
    except Cancelled:
        raise VisitorLeft(f"{doing} stopped when the connection was lost. Try again.") from None
