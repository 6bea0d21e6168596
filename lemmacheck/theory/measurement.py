"""The error of a hypothesis, and how well it is known."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lemmacheck.impl.adaptive.queries import Oracle
from lemmacheck.impl.bits import Function, Points, to_rows
from lemmacheck.impl.targets import Expansion, ask

MAX_FRESH_POINTS = 1 << 17
MAX_CUBE_POINTS = 1 << 20
MAX_STEPS = 1 << 29  # points times terms


class ErrorEstimate(NamedTuple):
    error: float
    points: int
    exact: bool  # the points are the whole cube

    def upper_bound(self, delta: float) -> float:
        """The true error is above this with probability at most δ, by the Chernoff–Hoeffding bound."""
        if self.exact:
            return self.error
        low, high = self.error, 1.0
        while high - low > 1e-9:
            middle = (low + high) / 2
            if self.points * _relative_entropy(self.error, middle) < -math.log(delta):
                low = middle
            else:
                high = middle
        return high


def _relative_entropy(seen: float, true: float) -> float:
    return sum(p * math.log(p / q) for p, q in [(seen, true), (1 - seen, 1 - true)] if p > 0)


def measured_error(
    hypothesis: Expansion, f: Function, inputs: int, rng: np.random.Generator, queries: int = MAX_CUBE_POINTS
) -> ErrorEstimate:
    """The share of mistakes, from at most so many queries: on all points if it can, else on fresh ones."""
    quick = max(256, MAX_STEPS // max(len(hypothesis.coefficients), inputs, 128))
    count = min(queries, quick, MAX_CUBE_POINTS)
    oracle = Oracle(lambda points: ask(f, points.copy()), inputs, rng, count)
    exact = 1 << inputs <= count
    batches: Iterable[Points]
    if exact:
        parts = np.array_split(np.arange(1 << inputs), math.ceil(2**inputs / oracle.batch))
        batches = (to_rows(numbers, inputs) for numbers in parts)
    else:
        batches = oracle.uniform_batches(min(count, MAX_FRESH_POINTS))
    mistakes = sum(int(np.count_nonzero(hypothesis(points) != oracle.ask(points))) for points in batches)
    return ErrorEstimate(mistakes / oracle.queries, oracle.queries, exact)
