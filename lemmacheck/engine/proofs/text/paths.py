"""Models of the compiled helpers of `os.path`."""

import os
import sys
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.searching import startswith
from lemmacheck.engine.proofs.text.splitting import split
from lemmacheck.engine.proofs.text.strings import joined


@models(os.fspath, arguments=1)
def fspath(path: Any) -> Any:
    if issubclass(kind := kind_of(path), str | bytes):
        return path
    if is_symbolic(path) or not hasattr(kind, "__fspath__"):
        return os.fspath(path.sample() if is_symbolic(path) else path)
    if issubclass(kind_of(result := operations.call(kind.__fspath__, path)), str | bytes):
        return result
    raise TypeError(
        f"expected {kind.__name__}.__fspath__() to return str or bytes, not {kind_of(result).__name__}"
    )


def split_root(path: Any) -> Any:
    """Just two slashes in front are a root of their own."""
    slashes = (
        0 if not startswith(path, "/") else 2 if startswith(path, "//") and not startswith(path, "///") else 1
    )
    return "", "/" * slashes, path[slashes:]


def normalised(path: Any) -> Any:
    _, root, rest = split_root(path)
    names: list[Any] = []
    for name in split(rest, "/"):
        if (name == "") | (name == "."):
            continue
        if name != ".." or (not root and not names) or (names and names[-1] == ".."):
            names.append(name)
        elif names:
            names.pop()
    if not root and not names:
        return posix._path_normpath("" if path == "" else ".")  # some versions leave the dot to their caller
    return joined(str, [root, *[it for name in names for it in ("/", name)][1:]])


def _register(name: str, model: Callable[[Any], Any]) -> None:
    compiled: Any = getattr(posix, name, None)

    def on_any_path(path: Any) -> Any:
        if not is_symbolic(path := fspath(path)):
            return compiled(path)
        return model(path) if path.kind is str and compiled("a\0b")[-1].endswith("b") else NO_MODEL

    if compiled:  # before Python 3.11.5 it stopped at a null
        models(compiled, arguments=1)(on_any_path)


posix: Any = sys.modules.get("posix")
_register("_path_normpath", normalised)
_register("_path_splitroot_ex", split_root)
