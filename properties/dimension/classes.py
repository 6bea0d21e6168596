"""Classes to test on: small ones that `spec` can judge, and large ones built to have a known dimension.

The large ones have few distinct rows or few distinct columns, so that a plain algorithm still ends on them.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from lemmacheck import observe
from lemmacheck.impl.bits import Points, to_rows
from lemmacheck.spec.dimension import Concept

Rows: TypeAlias = list[list[int]]
Built: TypeAlias = tuple[Any, int]  # a matrix and its dimension
Case: TypeAlias = dict[str, Any]

seeds = st.integers(0, 2**32)


def as_class(matrix: Rows) -> list[Concept]:
    return list(map(tuple, matrix))


def as_array(matrix: Any) -> Points:
    return np.array(matrix, np.uint8, order="C")


def observe_size(matrix: Any) -> None:
    observe(most_rows=len(matrix), most_columns=len(matrix[0]))


def every_class(most_points: int) -> Iterator[Case]:
    """Every class on so many points, after every matrix of at most 6 cells, where rows may repeat."""
    for rows, columns in sorted(product(range(1, 7), repeat=2), key=np.prod):
        if rows * columns <= 6:
            yield from ({"matrix": m} for m in product(product((0, 1), repeat=columns), repeat=rows))
    for points in range(2, most_points + 1):
        cube = list(product((0, 1), repeat=points))
        yield from ({"matrix": m} for size in range(1, len(cube) + 1) for m in combinations(cube, size))


def matrices(most_rows: int, most_columns: int) -> st.SearchStrategy[Rows]:
    """Matrices that shrink row by row."""

    @cache
    def of_width(columns: int) -> st.SearchStrategy[Rows]:
        rows = st.lists(st.integers(0, 2**columns - 1), min_size=1, max_size=most_rows)
        return rows.map(lambda numbers: to_rows(numbers, columns).tolist())

    return st.integers(1, most_columns).flatmap(of_width)


def random_matrix(rows: int, columns: int, seed: int) -> Rows:
    """Sparse, even or dense, with some columns more so than others; with an odd seed, some rows too."""
    rng = np.random.default_rng([rows, columns, seed])
    densities = rng.choice([0.15, 0.25, 0.35, 0.5, 0.75]) + rng.uniform(-0.15, 0.15, columns)
    densities = densities * rng.choice([1, 0.3] if seed % 2 else [1], (rows, 1))
    matrix: Rows = (rng.random((rows, columns)) < densities).astype(int).tolist()
    return matrix


def random_matrices(rows: range, columns: range) -> st.SearchStrategy[Rows]:
    """Matrices with no structure. They mislead a greedy search more often than those that shrink well."""
    return st.builds(random_matrix, st.sampled_from(rows), st.sampled_from(columns), seeds)


def cube(dimension: int, missing: int = 0) -> Built:
    """All labellings. Without one of them, half the cube is still whole."""
    return to_rows(range(missing, 2**dimension), dimension), dimension - missing


def tall(dimension: int, copies: int, label: int) -> Built:
    """A cube whose first row is repeated, so that each of the rows after it is needed."""
    matrix, _ = cube(dimension)
    return np.repeat(matrix ^ label, [copies] + [1] * (len(matrix) - 1), axis=0), dimension


def wide(columns: int, places: list[int], label: int) -> Built:
    """A cube on a few of the columns; the others have one label throughout."""
    matrix = np.full((2 ** len(places), columns), label)
    matrix[:, places] = cube(len(places))[0]
    return matrix, len(places)


def few_ones(points: int, most: int) -> Built:
    """The concepts with at most so many ones: many concepts for their dimension."""
    matrix, _ = cube(points)
    return matrix[matrix.sum(axis=1) <= most], most


def hidden_set(dimension: int, decoys: int, seed: int) -> Built:
    """2^d concepts that shatter the last d points. With an odd seed the points are shuffled."""
    rng = np.random.default_rng(seed)
    matrix = np.hstack([_decoys(2**dimension, decoys, rng), cube(dimension)[0]])
    return rng.permutation(rng.permutation(matrix, axis=1) if seed % 2 else matrix), dimension


def hidden_tree(dimension: int, decoys: int, seed: int) -> Built:
    """2^d concepts that shatter a tree with another point at each node, labelled at random off its paths."""
    rng = np.random.default_rng(seed)
    matrix = _decoys(2**dimension, decoys + 2**dimension - 1, rng)
    for leaf, level in product(range(2**dimension), range(dimension)):
        node = (2**dimension + leaf) >> (dimension - level)
        matrix[leaf, -node] = leaf >> (dimension - level - 1) & 1
    return rng.permutation(matrix), dimension


def _decoys(rows: int, columns: int, rng: np.random.Generator) -> Points:
    """Lopsided points, and every third one split in halves, as the points of a witness are."""
    ones = np.where(np.arange(columns) % 3, rows // 4, rows // 2)
    return as_array(rng.permuted(np.arange(rows)[:, None] < ones, axis=0))


def misleading(dimension: int) -> Built:
    """A 3-cube and 8 singletons, where the 9 most even splits cut off the singletons and so lead nowhere.

    For a dimension above 3 the class is copied under further points, so that the trap lies below the root.
    """
    matrix = np.zeros((16, 20), int)
    matrix[:8, :8] = matrix[8:, 9:17] = np.eye(8)
    matrix[8:, :9], matrix[:8, 17:] = 1, cube(3)[0]
    return [[*above, *row] for above in product((0, 1), repeat=dimension - 3) for row in matrix], dimension


def thresholds(points: int) -> Built:
    """Littlestone dimension: binary search is the best that learner and adversary can do."""
    return np.tri(points + 1, points, -1), (points + 1).bit_length() - 1


def thresholds_beside_a_cube(dimension: int) -> Built:
    """Littlestone dimension of 2^d concepts, one more than their VC dimension."""
    return [[*a, *b] for a, b in product(cube(dimension - 2)[0], thresholds(3)[0])], dimension


def chain(points: int, crossed: int) -> Built:
    """VC dimension: thresholds have 1, and 2 with a last point that only the two extreme concepts label 1."""
    matrix, _ = thresholds(points)
    matrix[:, -1] = np.isin(range(points + 1), [0, points]) if crossed else matrix[:, -1]
    return matrix, 1 + crossed


def lopsided(concepts: int, even: int) -> Built:
    """Littlestone dimension of 8 to 15 concepts: 2 on points that split off at most 3, 3 with an even one."""
    points = few_ones(concepts, 3)[0].T
    return np.column_stack([points, 1 - points, np.arange(concepts) < 4 * even]), 2 + even


FAMILIES: dict[str, Callable[..., Built]] = {
    family.__name__: family
    for family in (
        cube,
        tall,
        wide,
        few_ones,
        hidden_set,
        hidden_tree,
        misleading,
        thresholds,
        thresholds_beside_a_cube,
        chain,
        lopsided,
    )
}


def family_case(family: Callable[..., Built], **arguments: Any) -> Case:
    """A case that names one of the `FAMILIES` and its arguments, in place of a large matrix."""
    return {"family": family.__name__, **arguments}


def overflow_classes() -> Iterator[Case]:
    """Classes whose dimension is decided by the first row or column past a word, a float or a batch."""
    for edge, label in product((8, 16, 24, 32, 53, 64), (0, 1)):
        for places in ([0, 1], [0, edge], [edge - 1, edge]):
            yield family_case(wide, columns=edge + 1, places=places, label=label)
    for edge, label in product((64, 100, 128, 256), (0, 1)):
        yield from (family_case(wide, columns=edge + 1, places=[x], label=label) for x in (0, edge - 1, edge))
    for edge in (8, 16, 32, 53, 64, 128, 256, 1000, 1024, 4096, 65536):
        yield family_case(tall, dimension=1, copies=edge, label=1)
        yield family_case(tall, dimension=2, copies=edge, label=0)
        yield family_case(tall, dimension=2, copies=edge - 1, label=1)
