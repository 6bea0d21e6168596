"""The lemmas that are proved for all sizes fail when the real code does."""

import inspect
from copy import copy

import pytest
from all_sizes_proofs import WHOLE
from in_process import checked_under

from lemmacheck import catalogue
from lemmacheck.impl import lex, protocol
from lemmacheck.spec import cert, fourier_numbered, language, uniform
from lemmacheck.spec import protocol as protocol_spec
from lemmacheck.spec.km import numbered

CLAIMS = catalogue.load_claims()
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
    return checked_under("quick", claim)


@pytest.fixture
def break_it(monkeypatch, tmp_path):
    def edit(function, right, wrong):
        source, defined, file = inspect.getsource(function), {}, tmp_path / "broken.py"
        assert source.count(right) == 1
        file.write_text(source.replace(right, wrong))
        exec(compile(file.read_text(), file, "exec"), function.__globals__, defined)
        monkeypatch.setattr(function, "__code__", defined[function.__name__].__code__)

    return edit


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
