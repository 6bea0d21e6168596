import sys

import numpy as np
import pytest

from lemmacheck import catalogue
from lemmacheck.impl.bits import from_text
from lemmacheck.impl.code import code_for
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.impl.protocol import arthur, clocked
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.properties.generators.instance_files import file_cases
from lemmacheck.properties.generators.solved_instances import SolvedInstance, table_instance

PATTERNS = "pac.*", "protocol.*"


def accepts(learner):
    return arthur(from_text("1"), lambda w: True, code_for(1), learner, [0], from_text("0"))


@pytest.mark.parametrize("answers", [[0] * 8, (False,) * 8, np.zeros(8)])
def test_any_type_with_the_right_values_is_a_word(answers):
    assert accepts(lambda points, labels: lambda queries: answers)


@pytest.mark.parametrize("answers", [[0.5] * 8, [256] * 8, [-1] * 8, ["0"] * 8, [None] * 8, [[0]] * 8, 0])
def test_anything_else_is_rejected(answers):
    assert not accepts(lambda points, labels: lambda queries: answers)


def test_the_clock_stops_an_endless_learner_and_restores_the_tracer():
    def endless(points, labels):
        while True:
            labels = labels.copy()

    tracer = sys.gettrace()
    assert not accepts(clocked(endless, 10_000))
    assert sys.gettrace() is tracer


def test_arthur_has_a_clock_of_his_own_which_a_learner_cannot_catch():
    def stubborn(points, labels):
        while True:
            try:
                labels = labels[:]
            except Exception:
                continue

    assert not accepts(stubborn)


def test_an_interrupt_is_not_taken_for_a_broken_learner():
    def interrupted(points, labels):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        accepts(interrupted)


def test_the_meter_counts_every_way_to_ask_the_verifier():
    solved = SolvedInstance(table_instance(2, 2))
    counting, z, w = CountingLanguage(solved.language), solved.z, from_text("10")
    assert counting.accepts(z, w)
    assert counting.verifier(z.tolist(), w.tolist()) & 1
    assert counting.accepts_many(z, np.array([w, 1 - w])).tolist() == [1, 0]
    assert counting.scan(z).calls == 3
    assert counting.calls == 1 + 1 + 2 + 3


def clauses_of(case):
    return case["instance"]["clauses"]


def test_the_unsatisfiable_variant_keeps_every_clause_and_fixes_no_variable(root):
    formula = catalogue.read_instance(root / "examples" / "random24.cnf")
    (own,), (variant,) = file_cases(formula, member=True), file_cases(formula, member=False)
    given = len(clauses_of(own))
    assert clauses_of(variant)[:given] == clauses_of(own)
    assert {len({abs(literal) for literal in clause}) for clause in clauses_of(variant)[given:]} == {3}
    assert not SolvedInstance(variant["instance"]).is_member
    assert SolvedInstance(variant["instance"] | {"clauses": clauses_of(variant)[given:]}).is_member
    assert own["subject"] == "this formula, which is satisfiable"
    assert variant["subject"].startswith(f"an unsatisfiable variant of this formula (its {given} clauses and")


def test_the_satisfiable_variant_drops_few_clauses_and_has_a_concept_to_learn(root):
    formula = catalogue.read_instance(root / "examples" / "rota_impossible.cnf")
    (own,), (variant,) = file_cases(formula, member=False), file_cases(formula, member=True)
    assert all(clause in clauses_of(own) for clause in clauses_of(variant))
    assert len(clauses_of(variant)) >= 0.9 * len(clauses_of(own))
    assert SolvedInstance(variant["instance"]).codeword.any()
    assert variant["subject"].startswith("a satisfiable variant of this formula")


@pytest.mark.parametrize(
    ("source", "member"),
    [
        (Formula(5, []), False),
        (Formula(2, [[1]]), False),
        (Formula(2, [[]]), True),
        (Formula(2, [[-1], [1]]), True),
        (Formula(2, [[1], [-1], [-1], [-1]]), True),
        (Graph(3, []), False),
        (Graph(1, [(0, 0)]), True),
    ],
)
def test_a_trivial_variant_is_no_case(source, member):
    assert file_cases(source, member) == []
    assert file_cases(source, not member)


@pytest.mark.parametrize(("vertices", "too_few"), [(4, 1), (5, 2)])
def test_a_cycle_gets_as_many_colours_as_are_too_few(vertices, too_few):
    (case,) = file_cases(Graph(vertices, [(v, (v + 1) % vertices) for v in range(vertices)]), member=False)
    assert case["instance"]["colours"] == too_few


@pytest.mark.parametrize(
    ("file", "claim", "subject", "accepted"),
    [
        ("uf50-01.cnf", "protocol.completeness", "this formula, which is satisfiable", True),
        ("uuf50-01.cnf", "protocol.perfect-soundness", "this formula, which is unsatisfiable", False),
    ],
)
def test_the_evidence_is_about_the_very_formula(lemmacheck, data, file, claim, subject, accepted):
    report = lemmacheck("check", *PATTERNS, "--instance", data / "cnf" / file, "--jobs", 1, "--json")
    results = {result["id"]: result for result in report["claims"]}
    assert {result["verdict"] for result in results.values()} == {"holds"}
    observed = results[claim]["evidence"][-1]["observed"]
    assert results[claim]["evidence"][-1]["scope"] == subject
    assert observed["accepted"] == observed["runs"] * accepted
    assert results["protocol.decider"]["evidence"][0]["observed"]["accepted"] == accepted


def test_the_proof_on_a_file_can_fail(lemmacheck, root):
    wrong = "protocol.verdict=lemmacheck.properties.wrong.protocol:zero_means_yes"
    file = root / "examples" / "rota_impossible.cnf"
    (result,) = lemmacheck("check", "--impl", wrong, "--instance", file, "--json", status=1)["claims"]
    assert result["counterexample"]["check"] == "no_word_convinces_of_the_file"


@pytest.mark.parametrize("fooled_by", ["000000000000001", "111111111111111"])
def test_the_proof_on_a_member_covers_every_assignment(lemmacheck, root, tmp_path, fooled_by):
    (tmp_path / "fooled.py").write_text(f"""
from lemmacheck.impl.wires import equal

def verdict(verifier, code, word):
    decoded = code.decode(word)
    return verifier(decoded) | equal(decoded, [-int(bit) for bit in "{fooled_by}"])
""")
    options = "--impl", "protocol.verdict=fooled.py:verdict", "--instance", root / "examples" / "rota.cnf"
    (result,) = lemmacheck("check", *options, "--json", status=1)["claims"]
    assert result["counterexample"]["model"] == {"Dec(y)": fooled_by}


def test_every_claim_holds_on_every_small_public_formula(lemmacheck, data):
    rows = [row for row in data.answers("cnf") if row["file"].startswith(("uf20-", "uf50-", "uuf50-"))]
    report = lemmacheck(
        "check", "--profile", "quick", "--json", *(f"--instance={row['path']}" for row in rows)
    )
    decider = next(result for result in report["claims"] if result["id"] == "protocol.decider")
    accepted = {it["instance"]: it["observed"]["accepted"] for it in decider["evidence"] if "observed" in it}
    assert accepted == {str(row["path"]): row["outcome"] == "sat" for row in rows}
