"""§9.1: ERM learns UnifCert_z from few examples."""

from fractions import Fraction
from functools import partial

import numpy as np

from lemmacheck import Claim, Trials, observe
from lemmacheck.impl import uniform as impl
from lemmacheck.properties.generators.languages import Data, table_instances
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    distribution_with_mass,
    erm,
    expect_sample_size,
    just_above,
    learning_trials,
    sample_size,
)
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.properties.uniform.concepts import EVERY_CODEWORD_TABLE, concepts_of, random_xs, unif_class
from lemmacheck.spec.pac import erm_sample_size

claim = Claim(
    "uniform.few-samples",
    "ERM learns UnifCert_z from ⌈(n ln 2 + ln 1/δ)/ε⌉ examples",
    source="§9.1",
    lemmas=[erm_sample_size],
    roles=[unif_class, erm, sample_size],
)


@claim.statistical(
    {"language": table_instances(max_n=3, max_p=3), "epsilon": EPSILONS, "delta": DELTAS},
    scope="mass just above ε where the first wrong concept errs",
    draws=(1, 8, 60),
    examples=[
        {"language": EVERY_CODEWORD_TABLE | {"z": 3}, "epsilon": "1/10", "delta": delta}
        for delta in ("1/1000000", "1/3")
    ],
)
def erm_learns_the_class(language: Data, epsilon: str, delta: str) -> Trials:
    solved, n = SolvedInstance(language), language["n"]
    concepts, target = concepts_of(solved.language), impl.unif_concept(solved.certificate, solved.code)
    points = impl.points_at(random_xs(2, n, 0), solved.code)
    wrong = max((concept(points) ^ target(points) for concept in concepts), key=np.any)
    distribution = distribution_with_mass(points, wrong, just_above(Fraction(epsilon)))
    learner = partial(erm, concepts)
    bound, risk = Fraction(epsilon), Fraction(delta)
    samples = erm_sample_size(len(concepts), bound, risk)
    expect_sample_size(samples, 1 << n, bound, risk)
    observe(largest_n=n, largest_p=solved.p)
    return learning_trials(learner, target, distribution, samples, bound, risk)
