"""The lemmas that are proved for all sizes leave nothing to the reader, and fail when the real code does."""

import inspect
from copy import copy

import pytest

from lemmacheck import catalogue
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.impl import lex, protocol
from lemmacheck.spec import cert, fourier_numbered, language, uniform
from lemmacheck.spec import protocol as protocol_spec
from lemmacheck.spec.km import numbered

CLAIMS = catalogue.load_claims()
WHOLE = {
    "cert.vc-dimension": ["no_two_points_are_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.littlestone-dimension": ["no_tree_of_depth_two_is_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.sparse": ["the_index_pairs_off_the_ones", "has_as_many_ones_as_its_codeword"],
    "lex.oracle-calls": ["the_whole_search_finds_the_first"],
    "protocol.perfect-soundness": ["no_run_accepts_a_non_member"],
    "protocol.completeness": ["a_hypothesis_with_t_errors_convinces"],
    "uniform.markov": ["each_lost_word_costs_more_than_t_errors"],
    "fourier.parseval": ["the_squares_sum_to_the_mean_square", "the_squares_sum_to_one"],
    "fourier.sign-rounding": ["errs_within_it_on_the_whole_cube"],
    "fourier.tree-norm": ["every_tree_has_a_small_norm"],
    "km.keeps-heavy": ["the_last_level_has_the_heavy_sets"],
    "km.few-buckets": ["few_survive_at_every_level"],
    "km.error-on-accurate": ["all_sets_are_within_the_bound"],
}
DIMENSIONS = ["cert.vc-dimension", "cert.littlestone-dimension", "cert.sparse"]
BREAK_THE_WHOLE = [
    *((claim, cert.cert_at, " and prefix == z", "") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "prefix == z", "prefix != z") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "z else 0", "z else 1") for claim in DIMENSIONS),
    *((claim, cert.cert_at, "return codeword[i]", "return 0") for claim in DIMENSIONS),
    ("cert.vc-dimension", cert.as_pair, "x[:n],", "x[1 : n + 1],"),
    ("cert.sparse", language.rank, "2 * number + bit", "2 * number"),
    ("protocol.perfect-soundness", protocol_spec.arthur, "return False", "return True"),
    ("protocol.perfect-soundness", protocol_spec.arthur, "verifier(z, w), decode", "verifier(w, z), decode"),
    ("protocol.completeness", protocol_spec.arthur, "hypothesis(z, i) for", "hypothesis(z, 0) for"),
    (
        "protocol.completeness",
        protocol_spec.arthur,
        "= learner(z, indices, proof)",
        "= learner(z, indices, z)",
    ),
    ("lex.oracle-calls", lex.all_ranks, "Ranks(0, certificates - 1)", "Ranks(0, certificates)"),
    ("lex.oracle-calls", lex.all_ranks, "oracle(certificates - 1)", "oracle(certificates - 2)"),
    ("lex.oracle-calls", lex.halved, "if oracle(middle)", "if oracle(middle) and oracle(middle)"),
    ("lex.oracle-calls", lex.only_rank, "ranks.low == ranks.high", "ranks.low + 1 >= ranks.high"),
    ("lex.oracle-calls", lex.only_rank, "return ranks.low", "return ranks.low + 1"),
    ("uniform.markov", uniform.decodable_share, "errors <= radius", "errors < radius"),
    ("fourier.parseval", fourier_numbered.coefficient, "(at_zero - at_one) / 2", "at_zero - at_one"),
    ("fourier.tree-norm", fourier_numbered.leaf_count, "1 if node < 2", "node if node < 2"),
    ("km.keeps-heavy", numbered.next_level, "2 * bucket, 2 * bucket + 1", "[2 * bucket]"),
    ("km.few-buckets", numbered.bucket_search, "[0] if threshold <= estimate(0, 0) else []", "[0]"),
    ("km.error-on-accurate", numbered.hypothesis, "s in found", "s not in found"),
]
# Shipped steps outside the whole proofs, and faults that make the loop endless or need a large size to show.
BREAK_A_STEP = [
    ("protocol.perfect-soundness", protocol.verdict, " and verifier(certificate)", ""),
    ("protocol.perfect-soundness", protocol.verdict, "is not None and", "is None or"),
    ("protocol.completeness", protocol.verdict, "and verifier", "and not verifier"),
    ("protocol.completeness", protocol.tolerated_error, "1023", "1024"),
    ("protocol.completeness", protocol.tolerated_error, "/ code.length", "/ (code.length - 1)"),
    ("lex.oracle-calls", lex.halved, "ranks.high) // 2", "ranks.high + 1) // 2"),
    ("lex.oracle-calls", lex.halved, "ranks.low, middle)", "ranks.low, middle - 1)"),
    ("lex.oracle-calls", lex.halved, "middle + 1", "middle"),
    ("uniform.markov", uniform.required_error, "Fraction(1, 100)", "Fraction(1, 99)"),
]


def proved(claim_id, is_chosen):
    claim = copy(CLAIMS[claim_id])
    claim.checks = [it for it in claim.checks if it.kind.name == "proof" and is_chosen(it.name)]
    return check_claim(claim, RunConfig(0, "quick", {}, {}, 1e-9), Watcher())


@pytest.fixture
def break_it(monkeypatch, tmp_path):
    def edit(function, right, wrong):
        source, defined, file = inspect.getsource(function), {}, tmp_path / "broken.py"
        assert source.count(right) == 1
        file.write_text(source.replace(right, wrong))
        exec(compile(file.read_text(), file, "exec"), function.__globals__, defined)
        monkeypatch.setattr(function, "__code__", defined[function.__name__].__code__)

    return edit


@pytest.mark.parametrize("claim_id", WHOLE)
def test_just_these_are_proved_for_all_sizes_and_nothing_is_left_to_the_reader(claim_id, quick_run):
    evidence = quick_run(CLAIMS[claim_id]).result["evidence"]
    assert [entry["check"] for entry in evidence if entry.get("all_sizes")] == WHOLE[claim_id]
    assert not any("left_to_reader" in entry for entry in evidence)


@pytest.mark.parametrize("claim_id", sorted(WHOLE.keys() - {"lex.oracle-calls", "uniform.markov"}))
def test_a_proof_about_spec_rests_on_a_test_of_the_code(claim_id):
    assert CLAIMS[claim_id].tested_by


@pytest.mark.parametrize(("claim_id", "function", "right", "wrong"), BREAK_THE_WHOLE)
def test_breaking_the_real_function_breaks_the_whole_proof(claim_id, function, right, wrong, break_it):
    break_it(function, right, wrong)
    assert "model" in proved(claim_id, lambda name: name in WHOLE[claim_id])["counterexample"]


@pytest.mark.parametrize(("claim_id", "function", "right", "wrong"), BREAK_A_STEP)
def test_breaking_a_shipped_step_breaks_its_proof(claim_id, function, right, wrong, break_it):
    break_it(function, right, wrong)
    assert "model" in proved(claim_id, lambda name: name not in WHOLE[claim_id])["counterexample"]
