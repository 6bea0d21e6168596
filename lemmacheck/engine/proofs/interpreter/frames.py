"""The variables of one call, and the signals by which a statement jumps."""

import types
from collections.abc import Callable
from types import CellType
from typing import Any, NoReturn, TypeAlias

from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import Path

BREAK, CONTINUE = object(), object()
# None, BREAK, CONTINUE, or a tuple of the one value that is returned.
Signal: TypeAlias = Any
Evaluate: TypeAlias = Callable[["Frame"], Any]
Execute: TypeAlias = Callable[["Frame"], Signal]
Assign: TypeAlias = Callable[["Frame", Any], None]

_LAZY_IMPORT = getattr(types, "LazyImportType", None)  # from Python 3.15


class Frame:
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
        self.dropped: dict[str, object] = {}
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
        return Frame(
            self.path, self.routine, scope, {it: self.variables[it] for it in scope.free}, self, name
        )

    def read(self, name: str) -> Any:
        scope = self.scope
        if scope.is_class and name not in scope.globals and name in self.namespace:
            return self.namespace[name]
        if scope.provides(name) and not (scope.is_class and name in scope.locals):
            return self.read_cell(name)
        if name in scope.locals and not scope.is_class:
            return self.variables[name] if name in self.variables else self.unbound(name)
        return self.read_global(name)

    def read_cell(self, name: str) -> Any:
        try:
            return self.variables[name].cell_contents
        except ValueError:
            pass
        if name in self.scope.locals:
            self.unbound(name)
        raise NameError(f"cannot access free variable {name!r}, which has no value", name=name)

    def read_global(self, name: str) -> Any:
        if name in self.globals:
            value = self.globals[name]
            return value.resolve() if type(value) is _LAZY_IMPORT else value
        if name in self.builtins:
            return self.builtins[name]
        raise NameError(f"name {name!r} is not defined", name=name)

    def unbound(self, name: str) -> NoReturn:
        if name in self.dropped and (key := (self.dropped[name], name)) not in self.path.proof.live_variables:
            self.path.proof.live_variables.add(key)
            self.path.end(Restart())
        raise UnboundLocalError(
            f"cannot access local variable {name!r} where it is not associated with a value"
        )

    def write(self, name: str, value: Any) -> None:
        scope = self.scope
        if scope.is_class and name in scope.locals:
            heap.before_lasting_write(self.namespace)  # a metaclass may give it one that does more than store
            self.namespace[name] = value
        elif scope.provides(name):
            heap.before_write(cell := self.variables[name])
            cell.cell_contents = value
        elif name in scope.locals:
            self.variables[name] = value
        else:
            heap.before_write(self.globals)
            self.globals[name] = value

    def delete(self, name: str) -> None:
        scope = self.scope
        self.read(name)
        if scope.is_class and name in scope.locals:
            heap.before_lasting_write(self.namespace)
            del self.namespace[name]
        elif scope.provides(name):
            heap.before_write(cell := self.variables[name])
            del cell.cell_contents
        elif name in scope.locals:
            del self.variables[name]
        elif name in self.globals:
            heap.before_write(self.globals)
            del self.globals[name]
        else:
            raise NameError(f"name {name!r} is not defined", name=name)
