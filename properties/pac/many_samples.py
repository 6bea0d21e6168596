"""Cor 6.8: many examples learn Cert_z, with no search."""

from fractions import Fraction
from functools import partial

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, part
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    distribution_with_mass,
    expect_sample_size,
    learning_trials,
    runs_to_refute,
    sample_size,
)
from lemmacheck.properties.generators.solved_instances import (
    SolvedInstance,
    members,
    table_instance,
    wide_member,
)
from lemmacheck.spec import pac as spec

many_sample_learner = part(impl.many_sample_learner)


claim = Claim(
    "pac.many-samples",
    "⌈(N ln 2 + ln 1/δ)/ε⌉ examples learn Cert_z under any distribution, with no verifier call",
    source="Cor 6.8",
    lemmas=[spec.sparse_sample_size],
    roles=[many_sample_learner, sample_size],
)


def _without_the_verifier(solved: SolvedInstance, points: Points, labels: Bits) -> Function:
    counting = CountingLanguage(solved.language)
    hypothesis = many_sample_learner(counting, solved.code, points, labels)
    count("verifier calls", counting.calls, exactly=0)
    return hypothesis


@claim.statistical(
    {"instance": members(least_certificate=1), "epsilon": EPSILONS, "delta": DELTAS},
    scope="mass 1.44ε spread over the ones",
    draws=(3, 15, 80),
    examples=[{"instance": table_instance(1, 1), "epsilon": "1/10", "delta": "1/3"}],
)
def learns_from_many(instance: Data, epsilon: str, delta: str) -> Trials:
    """At the mass ε/ln 2, the ones that stay unseen weigh the most."""
    solved, bound, risk = SolvedInstance(instance), Fraction(epsilon), Fraction(delta)
    distribution = distribution_with_mass(*solved.labelled_points, bound * Fraction(144, 100))
    learner = partial(_without_the_verifier, solved)
    samples = spec.sparse_sample_size(solved.code.length, bound, risk)
    expect_sample_size(samples, 1 << solved.code.length, bound, risk)
    observe_instance(instance)
    return learning_trials(learner, solved.target, distribution, samples, bound, risk)


@claim.statistical(partial(file_cases, member=True), instance=InstanceFile, scope=FILE_SCOPE)
def learns_the_file(instance: Data, subject: str) -> Trials:
    solved, delta = solve_case(instance, subject), Fraction(1, 10**6)
    length, epsilon = solved.code.length, Fraction(solved.code.radius, solved.code.length)
    samples = spec.sparse_sample_size(length, epsilon, delta)
    expect_sample_size(samples, 1 << length, epsilon, delta)

    def errs(rng: np.random.Generator) -> bool:
        seen = np.unique(rng.integers(length, size=samples)).tolist()  # repeats would only fill the memory
        hypothesis = _without_the_verifier(solved, solved.points(seen), solved.codeword[seen])
        return not solved.is_decodable(hypothesis(solved.points(range(length))))

    return Trials(errs, at_most=delta, runs=by_profile(1, 2, 10) * runs_to_refute(delta))


@claim.search(
    [{"n": n, "p": p} for n, p in zip(OVERFLOW_WIDTHS, (33, 3, 3, 3, 3), strict=True)],
    scope=f"points (z, i) and near misses, n = {OVERFLOW_SCOPE}; {ALIASING_SCOPE}",
)
def agrees_with_a_wide_sample(n: int, p: int) -> None:
    solved = SolvedInstance(wide_member(n, p))
    solved.expect_target(_without_the_verifier(solved, *solved.labelled_points))
    solved.require_no_aliasing_in(partial(many_sample_learner, solved.language, solved.code))
