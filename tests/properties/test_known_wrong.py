"""Each known-wrong implementation is refuted by the claim that it names."""

import pkgutil
from copy import copy
from functools import cache

import pytest
from in_process import checked_under

from lemmacheck import catalogue

CLAIMS = catalogue.load_claims()
WRONG = [it for it in catalogue.load_known_wrong() if it.target.startswith("lemmacheck.")]

# These pass slow checks before the one that refutes them under `ci`, so only that one is run.
REFUTED_LATE = {
    "code:rare_errors_in_one_field": "every_size_survives_attack",
    "code:rare_long_message": "many_words_of_full_weight",
    "code:rare_pair_of_errors": "every_position_survives_a_burst",
    "code:rarely_divides_by_zero": "many_far_words_get_an_answer",
    "code:skips_a_threshold_in_large_fields": "every_size_survives_attack",
    "dimension:littlestone_greedily_when_large": "is_mistake_bound_past_a_word",
    "km_proved:absurd_weights_dropped": "keeps_them_for_every_estimate_out_of_order",
    "online:WeightsDecay": "ones_outlast_many_zeros",
    "pac_sparse:differences_in_a_byte": "tells_lookalikes_apart",
    "sat:batches_one_short": "false_among_true_clauses",
    "sat:cached_by_printing": "assignments_that_look_alike",
    "sat:false_clauses_in_16_bits": "false_among_true_clauses",
}


def name_of(wrong):
    return wrong.target.rpartition(".")[2]


def with_only(check_name, claim):
    """A check's seed comes from its place. So the others stay, but list no role, which leaves them out."""
    claim = copy(claim)
    claim.checks = list(map(copy, claim.checks))
    for check in claim.checks:
        if check.name != check_name:
            check.roles = ()
    return claim


@cache
def result_on(wrong):
    """Most mistakes show under `quick` already, at a tenth of the cost."""
    claim, filled = CLAIMS[wrong.caught_by], {wrong.role: pkgutil.resolve_name(wrong.target)}
    if check_name := REFUTED_LATE.get(name_of(wrong)):
        return checked_under("ci", with_only(check_name, claim), filled)
    result = checked_under("quick", claim, filled)
    return result if result["verdict"] == "refuted" else checked_under("ci", claim, filled)


@pytest.mark.parametrize("wrong", WRONG, ids=name_of)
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
