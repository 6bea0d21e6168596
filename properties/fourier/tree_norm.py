"""`sum_abs_fourierCoeff_signVal_le_leafCount`: a tree's spectral norm is at most its number of leaves."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from lemmacheck import Claim, Unknowns, by_profile, expect, part, state_scope
from lemmacheck.impl.fourier import trees
from lemmacheck.impl.targets import Nested, Tree
from lemmacheck.properties.fourier.any_tree import AnyTree
from lemmacheck.properties.fourier.norms import check_reported_norm, summarise, wide_trees
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.function_files import subtrees
from lemmacheck.properties.generators.restrictions import no_usable_part
from lemmacheck.properties.generators.symbolic_sets import NEW_COLUMN, halves, symbolic_set
from lemmacheck.properties.generators.targets import Case, Target, target_cases
from lemmacheck.spec import fourier as spec
from lemmacheck.spec import fourier_numbered as numbered
from lemmacheck.spec.language import rank

claim = Claim(
    "fourier.tree-norm",
    "A tree's spectral norm is at most its number of leaves",
    source="sum_abs_fourierCoeff_signVal_le_leafCount",
    lemmas=[spec.norm_at_most_leaves, spec.leaf_count, spec.tree_value],
    roles=[summarise],
    tested_by=["fourier.spectrum"],
)


node_terms, defined_leaves = part(trees.node_terms), part(numbered.leaf_count)


@claim.proof(
    roles=[node_terms],
    scope="the shipped step: on S and S ∪ {i}, a node's norm is at most the sum of its children's",
)
def a_node_adds_no_norm(unknown: Unknowns) -> Any:
    pair = halves(symbolic_set("S"))
    if_zero, if_one = ({s: unknown.real(f"f{bit} at {s}") for s in pair} for bit in "₀₁")
    column: Any = {NEW_COLUMN}
    node: Any = node_terms(column, if_zero, if_one)
    return spec.spectral_norm(node) <= spec.spectral_norm(if_zero) + spec.spectral_norm(if_one)


@claim.proof(roles=[defined_leaves], scope="every tree on any number of inputs")
def every_tree_has_a_small_norm(unknown: Unknowns) -> bool:
    any_tree, root = AnyTree(unknown), unknown.integer("root", 0)
    any_tree.norm_is_at_most_the_leaves(root)
    return any_tree.norm(root) <= defined_leaves(any_tree.tree, root)


def _all_trees(inputs: int, leaves: int) -> Iterator[Nested]:
    if leaves == 1:
        yield from (0, 1)
    for left in range(1, leaves):
        yield from product(range(inputs), _all_trees(inputs, left), _all_trees(inputs, leaves - left))


def _small_trees() -> Iterator[Case]:
    for leaves in range(1, by_profile(3, 4, 5) + 1):
        yield from target_cases({"inputs": 2, "tree": tree} for tree in _all_trees(2, leaves))


def _subtrees(tree: Tree) -> list[Case]:
    largest = next(subtrees(tree, 32))
    if spec.leaf_count(largest["tree"]) == tree.leaves:
        state_scope("the whole tree")
        return [{"target": largest}]
    varying = (it for it in subtrees(tree, 32) if targets.coefficients(it).keys() != {frozenset()})
    chosen = list(islice(varying, 8))
    if not chosen:
        return no_usable_part("is a subtree and not a constant")
    leaves = spec.leaf_count(chosen[0]["tree"])
    state_scope(
        f"stand-ins: {len(chosen)} subtrees, none a constant, of up to {leaves} of its {tree.leaves:,} leaves"
    )
    return list(target_cases(chosen))


@claim.exhaustive(_small_trees, scope=lambda: f"n = 2, every tree of ≤ {by_profile(3, 4, 5)} leaves")
@claim.search(
    {"target": targets.trees(6, 12)}, draws=(8, 80, 2000), examples=wide_trees, scope="≤ 24 leaves, n ≤ 200"
)
@claim.exhaustive(
    _subtrees,
    instance=Tree,
    scope="the tree, or its 8 largest shallow subtrees of ≤ 32 leaves, none a constant",
)
def is_at_most_the_leaves(target: Target) -> bool:
    tree, leaves = targets.build(target), spec.leaf_count(target["tree"])
    expect("number of leaves", got=tree.leaves, expected=leaves)
    points = random_bits(np.random.default_rng(0), 8, tree.inputs)
    expect("values", got=tree(points), expected=[spec.tree_value(target["tree"], x) for x in points.tolist()])
    if tree.inputs <= 200:  # the numbered definition takes a call for each column
        defined = numbered.Tree(*(row.tolist().__getitem__ for row in (tree.columns, *tree.children.T)))
        values = [numbered.tree_value(defined, tree.inputs, tree.root, rank(x)) for x in points.tolist()]
        expect("values of the numbered definition", got=values, expected=tree(points))
        expect("its number of leaves", got=numbered.leaf_count(defined, tree.root), expected=leaves)
    return spec.norm_at_most_leaves(check_reported_norm(tree, target), leaves)
