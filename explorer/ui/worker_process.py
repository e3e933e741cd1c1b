"""What a worker does with a task, and how tasks and results are pickled.

A task is pickled with everything that it refers to. A result refers to those things by number, so the server
does not end up with a second copy of a corpus or a tokenizer. Both travel in chunks, since loky makes several
copies of whatever it sends. A result waits in the worker until the server has made room for it.
"""

import io
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import IO, Any, NamedTuple

import cloudpickle
import numpy as np
import psutil

from explorer.engine import ExplorerError
from explorer.engine.training import Progress
from explorer.ui import housekeeping, memory
from explorer.ui.cache import footprint, is_ours

Task = Callable[[Progress], Any]

_LONG_BYTES = 10_000
_CHUNK_BYTES = 1_000_000
_REPORT_SECONDS = 0.05
_IMPORTS_BYTES = 150_000_000  # a task may load this much of libraries, which is no part of its result

# In a worker:
_reports: Connection
_task = io.BytesIO()
_result: Iterator[bytearray] = iter(())


class Outcome(NamedTuple):
    failed: bool  # if so, the value is an ExplorerError
    pickled_bytes: int
    unpickled_bytes: int


class _Parts(list[memoryview]):
    """A file for a pickler, which keeps long texts and arrays where they are instead of copying them."""

    def write(self, part: bytes) -> None:
        self.append(pickle.PickleBuffer(part).raw())

    def chunks(self) -> Iterator[bytearray]:
        chunk = bytearray()
        for part in self:
            for start in range(0, len(part), _CHUNK_BYTES):
                chunk += part[start : start + _CHUNK_BYTES]
                if len(chunk) >= _CHUNK_BYTES:
                    yield chunk
                    chunk = bytearray()
        if chunk:
            yield chunk


class _TaskPickler(cloudpickle.Pickler):
    def __init__(self, file: _Parts) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.inputs: list[object] = []
        self._listed: set[int] = set()

    def persistent_id(self, value: object) -> None:
        if type(value) in (str, int, tuple) or id(value) in self._listed:
            return
        if (
            isinstance(value, np.ndarray)
            or is_ours(value)
            or (type(value) is bytes and len(value) > _LONG_BYTES)
        ):
            self._listed.add(id(value))
            self.inputs.append(value)

    def reducer_override(self, value: Any) -> Any:
        """Our objects build tables on first use, which a page on another thread may be doing right now."""
        if not is_ours(value):
            return super().reducer_override(value)
        parts = list(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL))
        if len(parts) == 5:
            parts[2] = parts[2].copy() if isinstance(parts[2], dict) else parts[2]
            parts[4] = parts[4] and iter(dict(value).items())
        return tuple(parts)


class _ResultPickler(cloudpickle.Pickler):
    def __init__(self, file: _Parts, inputs: Sequence[object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._numbers = {id(value): number for number, value in enumerate(inputs)}

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))


class ResultUnpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], inputs: Sequence[object]) -> None:
        super().__init__(file)
        self._inputs = inputs

    def persistent_load(self, number: int) -> object:
        return self._inputs[number]


def pack(task: Task) -> tuple[Iterator[bytearray], list[object]]:
    """Its chunks, and the inputs that its result may refer to."""
    pickler = _TaskPickler(parts := _Parts())
    pickler.dump((task, pickler.inputs))  # the list fills while the task is written
    return parts.chunks(), pickler.inputs


def prepare(reports: Connection) -> None:
    global _reports
    _reports = reports
    housekeeping.yield_to_pages()
    housekeeping.share_one_heap()


def take_chunk(chunk: bytearray) -> None:
    _task.write(chunk)


def _reporter() -> Progress:
    """It skips most reports, or a busy server would never get from reading them to Cancel."""
    due = 0.0

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _REPORT_SECONDS
            _reports.send(float(share))

    return report


def perform() -> Outcome:
    global _result
    _task.seek(0)
    task, inputs = pickle.load(_task)
    _task.truncate(_task.seek(0))
    before, failed = memory.own_bytes(psutil.Process()), False
    try:
        value = task(_reporter())
    except ExplorerError as problem:
        value, failed = problem, True
    housekeeping.hand_back()
    grown = memory.own_bytes(psutil.Process()) - before - _IMPORTS_BYTES
    held = 0 if failed else max(footprint(value, set(map(id, inputs))), grown)
    _ResultPickler(parts := _Parts(), inputs).dump(value)
    _result, size = parts.chunks(), sum(map(len, parts))
    return Outcome(failed, size, max(held, size))


def next_chunk() -> bytearray | None:
    return next(_result, None)


def tidy() -> None:
    housekeeping.hand_back(collect=True)
