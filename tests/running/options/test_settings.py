"""The options of `check`, from the command line and from `[tool.lemmacheck]`."""

import subprocess
import sys
from pathlib import Path

import pytest

from lemmacheck import InputError
from lemmacheck.running.options.project_file import read_project_settings


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--impl", "vc_dimensoin=math:sqrt"], "unknown role vc_dimensoin; did you mean vc_dimension?"),
        (["--impl", "code=absent:f"], "No module named 'absent'"),
        (["--impl", "code=broken.py:f"], "broken.py:2: cannot be imported: ZeroDivisionError"),
        (["--impl", "code=vanishing.py:f"], "cannot be imported: it ended the process"),
        (["--impl", "code=math:pi"], "not callable"),
        (["--impl", "code"], "ROLE=module:name"),
        (["nothing.*"], "no claim matches nothing.*"),
        (["--claims", "absent.py"], "absent.py"),
        (["--instance", "absent.cnf"], "absent.cnf: cannot be read"),
        (["--instance", "broken.py"], "name ends in one of .cnf"),
        (["--instance", "tree.json", "--report", "./tree.json"], "would replace it"),
        (["--report", "r.txt"], ".json, .xml, .md, .html"),
        (["--report", "broken.py/r.json"], "cannot be written"),
        (["--baseline", "broken.py"], "broken.py:2: is not a JSON report"),
        (["--shard", "0/2"], "1 ≤ I ≤ K"),
        (["--timeout", "nan"], "positive number"),
        (["--profile", "slow"], "quick, ci or deep"),
    ],
)
def test_bad_input_is_refused_with_its_cause(lemmacheck, tmp_path, arguments, cause):
    Path(tmp_path, "broken.py").write_text("\n1 / 0\n")
    Path(tmp_path, "vanishing.py").write_text("import os\nos._exit(0)\n")
    refusal = lemmacheck("check", "--jobs", 1, *arguments, status=2)
    assert cause in refusal.stderr
    assert not refusal.stdout


@pytest.mark.parametrize(
    "table",
    [
        "tools.lemmacheck",
        "lemmacheck",
        "tool.lemmachek",
        "tool.lemma-check",
        "Tool.LemmaCheck",
        '"tool.lemmacheck"',
        "tool.pytest.ini_options.lemmacheck",
        "tool.lemma.check",
        "[lemmacheck]",
    ],
)
def test_a_misspelt_table_is_refused(tmp_path, table):
    (tmp_path / "pyproject.toml").write_text(f'[{table}]\nimpl.code = "a:b"\n')
    with pytest.raises(InputError, match="would be ignored"):
        read_project_settings(tmp_path)


def test_a_dependency_on_lemmacheck_is_no_misspelt_table(tmp_path):
    tables = '[tool.poetry.dependencies]\nlemmacheck = {python = "3.12"}\n'
    tables += '[tool.memcheck]\ntimeout = 5\n[tool.uv.sources]\nlemmacheck = {git = "u"}'
    (tmp_path / "pyproject.toml").write_text(tables)
    assert read_project_settings(tmp_path).project is None


def test_check_finds_the_table_from_a_subfolder_and_the_command_line_wins(lemmacheck, tmp_path, subjects):
    lines = 'claims = "subjects.py"', 'impl = ["double=subjects:right"]', "seed = 5", 'profile = "deep"'
    table = "\n".join(["[tool.lemmacheck]", *lines])
    (tmp_path / "pyproject.toml").write_text(table)
    (tmp_path / "inner").mkdir()
    report = lemmacheck("check", "--profile", "quick", "--json", cwd=tmp_path / "inner")
    assert (report["seed"], report["profile"], len(report["claims"])) == (5, "quick", 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sede = 1", "no option sede"),
        ('seed = "1"', "seed takes int"),
        ("jobs = true", "jobs takes int"),
        ('timeout = "1"', "timeout takes float"),
        ("jobs = 0", "at least 1"),
        ("=", "line 2"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.lemmacheck]\n{line}\n")
    with pytest.raises(InputError, match=rf"pyproject\.toml: .*{cause}"):
        read_project_settings(tmp_path)


def test_every_key_takes_the_type_of_its_option(tmp_path):
    lines = "timeout = 2", "jobs = 3", "prove = true", 'patterns = "a.*"', 'shard = "1/2"'
    (tmp_path / "pyproject.toml").write_text("\n".join(["[tool.lemmacheck]", *lines]))
    read = read_project_settings(tmp_path)
    assert (read.timeout, read.jobs, read.prove, read.patterns, read.shard) == (2, 3, True, ["a.*"], "1/2")


@pytest.mark.parametrize(
    ("start", "refusal"),
    [
        ("runpy.run_module('lemmacheck', run_name='__main__')", "lemmacheck"),
        ("lemmacheck.check()", "InputError"),
    ],
)
def test_windows_is_refused_in_a_line(tmp_path, start, refusal):
    command = [sys.executable, "-c", f"import lemmacheck, os, runpy; del os.fork; {start}", "check"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and f"{refusal}: claims do not run on Windows" in done.stderr
