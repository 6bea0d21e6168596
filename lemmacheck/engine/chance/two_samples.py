"""The test of `Indistinguishable`.

Method: a fifth of the draws picks the events that look most likely to break the promise, and the rest tests
them. If the two are promised to be equal, a permutation bound on all the draws also looks for a difference
that is spread over many cells.

Limits: it tries only the events that `views.py` can express, and keeps every draw in memory.
Reference: Ding, Wang, Wang, Zhang and Kifer, "Detecting Violations of Differential Privacy".
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NoReturn

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.binomial import MISS, boundary, divergence, rate_interval
from lemmacheck.engine.chance.outcomes import (
    Counts,
    Floats,
    Outcomes,
    as_values,
    drawn,
    refute_nan,
    require_outcomes,
)
from lemmacheck.engine.chance.promises import Draw, Indistinguishable
from lemmacheck.engine.chance.sampling import LAST_LOOK, BrokenPromise, Power, Test, given_runs
from lemmacheck.engine.chance.views import Table, View
from lemmacheck.engine.chance.wording import any_of, apart, ratio_promised, two_rates

_EVENTS_TESTED = 64
_EVENTS_OF_A_SORT = 4
_MOST_RUNS = 10**7  # it keeps every draw


@dataclass
class _Event:
    score: float
    view: View
    cells: Counts
    likelier: int  # 0 for the first function, and 1 for the second

    def __str__(self) -> str:
        cells = np.sort(self.cells)
        if not self.view.span:
            return any_of([self.view.name(cell) for cell in self.cells[:4].tolist()], len(cells))
        is_break = (np.diff(cells) > 1) | (cells[1:] == self.view.size - 1)
        spans = np.split(cells, np.flatnonzero(is_break) + 1)
        return any_of([self.view.span(span[0], span[-1]) for span in spans[:4]], len(spans))


class TwoSampleTest(Test[Indistinguishable]):
    def __init__(self, promise: Indistinguishable, level: float) -> None:
        super().__init__(promise, level)
        self.runs = given_runs(promise)
        if self.runs > _MOST_RUNS:
            raise_misuse(f"Indistinguishable keeps every draw, so runs is at most 10**7, not {self.runs}")
        self.ratio, self.delta = math.exp(promise.epsilon), float(promise.delta)
        self.are_equal = not promise.epsilon and not promise.delta
        self._samples: list[tuple[Outcomes, Outcomes]] = []
        self._has_events = False

    def sample(self, rng: np.random.Generator, size: int) -> tuple[Outcomes, Outcomes]:
        return self._drawn(self.promise.first, rng, size), self._drawn(self.promise.second, rng, size)

    def _drawn(self, draw: Draw, rng: np.random.Generator, size: int) -> Outcomes:
        outcomes = drawn(draw, rng, size, self.promise.batch, copies=True)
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

    def _pooled(self) -> Outcomes:
        """A draw of the first function, one of the second, and so on."""
        parts = [part for sample in self._samples for part in sample]
        forms = {(it.shape[1:], it.dtype) if isinstance(it, np.ndarray) else None for it in parts}
        if len(forms) == 1 and None not in forms:
            pairs = np.concatenate([np.stack(sample, axis=1) for sample in self._samples])
            return pairs.reshape(2 * self.done, *pairs.shape[2:])
        listed = [part if isinstance(part, list) else as_values(part) for part in parts]
        return list(chain.from_iterable(zip(chain(*listed[::2]), chain(*listed[1::2]), strict=True)))

    def is_passed(self) -> bool:
        if not (level := self.level_of_rare_look()):
            return False
        pooled, searched = self._pooled(), self.done // 5
        if self.done == self.runs and isinstance(pooled, list):
            require_outcomes(first=pooled[::2], second=pooled[1::2])
        if not searched:
            return False
        views = list(Table(pooled, 2 * searched).views())
        found = {view: _counts(view, 0, searched) for view in views}
        fresh = {view: _counts(view, searched, self.done) for view in views}
        events = [event for view in views for event in self._likely_events(view, found[view], searched)]
        events = sorted(events, key=lambda event: -event.score)[:_EVENTS_TESTED]
        runs = self.done - searched
        self._has_events = any((found[view].any(axis=0) & fresh[view].any(axis=0)).any() for view in views)
        if events:
            worst = max(events, key=lambda event: self._strength(event, fresh[event.view], runs))
            if runs * self._strength(worst, fresh[worst.view], runs) >= self._surprise_needed(level):
                self._refute(worst, fresh[worst.view], runs)
        for view in views if self.are_equal else []:
            counts = found[view] + fresh[view]
            if log_chance_of_imbalance(counts, [searched, runs]) <= math.log(level / 2 / len(views)):
                worst = max(self._likely_events(view, counts, self.done), key=lambda event: event.score)
                self._refute(worst, counts, self.done)
        return False

    def _likely_events(self, view: View, counts: Counts, runs: int) -> Iterator[_Event]:
        """The best single cells, sets of the most lopsided cells, and tails."""
        seen = np.flatnonzero(counts.any(axis=0))
        for likelier in (0, 1):
            more, fewer = counts[likelier], counts[1 - likelier]
            scores = self._scores(more[seen], fewer[seen], runs)
            for best in _best(scores):
                yield _Event(scores[best], view, seen[best : best + 1], likelier)
            orders = [seen[np.argsort((fewer[seen] + 1) / (more[seen] + 1), kind="stable")]]
            if view.span:
                orders += [np.arange(view.size - 1), np.arange(view.size - 1)[::-1]]
            for order in orders:
                scores = self._scores(np.cumsum(more[order]), np.cumsum(fewer[order]), runs)
                if order is orders[0]:  # a set that was fitted to these draws looks better than it is
                    scores = scores - np.sqrt(np.arange(len(order)) / 2)
                for best in _best(scores):
                    yield _Event(scores[best], view, order[: best + 1], likelier)

    def _scores(self, more: Counts, fewer: Counts, runs: int) -> Floats:
        """Roughly by how many standard deviations the promise is broken. It only ranks events."""
        both = (more + fewer) / (1 + self.ratio)
        variance = self.ratio * both * (1 + self.ratio - 2 * np.minimum(self.ratio * both / runs, 1))
        scores = (more - self.ratio * fewer - self.delta * runs) / np.sqrt(variance + self.ratio)
        return np.where(more > 0, scores, -np.inf)

    def _strength(self, event: _Event, counts: Counts, runs: int) -> float:
        rates = (counts[:, event.cells].sum(axis=1) / runs).tolist()
        return distance_from_promise(rates[event.likelier], rates[1 - event.likelier], self.ratio, self.delta)

    def _surprise_needed(self, level: float) -> float:
        """An event's strength times its runs reaches s with probability at most (1 + s) e^−s."""
        share = (level / 2 if self.are_equal else level) / _EVENTS_TESTED
        return boundary(lambda it: math.log1p(it) - it <= math.log(share), 0, 1000)

    def _refute(self, event: _Event, counts: Counts, runs: int) -> NoReturn:
        hits = counts[:, event.cells].sum(axis=1).tolist()
        rates = [it / runs for it in hits]
        raise BrokenPromise(
            "an event tells the two apart",
            ratio_promised(self.promise.epsilon, self.promise.delta),
            two_rates(*apart(rates[0], rates[1])),
            of="event",
            draws=runs,
            event=str(event),
            rates=rates,
            strength=self._strength(event, counts, runs),
            intervals=[rate_interval(it, runs, self.level) for it in hits],
        )

    def power(self) -> list[Power]:
        runs, miss = self.runs - self.runs // 5, math.log(1 / MISS)
        # Bounds the variance of one draw's share in "rate − ratio × other rate", where that is positive.
        variance = 1 / 4 + min(self.ratio**2 / 4, self.ratio)
        margins = math.sqrt(self._surprise_needed(LAST_LOOK * self.level)) + math.sqrt(miss)
        gap = math.sqrt(2 * variance / runs) * margins + self.ratio * miss / runs
        if gap >= 1 - self.delta or not self._has_events:
            return [{"of": "event", "promised": 0}]
        return [{"of": "event", "promised": 0, "catches": gap, "bluntness": gap}]


def _counts(view: View, start: int, stop: int) -> Counts:
    """For each function, how many of these draws fall in each cell."""
    return np.array(
        [np.bincount(view.cells[2 * start + it : 2 * stop : 2], minlength=view.size) for it in (0, 1)]
    )


def _best(scores: Floats) -> list[int]:
    return np.argsort(-scores, kind="stable")[:_EVENTS_OF_A_SORT].tolist()  # type: ignore[no-any-return]


def distance_from_promise(more: float, fewer: float, ratio: float, delta: float) -> float:
    """The least divergence of two rates seen from two rates p and q with p ≤ ratio × q + delta."""
    if more <= ratio * fewer + delta:
        return 0.0

    def is_rising(q: float) -> bool:
        p = ratio * q + delta
        return p >= 1 or ratio * (p - more) / (p * (1 - p)) + (q - fewer) / (q * (1 - q)) >= 0

    q = boundary(is_rising, fewer, (more - delta) / ratio)  # the sum is convex in q
    return float(divergence(more, min(ratio * q + delta, 1)) + divergence(fewer, q))


def log_chance_of_imbalance(counts: Counts, deals: list[int]) -> float:
    """Bounds how often dealing the pooled draws into halves at random leaves the cells this uneven.

    That is a fair coin for each draw, given that each deal is even. A sum of coins is sub-Gaussian.
    """
    first, second = counts[:, counts.sum(axis=0) > 1]
    cells, imbalance = len(first), float(np.sum((first - second) ** 2 / (first + second)))
    if imbalance <= cells:
        return 0.0
    log_given = sum(math.lgamma(2 * n + 1) - 2 * math.lgamma(n + 1) - n * math.log(4) for n in deals)
    return (cells - imbalance + cells * math.log(imbalance / cells)) / 2 - log_given
