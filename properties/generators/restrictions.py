"""Small restrictions of a function given by `--instance`: some inputs stay free, and the rest are fixed.

Inputs fixed at 0, or at random, leave most real functions constant. So they are fixed at a boundary point,
where flipping one input changes the value, and the free inputs are those of most influence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lemmacheck import state_scope
from lemmacheck.impl.bits import Bits, Points, to_rows, to_text
from lemmacheck.impl.fourier.summary import columns_in_use
from lemmacheck.impl.targets import FREE, Cover, Nested, Table, Tree
from lemmacheck.properties.generators.bitstrings import all_points, random_bits
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import Case, Target, table_target

BOUNDARY_POINTS = 8
MAX_COLUMNS_TRIED = 256
BATCH_BYTES = 1 << 22


@dataclass(frozen=True, eq=False)
class Restriction:
    """f on `columns`, with its other inputs as they are in `anchor`."""

    f: FunctionFile
    columns: list[int]
    anchor: Bits

    def __call__(self, rows: Points) -> Bits:
        values = []
        for batch in np.array_split(rows, 1 + len(rows) * self.f.inputs // BATCH_BYTES):
            points = np.tile(self.anchor, (len(batch), 1))
            points[:, self.columns] = batch
            values.append(self.f(points))
        return np.concatenate(values)

    @cached_property
    def table(self) -> Bits:
        width = len(self.columns)
        return self(all_points(width)[:, ::-1])

    @property
    def target(self) -> Target:
        return table_target(len(self.columns), to_text(self.table))

    @property
    def error_of_a_constant(self) -> float:
        ones = float(self.table.mean())
        return min(ones, 1 - ones)

    @property
    def description(self) -> str:
        used = len(columns_in_use(self.f))
        if len(self.columns) >= used:
            return "the whole function"
        return (
            f"a stand-in: the function with all but {len(self.columns)} of its {used} inputs fixed, "
            f"which is 1 on {self.table.sum():,} of its {len(self.table):,} points"
        )


def restrictions(f: FunctionFile, most: int) -> list[Restriction]:
    """f itself if it reads at most so many inputs, and else some restrictions to so many, none a constant."""
    used = columns_in_use(f) or [0]
    if len(used) <= most:
        return [Restriction(f, used, np.zeros(f.inputs, np.uint8))]
    return [Restriction(f, sorted(ranked[:most]), anchor) for anchor, ranked in _boundary_points(f)]


def restriction_cases(f: FunctionFile, most: int, what: str) -> list[Case]:
    """A case for the most sensitive restriction to `most` inputs. The evidence says "`what` of" it."""
    found = restrictions(f, most)
    if not found:
        return no_usable_part("is not a constant")
    most_sensitive = max(found, key=_sensitivity)
    state_scope(f"{what} of {most_sensitive.description}")
    return [{"target": most_sensitive.target}]


def no_usable_part(wanted: str) -> list[Case]:
    """No cases, which leaves the claim inconclusive. The evidence says what was wanted."""
    state_scope(f"nothing: no small enough part of the function was found that {wanted}")
    return []


def restricted_tree(tree: Tree, restriction: Restriction) -> Target:
    """What is left of the tree, without the tests that no longer matter."""

    def nested(node: int, decided: dict[int, int]) -> Nested:
        while node > 1 and (column := int(tree.columns[node])) in decided:
            node = int(tree.children[node, decided[column]])
        if node <= 1:
            return node
        if_zero, if_one = (nested(node, decided | {column: bit}) for bit in (0, 1))
        return if_zero if if_zero == if_one else [restriction.columns.index(column), if_zero, if_one]

    anchor = enumerate(restriction.anchor.tolist())
    fixed = {column: bit for column, bit in anchor if column not in restriction.columns}
    return {"inputs": len(restriction.columns), "tree": nested(tree.root, fixed)}


def _sensitivity(restriction: Restriction) -> int:
    """How often one flipped input changes the value, at some random points."""
    width = len(restriction.columns)
    rows = random_bits(np.random.default_rng(0), 256, 1, width)
    values = restriction((rows ^ _no_flip_and_each_flip(width)).reshape(-1, width)).reshape(256, -1)
    return int(np.count_nonzero(values != values[:, :1]))


def _no_flip_and_each_flip(width: int) -> Points:
    return np.eye(width + 1, width, -1, np.uint8)


@lru_cache(1)
def _boundary_points(f: FunctionFile) -> list[tuple[Bits, list[int]]]:
    """Boundary points of f, each with the columns ranked: those that flip f there, then by influence."""
    rng = np.random.default_rng(0)
    points = np.concatenate([random_bits(rng, 256, f.inputs), _rare_points(f)])
    values = f(points)
    zeros, ones = points[values == 0], points[values == 1]
    if not len(zeros) or not len(ones):
        return []
    edges = [_bisect_to_boundary(f, rng.choice(ones), rng.choice(zeros)) for _ in range(BOUNDARY_POINTS)]
    tried = sorted({*columns_in_use(f)[:MAX_COLUMNS_TRIED], *(column for _, column in edges)})

    def changes_at(point: Bits) -> Bits:
        around = Restriction(f, tried, point)(point[tried] ^ _no_flip_and_each_flip(len(tried)))
        return np.asarray(around[1:] ^ around[0])

    anchors = [anchor for anchor, _ in edges]
    influence = np.mean([changes_at(point) for point in (*anchors, *points[:32])], axis=0)
    orders = (np.argsort(-(2 * changes_at(anchor) + influence), kind="stable") for anchor in anchors)
    return [(anchor, [tried[k] for k in order]) for anchor, order in zip(anchors, orders, strict=True)]


def _bisect_to_boundary(f: FunctionFile, one: Bits, zero: Bits) -> tuple[Bits, int]:
    """By bisection, a point between the two at which f is 1, and a column whose flip makes it 0."""
    while len(between := np.flatnonzero(one != zero)) > 1:
        middle = one.copy()
        middle[between[: len(between) // 2]] ^= 1
        if f(middle[None])[0]:
            one = middle
        else:
            zero = middle
    return one, int(between[0])


def _rare_points(f: FunctionFile) -> Points:
    """Points that give each value of f, in case random points give only one."""
    if isinstance(f, Table):
        return to_rows([int(f.values.argmin()), int(f.values.argmax())], f.inputs)[:, ::-1]
    if isinstance(f, Cover):
        against_most_cubes = (f.cubes == 0).sum(axis=0) > (f.cubes == 1).sum(axis=0)
        return np.vstack([np.where(f.cubes[:1] == FREE, 0, f.cubes[:1]), against_most_cubes]).astype(np.uint8)
    reaching: dict[int, Bits] = {}
    for leaf, point in _paths(f):
        reaching[leaf] = point
        if len(reaching) == 2:
            break
    return np.array(list(reaching.values()))


def _paths(tree: Tree) -> Iterator[tuple[int, Bits]]:
    """Each leaf that can be reached, with a point that reaches it."""
    pending = [(tree.root, np.full(tree.inputs, FREE, np.uint8))]
    while pending:
        node, cube = pending.pop()
        if node <= 1:
            yield node, np.where(cube == FREE, 0, cube)
            continue
        column = tree.columns[node]
        for bit in (0, 1) if cube[column] == FREE else (cube[column],):
            narrowed = cube.copy()
            narrowed[column] = bit
            pending.append((int(tree.children[node, bit]), narrowed))
