"""What a worker leaves in temporary files, for its parent to read if the code under test ends or hangs it.

One file has a note of the running case, one all that the worker prints, and one its stack.
"""

import io
import marshal
import os
import re
import traceback
from contextlib import suppress
from itertools import takewhile
from typing import Any

from lemmacheck.engine.cases.encoding import CaseNote
from lemmacheck.engine.results import Evidence
from lemmacheck.engine.tracebacks import describe_exit, is_ours
from lemmacheck.running.requests import RunningCase

_END_OF_NOTE = b"\0"  # no marshalled value begins so
_MARK_BYTES = 256
_OUTPUT_BYTES_KEPT = 4000
_OUTPUT_BYTES_ON_DISK = 1 << 20
_FRAMES_KEPT = 30


class SharedFiles:
    """Each of the two processes makes one, from its own descriptors."""

    def __init__(self, case_file: int, output_file: int, stack_file: int) -> None:
        self._case_file, self.output_file, self.stack_file = case_file, output_file, stack_file
        self.descriptors = case_file, output_file, stack_file
        self._note_size = 0

    # The running case. A note is written for every case, so it is in `marshal`'s fast format.

    def begin_case(self, note: CaseNote, evidence: Evidence) -> None:
        self._note_size = 0
        self.add_to_case((tuple(note), evidence))

    def add_to_case(self, value: Any) -> None:
        """A further choice that the check has drawn, or a dict of all its steps, draws and notes so far."""
        content = marshal.dumps(value)
        os.pwrite(self._case_file, content + _END_OF_NOTE, self._note_size)
        self._note_size += len(content)

    def end_case(self) -> None:
        os.pwrite(self._case_file, _END_OF_NOTE, 0)

    def case_mark(self) -> bytes:
        """It differs from one case to the next, and is cheap to read: the start of a note, with its seed."""
        return os.pread(self._case_file, _MARK_BYTES, 0)

    def running_case(self) -> RunningCase | None:
        content, values = io.BytesIO(_read(self._case_file)), []
        with suppress(ValueError, EOFError, TypeError):
            while True:
                values.append(marshal.load(content))
        if not values:
            return None
        (fields, evidence), *later = values
        note, details = CaseNote(*fields), [it for it in later if type(it) is dict]
        if note.choices is not None:
            note.choices.extend(it for it in later if type(it) is not dict)
        return RunningCase(note.stored(), details[-1] if details else {}, evidence)

    # Its output

    def clear_output(self) -> None:
        if self.output_size():
            os.ftruncate(self.output_file, 0)

    def output_size(self) -> int:
        return os.lseek(self.output_file, 0, os.SEEK_END)

    def output(self, since: int = 0) -> str:
        """The end of what the case has printed."""
        end = _read(self.output_file, max(self.output_size() - _OUTPUT_BYTES_KEPT, since))
        return end.decode(errors="backslashreplace")[
            -_OUTPUT_BYTES_KEPT:
        ]  # the file may have grown meanwhile

    def trim_output(self) -> None:
        """Code that prints without end must not fill the disk."""
        if self.output_size() > _OUTPUT_BYTES_ON_DISK:
            end = self.output()
            os.ftruncate(self.output_file, 0)
            os.write(self.output_file, end.encode())

    # After a crash or a hang

    def last_state(self) -> dict[str, str]:
        """The `traceback` and `output` of a case that did not end by itself, where there are any."""
        dump = _read(self.stack_file).decode(errors="backslashreplace")
        dumped = re.findall(r'^  File "(.*)", line (\d+) in (.*)$', dump, re.MULTILINE)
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


def _read(file: int, start: int = 0) -> bytes:
    return os.pread(file, max(os.fstat(file).st_size - start, 0), start)
