"""The test of `Indistinguishable`.

Method. The outcomes are sorted into cells in many ways: see `partitions`. A fifth of the draws picks the
events, each a set of cells, that look most likely to break the promise. The other draws test those events,
so the choice does not bias the test. If the two are promised to be equal, a permutation test on all the draws
also looks for a difference that is spread over many cells.

Limits. It tries only the events that the partitions can express, and it keeps every draw in memory.

Reference. Ding, Wang, Wang, Zhang and Kifer, "Detecting Violations of Differential Privacy".
"""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.outcomes import (
    Counts,
    FloatArray,
    Outcomes,
    as_values,
    draw_outcomes,
    require_a_return,
)
from lemmacheck.engine.chance.promises import Draw, Indistinguishable
from lemmacheck.engine.chance.refutations import DISTINGUISHED, BrokenPromise, refute_nan
from lemmacheck.engine.chance.statistical.binomial import divergence, find_boundary, rate_interval
from lemmacheck.engine.chance.statistical.partitions import Partition, partitions_of
from lemmacheck.engine.chance.statistical.sequential import (
    LAST_LOOK,
    MISS,
    SequentialTest,
    given_runs,
    power_of_gap,
)
from lemmacheck.engine.chance.wording import Power, describe_closeness, describe_two_rates, format_apart

_EVENTS_TESTED = 64
_EVENTS_OF_A_SORT = 4
_MOST_RUNS = 10**7  # it keeps every draw


class _Candidate(NamedTuple):
    """An event that may break the promise."""

    score: float
    partition: Partition
    cells: Counts
    likelier: int  # 0 for the first function, and 1 for the second


class TwoSampleTest(SequentialTest[Indistinguishable]):
    """In this class, `counts` has a row for each of the two functions and a column for each cell."""

    def __init__(self, promise: Indistinguishable, level: float) -> None:
        super().__init__(promise, level)
        self.runs = given_runs(promise)
        if self.runs > _MOST_RUNS:
            raise_misuse(f"Indistinguishable keeps every draw, so runs is at most 10**7, not {self.runs}")
        self._ratio, self._delta = math.exp(promise.epsilon), float(promise.delta)
        self._are_equal = not promise.epsilon and not promise.delta
        self._samples: list[tuple[Outcomes, Outcomes]] = []
        self._has_events = False  # some cell was met both in picking and in testing

    def sample(self, rng: np.random.Generator, size: int) -> tuple[Outcomes, Outcomes]:
        return self._draw(self.promise.first, rng, size), self._draw(self.promise.second, rng, size)

    def _draw(self, draw: Draw, rng: np.random.Generator, size: int) -> Outcomes:
        """As an array if they are floats or were one, and else as hashable values."""
        outcomes = draw_outcomes(draw, rng, size, self.promise.batch, copies=True)
        if isinstance(outcomes, list):
            if not set(map(type, outcomes)) <= {float, np.float64}:
                return as_values(outcomes)
        elif outcomes.ndim > 2 or not outcomes.size:
            return as_values(outcomes)
        array = np.array(outcomes)  # a copy, since the function may use its array again
        if np.isnan(array).any():
            refute_nan()
        return array

    def add(self, sample: tuple[Outcomes, Outcomes]) -> None:
        self._samples.append(sample)

    def _interleave(self) -> Outcomes:
        """A draw of the first function, one of the second, and so on."""
        parts = [part for sample in self._samples for part in sample]
        forms = {(it.shape[1:], it.dtype) if isinstance(it, np.ndarray) else None for it in parts}
        if len(forms) == 1 and None not in forms:
            pairs = np.concatenate([np.stack(sample, axis=1) for sample in self._samples])
            return pairs.reshape(2 * self.done, *pairs.shape[2:])
        listed = [part if isinstance(part, list) else as_values(part) for part in parts]
        return list(chain.from_iterable(zip(chain(*listed[::2]), chain(*listed[1::2]), strict=True)))

    def look(self) -> bool:
        if not (level := self.level_of_sparse_look()):
            return False
        outcomes = self._interleave()
        if self.done == self.runs and isinstance(outcomes, list):
            require_a_return(first=outcomes[::2], second=outcomes[1::2])
        if not (picking := self.done // 5):
            return False
        partitions = partitions_of(outcomes, 2 * picking)
        early = {it: _count(it, 0, picking) for it in partitions}
        late = {it: _count(it, picking, self.done) for it in partitions}
        self._has_events = any((early[it].any(axis=0) & late[it].any(axis=0)).any() for it in partitions)
        candidates = [event for it in partitions for event in self._candidates(it, early[it], picking)]
        candidates = sorted(candidates, key=lambda event: -event.score)[:_EVENTS_TESTED]
        testing = self.done - picking
        if candidates:
            worst = max(candidates, key=lambda event: self._strength(event, late[event.partition], testing))
            if testing * self._strength(worst, late[worst.partition], testing) >= self._threshold(level):
                self._refute(worst, late[worst.partition], testing)
        for partition in partitions if self._are_equal else []:
            counts = early[partition] + late[partition]
            if log_chance_of_imbalance(counts, [picking, testing]) <= math.log(level / 2 / len(partitions)):
                worst = max(self._candidates(partition, counts, self.done), key=lambda event: event.score)
                self._refute(worst, counts, self.done)
        return False

    def _candidates(self, partition: Partition, counts: Counts, runs: int) -> Iterator[_Candidate]:
        """The best single cells, sets of the most lopsided cells, and tails."""
        seen = np.flatnonzero(counts.any(axis=0))
        in_order = np.arange(partition.size - 1)
        for likelier in (0, 1):
            more, fewer = counts[likelier], counts[1 - likelier]
            scores = self._scores(more[seen], fewer[seen], runs)
            for best in _best(scores):
                yield _Candidate(scores[best], partition, seen[best : best + 1], likelier)
            by_ratio = seen[np.argsort((fewer[seen] + 1) / (more[seen] + 1), kind="stable")]
            for order in (by_ratio, in_order, in_order[::-1]) if partition.name_range else (by_ratio,):
                scores = self._scores(np.cumsum(more[order]), np.cumsum(fewer[order]), runs)
                if order is by_ratio:  # a set that was fitted to these draws looks better than it is
                    scores = scores - np.sqrt(np.arange(len(order)) / 2)
                for best in _best(scores):
                    yield _Candidate(scores[best], partition, order[: best + 1], likelier)

    def _scores(self, more: Counts, fewer: Counts, runs: int) -> FloatArray:
        """Roughly by how many standard deviations the promise is broken. It only ranks events."""
        ratio = self._ratio
        pooled = (more + fewer) / (1 + ratio)
        variance = ratio * pooled * (1 + ratio - 2 * np.minimum(ratio * pooled / runs, 1))
        scores = (more - ratio * fewer - self._delta * runs) / np.sqrt(variance + ratio)
        return np.where(more > 0, scores, -np.inf)

    def _strength(self, event: _Candidate, counts: Counts, runs: int) -> float:
        rates = (counts[:, event.cells].sum(axis=1) / runs).tolist()
        more, fewer = rates[event.likelier], rates[1 - event.likelier]
        return distance_from_promise(more, fewer, self._ratio, self._delta)

    def _threshold(self, level: float) -> float:
        """An event's strength times its runs reaches s with probability at most (1 + s) e^−s."""
        level_of_one = (level / 2 if self._are_equal else level) / _EVENTS_TESTED
        return find_boundary(lambda s: math.log1p(s) - s <= math.log(level_of_one), 0, 1000)

    def _refute(self, event: _Candidate, counts: Counts, runs: int) -> NoReturn:
        hits = counts[:, event.cells].sum(axis=1).tolist()
        rates = [it / runs for it in hits]
        raise BrokenPromise(
            DISTINGUISHED,
            describe_closeness(self.promise.epsilon, self.promise.delta),
            describe_two_rates(*format_apart(rates[0], rates[1])),
            of="event",
            draws=runs,
            event=event.partition.describe(event.cells),
            rates=rates,
            strength=self._strength(event, counts, runs),
            intervals=[rate_interval(it, runs, self.level) for it in hits],
        )

    def power(self) -> list[Power]:
        testing, miss = self.runs - self.runs // 5, math.log(1 / MISS)
        # Bounds the variance of one draw's share in "rate − ratio × other rate", where that is positive.
        variance = 1 / 4 + min(self._ratio**2 / 4, self._ratio)
        margins = math.sqrt(self._threshold(LAST_LOOK * self.level)) + math.sqrt(miss)
        gap = math.sqrt(2 * variance / testing) * margins + self._ratio * miss / testing
        return power_of_gap("event", gap if self._has_events and gap < 1 - self._delta else None)


def _count(partition: Partition, start: int, stop: int) -> Counts:
    """For each function, how many of these runs fall in each cell."""
    cells = partition.cells[2 * start : 2 * stop]
    return np.array([np.bincount(it, minlength=partition.size) for it in (cells[::2], cells[1::2])])


def _best(scores: FloatArray) -> list[int]:
    return np.argsort(-scores, kind="stable")[:_EVENTS_OF_A_SORT].tolist()  # type: ignore[no-any-return]


def distance_from_promise(more: float, fewer: float, ratio: float, delta: float) -> float:
    """The least divergence of two rates seen from two rates p and q with p ≤ ratio × q + delta."""
    if more <= ratio * fewer + delta:
        return 0.0

    def is_rising(q: float) -> bool:
        p = ratio * q + delta
        return p >= 1 or ratio * (p - more) / (p * (1 - p)) + (q - fewer) / (q * (1 - q)) >= 0

    q = find_boundary(is_rising, fewer, (more - delta) / ratio)  # the sum is convex in q
    return float(divergence(more, min(ratio * q + delta, 1)) + divergence(fewer, q))


def log_chance_of_imbalance(counts: Counts, deals: list[int]) -> float:
    """Bounds how often dealing the pooled draws into halves at random leaves the cells this uneven.

    That is a fair coin for each draw, given that each deal is even. A sum of coins is sub-Gaussian.
    `deals` are the numbers of runs that are dealt apart from each other.
    """
    first, second = counts[:, counts.sum(axis=0) > 1]
    cells, imbalance = len(first), float(np.sum((first - second) ** 2 / (first + second)))
    if imbalance <= cells:
        return 0.0
    log_chance_of_even = sum(math.lgamma(2 * n + 1) - 2 * math.lgamma(n + 1) - n * math.log(4) for n in deals)
    return (cells - imbalance + cells * math.log(imbalance / cells)) / 2 - log_chance_of_even
