"""The test of `Trials`: the exact binomial test, with a tenth of its level spent on earlier looks."""

import zlib
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
from scipy.special import betainc, betaincc

from lemmacheck.engine.chance import binomial
from lemmacheck.engine.chance.outcomes import as_events, drawn
from lemmacheck.engine.chance.promises import Trials, values_to_catch
from lemmacheck.engine.chance.sampling import LAST_LOOK, BrokenPromise, Power, Test, given_runs, least_runs
from lemmacheck.engine.chance.wording import between

_MOST_LOOKS = 200


class RateTest(Test[Trials]):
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
        self._early_level = (1 - LAST_LOOK) * side_level / min(self.runs, _MOST_LOOKS)
        self._too_many = binomial.too_many(self.runs, self.most, self._last_level)
        self._too_few = binomial.too_few(self.runs, self.least, self._last_level)

    def sample(self, rng: np.random.Generator, size: int) -> tuple[int, int]:
        events = as_events(drawn(self.promise.fails, rng, size, self.promise.batch))
        return int(np.count_nonzero(events)), zlib.crc32(events[:4096].tobytes())

    def add(self, sample: tuple[int, int]) -> None:
        self.failures += sample[0]

    def is_passed(self) -> bool:
        failures, successes = self.failures, self.done - self.failures
        most_failures = self.runs - successes
        if failures >= self._too_many or (
            failures > self.most * self.done
            and betainc(failures, successes + 1, self.most) <= self._early_level
        ):
            self._refute("it happens too often" if self.least else "it fails too often")
        if most_failures <= self._too_few or (
            failures < self.least * self.done
            and betaincc(failures + 1, successes, self.least) <= self._early_level
        ):
            self._refute("it happens too rarely")
        return self._too_few < failures and most_failures < self._too_many

    def _refute(self, message: str) -> NoReturn:
        noun = "a rate" if self.least else "a failure rate"
        raise BrokenPromise(
            message,
            f"{noun} of {between(self.least or None, self.most if self.most < 1 else None)}",
            f"{self.failures:,} {'times' if self.least else 'failures'} in {self.done:,} trials",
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
            sides.append(_power(self.most, caught, 1))
        if self.least > 0:
            caught = binomial.rate_caught_below(self.runs, self.least, self._last_level)
            sides.append(_power(self.least, caught, 0))
        return sides

    def findings(self) -> dict[str, Any]:
        return {"trials": self.done, "failures": self.failures, "promised": [self.least, self.most]}


def _power(promised: float, caught: float | None, end: int) -> Power:
    power: Power = {"of": "rate", "side": "above" if end else "below", "promised": promised}
    if caught is None:
        return power
    return power | {"catches": caught, "bluntness": (caught - promised) / (end - promised)}


@lru_cache(1024)
def _runs_to_catch(rates: tuple[float, ...], least: float, most: float, level: float) -> int:
    def catches(runs: int, rate: float) -> bool:
        if rate > most:
            count = binomial.too_many(runs, most, level)
            return count <= runs and betainc(count, runs - count + 1, rate) >= 1 - binomial.MISS
        count = binomial.too_few(runs, least, level)
        return count >= 0 and betaincc(count + 1, runs - count, rate) >= 1 - binomial.MISS

    return least_runs(lambda runs: all(catches(runs, rate) for rate in rates))
