"""A finite concept class in the forms that the searches for its dimensions need."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmacheck.impl.bits import Points

Witness = TypeVar("Witness")
Indices: TypeAlias = NDArray[np.intp]
Matrix: TypeAlias = Any  # of 0 and 1: a numpy array, or a scipy `csr_array`, which is slow to import

# Pauses often with the share of its work that is done, and ends with a witness, or None if there is none.
Search: TypeAlias = Generator[float, None, Witness | None]


@dataclass(frozen=True)
class ConceptClass:
    """Distinct concepts, with the row and the column of the original matrix for each concept and point."""

    matrix: Matrix
    rows: Indices
    columns: Indices

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        """Drops repeated rows and columns, which change neither dimension."""
        rows, columns = _distinct_rows(matrix), _distinct_rows(matrix.T)
        return cls(matrix[rows][:, columns], rows, columns)

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.columns)

    @cached_property
    def by_point(self) -> Matrix:
        from scipy.sparse import csc_array

        return csc_array(self.matrix)

    @cached_property
    def balance(self) -> Indices:
        """For each point, the number of concepts that give it its rarer label."""
        return rarer_label_counts(self.matrix.sum(axis=0, dtype=np.intp), len(self.rows))

    def dimension_limit(self) -> int:
        """A dimension of d takes a point that gets each label from 2^(d − 1) concepts."""
        return int(self.balance.max(initial=0)).bit_length()

    def subclass(self, concepts: Indices) -> "ConceptClass":
        """These concepts, on the points that any of them labels 1."""
        matrix = self.matrix[concepts]
        points = np.flatnonzero(matrix.sum(axis=0))
        return ConceptClass(matrix[:, points], self.rows[concepts], self.columns[points])

    @cached_property
    def points_as_sets(self) -> dict[int, int]:
        """The column of each point, keyed by its set of concepts."""
        dense: Points = self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.toarray()
        return dict(zip(as_sets(dense), self.columns.tolist(), strict=True))


def as_sets(matrix: Points) -> list[int]:
    """Each column as the set of its rows that hold a 1: bit i stands for row i."""
    packed = np.packbits(matrix.T, axis=1, bitorder="little")
    content, width = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(content[at : at + width], "little") for at in range(0, len(content), width)]


def rarer_label_counts(ones: Indices, concepts: int) -> Indices:
    return np.minimum(ones, concepts - ones)


def most_even_first(balance: Indices, least: int) -> Indices:
    """The points that get their rarer label at least so often, in falling order of that count."""
    points = np.flatnonzero(balance >= least)
    return points[np.argsort(-balance[points], kind="stable")]


def closed_neighbourhoods(vertices: int, edges: ArrayLike) -> Matrix:
    """The class of a graph: row v marks v and its neighbours."""
    from scipy.sparse import csr_array

    ends, others = np.asarray(edges, np.int32).reshape(-1, 2).T
    loops = np.arange(vertices, dtype=np.int32)
    ones = np.concatenate([ends, others, loops]), np.concatenate([others, ends, loops])
    return csr_array((np.ones(len(ones[0]), bool), ones), shape=(vertices, vertices)).astype(np.uint8)


def _distinct_rows(matrix: Matrix) -> Indices:
    """The first of each group of equal rows."""
    if isinstance(matrix, np.ndarray):
        packed = np.packbits(matrix, axis=1)
        content, starts = packed.tobytes(), np.arange(len(packed) + 1) * packed.shape[1]
    else:
        sparse = matrix.tocsr().sorted_indices()
        content, starts = sparse.indices.tobytes(), sparse.indptr.astype(np.intp) * sparse.indices.itemsize
    first: dict[bytes, int] = {}
    for row, (start, end) in enumerate(pairwise(starts.tolist())):
        first.setdefault(content[start:end], row)
    return np.fromiter(first.values(), np.intp)
