"""The fixtures that pytest tests share are torn down in each worker, and a failure of that is shown."""

import pytest

TESTS = """
import os, pytest
from hypothesis import given, strategies as st

@pytest.fixture(scope="session")
def server():
    open(f"up-{{os.getpid()}}", "w").close()
    yield
    os.rename(f"up-{{os.getpid()}}", f"down-{{os.getpid()}}")
    {last_words}

@given(st.booleans())
def test_it(server, flag):
    assert {holds}
"""


@pytest.fixture
def write(tmp_path):
    return lambda **parts: (tmp_path / "test_it.py").write_text(TESTS.format(**parts))


def test_every_worker_tears_down_also_the_one_that_confirms_a_counterexample(lemmacheck, write, tmp_path):
    write(holds="flag", last_words="")
    lemmacheck("check", "--tests", ".", "--jobs", 1, status=1)
    assert (len(list(tmp_path.glob("up-*"))), len(list(tmp_path.glob("down-*")))) == (0, 2)


@pytest.mark.parametrize(("last_words", "cause"), [("1 / 0", "ZeroDivision"), ("os._exit(7)", "status 7")])
def test_a_failed_teardown_is_bad_input_after_the_report(lemmacheck, write, last_words, cause):
    write(holds="True", last_words=last_words)
    done = lemmacheck("check", "--tests", ".", "--jobs", 1, status=2)
    assert "1 holds" in done.stdout
    assert "the teardown of a shared fixture failed" in done.stderr and cause in done.stderr


def test_it_fails_a_run_of_pytest(python_m, write, tmp_path):
    write(holds="True", last_words="1 / 0")
    done = python_m("pytest", "--lemmacheck", cwd=tmp_path)
    assert done.returncode == 1 and "the teardown of a shared fixture failed" in done.stdout


def test_it_is_bad_input_on_a_cluster_too(lemmacheck, write):
    from distributed import LocalCluster

    write(holds="True", last_words="1 / 0")
    in_this_process = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **in_this_process) as cluster:
        done = lemmacheck("check", "--tests", ".", "--cluster", cluster.scheduler_address, status=2)
    assert "1 holds" in done.stdout and "the teardown of a shared fixture failed" in done.stderr
