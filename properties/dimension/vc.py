"""Def 5.2: the VC dimension is computed rightly."""

from collections.abc import Iterator
from math import inf
from typing import Any

from lemmacheck import Claim, by_profile, expect
from lemmacheck.properties.dimension import classes
from lemmacheck.properties.dimension.classes import Case, Rows, as_array, as_class, family_case, observe_size
from lemmacheck.properties.dimension.roles import (
    every_small_class,
    expect_dimension_of_lookalikes,
    large_classes,
    planted_cases,
    small_scope,
    vc_dimension,
)
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases
from lemmacheck.spec import dimension as spec

claim = Claim(
    "dimension.vc",
    "The computed value is the size of the largest shattered set",
    source="Def 5.2",
    lemmas=[spec.vc_dimension, spec.shatters, spec.domain],
    roles=[vc_dimension],
)


@claim.exhaustive(every_small_class, scope=small_scope)
@claim.search({"matrix": classes.matrices(16, 6)}, draws=(10, 150, 1500), scope="drawn classes")
@claim.search(
    {"matrix": classes.random_matrices(range(4, 41), range(3, 11))},
    draws=(15, 250, 2500),
    scope="random classes",
)
def is_size_of_largest_shattered_set(matrix: Rows) -> None:
    expect("VC dimension", got=vc_dimension(as_array(matrix)), expected=spec.vc_dimension(as_class(matrix)))
    observe_size(matrix)


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def vc_tells_lookalikes_apart(pair: str) -> None:
    # A plain search tries every two columns.
    expect_dimension_of_lookalikes(vc_dimension, pair, by_profile(quick=256, ci=256, deep=inf))


def large_for_vc() -> Iterator[Case]:
    yield from large_classes()
    yield from (
        family_case(classes.chain, points=n, crossed=crossed) for n in (17, 33, 66) for crossed in (0, 1)
    )
    yield from (
        family_case(classes.cube, dimension=d, missing=missing) for d in (9, 10) for missing in (1, 0)
    )
    yield family_case(classes.cube, dimension=11)


@claim.search(
    planted_cases("hidden_set"),
    draws=(5, 60, 600),
    examples=large_for_vc,
    scope="classes built to have a known dimension",
)
def is_vc_dimension_by_construction(family: str, **arguments: Any) -> None:
    matrix, dimension = classes.FAMILIES[family](**arguments)
    expect("VC dimension", got=vc_dimension(as_array(matrix)), expected=dimension)
    observe_size(matrix)
