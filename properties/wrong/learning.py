"""Mistakes in learning by queries. Most start from the adaptive method, which is quick and right."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias
from unittest.mock import patch

import numpy as np
from numpy.random import Generator

from lemmacheck import mistake
from lemmacheck.impl import adaptive, km
from lemmacheck.impl.adaptive.queries import Junta, OverBudget, random_points
from lemmacheck.impl.bits import Function
from lemmacheck.impl.km import Columns, Learned
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.km.adaptive import adaptive_learn, fresh_points, passes
from lemmacheck.properties.km.entry_points import public_learn, public_search
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.km.query_learners import fourier_learner, heavy_coefficients
from lemmacheck.theory import learning

Sets: TypeAlias = list[Columns]

wrong_search = mistake(heavy_coefficients, caught_by="km.heavy-coefficients")
wrong_learner = mistake(fourier_learner, caught_by="km.learns")


def _terms(f: Function, inputs: int, epsilon: float, delta: float, rng: Generator) -> dict[Columns, float]:
    return adaptive.learn(f, inputs, epsilon, delta, rng).hypothesis.coefficients


def _sizes(f: Function, inputs: int, rng: Generator) -> dict[Columns, float]:
    return {s: abs(c) for s, c in _terms(f, inputs, 0.01, 1e-9, rng).items()}


def _sampled(f: Function, inputs: int, sets: Sets, count: int, rng: Generator) -> dict[Columns, float]:
    points = random_points(rng, count, inputs)
    return {s: 1 - 2 * float(np.mean(f(points) ^ points[:, list(s)].sum(axis=1) % 2)) for s in sets}


@wrong_search
def strictly_above(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Keeps a coefficient only if it is strictly above θ."""
    return [s for s, size in _sizes(f, inputs, rng).items() if size > theta]


@wrong_search
def cut_at_half(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Cuts noisy estimates at θ/2, with no room for their error."""
    estimates = _sampled(f, inputs, list(_sizes(f, inputs, rng)), 20_000, rng)
    return [s for s, value in estimates.items() if abs(value) >= theta / 2]


@wrong_search
def few_samples(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Takes ln(1/δ)/θ² samples, without the constant that Hoeffding's bound needs."""
    count = math.ceil(math.log(1 / delta) / theta**2)
    estimates = _sampled(f, inputs, list(_sizes(f, inputs, rng)), count, rng)
    return [s for s, value in estimates.items() if abs(value) >= 0.75 * theta]


@wrong_search
def without_the_empty_set(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Takes the empty set for "nothing found"."""
    return [s for s in adaptive.heavy_coefficients(f, inputs, theta, delta, rng) if s]


@wrong_search
def weight_against_theta(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Compares a bucket's weight with θ/2 and not with θ²/2."""
    return km.heavy_coefficients(f, inputs, math.sqrt(theta), delta, rng)


@wrong_search
def beam_of_32(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Keeps no more than 32 sets."""
    return adaptive.heavy_coefficients(f, inputs, theta, delta, rng)[:32]


@wrong_search
def sets_in_one_word(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Holds a set in a 64-bit mask, so that later columns wrap round."""
    return [frozenset(i % 64 for i in s) for s in adaptive.heavy_coefficients(f, inputs, theta, delta, rng)]


@wrong_search
def nothing_once_in_twenty(f: Function, inputs: int, theta: float, delta: float, rng: Generator) -> Sets:
    """Finds nothing in one run of twenty, whatever δ is."""
    return [] if rng.random() < 0.05 else adaptive.heavy_coefficients(f, inputs, theta, delta, rng)


@wrong_learner
def constant_once_in_twenty(
    f: Function, inputs: int, norm: float, epsilon: float, delta: float, rng: Generator
) -> Function:
    """Gives up in one run of twenty, whatever δ is."""
    return Expansion({} if rng.random() < 0.05 else _terms(f, inputs, epsilon, delta, rng))


@wrong_learner
def low_degree(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Assumes that a small norm means a low degree, and keeps sets of up to 8 columns."""
    return Expansion({s: c for s, c in _terms(f, inputs, epsilon, *chance).items() if len(s) <= 8})


@wrong_learner
def signs_lost(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Takes each coefficient as the square root of its bucket's weight."""
    return Expansion({s: abs(c) for s, c in _terms(f, inputs, epsilon, *chance).items()})


@wrong_learner
def sizes_lost(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Lets the sets vote with their signs alone."""
    return Expansion({s: float(np.sign(c)) for s, c in _terms(f, inputs, epsilon, *chance).items()})


@wrong_learner
def threshold_without_norm(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Keeps coefficients from ε/2, and not from ε/(2L)."""
    return Expansion({s: c for s, c in _terms(f, inputs, epsilon, *chance).items() if abs(c) >= epsilon / 2})


@wrong_learner
def fixed_accuracy(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Keeps coefficients from 0.01, whatever ε is."""
    return Expansion({s: c for s, c in _terms(f, inputs, epsilon, *chance).items() if abs(c) >= 0.01})


@wrong_learner
def fixed_sample(
    f: Function, inputs: int, norm: float, epsilon: float, delta: float, rng: Generator
) -> Function:
    """Estimates the coefficients from 100 points, whatever ε and δ are."""
    return Expansion(_sampled(f, inputs, list(_terms(f, inputs, epsilon, delta, rng)), 100, rng))


@wrong_learner
def first_64_columns(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Packs a point into one word before it evaluates its hypothesis."""
    hypothesis = Expansion(_terms(f, inputs, epsilon, *chance))
    return lambda points: hypothesis(points * (np.arange(inputs) < 64))


@wrong_learner
def keeps_the_oracle(f: Function, *parameters: Any) -> Function:
    """Puts off its queries until the hypothesis is evaluated."""
    return lambda points: f(points)


@mistake(fourier_learner, caught_by="km.learns-trees")
def one_term_a_leaf(f: Function, inputs: int, norm: float, epsilon: float, *chance: Any) -> Function:
    """Takes the norm for a bound on the number of terms."""
    terms = sorted(_terms(f, inputs, epsilon, *chance).items(), key=lambda term: -abs(term[1]))
    return Expansion(dict(terms[: math.ceil(norm)]))


@mistake(learn, caught_by="km.learns-trees")
def capped_samples(
    f: Function, inputs: int, norm: float, epsilon: float, delta: float, rng: Generator
) -> Learned:
    """Quietly stops at a million samples, which learn well enough but are not the theorem's."""
    samples = Samples.drawn(inputs, min(km.sample_size(inputs, norm, epsilon, delta), 10**6), rng)
    return km.run(f, samples, km.theta_for(Fraction(norm), Fraction(epsilon)))


@mistake(fresh_points, caught_by="km.adaptive")
def whole_delta_each_time(epsilon: float, delta: float, attempt: int, rate: float) -> int:
    """Gives every attempt the first one's share of δ."""
    return adaptive.fresh_points(epsilon, delta, 1, rate)


@mistake(passes, caught_by="km.adaptive")
def forgives_one_mistake(junta: Junta, hypothesis: Function, samples: int, rate: float) -> bool:
    """Allows one mistake more than the bound does."""
    return adaptive.passes(junta, hypothesis, samples, rate + 1 / samples)


@mistake(adaptive_learn, caught_by="km.adaptive")
def last_points_uncounted(*arguments: Any) -> Learned:
    """Leaves the points of the last test out of its count of queries."""
    learned = adaptive.learn(*arguments)
    return replace(learned, queries=learned.queries - learned.samples)


@mistake(adaptive_learn, caught_by="km.adaptive")
def best_effort(*arguments: Any) -> Learned:
    """Gives a constant when its budget runs out."""
    try:
        return adaptive.learn(*arguments)
    except OverBudget:
        return Learned(Expansion({}), 0, 0)


@mistake(public_learn, caught_by="km.sample-size")
def theta_without_the_norm(f: Function, inputs: int, **options: Any) -> Learned:
    """Draws the theorem's m samples, but searches them with θ = ε/2."""
    run = km.run

    def run_coarsely(f: Function, samples: Samples, theta: Fraction, *more: Any) -> Learned:
        return run(f, samples, Fraction(options["epsilon"]) / 2, *more)

    with patch.object(km, "run", run_coarsely):
        return learning.learn(f, inputs, **options)


@mistake(public_learn, caught_by="km.learns")
def norm_halved_on_the_way(f: Function, inputs: int, norm: float, **options: Any) -> Learned:
    """Hands on half the norm, so that θ = ε/L."""
    return learning.learn(f, inputs, norm=max(1, norm / 2), **options)


@mistake(public_learn, caught_by="km.sample-size")
def default_delta(f: Function, inputs: int, delta: float, **options: Any) -> Learned:
    """Forgets to hand on δ, so that m is that of the default."""
    return learning.learn(f, inputs, **options)


@mistake(public_learn, caught_by="km.adaptive")
def every_attempt_is_the_first(f: Function, inputs: int, **options: Any) -> Learned:
    """Does not count its attempts, which drops the union bound over them."""
    right = adaptive.fresh_points
    with patch.object(adaptive, "fresh_points", lambda e, d, attempt, rate=0: right(e, d, 1, rate)):
        return learning.learn(f, inputs, **options)


@mistake(public_search, caught_by="km.adaptive")
def whole_delta_for_each_step(f: Function, inputs: int, theta: float, delta: float = 0.01) -> Sets:
    """Gives each of its three steps all of δ."""
    return learning.heavy_coefficients(f, inputs, theta, delta=min(3 * delta, 0.99))


@mistake(public_search, caught_by="km.heavy-coefficients")
def theta_a_tenth_larger(f: Function, inputs: int, theta: float, **options: Any) -> Sets:
    """Searches with a θ that is a tenth too large, which the slack in m nearly always hides."""
    return learning.heavy_coefficients(f, inputs, min(1, 1.1 * theta), **options)
