"""The four promises about chance. A parameter that makes no sense is a misused claim, and is named."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from lemmacheck.engine.assertions import Real, raise_misuse
from lemmacheck.engine.state import active

Draw: TypeAlias = Callable[..., Any]  # `draw(rng)`, or `draw(rng, size)` in a batch

MOST_RUNS = 10**12
LARGEST = 1e100  # so that sums of squares are still floats
_ROUNDING = 1e-9


class _ValidatesArguments(type):
    """A misspelt argument is a misused claim. As a TypeError it would refute the code under test."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().__call__(*arguments, **keywords)
        except TypeError as error:
            raise_misuse(str(error).replace(".__init__", ""))


@dataclass(frozen=True, kw_only=True)
class Promise(metaclass=_ValidatesArguments):
    """A statistical test makes `runs` runs. With `batch`, one call of a function makes many of them."""

    runs: int | None = None
    batch: bool = False

    def __post_init__(self) -> None:
        active.record.promise_made = type(self).__name__
        is_int = isinstance(self.runs, numbers.Integral) and not isinstance(self.runs, bool)
        if self.runs is not None and not (is_int and 1 <= self.runs <= MOST_RUNS):
            raise_misuse(f"runs is a positive int, up to 10**12, not {self.runs!r:.60}")
        if not isinstance(self.batch, bool):
            raise_misuse(f"batch is True or False, not {self.batch!r:.60}")

    def record_terms(self) -> None:
        """Records the promised figures, so that a baseline notices if one is loosened."""


@dataclass(frozen=True)
class Trials(Promise):
    """`fails(rng)` is true with a probability from `at_least` to `at_most`."""

    fails: Draw
    _: KW_ONLY
    at_most: Real = 1
    at_least: Real = 0
    catches: Real | tuple[Real, Real] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_function("fails", self.fails)
        _require_number("at_most", self.at_most, 0, 1)
        _require_number("at_least", self.at_least, 0, 1)
        _require_bounds(self, 0, 1)

    @property
    def bounds(self) -> tuple[Real, Real]:
        return self.at_least, self.at_most

    def record_terms(self) -> None:
        active.record.note_term("the promised rate", self.at_most, "larger")
        if self.at_least:
            active.record.note_term("the least promised rate", self.at_least, "smaller")


@dataclass(frozen=True)
class Mean(Promise):
    """The expectation of `draw(rng)` is from `at_least` to `at_most`."""

    draw: Draw
    _: KW_ONLY
    at_most: Real = None
    at_least: Real = None
    within: tuple[Real, Real] | None = None
    deviation: Real = None
    catches: Real | tuple[Real, Real] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_function("draw", self.draw)
        if self.at_most is None and self.at_least is None:
            raise_misuse("Mean needs at_most, at_least or both")
        if self.within is not None:
            _require_range(self.within)
        if self.deviation is not None:
            _require_number("deviation", self.deviation, 0, LARGEST)
        low, high = self.range
        if self.at_most is not None:
            _require_number("at_most", self.at_most, low, math.inf)
        if self.at_least is not None:
            _require_number("at_least", self.at_least, -math.inf, high)
        least, most = self.bounds
        if (least != -math.inf and abs(least) > LARGEST) or (most != math.inf and abs(most) > LARGEST):
            raise_misuse("at_least and at_most lie between -1e100 and 1e100")
        _require_bounds(self, low, high)

    @property
    def range(self) -> tuple[Real, Real]:
        return self.within or (-math.inf, math.inf)

    @property
    def is_bounded(self) -> bool:
        return all(abs(end) <= LARGEST for end in self.range)

    @property
    def bounds(self) -> tuple[Real, Real]:
        least = -math.inf if self.at_least is None else self.at_least
        return least, math.inf if self.at_most is None else self.at_most

    def record_terms(self) -> None:
        if self.at_most is not None:
            active.record.note_term("the promised mean", self.at_most, "larger")
        if self.at_least is not None:
            active.record.note_term("the least promised mean", self.at_least, "smaller")
        if self.within is not None:
            active.record.note_term("the low end of `within`", self.within[0], "smaller")
            active.record.note_term("the high end of `within`", self.within[1], "larger")
        if self.deviation is not None:
            active.record.note_term("`deviation`", self.deviation, "larger")


@dataclass(frozen=True)
class Distribution(Promise):
    """`draw(rng)` follows `equals`: a dict of probabilities, or a `scipy.stats` distribution."""

    draw: Draw
    _: KW_ONLY
    equals: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_function("draw", self.draw)
        if not isinstance(self.equals, Mapping):
            object.__setattr__(self, "equals", _as_frozen(self.equals))
            _require_scipy_distribution(self.equals)
            return
        for probability in self.equals.values():
            _require_number("each probability in equals", probability, 0, 1)
        if abs((total := math.fsum(self.equals.values())) - 1) > _ROUNDING:
            raise_misuse(f"the probabilities in equals sum to {total:.12g}, not to 1")


@dataclass(frozen=True)
class Indistinguishable(Promise):
    """No event is over e^epsilon times as likely under one function as under the other, plus `delta`."""

    first: Draw
    second: Draw
    _: KW_ONLY
    epsilon: Real = 0
    delta: Real = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_function("first", self.first)
        _require_function("second", self.second)
        _require_number("epsilon", self.epsilon, 0, 300)
        _require_number("delta", self.delta, 0, 1)

    def record_terms(self) -> None:
        active.record.note_term("`epsilon`", self.epsilon, "larger")
        active.record.note_term("`delta`", self.delta, "larger")


def values_to_catch(promise: Trials | Mean) -> list[Real]:
    """`catches` as a list of no, one or two values."""
    if promise.catches is None:
        return []
    return list(promise.catches) if isinstance(promise.catches, tuple | list) else [promise.catches]


def _require_function(name: str, function: object) -> None:
    if not callable(function):
        raise_misuse(f"{name} is a function that takes rng, not this {type(function).__name__}")


def _require_number(name: str, value: Any, low: Real, high: Real) -> None:
    if not isinstance(value, numbers.Real | Decimal) or value != value:
        raise_misuse(f"{name} is a number, not {value!r:.60}")
    if not low <= value <= high:
        raise_misuse(f"{name} is a number from {low} to {high}, not {value!s:.60}")


def _require_range(within: Any) -> None:
    if not isinstance(within, tuple | list) or len(within) != 2:
        raise_misuse(f"within is a pair (low, high), not {within!r:.60}")
    for end in within:
        _require_number("each end of within", end, -math.inf, math.inf)
    if not within[0] < within[1]:
        raise_misuse(f"within is (low, high) with low < high, not {within}")


def _require_bounds(promise: Trials | Mean, low: Real, high: Real) -> None:
    """The bounds must be in order, and `catches` must lie outside them, from `low` to `high`."""
    least, most = promise.bounds
    if least > most and float(least) != float(most):
        raise_misuse(f"at_least is {least}, which is above at_most, {most}")
    if promise.catches is None:
        return
    if promise.runs is not None:
        raise_misuse("give runs or catches, not both")
    values = values_to_catch(promise)
    for value in values:
        _require_number("catches", value, max(low, -LARGEST), min(high, LARGEST))
        if float(least) <= float(value) <= float(most):
            raise_misuse(f"catches is a value that breaks the promise, and {value} keeps it")
    if len(values) != 1 and not (len(values) == 2 and values[0] < least and most < values[1]):
        raise_misuse("catches is one value, or a pair: one below at_least and one above at_most")


def _require_scipy_distribution(equals: Any) -> None:
    advice = "equals is a dict of probabilities, or a scipy.stats distribution of one number"
    if not all(hasattr(equals, method) for method in ("cdf", "sf", "ppf", "isf", "support")):
        raise_misuse(f"{advice}, not this {type(equals).__name__}")
    try:
        low, high = map(float, equals.support())
    except TypeError:
        raise_misuse(f"{advice}; its parameters are missing, or are arrays")
    if not low <= high:
        raise_misuse(f"{advice}; its parameters are out of range")


def _as_frozen(law: Any) -> Any:
    """Gives an object such as `Normal()` the methods of a frozen distribution, with `pmf` if discrete."""
    if not all(hasattr(law, name) for name in ("icdf", "ccdf", "support")) or isinstance(law, type):
        return law
    frozen = SimpleNamespace(support=law.support, pdf=law.pdf, cdf=law.cdf, sf=law.ccdf, ppf=law.icdf)
    # `iccdf` raises for some classes in scipy 1.17. This only places the edges of cells, so it may round.
    frozen.isf = lambda tail: law.icdf(1 - tail)
    # The newer classes all have `pmf`, which is 0 everywhere for a continuous one.
    if hasattr(law, "pmf") and np.any(law.pmf(law.icdf(0.5))):
        frozen.pmf, frozen.logpmf = law.pmf, law.logpmf
        # Between two integers, scipy interpolates these.
        frozen.cdf = lambda value: law.cdf(np.floor(value))
        frozen.sf = lambda value: law.ccdf(np.floor(value))
    return frozen
