"""The test of `Mean`: a one-sided test from `mean_bounds` for each bound, and a test of `deviation`.

Sums of draws that lie far from 0 would lose their spread to rounding. So the tests see every number less an
origin, which is then the promised bound, and otherwise 0.
"""

import math
import numbers
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.outcomes import (
    FloatArray,
    Outcomes,
    as_number,
    as_numbers,
    draw_outcomes,
    require_in_range,
)
from lemmacheck.engine.chance.promises import Mean, values_to_catch
from lemmacheck.engine.chance.refutations import (
    BrokenPromise,
    histogram,
    out_of_bounds,
    refute_deviation,
    refute_out_of_range,
)
from lemmacheck.engine.chance.statistical.mean_bounds import BettingTest, CatoniTest, Moments, OneSidedTest
from lemmacheck.engine.chance.statistical.sequential import SequentialTest, given_runs
from lemmacheck.engine.chance.wording import Power, describe_bounds, format_apart

_DRAWS_PICTURED = 2048
_FAR_FROM_ZERO = 1e6  # times the spread
_DEVIATION_SHARE = 0.05  # of the level, to test `deviation` itself
_STAKES_ON_VARIANCE = np.array([0.05, 0.5, 0.95])


class _MeanSample(NamedTuple):
    moments: Moments
    clipped_sums: list[float]  # one for each side
    first_draws: FloatArray


class MeanTest(SequentialTest[Mean]):
    def __init__(self, promise: Mean, level: float) -> None:
        super().__init__(promise, level)
        if not promise.is_bounded and promise.deviation is None:
            raise_misuse("under `statistical`, Mean needs within=(low, high), both finite, or deviation")
        self._origin = _choose_origin(promise)
        self._low, self._high = map(self._less_origin, promise.range)
        self._deviation = None if promise.deviation is None else float(promise.deviation)
        self._sides = self._choose_sides()
        self.may_end_early = promise.catches is not None
        if self.may_end_early:
            self._set_goals()
            self.runs = max(side.runs_for_goal() for side in self._sides)
        else:
            self.runs = given_runs(promise)
        for side in self._sides:
            side.plan(self.runs)
        self._seen = Moments()
        self._first_draws: list[float] = []
        self._log_wealth_on_variance = np.zeros(len(_STAKES_ON_VARIANCE))

    def _choose_sides(self) -> list[OneSidedTest]:
        """A bound at the very end of the range cannot be broken, and needs no test."""
        least, most = map(self._less_origin, self.promise.bounds)
        bounds = [(1, most)] * (most < self._high) + [(-1, least)] * (least > self._low)
        level = self.level if self._deviation is None else self.level * (1 - _DEVIATION_SHARE)
        return [self._choose_test(sign, bound, level / len(bounds)) for sign, bound in bounds]

    def _choose_test(self, sign: int, bound: float, level: float) -> OneSidedTest:
        """Of a range and a deviation, it uses the deviation only if that bounds the variance much better."""
        below, above, deviation = bound - self._low, self._high - bound, self._deviation
        ahead, behind = (above, below) if sign > 0 else (below, above)
        if deviation is None or (self.promise.is_bounded and 2 * deviation**2 >= behind * ahead):
            return BettingTest(sign, bound, level, ahead, behind)
        if deviation:
            return CatoniTest(sign, bound, level, ahead, deviation)
        return OneSidedTest(sign, bound, level, ahead)

    def _set_goals(self) -> None:
        """One value on a promise with two sides stands for the same distance on both."""
        least, most = map(self._less_origin, self.promise.bounds)
        values = map(self._less_origin, values_to_catch(self.promise))
        gaps = [max(value - most, least - value) for value in values]
        for side in self._sides:
            side.goal = min(gaps[-1] if side.sign > 0 else gaps[0], side.room_ahead)

    def _less_origin(self, value: Any) -> float:
        """With no rounding until the two are subtracted."""
        if not self._origin or isinstance(value, float | np.floating):
            return float(value) - self._origin
        exact = int(value) if isinstance(value, numbers.Integral | np.bool_) else value
        return float(Fraction(exact) - Fraction(self._origin))

    def _all_less_origin(self, outcomes: Outcomes, as_floats: FloatArray) -> FloatArray:
        if not isinstance(outcomes, list) and (outcomes.dtype.kind == "f" or abs(self._origin) < 2**52):
            return as_floats - self._origin
        values = np.array([self._less_origin(as_number(outcome)) for outcome in outcomes])
        # A large integer may be out of range although its float is not.
        for place in (values.argmin(), values.argmax()):
            if not self._low <= values[place] <= self._high and np.asarray(outcomes[place]).dtype.kind != "f":
                refute_out_of_range(outcomes[place], *self.promise.range)
        return values

    def sample(self, rng: np.random.Generator, size: int) -> _MeanSample:
        outcomes = draw_outcomes(self.promise.draw, rng, size, self.promise.batch)
        values = as_numbers(outcomes)
        lowest, highest = float(values.min()), float(values.max())
        require_in_range(lowest, self.promise)
        require_in_range(highest, self.promise)
        if self._origin:
            values = self._all_less_origin(outcomes, values).clip(self._low, self._high)
            lowest, highest = float(values.min()), float(values.max())
        moments = Moments.of(values, lowest, highest)
        clipped_sums = [side.clip_and_sum(values, moments) for side in self._sides]
        return _MeanSample(moments, clipped_sums, values[:256].copy())

    def add(self, sample: _MeanSample) -> None:
        moments = sample.moments
        self._seen = self._seen.merge(moments)
        for side, clipped_sum in zip(self._sides, sample.clipped_sums, strict=True):
            side.seen = self._seen
            side.clipped_sum += clipped_sum
        if len(self._first_draws) < _DRAWS_PICTURED:
            self._first_draws += sample.first_draws.tolist()
        if self._deviation and moments.runs > 1:
            # A bet on the sample's variance, which is never negative and has the true variance as its mean.
            ratio = min(math.sqrt(moments.scatter / (moments.runs - 1)) / self._deviation, 1e100)
            self._log_wealth_on_variance += np.log1p(_STAKES_ON_VARIANCE * (ratio**2 - 1))

    def look(self) -> bool:
        for side in self._sides:
            if side.refutes():
                self._refute(side)
        if self._deviation is not None and self._is_too_spread():
            seen, limit = format_apart(self._seen.deviation, self._deviation)
            refute_deviation(
                f"a deviation of at most {limit}", f"a deviation of {seen} in {self.done:,} draws"
            )
        return all(side.rules_out_goal() for side in self._sides)

    def _is_too_spread(self) -> bool:
        if not self._deviation:
            return self._seen.lowest < self._seen.highest
        needed = math.log(len(_STAKES_ON_VARIANCE) / (_DEVIATION_SHARE * self.level))
        return bool(self._log_wealth_on_variance.max() >= needed)

    def _refute(self, side: OneSidedTest) -> NoReturn:
        mean, origin = self._seen.mean, self._origin
        bounds = [it if abs(it) < math.inf else None for it in self.promise.bounds]
        promised = [None if it is None else float(it) for it in bounds]
        if origin:  # floats would show the bound and the mean alike
            expected = describe_bounds(*(None if it is None else str(it) for it in bounds))
            got = f"{abs(mean - side.bound):.3g} {_name(side)} that"
        else:
            expected, got = describe_bounds(*promised), f"of {format_apart(mean, side.bound)[0]}"
        raise BrokenPromise(
            out_of_bounds("mean", is_too_high=side.sign > 0),
            f"a mean of {expected}",
            f"a mean {got} in {self.done:,} draws",
            of="mean",
            draws=self.done,
            seen=origin + mean,
            interval=sorted(origin + (side.bound + side.sign * it) for it in side.interval()),
            promised=promised,
            deviation=self._seen.deviation,
            histogram=histogram(origin + np.array(self._first_draws)),
        )

    def power(self) -> list[Power]:
        return [self._power(side) for side in self._sides]

    def _power(self, side: OneSidedTest) -> Power:
        power: dict[str, Any] = {"of": "mean", "side": _name(side), "promised": self._origin + side.bound}
        if (gap := side.goal or side.gap_caught()) is None:
            return power
        power |= {"catches": self._mean_at(side, gap), "bluntness": side.bluntness(gap)}
        if not side.goal and (estimate := side.gap_caught_at_spread_seen()) < gap / 2:
            power["at_spread_seen"] = self._mean_at(side, estimate)
        if isinstance(side, CatoniTest) and self._seen.deviation > 1.5 * side.deviation:
            power["deviations"] = [side.deviation, self._seen.deviation]
        return power

    def _mean_at(self, side: OneSidedTest, gap: float) -> float:
        """The mean that is this far past the side's bound, never rounded toward the bound."""
        mean = self._origin + (side.bound + side.sign * gap)
        return math.nextafter(mean, side.sign * math.inf) if self._origin and gap else mean


def _name(side: OneSidedTest) -> str:
    return "above" if side.sign > 0 else "below"


def _choose_origin(promise: Mean) -> float:
    bound = float(min(promise.bounds, key=abs))
    low, high = promise.range
    spread = float(high) - float(low) if promise.is_bounded else math.inf
    spread = min(spread, float(promise.deviation or math.inf))
    return bound if math.isfinite(bound) and abs(bound) > _FAR_FROM_ZERO * spread else 0.0
