"""The search and the hypothesis on the numbered sets of `fourier_numbered.py`, where they can be proved.

`km.search` and `km.hypothesis` hold the shipped code to these definitions.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from lemmacheck.spec.fourier_numbered import Coefficients

Estimate: TypeAlias = Callable[[int, int], Fraction]  # of a level and a bucket


def next_level(estimate: Estimate, threshold: Fraction, level: int, kept: Sequence[int]) -> list[int]:
    """In `bucketSearch`: split each bucket of the level before, and keep the halves at the threshold.

    >>> next_level(lambda level, s: Fraction(s, level), threshold=1, level=3, kept=[1, 3])
    [3, 6, 7]
    """
    survivors = []
    for bucket in kept:
        for half in 2 * bucket, 2 * bucket + 1:
            if threshold <= estimate(level, half):
                survivors.append(half)
    return survivors


def bucket_search(estimate: Estimate, threshold: Fraction, level: int) -> list[int]:
    """`bucketSearch` over so many columns. The root, too, must reach the threshold.

    >>> def found(light):
    ...     return bucket_search(lambda level, s: 0.99 if (level, s) == light else 1, threshold=1, level=2)
    >>> found(light=None), found(light=(1, 1)), found(light=(2, 2)), found(light=(0, 0))
    ([0, 1, 2, 3], [0, 1], [0, 1, 3], [])
    """
    if level == 0:
        return [0] if threshold <= estimate(0, 0) else []
    return next_level(estimate, threshold, level, bucket_search(estimate, threshold, level - 1))


def hypothesis(found: Sequence[int], sample_coefficient: Coefficients) -> Coefficients:
    """`kmHypothesis` is the sign of this expansion: the sets found, with their sample coefficients.

    >>> print(*map(hypothesis([1, 2], lambda s: Fraction(1 + s, 7)), range(4)))
    0 2/7 3/7 0
    """
    return lambda s: sample_coefficient(s) if s in found else Fraction(0)
