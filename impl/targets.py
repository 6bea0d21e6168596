"""Boolean functions given as data: trees, tables, covers, and signs of Fourier expansions."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Bits, Function, Points

Nested: TypeAlias = int | Sequence[Any]  # a leaf, 0 or 1, or [column, if_zero, if_one]
FREE = 2  # in a cube: the column may hold either bit
_TERMS_PER_BATCH = 1 << 18  # of an expansion, over all the points
_FEW_POINTS = 32  # up to here it is quicker to hold each point against all cubes at once
_FEW_LEAVES = 256  # up to here it is quicker to evaluate every node at every point than to walk


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree, as arrays with a row for each node.

    Nodes 0 and 1 stand for all the leaves with that value, and lead to themselves. Among the others,
    children come before their parents. Two parents may share a child, which `leaves` then counts once.
    """

    inputs: int
    columns: NDArray[np.int64]
    children: NDArray[np.int64]  # [node, the bit in its column]
    root: int

    @classmethod
    def from_nested(cls, inputs: int, node: Nested) -> Self:
        """The tree of a leaf, 0 or 1, or of `[column, if_zero, if_one]`, to any depth."""
        visited, pending = [], [node]
        while pending:
            visited.append(node := pending.pop())
            if isinstance(node, list | tuple) and len(node) == 3:
                if isinstance(node[0], bool) or node[0] not in range(inputs):
                    raise InputError(f"a node tests column {node[0]!r:.40}, but there are {inputs} inputs")
                pending += node[1:]
            elif node not in (0, 1):
                raise InputError(
                    f"a node is a leaf, 0 or 1, or [column, if_zero, if_one], not {reprlib.repr(node)}"
                )
        rows: list[tuple[int, int, int]] = [(0, 0, 0), (0, 1, 1)]
        finished: list[int] = []
        for node in reversed(visited):
            if isinstance(node, list | tuple):
                if_one, if_zero = finished.pop(), finished.pop()
                finished.append(len(rows))
                rows.append((node[0], if_zero, if_one))
            else:
                finished.append(1 if node else 0)
        table = np.array(rows, np.int64)
        return cls(inputs, table[:, 0].copy(), table[:, 1:].copy(), finished.pop())

    @property
    def leaves(self) -> int:
        return len(self.columns) - 1

    def __call__(self, points: Points) -> Bits:
        return self._by_node(points) if self.leaves <= _FEW_LEAVES else self._by_depth(points)

    @cached_property
    def _tests(self) -> tuple[NDArray[np.int64], list[list[int]]]:
        """The distinct columns, and for each inner node its place among them and its children."""
        read, places = np.unique(self.columns[2:], return_inverse=True)
        return read, np.column_stack([places, self.children[2:]]).tolist()

    def _by_node(self, points: Points) -> Bits:
        read, tests = self._tests
        packed = np.packbits(points.T[read], axis=1)
        values = [zeros := np.zeros(packed.shape[1], np.uint8), ~zeros]
        for row, if_zero, if_one in tests:
            values.append((values[if_zero] ^ values[if_one]) & packed[row] ^ values[if_zero])
        return np.unpackbits(values[self.root], count=len(points))

    def _by_depth(self, points: Points) -> Bits:
        nodes = np.full(len(points), self.root)
        walking = np.flatnonzero(nodes > 1)
        while len(walking):
            here = nodes[walking]
            nodes[walking] = there = self.children[here, points[walking, self.columns[here]]]
            walking = walking[there > 1]
        return nodes.astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Table:
    """A truth table: bit j of an index into `values` is column j."""

    inputs: int
    values: Bits

    def __post_init__(self) -> None:
        if self.values.shape != (1 << self.inputs,) or self.values.max() > 1:
            raise InputError(
                f"a table on {self.inputs} inputs holds {1 << self.inputs:,} values, each 0 or 1"
            )

    def __call__(self, points: Points) -> Bits:
        indices = np.zeros(len(points), np.min_scalar_type(len(self.values) - 1))
        for column in points.T[::-1]:
            indices += indices + column
        return self.values.take(indices)


@dataclass(frozen=True, eq=False)
class Cover:
    """The function that is 1 on a union of cubes. A cube is a row with 0, 1 or `FREE` for each column."""

    inputs: int
    cubes: NDArray[np.uint8]

    def __call__(self, points: Points) -> Bits:
        return self._by_point(points) if len(points) <= _FEW_POINTS else self._by_cube(points)

    @cached_property
    def _packed(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """For each cube, which columns it fixes, and to what."""
        return np.packbits(self.cubes != FREE, axis=1), np.packbits(self.cubes == 1, axis=1)

    def _by_point(self, points: Points) -> Bits:
        fixed, ones = self._packed
        covered = [(point & fixed == ones).all(axis=1).any() for point in np.packbits(points, axis=1)]
        return np.array(covered, np.uint8)

    def _by_cube(self, points: Points) -> Bits:
        ones = np.packbits(points.T, axis=1)
        literals = np.stack([~ones, ones])
        covered = np.zeros(ones.shape[1], np.uint8)
        for cube in self.cubes:
            fixed = np.flatnonzero(cube != FREE)
            covered |= np.bitwise_and.reduce(literals[cube[fixed], fixed])
        return np.unpackbits(covered, count=len(points))


@dataclass(frozen=True, eq=False)
class Expansion:
    """The sign of Σ coefficient · χ_set, with sign(0) = +1, which is bit 0.

    The sign is that of the exact sum. Where the coefficients are rounded quotients, `denominator` is their
    common divisor, and the sum is that of the quotients themselves.
    """

    coefficients: dict[frozenset[int], float]
    denominator: int | None = None

    def __call__(self, points: Points) -> Bits:
        size = max(64, _TERMS_PER_BATCH // (len(self.coefficients) + 1))
        return np.concatenate(
            [self._signs(points[at : at + size]) for at in range(0, len(points) or 1, size)]
        )

    def _signs(self, points: Points) -> Bits:
        # Each set starts with an extra column of zeros, since `reduceat` has no empty slices.
        columns = np.zeros((points.shape[1] + 1, -(-len(points) // 64) * 8), np.uint8)
        columns[:-1, : -(-len(points) // 8)] = np.packbits(points.T, axis=1)
        members, starts = self._sets
        parities = np.bitwise_xor.reduceat(columns.view(np.uint64)[members], starts)
        odd = np.unpackbits(parities.view(np.uint8), axis=1, count=len(points))
        numerators, weights, rounding = self._weights
        sums = weights.sum() - 2 * (weights @ odd)
        for row in np.flatnonzero(abs(sums) < rounding):
            exact = sum(numerators) - 2 * sum(compress(numerators, odd[:, row]))
            sums[row] = -1 if exact < 0 else 1
        return np.asarray(is_minus(sums), np.uint8)

    @cached_property
    def _sets(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        members = np.array([column for columns in self.coefficients for column in (-1, *columns)], np.int64)
        return members, np.flatnonzero(members < 0)

    @cached_property
    def _weights(self) -> tuple[list[int], NDArray[np.float64], float]:
        """The coefficients as whole numerators, as floats, and how far rounding can move a sum of those."""
        exact = list(map(Fraction, self.coefficients.values()))
        scale = self.denominator or max((value.denominator for value in exact), default=1)
        numerators = [round(value * scale) for value in exact]
        if sum(map(abs, numerators)) < 2**53:
            return numerators, np.array(numerators, np.float64), 0
        weights = np.array(exact, np.float64)
        return numerators, weights, 4 * len(weights) * float(np.spacing(abs(weights).sum()))


def is_minus(sums: Any) -> Any:
    """Whether the sign is −1, for one sum or for an array of them."""
    return sums < 0


def ask(f: Function, points: Points) -> Bits:
    """f's answers as `Bits`. It raises `InputError` unless f gives one bit for each point."""
    given = f(points)
    answers = given if isinstance(given, np.ndarray) else np.array(given, object)
    if answers.shape != (len(points),):
        raise InputError(f"the function gave shape {answers.shape} for {len(points)} points, not a bit each")
    if (answers > 1 if answers.dtype == np.uint8 else (answers != 0) & (answers != 1)).any():
        stray = next(answer for answer in answers.tolist() if answer not in (0, 1))
        raise InputError(f"the function gave the value {stray!r:.40}, not 0 or 1")
    return answers.astype(np.uint8, copy=False)
