"""Goldreich–Levin: the search finds every coefficient of size θ or more, and none below θ/2."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, observe, require, state_scope
from lemmacheck.impl import km
from lemmacheck.impl.bits import Function
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.common_checks import SEED_SCOPE
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import no_usable_part, restrictions
from lemmacheck.properties.generators.targets import Case, Target, bent_table, character_sums, table_target
from lemmacheck.properties.km.cases import AND, JUST_OVER_ONE, MAJORITY, unless_quick
from lemmacheck.properties.km.entry_points import (
    builtin_search,
    public_search,
    require_queries_follow_the_seed,
    search_parameters_of,
)
from lemmacheck.properties.km.query_learners import (
    MANY_RUNS,
    TINY_DELTA,
    CountingOracle,
    decline_if_too_costly,
    for_outside_code,
    heavy_coefficients,
    query_allowance,
    runs_of_a_slow_case,
)
from lemmacheck.properties.km.sample_size import require_the_theorems_search
from lemmacheck.spec.fourier import Coefficients, Columns
from lemmacheck.spec.km import is_heavy
from lemmacheck.spec.km.learning import finds_heavy, is_light

claim = Claim(
    "km.heavy-coefficients",
    "With probability ≥ 1 − δ the sets found include every S whose coefficient has absolute value ≥ θ, and "
    "none below θ/2; KM needs m = ⌈(32/θ⁴) ln(2(n + 2)2ⁿ/δ)⌉ for it",
    source="Goldreich–Levin",
    lemmas=[finds_heavy],
    roles=[heavy_coefficients],
)


def require_heavy(found: set[Columns], coefficients: Coefficients, theta: float) -> None:
    """Refutes at once, naming the wrong sets. So it is only for a δ at which one failure refutes."""
    if not finds_heavy(found, coefficients, Fraction(theta)):
        missing = [
            sorted(s) for s, c in coefficients.items() if is_heavy(c, Fraction(theta)) and s not in found
        ]
        light = [sorted(s) for s in found if is_light(coefficients.get(s, Fraction(0)), Fraction(theta))]
        message = "it misses a heavy set" if missing else "it returns a set that is lighter than θ/2"
        require(False, message, expected=missing or f"none of {light[:8]}", got=found)


def boundary_thetas(target: Target, least: float) -> list[float]:
    """The θ ≥ `least` at which a coefficient of the target is just required, allowed or forbidden."""
    sizes = {float(abs(c)) for c in targets.coefficients(target).values()}
    thetas = {
        size * factor
        for size in sizes
        for factor in (1, JUST_OVER_ONE, 1 / JUST_OVER_ONE, 2, 2 * JUST_OVER_ONE)
    }
    return sorted((theta for theta in thetas if least <= theta <= 1), reverse=True)


@st.composite
def _boundary_cases(draw: st.DrawFn) -> Case:
    target = draw(targets.juntas_xor_parities(by_profile(5, 7, 10), 4))
    return {"target": target, "theta": draw(st.sampled_from(boundary_thetas(target, 0.37) or [0.5]))}


def _wide_target(n: int, table: str, degree: int) -> Target:
    """A table on three far-apart columns of n, xor the parity of the last `degree` columns."""
    return table_target(n, table, [n - 1, 0, n // 2], list(range(n - degree, n)))


def _listed_cases() -> list[Case]:
    cases = [(table_target(1, table), theta) for table in ("00", "11", "01", "10") for theta in (1, 0.5)]
    cases += [(table_target(3, MAJORITY), theta) for theta in (0.5, 0.5 * JUST_OVER_ONE, 1)]
    cases += [(table_target(3, AND), theta) for theta in (0.75, 0.5, 0.5 * JUST_OVER_ONE, 0.25)]
    cases += [(table_target(4, bent_table(4)), theta) for theta in (0.5 * JUST_OVER_ONE, 0.25)]
    cases += [(_wide_target(n, AND, n), 0.75) for n in (9, 17)] + [(_wide_target(11, MAJORITY, 1), 0.5)]
    cases += [(_wide_target(n, "11111111", degree), 1) for n, degree in [(20, 0), (33, 33), (66, 66)]]
    cases += unless_quick(
        (table_target(5, "0" * 31 + "1", parity=[4]), 0.9375),
        (table_target(9, bent_table(8)), 0.5),
        (_wide_target(12, AND, 5), 0.25),
        (_wide_target(22, AND, 22), 0.5 * JUST_OVER_ONE),
        (_wide_target(40, MAJORITY, 9), 0.5),
        (_wide_target(70, MAJORITY, 8), 0.5),
        (_wide_target(130, AND, 3), 0.75),
        (_wide_target(260, "01011010", 6), 1),
        (table_target(6, bent_table(6)), 0.125),
    )
    return [{"target": target, "theta": theta} for target, theta in cases]


def _optional_cases() -> list[Case]:
    cases = [(table_target(k, bent_table(k)), 2 ** (-k / 2)) for k in (6, 8, 10)]
    cases += [(_wide_target(18, AND, 18), 0.25), (_wide_target(18, AND, 0), 0.01)]
    cases += [(table_target(8, "0" * 255 + "1"), theta) for theta in (2**-7, 2**-6 * JUST_OVER_ONE)]
    return [{"target": target, "theta": theta, "optional": True} for target, theta in cases]


def _scope() -> str:
    n = max(it["target"]["inputs"] for it in _listed_cases())
    theta = min(it["theta"] for it in _listed_cases())
    return (
        f"n ≤ {n}, θ ≥ {theta}, coefficients at θ and θ/2 and just beside them; "
        "for outside code also smaller θ, as far as it can afford"
    )


def _pilot_run(f: Function, inputs: int, sharpness: float) -> None:
    heavy_coefficients(f, inputs, 0.9 / sharpness, TINY_DELTA, np.random.default_rng(0))


def _on_the_instance(f: FunctionFile) -> list[Case]:
    """The widest restriction at which some θ ≥ 1/4 requires a set other than the empty one."""
    for width in range(by_profile(12, 16, 16), 0, -1):
        for restriction in restrictions(f, width):
            largest = int(abs(character_sums(restriction.table)[1:]).max()) / len(restriction.table)
            if largest >= 0.25:
                target = restriction.target
                thetas = sorted({0.25, largest, min(1, 2 * largest * JUST_OVER_ONE)})
                state_scope(f"{restriction.description}; θ = {', '.join(f'{it:.3g}' for it in thetas)}")
                return [{"target": target, "theta": theta} for theta in thetas]
    return no_usable_part("is not a constant")


@claim.statistical(
    _boundary_cases(),
    draws=(4, 60, 600),
    examples=lambda: [*_listed_cases(), *for_outside_code(heavy_coefficients, _optional_cases())],
    scope=_scope,
)
@claim.statistical(
    _on_the_instance,
    instance=FunctionFile,
    scope="on as many of its inputs, up to 16, as leave a set heavy at θ = 1/4",
)
def finds_just_the_heavy_sets(target: Target, theta: float, optional: bool = False) -> Trials:
    f, n, coefficients = targets.build(target), target["inputs"], targets.coefficients(target)
    if optional:
        decline_if_too_costly(_pilot_run, n, 0.9 / theta)
    else:
        observe(km_samples=km.samples_for(n, Fraction(theta), TINY_DELTA))

    def fails(rng: np.random.Generator) -> bool:
        counted = CountingOracle(f, 4 * query_allowance() if optional else math.inf)
        require_heavy(heavy_coefficients(counted, n, theta, TINY_DELTA, rng), coefficients, theta)
        observe(**{"1/θ": round(1 / theta, 1)})
        return False

    return Trials(fails, at_most=TINY_DELTA, runs=runs_of_a_slow_case(heavy_coefficients))


def _repeated_cases() -> list[Case]:
    runs = by_profile(16, 250, 2500)
    cases = [
        (MAJORITY, 0.5, 0.05, runs),
        (AND, 0.5 * JUST_OVER_ONE, 0.05, runs),
        (AND, 0.75, 0.3, 3 * runs),  # under `ci` these catch 1.5 δ
        (MAJORITY, 0.5, 1e-4, runs),
        *unless_quick((AND, 0.5 * JUST_OVER_ONE, TINY_DELTA, 2 * MANY_RUNS)),
    ]
    return [
        {"target": table_target(3, table), "theta": theta, "delta": delta, "runs": runs}
        for table, theta, delta, runs in cases
    ]


@claim.statistical(_repeated_cases, scope="n = 3, δ up to 0.3, coefficients at θ and just below θ/2")
def fails_no_more_often_than_delta(target: Target, theta: float, delta: float, runs: int) -> Trials:
    f, n, coefficients = targets.build(target), target["inputs"], targets.coefficients(target)

    def fails(rng: np.random.Generator) -> bool:
        return not finds_heavy(heavy_coefficients(f, n, theta, delta, rng), coefficients, Fraction(theta))

    return Trials(fails, at_most=delta, runs=runs)


@claim.search(
    [
        {"n": n, "theta": theta, "delta": delta}
        for n, theta, delta in [(1, 1, 0.9), (6, 0.3, 0.01), (20, 0.01, 1e-15)]
    ],
    roles=[public_search, builtin_search],
    scope="`lemmacheck.heavy_coefficients` and the role's code, as far as the search: n ≤ 20, θ ≥ 0.01",
)
def km_searches_with_that_theta_and_m(n: int, theta: float, delta: float) -> None:
    f = targets.build(table_target(n, "01"))
    for run in (
        partial(public_search, f, n, theta, delta=delta, method="km"),
        partial(builtin_search, f, n, theta, delta, np.random.default_rng(0)),
    ):
        require_the_theorems_search(search_parameters_of(run), n, Fraction(theta), delta)


@claim.search([{"inputs": 30}], roles=[public_search, builtin_search], scope=SEED_SCOPE)
def follows_its_seed(inputs: int) -> None:
    require_queries_follow_the_seed(
        lambda f, rng: builtin_search(f, inputs, 1, 0.1, rng),
        lambda f, rng: public_search(f, inputs, 1, method="km", seed=rng),
    )
