"""VC and Littlestone dimension, as any implementation must compute them."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, by_profile, expect, plain, require, role
from lemmacheck.impl import dimension as impl
from lemmacheck.impl.bits import Points
from lemmacheck.properties import dimension_classes as classes
from lemmacheck.properties.dimension_classes import Case, Rows, as_array, as_class, recipe
from lemmacheck.properties.lookalikes import PAIRS_SCOPE, each_pair, pair_named
from lemmacheck.spec import dimension as spec


@role(builtin=impl.vc_dimension)
def vc_dimension(implementation: Implementation, matrix: Points) -> int:
    """The VC dimension of a 0/1 matrix with a row per concept. Rows and columns may repeat."""
    return plain.integer(implementation(matrix))


@role(builtin=impl.littlestone_dimension)
def littlestone_dimension(implementation: Implementation, matrix: Points) -> int:
    """The Littlestone dimension of a 0/1 matrix with a row per concept. Rows and columns may repeat."""
    return plain.integer(implementation(matrix))


def every_small_class() -> Iterator[Case]:
    return classes.every_class(by_profile(3, 3, 4))


def small_scope() -> str:
    return f"matrices of ≤ 6 cells, and classes on ≤ {by_profile(3, 3, 4)} points"


def large_classes() -> Iterator[Case]:
    """Those whose VC and Littlestone dimension are equal."""
    yield from (recipe(classes.misleading, dimension=dimension) for dimension in (3, 4))
    yield from classes.stretched()
    yield from (
        recipe(classes.few_ones, points=points, most=most) for points, most in [(6, 1), (7, 2), (8, 3)]
    )
    for dimension, decoys in [(3, 14), (4, 20), (5, 11)]:
        yield from (recipe(classes.hidden_set, dimension=dimension, decoys=decoys, seed=s) for s in (0, 1))
    for dimension in range(4, 8):
        yield from (recipe(classes.cube, dimension=dimension, missing=missing) for missing in (1, 0))


def _require_told_apart(dimension: Callable[[Points], int], pair: str, most_columns: float = inf) -> None:
    """On two concepts or two points, either dimension is ⌊log₂⌋ of the number of distinct concepts."""
    both = pair_named(pair)
    unlike = (both[0] ^ both[1])[:, None]
    matrices: dict[str, Any] = {
        "a column of zeros": 0 * unlike,
        "a column that marks where the two differ": unlike,
        "the two as columns, above the rows 00 and 11": [*both.T, [0, 0], [1, 1]],
    }
    if both.shape[1] <= most_columns:
        matrices["the two as rows"] = both
    for name, matrix in matrices.items():
        expected = len(set(as_class(matrix))).bit_length() - 1
        expect(f"dimension of {name}", got=dimension(as_array(matrix)), expected=expected)


def hidden(family: str) -> dict[str, st.SearchStrategy[Any]]:
    sizes = {"dimension": st.integers(2, 4), "decoys": st.integers(0, 9)}
    return {"family": st.just(family), **sizes, "seed": classes.seeds}


vc = Claim(
    "dimension.vc",
    "The computed value is the size of the largest shattered set",
    source="Def 5.2",
    lemmas=[spec.vc_dimension, spec.shatters, spec.domain],
    roles=[vc_dimension],
)


@vc.exhaustive(every_small_class, scope=small_scope)
@vc.search({"matrix": classes.matrices(16, 6)}, draws=(10, 150, 1500), scope="≤ 16 concepts, ≤ 6 points")
@vc.search(
    {"matrix": classes.random_matrices(range(4, 41), range(3, 11))},
    draws=(15, 250, 2500),
    scope="random classes, ≤ 40 concepts, ≤ 10 points",
)
def is_size_of_largest_shattered_set(matrix: Rows) -> None:
    expect("VC dimension", got=vc_dimension(as_array(matrix)), expected=spec.vc_dimension(as_class(matrix)))


@vc.search(each_pair, scope=PAIRS_SCOPE)
def vc_tells_lookalikes_apart(pair: str) -> None:
    # A plain search tries every two columns.
    _require_told_apart(vc_dimension, pair, by_profile(256, 256, inf))


def large_for_vc() -> Iterator[Case]:
    yield from large_classes()
    yield from (recipe(classes.chain, points=n, crossed=crossed) for n in (17, 33, 66) for crossed in (0, 1))
    yield from (recipe(classes.cube, dimension=d, missing=missing) for d in (9, 10) for missing in (1, 0))
    yield recipe(classes.cube, dimension=11)


@vc.search(
    hidden("hidden_set"),
    draws=(5, 60, 600),
    examples=large_for_vc,
    scope="built classes, up to 65,539 rows or 257 columns",
)
def is_vc_dimension_by_construction(family: str, **arguments: Any) -> None:
    matrix, dimension = classes.FAMILIES[family](**arguments)
    expect("VC dimension", got=vc_dimension(as_array(matrix)), expected=dimension)


littlestone = Claim(
    "dimension.littlestone",
    "The computed value is the optimal mistake bound, and the depth of the deepest shattered tree",
    source="Def 9.3",
    lemmas=[spec.mistake_bound, spec.littlestone_dimension, spec.shatters_some_tree, spec.consistent],
    roles=[littlestone_dimension],
)


@littlestone.exhaustive(every_small_class, scope=small_scope)
@littlestone.search(
    {"matrix": classes.matrices(12, 5)}, draws=(10, 150, 1500), scope="≤ 12 concepts, ≤ 5 points"
)
def is_optimal_mistake_bound(matrix: Rows) -> None:
    got = littlestone_dimension(as_array(matrix))
    expect("mistake bound", got=got, expected=spec.mistake_bound(as_class(matrix)))
    expect("depth of the deepest tree", got=got, expected=spec.littlestone_dimension(as_class(matrix)))


@littlestone.search(
    lambda: {"matrix": classes.random_matrices(range(6, by_profile(25, 41, 41)), range(4, 11))},
    draws=(8, 200, 2500),
    scope=lambda: f"random classes, ≤ {by_profile(24, 40, 40)} concepts, ≤ 10 points",
)
def is_depth_of_deepest_shattered_tree(matrix: Rows) -> None:
    expected = spec.littlestone_dimension(as_class(matrix))
    expect("Littlestone dimension", got=littlestone_dimension(as_array(matrix)), expected=expected)


def _crowded_classes() -> Iterator[Case]:
    for points, concepts, seeds in (7, 68, by_profile(1, 5, 50)), (8, 138, by_profile(0, 4, 40)):
        yield from ({"points": points, "concepts": concepts, "seed": seed} for seed in range(seeds))


@littlestone.search(
    _crowded_classes, scope=lambda: f"random classes of up to {by_profile(68, 138, 138)} distinct concepts"
)
def is_mistake_bound_past_a_word(points: int, concepts: int, seed: int) -> None:
    """With just over 2^d concepts, whether the dimension is d turns on the exact depth of many subclasses."""
    matrix = np.random.default_rng(seed).permutation(classes.cube(points)[0])[:concepts]
    expected = spec.mistake_bound(as_class(matrix.tolist()))
    expect("mistake bound", got=littlestone_dimension(as_array(matrix)), expected=expected)


@littlestone.search(each_pair, scope=PAIRS_SCOPE)
def littlestone_tells_lookalikes_apart(pair: str) -> None:
    _require_told_apart(littlestone_dimension, pair)


def large_for_littlestone() -> Iterator[Case]:
    yield from (recipe(classes.hidden_tree, dimension=d, decoys=6, seed=s) for d in (3, 4) for s in range(4))
    yield from large_classes()
    yield from (recipe(classes.thresholds, points=points) for points in (6, 7, 14, 15, 31, 62, 63, 65))
    yield from (recipe(classes.lopsided, concepts=9, even=even) for even in (0, 1))
    yield from (recipe(classes.cube, dimension=9, missing=missing) for missing in (1, 0))
    yield recipe(classes.thresholds_beside_a_cube, dimension=9)


@littlestone.search(
    hidden("hidden_tree"),
    draws=(5, 60, 600),
    examples=large_for_littlestone,
    scope="built classes, up to 65,539 rows or 261 columns",
)
def is_littlestone_dimension_by_construction(family: str, **arguments: Any) -> None:
    matrix, dimension = classes.FAMILIES[family](**arguments)
    expect("Littlestone dimension", got=littlestone_dimension(as_array(matrix)), expected=dimension)


bounds = Claim(
    "dimension.bounds",
    "VCdim ≤ Ldim ≤ log₂ of the number of distinct concepts",
    source="Fact 5.3, Claim 9.4",
    lemmas=[spec.dimensions_are_ordered],
    roles=[vc_dimension, littlestone_dimension],
)


@bounds.search(
    {"matrix": classes.matrices(20, 8) | classes.random_matrices(range(1, 33), range(1, 9))},
    draws=(20, 150, 1500),
    scope="≤ 32 concepts, ≤ 8 points",
)
def dimensions_are_ordered(matrix: Rows) -> None:
    got = {"vc": vc_dimension(as_array(matrix)), "littlestone": littlestone_dimension(as_array(matrix))}
    order = f"0 ≤ vc ≤ littlestone ≤ log₂ {len(set(as_class(matrix)))}"
    require(spec.dimensions_are_ordered(as_class(matrix), **got), "out of order", expected=order, got=got)
