"""Compiles one pass over the samples to the straight-line program that `kernels.km.count_odd` runs.

The program is bit-sliced: a value is one bit for each sample of a block. A gate of the target is a select, a
character is an XOR, and an estimate is a count of ones. Equal steps are shared by value numbering. A backward
pass then drops the dead steps and allocates rows, as a compiler does registers.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from lemmacheck.impl.km.diagrams import Diagram

if TYPE_CHECKING:
    from lemmacheck.impl.kernels.km import Indices

Columns: TypeAlias = frozenset[int]
Value: TypeAlias = int  # a bit for each sample, named by the place of the step that computes it

X, Y, Z = range(3)  # column c of point p, over all the samples, is the generator's stream 3c + p
ZEROS, ONES = range(2)  # the first two values, and the first two rows

# The kinds of step. A step is a line (kind, result, a, b, c), whose result is a row, or for a count a tally.
DRAW = 0  # the stream a
READ_ANSWERS = 1  # of the Python function, to its query a
SELECT = 2  # row c where row a is 1, and else row b
XOR = 3  # of the rows a, b and c
XOR_DRAWS = 4  # of row a and the streams b and c, which saves storing those
COUNT = 5  # the samples on which the rows a and b differ; the next c counts, with this one, share b
ROWS_READ = {DRAW: 0, READ_ANSWERS: 0, SELECT: 3, XOR: 3, XOR_DRAWS: 1, COUNT: 2}


class Means(NamedTuple):
    """For each set S, the mean of the product of f(p, z) χ_S(p) over the points p in `sides`."""

    sides: tuple[int, ...]
    level: Columns
    sets: Sequence[Columns]


class Plan(NamedTuple):
    asked: list["Indices"]  # for each query to a Python function, the stream of each column
    steps: "Indices"  # as `count_odd` takes them
    rows: int
    tallies: int
    tallies_of: list[list[int]]  # for each set of each `Means`, the tally of the products that are −1


def compile_plan(diagram: Diagram | None, inputs: int, wanted: Sequence[Means]) -> Plan:
    """No step stands twice, so levels share their draws, and the gates and parities that they agree on."""
    program = _Program(diagram, inputs)
    tallies_of = [program.count(means) for means in wanted]
    steps, rows = _allocate_rows(list(program.values), program.tallies)
    _measure_runs(steps)
    lines = np.array(steps, np.int64).reshape(-1, 5)
    return Plan(program.asked, lines, rows, len(program.tallies), tallies_of)


class _Program:
    def __init__(self, diagram: Diagram | None, inputs: int) -> None:
        self.diagram, self.inputs = diagram, inputs
        self.read = diagram.columns if diagram else range(inputs)
        self.asked: list[Indices] = []
        self.values: dict[tuple[int, int, int, int], Value] = {}  # by step: its kind and three operands
        self.tallies: dict[Value, int] = {}
        self._answers: dict[tuple[int, ...], Value] = {}
        self._tries: dict[tuple[int, ...], dict[tuple[Value, int], Value]] = defaultdict(dict)

    def count(self, means: Means) -> list[int]:
        """The tally of each set. The search adds a set's lowest column last, so many sets share that."""
        answers = self._xor(*(self._f(side, means.level) for side in means.sides))
        by_lowest: dict[int | None, list[tuple[list[int], int]]] = defaultdict(list)
        for i, columns in enumerate(means.sets):
            others = sorted(columns, reverse=True)
            by_lowest[others.pop() if others else None].append((others, i))
        tallies = [0] * len(means.sets)
        for lowest, group in by_lowest.items():
            shared = answers if lowest is None else self._with_lowest(answers, lowest, means)
            for others, i in sorted(group):
                count = self._step(COUNT, self._character(others, means.sides), shared)
                tallies[i] = self.tallies.setdefault(count, len(self.tallies))
        return tallies

    def _character(self, columns: list[int], sides: tuple[int, ...]) -> Value:
        """Characters form a trie, in which each costs one step more than its parent."""
        character, children = ZEROS, self._tries[sides]
        for column in columns:
            if (edge := (character, column)) not in children:
                children[edge] = self._xor(character, *self._draws(column, sides))
            character = children[edge]
        return character

    def _with_lowest(self, answers: Value, column: int, means: Means) -> Value:
        is_newest = means.sides == (X, Y) and column == self.inputs - len(means.level)
        if is_newest and column not in self.read:
            return self._step(XOR_DRAWS, answers, 3 * column + X, 3 * column + Y)
        return self._xor(answers, *self._draws(column, means.sides))

    def _f(self, side: int, level: Columns) -> Value:
        """The target at the point (p, z)."""
        streams = {column: 3 * column + (side if column in level else Z) for column in self.read}
        if not self.diagram:
            self.asked.append(np.array(list(streams.values()), np.int64))
            return self._step(READ_ANSWERS, len(self.asked) - 1)
        if (point := tuple(streams.values())) not in self._answers:
            bits = {column: self._step(DRAW, stream) for column, stream in streams.items()}
            nodes = [ZEROS, ONES]
            for column, if_zero, if_one in self.diagram.gates:
                if (if_zero, if_one) == (ZEROS, ONES):
                    nodes.append(bits[column])
                else:
                    nodes.append(self._step(SELECT, bits[column], nodes[if_zero], nodes[if_one]))
            self._answers[point] = nodes[self.diagram.root]
        return self._answers[point]

    def _draws(self, column: int, sides: Sequence[int]) -> list[Value]:
        return [self._step(DRAW, 3 * column + side) for side in sides]

    def _xor(self, *values: Value) -> Value:
        terms = [value for value in values if value != ZEROS] or [ZEROS]
        return terms[0] if len(terms) == 1 else self._step(XOR, *terms)

    def _step(self, kind: int, a: int, b: int = ZEROS, c: int = ZEROS) -> Value:
        return self.values.setdefault((kind, a, b, c), ONES + 1 + len(self.values))


def _allocate_rows(
    steps: list[tuple[int, int, int, int]], tallies: dict[Value, int]
) -> tuple[list[list[int]], int]:
    """Gives each value a row until its last use, so that the rows stay in the cache. Unused steps go."""
    rows, free, placed = {ZEROS: ZEROS, ONES: ONES}, list[int](), list[list[int]]()

    def row_of(value: Value) -> int:
        if value not in rows:
            rows[value] = free.pop() if free else len(rows)
        return rows[value]

    for value, (kind, *operands) in reversed(list(enumerate(steps, ONES + 1))):
        if kind == COUNT:
            result = tallies[value]
        elif value in rows:
            free.append(result := rows.pop(value))
        else:
            continue
        read = ROWS_READ[kind]
        placed.append([kind, result, *map(row_of, operands[:read]), *operands[read:]])
    return placed[::-1], len(rows) + len(free)


def _measure_runs(steps: list[list[int]]) -> None:
    """Fills in the c of each count."""
    shared, run = None, 0
    for step in reversed(steps):
        kind, _, _, b, _ = step
        if kind == COUNT:
            run = run + 1 if b == shared else 1
            step[-1] = run
        shared = b if kind == COUNT else None
