"""Worker processes on this machine, and the verdict when one is lost."""

import signal
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any, Self

from lemmacheck.engine.results import Result, concluded
from lemmacheck.errors import InputError
from lemmacheck.running.endings import ending
from lemmacheck.running.plan import Listing, Plan, Task
from lemmacheck.running.process import WorkerFault, WorkerLost, WorkerProcess


class Pool:
    """Starts a worker whenever a thread needs one and none is idle."""

    def __init__(self, jobs: int = 1) -> None:
        self._jobs = jobs
        self._lock = threading.Lock()
        self._is_closed = False
        self._busy: set[WorkerProcess] = set()
        # A second worker imports while the first lists the claims.
        self._idle = [WorkerProcess() for _ in range(min(jobs, 2))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()

    def listing(self, plan: Plan) -> Listing:
        """Imports all that the plan names, so bad input shows before any work starts."""
        listing: Listing = self._ask(plan)
        return listing

    def results(self, tasks: Sequence[Task]) -> Generator[tuple[Task, Result], None, None]:
        """Each task with its result, as they finish."""
        threads = ThreadPoolExecutor(max(self._jobs, 1))
        try:
            futures = {threads.submit(self.result, task): task for task in tasks}
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def result(self, task: Task) -> Result:
        if task.stored and task.stored.get("repeats_alone", True):
            replayed = self._verdict(task, stored=task.stored)
            if task.replay_only or replayed["verdict"] == "refuted":
                return replayed
        result = self._verdict(task)
        found = result["counterexample"]
        if found and task.confirms and not self._verdict(task, stored=found, fresh=True)["counterexample"]:
            found["repeats_alone"] = False
        return result

    def _verdict(self, task: Task, **request: Any) -> Result:
        started = time.monotonic()
        try:
            result: Result = self._ask(task.plan, claim=task.claim["id"], **request)
            return result
        except WorkerLost as lost:
            result = _from_loss(task, lost)
            is_new_crash = result["counterexample"] and not lost.found and not request
        if is_new_crash:
            with suppress(WorkerLost):
                shrunk = self._ask(task.plan, claim=task.claim["id"], crash=result["counterexample"])
                result["counterexample"] = shrunk["counterexample"] or result["counterexample"]
        result["seconds"] = round(time.monotonic() - started, 3)
        return result

    def _ask(self, plan: Plan, **request: Any) -> Any:
        try:
            return self._ask_once(plan, **request)
        except WorkerLost as lost:
            # These signals usually come from outside, and say nothing about the code unless they come again.
            if lost.status not in (-signal.SIGKILL, -signal.SIGTERM):
                raise
        return self._ask_once(plan, **request)

    def _ask_once(self, plan: Plan, *, fresh: bool = False, **request: Any) -> Any:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            worker = self._idle.pop() if self._idle and not fresh else WorkerProcess()
            self._busy.add(worker)
        is_sound = False
        try:
            answer = worker.ask(plan, **request)
            is_sound = True
            return answer
        finally:
            with self._lock:
                self._busy.remove(worker)
                if is_sound and not fresh and not self._is_closed:
                    self._idle.append(worker)
                else:
                    worker.close()


def _from_loss(task: Task, lost: WorkerLost) -> Result:
    so_far, case, seed, false_alarm = lost.in_hand or [None] * 4
    evidence = lost.evidence + ([so_far | {"unfinished": True}] if so_far else [])
    if lost.found:
        return concluded(task.claim, 0, evidence, lost.found)
    if lost.status is None:
        reason = f"it overran the time limit of {task.plan.seconds_allowed:g} s"
        result = concluded(task.claim, 0, evidence, None, reason)
        if so_far:
            result["stopped_on"] = case
        return result
    if not so_far:
        cause = f"while {task.claim['id']} was making its cases, {ending(lost.status)['message']}"
        raise InputError(cause) if task.plan.claim_files else WorkerFault(cause)
    crash: Any = {"check": so_far["check"], "input": case, "seed": seed, **ending(lost.status)}
    if so_far["kind"] == "statistical":
        crash["false_alarm"] = false_alarm
    return concluded(task.claim, 0, evidence, crash)
