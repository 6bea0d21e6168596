"""`lemmacheck.check` in a process that has threads, which its forks lack."""

import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lemmacheck import Claim, check
from lemmacheck.running.pools import from_python


@pytest.fixture
def executor(monkeypatch):
    monkeypatch.setattr(from_python, "_SECONDS_IDLE", 0.1)
    with ThreadPoolExecutor(1) as executor:
        executor.submit(int).result()
        yield executor


@pytest.mark.parametrize("patience", [None, 0.05])
@pytest.mark.parametrize(("total", "verdict"), [(3, "holds"), (4, "refuted")])
def test_code_that_needs_a_thread_gets_its_own_verdict(claim, executor, patience, total, verdict):
    caller = os.getpid()

    @claim.exhaustive()
    def adds_up():
        assert executor.submit(sum, [1, 2]).result(None if os.getpid() == caller else patience) == total

    assert check(claim, jobs=1).data["claims"][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("code", "verdict"),
    [(lambda: os._exit(9), "refuted"), (lambda: threading.Event().wait(), "inconclusive")],
)
def test_a_crash_or_a_hang_still_does_not_harm_the_caller(claim, executor, code, verdict):
    claim.exhaustive()(code)
    assert check(claim, jobs=1, timeout=0.6).data["claims"][0]["verdict"] == verdict


def test_numbas_parallel_loops_run_after_the_caller_has_used_them():
    script = """
import numba, numpy as np
from lemmacheck import Claim, check
double = numba.vectorize(["int64(int64)"], target="parallel")(lambda x: 2 * x)
double(np.arange(9))
claim = Claim("double.sum", "doubling doubles the sum")
claim.exhaustive()(lambda: bool(double(np.arange(9)).sum() == 72))
assert (result := check(claim, jobs=1)), result
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_it_leaves_no_thread_of_its_own(claim):
    claim.exhaustive()(lambda: True)
    before = set(threading.enumerate())
    assert check(claim, jobs=2) and set(threading.enumerate()) <= before


@pytest.mark.parametrize(("limit", "verdict"), [(2, "holds"), (1, "refuted")])
def test_an_async_check_runs_in_a_caller_whose_event_loop_is_running(limit, verdict):
    waits = Claim("waits", "x is under the limit")

    @waits.exhaustive([{"x": 1}])
    async def is_under(x):
        await asyncio.sleep(0)
        assert x < limit

    async def notebook_cell():
        task = asyncio.current_task()
        (result,) = check(waits, isolate=False, remember=False).data["claims"]
        assert asyncio.current_task() is task
        await asyncio.sleep(0)
        return result

    result = asyncio.run(notebook_cell())
    assert result["verdict"] == verdict
    assert verdict == "holds" or result["counterexample"]["got"] == "AssertionError"
