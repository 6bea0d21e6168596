"""The variables of one call, and the signals by which a statement jumps."""

import types
from collections.abc import Callable
from types import CellType
from typing import Any, NoReturn, TypeAlias, TypeVar

from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import Path

T = TypeVar("T")

BREAK, CONTINUE = object(), object()
# How a statement ended: None, BREAK, CONTINUE, or a tuple of the one value that is returned.
Signal: TypeAlias = Any

# What a statement, an expression, a condition and the target of an assignment are compiled to.
Execute: TypeAlias = Callable[["Frame"], Signal]
Evaluate: TypeAlias = Callable[["Frame"], Any]
Test: TypeAlias = Callable[["Frame"], Formula]
Assign: TypeAlias = Callable[["Frame", Any], None]

_LAZY_IMPORT = getattr(types, "LazyImportType", None)  # from Python 3.15


class Frame:
    """A comprehension and the body of a class have one of their own, with the routine that they stand in."""

    __slots__ = (
        *("builtins", "caller", "cleanups", "depth", "dropped", "file", "globals", "line", "name"),
        *("namespace", "path", "routine", "scope", "variables"),
    )

    def __init__(
        self, path: Path, routine: Any, scope: Scope, variables: dict[str, Any], home: Any, name: str
    ) -> None:
        """`home` has the globals: it is the function that is called, or the frame around this one."""
        self.path, self.routine, self.scope, self.name = path, routine, scope, name
        self.variables = variables  # a name that a nested scope uses has its cell here
        self.dropped: dict[str, object] = {}  # variables that a merge could not keep, each with its site
        self.namespace: Any = None  # of a class that is being made
        self.cleanups = 0  # the `finally` and `with` blocks that it is inside
        self.file: str = routine.file
        self.line: int = scope.node.lineno
        self.caller: Any = path.position
        self.depth: int = self.caller.depth + 1 if self.caller else 0
        self.globals: dict[str, Any] = home.globals if type(home) is Frame else home.__globals__
        self.builtins: dict[str, Any] = home.builtins if type(home) is Frame else home.__builtins__
        for own in scope.own_cells:
            variables[own] = heap.note_new(CellType(variables[own]) if own in variables else CellType())

    def inner(self, scope: Scope, name: str) -> "Frame":
        """For a comprehension or the body of a class."""
        cells = {it: self.variables[it] for it in scope.free}
        return Frame(self.path, self.routine, scope, cells, self, name)

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """Calls `work`, with this as the path's innermost frame."""
        self.caller, self.path.position = self.path.position, self
        try:
            return work(*arguments)
        finally:
            self.path.position = self.caller

    def read(self, name: str) -> Any:
        scope = self.scope
        if scope.is_class and name not in scope.globals and name in self.namespace:
            return self.namespace[name]
        if scope.provides(name) and not (scope.is_class and name in scope.locals):
            return self.read_cell(name)
        if name in scope.locals and not scope.is_class:
            return self.variables[name] if name in self.variables else self.raise_unbound(name)
        return self.read_global(name)

    def read_cell(self, name: str) -> Any:
        try:
            return self.variables[name].cell_contents
        except ValueError:
            pass
        if name in self.scope.locals:
            self.raise_unbound(name)
        raise NameError(f"cannot access free variable {name!r}, which has no value", name=name)

    def read_global(self, name: str) -> Any:
        if name in self.globals:
            value = self.globals[name]
            return value.resolve() if type(value) is _LAZY_IMPORT else value
        if name in self.builtins:
            return self.builtins[name]
        raise NameError(f"name {name!r} is not defined", name=name)

    def raise_unbound(self, name: str) -> NoReturn:
        """If it was a merge that dropped the variable, the proof starts again, and that merge keeps it."""
        live = self.path.proof.live_variables
        if name in self.dropped and (self.dropped[name], name) not in live:
            live.add((self.dropped[name], name))
            self.path.end(Restart())
        raise UnboundLocalError(
            f"cannot access local variable {name!r} where it is not associated with a value"
        )

    def write(self, name: str, value: Any) -> None:
        home = self._home_for_writing(name)
        if type(home) is CellType:
            home.cell_contents = value
        else:
            home[name] = value

    def delete(self, name: str) -> None:
        self.read(name)
        home = self._home_for_writing(name)
        if type(home) is CellType:
            del home.cell_contents
        elif name in home:
            del home[name]
        else:
            raise NameError(f"name {name!r} is not defined", name=name)

    def _home_for_writing(self, name: str) -> Any:
        """The cell or the mapping that holds the variable, saved so that the change can be undone."""
        scope = self.scope
        if scope.is_class and name in scope.locals:
            heap.before_lasting_write(self.namespace)  # a metaclass may give it one that does more than store
            return self.namespace
        if name in scope.locals and not scope.provides(name):
            return self.variables  # a region saves these itself
        home = self.variables[name] if scope.provides(name) else self.globals
        heap.before_write(home)
        return home
