"""One run of a growth check on one case, under the meter."""

import copy
import gc
import inspect
import itertools
import math
import numbers
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import wraps
from types import BuiltinFunctionType, CodeType, CoroutineType, FrameType, FunctionType, MethodDescriptorType
from typing import TYPE_CHECKING, Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.growth.counting import calls
from lemmacheck.engine.growth.counting.blocks import Usage, blocks, count_blocks_of
from lemmacheck.engine.growth.counting.functions import functions
from lemmacheck.engine.growth.counting.meter import Line, OverLimit, Resource, meter
from lemmacheck.engine.growth.curves import Curve, Point
from lemmacheck.engine.instrument import is_under_test
from lemmacheck.engine.results import Case
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.tracebacks import describe_error

if TYPE_CHECKING:
    from lemmacheck.engine.checking.check_run import CheckRun

# Work is counted in statements: see `Meter.work`.
LIMIT = 1_500_000  # of one run
LAST_RESORT = 8  # times the limit, where a verdict depends on it
WORK_OF_A_WARM_UP = 5000
LARGEST_OPERATION = 2**25  # items, so that no run takes gigabytes

_LARGEST_BOUND = 1e300
_BYTES_OF_NOISE = 2048  # frames and the like, which come and go
_TOO_SMALL_TO_EXHAUST = 64  # at this size a RecursionError is a fault, and no limit of Python's


class CheckEnded(Exception):
    """A case has failed, or could not be judged. The check's run holds the details."""


@dataclass
class Trial:
    case: AnyCase
    point: Point
    cost: int  # as it was measured
    work: int
    largest_operation: int
    line: Line | None  # where most of the cost went

    @property
    def is_safe_to_enlarge(self) -> bool:
        """One operation cannot be stopped, so it must not be growing faster than the input."""
        return self.largest_operation <= 64 * self.point.size + 10_000


@dataclass
class Outcome:
    trials: list[Trial] = field(default_factory=list)  # the dearest at each size
    is_refuted: bool = False
    doubted_from: float = 0  # it outgrew the bound up to here, and too few larger sizes show it cheap again
    ended_by: str = ""  # what kept the sizes from growing, if it was not the search's own choice

    @property
    def curve(self) -> Curve:
        return Curve(trial.point for trial in self.trials)

    def judge(self) -> None:
        """A run that was stopped shows only that the cost is high, so it never speaks for the bound."""
        finished = [trial for trial in self.trials if not trial.point.is_stopped]
        if not self.curve.outgrows and Outcome(finished).curve.outgrows:
            self.trials = finished
        self.is_refuted = self.curve.outgrows or self.curve.explodes


class Trials:
    """Runs cases for one resource, and counts them in the check's evidence."""

    def __init__(self, check_run: "CheckRun", resource: Resource, seed: int) -> None:
        self._check_run, self.resource, self._seed = check_run, resource, seed
        self._slowdown = 4 if resource == "memory" else 1  # tracing it is slow
        self._serials = itertools.count()
        self._check = check = check_run.check
        self._metered = copy.copy(check)
        self._metered.function = wraps(check.function)(lambda **arguments: self._call(arguments))
        count_blocks_of([check.function])
        self._has_blocks = id(getattr(inspect.unwrap(check.function), "__code__", None)) in functions.prepared
        self._hidden: list[FunctionType] = []  # functions that rewritten code does not lead to
        self.unseen: set[str] = set()
        self.reached: dict[int, CodeType] = {}
        self.patterns: dict[str | bytes, None] = {}
        self.exhausted = ""  # what ran out, at the last size that was tried
        # Of the case in hand:
        self._limit, self._size = math.inf, 0.0
        self._usages: list[Usage] = []
        self._missed: dict[int, CodeType] | None = None
        self._size_function = _taking_keywords(self._check.settings["size"])
        calls.caches.clear()

    def size_of(self, arguments: Case) -> float:
        size: float = _checked("size", self._size_function, (), arguments)
        return size

    def bound_at(self, size: float) -> float:
        """0 where it says nothing: at size 0, or too large for a float."""
        bound = self._check.settings[self.resource]
        try:
            value = _checked(self.resource, bound, (size,), {}) if size >= 1 else 0
        except OverflowError:
            return 0
        return float(value) if value < _LARGEST_BOUND else 0

    def run(self, case: AnyCase, limit: float) -> Trial | None:
        """None if the case says nothing, as when it misses the premise. It is stopped past `limit` work."""
        run, judgement = self._judged(case, limit)
        self._check_run.ledger.count(run, judgement, "guided" if case.choices is not None else "listed")
        if judgement.status == "undecided":
            raise CheckEnded
        self.unseen |= functions.unseen
        self.reached |= functions.reached
        self.patterns |= functions.patterns
        if judgement.status != "passed" or self.exhausted or not self._usages:
            return None
        if not (bound := self.bound_at(self._size)):
            return None
        if self.resource == "steps":
            cost = judged_cost = sum(usage.steps for usage in self._usages)
        else:
            judged_cost = (cost := max(usage.memory for usage in self._usages)) + _BYTES_OF_NOISE
        lines = meter.lines[self.resource]
        line = max(lines, key=lines.__getitem__, default=None)
        point = Point(self._size, judged_cost, bound, self._was_stopped)
        return Trial(case, point, cost, meter.work * self._slowdown, meter.largest_operation, line)

    def warm_up(self, case: AnyCase, limit: float) -> None:
        """A run that is not counted. It lets imports happen, and finds what runs but does not count."""
        self._missed = {}
        try:
            self._judged(case, limit)
        finally:
            missed, self._missed = self._missed, None
        if missed:
            gc.unfreeze()  # the collector does not list frozen objects
            self._hidden += [
                it for it in gc.get_objects() if type(it) is FunctionType and id(it.__code__) in missed
            ]

    def _judged(self, case: AnyCase, limit: float) -> tuple[CaseRun, Judgement]:
        check_run, self._limit, self._usages, self.exhausted = self._check_run, limit, [], ""
        run = check_run.case_run(case, derive_seed(self._seed, self.resource, next(self._serials)))
        judgement = check_run.judge_uncounted(replace(run, check=self._metered))
        if judgement.status != "refuted":
            return run, judgement
        # An error counts only if the code raises it as it is written.
        counted_error, run = judgement.error, run.again()
        judgement = check_run.judge_uncounted(run)
        if judgement.status != "refuted":
            judgement.status = "undecided"
            judgement.reason = (
                f"it fails only while its steps are counted: {describe_error(counted_error or Exception())}"
            )
        check_run.ledger.count(run, judgement)
        if judgement.status == "refuted":
            check_run.counterexample = check_run.shrink(run, judgement)
        raise CheckEnded

    def _call(self, arguments: Case) -> Any:
        if not self._size and not self._check.takes(arguments):
            raise MisusedClaim(f"the parameters of {self._check.name} must be ({', '.join(arguments)})")
        self._size, self._was_stopped = self.size_of(arguments), False
        for cache in calls.caches.values():  # or a case would cost less the second time
            cache.cache_clear()
        whole = None if self._has_blocks else self._new_usage(reads_memory=False)
        blocks.make = self._new_usage
        meter.restart(self._limit / self._slowdown)
        profiler = sys.getprofile()
        if self._missed is not None and profiler is None:
            sys.setprofile(self._note_if_missed)
        try:
            with whole or nullcontext():
                function = calls.callee(self._check.function) if whole else self._check.function
                returned = function(**arguments)
                if type(returned) is CoroutineType:
                    import asyncio

                    returned = asyncio.run(returned)
        except (OverLimit, Exception) as error:
            if isinstance(error, RecursionError | MemoryError) and self._size > _TOO_SMALL_TO_EXHAUST:
                self.exhausted = type(error).__name__
            elif not meter.is_over_limit:
                raise
            returned = None
        finally:
            if profiler is None:
                sys.setprofile(None)
            self._was_stopped, blocks.make = meter.is_over_limit, None
            meter.lift_limit()
        if whole and len(self._usages) > 1:  # a helper has a block, so from now on only blocks count
            self._has_blocks, self._usages = True, self._usages[1:]
        return None if self._was_stopped else returned

    def _new_usage(self, reads_memory: bool) -> Usage:
        usage = Usage(traces_memory=reads_memory or self.resource == "memory", also_counting=self._hidden)
        if not (self._has_blocks and blocks.open):  # one within another is counted already
            self._usages.append(usage)
        return usage

    def _note_if_missed(self, frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if event == "call" and functions.transform and id(code) not in functions.counting:
            is_numpys = str(frame.f_globals.get("__name__")).startswith("numpy")
            if self._missed is not None and is_under_test(code.co_filename) and not is_numpys:
                self._missed[id(code)] = code


def _taking_keywords(size: Callable[..., float]) -> Callable[..., float]:
    """A built-in, such as `len` or `int.bit_length`, takes its arguments only by position."""
    is_built_in = isinstance(size, BuiltinFunctionType | MethodDescriptorType)
    return (lambda **case: size(*case.values())) if is_built_in else size


def _checked(name: str, function: Callable[..., Any], given: tuple[Any, ...], named: Case) -> Any:
    """What the claim's own `size`, `steps` or `memory` gives."""
    try:
        value = function(*given, **named)
    except OverflowError:
        raise
    except Exception as error:
        if given and given[0] < 2 and isinstance(error, ValueError | ZeroDivisionError):
            return 0  # such as log log 1
        takes = f"the size, here {given[0]}" if given else f"the case's arguments ({', '.join(named)})"
        raise MisusedClaim(f"{name}= takes {takes}, and it raised {describe_error(error)}") from None
    is_number = isinstance(value, numbers.Real) and value == value
    if not is_number or (float(min(value, 1)) <= 0 and given and given[0] >= 4) or (not given and value < 0):
        raise MisusedClaim(f"{name}= must give a positive number, not {value!r:.60}")
    return max(int(value) if isinstance(value, numbers.Integral) else float(value), 0)
