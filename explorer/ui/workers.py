"""Work that may be large, slow or impossible to interrupt, in worker processes within the memory budget."""

import io
import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from explorer.engine import ExplorerError
from explorer.engine.training import Progress
from explorer.processes.pool import Pool, Worker
from explorer.ui import memory, worker_process

Result = TypeVar("Result")
Watch = Callable[[float], None]  # told the task's seconds of processor time; it may raise to end the task

_MOST_IDLE = 2
_NEW_BYTES = 40_000_000
_LARGEST_IDLE_BYTES = 250_000_000  # a worker that stays larger than this after its task is not kept


class OutOfMemory(Exception):
    def __init__(self, *, crowded: bool = False) -> None:
        self.crowded = crowded  # other workers held enough that the task may fit once they finish


class _JobWorker(Worker):
    def __init__(self) -> None:
        self.reports, self._their_end = multiprocessing.Pipe(duplex=False)
        super().__init__(worker_process.prepare, self._their_end)
        self.visitor_left = threading.Event()  # of its latest task

    @property
    def size(self) -> int:
        return memory.own_bytes(self.process)

    def seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self.process.cpu_times()[:2])
        return 0.0


class _JobPool(Pool[_JobWorker]):
    def others(self, worker: _JobWorker | None) -> list[int]:
        """The size of each other busy worker."""
        return [other.size for other in self.busy.copy() if other is not worker]

    def spare_bytes(self, urgent: bool) -> int:
        return sum(worker.size for worker in self.idle.copy())

    def release(self, wanted: int, urgent: bool) -> None:
        self.end_idle(lambda _: True)


_pool = _JobPool(_JobWorker)
memory.register(_pool)


def end_deserted() -> None:
    """End each idle worker whose latest visitor has left."""
    _pool.end_idle(lambda worker: worker.visitor_left.is_set())


def is_any_busy() -> bool:
    return bool(_pool.busy)


def call(
    task: Callable[[Progress], Result],
    progress: Progress,
    watch: Watch,
    visitor_left: threading.Event,
    least_bytes: int = 0,
) -> Result:
    """Run a task in a worker. `least_bytes` is memory that it is sure to need, so that it can fail early."""

    def refusal() -> OutOfMemory:
        return OutOfMemory(crowded=sum(_pool.others(worker)) > max(worker.size, least_bytes) // 2)

    def check() -> None:
        while worker.reports.poll():
            progress(worker.reports.recv())
        watch(worker.seconds() - started)
        if not memory.make_room(0) and worker.size >= max(_pool.others(worker), default=0):
            raise refusal()

    try:
        with _pool.worker() as worker:
            started, worker.visitor_left = worker.seconds(), visitor_left
            if not memory.make_room(least_bytes or _NEW_BYTES):
                raise refusal()
            # Checks come between chunks, since ending a worker in the middle of one would strand a thread.
            worker.call(int, watch=check)  # it may still be starting
            chunks, inputs = worker_process.pack(task)
            for chunk in chunks:
                worker.call(worker_process.take_chunk, chunk)
                check()
            outcome, pickled = worker.call(worker_process.perform, watch=check), io.BytesIO()
            check()  # so that no report is left for the next task
            with memory.reserving(outcome.pickled_bytes) as fits:
                if not fits:
                    raise refusal()
                while part := worker.call(worker_process.next_chunk):
                    pickled.write(part)
                    watch(0.0)
            worker.call(worker_process.tidy)
    except MemoryError:
        raise OutOfMemory from None
    except BrokenExecutor:
        raise ExplorerError(
            "The process that was doing this work stopped without an answer. The system may have run out "
            "of memory, or a library may have crashed. Try a smaller text or model, or other settings."
        ) from None
    _pool.end_idle(lambda each: each in _pool.idle[:-_MOST_IDLE] or each.size > _LARGEST_IDLE_BYTES)
    with memory.reserving(outcome.unpickled_bytes) as fits, pickled:
        if not fits:
            raise OutOfMemory(crowded=sum(_pool.others(None)) > outcome.unpickled_bytes // 2)
        pickled.seek(0)
        value: Any = worker_process.ResultUnpickler(pickled, inputs).load()
    if outcome.failed:
        raise value
    return value
