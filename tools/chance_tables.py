"""Prints the tables of docs/methods/chance-methods.md: level, power and sharpness, all by simulation."""

import math
import sys
from bisect import bisect_left
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import chance_experiments as it

LEVEL = 1e-9
RATIOS = (1, 1.1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 3, 4, 5)


def least(is_enough):
    sizes = np.unique(np.geomspace(5, 1e7, 700).astype(int))
    first = next(place for place in range(0, len(sizes), 30) if is_enough(sizes[place]))
    return int(sizes[bisect_left(sizes, True, max(first - 30, 0), first, key=is_enough)])


def binomial(promised, true):
    return least(lambda n: stats.binom.sf(stats.binom.isf(LEVEL, n, promised), n, true) >= 0.99)


def student(effect):
    return least(lambda n: stats.nct.sf(stats.t.isf(LEVEL, n - 1), n - 1, effect * math.sqrt(n)) >= 0.99)


def chi_square(promised, true, samples=1):
    base = promised if samples == 1 else promised + true
    effect, freedom = np.sum((true - promised) ** 2 / base), len(true) - 1
    return least(lambda n: stats.ncx2.sf(stats.chi2.isf(LEVEL, freedom), freedom, n * effect) >= 0.99)


def kolmogorov_smirnov(draw, samples=1):
    def distance(rng, n):
        values = np.sort(draw(rng, n))
        if samples == 1:
            return np.abs(stats.norm.cdf(values) - np.arange(1, n + 1) / n).max()
        return np.abs(np.searchsorted(np.sort(rng.normal(size=n)), values) - np.arange(n)).max() / n

    def is_enough(n):
        rng, needed = np.random.default_rng(0), stats.kstwobign.isf(LEVEL) * math.sqrt(samples / n)
        return catches(lambda _: distance(rng, n) >= needed)

    return least(is_enough)


def catches(is_refuted, repeats=300):
    misses = 0
    for seed in range(repeats):
        misses += not is_refuted(seed)
        if misses > repeats / 100:
            return False
    return True


def uneven(size, by):
    return np.full(size, 1 / size), (1 + by * (-1) ** np.arange(size)) / size


def one_more(size, by):
    weights = np.array([1 + by] + [1] * (size - 1))
    return np.full(size, 1 / size), weights / weights.sum()


def contests():
    """What is wrong, the classical test with its draws, and the promise for a number of runs."""
    for promised, true in ((0.01, 0.02), (1 / 3, 0.5)):
        name = f"a rate of {true}, promised {promised:.2g}"
        yield name, "binomial", binomial(promised, true), promise(it.trials, it.coin(true), at_most=promised)
    near = it.normal(1.01, 0.1)
    for name, draw, effect, terms in (
        ("a mean 0.1σ off, range ±10σ", near, 0.1, {"within": (0, 2)}),
        ("the same, range −10σ to 10,000σ", near, 0.1, {"within": (0, 1000)}),
        ("the same, range ±40σ", near, 0.1, {"within": (-3, 5)}),
        ("the same, range ±100σ", near, 0.1, {"within": (-9, 11)}),
        ("the same, deviation given", near, 0.1, {"deviation": 0.1}),
        ("a mean 0.5σ off, deviation given", it.normal(1.05, 0.1), 0.5, {"deviation": 0.1}),
        ("a mean 0.5σ off, range ±10σ", it.normal(1.05, 0.1), 0.5, {"within": (0, 2)}),
        ("a mean 0.1σ off, two values", it.two_values(0, 2, 1.1), 0.1, {"within": (0, 2)}),
    ):
        yield name, "t", student(effect), promise(it.mean, draw, at_most=1, **terms)
    for name, (promised, true) in (
        ("2 outcomes, each 10% off", uneven(2, 0.1)),
        ("24 outcomes, each 10% off", uneven(24, 0.1)),
        ("1,000 outcomes, each 20% off", uneven(1000, 0.2)),
        ("1 outcome of 10 is 30% off", one_more(10, 0.3)),
    ):
        yield name, "χ²", chi_square(promised, true), promise(it.fit, it.die(true), equals=promised)
        classical = chi_square(promised, true, samples=2)
        yield f"{name}, two samples", "χ²", classical, promise(it.pair, it.die(true), second=it.die(promised))
    for name, draw in (("a normal moved by 0.1σ", it.normal(0.1)), ("a normal 20% wider", it.normal(0, 1.2))):
        yield name, "KS", kolmogorov_smirnov(draw), promise(it.fit, draw, equals=stats.norm())
        classical = kolmogorov_smirnov(draw, samples=2)
        yield f"{name}, two samples", "KS", classical, promise(it.pair, draw, second=it.normal(0))


def promise(make, draw, **terms):
    return lambda runs: make(draw, runs=runs, **terms)


def ratio_needed(classical, promise_of):
    for ratio in RATIOS:
        promised = promise_of(round(ratio * classical))
        if catches(lambda seed, promised=promised: it.outcome(promised, LEVEL, seed)[0]):
            return f"{ratio}×"
    return f"over {RATIOS[-1]}×"


def main():
    print("| kept with nothing to spare | refuted at level 0.1, of 2,000 |\n|---|---|")
    for name, kept in it.KEPT.items():
        print(f"| {name} | {it.share_refuted(kept, 0.1, 2000):.2%} |", flush=True)
    print("\n| wrong by just what a pass states | refuted at level 1e-9, of 2,000 |\n|---|---|")
    for name in it.STATED:
        print(f"| {name} | {it.share_caught_as_stated(name, LEVEL, 2000):.2%} |", flush=True)
    print("\n| fault | classical test | its draws | ours |\n|---|---|---|---|")
    for name, test, classical, promise_of in contests():
        print(f"| {name} | {test} | {classical:,} | {ratio_needed(classical, promise_of)} |", flush=True)


if __name__ == "__main__":
    main()
