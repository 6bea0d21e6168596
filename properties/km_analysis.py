"""The lemmas behind the Kushilevitz–Mansour theorem, on estimates injected at the very edge of accuracy."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, count, observe, part, premise, require
from lemmacheck.impl import km
from lemmacheck.impl.km_limits import TooManyBuckets
from lemmacheck.properties import targets
from lemmacheck.properties.km_samples import Case
from lemmacheck.properties.targets import Target, table_target
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns

threshold_for, found_sets, hypothesis = part(km.threshold_for), part(km.found_sets), part(km.hypothesis)

EDGE = 1 - Fraction(1, 2**10)
BENT = table_target(4, "0001000100011110")  # all 16 coefficients are ±1/4
MAJORITY = table_target(3, "00010111")


class Injected:
    """A target's true weights and coefficients, each off by the next of `errors`, in units of θ²/4."""

    def __init__(self, target: Target, theta: str, errors: list[str]) -> None:
        self.inputs: int = target["inputs"]
        self.theta, self.spectrum = Fraction(theta), targets.coefficients(target)
        self.weighed: list[int] = []
        self._errors = cycle([Fraction(error) * self.theta**2 / 4 for error in errors])

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        self.weighed.append(len(buckets))
        return [self._blurred(fourier.bucket_weight(self.spectrum, level, s)) for s in buckets]

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        return [self._blurred(self.spectrum.get(s, Fraction(0))) for s in sets]

    def _blurred(self, value: Fraction) -> Fraction:
        estimate = value + next(self._errors)
        premise(spec.accurate(estimate, value, self.theta))
        return estimate


@st.composite
def _injections(draw: st.DrawFn, functions: st.SearchStrategy[Target], scales: list[Fraction]) -> Case:
    """θ is the size of one of the coefficients times a scale. A few errors lie just outside the premise."""
    target = draw(functions)
    size = draw(st.sampled_from(sorted(set(map(abs, targets.coefficients(target).values())))))
    shares = st.sampled_from([-EDGE, EDGE, Fraction(0)] * 6 + [Fraction(1)])
    errors = draw(st.lists(shares, min_size=1, max_size=3))
    return {
        "target": target,
        "theta": str(size * draw(st.sampled_from(scales))),
        "errors": list(map(str, errors)),
    }


def _functions() -> st.SearchStrategy[Target]:
    return targets.tables(4) | targets.trees(6, 6) | targets.twisted_juntas(by_profile(12, 24, 70))


def _at_the_edge(*pairs: tuple[Target, Fraction]) -> list[Case]:
    return [
        {"target": target, "theta": str(theta), "errors": [str(error)]}
        for target, theta in pairs
        for error in (-EDGE, EDGE)
    ]


keeps_heavy = Claim(
    "km.keeps-heavy",
    "On accurate estimates no set with a coefficient of size at least θ is dropped",
    source="inter_mem_bucketSearch",
    lemmas=[spec.keeps_heavy, spec.accurate],
)


def _accurate_bucket(unknown: Unknowns) -> tuple[Any, Any, Any]:
    """θ, the weight of a bucket, and whether it survives on an accurate estimate."""
    theta, weight, estimate = map(unknown.real, ("theta", "weight", "estimate"))
    unknown.assume(theta > 0, weight >= 0, spec.accurate(estimate, weight, theta))
    return theta, weight, km.survives(estimate, threshold_for(theta))


@keeps_heavy.proof(roles=[threshold_for], scope="one bucket; every θ, weight and accurate estimate")
def a_heavy_bucket_survives(unknown: Unknowns) -> Any:
    theta, weight, survives = _accurate_bucket(unknown)
    unknown.assume(weight >= theta**2)
    return survives


@keeps_heavy.search(
    lambda: _injections(_functions(), [Fraction(1), EDGE]),
    draws=(8, 120, 2500),
    examples=_at_the_edge((MAJORITY, Fraction(1, 2)), (BENT, Fraction(1, 4))),
    roles=[found_sets],
    scope="tables, trees and juntas times parities; θ at a coefficient, estimates at the edge",
)
def finds_every_heavy_set(target: Target, theta: str, errors: list[str]) -> None:
    injected = Injected(target, theta, errors)
    found = found_sets(injected, injected.theta)
    kept = spec.keeps_heavy(found, injected.spectrum, injected.theta)
    require(kept, "a heavy set is dropped", expected=injected.spectrum, got=found)


few_buckets = Claim(
    "km.few-buckets",
    "On accurate estimates at most 4/θ² buckets survive a level, and at most 8/θ² are weighed at each level "
    "after the root",
    source="mul_card_bucketSearch_le_one",
    lemmas=[spec.few_survive, spec.accurate],
)


@few_buckets.proof(roles=[threshold_for], scope="one bucket; every θ, weight and accurate estimate")
def a_survivor_weighs_enough(unknown: Unknowns) -> Any:
    theta, weight, survives = _accurate_bucket(unknown)
    unknown.assume(survives)
    return spec.few_survive(1, theta, weight)


@few_buckets.search(
    lambda: _injections(_functions(), [2 * EDGE**2, Fraction(2), 2 / EDGE, Fraction(1)]),
    draws=(8, 120, 2500),
    examples=_at_the_edge((BENT, EDGE**2 / 2), (BENT, 1 / EDGE / 2), (table_target(9, "0110"), Fraction(1))),
    roles=[found_sets],
    scope="tables, trees and juntas times parities; weights at θ²/4, estimates at the edge",
)
def few_survive_and_few_are_weighed(target: Target, theta: str, errors: list[str]) -> None:
    injected = Injected(target, theta, errors)
    found, bound = found_sets(injected, injected.theta), 4 / injected.theta**2
    # Each survivor is weighed as two buckets at the next level.
    for survivors in len(found), *(weighed // 2 for weighed in injected.weighed):
        require(
            spec.few_survive(survivors, injected.theta), "too many survive", expected=bound, got=survivors
        )
    count("buckets weighed at a level", max(injected.weighed[1:], default=0), at_most=int(2 * bound))


class _AllHeavy(Injected):
    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        self.weighed.append(len(buckets))
        return [Fraction(1)] * len(buckets)


@few_buckets.search(
    roles=[found_sets], cases=[{"inputs": 16}], scope="inaccurate estimates that keep all buckets"
)
def stops_at_its_budget_and_never_trims(inputs: int) -> None:
    injected = _AllHeavy(table_target(inputs, "0"), "1", ["0"])
    try:
        found = found_sets(injected, injected.theta)
    except TooManyBuckets:
        count("buckets weighed at a level", max(injected.weighed), exactly=32_768)
    else:
        require(False, "it goes on past its budget", expected="an error", got=f"{len(found)} sets")


error_on_accurate = Claim(
    "km.error-on-accurate",
    "On accurate estimates the error is at most θ²/4 + θL",
    source="uniformError_kmHypothesis_le",
    lemmas=[spec.error_bound, spec.accurate, fourier.spectral_norm, fourier.uniform_error],
    roles=[hypothesis],
)


def _hard_cases() -> list[Case]:
    # At twice the size of its light coefficients a conjunction loses them all, and the hypothesis errs.
    conjunctions = [(table_target(n, "0" * (2**n - 1) + "1"), Fraction(4, 2**n)) for n in (4, 5)]
    exact = [(target, Fraction(1, 16)) for target in (table_target(1, "11"), MAJORITY, BENT)]
    return _at_the_edge(*exact, *conjunctions)


@error_on_accurate.search(
    lambda: _injections(targets.tables(4) | targets.trees(5, 6), [Fraction(2, 2**k) for k in (4, 2, 1, 0)]),
    draws=(8, 100, 2500),
    examples=_hard_cases,
    scope="n ≤ 5, L the spectral norm itself, estimates at the edge, the error computed exactly",
)
def errs_within_the_bound(target: Target, theta: str, errors: list[str]) -> None:
    injected, n = Injected(target, theta, errors), target["inputs"]
    bound = spec.error_bound(injected.theta, fourier.spectral_norm(injected.spectrum))
    premise(bound < 1)
    cube = fourier.cube(n)
    values = dict(
        zip(cube, hypothesis(injected, injected.theta)(np.array(cube, np.uint8)).tolist(), strict=True)
    )
    error = fourier.uniform_error(values.__getitem__, targets.definition(target), n)
    observe(share_of_bound=round(float(error / bound), 3))
    require(error <= bound, "the error is over the bound", expected=bound, got=error)
