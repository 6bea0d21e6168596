"""From the checks of a claim to its verdict."""

import pytest
from in_process import checked

from lemmacheck.reports.report import apply_rests_on
from lemmacheck.reports.run_text import in_brief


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


def test_a_check_with_declined_cases_is_not_called_exhaustive(claim):
    claim.exhaustive()(lambda: True)

    @claim.exhaustive([{"x": x} for x in range(1000)])
    def declines(x):
        raise NotImplementedError

    result = checked(claim)
    assert [entry["kind"] for entry in result["evidence"]] == ["exhaustive", "search"]
    assert in_brief(result) == "search; declined 1,000 of 1,001 cases (99.9%)"


def test_a_claim_is_no_better_than_those_that_it_rests_on():
    def result(name, verdict, *rests_on):
        return {"id": name, "verdict": verdict, "rests_on": rests_on}

    results = [
        result("c", "conditional", "b"),
        result("b", "holds", "a", "elsewhere"),
        result("a", "refuted"),
    ]
    results += [result("e", "holds", "d"), result("d", "conditional", "e")]
    verdicts = [it["verdict"] for it in apply_rests_on(results)]
    assert verdicts == ["inconclusive", "inconclusive", "refuted", "conditional", "conditional"]


def test_an_optional_check_loses_only_its_own_evidence(claim):
    claim.exhaustive()(lambda: True)

    @claim.proof(optional=True)
    def formats(unknown):
        return len(f"{unknown.integer('x'):d}") > 0

    result = checked(claim)
    assert (in_brief(result), [it["check"] for it in result["dropped"]]) == (
        "exhaustive; no proof",
        ["formats"],
    )
