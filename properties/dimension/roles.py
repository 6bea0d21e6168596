"""The roles `vc_dimension` and `littlestone_dimension`, and the cases that their claims share."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

from hypothesis import strategies as st

from lemmacheck import Implementation, by_profile, expect, plain, role
from lemmacheck.impl import dimension as impl
from lemmacheck.impl.bits import Points
from lemmacheck.properties.dimension import classes
from lemmacheck.properties.dimension.classes import Case, as_array, as_class, family_case
from lemmacheck.properties.generators.lookalikes import lookalike_pair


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
    """Large classes whose VC and Littlestone dimension are equal, and known."""
    yield from (family_case(classes.misleading, dimension=dimension) for dimension in (3, 4))
    yield from classes.overflow_classes()
    yield from (
        family_case(classes.few_ones, points=points, most=most) for points, most in [(6, 1), (7, 2), (8, 3)]
    )
    for dimension, decoys in [(3, 14), (4, 20), (5, 11)]:
        yield from (
            family_case(classes.hidden_set, dimension=dimension, decoys=decoys, seed=s) for s in (0, 1)
        )
    for dimension in range(4, 8):
        yield from (family_case(classes.cube, dimension=dimension, missing=missing) for missing in (1, 0))


def expect_dimension_of_lookalikes(
    dimension: Callable[[Points], int], pair: str, most_columns: float = inf
) -> None:
    """On two concepts or two points, either dimension is ⌊log₂⌋ of the number of distinct concepts."""
    both = lookalike_pair(pair)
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


def planted_cases(family: str) -> dict[str, st.SearchStrategy[Any]]:
    """The strategies for a family in which a shattered set or tree is hidden among decoys."""
    sizes = {"dimension": st.integers(2, 4), "decoys": st.integers(0, 9)}
    return {"family": st.just(family), **sizes, "seed": classes.seeds}
