"""PAC learning (Def 5.1), and how many examples each learner of §5 and §6 needs."""

from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Context
from fractions import Fraction
from math import ceil
from operator import mul
from typing import TypeAlias

from lemmacheck.spec.language import String, rank, strings

Concept: TypeAlias = Callable[[String], int]
Distribution: TypeAlias = Mapping[String, Fraction]  # the probability of each point
Sample: TypeAlias = Iterable[tuple[String, int]]

DELTA = Fraction(1, 3)  # Def 5.1: a learner may fail on a third of its samples


def ln(x: Fraction | int) -> Fraction:
    """The natural logarithm, to 40 digits.

    >>> ln(3) == Fraction("1.098612288668109691395245236922525704647")
    True
    >>> ln(1), round(float(ln(Fraction(1, 3))), 6)
    (Fraction(0, 1), -1.098612)
    """
    digits = Context(prec=40)
    return Fraction(digits.ln(digits.divide(x.numerator, x.denominator)))


def error(h: Concept, f: Concept, distribution: Distribution) -> Fraction:
    """Def 5.1: the probability of the points on which h and f differ.

    >>> masses = {(0, 0): Fraction(1, 2), (0, 1): Fraction(1, 3), (1, 0): Fraction(1, 6)}
    >>> error(lambda x: x[0], lambda x: x[1], masses), error(any, max, masses)
    (Fraction(1, 2), Fraction(0, 1))
    >>> error(any, all, dict.fromkeys(strings(9), Fraction(1, 512)))
    Fraction(255, 256)
    """
    return sum((mass for x, mass in distribution.items() if h(x) != f(x)), Fraction(0))


def is_consistent(h: Concept, sample: Sample) -> bool:
    """Fact 5.4: the hypothesis agrees with every example.

    >>> [is_consistent(max, [((0, 0), a), ((0, 1), b)]) for a, b in [(0, 1), (0, 0), (1, 1)]]
    [True, False, False]
    >>> any(is_consistent(max, [((0,), int(j == wrong)) for j in range(300)]) for wrong in range(300))
    False
    """
    return all(h(x) == label for x, label in sample)


def erm_sample_size(concepts: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 5.4: a consistent one of K concepts is good enough after ⌈(ln K + ln 1/δ)/ε⌉ examples.

    >>> erm_sample_size(256, epsilon=Fraction(1, 10), delta=DELTA)  # 10 ln 768 is 66.4
    67
    >>> erm_sample_size(256, epsilon=Fraction(1, 10), delta=Fraction(2, 5))  # 10 ln 640 is 64.6
    65
    >>> erm_sample_size(1, Fraction(1), Fraction(1)), erm_sample_size(2, Fraction(1, 3), Fraction(1))
    (0, 3)
    >>> erm_sample_size(2**999, Fraction(1, 10**17), Fraction(1, 2))  # 10²⁰ ln 2
    69314718055994530942
    """
    return ceil((ln(concepts) + ln(1 / delta)) / epsilon)


def few_sample_size(epsilon: Fraction, delta: Fraction) -> int:
    """Claim 6.2: ⌈ln(1/δ)/ε⌉ examples learn Cert_z.

    >>> few_sample_size(epsilon=Fraction(1, 100), delta=DELTA)  # 100 ln 3 is 109.9
    110
    >>> few_sample_size(epsilon=Fraction(1, 10), delta=Fraction(2, 5))  # 10 ln 2.5 is 9.2
    10
    >>> few_sample_size(Fraction(1), Fraction(1)), few_sample_size(Fraction(1, 10**17), Fraction(1, 2**1000))
    (0, 69314718055994530942)
    """
    return ceil(ln(1 / delta) / epsilon)


def verifier_calls_allowed(p: int) -> int:
    """Claims 6.2 and 9.4: the learner tries each of the 2^p certificates at most once.

    >>> verifier_calls_allowed(p=15)
    32768
    >>> verifier_calls_allowed(p=0), verifier_calls_allowed(p=70)
    (1, 1180591620717411303424)
    """
    return 1 << p


def few_sample_failure(mass_on_ones: Fraction, epsilon: Fraction, m: int) -> Fraction:
    """Claim 6.2: the learner fails just when the ones weigh more than ε, yet no example is among them.

    >>> [few_sample_failure(Fraction(k, 10), epsilon=Fraction(3, 10), m=3) for k in (2, 3, 4)]
    [Fraction(0, 1), Fraction(0, 1), Fraction(27, 125)]
    >>> few_sample_failure(Fraction(1, 2), Fraction(0), m=0), few_sample_failure(Fraction(0), Fraction(0), 0)
    (Fraction(1, 1), Fraction(0, 1))
    >>> few_sample_failure(Fraction(1, 2), Fraction(1, 3), m=2000) == Fraction(1, 2**2000)
    True
    """
    return (1 - mass_on_ones) ** m if mass_on_ones > epsilon else Fraction(0)


def sparse_sample_size(sparsity: int, epsilon: Fraction, delta: Fraction) -> int:
    """Claim 6.7: ⌈(s ln 2 + ln 1/δ)/ε⌉ examples learn a function with at most s ones.

    >>> sparse_sample_size(8, epsilon=Fraction(1, 10), delta=DELTA)  # 10 ln 768 is 66.4
    67
    >>> sparse_sample_size(8, epsilon=Fraction(1, 10), delta=Fraction(2, 5))  # 10 ln 640 is 64.6
    65
    >>> sparse_sample_size(0, Fraction(1), Fraction(1)), sparse_sample_size(0, Fraction(1, 10), DELTA)
    (0, 11)
    >>> sparse_sample_size(10**19 - 1, Fraction(1, 10), Fraction(1, 2))  # 10²⁰ ln 2
    69314718055994530942
    """
    return ceil((sparsity * ln(2) + ln(1 / delta)) / epsilon)


def solutions(p: int, equations: Collection[tuple[String, int]]) -> list[String]:
    """The w with a · w = b over GF(2) for each equation (a, b), in lexicographic order.

    >>> solutions(3, [((1, 1, 1), 1), ((1, 1, 0), 0)])
    [(0, 0, 1), (1, 1, 1)]
    >>> solutions(2, [((1, 1), 0), ((1, 1), 1)])
    []
    """
    return [w for w in strings(p) if all(sum(map(mul, a, w)) % 2 == b for a, b in equations)]


def linear_rank(rows: Iterable[String]) -> int:
    """The dimension of the span of the rows over GF(2).

    >>> linear_rank([(1, 1, 0), (0, 1, 1), (1, 0, 1)]), linear_rank([(1, 1, 0), (0, 1, 1), (1, 0, 0)])
    (2, 3)
    >>> linear_rank([(1, 1), (1, 0), (0, 1)]), linear_rank([(0, 0)])
    (2, 0)
    """
    basis: list[int] = []
    for row in map(rank, rows):
        for vector in basis:
            row = min(row, row ^ vector)
        if row:
            basis.append(row)
    return len(basis)


def certificates_left(p: int, equations: Iterable[String]) -> int:
    """After §3.1: linear equations of rank r leave 2^(p − r) certificates to try.

    >>> certificates_left(5, [(1, 1, 0, 0, 0), (0, 1, 1, 0, 0), (1, 0, 1, 0, 0)])
    8
    >>> certificates_left(2, []), certificates_left(2, [(0, 1), (1, 0)])
    (4, 1)
    >>> certificates_left(0, []), certificates_left(129, [(1,) * 129, (0,) + (1,) * 128]) == 2**127
    (1, True)
    """
    return 1 << (p - linear_rank(equations))
