"""The search for a shattered set of a given size.

k points cut the concepts into 2^k cells, one for each labelling. They extend to a shattered set of size d
only if each cell holds 2^(d − k) distinct concepts. So each point that is chosen strikes out, for good, the
candidates that would leave a cell too small.
"""

from functools import cached_property
from math import comb

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.impl.dimension_classes import ConceptClass, Indices, Matrix, Search, most_even_first

SMALL_CLASS_CELLS = 1 << 12  # such a class is done before the compiled search could be loaded
DENSE_SHARE = 1 / 8
MAX_NEIGHBOURHOOD_CELLS = 1 << 32
STEPS_BETWEEN_PAUSES = 1 << 23


class SetFinder:
    def __init__(self, concepts: ConceptClass) -> None:
        self.concepts = concepts
        self._balance = concepts.balance()
        self._order = most_even_first(self._balance, 1)  # the compiled search numbers the points so

    def search(self, size: int) -> Search[list[int]]:
        """Looks for `size` shattered columns."""
        if self.concepts.cells <= SMALL_CLASS_CELLS:
            column_of = self.concepts.points_as_sets()
            found = _extend([(1 << len(self.concepts.rows)) - 1], list(column_of), size)
            return None if found is None else sorted(column_of[point] for point in found)
        candidates = int(np.count_nonzero(self._balance >= 1 << size - 1))
        if candidates < size:
            return None
        dense = self.concepts.by_point.nnz >= DENSE_SHARE * self.concepts.cells
        points = yield from (self._search_whole if dense else self._search_point_by_point)(size, candidates)
        return None if points is None else sorted(self.concepts.columns[self._order[points]].tolist())

    def _search_whole(self, size: int, candidates: int) -> Search[Indices]:
        from lemmacheck.impl.kernels import dimension as kernels

        by_point, concepts = self._by_point, len(self.concepts.rows)
        sets = kernels.pack(by_point, np.arange(candidates), by_point[1], concepts)
        path, chosen = np.zeros(size, np.intp), np.zeros(size, np.intp)
        while path[0] < candidates:
            if kernels.extend(sets, concepts, candidates, path, chosen, STEPS_BETWEEN_PAUSES):
                return chosen
            yield _share_done(path, candidates)
        return None

    def _search_point_by_point(self, size: int, candidates: int) -> Search[Indices]:
        """Tries each point as the least evenly split of the set, on the part of the class that is near it."""
        from lemmacheck.impl.kernels import dimension as kernels

        shared, kinds = np.zeros(candidates, np.intp), np.zeros(len(self.concepts.rows), np.intp)
        for root in range(candidates):
            yield root / candidates
            points = kernels.partners(self._by_point, self._by_concept, root, (1 << size) // 4, shared)
            if len(points) < size:
                continue
            places, concepts = kernels.merge_equal_concepts(self._by_point, points, kinds)
            if len(points) * concepts > MAX_NEIGHBOURHOOD_CELLS:
                raise InputError(
                    f"{len(points):,} points and {concepts:,} concepts lie near one point, "
                    f"past the limit of {MAX_NEIGHBOURHOOD_CELLS:,} for their product"
                )
            sets = kernels.pack(self._by_point, points, places, concepts)
            path, chosen = np.zeros(size, np.intp), np.zeros(size, np.intp)
            while not path[0]:
                if kernels.extend(sets, concepts, 1, path, chosen, STEPS_BETWEEN_PAUSES):
                    return points[chosen]
                yield root / candidates
        return None

    @cached_property
    def _by_point(self) -> tuple[Indices, Indices]:
        return _as_lists(self.concepts.by_point[:, self._order])

    @cached_property
    def _by_concept(self) -> tuple[Indices, Indices]:
        return _as_lists(self.concepts.by_point[:, self._order].tocsr())


def _as_lists(compressed: Matrix) -> tuple[Indices, Indices]:
    return compressed.indptr.astype(np.intp), compressed.indices.astype(np.int32)


def _share_done(path: Indices, candidates: int) -> float:
    """The share of all sets that the first branch (point 0 and any others) and the next few cover."""
    size = len(path)
    covered = (
        comb(candidates - 1, size - 1) + comb(int(path[0]) - 1, size)
        if path[0]
        else comb(int(path[1]), size - 1)
    )
    return covered / comb(candidates, size)


def _extend(cells: list[int], candidates: list[int], missing: int) -> list[int] | None:
    """`missing` candidates that together shatter each cell. Cells and points are sets of concepts."""
    if not missing:
        return []
    least = 1 << missing - 1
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
