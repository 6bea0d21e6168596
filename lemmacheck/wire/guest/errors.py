"""An exception crosses as a description, from which the other side makes one of the same name and type."""

from __future__ import annotations

import builtins
import os
import sys
import traceback
from typing import Any

from .proxies import Proxy

_CAUSES_KEPT = 4
_FRAMES_KEPT = 100
_CHARACTERS_KEPT = 10_000
_OUR_FOLDER = os.path.dirname(__file__)  # noqa: PTH120


class _Original:
    """Lent with a description, so that an exception which comes back to its own side is itself again."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


def describe(error: BaseException, causes: int = _CAUSES_KEPT) -> dict[str, Any]:
    steps = traceback.walk_tb(error.__traceback__)
    frames = [(it.f_code.co_filename, line or 1, it.f_code.co_name) for it, line in steps]
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    kind, original = type(error), vars(error).get("_original")
    return {
        "name": kind.__name__,
        "module": kind.__module__,
        "base": next(it.__name__ for it in kind.__mro__ if vars(builtins).get(it.__name__) is it),
        "text": _text_of(error),
        "errno": error.errno if isinstance(error, OSError) and type(error.errno) is int else None,
        "frames": [frame for frame in frames if not frame[0].startswith(_OUR_FOLDER)][-_FRAMES_KEPT:],
        "cause": describe(cause, causes - 1) if cause and causes and original is None else None,
        "is_direct_cause": error.__cause__ is not None,
        "original": original or _Original(error),
    }


def rebuild(description: dict[str, Any]) -> BaseException:
    original, text = description["original"], description["text"]
    if not isinstance(original, Proxy):
        return original.error  # type: ignore[no-any-return]
    built_in, base = _bases(description)
    kind: Any = type(
        description["name"], (base,), {"__module__": description["module"], "__str__": lambda _: text}
    )
    error: BaseException = built_in.__new__(kind, text)  # the class's own constructor may need more
    error.args = (text,)
    vars(error)["_original"] = original
    if isinstance(error, OSError):
        error.errno = description["errno"]
    if isinstance(error, SyntaxError):
        error.msg = text
    if cause := description["cause"]:
        setattr(error, "__cause__" if description["is_direct_cause"] else "__context__", rebuild(cause))
    return error


def _bases(description: dict[str, Any]) -> tuple[Any, type]:
    """The nearest built-in class, and the exception's own class if this side has imported it."""
    if description["base"].endswith("Group"):  # it cannot be made without its members
        return Exception, Exception
    built_in = getattr(builtins, description["base"], Exception)
    known = getattr(sys.modules.get(description["module"]), description["name"], None)
    if type(known) is type and issubclass(known, built_in) and issubclass(known, Exception):
        return built_in, known
    return built_in, built_in


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:_CHARACTERS_KEPT]
    except Exception:
        return "<exception str() failed>"
