"""Finds the claims in a file, a module, a package or a folder."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from lemmacheck.catalogue.resuming import resume_import
from lemmacheck.engine.claims import Claim
from lemmacheck.errors import InputError
from lemmacheck.importing import import_file, import_module, make_importable


def claims_of_source(source: str) -> list[Claim]:
    """Of what `--claims` names. Those that are written wrongly come first."""
    miswritten: list[Claim] = []

    def import_past_errors(load: Callable[[Any], ModuleType], name: str | Path) -> ModuleType:
        try:
            return load(name)
        except InputError as error:
            if not error.__context__ or not (resumed := resume_import(error.__context__)):
                raise
        module, blamed = resumed
        miswritten.extend(blamed)
        return sys.modules.setdefault(module.__name__, module)

    if name := _module_name(source):
        modules = list(import_all(name, partial(import_past_errors, import_module)))
    else:
        modules = [import_past_errors(import_file, Path(source))]
    claims = [*miswritten, *(claim for module in modules for claim in claims_in(module))]
    if not claims:
        raise InputError("defines no Claim", source)
    return claims


def claims_in(module: ModuleType) -> list[Claim]:
    """Those that it made while it was imported, and those that it imported by name."""
    named = [value for value in vars(module).values() if isinstance(value, Claim)]
    return [*vars(module).get("__claims__", []), *named]


def import_all(
    name: str, load: Callable[[str], ModuleType] = import_module, *, only_claims: bool = True
) -> Iterator[ModuleType]:
    """The module and all below it. With `only_claims`, not a package that sets `HAS_NO_CLAIMS`."""
    module = load(name)
    if only_claims and getattr(module, "HAS_NO_CLAIMS", False):
        return
    yield module
    children = {child for folder in getattr(module, "__path__", ()) for child in _modules_in(Path(folder))}
    for child in sorted(children):
        yield from import_all(f"{module.__name__}.{child}", load, only_claims=only_claims)


def _modules_in(folder: Path) -> Iterator[str]:
    """A folder counts even without an `__init__.py`, as it does for `import` and not for `pkgutil`."""
    for path in folder.iterdir():
        is_named_well = "." not in path.stem and not path.stem.startswith("__")
        if is_named_well and (path.suffix == ".py" or (not path.suffix and any(path.rglob("*.py")))):
            yield path.stem


def _module_name(source: str) -> str | None:
    """None for a file. A folder is a package: by its path from here if it can be, else from its parent."""
    path = Path(source)
    if path.is_dir() and not source.isidentifier():
        parts = Path(os.path.relpath(path)).parts
        if parts and all(part.isidentifier() for part in parts):
            return ".".join(parts)
        make_importable(path.resolve().parent)
        return path.resolve().name
    is_name = all(part.isidentifier() for part in source.split(".")) and not source.endswith(".py")
    return source if is_name and not path.is_file() else None
