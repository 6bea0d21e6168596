"""Claim 9.2: nothing makes Arthur accept a non-member."""

from itertools import product
from typing import Any

import numpy as np

from lemmacheck import Claim, Unknowns, premise
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import from_text, to_numbers
from lemmacheck.impl.cert import index_bits
from lemmacheck.properties.generators.bitstrings import as_wire_array
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.properties.generators.soundness import (
    ATTACK_EXAMPLES,
    ATTACKS,
    codes_with_any_decoder,
    every_learner,
    hostile_learner,
    proof_scope,
    proof_shapes,
    require_sound,
    verifier_of_a_non_member,
)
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
    verifier = verifier_of_a_non_member(unknown, unknown.bits("z", n))
    proof = as_wire_array(unknown.bits("proof", m))
    examples = as_wire_array(unknown.bits("examples", m * (length.bit_length() - 1 + n))).reshape(m, -1)
    coins = impl.Coins(examples, as_wire_array(unknown.bits("x", n)))
    players = product(codes_with_any_decoder(unknown, length, p), every_learner(length))
    return (
        ~unknown.any(uniform_arthur(verifier, code, learner, coins, proof) for code, learner in players) & 1
    )


@claim.search(
    ATTACKS,
    scope="non-members, against learners that lie or break",
    draws=(6, 100, 1000),
    examples=ATTACK_EXAMPLES,
)
def rejects_every_attack(instance: Data, behaviour: str, claimed: int, proof: str) -> None:
    solved = SolvedInstance(instance)
    premise(not solved.is_member)
    code, width = solved.code, index_bits(solved.code)
    learner = hostile_learner(
        behaviour, claimed, solved, lambda word: lambda it: word[to_numbers(it[:, :width])]
    )
    coins = impl.draw_coins(len(solved.z), len(proof), code, np.random.default_rng(claimed))
    require_sound(uniform_arthur(solved.verifier, code, learner, coins, from_text(proof)), solved)
    observe_instance(instance)
