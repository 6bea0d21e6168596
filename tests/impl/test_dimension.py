import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pytest
import typer

from lemmacheck.errors import InputError
from lemmacheck.impl.dimension import (
    final_bounds,
    littlestone,
    littlestone_bounds,
    littlestone_dimension,
    vc,
    vc_bounds,
    vc_dimension,
)
from lemmacheck.impl.dimension.classes import ConceptClass, closed_neighbourhoods
from lemmacheck.properties.dimension.classes import as_array, few_ones
from lemmacheck.spec.dimension import is_shattered_tree, shatters
from lemmacheck.theory.commands import dimension as command
from lemmacheck.theory.readers.classes import read_class


@pytest.fixture
def hard_class(tmp_path):
    """Its VC dimension is far out of reach."""
    matrix = np.random.default_rng(0).integers(2, size=(3000, 120))
    np.savetxt(tmp_path / "hard.csv", matrix, "%d", ",")
    return matrix.tolist()


def test_public_classes_get_their_known_dimensions_with_true_witnesses(data):
    for answer in data.answers("classes"):
        source = read_class(answer["path"])
        concepts = ConceptClass.of(source.matrix)
        of_set, of_tree = final_bounds(vc_bounds(concepts)), final_bounds(littlestone_bounds(concepts))
        matrix = source.matrix.toarray() if source.is_graph else source.matrix
        assert matrix.shape == (int(answer["concepts"]), int(answer["points"]))
        assert of_set.exact == len(of_set.witness) == int(answer["vc_dimension"]), answer["file"]
        assert answer["littlestone_dimension"] in ("-", str(of_tree.exact)), answer["file"]
        assert shatters(matrix, of_set.witness)
        assert is_shattered_tree(matrix, of_tree.witness, of_tree.exact)


def test_json_holds_both_dimensions_and_their_witnesses(lemmacheck, root):
    path = root / "examples" / "intervals.csv"
    answer, matrix = lemmacheck("dimension", path, "--json"), read_class(path).matrix
    assert (answer["vc"], answer["littlestone"], len(answer["shattered"])) == (2, 3, 2)
    assert shatters(matrix, answer["shattered"]) and is_shattered_tree(matrix, answer["tree"], 3)


def test_text_names_the_points_by_their_headings(lemmacheck, tmp_path):
    (tmp_path / "a.csv").write_text("never,sometimes\n0,0\n0,1\n0,1\n")
    assert lemmacheck("dimension", "a.csv").stdout.splitlines() == [
        "Concepts               3 (2 distinct) on 2 points",
        "VC dimension           1",
        "Littlestone dimension  1",
        "Shattered set          sometimes",
        "Shattered tree         one path a line:",
        "  sometimes = 0  → concept 0",
        "  sometimes = 1  → concept 1",
    ]


@pytest.mark.parametrize(
    ("name", "text", "vertices"),
    [("a.col", "p edge 3 1\ne 2 3\n", [1, 2, 3]), ("a.edges", "ada ada\nbo cy\n", ["ada", "bo", "cy"])],
)
def test_a_graph_is_answered_in_its_own_vertex_names(lemmacheck, tmp_path, name, text, vertices):
    (tmp_path / name).write_text(text)
    answer = lemmacheck("dimension", name, "--json")
    assert answer["tree"] == [vertices[0], vertices[1], vertices[0]]
    assert answer["shattered"][0] in vertices


@pytest.mark.parametrize(("only", "expected"), [("vc", [2, None]), ("littlestone", [None, 3])])
def test_only_leaves_the_other_dimension_out(lemmacheck, root, only, expected):
    answer = lemmacheck("dimension", root / "examples" / "intervals.csv", "--only", only, "--json")
    assert [answer["vc"], answer["littlestone"]] == expected


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "a.csv: cannot be read"), (["--timeout", "nan"], "above 0")]
)
def test_bad_input_gets_status_2(lemmacheck, arguments, cause):
    assert cause in lemmacheck("dimension", "a.csv", *arguments, status=2).stderr


def test_a_timeout_prints_the_bounds_reached(lemmacheck, hard_class):
    answer = lemmacheck("dimension", "hard.csv", "--timeout", 0.5, "--json", status=3)
    lower, upper = answer["bounds"]["vc"]
    assert answer["vc"] is None and lower == len(answer["shattered"]) < upper
    assert shatters(hard_class, answer["shattered"])


def test_progress_shows_on_a_terminal_and_an_interrupt_prints_the_bounds(tmp_path, hard_class):
    screen, terminal = pty.openpty()
    arguments = [sys.executable, "-m", "lemmacheck", "dimension", tmp_path / "hard.csv", "--json"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"VC dimension at least 9" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.stdout.read())
    os.close(screen)
    assert process.returncode == 130
    assert len(answer["shattered"]) == answer["bounds"]["vc"][0] >= 9
    assert shatters(hard_class, answer["shattered"])


def test_on_a_graph_the_littlestone_search_ends_soon_after_the_vc_search(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.edges").write_text("1 2\n2 3\n3 4\n")
    monkeypatch.setattr(command, "GRAPH_GRACE_SECONDS", 0)
    monkeypatch.setattr(command.signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(littlestone.TreeFinder, "search", lambda finder, depth: iter(float, 1))
    with pytest.raises(typer.Exit) as stopped:
        command.dimension(tmp_path / "a.edges")
    printed = capsys.readouterr()
    assert stopped.value.exit_code == 0 and "--only littlestone" in printed.err
    assert "VC dimension           1\nLittlestone dimension  at least 0, at most 2" in printed.out


def test_a_large_sparse_graph_is_never_made_dense():
    vertices = 100_000  # as a matrix, 10 GB
    cycle = closed_neighbourhoods(vertices, [(v, (v + 1) % vertices) for v in range(vertices)])
    concepts = ConceptClass.of(cycle)
    assert (final_bounds(vc_bounds(concepts)).exact, final_bounds(littlestone_bounds(concepts)).exact) == (
        2,
        2,
    )


def test_the_functions_take_lists_floats_and_truth_values():
    assert (
        vc_dimension([[0], [1]])
        == vc_dimension(np.eye(3))
        == littlestone_dimension(np.eye(3, dtype=bool))
        == 1
    )


@pytest.mark.parametrize("matrix", [[0, 1], [[]], [[0, 2]], [[0.5]], [[float("nan")]], [["0"]]])
def test_the_functions_refuse_what_is_no_class(matrix):
    with pytest.raises(InputError, match="matrix of 0 and 1"):
        vc_dimension(matrix)


def test_forgetting_solved_subclasses_changes_no_answer(monkeypatch):
    monkeypatch.setattr(littlestone, "MAX_REMEMBERED_BYTES", 1000)
    assert littlestone_dimension(as_array(few_ones(9, 3)[0])) == 3


def test_too_large_a_neighbourhood_is_refused(monkeypatch):
    monkeypatch.setattr(vc, "MAX_NEIGHBOURHOOD_CELLS", 1)
    with pytest.raises(InputError, match="past the limit"):
        vc_dimension(np.eye(100, dtype=np.uint8))
