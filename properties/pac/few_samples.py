"""Claim 6.2: few examples learn Cert_z, given exponential time."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, part, premise, require
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import Data, instances, observe_instance
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    distribution_with_mass,
    draw_by_choice,
    expect_sample_size,
    just_above,
    learning_trials,
    sample_size,
)
from lemmacheck.properties.generators.solved_instances import (
    MEMBERS,
    SolvedInstance,
    members,
    table_instance,
    wide_member,
)
from lemmacheck.properties.pac.tables import PLACES
from lemmacheck.spec import pac as spec

few_sample_learner = part(impl.few_sample_learner)


claim = Claim(
    "pac.few-samples",
    "⌈ln(1/δ)/ε⌉ examples learn Cert_z under any distribution, with at most 2^p verifier calls",
    source="Claim 6.2",
    lemmas=[spec.few_sample_size, spec.few_sample_failure, spec.verifier_calls_allowed],
    roles=[few_sample_learner, sample_size],
)


def _counted_learner(solved: SolvedInstance, points: Points, labels: Bits) -> Function:
    counting = CountingLanguage(solved.language)
    hypothesis = few_sample_learner(counting, solved.code, points, labels)
    count("verifier calls", counting.calls, at_most=spec.verifier_calls_allowed(solved.p))
    return hypothesis


def _exact_cases() -> Iterator[dict[str, Any]]:
    for instance, epsilon in product([table_instance(2, 3), *MEMBERS][: by_profile(1, 3, 5)], ["1/2", "1/3"]):
        for mass in just_above(Fraction(epsilon)), Fraction(epsilon):
            yield {"instance": instance, "epsilon": epsilon, "mass": str(mass)}


@claim.exhaustive(_exact_cases, scope="every sample of a distribution on 3 points, δ = 1/3")
def fails_only_without_a_one(instance: Data, epsilon: str, mass: str) -> Trials:
    solved, bound, delta = SolvedInstance(instance), Fraction(epsilon), spec.DELTA
    m = spec.few_sample_size(bound, delta)
    expect_sample_size(m, 1, bound, delta)
    one, nought = int(solved.codeword.argmax()), int(solved.codeword.argmin())
    points = solved.points([one, nought, solved.code.length + one])
    distribution = distribution_with_mass(points, solved.target(points), Fraction(mass))
    failure = spec.few_sample_failure(Fraction(mass), bound, m)
    require(failure <= delta, "it fails too often", expected=delta, got=failure)

    def errs(rng: np.random.Generator) -> bool:
        sample = draw_by_choice(distribution, m, rng)
        hypothesis = _counted_learner(solved, sample, solved.target(sample))
        return impl.error(hypothesis, solved.target, distribution) > bound

    return Trials(errs, at_least=failure, at_most=failure)


@claim.search(
    {"instance": instances(), "places": PLACES},
    scope="drawn instances",
    draws=(4, 60, 600),
    examples=[
        {"instance": it, "places": [33, 0]} for it in (*MEMBERS, table_instance(17, 2**16 + 5, 2**17 - 1))
    ],
)
def one_example_gives_the_concept(instance: Data, places: list[int]) -> None:
    solved = SolvedInstance(instance)
    solved.expect_target(_counted_learner(solved, *solved.sample_with_a_one(places)))
    observe_instance(instance)


@claim.statistical(
    {"instance": members(least_certificate=1), "epsilon": EPSILONS, "delta": DELTAS},
    scope="mass just above ε spread over the ones",
    draws=(2, 12, 60),
    # On this example it fails 31 times in 100.
    examples=[{"instance": table_instance(2, 3), "epsilon": "1/10", "delta": "1/3"}],
)
def learns_from_few(instance: Data, epsilon: str, delta: str) -> Trials:
    solved = SolvedInstance(instance)
    premise(solved.codeword.any())
    distribution = distribution_with_mass(*solved.labelled_points, just_above(Fraction(epsilon)))
    learner = partial(_counted_learner, solved)
    bound, risk = Fraction(epsilon), Fraction(delta)
    samples = spec.few_sample_size(bound, risk)
    expect_sample_size(samples, 1, bound, risk)
    observe_instance(instance)
    return learning_trials(learner, solved.target, distribution, samples, bound, risk)


@claim.search(
    [{"n": n} for n in OVERFLOW_WIDTHS],
    scope=f"n = {OVERFLOW_SCOPE}, up to 70,000 examples; {ALIASING_SCOPE}",
)
def learns_wide_concepts(n: int) -> None:
    """The only 1-example comes last."""
    solved = SolvedInstance(wide_member(n))
    zeros = [int(solved.codeword.argmin())] * (70_000 if n == 9 else 2 * n)
    points = solved.points([*zeros, int(solved.codeword.argmax())])
    solved.expect_target(_counted_learner(solved, points, solved.target(points)))
    solved.require_no_aliasing_in(partial(few_sample_learner, solved.language, solved.code))
