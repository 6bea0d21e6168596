"""The test of `Trials`: the exact binomial test, with a tenth of its level spent on earlier looks.

It stops as soon as the runs that are left cannot change the result of the last look.
"""

import zlib
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from lemmacheck.engine.chance.outcomes import as_events, draw_outcomes
from lemmacheck.engine.chance.promises import Trials, values_to_catch
from lemmacheck.engine.chance.refutations import BrokenPromise, out_of_bounds
from lemmacheck.engine.chance.statistical import binomial
from lemmacheck.engine.chance.statistical.binomial import lower_tail, upper_tail
from lemmacheck.engine.chance.statistical.sequential import (
    LAST_LOOK,
    MISS,
    MOST_LOOKS,
    SequentialTest,
    given_runs,
    least_runs,
)
from lemmacheck.engine.chance.wording import Power, describe_bounds


class RateTest(SequentialTest[Trials]):
    def __init__(self, promise: Trials, level: float) -> None:
        super().__init__(promise, level)
        self.least, self.most = map(float, promise.bounds)
        self.failures = 0
        side_level = level / 2 if self.least > 0 and self.most < 1 else level
        self._last_level = LAST_LOOK * side_level
        if rates := tuple(map(float, values_to_catch(promise))):
            self.runs = _runs_to_catch(rates, self.least, self.most, self._last_level)
        else:
            self.runs = given_runs(promise)
        self._early_level = (1 - LAST_LOOK) * side_level / min(self.runs, MOST_LOOKS)
        self._too_many = binomial.too_many(self.runs, self.most, self._last_level)
        self._too_few = binomial.too_few(self.runs, self.least, self._last_level)

    def sample(self, rng: np.random.Generator, size: int) -> tuple[int, int]:
        """The number of failures, and a digest of their order."""
        events = as_events(draw_outcomes(self.promise.fails, rng, size, self.promise.batch))
        return int(np.count_nonzero(events)), zlib.crc32(events[:4096].tobytes())

    def add(self, sample: tuple[int, int]) -> None:
        self.failures += sample[0]

    def look(self) -> bool:
        failures, done = self.failures, self.done
        most_by_the_end = failures + self.runs - done
        is_high = failures > self.most * done and upper_tail(failures, done, self.most) <= self._early_level
        if is_high or failures >= self._too_many:
            self._refute(is_too_high=True)
        is_low = failures < self.least * done and lower_tail(failures, done, self.least) <= self._early_level
        if is_low or most_by_the_end <= self._too_few:
            self._refute(is_too_high=False)
        return self._too_few < failures and most_by_the_end < self._too_many

    def _refute(self, *, is_too_high: bool) -> NoReturn:
        rate, times = ("a rate", "times") if self.least else ("a failure rate", "failures")
        raise BrokenPromise(
            out_of_bounds("rate", is_too_high, has_lower_bound=self.least > 0),
            f"{rate} of {describe_bounds(self.least or None, self.most if self.most < 1 else None)}",
            f"{self.failures:,} {times} in {self.done:,} trials",
            of="rate",
            draws=self.done,
            seen=self.failures / self.done,
            interval=binomial.rate_interval(self.failures, self.done, self._last_level),
            promised=[self.least, self.most],
        )

    def power(self) -> list[Power]:
        sides = []
        if self.most < 1:
            caught = binomial.rate_caught_above(self.runs, self.most, self._last_level)
            sides.append(_power("above", self.most, caught, worst=1))
        if self.least > 0:
            caught = binomial.rate_caught_below(self.runs, self.least, self._last_level)
            sides.append(_power("below", self.least, caught, worst=0))
        return sides

    def findings(self) -> dict[str, Any]:
        return {"trials": self.done, "failures": self.failures, "promised": [self.least, self.most]}


def _power(side: str, promised: float, caught: float | None, worst: float) -> Power:
    power = {"of": "rate", "side": side, "promised": promised}
    if caught is None:
        return power
    return power | {"catches": caught, "bluntness": (caught - promised) / (worst - promised)}


@lru_cache(1024)
def _runs_to_catch(rates: tuple[float, ...], least: float, most: float, level: float) -> int:
    def catches(runs: int, rate: float) -> bool:
        if rate > most:
            count = binomial.too_many(runs, most, level)
            return count <= runs and upper_tail(count, runs, rate) >= 1 - MISS
        count = binomial.too_few(runs, least, level)
        return count >= 0 and lower_tail(count, runs, rate) >= 1 - MISS

    return least_runs(lambda runs: all(catches(runs, rate) for rate in rates))
