"""VC dimension (Def 5.2) and Littlestone dimension (Def 9.3) of a finite class that is not empty."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations, count
from typing import Any, TypeAlias

Concept: TypeAlias = tuple[int, ...]  # its label, 0 or 1, at each point
Class: TypeAlias = Collection[Concept]
Tree: TypeAlias = "int | Sequence[Any]"  # the place of a concept in its class, or (point, if_zero, if_one)


def domain(concepts: Class) -> range:
    """The points, numbered from 0.

    >>> domain([(0, 1, 1), (1, 0, 0)])
    range(0, 3)
    """
    return range(len(next(iter(concepts), ())))


def shatters(concepts: Class, points: Sequence[int]) -> bool:
    """Def 5.2: the concepts label the points in every possible way.

    >>> even = [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
    >>> shatters(even, [0, 2]), shatters(even[1:], [0, 2]), shatters(even, [0, 1, 2])
    (True, False, False)
    >>> shatters([tuple(map(int, f"{k:09b}")) for k in range(512)], range(9))
    True
    """
    return len({tuple(c[x] for x in points) for c in concepts}) == 1 << len(points)


def vc_dimension(concepts: Class) -> int:
    """Def 5.2: the size of the largest shattered set; its subsets are shattered too, so sizes have no gap.

    >>> cube = [(a, b, c) for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    >>> vc_dimension(cube), vc_dimension(cube[1:]), vc_dimension(cube[:3]), vc_dimension(cube[:1])
    (3, 2, 1, 0)
    """
    return next(
        d for d in count() if not any(shatters(concepts, s) for s in combinations(domain(concepts), d + 1))
    )


def consistent(concepts: Class, x: int, label: int) -> frozenset[Concept]:
    """The concepts that give the point this label.

    >>> [set(consistent([(0, 0), (0, 1)], x=1, label=label)) for label in (0, 1)]
    [{(0, 0)}, {(0, 1)}]
    """
    return frozenset(c for c in concepts if c[x] == label)


def mistake_bound(concepts: Class) -> int:
    """Def 9.3: the mistakes that the best online learner makes against the worst adversary.

    >>> thresholds = [(1,) * k + (0,) * (7 - k) for k in range(8)]
    >>> [mistake_bound(thresholds[:size]) for size in range(1, 9)]
    [0, 1, 1, 2, 2, 2, 2, 3]
    >>> singletons = [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    >>> mistake_bound(singletons), mistake_bound([tuple(1 - y for y in c) for c in singletons])
    (1, 1)
    """

    @cache
    def still_to_come(left: frozenset[Concept]) -> int:
        disputed = (x for x in domain(left) if len({c[x] for c in left}) == 2)
        return max((min(after(left, x, guess) for guess in (0, 1)) for x in disputed), default=0)

    def after(left: frozenset[Concept], x: int, guess: int) -> int:
        return max((label != guess) + still_to_come(consistent(left, x, label)) for label in (0, 1))

    return still_to_come(frozenset(concepts))


def shatters_some_tree(concepts: Class, depth: int) -> bool:
    """Some complete tree of points has, for each of its paths, a concept that labels the path so.

    >>> thresholds = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
    >>> shatters_some_tree(thresholds, depth=2), shatters_some_tree(thresholds[1:], depth=2)
    (True, False)
    """
    return bool(concepts) and (
        depth == 0
        or any(
            all(shatters_some_tree(consistent(concepts, x, label), depth - 1) for label in (1, 0))
            for x in domain(concepts)
        )
    )


def littlestone_dimension(concepts: Class) -> int:
    """Littlestone's form of Def 9.3: the depth of the deepest shattered tree.

    >>> thresholds = [(1,) * k + (0,) * (7 - k) for k in range(8)]
    >>> [littlestone_dimension(thresholds[:size]) for size in range(1, 9)]
    [0, 1, 1, 2, 2, 2, 2, 3]
    """
    return next(d for d in count() if not shatters_some_tree(concepts, d + 1))


def is_shattered_tree(
    concepts: Sequence[Concept], tree: Tree, depth: int, path: Sequence[tuple[int, int]] = ()
) -> bool:
    """The tree is complete to this depth, and each leaf names a concept that agrees with the path to it.

    >>> thresholds = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
    >>> [is_shattered_tree(thresholds, (1, (0, 0, 1), (2, 2, 3)), depth) for depth in (1, 2, 3)]
    [False, True, False]
    >>> [is_shattered_tree(thresholds, (1, *leaves), 1) for leaves in [(1, 2), (2, 2), (1, 1)]]
    [True, False, False]
    >>> paths = [[(x, int(x == wrong)) for x in range(20)] for wrong in range(21)]
    >>> [is_shattered_tree([(0,) * 20], 0, 20, path) for path in paths].index(True)
    20
    """
    if isinstance(tree, int):
        return len(path) == depth and all(concepts[tree][x] == label for x, label in path)
    x, *subtrees = tree
    return all(is_shattered_tree(concepts, subtrees[label], depth, [*path, (x, label)]) for label in (0, 1))


def dimensions_are_ordered(concepts: Class, vc: int, littlestone: int) -> bool:
    """Fact 5.3, and as used in Claim 9.4: VCdim ≤ Ldim ≤ log₂ of the number of distinct concepts.

    >>> eight = [(1,) * k + (0,) * (7 - k) for k in range(8)]
    >>> [vc for vc in range(-2, 6) if dimensions_are_ordered(eight, vc, littlestone=3)]
    [0, 1, 2, 3]
    >>> dimensions_are_ordered(eight[1:] * 2, vc=1, littlestone=3)
    False
    >>> dimensions_are_ordered(eight[:1], 0, 0), dimensions_are_ordered(eight[:1], 0, 1)
    (True, False)
    >>> many = [tuple(map(int, f"{k:09b}")) for k in range(512)]
    >>> dimensions_are_ordered(many, 9, 9), dimensions_are_ordered(many[1:], 9, 9)
    (True, False)
    """
    return 0 <= vc <= littlestone < len(set(concepts)).bit_length()


def closed_neighbourhoods(vertices: int, edges: Collection[tuple[int, int]]) -> list[Concept]:
    """The class of an undirected graph: each vertex labels itself and its neighbours 1.

    >>> closed_neighbourhoods(3, edges=[(0, 1), (2, 1)])
    [(1, 1, 0), (1, 1, 1), (0, 1, 1)]
    >>> sum(map(sum, closed_neighbourhoods(300, edges=[])))
    300
    """
    return [
        tuple(int(u == v or (u, v) in edges or (v, u) in edges) for u in range(vertices))
        for v in range(vertices)
    ]
