"""Target functions as JSON data, with their exact spectra, and strategies that draw them.

A target is one of

    {"inputs": n, "tree": node}
    {"inputs": n, "columns": [...], "table": "0110...", "parity": [...]}

The second is a table on a few columns (bit j of an index is `columns[j]`), xor the parity of any others. It
has the table's coefficients, moved to sets of any degree.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, from_text, to_text
from lemmacheck.impl.targets import Nested, Tree
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.spec import fourier
from lemmacheck.spec.fourier import BooleanFunction, Coefficients, Columns, Point

Target: TypeAlias = dict[str, Any]
Case: TypeAlias = dict[str, Any]

TOLERANCE = 1e-9  # of a coefficient or a weight that a role gives as a float


def target_cases(functions: Iterable[Target]) -> Iterator[Case]:
    """The cases of a check whose one argument is `target`."""
    return ({"target": target} for target in functions)


def table_target(
    inputs: int, table: str, columns: list[int] | None = None, parity: list[int] | None = None
) -> Target:
    """The table, on the first columns unless others are named."""
    columns = list(range(len(table).bit_length() - 1)) if columns is None else columns
    return {"inputs": inputs, "columns": columns, "table": table, "parity": parity or []}


def build(target: Target) -> Tree:
    """The target as a `Tree`, for `impl`."""
    if "tree" in target:
        return Tree.from_nested(target["inputs"], target["tree"])
    rows = [(0, 0, 0), (0, 1, 1)]

    @cache
    def node(column: int, if_zero: int, if_one: int) -> int:
        if if_zero == if_one:
            return if_zero
        rows.append((column, if_zero, if_one))
        return len(rows) - 1

    # Subtrees are shared, so a parity takes two nodes a column and not 2ⁿ.
    ends = 0, 1
    for column in target["parity"]:
        ends = node(column, *ends), node(column, *reversed(ends))
    layer = [ends[int(bit)] for bit in target["table"]]
    for column in target["columns"]:
        layer = [node(column, *pair) for pair in zip(layer[::2], layer[1::2], strict=True)]
    nodes = np.array(rows, np.int64)
    return Tree(target["inputs"], nodes[:, 0].copy(), nodes[:, 1:].copy(), layer[0])


def definition(target: Target) -> BooleanFunction:
    """The target as a function of one point, for `spec`."""

    def value(x: Point) -> int:
        if "tree" in target:
            return fourier.tree_value(target["tree"], x)
        index = sum(x[column] << j for j, column in enumerate(target["columns"]))
        return (int(target["table"][index]) + sum(x[column] for column in target["parity"])) % 2

    return value


def coefficients(target: Target) -> Coefficients:
    """The nonzero coefficients, exactly, for any number of inputs."""
    if "tree" in target:
        return _tree_coefficients(target["tree"])
    columns, parity = target["columns"], frozenset(target["parity"])
    return {
        frozenset(columns[j] for j in s) ^ parity: c for s, c in _table_coefficients(target["table"]).items()
    }


@lru_cache(64)
def _table_coefficients(table: str) -> Coefficients:
    sums, n = character_sums(from_text(table)).tolist(), len(table).bit_length() - 1
    return {set_of(index, n): Fraction(total, len(table)) for index, total in enumerate(sums) if total}


def set_of(index: int, inputs: int) -> Columns:
    """The set of columns with this index: bit j stands for column j."""
    return frozenset(column for column in range(inputs) if index >> column & 1)


def character_sums(table: Bits) -> NDArray[np.int64]:
    """2ⁿ f̂(S) for every S, by the textbook recursion, which `fourier.spectrum` checks."""
    sums = 1 - 2 * table.astype(np.int64)
    for _ in range(len(table).bit_length() - 1):
        sums = np.concatenate([sums[::2] + sums[1::2], sums[::2] - sums[1::2]])
    return sums


def _tree_coefficients(node: Any) -> dict[Columns, Fraction]:
    """A node on column i is (f₀ + f₁)/2 + χ_i (f₀ − f₁)/2."""
    if isinstance(node, int):
        return {frozenset(): Fraction(fourier.sign_value(node))}
    terms: dict[Columns, Fraction] = {}
    for sign, child in (1, node[1]), (-1, node[2]):
        for s, c in _tree_coefficients(child).items():
            for where, share in (s, c / 2), (s ^ {node[0]}, sign * c / 2):
                terms[where] = terms.get(where, 0) + share
    return {s: c for s, c in terms.items() if c}


def random_tree(rng: np.random.Generator, columns: list[int], leaves: int, balanced: bool = False) -> Nested:
    """A tree that tests no column twice on a path, and in which two sibling leaves differ."""
    if leaves == 1:
        return int(rng.integers(2))
    column = int(rng.choice(columns))
    if leaves == 2:
        bit = int(rng.integers(2))
        return [column, bit, 1 - bit]
    rest, room = [other for other in columns if other != column], 2 ** (len(columns) - 1)
    left = leaves // 2 if balanced else int(rng.integers(max(1, leaves - room), min(leaves - 1, room) + 1))
    return [column, random_tree(rng, rest, left, balanced), random_tree(rng, rest, leaves - left, balanced)]


def seeded_tree(inputs: int, leaves: int, seed: int, balanced: bool = False) -> Target:
    tree = random_tree(np.random.default_rng(seed), list(range(inputs)), leaves, balanced)
    return {"inputs": inputs, "tree": tree}


def bent_table(columns: int) -> str:
    """x₀x₁ ⊕ x₂x₃ ⊕ …: on k columns every coefficient has size 2^(−k/2)."""
    return "".join(str((x & x >> 1 & 0x5555).bit_count() % 2) for x in range(1 << columns))


def seeded_table(inputs: int, seed: int = 0) -> Target:
    return table_target(inputs, to_text(random_bits(np.random.default_rng(seed), 1 << inputs)))


def all_tables(max_inputs: int) -> Iterator[Target]:
    for n in range(1, max_inputs + 1):
        yield from (table_target(n, "".join(values)) for values in product("01", repeat=1 << n))


def tables(max_inputs: int, min_inputs: int = 1) -> st.SearchStrategy[Target]:
    """Any function of so many inputs."""

    @cache
    def on(n: int) -> st.SearchStrategy[Target]:
        size = 1 << n
        length = math.ceil(size / 8)
        return st.binary(min_size=length, max_size=length).map(
            lambda octets: table_target(n, "".join(f"{octet:08b}" for octet in octets)[-size:])
        )

    return st.integers(min_inputs, max_inputs).flatmap(on)


def trees(max_inputs: int, max_leaves: int, min_inputs: int = 1) -> st.SearchStrategy[Target]:
    """Decision trees, which may test a column again."""
    return st.integers(min_inputs, max_inputs).flatmap(lambda n: _trees(n, max_leaves))


@cache
def _trees(n: int, max_leaves: int) -> st.SearchStrategy[Target]:
    def nodes(children: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
        return st.tuples(st.integers(0, n - 1), children, children).map(list)

    nested = st.recursive(st.integers(0, 1), nodes, max_leaves=max_leaves)
    return nested.map(lambda tree: {"inputs": n, "tree": tree})


@st.composite
def juntas_xor_parities(
    draw: st.DrawFn, max_inputs: int, max_columns: int = 3, min_inputs: int = 1
) -> Target:
    """A table on a few of many columns, xor a parity: few coefficients, on sets of any degree."""
    n = draw(st.integers(min_inputs, max_inputs))
    columns = draw(st.lists(st.integers(0, n - 1), max_size=max_columns, unique=True))
    size = 1 << len(columns)
    table, parity = draw(st.integers(0, (1 << size) - 1)), draw(st.integers(0, (1 << n) - 1))
    return table_target(n, f"{table:0{size}b}", columns, [i for i in range(n) if parity >> i & 1])
