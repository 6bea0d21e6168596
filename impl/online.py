"""The online learners of §9.2, and two ways to make a PAC learner of one (Fact 9.7)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil, log
from typing import Protocol

import numpy as np

from lemmacheck.impl.bits import Bits, Code, Function, Points
from lemmacheck.impl.cert import cert_concept, index_bits
from lemmacheck.impl.language import Language


class OnlineLearner(Protocol):
    def predict(self, point: Bits) -> int: ...

    def update(self, point: Bits, label: int) -> None: ...


class OneMistakeLearner:
    """Claim 9.4: says 0 until a point (z, i) is labelled 1, then finds w* by trying every certificate."""

    def __init__(self, language: Language, code: Code) -> None:
        self.language, self.code = language, code
        self.concept: Function | None = None

    def predict(self, point: Bits) -> int:
        return 0 if self.concept is None else int(self.concept(point[None])[0])

    def update(self, point: Bits, label: int) -> None:
        if label and self.concept is None:
            z = point[: self.language.instance_bits]
            self.concept = cert_concept(z, self.language.scan(z).certificate, self.code)


class SparseOnlineLearner:
    """Claim 9.5: says 1 on the points that were labelled 1. The role `online_learner`.

    A hash table stands for the paper's sorted list, which as an array would take linear time to insert in.
    """

    def __init__(self, inputs: int) -> None:
        self.ones: set[bytes] = set()

    def predict(self, point: Bits) -> int:
        return int(point.tobytes() in self.ones)

    def update(self, point: Bits, label: int) -> None:
        if label:
            self.ones.add(point.tobytes())


def many_mistakes_learner(language: Language, code: Code) -> OnlineLearner:
    """Cor 9.6: Cert_z has at most N ones, so the sparse learner learns it, and the verifier is not needed."""
    return SparseOnlineLearner(language.instance_bits + index_bits(code))


def predictions(learner: OnlineLearner, points: Points) -> Bits:
    """The learner's present hypothesis, on each point."""
    return np.fromiter(map(learner.predict, points), np.uint8, len(points))


@dataclass(frozen=True)
class Conversion:
    """A PAC learner, to be called on `samples` examples, made of a deterministic online learner.

    The online learner is updated on its mistakes alone. Those are a sequence like any other, so there are at
    most M of them, and at most M + 1 hypotheses.
    """

    fresh_learner: Callable[[], OnlineLearner]
    mistake_bound: int
    epsilon: float
    delta: float


class BestHypothesis(Conversion):
    """Fact 9.7: run the learner on some examples, and keep its hypothesis that errs least on the others.

    Running. Suppose that no hypothesis has error ≤ ε/2. Then the mistakes of m₁ rounds dominate a binomial of
    mean μ = m₁ε/2 ≥ max(2M, 8 ln(2/δ)), yet number at most M ≤ μ/2. By Chernoff's bound that has probability
    at most exp(−μ/8) ≤ δ/2.

    Picking. On m₂ fresh examples, a hypothesis of error ≤ ε/2 errs on a share above 3ε/4 with probability at
    most exp(−m₂ε/24), and one of error > ε on a share up to 3ε/4 with probability at most exp(−m₂ε/32). With
    m₂ ≥ 32 ln(2(M + 1)/δ)/ε, none of the M + 1 does either, except with probability δ/2.
    """

    @property
    def running_samples(self) -> int:
        return ceil(max(4 * self.mistake_bound, 16 * log(2 / self.delta)) / self.epsilon)

    @property
    def samples(self) -> int:
        return self.running_samples + ceil(32 * log(2 * (self.mistake_bound + 1) / self.delta) / self.epsilon)

    def __call__(self, points: Points, labels: Bits) -> Function:
        split, learner = self.running_samples, self.fresh_learner()

        def held_out_errors() -> int:
            return int(np.count_nonzero(predictions(learner, points[split:]) != labels[split:]))

        mistakes, errors = [], [held_out_errors()]
        for point, label in zip(points[:split], labels[:split].tolist(), strict=True):
            if learner.predict(point) != label:
                learner.update(point, label)
                mistakes.append((point, label))
                errors.append(held_out_errors())
        best = errors.index(min(errors))
        if best < len(mistakes):  # a learner cannot be wound back, so a fresh one is led to the same state
            learner = self.fresh_learner()
            for point, label in mistakes[:best]:
                learner.update(point, label)
        return partial(predictions, learner)


class FirstSurvivor(Conversion):
    """Keep the first hypothesis that is right k = ⌈ln(M/δ)/ε⌉ times running, or the one after M mistakes.

    One of error > ε survives with probability at most exp(−εk) ≤ δ/M, and at most M are tried, each on at
    most k examples. The one after M mistakes is the target, or one more mistake could be forced. For M = 1
    this needs so few examples that a decider can try all their labellings.
    """

    @property
    def trial_samples(self) -> int:
        return ceil(log(max(1, self.mistake_bound) / self.delta) / self.epsilon)

    @property
    def samples(self) -> int:
        return self.mistake_bound * self.trial_samples

    def __call__(self, points: Points, labels: Bits) -> Function:
        learner, trial, mistakes, streak = self.fresh_learner(), self.trial_samples, 0, 0
        for point, label in zip(points, labels.tolist(), strict=True):
            if mistakes == self.mistake_bound or streak == trial:
                break
            if learner.predict(point) == label:
                streak += 1
            else:
                learner.update(point, label)
                mistakes, streak = mistakes + 1, 0
        return partial(predictions, learner)
