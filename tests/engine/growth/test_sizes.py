"""Which sizes run, and where they end. Costs are given by formulas, so costly code takes no time."""

import pytest
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import Claim
from lemmacheck.engine.growth.counting.meter import meter

DRAWN, LISTED = {"data": st.binary()}, [{"data": bytes(2**k)} for k in range(1, 13)]
BOTH = pytest.mark.parametrize("cases", [DRAWN, LISTED], ids=["drawn", "listed"])


def linear(check, cases):
    claim = Claim("test.sizes", "It is linear")
    claim.growth(cases, size=len, steps=lambda n: n, draws=20)(check)
    return claim


def costing(cost):
    def check(data):
        # As many small operations would, up to just past the limit.
        meter._items += int(min(cost(len(data)), 32 * meter._limit + 5000))
        meter.charge(0)

    return check


@BOTH
@pytest.mark.parametrize(
    ("cost", "verdict"),
    [
        pytest.param(lambda n: 1e7 * n, "holds", id="a constant that needs the raised limit"),
        pytest.param(lambda n: 1e8 + n, "holds", id="a costly start"),
        pytest.param(lambda n: 1e4 * n * (n if n < 300 else 1), "holds", id="a switch from quadratic"),
        pytest.param(lambda n: 2**n if n < 30 else 100 * n, "holds", id="a switch from exponential"),
        pytest.param(lambda n: n * (3e3 if n < 200 else 3e5), "holds", id="one jump"),
        pytest.param(lambda n: 1e6 * n**1.5, "refuted", id="a costly power"),
        pytest.param(lambda n: 2e6 + 6 * n**3, "refuted", id="a cube behind a constant"),
        pytest.param(lambda n: n**9, "refuted", id="a high power"),
        pytest.param(lambda n: 1.1 ** min(n, 999), "refuted", id="a slow exponential"),
        pytest.param(lambda n: 10**n, "refuted", id="a fast exponential"),
        pytest.param(lambda n: n if n < 200 else 2**n, "refuted", id="a cliff"),
        pytest.param(lambda n: 1e9 * n, "inconclusive", id="stopped at the smallest size"),
    ],
)
def test_the_verdict_on_a_cost(cost, verdict, cases):
    assert checked(linear(costing(cost), cases))["verdict"] == verdict


@BOTH
@pytest.mark.parametrize(("deepest", "verdict"), [(200, "holds"), (20, "refuted")])
def test_a_recursion_error_ends_the_sizes_unless_the_input_is_small(cases, deepest, verdict):
    def check(data):
        if len(data) > deepest:
            raise RecursionError
        sum(data)

    result = checked(linear(check, cases))
    assert result["verdict"] == verdict
    if verdict == "holds":
        assert result["evidence"][0]["growth"][0]["ended_by"] == "a RecursionError at size 256"
    else:
        assert replayed(linear(check, cases), result)["counterexample"]["fault"] == "raised"


def test_a_failure_that_comes_only_under_the_meter_refutes_nothing():
    def check(data):
        assert not meter.open_blocks

    result = checked(linear(check, LISTED))
    assert result["verdict"] == "inconclusive" and "only while its steps are counted" in result["reason"]
