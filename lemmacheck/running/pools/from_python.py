"""The pools of `lemmacheck.check`, whose claims are objects of the calling process.

Method: claims run in forks, which a crash or a hang cannot harm. But a fork has none of its parent's threads,
so right code that relies on one waits for ever there, or fails. If the caller has threads, a claim that
stalls or fails in a fork therefore runs again in the caller, and that verdict stands.

Limits: a stall is seen early only on Linux, and a run in the caller has a time limit only in the main thread.
Reference: "Contexts and start methods" in the documentation of `multiprocessing`.
"""

import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from typing import Any, NoReturn

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.results import Counterexample, Result, make_result
from lemmacheck.running.attempts import overran
from lemmacheck.running.plan import ClaimListing, Plan, Task
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.requests import ClaimRequest, ReplayCase, Request, WorkerLost
from lemmacheck.running.verdicts import run_task
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.running.worker.runner import InProcessRunner

_SECONDS_IDLE = 1.0


class _OutOfTime(KeyboardInterrupt):
    """The engine lets an interrupt pass, where it would blame any other error on the code."""


class InProcessPool(Pool):
    """For a debugger or a profiler."""

    def __init__(self, objects: CallerObjects) -> None:
        super().__init__()
        self._runner = InProcessRunner(objects, Watcher())

    def ask(self, request: Request) -> Any:
        return self._runner.ask(request)

    def results(self, tasks: Sequence[Task]) -> Generator[tuple[int, Result], None, None]:
        for place, task in enumerate(tasks):
            yield place, _with_callers_hash_seed(self.result(task))


class ForkedPool(Pool):
    def __init__(self, jobs: int, objects: CallerObjects) -> None:
        super().__init__(jobs, objects)
        self._in_caller = InProcessRunner(objects, Watcher())
        self._has_threads = threading.active_count() > 1
        self._has_users_threads = any(map(_may_be_the_users, threading.enumerate()))
        # Both hold the ids of claims.
        self._broken_by_fork: set[str] = set()
        self._crashed: set[str] = set()

    def close(self) -> None:
        super().close()
        self._threads.shutdown()  # or the next pool could take a dying thread of ours for the user's

    def listing(self, plan: Plan) -> ClaimListing:
        listing = super().listing(plan)
        # Counted only after a fork, since OpenBLAS ends its threads then, and is none the worse for it.
        if self._has_threads or len(list(Path("/proc/self/task").glob("*"))) > 1:
            self.seconds_idle = _SECONDS_IDLE
        return listing

    def ask(self, request: Request) -> Any:
        try:
            return super().ask(request)
        except WorkerLost as lost:
            is_the_forks = lost.is_stalled or (lost.status == -signal.SIGTERM and _has_numba_used_openmp())
            if isinstance(request, ClaimRequest):
                (self._broken_by_fork if is_the_forks else self._crashed).add(request.task.claim["id"])
            raise

    def results(self, tasks: Sequence[Task]) -> Generator[tuple[int, Result], None, None]:
        # All forks come first, since none may be made while a claim runs here.
        for place, result in list(super().results(tasks)):
            yield place, _with_callers_hash_seed(self._rerun_if_in_doubt(tasks[place], result))

    def _rerun_if_in_doubt(self, task: Task, forked: Result) -> Result:
        name, found = task.claim["id"], forked["counterexample"]
        if name in self._crashed:  # the caller must not crash too
            return forked
        try:
            with _time_limit(task.seconds_allowed):
                if name in self._broken_by_fork or (
                    found and self._has_users_threads and not self._fails_here(task, found)
                ):
                    return run_task(task, self._in_caller.ask)
        except _OutOfTime:
            if found:
                return make_result(task.claim, task.seconds_allowed, forked["evidence"], None, overran(task))
        return forked

    def _fails_here(self, task: Task, found: Counterexample) -> bool:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # the counterexample has the output
            again = self._in_caller.ask(ReplayCase(task, hash_seed=0, stored=found, once=True))
        return bool(again["counterexample"])


def _may_be_the_users(thread: threading.Thread) -> bool:
    modules = (type(thread).__module__, getattr(getattr(thread, "_target", None), "__module__", ""))
    is_a_notebooks = any(str(module).startswith(("ipykernel.", "IPython.")) for module in modules)
    return thread is not threading.current_thread() and not is_a_notebooks


def _has_numba_used_openmp() -> bool:
    """numba then ends, with SIGTERM, any fork that runs a parallel loop."""
    with suppress(KeyError, ValueError):  # it is not imported, or has run no such loop
        return bool(sys.modules["numba"].threading_layer() == "omp")
    return False


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> NoReturn:
        raise _OutOfTime

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual_handler = signal.signal(signal.SIGALRM, interrupt)
    usual_timer = signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *usual_timer)
        signal.signal(signal.SIGALRM, usual_handler)


def _with_callers_hash_seed(result: Result) -> Result:
    """A running interpreter cannot change its hash seed, nor tell one that it drew itself."""
    if found := result["counterexample"]:
        found.pop("hash_seed", None)
        if (hash_seed := os.environ.get("PYTHONHASHSEED", "")).isdecimal():
            found["hash_seed"] = int(hash_seed)
    return result
