"""Roles: the places in a claim where one implementation can stand in for another."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.display import numpy_types
from lemmacheck.engine.state import active

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
Implementation: TypeAlias = Callable[..., Any]


def is_built_in(function: Implementation) -> bool:
    """Whether it is lemmacheck's own, as against the user's or a library's."""
    function = inspect.unwrap(getattr(function, "func", function))  # of a `partial`
    return str(getattr(function, "__module__", "")).startswith("lemmacheck.")


def copied(value: Any) -> Any:
    """A copy of the arrays and containers in a value, which outside code is then free to change."""
    if type(value) in (list, tuple, set):
        return type(value)([item if type(item) is int else copied(item) for item in value])
    if type(value) is dict:
        return {key: copied(item) for key, item in value.items()}
    buffers: tuple[Any, ...] = (bytearray, *numpy_types("ndarray"))
    return value.copy() if isinstance(value, buffers) else value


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
                return implementation(*copied(given), **copied(named))
            except StopIteration as error:  # it would quietly end a `map` in the check
                raise RuntimeError("the code raised StopIteration") from error

        return self.adapter(on_copies, *arguments, **keywords)


def role(builtin: Implementation) -> Callable[[Callable[Concatenate[Implementation, P], R]], Role[P, R]]:
    """Make a role for `--impl` from its adapter, which calls an implementation and tidies the result."""
    return lambda adapter: Role(adapter.__name__, builtin, adapter)


def part(builtin: Callable[P, R], *, name: str | None = None) -> Role[P, R]:
    """A role with no public promise. It lets a known-wrong twin stand in for a built-in function.

    Reports store its name, which is `module.function` unless one is given.
    """
    file = Path(inspect.getfile(inspect.unwrap(builtin)))
    module = file.parent.name if file.stem == "__init__" else file.stem
    return Role(name or f"{module}.{builtin.__qualname__}", builtin, None)


@dataclass(frozen=True)
class StandIn:
    """Another implementation of a role: right, or wrong in a way that the claim `caught_by` refutes."""

    role: str
    target: str
    description: str
    caught_by: str | None


stand_ins: list[StandIn] = []


def mistake(of: Role[Any, Any], *, caught_by: str) -> Callable[[F], F]:
    """Register a known-wrong implementation. Its docstring says what the mistake is."""
    return _registering(of, caught_by)


def alternative(to: Role[Any, Any]) -> Callable[[F], F]:
    """Register a right implementation that works differently from the built-in one."""
    return _registering(to, None)


def _registering(replaced: Role[Any, Any], caught_by: str | None) -> Callable[[F], F]:
    def register(function: F) -> F:
        home = sys.modules[function.__module__]
        target = f"{home.__name__ if home.__package__ else home.__file__}:{function.__qualname__}"
        description = " ".join((function.__doc__ or "").split("\n\n")[0].split())
        stand_ins.append(StandIn(replaced.name, target, description, caught_by))
        return function

    return register
