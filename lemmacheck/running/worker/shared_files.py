"""What a worker leaves in files, for its parent to read if the code under test ends or hangs it."""

import os
import re
import traceback
from itertools import takewhile
from typing import Any, NamedTuple

from lemmacheck.engine.tracebacks import describe_exit, is_ours
from lemmacheck.running.requests import RunningCase
from lemmacheck.running.worker.case_notes import read_notes

_OUTPUT_BYTES_KEPT = 4000
_OUTPUT_BYTES_ON_DISK = 1 << 20
_FRAMES_KEPT = 30
_MARK_BYTES = 256


class SharedFiles(NamedTuple):
    """The descriptors of three temporary files that both processes have open."""

    case_file: int  # see case_notes.py
    output_file: int  # both of the worker's output streams
    stack_file: int  # for `faulthandler`

    def running_case(self) -> RunningCase | None:
        return read_notes(self.case_file)

    def case_mark(self) -> bytes:
        """It differs from one case to the next, and is cheap to read: the start of a note, with its seed."""
        return os.pread(self.case_file, _MARK_BYTES, 0)

    def clear_output(self) -> None:
        if self.output_size():
            os.ftruncate(self.output_file, 0)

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

    def last_state(self) -> dict[str, str]:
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
        how = describe_exit(status)
        return {
            "fault": "crash",
            "origin": how,
            "message": f"it ended the process with {how}",
            "expected": "an answer",
            "got": how,
            **self.last_state(),
        }


def _read(file: int, start: int) -> str:
    return os.pread(file, max(os.fstat(file).st_size - start, 0), start).decode(errors="backslashreplace")
