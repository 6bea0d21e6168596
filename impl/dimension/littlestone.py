"""The search for a shattered tree of a given depth.

A tree of depth d needs a point that gets each label from 2^(d − 1) distinct concepts. The most even splits
are tried first, and of each split the smaller side, which fails sooner.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.dimension.classes import ConceptClass, Search, most_even_first, rarer_label_counts

# A leaf is the row of a concept that agrees with its path. A node is (column, if_zero, if_one).
MistakeTree: TypeAlias = "int | tuple[int, MistakeTree, MistakeTree]"
Side = TypeVar("Side")
Split: TypeAlias = tuple[int, tuple[Side, Side], bool]  # column, concepts by label, whether 1 is the rarer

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
            smaller = TreeFinder(concepts.subclass(np.flatnonzero(left)))
            return (yield from _with_fixed_progress(done, smaller.search(depth)))
        starts, members = concepts.by_point.indptr, concepts.by_point.indices
        counts = left.astype(np.int32) @ concepts.by_point
        points = most_even_first(rarer_label_counts(counts, size), 1 << (depth - 1))

        def split(point: int) -> Split[NDArray[np.bool]]:
            labels = np.zeros_like(left)
            labels[members[starts[point] : starts[point + 1]]] = True
            return int(concepts.columns[point]), (left & ~labels, left & labels), 2 * counts[point] <= size

        return (
            yield from _first_tree(
                points.tolist(), split, partial(self._split_matrix, depth=depth - 1), done, share
            )
        )

    def _split_set(
        self, concepts: int, points: dict[int, int], depth: int, done: float, share: float
    ) -> Search[MistakeTree]:
        """`_split_matrix` for a small class, whose subclasses and points are bit sets. It is memoised."""
        if depth == 1:
            return self._stump(concepts, points)
        if (concepts, depth) in self.solved:
            return self.solved[concepts, depth]
        yield done
        size, points = concepts.bit_count(), _restrict(points, concepts)
        most_uneven = size - (1 << depth)
        gaps = [(abs(2 * ones.bit_count() - size), ones) for ones in points]
        even = [ones for _, ones in sorted(gap for gap in gaps if gap[0] <= most_uneven)]

        def split(ones: int) -> Split[int]:
            return points[ones], (concepts ^ ones, ones), 2 * ones.bit_count() <= size

        tree = yield from _first_tree(
            even, split, partial(self._split_set, points=points, depth=depth - 1), done, share
        )
        if len(self.solved) > self.room:
            self.solved.clear()
        self.solved[concepts, depth] = tree
        return tree

    def _stump(self, concepts: int, points: dict[int, int]) -> MistakeTree:
        """A shattered tree of depth 1. There is one, since distinct concepts differ at some point."""
        point = next(point for point in points if 0 != point & concepts != concepts)
        zero, one = (
            int(self.concepts.rows[side.bit_length() - 1]) for side in (concepts & ~point, concepts & point)
        )
        return points[point], zero, one


def _restrict(points: dict[int, int], concepts: int) -> dict[int, int]:
    """The points as subsets of these concepts, the first column standing for all that are equal there."""
    restricted: dict[int, int] = {}
    for point, column in points.items():
        restricted.setdefault(point & concepts, column)
    return restricted


def _first_tree(
    points: list[int],
    split: Callable[[int], Split[Side]],
    search: Callable[..., Search[MistakeTree]],
    done: float,
    share: float,
) -> Search[MistakeTree]:
    """The tree at the first of the points for which the search succeeds on both sides."""
    for rank, point in enumerate(points):
        column, sides, ones_are_fewer = split(point)
        part = share / (2 * len(points))
        subtrees: dict[int, MistakeTree] = {}
        for label in (1, 0) if ones_are_fewer else (0, 1):
            subtree = yield from search(
                sides[label], done=done + (2 * rank + len(subtrees)) * part, share=part
            )
            if subtree is None:
                break
            subtrees[label] = subtree
        else:
            return column, subtrees[0], subtrees[1]
    return None


def _with_fixed_progress(searched: float, search: Search[MistakeTree]) -> Search[MistakeTree]:
    """Runs a sub-search, and reports the enclosing search's progress at each of its pauses."""
    try:
        while True:
            yield searched
            next(search)
    except StopIteration as ended:
        tree: MistakeTree | None = ended.value
        return tree
