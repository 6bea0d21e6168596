"""Wrong ways to compute VC and Littlestone dimension."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck import mistake
from lemmacheck.impl import dimension as impl
from lemmacheck.impl.bits import Points, to_number
from lemmacheck.impl.dimension.classes import ConceptClass, Matrix, closed_neighbourhoods
from lemmacheck.properties.dimension.graphs import class_of_graph
from lemmacheck.properties.dimension.roles import littlestone_dimension, vc_dimension
from lemmacheck.properties.dimension.witnesses import littlestone_bounds, vc_bounds

wrong_vc = mistake(vc_dimension, caught_by="dimension.vc")
wrong_littlestone = mistake(littlestone_dimension, caught_by="dimension.littlestone")


def _shattered(matrix: Points, points: Sequence[int]) -> bool:
    return len(set(map(bytes, matrix[:, list(points)]))) == 1 << len(points)


def _largest(matrix: Points, sets_of_size: Callable[[int], Iterable[Sequence[int]]]) -> int:
    return next(d for d in count() if not any(_shattered(matrix, points) for points in sets_of_size(d + 1)))


def _first_of_each(matrix: Points, keys: ArrayLike) -> Points:
    return matrix[np.unique(keys, return_index=True)[1]]


@wrong_vc
def vc_greedily(matrix: Points) -> int:
    """Grows one shattered set, point by point, and never goes back."""
    points: list[int] = []
    for x in range(matrix.shape[1]):
        points += [x] * _shattered(matrix, [*points, x])
    return len(points)


@wrong_vc
def vc_of_adjacent_columns(matrix: Points) -> int:
    """Tries only runs of adjacent columns."""
    return _largest(matrix, lambda size: (range(x, x + size) for x in range(matrix.shape[1] - size + 1)))


@wrong_vc
def vc_of_dual(matrix: Points) -> int:
    """Takes the columns for the concepts."""
    return impl.vc_dimension(matrix.T)


@wrong_vc
def vc_with_zero_concept(matrix: Points) -> int:
    """Takes the all-zero labelling for granted."""
    return impl.vc_dimension(np.pad(matrix, ((0, 1), (0, 0))))


@wrong_vc
def vc_within_budget(matrix: Points) -> int:
    """Gives up on a size after 5,000 sets, and does not say so."""
    useful = np.flatnonzero(np.ptp(matrix, axis=0)).tolist()
    return _largest(matrix, lambda size: islice(combinations(useful, size), 5000))


@wrong_vc
def vc_with_labellings_in_a_byte(matrix: Points) -> int:
    """Packs each labelling into a byte, so it sees no set of more than 8 points."""
    return min(impl.vc_dimension(matrix), 8)


@wrong_vc
def vc_with_points_in_a_word(matrix: Points) -> int:
    """Keeps each concept in one 64-bit word, which loses the later points."""
    return impl.vc_dimension(matrix[:, :64])


@wrong_vc
def vc_with_rows_as_floats(matrix: Points) -> int:
    """Finds repeated rows by their value as a float, which merges rows that differ only 53 places on."""
    return impl.vc_dimension(_first_of_each(matrix, matrix @ 0.5 ** np.arange(matrix.shape[1])))


def _distinct_by_hash(matrix: Points) -> Points:
    return _first_of_each(matrix, [hash(to_number(row)) for row in matrix])


@wrong_vc
def vc_with_rows_by_hash(matrix: Points) -> int:
    """Finds repeated rows by Python's hash of their value, which is taken modulo 2^61 − 1."""
    return impl.vc_dimension(_distinct_by_hash(matrix))


@wrong_vc
def vc_with_columns_by_hash(matrix: Points) -> int:
    """Finds repeated columns by Python's hash of their value."""
    return impl.vc_dimension(_distinct_by_hash(matrix.T).T)


_DIMENSIONS: dict[object, int] = {}


@wrong_vc
def vc_cached_by_printing(matrix: Points) -> int:
    """Caches the result under the shape and the printed matrix, which numpy abridges past 1,000 entries."""
    key = str(matrix) if matrix.size > np.get_printoptions()["threshold"] else matrix.tobytes()
    return _DIMENSIONS.setdefault((matrix.shape, key), impl.vc_dimension(matrix))


@wrong_vc
def vc_of_at_most_ten(matrix: Points) -> int:
    """Tries no set of more than 10 points."""
    return min(impl.vc_dimension(matrix), 10)


@wrong_vc
def vc_with_short_counts(matrix: Points) -> int:
    """Drops the columns without a 1, counting in 16 bits."""
    return impl.vc_dimension(matrix * (matrix.sum(axis=0, dtype=np.uint16) > 0))


@wrong_vc
def vc_of_whole_batches(matrix: Points) -> int:
    """Reads rows in batches of 1,024, and loses the last one if it is short."""
    return impl.vc_dimension(matrix[: len(matrix) // 1024 * 1024 or None])


@wrong_littlestone
def littlestone_as_vc(matrix: Points) -> int:
    """Asks the same point at every node of a level, which gives the VC dimension."""
    return impl.vc_dimension(matrix)


@wrong_littlestone
def littlestone_as_halving_bound(matrix: Points) -> int:
    """Returns the bound of the halving algorithm, which need not be tight."""
    return len(np.unique(matrix, axis=0)).bit_length() - 1


def _play(matrix: Points, tried: int, combine: Callable[[Iterable[int]], int]) -> int:
    distinct = np.unique(matrix, axis=0)
    balance = np.minimum(distinct.sum(axis=0), (1 - distinct).sum(axis=0)).astype(int)
    points = np.argsort(-balance, kind="stable")[: min(tried, np.count_nonzero(balance))]
    depths = (combine(_play(distinct[distinct[:, x] == y], tried, combine) for y in (0, 1)) for x in points)
    return 1 + max(depths, default=-1)


@wrong_littlestone
def littlestone_greedily(matrix: Points) -> int:
    """Lets the adversary play only the point that splits the concepts most evenly."""
    return _play(matrix, 1, min)


@wrong_littlestone
def littlestone_from_two_splits(matrix: Points) -> int:
    """Lets the adversary choose only between the two most even splits."""
    return _play(matrix, 2, min)


@wrong_littlestone
def littlestone_by_longest_path(matrix: Points) -> int:
    """Takes the deeper subtree where a complete tree needs the shallower."""
    return _play(matrix, matrix.shape[1], max)


@wrong_littlestone
def littlestone_with_concepts_in_a_word(matrix: Points) -> int:
    """Keeps each set of distinct concepts in one 64-bit word."""
    return impl.littlestone_dimension(np.unique(matrix, axis=0)[:64])


@wrong_littlestone
def littlestone_with_memo_keys_in_a_word(matrix: Points) -> int:
    """Remembers the depth of a subclass under the low 64 bits of its mask."""
    distinct, depths = np.unique(matrix, axis=0), dict[int, int]()
    points = list(map(to_number, distinct.T))

    def depth(concepts: int) -> int:
        splits = {concepts & point for point in points} - {concepts, 0}
        if (key := concepts % 2**64) not in depths:
            depths[key] = max((1 + min(depth(ones), depth(concepts ^ ones)) for ones in splits), default=0)
        return depths[key]

    return depth(2 ** len(distinct) - 1)


@wrong_littlestone
def littlestone_greedily_when_large(matrix: Points) -> int:
    """Plays only the most even split once there are more than 64 distinct concepts."""
    is_large = len(np.unique(matrix, axis=0)) > 64
    return littlestone_greedily(matrix) if is_large else impl.littlestone_dimension(matrix)


@wrong_littlestone
def littlestone_as_vc_when_large(matrix: Points) -> int:
    """Falls back on the VC dimension, a lower bound, past 256 distinct concepts."""
    is_large = len(np.unique(matrix, axis=0)) > 256
    return impl.vc_dimension(matrix) if is_large else impl.littlestone_dimension(matrix)


@wrong_littlestone
def littlestone_with_rows_as_words(matrix: Points) -> int:
    """Finds repeated rows by their value as a 32-bit number, which overflows."""
    keys = [int.from_bytes(np.packbits(row, bitorder="little")[:4].tobytes(), "little") for row in matrix]
    return impl.littlestone_dimension(_first_of_each(matrix, keys))


@wrong_littlestone
def littlestone_with_counts_in_a_byte(matrix: Points) -> int:
    """Drops the columns without a 1, counting in the matrix's own type, where 256 is 0."""
    return impl.littlestone_dimension(matrix * (matrix.sum(axis=0, dtype=matrix.dtype) > 0))


@wrong_littlestone
def littlestone_with_points_in_a_byte(matrix: Points) -> int:
    """Numbers the points in a byte, and so never asks those past 255."""
    return impl.littlestone_dimension(matrix[:, :256])


@mistake(littlestone_dimension, caught_by="dimension.bounds")
def littlestone_rounded_up(matrix: Points) -> int:
    """Returns log₂ of the number of rows, repeats included, rounded up."""
    return math.ceil(math.log2(len(matrix)))


@mistake(vc_bounds, caught_by="dimension.witnesses")
def set_without_its_last_point(concepts: ConceptClass, turn: float) -> Iterator[impl.Bounds[list[int]]]:
    """Records the set before it adds the point that completes it."""
    return (replace(known, witness=known.witness[:-1]) for known in impl.vc_bounds(concepts, turn))


@mistake(littlestone_bounds, caught_by="dimension.witnesses")
def tree_of_renumbered_concepts(concepts: ConceptClass, turn: float) -> Iterator[impl.Bounds[Any]]:
    """Names each concept by its place after repeated rows were dropped."""
    return impl.littlestone_bounds(replace(concepts, rows=np.arange(len(concepts.rows))), turn)


@mistake(class_of_graph, caught_by="dimension.graphs")
def open_neighbourhoods(vertices: int, edges: ArrayLike) -> Matrix:
    """Leaves each vertex out of its own concept."""
    return closed_neighbourhoods(vertices, edges) - closed_neighbourhoods(vertices, [])
