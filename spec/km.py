"""The Kushilevitz–Mansour algorithm and its analysis, as Cslib's `UniformLearning` states them."""

import math
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import TypeAlias

from lemmacheck.spec.fourier import (
    BooleanFunction,
    Coefficients,
    Columns,
    Point,
    character,
    expansion,
    mean,
    sign_bit,
    sign_value,
)

Sample: TypeAlias = tuple[Point, Point, Point]
Estimate: TypeAlias = Callable[[Columns, Columns], Fraction]


def search_levels(columns: Sequence[int]) -> list[Columns]:
    """`searchLevels`: the sets of the suffixes of the list, from the whole list down to the empty one."""
    return [frozenset(columns[i:]) for i in range(len(columns) + 1)]


def bucket_search(estimate: Estimate, threshold: Fraction, columns: Sequence[int]) -> set[Columns]:
    """`bucketSearch`: split each bucket kept over the list's tail on its head, and keep the heavy ones."""
    kept = bucket_search(estimate, threshold, columns[1:]) if columns else {frozenset[int]()}
    split = kept | {s.union(columns[:1]) for s in kept}
    return {s for s in split if threshold <= estimate(frozenset(columns), s)}


def piecewise(level: Columns, x: Point, z: Point) -> Point:
    """The point (x, z): the columns of the level from x, and the others from z."""
    return tuple(x[i] if i in level else z[i] for i in range(len(x)))


def bucket_estimate(f: BooleanFunction, samples: Sequence[Sample], level: Columns, s: Columns) -> Fraction:
    """`bucketEstimate`: the average of f(x, z) χ_S(x) f(y, z) χ_S(y)."""
    return mean(
        sign_value(f(piecewise(level, x, z))) * character(s, x)
        * sign_value(f(piecewise(level, y, z))) * character(s, y)
        for x, y, z in samples
    )  # fmt: skip


def sample_coefficient(f: BooleanFunction, samples: Sequence[Sample], s: Columns) -> Fraction:
    """`sampleCoeff`: the average of f(x) χ_S(x)."""
    return mean(sign_value(f(x)) * character(s, x) for x, _, _ in samples)
