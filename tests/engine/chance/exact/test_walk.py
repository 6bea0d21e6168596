"""Promises about chance under `exhaustive`: the walk gives exact fractions, or says why it cannot."""

import bisect
import copy
import cProfile
import math
import numbers
import os
import random
import time
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import count, permutations

import numpy as np
import pytest
from chance_experiments import judged
from scipy import stats

from lemmacheck import Distribution, Indistinguishable, Mean, Trials, case_rng, tally
from lemmacheck.engine.chance.exact import judging, walk
from lemmacheck.engine.chance.exact.floats import FloatReader
from lemmacheck.engine.chance.outcomes import as_value


def walked(promise):
    return judged(promise, "exhaustive")


def shuffled_list(rng):
    rng.shuffle(items := ["a", "b", "b"])
    return items


def shuffled_columns(rng):
    rng.shuffle(items := np.arange(6).reshape(2, 3), axis=1)
    return items


def shuffled_with_a_mask(rng):
    rng.shuffle(items := np.ma.array([1, 2, 3], mask=[0, 1, 0]))
    return items


def shuffled_masked_rows(rng):
    rng.shuffle(items := np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]]))
    return items


def shuffled_records(rng):
    rng.shuffle(items := np.array([(1, 2), (3, 4)], "i,i"))
    return items


def thirds(rng):
    return "low" if (u := rng.random()) < 1 / 3 else "high" if np.float64(0.75) <= u else "middle"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(-1, 2, endpoint=True),
        lambda rng: rng.integers([0, 5], [2, 8], dtype=np.uint8),
        lambda rng: rng.integers(2, size=(2, 1), dtype=bool),
        lambda rng: rng.integers(3, size=0),
        lambda rng: rng.choice(4, 2, replace=False),
        lambda rng: rng.choice(["a", "b", "c"], p=[0.1, 0, 0.9]),
        lambda rng: rng.choice(3, 2, replace=False, p=[0.1, 0.3, 0.6]),
        lambda rng: rng.choice([[1, 2], [3, 4]], size=(1, 2), axis=1),
        lambda rng: rng.permutation(3),
        lambda rng: rng.permutation([[1, 2], [3, 4]]),
        lambda rng: np.sum(rng.random(3) < [0.2, 0.5, 1]),
        lambda rng: rng.random() < np.array([0.2, 0.5]),
        lambda rng: np.random.default_rng(rng).integers(2),
        lambda rng: np.searchsorted([0.1, 0.4], rng.random()),
        lambda rng: np.searchsorted([0.1, 0.4], rng.random(), side="right"),
        shuffled_list,
        shuffled_columns,
        shuffled_with_a_mask,
        shuffled_masked_rows,
        shuffled_records,
        thirds,
        lambda rng: isinstance(u := rng.random(), float) and u < 0.3,
        lambda rng: np.isscalar(u := rng.random()) and isinstance(u, numbers.Real) and u > 0.7,
        lambda rng: bisect.bisect_left([Fraction(1, 3), Decimal("0.5")], rng.random()),
        lambda rng: np.searchsorted(np.cumsum([0.1] * 10), rng.random()),
    ],
)
def test_the_walk_agrees_with_numpy(draw):
    def typed(rng):
        return str(type(outcome := draw(rng))), str(getattr(outcome, "dtype", "")), as_value(outcome)

    whole, rng = walk.OutcomeWalk(typed, FloatReader()), np.random.default_rng(0)
    whole.advance(10_000)
    shares, seen = whole.shares(), Counter(typed(rng) for _ in range(1000))
    assert sum(shares.values()) == 1 and seen.keys() == shares.keys()
    assert all(abs(seen[it] - 1000 * share) <= 4 * math.sqrt(1000 * share) for it, share in shares.items())


def shuffle(is_biased):
    def draw(rng):
        items = [0, 1, 2]
        for place in range(3):
            other = rng.integers(0 if is_biased else place, 3)
            items[place], items[other] = items[other], items[place]
        return items

    return draw


def response(truth):
    return Indistinguishable(lambda rng: rng.random() < truth, lambda rng: rng.random() > truth, epsilon=1)


def one_in(size):
    return lambda rng: rng.integers(size) == 0


@pytest.mark.parametrize(
    ("promise", "right", "wrong", "shown"),
    [
        (lambda it: Trials(lambda rng: rng.integers(it) % 2 == 0, at_most=0.5), 4096, 4097, "2049/4097"),
        (
            lambda it: Distribution(shuffle(it), equals=dict.fromkeys(permutations(range(3)), 1 / 6)),
            False,
            True,
            "/27",
        ),
        (lambda it: Indistinguishable(shuffle(it), lambda rng: rng.permutation(3)), False, True, "5/9"),
        (lambda it: Indistinguishable(one_in(2), one_in(3), delta=it), 1 / 6, 0.166, "1/2 under"),
        (response, math.e / (1 + math.e), 0.7311, "7311/10000"),
        (lambda it: Mean(lambda rng: 0.1 * rng.integers(it), at_least=0.15), 4, 3, "exactly 1/10"),
        (lambda it: Mean(one_in(2), at_most=1, deviation=it), 0.5, 0.49, "exactly 1/4"),
        (
            lambda it: Trials(lambda rng, size: rng.random(size) < it, at_most=0.1, batch=True),
            0.1,
            0.2,
            "1/5",
        ),
        (
            lambda it: Distribution(lambda rng: sum(rng.random(3) < it), equals=stats.binom(3, 0.3)),
            0.3,
            0.5,
            "1/8",
        ),
        (lambda it: Trials(one_in(3), at_most=it), 1 / 3, 0.3333333333, "exactly 1/3"),
        (lambda it: Trials(one_in(3), at_least=it), 1 - 2 / 3, Fraction(10**30 + 1, 3 * 10**30), "1/3"),
        (lambda it: Trials(one_in(10), at_least=it), 0.1, 0.1000001, "exactly 1/10"),
        (
            lambda it: Trials(lambda rng: all(rng.random() < 0.7 for _ in range(9)), at_least=it, at_most=it),
            0.7**9,
            0.04,
            "/",
        ),
    ],
)
def test_the_right_twin_holds_and_the_wrong_one_shows_its_fraction(promise, right, wrong, shown):
    result = walked(promise(right))
    assert result["verdict"] == "holds" and "false_alarm" not in result["evidence"][0]
    assert shown in walked(promise(wrong))["counterexample"]["got"]


def test_a_miss_that_rounding_may_explain_is_inconclusive():
    promise = Trials(lambda rng: rng.random() < 1 / math.pi, at_most=1 / math.pi - 1e-11)
    assert "rounding" in walked(promise)["reason"]


def test_an_outcome_that_only_the_greatest_float_gives_refutes():
    cdf, tenths = np.cumsum([0.1] * 10), dict.fromkeys(range(10), 0.1)
    for side, verdict in (("left", "holds"), ("right", "refuted")):
        promise = Distribution(lambda rng, side=side: np.searchsorted(cdf, rng.random(), side), equals=tenths)
        assert walked(promise)["verdict"] == verdict


@pytest.mark.parametrize("epsilon", range(12, 36, 3))
def test_the_rounding_of_a_probability_near_one_never_refutes(epsilon):
    truth, lie = math.exp(epsilon) / (1 + math.exp(epsilon)), 1 / (1 + math.exp(epsilon))
    answers = [lambda rng, bit=bit: bit == (rng.random() < truth) for bit in (0, 1)]
    choices = [lambda rng, bit=bit: rng.choice([bit, 1 - bit], p=[truth, 1 - truth]) for bit in (0, 1)]
    for promise in (
        Indistinguishable(*answers, epsilon=epsilon),
        Indistinguishable(*choices, epsilon=epsilon),
        Trials(answers[0], at_least=lie, at_most=lie),
        Mean(answers[0], at_least=lie, at_most=lie),
        Distribution(answers[0], equals={False: truth, True: lie}),
    ):
        assert walked(promise)["verdict"] != "refuted"
    if epsilon <= 30:
        assert walked(Indistinguishable(*answers, epsilon=epsilon - 1))["verdict"] == "refuted"


def test_a_large_float_is_not_taken_for_a_simple_fraction():
    mean = 1e9 + math.pi / 2
    promise = Mean(lambda rng: 1e9 + math.pi * rng.integers(2), at_least=mean, at_most=mean)
    assert walked(promise)["verdict"] == "holds"


UNSEEDED = np.random.default_rng()


@pytest.mark.parametrize(
    ("set_up", "verdict"),
    [
        (lambda: np.random.default_rng().random(), "inconclusive"),
        (lambda: np.random.RandomState().random(), "inconclusive"),
        (lambda: random.Random().random(), "inconclusive"),
        (lambda: random.random(), "inconclusive"),
        (lambda: np.random.random(), "inconclusive"),
        (lambda: os.urandom(1), "inconclusive"),
        (lambda: UNSEEDED.random(), "inconclusive"),
        (lambda: np.random.default_rng(1).random(), "holds"),
        (lambda: np.random.RandomState(1).random() + np.random.RandomState(2).random(), "holds"),
        (lambda: random.Random(1).random(), "holds"),
        (lambda: random.seed(1) or random.random(), "holds"),
        (lambda: np.random.seed(1) or np.random.random(), "holds"),
        (lambda: case_rng().random(), "holds"),
        (lambda: stats.binom(3, 0.5), "holds"),
    ],
)
def test_chance_before_the_promise_needs_a_seed(set_up, verdict):
    def check():
        set_up()
        return Trials(one_in(2), at_most=0.5)

    assert walked(check)["verdict"] == verdict


def test_a_promise_that_any_code_keeps_is_inconclusive():
    assert "any code" in walked(Trials(one_in(2)))["reason"]


def die_by_rejection(rng):
    while (face := rng.integers(4)) == 0:
        pass
    return face


def never_ends(rng):
    while rng.integers(2) < 2:
        pass


@pytest.mark.parametrize(
    ("promise", "verdict"),
    [
        (Trials(lambda rng: die_by_rejection(rng) == 1, at_most=0.34), "holds"),
        (Trials(lambda rng: die_by_rejection(rng) == 1, at_most=0.33), "refuted"),
        (Trials(lambda rng: die_by_rejection(rng) == 1, at_most=Fraction(1, 3)), "inconclusive"),
        (Distribution(die_by_rejection, equals={1: 0.34, 2: 0.33, 3: 0.33}), "refuted"),
        (Distribution(die_by_rejection, equals={1: 1 / 3, 2: 1 / 3, 3: 1 / 3}), "inconclusive"),
        (Mean(die_by_rejection, at_most=2.1, within=(1, 3)), "holds"),
        (Mean(die_by_rejection, at_most=2.1), "inconclusive"),
        (Mean(die_by_rejection, at_most=2.1, within=(1, 3), deviation=0.82), "holds"),
        (Mean(die_by_rejection, at_most=2.1, within=(1, 3), deviation=0.81), "refuted"),
        (Mean(die_by_rejection, at_most=2.1, within=(-math.inf, 3), deviation=0.82), "inconclusive"),
        (Indistinguishable(die_by_rejection, lambda rng: rng.integers(1, 4), delta=1e-6), "holds"),
        (Indistinguishable(die_by_rejection, lambda rng: rng.integers(1, 4)), "inconclusive"),
        (Trials(lambda rng: rng.integers(2**62) > 2**61, at_most=0.1), "inconclusive"),
        (Trials(lambda rng: rng.integers(2, size=64).sum() > 32, at_most=0.1), "inconclusive"),
        (Trials(never_ends, at_most=0.1), "inconclusive"),
    ],
)
def test_a_walk_that_cannot_end_is_sound(monkeypatch, promise, verdict):
    monkeypatch.setattr(judging, "_STAGES", (500, 3000))
    assert walked(promise)["verdict"] == verdict


OWN, OWN_RANDOM, CALLS = np.random.default_rng(0), random.Random(0), count()


@cache
def made_late():
    return np.random.default_rng(0)


def hides_the_refusal(rng):
    with suppress(BaseException):
        return rng.normal() > 9
    return False


@pytest.mark.parametrize(
    ("fails", "reason"),
    [
        (lambda rng: rng.normal() > 9, "rng.normal"),
        (hides_the_refusal, "rng.normal"),
        (lambda rng: rng.spawn(1)[0].random() > 1, "rng.spawn"),
        (lambda rng: rng.bit_generator.random_raw() == 0, "rng.bit_generator"),
        (lambda rng: copy.deepcopy(rng).random() > 1, "copies rng"),
        (lambda rng: 2 * rng.random() > 2, "rng.random()"),
        (lambda rng: math.log(rng.random()) > 0, "rng.random()"),
        (lambda rng: np.log(rng.random(2))[0] > 0, "rng.random()"),
        (lambda rng: rng.random() < rng.random(), "rng.random()"),
        (lambda rng: type(u := rng.random()) is float and u > 0.999, "does not repeat"),
        (lambda rng: (u := rng.random(1)).dtype == float and 0.2 < u[0] < 0.22, "does not repeat"),
        (lambda rng: next(CALLS) % 20 == 19, "does not repeat"),
        (lambda rng: time.perf_counter_ns() // 1000 % 2 == 0, "does not repeat"),
        (lambda rng: np.random.random() > 1, "numpy's global"),
        (lambda rng: random.random() > 1, "`random`"),
        (lambda rng: OWN_RANDOM.random() > 1, "`random`"),
        (lambda rng: random.Random().random() > 1, "`random`"),
        (lambda rng: OWN.random() > 1, "other than rng"),
        (lambda rng: made_late().random() > 1, "other than rng"),
        (lambda rng: np.random.Generator.normal(rng) > 9, "other than rng"),
        (lambda rng: np.random.default_rng().random() > 1, "default_rng()"),
        (lambda rng: os.urandom(9) == b"", "os.urandom"),
    ],
)
def test_other_chance_is_inconclusive_and_named(fails, reason):
    assert reason in walked(Trials(fails, at_most=0.5))["reason"]


def test_chance_that_an_import_takes_is_not_the_codes(tmp_path, monkeypatch):
    (tmp_path / "takes_a_key.py").write_text("import uuid\nKEY = uuid.uuid4()\n")
    monkeypatch.syspath_prepend(tmp_path)
    promise = Trials(lambda rng: bool(__import__("takes_a_key")) and rng.integers(2) == 0, at_most=0.5)
    assert walked(promise)["verdict"] == "holds"


def test_an_error_on_one_path_refutes():
    result = walked(Trials(lambda rng: 1 // int(rng.integers(50) - 37) > 5, at_most=0.5))
    assert result["counterexample"]["got"] == "ZeroDivisionError"


def test_a_profiler_outlives_the_walk():
    with cProfile.Profile():
        assert walked(Trials(one_in(3), at_most=0.5))["verdict"] == "holds"


def test_each_path_is_tallied_once():
    result = walked(Trials(lambda rng: tally(runs=1) or rng.integers(6) == 0, at_most=0.5))
    assert result["evidence"][0]["observed"] == {"runs": 6}
