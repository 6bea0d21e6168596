"""Experiments with known distributions, on which the tests of chance are themselves tested."""

import json
import math

import numpy as np
from in_process import checked
from scipy import stats

from lemmacheck import Claim, Distribution, Indistinguishable, Mean, Trials
from lemmacheck.engine.chance.statistical import plan_test
from lemmacheck.engine.exceptions import Refutation


def judged(promise, kind="statistical"):
    claim = Claim("test.claim", "a statement")
    getattr(claim, kind)()(promise if callable(promise) else lambda: promise)
    return json.loads(json.dumps(checked(claim), allow_nan=False))


def outcome(promise, level, seed):
    """Whether it is refuted, and the test as it ended."""
    test = plan_test(promise, level)
    try:
        test.run(seed, lambda work, pieces: (work(it) for it in pieces))
    except Refutation:
        return True, test
    return False, test


def share_refuted(promise, level, repeats):
    return sum(outcome(promise, level, seed)[0] for seed in range(repeats)) / repeats


def stated_power(promise, level):
    """The value that a pass says it would have caught, on the first side of the promise."""
    refuted, test = outcome(promise, level, 0)
    assert not refuted
    return test.power()[0]["catches"]


def coin(rate):
    return lambda rng, size: rng.random(size) < rate


def two_values(low, high, mean):
    return lambda rng, size: np.where(rng.random(size) < (mean - low) / (high - low), high, low)


def normal(mean, deviation=1):
    return lambda rng, size: rng.normal(mean, deviation, size)


def laplace(mean, scale=1):
    return lambda rng, size: rng.laplace(mean, scale, size)


def die(shares):
    return lambda rng, size: rng.choice(len(shares), size, p=shares)


def skewed(mean, rate=0.01):
    """Its deviation is 1, nearly all of it from a rare jump: upward, or downward if `rate` is near 1."""
    return lambda rng, size: mean + ((rng.random(size) < rate) - rate) / math.sqrt(rate * (1 - rate))


def trials(draw, **terms):
    return Trials(draw, batch=True, **terms)


def mean(draw, **terms):
    return Mean(draw, batch=True, **terms)


def fit(draw, equals, runs):
    equals = dict(enumerate(equals)) if isinstance(equals, list | np.ndarray) else equals
    return Distribution(draw, equals=equals, runs=runs, batch=True)


def pair(first, second, runs, **terms):
    return Indistinguishable(first, second, runs=runs, batch=True, **terms)


def zipf(size):
    weights = 1 / np.arange(1, size + 1) ** 2
    return weights / weights.sum()


def lognormal(rng, size):
    return rng.lognormal(0, 1, size)


def noisy_pair(first):
    return lambda rng, size: rng.laplace([first, first], 2, (size, 2))


LOGNORMAL_MEAN, LOGNORMAL_DEVIATION = math.exp(0.5), math.sqrt(math.e * (math.e - 1))

# Each promise is kept, with nothing to spare.
KEPT = {
    "`Trials`, at most 0.02": trials(coin(0.02), at_most=0.02, runs=300),
    "`Trials`, exactly 0.999": trials(coin(0.999), at_least=0.999, at_most=0.999, runs=5000),
    "`Mean`, a fair coin": mean(coin(0.5), at_least=0.5, at_most=0.5, within=(0, 1), runs=200),
    "`Mean`, a rare loss": mean(two_values(0, 1, 0.99), at_most=0.99, within=(0, 1), runs=1000),
    "`Mean`, a rare gain": mean(two_values(0, 100, 1), at_most=1, within=(0, 100), catches=2),
    "`Mean`, deviation, a rare loss": mean(skewed(0, 0.99), at_most=0, deviation=1, runs=100),
    "`Mean`, deviation, lognormal": mean(
        lognormal, at_least=LOGNORMAL_MEAN, at_most=LOGNORMAL_MEAN, deviation=LOGNORMAL_DEVIATION, runs=300
    ),
    "`Distribution`, a coin of 0.01": fit(die([0.99, 0.01]), [0.99, 0.01], 500),
    "`Distribution`, Zipf on 50": fit(die(zipf(50)), zipf(50), 200),
    "`Distribution`, 200 draws of 1,000": fit(die([0.001] * 1000), [0.001] * 1000, 200),
    "`Distribution`, Cauchy": fit(lambda rng, size: rng.standard_cauchy(size), stats.cauchy(), 200),
    "`Distribution`, Poisson": fit(lambda rng, size: rng.poisson(0.5, size), stats.poisson(0.5), 200),
    "`Indistinguishable`, Zipf on 50": pair(die(zipf(50)), die(zipf(50)), 200),
    "`Indistinguishable`, Laplace, ε = 1": pair(laplace(0), laplace(1), 250, epsilon=1),
    "`Indistinguishable`, pairs, ε = 1": pair(noisy_pair(0), noisy_pair(1), 250, epsilon=1),
    "`Indistinguishable`, δ = 0.1": pair(coin(0.1), coin(0), 250, delta=0.1),
}


def _tilted(shares, gap):
    return [shares[0] + gap, *(it - gap / (len(shares) - 1) for it in shares[1:])]


def _shifted_by_gap(gap):
    return normal(2 * stats.norm.ppf(0.5 + gap / 2))


# Each is a promise that takes the function, the right function, and one that is wrong by what is stated.
STATED = {
    "`Trials`, 0.01, 100 runs": (lambda draw: trials(draw, at_most=0.01, runs=100), coin(0), coin),
    "`Trials`, 1e-12, 1 run": (lambda draw: trials(draw, at_most=1e-12, runs=1), coin(0), coin),
    "`Trials`, at least 0.9, catches 0.8": (
        lambda draw: trials(draw, at_least=0.9, catches=0.8),
        coin(1),
        coin,
    ),
    "`Mean`, 300 runs, two values": (
        lambda draw: mean(draw, at_most=1, within=(0, 10), runs=300),
        coin(1),
        lambda value: two_values(0, 10, value),
    ),
    "`Mean`, catches, a rare gain": (
        lambda draw: mean(draw, at_most=1, within=(0, 100), catches=2),
        coin(1),
        lambda value: two_values(1, 100, value),
    ),
    "`Mean`, deviation, a rare gain": (
        lambda draw: mean(draw, at_most=0, deviation=1, catches=0.2),
        normal(0),
        lambda value: skewed(value, 0.02),
    ),
    "`Mean`, deviation, 500 runs": (
        lambda draw: mean(draw, at_most=0, deviation=1, runs=500),
        normal(0),
        lambda value: skewed(value, 0.9),
    ),
    "`Distribution`, a coin": (
        lambda draw: fit(draw, [0.5, 0.5], 500),
        die([0.5, 0.5]),
        lambda gap: die(_tilted([0.5, 0.5], gap)),
    ),
    "`Distribution`, normal": (lambda draw: fit(draw, stats.norm(), 1000), normal(0), _shifted_by_gap),
    "`Indistinguishable`, coins": (
        lambda draw: pair(coin(0.4), draw, 1000),
        coin(0.4),
        lambda gap: coin(0.4 + gap),
    ),
    "`Indistinguishable`, ε = 1": (
        lambda draw: pair(coin(0.2), draw, 5000, epsilon=1),
        coin(0.2),
        lambda gap: coin(0.2 * math.e + gap),
    ),
}


def share_caught_as_stated(name, level, repeats):
    promise, right, wrong_by = STATED[name]
    return share_refuted(promise(wrong_by(stated_power(promise(right), level))), level, repeats)
