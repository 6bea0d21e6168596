import gzip
import sys

import numpy as np
import pytest

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import from_text, to_text
from lemmacheck.impl.code import code_for
from lemmacheck.impl.protocol import transcript
from lemmacheck.impl.verifier.colouring import Graph, colouring_instance
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.theory.readers.dimacs import read_instance


def decided(instance, limit=60):
    played = transcript.decide_with_transcript(instance, np.random.default_rng(0), limit)
    return instance.language.describe(played.certificate)


def test_small_public_formulas_get_their_first_certificate_without_a_solver(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    monkeypatch.setitem(sys.modules, "z3", None)
    rows = [row for row in data.answers("cnf") if row["variables"] == "20"]
    rows += [row for row in data.answers("dimacs_forms") if row["outcome"] != "refuse"]
    for row in rows:
        expected = row["first_certificate"] if row["outcome"] == "sat" else None
        assert decided(read_instance(row["path"], None))["certificate"] == expected, row["file"]


def test_a_graph_is_accepted_from_its_chromatic_number_on(data):
    graph = data / "col" / "myciel3.col"
    assert decided(read_instance(graph, 3))["colouring"] is None
    assert decided(read_instance(graph, 4))["colouring"] == [0, 1, 0, 1, 2, 0, 1, 0, 1, 2, 3]


@pytest.mark.parametrize(("graph", "colouring"), [(Graph(0, []), []), (Graph(1, [(0, 0)]), None)])
def test_degenerate_graphs(graph, colouring):
    assert decided(colouring_instance(graph, 1))["colouring"] == colouring


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (Formula(40, [[1, 2, 3]] * 170), r"2\^40 verifier calls.* hours"),
        (Formula(2_000_000, [[1]]), r"2\^2000000 verifier calls.*e\+\d+ years"),
        (Formula(8, [[1, 2, 3]] * 300_000), r"queries as long as z"),
    ],
)
def test_hopeless_work_is_refused_with_its_cost(formula, cause):
    with pytest.raises(InputError, match=cause):
        decided(sat_instance(formula))


def test_a_broken_learner_is_a_fault_and_not_a_rejection(monkeypatch):
    def out_of_memory(*arguments):
        raise MemoryError

    monkeypatch.setattr(transcript, "searching_learner", out_of_memory)
    with pytest.raises(RuntimeError, match="the learner failed"):
        decided(sat_instance(Formula(2, [[1]])))


def test_the_transcript_of_a_member_is_the_one_in_the_guide(lemmacheck, root):
    shown = lemmacheck("decide", root / "examples" / "rota.cnf").stdout
    assert shown in (root / "docs" / "sources" / "explore-the-paper.md").read_text()


@pytest.mark.parametrize("noise", [0, 1, 23])
def test_the_code_corrects_the_errors_made_and_the_labels_are_the_codewords(lemmacheck, root, noise):
    answer = lemmacheck("decide", root / "examples" / "rota.cnf", "--noise", noise, "--json")
    (draw,) = answer["draws"]
    codeword, accepted = to_text(code_for(15).encode(from_text("100010001010001"))), draw["proofs"][-1]
    assert draw["true_labels"] == "".join(codeword[i] for i in draw["indices"]) != accepted["last"]
    assert answer["accepted_on_false_labels"]
    assert [i for i, bit in enumerate(accepted["word"]) if bit != codeword[i]] == draw["errors_at"]
    assert len(draw["errors_at"]) == accepted["errors_made"] == accepted["errors_corrected"] == noise
    assert accepted["decoded"] == answer["certificate"] == "100010001010001"


def test_true_labels_are_not_called_false(lemmacheck, tmp_path):
    (tmp_path / "zeros.cnf").write_text("p cnf 2 1\n-1 -2 0\n")
    shown = lemmacheck("decide", "zeros.cnf").stdout
    assert "Accepted" in shown
    assert "false labels" not in shown


def test_more_noise_than_the_code_corrects_is_refused():
    with pytest.raises(InputError, match="at most t = 3"):
        transcript.decide_with_transcript(
            sat_instance(Formula(2, [[1]])), np.random.default_rng(0), 60, noise=4
        )


def test_a_non_member_meets_every_proof_of_every_draw(lemmacheck, root):
    answer = lemmacheck("decide", root / "examples" / "petersen.col", "--colours", 2, "--json")
    assert (answer["accepted"], answer["certificate"], answer["colouring"]) == (False, None, None)
    assert answer["proofs_tried"] == len(answer["draws"]) << answer["samples"]
    assert 3.0 ** -len(answer["draws"]) == pytest.approx(answer["miss_bound"])
    assert answer["miss_bound"] <= 1e-6
    assert {draw["true_labels"] for draw in answer["draws"]} == {"0" * answer["samples"]}
    assert not answer["accepted_on_false_labels"]
    assert len({tuple(draw["indices"]) for draw in answer["draws"]}) == len(answer["draws"])
    assert answer["learner_verifier_calls"] == 2**10


def test_the_command_refuses_what_is_out_of_reach(lemmacheck, tmp_path):
    (tmp_path / "wide.cnf.gz").write_bytes(gzip.compress(b"p cnf 60 1\n1 2 0\n"))
    assert "2^60 verifier calls" in lemmacheck("decide", "wide.cnf.gz", status=2).stderr
