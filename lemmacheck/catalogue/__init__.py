"""Finding claims: in the user's files and pytest suites, and in installed libraries.

| module | job |
|---|---|
| this one | the `Catalogue` of a run, and what installed packages offer through their entry points |
| `modules` | imports what `--claims` names, and takes the claims from it |
| `unrunnable`, `resuming` | a claim that is written wrongly gets an error, and the rest of its file loads |
| `suites/` | the Hypothesis tests that `--tests` names, as claims |
| `citations` | finds a claim by its source, such as "Lemma 7.2" |
"""

import difflib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lemmacheck.catalogue.modules import claims_in, claims_of_source, import_all
from lemmacheck.catalogue.unrunnable import UnrunnableClaim, mark_as_miswritten
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import ClaimError
from lemmacheck.engine.roles import RegisteredCode, Role, registered_code
from lemmacheck.errors import InputError
from lemmacheck.files import format_of


@dataclass
class Catalogue:
    claims: dict[str, Claim] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the ids of the user's own, which come from no library
    # Tears down the fixtures that pytest tests share. Raises `InputError` if a teardown has failed.
    close: Callable[[], None] = lambda: None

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
            self.claims[claim.id] = mark_as_miswritten(claim, error)


def load_catalogue(
    sources: Iterable[str] = (),
    *,
    libraries: bool = True,
    given: Iterable[Claim] = (),
    tests: Sequence[str] = (),
    pytest_options: Sequence[str] = (),
) -> Catalogue:
    """A claim is any `Claim` that a module makes or imports, and needs no registering."""
    catalogue = Catalogue()
    if tests:
        if not find_spec("pytest"):
            raise InputError("--tests needs pytest, which is not installed")
        from lemmacheck.catalogue.suites.pytest_claim import claims_of_tests
        from lemmacheck.catalogue.suites.pytest_session import PytestSession

        session = PytestSession(tests, pytest_options)
        catalogue.close = session.close
        given = [*given, *claims_of_tests(session)]
        if not given and not pytest_options:  # under `pytest --lemmacheck`, the other tests still run
            raise InputError(f"pytest finds no Hypothesis test in {' '.join(tests)}")
    own = [*(claim for source in sources for claim in claims_of_source(source)), *given]
    ids = {claim.id for claim in own}
    if libraries or any(name not in ids for claim in own for name in claim.rests_on):
        for entry in _libraries():
            found = [claim for module in import_all(entry.module) for claim in claims_in(module)]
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


def load_known_wrong() -> list[RegisteredCode]:
    """All that `@mistake` has registered, in the installed libraries and in the files loaded so far."""
    return [it for it in _load_registered() if it.caught_by]


def load_alternatives() -> list[RegisteredCode]:
    """Likewise for `@alternative`."""
    return [it for it in _load_registered() if not it.caught_by]


def _load_registered() -> list[RegisteredCode]:
    for entry in _libraries():
        list(import_all(entry.module, only_claims=False))
    return registered_code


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
    """The error for a misspelt name of a claim or a role."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return InputError(f"unknown {kind} {name}; did you mean {close[0]}?")
    return InputError(f"unknown {kind} {name}; the {kind}s are {', '.join(names)}")


def _libraries() -> list[EntryPoint]:
    return sorted(entry_points(group="lemmacheck.claims"), key=lambda entry: entry.value)
