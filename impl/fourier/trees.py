"""The spectrum of a tree, from its leaves up: a node on column i is (f₀ + f₁)/2 + χ_i (f₀ − f₁)/2.

It needs no truth table, but a tree of depth d can have up to 4ᵈ terms. So the caller gives a limit on the
steps, where a step handles one term of one child, and the limit is checked before any term is built.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lemmacheck.impl.targets import Tree


def tree_terms(tree: Tree, columns: list[int], steps: int) -> dict[int, float] | None:
    """The nonzero coefficients by mask, whose bit j is `columns[j]`. None if that takes too many steps."""
    if steps < 2 * (tree.leaves - 1):  # each node takes two at least
        return None
    if not _fits_without_cancelling(tree, steps) and not _fits_in_a_dry_run(tree, steps):
        return None
    place = {column: j for j, column in enumerate(columns)}
    nodes = [{0: 1.0}, {0: -1.0}]
    for column, if_zero, if_one in _inner_nodes(tree):
        nodes.append(node_terms(1 << place[column], nodes[if_zero], nodes[if_one]))
    return nodes[tree.root]


def node_terms(bit: int, if_zero: dict[int, float], if_one: dict[int, float]) -> dict[int, float]:
    """The nonzero coefficients of a node on the column with this bit, from those of its children."""
    terms: defaultdict[int, float] = defaultdict(int)
    for sign, child in (1, if_zero), (-1, if_one):
        for mask, value in child.items():
            terms[mask] += value / 2
            terms[mask ^ bit] += sign * value / 2
    return {mask: value for mask, value in terms.items() if value}


def _inner_nodes(tree: Tree) -> Iterator[tuple[int, int, int]]:
    return zip(tree.columns[2:].tolist(), *tree.children[2:].T.tolist(), strict=True)


def _fits_without_cancelling(tree: Tree, steps: int) -> bool:
    """Whether the steps suffice even if no term cancels."""
    sizes = [1, 1]
    for _, if_zero, if_one in _inner_nodes(tree):
        steps -= sizes[if_zero] + sizes[if_one]
        if steps < 0:
            return False
        sizes.append(2 * (sizes[if_zero] + sizes[if_one] - 1))  # both children count the empty set
    return True


def _fits_in_a_dry_run(tree: Tree, steps: int) -> bool:
    """Whether the steps suffice, by a run on arrays in which a 64-bit fingerprint stands for each set."""
    fingerprints = np.random.default_rng(0).integers(1 << 64, size=tree.inputs, dtype=np.uint64)
    sets, values = [np.zeros(1, np.uint64)] * 2, [np.ones(1), -np.ones(1)]
    for column, if_zero, if_one in _inner_nodes(tree):
        steps -= len(sets[if_zero]) + len(sets[if_one])
        if steps < 0:
            return False
        without = np.concatenate([sets[if_zero], sets[if_one]])
        toggled = without ^ fingerprints[column]
        distinct, places = np.unique(np.concatenate([without, toggled]), return_inverse=True)
        signed = np.concatenate([values[if_zero], values[if_one], values[if_zero], -values[if_one]])
        sums = np.bincount(places, signed)
        sets.append(distinct[sums != 0])
        values.append(sums[sums != 0] / 2)
    return True
