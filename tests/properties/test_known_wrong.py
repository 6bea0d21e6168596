"""Each known-wrong implementation is refuted by the claim that it names."""

import pkgutil
from functools import cache

import pytest
from in_process import checked_under

from lemmacheck import catalogue

CLAIMS = catalogue.load_claims()
WRONG = [it for it in catalogue.load_known_wrong() if it.target.startswith("lemmacheck.")]


@cache
def result_on(wrong):
    """Most mistakes show under `quick` already, at a tenth of the cost."""
    claim, filled = CLAIMS[wrong.caught_by], {wrong.role: pkgutil.resolve_name(wrong.target)}
    result = checked_under("quick", claim, filled)
    return result if result["verdict"] == "refuted" else checked_under("ci", claim, filled)


@pytest.mark.parametrize("wrong", WRONG, ids=lambda it: it.target.rpartition(".")[2])
def test_known_wrong_code_is_refuted(wrong):
    assert wrong.description
    assert result_on(wrong)["verdict"] == "refuted"


def test_every_proof_has_a_twin_that_z3_refutes():
    proofs = {
        (c.id, check.name)
        for c in CLAIMS.values()
        for check in c.checks
        if check.kind.name == "proof" and not check.instance
    }
    found = [(result["id"], result["counterexample"]) for result in map(result_on, WRONG)]
    assert not proofs - {(name, it["check"]) for name, it in found if it and "model" in it}
