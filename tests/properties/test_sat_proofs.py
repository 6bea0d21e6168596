"""An outside `sat_verifier` is proved on all long assignments, or loses that evidence and nothing else."""

from copy import copy

import numpy as np

import lemmacheck
from lemmacheck.properties.right.sat import by_loops
from lemmacheck.properties.verifier import sat

RARE = [0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1]


def checked(**options):
    claim = copy(sat.claim)
    claim.checks = [it for it in claim.checks if it.optional or it.name == "every_assignment"]
    (result,) = lemmacheck.check(claim, profile="quick", isolate=False, **options).data["claims"]
    return result


def proofs(result):
    return [entry for entry in result["evidence"] if entry["kind"] == "proof"]


def test_the_built_in_verifier_and_plain_loops_are_proved():
    for result in checked(), checked(impl={"sat_verifier": by_loops}):
        assert (result["verdict"], len(proofs(result)), result.get("dropped")) == ("holds", 3, None)


def test_a_verifier_that_skips_the_last_clause_on_one_assignment_is_refuted_with_it():
    def verifier(clauses, assignment):
        return by_loops(
            clauses[:-1] if len(clauses) > 20 and list(assignment) == RARE else clauses, assignment
        )

    result = checked(impl={"sat_verifier": verifier})
    assert result["verdict"] == "refuted"
    assert result["counterexample"]["model"] == {"assignment": "".join(map(str, RARE))}


def test_a_verifier_that_needs_a_plain_array_holds_and_the_report_says_why_it_has_no_proof():
    def verifier(clauses, assignment):
        return by_loops(clauses, np.convolve(assignment, [1]))

    result = checked(impl={"sat_verifier": verifier})
    assert (result["verdict"], proofs(result)) == ("holds", [])
    assert ["convolve" in it["reason"] for it in result["dropped"]] == [True] * 3
