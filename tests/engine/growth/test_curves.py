"""The ratio test, on costs that are given by a formula."""

from math import log2

import pytest

from lemmacheck.engine.growth.curves import Curve, Point

DOUBLING = [2**k for k in range(1, 13)]


def curve(cost, bound, sizes=DOUBLING):
    return Curve(Point(n, cost(n), bound(n)) for n in sizes)


@pytest.mark.parametrize("sizes", [DOUBLING, range(1, 5000, 7), [10, 100, 1000, 10_000]], ids=len)
@pytest.mark.parametrize(
    "cost",
    [
        lambda n: 10**6 * n,
        lambda n: 10**6 + n,
        lambda n: n * log2(n + 2),
        lambda n: max(n - 30 * n**0.5, 1),
        lambda n: n + 4 ** int(log2(n) / 2),
        lambda n: n * n if n < 100 else 100 * n,
        lambda n: n if n < 500 else 50 * n,
    ],
)
def test_what_is_no_growth_is_not_refuted(cost, sizes):
    found = curve(cost, lambda n: n, sizes)
    assert found.is_wide_enough and not found.outgrows


@pytest.mark.parametrize("sizes", [DOUBLING, range(1, 5000, 7), [100, 1000, 10_000]], ids=len)
@pytest.mark.parametrize("cost", [lambda n: n**1.5, lambda n: n * n + 50 * n + 1000, lambda n: n**3 / 1000])
def test_a_factor_of_root_n_or_more_is_refuted(cost, sizes):
    assert curve(cost, lambda n: n, sizes).outgrows


@pytest.mark.parametrize("sizes", [range(1, 10), range(100, 300), [10, 10_000], [5]], ids=len)
def test_a_narrow_range_says_nothing(sizes):
    found = curve(lambda n: n * n, lambda n: n, sizes)
    assert not found.is_wide_enough and not found.outgrows


def test_an_exponential_needs_only_small_sizes():
    assert curve(lambda n: 2**n, lambda n: n, range(1, 15)).outgrows
    assert curve(lambda n: 3**n, lambda n: 2**n, range(1, 15)).outgrows
    right = curve(lambda n: 9 * 2**n - n, lambda n: 2**n, range(1, 15))
    assert right.is_wide_enough and not right.outgrows


@pytest.mark.parametrize("cost", [lambda n: 7 * n, lambda n: n**0.5, lambda n: n + 500])
def test_what_a_pass_would_have_caught_is_caught(cost):
    power = curve(cost, lambda n: n).would_catch
    assert curve(lambda n: cost(n) * n**power, lambda n: n).outgrows
    assert not curve(lambda n: cost(n) * n ** (power - 0.11), lambda n: n).outgrows
