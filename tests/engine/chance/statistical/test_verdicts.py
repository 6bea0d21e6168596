"""Promises about chance under `statistical`, checked in this process."""

import math
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from chance_experiments import judged
from hypothesis import strategies as st
from in_process import checked, replayed
from scipy import stats

from lemmacheck import Distribution, Indistinguishable, Mean, Trials
from lemmacheck.engine.exceptions import MisusedClaim


def coin(rng):
    return rng.random() < 0.5


@pytest.mark.parametrize(
    "promise",
    [
        lambda off: Trials(lambda rng: rng.random() < 0.1 + off, at_most=0.1, runs=200),
        lambda off: Trials(lambda rng: rng.random() < 0.9 - off, at_least=0.9, catches=0.5),
        lambda off: Mean(lambda rng: rng.random() - off, at_least=0.5, within=(-1, 1), catches=0.2),
        lambda off: Distribution(lambda rng: rng.random() < 0.3 + off, equals={0: 0.7, 1: 0.3}, runs=200),
        lambda off: Indistinguishable(lambda rng: rng.random() < 0.5 + off, coin, runs=400),
    ],
)
def test_each_promise_holds_or_shrinks_and_replays(claim, promise):
    assert judged(promise(0))["verdict"] == "holds"

    @claim.statistical({"size": st.integers(1, 50)})
    def is_kept(size):
        return promise(0.5 if size >= 3 else 0)

    result = checked(claim)
    assert result["counterexample"]["input"] == {"size": 3}
    assert replayed(claim, result)["counterexample"] == result["counterexample"]


def hyperloglog(bias):
    def relative_estimate(rng):
        hashes, registers = rng.integers(1, 2**40, 2000), np.zeros(64)
        np.maximum.at(registers, rng.integers(64, size=2000), 40 - np.floor(np.log2(hashes)))
        return bias * 0.709 * 64**2 / np.sum(2**-registers) / 2000

    return relative_estimate


def pair_of_five(skipped):
    pairs = [pair for pair in combinations(range(5), 2) if pair != skipped]
    return Distribution(
        lambda rng: list(pairs[rng.integers(len(pairs))]),
        equals=dict.fromkeys(combinations(range(5), 2), Fraction(1, 10)),
        runs=400,
    )


def normal_up_to(limit):
    def draw(rng, size):
        values = rng.normal(size=size)
        return np.where(values > limit, rng.normal(size=size), values)

    return Distribution(draw, equals=stats.norm(), runs=100_000, batch=True)


def laplace(scale):
    def mechanism(count):
        return lambda rng, size: rng.laplace(count, scale, size)

    return Indistinguishable(mechanism(0), mechanism(1), epsilon=1, runs=60_000, batch=True)


def sparse_vector(query_noise, tells_value=False):
    def above_threshold(answers):
        def draw(rng):
            threshold, told = rng.laplace(scale=2), []
            for noisy in (answers + rng.laplace(scale=query_noise, size=len(answers))).tolist():
                if noisy >= threshold:
                    return (*told, noisy if tells_value else True)
                told.append(False)
            return tuple(told)

        return draw

    first, second = np.array([0, 0, 0, 1]), np.array([1, 1, 1, 0])
    return Indistinguishable(above_threshold(first), above_threshold(second), epsilon=1, runs=4000)


def two_bits(are_tied):
    return lambda rng: ("bits", bit := coin(rng), rng.random() / 2 + (bit if are_tied else coin(rng)) / 2)


@pytest.mark.parametrize(
    ("promise", "right", "wrong"),
    [
        (lambda it: Mean(hyperloglog(it), at_most=1.01, deviation=0.15, catches=1.05), 1, 1.05),
        (lambda it: Mean(hyperloglog(it), at_least=0.99, at_most=1.01, within=(0, 3), runs=1500), 1, 1.05),
        (pair_of_five, None, (3, 4)),
        (normal_up_to, math.inf, 3.2),
        (laplace, 1, 0.85),
        (sparse_vector, 4, 1e-9),
        (lambda it: Indistinguishable(two_bits(False), two_bits(it), runs=1000), False, True),
        (lambda it: Indistinguishable(lambda rng: rng.bytes(8), lambda rng: rng.bytes(it), runs=300), 8, 9),
        (lambda it: Distribution(lambda rng: rng.poisson(it), equals=stats.poisson(3), runs=4000), 3, 3.3),
    ],
)
def test_a_realistic_mistake_is_refuted_and_its_twin_holds(promise, right, wrong):
    assert judged(promise(right))["verdict"] == "holds"
    assert judged(promise(wrong))["verdict"] == "refuted"


def one_place_halved(place):
    return lambda rng, size: rng.random((size, 300)) / np.where(np.arange(300) == place, 2, 1)


@pytest.mark.parametrize(
    ("right", "wrong", "event"),
    [
        (
            lambda rng, size: rng.integers(2**62, size=size),
            lambda rng, size: (rng.random(size) * 2**62).astype(np.int64),
            "x mod",
        ),
        (
            lambda rng, size: rng.integers(3 * 10**9, size=size).tolist(),
            lambda rng, size: (3 * rng.integers(10**9, size=size)).tolist(),
            "x mod 3",
        ),
        (
            lambda rng, size: [int.from_bytes(rng.bytes(256)) for _ in range(size)],
            lambda rng, size: [int.from_bytes(rng.bytes(256)) >> 1 for _ in range(size)],
            "x.bit_length()",
        ),
        (
            lambda rng, size: [("z", it) for it in rng.random(size) * 1j],
            lambda rng, size: [("z", it) for it in rng.random(size) * 2j],
            "x",
        ),
        (one_place_halved(None), one_place_halved(100), "x[100]"),
        (one_place_halved(None), one_place_halved(299), "the last of x"),
    ],
)
def test_a_difference_in_one_part_of_the_outcomes_is_found(right, wrong, event):
    assert judged(Indistinguishable(right, right, runs=500, batch=True))["verdict"] == "holds"
    found = judged(Indistinguishable(right, wrong, runs=500, batch=True))["counterexample"]
    assert event in found["effect"]["event"]


@pytest.mark.parametrize("cards", [[0, 1], np.arange(2)])
def test_a_function_may_return_the_same_list_each_time(cards):
    def deal(rng):
        cards.sort()
        rng.shuffle(cards)
        return "cards", cards

    fair = {("cards", (0, 1)): 0.5, ("cards", (1, 0)): 0.5}
    assert judged(Distribution(deal, equals=fair, runs=3000))["verdict"] == "holds"
    fresh = Indistinguishable(deal, lambda rng: ("cards", rng.permutation(2)), runs=3000)
    assert judged(fresh)["verdict"] == "holds"


@pytest.mark.parametrize("kind", ["statistical", "exhaustive"])
def test_a_sampler_that_sometimes_returns_nothing_is_refuted(kind):
    promise = Distribution(lambda rng: None if coin(rng) else 1, equals={1: 1}, runs=100)
    assert "impossible" in judged(promise, kind)["counterexample"]["message"]


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda rng, size: rng.random(size, np.float32), stats.uniform()),
        (lambda rng, size: rng.beta(0.02, 0.02, size), stats.beta(0.02, 0.02)),
        (lambda rng, size: rng.gamma(0.005, size=size), stats.gamma(0.005)),
        (lambda rng, size: rng.normal(1e6, 1e-3, size), stats.norm(1e6, 1e-3)),
        (lambda rng, size: rng.pareto(0.5, size) + 1, stats.pareto(0.5)),
        (lambda rng, size: rng.integers(10**9, size=size), stats.randint(0, 10**9)),
        (lambda rng, size: rng.random(size) < 1e-4, stats.bernoulli(1e-4)),
        (lambda rng, size: np.full(size, 3), stats.binom(3, 1)),
        (lambda rng, size: rng.choice([0.5, 2.5], size), stats.rv_discrete(values=([0.5, 2.5], [0.5, 0.5]))),
    ],
)
def test_awkward_distributions_hold(draw, law):
    assert judged(Distribution(draw, equals=law, runs=100_000, batch=True))["verdict"] == "holds"


def once_in(runs, odd, usual=lambda rng: rng.random()):
    return lambda rng: odd if rng.integers(runs) == 0 else usual(rng)


@pytest.mark.parametrize(
    ("promise", "message"),
    [
        (Mean(once_in(50, 1.5), at_most=0.9, within=(0, 1), runs=1000), "out of range"),
        (Mean(once_in(50, math.inf), at_least=0, deviation=1, runs=1000), "out of range"),
        (Mean(once_in(50, 1e4), at_most=0.6, deviation=0.3, runs=1000), "deviation is too large"),
        (Mean(once_in(50, 1e-9, lambda rng: 0), at_most=0, within=(0, 1), runs=1000), "too high"),
        (Mean(once_in(50, math.nan), at_most=0.9, within=(0, 1), runs=1000), "NaN"),
        (Mean(once_in(50, math.nan), at_most=0.9, deviation=1, runs=1000), "NaN"),
        (Distribution(once_in(50, math.nan), equals=stats.uniform(), runs=1000), "NaN"),
        (Distribution(once_in(50, math.nan, coin), equals={0: 0.5, 1: 0.5}, runs=1000), "NaN"),
        (Indistinguishable(once_in(50, math.nan), once_in(50, math.nan), runs=1000), "NaN"),
        (Indistinguishable(once_in(50, (1, math.nan)), once_in(50, (1, math.nan)), runs=1000), "NaN"),
        (Distribution(once_in(50, 2, coin), equals={0: 0.5, 1: 0.5, 2: 0}, runs=1000), "impossible"),
        (Distribution(once_in(50, -0.001), equals=stats.uniform(), runs=1000), "impossible"),
        (Distribution(once_in(50, 0.5, coin), equals=stats.bernoulli(0.5), runs=1000), "impossible"),
        (Distribution(once_in(300, 12, lambda rng: rng.normal()), equals=stats.norm(), runs=1000), "follow"),
        (Trials(once_in(50, True, lambda rng: False), at_most=0, runs=1000), "too often"),
        (Trials(once_in(50, False, lambda rng: True), at_least=1, runs=1000), "too rarely"),
    ],
)
def test_a_few_odd_draws_refute(promise, message):
    assert message in judged(promise)["counterexample"]["message"]


@pytest.mark.parametrize(
    "promise",
    [
        Trials(coin, at_most=0.1, runs=3),
        Trials(coin, runs=1000),
        Mean(coin, at_most=0.1, within=(0, 1), runs=3),
        Mean(coin, at_most=1, within=(0, 1), runs=1000),
        Mean(coin, at_most=0, deviation=1, runs=20),
        Distribution(coin, equals={False: 0.5, True: 0.5}, runs=10),
        Distribution(lambda rng: rng.normal(), equals=stats.norm(), runs=10),
        Indistinguishable(coin, coin, runs=1),
        Indistinguishable(coin, coin, runs=30),
        Indistinguishable(coin, coin, epsilon=20, runs=1000),
        Indistinguishable(coin, coin, delta=1, runs=1000),
        Indistinguishable(lambda rng: object(), lambda rng: object(), runs=1000),
    ],
)
def test_a_pass_that_could_catch_nothing_is_inconclusive(promise):
    assert "too few" in judged(promise)["reason"]


async def waits(rng):
    return False


def yields(rng):
    yield False


def each_promise(draw, **terms):
    return {
        Trials: lambda: Trials(draw, at_most=0.5, runs=300, **terms),
        Mean: lambda: Mean(draw, at_most=0.5, within=(0, 1), runs=300, **terms),
        Distribution: lambda: Distribution(draw, equals={0: 0.5, 1: 0.5}, runs=300, **terms),
        Indistinguishable: lambda: Indistinguishable(draw, draw, runs=300, **terms),
    }


@pytest.mark.parametrize("kind", ["statistical", "exhaustive"])
@pytest.mark.parametrize(
    "promise",
    [
        *(
            it
            for draw in (lambda rng: None, waits, yields, lambda: 0, 5)
            for it in each_promise(draw).values()
        ),
        *(each_promise(lambda rng, it=it: it)[Trials] for it in (0.0, math.nan, 2, "", [False], np.zeros(1))),
        *(each_promise(lambda rng, it=it: it)[Mean] for it in ("0", 1j, [0])),
        *each_promise(lambda rng: {}).values(),
        *each_promise(lambda rng: False, batch=True).values(),
        *each_promise(lambda rng, size: False, batch=True).values(),
        *each_promise(lambda rng, size: np.zeros(size + 1, bool), batch=True).values(),
        *each_promise(lambda rng, size: (False for _ in range(size)), batch=True).values(),
        each_promise(lambda rng, size: np.zeros(size), batch=True)[Trials],
        each_promise(lambda rng, size: np.zeros((size, 2), bool), batch=True)[Trials],
        each_promise(lambda rng, size: np.zeros((size, 2)), batch=True)[Mean],
    ],
)
def test_an_outcome_of_the_wrong_type_is_a_misused_claim(promise, kind):
    with pytest.raises(MisusedClaim):
        judged(promise, kind)


@pytest.mark.parametrize("kind", ["statistical", "exhaustive", "search"])
def test_a_promise_that_is_not_returned_is_a_misused_claim(claim, kind):
    @getattr(claim, kind)([{}])
    def forgets():
        Trials(coin, at_most=0.1, runs=100)

    with pytest.raises(MisusedClaim, match="Trials"):
        checked(claim)


@pytest.mark.parametrize("no", [0, np.False_, np.int8(0), np.array(False)])
def test_zero_is_false(no):
    assert judged(Trials(lambda rng: no, at_most=0.1, runs=100))["verdict"] == "holds"


@pytest.mark.parametrize(
    ("name", "promise"),
    [
        ("at_most", lambda: Trials(coin, at_most=1.5, runs=9)),
        ("at_most", lambda: Trials(coin, at_most=math.nan, runs=9)),
        ("at_most", lambda: Trials(coin, at_most="0.1", runs=9)),
        ("at_least", lambda: Trials(coin, at_least=0.6, at_most=0.5, runs=9)),
        ("runs", lambda: Trials(coin, at_most=0.5)),
        ("runs", lambda: Trials(coin, at_most=0.5, runs=0)),
        ("runs", lambda: Trials(coin, at_most=0.5, runs=1e3)),
        ("catches", lambda: Trials(coin, at_most=0.5, runs=9, catches=0.6)),
        ("catches", lambda: Trials(coin, at_most=0.5, catches=0.4)),
        ("catches", lambda: Trials(coin, at_most=0.5, catches=1.1)),
        ("catches", lambda: Trials(coin, at_most=0.5, catches=0.5 + 1e-9)),
        ("catches", lambda: Mean(coin, at_most=0.5, deviation=1, catches=0.5 + 1e-9)),
        ("catches", lambda: Mean(coin, at_most=0.5, within=(0, 1), catches=2)),
        ("catches", lambda: Distribution(coin, equals={1: 1}, catches=0.1)),
        ("batch", lambda: Trials(coin, at_most=0.5, runs=9, batch=100)),
        ("at_most", lambda: Mean(coin, within=(0, 1), runs=9)),
        ("at_most", lambda: Mean(coin, at_most=-1, within=(0, 1), runs=9)),
        ("within", lambda: Mean(coin, at_most=0.5, runs=9)),
        ("within", lambda: Mean(coin, at_most=0.5, within=(1, 0), runs=9)),
        ("within", lambda: Mean(coin, at_most=0.5, within=1, runs=9)),
        ("within", lambda: Mean(coin, at_most=0.5, within=(0, math.inf), runs=9)),
        ("deviation", lambda: Mean(coin, at_most=0.5, deviation=-1, runs=9)),
        ("equals", lambda: Distribution(coin, runs=9)),
        ("equals", lambda: Distribution(coin, equals={0: 0.5, 1: 0.4}, runs=9)),
        ("equals", lambda: Distribution(coin, equals={0: -0.5, 1: 1.5}, runs=9)),
        ("equals", lambda: Distribution(coin, equals=[0.5, 0.5], runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.binom, runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.norm(0, -1), runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.norm([0, 1]), runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.Normal, runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.Normal(sigma=-1), runs=9)),
        ("equals", lambda: Distribution(coin, equals=stats.Normal(mu=[0, 1]), runs=9)),
        ("epsilon", lambda: Indistinguishable(coin, coin, epsilon=-1, runs=9)),
        ("delta", lambda: Indistinguishable(coin, coin, delta=2, runs=9)),
    ],
)
def test_a_senseless_parameter_is_refused_by_name(name, promise):
    with pytest.raises(MisusedClaim, match=name):
        judged(promise)


def test_a_counterexample_of_the_first_release_replays_under_todays_test(claim):
    claim.statistical()(lambda: Trials(lambda rng: rng.random() < 0.3, at_most=0.01, runs=200))
    stored = {
        "check": "<lambda>",
        "input": {},
        "seed": 2,
        "false_alarm": 1e-8,
        "message": "",
        "fault": "chance",
    }
    assert replayed(claim, {"counterexample": stored})["counterexample"]["effect"]["of"] == "rate"


@pytest.mark.parametrize("spread", ["within", "deviation"])
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(("offset", "half"), [(1e15, 0.5), (-3e14, 0.5), (10**18 + 1, Fraction(1, 2))])
def test_a_mean_far_from_zero_is_judged_as_near_it(offset, half, batch, spread):
    def promise(rate):
        def draw(rng, size=None):
            return offset + np.asarray(rng.random(size) < rate, np.int64)

        given = {spread: (offset, offset + 1) if spread == "within" else 0.5}
        return Mean(draw, at_least=offset + half, at_most=offset + half, runs=4000, batch=batch, **given)

    right = judged(promise(0.5))
    assert right["verdict"] == "holds"
    assert all(side["catches"] != side["promised"] for side in right["evidence"][0]["power"])
    assert "below that" in judged(promise(0.4))["counterexample"]["got"]


def test_a_large_integer_just_out_of_range_refutes():
    promise = Mean(lambda rng: 10**18 + 2, at_least=10**18, within=(10**18, 10**18 + 1), runs=99)
    assert judged(promise)["counterexample"]["got"] == 10**18 + 2


def uniform_below(size):
    return lambda rng, runs: rng.integers(size, size=runs)


HALF_OF_THEM = np.random.default_rng(0).permutation(1000).argsort() % 2 + np.arange(0, 2000, 2)


@pytest.mark.parametrize(
    ("law", "right", "wrong"),
    [
        (stats.randint(0, 10**4), uniform_below(10**4), lambda draws: draws // 2 * 2),
        (stats.randint(0, 10**12), uniform_below(10**12), lambda draws: draws // 3 * 3),
        (stats.randint(0, 10**12), uniform_below(10**12), lambda draws: draws & ~512),
        (stats.randint(0, 10**12), uniform_below(10**12), lambda draws: draws - (draws % 10 == 9)),
        (stats.randint(0, 2**62), uniform_below(2**62), lambda draws: draws.astype(float).astype(int)),
        (
            stats.randint(0, 20000),
            uniform_below(20000),
            lambda it: it - it % 2000 + HALF_OF_THEM[it % 2000 // 2],
        ),
        (stats.poisson(1e8), lambda rng, size: rng.poisson(1e8, size), lambda draws: draws | 1),
        (stats.geom(1e-5), lambda rng, size: rng.geometric(1e-5, size), lambda draws: draws | 1),
    ],
)
def test_a_sampler_that_skips_some_of_many_integers_is_refuted(law, right, wrong):
    assert judged(Distribution(right, equals=law, runs=5000, batch=True))["verdict"] == "holds"
    promise = Distribution(lambda rng, size: wrong(right(rng, size)), equals=law, runs=5000, batch=True)
    assert judged(promise)["verdict"] == "refuted"


def test_a_distribution_on_even_integers_alone_holds():
    law = stats.rv_discrete(values=(np.arange(0, 10**4, 20), np.full(500, 1 / 500)))
    promise = Distribution(
        lambda rng, size: 20 * rng.integers(500, size=size), equals=law, runs=5000, batch=True
    )
    assert judged(promise)["verdict"] == "holds"


@pytest.mark.parametrize(
    ("law", "draw"),
    [
        (lambda: stats.Normal(), lambda rng, size, off: rng.normal(off, 1, size)),
        (lambda: 2 * stats.Uniform(a=0, b=1) + 1, lambda rng, size, off: rng.uniform(1 + off, 3, size)),
        (
            lambda: stats.Mixture([stats.Normal(), stats.Normal(mu=3)]),
            lambda rng, size, off: rng.normal(3 * (rng.random(size) < 0.5 + off)),
        ),
        (lambda: stats.Binomial(n=10, p=0.3), lambda rng, size, off: rng.binomial(10, 0.3 + off, size)),
        (
            lambda: stats.make_distribution(stats.poisson)(mu=3),
            lambda rng, size, off: rng.poisson(3 + 3 * off, size),
        ),
    ],
)
def test_scipys_newer_classes_are_distributions(law, draw):
    for off, verdict in ((0, "holds"), (0.4, "refuted")):
        promise = Distribution(partial(draw, off=off), equals=law(), runs=2000, batch=True)
        assert judged(promise)["verdict"] == verdict
