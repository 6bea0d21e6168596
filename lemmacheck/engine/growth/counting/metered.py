"""Runs the function of a growth check under the meter, and stops it at a limit."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from types import CodeType, CoroutineType, FrameType
from typing import Any, NamedTuple

from lemmacheck.engine.growth.counting.blocks import Usage, count_blocks_of
from lemmacheck.engine.growth.counting.calls import callee
from lemmacheck.engine.growth.counting.functions import ReachedCode
from lemmacheck.engine.growth.counting.meter import Line, OverLimit, ResourceName, meter
from lemmacheck.engine.instrument import call_profiled, definition_of, is_under_test, live_functions
from lemmacheck.engine.results import Case

_SLOWDOWN_OF_TRACING = 4


class Reading(NamedTuple):
    """The meter, after one call."""

    cost: int  # in steps or bytes
    is_stopped: bool  # at the limit, so the true cost is higher
    work: int  # see `Meter.work`
    largest_operation: int  # in items
    line: Line | None  # where most of the cost went


class MeteredFunction:
    """If the function runs blocks of `measure()`, only they count. Otherwise all of it does."""

    def __init__(self, function: Callable[..., Any], resource: ResourceName) -> None:
        self._function, self._resource = function, resource
        self._slowdown = _SLOWDOWN_OF_TRACING if resource == "memory" else 1
        count_blocks_of([function])
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._has_blocks = id(code) in meter.functions.with_counted_blocks
        self._hidden: list[Any] = []  # functions that run, though no hook leads to them
        self._blocks: list[Usage] = []  # of the call in hand
        self.reached = ReachedCode()  # by all calls
        self.reading: Reading | None = None  # of the last call, if it ran a block

    def call(self, arguments: Case, limit: float) -> Any:
        """What the function returns, or None if it is stopped after `limit` work."""
        for cache in self.reached.caches.values():  # or a case would cost less the second time
            cache.cache_clear()
        self._blocks, self.reading = [], None
        whole = None if self._has_blocks else self._add_block(Usage())
        meter.on_measure = self._add_block
        meter.restart(limit / self._slowdown)
        try:
            with whole or nullcontext():
                returned = (callee(self._function) if whole else self._function)(**arguments)
                if type(returned) is CoroutineType:
                    import asyncio

                    returned = asyncio.run(returned)
        except (OverLimit, Exception):  # the code may have caught the first, and raised another
            if not meter.is_over_limit:
                raise
        finally:
            is_stopped, meter.on_measure = meter.is_over_limit, None
            meter.lift_limit()
            for block in self._blocks:
                self.reached.add(block.reached)
        if whole and len(self._blocks) > 1:  # a helper has a block, so from now on only blocks count
            self._has_blocks = True
            self._blocks.remove(whole)
        self.reading = self._read(is_stopped) if self._blocks else None
        return None if is_stopped else returned

    def _add_block(self, block: Usage) -> Any:
        block.traces_memory |= self._resource == "memory"
        block.also_counts += self._hidden
        if len(meter.open_blocks) <= (0 if self._has_blocks else 1):  # else an outer block covers it
            self._blocks.append(block)
        return block

    def _read(self, is_stopped: bool) -> Reading:
        if self._resource == "steps":
            cost = sum(block.steps for block in self._blocks)
        else:
            cost = max(block.memory for block in self._blocks)
        lines = meter.lines[self._resource]
        line = max(lines, key=lines.__getitem__, default=None)
        return Reading(cost, is_stopped, meter.work * self._slowdown, meter.largest_operation, line)

    def warm_up(self, arguments: Case, limit: float) -> Any:
        """As `call`, but profiled, to find the functions that run without counting.

        Compiled code calls those, as `len` calls `__len__`. Later calls count them too. What runs only in a
        first call, such as an import, is not reported as uncounted.
        """
        missed: dict[int, CodeType] = {}

        def note_if_missed(frame: FrameType, event: str, _: Any) -> None:
            code, functions = frame.f_code, meter.functions
            if event == "call" and functions.transform and id(code) not in functions.counting:
                is_numpys = str(frame.f_globals.get("__name__")).startswith("numpy")
                if is_under_test(code.co_filename) and not is_numpys:
                    missed[id(code)] = code

        uncounted = set(self.reached.uncounted)
        try:
            return call_profiled(lambda: self.call(arguments, limit), note_if_missed)
        finally:
            self.reached.uncounted = uncounted
            missed = {key: code for key, code in missed.items() if definition_of(code)}
            if files := {code.co_filename for code in missed.values()}:
                self._hidden += [it for it in live_functions(files) if id(it.__code__) in missed]
