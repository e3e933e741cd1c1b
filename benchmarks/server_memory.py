"""The memory of a server and its children, as the system counts it and not as the server does."""

import threading
import time
from contextlib import suppress

import psutil


class ServerMemory:
    """Samples until the server ends. It is PSS on Linux, which counts a shared page once, and else USS."""

    def __init__(self, pid: int, every: float = 0.1) -> None:
        """`every` is in seconds. Each sample takes processor time from the server."""
        self._server, self._peak, self._every = psutil.Process(pid), 0, every
        threading.Thread(target=self._sample, daemon=True).start()

    def now(self) -> int:
        total = 0
        for process in self._server, *self._server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                info = process.memory_full_info()
                total += getattr(info, "pss", info.uss)
        return total

    def take_peak(self) -> int:
        """The most since the last call."""
        peak, self._peak = self._peak, 0
        return peak

    def _sample(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                used = self.now()
                self._peak = max(self._peak, used)
                time.sleep(self._every)
