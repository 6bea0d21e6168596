import subprocess
import sys

import numpy as np
import pytest

from lemmacheck.impl import lex
from lemmacheck.impl.bits import from_text, to_text
from lemmacheck.impl.code import code_for
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.lex.solver import IN_ORDER, Solver
from lemmacheck.impl.verifier.colouring import Graph, colouring_instance
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.theory.readers.dimacs import read_graph, read_instance


def answer(path, colours=None):
    instance = read_instance(path, colours)
    return instance.language.describe(first_certificate(instance.language, instance.z))


@pytest.mark.parametrize("folder", ["cnf", "dimacs_forms"])
def test_public_formulas_have_the_known_first_certificates(data, folder):
    rows = [row for row in data.answers(folder) if row["outcome"] != "refuse"]
    expected = {row["file"]: row["first_certificate"] if row["outcome"] == "sat" else None for row in rows}
    assert {row["file"]: answer(row["path"])["certificate"] for row in rows} == expected


def test_public_graphs_have_the_known_first_colourings_and_none_with_fewer_colours(data):
    for row in data.answers("col"):
        path, colours = row["path"], int(row["chromatic_number"])
        assert len(read_graph(path).edges) == int(row["edges"])
        assert ",".join(map(str, answer(path, colours)["colouring"])) == row["first_colouring"]
        assert answer(path, colours - 1)["colouring"] is None


def test_a_member_has_a_codeword_and_a_tree(lemmacheck, root):
    shown = lemmacheck("certificate", root / "examples/rota.cnf", "--json")
    assert (shown["member"], shown["certificate"]) == (True, "100010001010001")
    assert shown["codeword"] == to_text(code_for(15).encode(from_text(shown["certificate"])))
    assert shown["tree_leaves"] == shown["instance_bits"] + shown["code_length"]


def test_a_non_member_is_an_answer(lemmacheck, root):
    shown = lemmacheck("certificate", root / "examples/rota_impossible.cnf", "--json")
    assert [shown[name] for name in ("member", "certificate", "codeword", "tree_leaves")] == [
        False,
        None,
        None,
        1,
    ]


def test_a_graph_shows_its_colouring(lemmacheck, root):
    shown = lemmacheck("certificate", root / "examples/petersen.col", "--colours", 3).stdout
    assert "colouring 0 1 0 1 2 1 0 2 2 1 " in " ".join(shown.split())


@pytest.mark.parametrize(
    ("text", "colours", "expected"),
    [
        ("p cnf 0 0", None, {"certificate": ""}),
        ("p cnf 0 1\n0", None, {"certificate": None}),
        ("p cnf 3 0", None, {"certificate": "000"}),
        ("p edge 0 0", 3, {"certificate": "", "colouring": []}),
        ("p edge 0 0", 1, {"certificate": "", "colouring": []}),
        ("p edge 2 0", 1, {"certificate": "00", "colouring": [0, 0]}),
        ("p edge 2 1\ne 1 2", 1024, {"certificate": "0" * 19 + "1", "colouring": [0, 1]}),
        ("p edge 1 1\ne 1 1", 4, {"certificate": None, "colouring": None}),
    ],
)
def test_degenerate_instances(tmp_path, text, colours, expected):
    (tmp_path / "input").write_text(text)
    assert answer(tmp_path / "input", colours) == expected


def test_a_missing_file_is_bad_input(lemmacheck):
    assert "absent.cnf: cannot be read" in lemmacheck("certificate", "absent.cnf", status=2).stderr


def test_the_limit_on_conflicts_says_how_far_the_search_got(lemmacheck, root):
    arguments = root / "examples/petersen.col", "--colours", 3, "--max-conflicts", 1
    message = lemmacheck("certificate", *arguments, status=2).stderr
    assert "limit of 1 conflicts" in message and "of the 20 bits" in message and "--max-conflicts" in message


def test_ctrl_c_inside_the_solver_is_an_interrupt():
    # Twelve pigeons in eleven holes keep the solver busy until the signal comes.
    script = """
import os, signal, subprocess
from itertools import combinations
from lemmacheck.impl.lex import LexOracle
from lemmacheck.impl.verifier.sat import Formula, sat_instance

pigeons = [list(range(1 + 11 * pigeon, 12 + 11 * pigeon)) for pigeon in range(12)]
apart = [[-a, -b] for hole in zip(*pigeons) for a, b in combinations(hole, 2)]
instance = sat_instance(Formula(132, pigeons + apart))
oracle = LexOracle(instance.language, instance.z)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    subprocess.Popen(["sh", "-c", f"sleep 0.1; kill -INT {os.getpid()}"])
    oracle(2**132)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "interrupted\n"


def test_python_sat_passes_as_first_certificate(lemmacheck, root):
    target = f"first_certificate={root / 'examples/pysat_first.py'}:first_certificate"
    claims = lemmacheck("check", "--impl", target, "--profile", "quick", "--json")["claims"]
    assert {claim["id"]: claim["verdict"] for claim in claims} == {"lex.first-certificate": "holds"}


@pytest.mark.parametrize("seed", range(20))
def test_the_second_solver_carries_on_where_the_first_stops(monkeypatch, seed):
    """The first solver is made to give up after a few answers, when some bits are settled."""
    answers = iter(range(seed % 5))

    class Tiring(Solver):
        def __init__(self, options, clauses):
            super().__init__(options, clauses)
            self.tires = options is IN_ORDER

        def solve(self, assumptions, conflicts):
            if self.tires and next(answers, None) is None:
                return None, conflicts
            return super().solve(assumptions, conflicts)

    monkeypatch.setattr(lex, "Solver", Tiring)
    rng = np.random.default_rng(seed)
    clauses = rng.integers(1, 13, (40, 3)) * rng.choice([-1, 1], (40, 3))
    instance = sat_instance(Formula(12, clauses.tolist()))
    first = lex.first_certificate(instance.language, instance.z)
    assert np.array_equal(first, instance.language.scan(instance.z).certificate)


def test_a_sparse_graph_takes_one_model(monkeypatch):
    """Each model costs as much as the whole graph, so one for each bit would be quadratic."""
    models, model = [], Solver.model
    monkeypatch.setattr(Solver, "model", lambda solver: models.append(solver) or model(solver))
    pairs = np.random.default_rng(0).integers(500, size=(500, 2)).tolist()
    instance = colouring_instance(Graph(500, [(u, v) for u, v in pairs if u != v]), 3)
    assert instance.language.accepts(instance.z, lex.first_certificate(instance.language, instance.z))
    assert len(models) == 1
