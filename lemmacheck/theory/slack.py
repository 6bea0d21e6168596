"""How far the theorem's m is from the m that Kushilevitz–Mansour needs on one target."""

import time
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

import numpy as np

from lemmacheck.impl import km
from lemmacheck.impl.bits import Function
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.km.limits import Progress, TooManyBuckets
from lemmacheck.theory.measurement import measured_error

GROWTH = 4


class SlackPoint(NamedTuple):
    samples: int
    mean_error: float
    worst_error: float
    sets: float  # in the hypothesis, on average


@dataclass
class Slack:
    """The learner at the theorem's θ, with m growing up to the theorem's."""

    inputs: int
    norm: float
    epsilon: float
    delta: float
    runs: int
    points: list[SlackPoint] = field(default_factory=list)
    over_budget: list[int] = field(default_factory=list)  # the m at which a run kept too many buckets

    @property
    def theorem(self) -> int:
        return km.sample_size(self.inputs, self.norm, self.epsilon, self.delta)

    @property
    def enough(self) -> int | None:
        """The least m measured from which on every run had error at most ε."""
        failed = [point.samples for point in self.points if point.worst_error > self.epsilon]
        last_failure = max(failed + self.over_budget, default=0)
        return next((point.samples for point in self.points if point.samples > last_failure), None)

    def measure(
        self, f: Function, rng: np.random.Generator, jobs: int, seconds: float, show: Progress
    ) -> None:
        """Adds points until the theorem's m, or until the next would end after so many seconds."""
        theorem, theta = self.theorem, km.theta_for(Fraction(self.norm), Fraction(self.epsilon))
        deadline, m = time.monotonic() + seconds, 1
        while True:
            show(None, f"m = {m:,}")
            began = time.monotonic()
            try:
                draws = (Samples.drawn(self.inputs, m, rng) for _ in range(self.runs))
                hypotheses = [km.run(f, samples, theta, jobs).hypothesis for samples in draws]
            except TooManyBuckets:
                hypotheses = []
                self.over_budget.append(m)
            learning = time.monotonic() - began
            if hypotheses:
                errors = [measured_error(h, f, self.inputs, rng).error for h in hypotheses]
                sets = fmean(len(h.coefficients) for h in hypotheses)
                self.points.append(SlackPoint(m, fmean(errors), max(errors), sets))
            if m == theorem or time.monotonic() + GROWTH * learning > deadline:
                return
            m = GROWTH * m if GROWTH * m * 2 <= theorem else theorem
