"""Lemma 7.2 and Prop 7.4: how long Arthur and the decider take. Lemma 7.1 is the contrapositive."""

from functools import partial

import numpy as np

from lemmacheck import Claim, expect, measure, part
from lemmacheck.impl import pac, protocol
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.code import code_for
from lemmacheck.impl.protocol import decider
from lemmacheck.properties.generators.growth import (
    EqualityLanguage,
    consecutive_sizes,
    doubling_sizes,
    last_certificate,
)
from lemmacheck.spec import running_time as spec

arthur = part(protocol.arthur)
learnt_word = part(protocol.learnt_word)
try_proofs = part(decider.try_proofs)

claim = Claim(
    "protocol.time",
    "Arthur takes O(p T log T + p² + t) steps with a learner of time T, whatever Merlin's labels make that "
    "learner do. Trying every proof of m bits takes 2^m times as long",
    source="Lemma 7.2, Lemma 7.1, Lemma 3.1, Prop 7.4, Cor 7.3",
    lemmas=[spec.arthurs_time, spec.decider_time],
)


@claim.growth(
    doubling_sizes("p", 32, 256, 1024),
    size=lambda p: p,
    steps=lambda p: spec.arthurs_time(p, learning_time=p, verifier_time=p),
    scope="an honest Merlin, and the sparse learner",
    roles=[arthur],
)
def arthur_takes_polynomial_time(p: int) -> None:
    z, code = last_certificate(p), code_for(p)
    verifier = partial(EqualityLanguage(p).accepts, z)
    indices = list(range(code.length))
    proof = code.encode(z)
    with measure():
        accepted = arthur(z, verifier, code, pac.sparse_learner, indices, proof)
    expect("answer", got=accepted, expected=True)


@claim.growth(
    doubling_sizes("clock", 256, 4096, 65_536),
    size=lambda clock: clock,
    steps=lambda clock: spec.arthurs_time(1, learning_time=clock, verifier_time=1),
    scope="labels on which a learner of time T takes T²",
    roles=[learnt_word],
)
def stops_the_learner_on_time(clock: int) -> None:
    def learner(points: Points, labels: Bits) -> Function:
        for _ in range(clock**2):
            pass
        return pac.zero

    points = np.zeros((1, 4), np.uint8)
    with measure():
        learnt_word(learner, points, last_certificate(1), [points], clock)


@claim.growth(
    consecutive_sizes("m", 12, 14, 17),
    size=lambda m: m,
    steps=lambda m: spec.decider_time(m, protocol_time=m),
    scope="an Arthur who reads each proof and rejects it",
    roles=[try_proofs],
)
def tries_each_proof_once(m: int) -> None:
    with measure():
        draw = try_proofs(lambda coins, proof: len(proof) != m, None, m)
    expect("proofs tried", got=draw.proofs_tried, expected=2**m)
