"""The Arthur–Merlin protocol of Lemma 7.2, and its simulation without Merlin (Prop 7.4)."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from lemmacheck.spec.language import String, Verifier

Hypothesis: TypeAlias = Callable[[String, int], int]  # at the point (z′, i)
# From the examples (z, i) and their labels. None stands for a learner that raises or runs out of time.
Learner: TypeAlias = Callable[[String, Sequence[int], String], Hypothesis | None]

COMPLETENESS = Fraction(2, 3)  # Def 5.5 and 5.7


def merlins_sample(z: String, width: int, indices: Sequence[int], proof: String) -> list[tuple[String, int]]:
    """Lemma 7.2, steps 1 to 3: example j is the point (z, i_j), with Merlin's bit j as its label.

    >>> merlins_sample(z=(1,), width=3, indices=[6, 1], proof=(0, 1))
    [((1, 1, 1, 0), 0), ((1, 0, 0, 1), 1)]
    >>> merlins_sample(z=(1,), width=3, indices=[6, 1], proof=(0,))
    Traceback (most recent call last):
    ValueError: zip() argument 2 is shorter than argument 1
    """
    return [((*z, *map(int, f"{i:0{width}b}")), label) for i, label in zip(indices, proof, strict=True)]


def arthur_accepts(verifier: Callable[[String], bool], decoded: String | None) -> bool:
    """Lemma 7.2, steps 5 and 6: the answer is V(z, Dec(y)), and no if there is no word y or no message.

    >>> [arthur_accepts(lambda w: w != (0, 0), decoded) for decoded in [(0, 1), (0, 0), None]]
    [True, False, False]
    """
    return decoded is not None and verifier(decoded)


def arthur(
    z: String,
    verifier: Verifier,
    decode: Callable[[String], String | None],
    learner: Learner,
    length: int,
    indices: Sequence[int],
    proof: String,
) -> bool:
    """Lemma 7.2, steps 3 to 6, on the indices that he drew and the labels that Merlin gave them.

    Here the hypothesis gives each index its label, the decoder drops the second bit, and V(z, w) is w = z.

    >>> def answer(proof, learner=lambda z, indices, labels: lambda prefix, i: labels[indices.index(i)]):
    ...     return arthur((1,), lambda z, w: w == z, lambda y: y[:1], learner, 2, [1, 0], proof)
    >>> answer((0, 1)), answer((1, 0)), answer((2, 1)), answer((0, 1), learner=lambda *sample: None)
    (True, False, False, False)
    """
    hypothesis = learner(z, indices, proof)
    if hypothesis is None:
        return False
    word = tuple(hypothesis(z, i) for i in range(length))
    return all(bit in (0, 1) for bit in word) and arthur_accepts(lambda w: verifier(z, w), decode(word))


def leaves_a_decodable_word(epsilon: Fraction, radius: int, length: int) -> bool:
    """Lemma 7.2: errors on N points come in steps of 1/N, so an error below (t + 1)/N is t bits at most.

    >>> [leaves_a_decodable_word(Fraction(k, 1280), radius=23, length=128) for k in (239, 240, 241)]
    [True, False, False]
    >>> leaves_a_decodable_word(Fraction(5, 16), radius=2, length=8)
    True
    >>> [leaves_a_decodable_word(Fraction(k, 80), radius=0, length=8) for k in (0, 9, 10)]
    [True, True, False]
    >>> [leaves_a_decodable_word(Fraction(2**70 + k, 2**73), 2**70, length=2**73) for k in (0, 1)]
    [True, False]
    """
    return epsilon * length < radius + 1


def is_sound(accepted: bool, member: bool) -> bool:
    """Def 5.7, perfect soundness: only a member is ever accepted.

    >>> is_sound(accepted=True, member=True), is_sound(accepted=True, member=False)
    (True, False)
    >>> is_sound(accepted=False, member=True), is_sound(accepted=False, member=False)
    (True, True)
    """
    return member or not accepted


def miss_allowed(draws: int = 1) -> Fraction:
    """Def 5.5 and 5.7, completeness: the chance that so many independent draws all miss a member.

    >>> miss_allowed(), miss_allowed(draws=13)
    (Fraction(1, 3), Fraction(1, 1594323))
    >>> miss_allowed(draws=0), miss_allowed(draws=2000) == Fraction(1, 3**2000)
    (Fraction(1, 1), True)
    """
    return (1 - COMPLETENESS) ** draws


class Cost(NamedTuple):
    proof_bits: int
    learner_runs: int
    hypothesis_queries: int
    decodings: int
    verifier_calls: int


def arthurs_cost(samples: int, length: int) -> Cost:
    """Lemma 7.2: a bit of proof for each example, one run of the learner, and one of each step after it.

    >>> arthurs_cost(samples=6, length=128)
    Cost(proof_bits=6, learner_runs=1, hypothesis_queries=128, decodings=1, verifier_calls=1)
    >>> tuple(arthurs_cost(0, 1)), tuple(arthurs_cost(70_001, 2**25))
    ((0, 1, 1, 1, 1), (70001, 1, 33554432, 1, 1))
    """
    return Cost(proof_bits=samples, learner_runs=1, hypothesis_queries=length, decodings=1, verifier_calls=1)


def simulation_runs(samples: int) -> int:
    """Prop 7.4: the decider runs Arthur once for each proof of m bits.

    >>> simulation_runs(samples=6)
    64
    >>> simulation_runs(samples=0), simulation_runs(samples=70)
    (1, 1180591620717411303424)
    """
    return 1 << samples
