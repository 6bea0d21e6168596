"""VC dimension (Def 5.2) and Littlestone dimension (Def 9.3) of a finite class that is not empty."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations, count
from typing import Any, TypeAlias

Concept: TypeAlias = tuple[int, ...]  # its label, 0 or 1, at each point
Class: TypeAlias = Collection[Concept]
Tree: TypeAlias = "int | Sequence[Any]"  # the place of a concept in its class, or (point, if_zero, if_one)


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


def mistake_bound(concepts: Class) -> int:
    """Def 9.3: the mistakes that the best online learner makes against the worst adversary."""

    @cache
    def still_to_come(left: frozenset[Concept]) -> int:
        disputed = (x for x in domain(left) if len({c[x] for c in left}) == 2)
        return max((min(after(left, x, guess) for guess in (0, 1)) for x in disputed), default=0)

    def after(left: frozenset[Concept], x: int, guess: int) -> int:
        return max((label != guess) + still_to_come(consistent(left, x, label)) for label in (0, 1))

    return still_to_come(frozenset(concepts))


def shatters_some_tree(concepts: Class, depth: int) -> bool:
    """Some complete tree of points has, for each of its paths, a concept that labels the path so."""
    return bool(concepts) and (
        depth == 0
        or any(
            all(shatters_some_tree(consistent(concepts, x, label), depth - 1) for label in (1, 0))
            for x in domain(concepts)
        )
    )


def littlestone_dimension(concepts: Class) -> int:
    """Littlestone's form of Def 9.3: the depth of the deepest shattered tree."""
    return next(d for d in count() if not shatters_some_tree(concepts, d + 1))


def is_shattered_tree(
    concepts: Sequence[Concept], tree: Tree, depth: int, path: Sequence[tuple[int, int]] = ()
) -> bool:
    """The tree is complete to this depth, and each leaf names a concept that agrees with the path to it."""
    if isinstance(tree, int):
        return len(path) == depth and all(concepts[tree][x] == label for x, label in path)
    x, *subtrees = tree
    return all(is_shattered_tree(concepts, subtrees[label], depth, [*path, (x, label)]) for label in (0, 1))


def dimensions_are_ordered(concepts: Class, vc: int, littlestone: int) -> bool:
    """Fact 5.3, and as used in Claim 9.4: VCdim ≤ Ldim ≤ log₂ of the number of distinct concepts."""
    return 0 <= vc <= littlestone < len(set(concepts)).bit_length()


def closed_neighbourhoods(vertices: int, edges: Collection[tuple[int, int]]) -> list[Concept]:
    """The class of an undirected graph: each vertex labels itself and its neighbours 1."""
    return [
        tuple(int(u == v or (u, v) in edges or (v, u) in edges) for u in range(vertices))
        for v in range(vertices)
    ]
