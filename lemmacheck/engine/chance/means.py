"""The tests of `Mean`: by bets if the draws have a range, and by a clipped sum if they have a deviation.

Each side of the promise is tested alone. A side sees a draw as its excess: how far it is beyond the bound.
"""

import math
import numbers
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.mean_bounds import BoundedSide, ClippedSide, Moments
from lemmacheck.engine.chance.outcomes import (
    Floats,
    Outcomes,
    as_number,
    as_numbers,
    drawn,
    refute_out_of_range,
    require_moderate,
)
from lemmacheck.engine.chance.promises import Mean, values_to_catch
from lemmacheck.engine.chance.sampling import BrokenPromise, Power, Test, given_runs
from lemmacheck.engine.chance.wording import apart, between
from lemmacheck.engine.exceptions import Refutation

SideTest = BoundedSide | ClippedSide

_DRAWS_PICTURED = 2048
_FAR_FROM_ZERO = 1e6  # times the spread
_DEVIATION_SHARE = 0.05  # of the level, to test `deviation` itself
_STAKES_ON_VARIANCE = np.array([0.05, 0.5, 0.95])


@dataclass
class _Sample:
    moments: Moments
    clipped: list[float]  # for each side, the sum that it keeps
    first_draws: Floats


class MeanTest(Test[Mean]):
    def __init__(self, promise: Mean, level: float) -> None:
        super().__init__(promise, level)
        if not promise.is_bounded and promise.deviation is None:
            raise_misuse("under `statistical`, Mean needs within=(low, high), both finite, or deviation")
        self._origin = _origin_of(promise)
        self.low, self.high = map(self._measured, promise.range)
        self.least, self.most = map(self._measured, promise.bounds)
        ends = [(1, self.most, self.high), (-1, self.least, self.low)]
        bounds = [(sign, bound) for sign, bound, end in ends if sign * bound < sign * end]
        self._deviation = None if promise.deviation is None else float(promise.deviation)
        if self._deviation is not None:
            level *= 1 - _DEVIATION_SHARE
        self.sides = [self._side(sign, bound, level / len(bounds)) for sign, bound in bounds]
        self.may_end_early = promise.catches is not None
        if self.may_end_early:
            self._set_goals([self._measured(value) for value in values_to_catch(promise)])
            self.runs = max(side.runs_needed() for side in self.sides)
        else:
            self.runs = given_runs(promise)
        for side in self.sides:
            side.plan(self.runs)
        self.moments = Moments()
        self._clipped = [0.0] * len(self.sides)
        self._first_draws: list[float] = []
        self._log_wealth = np.zeros(len(_STAKES_ON_VARIANCE))

    def _measured(self, value: Any) -> float:
        """From the origin, with no rounding until the two are subtracted."""
        if not self._origin or isinstance(value, float | np.floating):
            return float(value) - self._origin
        exact = int(value) if isinstance(value, numbers.Integral | np.bool_) else value
        return float(Fraction(exact) - Fraction(self._origin))

    def _all_measured(self, outcomes: Outcomes, values: Floats) -> Floats:
        if not isinstance(outcomes, list) and (outcomes.dtype.kind == "f" or abs(self._origin) < 2**52):
            return values - self._origin
        measured = np.array([self._measured(as_number(outcome)) for outcome in outcomes])
        for place in (measured.argmin(), measured.argmax()):
            if not self.low <= measured[place] <= self.high and np.asarray(outcomes[place]).dtype.kind != "f":
                refute_out_of_range(outcomes[place], *self.promise.range)
        return measured

    def _side(self, sign: int, bound: float, level: float) -> SideTest:
        behind, ahead = (bound - self.low, self.high - bound)[::sign]
        deviation = self._deviation
        # Of a range and a deviation, it uses the one that bounds the variance much better.
        if deviation is None or (self.promise.is_bounded and 2 * deviation**2 >= behind * ahead):
            return BoundedSide(sign, bound, level, behind, ahead)
        return ClippedSide(sign, bound, level, deviation, ahead)

    def _set_goals(self, values: list[float]) -> None:
        """One value on a promise with two sides stands for the same distance on both."""
        gaps = [max(value - self.most, self.least - value) for value in values]
        for side in self.sides:
            side.goal = min(gaps[-1] if side.sign > 0 else gaps[0], side.ahead)

    def sample(self, rng: np.random.Generator, size: int) -> _Sample:
        outcomes = drawn(self.promise.draw, rng, size, self.promise.batch)
        values, (low, high) = as_numbers(outcomes), map(float, self.promise.range)
        lowest, highest = float(values.min()), float(values.max())
        for value in (lowest, highest):
            if not (low <= value <= high and math.isfinite(value)):
                refute_out_of_range(value, *self.promise.range)
            require_moderate(value)
        if self._origin:
            values = self._all_measured(outcomes, values).clip(self.low, self.high)
            lowest, highest = float(values.min()), float(values.max())
        moments = Moments.of(values, lowest, highest)
        clipped = [side.clipped_sum(values, moments) for side in self.sides]
        return _Sample(moments, clipped, values[:256].copy())

    def add(self, sample: _Sample) -> None:
        self.moments = self.moments.joined(sample.moments)
        self._clipped = [old + new for old, new in zip(self._clipped, sample.clipped, strict=True)]
        if len(self._first_draws) < _DRAWS_PICTURED:
            self._first_draws += sample.first_draws.tolist()
        if self._deviation and sample.moments.runs > 1:
            # A sample's variance is never negative, and its expectation is the true variance.
            ratio = min(
                math.sqrt(sample.moments.scatter / (sample.moments.runs - 1)) / self._deviation, 1e100
            )
            self._log_wealth += np.log1p(_STAKES_ON_VARIANCE * (ratio**2 - 1))

    def is_passed(self) -> bool:
        for side, clipped in zip(self.sides, self._clipped, strict=True):
            if side.refutes(self.moments, clipped):
                self._refute(side, clipped)
        if self._deviation is not None:
            self._require_deviation(self._deviation)
        return all(
            side.rules_out_goal(self.moments, clipped)
            for side, clipped in zip(self.sides, self._clipped, strict=True)
        )

    def _require_deviation(self, promised: float) -> None:
        needed = math.log(len(_STAKES_ON_VARIANCE) / (_DEVIATION_SHARE * self.level))
        if self._log_wealth.max() >= needed or (not promised and self.moments.lowest < self.moments.highest):
            seen, limit = apart(self.moments.deviation, promised)
            got = f"a deviation of {seen} in {self.done:,} draws"
            raise Refutation(
                "its deviation is too large", f"a deviation of at most {limit}", got, fault="chance"
            )

    def _refute(self, side: SideTest, clipped: float) -> NoReturn:
        mean, origin = self.moments.mean, self._origin
        promised = [float(bound) if abs(bound) < math.inf else None for bound in self.promise.bounds]
        expected, got = between(*promised), f"of {apart(mean, side.bound)[0]}"
        if origin:
            expected = between(*(str(it) if abs(it) < math.inf else None for it in self.promise.bounds))
            got = f"{abs(mean - side.bound):.3g} {'above' if side.sign > 0 else 'below'} that"
        excesses = side.interval(self.moments, clipped)
        raise BrokenPromise(
            f"its mean is too {'high' if side.sign > 0 else 'low'}",
            f"a mean of {expected}",
            f"a mean {got} in {self.done:,} draws",
            of="mean",
            draws=self.done,
            seen=origin + mean,
            interval=sorted(origin + (side.bound + side.sign * it) for it in excesses),
            promised=promised,
            deviation=self.moments.deviation,
            histogram=histogram(origin + np.array(self._first_draws)),
        )

    def _beyond(self, side: SideTest, gap: float) -> float:
        """The mean that is this far past the side's bound, never rounded toward the bound."""
        mean = self._origin + (side.bound + side.sign * gap)
        return math.nextafter(mean, side.sign * math.inf) if self._origin and gap else mean

    def power(self) -> list[Power]:
        return [self._power(side) for side in self.sides]

    def _power(self, side: SideTest) -> Power:
        power: Power = {"of": "mean", "side": "above" if side.sign > 0 else "below"}
        power["promised"] = self._origin + side.bound
        if (gap := side.goal or side.gap_caught()) is None:
            return power
        power |= {"catches": self._beyond(side, gap), "bluntness": side.bluntness(gap)}
        if not side.goal and (shift := side.shift_caught(self.moments)) < gap / 2:
            power["at_spread_seen"] = self._beyond(side, shift)
        if isinstance(side, ClippedSide) and self.moments.deviation > 1.5 * side.deviation:
            power["deviations"] = [side.deviation, self.moments.deviation]
        return power


def _origin_of(promise: Mean) -> float:
    """Draws are measured from it. It is 0, unless sums of the draws would lose their spread to rounding."""
    bound = float(min(promise.bounds, key=abs))
    low, high = promise.range
    spread = float(high) - float(low) if promise.is_bounded else math.inf
    spread = min(spread, float(promise.deviation or math.inf))
    return bound if math.isfinite(bound) and abs(bound) > _FAR_FROM_ZERO * spread else 0.0


def histogram(values: Floats, weights: Any = None) -> dict[str, Any]:
    low, high = float(values.min()), float(values.max())
    places = np.minimum((values - low) / ((high - low) or 1) * 24, 23).astype(int)
    counts = np.bincount(places, weights, minlength=24)
    return {"from": low, "to": high, "shares": (counts / counts.sum()).round(4).tolist()}
