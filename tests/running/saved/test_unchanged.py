"""`--changed` skips a claim only while nothing that it depends on has changed."""

import os

import pytest

CLAIMS = """
import os, subprocess
from pathlib import Path
from lemmacheck import Claim
import helper
try:
    import optional
except ImportError:
    pass
def claim(name, check):
    Claim(name, "s").exhaustive()(check)
claim("data", lambda: Path("data.txt").read_text() == "1")
claim("plain", lambda: helper.ONE == 1)
claim("process", lambda: subprocess.call(["true"]) == 0)
claim("flag", lambda: not os.path.exists("flags/stop"))
claim("folder", lambda: os.listdir("inbox") == [])
claim("late", lambda: __import__("late").ONE == 1)
claim("variable", lambda: os.environ.get("GITHUB_RUN_ID") != "13")
"""
ALL = {"data", "plain", "process", "flag", "folder", "late", "variable"}


@pytest.fixture
def ran(lemmacheck, tmp_path):
    """Checks with --changed, and gives the claims that ran and those that were refuted."""
    for name, text in {
        "own.py": CLAIMS,
        "helper.py": "ONE = 1",
        "late.py": "ONE = 1",
        "data.txt": "1",
    }.items():
        (tmp_path / name).write_text(text)
    for name in ("inbox", "flags", "packages"):
        (tmp_path / name).mkdir()

    def check(*options, status=0, **variables):
        environment = os.environ | {"PYTHONPATH": "packages", "PYTHONDONTWRITEBYTECODE": "1"} | variables
        arguments = ["check", "--claims=own.py", "--changed", "--jobs=1", "--json", *options]
        results = lemmacheck(*arguments, status=status, env=environment)["claims"]
        refuted = {it["id"] for it in results if it["verdict"] == "refuted"}
        return {it["id"] for it in results if not it.get("unchanged")}, refuted

    return check


def test_a_claim_runs_again_when_what_it_read_has_changed(ran, tmp_path):
    assert ran(GITHUB_RUN_ID="1") == (ALL, set())
    (tmp_path / "notes.txt").write_text("no claim reads this")
    (tmp_path / "unrelated.py").write_text("")
    assert ran(GITHUB_RUN_ID="1", GITHUB_SHA="abc") == ({"process"}, set())
    for name, text in {"data.txt": "2", "flags/stop": "", "inbox/letter": "", "late.py": "ONE = 2"}.items():
        (tmp_path / name).write_text(text)
    assert ran(GITHUB_RUN_ID="13", status=1) == (ALL - {"plain"}, ALL - {"plain", "process"})


def test_any_doubt_runs_it(ran, lemmacheck, tmp_path):
    def runs(*options, **variables):
        return ran("plain", *options, **variables)[0] == {"plain"}

    assert runs()
    for name in ("optional.py", "packages/new-1.0.dist-info", "helper.py"):
        (tmp_path / name).write_text("ONE = 1  # new")
        assert runs(), name
    assert not runs()
    (record,) = (tmp_path / ".lemmacheck").glob("held/*/*.json")
    record.write_text(record.read_text().replace('"cases": 1', '"cases": 9'))
    assert runs()
    assert runs(ANY_VARIABLE="1")
    assert runs("--seed=1", ANY_VARIABLE="1")


def test_it_skips_existing_tests_too_and_says_so(lemmacheck, tmp_path):
    (tmp_path / "test_it.py").write_text(
        "from hypothesis import given, strategies as st\n@given(st.booleans())\ndef test_it(x): pass\n"
    )
    check = ["check", "--tests=.", "--changed", "--jobs=1", "--report=r.json"]
    lemmacheck(*check)
    shown = lemmacheck(*check).stdout
    assert "test_it  holds  skipped: nothing that it depends on has changed" in shown
    assert "1 skipped as unchanged" in shown
    (tmp_path / "conftest.py").write_text("")
    assert "skipped" not in lemmacheck(*check).stdout
