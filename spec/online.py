"""Online learning in the mistake-bound model (§9.2)."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil
from typing import TypeAlias

from lemmacheck.spec.language import String
from lemmacheck.spec.pac import Concept, ln

Example: TypeAlias = tuple[String, int]


def within_one_mistake(mistakes: int, verifier_calls: int, p: int) -> bool:
    """Claim 9.4: Cert_z costs at most one mistake, and at most 2^p calls of the verifier in all."""
    return mistakes <= 1 and verifier_calls <= 2**p


def within_sparsity(mistakes: int, ones: int) -> bool:
    """Claim 9.5: a function with s ones costs at most s mistakes. Cor 9.6 is the case s = N."""
    return mistakes <= ones


def steps_allowed(n: int, index_bits: int) -> int:
    """Cor 9.6: a round takes O((n + l) log N) steps, namely 4(n + l)l: enough for two binary searches."""
    return 4 * (n + index_bits) * index_bits


def running_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 9.7: on ⌈max(4M, 16 ln(2/δ))/ε⌉ examples the learner meets a hypothesis of error ≤ ε/2."""
    return ceil(max(Fraction(4 * mistake_bound), 16 * ln(2 / delta)) / epsilon)


def picking_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """Fact 9.7: ⌈32 ln(2(M + 1)/δ)/ε⌉ more examples then tell it from those of error > ε."""
    return ceil(32 * ln(2 * (mistake_bound + 1) / delta) / epsilon)


def survival_samples(mistake_bound: int, epsilon: Fraction, delta: Fraction) -> int:
    """For Thm 4: none of M hypotheses of error > ε is right ⌈ln(M/δ)/ε⌉ times running."""
    return ceil(ln(mistake_bound / delta) / epsilon)


def lifetimes(hypotheses: Sequence[Concept], examples: Iterable[Example]) -> list[int]:
    """How many examples each hypothesis gets right, for a learner that takes the next one after a mistake."""
    lives = [0]
    for x, label in examples:
        if hypotheses[len(lives) - 1](x) == label:
            lives[-1] += 1
        else:
            lives.append(0)
    return lives


def best_hypothesis(hypotheses: Sequence[Concept], run: list[Example], held_out: list[Example]) -> Concept:
    """Fact 9.7: of the hypotheses met on the run, the first that errs least on the examples held out."""
    met = hypotheses[: len(lifetimes(hypotheses, run))]
    return min(met, key=lambda h: sum(h(x) != label for x, label in held_out))


def first_survivor(hypotheses: Sequence[Concept], examples: list[Example], k: int) -> Concept:
    """For Thm 4: the first hypothesis that is right k times running, or else the last one met."""
    lives = lifetimes(hypotheses, examples)
    return hypotheses[next((j for j, life in enumerate(lives) if life >= k), len(lives) - 1)]
