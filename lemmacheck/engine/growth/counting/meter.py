"""The meter, of steps and memory. There is one for the process, since rewritten code holds it as a constant.

Rewritten code calls `next(meter.ticks)` before each statement, which seldom runs any Python code. Every few
hundred ticks the meter checks its limits and notes the line that is running, as a sampling profiler does, but
by steps and not by a clock. Built-in operations `charge` their items in bulk.
"""

import gc
import math
import sys
import sysconfig
import tracemalloc
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import cycle, islice, repeat
from operator import length_hint
from types import FrameType
from typing import Any, Literal, TypeAlias, TypeVar

from lemmacheck.engine.growth.counting.functions import CountedFunctions
from lemmacheck.engine.tracebacks import is_in_engine

T = TypeVar("T")
ResourceName: TypeAlias = Literal["steps", "memory"]
Line: TypeAlias = tuple[str, int]  # a file, and a line in it

_ITEMS_PER_TICK = 32  # a built-in operation gets through about so many items in the time of one statement
_TICKS_PER_ARRAY_CALL = 10
_MOST_BYTES = 2**29
_TICKS_PER_SAMPLE = 251  # primes, so that samples do not keep time with a loop
_ITEMS_PER_SAMPLE = 4093
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class OverLimit(BaseException):
    """Stops code that has used more than a growth check will wait for."""


class _MemoryTracer:
    """What `tracemalloc` sees, less what rewriting a function allocates in the middle of a block."""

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


class Meter:
    def __init__(self) -> None:
        self.memory = _MemoryTracer()
        self.functions = CountedFunctions(
            lambda work: self.memory.run_untraced(lambda: self.run_uncounted(work))
        )
        self.open_blocks: list[Any] = []  # of `measure()`, the outermost first
        self.on_measure: Callable[[Any], None] | None = None  # a growth check is told of each new block
        self.is_in_kernel = False  # the Python body of a numba kernel is running
        # The ticks are counted by how far this iterator has run down.
        self._supply = repeat(True, sys.maxsize)
        sources = [*[self._supply] * (_TICKS_PER_SAMPLE - 1), map(self._sample_ticks, self._supply)]
        self.ticks: Iterator[bool] = map(next, cycle(sources))
        self.restart()

    @property
    def steps(self) -> int:
        return self._ticks_used + self._items

    @property
    def work(self) -> int:
        """The steps, weighted by how long they take, in statements. Limits and budgets are in this unit."""
        return self._ticks_used + self._items // _ITEMS_PER_TICK + _TICKS_PER_ARRAY_CALL * self.array_calls

    @property
    def _ticks_used(self) -> int:
        return self._supply_at_start - length_hint(self._supply)

    def restart(self, limit: float = math.inf) -> None:
        """Counts from zero, and allows so much work."""
        self.lift_limit()
        self._skip_ticks(length_hint(self._supply) - sys.maxsize)
        self._supply_at_start, self._limit = length_hint(self._supply), limit
        self._items = self._items_sampled = self._peak_sampled = self.array_calls = 0
        self.largest_operation = 0  # in items
        # Where the cost went. Not a Counter, whose own code may be counting its steps.
        self.lines: dict[ResourceName, dict[Line, int]] = {
            "steps": defaultdict(int),
            "memory": defaultdict(int),
        }

    def lift_limit(self) -> None:
        self._limit, self.is_over_limit = math.inf, False

    def charge(self, items: int) -> None:
        self._items += items
        if self._items - self._items_sampled >= _ITEMS_PER_SAMPLE:
            self.largest_operation = max(self.largest_operation, items)
            unsampled, self._items_sampled = self._items - self._items_sampled, self._items
            self._sample(unsampled)

    def run_uncounted(self, work: Callable[[], T]) -> T:
        """For our own work, which may call functions of Python's library that are being counted or traced."""
        state, supply, tracer = dict(vars(self)), length_hint(self._supply), sys.gettrace()
        sys.settrace(None)
        self.lift_limit()
        try:
            return work()
        finally:
            self._skip_ticks(length_hint(self._supply) - supply)
            state["_supply_at_start"] -= supply - length_hint(self._supply)
            vars(self).update(state)
            sys.settrace(tracer)

    def _skip_ticks(self, ticks: int) -> None:
        """Moves the next sample, so that where it falls does not depend on what ran earlier."""
        deque(islice(self.ticks, ticks % _TICKS_PER_SAMPLE), maxlen=0)

    def _sample_ticks(self, tick: bool) -> bool:
        self._sample(_TICKS_PER_SAMPLE)
        return tick

    def _sample(self, steps: int) -> None:
        if self._limit == math.inf:
            return
        line = _running_line(sys._getframe(2))
        self.lines["steps"][line] += steps
        peak = tracemalloc.get_traced_memory()[1]
        if peak > self._peak_sampled:
            self.lines["memory"][line] += peak - self._peak_sampled
            self._peak_sampled = peak
        if self.is_over_limit or self.work > self._limit or peak > _MOST_BYTES:
            self.is_over_limit = True
            raise OverLimit


def _running_line(frame: FrameType) -> Line:
    """The innermost line that is neither ours nor Python's."""
    while frame.f_back:
        file = frame.f_code.co_filename
        is_pythons = file.startswith((_STANDARD_LIBRARY, "<frozen ")) and "-packages" not in file
        if not is_pythons and not is_in_engine(file):
            break
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


meter = Meter()
