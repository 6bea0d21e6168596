"""The Kushilevitz–Mansour learner, with the levels, threshold, ties and queries of Cslib's `kmLearner`.

A bucket holds the sets that agree on some columns. The search starts from the bucket of all sets, splits each
bucket on one more column at each level, and keeps those whose estimated Fourier weight is at least θ²/2. The
hypothesis is the sign of the expansion on the sets that are left.

This file is the algorithm. `estimates.py` computes the estimates, from a program that `plans.py` compiles of
the target's decision diagram (`diagrams.py`), and `lookahead.py` counts many levels in one pass. The sample
size grows as (L/ε)⁴, and `limits.py` refuses a run of days.

See Kushilevitz and Mansour, "Learning decision trees using the Fourier spectrum" (1993), and O'Donnell,
"Analysis of Boolean Functions", §3.5.
"""

import decimal
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, Function
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.km.limits import (
    MAX_BUCKETS,
    Progress,
    TooManyBuckets,
    limited_estimator,
    require_parameters,
)
from lemmacheck.impl.km.lookahead import with_lookahead
from lemmacheck.impl.targets import Expansion

Columns: TypeAlias = frozenset[int]
Real: TypeAlias = Any  # a Fraction or a z3 term, so that proofs are about this very arithmetic
Weigh: TypeAlias = Callable[[Columns, list[Columns]], Sequence[Any]]


class Estimates(Protocol):
    """All that the learner knows of its target."""

    inputs: int

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]: ...

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]: ...


@dataclass(frozen=True)
class Learned:
    hypothesis: Expansion
    samples: int
    queries: int


def theta_for(norm: Real, epsilon: Real) -> Real:
    """The size from which coefficients matter."""
    return epsilon / (2 * norm)


def threshold_for(theta: Real) -> Real:
    return theta * theta / 2


def survives(estimate: Any, threshold: Any) -> Any:
    return estimate >= threshold


def samples_needed(theta: Real, logarithm: Real) -> Real:
    """The m at which exp(−mθ⁴/32) is exp(−logarithm)."""
    return 32 * logarithm / (theta * theta * theta * theta)


def sample_size(inputs: int, norm: float, epsilon: float, delta: float) -> int:
    """The theorem's m = ⌈(512 L⁴/ε⁴) ln(2(n + 2)2ⁿ/δ)⌉."""
    require_parameters(inputs, delta, norm=norm, epsilon=epsilon)
    return samples_for(inputs, theta_for(Fraction(norm), Fraction(epsilon)), delta)


def samples_for(inputs: int, theta: Fraction, delta: float) -> int:
    """⌈(32/θ⁴) ln(2(n + 2)2ⁿ/δ)⌉. Every rounding on the way is upward."""
    upward = decimal.Context(prec=60, rounding=decimal.ROUND_CEILING)
    ratio = 2 * (inputs + 2) * 2**inputs / Fraction(delta)
    logarithm = upward.next_plus(upward.ln(upward.divide(ratio.numerator, ratio.denominator)))
    needed: Fraction = samples_needed(theta, Fraction(logarithm))
    return math.ceil(needed)


def survivors(level: Columns, buckets: list[Columns], weigh: Weigh, threshold: Any) -> list[Columns]:
    weights = zip(buckets, weigh(level, buckets), strict=True)
    return [bucket for bucket, weight in weights if survives(weight, threshold)]


def next_level(
    level: Columns, kept: list[Columns], column: int, weigh: Weigh, threshold: Any
) -> tuple[Columns, list[Columns]]:
    """The step of the search: the level with one more column, and the halves of buckets that survive it."""
    level = level | {column}
    return level, survivors(level, kept + [bucket | {column} for bucket in kept], weigh, threshold)


def search(columns: Sequence[int], weigh: Weigh, threshold: Any) -> list[Columns]:
    """`bucketSearch`. It calls `weigh(level, buckets)` once at each level, even when no bucket is left."""
    level: Columns = frozenset()
    kept = survivors(level, [level], weigh, threshold)
    for column in reversed(columns):
        level, kept = next_level(level, kept, column, weigh, threshold)
    return kept


def found_sets(estimates: Estimates, theta: Fraction) -> list[Columns]:
    """`kmCandidates`. Past the budget of buckets it stops with an error, and never trims."""

    def weigh(level: Columns, buckets: list[Columns]) -> list[Fraction]:
        if len(buckets) > MAX_BUCKETS:
            raise TooManyBuckets(
                f"level {len(level)} has {len(buckets):,} buckets to weigh, over the budget of "
                f"{MAX_BUCKETS:,}: the spectrum is too spread out for this threshold, or the samples too few"
            )
        return estimates.bucket_weights(level, buckets)

    return search(range(estimates.inputs), weigh, threshold_for(theta))


def hypothesis(estimates: Estimates, theta: Fraction) -> Expansion:
    """`kmHypothesis`: the sign of the expansion on the sets found, with their sample coefficients."""
    sets = found_sets(estimates, theta)
    coefficients = estimates.coefficients(sets)
    denominator = math.lcm(*(coefficient.denominator for coefficient in coefficients))
    return Expansion(dict(zip(sets, map(float, coefficients), strict=True)), denominator)


def run(
    f: Function, samples: Samples, theta: Fraction, jobs: int = 1, progress: Progress | None = None
) -> Learned:
    """`kmLearner`: the algorithm with this θ on these samples."""
    with limited_estimator(f, samples, jobs, progress) as estimator:
        estimates = with_lookahead(estimator, threshold_for(theta))
        return Learned(hypothesis(estimates, theta), samples.count, estimator.queries)


def learn(
    f: Function,
    inputs: int,
    norm: float,
    epsilon: float,
    delta: float,
    rng: np.random.Generator,
    *,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Learned:
    """Learns f to error ε with probability 1 − δ, if its spectral norm is at most `norm`.

    It runs at the theorem's full m, and its result does not depend on `jobs`. `progress(share_done, detail)`
    is called ten times a second or more. Bad parameters, and work past the limits, raise `InputError`.
    """
    samples = Samples.drawn(inputs, sample_size(inputs, norm, epsilon, delta), rng)
    return run(f, samples, theta_for(Fraction(norm), Fraction(epsilon)), jobs, progress)


def fourier_learner(
    f: Function, inputs: int, norm: float, epsilon: float, delta: float, rng: np.random.Generator
) -> Function:
    """The role `fourier_learner`."""
    return learn(f, inputs, norm, epsilon, delta, rng).hypothesis


def heavy_coefficients(
    f: Function, inputs: int, theta: float, delta: float, rng: np.random.Generator
) -> list[Columns]:
    """With probability 1 − δ, all sets with |f̂(S)| ≥ θ and none below θ/2. The role `heavy_coefficients`."""
    require_parameters(inputs, delta, theta=theta)
    samples = Samples.drawn(inputs, samples_for(inputs, Fraction(theta), delta), rng)
    with limited_estimator(f, samples) as estimator:
        return found_sets(with_lookahead(estimator, threshold_for(Fraction(theta))), Fraction(theta))


def bucket_search(
    columns: list[int], estimate: Callable[[Columns, Columns], float], threshold: float
) -> list[Columns]:
    """The learner's search on any estimates, with no budget. The role `bucket_search`."""
    return search(columns, lambda level, buckets: [estimate(level, bucket) for bucket in buckets], threshold)


def odd_terms(f: Function, samples: NDArray[np.uint8], level: Columns, bucket: Columns) -> Bits:
    """For each sample, the bit that reads as f(x, z) χ(x) f(y, z) χ(y)."""
    x, y, z = samples.transpose(1, 0, 2)
    in_level = np.array([column in level for column in range(x.shape[1])], bool)
    characters: Bits = np.bitwise_xor.reduce((x ^ y)[:, list(bucket)], axis=1)
    return f(np.where(in_level, x, z)) ^ f(np.where(in_level, y, z)) ^ characters


def bucket_estimate(f: Function, samples: NDArray[np.uint8], level: Columns, bucket: Columns) -> float:
    """`bucketEstimate` on samples that are given, not drawn. The role `bucket_estimate`."""
    return 1 - 2 * int(np.count_nonzero(odd_terms(f, samples, level, bucket))) / len(samples)
