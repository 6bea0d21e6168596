"""The definitions of `fourier.py` as recursions on the columns, a form that can be proved for every n.

A point is its rank, so column 0 is its highest bit, and the points that begin with `prefix` go on as
2·prefix or 2·prefix + 1. A set S is the number Σ 2^j over its columns j. The level k is the last k columns,
and its bucket S splits into 2S and 2S + 1. `fourier.spectrum` holds the two forms to each other.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from lemmacheck.spec.fourier import sign_bit, sign_value

BooleanFunction: TypeAlias = Callable[[int], int]  # of a point
RealFunction: TypeAlias = Callable[[int], Fraction]  # of a point
Coefficients: TypeAlias = Callable[[int], Fraction]  # of a set


def as_signs(f: BooleanFunction) -> RealFunction:
    """`signVal` of f.

    >>> print(*map(as_signs(lambda x: x), (0, 1)))
    1 -1
    """
    return lambda x: Fraction(sign_value(f(x)))


def coefficient(f: RealFunction, n: int, s: int, prefix: int = 0) -> Fraction:
    """`fourierCoeff`: f̂(S) = E[f χ_S], over the n columns after the prefix.

    >>> first_of_two = as_signs(lambda x: x // 2)
    >>> print(*(coefficient(first_of_two, 2, s) for s in range(4)))
    0 1 0 0
    """
    if n == 0:
        return f(prefix)
    at_zero, at_one = coefficient(f, n - 1, s // 2, 2 * prefix), coefficient(f, n - 1, s // 2, 2 * prefix + 1)
    return (at_zero - at_one) / 2 if s % 2 else (at_zero + at_one) / 2


def expansion(coefficients: Coefficients, n: int, x: int, bucket: int = 0) -> Fraction:
    """g(x) = Σ_S ĝ(S) χ_S(x), over the sets of n more columns in the bucket.

    >>> print(*(expansion(lambda s: Fraction(10**s), 2, x) for x in range(4)))
    1111 -1089 -909 891
    """
    if n == 0:
        return coefficients(bucket)
    without = expansion(coefficients, n - 1, x // 2, 2 * bucket)
    with_the_column = expansion(coefficients, n - 1, x // 2, 2 * bucket + 1)
    return without - with_the_column if x % 2 else without + with_the_column


def sign_of(coefficients: Coefficients, n: int) -> BooleanFunction:
    """The Boolean function sign(g), for the g with these coefficients.

    >>> [sign_of(lambda s: Fraction(1 + s), 1)(x) for x in (0, 1)], sign_of(lambda s: Fraction(1), 1)(1)
    ([0, 1], 0)
    """
    return lambda x: sign_bit(expansion(coefficients, n, x))


def mean_square(f: RealFunction, n: int, prefix: int = 0) -> Fraction:
    """E[f²], over the n columns after the prefix.

    >>> print(mean_square(Fraction, 0), mean_square(Fraction, 2))
    0 7/2
    """
    if n == 0:
        return f(prefix) ** 2
    return (mean_square(f, n - 1, 2 * prefix) + mean_square(f, n - 1, 2 * prefix + 1)) / 2


def uniform_error(h: BooleanFunction, f: BooleanFunction, n: int, prefix: int = 0) -> Fraction:
    """`uniformError`: the share of the points after the prefix on which h and f differ.

    >>> print(uniform_error(lambda x: x % 2, lambda x: int(x == 7), 3))
    3/8
    """
    if n == 0:
        return Fraction(1) if h(prefix) != f(prefix) else Fraction(0)
    return (uniform_error(h, f, n - 1, 2 * prefix) + uniform_error(h, f, n - 1, 2 * prefix + 1)) / 2


def bucket_weight(f: RealFunction, n: int, level: int = 0, bucket: int = 0, prefix: int = 0) -> Fraction:
    """`bucketWeight`: the sum of f̂(U)² over the sets U in the bucket. That of level 0 holds all sets.

    >>> all_three = as_signs(lambda x: int(x == 7))
    >>> print(bucket_weight(all_three, 3), *(bucket_weight(all_three, 3, 2, s) for s in range(4)))
    1 5/8 1/8 1/8 1/8
    """
    if level == n:
        return coefficient(f, n, bucket, prefix) ** 2
    without = bucket_weight(f, n, level + 1, 2 * bucket, prefix)
    return without + bucket_weight(f, n, level + 1, 2 * bucket + 1, prefix)


def spectral_norm(f: RealFunction, n: int, level: int = 0, bucket: int = 0) -> Fraction:
    """`spectralNormClass`: the sum of |f̂(U)| over the sets U in the bucket.

    >>> print(spectral_norm(as_signs(lambda x: int(x == 7)), 3))
    5/2
    """
    if level == n:
        return abs(coefficient(f, n, bucket))
    return spectral_norm(f, n, level + 1, 2 * bucket) + spectral_norm(f, n, level + 1, 2 * bucket + 1)


class Tree(NamedTuple):
    """A decision tree. Nodes 0 and 1 are the leaves, and each other node is above its two children."""

    column: Callable[[int], int]
    if_zero: Callable[[int], int]
    if_one: Callable[[int], int]


def bit_of(number: int, place: int) -> int:
    """The bit that stands for 2^place.

    >>> [bit_of(6, place) for place in range(4)]
    [0, 1, 1, 0]
    """
    return number % 2 if place == 0 else bit_of(number // 2, place - 1)


def tree_value(tree: Tree, n: int, node: int, x: int) -> int:
    """The leaf that x reaches from this node.

    >>> both = Tree(column=lambda node: 3 - node, if_zero=lambda node: 0, if_one=lambda node: node - 1)
    >>> [tree_value(both, 2, node, x) for node in (2, 3) for x in range(4)]
    [0, 1, 0, 1, 0, 0, 0, 1]
    """
    if node < 2:
        return node
    child = tree.if_one(node) if bit_of(x, n - 1 - tree.column(node)) else tree.if_zero(node)
    return tree_value(tree, n, child, x)


def leaf_count(tree: Tree, node: int) -> int:
    """`DecisionTree.leafCount` of the tree below this node.

    >>> both = Tree(column=lambda node: 3 - node, if_zero=lambda node: 0, if_one=lambda node: node - 1)
    >>> [leaf_count(both, node) for node in range(4)]
    [1, 1, 2, 3]
    """
    return 1 if node < 2 else leaf_count(tree, tree.if_zero(node)) + leaf_count(tree, tree.if_one(node))
