"""What a worker leaves in files, for its parent to read if the code under test ends or hangs it."""

import json
import os
import re
import traceback
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from lemmacheck.engine.cases import Place
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.engine.tracebacks import ending, is_ours

_OUTPUT_BYTES_KEPT = 4000
_OUTPUT_BYTES_ON_DISK = 1 << 20
_FRAMES_KEPT = 30


@dataclass(frozen=True)
class InHand:
    """The case that was running."""

    place: Place
    evidence: Evidence  # of its check, so far


class BlackBox(NamedTuple):
    """Three open files that both processes share."""

    case_file: int
    output_file: int  # both of the worker's output streams
    stack_file: int  # for `faulthandler`

    def begin_case(self, place: Place, evidence: Evidence) -> None:
        head = json.dumps([place.check, place.seed, place.false_alarm, evidence])
        os.pwrite(self.case_file, f"{head}\n{place.case}\n".encode(), 0)
        if self.output_size():
            os.ftruncate(self.output_file, 0)

    def end_case(self) -> None:
        os.pwrite(self.case_file, b"\n", 0)

    def in_hand(self) -> InHand | None:
        try:
            head, case, _ = _read(self.case_file, 0).split("\n", 2)
            check, seed, false_alarm, evidence = json.loads(head)
            json.loads(case)
        except ValueError:  # no case was running, or the worker was killed in the middle of the note
            return None
        return InHand(Place(check, case, seed, false_alarm), evidence)

    def output_size(self) -> int:
        return os.lseek(self.output_file, 0, os.SEEK_END)

    def output(self, since: int = 0) -> str:
        """The end of what the case has printed."""
        end = _read(self.output_file, max(self.output_size() - _OUTPUT_BYTES_KEPT, since))
        return end[-_OUTPUT_BYTES_KEPT:]  # the file may have grown meanwhile

    def trim_output(self) -> None:
        """Code that prints without end must not fill the disk."""
        if self.output_size() > _OUTPUT_BYTES_ON_DISK:
            end = self.output()
            os.ftruncate(self.output_file, 0)
            os.write(self.output_file, end.encode())

    def remains(self) -> dict[str, str]:
        """The `traceback` and `output` of a case that did not end by itself, where there are any."""
        dumped = re.findall(r'^  File "(.*)", line (\d+) in (.*)$', _read(self.stack_file, 0), re.MULTILINE)
        os.ftruncate(self.stack_file, 0)
        os.lseek(self.stack_file, 0, os.SEEK_SET)
        # The innermost come first. Beyond the case lie Hypothesis and, in a fork, whoever called us.
        within = list(takewhile(lambda frame: not frame[0].endswith("/engine/case_run.py"), dumped))
        frames = [(file, int(line), name, None) for file, line, name in reversed(within) if not is_ours(file)]
        lines = traceback.format_list(frames[-_FRAMES_KEPT:])
        stack = "".join(["Traceback (most recent call last):\n", *lines]).rstrip() if lines else ""
        return {name: text for name, text in (("traceback", stack), ("output", self.output())) if text}

    def crash(self, status: int) -> dict[str, Any]:
        """The fields of the counterexample of a case that ended its process."""
        how = ending(status)
        return {
            "fault": "crash",
            "message": f"it ended the process with {how}",
            "expected": "an answer",
            "got": how,
            **self.remains(),
        }


def is_crash(found: Counterexample) -> bool:
    return found["fault"] == "crash"


def _read(file: int, start: int) -> str:
    return os.pread(file, max(os.fstat(file).st_size - start, 0), start).decode(errors="backslashreplace")
