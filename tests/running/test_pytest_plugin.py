"""The claims of `[tool.lemmacheck]` as the tests of a pytest run."""

import json

import pytest


@pytest.fixture
def project(tmp_path, subjects, python_m):
    """A user's project with one test of its own. Gives a function that runs pytest in it."""
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_own.py").write_text("def test_own():\n    assert True\n")

    def run(name, *arguments, options=""):
        table = f'claims = ["subjects.py"]\nimpl.double = "subjects.py:{name}"\nprofile = "quick"\n{options}'
        (tmp_path / "pyproject.toml").write_text(f"[tool.lemmacheck]\n{table}")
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


def test_inconclusive_is_no_pass_and_a_bad_target_is_an_error(project):
    assert "3 failed, 1 passed" in project("declines")
    assert "has nothing named absent" in project("absent")


def test_a_baseline_applies_under_pytest(project, tmp_path):
    project("wrong", options='report = "base.json"')
    assert not json.loads((tmp_path / "base.json").read_text())["partial"]
    shown = project("wrong", options='baseline = "base.json"\npatterns = ["*.value", "*.zero"]')
    assert "1 failed, 2 passed, 1 xfailed" in shown
    assert "double.even is gone" in shown
