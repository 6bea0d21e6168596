"""Claim 9.2: nothing makes Arthur accept a non-member."""

from itertools import product
from typing import Any

import numpy as np

from lemmacheck import Claim, Unknowns, premise
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import from_text, to_numbers
from lemmacheck.impl.cert import index_bits
from lemmacheck.properties.generators.adversaries import (
    ATTACKS,
    PLAIN_ATTACKS,
    any_codes,
    every_learner,
    hostile_learner,
    proof_scope,
    proof_shapes,
    require_sound,
    verifier_of_a_non_member,
    wires,
)
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.settings import Setting
from lemmacheck.properties.uniform.protocol import uniform_arthur
from lemmacheck.spec.protocol import is_sound

claim = Claim(
    "uniform.perfect-soundness",
    "For z ∉ L no coins, proof or learner makes the Arthur of Claim 9.2 accept",
    source="Claim 9.2",
    lemmas=[is_sound],
    roles=[uniform_arthur],
)


@claim.proof(proof_shapes, scope=proof_scope)
def never_accepts(unknown: Unknowns, n: int, p: int, length: int, m: int) -> Any:
    verifier, proof = verifier_of_a_non_member(unknown, unknown.bits("z", n)), wires(unknown.bits("proof", m))
    examples = wires(unknown.bits("examples", m * (length.bit_length() - 1 + n))).reshape(m, -1)
    coins = impl.Coins(examples, wires(unknown.bits("x", n)))
    players = product(any_codes(unknown, length, p), every_learner(length))
    return (
        ~unknown.any(uniform_arthur(verifier, code, learner, coins, proof) for code, learner in players) & 1
    )


@claim.search(
    ATTACKS,
    scope="non-members, against learners that lie or break",
    draws=(6, 100, 1000),
    examples=PLAIN_ATTACKS,
)
def rejects_every_attack(instance: Data, behaviour: str, claimed: int, proof: str) -> None:
    setting = Setting(instance)
    premise(not setting.member)
    code, width = setting.code, index_bits(setting.code)
    learner = hostile_learner(
        behaviour, claimed, setting, lambda word: lambda it: word[to_numbers(it[:, :width])]
    )
    coins = impl.draw_coins(len(setting.z), len(proof), code, np.random.default_rng(claimed))
    require_sound(uniform_arthur(setting.verifier, code, learner, coins, from_text(proof)), setting)
    observe_instance(instance)
