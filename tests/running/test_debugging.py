"""A refutation is as easy to debug as a failed test, from the command, from pytest and from Python."""

import json
import random
import sys

import pytest
from hypothesis import strategies as st

import lemmacheck as api
from lemmacheck.importing import import_file

LIBRARY = """
import sys

def inner(items):
    secret = "never" + "shown"
    print("looking at", items)
    print("a warning", file=sys.stderr)
    return items[2]

def outer(items):
    if not items:
        return 0
    return inner(items)
"""
CLAIMS = """
import ctypes, os, pytest
from hypothesis import strategies as st
from lemmacheck import Claim
import library

claim = Claim("own", "s")

@claim.search({{"items": st.lists(st.integers(), min_size=1)}}, draws=10)
def check(items):
    {body}
"""


@pytest.fixture
def write(tmp_path):
    def files(body):
        (tmp_path / "library.py").write_text(LIBRARY)
        (tmp_path / "own.py").write_text(CLAIMS.format(body=body))
        (tmp_path / "pyproject.toml").write_text('[tool.lemmacheck]\nclaims = "own.py"\nreport = "r.json"')
        return tmp_path / "own.py"

    return files


@pytest.fixture
def found(write, monkeypatch):
    def counterexample(body):
        monkeypatch.delitem(sys.modules, "own", raising=False)
        return api.check(import_file(write(body)).claim, jobs=1).data["claims"][0]["counterexample"]

    return counterexample


@pytest.fixture
def under_pytest(python_m, tmp_path):
    return lambda *arguments, typed="": python_m("pytest", "-q", *arguments, cwd=tmp_path, input=typed).stdout


def test_a_counterexample_has_the_users_frames_and_its_own_output(found, tmp_path):
    counterexample = found("library.outer(items)")
    frames = [line.strip() for line in counterexample["traceback"].splitlines() if line.startswith("  File")]
    assert frames == [
        f'File "{tmp_path}/own.py", line 11, in check',
        f'File "{tmp_path}/library.py", line 13, in outer',
        f'File "{tmp_path}/library.py", line 8, in inner',
    ]
    assert counterexample["output"] == "looking at [0]\na warning\n"
    assert "nevershown" not in json.dumps(counterexample)


def test_a_crash_has_them_too_and_output_is_bounded(found):
    counterexample = found("print('x' * 10**7, 'last'); ctypes.string_at(0)")
    assert counterexample["traceback"].splitlines()[1].endswith("line 11, in check")
    assert counterexample["output"].endswith("x last\n")
    assert len(counterexample["output"]) <= 4000


def test_a_failed_assert_shows_its_values_and_evaluates_nothing_twice(found):
    assert found("stack = [5, 6]; assert stack.pop() == len(items)")["values"] == {
        "stack.pop()": 6,
        "len(items)": 1,
    }


def test_a_failed_call_shows_its_object_and_arguments_but_no_module_or_literal(found):
    assert found("assert str(len(items)).endswith('x')")["values"] == {"str(len(items))": "1"}
    assert found("import math; assert math.isclose(len(items), 5)")["values"] == {"len(items)": 1}


def test_a_value_that_json_lacks_is_shown_as_python_writes_it(found):
    values = found("x, y = float('nan'), {1}; assert x == y")["values"]
    assert values == {"x": {"$repr": "nan"}, "y": {"$repr": "{1}"}}


def test_replay_stops_in_the_users_frame(lemmacheck, write):
    write("library.outer(items)")
    assert "library.py" in lemmacheck("check", status=1).stdout
    assert "'nevershown'" in lemmacheck("replay", "r.json", "--pdb", status=1, input="p secret\nc\n").stdout
    write("breakpoint()")
    assert "(Pdb) 42" in lemmacheck("replay", "r.json", "--pdb", input="p items[0] + 42\nc\n").stdout
    assert "breakpoint()" in lemmacheck("check", status=3).stdout


def test_replay_steps_into_code_that_returned_a_wrong_value(lemmacheck, root):
    code = f"vc_dimension={root}/examples/my_vc.py:greedy"
    lemmacheck("check", "dimension.vc", "--profile", "quick", "--impl", code, "--report", "r.json", status=1)
    assert (
        "(Pdb) (4, 3)"
        in lemmacheck("replay", "r.json", "--pdb", status=1, input="p matrix.shape\nc\n").stdout
    )


def test_pytests_options_work_on_a_claim(write, under_pytest):
    write("library.outer(items)")
    assert "'nevershown'" in under_pytest("--pdb", typed="p secret\nc\n")
    write("library.outer([1, 2, 3])")
    shown = under_pytest("-s", "--cov=library", "--cov-branch", "--cov-report=term-missing")
    assert "looking at [1, 2, 3]" in shown
    assert next(line for line in shown.splitlines() if line.startswith("library.py")).split()[1:3] == [
        "10",
        "1",
    ]
    write("breakpoint() if items == [0] else None")
    assert "1 passed" in under_pytest(typed="c\n" * 3)  # a search may run a case again


def test_a_skipped_claim_is_no_pass(lemmacheck, write, under_pytest):
    write("pytest.skip('no GPU')")
    assert "1 skipped" in under_pytest()
    assert "skipped: no GPU" in lemmacheck("check", status=3).stdout


def test_a_script_survives_its_code_and_keeps_its_own_state(claim):
    claim.search({"x": st.integers(0, 999)})(lambda x: x < 500 or __import__("os")._exit(0))
    state = random.getstate()
    result = api.check(claim, "erratum.oracle-calls", profile="quick")
    assert not result.passed and not result and random.getstate() == state
    assert [it["verdict"] for it in result.data["claims"]] == ["holds", "refuted"]
    assert '{"x": 500}' in repr(result)


def test_a_notebook_checks_the_claims_of_its_cells(tmp_path):
    from nbclient import NotebookClient
    from nbformat import v4

    cells = [
        "import lemmacheck\nfrom hypothesis import strategies as st\nclaim = lemmacheck.Claim('cell', '<b>')",
        "@claim.search({'x': st.integers(0, 99)})\ndef small(x):\n    print('saw', x)\n    assert x + 1 < 50",
        "lemmacheck.check(claim)",
        "lemmacheck.check('dimension.vc', profile='quick', impl={'vc_dimension': lambda matrix: 0}).passed",
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (shown,), (passed,) = (cell.outputs for cell in notebook.cells[2:])
    assert all(words in shown.data["text/plain"] for words in ('{"x": 49}', "x + 1 = 50", "saw 49"))
    assert "&lt;b&gt;" in shown.data["text/html"]
    assert passed.data["text/plain"] == "False"
