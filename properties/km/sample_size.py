"""The parameters of `kmLearner_learns`: θ = ε/(2L) and the theorem's m meet both ε and δ."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, expect, part, require
from lemmacheck.impl import km
from lemmacheck.impl.targets import Tree
from lemmacheck.properties.km.cases import as_black_box
from lemmacheck.properties.km.entry_points import (
    SearchParameters,
    builtin_learner,
    public_learn,
    search_parameters_of,
)
from lemmacheck.spec import km as spec

theta_for, samples_needed, sample_size = part(km.theta_for), part(km.samples_needed), part(km.sample_size)

claim = Claim(
    "km.sample-size",
    "For L ≥ 1 and ε, δ in (0, 1), θ = ε/(2L) and m = ⌈(512 L⁴/ε⁴) ln(2(n + 2)2ⁿ/δ)⌉ bring the error to at "
    "most ε and the chance of failure to at most δ; m is never rounded down",
    source="kmLearner_learns",
    lemmas=[
        spec.theta_for,
        spec.sample_bound,
        spec.suffices,
        spec.error_bound,
        spec.failure_bound,
        spec.hoeffding_exponent,
    ],
)


@claim.proof(
    roles=[theta_for, samples_needed], scope="every L ≥ 1 and ε in (0, 1); the logarithm is any real"
)
def both_bounds_are_met(unknown: Unknowns) -> Any:
    norm, epsilon, logarithm, m = map(unknown.real, ("norm", "epsilon", "logarithm", "m"))
    unknown.assume(norm >= 1, epsilon > 0, epsilon < 1, logarithm > 0)
    theta = theta_for(norm, epsilon)
    needed = samples_needed(theta, logarithm)
    unknown.assume(m >= needed)
    return unknown.all(
        [
            spec.error_bound(theta, norm) <= epsilon,
            spec.hoeffding_exponent(m, theta) >= logarithm,
            needed == spec.sample_bound(norm, epsilon, logarithm),
        ]
    )


@claim.search(
    {
        "n": st.integers(0, 4096),
        "norm": st.floats(1, 1000),
        "epsilon": st.floats(1e-4, 1, exclude_max=True),
        "delta": st.floats(0, 1, exclude_min=True, exclude_max=True),
    },
    draws=(15, 200, 4000),
    examples=[
        {"n": n, "norm": norm, "epsilon": epsilon, "delta": 0.01}
        for n in (0, 16, 4096)
        for norm, epsilon in [(4, 0.25), (4, 1e-4), (1000, 0.25)]
    ],
    roles=[sample_size],
    scope="n ≤ 4,096, L ≤ 1,000, ε ≥ 1e-4, m far past 2⁵³",
)
def is_the_least_that_suffices(n: int, norm: float, epsilon: float, delta: float) -> None:
    theta = spec.theta_for(Fraction(norm), Fraction(epsilon))
    _require_least_that_suffices(sample_size(n, norm, epsilon, delta), n, theta, delta)


def require_the_theorems_search(begun: SearchParameters, n: int, theta: Fraction, delta: float) -> None:
    expect("θ", got=begun.theta, expected=theta)
    expect("threshold", got=begun.threshold, expected=spec.threshold(theta))
    _require_least_that_suffices(begun.samples, n, theta, delta)


def _require_least_that_suffices(m: int, n: int, theta: Fraction, delta: float) -> None:
    require(spec.suffices(m, n, theta, Fraction(delta)), "m is too small", got=m)
    require(not spec.suffices(m - 1, n, theta, Fraction(delta)), "m is larger than the theorem's", got=m)


@claim.search(
    {
        "n": st.integers(1, 20),
        "norm": st.floats(1, 8),
        "epsilon": st.floats(0.15, 0.99),
        "delta": st.floats(1e-15, 0.99),
    },
    draws=(5, 40, 1000),
    examples=[
        {"n": 6, "norm": 8, "epsilon": 0.4, "delta": 0.01},
        {"n": 20, "norm": 7.5, "epsilon": 0.15, "delta": 1e-15},
        {"n": 1, "norm": 1, "epsilon": 0.99, "delta": 0.9},
    ],
    roles=[public_learn, builtin_learner],
    scope="`lemmacheck.learn` and the role's learner, as far as the bucket search: n ≤ 20, L ≤ 8, ε ≥ 0.15",
)
def learn_searches_with_that_theta_and_m(n: int, norm: float, epsilon: float, delta: float) -> None:
    theta, dictator = spec.theta_for(Fraction(norm), Fraction(epsilon)), Tree.from_nested(n, [0, 0, 1])
    for f in dictator, as_black_box(dictator):
        for run in (
            partial(public_learn, f, n, method="km", norm=norm, epsilon=epsilon, delta=delta),
            partial(builtin_learner, f, n, norm, epsilon, delta, np.random.default_rng(0)),
        ):
            require_the_theorems_search(search_parameters_of(run), n, theta, delta)
