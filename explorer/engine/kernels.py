"""How hot loops run: written once in plain Python, and compiled by Numba when that pays.

A `@kernel` is a function that ordinary code calls, and a `@helper` is one that a kernel calls. For both uses,
write a helper and wrap it with `kernel(...)`. On a small input a kernel is simply interpreted, so that a
short example never waits for the compiler.

Numba counts references to the arrays that a helper is given, which can double the time of a tight loop. It
leaves the counting out if the helper's last use of each array is outside any `if`, as in the hot helpers.

Passing a kernel a named tuple takes ten times as long as an array. So those that run once for each line of
text take a trie's two arrays apart.

Two settings below have no documented equivalent: `forceinline`, and a cache folder for our kernels alone. So
requirements.txt caps Numba at the minor version that they were tested with.
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
int64: Any = np.int64  # makes an unsigned field signed before arithmetic; under Numba, `int` would not

# Interpreting a sentence takes milliseconds and a first compilation takes seconds.
INTERPRET_UP_TO_ITEMS = 12_000
INTERPRET_UP_TO_SECONDS = 1.0  # of processor time, so that a busy machine does not tip it over
_SECONDS_IF_SAVED = 0.4  # for all kernels together: about as long as loading Numba and saved code takes

_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
_unregistered_helpers: list[Callable[..., Any]] = []
_setup_lock = threading.Lock()
KERNELS: list["Kernel[..., Any]"] = []


def helper(function: Function) -> Function:
    """Let kernels call a function. Numba hears of it later, because importing Numba is slow."""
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
        if self.compiled is None and self._is_small(args[0]):
            started = time.thread_time()
            with np.errstate(over="ignore"):  # hashes wrap around on purpose
                result = self.interpreted(*args, **kwargs)
            self._interpreted_seconds += time.thread_time() - started
            return result
        compiled: Any = self.compiled or self.compile()
        try:
            return compiled(*args, **kwargs)
        # Numba reads and writes its cache in a kernel's first call, before the kernel itself runs.
        except Exception as error:  # unpickling a damaged file can raise almost anything
            if compiled.signatures and not isinstance(error, OSError):
                raise  # the kernel ran, so the fault is its own
        if not compiled.signatures:  # otherwise it compiled, and there was no room to save it
            import numba

            _empty_cache()
            compiled = self.compiled = numba.njit(nogil=True, **_OPTIONS)(self.interpreted)
        return compiled(*args, **kwargs)

    def _is_small(self, work: Any) -> bool:
        while isinstance(work, tuple):  # of arrays, of which the first is the measure
            work = work[0]
        # Loading Numba is most of the wait, so once that is done, less work is worth compiling for.
        share = 0.1 if "numba" in sys.modules else 1
        if len(work) > share * INTERPRET_UP_TO_ITEMS or self._interpreted_seconds > INTERPRET_UP_TO_SECONDS:
            return False
        seconds_in_all = sum(each._interpreted_seconds for each in KERNELS)
        return seconds_in_all <= share * _SECONDS_IF_SAVED or not self._is_saved

    @cached_property
    def _is_saved(self) -> bool:
        """Whether an earlier run left the compiled code on disk."""
        module = self.interpreted.__module__.rpartition(".")[2]
        return any(cache_folder().glob(f"*/{module}.{self.interpreted.__name__}-*.nbi"))

    def compile(self) -> Callable[Arguments, Result]:
        import numba.extending

        config: Any = numba.config
        with _setup_lock:
            while _unregistered_helpers:
                numba.extending.register_jitable(forceinline=True, **_OPTIONS)(_unregistered_helpers.pop())
            if self.compiled is None:
                # Numba reads this setting while it wraps the function; other code keeps its own.
                previous, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
                self.compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(self.interpreted)
                config.CACHE_DIR = previous
        return self.compiled


kernel = Kernel


def _empty_cache() -> None:
    """What damaged one file may have damaged others. Kernels that compile from now on fill it again."""
    for path in list(cache_folder().rglob("*")):
        with suppress(OSError):  # a folder, or a file that another process has removed
            path.unlink()
