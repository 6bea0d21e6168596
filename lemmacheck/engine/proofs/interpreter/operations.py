"""Python's operations on any values: symbolic ones, built-in ones, and objects of the user's classes."""

import operator
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from types import (
    BuiltinMethodType,
    ClassMethodDescriptorType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from lemmacheck.engine.proofs import arithmetic, heap, tables
from lemmacheck.engine.proofs.arithmetic import BOOLS, Number, boolean
from lemmacheck.engine.proofs.interpreter import callbacks, functions, libraries, native
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.path import current
from lemmacheck.engine.proofs.registry import MODELS, NO_MODEL, modelled
from lemmacheck.engine.proofs.smt import Formula
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.proofs.values import ATOMS, COMPARISONS, SIGNS, concrete, is_symbolic, kind_of

MISSING: Any = object()
_REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_METHODS = {name: f"__{name.rstrip('_')}__" for name in (*SIGNS, *COMPARISONS)}
_REFLECTED_METHODS = {name: f"__{_REFLECTED.get(name) or 'r' + name.rstrip('_')}__" for name in _METHODS}
_OPERATORS = {id(getattr(operator, name)): name for name in _METHODS}
_UNBOUND = (FunctionType, MethodDescriptorType, WrapperDescriptorType)
_USE_ONLY_OPERATORS: tuple[type, ...] = (
    object,
    list,
    tuple,
    deque,
    dict,
    set,
    frozenset,
    int,
    float,
    bool,
    type(None),
)
_HAVE_PLAIN_ATTRIBUTES = (object, type, ModuleType, SimpleNamespace, FunctionType)
_SHOW_THE_INTERPRETER = frozenset(
    {"ag_frame", "cr_frame", "gi_frame", "gi_yieldfrom", "tb_frame", "tb_lineno"}
)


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
    if id(function) in MODELS and (result := modelled(function, *arguments, **keywords)) is not NO_MODEL:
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
        if path.theory.trusts_circuits and libraries.is_built_in(function) and not _has_users_frames():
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
    if not heap.is_written_in_python(kind):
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
        heap.made(attributes)
    return heap.made(value)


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


def compare(name: str, a: Any, b: Any) -> Any:
    return binary(name, a, b)


def binary(name: str, a: Any, b: Any) -> Any:
    """`name` is that of a function in `operator`, which may be a comparison."""
    this, that = type(a), type(b)
    if this in ATOMS and that in ATOMS:
        return getattr(operator, name)(a, b)
    are_numbers = (this is Number or this is int) and (that is Number or that is int)
    if are_numbers and (result := arithmetic.binary(name, a, b)) is not NotImplemented:
        return result
    method = special(this, _METHODS[name])
    overrides = (
        heap.is_written_in_python(that) and type(special(that, _REFLECTED_METHODS[name])) is FunctionType
    )
    result = NO_MODEL if overrides else modelled(method, a, b)
    if result is not NO_MODEL and result is not NotImplemented:
        return result
    if is_symbolic(a) or is_symbolic(b):
        return _with_symbolic(name, a, b)
    if name == "ne" and method is object.__ne__ and this is that:
        equal = call_special(special(this, "__eq__"), a, b) if _is_python(this, "__eq__") else NotImplemented
        if equal is not NotImplemented:
            return boolean(current.path.smt.not_(truth_of(equal)))
    if this is that and _is_python(this, _METHODS[name]):
        if (result := call_special(method, a, b)) is not NotImplemented:
            return result
        return _reflected_or_default(name, a, b) if name in COMPARISONS else _unsupported(name, a, b)
    return _in_compiled_code(getattr(operator, name), a, b)


def _is_python(kind: type, method: str) -> bool:
    return (
        type(special(kind, method)) is FunctionType
        and libraries.of_module(kind.__module__) is Treatment.INTERPRET
    )


def _as_int(value: Any, method: str) -> Any:
    """Such as a member of an `IntEnum`, where its class leaves the operation to `int`."""
    is_subclass = type(value) not in ATOMS and issubclass(type(value), int)
    return (
        int.__index__(value)
        if is_subclass and special(type(value), method) is special(int, method)
        else value
    )


def _with_symbolic(name: str, a: Any, b: Any) -> Any:
    if kind_of(a) is int or kind_of(b) is int:
        a, b = _as_int(a, _METHODS[name]), _as_int(b, _REFLECTED_METHODS[name])
    result = NotImplemented
    if is_symbolic(a):
        result = getattr(a, _METHODS[name])(b)
    elif is_users(type(a), _METHODS[name]):
        result = call_special(special(type(a), _METHODS[name]), a, b)
    if result is not NotImplemented:
        return result
    if not is_symbolic(b) and not is_users(type(b), _REFLECTED_METHODS[name]) and name not in ("eq", "ne"):
        return _on_plain_values(name, a, b)
    return _reflected_or_default(name, a, b)


def is_users(kind: type, method: str) -> bool:
    """Whether a class that the interpreter enters gives it this method."""
    owner = next((it for it in kind.__mro__ if method in it.__dict__), object)
    return heap.is_written_in_python(owner) and libraries.of_module(owner.__module__) is Treatment.INTERPRET


def _reflected_or_default(name: str, a: Any, b: Any) -> Any:
    result, method = NotImplemented, _REFLECTED_METHODS[name]
    if is_symbolic(b):
        result = getattr(b, method)(a)
    elif is_users(type(b), method):
        result = call_special(special(type(b), method), b, a)
    elif type(b) not in ATOMS and heap.built_in_base(type(b)) not in (
        *_USE_ONLY_OPERATORS,
        type,
        FunctionType,
    ):
        return _on_plain_values(name, a, b)
    if result is not NotImplemented:
        return result
    if name in ("eq", "ne"):
        return (a is b) == (name == "eq")
    if is_users(type(a), _METHODS[name]) or is_users(type(b), method):
        return _unsupported(name, a, b)
    return _on_plain_values(name, a, b)


def _on_plain_values(name: str, a: Any, b: Any) -> Any:
    """Neither operand knows the other. Mostly that is a TypeError, but `[0] * n` and `"%d" % n` are not."""
    is_built_in = all(
        is_symbolic(it) or type(it) in (*ATOMS, list, tuple, dict, set, object) for it in (a, b)
    )
    if is_built_in and name not in ("mul", "mod"):
        getattr(operator, name)(*(it.sample() if is_symbolic(it) else it for it in (a, b)))
    sign = (SIGNS | COMPARISONS)[name]
    return binary(name, concrete(a, sign), concrete(b, sign))


def _unsupported(name: str, a: Any, b: Any) -> Any:
    sign, kinds = (SIGNS | COMPARISONS)[name], f"{kind_of(a).__name__!r} and {kind_of(b).__name__!r}"
    if name in COMPARISONS:
        raise TypeError(f"{sign!r} not supported between instances of {kinds}")
    raise TypeError(f"unsupported operand type(s) for {sign}: {kinds}")


def _in_compiled_code(operation: Any, *operands: Any) -> Any:
    if operation in (operator.eq, operator.ne) and _are_unrelated(*operands):
        return operation is operator.ne
    if all(map(_uses_only_operators, operands)):
        if not (operation in (operator.add, operator.mul) and {*map(type, operands)} <= {list, tuple, int}):
            native.exposed(operands)
        result = operation(*operands)
        is_new = type(result) is list and all(type(it) in (list, int) for it in operands)
        return heap.made(result) if is_new else result
    return native.on_plain_values(
        operation, *native.concretised(operands, f"{operation.__name__}()", depth=-1)
    )


def _are_unrelated(a: Any, b: Any) -> bool:
    """Whether one is a container, and the other is of a type that it never equals."""
    bases = {heap.built_in_base(type(it)) for it in (a, b)}
    if len(bases) == 1 or not bases & {list, tuple, dict} or not bases <= {*_USE_ONLY_OPERATORS, str, bytes}:
        return False
    return all(
        type(special(type(it), name)) is WrapperDescriptorType
        for it in (a, b)
        for name in ("__eq__", "__ne__")
    )


def _uses_only_operators(value: Any) -> bool:
    kind = type(value)
    if kind is np.ndarray:
        return bool(value.dtype == object)
    return kind is Fraction or heap.built_in_base(kind) in _USE_ONLY_OPERATORS


def in_place(name: str, a: Any, b: Any) -> Any:
    """As `a += b`, for the name "add"."""
    method_name = f"__i{name.rstrip('_')}__"
    if type(a) in ATOMS or type(a) is Number or (method := special(type(a), method_name)) is MISSING:
        return binary(name, a, b)
    if is_symbolic(a):
        result = method(a, b)
    elif type(a) in (list, deque) and type(b) not in (list, tuple, int) and _has_reflected(b, name):
        current.path.refuse(
            f"{SIGNS[name]}= is not modelled on a {type(a).__name__} and a {kind_of(b).__name__}"
        )
    else:
        result = call_special(method, a, b)
    return binary(name, a, b) if result is NotImplemented else result


def _has_reflected(value: Any, name: str) -> bool:
    """Python then asks it before it changes the list."""
    return kind_of(value) not in (int, bool) and hasattr(kind_of(value), _REFLECTED_METHODS[name])


def unary(name: str, value: Any) -> Any:
    if type(value) in ATOMS or is_symbolic(value):
        return getattr(operator, name)(value)
    if is_users(type(value), f"__{name}__"):
        return call_special(special(type(value), f"__{name}__"), value)
    return _in_compiled_code(getattr(operator, name), value)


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
        heap.changing(container)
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
    if kind in (list, tuple, range, str) or is_symbolic(value):
        return heap.made(iter(value))
    method = special(kind, "__iter__")
    if method is MISSING or method is None:
        callbacks.hooks.members_of(kind)
        return heap.made(iter(value))
    if type(method) is WrapperDescriptorType:
        if hasattr(kind, "__next__"):
            return iter(value)
        return heap.made(tables.iterate(value, method) if tables.is_table_or_view(value) else iter(value))
    if not hasattr(kind_of(iterator := call_special(method, value)), "__next__"):
        raise TypeError(f"iter() returned non-iterator of type {kind_of(iterator).__name__!r}")
    return iterator


def iterate(value: Any) -> Iterator[Any]:
    """An iterator for the engine, or for compiled code, to draw on straight away."""
    if type(value) in (list, tuple, range, str):
        return iter(value)  # type: ignore[no-any-return]
    iterator = iterator_of(value)
    if heap.is_written_in_python(type(iterator)):
        return heap.made(iter(lambda: call(next, iterator, MISSING), _End()))
    heap.advancing(iterator)
    return iterator  # type: ignore[no-any-return]


class _End:
    """The sentinel for `iter`, which asks it whether an item is the end."""

    def __eq__(self, item: object) -> bool:
        return item is MISSING


def attributes_of(value: Any) -> dict[str, Any] | None:
    if not type(value).__dictoffset__ or isinstance(value, type):
        return None
    try:
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def get_attribute(value: Any, name: str) -> Any:
    kind = type(value)
    if kind is ModuleType:  # it may import something
        return callbacks.hooks.paused(getattr, value, name)
    if is_symbolic(value):
        if name == "__class__" or not hasattr(value.kind, name):
            return getattr(value.sample(), name)
        if name not in value.modelled and id(method := special(value.kind, name)) in MODELS:
            return MethodType(method, value.kind if type(method) is ClassMethodDescriptorType else value)
        return getattr(value if name in value.modelled else value.concretise(f".{name}"), name)
    if id(kind) not in callbacks.hooks.classes:
        callbacks.hooks.members_of(kind)
    if issubclass(kind, type) or kind is super:
        callbacks.hooks.members_of(value.__self_class__ if kind is super else value)
    elif name in _SHOW_THE_INTERPRETER:
        current.path.refuse(f".{name} would show the interpreter's own frames")
    elif isinstance(found := special(kind, name), cached_property):
        changing_attributes(value)
    elif type(found) is property and found.fget and type(found.fget) is not FunctionType:
        return call(found.fget, value)
    return getattr(value, name)


def changing_attributes(value: Any) -> None:
    kind, path = type(value), current.path
    if is_symbolic(value):
        path.refuse("an attribute of an unknown cannot be changed")
    callbacks.hooks.members_of(kind)
    attributes, base = attributes_of(value), heap.built_in_base(kind)
    if base not in _HAVE_PLAIN_ATTRIBUTES and base is kind and attributes is None and kind.__hash__ is None:
        native.may_change(value)
    if base is not object and base is kind and attributes is None and not isinstance(value, type):
        if kind not in ATOMS and path.has_unknowns and heap.birth_of(value) == heap.OLDER_THAN_THE_RUN:
            path.refuse(f"a change to an attribute of this {kind.__name__} cannot be undone")
        path.cannot_undo(max(heap.birth_of(value), 0))
    if attributes is not None:
        heap.changing(attributes)
    if isinstance(value, type | dict | list) or heap.slots_of(
        kind
    ):  # as with `__setattr__ = dict.__setitem__`
        heap.changing(value)


def set_attribute(target: Any, name: str, value: Any, setter: Any = setattr) -> None:
    changing_attributes(target)
    found = special(type(target), name)
    if name in ("__class__", "__code__", "__dict__", "__defaults__", "__bases__") and found is not MISSING:
        current.path.refuse(f"a change to {name} cannot be undone")
    if type(found) is property and found.fset and type(found.fset) is not FunctionType:
        current.path.refuse(f"the setter of {name} is not written in Python")
    if isinstance(target, type):
        callbacks.hooks.member(value)
    elif type(found).__name__ == "getset_descriptor":
        value = concrete(value, f".{name}")
    setter(target, name, value)
