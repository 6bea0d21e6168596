"""Tests of "the mean excess is at most 0" that are valid at every sample size, and their power.

Method: with a range, testing by betting, and Hoeffding's bound at the last look. With a deviation, Catoni's
test. Both need only sums, so a batch costs little more than its draws.

Limits: the draws must be independent, and the range or the deviation must be as promised.
References: Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting"; Catoni,
"Challenging the empirical mean and empirical variance". docs/methods/chance-methods.md has the argument.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmacheck.engine.chance.binomial import MISS, boundary, divergence
from lemmacheck.engine.chance.outcomes import Floats
from lemmacheck.engine.chance.promises import MOST_RUNS
from lemmacheck.engine.chance.sampling import least_runs, refuse_catches

# For every u, exp(clip(u, −CLIP, CLIP)) ≤ 1 + u + CURVE u².
CLIP, CURVE = 0.5365, 0.603
_MOST_LOOKS = 200


class Moments(NamedTuple):
    runs: int = 0
    mean: float = 0.0
    scatter: float = 0.0  # the sum of the squared distances from the mean
    lowest: float = math.inf
    highest: float = -math.inf

    @classmethod
    def of(cls, values: Floats, lowest: float, highest: float) -> "Moments":
        # Far from 0, the squares would lose the spread to rounding.
        origin = lowest if abs(lowest) > 100 * (highest - lowest) else 0.0
        shifted = values - origin if origin else values
        # In parts too short for BLAS to use threads, whose number would change the last digits.
        parts = (shifted[start : start + 8192] for start in range(0, len(values), 8192))
        total, squares = float(np.einsum("i->", shifted)), float(sum(part.dot(part) for part in parts))
        mean = total / len(values)
        return cls(len(values), origin + mean, max(squares - total * mean, 0.0), lowest, highest)

    def joined(self, other: "Moments") -> "Moments":
        if not self.runs:
            return other
        runs, step = self.runs + other.runs, other.mean - self.mean
        scatter = self.scatter + other.scatter + step * step * self.runs * other.runs / runs
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return Moments(runs, self.mean + step * other.runs / runs, scatter, lowest, highest)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.scatter / self.runs)


@dataclass
class Side:
    sign: int  # 1 for at_most, and -1 for at_least
    bound: float
    level: float

    def __post_init__(self) -> None:
        self.goal = 0.0  # the excess that `catches` asks for
        self.runs = 0

    def excess(self, moments: Moments) -> float:
        return self.sign * (moments.mean - self.bound)

    def has_any_excess(self, moments: Moments) -> bool:
        return moments.highest > self.bound if self.sign > 0 else moments.lowest < self.bound


@dataclass
class BoundedSide(Side):
    """Half of the level goes to bets, which gain from a small variance, and half to Hoeffding's bound."""

    behind: float  # the excess lies from −behind to ahead
    ahead: float

    def runs_needed(self) -> int:
        return least_runs(lambda runs: self._catches(runs, self.goal, MISS / 2))

    def plan(self, runs: int) -> None:
        self.runs = runs
        narrowest = min(self.behind or self.ahead, self.ahead) / (self.behind + self.ahead)
        most_halvings = min(math.log2(math.sqrt(runs) / narrowest), 200)
        self._stakes = 1 / (1 + 2 ** np.arange(-8, most_halvings + 1, 0.5))

    def clipped_sum(self, values: Floats, moments: Moments) -> float:
        return 0.0

    def _log_wealth(self, moments: Moments, sign: int, gain: float, most_loss: float) -> float:
        """A lower bound for a gambler who spreads 1 over the stakes, and bets on high draws if sign is 1.

        Each draw multiplies her wealth by the factor of the mean gain, and by some 1 + z. The z sum to 0,
        and ln(1 + z) ≥ z − curve × z², where the least z gives the curve.
        """
        if gain <= 0:
            return 0.0
        if most_loss <= 0:
            return math.inf
        drop = moments.mean - moments.lowest if sign > 0 else moments.highest - moments.mean
        scales = self._stakes / (most_loss + self._stakes * gain)
        worst = np.maximum(scales * min(drop, most_loss + gain), 1e-4)
        curves = (-np.log1p(-np.minimum(worst, 1 - 1e-16)) - worst) / worst**2
        logs = (
            moments.runs * np.log1p(self._stakes * (gain / most_loss)) - curves * scales**2 * moments.scatter
        )
        return float(np.logaddexp.reduce(logs)) - math.log(len(logs))

    def _divergence(self, excess: float, mean_excess: float) -> float:
        width = self.behind + self.ahead
        seen = min(max((excess + self.behind) / width, 0), 1)
        return float(divergence(seen, min((mean_excess + self.behind) / width, 1)))

    def _hoeffding_needs(self, is_last: bool) -> float:
        return math.log(1 / (0.45 * self.level if is_last else 0.05 * self.level / _MOST_LOOKS))

    def _is_above(self, moments: Moments, mean_excess: float) -> bool:
        excess = self.excess(moments)
        return excess > mean_excess and (
            moments.runs * self._divergence(excess, mean_excess)
            >= self._hoeffding_needs(moments.runs == self.runs)
            or self._log_wealth(moments, self.sign, excess - mean_excess, self.behind + mean_excess)
            >= math.log(2 / self.level)
        )

    def _is_below(self, moments: Moments, mean_excess: float, level: float) -> bool:
        gain = mean_excess - self.excess(moments)
        wealth = self._log_wealth(moments, -self.sign, gain, self.ahead - mean_excess)
        return wealth >= math.log(1 / level)

    def refutes(self, moments: Moments, clipped: float) -> bool:
        if not self.behind:
            return self.has_any_excess(moments)
        # No test refutes within two standard errors, and most looks end here.
        return self.excess(moments) * moments.runs > 2 * moments.scatter**0.5 and self._is_above(moments, 0)

    def rules_out_goal(self, moments: Moments, clipped: float) -> bool:
        return bool(self.goal) and self._is_below(moments, self.goal, MISS / 2)

    def interval(self, moments: Moments, clipped: float) -> tuple[float, float]:
        excess = self.excess(moments)
        low = boundary(lambda it: self._is_above(moments, it), excess, 0)
        return low, boundary(lambda it: self._is_below(moments, it, self.level), excess, self.ahead)

    def _threshold(self, runs: int) -> float | None:
        """The least mean excess seen that Hoeffding's bound refutes at the last look."""

        def refutes(excess: float) -> bool:
            return runs * self._divergence(excess, 0) >= self._hoeffding_needs(is_last=True)

        return boundary(refutes, 0, self.ahead) if refutes(self.ahead) else None

    def _catches(self, runs: int, gap: float, miss: float) -> bool:
        def is_reached(excess: float) -> bool:
            return runs * self._divergence(excess, gap) >= math.log(1 / miss)

        if not is_reached(-self.behind):
            return False
        reached = boundary(is_reached, gap, -self.behind)
        return reached >= 0 and runs * self._divergence(reached, 0) >= self._hoeffding_needs(is_last=True)

    def gap_caught(self) -> float | None:
        """Whatever the distribution."""
        if (threshold := self._threshold(self.runs)) is None:
            return None
        needed = math.log(1 / MISS) / self.runs
        return boundary(lambda gap: self._divergence(threshold, gap) >= needed, threshold, self.ahead)

    def shift_caught(self, moments: Moments) -> float:
        """An estimate, for draws that are spread as these were."""

        def refutes(excess: float) -> bool:
            return self._log_wealth(moments, self.sign, excess, self.behind) >= math.log(2 / self.level)

        threshold = boundary(refutes, 0, self.ahead, steps=30)
        return threshold + math.sqrt(2 * math.log(1 / MISS) / moments.runs) * moments.deviation

    def bluntness(self, gap: float) -> float:
        return gap / self.ahead


@dataclass
class ClippedSide(Side):
    """Catoni's test, with clipping as its influence function."""

    deviation: float
    ahead: float

    def _drift(self, stake: float, gap: float) -> float:
        """Bounds ln E exp(−clip(stake × excess)) if the mean excess is `gap` or more."""
        shift = min(stake * gap, 1 / (2 * CURVE))
        return math.log1p(-shift + CURVE * (shift**2 + (stake * self.deviation) ** 2))

    def _stake_for(self, gap: float) -> float:
        return gap / (2 * CURVE * (2 * self.deviation**2 + gap**2))

    def _runs_to_catch(self, gap: float) -> float:
        stake = self._stake_for(gap)
        return math.log(1 / (MISS * self.level)) / -(self._drift(stake, gap) + self._drift(stake, 0))

    def runs_needed(self) -> int:
        if not self.deviation:
            return 1
        if self.goal < 1e-7 * self.deviation or self._runs_to_catch(self.goal) > MOST_RUNS:
            refuse_catches()
        return math.ceil(self._runs_to_catch(self.goal))

    def plan(self, runs: int) -> None:
        self.runs = runs
        if self.deviation:
            self._stake = self._stake_for(self.goal or self.gap_caught() or 4 * self.deviation)

    def clipped_sum(self, values: Floats, moments: Moments) -> float:
        if not self.deviation:
            return 0.0
        reach = CLIP / self._stake
        if self.bound - reach <= moments.lowest and moments.highest <= self.bound + reach:
            return self._stake * moments.runs * self.excess(moments)
        return self._stake * self.sign * float(np.clip(values - self.bound, -reach, reach).sum())

    def refutes(self, moments: Moments, clipped: float) -> bool:
        if not self.deviation:
            return self.has_any_excess(moments)
        return clipped - moments.runs * self._drift(self._stake, 0) >= math.log(1 / self.level)

    def _is_below(self, runs: int, clipped: float, gap: float, level: float) -> bool:
        return -clipped - runs * self._drift(self._stake, gap) >= math.log(1 / level)

    def rules_out_goal(self, moments: Moments, clipped: float) -> bool:
        if not (self.goal and self.deviation):
            return False
        return self._is_below(moments.runs, clipped, self.goal, MISS)

    def interval(self, moments: Moments, clipped: float) -> tuple[float, float]:
        """By the bounds of `_drift`, where they say more than Chebyshev's inequality."""
        excess, reach = self.excess(moments), self.deviation / math.sqrt(moments.runs * self.level)
        if not self.deviation:
            return excess, excess
        runs, needed, farthest = moments.runs, math.log(1 / self.level), 1 / self._stake

        def is_above(gap: float) -> bool:
            return clipped - runs * self._drift(self._stake, -gap) >= needed

        low, high = max(boundary(is_above, farthest, 0), excess - reach), min(excess + reach, self.ahead)
        if self._is_below(runs, clipped, farthest, self.level):
            high = min(
                high, boundary(lambda gap: self._is_below(runs, clipped, gap, self.level), 0, farthest)
            )
        return low, high

    def gap_caught(self) -> float | None:
        if not self.deviation:
            return 0.0
        farthest = min(100 * self.deviation, self.ahead)
        if self._runs_to_catch(farthest) > self.runs:
            return None
        return boundary(lambda gap: self._runs_to_catch(gap) <= self.runs, 1e-7 * self.deviation, farthest)

    def shift_caught(self, moments: Moments) -> float:
        return math.inf

    def bluntness(self, gap: float) -> float:
        return gap / (gap + self.deviation) if gap else 0.0
