"""Measures one case of a growth check: its size, the bound at that size, and its cost."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from types import BuiltinFunctionType, MethodDescriptorType
from typing import Any, NamedTuple, Protocol

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.claims import Check
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.growth.counting.meter import ResourceName
from lemmacheck.engine.growth.counting.metered import MeteredFunction, Reading
from lemmacheck.engine.growth.curves import Curve, Point
from lemmacheck.engine.results import Case
from lemmacheck.engine.tracebacks import describe_error

# Work is counted in statements: see `Meter.work`.
USUAL_LIMIT = 1_500_000  # of one run
RAISED_LIMIT = 8 * USUAL_LIMIT  # where a verdict depends on it
WARM_UP_LIMIT = 5000
LARGEST_OPERATION = 2**25  # items, so that no run takes gigabytes

_LARGEST_BOUND = 1e300
_BYTES_OF_NOISE = 2048  # frames and the like, which come and go
_TOO_SMALL_TO_EXHAUST = 64  # up to this size a RecursionError is a fault, and not a limit of Python's


class Exhausted(Exception):
    """A large case has run out of stack or memory, which ends the range of sizes. The message says so."""


class RunCase(Protocol):
    def __call__(self, case: AnyCase, function: Callable[..., Any], *, is_counted: bool) -> bool:
        """Runs the case with `function` in place of the check's own, and says whether it passed."""


class Measurement(NamedTuple):
    case: AnyCase
    point: Point  # as it is judged
    reading: Reading

    @property
    def is_safe_to_enlarge(self) -> bool:
        """One operation cannot be stopped, so it must not be growing faster than the input."""
        return self.reading.largest_operation <= 64 * self.point.size + 10_000


@dataclass
class WorstCases:
    """What a search over the sizes has found."""

    measurements: list[Measurement] = field(default_factory=list)  # by size
    ended_by: str = ""  # what kept the sizes from growing, if it was not the search's own choice
    doubt: str = ""  # why it is no pass, whatever the curve looks like

    @property
    def curve(self) -> Curve:
        return Curve(it.point for it in self.measurements)

    @property
    def is_refuted(self) -> bool:
        return self.curve.outgrows or self.curve.explodes

    def drop_misleading_stop(self) -> None:
        """A run that was stopped shows only that the cost is high, so it must not speak for the bound."""
        finished = [it for it in self.measurements if not it.point.is_stopped]
        if not self.curve.outgrows and WorstCases(finished).curve.outgrows:
            self.measurements = finished


class Measurer:
    """For one resource of one check."""

    def __init__(self, check: Check, resource: ResourceName, run_case: RunCase) -> None:
        self._check, self._run_case, self.resource = check, run_case, resource
        self._metered = MeteredFunction(check.function, resource)
        self.reached = self._metered.reached
        # Of the last case:
        self._size = 0.0
        self._exhausted_by = ""

    def measure(self, case: AnyCase, limit: float) -> Measurement | None:
        """None if the case says nothing, as when it misses the premise. It is stopped past `limit` work."""
        has_passed = self._run_case(case, self._under(self._metered.call, limit), is_counted=True)
        if self._exhausted_by:
            raise Exhausted(f"a {self._exhausted_by} at size {self._size:,.0f}")
        reading = self._metered.reading
        if not has_passed or not reading or not (bound := self.bound_at(self._size)):
            return None
        cost = reading.cost + (_BYTES_OF_NOISE if self.resource == "memory" else 0)
        return Measurement(case, Point(self._size, cost, bound, reading.is_stopped), reading)

    def warm_up(self, case: AnyCase) -> None:
        """A run that is not counted. It lets imports happen, and finds functions that hooks miss."""
        self._run_case(case, self._under(self._metered.warm_up, WARM_UP_LIMIT), is_counted=False)

    def _under(self, call: Callable[[Case, float], Any], limit: float) -> Callable[..., Any]:
        self._exhausted_by = ""

        def run(**arguments: Any) -> Any:
            if not self._size and not self._check.takes(arguments):
                raise MisusedClaim(f"the parameters of {self._check.name} must be ({', '.join(arguments)})")
            self._size = self.size_of(arguments)
            try:
                return call(arguments, limit)
            except (RecursionError, MemoryError) as error:
                if self._size <= _TOO_SMALL_TO_EXHAUST:
                    raise
                self._exhausted_by = type(error).__name__
                return None

        return run

    def size_of(self, arguments: Case) -> float:
        size = self._check.settings["size"]
        # A built-in, such as `len` or `int.bit_length`, takes its arguments only by position.
        is_built_in = isinstance(size, BuiltinFunctionType | MethodDescriptorType)
        try:
            value = size(*arguments.values()) if is_built_in else size(**arguments)
        except Exception as error:
            takes = f"the case's arguments ({', '.join(arguments)})"
            raise MisusedClaim(f"size= takes {takes}, and it raised {describe_error(error)}") from None
        if not _is_a_number(value) or not 0 <= value < math.inf:
            raise MisusedClaim(f"size= must give a positive number, not {value!r:.60}")
        return int(value) if isinstance(value, numbers.Integral) else float(value)

    def bound_at(self, size: float) -> float:
        """0 where it says nothing: at the least sizes, as log log n does, or past the largest float."""
        name = self.resource
        try:
            value = self._check.settings[name](size) if size >= 1 else 0
        except Exception as error:
            if isinstance(error, OverflowError) or (
                size < 2 and isinstance(error, ValueError | ArithmeticError)
            ):
                return 0
            raised = describe_error(error)
            raise MisusedClaim(f"{name}= takes the size, here {size}, and it raised {raised}") from None
        if not _is_a_number(value) or (value <= 0 and size >= 4):
            raise MisusedClaim(f"{name}= must give a positive number, not {value!r:.60}")
        return float(value) if 0 < value < _LARGEST_BOUND else 0


def _is_a_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and value == value
