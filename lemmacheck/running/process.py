"""The parent's handle on one worker process."""

import json
import logging
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.errors import InputError
from lemmacheck.running.endings import ending
from lemmacheck.running.plan import Plan

_SECONDS_TO_IMPORT = 120
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from lemmacheck.running.worker import serve; serve(int(sys.argv[1]), int(sys.argv[2]))"
)


def _environment() -> dict[str, str]:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return {
        # Workers fill the cores already.
        "OPENBLAS_NUM_THREADS": "1",
        # Hypothesis would keep its Unicode tables in the user's current folder.
        "HYPOTHESIS_STORAGE_DIRECTORY": f"{cache}/lemmacheck",
        **os.environ,
        # The order of a set must not differ between runs.
        "PYTHONHASHSEED": "0",
    }


class WorkerFault(Exception):
    """lemmacheck's own code failed in a worker."""


@dataclass
class WorkerLost(Exception):
    """The worker died or ran out of time. This is what is known of the claim that it was checking."""

    status: int | None  # None if time ran out
    evidence: list[Evidence]
    found: Counterexample | None
    in_hand: Any  # the evidence so far, case, seed and level of the attempt that was running, if any


class WorkerProcess:
    def __init__(self) -> None:
        self._case_file = tempfile.TemporaryFile()  # noqa: SIM115
        # The worker ends when this pipe closes, however its parent has gone.
        far_end, self._lifeline = os.pipe()
        shared = self._case_file.fileno(), far_end
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, shared), *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=shared,
            env=_environment(),
            # Its own group: Ctrl-C is not taken for the code's error, and its children can be ended with it.
            start_new_session=True,
        )
        os.close(far_end)
        self._unread = b""

    def ask(self, plan: Plan, **request: Any) -> Any:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{json.dumps({'plan': asdict(plan), **request})}\n".encode())
        news: dict[str, Any] = {}
        deadline = time.monotonic() + max(plan.seconds_allowed, _SECONDS_TO_IMPORT)
        while message := self._receive(deadline):
            news |= message
            match message:
                case {"answer": answer}:
                    return answer
                case {"refusal": cause}:
                    raise InputError(cause)
                case {"fault": trace}:
                    raise WorkerFault(trace)
                case {"notice": notice}:
                    logging.getLogger("lemmacheck").info(notice)
                case {"loaded": _} if "claim" in request:
                    deadline = time.monotonic() + plan.seconds_allowed
        raise self._loss(plan, news, out_of_time=time.monotonic() >= deadline)

    def _receive(self, deadline: float) -> dict[str, Any] | None:
        assert self._process.stdout
        while b"\n" not in self._unread:
            if (left := deadline - time.monotonic()) <= 0:
                return None
            if select.select([self._process.stdout], [], [], min(left, 0.5))[0]:
                if not (chunk := self._process.stdout.read(1 << 20)):
                    return None
                self._unread += chunk
            elif self._process.poll() is not None:  # a child of the worker may hold the pipe open
                return None
        line, _, self._unread = self._unread.partition(b"\n")
        return dict(json.loads(line))

    def _loss(self, plan: Plan, news: dict[str, Any], *, out_of_time: bool) -> Exception:
        self.kill()
        status = None if out_of_time else self._process.returncode
        if "loaded" not in news and status not in (-signal.SIGKILL, -signal.SIGTERM):
            how = "it takes too long" if status is None else ending(status)["message"]
            if named := [*plan.implementations.values(), *plan.claim_files]:
                return InputError(f"cannot be imported: {how}", ", ".join(named))
            return WorkerFault(f"a worker could not start: {how}")
        self._case_file.seek(0)
        in_hand = None
        with suppress(ValueError):  # killed in the middle of a write
            in_hand = json.loads(self._case_file.readline())
        return WorkerLost(status, news.get("evidence", []), news.get("found"), in_hand)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for file in (self._process.stdin, self._process.stdout, self._case_file):
            assert file
            file.close()
        os.close(self._lifeline)
