"""The test of `Distribution`: goodness of fit, valid at any number of runs.

Method. The draws are counted in `cells`. The level is divided among several tests, each of which is strong
against one sort of fault:

- an exact binomial test of each cell, for one outcome that is off;
- the same for all the cells below or above each edge, for a shift;
- the `deviance` of all cells together, for many outcomes that are each a little off;
- the least and the greatest draw, for a rare outlier;
- on many integers, the `integer_events` that cells hide, such as odd numbers.

Limits. Any other difference within one cell is not seen. docs/methods/chance-methods.md has the argument.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn, TypeAlias

import numpy as np

from lemmacheck.engine.chance.outcomes import Counts, FloatArray, draw_outcomes, require_a_return
from lemmacheck.engine.chance.promises import Distribution
from lemmacheck.engine.chance.refutations import WRONG_DISTRIBUTION, BrokenPromise
from lemmacheck.engine.chance.statistical import binomial
from lemmacheck.engine.chance.statistical.cells import CellCounts, ListedCells, QuantileCells
from lemmacheck.engine.chance.statistical.deviance import deviance_refutes
from lemmacheck.engine.chance.statistical.integer_events import IntegerEvents
from lemmacheck.engine.chance.statistical.sequential import (
    LAST_LOOK,
    MISS,
    SequentialTest,
    given_runs,
    power_of_gap,
)
from lemmacheck.engine.chance.wording import MOST_BARS, MOST_ROWS, Power, format_apart
from lemmacheck.engine.exceptions import Refutation

Row: TypeAlias = dict[str, Any]  # of a report: an event, how often it was seen, and how often promised

_CELLS, _DEVIANCE, _TAILS, _EXTREMES = 0.3, 0.35, 0.3, 0.05  # their shares of the level
_INTEGER_EVENTS = 0.05  # taken from the deviance's, where they are tested
_COARSE_CUTS = ([0.005, 0.04, 0.15, 0.35, 0.65, 0.85, 0.96, 0.995], np.arange(1, 32) / 32)


class FitTest(SequentialTest[Distribution]):
    def __init__(self, promise: Distribution, level: float) -> None:
        super().__init__(promise, level)
        self.runs = given_runs(promise)
        is_listed = isinstance(promise.equals, Mapping)
        self._cells = ListedCells(promise.equals) if is_listed else QuantileCells(promise.equals, self.runs)
        self._shares = self._cells.shares
        self._seen = CellCounts(np.zeros(len(self._shares), np.int64))
        self._integers = None
        if isinstance(self._cells, QuantileCells) and self._cells.hides_integers:
            self._integers = IntegerEvents(promise.equals, 2 * self._cells.spread)

    def sample(self, rng: np.random.Generator, size: int) -> CellCounts:
        draw, batch = self.promise.draw, self.promise.batch
        outcomes = draw_outcomes(draw, rng, size, batch, copies=isinstance(self._cells, ListedCells))
        try:
            return self._cells.count(outcomes)
        except Refutation:
            if outcomes[0] is None:  # now and then, that is the code's fault; always, the check's
                require_a_return(draw=draw_outcomes(draw, rng, 64, batch))
            raise

    def add(self, sample: CellCounts) -> None:
        self._seen = self._seen.merge(sample)
        if self._integers:
            self._integers.add(sample.first_integers)

    def look(self) -> bool:
        if not (level := self.level_of_sparse_look()):
            return False
        if self._is_a_cell_off(level) or self._is_deviance_high(level) or self._is_a_tail_off(level):
            self._refute()
        if isinstance(self._cells, QuantileCells):
            for value, share in self._cells.extremes(self._seen):
                if share * self.done <= _EXTREMES * level / 2:
                    self._refute(_row(f"{value:.6g} or further out", 1 / self.done, share))
        if self._integers and (event := self._integers.refuting_event(_INTEGER_EVENTS * level)):
            self._refute(
                _row(event.name, event.seen / event.draws, event.expected / event.draws), event.draws
            )
        return False

    def _is_a_cell_off(self, level: float) -> bool:
        p_values = _p_values(self._seen.counts, self.done, self._shares)
        return bool(p_values.min() <= _CELLS * level / (2 * len(self._shares)))

    def _is_a_tail_off(self, level: float) -> bool:
        cells = len(self._shares)
        return self._cells.is_ordered and cells > 2 and self._worst_tail()[0] <= _TAILS * level / (2 * cells)

    def _is_deviance_high(self, level: float) -> bool:
        groupings = list(self._groupings())
        level *= _DEVIANCE - _INTEGER_EVENTS if self._integers else _DEVIANCE
        for starts in groupings:
            counts, shares = np.add.reduceat(self._seen.counts, starts), np.add.reduceat(self._shares, starts)
            if deviance_refutes(counts, shares, level / len(groupings)):
                return True
        return False

    def _groupings(self) -> Iterator[Counts]:
        """The first cell of each group. A smooth change shows best in a few large groups."""
        yield np.arange(len(self._shares))
        if self._cells.is_ordered:
            before = np.cumsum(self._shares) - self._shares
            for cuts in _COARSE_CUTS:
                if 2 * len(cuts) < len(self._shares):
                    yield np.unique(np.searchsorted(before[:-1], [0, *cuts]))

    def _worst_tail(self) -> tuple[float, int, int]:
        """Of the cells below or above each edge: the least p-value, and its first and last cell."""
        share_below, share_above = np.cumsum(self._shares)[:-1], np.cumsum(self._shares[::-1])[-2::-1]
        count_below = np.cumsum(self._seen.counts)[:-1]
        is_lower = share_below <= share_above  # the smaller side of an edge has the more precise share
        counts = np.where(is_lower, count_below, self.done - count_below)
        p_values = _p_values(counts, self.done, np.minimum(share_below, share_above))
        edge = int(p_values.argmin())
        first, last = (0, edge) if is_lower[edge] else (edge + 1, len(self._shares) - 1)
        return float(p_values[edge]), first, last

    def _refute(self, first_row: Row | None = None, draws: int = 0) -> NoReturn:
        """The report lists the ranges of cells that are most off, and draws bars."""
        cells, draws = len(self._shares), draws or self.done
        divergences = binomial.divergence(self._seen.counts / self.done, self._shares)
        worst = np.argsort(-divergences, kind="stable").tolist()
        ranges = [(cell, cell) for cell in worst[:MOST_ROWS]]
        if self._cells.is_ordered and cells > MOST_BARS:
            starts = np.unique(np.linspace(0, cells, MOST_BARS, endpoint=False).astype(int)).tolist()
            bars = [(first, after - 1) for first, after in zip(starts, [*starts[1:], cells], strict=True)]
            ranges += [self._worst_tail()[1:], *bars]
        else:
            bars = [(cell, cell) for cell in sorted(worst[:MOST_BARS])]
        rows = sorted((self._row_of(*it) for it in dict.fromkeys(ranges)), key=_divergence_of, reverse=True)
        rows = [first_row, *rows] if first_row else rows
        seen, promised = format_apart(rows[0]["seen"], rows[0]["promised"])
        raise BrokenPromise(
            WRONG_DISTRIBUTION,
            f"{rows[0]['outcome']} with probability {promised}",
            f"a rate of {seen} in {draws:,} draws",
            of="distribution",
            draws=draws,
            strength=min(_divergence_of(rows[0]), 1000),
            most_off=rows[:MOST_ROWS],
            bars=[self._row_of(*it) for it in bars],
        )

    def _row_of(self, first: int, last: int) -> Row:
        count, share = self._seen.counts[first : last + 1].sum(), self._shares[first : last + 1].sum()
        return _row(self._cells.name(first, last), int(count) / self.done, float(share))

    def power(self) -> list[Power]:
        level = LAST_LOOK * self.level / (2 * len(self._shares))
        if isinstance(self._cells, ListedCells):
            of, gap = "outcome", _gap_caught_in_one_cell(self._shares, self.runs, _CELLS * level)
        else:
            # By Hoeffding's inequality at the edges. Between two edges, a gap can hide one cell's share.
            margins = math.sqrt(math.log(1 / (_TAILS * level))) + math.sqrt(math.log(1 / MISS))
            of, gap = "cdf", margins / math.sqrt(2 * self.runs) + self._cells.hidden_share
        return power_of_gap(of, gap if gap < 1 else None)


def _row(outcome: str, seen: float, promised: float) -> Row:
    return {"outcome": outcome, "seen": seen, "promised": min(promised, 1.0)}


def _divergence_of(row: Row) -> float:
    return float(binomial.divergence(row["seen"], row["promised"]))


def _p_values(counts: Counts, runs: int, shares: FloatArray) -> FloatArray:
    """The probability of a count as far out on its side. To save time, plainly ordinary counts get 1."""
    p_values, shares = np.ones(len(counts)), np.minimum(shares, 1)
    is_odd = runs * binomial.divergence(counts / runs, shares) > 0.1
    is_high, is_low = is_odd & (counts > runs * shares), is_odd & (counts < runs * shares)
    p_values[is_high] = binomial.upper_tail(counts[is_high], runs, shares[is_high])
    p_values[is_low] = binomial.lower_tail(counts[is_low], runs, shares[is_low])
    return p_values


def _gap_caught_in_one_cell(shares: FloatArray, runs: int, level: float) -> float:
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
