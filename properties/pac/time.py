"""The two ends of the tradeoff: exponential time from few examples, and linear time from many."""

from collections.abc import Iterator

import numpy as np

from lemmacheck import Claim, case_rng, expect, measure, part
from lemmacheck.impl import pac
from lemmacheck.impl.bits import to_number
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import table_language
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import (
    EqualityLanguage,
    consecutive_sizes,
    doubling_sizes,
    last_certificate,
    useful_examples,
)
from lemmacheck.spec import running_time as spec

sparse_learner = part(pac.sparse_learner)
many_sample_learner = part(pac.many_sample_learner)
few_sample_learner = part(pac.few_sample_learner)

_DELTA = 1 / 3

claim = Claim(
    "pac.time",
    "Sparse functions and Cert_z are learnt in O(p/ε) steps from many examples; Cert_z in O(t 2^p) from few",
    source="Claim 6.7, Cor 6.8, Claim 6.2, Thm 2",
    lemmas=[spec.sparse_learning_time, spec.search_time],
)


def _rising_p() -> Iterator[dict[str, int]]:
    return (case | {"inverse_epsilon": 2} for case in doubling_sizes("p", 256, 4096, 32_768)())


def _falling_epsilon() -> Iterator[dict[str, int]]:
    return (case | {"p": 2} for case in doubling_sizes("inverse_epsilon", 256, 4096, 32_768)())


def _p_over_epsilon(p: int, inverse_epsilon: int) -> int:
    return p * inverse_epsilon


@claim.growth(
    _rising_p, size=_p_over_epsilon, steps=spec.sparse_learning_time, scope="p ones", roles=[sparse_learner]
)
@claim.growth(
    _falling_epsilon,
    size=_p_over_epsilon,
    steps=spec.sparse_learning_time,
    scope="a falling ε",
    roles=[sparse_learner],
)
def learns_sparse_functions_in_linear_time(p: int, inverse_epsilon: int) -> None:
    """Up to p of the examples are ones, and all the others differ."""
    points = random_bits(case_rng(), pac.sample_size(2**p, 1 / inverse_epsilon, _DELTA), 64)
    labels = (np.arange(len(points)) < p).view(np.uint8)
    with measure():
        answer = sparse_learner(points, labels)(points[:1])
    expect("label", got=answer, expected=labels[:1])


@claim.growth(
    _rising_p,
    size=_p_over_epsilon,
    steps=spec.sparse_learning_time,
    scope="n = 32",
    roles=[many_sample_learner],
)
def learns_from_many_examples_in_linear_time(p: int, inverse_epsilon: int) -> None:
    z, code = random_bits(case_rng(), 32), code_for(p)
    samples = pac.sample_size(2**code.length, 1 / inverse_epsilon, _DELTA)
    points, labels = useful_examples(z, code.encode(last_certificate(p)), code, samples)
    language = table_language(len(z), p, [(to_number(z), 2**p - 1)])
    with measure():
        answer = many_sample_learner(language, code, points, labels)(points[:1])
    expect("label", got=answer, expected=labels[:1])


@claim.growth(
    consecutive_sizes("p", 14, 22, 24),
    size=lambda p: p,
    steps=lambda p: spec.search_time(p, verifier_time=p),
    scope="the last certificate is the only one",
    roles=[few_sample_learner],
)
def learns_from_few_examples_in_exponential_time(p: int) -> None:
    z, code = last_certificate(p), code_for(p)
    points, labels = useful_examples(z, code.encode(z), code, 4)
    with measure():
        answers = few_sample_learner(EqualityLanguage(p), code, points, labels)(points)
    expect("labels", got=answers, expected=labels)
