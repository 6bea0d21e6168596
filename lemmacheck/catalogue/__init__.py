"""Finding claims and readers: in the user's files and modules, and in packages that offer them."""

import difflib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from lemmacheck.catalogue.unrunnable import UnrunnableClaim, broken, resumed
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import ClaimError
from lemmacheck.engine.roles import Role, StandIn, stand_ins
from lemmacheck.errors import InputError
from lemmacheck.files import format_of
from lemmacheck.importing import import_file, import_module, make_importable


@dataclass
class Catalogue:
    claims: dict[str, Claim] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the ids of the user's own, which come from no library

    def add(self, claims: Iterable[Claim], *, own: bool) -> None:
        for claim in claims:
            first = self.claims.setdefault(claim.id, claim)
            if isinstance(claim, UnrunnableClaim) and not isinstance(first, UnrunnableClaim):
                self.claims[claim.id] = claim
            elif first is not claim:
                self.refuse(claim, f"there is already a claim {claim.id}")
            elif not all(hasattr(check, "function") for check in claim.checks):
                self.refuse(claim, f"a decorator of {claim.id} lacks its brackets, as in @claim.proof()")
            if own:
                self.own.add(claim.id)

    def refuse(self, claim: Claim, message: str) -> None:
        """A claim keeps the first error that is found in it."""
        if not isinstance(self.claims[claim.id], UnrunnableClaim):
            error: ClaimError = {"message": message}
            if claim.written_at:
                error |= {"file": os.path.relpath(claim.written_at[0]), "line": claim.written_at[1]}
            self.claims[claim.id] = broken(claim, error)


def load_catalogue(
    sources: Iterable[str] = (), *, libraries: bool = True, given: Iterable[Claim] = ()
) -> Catalogue:
    """A claim is any `Claim` that a module makes or imports, and needs no registering."""
    own = [*(claim for source in sources for claim in _claims_of(source)), *given]
    ids = {claim.id for claim in own}
    catalogue = Catalogue()
    if libraries or any(name not in ids for claim in own for name in claim.rests_on):
        for entry in _libraries():
            found = [claim for module in _with_submodules(entry.module) for claim in _claims_in(vars(module))]
            if not found:
                cause = f"offers claims as the entry point {entry.name}, and defines none"
                raise InputError(cause, entry.module)
            catalogue.add(sorted(found, key=lambda claim: claim.id), own=False)
    catalogue.add(own, own=True)
    for claim in list(catalogue.claims.values()):
        if absent := [name for name in claim.rests_on if name not in catalogue.claims]:
            catalogue.refuse(claim, f"{claim.id} rests on {absent[0]}, which is no claim")
    return catalogue


def load_claims() -> dict[str, Claim]:
    """Those of the installed libraries, by id."""
    return load_catalogue().claims


def load_stand_ins() -> list[StandIn]:
    """The known-wrong and the second right implementations."""
    for entry in _libraries():
        _with_submodules(entry.module, everything=True)
    return stand_ins


def read_instance(path: Path) -> object:
    """Through the entry points `lemmacheck.instances`, each a dict from a suffix to a reader."""
    readers: dict[str, Callable[[Path], object]] = {}
    for entry in entry_points(group="lemmacheck.instances"):
        readers |= entry.load()
    if format_of(path) not in readers:
        raise InputError(f"an instance's name ends in one of {', '.join(readers)}", path)
    return readers[format_of(path)](path)


def roles_of(claims: Iterable[Claim]) -> dict[str, Role[Any, Any]]:
    return {role.name: role for claim in claims for role in claim.roles_used}


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return InputError(f"unknown {kind} {name}; did you mean {close[0]}?")
    return InputError(f"unknown {kind} {name}; the {kind}s are {', '.join(names)}")


def _libraries() -> list[EntryPoint]:
    return sorted(entry_points(group="lemmacheck.claims"), key=lambda entry: entry.value)


def _claims_of(source: str) -> list[Claim]:
    """Of a file, a module, a package or a folder. Those that are written wrongly come first."""
    wrong: list[Claim] = []

    def forgiving(load: Callable[[Any], ModuleType], name: str | Path) -> ModuleType:
        try:
            return load(name)
        except InputError as error:
            if not error.__context__ or not (finished := resumed(error.__context__)):
                raise
        names, blamed = finished
        wrong.extend(blamed)
        module = ModuleType(names["__name__"])
        vars(module).update(names)
        return sys.modules.setdefault(module.__name__, module)

    if name := _module_name(source):
        modules = _with_submodules(name, load=partial(forgiving, import_module))
    else:
        modules = [forgiving(import_file, Path(source))]
    found = [claim for module in modules for claim in _claims_in(vars(module))]
    if not (found or wrong):
        raise InputError("defines no Claim", source)
    return [*wrong, *found]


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


def _with_submodules(
    name: str, *, everything: bool = False, load: Callable[[str], ModuleType] = import_module
) -> list[ModuleType]:
    def walk(module: ModuleType) -> Iterator[ModuleType]:
        if getattr(module, "HAS_NO_CLAIMS", False) and not everything:
            return
        yield module
        for child in sorted(
            {name for folder in getattr(module, "__path__", ()) for name in _children(folder)}
        ):
            yield from walk(load(f"{module.__name__}.{child}"))

    return list(walk(load(name)))


def _children(folder: str) -> Iterator[str]:
    """A folder counts even without an `__init__.py`, as it does for `import`."""
    for path in Path(folder).iterdir():
        is_named_well = "." not in path.stem and not path.stem.startswith("__")
        if is_named_well and (path.suffix == ".py" or (not path.suffix and any(path.rglob("*.py")))):
            yield path.stem


def _claims_in(names: dict[str, Any]) -> list[Claim]:
    """Those that a module made while it was imported, and those that it imported by name."""
    named = [value for value in names.values() if isinstance(value, Claim)]
    return [*names.get("__claims__", []), *named]
