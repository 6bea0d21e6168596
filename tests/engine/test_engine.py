"""Verdicts of small claims, checked in this process."""

import json
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import count as endless

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import checked, replayed

import lemmacheck
from lemmacheck import Claim, Trials, count, expect, observe, part, plain, premise, role, tally
from lemmacheck.engine.assertions import MisusedClaim, Refutation
from lemmacheck.importing import import_file


def test_an_unknown_kind_of_evidence_is_refused_with_the_known_ones(claim):
    with pytest.raises(ValueError, match="'serch' is no kind of evidence; the kinds are proof, "):
        claim.check("serch", [{}])


def test_a_counterexample_is_shrunk_and_replays(claim):
    @claim.search({"items": st.lists(st.integers(0, 1000))})
    def small(items):
        expect("largest", got=max([*items, 100]), expected=100)

    result = checked(claim)
    assert result["verdict"] == "refuted"
    assert (
        result["counterexample"].items() >= {"input": {"items": [101]}, "expected": 100, "got": 101}.items()
    )
    assert replayed(claim, result)["counterexample"] == result["counterexample"]


def test_a_stored_input_that_no_longer_fits_refutes_nothing(claim):
    claim.exhaustive([{"x": 1}])(lambda x: False)
    result = checked(claim)
    result["counterexample"]["input"] = {"y": 1}
    assert replayed(claim, result)["verdict"] == "inconclusive"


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


def test_cases_depend_on_the_seed_and_not_on_what_is_imported(claim, tmp_path):
    seen = []
    claim.search({"x": st.integers(0, 10**9)}, draws=40)(lambda x: seen.append(x))

    def cases(seed):
        seen.clear()
        checked(claim, seed)
        return list(seen)

    before = cases(1)
    (tmp_path / "literals.py").write_text(f"NUMBERS = {tuple(range(10**6, 10**6 + 500))}")
    import_file(tmp_path / "literals.py")
    assert cases(1) == before != cases(2)
    # Hypothesis's own engine caches the literals of the modules that are loaded.
    given(st.integers(0, 10**9))(lambda x: None)()
    assert cases(1) == before


def test_a_rare_premise_is_inconclusive(claim):
    claim.exhaustive([{"x": x} for x in range(100)])(lambda x: premise(x < 5))
    result = checked(claim)
    assert (result["verdict"], result["evidence"][0]["premise_met"]) == ("inconclusive", 5)


def test_no_cases_and_no_checks_are_inconclusive(claim):
    assert checked(claim)["verdict"] == "inconclusive"
    claim.exhaustive([])(lambda: None)
    assert checked(claim)["verdict"] == "inconclusive"


@pytest.mark.parametrize(("answered", "verdict"), [(50, "holds"), (3, "inconclusive")])
def test_declined_cases_are_counted(claim, answered, verdict):
    @claim.exhaustive([{"x": x} for x in range(100)])
    def declines(x):
        if x >= answered:
            raise NotImplementedError

    result = checked(claim)
    assert (result["verdict"], result["evidence"][0]["declined"]) == (verdict, 100 - answered)


def test_a_premise_that_cannot_be_tested_makes_a_pass_conditional(claim):
    claim.premise = "RP ≠ NP"
    claim.exhaustive()(lambda: None)
    assert checked(claim)["verdict"] == "conditional"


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


def test_code_that_uses_the_global_generator_gets_fresh_coins_for_each_case(claim):
    coins = set()
    claim.search({"x": st.integers()}, draws=20)(lambda x: coins.add((x, np.random.random())))
    checked(claim)
    assert len({coin for _, coin in coins}) == len(coins) > 100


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


def test_examples_do_not_hide_a_strategy_that_draws_nothing(claim):
    claim.search({"x": st.integers().filter(lambda x: False)}, examples=[{"x": 0}])(lambda x: None)
    assert checked(claim)["verdict"] == "inconclusive"


def test_an_implementation_cannot_change_its_arguments(claim):
    @role(builtin=len)
    def size(implementation, rows):
        return implementation(rows)

    @claim.exhaustive(roles=[size])
    def unchanged():
        rows = [[1], np.ones(1)]
        size(rows)
        expect("rows", got=[rows[0], rows[1].tolist()], expected=[[1], [1.0]])

    assert checked(claim, size=lambda rows: (rows[0].clear(), rows[1].fill(0)))["verdict"] == "holds"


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


@pytest.mark.parametrize(
    "bits",
    [[1, 0], (True, False), iter([1.0, 0]), np.array([1, 0], object), b"\1\0", [Fraction(1), Decimal(0)]],
)
def test_bits_may_come_in_any_type(bits):
    assert plain.bits(bits, 2).tolist() == [1, 0]


@pytest.mark.parametrize(
    "bits", [[1], [1, 0, 0], [1, 2], [1, -1], [1, 0.5], [1, None], "10", None, [[1], [0]], endless(), {0, 1}]
)
def test_other_values_are_not_bits(bits):
    with pytest.raises(Refutation):
        plain.bits(bits, 2)


def test_numbers_and_sets_may_come_in_any_type():
    assert [plain.integer(value) for value in (2.0, np.int8(2), np.array(2), Fraction(2))] == [2] * 4
    assert plain.boolean(np.True_) is plain.boolean(1.0) is True
    assert plain.sets(iter([(), [1.0, np.int64(2)]])) == {frozenset(), frozenset({1, 2})}
    for wrong in (2.5, float("nan"), float("inf"), "2", None, [2], np.array([2])):
        with pytest.raises(Refutation):
            plain.integer(wrong)


def test_every_public_name_loads():
    assert all(getattr(sys.modules["lemmacheck"], name) for name in lemmacheck.__all__)
