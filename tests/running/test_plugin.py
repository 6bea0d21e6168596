"""`[tool.lemmacheck]`, under pytest and under `check`."""

import json

import pytest

from lemmacheck import InputError
from lemmacheck.running.options.project_file import read_project_settings


@pytest.fixture
def project(tmp_path, subjects, python_m):
    """A user's project with one test of its own. Gives a function that runs pytest in it."""
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_own.py").write_text("def test_own():\n    assert True\n")

    def run(name, *arguments, options=""):
        table = f'[tool.lemmacheck]\nclaims = ["subjects.py"]\nimpl.double = "subjects.py:{name}"\n{options}'
        (tmp_path / "pyproject.toml").write_text(table)
        return python_m("pytest", "-q", *arguments, cwd=tmp_path).stdout

    return run


@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [
        ([], "1 failed, 3 passed"),
        (["tests"], "1 failed, 3 passed"),
        (["tests/test_own.py"], "\n1 passed"),
        (["pyproject.toml::double.zero"], "\n1 passed"),
        (["-m", "not lemmacheck"], "1 passed, 3 deselected"),
    ],
)
def test_each_claim_is_a_test(project, arguments, outcome):
    shown = project("wrong", *arguments)
    assert outcome in shown
    assert ('{"x": 1000}' in shown) == ("failed" in outcome)


@pytest.mark.parametrize(
    "paths",
    [
        'testpaths = ["tests", "README.md"]',
        'testpaths = ["tests/test_*.py"]',
        'addopts = "tests/test_own.py"',
        'addopts = "--ignore-glob=*.toml"',
    ],
)
def test_testpaths_leave_no_claim_out(project, tmp_path, paths):
    (tmp_path / "README.md").touch()
    options = f"[tool.pytest.ini_options]\n{paths}"
    assert "1 failed, 3 passed" in project("wrong", "--doctest-glob=*.md", options=options)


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


def test_inconclusive_is_no_pass_and_a_bad_target_is_an_error(project):
    assert "3 failed, 1 passed" in project("declines")
    assert "has nothing named absent" in project("absent")


def test_a_baseline_applies_under_pytest(project, tmp_path):
    project("wrong", options='report = "base.json"')
    assert not json.loads((tmp_path / "base.json").read_text())["partial"]
    shown = project("wrong", options='baseline = "base.json"\npatterns = ["*.value", "*.zero"]')
    assert "1 failed, 2 passed, 1 xfailed" in shown
    assert "double.even is gone" in shown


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
        ("jobs = 0", "at least 1"),
        ("=", "line 2"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.lemmacheck]\n{line}\n")
    with pytest.raises(InputError, match=rf"pyproject\.toml: .*{cause}"):
        read_project_settings(tmp_path)
