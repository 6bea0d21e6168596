"""`uniform_not_accurate_le`: the samples are accurate with high probability."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck import Claim, Distribution, Trials, by_profile, observe, part, require
from lemmacheck.impl import km
from lemmacheck.impl.bits import to_numbers, to_rows
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.km.plans import X, Y, Z
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.targets import Target, all_tables, table_target, target_cases
from lemmacheck.properties.km.cases import AND, MAJORITY, samples_for_spec, unless_quick
from lemmacheck.properties.km.estimates import estimator
from lemmacheck.properties.km.generator import sample_points
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec

estimate_on = part(km.bucket_estimate)

claim = Claim(
    "km.accuracy-probability",
    "m samples fail to be accurate with probability at most 2(n + 2)2ⁿ exp(−mθ⁴/32)",
    source="uniform_not_accurate_le",
    lemmas=[spec.failure_bound, spec.hoeffding_exponent, spec.accurate],
)


@cache
def _chance_of_inaccuracy(mean: Fraction, value: Fraction, m: int, theta: Fraction) -> Fraction:
    """The probability that the average of m independent signs with this mean is not accurate for `value`."""
    plus, total = ((1 + mean) / 2).as_integer_ratio()
    inaccurate = (k for k in range(m + 1) if not spec.accurate(Fraction(2 * k - m, m), value, theta))
    return Fraction(sum(math.comb(m, k) * plus**k * (total - plus) ** (m - k) for k in inaccurate), total**m)


@claim.exhaustive(
    lambda: target_cases(all_tables(by_profile(2, 3, 3))),
    roles=[estimate_on],
    scope=lambda: f"every function of n ≤ {by_profile(2, 3, 3)}; θ = 1, 3/2 and 2; exact binomial tails",
)
def the_tails_sum_to_less(target: Target) -> None:
    """Each estimate is an average of independent signs, whose mean is its value on all (x, y, z)."""
    n, f, spectrum = target["inputs"], targets.build(target), targets.coefficients(target)
    everything, sets = to_rows(range(8**n), 3 * n).reshape(-1, 3, n), fourier.subsets(range(n))
    means = [
        (Fraction(estimate_on(f, everything, level, s)), fourier.bucket_weight(spectrum, level, s))
        for level in spec.search_levels(range(n))
        for s in sets
    ]
    every_x = samples_for_spec(everything[:: 4**n])
    means += [
        (spec.sample_coefficient(targets.definition(target), every_x, s), spectrum.get(s, Fraction(0)))
        for s in sets
    ]
    for theta, m in (Fraction(2), 10), (Fraction(2), 40), (Fraction(3, 2), 60), (Fraction(1), 160):
        chance = sum(_chance_of_inaccuracy(*pair, m, theta) for pair in means)
        bound = spec.failure_bound(n, m, theta)
        require(
            chance <= bound, f"too likely at θ = {theta}, m = {m}", expected=float(bound), got=float(chance)
        )


@claim.statistical(
    lambda: {
        "target": targets.tables(by_profile(3, 4, 6)),
        "theta": st.sampled_from(["1", "1/2"]),
        "bound": st.sampled_from([1e-6, 0.01]),
    },
    draws=(1, 8, 30),
    examples=lambda: [
        {"target": table_target(3, MAJORITY), "theta": "1/4", "bound": 1e-6},
        {"target": targets.seeded_table(by_profile(3, 4, 6)), "theta": "1", "bound": 1e-6},
        *unless_quick({"target": table_target(3, AND), "theta": "1/2", "bound": 1e-6, "runs": 300}),
    ],
    roles=[estimator],
    scope=lambda: f"n ≤ {by_profile(3, 4, 6)}, θ ≥ 1/4, the learner's own generator and estimates",
)
def the_samples_are_accurate(target: Target, theta: str, bound: float, runs: int | None = None) -> Trials:
    n, f, spectrum = target["inputs"], targets.build(target), targets.coefficients(target)
    m, sets = km.samples_for(n, Fraction(theta), bound), fourier.subsets(range(n))
    levels = spec.search_levels(range(n))
    values = [fourier.bucket_weight(spectrum, level, s) for level in levels for s in sets]
    values += [spectrum.get(s, Fraction(0)) for s in sets]
    observe(m=m)

    def inaccurate(rng: np.random.Generator) -> bool:
        fast = estimator(f, Samples.drawn(n, m, rng))
        estimates = [weight for level in levels for weight in fast.bucket_weights(level, sets)]
        pairs = zip(estimates + fast.coefficients(sets), values, strict=True)
        return not all(spec.accurate(estimate, value, Fraction(theta)) for estimate, value in pairs)

    runs = runs or by_profile(12, 80, 200)
    return Trials(inaccurate, at_most=spec.failure_bound(n, m, Fraction(theta)), runs=runs)


def _uniform(bits: int) -> dict[int, Fraction]:
    return dict.fromkeys(range(2**bits), Fraction(1, 2**bits))


def _streams(*columns: int) -> NDArray[np.int64]:
    return np.array([3 * column + point for column in columns for point in (X, Y, Z)])


@claim.statistical(
    [{"column": column, "apart": apart} for column, apart in [(0, 1), (0, 64), (64, 2048), (4094, 4096)]],
    roles=[sample_points],
    scope="x, y and z of two columns, in two samples that are 1, 64, 2,048 or 4,096 apart",
)
def the_samples_are_uniform_and_independent(column: int, apart: int) -> Distribution:
    """Hoeffding's inequality assumes it. No two of the pairs share a sample."""
    streams = _streams(column, column + 1)

    def pairs(rng: np.random.Generator, size: int) -> NDArray[np.int64]:
        m = 2 * apart * math.ceil(size / apart)
        numbers = to_numbers(sample_points(Samples.drawn(column + 2, m, rng), streams, 0, m))
        earlier, later = numbers.reshape(-1, 2, apart).transpose(1, 0, 2)
        return np.asarray(64 * earlier + later).ravel()[:size]

    return Distribution(pairs, equals=_uniform(12), runs=by_profile(2**17, 2**20, 2**24), batch=True)


@claim.statistical(roles=[sample_points], scope="x, y and z of one column, in the first sample of a run")
def each_run_has_samples_of_its_own() -> Distribution:
    def first(rng: np.random.Generator) -> int:
        return int(to_numbers(sample_points(Samples.drawn(1, 1, rng), _streams(0), 0, 1))[0])

    return Distribution(first, equals=_uniform(3), runs=by_profile(500, 5000, 50_000))
