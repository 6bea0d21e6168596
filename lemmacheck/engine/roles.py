"""Roles: the places in a claim where one implementation can stand in for another."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.copies import copy_for_implementation
from lemmacheck.engine.state import active

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
Implementation: TypeAlias = Callable[..., Any]


def is_built_in(function: Implementation) -> bool:
    """Whether it is lemmacheck's own, as against the user's or a library's."""
    function = inspect.unwrap(getattr(function, "func", function))  # of a `partial`
    return str(getattr(function, "__module__", "")).startswith("lemmacheck.")


@dataclass(frozen=True, eq=False)
class Role(Generic[P, R]):
    """Calls whichever implementation is under test: the built-in one unless the run names another."""

    name: str
    builtin: Implementation
    adapter: Callable[Concatenate[Implementation, P], R] | None  # None for a part

    @property
    def is_public(self) -> bool:
        return self.adapter is not None

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        if not active.in_check:
            implementation = self.builtin
        elif self.name in active.implementations:
            implementation = active.implementations[self.name]
        else:
            raise_misuse(f"it calls {self.name}, which is not among its roles")
        if self.adapter is None:
            active.record.roles_called.add(self.name)
            result: R = implementation(*arguments, **keywords)
            return result

        def on_copies(*given: Any, **named: Any) -> Any:
            active.record.roles_called.add(self.name)
            active.strays.note_role_call()
            try:
                return implementation(*copy_for_implementation(given), **copy_for_implementation(named))
            except StopIteration as error:  # it would quietly end a `map` in the check
                raise RuntimeError("the code raised StopIteration") from error

        return self.adapter(on_copies, *arguments, **keywords)


def role(builtin: Implementation) -> Callable[[Callable[Concatenate[Implementation, P], R]], Role[P, R]]:
    """Make a role for `--impl` from its adapter, which calls an implementation and converts the result."""
    return lambda adapter: Role(adapter.__name__, builtin, adapter)


def part(builtin: Callable[P, R], *, name: str | None = None) -> Role[P, R]:
    """Wrap a helper, so that a deliberately wrong version can be swapped in. It has no public promise.

    Reports store its name, which is `module.function` unless one is given.
    """
    file = Path(inspect.getfile(inspect.unwrap(builtin)))
    module = file.parent.name if file.stem == "__init__" else file.stem
    return Role(name or f"{module}.{builtin.__qualname__}", builtin, None)


@dataclass(frozen=True)
class RegisteredCode:
    """Another implementation of a role: right, or wrong in a way that the claim `caught_by` refutes."""

    role: str
    target: str
    description: str
    caught_by: str | None


registered_code: list[RegisteredCode] = []  # filled as the modules that define them are imported


def mistake(of: Role[Any, Any], *, caught_by: str) -> Callable[[F], F]:
    """Register a known-wrong implementation. Its docstring says what the mistake is."""
    return _register_for(of, caught_by)


def alternative(to: Role[Any, Any]) -> Callable[[F], F]:
    """Register a right implementation that works differently from the built-in one."""
    return _register_for(to, None)


def _register_for(replaced: Role[Any, Any], caught_by: str | None) -> Callable[[F], F]:
    def register(function: F) -> F:
        home = sys.modules[function.__module__]
        target = f"{home.__name__ if home.__package__ else home.__file__}:{function.__qualname__}"
        description = " ".join((function.__doc__ or "").split("\n\n")[0].split())
        registered_code.append(RegisteredCode(replaced.name, target, description, caught_by))
        return function

    return register
