"""Arithmetic and comparisons, with Python's rules for which operand is asked first."""

import operator
from collections import deque
from fractions import Fraction
from types import (
    FunctionType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import libraries, native, operations
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.numeric import exact_operators
from lemmacheck.engine.proofs.numeric.arithmetic import Number, boolean
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, try_models
from lemmacheck.engine.proofs.symbolic.values import (
    ATOMS,
    BINARY_OPERATORS,
    COMPARISONS,
    concretise,
    is_symbolic,
    kind_of,
)

_REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_METHODS = {name: f"__{name.rstrip('_')}__" for name in (*BINARY_OPERATORS, *COMPARISONS)}
_REFLECTED_METHODS = {name: f"__{_REFLECTED.get(name) or 'r' + name.rstrip('_')}__" for name in _METHODS}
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


def binary(name: str, a: Any, b: Any) -> Any:
    """`name` is that of a function in `operator`, which may be a comparison."""
    this, that = type(a), type(b)
    if this in ATOMS and that in ATOMS:
        return getattr(operator, name)(a, b)
    are_numbers = (this is Number or this is int) and (that is Number or that is int)
    if are_numbers and (result := exact_operators.binary(name, a, b)) is not NotImplemented:
        return result
    method = operations.special(this, _METHODS[name])
    overrides = (
        classes.is_written_in_python(that)
        and type(operations.special(that, _REFLECTED_METHODS[name])) is FunctionType
    )
    result = NO_MODEL if overrides else try_models(method, a, b)
    if result is not NO_MODEL and result is not NotImplemented:
        return result
    if is_symbolic(a) or is_symbolic(b):
        return _with_symbolic(name, a, b)
    if name == "ne" and method is object.__ne__ and this is that:
        equal = (
            operations.call_special(operations.special(this, "__eq__"), a, b)
            if _is_python(this, "__eq__")
            else NotImplemented
        )
        if equal is not NotImplemented:
            return boolean(current.path.smt.not_(operations.truth_of(equal)))
    if this is that and _is_python(this, _METHODS[name]):
        if (result := operations.call_special(method, a, b)) is not NotImplemented:
            return result
        return _reflected_or_default(name, a, b) if name in COMPARISONS else _unsupported(name, a, b)
    return _in_compiled_code(getattr(operator, name), a, b)


def _is_python(kind: type, method: str) -> bool:
    return (
        type(operations.special(kind, method)) is FunctionType
        and libraries.of_module(kind.__module__) is Treatment.INTERPRET
    )


def _as_int(value: Any, method: str) -> Any:
    """Such as a member of an `IntEnum`, where its class leaves the operation to `int`."""
    is_subclass = type(value) not in ATOMS and issubclass(type(value), int)
    return (
        int.__index__(value)
        if is_subclass and operations.special(type(value), method) is operations.special(int, method)
        else value
    )


def _with_symbolic(name: str, a: Any, b: Any) -> Any:
    if kind_of(a) is int or kind_of(b) is int:
        a, b = _as_int(a, _METHODS[name]), _as_int(b, _REFLECTED_METHODS[name])
    result = NotImplemented
    if is_symbolic(a):
        result = getattr(a, _METHODS[name])(b)
    elif operations.is_users(type(a), _METHODS[name]):
        result = operations.call_special(operations.special(type(a), _METHODS[name]), a, b)
    if result is not NotImplemented:
        return result
    if (
        not is_symbolic(b)
        and not operations.is_users(type(b), _REFLECTED_METHODS[name])
        and name not in ("eq", "ne")
    ):
        return _on_plain_values(name, a, b)
    return _reflected_or_default(name, a, b)


def _reflected_or_default(name: str, a: Any, b: Any) -> Any:
    result, method = NotImplemented, _REFLECTED_METHODS[name]
    if is_symbolic(b):
        result = getattr(b, method)(a)
    elif operations.is_users(type(b), method):
        result = operations.call_special(operations.special(type(b), method), b, a)
    elif type(b) not in ATOMS and classes.built_in_base(type(b)) not in (
        *_USE_ONLY_OPERATORS,
        type,
        FunctionType,
    ):
        return _on_plain_values(name, a, b)
    if result is not NotImplemented:
        return result
    if name in ("eq", "ne"):
        return (a is b) == (name == "eq")
    if operations.is_users(type(a), _METHODS[name]) or operations.is_users(type(b), method):
        return _unsupported(name, a, b)
    return _on_plain_values(name, a, b)


def _on_plain_values(name: str, a: Any, b: Any) -> Any:
    """Neither operand knows the other. Mostly that is a TypeError, but `[0] * n` and `"%d" % n` are not."""
    is_built_in = all(
        is_symbolic(it) or type(it) in (*ATOMS, list, tuple, dict, set, object) for it in (a, b)
    )
    if is_built_in and name not in ("mul", "mod"):
        getattr(operator, name)(*(it.sample() if is_symbolic(it) else it for it in (a, b)))
    sign = (BINARY_OPERATORS | COMPARISONS)[name]
    return binary(name, concretise(a, sign), concretise(b, sign))


def _unsupported(name: str, a: Any, b: Any) -> Any:
    sign, kinds = (
        (BINARY_OPERATORS | COMPARISONS)[name],
        f"{kind_of(a).__name__!r} and {kind_of(b).__name__!r}",
    )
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
        return heap.note_new(result) if is_new else result
    return native.on_plain_values(
        operation, *native.concretised(operands, f"{operation.__name__}()", depth=-1)
    )


def _are_unrelated(a: Any, b: Any) -> bool:
    """Whether one is a container, and the other is of a type that it never equals."""
    bases = {classes.built_in_base(type(it)) for it in (a, b)}
    if len(bases) == 1 or not bases & {list, tuple, dict} or not bases <= {*_USE_ONLY_OPERATORS, str, bytes}:
        return False
    return all(
        type(operations.special(type(it), name)) is WrapperDescriptorType
        for it in (a, b)
        for name in ("__eq__", "__ne__")
    )


def _uses_only_operators(value: Any) -> bool:
    kind = type(value)
    if kind is np.ndarray:
        return bool(value.dtype == object)
    return kind is Fraction or classes.built_in_base(kind) in _USE_ONLY_OPERATORS


def in_place(name: str, a: Any, b: Any) -> Any:
    """As `a += b`, for the name "add"."""
    method_name = f"__i{name.rstrip('_')}__"
    if (
        type(a) in ATOMS
        or type(a) is Number
        or (method := operations.special(type(a), method_name)) is operations.MISSING
    ):
        return binary(name, a, b)
    if is_symbolic(a):
        result = method(a, b)
    elif type(a) in (list, deque) and type(b) not in (list, tuple, int) and _has_reflected(b, name):
        current.path.refuse(
            f"{BINARY_OPERATORS[name]}= is not modelled on a {type(a).__name__} and a {kind_of(b).__name__}"
        )
    else:
        result = operations.call_special(method, a, b)
    return binary(name, a, b) if result is NotImplemented else result


def _has_reflected(value: Any, name: str) -> bool:
    """Python then asks it before it changes the list."""
    return kind_of(value) not in (int, bool) and hasattr(kind_of(value), _REFLECTED_METHODS[name])


def unary(name: str, value: Any) -> Any:
    if type(value) in ATOMS or is_symbolic(value):
        return getattr(operator, name)(value)
    if operations.is_users(type(value), f"__{name}__"):
        return operations.call_special(operations.special(type(value), f"__{name}__"), value)
    return _in_compiled_code(getattr(operator, name), value)
