"""The case that a worker is running, noted in shared memory for its parent to read after a crash or a hang.

The file holds a byte that says whether the note is whole, and then values written by `marshal`: the note, and
whatever the check has drawn or told since. A note costs about a microsecond, and no system call.
"""

import io
import marshal
import mmap
import os
from contextlib import suppress
from typing import Any

from lemmacheck.engine.cases.encoding import CaseNote
from lemmacheck.engine.results import Evidence
from lemmacheck.running.requests import RunningCase

_FIRST_SIZE = 1 << 16
_END = b"\0"  # no marshalled value begins so


class CaseNotes:
    """The worker's end."""

    def __init__(self, file: int) -> None:
        self._file, self._end = file, 1
        self._map(_FIRST_SIZE)

    def _map(self, size: int) -> None:
        size = max(size, os.fstat(self._file).st_size)
        if hasattr(os, "posix_fallocate"):  # a full disk then raises here, and is no SIGBUS later
            os.posix_fallocate(self._file, 0, size)
        else:
            os.ftruncate(self._file, size)
        self._memory, self._size = mmap.mmap(self._file, size), size

    def begin(self, note: CaseNote, evidence: Evidence) -> None:
        self._memory[0], self._end = 0, 1
        self.add((tuple(note), evidence))
        self._memory[0] = 1

    def add(self, value: Any) -> None:
        """A further choice, or the story so far."""
        written, start = marshal.dumps(value) + _END, self._end
        if (end := start + len(written)) > self._size:
            self._map(2 * end)
        self._memory[start:end], self._end = written, end - 1

    def end(self) -> None:
        self._memory[0] = 0


def read_notes(file: int) -> RunningCase | None:
    """None if no case was running."""
    content = io.BytesIO(os.pread(file, os.fstat(file).st_size, 0))
    if content.read(1) != b"\1":
        return None
    values = []
    with suppress(ValueError, EOFError, TypeError):
        while True:
            values.append(marshal.load(content))
    if not values:  # a worker that still runs has just begun the next note
        return None
    (fields, evidence), *later = values
    note, stories = CaseNote(*fields), [it for it in later if type(it) is dict]
    if note.choices is not None:
        note.choices.extend(it for it in later if type(it) is not dict)
    return RunningCase(note.stored(), stories[-1] if stories else {}, evidence)
