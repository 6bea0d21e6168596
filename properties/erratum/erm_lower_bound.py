"""Fact 5.4 says Θ(log K/ε), but some classes need no more examples as they grow."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck import Claim, Trials, by_profile, observe, part, require
from lemmacheck.impl import erratum, pac
from lemmacheck.impl.bits import Points, to_rows
from lemmacheck.properties.generators.pac_trials import draw_by_choice, trials_with_power
from lemmacheck.spec import erratum as spec
from lemmacheck.spec.pac import DELTA, few_sample_failure, few_sample_size

erm = part(pac.erm)


claim = Claim(
    "erratum.erm-lower-bound",
    "On K singletons and zero, the ERM that prefers zero needs ⌈ln(1/δ)/ε⌉ examples for every K",
    source="Fact 5.4",
    lemmas=[spec.meets_erm_lower_bound, few_sample_size, few_sample_failure],
    roles=[erm],
)


def erm_fails(singletons: int, distribution: pac.Distribution, sample: Points, epsilon: Fraction) -> bool:
    """The target is the first singleton; by symmetry the others fare the same."""
    concepts = erratum.zero_and_singletons(singletons)
    return pac.error(erm(concepts, sample, concepts[1](sample)), concepts[1], distribution) > epsilon


def sizes_and_constants() -> Iterator[dict[str, Any]]:
    for singletons, constant in [(7, "1"), (31, "1/2"), (127, "1/3"), (511, "1/4")][: by_profile(2, 4, 4)]:
        for weights in ([51, 25, 24], [50, 1, 49], [1, 0, 99]):
            yield {"singletons": singletons, "constant": constant, "weights": weights}


@claim.exhaustive(sizes_and_constants, scope="every sample of 3 points, ε = 1/2")
def fewer_examples_than_the_bound_suffice(singletons: int, constant: str, weights: list[int]) -> Trials:
    epsilon = Fraction(1, 2)
    m = few_sample_size(epsilon, DELTA)
    points = to_rows([0, 1, singletons - 1], singletons.bit_length())
    distribution = pac.Distribution(points, np.array(weights))
    failure = few_sample_failure(Fraction(weights[0], sum(weights)), epsilon, m)
    require(failure <= DELTA, "the examples do not suffice", expected=DELTA, got=failure)
    below = not spec.meets_erm_lower_bound(m, singletons + 1, epsilon, Fraction(constant))
    require(below, "the printed bound is met with this constant", got=m)
    observe(largest_K=singletons)
    return Trials(
        lambda rng: erm_fails(singletons, distribution, draw_by_choice(distribution, m, rng), epsilon),
        at_least=failure,
        at_most=failure,
    )


@claim.statistical(
    lambda: [
        {"singletons": singletons}
        for singletons in by_profile(quick=[16], ci=[16, 128], deep=[16, 128, 1024])
    ],
    scope="ε = 1/10, δ = 1/100, mass just above ε on the target and the rest spread evenly",
)
def examples_do_not_grow_with_the_class(singletons: int) -> Trials:
    epsilon, delta = Fraction(1, 10), Fraction(1, 100)
    m = few_sample_size(epsilon, delta)
    weights = np.array([singletons] + [9] * (singletons - 1))
    distribution = pac.Distribution(to_rows(range(singletons), singletons.bit_length()), weights)
    observe(examples=m, concepts=singletons + 1)
    return trials_with_power(
        lambda rng: erm_fails(singletons, distribution, distribution.draw(m, rng), epsilon), delta
    )
