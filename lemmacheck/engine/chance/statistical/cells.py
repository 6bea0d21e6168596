"""The cells in which the outcomes of a `Distribution` are counted. A cell's share is its probability."""

import math
import numbers
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.engine.chance.outcomes import Counts, FloatArray, Outcomes, as_numbers, as_value, as_values
from lemmacheck.engine.chance.refutations import refute_impossible, refute_nan
from lemmacheck.engine.chance.statistical.integer_events import DRAWS_FOR_REPEATS
from lemmacheck.engine.chance.wording import describe_outcome

_MOST_CELLS = 4096


class CellCounts(NamedTuple):
    counts: Counts
    lowest: float = math.inf
    highest: float = -math.inf
    digest: int = 0  # of the order in which the outcomes came
    first_integers: Sequence[int] = ()  # the first draws, if the cells hide which integers came

    def merge(self, other: "CellCounts") -> "CellCounts":
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return CellCounts(self.counts + other.counts, lowest, highest)


class ListedCells:
    """A cell for each outcome of a dict."""

    def __init__(self, equals: Mapping[Any, Any]) -> None:
        possible = {as_value(outcome): float(share) for outcome, share in equals.items() if share}
        self.is_ordered = all(isinstance(outcome, numbers.Real) for outcome in possible)
        self._outcomes: list[Any] = sorted(possible) if self.is_ordered else list(possible)
        self._cell_of = {outcome: cell for cell, outcome in enumerate(self._outcomes)}
        self.shares = np.array([possible[it] for it in self._outcomes]) / math.fsum(possible.values())

    def count(self, outcomes: Outcomes) -> CellCounts:
        counts = np.zeros(len(self.shares), np.int64)
        for outcome, count in _count_each(outcomes).items():
            if outcome not in self._cell_of:
                refute_impossible(outcome)
            counts[self._cell_of[outcome]] += count
        first_cells = [self._cell_of[outcome] for outcome in as_values(outcomes[:16])]
        return CellCounts(counts, digest=zlib.crc32(np.array(first_cells).tobytes()))

    def name(self, first: int, last: int) -> str:
        low, high = describe_outcome(self._outcomes[first]), describe_outcome(self._outcomes[last])
        return low if first == last else f"{low} to {high}"


def _count_each(outcomes: Outcomes) -> Mapping[Any, int]:
    if isinstance(outcomes, list) or outcomes.ndim != 1:
        return Counter(as_values(outcomes))
    are_small_naturals = outcomes.dtype.kind == "i" and 0 <= np.bitwise_or.reduce(outcomes) < 1 << 16
    if are_small_naturals:  # which need no sort
        counts = np.bincount(outcomes)
        values = np.flatnonzero(counts)
        return dict(zip(values.tolist(), counts[values].tolist(), strict=True))
    values, counts = np.unique(outcomes, return_counts=True)
    return dict(zip(as_values(values), counts.tolist(), strict=True))


class QuantileCells:
    """Intervals of a scipy distribution: about √runs equally likely ones, and ever smaller ones in each tail.

    Cell i holds the numbers above edge i − 1, up to and including edge i.
    """

    is_ordered = True

    def __init__(self, law: Any, runs: int) -> None:
        self._law, self._is_discrete = law, hasattr(law, "pmf")
        self._low, self._high = map(float, law.support())
        self._edges = edges = self._choose_edges(runs)
        below = np.concatenate([[0], law.cdf(edges), [1]])
        above = np.concatenate([[1], law.sf(edges), [0]])
        # Each tail from its own function, where a difference keeps its digits.
        self.shares: FloatArray = np.maximum(
            np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)), 1e-15
        )
        # The most probability that lies strictly inside one cell.
        on_edge = np.zeros(len(self.shares))
        if self._is_discrete:
            on_edge = np.append(law.pmf(edges), law.pmf(self._high) if math.isfinite(self._high) else 0)
        self.hidden_share = float(np.max(below[1:] - on_edge - below[:-1]))
        self.spread = float(np.ptp(law.ppf([0.25, 0.75])))
        is_on_integers = self._is_discrete and not np.any(edges % 1)
        self.hides_integers = is_on_integers and bool(np.any(np.diff(edges) > 1))

    def _choose_edges(self, runs: int) -> FloatArray:
        law, cells = self._law, min(max(math.isqrt(runs), 16), _MOST_CELLS)
        tails = 0.5 ** np.arange(math.log2(cells) + 0.5, math.log2(runs) + 6, 0.5)
        edges = np.concatenate([law.ppf(np.arange(1, cells) / cells), law.ppf(tails), law.isf(tails)])
        edges = np.unique(edges[np.isfinite(edges)])
        if not self._is_discrete:
            # Drop an edge if rounding the draws to floats would move a share across it that a test could see.
            step = np.maximum(2 * np.abs(np.spacing(edges)), 1e-300)
            below, moved = law.cdf(edges), law.cdf(edges + step) - law.cdf(edges - step)
            edges = edges[moved <= 0.01 * np.sqrt(below * (1 - below) / runs)]
        elif len(edges) and edges[-1] - edges[0] < _MOST_CELLS:  # then each integer gets a cell
            edges = np.union1d(edges, np.arange(edges[0] - 1, edges[-1]))
        inside: FloatArray = edges[(self._low <= edges) & (edges < self._high)]
        return inside

    def count(self, outcomes: Outcomes) -> CellCounts:
        values = np.sort(as_numbers(outcomes))
        self._require_possible(values)
        at_most = np.searchsorted(values, self._edges, side="right")
        counts = np.diff(at_most, prepend=0, append=len(values))
        first = as_values(outcomes[:DRAWS_FOR_REPEATS]) if self.hides_integers else []
        return CellCounts(counts, float(values[0]), float(values[-1]), first_integers=list(map(int, first)))

    def _require_possible(self, in_order: FloatArray) -> None:
        if math.isnan(in_order[-1]):
            refute_nan()
        for value in in_order[[0, -1]].tolist():
            if not (self._low <= value <= self._high and math.isfinite(value)):
                refute_impossible(value)
        if self._is_discrete:
            distinct = in_order[np.diff(in_order, prepend=-math.inf) > 0]
            for value in distinct[self._law.logpmf(distinct) == -math.inf].tolist():
                refute_impossible(int(value) if value.is_integer() else value)

    def extremes(self, seen: CellCounts) -> Iterator[tuple[float, float]]:
        """The least and the greatest draw, each with a bound on the probability of one as far out."""
        law = self._law
        for value, tail, inward in ((seen.lowest, law.cdf, 1), (seen.highest, law.sf, -1)):
            scale = abs(value) + self.spread
            share = float(tail(value + inward * 1e-6 * scale))  # allows for 32-bit floats
            if share < 1e-9:  # scipy may integrate a tail numerically, and lose it; the density does not
                density = law.pmf(value) if self._is_discrete else law.pdf(value) * scale / 1000
                share = min(max(share, float(density)), 1)
            yield value, share

    def name(self, first: int, last: int) -> str:
        edges = self._edges
        if last == len(edges):
            return f"over {edges[first - 1]:.6g}" if first else "any value"
        if not first:
            return f"up to {edges[last]:.6g}"
        low, high = edges[first - 1] + (1 if self._is_discrete else 0), edges[last]
        return f"{high:.6g}" if low >= high else f"{low:.6g} to {high:.6g}"
