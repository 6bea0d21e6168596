"""The language Lex(V), and the search for first certificates with an oracle for it."""

from lemmacheck.spec.language import String, Verifier, rank, strings


def lex_verifier(verifier: Verifier, z: String, k: int, w: String) -> bool:
    """Prop 6.6: V_lex accepts the certificates of z whose rank is at most k.

    >>> def ends_in_z(z, w):
    ...     return w[-1:] == z
    >>> [lex_verifier(ends_in_z, z=(1,), k=k, w=(1, 0, 1)) for k in (4, 5, 6)]
    [False, True, True]
    >>> lex_verifier(ends_in_z, z=(0,), k=5, w=(1, 0, 1))
    False
    """
    return rank(w) <= k and verifier(z, w)


def in_lex(verifier: Verifier, z: String, k: int, p: int) -> bool:
    """Def 6.5: (z, k) is in Lex(V) iff z has a certificate of rank at most k.

    >>> def is_z(z, w):
    ...     return w == z
    >>> in_lex(is_z, z=(1, 0, 1), k=5, p=3), in_lex(is_z, z=(1, 0, 1), k=4, p=3)
    (True, False)
    """
    return any(lex_verifier(verifier, z, k, w) for w in strings(p))


def oracle_calls_allowed(p: int) -> int:
    """Claim 6.3: binary search asks p times, and once more to tell a non-member.

    >>> oracle_calls_allowed(p=15), oracle_calls_allowed(p=20)
    (16, 21)
    >>> oracle_calls_allowed(p=0), oracle_calls_allowed(p=10**20)
    (1, 100000000000000000001)
    """
    return p + 1


def few_oracle_calls(calls: int, p: int) -> bool:
    """Claim 6.3: the search keeps to that.

    >>> [few_oracle_calls(calls, p=20) for calls in (20, 21, 22)]
    [True, True, False]
    >>> [few_oracle_calls(p + more, p) for p in (0, 10**20) for more in (1, 2)]
    [True, False, True, False]
    """
    return calls <= oracle_calls_allowed(p)


def search_is_on_track(first: int, low: int, high: int, candidates: int) -> bool:
    """Claim 6.3, the invariant of binary search: just so many ranks are left, and that of w* is among them.

    >>> [first for first in range(16) if search_is_on_track(first, low=8, high=11, candidates=4)]
    [8, 9, 10, 11]
    >>> [search_is_on_track(0, low=0, high=high, candidates=4) for high in (2, 3, 4)]
    [False, True, False]
    >>> search_is_on_track(0, low=-1, high=2, candidates=4)
    False
    """
    return 0 <= low <= first <= high and high - low + 1 == candidates
