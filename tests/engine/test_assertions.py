"""`expect`, `require`, `premise`, `count` and the other calls that a check makes."""

import math
from collections import Counter, OrderedDict
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from in_process import checked

from lemmacheck import count, expect, observe, premise, require, tally
from lemmacheck.engine.exceptions import MisusedClaim


async def never_awaited():
    return False


@pytest.mark.parametrize("taker", [lambda it: require(it, "fault"), premise])
@pytest.mark.parametrize(
    "make",
    [
        lambda: (False for _ in "a"),
        never_awaited,
        lambda: [False, False],
        lambda: np.zeros(2),
        lambda: math.nan,
        lambda: all,
        lambda: "no",
    ],
)
def test_only_a_truth_value_is_one(claim, taker, make):
    value = make()
    claim.exhaustive()(lambda: taker(value))
    with pytest.raises(MisusedClaim, match="takes True or False"):
        checked(claim)
    if make is never_awaited:
        value.close()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: count("steps", math.nan, at_most=1),
        lambda: count("steps", 1, at_most=math.nan),
        lambda: count("steps", None, at_most=1),
        lambda: count("steps", np.zeros(2), at_most=1),
        lambda: expect("value", got=1, expected=2, tolerance=math.nan),
        lambda: expect("value", got=1, expected=2, tolerance=math.inf),
    ],
)
def test_a_bound_is_a_number_even_if_the_code_swallows_the_complaint(claim, misuse):
    @claim.exhaustive()
    def swallows():
        with suppress(BaseException):
            misuse()

    with pytest.raises(MisusedClaim, match="number"):
        checked(claim)


def test_counts_and_figures_reach_the_evidence(claim):
    @claim.exhaustive([{"x": x} for x in (2, 5, 3)])
    def counted(x):
        count("steps", x, at_most=6)
        observe(size=x)
        tally(total=x)

    own, resources = checked(claim)["evidence"]
    assert own["observed"] == {"size": 5, "total": 10}
    assert (resources["kind"], resources["counted"]) == ("count", {"steps": {"used": 5, "limit": 6}})


@pytest.mark.parametrize("limit", [{"at_most": 2}, {"exactly": 2}, {"exactly": 4}])
def test_a_count_past_its_limit_refutes(claim, limit):
    claim.exhaustive()(lambda: count("steps", 3, **limit))
    assert checked(claim)["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("got", "expected", "tolerance", "are_equal"),
    [
        ({"a": np.arange(3)}, {"a": np.arange(3)}, 0, True),
        ({"a": [np.arange(3)]}, {"a": [[0, 1, 3]]}, 0, False),
        ({"a": 1}, {"a": 1, "b": 1}, 0, False),
        (OrderedDict(a=np.ones(2)), OrderedDict(a=np.ones(2)), 0, True),
        (OrderedDict(a=1, b=1), OrderedDict(b=1, a=1), 0, False),
        (Counter(a=0.1 + 0.2, b=0), Counter(a=0.3), 1e-9, True),
        (Decimal(10**20 + 5000), 10**20, 1, False),
        ([np.ones(1)], [1], 0, False),
        (np.ones(3), 1, 0, False),
        (np.ones((1, 3)), np.ones(3), 1, False),
        ([np.ones(2)], [1], 0, False),
        (np.array([math.nan, 1]), [math.nan, 1], 0, True),
        ({1: [0.1 + 0.2]}, {1: [Fraction(3, 10)]}, 1e-9, True),
        ([1, 2.1], [1, 2], 0.05, False),
        (math.nan, 0, 1e9, False),
        (math.inf, math.inf, 1, True),
        (np.uint8([0]), np.uint8([255]), 2, False),
    ],
)
def test_expect_compares_items(claim, got, expected, tolerance, are_equal):
    claim.exhaustive()(lambda: expect("value", got=got, expected=expected, tolerance=tolerance))
    assert checked(claim)["verdict"] == ("holds" if are_equal else "refuted")


@pytest.mark.parametrize(
    ("used", "limit", "stored"),
    [
        (0.4, 0.45, (0.4, 0.45)),
        (3, math.inf, (3, None)),
        (Fraction(-1, 2), np.float32(2), (-0.5, 2)),
        (1, 2**5000, (1, None)),
    ],
    ids=range(4),
)
def test_count_takes_any_real_number(claim, used, limit, stored):
    claim.exhaustive()(lambda: count("regret", used, at_most=limit))
    assert tuple(checked(claim)["evidence"][1]["counted"]["regret"].values()) == stored
