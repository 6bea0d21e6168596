"""Each test of chance keeps its level and reaches its stated power. tools/chance_tables.py does more."""

import math

import chance_experiments as it
import numpy as np
import pytest
from scipy import stats
from scipy.special import kl_div

from lemmacheck import Mean, Trials
from lemmacheck.engine.chance.refutations import BrokenPromise
from lemmacheck.engine.chance.statistical.deviance import deviance_refutes
from lemmacheck.engine.chance.statistical.mean_bounds import CLIP, CURVE, BettingTest, Moments
from lemmacheck.engine.chance.statistical.rates import RateTest
from lemmacheck.engine.chance.statistical.two_samples import distance_from_promise, log_chance_of_imbalance


@pytest.mark.parametrize("name", it.KEPT)
def test_false_alarms_at_the_boundary_stay_within_the_level(name):
    repeats = 60
    assert it.share_refuted(it.KEPT[name], 0.1, repeats) * repeats <= stats.binom.isf(0.01, repeats, 0.1)


@pytest.mark.parametrize("name", it.STATED)
def test_the_stated_power_is_reached(name):
    repeats = 40
    assert it.share_caught_as_stated(name, 1e-9, repeats) * repeats >= stats.binom.ppf(0.001, repeats, 0.99)


def chance_of_refuting(promise, rate, level):
    """Exactly, by following every count through the test's own looks."""
    test, alive, refuted = RateTest(promise, level), np.ones(1), 0
    for start, size in test.pieces():
        alive = np.convolve(alive, stats.binom.pmf(range(size + 1), size, rate))
        test.done = start + size
        for test.failures in np.flatnonzero(alive).tolist():
            try:
                if test.look():
                    alive[test.failures] = 0
            except BrokenPromise:
                refuted, alive[test.failures] = refuted + alive[test.failures], 0
    assert not alive.any()
    return refuted


@pytest.mark.parametrize(("least", "most"), [(0, 1e-6), (0, 0.01), (0, 0.9), (0.5, 1), (1 / 3, 1 / 3)])
def test_exact_level_and_power_of_trials_at_a_real_level(least, most):
    promise = Trials(bool, at_least=least, at_most=most, runs=300)
    for side in RateTest(promise, 1e-9).power():
        assert 0 < chance_of_refuting(promise, side["promised"], 1e-9) <= 1e-9
        assert 0.99 - 1e-9 <= chance_of_refuting(promise, side["catches"], 1e-9) < 0.9901


@pytest.mark.parametrize("catches", [0.05, 0.3, (0.05, 0.12)])
def test_the_runs_worked_out_catch_what_was_asked(catches):
    below, above = catches if isinstance(catches, tuple) else (catches, catches)
    high, low = RateTest(Trials(bool, at_least=0.1, at_most=0.1, catches=catches), 1e-9).power()
    assert below > 0.1 or below <= low["catches"]
    assert above < 0.1 or 0.95 * above < high["catches"] <= above


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("runs", [1, 2, 17, 1000, 10**7, 10**12])
def test_pieces_cover_the_runs_in_no_more_looks_than_are_paid_for(runs, batch):
    mean = Mean(bool, at_most=0, deviation=1, catches=11 / math.sqrt(runs) * 2, batch=batch)
    for test in (
        RateTest(Trials(bool, at_most=0.1, runs=runs, batch=batch), 1e-9),
        it.plan_test(mean, 1e-9),
    ):
        starts, sizes = zip(*test.pieces(), strict=True)
        assert [*starts, test.runs] == [0, *np.cumsum(sizes)]
        assert min(sizes) > 0 and len(sizes) <= 200


def test_the_inequality_behind_the_clipped_sum():
    u = np.linspace(-5, 5, 200_001)
    assert np.all(np.exp(np.clip(u, -CLIP, CLIP)) <= 1 + u + CURVE * u**2)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("draw", [it.normal(0.1, 0.1), it.two_values(-1, 50, 2), it.two_values(-1, 1, 0.9)])
def test_wealth_from_sums_is_no_more_than_wealth_from_draws(draw, sign):
    gains = draw(np.random.default_rng(0), 300)
    values, side = sign * gains, BettingTest(sign, 0, 1e-9, room_ahead=50, room_behind=1)
    side.plan(300)
    true = np.logaddexp.reduce(np.log1p(np.outer(side.stakes, gains)).sum(axis=1)) - np.log(len(side.stakes))
    side.seen = Moments.of(values, values.min(), values.max())
    bound = side.log_wealth(sign, gains.mean(), 1)
    assert -math.inf < bound <= true


def test_the_bound_on_the_deviance_of_a_large_poisson_count():
    mean, counts = 10_000.3, np.arange(5000, 15_000)
    scores = kl_div(counts - np.clip(counts - mean, -1, 1), mean)
    for tilt in (0.1, 0.5, 0.94):
        assert np.sum(np.exp(stats.poisson.logpmf(counts, mean) + tilt * scores)) <= (1 - tilt) ** -0.5


def test_exact_level_of_the_deviance():
    shares, runs = np.array([0.02, 0.38, 0.6]), 30
    tallies = np.array([(a, b, runs - a - b) for a in range(runs + 1) for b in range(runs + 1 - a)])
    refuted = tallies[[deviance_refutes(tally, shares, 1e-6) for tally in tallies]]
    assert 1e-10 < stats.multinomial.pmf(refuted, runs, shares).sum() <= 1e-6


@pytest.mark.parametrize(
    ("ratio", "delta", "q"), [(1, 0, 0.5), (math.e, 0, 0.05), (2, 0.1, 0.2), (1, 0.2, 0)]
)
def test_exact_level_of_one_event(ratio, delta, q):
    runs, needed, counts = 40, 9, np.arange(41)
    distances = [[distance_from_promise(a / runs, b / runs, ratio, delta) for b in counts] for a in counts]
    chances = np.outer(stats.binom.pmf(counts, runs, ratio * q + delta), stats.binom.pmf(counts, runs, q))
    assert 0 < chances[runs * np.array(distances) >= needed].sum() <= (1 + needed) * math.exp(-needed)


def test_exact_level_of_the_imbalance():
    law = stats.hypergeom(200, 60, 100)
    for first in range(31, 61):
        counts = np.array([[first, 100 - first], [60 - first, 40 + first]])
        assert math.log(2 * law.sf(first - 1)) <= log_chance_of_imbalance(counts, [100])


@pytest.mark.parametrize(
    ("promise", "classical"),
    [
        (lambda runs: it.trials(it.coin(0.02), at_most=0.01, runs=runs), 9554),
        (lambda runs: it.mean(it.normal(1.01, 0.1), at_most=1, within=(0, 1000), runs=runs), 6998),
        (lambda runs: it.mean(it.normal(1.05, 0.1), at_most=1, deviation=0.1, runs=runs), 298),
        (lambda runs: it.fit(it.die([0.0012, 0.0008] * 500), [0.001] * 1000, runs), 10_821),
        (lambda runs: it.pair(it.coin(0.55), it.coin(0.5), runs), 14_470),
    ],
)
def test_twice_the_draws_of_the_classical_test_are_enough(promise, classical):
    assert it.share_refuted(promise(2 * classical), 1e-9, 12) == 1
