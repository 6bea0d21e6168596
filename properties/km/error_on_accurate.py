"""`uniformError_kmHypothesis_le`: on accurate estimates the error is at most θ²/4 + θL."""

from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck import Claim, Unknowns, observe, part, premise, require
from lemmacheck.properties.fourier import inductions
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.symbolic_sets import NEW_COLUMN, symbolic_set
from lemmacheck.properties.generators.targets import Case, Target, table_target
from lemmacheck.properties.km import all_sizes
from lemmacheck.properties.km.cases import MAJORITY
from lemmacheck.properties.km.edge_estimates import (
    BENT,
    PerturbedEstimates,
    extreme_perturbations,
    found_sets,
    hypothesis,
    perturbations,
    threshold_for,
)
from lemmacheck.properties.km.search_steps import NEXT_LEVEL, ROOT, AccurateSearch, both_searches, next_level
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier_numbered import (
    Coefficients,
    RealFunction,
    bucket_weight,
    coefficient,
    expansion,
    sign_of,
    spectral_norm,
    uniform_error,
)
from lemmacheck.spec.km import numbered

claim = Claim(
    "km.error-on-accurate",
    "On accurate estimates the error is at most θ²/4 + θL",
    source="uniformError_kmHypothesis_le",
    lemmas=[spec.error_bound, spec.accurate, fourier.spectral_norm, fourier.uniform_error],
    roles=[hypothesis],
    rests_on=["fourier.parseval", "fourier.sign-rounding"],
    tested_by=[*all_sizes.TESTED_BY, "km.keeps-heavy"],  # the proof assumes the last, so it must run too
)


error_bound = part(spec.error_bound)
defined_hypothesis = part(numbered.hypothesis)


@claim.proof(roles=[error_bound], scope="the bound for no set")
def no_set_is_within_the_bound(unknown: Unknowns) -> Any:
    theta = unknown.real("theta")
    unknown.assume(theta > 0)
    return error_bound(theta, Fraction(0), Fraction(0)) >= 0


@claim.proof(roles=[error_bound], scope="the bounds of two families of sets add up")
def the_bounds_add_up(unknown: Unknowns) -> Any:
    theta, norm, weight, size = map(unknown.real, ("theta", "norm so far", "weight so far", "size"))
    unknown.assume(theta > 0, norm >= 0, weight >= 0, size >= 0)
    before, own = error_bound(theta, norm, weight), error_bound(theta, size, size**2)
    adds_up = before + own <= error_bound(theta, norm + size, weight + size**2)
    return adds_up and error_bound(theta, norm) == error_bound(theta, norm, Fraction(1))


@claim.proof(
    lambda: [
        search | {"bucket": bucket} for search in both_searches() for bucket in ("root", "S", "S ∪ {i}")
    ],
    roles=[error_bound, found_sets, next_level, threshold_for],
    scope="the last step: a set that it keeps or drops adds at most its own bound to the distance",
)
def one_more_set_is_within_the_bound(unknown: Unknowns, of: str, bucket: str) -> Any:
    search = AccurateSearch(unknown, of)
    theta, (coefficient, sampled) = search.theta, map(unknown.real, ("coefficient", "sample coefficient"))
    unknown.assume(spec.accurate(sampled, coefficient, theta))
    in_hypothesis = sampled if _is_found(search, bucket, coefficient**2) else 0
    return (coefficient - in_hypothesis) ** 2 <= error_bound(theta, abs(coefficient), coefficient**2)


def _is_found(search: AccurateSearch, bucket: str, weight: Any) -> bool:
    """Whether the last level keeps a set of this weight. It is the root if the function has no inputs."""
    if bucket == "root":
        search.unknown.assume(search.weight(ROOT, ROOT) == weight)
        return ROOT in search.kept_at_the_root()
    parent = symbolic_set("S")
    s = parent if bucket == "S" else parent | {NEW_COLUMN}
    search.unknown.assume(search.weight(NEXT_LEVEL, s) == weight)
    is_reached = weight >= search.theta**2 or search.unknown.boolean("its bucket was kept until now")
    return s in search.step([parent] if is_reached else [])[1]


@claim.proof(roles=[defined_hypothesis], scope=f"the hypothesis of {all_sizes.ALL_SIZES}")
def all_sets_are_within_the_bound(unknown: Unknowns) -> bool:
    """error(h) ≤ E[(f − g)²] = Σ_S (f̂(S) − ĝ(S))² ≤ Σ_S (θ²/4 · f̂(S)² + θ |f̂(S)|) ≤ θ²/4 + θL."""
    run, norm = all_sizes.AccurateRun(unknown), unknown.real("L")
    n, signs = run.n, run.signs
    unknown.assume(spectral_norm(signs, n) <= norm)
    all_sizes.prove_that_survivors_pass(run)
    found = run.kept(n)
    # `km.keeps-heavy` proves this of the same search.
    unknown.assume(all(s in found for s in range(2**n) if spec.is_heavy(coefficient(signs, n, s), run.theta)))
    g = defined_hypothesis(found, run.sample_coefficient)
    h = sign_of(g, n)

    def difference(x: int) -> Fraction:
        return signs(x) - expansion(g, n, x)

    inductions.rounding_errs_within_the_distance(unknown, h, run.f, difference, n)
    inductions.parseval(difference, n)
    _bound_the_weight_of_the_difference(run, g, difference)
    inductions.signs_weigh_one(unknown, signs, n)
    _bound_grows_with_the_norm(unknown, run.theta, run.weight(0, 0), spectral_norm(signs, n), norm)
    return uniform_error(h, run.f, n) <= spec.error_bound(run.theta, norm)


def _bound_grows_with_the_norm(unknown: Unknowns, *values: Fraction) -> None:
    """The bound is monotone in L. As a lemma of its own, z3 sees only these products, and is quick."""

    def lemma(theta: Fraction, weight: Fraction, norm: Fraction, most: Fraction) -> None:
        pass

    unknown.contract(
        lemma,
        requires=lambda theta, weight, norm, most: theta > 0 and weight == 1 and norm <= most,
        ensures=lambda theta, weight, norm, most: (
            spec.error_bound(theta, norm, weight) <= spec.error_bound(theta, most)
        ),
    )
    lemma(*values)


def _bound_the_weight_of_the_difference(
    run: all_sizes.AccurateRun, g: Coefficients, difference: RealFunction
) -> None:
    """In each bucket, f − g weighs no more than the bound for the weight and the norm that f has there."""
    n, signs = run.n, run.signs

    def coefficients_subtract(level: int, s: int, prefix: int) -> None:
        if level > 0:
            coefficients_subtract(level - 1, s // 2, 2 * prefix)
            coefficients_subtract(level - 1, s // 2, 2 * prefix + 1)

    def is_bounded(level: int, s: int) -> None:
        if level < n:
            is_bounded(level + 1, 2 * s)
            is_bounded(level + 1, 2 * s + 1)
        else:
            coefficients_subtract(n, s, 0)

    def is_a_bucket(level: int, s: int) -> bool:
        return 0 <= level <= n and 0 <= s < 2**level

    run.unknown.contract(
        coefficients_subtract,
        requires=is_a_bucket,
        ensures=lambda level, s, prefix: (
            coefficient(difference, level, s, prefix)
            == coefficient(signs, level, s, prefix) - expansion(g, n - level, prefix, s)
        ),
        decreases=lambda level: level,
    )
    run.unknown.contract(
        is_bounded,
        requires=is_a_bucket,
        ensures=lambda level, s: (
            bucket_weight(difference, n, level, s)
            <= spec.error_bound(run.theta, spectral_norm(signs, n, level, s), run.weight(level, s))
        ),
        decreases=lambda level: n - level,
    )
    is_bounded(0, 0)


def _hard_cases() -> list[Case]:
    # At twice the size of its light coefficients a conjunction loses them all, and the hypothesis errs.
    conjunctions = [(table_target(n, "0" * (2**n - 1) + "1"), Fraction(4, 2**n)) for n in (4, 5)]
    exact = [(target, Fraction(1, 16)) for target in (table_target(1, "11"), table_target(3, MAJORITY), BENT)]
    return extreme_perturbations(*exact, *conjunctions)


@claim.search(
    lambda: perturbations(targets.tables(4) | targets.trees(5, 6), [Fraction(2, 2**k) for k in (4, 2, 1, 0)]),
    draws=(8, 100, 2500),
    examples=_hard_cases,
    scope="n ≤ 5, L the spectral norm itself, estimates at the edge, the error computed exactly",
)
def errs_within_the_bound(target: Target, theta: str, errors: list[str]) -> None:
    perturbed, n = PerturbedEstimates(target, theta, errors), target["inputs"]
    bound = spec.error_bound(perturbed.theta, fourier.spectral_norm(perturbed.spectrum))
    premise(bound < 1)
    cube = fourier.cube(n)
    values = dict(
        zip(cube, hypothesis(perturbed, perturbed.theta)(np.array(cube, np.uint8)).tolist(), strict=True)
    )
    error = fourier.uniform_error(values.__getitem__, targets.definition(target), n)
    observe(share_of_bound=round(float(error / bound), 3))
    require(error <= bound, "the error is over the bound", expected=bound, got=error)
