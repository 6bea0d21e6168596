"""The cells into which the outcomes of a `Distribution` are counted, each with its promised probability."""

import math
import numbers
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.engine.chance.fine_structure import DRAWS_FOR_REPEATS
from lemmacheck.engine.chance.outcomes import (
    Counts,
    Floats,
    Outcomes,
    as_numbers,
    as_value,
    as_values,
    refute_impossible,
    refute_nan,
)
from lemmacheck.engine.chance.wording import shown

_MOST_CELLS = 4096


class CellCounts(NamedTuple):
    counts: Counts
    lowest: float = math.inf
    highest: float = -math.inf
    digest: int = 0  # of the order in which they came
    integers: Sequence[int] = ()  # the first draws, if the cells hide which integers came

    def joined(self, other: "CellCounts") -> "CellCounts":
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return CellCounts(self.counts + other.counts, lowest, highest)


class ListedCells:
    """A cell for each outcome of a dict."""

    def __init__(self, equals: Mapping[Any, Any]) -> None:
        possible = {as_value(outcome): float(share) for outcome, share in equals.items() if share}
        self.is_ordered = all(isinstance(outcome, numbers.Real) for outcome in possible)
        self.outcomes: list[Any] = sorted(possible) if self.is_ordered else list(possible)
        self._places = {outcome: place for place, outcome in enumerate(self.outcomes)}
        self.shares = np.array([possible[it] for it in self.outcomes]) / math.fsum(possible.values())

    def count(self, outcomes: Outcomes) -> CellCounts:
        counts = np.zeros(len(self.shares), np.int64)
        seen = _counted(outcomes)
        for outcome, count in seen.items():
            if outcome not in self._places:
                refute_impossible(outcome)
            counts[self._places[outcome]] += count
        first = [self._places[outcome] for outcome in as_values(outcomes[:16])]
        return CellCounts(counts, digest=zlib.crc32(np.array(first).tobytes()))

    def name(self, first: int, last: int) -> str:
        if first == last:
            return shown(self.outcomes[first])
        return f"{shown(self.outcomes[first])} to {shown(self.outcomes[last])}"


def _counted(outcomes: Outcomes) -> Mapping[Any, int]:
    if isinstance(outcomes, list) or outcomes.ndim != 1:
        return Counter(as_values(outcomes))
    if outcomes.dtype.kind == "i" and 0 <= np.bitwise_or.reduce(outcomes) < 1 << 16:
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
        self.law, self.is_discrete = law, hasattr(law, "pmf")
        self.low, self.high = map(float, law.support())
        cells = min(max(math.isqrt(runs), 16), _MOST_CELLS)
        tails = 0.5 ** np.arange(math.log2(cells) + 0.5, math.log2(runs) + 6, 0.5)
        edges = np.concatenate([law.ppf(np.arange(1, cells) / cells), law.ppf(tails), law.isf(tails)])
        edges = np.unique(edges[np.isfinite(edges)])
        if not self.is_discrete:
            edges = self._clear_of_rounding(edges, runs)
        elif len(edges) and edges[-1] - edges[0] < _MOST_CELLS:
            edges = np.union1d(edges, np.arange(edges[0] - 1, edges[-1]))
        self.edges = edges[(self.low <= edges) & (edges < self.high)]
        below = np.concatenate([[0], law.cdf(self.edges), [1]])
        above = np.concatenate([[1], law.sf(self.edges), [0]])
        # Each tail from its own function, where a difference keeps its digits.
        self.shares: Floats = np.maximum(np.where(below[1:] < 0.5, np.diff(below), -np.diff(above)), 1e-15)
        just_under = law.cdf(self.edges) - law.pmf(self.edges) if self.is_discrete else below[1:-1]
        self.hidden_share = float(np.max(np.append(just_under, 1 - self._last_share()) - below[:-1]))
        self.spread = float(np.ptp(law.ppf([0.25, 0.75])))
        is_on_integers = self.is_discrete and not np.any(self.edges % 1)
        self.hides_integers = is_on_integers and bool(np.any(np.diff(self.edges) > 1))

    def _last_share(self) -> float:
        return float(self.law.pmf(self.high)) if self.is_discrete and math.isfinite(self.high) else 0.0

    def _clear_of_rounding(self, edges: Floats, runs: int) -> Floats:
        """Without the edges across which rounding to a float would move a share that the test could see."""
        step = np.maximum(2 * np.abs(np.spacing(edges)), 1e-300)
        below, moved = self.law.cdf(edges), self.law.cdf(edges + step) - self.law.cdf(edges - step)
        clear: Floats = edges[moved <= 0.01 * np.sqrt(below * (1 - below) / runs)]
        return clear

    def count(self, outcomes: Outcomes) -> CellCounts:
        values = np.sort(as_numbers(outcomes))
        lowest, highest = float(values[0]), float(values[-1])
        if math.isnan(highest):
            refute_nan()
        for value in (lowest, highest):
            if not (self.low <= value <= self.high and math.isfinite(value)):
                refute_impossible(value)
        if self.is_discrete:
            distinct = values[np.diff(values, prepend=-math.inf) > 0]
            for value in distinct[self.law.logpmf(distinct) == -math.inf].tolist():
                refute_impossible(int(value) if value.is_integer() else value)
        at_most = np.searchsorted(values, self.edges, side="right")
        first = as_values(outcomes[:DRAWS_FOR_REPEATS]) if self.hides_integers else []
        counts = np.diff(at_most, prepend=0, append=len(values))
        return CellCounts(counts, lowest, highest, integers=list(map(int, first)))

    def beyond(self, counted: CellCounts) -> Iterator[tuple[float, float]]:
        """The two extreme draws, each with a bound on the probability of one as far out."""
        for value, tail, inward in ((counted.lowest, self.law.cdf, 1), (counted.highest, self.law.sf, -1)):
            scale = abs(value) + self.spread
            share = float(tail(value + inward * 1e-6 * scale))  # allows for 32-bit floats
            if share < 1e-9:  # scipy may integrate a tail numerically, and lose it; the density does not
                density = self.law.pmf(value) if self.is_discrete else self.law.pdf(value) * scale / 1000
                share = min(max(share, float(density)), 1)
            yield value, share

    @property
    def _step(self) -> int:
        return 1 if self.is_discrete else 0

    def name(self, first: int, last: int) -> str:
        if last == len(self.edges):
            return f"over {self.edges[first - 1]:.6g}" if first else "any value"
        if not first:
            return f"up to {self.edges[last]:.6g}"
        low, high = self.edges[first - 1] + self._step, self.edges[last]
        return f"{high:.6g}" if low >= high else f"{low:.6g} to {high:.6g}"
