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


def ln(x: Fraction | int) -> Fraction:
    """The natural logarithm, to 40 digits."""
    digits = Context(prec=40)
    return Fraction(digits.ln(digits.divide(x.numerator, x.denominator)))


def error(h: Concept, f: Concept, distribution: Distribution) -> Fraction:
    """Def 5.1: the probability of the points on which h and f differ."""
    return sum((mass for x, mass in distribution.items() if h(x) != f(x)), Fraction(0))


def is_consistent(h: Concept, sample: Sample) -> bool:
    """Fact 5.4: the hypothesis agrees with every example."""
    return all(h(x) == label for x, label in sample)


def erm_sample_size(concepts: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 5.4: a consistent one of K concepts is good enough after ⌈(ln K + ln 1/δ)/ε⌉ examples."""
    return ceil((ln(concepts) + ln(1 / delta)) / epsilon)


def few_sample_size(epsilon: Fraction, delta: Fraction) -> int:
    """Claim 6.2: ⌈ln(1/δ)/ε⌉ examples learn Cert_z."""
    return ceil(ln(1 / delta) / epsilon)


def few_sample_failure(mass_on_ones: Fraction, epsilon: Fraction, m: int) -> Fraction:
    """Claim 6.2: the learner fails just when the ones weigh more than ε, yet no example is among them."""
    return (1 - mass_on_ones) ** m if mass_on_ones > epsilon else Fraction(0)


def sparse_sample_size(sparsity: int, epsilon: Fraction, delta: Fraction) -> int:
    """Claim 6.7: ⌈(s ln 2 + ln 1/δ)/ε⌉ examples learn a function with at most s ones."""
    return ceil((sparsity * ln(2) + ln(1 / delta)) / epsilon)


def solutions(p: int, equations: Collection[tuple[String, int]]) -> list[String]:
    """The w with a · w = b over GF(2) for each equation (a, b), in lexicographic order."""
    return [w for w in strings(p) if all(sum(map(mul, a, w)) % 2 == b for a, b in equations)]


def linear_rank(rows: Iterable[String]) -> int:
    """The dimension of the span of the rows over GF(2)."""
    basis: list[int] = []
    for row in map(rank, rows):
        for vector in basis:
            row = min(row, row ^ vector)
        basis += [row] if row else []
    return len(basis)


def certificates_left(p: int, equations: Iterable[String]) -> int:
    """After §3.1: linear equations of rank r leave 2^(p − r) certificates to try."""
    return 1 << p - linear_rank(equations)
