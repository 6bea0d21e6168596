"""Languages with verifiers (Def 5.6), at one length n of instance and one length p of certificate."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TypeAlias

String: TypeAlias = tuple[int, ...]  # of 0 and 1
Verifier: TypeAlias = Callable[[String, String], bool]  # V(z, w)


def strings(length: int) -> Iterator[String]:
    """{0, 1}^length in lexicographic order.

    >>> list(strings(2))
    [(0, 0), (0, 1), (1, 0), (1, 1)]
    """
    return product((0, 1), repeat=length)


def rank(w: String) -> int:
    """Def 6.5: the place of w in lexicographic order, from 0.

    >>> rank((0, 0, 0)), rank((0, 0, 1)), rank((1, 1, 0))
    (0, 1, 6)
    >>> rank(()), rank((1,) * 129) == 2**129 - 1
    (0, True)
    """
    number = 0
    for bit in w:
        number = 2 * number + bit
    return number


def is_member(verifier: Verifier, z: String, p: int) -> bool:
    """Def 5.6: z is in the language iff the verifier accepts some certificate.

    >>> def is_below(z, w):
    ...     return w < z
    >>> is_member(is_below, z=(0, 1), p=2), is_member(is_below, z=(0, 0), p=2)
    (True, False)
    """
    return any(verifier(z, w) for w in strings(p))


def first_certificate(verifier: Verifier, z: String, p: int) -> String | None:
    """Def 6.1: w*, the lexicographically first certificate that is accepted, or None for a non-member.

    >>> def is_above(z, w):
    ...     return w > z
    >>> first_certificate(is_above, z=(0, 1), p=2), first_certificate(is_above, z=(1, 1), p=2)
    ((1, 0), None)
    """
    return next((w for w in strings(p) if verifier(z, w)), None)
