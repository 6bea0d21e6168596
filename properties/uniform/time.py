"""§9.1: the bounds on time carry over to UnifCert_z."""

from functools import partial

from lemmacheck import Claim, case_rng, expect, measure, part
from lemmacheck.impl import pac, uniform
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.code import code_for
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import EqualityLanguage, doubling_sizes, last_certificate
from lemmacheck.spec import running_time as spec

junta_learner = part(uniform.junta_learner)
uniform_arthur = part(uniform.uniform_arthur)

claim = Claim(
    "uniform.time",
    "UnifCert_z is learnt from many examples in O(p/ε) steps, and its Arthur takes O(p T log T + p² + t)",
    source="Thm 3, Claim 9.2",
    lemmas=[spec.sparse_learning_time, spec.arthurs_time],
)


@claim.growth(
    doubling_sizes("p", 128, 2048, 16_384),
    size=lambda p: p,
    steps=spec.sparse_learning_time,
    scope="n = 32, ε = 1/2",
    roles=[junta_learner],
)
def learns_the_junta_in_linear_time(p: int) -> None:
    code = code_for(p)
    points = random_bits(case_rng(), pac.sample_size(2**code.length, 1 / 2, 1 / 3), index_bits(code) + 32)
    labels = uniform.unif_concept(last_certificate(p), code)(points)
    with measure():
        answer = junta_learner(code, points, labels)(points[:1])
    expect("label", got=answer, expected=labels[:1])


@claim.growth(
    doubling_sizes("p", 32, 128, 1024),
    size=lambda p: p,
    steps=lambda p: spec.arthurs_time(p, learning_time=p, verifier_time=p),
    scope="an honest Merlin, and the sparse learner",
    roles=[uniform_arthur],
)
def arthur_takes_polynomial_time(p: int) -> None:
    z, code = last_certificate(p), code_for(p)
    coins = uniform.Coins(uniform.points_at(random_bits(case_rng(), 1, p), code), random_bits(case_rng(), p))
    verifier = partial(EqualityLanguage(p).accepts, z)
    learner = partial(uniform.junta_learner, code)
    proof = code.encode(z)
    with measure():
        accepted = uniform_arthur(verifier, code, learner, coins, proof)
    expect("answer", got=accepted, expected=True)
