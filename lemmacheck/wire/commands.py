"""Starting a program under test. `keeper.py` stands between it and this process."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.processes import keeper
from lemmacheck.processes.child import ChildProcess, Pipes

LONGEST_LINE = 128 << 20
_SECONDS_TO_EXIT = 1.0
_KEEPER = keeper.__file__


@dataclass(frozen=True)
class Command:
    executable: str
    words: Sequence[str]
    environment: Mapping[str, str] | None = None
    directory: Path = field(default_factory=Path.cwd)

    def start(self) -> ChildProcess:
        """Its standard error is ours."""
        return ChildProcess(self._start_keeper, LONGEST_LINE)

    def _start_keeper(self, pipes: Pipes) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-I", "-S", _KEEPER, str(pipes.lifeline), self.executable, *self.words],
            stdin=pipes.input,
            stdout=pipes.output,
            pass_fds=[pipes.lifeline],
            cwd=self.directory,
            env=self.environment,
            start_new_session=True,  # it must outlive a worker that is killed with its group
        )


def exit_status(program: ChildProcess, *, unless_it_reads: bool = False) -> int | None:
    """Waits a moment for it. None if the program runs on."""
    deadline = time.monotonic() + _SECONDS_TO_EXIT
    while (status := program.process.poll()) is None:
        if time.monotonic() > deadline or (unless_it_reads and not program.has_read_nothing()):
            break
        time.sleep(0.001)
    return status


def executable(name: str) -> str:
    """Its links are kept, since a virtual environment's python is one."""
    if found := shutil.which(name):
        return str(Path(found).absolute())
    if os.path.isdir(name):  # noqa: PTH112 - unlike Path's, it takes a word of any length
        raise InputError("cannot start: it is a folder", name)
    if not os.path.exists(name):  # noqa: PTH110
        raise InputError(f"cannot start: there is no such {'file' if '/' in name else 'command'}", name)
    cause = "it is not executable" if "/" in name else f"it is not on PATH; for the file here, write ./{name}"
    raise InputError(f"cannot start: {cause}", name)
