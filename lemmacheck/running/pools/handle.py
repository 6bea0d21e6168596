"""The parent's handle on one worker: it sends a request, follows the news, and enforces the time limit."""

import logging
import os
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from lemmacheck.errors import InputError
from lemmacheck.processes.child import ChildProcess, Closed, Silent
from lemmacheck.running.plan import Plan
from lemmacheck.running.pools.sharing import PieceDealer
from lemmacheck.running.pools.watching import SlowCaseWatch, StallWatch
from lemmacheck.running.requests import (
    CheckClaim,
    CheckEnded,
    Found,
    Loaded,
    NeedsPiece,
    Notice,
    Offer,
    PlanRequest,
    Reply,
    Request,
    RunPiece,
    Started,
    Surveying,
    TearDown,
    Withdrawn,
    WorkerLost,
)
from lemmacheck.running.worker.shared_files import SharedFiles

Share: TypeAlias = Callable[[Offer], PieceDealer]

_SECONDS_TO_IMPORT = 120
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_TO_END = 1


class WorkerProcess:
    def __init__(self, hash_seed: int, start: Callable[[SharedFiles], ChildProcess]) -> None:
        self.hash_seed = hash_seed  # a fork of the caller has the caller's instead
        self._open_files = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
        self.files = SharedFiles(*(file.fileno() for file in self._open_files))
        self.child = start(self.files)
        self.pid: int | None = None  # known once it has started
        self.lines_covered = b""
        self._plan: Plan | None = None  # of its last request, if it has answered that and not torn down

    def ask(self, request: Request, share: Share | None = None, seconds_idle: float | None = None) -> Any:
        """The answer, or `WorkerLost`. A claim is given up after `seconds_idle` without processor time."""
        self.child.send(request)
        self._plan = None
        answer = _OpenRequest(self, request, share, seconds_idle).wait()
        self._plan = None if isinstance(request, TearDown) else request.plan
        self.lines_covered = answer.lines_covered
        return answer.value

    @property
    def may_hold_fixtures(self) -> bool:
        return bool(self._plan and self._plan.tests)

    def tear_down(self) -> None:
        """Ends the fixtures that its pytest tests share. Raises `InputError` if that fails."""
        if self._plan and self.may_hold_fixtures:
            try:
                self.ask(TearDown(self._plan))
            except WorkerLost as lost:
                raise InputError(f"the teardown of a shared fixture failed: {lost.cause}") from None

    def close(self) -> None:
        self.child.stop()
        for file in self._open_files:
            file.close()


class _OpenRequest:
    """One request, from when it is sent until it is answered or its worker is lost."""

    def __init__(
        self, worker: WorkerProcess, request: Request, share: Share | None, idle: float | None
    ) -> None:
        self._worker, self._request, self._share, self._seconds_idle = worker, request, share, idle
        self._lost = WorkerLost()  # filled in as the news comes, in case it is needed
        self._deadline = time.monotonic() + max(request.plan.seconds_allowed, _SECONDS_TO_IMPORT)
        self._end_of_survey: float | None = None  # the claim's own deadline, while each check has one too
        self._dealer: PieceDealer | None = None
        self._slow_cases: SlowCaseWatch | None = None
        self._stalls: StallWatch | None = None

    def wait(self) -> Reply:
        try:
            while message := self._next_message():
                if isinstance(message, Reply):
                    return message
                if isinstance(message, Exception):
                    raise message
                self._take_news(message)
        finally:
            if self._dealer:
                self._dealer.withdraw()
        raise self._examine_loss()

    def _next_message(self) -> object:
        """None if the worker has ended, has stalled, or is out of time."""
        child = self._worker.child
        while (left := self._deadline - time.monotonic()) > 0 and not self._lost.is_stalled:
            self._worker.files.trim_output()
            try:
                return child.receive(min(left, _SECONDS_BETWEEN_LOOKS))
            except Silent:
                if child.exit_status(seconds=0) is not None:  # a process that it started holds the pipe open
                    break
            except Closed:
                break
            if self._slow_cases:
                self._slow_cases.look()
            if self._stalls:
                self._lost.is_stalled = self._stalls.has_stalled()
        return None

    def _take_news(self, news: object) -> None:
        lost = self._lost
        match news:
            case Started(pid):
                self._worker.pid = pid
            case Notice(text):
                logging.getLogger("lemmacheck").info(text)
            case Loaded():
                lost.had_loaded = True
                self._start_the_clock()
            case Found(found) if not lost.found or lost.found["check"] == found["check"]:
                lost.found = found
            case Surveying():
                self._end_of_survey = self._end_of_survey or self._deadline
                self._limit_the_next_check()
            case CheckEnded(evidence):
                lost.evidence, lost.checks_finished = evidence, lost.checks_finished + 1
                self._limit_the_next_check()
            case Offer() | Withdrawn():
                if self._dealer:
                    self._dealer.withdraw()
                self._dealer = self._share(news) if self._share and isinstance(news, Offer) else None
            case NeedsPiece() if self._dealer:
                self._worker.child.send(self._dealer.assign(news))

    def _start_the_clock(self) -> None:
        request, worker = self._request, self._worker
        if isinstance(request, PlanRequest):
            return
        seconds = request.seconds if isinstance(request, CheckClaim) else None
        self._deadline = time.monotonic() + (seconds or request.task.seconds_allowed)
        self._slow_cases = SlowCaseWatch(worker.files, request.task)
        if self._seconds_idle and worker.pid and not isinstance(request, RunPiece):
            self._stalls = StallWatch(worker.pid, self._seconds_idle)

    def _limit_the_next_check(self) -> None:
        request = self._request
        if self._end_of_survey and isinstance(request, CheckClaim) and request.seconds_per_check:
            self._deadline = min(self._end_of_survey, time.monotonic() + request.seconds_per_check)

    def _examine_loss(self) -> WorkerLost:
        """Ends the worker, and reads what it has left in its files."""
        lost, child, files = self._lost, self._worker.child, self._worker.files
        is_given_up = lost.is_stalled or time.monotonic() >= self._deadline
        if is_given_up and self._worker.pid and child.exit_status(seconds=0) is None:
            with suppress(ProcessLookupError):
                os.kill(self._worker.pid, signal.SIGUSR1)  # it writes down its stack, and ends
        child.exit_status(_SECONDS_TO_END)
        child.kill()
        lost.running_case = files.running_case()
        lost.status = None if is_given_up else child.exit_status(seconds=0)
        lost.failure = files.last_state() if lost.status is None else files.crash(lost.status)
        return lost
