"""One-sided tests of a mean that are valid at every sample size, and their power.

A draw's excess is how far it lies beyond the promised bound. Each class tests "the mean excess is at most 0".

Method. With a range: testing by betting, and Hoeffding's bound. A gambler bets that the excess is positive.
If the promise is kept, her wealth is a supermartingale, and by Ville's inequality it ever reaches 1/level
with probability at most `level`. With a deviation: Catoni's test, which bounds a sum of clipped draws in the
same way. Both need only sums, so a batch costs little more than its draws.

Limits. The draws must be independent, and the range or the deviation must be as promised.

References. Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting"; Catoni,
"Challenging the empirical mean and empirical variance". docs/methods/chance-methods.md has the argument.
"""

import math
from typing import NamedTuple

import numpy as np

from lemmacheck.engine.chance.outcomes import FloatArray
from lemmacheck.engine.chance.promises import MOST_RUNS
from lemmacheck.engine.chance.statistical.binomial import divergence, find_boundary
from lemmacheck.engine.chance.statistical.sequential import MISS, MOST_LOOKS, least_runs, refuse_catches

# For every u, exp(clip(u, −CLIP, CLIP)) ≤ 1 + u + CURVE u².
CLIP, CURVE = 0.5365, 0.603


class Moments(NamedTuple):
    """What the tests keep of some draws."""

    runs: int = 0
    mean: float = 0.0
    scatter: float = 0.0  # the sum of the squared distances from the mean
    lowest: float = math.inf
    highest: float = -math.inf

    @classmethod
    def of(cls, values: FloatArray, lowest: float, highest: float) -> "Moments":
        # Far from 0, the squares would lose the spread to rounding.
        origin = lowest if abs(lowest) > 100 * (highest - lowest) else 0.0
        shifted = values - origin if origin else values
        # In parts too short for BLAS to use threads, whose number would change the last digits.
        parts = (shifted[start : start + 8192] for start in range(0, len(values), 8192))
        total, squares = float(np.einsum("i->", shifted)), float(sum(part.dot(part) for part in parts))
        mean = total / len(values)
        return cls(len(values), origin + mean, max(squares - total * mean, 0.0), lowest, highest)

    def merge(self, other: "Moments") -> "Moments":
        if not self.runs:
            return other
        runs, step = self.runs + other.runs, other.mean - self.mean
        scatter = self.scatter + other.scatter + step * step * self.runs * other.runs / runs
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return Moments(runs, self.mean + step * other.runs / runs, scatter, lowest, highest)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.scatter / self.runs)


class OneSidedTest:
    """The test of one bound. This base class is for a deviation of 0, where any excess at all refutes."""

    def __init__(self, sign: int, bound: float, level: float, room_ahead: float) -> None:
        self.sign = sign  # 1 for at_most, and -1 for at_least
        self.bound, self.level = bound, level
        self.room_ahead = room_ahead  # the largest excess that a draw can have
        self.goal = 0.0  # the mean excess that `catches` asks for
        self.runs = 0
        # Of the draws so far:
        self.seen = Moments()
        self.clipped_sum = 0.0

    @property
    def excess(self) -> float:
        return self.sign * (self.seen.mean - self.bound)

    def runs_for_goal(self) -> int:
        return 1

    def plan(self, runs: int) -> None:
        self.runs = runs

    def clip_and_sum(self, values: FloatArray, moments: Moments) -> float:
        """What these draws add to `clipped_sum`."""
        return 0.0

    def refutes(self) -> bool:
        return self.seen.highest > self.bound if self.sign > 0 else self.seen.lowest < self.bound

    def rules_out_goal(self) -> bool:
        """Whether the mean excess is clearly under the goal, so that more runs are not needed."""
        return False

    def interval(self) -> tuple[float, float]:
        """A confidence interval for the mean excess, once the test has refuted."""
        return self.excess, self.excess

    def gap_caught(self) -> float | None:
        """The least mean excess that the planned runs catch 99 times in 100, whatever the distribution."""
        return 0.0

    def gap_caught_at_spread_seen(self) -> float:
        """An estimate of the same, for draws that are spread as these were."""
        return math.inf

    def bluntness(self, gap: float) -> float:
        """The gap on a scale from 0, where any fault is caught, to 1, where only the worst is."""
        return 1.0 if gap else 0.0


class BettingTest(OneSidedTest):
    """Half of the level goes to bets, which gain from a small variance, and half to Hoeffding's bound."""

    def __init__(self, sign: int, bound: float, level: float, room_ahead: float, room_behind: float) -> None:
        super().__init__(sign, bound, level, room_ahead)
        self.room_behind = room_behind  # the excess lies from −room_behind to room_ahead

    def runs_for_goal(self) -> int:
        # The early stop may miss the goal too, so each gets half.
        return least_runs(lambda runs: self._hoeffding_catches(runs, self.goal, MISS / 2))

    def plan(self, runs: int) -> None:
        """The stakes are shares of the gambler's wealth, from nearly all down to the least that can pay."""
        super().plan(runs)
        ahead, behind = self.room_ahead, self.room_behind
        narrowest = min(behind or ahead, ahead) / (behind + ahead)
        most_halvings = min(math.log2(math.sqrt(runs) / narrowest), 200)
        self.stakes = 1 / (1 + 2 ** np.arange(-8, most_halvings + 1, 0.5))

    def refutes(self) -> bool:
        if not self.room_behind:  # no draw can make up for an excess
            return super().refutes()
        # No test refutes within two standard errors, and most looks end here.
        return self.excess * self.seen.runs > 2 * self.seen.scatter**0.5 and self._is_above(0)

    def rules_out_goal(self) -> bool:
        return bool(self.goal) and self._is_below(self.goal, MISS / 2)

    def interval(self) -> tuple[float, float]:
        low = find_boundary(self._is_above, self.excess, 0)
        return low, find_boundary(lambda it: self._is_below(it, self.level), self.excess, self.room_ahead)

    def gap_caught(self) -> float | None:
        def is_refuted(excess_seen: float) -> bool:
            return self.runs * self._divergence(excess_seen, 0) >= self._hoeffding_threshold(is_last=True)

        if not is_refuted(self.room_ahead):
            return None
        least = find_boundary(is_refuted, 0, self.room_ahead)
        needed = math.log(1 / MISS) / self.runs
        return find_boundary(lambda gap: self._divergence(least, gap) >= needed, least, self.room_ahead)

    def gap_caught_at_spread_seen(self) -> float:
        def is_refuted(excess_seen: float) -> bool:
            return self.log_wealth(self.sign, excess_seen, self.room_behind) >= math.log(2 / self.level)

        least = find_boundary(is_refuted, 0, self.room_ahead, steps=30)
        return least + math.sqrt(2 * math.log(1 / MISS) / self.seen.runs) * self.seen.deviation

    def bluntness(self, gap: float) -> float:
        return gap / self.room_ahead

    def _is_above(self, mean_excess: float) -> bool:
        """Whether the draws show that the true mean excess is above this one."""
        if (gain := self.excess - mean_excess) <= 0:
            return False
        needed = self._hoeffding_threshold(is_last=self.seen.runs == self.runs)
        if self.seen.runs * self._divergence(self.excess, mean_excess) >= needed:
            return True
        return self.log_wealth(self.sign, gain, self.room_behind + mean_excess) >= math.log(2 / self.level)

    def _is_below(self, mean_excess: float, level: float) -> bool:
        wealth = self.log_wealth(-self.sign, mean_excess - self.excess, self.room_ahead - mean_excess)
        return wealth >= math.log(1 / level)

    def log_wealth(self, sign: int, mean_gain: float, most_loss: float) -> float:
        """A lower bound for a gambler who spreads 1 over the stakes, and bets on high draws if sign is 1.

        Each draw multiplies her wealth by the factor of the mean gain, and by some 1 + z. The z sum to 0,
        and ln(1 + z) ≥ z − curve × z², where the least z gives the curve.
        """
        if mean_gain <= 0:
            return 0.0
        if most_loss <= 0:
            return math.inf
        seen = self.seen
        worst_drop = seen.mean - seen.lowest if sign > 0 else seen.highest - seen.mean
        scales = self.stakes / (most_loss + self.stakes * mean_gain)
        worst_z = np.maximum(scales * min(worst_drop, most_loss + mean_gain), 1e-4)
        curves = (-np.log1p(-np.minimum(worst_z, 1 - 1e-16)) - worst_z) / worst_z**2
        logs = seen.runs * np.log1p(self.stakes * (mean_gain / most_loss)) - curves * scales**2 * seen.scatter
        return float(np.logaddexp.reduce(logs)) - math.log(len(logs))

    # Hoeffding's bound: a mean of `runs` draws strays this far with probability exp(−runs × divergence).

    def _divergence(self, excess_seen: float, mean_excess: float) -> float:
        width = self.room_behind + self.room_ahead
        seen = min(max((excess_seen + self.room_behind) / width, 0), 1)
        return float(divergence(seen, min((mean_excess + self.room_behind) / width, 1)))

    def _hoeffding_threshold(self, *, is_last: bool) -> float:
        return math.log(1 / (0.45 * self.level if is_last else 0.05 * self.level / MOST_LOOKS))

    def _hoeffding_catches(self, runs: int, gap: float, miss: float) -> bool:
        def is_surely_reached(excess_seen: float) -> bool:
            return runs * self._divergence(excess_seen, gap) >= math.log(1 / miss)

        if not is_surely_reached(-self.room_behind):
            return False
        reached = find_boundary(is_surely_reached, gap, -self.room_behind)
        return reached >= 0 and runs * self._divergence(reached, 0) >= self._hoeffding_threshold(is_last=True)


class CatoniTest(OneSidedTest):
    """It sums clip(stake × excess), which a rare, huge draw cannot move far."""

    def __init__(self, sign: int, bound: float, level: float, room_ahead: float, deviation: float) -> None:
        super().__init__(sign, bound, level, room_ahead)
        self.deviation = deviation

    def runs_for_goal(self) -> int:
        if self.goal < 1e-7 * self.deviation or self._runs_to_catch(self.goal) > MOST_RUNS:
            refuse_catches()
        return math.ceil(self._runs_to_catch(self.goal))

    def plan(self, runs: int) -> None:
        super().plan(runs)
        self._stake = self._best_stake(self.goal or self.gap_caught() or 4 * self.deviation)

    def clip_and_sum(self, values: FloatArray, moments: Moments) -> float:
        reach = CLIP / self._stake
        if self.bound - reach <= moments.lowest and moments.highest <= self.bound + reach:
            return self._stake * moments.runs * (self.sign * (moments.mean - self.bound))
        return self._stake * self.sign * float(np.clip(values - self.bound, -reach, reach).sum())

    def refutes(self) -> bool:
        return self._is_above(0)

    def rules_out_goal(self) -> bool:
        return bool(self.goal) and self._is_below(self.goal, MISS)

    def interval(self) -> tuple[float, float]:
        """Chebyshev's interval, narrowed where the clipped sum says more."""
        reach, farthest = self.deviation / math.sqrt(self.seen.runs * self.level), 1 / self._stake
        low = max(find_boundary(self._is_above, farthest, 0), self.excess - reach)
        high = min(self.excess + reach, self.room_ahead)
        if self._is_below(farthest, self.level):
            high = min(high, find_boundary(lambda it: self._is_below(it, self.level), 0, farthest))
        return low, high

    def gap_caught(self) -> float | None:
        def is_caught(gap: float) -> bool:
            return self._runs_to_catch(gap) <= self.runs

        farthest = min(100 * self.deviation, self.room_ahead)
        return find_boundary(is_caught, 1e-7 * self.deviation, farthest) if is_caught(farthest) else None

    def bluntness(self, gap: float) -> float:
        return gap / (gap + self.deviation)

    def _is_above(self, mean_excess: float) -> bool:
        drift = self.seen.runs * self._drift(self._stake, -mean_excess)
        return self.clipped_sum - drift >= math.log(1 / self.level)

    def _is_below(self, mean_excess: float, level: float) -> bool:
        drift = self.seen.runs * self._drift(self._stake, mean_excess)
        return -self.clipped_sum - drift >= math.log(1 / level)

    def _drift(self, stake: float, gap: float) -> float:
        """Bounds ln E exp(−clip(stake × excess)) if the mean excess is `gap` or more."""
        shift = min(stake * gap, 1 / (2 * CURVE))
        return math.log1p(-shift + CURVE * (shift**2 + (stake * self.deviation) ** 2))

    def _best_stake(self, gap: float) -> float:
        return gap / (2 * CURVE * (2 * self.deviation**2 + gap**2))

    def _runs_to_catch(self, gap: float) -> float:
        stake = self._best_stake(gap)
        return math.log(1 / (MISS * self.level)) / -(self._drift(stake, gap) + self._drift(stake, 0))
