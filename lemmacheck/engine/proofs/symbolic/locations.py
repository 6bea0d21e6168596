"""The line of the user's at which something happened, for the reason of an inconclusive proof."""

import sys
from typing import Protocol

from lemmacheck.engine.tracebacks import is_installed, is_ours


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
    if not lines:  # a built-in circuit, which runs without the interpreter
        frame = sys._getframe()
        while frame.f_back and frame.f_globals["__name__"].startswith("lemmacheck.engine."):
            frame = frame.f_back
        return place(frame.f_code.co_filename, frame.f_lineno)
    lines = [it for it in lines if not it[0].startswith("<generated")] or lines
    if all(is_ours(file) and "/engine/" in file for file, _ in lines):
        return ""
    users = next((it for it in lines if _is_the_users(it[0])), lines[0])
    if users == lines[0] or is_ours(lines[0][0]):
        return place(*users)
    return f"{place(*users)}, in {place(*lines[0])}"


def _is_the_users(file: str) -> bool:
    return not (is_installed(file) or is_ours(file) or file.startswith("<frozen"))
