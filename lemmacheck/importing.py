"""Importing the user's code. The guest of `--python` uses this file too, so it must run in Python 3.8."""

from __future__ import annotations

import hashlib
import importlib
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import InputError, SkippedImport

_folders: set[Path] = set()  # the user's, which this module has put on the path


def make_importable(folder: Path) -> None:
    """Its modules come before all others but the standard library's, which a `code.py` would hide."""
    folder = folder.resolve()
    sys.path[:] = [path for path in sys.path if path != str(folder)]
    standard = sysconfig.get_path("stdlib")
    in_standard = [i for i, path in enumerate(sys.path) if path in (standard, f"{standard}/lib-dynload")]
    sys.path.insert(max(in_standard, default=-1) + 1, str(folder))
    # Two folders may each have a `utils.py`, and code in this one must get its own.
    others = [str(other) for other in _folders - {folder}]
    _folders.add(folder)
    loaded_names = [name for name in sys.modules if "." not in name] if others else []
    for name in (name for name in loaded_names if _has_module(folder, name)):
        spec = getattr(sys.modules.get(name), "__spec__", None)
        theirs = (PathFinder.find_spec(name, [other]) for other in others)
        if spec and name != "lemmacheck" and any(it and it.origin == spec.origin for it in theirs):
            for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
                del sys.modules[loaded]


def _has_module(folder: Path, name: str) -> bool:
    spec = PathFinder.find_spec(name, [str(folder)])
    return bool(spec and spec.origin)


def import_file(path: Path) -> ModuleType:
    """Under its own name where that is free, so that a process which it starts can import it too."""
    file = path.resolve()
    make_importable(file.parent)
    spec = None
    with suppress(ValueError):  # a loaded module of that name has no spec
        spec = find_spec(file.stem) if file.stem.isidentifier() else None
    is_free = spec is not None and spec.origin == str(file)
    name = file.stem if is_free else f"lemmacheck_user_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    if name not in sys.modules:
        with _importing(path):
            # Compiled afresh: cached bytecode misses an edit of the same size in the same second.
            code = compile(
                SourceFileLoader(name, str(file)).get_data(str(file)), file, "exec", dont_inherit=True
            )
            module = sys.modules[name] = module_from_spec(ModuleSpec(name, None, origin=str(file)))
            module.__file__ = str(file)
            exec(code, vars(module))
    return sys.modules[name]


def import_module(name: str) -> ModuleType:
    with _importing(name):
        return importlib.import_module(name)


def import_target(target: str) -> Callable[..., Any]:
    """The callable that `module:name` or `file.py:name` names."""
    home, _, name = target.rpartition(":")
    if not home or not name:
        raise InputError("a target is module:name or file.py:name", target)
    make_importable(Path())
    module = import_file(Path(home)) if home.endswith(".py") else import_module(home)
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
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if isinstance(error, getattr(sys.modules.get("_pytest.outcomes"), "Skipped", ())):
            raise SkippedImport(f"is skipped: {error}", home) from None
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == Path(home).resolve()]
        cause = f"cannot be imported: {type(error).__name__}: {error}"
        if "relative import" in cause:
            cause += "; name a module of a package as package.module:name"
        raise InputError(cause, home, lines[-1] if lines else None) from None
