"""`inter_mem_bucketSearch`: on accurate estimates the search drops no heavy set."""

from fractions import Fraction
from typing import Any

from lemmacheck import Claim, Unknowns, expect, part, require
from lemmacheck.properties.generators.symbolic_sets import halves, symbolic_set
from lemmacheck.properties.generators.targets import Target, table_target
from lemmacheck.properties.km import all_sizes
from lemmacheck.properties.km.cases import MAJORITY
from lemmacheck.properties.km.edge_estimates import (
    BENT,
    EDGE,
    PerturbedEstimates,
    accurate_bucket,
    extreme_perturbations,
    found_sets,
    perturbations,
    searched_targets,
    threshold_for,
)
from lemmacheck.properties.km.search_steps import NEXT_LEVEL, ROOT, AccurateSearch, both_searches, next_level
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier_numbered import coefficient

claim = Claim(
    "km.keeps-heavy",
    "On accurate estimates no set with a coefficient of size at least θ is dropped",
    source="inter_mem_bucketSearch",
    lemmas=[spec.keeps_heavy, spec.accurate],
    tested_by=all_sizes.TESTED_BY,
)


@claim.proof(roles=[threshold_for], scope="one bucket; every θ, weight and accurate estimate")
def a_heavy_bucket_survives(unknown: Unknowns) -> Any:
    theta, weight, survives = accurate_bucket(unknown)
    unknown.assume(weight >= theta**2)
    return survives


keeps_all_heavy = part(spec.keeps_heavy)


def _kept_if_heavy(unknown: Unknowns, is_kept: Any, weight: Any, theta: Any) -> Any:
    return unknown.any([is_kept, weight < theta**2])


@claim.proof(both_searches, roles=[found_sets], scope="the first step: the root stays if it weighs θ²")
def the_first_level_keeps_heavy_buckets(unknown: Unknowns, of: str) -> Any:
    search = AccurateSearch(unknown, of)
    return _kept_if_heavy(unknown, ROOT in search.kept_at_the_root(), search.weight(ROOT, ROOT), search.theta)


@claim.proof(
    both_searches,
    roles=[next_level, threshold_for],
    scope="a step on any two buckets: if one level keeps those that weigh θ², so does the next",
)
def each_level_keeps_heavy_buckets(unknown: Unknowns, of: str) -> Any:
    search, buckets = AccurateSearch(unknown, of), [symbolic_set("S"), symbolic_set("T")]
    before = [s for s in buckets if unknown.boolean(f"{s} is kept")]
    for s in buckets:
        weight = sum(search.weight(NEXT_LEVEL, half) for half in halves(s))
        unknown.assume(_kept_if_heavy(unknown, s in before, weight, search.theta))
    level, after = search.step(before)
    expect("level", got=repr(level), expected=repr(NEXT_LEVEL))
    return unknown.all(
        _kept_if_heavy(unknown, half in after, search.weight(NEXT_LEVEL, half), search.theta)
        for s in buckets
        for half in halves(s)
    )


@claim.proof(roles=[keeps_all_heavy], scope=all_sizes.ALL_SIZES)
def the_last_level_has_the_heavy_sets(unknown: Unknowns) -> bool:
    run, s = all_sizes.SymbolicRun(unknown), unknown.integer("S", 0)
    unknown.assume(s < 2**run.n)
    all_sizes.prove_that_heavy_buckets_are_kept(run)
    unknown.assume(all_sizes.is_accurate_down_to(run, run.n, s))
    all_sizes.heavy_bucket_is_kept(run, run.n, s)
    found: Any = run.kept(run.n)
    coefficients: Any = {s: coefficient(run.signs, run.n, s)}
    return keeps_all_heavy(found, coefficients, run.theta)


@claim.search(
    lambda: perturbations(searched_targets(), [Fraction(1), EDGE]),
    draws=(8, 120, 2500),
    examples=extreme_perturbations((table_target(3, MAJORITY), Fraction(1, 2)), (BENT, Fraction(1, 4))),
    roles=[found_sets],
    scope="tables, trees and juntas times parities; θ at a coefficient, estimates at the edge",
)
def finds_every_heavy_set(target: Target, theta: str, errors: list[str]) -> None:
    perturbed = PerturbedEstimates(target, theta, errors)
    found = found_sets(perturbed, perturbed.theta)
    kept = spec.keeps_heavy(found, perturbed.spectrum, perturbed.theta)
    require(kept, "a heavy set is dropped", expected=perturbed.spectrum, got=found)
