"""Statements of the paper read to the letter. Each is false on the witness in docs/errata.md."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from lemmacheck.spec.dimension import Class, littlestone_dimension, vc_dimension
from lemmacheck.spec.pac import ln
from lemmacheck.spec.universal import Rules, accepts_within


def some_dimension_is_one(concepts: Class) -> bool:
    """Claims 6.2 and 9.4 as printed imply this: VCdim = 1, or Ldim = 1."""
    return vc_dimension(concepts) == 1 or littlestone_dimension(concepts) == 1


@cache
def fewest_lex_calls(outcomes: int) -> int:
    """Def 6.5: the calls that the best search needs at worst, when each cuts a row of outcomes in two."""
    cuts = range(1, outcomes)
    return min((1 + max(fewest_lex_calls(k), fewest_lex_calls(outcomes - k)) for k in cuts), default=0)


def p_calls_suffice(p: int) -> bool:
    """Proof of Claim 6.3 as printed: p calls tell which of 2^p certificates is first, or that none is."""
    return fewest_lex_calls(2**p + 1) <= p


def meets_erm_lower_bound(examples: int, concepts: int, epsilon: Fraction, constant: Fraction) -> bool:
    """Fact 5.4 as printed: for some constant, the examples that ERM needs are at least that · ln K / ε."""
    return examples >= constant * ln(concepts) / epsilon


def is_complete(acceptance: Fraction, runs: int) -> bool:
    """Def 5.7, which the proof of Claim 9.2 asserts of one run: a member is accepted with chance ≥ 2/3."""
    return 1 - (1 - acceptance) ** runs >= Fraction(2, 3)


def reduces_without_padding(rules: Rules, x: Sequence[int], steps: int) -> bool:
    """§8 as printed, for p(n) = n: a machine with O(n) steps accepts x iff ⟨M, x⟩ is in L*."""
    return accepts_within(rules, x, steps) == accepts_within(rules, x, len(x))
