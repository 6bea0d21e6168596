"""What a learner by membership queries promises."""

from collections.abc import Collection
from fractions import Fraction

from lemmacheck.spec.fourier import Coefficients, Columns, spectral_norm
from lemmacheck.spec.km import keeps_heavy


def is_light(coefficient: Fraction, theta: Fraction) -> bool:
    """The search must leave out a set with |f̂(S)| < θ/2.

    >>> [is_light(Fraction(c), theta=Fraction("0.3")) for c in ("0", "0.149999", "0.15", "-0.15", "1")]
    [True, True, False, False, False]
    >>> is_light(Fraction(0), theta=Fraction(0)), is_light(1 - Fraction("1e-30"), theta=Fraction(2))
    (False, True)
    """
    return abs(coefficient) < theta / 2


def finds_heavy(found: Collection[Columns], coefficients: Coefficients, theta: Fraction) -> bool:
    """Goldreich–Levin: every heavy set is found, and no light one. A set that is not listed has f̂(S) = 0.

    >>> heavy, between, unlisted = frozenset({0}), frozenset({1}), frozenset({2})
    >>> coefficients = {heavy: Fraction("0.8"), between: Fraction("0.4")}
    >>> for found in [heavy], [heavy, between], [between], [heavy, unlisted]:
    ...     print(finds_heavy(found, coefficients, theta=Fraction("0.8")))
    True
    True
    False
    False
    >>> sets = [frozenset({j}) for j in range(100)]
    >>> any(finds_heavy(sets, dict.fromkeys(set(sets) - {light}, 1), theta=1) for light in sets)
    False
    """
    light = (is_light(coefficients.get(s, Fraction(0)), theta) for s in found)
    return keeps_heavy(found, coefficients, theta) and not any(light)


def in_norm_class(coefficients: Coefficients, norm: Fraction) -> bool:
    """`spectralNormClass`, the premise of `kmLearner_learns`: the spectral norm is at most L.

    >>> coefficients = {frozenset(): Fraction("0.8"), frozenset({0}): Fraction("-0.6")}
    >>> [in_norm_class(coefficients, Fraction(norm)) for norm in ("1.399999", "1.4", "2")]
    [False, True, True]
    >>> in_norm_class({}, Fraction(0)), in_norm_class({frozenset(): Fraction(10**20 + 1)}, Fraction(10**20))
    (True, False)
    """
    return spectral_norm(coefficients) <= norm


def learnt(error: Fraction, epsilon: Fraction) -> bool:
    """`kmLearner_learns`: with probability at least 1 − δ, the uniform error is at most ε.

    >>> [learnt(Fraction(error), epsilon=Fraction("0.1")) for error in ("0", "0.1", "0.100001")]
    [True, True, False]
    >>> [learnt(epsilon + Fraction(more), epsilon) for epsilon in (0, 1) for more in ("0", "1e-30")]
    [True, False, True, False]
    """
    return error <= epsilon
