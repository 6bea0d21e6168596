"""The concepts UnifCert_z, and what §9.1 says of them. `codeword` is Enc(w*), or None for a non-member."""

from collections.abc import Sequence
from fractions import Fraction

from lemmacheck.spec.language import String, rank
from lemmacheck.spec.protocol import COMPLETENESS

MARKOV_SHARE = Fraction(99, 100)  # Claim 9.2: of the x, so many give a word that decodes
DRAWS = 2  # the repair of Claim 9.2: one run falls short of 2/3


def unif_cert(codeword: String | None, i: String) -> int:
    """Def 9.1: UnifCert_z(i, x) is Enc(w*)_i if z is a member and 0 otherwise, whatever x is.

    >>> [unif_cert((0, 0, 1, 0), i) for i in [(0, 1), (1, 0)]], unif_cert(None, (1, 0))
    ([0, 1], 0)
    """
    return 0 if codeword is None else codeword[rank(i)]


def dimension_is_small(vc_dimension: int, n: int) -> bool:
    """§9.1: there are at most 2^n concepts, so VCdim ≤ n.

    >>> [dimension_is_small(vc_dimension, n=8) for vc_dimension in (7, 8, 9)]
    [True, True, False]
    >>> [dimension_is_small(n + more, n) for n in (0, 10**20) for more in (0, 1)]
    [True, False, True, False]
    """
    return vc_dimension <= n


def required_error(radius: int, length: int) -> Fraction:
    """Claim 9.2: the learner must reach ε*/100.

    >>> required_error(radius=23, length=128)
    Fraction(23, 12800)
    >>> print(required_error(radius=0, length=8), required_error(radius=10**20 + 1, length=10**21))
    0 100000000000000000001/100000000000000000000000
    """
    return Fraction(1, 100) * radius / length


def decodable_share(errors_at: Sequence[int], radius: int) -> Fraction:
    """Claim 9.2: the share of the x whose word has at most t errors.

    >>> decodable_share([0, 2, 3, 3, 4], radius=3)
    Fraction(4, 5)
    >>> print(decodable_share([0, 1, 1], radius=0), decodable_share(range(70_001), radius=256))
    1/3 257/70001
    """
    return Fraction(sum(1 for errors in errors_at if errors <= radius), len(errors_at))


def meets_markovs_bound(decodable: Fraction, mean_errors: Fraction, radius: int) -> bool:
    """Claim 9.2: each word that is not decodable has t + 1 errors or more, which the mean must pay for.

    >>> [meets_markovs_bound(Fraction(4, 5), Fraction(k, 10), radius=5) for k in (11, 12, 13)]
    [False, True, True]
    >>> [meets_markovs_bound(Fraction(share), Fraction(0), radius=0) for share in ("1", "0.999")]
    [True, False]
    >>> [meets_markovs_bound(Fraction(0), Fraction(10**20 + more), radius=10**20) for more in (0, 1)]
    [False, True]
    """
    return (1 - decodable) * (radius + 1) <= mean_errors


def completeness(runs: int = DRAWS) -> Fraction:
    """Claim 9.2: a run accepts if the learner succeeds and x is good, so 0.66 for one and 0.8844 for two.

    >>> float(completeness(runs=1)), float(completeness())
    (0.66, 0.8844)
    >>> completeness(runs=0), completeness(runs=100) == 1 - Fraction(34, 100) ** 100
    (Fraction(0, 1), True)
    """
    return 1 - (1 - COMPLETENESS * MARKOV_SHARE) ** runs
