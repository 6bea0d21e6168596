"""Trials of a PAC learner (Def 5.1), on the distributions that are hardest for it."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, log
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Trials, by_profile, expect, observe, part
from lemmacheck.impl import pac
from lemmacheck.impl.bits import Bits, Function, Points

erm = part(pac.erm)
sample_size = part(pac.sample_size)

EPSILONS = st.sampled_from(["1/4", "1/10", "1/2"])
DELTAS = st.sampled_from(["1/1000", "1/3", "1/1000000"])


def just_above(epsilon: Fraction) -> Fraction:
    """The mass that is hardest to learn: missing it is a failure, and it is as easy to miss as can be."""
    return epsilon * Fraction(101, 100)


def distribution_with_mass(points: Points, marked: Bits, mass: Fraction) -> pac.Distribution:
    """So much mass spread evenly over the marked points, and the rest evenly over the others."""
    inside = int(np.count_nonzero(marked))
    weights = (
        mass.numerator * max(1, len(points) - inside),
        (mass.denominator - mass.numerator) * max(1, inside),
    )
    return pac.Distribution(points, np.where(marked, *weights))


def draw_by_choice(distribution: pac.Distribution, samples: int, rng: np.random.Generator) -> Points:
    """`distribution.draw` by `rng.choice`, which leaves an exhaustive check one branch for each point."""
    weights = distribution.weights.tolist()
    masses: Any = [Fraction(weight, sum(weights)) for weight in weights]
    return distribution.points[rng.choice(len(masses), samples, p=masses)]


def runs_to_refute(delta: Fraction) -> int:
    """The fewest runs that refute a failure rate of δ, if all of them fail."""
    return ceil(-28 / log(delta))


def trials_with_power(fails: Callable[[np.random.Generator], bool], delta: Fraction | float) -> Trials:
    """Trials of a failure rate ≤ δ, with runs enough under `ci` to catch a rate of max(1.5 δ, 0.05)."""
    factor, least = by_profile(quick=(2.4, 0.33), ci=(1.5, 0.05), deep=(1.3, 0.03))
    return Trials(fails, at_most=delta, catches=max(factor * delta, least))


def expect_sample_size(samples: int, hypotheses: int, epsilon: Fraction, delta: Fraction) -> None:
    """The built-in sample size for so many hypotheses equals `samples`, which is the lemma's."""
    expect("sample size", got=sample_size(hypotheses, epsilon, delta), expected=samples)


def learning_trials(
    learner: pac.Learner,
    target: Function,
    distribution: pac.Distribution,
    samples: int,
    epsilon: Fraction,
    delta: Fraction,
) -> Trials:
    """Def 5.1, on so many examples. A trial fails if the error is above ε."""
    observe(most_examples=samples)

    def errs(rng: np.random.Generator) -> bool:
        points = distribution.draw(samples, rng)
        return pac.error(learner(points, target(points)), target, distribution) > epsilon

    return trials_with_power(errs, delta)
