"""Graph colouring, a language of Def 5.6."""

from collections.abc import Sequence


def is_proper(edges: Sequence[Sequence[int]], colours: int, colouring: Sequence[int]) -> bool:
    """Every vertex has one of the colours, and no edge has the same at both ends.

    >>> triangle = [(0, 1), (1, 2), (2, 0)]
    >>> [is_proper(triangle, 3, it) for it in [(0, 1, 2), (0, 1, 1), (0, 1, 3), (0, 1, 4)]]
    [True, False, False, False]
    >>> any(is_proper([(0, 1)] * k + [(0, 2)] + [(0, 1)] * (299 - k), 2, (0, 1, 0)) for k in range(300))
    False
    >>> any(is_proper([], 2, (0,) * k + (2,) + (0,) * (299 - k)) for k in range(300))
    False
    """
    return all(colour < colours for colour in colouring) and all(
        colouring[u] != colouring[v] for u, v in edges
    )
