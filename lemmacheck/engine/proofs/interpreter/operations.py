"""Python's operations on any values: symbolic ones, built-in ones, and objects of the user's classes.

This is the one module that models need: it also offers what `operators` and `attributes` define.
"""

import operator
from collections.abc import Iterator
from types import (
    BuiltinMethodType,
    ClassMethodDescriptorType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import callbacks, functions, libraries, native, tables
from lemmacheck.engine.proofs.interpreter.attributes import changing_attributes as changing_attributes
from lemmacheck.engine.proofs.interpreter.attributes import get_attribute as get_attribute
from lemmacheck.engine.proofs.interpreter.attributes import set_attribute as set_attribute
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.interpreter.operators import binary as binary
from lemmacheck.engine.proofs.interpreter.operators import in_place as in_place
from lemmacheck.engine.proofs.interpreter.operators import unary as unary
from lemmacheck.engine.proofs.numeric.arithmetic import BOOLS, boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.classes import attributes_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import MODELS, NO_MODEL, try_models
from lemmacheck.engine.proofs.symbolic.values import (
    ATOMS,
    BINARY_OPERATORS,
    COMPARISONS,
    is_symbolic,
    kind_of,
)
from lemmacheck.engine.proofs.unknowns import Unknowns

MISSING: Any = object()
_OPERATORS = {id(getattr(operator, name)): name for name in (*BINARY_OPERATORS, *COMPARISONS)}
_UNBOUND = (FunctionType, MethodDescriptorType, WrapperDescriptorType)


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return apply(function, arguments, keywords)


def apply(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    kind = type(function)
    if kind is MethodType:
        return apply(function.__func__, (function.__self__, *arguments), keywords)
    if issubclass(kind, BuiltinMethodType) or kind is MethodWrapperType:
        if id(function) in _OPERATORS and len(arguments) == 2 and not keywords:
            return binary(_OPERATORS[id(function)], *arguments)
        function, arguments = _unbound(function, arguments)
    if id(function) in MODELS and (result := try_models(function, *arguments, **keywords)) is not NO_MODEL:
        return result
    if kind is FunctionType:
        return _call_python(function, arguments, keywords)
    if issubclass(kind, type):
        return _call_class(function, arguments, keywords)
    if is_symbolic(function):
        return function.sample()()
    method = special(kind, "__call__")
    if id(method) in MODELS or type(method) is not WrapperDescriptorType:
        return function() if method is MISSING else call_special(method, function, *arguments, **keywords)
    return native.call(function, libraries.of_compiled(function), arguments, keywords)


def _unbound(method: Any, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """`items.append` is known to the models as `list.append`."""
    owner = method.__self__
    if owner is None or type(owner) is ModuleType:
        return method, arguments
    for kind in type(owner).__mro__:
        found = vars(kind).get(method.__name__)
        if type(found) in _UNBOUND and found.__get__(owner, kind) == method:  # type: ignore[union-attr]
            return found, (owner, *arguments)
    found = special(owner, method.__name__) if isinstance(owner, type) else None
    if type(found) is ClassMethodDescriptorType and id(found) in MODELS:
        return found, (owner, *arguments)
    return method, arguments


def _call_python(function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    path = current.path
    if not path.has_unknowns and libraries.is_ours(function):
        if path.proof.trusts_circuits and libraries.is_built_in(function) and not _has_users_frames():
            path.is_circuit = any(isinstance(it, Unknowns) for it in arguments)
        if path.is_circuit or (not function.__closure__ and native.is_plain_data((*arguments, keywords))):
            return function(*arguments, **keywords)
    routine = functions.treatment_of(function)
    if isinstance(routine, functions.Routine):
        return functions.enter(function, routine, functions.bind(function, routine, arguments, keywords))
    if routine is Treatment.INTERPRET:
        return native.without_source(function, arguments, keywords)
    return native.call(function, routine, arguments, keywords)


def _has_users_frames() -> bool:
    frame: Any = current.path.position
    while frame and frame.routine.is_engine:
        frame = frame.caller
    return frame is not None


def _call_class(kind: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if (method := special(type(kind), "__call__")) is not type.__call__:
        return call_special(method, kind, *arguments, **keywords)
    return instantiate(kind, *arguments, **keywords)


def instantiate(kind: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What `type.__call__` does."""
    if not classes.is_written_in_python(kind):
        return native.call(kind, libraries.of_compiled(kind), arguments, keywords)
    if (treatment := libraries.of_module(kind.__module__)) is not Treatment.INTERPRET:
        return native.call(kind, treatment, arguments, keywords)
    callbacks.hooks.members_of(kind)
    if type(special(kind, "__del__")) is FunctionType:
        current.path.refuse(f"when {kind.__name__}.__del__ runs depends on how Python frees memory")
    if kind.__new__ is object.__new__:
        if (arguments or keywords) and kind.__init__ is object.__init__:
            raise TypeError(f"{kind.__name__}() takes no arguments")
        value = new_object(kind)
    else:
        value = apply(kind.__new__, (kind, *arguments), keywords)
        if kind not in kind_of(value).__mro__:
            return value
        if type(kind.__new__) is not FunctionType:
            _note_new(value)
    initialiser = special(type(value), "__init__")
    if (
        initialiser is not object.__init__
        and call_special(initialiser, value, *arguments, **keywords) is not None
    ):
        raise TypeError("__init__() should return None")
    return value


def new_object(kind: type) -> Any:
    return _note_new(object.__new__(kind))


def _note_new(value: Any) -> Any:
    if (attributes := attributes_of(value)) is not None:
        heap.note_new(attributes)
    return heap.note_new(value)


def special(kind: type, name: str) -> Any:
    """As Python finds the method of an operator: on the class, and never on the object."""
    for owner in kind.__mro__:
        if name in owner.__dict__:
            return owner.__dict__[name]
    return MISSING


def call_special(method: Any, value: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(method) in _UNBOUND:
        return apply(method, (value, *arguments), keywords)
    callbacks.hooks.members_of(type(value))
    bound = method.__get__(value, type(value)) if hasattr(type(method), "__get__") else method
    return apply(bound, arguments, keywords)


def truth_of(value: Any) -> Formula:
    kind = type(value)
    if kind in ATOMS or kind is list or kind is tuple:
        return bool(value)
    if is_symbolic(value):
        return value.truth()  # type: ignore[no-any-return]
    if (method := special(kind, "__bool__")) is not MISSING:
        if kind_of(result := call_special(method, value)) is not bool:
            raise TypeError(f"__bool__ should return bool, returned {kind_of(result).__name__}")
        return truth_of(result)
    return special(kind, "__len__") is MISSING or truth_of(call(len, value))


def is_true(value: Any) -> bool:
    return current.path.decide(truth_of(value))


def is_users(kind: type, method: str) -> bool:
    """Whether a class that the interpreter enters gives it this method."""
    owner = next((it for it in kind.__mro__ if method in it.__dict__), object)
    return (
        classes.is_written_in_python(owner) and libraries.of_module(owner.__module__) is Treatment.INTERPRET
    )


def is_identical(a: Any, b: Any) -> Any:
    if a is b:
        if type(a) is tuple or id(a) not in current.path.merged_objects:
            return True
    elif kind_of(a) is not kind_of(b):
        return False
    if kind_of(a) in BOOLS:
        return boolean(truth_of(a == b))
    for value in (a, b):
        is_unclear = is_symbolic(value) and not value.is_mutable and value.kind is not np.ndarray
        if is_unclear or id(value) in current.path.merged_objects:
            current.path.refuse(f"`is` on this {kind_of(a).__name__} depends on how Python stores it")
    return False


def is_same_or_equal(a: Any, b: Any) -> Formula:
    """How a container compares its items."""
    return a is b or truth_of(binary("eq", a, b))


def contains(container: Any, item: Any) -> Any:
    """A bool, which may be symbolic."""
    if is_symbolic(container):
        return container.contains(item)
    if (method := special(type(container), "__contains__")) is not MISSING:
        return boolean(truth_of(call_special(method, container, item)))
    return any(current.path.decide(is_same_or_equal(member, item)) for member in iterate(container))


def get_item(container: Any, key: Any) -> Any:
    kind = type(container)
    if (type(key) is int and (kind is list or kind is tuple or kind is str)) or is_symbolic(container):
        return container[key]
    if (method := special(kind, "__getitem__")) is MISSING:  # as in `list[int]`
        return native.on_plain_values(operator.getitem, *native.concretised((container, key), "indexing"))
    return call_special(method, container, key)


def set_item(container: Any, key: Any, value: Any) -> None:
    if type(container) is list and type(key) is int:
        heap.before_write(container)
        container[key] = value
    elif is_symbolic(container) or (method := special(type(container), "__setitem__")) is MISSING:
        container[key] = value
    else:
        call_special(method, container, key, value)


def delete_item(container: Any, key: Any) -> None:
    if is_symbolic(container) or (method := special(type(container), "__delitem__")) is MISSING:
        del container[key]
    else:
        call_special(method, container, key)


def iterator_of(value: Any) -> Any:
    """What `iter` gives."""
    kind = type(value)
    if kind in (list, tuple, range, str):
        return heap.note_new(iter(value))
    if is_symbolic(value):
        return heap.note_new(heap.note_stand_in(iter(value)))
    method = special(kind, "__iter__")
    if method is MISSING or method is None:
        callbacks.hooks.members_of(kind)
        return heap.note_new(iter(value))
    if type(method) is WrapperDescriptorType:
        if hasattr(kind, "__next__"):
            return iter(value)
        return heap.note_new(tables.iterate(value, method) if tables.is_table_or_view(value) else iter(value))
    if not hasattr(kind_of(iterator := call_special(method, value)), "__next__"):
        raise TypeError(f"iter() returned non-iterator of type {kind_of(iterator).__name__!r}")
    return iterator


def iterate(value: Any) -> Iterator[Any]:
    """An iterator for the engine, or for compiled code, to draw on straight away."""
    if type(value) in (list, tuple, range, str):
        return iter(value)  # type: ignore[no-any-return]
    iterator = iterator_of(value)
    if classes.is_written_in_python(type(iterator)):
        return heap.note_new(iter(lambda: call(next, iterator, MISSING), _End()))
    heap.before_lasting_write(iterator)
    return iterator  # type: ignore[no-any-return]


class _End:
    """The sentinel for `iter`, which asks it whether an item is the end."""

    def __eq__(self, item: object) -> bool:
        return item is MISSING
