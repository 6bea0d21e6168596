"""Starting a program under test."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.processes.child import ChildProcess
from lemmacheck.processes.starting import keep_program

LONGEST_LINE = 128 << 20


@dataclass(frozen=True)
class Command:
    executable: str
    words: Sequence[str]
    environment: Mapping[str, str] | None = None
    directory: Path = field(default_factory=Path.cwd)

    def start(self) -> ChildProcess:
        """Its standard error is ours."""
        start = partial(keep_program, self.executable, self.words, self.environment, self.directory)
        return ChildProcess(start, LONGEST_LINE)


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
