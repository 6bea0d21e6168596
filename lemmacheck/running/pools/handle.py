"""The parent's handle on one worker process: it sends a request, and follows the news until the answer."""

import json
import logging
import os
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.errors import InputError, SkippedImport, StartError, WorkerFault
from lemmacheck.processes.child import ChildProcess, Closed, Silent, Started
from lemmacheck.running.plan import Plan
from lemmacheck.running.pools.fork_server import NoServer
from lemmacheck.running.pools.sharing import SharedCase
from lemmacheck.running.pools.slow_cases import SlowCases
from lemmacheck.running.requests import WorkerLost
from lemmacheck.running.worker.shared_files import BlackBox

_SECONDS_TO_IMPORT = 120
_SECONDS_BETWEEN_LOOKS = 0.1


class WorkerProcess:
    def __init__(self, hash_seed: int, start: Callable[[Sequence[int]], Started]) -> None:
        """`start` gets the files for `worker.serve`."""
        self.hash_seed = hash_seed  # a fork of the caller has the caller's instead
        self._files = [tempfile.TemporaryFile() for _ in BlackBox._fields]  # noqa: SIM115
        self._box = BlackBox(*(file.fileno() for file in self._files))
        try:
            self._child = ChildProcess(lambda pipes: start((*pipes, *self._box)))
        except NoServer:
            raise WorkerFault("a worker could not start") from None
        self._process = self._child.process
        self._seconds_idle: float | None = None  # after which a request is given up
        self._is_stalled = False
        self._slow_cases: SlowCases | None = None
        self.covered = ""

    def ask(self, plan: Plan, request: dict[str, Any], share: Callable[[dict[str, Any]], SharedCase]) -> Any:
        self._send({"plan": asdict(plan), **request})
        self._seconds_idle = self._slow_cases = None
        lost, is_loaded, shared = WorkerLost(), False, None
        end_of_claim = 0.0  # set in a survey, where each check has a shorter limit of its own
        deadline = time.monotonic() + max(plan.seconds_allowed, _SECONDS_TO_IMPORT)
        try:
            while message := self._receive(deadline):
                match message:
                    case {"answer": answer}:
                        return answer
                    case {"refusal": cause}:
                        raise InputError(cause)
                    case {"not_started": cause}:
                        raise StartError(cause)
                    case {"skipped": cause}:
                        raise SkippedImport(cause)
                    case {"fault": trace}:
                        raise WorkerFault(trace)
                    case {"notice": notice}:
                        logging.getLogger("lemmacheck").info(notice)
                    case {"covered": covered}:
                        self.covered = covered
                    case {"loaded": _}:
                        is_loaded, self._seconds_idle = True, request.get("seconds_idle")
                        if "claim" in request:
                            self._slow_cases = SlowCases(self._box, plan, request["claim"])
                            deadline = time.monotonic() + request.get("seconds", plan.seconds_allowed)
                    case {"surveying": _} if "seconds_to_survey" in request:
                        end_of_claim = end_of_claim or deadline
                        deadline = min(end_of_claim, time.monotonic() + request["seconds_to_survey"])
                    case {"found": found} if not lost.found or lost.found["check"] == found["check"]:
                        lost.found = found
                    case {"evidence": evidence}:
                        lost.evidence = evidence
                        lost.checks_finished += 1
                        if end_of_claim:
                            deadline = min(end_of_claim, time.monotonic() + request["seconds_to_survey"])
                    case {"offer": offer}:
                        if shared:
                            shared.withdraw()
                        shared = share(offer) if offer else None
                    case {"needs_piece": index, "patience": patience} if shared:
                        self._send(shared.reply(index, patience))
        finally:
            if shared:
                shared.withdraw()
        self._examine(lost, out_of_time=self._is_stalled or time.monotonic() >= deadline)
        if is_loaded or lost.status in (-signal.SIGKILL, -signal.SIGTERM):
            raise lost
        how = (
            "it takes too long"
            if lost.status is None
            else f"it ended the process with {describe_exit(lost.status)}"
        )
        if named := [*plan.filled.values(), *plan.claim_files, *plan.tests]:
            raise InputError(f"cannot be imported: {how}", ", ".join(named))
        raise WorkerFault(f"a worker could not start: {how}")

    def _send(self, message: dict[str, Any]) -> None:
        with suppress(Closed):
            self._child.write(f"{json.dumps(message)}\n".encode())

    def _receive(self, deadline: float) -> dict[str, Any] | None:
        """None if the worker has ended, has stalled, or is out of time."""
        ticks, last_active = None, time.monotonic()
        while (left := deadline - time.monotonic()) > 0:
            self._box.trim_output()
            try:
                return dict(json.loads(self._child.line(min(left, _SECONDS_BETWEEN_LOOKS))))
            except Silent:
                if self._process.poll() is not None:  # a child of the worker may hold the pipe open
                    break
            except Closed:
                break
            if self._slow_cases:
                self._slow_cases.look()
            if not self._seconds_idle:
                continue
            if (now := _processor_ticks(self._process.pid)) is None or now != ticks:
                ticks, last_active = now, time.monotonic()
            elif time.monotonic() - last_active > self._seconds_idle:
                self._is_stalled = True
                break
        return None

    def _examine(self, lost: WorkerLost, *, out_of_time: bool) -> None:
        if out_of_time:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGUSR1)  # it writes down where it is
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        status = self.kill()
        lost.is_stalled = self._is_stalled
        lost.running_case = self._box.running_case()
        lost.status = None if out_of_time else status
        lost.fault = self._box.last_state() if out_of_time else self._box.crash(status)

    def kill(self) -> int:
        # By its id too, since a fork that has only just started has no group of its own yet.
        for kill in (os.killpg,) if self._process.poll() is not None else (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(self._process.pid, signal.SIGKILL)
        return self._process.wait()

    def close(self) -> None:
        self.kill()
        for file in self._files:
            file.close()
        self._child.stop()


def _processor_ticks(process: int) -> list[bytes] | None:
    """None where there is no /proc."""
    try:
        with open(f"/proc/{process}/stat", "rb") as stat:  # noqa: PTH123
            return stat.read().rpartition(b")")[2].split()[11:15]
    except OSError:
        return None
