"""All that may try to make an Arthur accept a non-member: as unknowns for z3, and as hostile learners."""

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
from lemmacheck.properties.generators.languages import as_bits
from lemmacheck.properties.generators.players import (
    FAULTS,
    faulty,
    giving,
)
from lemmacheck.properties.generators.settings import NON_MEMBERS, Setting, non_members
from lemmacheck.spec.language import strings
from lemmacheck.spec.protocol import is_sound

verdict = part(protocol.verdict)


@dataclass(frozen=True)
class AnyCode:
    """A code whose decoder is any function at all, or gives None."""

    length: int
    decoder: Callable[[Sequence[Any]], Any] | None
    radius: int = 0

    def encode(self, message: Bits) -> Bits:
        raise AssertionError("Arthur has no need to encode")

    def decode(self, word: Bits) -> Any:
        return None if self.decoder is None else self.decoder(word.tolist())


class CodeOfAnySize:
    """Any N, t and decoder. Of its words and messages, only equality is known."""

    def __init__(self, unknown: Unknowns) -> None:
        self.length, self.radius = unknown.integer("N", 1), unknown.integer("t", 0)
        self._decodes, self._message = unknown.mapping("decodes", bool), unknown.mapping("Dec", "certificate")

    def encode(self, message: Bits) -> Bits:
        raise AssertionError("Arthur has no need to encode")

    def decode(self, word: Any) -> Any:
        return self._message(word) if self._decodes(word) else None


def wires(bits: Sequence[Any]) -> Any:
    return np.array(bits, object)


def any_codes(unknown: Unknowns, length: int, p: int) -> list[AnyCode]:
    return [AnyCode(length, unknown.function("Dec", p)), AnyCode(length, None)]


def verifier_of_a_non_member(unknown: Unknowns, z: Sequence[Any]) -> protocol.Verifier:
    """Any V at all. z ∉ L means that V(z, w) = 0 for all w, which is assumed of each w that turns up."""
    relation = unknown.function("V", 1)

    def verifier(w: Any) -> Any:
        (answer,) = relation([*z, *w])
        unknown.assume(answer == 0)
        return answer

    return verifier


def every_learner(length: int) -> Iterator[Learner]:
    """All that Arthur can see of a learner: one of the 2^N words, or a fault. None reads the points."""
    hypotheses = [partial(_constant, as_bits(word)) for word in strings(length)]
    yield from map(giving, hypotheses)
    yield from (faulty(fault, hypotheses[0]) for fault in FAULTS if "last index" not in fault)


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


def require_sound(accepted: bool, setting: Setting) -> None:
    tally(runs=1, accepted=accepted)
    require(is_sound(accepted, setting.member), "Arthur accepts a non-member", expected=False, got=True)


LIES = "the codeword of `claimed`", "learns from the proof", "noise"


def hostile_learner(
    behaviour: str, claimed: int, setting: Setting, spell: Callable[[Bits], Function]
) -> Learner:
    """One of the `LIES` or `FAULTS`. `spell` makes a hypothesis of a word."""
    if behaviour == "learns from the proof":
        return sparse_learner
    if behaviour == "noise":
        return giving(
            spell(np.random.default_rng(claimed).integers(2, size=setting.code.length, dtype=np.uint8))
        )
    codeword = setting.code.encode(to_bits(claimed % (1 << setting.p), setting.p))
    return faulty(behaviour if behaviour in FAULTS else None, spell(codeword))


ATTACKS = {
    "instance": non_members(),
    "behaviour": st.sampled_from(LIES) | st.sampled_from(FAULTS),
    "claimed": st.integers(0, 15),
    "proof": st.text("01", max_size=8),
}
PLAIN_ATTACKS = [
    {"instance": NON_MEMBERS[place % 4], "behaviour": behaviour, "claimed": 15, "proof": "11"}
    for place, behaviour in enumerate([*LIES, *FAULTS])
]
