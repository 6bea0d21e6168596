"""Models of the compiled helpers of `os.path`. The rest of it is written in Python, and is interpreted."""

import os
import sys
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.strings import concatenate

_POSIX: Any = sys.modules.get("posix")


@models(os.fspath, arguments=1)
def _fspath(path: Any) -> Any:
    if issubclass(kind := kind_of(path), str | bytes):
        return path
    if is_symbolic(path) or not hasattr(kind, "__fspath__"):
        return os.fspath(path.sample() if is_symbolic(path) else path)  # which raises
    if issubclass(kind_of(result := operations.call(kind.__fspath__, path)), str | bytes):
        return result
    found = kind_of(result).__name__
    raise TypeError(f"expected {kind.__name__}.__fspath__() to return str or bytes, not {found}")


def _split_root(path: Any) -> Any:
    """Just two slashes in front are a root of their own."""
    starts_with = partial(operations.call, str.startswith, path)
    if not starts_with("/"):
        return "", "", path
    return ("", "//", path[2:]) if starts_with("//") and not starts_with("///") else ("", "/", path[1:])


def _normalise(path: Any) -> Any:
    _, root, rest = _split_root(path)
    names: list[Any] = []
    for name in operations.call(str.split, rest, "/"):
        if (name == "") | (name == "."):
            continue
        if name != ".." or (not root and not names) or (names and names[-1] == ".."):
            names.append(name)
        elif names:
            names.pop()
    if not root and not names:
        return _POSIX._path_normpath("" if path == "" else ".")  # some versions leave the dot to their caller
    return concatenate(str, [root, operations.call(str.join, "/", names)])


_HELPERS = {"_path_normpath": _normalise, "_path_splitroot_ex": _split_root}


@models_each(*(getattr(_POSIX, name) for name in _HELPERS if hasattr(_POSIX, name)), arguments=1)
def _helper(compiled: Any, path: Any) -> Any:
    if not is_symbolic(path := _fspath(path)):
        return compiled(path)
    reads_past_a_null = compiled("a\0b")[-1].endswith("b")  # from Python 3.11.5 on
    return _HELPERS[compiled.__name__](path) if path.kind is str and reads_past_a_null else NO_MODEL
