"""VC dimension (Def 5.2) and Littlestone dimension (Def 9.3) of a finite class that is not empty."""

from collections.abc import Collection, Sequence
from itertools import combinations, count
from typing import TypeAlias

Concept: TypeAlias = tuple[int, ...]  # its label, 0 or 1, at each point
Class: TypeAlias = Collection[Concept]


def domain(concepts: Class) -> range:
    """The points, numbered from 0."""
    return range(len(next(iter(concepts), ())))


def shatters(concepts: Class, points: Sequence[int]) -> bool:
    """Def 5.2: the concepts label the points in every possible way."""
    return len({tuple(c[x] for x in points) for c in concepts}) == 1 << len(points)


def vc_dimension(concepts: Class) -> int:
    """Def 5.2: the size of the largest shattered set; its subsets are shattered too, so sizes have no gap."""
    return next(
        d for d in count() if not any(shatters(concepts, s) for s in combinations(domain(concepts), d + 1))
    )


def consistent(concepts: Class, x: int, label: int) -> frozenset[Concept]:
    """The concepts that give the point this label."""
    return frozenset(c for c in concepts if c[x] == label)


def shatters_some_tree(concepts: Class, depth: int) -> bool:
    """Def 9.3: some complete tree of points has, for each of its paths, a concept that labels it so."""
    return bool(concepts) and (
        depth == 0
        or any(
            all(shatters_some_tree(consistent(concepts, x, label), depth - 1) for label in (1, 0))
            for x in domain(concepts)
        )
    )


def littlestone_dimension(concepts: Class) -> int:
    """Def 9.3: the depth of the deepest shattered tree."""
    return next(d for d in count() if not shatters_some_tree(concepts, d + 1))
