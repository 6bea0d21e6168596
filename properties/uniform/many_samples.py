"""§9.1: many examples learn UnifCert_z, with no search."""

from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, expect, part
from lemmacheck.impl import uniform as impl
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing_in_learner
from lemmacheck.properties.generators.concepts import build_code
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    distribution_with_mass,
    expect_sample_size,
    learning_trials,
    sample_size,
)
from lemmacheck.properties.generators.solved_instances import SolvedInstance, members, table_instance
from lemmacheck.properties.uniform.concepts import random_xs
from lemmacheck.spec.pac import sparse_sample_size

junta_learner = part(impl.junta_learner)


claim = Claim(
    "uniform.many-samples",
    "The sparse learner on the index bits learns UnifCert_z from ⌈(N ln 2 + ln 1/δ)/ε⌉ examples",
    source="§9.1",
    lemmas=[sparse_sample_size],
    roles=[junta_learner, sample_size],
)


@claim.statistical(
    {"instance": members(least_certificate=1), "mass": st.sampled_from(["1/2", "9/25"]), "delta": DELTAS},
    scope="ε = 1/4, on 2,048 drawn points",
    draws=(1, 8, 60),
    examples=[{"instance": table_instance(2, 3, n=16), "mass": "1/2", "delta": "1/1000000"}],
)
def learns_the_junta(instance: Data, mass: str, delta: str) -> Trials:
    solved = SolvedInstance(instance)
    code = solved.code
    target = impl.unif_concept(solved.certificate, code)
    points = impl.points_at(random_xs(2048 // code.length, len(solved.z), 0), code)
    distribution = distribution_with_mass(points, target(points), Fraction(mass))
    learner = partial(junta_learner, code)
    bound, risk = Fraction(1, 4), Fraction(delta)
    samples = sparse_sample_size(code.length, bound, risk)
    expect_sample_size(samples, 1 << code.length, bound, risk)
    observe_instance(instance)
    return learning_trials(learner, target, distribution, samples, bound, risk)


@claim.search(
    [{"index_bits": 9}, {"index_bits": 17}],
    scope=f"indices that differ in one bit, N = 2⁹ and 2¹⁷; {ALIASING_SCOPE}",
)
def reads_a_long_index(index_bits: int) -> None:
    """It is asked about the same indices at other x."""
    rng, learner = np.random.default_rng(index_bits), partial(junta_learner, build_code(5, index_bits))
    indices = np.eye(index_bits + 1, index_bits, dtype=np.uint8)
    points, others = (np.hstack([indices, random_bits(rng, len(indices), 129)]) for _ in range(2))
    labels = 1 - indices.max(axis=1)
    expect("labels", got=learner(points, labels)(others), expected=labels)
    require_no_aliasing_in_learner(learner, [points, labels], others)
