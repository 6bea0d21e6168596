"""All that compiled code could reach from a value: it is hooked, and concretised or saved if need be."""

import functools
import gc
import operator
import random
import types
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import callbacks, libraries, native, tables
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, ObjectState, is_flat, is_symbolic
from lemmacheck.engine.proofs.unknowns import Member, Unknowns

_LEAVES = (type, ModuleType, types.CodeType, types.FrameType, types.TracebackType, np.generic, np.dtype)
_METHODS = (FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
_OTHER_SPECIAL_METHODS = {
    f"__{it}__" for it in ("bool", "hash", "iter", "len", "next", "repr", "rshift", "str")
}


class Walk:
    """Visits all that compiled code could reach from a value."""

    def __init__(self, operation: str, *, concretises: bool, may_change_all: bool = False) -> None:
        self._operation, self._concretises, self._may_change_all = operation, concretises, may_change_all
        self._seen: set[int] = set()
        self.has_symbolic_parts = False

    def visit(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if is_flat(value) or kind is Fraction or kind is Member:
            return value
        if is_symbolic(value):
            self.has_symbolic_parts = True
            return value.concretise(self._operation) if self._concretises else value
        if issubclass(kind, tuple):
            return self._of_tuple(value, depth)
        if kind is slice:
            return slice(*self._of_tuple((value.start, value.stop, value.step), depth))
        if native.passes_objects_on(kind):
            return self._of_iterator(value, depth)
        if id(value) not in self._seen:
            self._seen.add(id(value))
            if self._may_change_all:
                self._saving(value)
            self._of_object(value, kind, max(depth, 0) + 1)
        return value

    def _saving(self, value: Any) -> None:
        if isinstance(value, random.Random | ModuleType) and libraries.is_unsafe_name(
            getattr(value, "__name__", "random")
        ):
            current.path.refuse(f"{self._operation} may depend on chance, time or the world outside")
        native.may_change(value)
        is_class = isinstance(value, type) and classes.is_written_in_python(value)
        if is_class or type(value) is types.CellType or classes.slots_of(type(value)):
            heap.before_write(value)
        if is_class and libraries.of_module(value.__module__) is Treatment.INTERPRET:
            self.visit([it for name, it in vars(value).items() if not name.startswith("_abc")], 2)
        elif isinstance(value, type):
            self.of_callable(value)

    def _of_tuple(self, value: Any, depth: int) -> Any:
        if type(value) is not tuple:
            self._of_class(type(value))
        items = tuple.__getitem__(value, slice(None))
        if ATOMS.issuperset(map(type, items)):
            return value
        visited = tuple(
            [self.visit(item, depth + (type(item) is not tuple or depth >= -1)) for item in items]
        )
        return value if heap.are_identical(visited, items) else tuple.__new__(type(value), visited)

    def _of_iterator(self, value: Any, depth: int) -> Any:
        self.has_symbolic_parts = True
        if not self._concretises or not current.path.has_unknowns:
            return value
        if depth > 1:
            current.path.refuse(f"{self._operation} is given an object that holds an iterator")
        heap.before_lasting_write(value)
        return native.made_from(map(lambda item: native.concretised(item, self._operation), value), [value])  # noqa: C417

    def _of_class(self, kind: type) -> None:
        callbacks.hooks.members_of(kind)
        if name := _compiled_special_method(kind):
            current.path.refuse(
                f"{kind.__name__}.{name} is not written in Python, and compiled code may call it"
            )

    def of_callable(self, value: Any) -> None:
        if type(value) is FunctionType:
            self.has_symbolic_parts = True
            callbacks.hooks.function(value)
            native.require_allowed(value, libraries.of_python(value, value.__code__))
        elif isinstance(value, type):
            callbacks.hooks.members_of(value)
            if not classes.is_written_in_python(value):
                native.require_allowed(value, libraries.of_compiled(value))
        elif isinstance(value, native.COMPILED_FUNCTIONS):
            native.require_allowed(value, libraries.of_compiled(value))
            native.may_change(getattr(value, "__self__", None))
        else:
            self.visit(value, 1)

    def _of_object(self, value: Any, kind: type, depth: int) -> None:
        if issubclass(kind, (FunctionType, *native.COMPILED_FUNCTIONS)):
            if self._concretises or kind is FunctionType:
                self.of_callable(value)
        elif issubclass(kind, type):
            callbacks.hooks.members_of(value)
        elif issubclass(kind, Unknowns):
            self.has_symbolic_parts = True
            if self._concretises and value.is_symbolic:
                current.path.refuse(f"{self._operation} cannot take unknowns; put it in a file", TooMuchWork)
        elif tables.has_symbolic_keys(value):
            current.path.refuse(f"{self._operation} is not modelled on a {kind.__name__} with unknown keys")
        elif not issubclass(kind, _LEAVES) and (not isinstance(value, np.ndarray) or value.dtype == object):
            self._of_class(kind)
            if libraries.of_module(kind.__module__) is Treatment.INTERPRET or isinstance(value, np.ndarray):
                self._of_contents(value, kind, depth)

    def _of_contents(self, value: Any, kind: type, depth: int) -> None:
        if kind in (list, set, frozenset) and ATOMS.issuperset(map(type, value)):
            return
        shape, items = heap.state_of(value)
        if not heap.are_identical(visited := tuple([self.visit(it, depth + 1) for it in items]), items):
            heap.before_write(value)
            heap.restore(value, ObjectState(shape, visited))
        if type(attributes := classes.attributes_of(value)) is dict:
            self.visit(attributes, depth)
        if isinstance(value, dict | set | frozenset):
            self.visit(shape or tuple(value), depth + 1)
        if not isinstance(value, native.COPYABLE) and classes.built_in_base(kind) is not object:
            for part in gc.get_referents(value):  # as of a `partial`, a method or a view
                if isinstance(value, BaseException):  # it shows its arguments through their own `str`
                    native.exposed(part if type(part) is tuple else None)
                elif self.visit(part, depth + 1) is not part:
                    current.path.refuse(f"{self._operation} is given a {kind.__name__} that holds an unknown")


@functools.lru_cache(maxsize=1024)
def _compiled_special_method(kind: type) -> str:
    """Such a method, as in `__add__ = staticmethod(type)`, would get a symbolic value unseen."""
    for owner in kind.__mro__:
        if (
            classes.is_written_in_python(owner)
            and libraries.of_module(owner.__module__) is Treatment.INTERPRET
        ):
            for name, member in vars(owner).items():
                inner = member.__func__ if isinstance(member, staticmethod | classmethod) else member
                is_operator = name.startswith("__") and hasattr(operator, name.replace("__r", "__", 1))
                is_compiled = type(inner) not in _METHODS and type(inner).__module__ in (
                    "builtins",
                    "functools",
                )
                if (is_operator or name in _OTHER_SPECIAL_METHODS) and callable(inner) and is_compiled:
                    return name
    return ""
