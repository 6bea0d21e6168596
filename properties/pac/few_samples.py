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
from lemmacheck.impl.metered import Metered
from lemmacheck.properties.generators.conduct import (
    NO_SHARING,
    PAST_EACH_WIDTH,
    WIDTHS,
)
from lemmacheck.properties.generators.languages import Data, instances, observe_instance
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    draw_exactly,
    expect_sample_size,
    just_above,
    learning_trials,
    sample_size,
    spread,
)
from lemmacheck.properties.generators.settings import MEMBERS, Setting, members, table, wide_table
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


def _counted_learner(setting: Setting, points: Points, labels: Bits) -> Function:
    metered = Metered(setting.language)
    hypothesis = few_sample_learner(metered, setting.code, points, labels)
    count("verifier calls", metered.calls, at_most=spec.verifier_calls_allowed(setting.p))
    return hypothesis


def _exact_cases() -> Iterator[dict[str, Any]]:
    for instance, epsilon in product([table(2, 3), *MEMBERS][: by_profile(1, 3, 5)], ["1/2", "1/3"]):
        for mass in just_above(Fraction(epsilon)), Fraction(epsilon):
            yield {"instance": instance, "epsilon": epsilon, "mass": str(mass)}


@claim.exhaustive(_exact_cases, scope="every sample of a distribution on 3 points, δ = 1/3")
def fails_only_without_a_one(instance: Data, epsilon: str, mass: str) -> Trials:
    setting, bound, delta = Setting(instance), Fraction(epsilon), spec.DELTA
    m = spec.few_sample_size(bound, delta)
    expect_sample_size(m, 1, bound, delta)
    one, nought = int(setting.codeword.argmax()), int(setting.codeword.argmin())
    points = setting.points([one, nought, setting.code.length + one])
    distribution = spread(points, setting.target(points), Fraction(mass))
    failure = spec.few_sample_failure(Fraction(mass), bound, m)
    require(failure <= delta, "it fails too often", expected=delta, got=failure)

    def errs(rng: np.random.Generator) -> bool:
        sample = draw_exactly(distribution, m, rng)
        hypothesis = _counted_learner(setting, sample, setting.target(sample))
        return impl.error(hypothesis, setting.target, distribution) > bound

    return Trials(errs, at_least=failure, at_most=failure)


@claim.search(
    {"instance": instances(), "places": PLACES},
    scope="drawn instances",
    draws=(4, 60, 600),
    examples=[{"instance": it, "places": [33, 0]} for it in (*MEMBERS, table(17, 2**16 + 5, 2**17 - 1))],
)
def one_example_gives_the_concept(instance: Data, places: list[int]) -> None:
    setting = Setting(instance)
    setting.expect_target(_counted_learner(setting, *setting.revealing_sample(places)))
    observe_instance(instance)


@claim.statistical(
    {"instance": members(least_certificate=1), "epsilon": EPSILONS, "delta": DELTAS},
    scope="mass just above ε spread over the ones",
    draws=(2, 12, 60),
    examples=[{"instance": table(2, 3), "epsilon": "1/10", "delta": "1/3"}],  # it fails 31 times in 100
)
def learns_from_few(instance: Data, epsilon: str, delta: str) -> Trials:
    setting = Setting(instance)
    premise(setting.codeword.any())
    distribution = spread(setting.probes, setting.target(setting.probes), just_above(Fraction(epsilon)))
    learner = partial(_counted_learner, setting)
    bound, risk = Fraction(epsilon), Fraction(delta)
    samples = spec.few_sample_size(bound, risk)
    expect_sample_size(samples, 1, bound, risk)
    observe_instance(instance)
    return learning_trials(learner, setting.target, distribution, samples, bound, risk)


@claim.search([{"n": n} for n in WIDTHS], scope=f"n = {PAST_EACH_WIDTH}, up to 70,000 examples; {NO_SHARING}")
def learns_wide_concepts(n: int) -> None:
    """The only 1-example comes last."""
    setting = Setting(wide_table(n))
    zeros = [int(setting.codeword.argmin())] * (70_000 if n == 9 else 2 * n)
    points = setting.points([*zeros, int(setting.codeword.argmax())])
    setting.expect_target(_counted_learner(setting, points, setting.target(points)))
    setting.require_no_sharing_by(partial(few_sample_learner, setting.language, setting.code))
