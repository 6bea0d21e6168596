"""The test of `Distribution`: goodness of fit, valid at any number of runs.

Method: the draws are counted in cells. The level is divided among exact binomial tests of each cell and each
tail, the two extreme draws, and a Chernoff bound on the deviance (the G statistic) of all cells together.

Limits: a difference within one cell is not seen, except on integers, which `fine_structure.py` tests.
Reference: Mitzenmacher and Upfal, "Probability and Computing", on the Poisson approximation.
docs/methods/chance-methods.md has the argument.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import numpy as np
from scipy.special import gammaln, kl_div, logsumexp, xlogy

from lemmacheck.engine.chance import binomial
from lemmacheck.engine.chance.cells import CellCounts, ListedCells, QuantileCells
from lemmacheck.engine.chance.fine_structure import FineStructure
from lemmacheck.engine.chance.outcomes import Counts, Floats, drawn, require_outcomes
from lemmacheck.engine.chance.promises import Distribution
from lemmacheck.engine.chance.sampling import LAST_LOOK, BrokenPromise, Power, Test, given_runs
from lemmacheck.engine.chance.wording import MOST_BARS, MOST_ROWS, apart
from lemmacheck.engine.exceptions import Refutation

_MOST_DEVIANCE = 40  # of one cell, so that its moment generating function is a finite sum
_LARGE_MEAN = 10_000
_TILTS = 1 / (1 + 2 ** np.arange(-4, 10, 0.5))
_CELLS, _DEVIANCE, _TAILS, _EXTREMES = 0.3, 0.35, 0.3, 0.05  # their shares of the level
_FINE_STRUCTURE = 0.05  # taken from the deviance's, where it is tested


class FitTest(Test[Distribution]):
    def __init__(self, promise: Distribution, level: float) -> None:
        super().__init__(promise, level)
        self.runs = given_runs(promise)
        is_listed = isinstance(promise.equals, Mapping)
        self.cells = ListedCells(promise.equals) if is_listed else QuantileCells(promise.equals, self.runs)
        self.shares = self.cells.shares
        self.counted = CellCounts(np.zeros(len(self.shares), np.int64))
        self._fine = None
        if isinstance(self.cells, QuantileCells) and self.cells.hides_integers:
            self._fine = FineStructure(promise.equals, 2 * self.cells.spread)

    def sample(self, rng: np.random.Generator, size: int) -> CellCounts:
        draw, batch = self.promise.draw, self.promise.batch
        outcomes = drawn(draw, rng, size, batch, copies=isinstance(self.cells, ListedCells))
        try:
            return self.cells.count(outcomes)
        except Refutation:
            if outcomes[0] is None:  # now and then, that is the code's fault; always, the check's
                require_outcomes(draw=drawn(draw, rng, 64, batch))
            raise

    def add(self, sample: CellCounts) -> None:
        self.counted = self.counted.joined(sample)
        if self._fine:
            self._fine.add(sample.integers)

    def is_passed(self) -> bool:
        if not (level := self.level_of_rare_look()):
            return False
        counts, shares, size = self.counted.counts, self.shares, len(self.shares)
        is_refuted = _tails(counts, self.done, shares).min() <= _CELLS * level / (2 * size)
        groupings = list(self._groupings())
        deviance_level = (_DEVIANCE - _FINE_STRUCTURE if self._fine else _DEVIANCE) * level
        for starts in groupings:
            grouped = np.add.reduceat(counts, starts), np.add.reduceat(shares, starts)
            is_refuted = is_refuted or deviance_refutes(*grouped, deviance_level / len(groupings))
        if self.cells.is_ordered and size > 2:
            is_refuted = is_refuted or self._worst_tail()[0] <= _TAILS * level / (2 * size)
        if is_refuted:
            self._refute()
        if isinstance(self.cells, QuantileCells):
            for value, share in self.cells.beyond(self.counted):
                if share * self.done <= _EXTREMES * level / 2:
                    name = f"{value:.6g} or further out"
                    self._refute({"outcome": name, "seen": 1 / self.done, "promised": share})
        if self._fine and (event := self._fine.refuting_event(_FINE_STRUCTURE * level)):
            seen, promised = event.seen / event.draws, min(event.expected / event.draws, 1)
            self._refute({"outcome": event.name, "seen": seen, "promised": promised}, event.draws)
        return False

    def _groupings(self) -> Iterator[Counts]:
        """The first cell of each group. A smooth change shows best in a few large groups."""
        yield np.arange(len(self.shares))
        if self.cells.is_ordered:
            before = np.cumsum(self.shares) - self.shares
            for cuts in ([0.005, 0.04, 0.15, 0.35, 0.65, 0.85, 0.96, 0.995], np.arange(1, 32) / 32):
                if 2 * len(cuts) < len(self.shares):
                    yield np.unique(np.searchsorted(before[:-1], [0, *cuts]))

    def _worst_tail(self) -> tuple[float, int, int]:
        """The least probable count of the cells below or above some point, and their first and last."""
        counts, shares, last = self.counted.counts, self.shares, len(self.shares) - 1
        below, above = np.cumsum(shares)[:-1], np.cumsum(shares[::-1])[-2::-1]
        counts_below, is_lower = np.cumsum(counts)[:-1], below <= above
        tails = _tails(
            np.where(is_lower, counts_below, self.done - counts_below), self.done, np.minimum(below, above)
        )
        worst = int(tails.argmin())
        return (tails[worst], 0, worst) if is_lower[worst] else (tails[worst], worst + 1, last)

    def _row(self, first: int, last: int) -> dict[str, Any]:
        return {
            "outcome": self.cells.name(first, last),
            "seen": int(self.counted.counts[first : last + 1].sum()) / self.done,
            "promised": min(float(self.shares[first : last + 1].sum()), 1.0),
        }

    def _refute(self, first_row: dict[str, Any] | None = None, draws: int = 0) -> NoReturn:
        size, counts = len(self.shares), self.counted.counts
        worst = np.argsort(-binomial.divergence(counts / self.done, self.shares), kind="stable").tolist()
        spans = [(cell, cell) for cell in worst[:MOST_ROWS]]
        if self.cells.is_ordered and size > MOST_BARS:
            starts = np.unique(np.linspace(0, size, MOST_BARS, endpoint=False).astype(int)).tolist()
            bars = [(first, after - 1) for first, after in zip(starts, [*starts[1:], size], strict=True)]
            spans += [self._worst_tail()[1:], *bars]
        else:
            bars = [(cell, cell) for cell in sorted(worst[:MOST_BARS])]
        rows = [self._row(*span) for span in dict.fromkeys(spans)]
        rows.sort(key=lambda row: -binomial.divergence(row["seen"], row["promised"]))
        rows = [first_row, *rows] if first_row else rows
        seen, promised = apart(rows[0]["seen"], rows[0]["promised"])
        raise BrokenPromise(
            "its outcomes do not follow the distribution",
            f"{rows[0]['outcome']} with probability {promised}",
            f"a rate of {seen} in {draws or self.done:,} draws",
            of="distribution",
            draws=draws or self.done,
            strength=min(float(binomial.divergence(rows[0]["seen"], rows[0]["promised"])), 1000),
            most_off=rows[:MOST_ROWS],
            bars=[self._row(*span) for span in bars],
        )

    def power(self) -> list[Power]:
        level = LAST_LOOK * self.level / (2 * len(self.shares))
        if isinstance(self.cells, ListedCells):
            of, gap = "outcome", _gap_in_one_cell(self.shares, self.runs, _CELLS * level)
        else:
            # By Hoeffding's inequality at the edges. Between two edges, a gap can hide one cell's share.
            margins = math.sqrt(math.log(1 / (_TAILS * level))) + math.sqrt(math.log(1 / binomial.MISS))
            of, gap = "cdf", margins / math.sqrt(2 * self.runs) + self.cells.hidden_share
        if gap >= 1:
            return [{"of": of, "promised": 0}]
        return [{"of": of, "promised": 0, "catches": gap, "bluntness": gap}]


def _tails(counts: Counts, runs: int, shares: Floats) -> Floats:
    """The probability of a count as far out on its side. Counts that are plainly ordinary get 1."""
    tails, shares = np.ones(len(counts)), np.minimum(shares, 1)
    is_odd = runs * binomial.divergence(counts / runs, shares) > 0.1
    is_high, is_low = is_odd & (counts > runs * shares), is_odd & (counts < runs * shares)
    tails[is_high] = binomial.upper_tail(counts[is_high], runs, shares[is_high])
    tails[is_low] = binomial.lower_tail(counts[is_low], runs, shares[is_low])
    return tails


def _gap_in_one_cell(shares: Floats, runs: int, level: float) -> float:
    """An error in any one probability that would be caught; 1 if none would be.

    The cells are taken in bands of nearly equal probability, each bounded by the tests at its two ends.
    """
    distinct = np.unique(shares)
    gap, can_catch = 0.0, False
    for band in np.array_split(distinct, np.flatnonzero(np.diff(np.ceil(distinct * 4 * runs**0.5))) + 1):
        low, high = float(band[0]), min(float(band[-1]), 1.0)
        above = binomial.rate_caught_above(runs, high, level)
        below = binomial.rate_caught_below(runs, low, level)
        can_catch = can_catch or above is not None or below is not None
        gap = max(gap, (above or 1) - low, high - (below or 0))
    return gap if can_catch else 1.0


def deviance_refutes(counts: Counts, shares: Floats, level: float) -> bool:
    """Chernoff's bound on the sum of the cells' deviances, from their exact moment generating functions.

    The counts are independent Poisson variables, given that their sum is the number of runs.
    """
    runs = int(counts.sum())
    means = runs * shares
    # Passing without a look is always valid, and this spares nearly all right code the sums below.
    if np.sum(((counts - means) ** 2 - counts) / means) < 4 * math.sqrt(2 * len(counts)):
        return False
    order = np.argsort(means, kind="stable")
    distinct, starts = np.unique(means[order], return_index=True)
    log_bounds = np.zeros(len(_TILTS))
    for mean, seen in zip(distinct, np.split(counts[order], starts[1:]), strict=True):
        if mean >= _LARGE_MEAN:
            # Moved one step toward the mean, a count has a deviance no larger than half a squared normal.
            scores_seen = kl_div(seen - np.clip(seen - mean, -1, 1), mean)
            log_bounds += -len(seen) * np.log1p(-_TILTS) / 2 - _TILTS * scores_seen.sum()
            continue
        reach = 16 * math.sqrt(mean) + 90  # beyond it lies a probability of less than e^−100
        values = np.arange(max(int(mean - reach), 0), int(mean + reach))
        log_masses = xlogy(values, mean) - mean - gammaln(values + 1)
        # Without its linear part, which would add only noise where most cells are empty.
        slope = np.sum(np.exp(log_masses) * kl_div(values, mean) * (values - mean)) / mean
        scores, scores_seen = (
            np.minimum(kl_div(it, mean) - slope * (it - mean), _MOST_DEVIANCE) for it in (values, seen)
        )
        log_moments = logsumexp(log_masses + np.outer(_TILTS, scores), axis=1)
        log_bounds += len(seen) * np.logaddexp(log_moments, _MOST_DEVIANCE - 100) - _TILTS * scores_seen.sum()
    log_given = runs * math.log(runs) - runs - math.lgamma(runs + 1)
    return bool(log_bounds.min() - log_given <= math.log(level))
