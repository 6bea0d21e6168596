"""Walks over all that compiled code could reach from a value, to make it ready for that code."""

import functools
import gc
import operator
import random
import types
from collections import defaultdict
from fractions import Fraction
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from lemmacheck.engine.proofs.interpreter.native import effects, policy
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class, hook_function
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.classes import (
    attributes_of,
    built_in_base,
    is_iterator,
    is_written_in_python,
    slots_of,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, ObjectState, is_flat, is_symbolic
from lemmacheck.engine.proofs.unknowns import Member, Unknowns

T = TypeVar("T")

_LEAVES = (ModuleType, types.CodeType, types.FrameType, types.TracebackType, np.generic, np.dtype)
_MODULES_OF_ITERATORS = ("builtins", "itertools", "collections", "_collections", "numpy")
_METHODS = (FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
_OTHER_SPECIAL_METHODS = {
    f"__{it}__" for it in ("bool", "hash", "iter", "len", "next", "repr", "rshift", "str")
}


def expose(value: T) -> T:
    """For compiled code that only uses operators: hooks the classes of the value and of all that it holds."""
    if type(value) not in ATOMS and not is_symbolic(value):
        _Exposer().visit(value)
    return value


def concretise_all(value: T, operation: str) -> T:
    """As `expose`, but with plain values for all symbolic ones in it. Mutable objects keep their identity."""
    return Concretiser(operation).visit(value)  # type: ignore[no-any-return]


def is_plain_data(values: tuple[Any, ...]) -> bool:
    """Whether nothing in them is symbolic, and they hold neither `unknown` nor a function that could."""
    if any(isinstance(it, Unknowns) for it in values):
        return False
    exposer = _Exposer()
    exposer.visit(values)
    return not exposer.may_hold_unknowns


def expose_callable(value: Any) -> None:
    """For something that compiled code will call."""
    if type(value) is FunctionType:
        hook_function(value)
        effects.require_allowed(value, policy.of_python(value, value.__code__))
    elif isinstance(value, type):
        hook_class(value)
        if not is_written_in_python(value):
            effects.require_allowed(value, policy.of_compiled(value))
    elif isinstance(value, effects.COMPILED_FUNCTIONS):
        effects.require_allowed(value, policy.of_compiled(value))
        effects.before_compiled_write(getattr(value, "__self__", None))
    else:
        expose(value)


def is_built_in_iterator(value: Any) -> bool:
    """Such an iterator hands on objects that may be symbolic, and cannot be looked into."""
    return is_iterator(value) and type(value).__module__ in _MODULES_OF_ITERATORS


class _Exposer:
    """The walk itself. `visit` gives the value to use in place of the one that it is given."""

    operation = "a comparison in compiled code"  # for messages

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self.may_hold_unknowns = False

    def visit(self, value: Any, is_held: bool = False) -> Any:
        """`is_held` says whether it was reached through a mutable object, and not only through tuples."""
        kind = type(value)
        if is_flat(value) or kind is Fraction or kind is Member:
            return value
        if is_symbolic(value) or is_built_in_iterator(value):
            return self._visit_leaf(value, is_held)
        if issubclass(kind, tuple):
            return self._visit_tuple(value, is_held)
        if kind is slice:
            return slice(*self._visit_tuple((value.start, value.stop, value.step), is_held))
        if id(value) not in self._seen:
            self._seen.add(id(value))
            self._visit_object(value)
        return value

    def _visit_leaf(self, value: Any, is_held: bool) -> Any:
        """It is symbolic, or an iterator."""
        self.may_hold_unknowns = True
        return value

    def _visit_tuple(self, value: Any, is_held: bool) -> Any:
        if type(value) is not tuple:
            _expose_class(type(value))
        items = tuple.__getitem__(value, slice(None))
        visited = tuple([self.visit(item, is_held) for item in items])
        return value if heap.are_identical(visited, items) else tuple.__new__(type(value), visited)

    def _visit_object(self, value: Any) -> None:
        kind = type(value)
        if kind is FunctionType:
            self.may_hold_unknowns = True
            expose_callable(value)
        elif issubclass(kind, Unknowns):
            self.may_hold_unknowns = True
        elif issubclass(kind, type):
            hook_class(value)
        elif keys.has_symbolic_keys(value):
            current.path.refuse(f"{self.operation} is not modelled on a {kind.__name__} with unknown keys")
        elif issubclass(kind, np.ndarray):
            if value.dtype == object:
                _expose_class(kind)
                self._visit_contents(value)
        elif not issubclass(kind, (*_LEAVES, *effects.COMPILED_FUNCTIONS)):
            _expose_class(kind)
            if policy.is_entered(kind):
                self._visit_contents(value)

    def _visit_contents(self, value: Any) -> None:
        kind = type(value)
        if kind in (list, set, frozenset) and ATOMS.issuperset(map(type, value)):
            return
        if issubclass(kind, defaultdict):  # even a lookup changes it, and calls its factory
            heap.before_write(value)
            expose_callable(value.default_factory)
        shape, items = heap.state_of(value)
        visited = tuple([self.visit(it, is_held=True) for it in items])
        if not heap.are_identical(visited, items):
            heap.before_write(value)
            heap.restore(value, ObjectState(shape, visited))
        if type(attributes := attributes_of(value)) is dict:
            self.visit(attributes)
        if isinstance(value, dict | set | frozenset):
            self.visit(keys.stored_keys(value), is_held=True)
        if isinstance(value, BaseException):
            # It shows its arguments through their own `str`, so they may stay symbolic.
            expose(vars(BaseException)["args"].__get__(value))
        elif not isinstance(value, effects.COPYABLE) and built_in_base(kind) is not object:
            for part in gc.get_referents(value):  # as of a `partial`, a method or a view
                if self.visit(part, is_held=True) is not part:
                    current.path.refuse(f"{self.operation} is given a {kind.__name__} that holds an unknown")


class Concretiser(_Exposer):
    """Also replaces each symbolic value by a plain one, which forks the path."""

    def __init__(self, operation: str) -> None:
        super().__init__()
        self.operation = operation

    def visit_call(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return self.visit(arguments), {name: self.visit(value) for name, value in keywords.items()}

    def _visit_leaf(self, value: Any, is_held: bool) -> Any:
        if is_symbolic(value):
            return value.concretise(self.operation)
        if not current.path.has_unknowns:
            return value
        if is_held:
            current.path.refuse(f"{self.operation} is given an object that holds an iterator")
        heap.before_lasting_write(value)
        plain_items = map(functools.partial(concretise_all, operation=self.operation), value)
        return heap.note_derived(plain_items, [value])

    def _visit_object(self, value: Any) -> None:
        if issubclass(type(value), effects.COMPILED_FUNCTIONS):
            expose_callable(value)
        elif issubclass(type(value), Unknowns) and value.is_symbolic:
            current.path.refuse(f"{self.operation} cannot take unknowns; put it in a file", TooMuchWork)
        super()._visit_object(value)


class SavingConcretiser(Concretiser):
    """Also saves every object, for Python code with no source, which may change anything that it reaches."""

    def _visit_object(self, value: Any) -> None:
        is_module = isinstance(value, ModuleType)
        if isinstance(value, random.Random) or (is_module and policy.is_unsafe_name(value.__name__)):
            current.path.refuse(f"{self.operation} may depend on chance, time or the world outside")
        effects.before_compiled_write(value)
        if type(value) is types.CellType or slots_of(type(value)):
            heap.before_write(value)
        if isinstance(value, type) and is_written_in_python(value) and policy.is_entered(value):
            self.visit([it for name, it in vars(value).items() if not name.startswith("_abc")])
        elif isinstance(value, type):
            expose_callable(value)
        super()._visit_object(value)


def _expose_class(kind: type) -> None:
    hook_class(kind)
    if name := _compiled_special_method(kind):
        current.path.refuse(f"{kind.__name__}.{name} is not written in Python, and compiled code may call it")


@functools.lru_cache(maxsize=1024)
def _compiled_special_method(kind: type) -> str:
    """Such a method, as in `__add__ = staticmethod(type)`, cannot be hooked. It would get unknowns."""
    owners = (it for it in kind.__mro__ if is_written_in_python(it) and policy.is_entered(it))
    for name, member in (entry for owner in owners for entry in vars(owner).items()):
        is_operator = name.startswith("__") and hasattr(operator, name.replace("__r", "__", 1))
        inner = member.__func__ if isinstance(member, staticmethod | classmethod) else member
        is_compiled = type(inner) not in _METHODS and type(inner).__module__ in ("builtins", "functools")
        if (is_operator or name in _OTHER_SPECIAL_METHODS) and callable(inner) and is_compiled:
            return name
    return ""
