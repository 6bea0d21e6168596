"""§9.2: the time of a round, and of the PAC learner that is made from an online one."""

from functools import partial

import numpy as np

from lemmacheck import Claim, case_rng, expect, measure, part
from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits, Points, to_rows
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import table_language
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import (
    EqualityLanguage,
    consecutive_sizes,
    doubling_sizes,
    last_certificate,
)
from lemmacheck.spec import running_time as spec

sparse_learner = part(online.SparseOnlineLearner)
many_mistakes_learner = part(online.many_mistakes_learner)
one_mistake_learner = part(online.OneMistakeLearner)
best_hypothesis = part(online.BestHypothesis)

claim = Claim(
    "online.time",
    "A round takes O(n log p) steps with p mistakes, and O(t 2^p) with one. A learner that makes m mistakes "
    "gives a PAC learner of O(m log m) rounds",
    source="Claim 9.5, Cor 9.6, Claim 9.4, Fact 9.7, Thm 4",
    lemmas=[spec.round_time, spec.search_time, spec.conversion_time],
)


def _play_a_round(learner: online.OnlineLearner, point: Bits) -> None:
    with measure():
        learner.predict(point)
        learner.update(point, 1)
    expect("prediction after the round", got=learner.predict(point), expected=1)


def _play_the_last_rounds(learner: online.OnlineLearner, ones: Points) -> None:
    """The first and the last in order come late, since an array must then move or pass the others."""
    for point in ones[1:-1]:
        learner.update(point, 1)
    for point in ones[[0, -1]]:
        _play_a_round(learner, point)


@claim.growth(
    doubling_sizes("p", 4096, 16_384, 262_144),
    size=lambda p: p,
    steps=lambda p: spec.round_time(n=24, ones=p),
    scope="the last of p ones, with n = 24",
    roles=[sparse_learner],
)
def a_round_is_logarithmic_in_the_ones(p: int) -> None:
    _play_the_last_rounds(sparse_learner(24), to_rows(np.arange(p), 24))


@claim.growth(
    doubling_sizes("n", 1024, 16_384, 262_144),
    size=lambda n: n,
    steps=lambda n: spec.round_time(n, ones=4),
    scope="four ones of n bits",
    roles=[sparse_learner],
)
def a_round_is_linear_in_the_inputs(n: int) -> None:
    _play_the_last_rounds(sparse_learner(n), random_bits(case_rng(), 4, n))


@claim.growth(
    doubling_sizes("p", 512, 4096, 32_768),
    size=lambda p: p,
    steps=lambda p: spec.round_time(n=8 + spec.log(8 * p), ones=8 * p),
    scope="the last ones of Cert_z, with n = 8",
    roles=[many_mistakes_learner],
)
def a_round_on_the_certificates_is_polylogarithmic(p: int) -> None:
    z, code = last_certificate(8), code_for(p)
    ones = useful_points(z, np.flatnonzero(code.encode(last_certificate(p))), code)
    _play_the_last_rounds(many_mistakes_learner(table_language(8, p, [(255, 2**p - 1)]), code), ones)


@claim.growth(
    consecutive_sizes("p", 14, 22, 24),
    size=lambda p: p,
    steps=lambda p: spec.search_time(p, verifier_time=p),
    scope="the round of the mistake, where the last certificate is the only one",
    roles=[one_mistake_learner],
)
def the_one_mistake_takes_exponential_time(p: int) -> None:
    z, code = last_certificate(p), code_for(p)
    (one,) = useful_points(z, [code.encode(z).argmax()], code)
    _play_a_round(one_mistake_learner(EqualityLanguage(p), code), one)


@claim.growth(
    doubling_sizes("m", 32, 256, 2048),
    size=lambda m: m,
    steps=spec.conversion_time,
    scope="a learner that makes all its m mistakes",
    roles=[best_hypothesis],
)
def converts_in_nearly_linear_time(m: int) -> None:
    convert = best_hypothesis(partial(online.SparseOnlineLearner, 16), m, 0.9, 0.9)
    points = to_rows(np.arange(convert.samples) % m, 16)
    with measure():
        hypothesis = convert(points, np.ones(len(points), np.uint8))
    expect("label", got=hypothesis(points[:1]), expected=[1])
