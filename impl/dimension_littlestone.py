"""The search for a shattered tree of a given depth.

A tree of depth d needs a point that gets each label from 2^(d − 1) distinct concepts. The most even splits
are tried first, and of each split the smaller side, which fails sooner.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.dimension_classes import ConceptClass, Search, most_even_first, rarer

# A leaf is the row of a concept that agrees with its path. A node is (column, if_zero, if_one).
MistakeTree: TypeAlias = "int | tuple[int, MistakeTree, MistakeTree]"

SMALL_CLASS_CONCEPTS, SMALL_CLASS_CELLS = 1 << 12, 1 << 22
MAX_REMEMBERED_BYTES = 128 << 20


class TreeFinder:
    """Splits a large class as a matrix until its parts are small enough to split as sets."""

    def __init__(self, concepts: ConceptClass) -> None:
        self.concepts = concepts
        self.solved: dict[tuple[int, int], MistakeTree | None] = {}
        self.room = MAX_REMEMBERED_BYTES // (256 + len(concepts.rows) // 8)

    def search(self, depth: int) -> Search[MistakeTree]:
        """Looks for a shattered tree of a depth from 1 to log₂ of the number of concepts."""
        small = len(self.concepts.rows) <= SMALL_CLASS_CONCEPTS and self.concepts.cells <= SMALL_CLASS_CELLS
        return self.search_small(depth) if small else self.search_large(depth)

    def search_small(self, depth: int) -> Search[MistakeTree]:
        return self._split_set(
            (1 << len(self.concepts.rows)) - 1, self.concepts.points_as_sets, depth, 0.0, 1.0
        )

    def search_large(self, depth: int) -> Search[MistakeTree]:
        return self._split_matrix(np.ones(len(self.concepts.rows), bool), depth, 0.0, 1.0)

    def _split_matrix(
        self, left: NDArray[np.bool], depth: int, done: float, share: float
    ) -> Search[MistakeTree]:
        """`left` marks at least 2^depth concepts. Their search is a `share` of the whole, after `done`."""
        concepts, size = self.concepts, int(np.count_nonzero(left))
        if depth == 0:
            return int(concepts.rows[left.argmax()])
        yield done
        if 2 * size <= len(left):
            return (yield from _at(done, TreeFinder(concepts.subclass(np.flatnonzero(left))).search(depth)))
        starts, members = concepts.by_point.indptr, concepts.by_point.indices
        counts = left.astype(np.int32) @ concepts.by_point
        points = most_even_first(rarer(counts, size), 1 << depth - 1)
        for rank, point in enumerate(points):
            part = share / (2 * len(points))
            labels = np.zeros_like(left)
            labels[members[starts[point] : starts[point + 1]]] = True
            subtrees: dict[int, MistakeTree] = {}
            for label in _smaller_side_first(counts[point], size):
                side = left & (labels == label)
                before = done + (2 * rank + len(subtrees)) * part
                subtree = yield from self._split_matrix(side, depth - 1, before, part)
                if subtree is None:
                    break
                subtrees[label] = subtree
            else:
                return int(concepts.columns[point]), subtrees[0], subtrees[1]
        return None

    def _split_set(
        self, concepts: int, points: dict[int, int], depth: int, done: float, share: float
    ) -> Search[MistakeTree]:
        """Likewise, with concepts and points as sets."""
        if depth == 1:
            return self._stump(concepts, points)
        if (concepts, depth) in self.solved:
            return self.solved[concepts, depth]
        yield done
        size, points = concepts.bit_count(), _restricted(points, concepts)
        most_uneven = size - (1 << depth)
        splits = sorted(
            (gap, ones) for ones in points if (gap := abs(2 * ones.bit_count() - size)) <= most_uneven
        )
        tree = None
        for rank, (_, ones) in enumerate(splits):
            part = share / (2 * len(splits))
            subtrees: dict[int, MistakeTree] = {}
            for label in _smaller_side_first(ones.bit_count(), size):
                side = ones if label else concepts ^ ones
                before = done + (2 * rank + len(subtrees)) * part
                subtree = yield from self._split_set(side, points, depth - 1, before, part)
                if subtree is None:
                    break
                subtrees[label] = subtree
            else:
                tree = points[ones], subtrees[0], subtrees[1]
                break
        if len(self.solved) > self.room:
            self.solved.clear()
        self.solved[concepts, depth] = tree
        return tree

    def _stump(self, concepts: int, points: dict[int, int]) -> MistakeTree:
        """Distinct concepts differ at some point."""
        point = next(point for point in points if 0 != point & concepts != concepts)
        zero, one = (
            int(self.concepts.rows[side.bit_length() - 1]) for side in (concepts & ~point, concepts & point)
        )
        return points[point], zero, one


def _restricted(points: dict[int, int], concepts: int) -> dict[int, int]:
    """The points as subsets of these concepts, the first column standing for all that are equal there."""
    restricted: dict[int, int] = {}
    for point, column in points.items():
        restricted.setdefault(point & concepts, column)
    return restricted


def _smaller_side_first(ones: int, size: int) -> tuple[int, int]:
    return (1, 0) if 2 * ones <= size else (0, 1)


def _at(searched: float, search: Search[MistakeTree]) -> Search[MistakeTree]:
    """The search, as a part of a larger one that has come this far."""
    try:
        while True:
            yield searched
            next(search)
    except StopIteration as ended:
        tree: MistakeTree | None = ended.value
        return tree
