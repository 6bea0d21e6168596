"""Which functions a call reaches, and which of them are the code under test."""

import gc
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar

from lemmacheck.engine.tracebacks import is_ours

T = TypeVar("T")

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_TEST_TOOLS = {"hypothesis", "_pytest", "pluggy", "coverage", "debugpy", "numba", "llvmlite"}


def call_profiled(call: Callable[[], T], hook: Callable[[FrameType, str, Any], None]) -> T:
    """Calls it with `hook` as the profile function, and then puts back any other profiler."""
    profiler: Any = sys.getprofile()
    sys.setprofile(hook)
    try:
        return call()
    finally:
        if profiler is None or callable(profiler):
            sys.setprofile(profiler)
        else:  # cProfile's, on Python 3.11
            profiler.enable()


def functions_called(call: Callable[[], object]) -> list[CodeType]:
    """The code of each Python function that `call` runs in this thread, in the order of their first calls."""
    called: dict[int, CodeType] = {}

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            called[id(frame.f_code)] = frame.f_code

    was_collecting = gc.isenabled()
    gc.disable()  # or it would run the finalisers of other code at some random moment
    try:
        call_profiled(call, note)
    finally:
        if was_collecting:
            gc.enable()
    return list(called.values())


@cache
def is_under_test(file: str) -> bool:
    """The user's code and any library are. Python, lemmacheck and the tools that run tests are not."""
    parts = Path(file).parts
    for place, part in enumerate(parts[:-1]):
        if part in _PACKAGE_FOLDERS and parts[place + 1] in _TEST_TOOLS:
            return False
    is_standard = file.startswith((_STANDARD_LIBRARY, "<frozen ")) and _PACKAGE_FOLDERS.isdisjoint(parts)
    return not is_standard and not is_ours(file)
