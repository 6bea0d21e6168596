"""The line of the user's at which something happened, for the reason of an inconclusive proof."""

import sys
import traceback
from typing import Protocol

from lemmacheck.engine.tracebacks import is_in_engine, is_installed, is_ours


class FramePosition(Protocol):
    """A frame of the interpreter's."""

    line: int
    depth: int

    @property
    def file(self) -> str: ...

    @property
    def caller(self) -> "FramePosition | None": ...


def place(file: str, line: int | None) -> str:
    return f"{file.rpartition('/')[2]}, line {line}"


def here(position: FramePosition | None) -> str:
    """The innermost line of the user's, and that of a library if the run has gone on into one."""
    lines = []
    while position:
        lines.append((position.file, position.line))
        position = position.caller
    if not lines:
        return _place_without_the_interpreter()
    lines = [it for it in lines if not it[0].startswith("<generated")] or lines
    if all(is_in_engine(file) for file, _ in lines):
        return ""
    users = next((it for it in lines if _is_the_users(it[0])), lines[0])
    if users == lines[0] or is_ours(lines[0][0]):
        return place(*users)
    return f"{place(*users)}, in {place(*lines[0])}"


def _place_without_the_interpreter() -> str:
    """That of a built-in circuit. There is none if no code of the check is running, as in a strategy."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_globals["__name__"] == "lemmacheck.engine.case_run":  # it called the check
            break
        if not is_in_engine(frame.f_code.co_filename):
            return place(frame.f_code.co_filename, line)
    return ""


def _is_the_users(file: str) -> bool:
    return not (is_installed(file) or is_ours(file) or file.startswith("<frozen"))
