"""Bounds on the spectral norm, and the summary of a spectrum that `lemmacheck spectrum` prints."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, expect, part, require
from lemmacheck.impl import fourier_summary
from lemmacheck.impl.bits import from_text
from lemmacheck.impl.fourier_summary import Summary
from lemmacheck.impl.targets import FREE, Cover, Nested, Table, Tree
from lemmacheck.properties import targets
from lemmacheck.properties.fourier import each
from lemmacheck.properties.fourier_instances import Case, Given, restriction, subtrees
from lemmacheck.properties.targets import Target, all_tables, seeded_tree, table_target
from lemmacheck.spec import fourier as spec
from lemmacheck.spec.fourier import Coefficients

summarise = part(fourier_summary.summarise)


def _with_its_norm(f: Given, target: Target) -> Coefficients:
    coefficients = targets.coefficients(target)
    expect("spectral norm", got=summarise(f, 0).spectral_norm, expected=spec.spectral_norm(coefficients))
    return coefficients


tree_norm = Claim(
    "fourier.tree-norm",
    "A tree's spectral norm is at most its number of leaves",
    source="sum_abs_fourierCoeff_signVal_le_leafCount",
    lemmas=[spec.norm_at_most_leaves, spec.leaf_count, spec.tree_value],
    roles=[summarise],
)


def _all_trees(inputs: int, leaves: int) -> Iterator[Nested]:
    if leaves == 1:
        yield from (0, 1)
    for left in range(1, leaves):
        yield from product(range(inputs), _all_trees(inputs, left), _all_trees(inputs, leaves - left))


def _small_trees() -> Iterator[Case]:
    for leaves in range(1, by_profile(3, 4, 5) + 1):
        yield from each({"inputs": 2, "tree": tree} for tree in _all_trees(2, leaves))


def _wide_trees() -> Iterator[Case]:
    """Trees on so many columns that no table is made; the last tests a column again on a path."""
    yield from each(seeded_tree(n, leaves, 0, True) for n, leaves in [(12, 12), (70, 16), (200, 24)])
    yield {"target": {"inputs": 70, "tree": [5, [5, seeded_tree(70, 16, 1, True)["tree"], 1], [6, 0, 1]]}}


@tree_norm.exhaustive(_small_trees, scope=lambda: f"n = 2, every tree of ≤ {by_profile(3, 4, 5)} leaves")
@tree_norm.search(
    {"target": targets.trees(6, 12)}, draws=(8, 80, 2000), examples=_wide_trees, scope="≤ 24 leaves, n ≤ 200"
)
@tree_norm.exhaustive(
    lambda tree: each(islice(subtrees(tree, 32), 8)),
    instance=Tree,
    scope="its 8 largest subtrees of ≤ 32 leaves",
)
def is_at_most_the_leaves(target: Target) -> bool:
    tree, leaves = targets.build(target), spec.leaf_count(target["tree"])
    expect("number of leaves", got=tree.leaves, expected=leaves)
    return spec.norm_at_most_leaves(_with_its_norm(tree, target), leaves)


norm_at_least_one = Claim(
    "fourier.norm-at-least-one",
    "Every Boolean function has spectral norm ≥ 1",
    source="one_le_sum_abs_fourierCoeff_signVal",
    lemmas=[spec.norm_at_least_one, spec.spectral_norm],
    roles=[summarise],
)


@norm_at_least_one.exhaustive(
    lambda: each(all_tables(by_profile(2, 3, 3))),
    scope=lambda: f"every function of n ≤ {by_profile(2, 3, 3)}",
)
@norm_at_least_one.search({"target": targets.tables(7)}, draws=(8, 60, 2000), scope="n ≤ 7")
@norm_at_least_one.exhaustive(
    lambda f: each([restriction(f, 16)]), instance=Given, scope="on up to 16 of its inputs"
)
def is_at_least_one(target: Target) -> bool:
    return spec.norm_at_least_one(_with_its_norm(Table(target["inputs"], from_text(target["table"])), target))


summary = Claim(
    "fourier.summary",
    "The counts, norm, weights by degree and heaviest sets of a tree, table or cover are its spectrum's",
    lemmas=[spec.spectrum, spec.spectral_norm],
    roles=[summarise],
)


def _expect_summary(f: Given, coefficients: Coefficients, most: int) -> None:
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


@summary.search(
    {"target": targets.trees(8, 8) | targets.twisted_juntas(12), "most": st.integers(0, 9)},
    draws=(10, 80, 2000),
    examples=lambda: [case | {"most": 40} for case in _wide_trees()],
    scope="trees of ≤ 24 leaves, n ≤ 200",
)
def describes_trees(target: Target, most: int) -> None:
    _expect_summary(targets.build(target), targets.coefficients(target), most)


@summary.search([{"inputs": 70, "leaves": 48}], scope="a tree on more columns than a table can hold")
def describes_a_tree_with_no_table(inputs: int, leaves: int) -> None:
    columns = iter(range(inputs))

    def grown(size: int) -> object:
        return 0 if size == 1 else [next(columns), grown(size // 2), _negated(grown(size - size // 2))]

    describes_trees({"inputs": inputs, "tree": grown(leaves)}, 40)


def _negated(node: Any) -> Any:
    return 1 - node if isinstance(node, int) else [node[0], _negated(node[1]), _negated(node[2])]


@summary.search(
    {"cubes": st.lists(st.tuples(*[st.sampled_from([FREE, 0, 1])] * 4), max_size=4)},
    draws=(8, 60, 1000),
    scope="covers of ≤ 4 cubes, n = 4",
)
def describes_covers(cubes: list[list[int]]) -> None:
    def covered(x: spec.Point) -> int:
        return any(all(asked in (bit, FREE) for asked, bit in zip(cube, x, strict=True)) for cube in cubes)

    coefficients = {s: c for s, c in spec.spectrum(covered, 4).items() if c}
    _expect_summary(Cover(4, np.array(cubes, np.uint8).reshape(-1, 4)), coefficients, 5)


@summary.search([{"most": 3}, {"most": 20}], scope="a table of n = 18, which is read in pieces")
def describes_a_large_table(most: int) -> None:
    target, index = table_target(18, "0000000100010110", [17, 0, 16, 15], [3]), np.arange(1 << 18)
    small = sum((index >> column & 1) << j for j, column in enumerate(target["columns"]))
    values = from_text(target["table"])[small] ^ (index >> 3 & 1).astype(np.uint8)
    _expect_summary(Table(18, values), targets.coefficients(target), most)
