"""Measuring what examples buy: the verifier calls, time and success of a learner of Cert_z."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.cert import cert_concept, useful_points
from lemmacheck.impl.code import ConcatenatedCode, code_for
from lemmacheck.impl.language import Instance, Language
from lemmacheck.impl.limits import reading_seconds, require_at_most, require_within, search_seconds
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.impl.pac import error, few_sample_learner, many_sample_learner, sample_size, uniform_on
from lemmacheck.impl.pac.equations import equation_learner, solve

DELTA = Fraction(1, 3)
MAX_CERTIFICATE_BITS = 256
MAX_SAMPLE_BITS = 1 << 29


class CurvePoint(NamedTuple):
    """Means over the trials, but for `most_verifier_calls`."""

    samples: int
    verifier_calls: float
    most_verifier_calls: int
    bound: float  # on the verifier calls
    seconds: float  # of processor time
    success_rate: float


class Curve(NamedTuple):
    points: list[CurvePoint]  # of the equation learner, by rising number of examples
    paper: dict[str, CurvePoint]  # the paper's own two learners, each at its own sample size
    left_out: list[int]  # the numbers of examples that leave too long a search


@dataclass(frozen=True)
class Experiment:
    """Learning Cert_z to error ε* under Arthur's distribution, the uniform one on the points (z, i)."""

    instance: Instance
    trials: int

    @property
    def certificate_bits(self) -> int:
        return self.instance.language.certificate_bits

    @cached_property
    def code(self) -> ConcatenatedCode:
        return code_for(self.certificate_bits)

    @cached_property
    def epsilon(self) -> Fraction:
        return Fraction(self.code.radius, self.code.length)

    @cached_property
    def few_samples(self) -> int:
        return sample_size(1, self.epsilon, DELTA)

    @cached_property
    def many_samples(self) -> int:
        return sample_size(1 << self.code.length, self.epsilon, DELTA)

    @cached_property
    def sizes(self) -> list[int]:
        """Even steps while each example still counts, then doubling up to the size of Cor 6.8."""
        p = self.certificate_bits
        doubling = (2 * p << step for step in range((self.many_samples // (4 * p)).bit_length()))
        return [*range(1, p + p // 2 + 1, max(1, p // 16)), *doubling, self.many_samples]

    def require_within(self, limit_seconds: int) -> None:
        """Refuses an instance whose examples alone, with no search, are too much."""
        p, n = self.certificate_bits, len(self.instance.z)
        require_at_most(MAX_CERTIFICATE_BITS, p, f"a certificate has {p:,} bits")
        held = self.many_samples * n
        require_at_most(MAX_SAMPLE_BITS, held, f"a sample would hold {held:,} bits")
        points = self.trials * sum(self.code.length + samples for samples in [*self.sizes, self.many_samples])
        # Solving for w* costs an example about as much as reading 32p more bits would.
        seconds = reading_seconds(points * (n + 32 * p))
        require_within(limit_seconds, seconds, f"{self.trials:,} trials read {points:,} points of {n:,} bits")

    def measure(
        self,
        certificate: Bits | None,
        rng: np.random.Generator,
        limit_seconds: int,
        show: Callable[[float, str], None],
    ) -> Curve:
        """From the most examples down, while the searches of one point take under a quarter of the limit."""
        search_limit = limit_seconds / 4
        examiner = _Examiner(self, cert_concept(self.instance.z, certificate, self.code))
        points: list[CurvePoint] = []
        for done, samples in enumerate(reversed(self.sizes)):
            show(done / len(self.sizes), f"{samples:,} examples")
            draws = self._draw(samples, rng)
            left = sum(map(self._certificates_left, draws))
            if search_seconds(self.instance, left) >= search_limit:
                break
            points.insert(0, examiner.examine(equation_learner, draws, left / self.trials))
        paper = {"many_samples": examiner.examine(many_sample_learner, self._draw(self.many_samples, rng), 0)}
        if search_seconds(self.instance, self.trials << self.certificate_bits) < search_limit:
            draws = self._draw(self.few_samples, rng)
            paper["few_samples"] = examiner.examine(few_sample_learner, draws, 1 << self.certificate_bits)
        return Curve(points, paper, self.sizes[: len(self.sizes) - len(points)])

    def _draw(self, samples: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return rng.integers(self.code.length, size=(self.trials, samples))

    def _certificates_left(self, indices: NDArray[np.int64]) -> int:
        equations = self.code.generator.T[np.unique(indices)]
        solutions = solve(equations, np.zeros(len(equations), np.uint8))
        assert solutions is not None
        return 1 << len(solutions.basis)


class _Examiner:
    """Runs a learner on samples of the target, and measures its calls, time and success."""

    def __init__(self, experiment: Experiment, target: Function) -> None:
        self.experiment, self.target = experiment, target
        instance, code = experiment.instance, experiment.code
        self.distribution = uniform_on(useful_points(instance.z, np.arange(code.length), code))
        self.labels = target(self.distribution.points)
        # Recording the verifier's circuit is start-up, and belongs to no trial.
        instance.language.circuit(instance.z)

    def examine(
        self,
        learner: Callable[[Language, ConcatenatedCode, Points, Bits], Function],
        draws: NDArray[np.int64],
        bound: float,
    ) -> CurvePoint:
        calls, seconds, successes = [], [], []
        for indices in draws:
            counting = CountingLanguage(self.experiment.instance.language)
            sample = self.distribution.points[indices], self.labels[indices]
            started = time.process_time()
            hypothesis = learner(counting, self.experiment.code, *sample)
            seconds.append(time.process_time() - started)
            calls.append(counting.calls)
            successes.append(error(hypothesis, self.target, self.distribution) <= self.experiment.epsilon)
        return CurvePoint(draws.shape[1], fmean(calls), max(calls), bound, fmean(seconds), fmean(successes))
