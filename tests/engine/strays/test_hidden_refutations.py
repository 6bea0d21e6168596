"""A failed `expect` refutes even where the check does not see it."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from in_process import checked

from lemmacheck import (
    expect,
)


def wrong_sum():
    expect("sum", got=1, expected=2)


def in_a_joined_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def in_an_executor(work):
    with ThreadPoolExecutor(1) as threads:
        threads.submit(work)


def in_a_fork(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()


def caught(work):
    with suppress(BaseException):
        work()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "hidden",
    [in_a_joined_thread, lambda work: threading.Timer(0.05, work).start(), in_an_executor, in_a_fork, caught],
)
def test_a_failed_expect_refutes_wherever_it_happens(claim, hidden):
    claim.exhaustive()(lambda: hidden(wrong_sum))
    assert "wrong sum" in checked(claim)["counterexample"]["message"]


def test_an_error_in_a_thread_refutes(claim):
    claim.exhaustive()(lambda: in_a_joined_thread(lambda: 1 / 0))
    assert "ZeroDivisionError" in checked(claim)["counterexample"]["message"]


def test_a_caught_failure_stands_if_its_case_is_the_first_to_import_numpy():
    """Such a case runs again with numpy seeded, and this one fails only the first time."""
    script = """
import contextlib, sys
from lemmacheck import Claim, require
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
claim = Claim("c", "s")
@claim.exhaustive()
def check():
    with contextlib.suppress(BaseException):
        require("numpy" in sys.modules, "wrong at first")
    import numpy
assert check_claim(claim, RunConfig(0, "ci", {}, {}, 0), Watcher())["verdict"] == "refuted"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
