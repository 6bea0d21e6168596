"""How many samples Kushilevitz–Mansour needs for its estimates to be accurate."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, Unknowns, by_profile, observe, part, require
from lemmacheck.impl import km
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.km_estimates import Samples
from lemmacheck.properties import targets
from lemmacheck.properties.km_estimates import estimator
from lemmacheck.properties.km_samples import Case, for_spec
from lemmacheck.properties.targets import Target, table_target
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec

estimate_on = part(km.bucket_estimate)
theta_for, samples_needed, sample_size = part(km.theta_for), part(km.samples_needed), part(km.sample_size)

accuracy = Claim(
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


def _all_small_functions() -> Iterator[Case]:
    for n in range(1, by_profile(2, 3, 3) + 1):
        yield from ({"target": table_target(n, f"{table:0{2**n}b}")} for table in range(2**2**n))


@accuracy.exhaustive(
    _all_small_functions,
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
    every_x = for_spec(everything[:: 4**n])
    means += [
        (spec.sample_coefficient(targets.definition(target), every_x, s), spectrum.get(s, Fraction(0)))
        for s in sets
    ]
    for theta, m in (Fraction(2), 10), (Fraction(2), 40), (Fraction(3, 2), 60), (Fraction(1), 160):
        chance, bound = (
            sum(_chance_of_inaccuracy(*pair, m, theta) for pair in means),
            spec.failure_bound(n, m, theta),
        )
        require(
            chance <= bound, f"too likely at θ = {theta}, m = {m}", expected=float(bound), got=float(chance)
        )


@accuracy.statistical(
    lambda: {
        "target": targets.tables(by_profile(3, 4, 6)),
        "theta": st.sampled_from(["1", "1/2"]),
        "bound": st.sampled_from([1e-6, 0.01]),
    },
    draws=(1, 8, 30),
    examples=[{"target": table_target(3, "00010111"), "theta": "1/4", "bound": 1e-6}],
    roles=[estimator],
    scope=lambda: f"n ≤ {by_profile(3, 4, 6)}, θ ≥ 1/4, the learner's own generator and estimates",
)
def the_samples_are_accurate(target: Target, theta: str, bound: float) -> Trials:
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

    return Trials(inaccurate, at_most=spec.failure_bound(n, m, Fraction(theta)), runs=by_profile(12, 50, 200))


enough = Claim(
    "km.sample-size",
    "For L ≥ 1 and ε, δ in (0, 1), θ = ε/(2L) and m = ⌈(512 L⁴/ε⁴) ln(2(n + 2)2ⁿ/δ)⌉ bring the error to at "
    "most ε and the chance of failure to at most δ; m is never rounded down",
    source="kmLearner_learns",
    lemmas=[spec.suffices, spec.error_bound, spec.failure_bound, spec.hoeffding_exponent],
)


@enough.proof(
    roles=[theta_for, samples_needed], scope="every L ≥ 1 and ε in (0, 1); the logarithm is any real"
)
def both_bounds_are_met(unknown: Unknowns) -> Any:
    norm, epsilon, logarithm, m = map(unknown.real, ("norm", "epsilon", "logarithm", "m"))
    unknown.assume(norm >= 1, epsilon > 0, epsilon < 1, logarithm > 0)
    theta = theta_for(norm, epsilon)
    unknown.assume(m >= (needed := samples_needed(theta, logarithm)))
    return unknown.all(
        [
            spec.error_bound(theta, norm) <= epsilon,
            spec.hoeffding_exponent(m, theta) >= logarithm,
            needed * epsilon**4 == 512 * norm**4 * logarithm,
        ]
    )


@enough.search(
    {
        "n": st.integers(0, 4096),
        "norm": st.floats(1, 1000),
        "epsilon": st.floats(1e-4, 1, exclude_max=True),
        "delta": st.floats(0, 1, exclude_min=True, exclude_max=True),
    },
    draws=(15, 200, 4000),
    examples=[{"n": n, "norm": 4, "epsilon": e, "delta": 0.01} for n in (0, 16, 4096) for e in (0.25, 1e-4)],
    roles=[sample_size],
    scope="n ≤ 4,096, L ≤ 1,000, ε ≥ 1e-4, any δ; m far past 2⁵³",
)
def is_the_least_that_suffices(n: int, norm: float, epsilon: float, delta: float) -> None:
    m, exact = sample_size(n, norm, epsilon, delta), (Fraction(norm), Fraction(epsilon), Fraction(delta))
    require(spec.suffices(m, n, *exact), "m is too small", got=m)
    require(not spec.suffices(m - 1, n, *exact), "m is larger than the theorem's", got=m)
