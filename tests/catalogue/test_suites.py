"""Unedited Hypothesis tests, under `check --tests` and `pytest --lemmacheck`."""

import json

import pytest

PROJECT = {
    "pytest.ini": """
[pytest]
addopts = --strict-markers -ra -x --lemmacheck
pythonpath = source
filterwarnings = error::UserWarning
""",
    "source/library.py": """
def clamp(x):
    return min(x, 10) if x < 50 else x
""",
    "tests/conftest.py": """
import pytest

@pytest.fixture(scope="module", params=[1, 2])
def step(request):
    return request.param

@pytest.fixture
def broken():
    raise OSError("no database")

def pytest_collection_modifyitems(items):
    # As the plugins for asyncio and trio do.
    import asyncio
    for item in items:
        if item.name == "test_async_fails":
            inner = item.obj.hypothesis.inner_test
            item.obj.hypothesis.inner_test = lambda **case: asyncio.run(inner(**case))
""",
    "tests/test_skipped_file.py": "import pytest\npytest.importorskip('no_such_module')\n",
    "tests/test_bad_file.py": "\nimport no_such_module\n",
    "tests/test_kinds.py": """
import os, unittest, warnings
from unittest import mock
import pytest
from hypothesis import Phase, assume, example, given, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from library import clamp

small = st.integers(0, 100)

def test_plain():
    assert False

@pytest.mark.parametrize("sign", [1, -1])
@given(x=small)
def test_fixtures(step, sign, x):
    assert sign * (x + step) > 0

@given(small)
def test_clamp_fails(x):
    assert clamp(x) <= 10

@example(1234)
@given(small)
def test_example_fails(x):
    assert x != 1234

@example(0).xfail(raises=ZeroDivisionError)
@given(st.integers(1, 9))
def test_xfail_example(x):
    1 / x

@example(1).xfail()
@given(small)
def test_xfail_example_fails(x):
    pass

@settings(phases=[Phase.explicit])
@example(1)
@given(small)
def test_examples_only(x):
    assert x == 1 and settings().phases == (Phase.explicit,)

@mock.patch("os.getcwd", lambda: "patched")
@given(small)
def test_outer_decorator(x):
    assert os.getcwd() == "patched"

@given(small)
def test_warning_fails(x):
    warnings.warn("careful")

@given(small)
def test_unimplemented_fails(x):
    if x > 50:
        raise NotImplementedError

@given(small)
async def test_async_fails(x):
    assert x < 50

@given(small)
def test_crash_fails(x):
    if x >= 50:
        os._exit(3)

@pytest.mark.skip(reason="not today")
@given(small)
def test_skipped(x):
    assert False

@pytest.mark.xfail(reason="known", strict=True)
@given(small)
def test_xfailed(x):
    assert False

@given(small)
def test_broken_fixture(broken, x):
    pass

def test_second_call_fails():
    for limit in (200, 50):
        @given(small)
        def inner(x):
            assert x < limit
        inner()

def test_expects_a_failure():
    @given(small)
    def inner(x):
        raise KeyError(x)
    with pytest.raises(KeyError):
        inner()

class Counter(RuleBasedStateMachine):
    def __init__(self, limit=10**6):
        super().__init__()
        self.count, self.limit = 0, limit

    @rule()
    def add(self):
        self.count += 1
        assert self.count < self.limit

TestCounter = Counter.TestCase

def test_machine_with_a_fixture_fails(tmp_path):
    run_state_machine_as_test(lambda: Counter(3))

@given(st.integers(0, 10**6))
def test_seldom_met(x):
    assume(x % 29 == 7)

@given(small)
def test_never_met(x):
    assume(False)

@example(70)
@given(small)
def test_interrupt_fails(x):
    if x > 50:
        raise KeyboardInterrupt

@given(st.data())
def test_data_fails(data):
    assert data.draw(small) < 50

class TestUnit(unittest.TestCase):
    def setUp(self):
        self.limit, self.cases = 200, 0

    def setup_example(self):
        self.cases += 1

    @given(small)
    def test_set_up(self, x):
        self.assertTrue(self.cases and x < self.limit)

    @given(small)
    def test_subtest_fails(self, x):
        with self.subTest():
            self.assertLess(x, 50)
""",
}
EXPECTED = {
    "test_fixtures[1-1]": "holds",
    "test_fixtures[2-1]": "holds",
    "test_fixtures[1--1]": "refuted",
    "test_fixtures[2--1]": "refuted",
    "test_xfail_example": "holds",
    "test_examples_only": "holds",
    "test_outer_decorator": "holds",
    "test_expects_a_failure": "holds",
    "test_seldom_met": "holds",
    "test_never_met": "inconclusive",
    "runTest": "holds",
    "test_set_up": "holds",
    "test_skipped": "skipped",
    "test_xfailed": "skipped",
    "tests/test_skipped_file.py": "skipped",
    "test_broken_fixture": "error",
    "tests/test_bad_file.py": "error",
}


def write_project(folder):
    for name, text in PROJECT.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    write_project(folder := tmp_path_factory.mktemp("project"))
    return folder


@pytest.fixture(scope="module")
def results(project, python_m):
    done = python_m(
        "lemmacheck", "check", "--tests=tests", "--profile=quick", "--jobs=1", "--json", cwd=project
    )
    assert done.returncode == 2, done.stderr
    return {it["id"].rpartition("::")[2]: it for it in json.loads(done.stdout)["claims"]}


def test_each_hypothesis_test_has_the_verdict_that_pytest_gives(results):
    source = PROJECT["tests/test_kinds.py"]
    failing = [line.split("def ")[1].split("(")[0] for line in source.splitlines() if "_fails(" in line]
    verdicts = {name: "error" if "error" in it else it["verdict"] for name, it in results.items()}
    assert verdicts == EXPECTED | dict.fromkeys(failing, "refuted")


@pytest.mark.parametrize(
    "name", ["test_clamp_fails", "test_crash_fails", "test_async_fails", "test_second_call_fails"]
)
def test_a_counterexample_is_shrunk_and_repeats(results, name):
    found = results[name]["counterexample"]
    assert found["input"] == {"x": 50}
    assert found.get("repeats_alone", True)


def test_a_machine_is_refuted_in_its_own_steps(results):
    assert results["test_machine_with_a_fixture_fails"]["counterexample"]["steps"][1:] == ["state.add()"] * 3


def test_what_cannot_run_says_why_and_where(results):
    assert results["test_broken_fixture"]["error"] == {
        "message": "its set-up failed: OSError: no database",
        "file": "tests/conftest.py",
        "line": 10,
    }
    assert results["tests/test_bad_file.py"]["error"]["line"] == 2
    assert results["test_skipped"]["reason"] == "it was skipped: not today"
    assert results["test_xfailed"]["reason"] == "it is expected to fail: known"


def test_a_report_replays_from_another_folder_until_the_fault_is_mended(tmp_path, lemmacheck):
    write_project(tmp_path)
    name = "tests/test_kinds.py::test_clamp_fails"
    lemmacheck("check", name, "--tests=tests/test_kinds.py", "--jobs=1", "--report=found.json", status=1)
    lemmacheck("replay", "../found.json", cwd=tmp_path / "source", status=1)
    (tmp_path / "source/library.py").write_text("def clamp(x):\n    return min(x, 10)\n")
    lemmacheck("replay", "found.json")


def test_pytest_runs_its_hypothesis_tests_as_claims(project, python_m):
    chosen = "plain or crash or test_fixtures or skipped or xfailed"
    options = "--maxfail=0", "-k", chosen, "--lemmacheck-profile=quick"
    done = python_m("pytest", "tests/test_kinds.py", *options, cwd=project)
    assert "4 failed, 2 passed, 1 skipped, 20 deselected, 1 xfailed" in done.stdout
    assert "tests/test_kinds.py::test_crash_fails is refuted" in done.stdout


def test_a_path_with_no_hypothesis_test_is_bad_input(tmp_path, lemmacheck):
    (tmp_path / "test_plain.py").write_text("def test_plain():\n    pass\n")
    assert "finds no Hypothesis test" in lemmacheck("check", "--tests=.", "--jobs=1", status=2).stderr
    assert "no such file" in lemmacheck("check", "--tests=--version", "--jobs=1", status=2).stderr


def test_a_pattern_does_not_hide_that_a_file_cannot_be_imported(lemmacheck, tmp_path):
    (tmp_path / "test_broken.py").write_text("import no_such_module\n")
    done = lemmacheck("check", "--tests", "test_broken.py", "*overlap", status=2)
    assert "test_broken.py:1: pytest cannot collect it: ModuleNotFoundError" in done.stderr


SHARING = """
import pytest
from hypothesis import given, strategies as st

def note(text):
    with open("log", "a") as log:
        log.write(text + " ")

@pytest.fixture(scope="{scope}")
def {scope}_wide():
    note("{scope}")
    yield
    note("/{scope}")

@pytest.mark.parametrize("copy", [1, 2])
@given(flag=st.booleans())
def test_it({scope}_wide, copy, flag):
    pass
"""


def test_a_fixture_lasts_as_long_as_its_scope_and_no_plugin_leaves_a_folder(lemmacheck, tmp_path):
    for name, scope in (("a", "session"), ("b", "module"), ("c", "class")):
        (tmp_path / f"test_{name}.py").write_text(SHARING.format(scope=scope))
    lemmacheck("check", "--tests=.", "--jobs=1", "--profile=quick")
    events = (tmp_path / "log").read_text().split()
    assert events == ["session", "module", "/module", *["class", "/class"] * 2, "/session"]
    assert not (tmp_path / ".benchmarks").exists()


EXCLUSIVE = """
import pathlib, pytest
from hypothesis import given, strategies as st

@pytest.fixture(scope="session")
def lock():
    pathlib.Path("lock").mkdir()
    yield
    pathlib.Path("lock").rmdir()

@given(x=st.integers(0, 20))
def test_first(lock, x):
    assert x < 10

@given(x=st.integers(0, 20))
def test_second(lock, x):
    assert x < 5
"""


def test_with_one_job_only_one_worker_at_a_time_holds_a_shared_fixture(lemmacheck, tmp_path):
    (tmp_path / "test_it.py").write_text(EXCLUSIVE)
    # On the second seed, the remembered counterexamples need a worker with the first hash seed.
    for seed in (0, 1):
        options = "--tests=.", "--jobs=1", "--profile=quick", f"--seed={seed}", "--report=found.json"
        lemmacheck("check", *options, status=1)
        claims = json.loads((tmp_path / "found.json").read_text())["claims"]
        assert [claim["verdict"] for claim in claims] == ["refuted", "refuted"]
        assert all(claim["counterexample"].get("repeats_alone", True) for claim in claims)
        assert not (tmp_path / "lock").exists()


CHANGING = """
from hypothesis import given, strategies as st

@given(st.integers(0, 20))
def test_known(x):
    assert {known}

@given(st.integers(0, {most}))
def {name}(x):
    pass
"""


def test_a_baseline_and_shards_work_on_tests(lemmacheck, tmp_path):
    def write(known="x < 10", most=99, name="test_holds"):
        (tmp_path / "test_it.py").write_text(CHANGING.format(known=known, most=most, name=name))

    def changes(report):
        return {it["id"].removeprefix("test_it.py::"): it["change"] for it in report["changes"]}

    check = "check", "--tests=.", "--jobs=1", "--profile=quick", "--no-remember"
    write()
    lemmacheck(*check, "--report=base.json", status=1)
    write(most=5)
    lemmacheck(*check, "--baseline=base.json", "--shard=1/2", "--report=1.json")
    lemmacheck(*check, "--baseline=base.json", "--shard=2/2", "--report=2.json", status=1)
    merged = lemmacheck("merge", "1.json", "2.json", "--json", status=1)
    assert changes(merged) == {"test_known": "known", "test_holds": "weaker"}
    write(known="x < 10 and x != 3", name="test_renamed")
    by_file = lemmacheck(*check, "test_it.py", "--baseline=base.json", "--json", status=1)
    assert changes(by_file) == {"test_known": "refuted", "test_holds": "gone"}
