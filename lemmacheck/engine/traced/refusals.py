"""Why a path could not be followed, and the line of the user's at which that happened."""

import sys
from types import FrameType

from lemmacheck.engine.signals import Undecided

_LIBRARIES = frozenset({*sys.stdlib_module_names, "numpy", "z3"})
EVEN_CONDITION = "an even number other than 0 is used as a condition; compare it"


class Refusal(Undecided):
    """An unknown might not behave here as the Python value does."""


class TooMany(Refusal):
    """Each step is understood, but there are more paths than a proof may follow."""


class Unclear(Refusal):
    """What the proof states is unclear, so a failure on plain values would refute nothing."""


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_library(frame: FrameType) -> bool:
    return module_of(frame).partition(".")[0] in _LIBRARIES


def place(file: str, line: int | None) -> str:
    return f"{file.rpartition('/')[2]}, line {line}"


def here() -> str:
    frame = users_frame()
    return place(frame.f_code.co_filename, frame.f_lineno)


def users_frame() -> FrameType:
    """The innermost one that is neither the engine's nor a library's."""
    frame = sys._getframe()
    while frame.f_back and (module_of(frame).startswith("lemmacheck.engine.") or is_library(frame)):
        frame = frame.f_back
    return frame
