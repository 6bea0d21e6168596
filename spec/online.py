"""Online learning in the mistake-bound model (§9.2)."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil
from typing import TypeAlias

from lemmacheck.spec.language import String
from lemmacheck.spec.pac import Concept, ln, verifier_calls_allowed

Example: TypeAlias = tuple[String, int]

MISTAKE_BOUND = 1  # Claim 9.4


def within_one_mistake(mistakes: int, verifier_calls: int, p: int) -> bool:
    """Claim 9.4: Cert_z costs at most one mistake, and at most 2^p calls of the verifier in all.

    >>> [within_one_mistake(mistakes, verifier_calls=32, p=5) for mistakes in (0, 1, 2)]
    [True, True, False]
    >>> [within_one_mistake(1, verifier_calls=calls, p=5) for calls in (31, 32, 33)]
    [True, True, False]
    >>> [within_one_mistake(0, 2**p + more, p) for p in (0, 70) for more in (0, 1)]
    [True, False, True, False]
    """
    return mistakes <= MISTAKE_BOUND and verifier_calls <= verifier_calls_allowed(p)


def within_sparsity(mistakes: int, ones: int) -> bool:
    """Claim 9.5: a function with s ones costs at most s mistakes. Cor 9.6 is the case s = N.

    >>> [within_sparsity(mistakes, ones=8) for mistakes in (7, 8, 9)]
    [True, True, False]
    >>> [within_sparsity(ones + more, ones) for ones in (0, 10**20) for more in (0, 1)]
    [True, False, True, False]
    """
    return mistakes <= ones


def steps_allowed(n: int, index_bits: int) -> int:
    """Cor 9.6: a round takes O((n + l) log N) steps, namely 4(n + l)l: enough for two binary searches.

    >>> steps_allowed(n=13, index_bits=7)
    560
    >>> steps_allowed(0, 0), steps_allowed(5, 0), steps_allowed(0, 1), steps_allowed(10**20 + 1, 25)
    (0, 0, 4, 10000000000000000002600)
    """
    return 4 * (n + index_bits) * index_bits


def running_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 9.7: on ⌈max(4M, 16 ln(2/δ))/ε⌉ examples the learner meets a hypothesis of error ≤ ε/2.

    >>> epsilon, delta = Fraction(1, 10), Fraction(1, 3)  # 16 ln 6 is 28.67, between 4·7 and 4·8
    >>> running_samples(7, epsilon, delta), running_samples(8, epsilon, delta)
    (287, 320)
    >>> running_samples(1, Fraction(3, 10), Fraction(3, 4))  # 16 ln(8/3) / 0.3 is 52.3
    53
    >>> running_samples(0, Fraction(1), Fraction(1)), running_samples(10**20, Fraction(3, 10), delta)
    (12, 1333333333333333333334)
    """
    return ceil(max(Fraction(4 * mistake_bound), 16 * ln(2 / delta)) / epsilon)


def picking_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 9.7: ⌈32 ln(2(M + 1)/δ)/ε⌉ more examples then tell it from those of error > ε.

    >>> picking_samples(5, epsilon=Fraction(1, 100), delta=Fraction(7, 10))  # 3,200 ln(120/7) is 9,093.1
    9094
    >>> picking_samples(0, Fraction(1), Fraction(1))  # 32 ln 2 is 22.2
    23
    >>> picking_samples(2**999 - 1, Fraction(1, 10**15), Fraction(1))  # 32 · 10¹⁸ ln 2
    22180709777918249902
    """
    return ceil(32 * ln(2 * (mistake_bound + 1) / delta) / epsilon)


def survival_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """For Thm 4: none of M hypotheses of error > ε is right ⌈ln(M/δ)/ε⌉ times running.

    >>> survival_samples(5, epsilon=Fraction(1, 100), delta=Fraction(2, 3))  # 100 ln 7.5 is 201.5
    202
    >>> survival_samples(1, Fraction(1, 2), Fraction(1)), survival_samples(2, Fraction(1, 2), Fraction(1))
    (0, 2)
    >>> survival_samples(2**1000, Fraction(1, 10**17), Fraction(1))  # 10²⁰ ln 2
    69314718055994530942
    """
    return ceil(ln(mistake_bound / delta) / epsilon)


def lifetimes(hypotheses: Sequence[Concept], examples: Iterable[Example]) -> list[int]:
    """How many examples each hypothesis gets right, for a learner that takes the next one after a mistake.

    >>> zero, one = (lambda x: 0), (lambda x: 1)
    >>> lifetimes([zero, one, zero, one], [((), label) for label in (0, 0, 1, 1, 1, 1, 0, 0, 1)])
    [2, 3, 1, 0]
    """
    lives = [0]
    for x, label in examples:
        if hypotheses[len(lives) - 1](x) == label:
            lives[-1] += 1
        else:
            lives.append(0)
    return lives


def best_hypothesis(hypotheses: Sequence[Concept], run: list[Example], held_out: list[Example]) -> Concept:
    """Fact 9.7: of the hypotheses met on the run, the first that errs least on the examples held out.

    >>> zero, one, first_bit = (lambda x: 0), (lambda x: 1), (lambda x: x[0])
    >>> script, run = [zero, one, first_bit], [((1,), 1)]  # the run does not get to the last
    >>> best_hypothesis(script, run, held_out=[((0,), 0), ((1,), 1), ((1,), 1)]) is one
    True
    >>> best_hypothesis(script[1::-1], [((0,), 0)], held_out=[((0,), 0)]) is zero
    True
    """
    met = hypotheses[: len(lifetimes(hypotheses, run))]
    return min(met, key=lambda h: sum(h(x) != label for x, label in held_out))


def first_survivor(hypotheses: Sequence[Concept], examples: list[Example], k: int) -> Concept:
    """For Thm 4: the first hypothesis that is right k times running, or else the last one met.

    >>> script = [lambda x: 0, lambda x: 1, lambda x: 0]
    >>> examples = [((), label) for label in (0, 0, 1, 1, 1, 1, 0)]  # they live for 2, 3 and 0
    >>> [script.index(first_survivor(script, examples, k)) for k in (1, 2, 3, 4)]
    [0, 0, 1, 2]
    >>> script.index(first_survivor(script, examples[:3], k=3))
    1
    """
    lives = lifetimes(hypotheses, examples)
    return hypotheses[next((j for j, life in enumerate(lives) if life >= k), len(lives) - 1)]
