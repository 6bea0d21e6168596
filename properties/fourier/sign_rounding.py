"""A step of `uniformError_kmHypothesis_le`: the error of sign(g) is at most E[(f − g)²]."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, part, require
from lemmacheck.impl import targets as impl_targets
from lemmacheck.impl.bits import from_text
from lemmacheck.properties.fourier import inductions
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import restriction_cases
from lemmacheck.properties.generators.targets import Case, Target, all_tables, character_sums, set_of
from lemmacheck.properties.km.learner import expansion
from lemmacheck.spec import fourier as spec
from lemmacheck.spec import fourier_numbered as numbered

claim = Claim(
    "fourier.sign-rounding",
    "The error of sign(g) is at most E[(f − g)²]",
    source="uniformError_kmHypothesis_le",
    lemmas=[spec.error_at_most_squared_distance, spec.uniform_error, spec.sign_bit],
    roles=[expansion],
    tested_by=["fourier.spectrum"],
)


is_minus, sign_of = part(impl_targets.is_minus), part(numbered.sign_of)


@claim.proof(roles=[is_minus], scope="one point, every value of f and of g there")
def errs_within_it_at_each_point(unknown: Unknowns) -> Any:
    """The cube of no inputs is one point, and g is any real there."""
    label, value = unknown.integer("f", 0, 1), unknown.real("g")
    rounded = int(is_minus(value))
    within = spec.error_at_most_squared_distance(lambda x: rounded, lambda x: label, {frozenset(): value}, 0)
    return unknown.all([within, rounded == spec.sign_bit(value), spec.sign_value(rounded) * value >= 0])


@claim.proof(roles=[sign_of], scope="every n, Boolean f and expansion g")
def errs_within_it_on_the_whole_cube(unknown: Unknowns) -> bool:
    n, f = unknown.integer("n", 0), inductions.any_boolean_function(unknown)
    coefficients, signs = unknown.mapping("ĝ", Fraction), numbered.as_signs(f)
    h = sign_of(coefficients, n)

    def difference(x: int) -> Fraction:
        return signs(x) - numbered.expansion(coefficients, n, x)

    inductions.state_contracts(unknown)
    inductions.rounding_errs_within_the_distance(unknown, h, f, difference, n)
    return numbered.uniform_error(h, f, n) <= numbered.mean_square(difference, n)


def _small_roundings() -> Iterable[Case]:
    inputs = by_profile(1, 2, 2)
    for target in all_tables(inputs):
        grid = (-8, -1, 0, 1, 8) if target["inputs"] == 1 else (-4, 0, 4)
        yield from ({"target": target, "eighths": g} for g in product(grid, repeat=len(target["table"])))


def _near(target: Target, noise: Iterable[int] = ()) -> Case:
    """The target's coefficients, rounded to eighths, and some of them moved."""
    eighths = np.round(8 * character_sums(from_text(target["table"])) / len(target["table"])).astype(int)
    for index, change in zip(range(len(eighths)), noise, strict=False):
        eighths[index] += change
    return {"target": target, "eighths": eighths}


@claim.exhaustive(
    _small_roundings, scope=lambda: f"every f of n ≤ {by_profile(1, 2, 2)}, every g on a grid that has ties"
)
@claim.search(
    st.builds(_near, targets.tables(4, 2), st.lists(st.integers(-4, 4), max_size=16)),
    draws=(10, 80, 2000),
    examples=[_near(targets.seeded_table(4), [1, -1, 2])],
    scope="n ≤ 4, g near f",
)
@claim.exhaustive(
    lambda f: [_near(**case) for case in restriction_cases(f, 6, "the spectrum, in eighths,")],
    instance=FunctionFile,
    scope="its spectrum in eighths, on up to 6 of its inputs",
)
def errs_within_the_squared_distance(target: Target, eighths: list[int]) -> None:
    n, cube = target["inputs"], spec.cube(target["inputs"])
    g = {set_of(index, n): Fraction(value, 8) for index, value in enumerate(eighths) if value}
    signs = expansion({s: float(c) for s, c in g.items()})(np.array(cube, np.uint8)).tolist()
    h = dict(zip(cube, signs, strict=True)).__getitem__
    require(spec.error_at_most_squared_distance(h, targets.definition(target), g, n), "the error is larger")
    expect("signs", got=signs, expected=[spec.sign_bit(spec.expansion(g, x)) for x in cube])
