"""The Arthur–Merlin protocol of Lemma 7.2, and its simulation without Merlin (Prop 7.4)."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmacheck.spec.language import String

COMPLETENESS = Fraction(2, 3)  # Def 5.5 and 5.7


def merlins_sample(z: String, width: int, indices: Sequence[int], proof: String) -> list[tuple[String, int]]:
    """Lemma 7.2, steps 1 to 3: example j is the point (z, i_j), with Merlin's bit j as its label."""
    return [((*z, *map(int, f"{i:0{width}b}")), label) for i, label in zip(indices, proof, strict=True)]


def arthur_accepts(verifier: Callable[[String], bool], decoded: String | None) -> bool:
    """Lemma 7.2, steps 5 and 6: the answer is V(z, Dec(y)), and no if there is no word y or no message."""
    return decoded is not None and verifier(decoded)


def leaves_a_decodable_word(epsilon: Fraction, radius: int, length: int) -> bool:
    """Lemma 7.2: errors on N points come in steps of 1/N, so an error below (t + 1)/N is t bits at most."""
    return epsilon < Fraction(radius + 1, length)


def is_sound(accepted: bool, member: bool) -> bool:
    """Def 5.7, perfect soundness: only a member is ever accepted."""
    return member or not accepted


class Cost(NamedTuple):
    proof_bits: int
    learner_runs: int
    hypothesis_queries: int
    decodings: int
    verifier_calls: int


def arthurs_cost(samples: int, length: int) -> Cost:
    """Lemma 7.2: a bit of proof for each example, one run of the learner, and one of each step after it."""
    return Cost(proof_bits=samples, learner_runs=1, hypothesis_queries=length, decodings=1, verifier_calls=1)


def simulation_runs(samples: int) -> int:
    """Prop 7.4: the decider runs Arthur once for each proof of m bits."""
    return 1 << samples
