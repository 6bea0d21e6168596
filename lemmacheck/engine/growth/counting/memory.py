"""The memory that `tracemalloc` sees, less what rewriting a function allocates in the middle of a block."""

import gc
import tracemalloc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class MemoryTracer:
    def __init__(self) -> None:
        self._own_bytes = 0
        self._earlier_peak = 0  # before our own work last reset tracemalloc's

    def start(self) -> bool:
        """Starts a new peak. True if it had to start tracing too, which the caller must then `stop`."""
        if has_started := not tracemalloc.is_tracing():
            # Objects that Python reuses are not traced. A full collection frees them; make it a short one.
            gc.freeze()
            gc.collect()
            gc.unfreeze()
            tracemalloc.start()
        tracemalloc.reset_peak()
        self._earlier_peak = self.current
        return has_started

    def stop(self) -> None:
        tracemalloc.stop()
        self._own_bytes = 0

    @property
    def current(self) -> int:
        return tracemalloc.get_traced_memory()[0] - self._own_bytes

    @property
    def peak(self) -> int:
        return max(tracemalloc.get_traced_memory()[1] - self._own_bytes, self._earlier_peak)

    def run_untraced(self, work: Callable[[], T]) -> T:
        self._earlier_peak, before = self.peak, self.current
        try:
            return work()
        finally:
            self._own_bytes += self.current - before
            tracemalloc.reset_peak()
