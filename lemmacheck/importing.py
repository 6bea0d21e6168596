"""Importing the user's code."""

import hashlib
import importlib
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from lemmacheck.errors import InputError


def make_importable(folder: Path) -> None:
    """Its modules come before installed ones, but after the standard library, which `code.py` would hide."""
    if (entry := str(folder.resolve())) not in sys.path:
        standard = sysconfig.get_path("stdlib")
        in_standard = [i for i, path in enumerate(sys.path) if path in (standard, f"{standard}/lib-dynload")]
        sys.path.insert(max(in_standard, default=-1) + 1, entry)


def import_file(path: Path) -> ModuleType:
    name = f"lemmacheck_user_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    if name not in sys.modules:
        make_importable(path.parent)
        with _importing(path):
            # Compiled afresh: cached bytecode misses an edit of the same size in the same second.
            code = compile(path.read_bytes(), path.resolve(), "exec")
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path.resolve())
            exec(code, vars(module))
    return sys.modules[name]


def import_target(target: str) -> Callable[..., Any]:
    """The callable that `module:name` or `file.py:name` names."""
    home, _, name = target.rpartition(":")
    if not home or not name:
        raise InputError("a target is module:name or file.py:name", target)
    if home.endswith(".py"):
        module = import_file(Path(home))
    else:
        with _importing(home):
            module = importlib.import_module(home)
    try:
        found: Callable[..., Any] = attrgetter(name)(module)
    except AttributeError:
        raise InputError(f"has nothing named {name}", home) from None
    if not callable(found):
        raise InputError(f"{name} is not callable", home)
    return found


@contextmanager
def _importing(home: Path | str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise InputError(f"cannot be imported: {error.msg}", error.filename or home, error.lineno) from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == Path(home).resolve()]
        cause = f"cannot be imported: {type(error).__name__}: {error}"
        raise InputError(cause, home, lines[-1] if lines else None) from None
