"""Worker processes that can each be ended at once, which stops their work and returns all their memory.

Each is a loky executor of one process, since an executor can only end all of its processes together. Unlike
the standard library, loky does not run `__main__` again in a worker. That may be a script with no guard, and
under Streamlit it is the current page.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import loky
import psutil
from loky.backend.context import LokyContext

Result = TypeVar("Result")
Kind = TypeVar("Kind", bound="Worker")

_WATCH_SECONDS = 0.02
_ENVIRONMENT = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would replace a worker that holds a large result for us
    "PYTHONSAFEPATH": "1",  # a user's own json.py must not stand in for Python's
}
# loky's helper removes the semaphores of a program that was killed, and would warn that it had to.
os.environ["PYTHONWARNINGS"] = (
    os.environ.get("PYTHONWARNINGS", "") + ",ignore:::loky.backend.resource_tracker"
)


class _Context(LokyContext):
    def Process(self, **options: Any) -> Any:
        """A daemon, or a forked child would wait for it at exit."""
        # A data loader's process may have no children, lest they outlive it. Ours do not.
        multiprocessing.current_process().daemon = False
        self.process = LokyContext.Process(daemon=True, **options)
        return self.process


def _start(parent: int, prepare: Callable[..., None], *arguments: Any) -> None:
    def end_with_parent() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    threading.Thread(target=end_with_parent, daemon=True).start()
    prepare(*arguments)


class Worker:
    def __init__(self, prepare: Callable[..., None], *arguments: Any) -> None:
        """The new process first calls `prepare` with these arguments."""
        context, starting = _Context(), (os.getpid(), prepare, *arguments)
        self._executor = loky.ProcessPoolExecutor(
            1, context=context, initializer=_start, initargs=starting, env=_ENVIRONMENT
        )
        self._executor.submit(int)  # the first call starts the process
        self.process, self.is_alive = psutil.Process(context.process.pid), context.process.is_alive

    def call(
        self, function: Callable[..., Result], *arguments: Any, watch: Callable[[], None] | None = None
    ) -> Result:
        """`watch` is called while it waits, and may raise. A worker that dies raises `BrokenExecutor`."""
        future = self._executor.submit(function, *arguments)
        while watch and not loky.wait([future], _WATCH_SECONDS).done:
            watch()
        return future.result()

    def end(self) -> None:
        self._executor.shutdown(kill_workers=True)


class Pool(Generic[Kind]):
    """Workers that finish are kept, since starting one takes longer than most work."""

    def __init__(self, new_worker: Callable[[], Kind]) -> None:
        self._new_worker = new_worker
        self._forget()
        if sys.platform != "win32":  # a forked child must not share its parent's workers
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self.idle: list[Kind] = []
        self.busy: set[Kind] = set()
        self._lock = threading.Lock()

    @contextmanager
    def worker(self) -> Iterator[Kind]:
        """A worker for this thread alone. Any exception ends it."""
        with self._lock:
            worker = self.idle.pop() if self.idle else None
        if not worker or not worker.is_alive():
            worker = self._new_worker()
        self.busy.add(worker)
        try:
            yield worker
        except BaseException:
            worker.end()
            raise
        finally:
            self.busy.remove(worker)
        with self._lock:
            self.idle.append(worker)

    def end_idle(self, which: Callable[[Kind], bool]) -> None:
        with self._lock:
            ending = list(filter(which, self.idle))
            self.idle = [worker for worker in self.idle if worker not in ending]
        for worker in ending:
            worker.end()
