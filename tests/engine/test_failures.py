"""Which errors refute a claim, which are its own mistakes, and which are the machine's."""

import errno
import json
from unittest import TestCase

import numpy as np
import pytest
from hypothesis import strategies as st
from in_process import checked

from lemmacheck import (
    Claim,
    Trials,
    expect,
    part,
)
from lemmacheck.engine.exceptions import MisusedClaim


class Unprintable:
    def __repr__(self):
        raise ValueError


@pytest.mark.parametrize("got", [10**5000, float("nan"), Unprintable(), {(1, 2): np.eye(2)}], ids=type)
def test_any_wrong_result_fits_a_json_report(claim, got):
    claim.exhaustive()(lambda: expect("value", got=got, expected=0))
    assert json.loads(json.dumps(checked(claim), allow_nan=False))["verdict"] == "refuted"


@pytest.mark.parametrize("returned", [False, np.False_, 0])
def test_returning_false_refutes(claim, returned):
    claim.exhaustive()(lambda: returned)
    assert checked(claim)["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("kind", "cases", "check", "advice"),
    [
        ("search", [{}], lambda: Trials(bool, at_most=0.1, runs=9), "not this Trials"),
        ("search", [{}], lambda: (False for _ in "a"), "not this generator"),
        ("search", [{"x": 1}], lambda y: True, r"must be \(x\)"),
        ("exhaustive", {"x": st.integers()}, lambda x: True, "under `search`"),
        ("proof", [{}], lambda unknown: None, "returns its conclusion"),
        ("statistical", [{}], lambda: Trials(bool, at_most=5, runs=9), "from 0 to 1"),
        ("statistical", [{}], lambda: Trials(bool, at_most=0.5, runs=1e3), "positive int"),
    ],
)
def test_a_claim_that_is_written_wrongly_gets_advice_and_no_verdict(claim, kind, cases, check, advice):
    getattr(claim, kind)(cases)(check)
    with pytest.raises(MisusedClaim, match=advice):
        checked(claim)


def test_faults_of_a_claim_are_not_verdicts(claim):
    undeclared = part(json.dumps)
    claim.exhaustive()(lambda: undeclared(1))
    with pytest.raises(MisusedClaim, match="not among its roles"):
        checked(claim)
    other = Claim("other", "a statement")
    other.exhaustive([(1, 2)])(lambda x: None)
    with pytest.raises(MisusedClaim, match="a dict of arguments"):
        checked(other)


@pytest.mark.parametrize("error", [ValueError, SystemExit, KeyboardInterrupt, RecursionError])
def test_anything_raised_refutes(claim, error):
    @claim.exhaustive()
    def raises():
        raise error

    assert error.__name__ in checked(claim)["counterexample"]["message"]


def test_a_bad_call_of_ours_is_no_refutation(claim):
    claim.exhaustive()(lambda: expect("sum", 1, 1))
    with pytest.raises(MisusedClaim, match="positional"):
        checked(claim)


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "full"), MemoryError()])
def test_a_fault_of_the_machine_is_no_refutation(claim, error):
    @claim.exhaustive()
    def raises():
        raise error

    assert checked(claim)["verdict"] == "inconclusive"


def test_values_that_look_alike_as_json_are_shown_as_python_writes_them(claim):
    claim.exhaustive()(lambda: expect("table", got={1: 2}, expected={"1": 2}))
    assert checked(claim)["counterexample"]["values"] == {"expected": {"1": 2}, "got": {"$repr": "{1: 2}"}}


@pytest.mark.parametrize(
    ("strategy", "advice"),
    [
        (st.runner(), r"st.runner\(\) needs a default="),
        (st.integers(5, 1), "refuses the strategy of x: Cannot"),
    ],
    ids=["runner", "bounds"],
)
def test_a_strategy_that_cannot_draw_is_the_claims_mistake(claim, strategy, advice):
    claim.search({"x": strategy})(lambda x: None)
    with pytest.raises(MisusedClaim, match=advice):
        checked(claim)


def does_not_raise():
    with pytest.raises(ValueError):
        pass


@pytest.mark.parametrize(
    "check",
    [does_not_raise, lambda: TestCase().assertEqual(1, 2), lambda: np.testing.assert_array_equal([1], [2])],
)
def test_a_helper_that_asserts_is_not_named_as_the_place(claim, check):
    claim.exhaustive()(check)
    assert "(test_failures.py, line " in checked(claim)["counterexample"]["message"]
