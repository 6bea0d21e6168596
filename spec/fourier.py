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
    """All points of {0, 1}ⁿ.

    >>> cube(2)
    [(0, 0), (0, 1), (1, 0), (1, 1)]
    """
    return list(product((0, 1), repeat=n))


def subsets(columns: Iterable[int]) -> list[Columns]:
    """All sets of these columns, smallest first.

    >>> [sorted(s) for s in subsets([5, 2])]
    [[], [2], [5], [2, 5]]
    >>> len(subsets(range(3)))
    8
    """
    pool = sorted(columns)
    return [frozenset(s) for size in range(len(pool) + 1) for s in combinations(pool, size)]


def mean(values: Iterable[int | Fraction]) -> Fraction:
    """The expectation of equally likely values.

    >>> print(mean([1, 1, -1]))
    1/3
    """
    listed = list(values)
    return sum(listed) / Fraction(len(listed))


def sign_value(bit: int) -> int:
    """`signVal`: 0 reads as +1, and 1 as −1.

    >>> sign_value(0), sign_value(1)
    (1, -1)
    """
    return 1 - 2 * bit


def sign_bit(value: Fraction) -> int:
    """The bit that reads as sign(value), where sign(0) = +1.

    >>> sign_bit(Fraction("-1e-9")), sign_bit(Fraction(0)), sign_bit(Fraction("1e-9"))
    (1, 0, 0)
    """
    return int(value < 0)


def character(s: Columns, x: Point) -> int:
    """χ_S(x): the parity of the columns in S, read as a sign.

    >>> [character({0, 2}, x) for x in [(0, 1, 0), (1, 1, 0), (0, 0, 1), (1, 0, 1)]]
    [1, -1, -1, 1]
    """
    return sign_value(sum(x[i] for i in s) % 2)


def coefficient(f: BooleanFunction, n: int, s: Columns) -> Fraction:
    """`fourierCoeff`: f̂(S) = E[f χ_S]. In these examples `all` is the AND of the bits, and `any` their OR.

    >>> print(coefficient(all, 3, set()), coefficient(all, 3, {0}), coefficient(all, 3, {0, 1}))
    3/4 1/4 -1/4
    """
    return mean(sign_value(f(x)) * character(s, x) for x in cube(n))


def spectrum(f: BooleanFunction, n: int) -> Coefficients:
    """f̂(S) for every S.

    >>> {tuple(s): str(c) for s, c in spectrum(all, 2).items()}
    {(): '1/2', (0,): '1/2', (1,): '1/2', (0, 1): '-1/2'}
    """
    return {s: coefficient(f, n, s) for s in subsets(range(n))}


def spectral_norm(coefficients: Coefficients) -> Fraction:
    """`spectralNormClass`: Σ_S |f̂(S)|.

    >>> print(spectral_norm(spectrum(all, 3)))
    5/2
    """
    return sum(map(abs, coefficients.values()), Fraction(0))


def bucket_weight(coefficients: Coefficients, level: Columns, bucket: Columns) -> Fraction:
    """`bucketWeight`: the sum of f̂(U)² over the U with U ∩ J = S, for the level J and the bucket S.

    >>> print(*(bucket_weight(spectrum(all, 3), {1, 2}, s) for s in subsets({1, 2})))
    5/8 1/8 1/8 1/8
    """
    return sum((c**2 for u, c in coefficients.items() if u & level == bucket), Fraction(0))


def expansion(coefficients: Coefficients, x: Point) -> Fraction:
    """g(x) = Σ_S ĝ(S) χ_S(x).

    >>> print(*(expansion(spectrum(all, 2), x) for x in cube(2)))
    1 1 1 -1
    """
    return sum((c * character(s, x) for s, c in coefficients.items()), Fraction(0))


def uniform_error(h: BooleanFunction, f: BooleanFunction, n: int) -> Fraction:
    """`uniformError`: the share of the points on which h and f differ.

    >>> print(uniform_error(any, all, 3), uniform_error(all, any, 3), uniform_error(all, all, 3))
    3/4 3/4 0
    """
    return mean(h(x) != f(x) for x in cube(n))


def tree_value(tree: DecisionTree, x: Point) -> int:
    """The leaf that x reaches.

    >>> [tree_value([1, 0, [0, 1, 0]], x) for x in cube(2)]
    [0, 1, 0, 0]
    """
    if isinstance(tree, int):
        return tree
    column, if_zero, if_one = tree
    return tree_value(if_one if x[column] else if_zero, x)


def leaf_count(tree: DecisionTree) -> int:
    """`DecisionTree.leafCount`.

    >>> leaf_count(0), leaf_count([1, [0, 0, 1], [0, 1, [2, 0, 1]]])
    (1, 5)
    """
    if isinstance(tree, int):
        return 1
    _, if_zero, if_one = tree
    return leaf_count(if_zero) + leaf_count(if_one)


def squares_sum_to_one(coefficients: Coefficients) -> bool:
    """Parseval's identity for a Boolean function: Σ_S f̂(S)² = 1.

    >>> squares_sum_to_one(spectrum(all, 3))
    True
    >>> [squares_sum_to_one({frozenset(): Fraction(c)}) for c in ("0.999999", "-1", "1.000001")]
    [False, True, False]
    >>> squares_sum_to_one({}), squares_sum_to_one({frozenset(): 1 + Fraction("1e-30")})
    (False, False)
    >>> squares_sum_to_one({frozenset({i}): Fraction(1, 20) for i in range(400)})
    True
    """
    return sum(c**2 for c in coefficients.values()) == 1


def norm_at_most_leaves(coefficients: Coefficients, leaves: int) -> bool:
    """`sum_abs_fourierCoeff_signVal_le_leafCount`: a tree's spectral norm is at most its number of leaves.

    >>> [norm_at_most_leaves({frozenset(): Fraction(c)}, leaves=3) for c in ("1", "3", "3.000001")]
    [True, True, False]
    >>> norm_at_most_leaves({}, leaves=0), norm_at_most_leaves({frozenset(): Fraction("-1e-30")}, leaves=0)
    (True, False)
    >>> [norm_at_most_leaves({frozenset(): Fraction(10**20 + more)}, 10**20) for more in (0, 1)]
    [True, False]
    """
    return spectral_norm(coefficients) <= leaves


def norm_at_least_one(coefficients: Coefficients) -> bool:
    """`one_le_sum_abs_fourierCoeff_signVal`: a Boolean function has spectral norm at least 1.

    >>> [norm_at_least_one({frozenset(): Fraction(c)}) for c in ("0.999999", "-1", "2")]
    [False, True, True]
    >>> norm_at_least_one({}), norm_at_least_one({frozenset(): 1 - Fraction("1e-30")})
    (False, False)
    >>> norm_at_least_one({frozenset({i}): Fraction(1, 1000) for i in range(1000)})
    True
    """
    return spectral_norm(coefficients) >= 1


def error_at_most_squared_distance(h: BooleanFunction, f: BooleanFunction, g: Coefficients, n: int) -> bool:
    """In `uniformError_kmHypothesis_le`: the error of h = sign(g) is at most E[(f − g)²].

    It is tight for f = −1 and g = 0, where h = +1. It fails for that h once g leans toward f.

    >>> h, f = (lambda x: 0), (lambda x: 1)
    >>> for g in "0.5", "0", "-0.000001":
    ...     print(g, error_at_most_squared_distance(h, f, {frozenset(): Fraction(g)}, n=1))
    0.5 True
    0 True
    -0.000001 False

    An h that errs on a quarter of the points is allowed at the distance 1/2, and no nearer.

    >>> [error_at_most_squared_distance(any, f, {frozenset(): Fraction(g)}, n=2) for g in ("-0.5", "-0.501")]
    [True, False]
    """
    return uniform_error(h, f, n) <= mean((sign_value(f(x)) - expansion(g, x)) ** 2 for x in cube(n))
