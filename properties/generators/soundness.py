"""Attacks on perfect soundness: symbolic verifiers and decoders, and learners that lie or break."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Unknowns, by_profile, part, require, tally
from lemmacheck.impl import protocol
from lemmacheck.impl.bits import Bits, Function, to_bits
from lemmacheck.impl.pac import Learner, sparse_learner
from lemmacheck.properties.generators.bitstrings import as_bits, random_bits
from lemmacheck.properties.generators.fakes import FAULTS, constant_learner, faulty_learner
from lemmacheck.properties.generators.solved_instances import NON_MEMBERS, SolvedInstance, non_members
from lemmacheck.spec.language import strings
from lemmacheck.spec.protocol import is_sound

verdict = part(protocol.verdict)


@dataclass(frozen=True)
class CodeWithAnyDecoder:
    """A code whose decoder is the given function, usually an uninterpreted one, or always gives None."""

    length: int
    decoder: Callable[[Sequence[Any]], Any] | None
    radius: int = 0

    def encode(self, message: Bits) -> Bits:
        raise AssertionError("Arthur has no need to encode")

    def decode(self, word: Bits) -> Any:
        return None if self.decoder is None else self.decoder(word.tolist())


class CodeOfAnySize:
    """A code with symbolic N and t and an uninterpreted decoder. Words and messages are opaque values."""

    def __init__(self, unknown: Unknowns) -> None:
        self.length, self.radius = unknown.integer("N", 1), unknown.integer("t", 0)
        self._decodes, self._message = unknown.mapping("decodes", bool), unknown.mapping("Dec", "certificate")

    def encode(self, message: Bits) -> Bits:
        raise AssertionError("Arthur has no need to encode")

    def decode(self, word: Any) -> Any:
        return self._message(word) if self._decodes(word) else None


def codes_with_any_decoder(unknown: Unknowns, length: int, p: int) -> list[CodeWithAnyDecoder]:
    """Between them, these two cover all that a decoder can answer on one word."""
    return [CodeWithAnyDecoder(length, unknown.function("Dec", p)), CodeWithAnyDecoder(length, None)]


def verifier_of_a_non_member(unknown: Unknowns, z: Sequence[Any]) -> protocol.Verifier:
    """An uninterpreted V(z, ·) for z ∉ L: each call assumes that V rejects its w."""
    relation = unknown.function("V", 1)

    def verifier(w: Any) -> Any:
        (answer,) = relation([*z, *w])
        unknown.assume(answer == 0)
        return answer

    return verifier


def every_learner(length: int) -> Iterator[Learner]:
    """Every behaviour of a learner that Arthur can observe: each of the 2^N words, and each fault."""
    hypotheses = [partial(_constant, as_bits(word)) for word in strings(length)]
    yield from map(constant_learner, hypotheses)
    yield from (faulty_learner(fault, hypotheses[0]) for fault in FAULTS if "last index" not in fault)


def _constant(word: Bits, points: object) -> Bits:
    return word


def proof_shapes() -> list[dict[str, int]]:
    shapes = [
        {"n": 3, "p": 2, "length": 2, "m": 2},
        {"n": 8, "p": 4, "length": 4, "m": 3},
        {"n": 4, "p": 3, "length": 8, "m": 6},
    ]
    return shapes[: by_profile(2, 3, 3)]


def proof_scope() -> str:
    sizes = ("n = {n}, p = {p}, N = {length}, m = {m}".format(**shape) for shape in proof_shapes())
    return f"every verifier, decoder, z, proof and learner, at {' and at '.join(sizes)}"


def require_sound(accepted: bool, solved: SolvedInstance) -> None:
    tally(runs=1, accepted=accepted)
    require(is_sound(accepted, solved.is_member), "Arthur accepts a non-member", expected=False, got=True)


LIES = "the codeword of `claimed`", "learns from the proof", "noise"


def hostile_learner(
    behaviour: str, claimed: int, solved: SolvedInstance, as_hypothesis: Callable[[Bits], Function]
) -> Learner:
    """A learner with one of the `LIES` or `FAULTS`. `as_hypothesis` makes a hypothesis of a word."""
    if behaviour == "learns from the proof":
        return sparse_learner
    if behaviour == "noise":
        noise = random_bits(np.random.default_rng(claimed), solved.code.length)
        return constant_learner(as_hypothesis(noise))
    codeword = solved.code.encode(to_bits(claimed % (1 << solved.p), solved.p))
    return faulty_learner(behaviour if behaviour in FAULTS else None, as_hypothesis(codeword))


ATTACKS = {
    "instance": non_members(),
    "behaviour": st.sampled_from(LIES) | st.sampled_from(FAULTS),
    "claimed": st.integers(0, 15),
    "proof": st.text("01", max_size=8),
}
ATTACK_EXAMPLES = [
    {"instance": NON_MEMBERS[place % 4], "behaviour": behaviour, "claimed": 15, "proof": "11"}
    for place, behaviour in enumerate([*LIES, *FAULTS])
]
