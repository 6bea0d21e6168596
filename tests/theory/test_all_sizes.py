"""The proofs for all sizes run the real code: each fails, by itself, when a line of that is broken."""

import inspect
from copy import copy

import pytest

import lemmacheck
from lemmacheck import catalogue
from lemmacheck.impl import lex, protocol
from lemmacheck.spec import cert, uniform

CLAIMS = catalogue.load_claims()
DIMENSIONS = ["cert.vc-dimension", "cert.littlestone-dimension", "cert.sparse"]
PROOFS = {
    "cert.vc-dimension": ["no_two_points_are_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.littlestone-dimension": ["no_tree_of_depth_two_is_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.sparse": ["the_index_pairs_off_the_ones"],
    "protocol.perfect-soundness": ["only_a_member_is_accepted"],
    "protocol.completeness": ["a_tolerated_error_is_at_most_t_bits", "a_word_with_t_errors_convinces"],
    "lex.oracle-calls": [
        "the_search_starts_on_track",
        "each_step_keeps_it_on_track",
        "the_search_ends_at_the_first",
    ],
    "uniform.markov": ["each_lost_word_costs_more_than_t_errors", "the_required_error_loses_one_word_in_100"],
}
BREAKS = [
    *((claim, cert.cert_at, " and prefix == z", "") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "prefix == z", "prefix != z") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "z else 0", "z else 1") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "return codeword[i]", "return 0") for claim in DIMENSIONS),
    ("protocol.perfect-soundness", protocol.verdict, " and verifier(certificate)", ""),
    ("protocol.perfect-soundness", protocol.verdict, "is not None and", "is None or"),
    ("protocol.completeness", protocol.verdict, "and verifier", "and not verifier"),
    ("protocol.completeness", protocol.tolerated_error, "1023", "1024"),
    ("protocol.completeness", protocol.tolerated_error, "/ code.length", "/ (code.length - 1)"),
    ("lex.oracle-calls", lex.all_ranks, "Ranks(0, certificates - 1)", "Ranks(0, certificates)"),
    ("lex.oracle-calls", lex.all_ranks, "oracle(certificates - 1)", "oracle(certificates - 2)"),
    ("lex.oracle-calls", lex.halved, "ranks.high) // 2", "ranks.high + 1) // 2"),
    ("lex.oracle-calls", lex.halved, "middle + 1", "middle"),
    ("lex.oracle-calls", lex.halved, "ranks.low, middle)", "ranks.low, middle - 1)"),
    ("lex.oracle-calls", lex.halved, "if oracle(middle)", "if oracle(middle) and oracle(middle)"),
    ("lex.oracle-calls", lex.only_rank, "ranks.low == ranks.high", "ranks.low + 1 >= ranks.high"),
    ("lex.oracle-calls", lex.only_rank, "return ranks.low", "return ranks.low + 1"),
    ("uniform.markov", uniform.decodable_share, "errors <= radius", "errors < radius"),
    ("uniform.markov", uniform.required_error, "Fraction(1, 100)", "Fraction(1, 99)"),
]


def proved(claim_id):
    claim = copy(CLAIMS[claim_id])
    claim.checks = [check for check in claim.checks if check.name in PROOFS[claim_id]]
    (result,) = lemmacheck.check(claim, profile="quick", isolate=False).data["claims"]
    return result


@pytest.mark.parametrize("claim_id", PROOFS)
def test_the_proofs_cover_all_sizes_and_say_what_is_left(claim_id):
    result = proved(claim_id)
    assert result["verdict"] == "holds"
    marked = [it["check"] for it in result["evidence"] if it.get("left_to_reader")]
    assert marked == PROOFS[claim_id]


@pytest.mark.parametrize(("claim_id", "function", "right", "wrong"), BREAKS)
def test_breaking_the_real_function_breaks_the_proof(claim_id, function, right, wrong, monkeypatch):
    source, defined = inspect.getsource(function), {}
    assert source.count(right) == 1
    exec(source.replace(right, wrong), function.__globals__, defined)
    monkeypatch.setattr(function, "__code__", defined[function.__name__].__code__)
    result = proved(claim_id)
    assert result["verdict"] == "refuted"
    assert "model" in result["counterexample"]
