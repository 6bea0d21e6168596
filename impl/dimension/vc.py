"""The search for a shattered set of a given size.

k points cut the concepts into 2^k cells, one for each labelling. They extend to a shattered set of size d
only if each cell holds 2^(d − k) distinct concepts. So each point that is chosen strikes out, for good, the
candidates that would leave a cell too small.
"""

from functools import cached_property
from math import comb

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Points
from lemmacheck.impl.dimension.classes import ConceptClass, Indices, Matrix, Search, as_sets, most_even_first

TINY_MATRIX_CELLS = 1 << 8  # such a matrix is done before its repeats could be dropped
SMALL_CLASS_CELLS = 1 << 12  # such a class is done before the compiled search could be loaded
DENSE_SHARE = 1 / 8
MAX_NEIGHBOURHOOD_CELLS = 1 << 32


class SetFinder:
    """Three searches for `size` shattered columns, which suit small, dense and sparse classes."""

    def __init__(self, concepts: ConceptClass, steps_between_pauses: int = 1 << 23) -> None:
        self.concepts, self._steps = concepts, steps_between_pauses

    def search(self, size: int) -> Search[list[int]]:
        if self.concepts.cells <= SMALL_CLASS_CELLS:
            return self.search_small(size)
        if self.concepts.by_point.nnz >= DENSE_SHARE * self.concepts.cells:
            return self.search_dense(size)
        return self.search_sparse(size)

    def search_small(self, size: int) -> Search[list[int]]:
        yield 0.0
        column_of = self.concepts.points_as_sets
        found = _extend([(1 << len(self.concepts.rows)) - 1], list(column_of), size)
        return None if found is None else [column_of[point] for point in found]

    def search_dense(self, size: int) -> Search[list[int]]:
        from lemmacheck.impl.kernels import dimension

        candidates, concepts = self._candidates(size), len(self.concepts.rows)
        if candidates < size:
            return None
        sets = dimension.pack(self._by_point, np.arange(candidates), self._by_point[1], concepts)
        path, chosen = np.zeros((2, size), np.intp)
        while path[0] < candidates:
            yield _share_done(path.tolist(), candidates)
            if dimension.extend(sets, concepts, candidates, path, chosen, self._steps):
                return self._columns(chosen)
        return None

    def search_sparse(self, size: int) -> Search[list[int]]:
        """Tries each point as the least evenly split of the set, on the part of the class that is near it."""
        from lemmacheck.impl.kernels import dimension

        candidates = self._candidates(size)
        shared, kinds = np.zeros(candidates, np.intp), np.zeros(len(self.concepts.rows), np.intp)
        for root in range(candidates):
            yield root / candidates
            points = dimension.partners(self._by_point, self._by_concept, root, (1 << size) // 4, shared)
            if len(points) < size:
                continue
            places, concepts = dimension.merge_equal_concepts(self._by_point, points, kinds)
            if len(points) * concepts > MAX_NEIGHBOURHOOD_CELLS:
                raise InputError(
                    f"{len(points):,} points and {concepts:,} concepts lie near one point, "
                    f"past the limit of {MAX_NEIGHBOURHOOD_CELLS:,} for their product"
                )
            sets = dimension.pack(self._by_point, points, places, concepts)
            path, chosen = np.zeros((2, size), np.intp)
            while not path[0]:
                if dimension.extend(sets, concepts, 1, path, chosen, self._steps):
                    return self._columns(points[chosen])
                yield root / candidates
        return None

    def _candidates(self, size: int) -> int:
        return int(np.count_nonzero(self.concepts.balance >= 1 << (size - 1)))

    def _columns(self, points: Indices) -> list[int]:
        return list(map(int, self.concepts.columns[self._order[points]]))

    @cached_property
    def _order(self) -> Indices:
        """The compiled searches number the points in this order."""
        return most_even_first(self.concepts.balance, 1)

    @cached_property
    def _by_point(self) -> tuple[Indices, Indices]:
        return _as_lists(self.concepts.by_point[:, self._order])

    @cached_property
    def _by_concept(self) -> tuple[Indices, Indices]:
        return _as_lists(self.concepts.by_point[:, self._order].tocsr())


def vc_of_tiny(matrix: Points) -> int:
    """The VC dimension of a tiny matrix, with no set-up. Repeated rows only weaken the pruning."""
    concepts, points = len(matrix), as_sets(matrix)
    size = min(len(points), concepts.bit_length() - 1)
    while _extend([(1 << concepts) - 1], points, size) is None:
        size -= 1
    return size


def _as_lists(compressed: Matrix) -> tuple[Indices, Indices]:
    return compressed.indptr.astype(np.intp), compressed.indices.astype(np.int32)


def _share_done(path: list[int], candidates: int) -> float:
    """The share of all sets that the branches before the path cover. Branch 0 has those with point 0."""
    size = len(path)
    covered = comb(candidates - 1, size - 1) + comb(path[0] - 1, size) if path[0] else 0
    return covered / comb(candidates, size)


def _extend(cells: list[int], candidates: list[int], missing: int) -> list[int] | None:
    """`missing` candidates that together shatter each cell. Cells and points are sets of concepts."""
    if not missing:
        return []
    least = 1 << (missing - 1)
    for cell in sorted(cells, key=int.bit_count):
        most = cell.bit_count() - least
        candidates = [point for point in candidates if least <= (cell & point).bit_count() <= most]
        if len(candidates) < missing:
            return None
    while len(candidates) >= missing:
        point = candidates.pop()
        halves = [half for cell in cells for half in (cell & point, cell & ~point)]
        if (others := _extend(halves, candidates, missing - 1)) is not None:
            return [point, *others]
    return None
