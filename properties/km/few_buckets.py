"""`mul_card_bucketSearch_le_one`: on accurate estimates at most 4/θ² buckets survive a level."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lemmacheck import Claim, Unknowns, count, part, require
from lemmacheck.impl.km.limits import TooManyBuckets
from lemmacheck.properties.fourier import inductions
from lemmacheck.properties.generators.symbolic_sets import halves, symbolic_set
from lemmacheck.properties.generators.targets import Target, table_target
from lemmacheck.properties.km import all_sizes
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
from lemmacheck.spec.fourier import Columns

claim = Claim(
    "km.few-buckets",
    "On accurate estimates at most 4/θ² buckets survive a level, and at most 8/θ² are weighed at each level "
    "after the root",
    source="mul_card_bucketSearch_le_one",
    lemmas=[spec.few_survive, spec.most_weighed, spec.accurate],
    rests_on=["fourier.parseval"],
    tested_by=all_sizes.TESTED_BY,
)


@claim.proof(roles=[threshold_for], scope="one bucket; every θ, weight and accurate estimate")
def a_survivor_weighs_enough(unknown: Unknowns) -> Any:
    theta, weight, survives = accurate_bucket(unknown)
    unknown.assume(survives)
    return spec.few_survive(1, theta, weight)


few_survive, most_weighed = part(spec.few_survive), part(spec.most_weighed)


@claim.proof(both_searches, roles=[found_sets], scope="the first step: the root alone")
def few_survive_at_first(unknown: Unknowns, of: str) -> Any:
    search = AccurateSearch(unknown, of)
    at_the_root = spec.few_survive(len(search.kept_at_the_root()), search.theta, search.weight(ROOT, ROOT))
    return unknown.all([spec.few_survive(0, search.theta, Fraction(0)), at_the_root])


@claim.proof(
    both_searches,
    roles=[next_level, threshold_for],
    scope="a step on any one bucket: it is weighed as two, and each survivor takes θ²/4 of their weight",
)
def few_survive_one_more_bucket(unknown: Unknowns, of: str) -> Any:
    search, bucket = AccurateSearch(unknown, of), symbolic_set("S")
    survivors, weight = unknown.integer("survivors so far", 0), unknown.real("weight so far")
    unknown.assume(spec.few_survive(survivors, search.theta, weight))
    _, kept = search.step([bucket])
    survivors += len(kept)
    weight += sum(search.weight(NEXT_LEVEL, half) for half in halves(bucket))
    return unknown.all([search.weighed <= 2, spec.few_survive(survivors, search.theta, weight)])


@claim.proof(roles=[most_weighed], scope="from 4/θ² survivors to 8/θ² weighed at the next level")
def few_survive_a_whole_level(unknown: Unknowns) -> Any:
    theta, survivors = unknown.real("theta"), unknown.integer("survivors", 0)
    unknown.assume(theta > 0, spec.few_survive(survivors, theta))
    return 2 * survivors <= most_weighed(theta)


@claim.proof(roles=[few_survive], scope=f"each level of {all_sizes.ALL_SIZES}")
def few_survive_at_every_level(unknown: Unknowns) -> bool:
    run, level = all_sizes.AccurateRun(unknown), unknown.integer("level", 0)
    unknown.assume(level <= run.n)
    all_sizes.prove_that_survivors_share_the_weight(run)
    inductions.signs_weigh_one(unknown, run.signs, run.n)
    survivors = len(run.kept(level))
    return few_survive(survivors, run.theta) and 2 * survivors <= spec.most_weighed(run.theta)


@claim.search(
    lambda: perturbations(searched_targets(), [2 * EDGE**2, Fraction(2), 2 / EDGE, Fraction(1)]),
    draws=(8, 120, 2500),
    examples=extreme_perturbations(
        (BENT, EDGE**2 / 2), (BENT, 1 / EDGE / 2), (table_target(9, "0110"), Fraction(1))
    ),
    roles=[found_sets],
    scope="tables, trees and juntas times parities; weights at θ²/4, estimates at the edge",
)
def few_survive_and_few_are_weighed(target: Target, theta: str, errors: list[str]) -> None:
    perturbed = PerturbedEstimates(target, theta, errors)
    found = found_sets(perturbed, perturbed.theta)
    # Each survivor is weighed as two buckets at the next level.
    for survivors in len(found), *(weighed // 2 for weighed in perturbed.weighed):
        require(spec.few_survive(survivors, perturbed.theta), "too many survive", got=survivors)
    widest = max(perturbed.weighed[1:], default=0)
    count("buckets weighed at a level", widest, at_most=spec.most_weighed(perturbed.theta))


class _AllHeavy(PerturbedEstimates):
    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        self.weighed.append(len(buckets))
        return [Fraction(1)] * len(buckets)


@claim.search(roles=[found_sets], cases=[{"inputs": 16}], scope="inaccurate estimates that keep all buckets")
def stops_at_its_budget_and_never_trims(inputs: int) -> None:
    perturbed = _AllHeavy(table_target(inputs, "0"), "1", ["0"])
    try:
        found = found_sets(perturbed, perturbed.theta)
    except TooManyBuckets:
        count("buckets weighed at a level", max(perturbed.weighed), exactly=32_768)
    else:
        require(False, "it goes on past its budget", expected="an error", got=f"{len(found)} sets")
