"""The adaptive method's queries: an oracle with a budget, and the search for the columns that matter.

The junta is the target with its unknown columns fixed at random. Where the two differ at a point, bisection
finds a column that matters in log n queries. A column whose influence is too small to show on the points
tried stays fixed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.limits import out_of_reach

BATCH_BYTES = 1 << 21
NEAR_POINTS = 64


class OverBudget(InputError):
    """The next step would take more queries than are left."""


def over_budget(cause: str, advice: str = "") -> OverBudget:
    return OverBudget(str(out_of_reach(cause, advice)))


def random_points(rng: np.random.Generator, count: int, inputs: int) -> Points:
    return np.unpackbits(
        rng.integers(256, size=(count, -(-inputs // 8)), dtype=np.uint8), axis=1, count=inputs
    )


def span(basis: Points) -> Points:
    """All sums of the rows: row u sums those that the bits of u name."""
    points = np.zeros((1 << len(basis), basis.shape[1]), np.uint8)
    for j, direction in enumerate(basis):
        points[1 << j : 2 << j] = points[: 1 << j] ^ direction
    return points


@dataclass
class Oracle:
    """The only way to the target: it counts the queries, and keeps to the budget."""

    f: Function
    inputs: int
    rng: np.random.Generator
    budget: int
    queries: int = 0

    @property
    def batch(self) -> int:
        return max(1, BATCH_BYTES // max(self.inputs, 32))

    def afford(self, queries: int) -> None:
        if self.queries + queries > self.budget:
            raise over_budget(
                f"no answer within the budget of {self.budget:,} queries: {self.queries:,} are spent, and "
                f"the next step takes {Decimal(queries):.3g}",
                "The spectrum may be too spread out for this accuracy; ask for less, or raise the budget",
            )

    def ask(self, points: Points) -> Bits:
        self.afford(len(points))
        self.queries += len(points)
        return self.f(points)

    def uniform_batches(self, count: int) -> Iterator[Points]:
        """So many fresh uniform points, a small batch first so that a test can stop early."""
        self.afford(count)
        size = 256
        while count:
            size = min(size, count, self.batch)
            yield random_points(self.rng, size, self.inputs)
            count, size = count - size, 32 * size

    def on_cosets(self, basis: Points, shifts: Points) -> NDArray[np.uint8]:
        """For each shift a row: the truth table of the target on shift + span(basis)."""
        low = min(len(basis), self.batch.bit_length() - 1)
        block, rows = span(basis[:low]), self.batch >> low
        run = min(len(block), 32)  # numpy is slow on short rows, so several points share one
        runs = block.reshape(len(block) // run, -1)
        tables = np.empty((len(shifts), 1 << len(basis) - low, len(block)), np.uint8)
        for high in range(tables.shape[1]):
            offset = np.bitwise_xor.reduce(basis[low:][high >> np.arange(len(basis) - low) & 1 == 1])
            for first in range(0, len(shifts), rows):
                points = np.tile(shifts[first : first + rows, None] ^ offset, run) ^ runs
                answers = self.ask(points.reshape(-1, self.inputs))
                tables[first : first + rows, high] = answers.reshape(-1, len(block))
        return tables.reshape(len(shifts), -1)


class Junta:
    """The target with every column fixed at random, except those that it has been seen to depend on."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.filler = random_points(oracle.rng, 1, oracle.inputs)[0]
        self.known = np.zeros(oracle.inputs, np.bool_)
        self.columns: list[int] = []
        self.witnesses: list[Bits] = []  # for each known column, two points that differ in it and in value
        self._next_probe = 64  # columns

    @property
    def complete(self) -> bool:
        return len(self.columns) == self.oracle.inputs

    def on_cosets(self, basis: Points, shifts: Points) -> NDArray[np.uint8]:
        """`Oracle.on_cosets`, for points that have a bit for each known column only."""
        wide = np.zeros((len(basis) + len(shifts), self.oracle.inputs), np.uint8)
        wide[len(basis) :] = self.filler
        wide[:, self.columns] = np.concatenate([basis, shifts])
        return self.oracle.on_cosets(wide[: len(basis)], wide[len(basis) :])

    def widen(self, points: Points) -> bool:
        """Takes in columns until it agrees with the target on these points, and tells whether it took any."""
        if self.complete:
            return False
        before, values = len(self.columns), self.oracle.ask(points)
        while len(points):
            wrong = self.oracle.ask(np.where(self.known, points, self.filler)) != values
            points, values = points[wrong], values[wrong]
            for point, value in zip(points[:4], values, strict=False):
                self._bisect(point, value)
        return len(self.columns) > before

    def take_all(self) -> None:
        self.known[:], self.columns = True, list(range(self.oracle.inputs))

    def agrees(self, count: int) -> bool:
        """Whether it equals the target on so many fresh uniform points. If not, it has grown."""
        return not any(map(self.widen, self.oracle.uniform_batches(count)))

    def explore(self, count: int) -> bool:
        """Grows until it agrees on `count` fresh points. False if it gives up, as the target is too deep.

        Points near the newest witnesses reach the deep branches of a tree far sooner than uniform ones.
        """
        oracle, explored = self.oracle, 0
        while not self.complete:
            settled = self.agrees(count)
            while fresh := self.witnesses[explored:]:
                explored = len(self.witnesses)
                for points in oracle.uniform_batches(max(count, 2 * len(fresh))):
                    near = np.array(fresh)[np.arange(len(points)) % len(fresh)]
                    self.widen(np.where(self.known, near, points))
                if len(self.columns) >= self._next_probe:
                    self._next_probe = 2 * len(self.columns)
                    if self._newest_column_is_deep():
                        return False
            if settled:
                break
        return True

    def _newest_column_is_deep(self) -> bool:
        """Whether the column stops mattering once an eighth of its witness's bits are flipped.

        A function of 2^d terms has degree at most d over GF(2), so there the column still matters with
        probability at least (7/8)^d. For d = 16 that is one time in nine.
        """
        flips = self.oracle.rng.integers(8, size=(NEAR_POINTS, self.oracle.inputs), dtype=np.uint8) == 0
        here, there = (self.oracle.ask(witness ^ flips) for witness in self.witnesses[-2:])
        return bool((here == there).all())

    def _bisect(self, point: Bits, value: int) -> None:
        """Adds a column on which the target depends, by bisecting between the point and its projection."""
        here, there = point, np.where(self.known, point, self.filler)
        if self.oracle.ask(there[None])[0] == value:
            return
        between = np.flatnonzero(here != there)
        if not len(between):
            raise InputError("the function gave two different answers for the same point")
        while len(between) > 1:
            first, second = between[: len(between) // 2], between[len(between) // 2 :]
            middle = here.copy()
            middle[first] ^= 1
            if self.oracle.ask(middle[None])[0] == value:
                here, between = middle, second
            else:
                there, between = middle, first
        self.known[between] = True
        self.columns.append(int(between[0]))
        self.witnesses += here, there
