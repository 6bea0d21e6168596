"""Arithmetic, comparisons and truth, with Python's rules for which operand is asked first.

An operator is named by its function in `operator`, such as "add", "and_" or "lt".
"""

import operator
from collections import deque
from fractions import Fraction
from types import FunctionType, WrapperDescriptorType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import calls
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.invoke import call_on_plain_values
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all, expose
from lemmacheck.engine.proofs.numeric import exact_operators
from lemmacheck.engine.proofs.numeric.arithmetic import Number, boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import MISSING, built_in_base, class_attribute
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, try_models
from lemmacheck.engine.proofs.symbolic.values import (
    ATOMS,
    COMPARISONS,
    SIGNS,
    concretise,
    is_symbolic,
    kind_of,
)

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_METHODS = {name: f"__{name.rstrip('_')}__" for name in SIGNS}
_REFLECTED = {name: f"__{_MIRRORED.get(name) or 'r' + name.rstrip('_')}__" for name in SIGNS}
_NUMPY_TYPES = (np.generic, np.ndarray)
# The compiled operators of these look at other objects only through those objects' operators.
_USE_ONLY_OPERATORS = frozenset(
    {object, list, tuple, deque, dict, set, frozenset, int, float, bool, type(None)}
)


def truth_of(value: Any) -> Formula:
    """What `bool` gives, without forking."""
    kind = type(value)
    if kind in ATOMS or kind is list or kind is tuple:
        return bool(value)
    if is_symbolic(value):
        return value.truth()  # type: ignore[no-any-return]
    if (method := class_attribute(kind, "__bool__")) is MISSING:
        return class_attribute(kind, "__len__") is MISSING or truth_of(calls.call(len, value))
    if kind_of(result := calls.call_method(method, value)) is not bool:
        raise TypeError(f"__bool__ should return bool, returned {kind_of(result).__name__}")
    return truth_of(result)


def is_true(value: Any) -> bool:
    """It forks the path if the value may be either."""
    return current.path.decide(truth_of(value))


def negate(value: Any) -> Any:
    """`not value`."""
    return boolean(current.path.smt.not_(truth_of(value)))


def unary(name: str, value: Any) -> Any:
    if type(value) in ATOMS or is_symbolic(value):
        return getattr(operator, name)(value)
    if method := calls.interpreted_method(value, f"__{name}__"):
        return calls.call_method(method, value)
    return _in_compiled_code(name, value)


def in_place(name: str, a: Any, b: Any) -> Any:
    """As `a += b`, for the name "add"."""
    kind = type(a)
    method = MISSING if kind in ATOMS or kind is Number else class_attribute(kind, f"__i{name.rstrip('_')}__")
    if method is MISSING:
        return binary(name, a, b)
    # Python asks such an operand before it changes the list.
    if kind in (list, deque) and kind_of(b) not in (int, bool) and hasattr(kind_of(b), _REFLECTED[name]):
        current.path.refuse(
            f"{SIGNS[name]}= is not modelled on a {kind.__name__} and a {kind_of(b).__name__}"
        )
    result = method(a, b) if is_symbolic(a) else calls.call_method(method, a, b)
    return binary(name, a, b) if result is NotImplemented else result


def binary(name: str, a: Any, b: Any) -> Any:
    """Also for a comparison."""
    this, that = type(a), type(b)
    if this in ATOMS and that in ATOMS:
        return getattr(operator, name)(a, b)
    are_numbers = (this is Number or this is int) and (that is Number or that is int)
    if are_numbers and (result := exact_operators.binary(name, a, b)) is not NotImplemented:
        return result
    if _numpy_converts_an_operand(name, a, b):
        return _in_compiled_code(name, *concretise_all((a, b), f"numpy's {SIGNS[name]}"))
    if not calls.interpreted_method(b, _REFLECTED[name]):
        result = try_models(class_attribute(this, _METHODS[name]), a, b)
        if result is not NO_MODEL and result is not NotImplemented:
            return result
    if is_symbolic(a) or is_symbolic(b):
        return _with_a_symbolic_operand(name, a, b)
    if this is that and (result := _within_one_class(name, a, b)) is not NO_MODEL:
        return result
    if name in ("eq", "ne") and _are_never_equal(a, b):
        return name == "ne"
    return _in_compiled_code(name, a, b)


def _numpy_converts_an_operand(name: str, a: Any, b: Any) -> bool:
    """So `np.uint8(1) == [1]` is true, though `1 == [1]` is not. No model follows such a conversion."""
    a_is_numpys, b_is_numpys = issubclass(kind_of(a), _NUMPY_TYPES), issubclass(kind_of(b), _NUMPY_TYPES)
    if a_is_numpys == b_is_numpys or not (is_symbolic(a) or is_symbolic(b)):
        return False
    own, other, method = (a, b, _REFLECTED[name]) if a_is_numpys else (b, a, _METHODS[name])
    if kind_of(other) in (int, bool, float, type(None)) or calls.interpreted_method(other, method):
        return False
    if kind_of(own) is np.ndarray:  # `SymbolicArray` takes lists, and an array of objects takes any number
        return kind_of(other) is not Fraction and type(other) not in (list, tuple)
    is_formatted = name == "mod" and kind_of(a) in (str, bytes)
    return name != "mul" and not is_formatted  # `*` repeats a sequence, as with any int


def _ask(value: Any, name: str, other: Any) -> Any:
    """What a symbolic or interpreted method gives. For any other method, `NotImplemented`."""
    if is_symbolic(value):
        return getattr(value, name)(other)
    method = calls.interpreted_method(value, name)
    return calls.call_method(method, value, other) if method else NotImplemented


def _within_one_class(name: str, a: Any, b: Any) -> Any:
    """For two operands of one class: what its own method gives if that is interpreted, or else `NO_MODEL`."""
    if name == "ne" and class_attribute(type(a), "__ne__") is object.__ne__:
        return NO_MODEL if (equal := _ask(a, "__eq__", b)) is NotImplemented else negate(equal)
    if not calls.interpreted_method(a, _METHODS[name]):
        return NO_MODEL
    if (result := _ask(a, _METHODS[name], b)) is not NotImplemented:
        return result
    return _reflected_or_default(name, a, b) if name in COMPARISONS else _raise_unsupported(name, a, b)


def _with_a_symbolic_operand(name: str, a: Any, b: Any) -> Any:
    hook_class(type(b))  # a symbolic value may concretise itself, and leave the rest to Python
    if kind_of(a) is int or kind_of(b) is int:
        a, b = _as_int(a, _METHODS[name]), _as_int(b, _REFLECTED[name])
    is_subclass = not is_symbolic(b) and issubclass(type(b), kind_of(a))
    if is_subclass and (result := _ask(b, _REFLECTED[name], a)) is not NotImplemented:
        return result
    if (result := _ask(a, _METHODS[name], b)) is not NotImplemented:
        return result
    if name in ("eq", "ne") or is_symbolic(b) or calls.interpreted_method(b, _REFLECTED[name]):
        return _reflected_or_default(name, a, b)
    return _on_plain_values(name, a, b)


def _as_int(value: Any, method: str) -> Any:
    """The int in a subclass's value, such as an `IntEnum`'s, if the class inherits the method from `int`."""
    kind = type(value)
    if kind in ATOMS or not issubclass(kind, int):
        return value
    return int.__index__(value) if class_attribute(kind, method) is class_attribute(int, method) else value


def _reflected_or_default(name: str, a: Any, b: Any) -> Any:
    """The left operand has declined."""
    is_interpreted = calls.interpreted_method(b, _REFLECTED[name])
    if is_symbolic(b) or is_interpreted:
        if (result := _ask(b, _REFLECTED[name], a)) is not NotImplemented:
            return result
    elif type(b) not in ATOMS and built_in_base(type(b)) not in (*_USE_ONLY_OPERATORS, type, FunctionType):
        return _on_plain_values(name, a, b)
    if name in ("eq", "ne"):
        return (a is b) == (name == "eq")
    if is_interpreted or calls.interpreted_method(a, _METHODS[name]):
        return _raise_unsupported(name, a, b)
    return _on_plain_values(name, a, b)


def _on_plain_values(name: str, a: Any, b: Any) -> Any:
    """Neither operand knows the other. Mostly that is a TypeError, but `[0] * n` and `"%d" % n` are not."""
    are_built_in = all(
        is_symbolic(it) or type(it) in (*ATOMS, list, tuple, dict, set, object) for it in (a, b)
    )
    if are_built_in and name not in ("mul", "mod"):  # any values of these types raise, with no fork
        getattr(operator, name)(*(it.sample() if is_symbolic(it) else it for it in (a, b)))
    return binary(name, concretise(a, SIGNS[name]), concretise(b, SIGNS[name]))


def _raise_unsupported(name: str, a: Any, b: Any) -> Any:
    kinds = f"{kind_of(a).__name__!r} and {kind_of(b).__name__!r}"
    if name in COMPARISONS:
        raise TypeError(f"{SIGNS[name]!r} not supported between instances of {kinds}")
    raise TypeError(f"unsupported operand type(s) for {SIGNS[name]}: {kinds}")


def _are_never_equal(a: Any, b: Any) -> bool:
    """Whether one is a built-in container, and the other is of a type that it never equals."""
    bases = {built_in_base(type(a)), built_in_base(type(b))}
    if len(bases) == 1 or not bases & {list, tuple, dict} or not bases <= _USE_ONLY_OPERATORS | {str, bytes}:
        return False
    methods = (class_attribute(type(it), name) for it in (a, b) for name in ("__eq__", "__ne__"))
    return all(type(it) is WrapperDescriptorType for it in methods)


def _in_compiled_code(name: str, *operands: Any) -> Any:
    """Python applies the operator. No operand is symbolic, but one may hold symbolic values."""
    operation = getattr(operator, name)
    if not all(map(_uses_only_operators, operands)):
        return call_on_plain_values(operation, *concretise_all(operands, f"{name}()"))
    if name in ("add", "mul") and {*map(type, operands)} <= {list, tuple, int}:  # it only moves the items
        result = operation(*operands)
        return heap.note_new(result) if type(result) is list else result
    return operation(*expose(operands))


def _uses_only_operators(value: Any) -> bool:
    kind = type(value)
    if kind is np.ndarray:
        return bool(value.dtype == object)
    return kind is Fraction or built_in_base(kind) in _USE_ONLY_OPERATORS
