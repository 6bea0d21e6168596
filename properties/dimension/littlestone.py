"""Def 9.3: the Littlestone dimension is computed rightly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmacheck import Claim, by_profile, expect
from lemmacheck.properties.dimension import classes
from lemmacheck.properties.dimension.classes import Case, Rows, as_array, as_class, family_case, observe_size
from lemmacheck.properties.dimension.roles import (
    every_small_class,
    expect_dimension_of_lookalikes,
    large_classes,
    littlestone_dimension,
    planted_cases,
    small_scope,
)
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases
from lemmacheck.spec import dimension as spec

claim = Claim(
    "dimension.littlestone",
    "The computed value is the optimal mistake bound, and the depth of the deepest shattered tree",
    source="Def 9.3",
    lemmas=[spec.mistake_bound, spec.littlestone_dimension, spec.shatters_some_tree, spec.consistent],
    roles=[littlestone_dimension],
)


@claim.exhaustive(every_small_class, scope=small_scope)
@claim.search({"matrix": classes.matrices(12, 5)}, draws=(10, 150, 1500), scope="drawn classes")
def is_optimal_mistake_bound(matrix: Rows) -> None:
    got = littlestone_dimension(as_array(matrix))
    expect("mistake bound", got=got, expected=spec.mistake_bound(as_class(matrix)))
    expect("depth of the deepest tree", got=got, expected=spec.littlestone_dimension(as_class(matrix)))
    observe_size(matrix)


@claim.search(
    lambda: {"matrix": classes.random_matrices(range(6, by_profile(25, 41, 41)), range(4, 11))},
    draws=(8, 200, 2500),
    scope="random classes",
)
def is_depth_of_deepest_shattered_tree(matrix: Rows) -> None:
    expected = spec.littlestone_dimension(as_class(matrix))
    expect("Littlestone dimension", got=littlestone_dimension(as_array(matrix)), expected=expected)
    observe_size(matrix)


def _crowded_classes() -> Iterator[Case]:
    for points, concepts, seeds in (7, 68, by_profile(1, 5, 50)), (8, 138, by_profile(0, 4, 40)):
        yield from ({"points": points, "concepts": concepts, "seed": seed} for seed in range(seeds))


@claim.search(_crowded_classes, scope="random classes of distinct concepts")
def is_mistake_bound_past_a_word(points: int, concepts: int, seed: int) -> None:
    """With just over 2^d concepts, whether the dimension is d turns on the exact depth of many subclasses."""
    matrix = np.random.default_rng(seed).permutation(classes.cube(points)[0])[:concepts]
    expected = spec.mistake_bound(as_class(matrix.tolist()))
    expect("mistake bound", got=littlestone_dimension(as_array(matrix)), expected=expected)
    observe_size(matrix)


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def littlestone_tells_lookalikes_apart(pair: str) -> None:
    expect_dimension_of_lookalikes(littlestone_dimension, pair)


def large_for_littlestone() -> Iterator[Case]:
    yield from (
        family_case(classes.hidden_tree, dimension=d, decoys=6, seed=s) for d in (3, 4) for s in range(4)
    )
    yield from large_classes()
    yield from (family_case(classes.thresholds, points=points) for points in (6, 7, 14, 15, 31, 62, 63, 65))
    yield from (family_case(classes.lopsided, concepts=9, even=even) for even in (0, 1))
    yield from (family_case(classes.cube, dimension=9, missing=missing) for missing in (1, 0))
    yield family_case(classes.thresholds_beside_a_cube, dimension=9)


@claim.search(
    planted_cases("hidden_tree"),
    draws=(5, 60, 600),
    examples=large_for_littlestone,
    scope="classes built to have a known dimension",
)
def is_littlestone_dimension_by_construction(family: str, **arguments: Any) -> None:
    matrix, dimension = classes.FAMILIES[family](**arguments)
    expect("Littlestone dimension", got=littlestone_dimension(as_array(matrix)), expected=dimension)
    observe_size(matrix)
