"""Fourier analysis of Boolean functions on n inputs, under the uniform distribution. Bit 0 reads as +1."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import combinations, product
from typing import Any, TypeAlias

Point: TypeAlias = tuple[int, ...]
Columns: TypeAlias = frozenset[int]
BooleanFunction: TypeAlias = Callable[[Point], int]
Coefficients: TypeAlias = Mapping[Columns, Fraction]
DecisionTree: TypeAlias = Any  # a leaf, 0 or 1, or [column, if_zero, if_one]


def cube(n: int) -> list[Point]:
    """All points of {0, 1}ⁿ."""
    return list(product((0, 1), repeat=n))


def subsets(columns: Iterable[int]) -> list[Columns]:
    """All sets of these columns, smallest first."""
    pool = sorted(columns)
    return [frozenset(s) for size in range(len(pool) + 1) for s in combinations(pool, size)]


def mean(values: Iterable[int | Fraction]) -> Fraction:
    """The expectation of equally likely values."""
    listed = list(values)
    return Fraction(sum(listed), len(listed))


def sign_value(bit: int) -> int:
    """`signVal`: 0 reads as +1, and 1 as −1."""
    return 1 - 2 * bit


def sign_bit(value: Fraction) -> int:
    """The bit that reads as sign(value), where sign(0) = +1."""
    return int(value < 0)


def character(s: Columns, x: Point) -> int:
    """χ_S(x): the parity of the columns in S, read as a sign."""
    return sign_value(sum(x[i] for i in s) % 2)


def coefficient(f: BooleanFunction, n: int, s: Columns) -> Fraction:
    """`fourierCoeff`: f̂(S) = E[f χ_S]."""
    return mean(sign_value(f(x)) * character(s, x) for x in cube(n))


def spectrum(f: BooleanFunction, n: int) -> Coefficients:
    """f̂(S) for every S."""
    return {s: coefficient(f, n, s) for s in subsets(range(n))}


def spectral_norm(coefficients: Coefficients) -> Fraction:
    """`spectralNormClass`: Σ_S |f̂(S)|."""
    return sum(map(abs, coefficients.values()), Fraction(0))


def bucket_weight(coefficients: Coefficients, level: Columns, bucket: Columns) -> Fraction:
    """`bucketWeight`: the sum of f̂(U)² over the U with U ∩ J = S, for the level J and the bucket S."""
    return sum((c**2 for u, c in coefficients.items() if u & level == bucket), Fraction(0))


def expansion(coefficients: Coefficients, x: Point) -> Fraction:
    """g(x) = Σ_S ĝ(S) χ_S(x)."""
    return sum((c * character(s, x) for s, c in coefficients.items()), Fraction(0))


def uniform_error(h: BooleanFunction, f: BooleanFunction, n: int) -> Fraction:
    """`uniformError`: the share of the points on which h and f differ."""
    return mean(h(x) != f(x) for x in cube(n))


def tree_value(tree: DecisionTree, x: Point) -> int:
    """The leaf that x reaches."""
    return tree if isinstance(tree, int) else tree_value(tree[1 + x[tree[0]]], x)


def leaf_count(tree: DecisionTree) -> int:
    """`DecisionTree.leafCount`."""
    return 1 if isinstance(tree, int) else leaf_count(tree[1]) + leaf_count(tree[2])


def squares_sum_to_one(coefficients: Coefficients) -> bool:
    """Parseval's identity for a Boolean function: Σ_S f̂(S)² = 1."""
    return sum(c**2 for c in coefficients.values()) == 1


def norm_at_most_leaves(coefficients: Coefficients, leaves: int) -> bool:
    """`sum_abs_fourierCoeff_signVal_le_leafCount`: a tree's spectral norm is at most its number of leaves."""
    return spectral_norm(coefficients) <= leaves


def norm_at_least_one(coefficients: Coefficients) -> bool:
    """`one_le_sum_abs_fourierCoeff_signVal`: a Boolean function has spectral norm at least 1."""
    return spectral_norm(coefficients) >= 1


def error_at_most_squared_distance(h: BooleanFunction, f: BooleanFunction, g: Coefficients, n: int) -> bool:
    """In `uniformError_kmHypothesis_le`: the error of h = sign(g) is at most E[(f − g)²]."""
    return uniform_error(h, f, n) <= mean((sign_value(f(x)) - expansion(g, x)) ** 2 for x in cube(n))
