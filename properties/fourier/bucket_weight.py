"""`bucketWeight_eq_expect_sample`: the estimator of a bucket's weight is unbiased."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck import Claim, Mean, by_profile, part, require
from lemmacheck.impl import km
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import restriction_cases
from lemmacheck.properties.generators.targets import (
    TOLERANCE,
    Case,
    Target,
    all_tables,
    table_target,
    target_cases,
)
from lemmacheck.properties.km.cases import AND, MAJORITY, samples_for_spec
from lemmacheck.properties.km.estimates import bucket_estimate
from lemmacheck.spec import fourier as spec
from lemmacheck.spec.fourier import Columns
from lemmacheck.spec.km import bucket_estimate as defined_estimate

built_in_estimate = part(km.bucket_estimate)

claim = Claim(
    "fourier.bucket-weight",
    "The mean of the estimator over all (x, y, z) is the bucket's weight",
    source="bucketWeight_eq_expect_sample",
    lemmas=[spec.bucket_weight, defined_estimate],
    roles=[bucket_estimate],
)


@claim.exhaustive(
    lambda: target_cases(all_tables(2)), scope="every function of n ≤ 2, every level and bucket"
)
@claim.search(
    {"target": st.integers(0, 255).map(lambda table: targets.table_target(3, f"{table:08b}"))},
    draws=(1, 8, 40),
    scope="n = 3, every level and bucket",
)
@claim.exhaustive(
    lambda f: restriction_cases(f, 4, "every level and bucket"),
    instance=FunctionFile,
    scope="every level and bucket, on up to 4 of its inputs",
)
def is_estimated_without_bias(target: Target) -> None:
    _require_no_bias(bucket_estimate, target)


# Seven million points are too many for outside code that asks one at a time.
@claim.exhaustive(
    lambda: target_cases(all_tables(by_profile(1, 3, 3))),
    roles=[built_in_estimate],
    scope=lambda: f"the built-in estimator, on every function of n ≤ {by_profile(1, 3, 3)}",
)
def the_built_in_estimator_has_no_bias(target: Target) -> None:
    _require_no_bias(built_in_estimate, target)


def _buckets(functions: Iterable[Target]) -> Iterator[Case]:
    for target in functions:
        for level in spec.subsets(range(target["inputs"])):
            yield from ({"target": target, "level": level, "bucket": s} for s in spec.subsets(level))


def _weight(target: Target, level: Columns, bucket: Columns) -> Fraction:
    return spec.bucket_weight(targets.coefficients(target), level, bucket)


def _random_samples(rng: np.random.Generator, m: int, target: Target) -> NDArray[np.uint8]:
    return random_bits(rng, m, 3, target["inputs"])


@claim.exhaustive(
    lambda: _buckets(all_tables(by_profile(1, 2, 2))),
    roles=[],
    scope=lambda: f"the definition, on one random sample of every function of n ≤ {by_profile(1, 2, 2)}",
)
def the_defined_estimator_has_no_bias(target: Target, level: Columns, bucket: Columns) -> Mean:
    f, weight = targets.definition(target), _weight(target, level, bucket)
    return Mean(
        lambda rng: defined_estimate(f, samples_for_spec(_random_samples(rng, 1, target)), level, bucket),
        at_least=weight,
        at_most=weight,
    )


# Code that tosses coins of its own may be right, but has no exact mean to compute.
@claim.exhaustive(
    lambda: _buckets([table_target(1, "01")]),
    optional=True,
    scope="two random samples of a function of n = 1, every level and bucket",
)
def has_no_bias_on_two_samples(target: Target, level: Columns, bucket: Columns) -> Mean:
    """An estimator that is right on the whole cube may still be biased on a few samples."""
    f, weight = targets.build(target), _weight(target, level, bucket)
    return Mean(
        lambda rng: bucket_estimate(f, _random_samples(rng, 2, target), level, bucket),
        at_least=weight - TOLERANCE,
        at_most=weight + TOLERANCE,
    )


@claim.statistical(
    [
        {"target": table_target(70, table, [69, 0, 9], [3, 64]), "level": level, "bucket": bucket}
        for table, level, bucket in [
            (MAJORITY, frozenset(range(9, 70)), frozenset({64})),
            (AND, frozenset(range(70)), frozenset({0, 3, 64})),
        ]
    ],
    scope="n = 70, estimates from 50 random samples, of buckets that weigh 1/4 and 1/16",
)
def has_no_bias_on_many_columns(target: Target, level: Columns, bucket: Columns) -> Mean:
    f, weight, m = targets.build(target), float(_weight(target, level, bucket)), 50
    bias = by_profile(0.1, 0.04, 0.01)
    return Mean(
        lambda rng: bucket_estimate(f, _random_samples(rng, m, target), level, bucket),
        at_least=weight - TOLERANCE,
        at_most=weight + TOLERANCE,
        deviation=1 / math.sqrt(m) + TOLERANCE,  # it is a mean of m independent signs
        catches=(weight - bias, weight + bias),
    )


def _require_no_bias(estimate: Callable[..., float], target: Target) -> None:
    n, f, coefficients = target["inputs"], targets.build(target), targets.coefficients(target)
    samples = np.array(spec.cube(3 * n), np.uint8).reshape(-1, 3, n)
    for level in spec.subsets(range(n)):
        for bucket in spec.subsets(level):
            got = estimate(f, samples, level, bucket)
            weight = spec.bucket_weight(coefficients, level, bucket)
            where = f"the bucket {sorted(bucket)} of the level {sorted(level)}"
            require(abs(got - weight) <= TOLERANCE, f"wrong mean for {where}", expected=weight, got=got)
