"""How hot loops run: written once in plain Python, compiled by Numba when that pays.

A `@kernel` is an entry point and a `@helper` is something it calls. Neither allocates: the caller
passes every array, which spares Numba's reference counting and keeps the loops tight.
"""

import hashlib
import os
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from explorer.engine import prefetching

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")
wide: Any = np.int64  # for sums with unsigned fields; under Numba, `int` would keep their type

# Interpreting a sentence takes milliseconds and a first compilation takes seconds.
INTERPRET_UP_TO_ITEMS = 12_000
INTERPRET_UP_TO_SECONDS = 1.0  # of processor time, so that a busy machine does not tip it over

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_unregistered_helpers: list[Callable[..., Any]] = []
THREADS = min(os.cpu_count() or 1, 4)
_spare_threads = ThreadPoolExecutor(max(THREADS - 1, 1), "kernels")
_takers: set[int] = set()
_setup_lock = threading.Lock()
KERNELS: list["Kernel[..., Any]"] = []


def record(**fields: str) -> np.dtype[Any]:
    """An array element with named fields, read as `array[i].field` both compiled and interpreted."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def resized(array: Array, size: int, used: int) -> Array:
    """A longer array with the first `used` elements. The rest takes no memory until it is written."""
    longer = np.empty(size, array.dtype)
    longer[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # records would be copied field by field
    return longer


def helper(function: Function) -> Function:
    _unregistered_helpers.append(function)
    return function


@helper
def at(array: Array, index: int) -> Any:
    """`array[index]`, sparing the hottest loops Numba's test for a negative index."""
    return array[np.uint64(index)]


class Kernel(Generic[Arguments, Result]):
    """A hot loop. The length of its first argument tells how much work a call is."""

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self.interpreted = function
        self.compiled: Callable[Arguments, Result] | None = None
        self._interpreted_seconds = 0.0
        KERNELS.append(self)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if self.compiled is not None:
            return self.compiled(*args, **kwargs)
        work: Any = args[0]
        # Loading Numba is most of the wait, so once that is done, less work is worth compiling for.
        most = INTERPRET_UP_TO_ITEMS // (10 if "numba" in sys.modules else 1)
        if len(work) > most or self._interpreted_seconds > INTERPRET_UP_TO_SECONDS:
            return self.compile()(*args, **kwargs)
        started = time.thread_time()
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            result = self.interpreted(*args, **kwargs)
        self._interpreted_seconds += time.thread_time() - started
        return result

    def compile(self) -> Callable[Arguments, Result]:
        import numba.extending

        config: Any = numba.config
        with _setup_lock:
            prefetching.teach_numba()
            while _unregistered_helpers:
                numba.extending.register_jitable(forceinline=True, **_OPTIONS)(_unregistered_helpers.pop())
            if self.compiled is None:
                # Numba reads this setting while it wraps the function; other code keeps its own.
                previous, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
                self.compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(self.interpreted)
                config.CACHE_DIR = previous
        return self.compiled


kernel = Kernel


@cache
def cache_folder() -> Path:
    """Where compiled code is kept, named after the source so that no helper or constant goes stale."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(sources) + os.environ.get("NUMBA_BOUNDSCHECK", "").encode()).hexdigest()
    try:
        root = os.environ.get("NUMBA_CACHE_DIR") or Path.home() / ".cache"
        folder = Path(root, "tokenizer-explorer", digest[:16])
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # a read-only host, or no home folder: compile on each start
        return Path(tempfile.mkdtemp(prefix="tokenizer-explorer-"))
    return folder


@contextmanager
def taking_a_core() -> Iterator[None]:
    """For a thread that works beside others. When they take every core, spare threads only get in the way."""
    _takers.add(threading.get_ident())
    try:
        yield
    finally:
        _takers.remove(threading.get_ident())


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map` on this thread, helped by whichever spare threads are free, so callers never wait on each other.

    Kernels release the GIL. Numba's own `parallel` can abort the process when two sessions use it at once.
    """
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(waiting)

    def work() -> None:
        while waiting:
            try:
                index, item = waiting.popleft()
            except IndexError:  # another thread took the last one
                return
            results[index] = function(item)

    free_cores = THREADS - max(len(_takers), 1)
    helpers = [_spare_threads.submit(work) for _ in range(min(len(waiting) - 1, free_cores))]
    work()
    for helping in helpers:
        if not helping.cancel():
            helping.result()
    return results


def blocks(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, max(total, 1), size)]
