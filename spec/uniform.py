"""The concepts UnifCert_z, and what §9.1 says of them. `codeword` is Enc(w*), or None for a non-member."""

from collections.abc import Sequence
from fractions import Fraction

from lemmacheck.spec.language import String, rank
from lemmacheck.spec.protocol import COMPLETENESS

MARKOV_SHARE = Fraction(99, 100)


def unif_cert(codeword: String | None, i: String) -> int:
    """Def 9.1: UnifCert_z(i, x) is Enc(w*)_i if z is a member and 0 otherwise, whatever x is."""
    return 0 if codeword is None else codeword[rank(i)]


def dimension_is_small(vc_dimension: int, n: int) -> bool:
    """§9.1: there are at most 2^n concepts, so VCdim ≤ n."""
    return vc_dimension <= n


def required_error(radius: int, length: int) -> Fraction:
    """Claim 9.2: the learner must reach ε*/100."""
    return Fraction(radius, length) / 100


def decodable_share(errors_at: Sequence[int], radius: int) -> Fraction:
    """Claim 9.2: the share of the x whose word has at most t errors."""
    return Fraction(sum(errors <= radius for errors in errors_at), len(errors_at))


def completeness(runs: int) -> Fraction:
    """Claim 9.2: a run accepts if the learner succeeds and x is good, so 0.66 for one and 0.8844 for two."""
    return 1 - (1 - COMPLETENESS * MARKOV_SHARE) ** runs
