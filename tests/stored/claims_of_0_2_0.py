"""The claims behind 0.2.0.json, with every kind of counterexample. Under MENDED=1 the code is right."""

import os
from decimal import Decimal
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lemmacheck import Claim, Distribution, Indistinguishable, Mean, Trials, count, expect, require

BUG = int(not os.environ.get("MENDED"))
# Release 0.2.0 gave a check lists. Since then it gets what was drawn, and with EXACT=1 it insists on that.
EXACT = bool(os.environ.get("EXACT"))
SLACK = int(os.environ.get("SLACK", "0"))
NUMBERS = {"x": st.integers(0, 100)}


def double(x):
    return 2 * x + BUG * (x >= 7)


@Claim("assertion", "an assert fails").search(NUMBERS)
def asserts(x):
    assert double(x) == 2 * x


@Claim("wrong_value", "expect fails").search(NUMBERS)
def expects(x):
    expect("double", got=double(x), expected=2 * x)


@Claim("requirement", "require fails").search(NUMBERS)
def requires(x):
    require(double(x) % 2 == 0, "it is odd", got=double(x))


@Claim("false", "the check returns False").exhaustive([{"x": x} for x in range(10)])
def returns(x):
    return double(x) == 2 * x


@Claim("count", "a limit is passed").search(NUMBERS)
def counts(x):
    count("steps", double(x), at_most=2 * x)


@Claim("raised", "the code raises").search(NUMBERS)
def raises(x):
    return 1 // (1 - double(x) % 2) == 1


@Claim("crash", "the process ends").exhaustive([{"x": x} for x in range(10)])
def exits(x):
    if double(x) % 2:
        os._exit(3)


@Claim("proof", "z3 finds a model").proof()
def proves(unknown):
    x = unknown.integer("x")
    return double(x) == 2 * x


@Claim("chance.rate", "it fails too often").statistical()
def rate():
    return Trials(lambda rng: rng.random() < 0.01 + BUG / 2, at_most=0.1, runs=500)


@Claim("chance.mean", "its mean is too high").statistical()
def mean():
    return Mean(lambda rng: rng.random() ** (1 - BUG * 0.8), at_most=0.55, within=(0, 1), runs=2000)


@Claim("chance.distribution", "a die is loaded").statistical()
def distribution():
    fair = dict.fromkeys(range(3), Fraction(1, 3))
    return Distribution(lambda rng: int(rng.integers(3 - BUG)), equals=fair, runs=2000)


@Claim("chance.event", "two coins differ").statistical()
def event():
    def coin(heads):
        return lambda rng: rng.random() < heads

    return Indistinguishable(coin(0.5), coin(0.5 + BUG * 0.4), runs=2000)


@Claim("chance.exact", "a coin is computed to be unfair").exhaustive()
def exact():
    return Trials(lambda rng: rng.integers(4) <= 1 + BUG, at_most=0.5)


TAGGED = {"b": b"\0", "f": Fraction(1, 3), "d": Decimal("1.5"), "s": {(1, 2)}, "k": {1: float("inf")}}


@Claim("tagged", "values that JSON lacks").exhaustive([{"value": TAGGED}])
def tagged(value):
    return value == TAGGED and not BUG


@Claim("drawn.tuples", "drawn as tuples").search({"edges": st.lists(st.tuples(*[st.integers(0, 9)] * 2))})
def drawn_tuples(edges):
    assert not EXACT or (type(edges) is list and all(type(edge) is tuple for edge in edges))
    return not (BUG and len(edges) > 1)


@Claim("drawn.array", "drawn as an array").search({"pixels": arrays(np.uint8, (2, 2))})
def drawn_array(pixels):
    assert not EXACT or (pixels.dtype, pixels.shape) == (np.uint8, (2, 2))
    return not (BUG and np.max(pixels) > 3)


@Claim("listed.tuple", "listed as a tuple").exhaustive([{"pair": (1, 2)}, {"pair": (3, np.int8(4))}])
def listed_tuple(pair):
    assert not EXACT or (type(pair) is tuple and (pair[0] == 1 or type(pair[1]) is np.int8))
    return not (BUG and pair[0] == 3)


@Claim("holds", "a limit is kept").search(NUMBERS, examples=[{"x": 1000}])
def holds(x):
    count("steps", x, at_most=x + SLACK)
