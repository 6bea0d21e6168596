"""The searches behind `dimension` give true bounds and true witnesses, wherever they are stopped."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, expect, part, require
from lemmacheck.impl import dimension as impl
from lemmacheck.impl.dimension.classes import ConceptClass, Search
from lemmacheck.impl.dimension.littlestone import TreeFinder
from lemmacheck.impl.dimension.vc import SetFinder
from lemmacheck.properties.dimension import classes
from lemmacheck.properties.dimension.classes import Case, Rows, as_array, as_class, family_case, observe_size
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing
from lemmacheck.spec import dimension as spec

vc_bounds, littlestone_bounds = part(impl.vc_bounds), part(impl.littlestone_bounds)

claim = Claim(
    "dimension.witnesses",
    "Every search finds a shattered set or tree exactly if there is one, and bounds on the way are true",
    lemmas=[spec.shatters, spec.is_shattered_tree],
    roles=[vc_bounds, littlestone_bounds],
)


def is_shattered_set(concepts: list[spec.Concept], points: list[int], size: int) -> bool:
    return len(points) == size and spec.shatters(concepts, points)


@claim.search(
    {"matrix": classes.matrices(16, 6) | classes.random_matrices(range(4, 21), range(3, 8))},
    draws=(8, 100, 1000),
    examples=lambda: [{"matrix": classes.cube(4)[0][::-1].repeat(2, axis=0)}],
    scope="drawn classes, stopped at every step",
)
def bounds_are_true_and_witnessed(matrix: Rows) -> None:
    concepts = as_class(matrix)
    searches: list[Any] = [
        (vc_bounds, spec.vc_dimension(concepts), is_shattered_set),
        (littlestone_bounds, spec.littlestone_dimension(concepts), spec.is_shattered_tree),
    ]
    for bounds, dimension, is_witness in searches:
        for known in bounds(ConceptClass.of(as_array(matrix)), 0):
            got = [known.lower, known.upper]
            require(known.lower <= dimension <= known.upper, "false bounds", expected=dimension, got=got)
            require(is_witness(concepts, known.witness, known.lower), "a false witness", got=known.witness)
        expect("last bounds", got=known.exact, expected=dimension)
    observe_size(matrix)


def run_to_the_end(search: Search[Any]) -> Any:
    """Runs a search to its end."""
    done = 0.0
    try:
        while True:
            before, done = done, next(search)
            require(before - 1e-9 <= done <= 1, "progress goes back, or past the end", got=[before, done])
    except StopIteration as ended:
        return ended.value


def require_searches_agree(matrix: Any, steps: int) -> None:
    """Whatever one search finds, as `spec` confirms, all must find."""
    concepts, distinct = as_class(as_array(matrix).tolist()), ConceptClass.of(as_array(matrix))
    sets, trees = SetFinder(distinct, steps), TreeFinder(distinct)
    rivals: list[tuple[Callable[..., bool], list[Callable[[int], Search[Any]]]]] = [
        (is_shattered_set, [sets.search_small, sets.search_dense, sets.search_sparse, sets.search]),
        (spec.is_shattered_tree, [trees.search_small, trees.search_large]),
    ]
    for is_witness, searches in rivals:
        for size in range(1, len(distinct.rows).bit_length()):
            found = {search.__name__: run_to_the_end(search(size)) for search in searches}
            if all(witness is None for witness in found.values()):
                break
            for name, witness in found.items():
                shown = witness is not None and is_witness(concepts, witness, size)
                require(shown, f"{name} gives no witness of size {size}", got=found)
    observe_size(matrix)


@claim.search(
    {
        "rows": st.sampled_from([*range(2, 41), 63, 64, 65, 100, 128, 129, 200]),
        "columns": st.integers(1, 16),
        "seed": classes.seeds,
        "steps": st.sampled_from([0, 100, 10**6]),
    },
    draws=(5, 80, 800),
    roles=[],
    scope="random classes",
)
def searches_agree_on_random_classes(rows: int, columns: int, seed: int, steps: int) -> None:
    require_searches_agree(classes.random_matrix(rows, columns, seed), steps)


@claim.search(
    lambda: [
        {"concepts": count}
        for count in by_profile(quick=[65], ci=[65, 66, 95, 96, 97, 127], deep=[65, 66, 95, 96, 97, 127])
    ],
    roles=[],
    scope="classes that end just past a word, where nearly every concept is needed",
)
def searches_agree_at_the_end_of_a_word(concepts: int) -> None:
    cube = classes.cube(6)[0]
    for extra in cube[: concepts - 64], cube[128 - concepts :]:
        marked = np.vstack(
            [np.pad(cube, [(0, 0), (1, 0)]), np.pad(extra, [(0, 0), (1, 0)], constant_values=1)]
        )
        require_searches_agree(marked, steps=100)
        require_searches_agree(1 - marked[::-1], steps=100)


def classes_with_one_witness() -> Iterator[Case]:
    yield from (
        family_case(classes.cube, dimension=d, missing=missing) for d in (1, 2, 6) for missing in (0, 1)
    )
    yield from (family_case(classes.hidden_set, dimension=7, decoys=30, seed=seed) for seed in (0, 1))
    yield family_case(classes.chain, points=70, crossed=1)


@claim.search(
    {
        "family": st.just("hidden_set"),
        "dimension": st.integers(2, 5),
        "decoys": st.integers(0, 30),
        "seed": classes.seeds,
    },
    draws=(3, 40, 400),
    examples=classes_with_one_witness,
    roles=[],
    scope="classes built to have a known dimension",
)
def searches_agree_on_built_classes(family: str, **arguments: Any) -> None:
    require_searches_agree(classes.FAMILIES[family](**arguments)[0], steps=100)


@claim.search([{"rows": 6, "columns": 3}, {"rows": 65, "columns": 9}], scope=ALIASING_SCOPE)
def shares_no_array(rows: int, columns: int) -> None:
    matrix = random_bits(np.random.default_rng(rows), rows, columns)
    for dimension in impl.vc_dimension, impl.littlestone_dimension:
        require_no_aliasing(dimension, [matrix])
    for bounds in vc_bounds, littlestone_bounds:
        require_no_aliasing(ConceptClass.of, [matrix], partial(_matrix_and_dimension, bounds))


def _matrix_and_dimension(bounds: Callable[..., Any], concepts: ConceptClass) -> Any:
    return concepts.matrix.tolist(), impl.final_bounds(bounds(concepts)).lower
