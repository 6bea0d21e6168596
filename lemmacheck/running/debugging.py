"""Running a failure again in this process, where a debugger can reach it."""

import os
import pdb
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from types import TracebackType
from typing import Any

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.results import Evidence, Result, repeats_alone
from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import is_installed, is_ours
from lemmacheck.running.plan import Task
from lemmacheck.running.requests import CheckClaim, ReplayCase
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.running.worker.runner import InProcessRunner


class LastFailure(Watcher):
    """Keeps the last case that failed, with its error and so with its frames."""

    def __init__(self) -> None:
        self.case: CaseRun | None = None
        self.error: BaseException | None = None
        self.implementations: dict[str, Callable[..., Any]] = {}

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        judgement = case.judge()
        if judgement.error:
            self.case, self.error = case, judgement.error
            self.implementations = dict(active.implementations)
        return judgement


def run_here(task: Task, failed: Result) -> tuple[Result, LastFailure]:
    """Its stored case or, if that alone does not show the fault, the whole claim."""
    last, stored = LastFailure(), failed["counterexample"]
    with closing(InProcessRunner(CallerObjects(), last)) as runner:
        if stored and repeats_alone(stored):
            return runner.ask(ReplayCase(task, hash_seed=0, stored=stored, once=True)), last
        return runner.ask(CheckClaim(replace(task, surveys=False, remembered=[]), hash_seed=0)), last


def users_frames(error: BaseException) -> TracebackType | None:
    """The traceback without lemmacheck's frames, and without the libraries' below the user's last."""
    steps, step = [], error.__traceback__
    while step:
        if not is_ours(step.tb_frame.f_code.co_filename):
            steps.append(step)
        step = step.tb_next
    own = [at for at, step in enumerate(steps) if not is_installed(step.tb_frame.f_code.co_filename)]
    kept = None
    for step in reversed(steps[: own[-1] + 1] if own else steps):
        kept = TracebackType(kept, step.tb_frame, step.tb_lasti, step.tb_lineno)
    return kept


def restart_with_hash_seed(failures: Sequence[Result]) -> None:
    """Starts this command afresh if need be, since an interpreter cannot change its hash seed."""
    seeds = [str(found.get("hash_seed", 0)) for it in failures if (found := it["counterexample"])]
    if seeds and os.environ.get("PYTHONHASHSEED") != seeds[0]:
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": seeds[0]})


def debug(task: Task, failed: Result) -> Result:
    result, last = run_here(task, failed)
    if last.error and last.case and result["counterexample"]:
        print(f"{result['id']}: {result['counterexample']['message']}")
        if frames := users_frames(last.error):
            debugger = pdb.Pdb()
            debugger.reset()
            debugger.interaction(None, frames)
            if debugger.quitting:
                raise SystemExit(1)
        else:
            print("The code has returned, so this stops where its last call begins.")
            _stop_in_last_call(last.case, last.implementations, list(task.plan.filled))
    return result


def _stop_in_last_call(
    case: CaseRun, implementations: dict[str, Callable[..., Any]], filled: list[str]
) -> None:
    """Runs the case once to count its calls of the code under test, and again to stop in the last."""
    calls = 0

    def judge_stopping_at(call_number: int | None) -> None:
        nonlocal calls
        calls = 0

        def counted(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any, **keywords: Any) -> Any:
                nonlocal calls
                calls += 1
                if calls == call_number:
                    return pdb.runcall(function, *arguments, **keywords)
                return function(*arguments, **keywords)

            return call

        watched = {name: counted(it) for name, it in implementations.items() if name in filled or not filled}
        with active.checking(implementations | watched):
            case.again().judge()

    judge_stopping_at(None)
    judge_stopping_at(calls)
