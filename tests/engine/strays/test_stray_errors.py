"""A failure in the background refutes, unless somebody has retrieved it."""

import asyncio
import multiprocessing
import operator
import os
import subprocess
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing.pool import ThreadPool

import pytest
from in_process import checked

FORK = multiprocessing.get_context("fork")
LASTING_POOL = ThreadPoolExecutor(1)


def negative(x):
    assert x < 0


def negative_later(x):
    time.sleep(0.15)
    negative(x)


def in_a_future(x):
    with ThreadPoolExecutor() as pool:
        pool.map(negative, [x])


def in_a_future_that_outlives_the_check(x):
    LASTING_POOL.submit(negative_later, x)


def in_a_future_beside_one_that_is_read(x):
    with ThreadPoolExecutor() as pool:
        pool.submit(negative, x)
        pool.submit(abs, x).result()


def a_crash_in_a_future(x):
    with ThreadPoolExecutor() as pool:
        pool.submit(operator.truediv, 1, x - 1)


def in_a_process_pool(x):
    with ProcessPoolExecutor(1, FORK) as pool:
        pool.submit(negative, x)


def in_a_task_of_a_pool(x):
    with ThreadPool(1) as pool:
        pool.apply_async(negative, [x]).wait()


def in_a_lazy_map(x):
    pool = ThreadPool(1)
    pool.imap(negative, [x])
    pool.close()
    pool.join()


def in_a_child(x):
    FORK.Process(target=negative, args=[x]).start()


def in_a_spawned_child(x):
    child = multiprocessing.get_context("spawn").Process(target=unittest.TestCase().assertLess, args=[x, 0])
    child.start()
    child.join()


def in_a_bare_fork(x):
    if not (child := os.fork()):
        negative(x)
        sys.exit()
    os.waitpid(child, 0)


def beside_a_coroutine(start):
    async def main():
        kept = start(asyncio.get_running_loop())
        await asyncio.sleep(0.02)
        return [kept]

    asyncio.run(main())


async def negative_soon(x):
    negative(x)


def in_a_task(x):
    beside_a_coroutine(lambda loop: asyncio.create_task(negative_soon(x)))


def in_a_callback(x):
    beside_a_coroutine(lambda loop: loop.call_soon(negative, x))


def in_the_loops_executor(x):
    beside_a_coroutine(lambda loop: loop.run_in_executor(None, negative, x))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "check",
    [
        in_a_future,
        in_a_future_that_outlives_the_check,
        in_a_future_beside_one_that_is_read,
        a_crash_in_a_future,
        in_a_process_pool,
        in_a_task_of_a_pool,
        in_a_lazy_map,
        in_a_child,
        in_a_spawned_child,
        in_a_bare_fork,
        in_a_task,
        in_a_callback,
        in_the_loops_executor,
    ],
)
def test_an_error_that_nobody_retrieves_refutes_its_own_case(claim, check):
    claim.exhaustive([{"x": -1}, {"x": 1}])(check)
    assert checked(claim)["counterexample"]["input"] == {"x": 1}


def handles_the_first_of_two():
    with ThreadPoolExecutor() as pool, suppress(AssertionError):
        wait(futures := [pool.submit(negative, 1), pool.submit(negative, 2)])
        futures[0].result()


def takes_the_winner_of_a_race():
    with ThreadPoolExecutor() as pool:
        pool.submit(int, "no number")
        assert pool.submit(int, "1").result() == 1


def reads_the_exit_code():
    child = FORK.Process(target=negative, args=[1])
    child.start()
    child.join()
    assert child.exitcode == 1
    child.close()


def has_an_error_callback():
    with ThreadPool(1) as pool:
        pool.apply_async(negative, [1], error_callback=repr).wait()


def gathers_and_cancels():
    async def main():
        asyncio.create_task(asyncio.sleep(9)).cancel()
        await asyncio.gather(negative_soon(1), negative_soon(2), return_exceptions=True)

    asyncio.run(main())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "check",
    [
        handles_the_first_of_two,
        takes_the_winner_of_a_race,
        reads_the_exit_code,
        has_an_error_callback,
        gathers_and_cancels,
    ],
)
def test_an_error_that_the_code_deals_with_does_not_refute(claim, check):
    claim.exhaustive()(check)
    assert checked(claim)["verdict"] == "holds"


def test_a_module_that_the_case_itself_imports_is_watched():
    script = """
import sys
from lemmacheck.engine.state import active
active.strays.start()
assert "concurrent.futures.thread" not in sys.modules
from concurrent.futures import ThreadPoolExecutor
ThreadPoolExecutor().submit(int, "no number")
assert isinstance(active.strays.finish(), ValueError)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
