"""Cor 6.8: many examples learn Cert_z, with no search."""

from fractions import Fraction
from functools import partial

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, part
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.metered import Metered
from lemmacheck.properties.generators.conduct import (
    NO_SHARING,
    PAST_EACH_WIDTH,
    WIDTHS,
)
from lemmacheck.properties.generators.instance_files import FILE, FILE_SCOPE, file_cases, setting_of
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    expect_sample_size,
    learning_trials,
    least_runs,
    sample_size,
    spread,
)
from lemmacheck.properties.generators.settings import Setting, members, table, wide_table
from lemmacheck.spec import pac as spec

many_sample_learner = part(impl.many_sample_learner)


claim = Claim(
    "pac.many-samples",
    "⌈(N ln 2 + ln 1/δ)/ε⌉ examples learn Cert_z under any distribution, with no verifier call",
    source="Cor 6.8",
    lemmas=[spec.sparse_sample_size],
    roles=[many_sample_learner, sample_size],
)


def _without_the_verifier(setting: Setting, points: Points, labels: Bits) -> Function:
    metered = Metered(setting.language)
    hypothesis = many_sample_learner(metered, setting.code, points, labels)
    count("verifier calls", metered.calls, exactly=0)
    return hypothesis


@claim.statistical(
    {"instance": members(least_certificate=1), "epsilon": EPSILONS, "delta": DELTAS},
    scope="mass 1.44ε spread over the ones",
    draws=(3, 15, 80),
    examples=[{"instance": table(1, 1), "epsilon": "1/10", "delta": "1/3"}],
)
def learns_from_many(instance: Data, epsilon: str, delta: str) -> Trials:
    """At the mass ε/ln 2, the ones that stay unseen weigh the most."""
    setting, bound, risk = Setting(instance), Fraction(epsilon), Fraction(delta)
    distribution = spread(setting.probes, setting.target(setting.probes), bound * Fraction(144, 100))
    learner = partial(_without_the_verifier, setting)
    samples = spec.sparse_sample_size(setting.code.length, bound, risk)
    expect_sample_size(samples, 1 << setting.code.length, bound, risk)
    observe_instance(instance)
    return learning_trials(learner, setting.target, distribution, samples, bound, risk)


@claim.statistical(partial(file_cases, member=True), instance=FILE, scope=FILE_SCOPE)
def learns_the_file(instance: Data, subject: str) -> Trials:
    setting, delta = setting_of(instance, subject), Fraction(1, 10**6)
    length, epsilon = setting.code.length, Fraction(setting.code.radius, setting.code.length)
    samples = spec.sparse_sample_size(length, epsilon, delta)
    expect_sample_size(samples, 1 << length, epsilon, delta)

    def errs(rng: np.random.Generator) -> bool:
        seen = np.unique(rng.integers(length, size=samples)).tolist()  # repeats would only fill the memory
        hypothesis = _without_the_verifier(setting, setting.points(seen), setting.codeword[seen])
        return not setting.is_decodable(hypothesis(setting.points(range(length))))

    return Trials(errs, at_most=delta, runs=by_profile(1, 2, 10) * least_runs(delta))


@claim.search(
    [{"n": n, "p": p} for n, p in zip(WIDTHS, (33, 3, 3, 3, 3), strict=True)],
    scope=f"points (z, i) and near misses, n = {PAST_EACH_WIDTH}; {NO_SHARING}",
)
def agrees_with_a_wide_sample(n: int, p: int) -> None:
    setting = Setting(wide_table(n, p))
    setting.expect_target(_without_the_verifier(setting, setting.probes, setting.target(setting.probes)))
    setting.require_no_sharing_by(partial(many_sample_learner, setting.language, setting.code))
