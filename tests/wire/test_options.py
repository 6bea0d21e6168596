"""`--program` and `--python` from the command line and from pyproject.toml."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

CHECK = ["check", "double.value", "--claims", "subjects.py", "--profile", "quick", "--jobs", 1]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks for processes in /proc")


@pytest.fixture(autouse=True)
def files(root, tmp_path):
    for name in ("subjects.py", "wire_program.py", "wire_targets.py"):
        shutil.copy(root / "tests" / name, tmp_path)


def program(*words):
    return "--program", f"double={shlex.join([sys.executable, '-IS', 'wire_program.py', *words])}"


def marking(tmp_path):
    """An interpreter that leaves a mark when it starts."""
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\ntouch "{tmp_path}/started"\necho a banner\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return python


def all_end(pids):
    deadline = time.monotonic() + 20
    while any(Path("/proc", pid).exists() for pid in pids) and time.monotonic() < deadline:
        time.sleep(0.01)
    return len(pids) >= 3 and time.monotonic() < deadline


@pytest.mark.parametrize("wire", ["program", "python"])
def test_a_refutation_replays_only_when_the_user_names_the_code(lemmacheck, tmp_path, wire):
    python, mark = marking(tmp_path), tmp_path / "started"
    if wire == "program":
        named, target = ["--program", f"double={python} -IS wire_program.py exits"], []
        python.write_text(python.read_text().replace("echo a banner\n", ""))
    else:
        named, target = ["--python", python], ["--impl", "double=wire_targets.py:raises"]
    report = lemmacheck(*CHECK, *named, *target, "--report", "r.json", "--json", status=1)
    found = report["claims"][0]["counterexample"]
    assert found["input"] == {"x": 1000} and "repeats_alone" not in found
    assert found["output"] == ("this is large\n" if wire == "program" else "doubling 1000\n{ raw\n")
    assert {"wire_program.py", "wire_targets.py"} & report["code"].keys()

    mark.unlink()
    assert "a report never starts one" in lemmacheck("replay", "r.json", status=2).stderr
    assert "this run does not" in lemmacheck(*CHECK, "--baseline", "r.json", status=1).stdout
    lemmacheck("merge", "r.json", status=1)
    assert not mark.exists()
    again = lemmacheck("replay", "r.json", *named, "--json", "--jobs", 1, status=1)
    assert again["claims"][0]["counterexample"] == found


def test_pyproject_names_them_relative_to_itself(lemmacheck, tmp_path):
    marking(tmp_path)
    (tmp_path / "below").mkdir()
    command = json.dumps(f"{sys.executable} -IS wire_program.py")
    for table in f"program.double = {command}", 'python = "./python"\nimpl.double = "wire_targets:double"':
        (tmp_path / "pyproject.toml").write_text(f'[tool.lemmacheck]\nclaims = "subjects.py"\n{table}\n')
        report = lemmacheck("check", "double.zero", "--json", "--jobs", 1, cwd=tmp_path / "below")
        assert report["claims"][0]["under_test"] == ["double"]
        assert (tmp_path / "started").exists() == ("python" in report) != ("programs" in report)


@on_linux
def test_a_program_that_floods_its_errors_overruns_and_is_ended(lemmacheck, tmp_path):
    (result,) = lemmacheck(*CHECK, *program("floods errors"), "--timeout", 1.5, "--json", status=3)["claims"]
    assert result["stopped_on"]["x"] >= 1000 and 0 < len(result["output"]) <= 4000
    assert all_end((tmp_path / "pids").read_text().split())


@on_linux
def test_a_script_that_is_killed_leaves_nothing_running(tmp_path):
    script = f"""
import os, lemmacheck
double = lemmacheck.program({program("leaves children")[1].partition("=")[2]!r}, "double")
double(1000)
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert all_end((tmp_path / "pids").read_text().split())


def test_one_that_dies_at_once_is_bad_input_and_its_words_are_shown(lemmacheck, tmp_path):
    command = f"sat_verifier={sys.executable} missing.py"
    done = lemmacheck("check", "--program", command, "--report", "r.json", "--jobs", 1, status=2)
    assert "cannot start" in done.stderr and "can't open file" in done.stderr
    assert not done.stdout and not list(tmp_path.glob("*.json"))
