"""Statements of the paper read to the letter. Each is false on the witness in docs/sources/errata.md."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from lemmacheck.spec.dimension import Class, littlestone_dimension, vc_dimension
from lemmacheck.spec.pac import ln
from lemmacheck.spec.protocol import COMPLETENESS
from lemmacheck.spec.universal import Rules, accepts_within


def some_dimension_is_one(concepts: Class) -> bool:
    """Claims 6.2 and 9.4 as printed imply this: VCdim = 1, or Ldim = 1.

    >>> some_dimension_is_one([(0, 0), (0, 1)]), some_dimension_is_one([(0, 0)])
    (True, False)
    >>> thresholds = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]  # VCdim 1, Ldim 2
    >>> some_dimension_is_one(thresholds), some_dimension_is_one([(0, 0), (0, 1), (1, 0), (1, 1)])
    (True, False)
    """
    return vc_dimension(concepts) == 1 or littlestone_dimension(concepts) == 1


@cache
def fewest_lex_calls(outcomes: int) -> int:
    """Def 6.5: the calls that the best search needs at worst, when each cuts a row of outcomes in two.

    >>> [fewest_lex_calls(outcomes) for outcomes in range(1, 10)]
    [0, 1, 2, 2, 3, 3, 3, 3, 4]
    """
    cuts = range(1, outcomes)
    return min((1 + max(fewest_lex_calls(k), fewest_lex_calls(outcomes - k)) for k in cuts), default=0)


def search_outcomes(p: int) -> int:
    """Claim 6.3: any of the 2^p certificates may be the first, or there may be none.

    >>> search_outcomes(p=0), search_outcomes(p=5)
    (2, 33)
    >>> search_outcomes(p=70)
    1180591620717411303425
    """
    return (1 << p) + 1


def p_calls_suffice(p: int) -> bool:
    """Proof of Claim 6.3 as printed: p calls tell all those outcomes apart.

    >>> [p_calls_suffice(p) for p in range(6)]
    [False, False, False, False, False, False]
    """
    return fewest_lex_calls(search_outcomes(p)) <= p


def meets_erm_lower_bound(examples: int, concepts: int, epsilon: Fraction, constant: Fraction) -> bool:
    """Fact 5.4 as printed: for some constant, the examples that ERM needs are at least that · ln K / ε.

    >>> half, tenth = Fraction(1, 2), Fraction(1, 10)  # ln 128 / 2ε is 24.3
    >>> [meets_erm_lower_bound(m, concepts=128, epsilon=tenth, constant=half) for m in (24, 25)]
    [False, True]
    >>> meets_erm_lower_bound(0, concepts=1, epsilon=tenth, constant=half)
    True
    >>> [meets_erm_lower_bound(m, 2**2000, tenth, half) for m in (6931, 6932)]  # 10,000 ln 2 is 6,931.5
    [False, True]
    """
    return examples >= constant * ln(concepts) / epsilon


def is_complete(acceptance: Fraction, runs: int) -> bool:
    """Def 5.7, which the proof of Claim 9.2 asserts of one run: a member is accepted with chance ≥ 2/3.

    >>> [is_complete(chance, runs=1) for chance in (Fraction(341, 512), Fraction(2, 3))]
    [False, True]
    >>> [is_complete(Fraction(percent, 100), runs=2) for percent in (42, 43)]
    [False, True]
    >>> is_complete(Fraction(1), runs=0), is_complete(Fraction(0), runs=9)
    (False, False)
    >>> [is_complete(Fraction(1, 1000), runs) for runs in (1098, 1099)]
    [False, True]
    """
    return 1 - (1 - acceptance) ** runs >= COMPLETENESS


def reduces_without_padding(rules: Rules, x: Sequence[int], steps: int) -> bool:
    """§8 as printed, for p(n) = n: a machine with O(n) steps accepts x iff ⟨M, x⟩ is in L*.

    >>> to_the_blank = [(0, 0, 1)] * 4 + [(1, 0, 1)] * 12  # accepts after |x| + 1 steps
    >>> [reduces_without_padding(to_the_blank, x=[0, 1], steps=steps) for steps in (2, 3)]
    [True, False]
    >>> at_once = [(1, 0, 1)] * 16
    >>> [reduces_without_padding(at_once, x=[0, 1], steps=steps) for steps in (0, 1)]
    [False, True]
    """
    return accepts_within(rules, x, steps) == accepts_within(rules, x, len(x))
