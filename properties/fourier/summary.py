"""What `lemmacheck spectrum` reports of a tree, table or cover agrees with its whole spectrum."""

from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, expect, require
from lemmacheck.impl.bits import Points, from_text
from lemmacheck.impl.fourier.summary import Summary
from lemmacheck.impl.targets import FREE, Cover, Table
from lemmacheck.properties.fourier.norms import summarise, wide_trees
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import (
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    require_no_aliasing,
)
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import Target, table_target
from lemmacheck.spec import fourier as spec
from lemmacheck.spec.fourier import Coefficients
from lemmacheck.spec.language import rank

claim = Claim(
    "fourier.summary",
    "The counts, norm, weights by degree and heaviest sets of a tree, table or cover are its spectrum's",
    lemmas=[spec.spectrum, spec.spectral_norm],
    roles=[summarise],
)


def _expect_summary(f: FunctionFile, coefficients: Coefficients, most: int) -> None:
    ranked = sorted(coefficients.items(), key=lambda term: (-abs(term[1]), sum(1 << i for i in term[0])))
    weights = [0.0] * (max(map(len, coefficients)) + 1)
    for s, c in ranked:
        weights[len(s)] += float(c**2)
    norm, largest = float(spec.spectral_norm(coefficients)), float(abs(ranked[0][1]))
    heaviest = {s: float(c) for s, c in ranked[:most]}
    got, expected = summarise(f, most), Summary(f.inputs, len(ranked), norm, largest, weights, heaviest)
    expect("summary", got=vars(got), expected=vars(expected))
    require(
        list(got.heaviest) == list(heaviest), "the heaviest sets are out of order", got=list(got.heaviest)
    )


@claim.search(
    {"target": targets.trees(8, 8) | targets.juntas_xor_parities(12), "most": st.integers(0, 9)},
    draws=(10, 80, 2000),
    examples=lambda: [case | {"most": 40} for case in wide_trees()],
    scope="trees of ≤ 24 leaves, n ≤ 200",
)
def describes_trees(target: Target, most: int) -> None:
    _expect_summary(targets.build(target), targets.coefficients(target), most)


@claim.search(
    [{"inputs": 70, "leaves": 48}, {"inputs": 70, "leaves": 67}, {"inputs": 140, "leaves": 131}],
    scope="trees on more columns than a table can hold",
)
def describes_a_tree_with_no_table(inputs: int, leaves: int) -> None:
    columns = iter(range(inputs))

    def grown(size: int) -> object:
        return 0 if size == 1 else [next(columns), grown(size // 2), _negated(grown(size - size // 2))]

    describes_trees({"inputs": inputs, "tree": grown(leaves)}, 40)


def _negated(node: Any) -> Any:
    return 1 - node if isinstance(node, int) else [node[0], _negated(node[1]), _negated(node[2])]


def _is_covered(cubes: list[list[int]], x: spec.Point) -> int:
    return any(all(asked in (bit, FREE) for asked, bit in zip(cube, x, strict=True)) for cube in cubes)


@claim.search(
    {"cubes": st.lists(st.tuples(*[st.sampled_from([FREE, 0, 1])] * 4), max_size=4)},
    draws=(8, 60, 1000),
    examples=[
        {"cubes": [[1, 1, FREE, FREE], [0, FREE, 1, FREE], [FREE, 0, 0, 1], [1, 0, 1, 0]]},
        {"cubes": [[1, 1, FREE, FREE]] * 256 + [[FREE, 0, 0, 1]]},
    ],
    scope="covers of up to 257 cubes, n = 4",
)
def describes_covers(cubes: list[list[int]]) -> None:
    coefficients = {s: c for s, c in spec.spectrum(partial(_is_covered, cubes), 4).items() if c}
    _expect_summary(Cover(4, np.array(cubes, np.uint8).reshape(-1, 4)), coefficients, 5)


@claim.search([{"most": 3}, {"most": 20}], scope="a table of n = 18, which is read in pieces")
def describes_a_large_table(most: int) -> None:
    target, index = table_target(18, "0000000100010110", [17, 0, 16, 15], [3]), np.arange(1 << 18)
    small = sum((index >> column & 1) << j for j, column in enumerate(target["columns"]))
    values = from_text(target["table"])[small] ^ (index >> 3 & 1).astype(np.uint8)
    _expect_summary(Table(18, values), targets.coefficients(target), most)


def _compare_values(f: FunctionFile, defined: spec.BooleanFunction, points: Points) -> None:
    """Short batches take another path than long ones."""
    expected = [defined(x) for x in points.tolist()]
    for size in *OVERFLOW_WIDTHS, len(points):
        expect(f"values on {size} points", got=f(points[-size:]), expected=expected[-size:])
    require_no_aliasing(f, [points[:9]])
    require_no_aliasing(f, [points])


@claim.search(
    [{"inputs": n} for n in OVERFLOW_WIDTHS],
    roles=[],
    scope=f"the values of trees and covers, n = {OVERFLOW_SCOPE}",
)
def evaluates_wide_functions(inputs: int) -> None:
    rng = np.random.default_rng(inputs)
    points = random_bits(rng, 257, inputs)
    for leaves in inputs, 300:
        tree = targets.seeded_tree(inputs, leaves, 0, balanced=True)
        _compare_values(targets.build(tree), targets.definition(tree), points)
    # Each point lies in one cube, or misses it in one column, so every column of a cube decides a value.
    cubes = np.vstack([points[:1], np.where(rng.random((2, inputs)) < 0.1, FREE, points[1:3])])
    near = np.vstack([points[:3], points[np.arange(inputs) % 3] ^ np.eye(inputs, dtype=np.uint8)])
    _compare_values(Cover(inputs, cubes.astype(np.uint8)), partial(_is_covered, cubes.tolist()), near[::-1])


@claim.search([{"inputs": 9}, {"inputs": 17}], roles=[], scope="the values of tables, n = 9 and 17")
def evaluates_wide_tables(inputs: int) -> None:
    rng = np.random.default_rng(inputs)
    values = random_bits(rng, 1 << inputs)
    _compare_values(Table(inputs, values), lambda x: values[rank(x[::-1])], random_bits(rng, 257, inputs))
