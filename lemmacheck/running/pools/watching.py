"""What a parent looks for while its worker says nothing: a case that seems to hang, and a stalled process."""

import json
import logging
import time
from pathlib import Path

from lemmacheck.running.plan import Task
from lemmacheck.running.worker.shared_files import SharedFiles

_SECONDS_TO_SEEM_HUNG = 3
_CHARACTERS_SHOWN = 300


class SlowCaseWatch:
    """Shows the first case that seems to hang. Right code may be slow, so this gives no verdict."""

    def __init__(self, files: SharedFiles, task: Task) -> None:
        self._files, self._task = files, task
        self._mark, self._since = b"", time.monotonic()
        plan = task.plan
        # Some built-in checks take long by design.
        self._is_done = plan.libraries and not (plan.filled or plan.claim_files or plan.tests)

    def look(self) -> None:
        if self._is_done:
            return
        if (mark := self._files.case_mark()) != self._mark:
            self._mark, self._since = mark, time.monotonic()
        elif time.monotonic() - self._since >= _SECONDS_TO_SEEM_HUNG:
            self._show()

    def _show(self) -> None:
        if not (running := self._files.running_case()):
            return
        self._is_done = True
        case, shown = running.case, json.dumps(running.case["input"])
        if len(shown) > _CHARACTERS_SHOWN:
            shown = f"{shown[:_CHARACTERS_SHOWN]}…"
        limit = self._task.plan.seconds_allowed
        logging.getLogger("lemmacheck").warning(
            f"{self._task.claim['id']}: one case of {case['check']} has run for {_SECONDS_TO_SEEM_HUNG} s"
            + (f", on {shown}" if case["input"] else "")
            + f". The claim is inconclusive if it reaches its time limit of {limit:g} s."
        )


class StallWatch:
    """Sees that a process has used no processor time for a while. Without /proc it never does."""

    def __init__(self, pid: int, seconds: float) -> None:
        self._stat, self._seconds = Path(f"/proc/{pid}/stat"), seconds
        self._ticks: list[bytes] = []
        self._since = time.monotonic()

    def has_stalled(self) -> bool:
        try:
            ticks = self._stat.read_bytes().rpartition(b")")[2].split()[11:15]
        except OSError:
            return False
        if ticks != self._ticks:
            self._ticks, self._since = ticks, time.monotonic()
        return time.monotonic() - self._since > self._seconds
