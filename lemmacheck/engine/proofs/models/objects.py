"""Built-in functions that look at an object itself, and so could tell a symbolic value from a plain one."""

import abc
import builtins
import copy
import operator
import sys
import typing
from collections import defaultdict, deque
from collections.abc import Iterator
from types import GetSetDescriptorType, MemberDescriptorType, SimpleNamespace, UnionType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.attributes import before_caching, delete_attribute
from lemmacheck.engine.proofs.interpreter.calls import instantiate, interpreted_method, note_new_instance
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.effects import before_attribute_write
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import (
    MISSING,
    class_attribute,
    is_written_in_python,
    own_methods,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of

_ERRORS = [it for it in vars(builtins).values() if isinstance(it, type) and issubclass(it, BaseException)]
_WITH_COMPILED_FIELDS = (*_ERRORS, defaultdict, deque, property, SimpleNamespace)
# What Python demands of the special method behind each function.
_RESULT_TYPES = {str: str, repr: str, format: str, int: int, float: float, operator.index: int}


def _like(value: Any) -> Any:
    """A plain value of the same type, for a question whose answer depends only on that."""
    return value.sample() if is_symbolic(value) else value


models(type, arguments=3)(lambda *parts: heap.note_new(instantiate(type, *parts)))
models(object.__new__, arguments=1)(lambda kind: note_new_instance(object.__new__(kind)))
models(callable, arguments=1)(lambda value: not is_symbolic(value) and callable(value))
models(vars, arguments=1)(lambda value: vars(_like(value)))
models(typing.cast, arguments=2)(lambda kind, value: value)


@models(type.__call__)
def _construct(kind: Any, /, *arguments: Any, **keywords: Any) -> Any:
    make = instantiate if is_written_in_python(kind) else operations.call
    return make(kind, *arguments, **keywords)


@models(type, arguments=1)
def _type(value: Any) -> Any:
    if heap.is_a_stand_in(value):
        current.path.refuse("the type of an iterator over unknowns is not modelled")
    return kind_of(value)


@models(isinstance, arguments=2)
def _isinstance(value: Any, kind: Any) -> bool:
    if isinstance(kind, tuple | UnionType):
        return any(_isinstance(value, it) for it in (kind if isinstance(kind, tuple) else kind.__args__))
    asks_which_iterator = hasattr(kind, "__next__") and kind not in (Iterator, typing.Iterator)
    if kind is (_type(value) if asks_which_iterator else kind_of(value)):
        return True
    check = class_attribute(type(kind), "__instancecheck__")
    if check is MISSING:
        raise TypeError("isinstance() arg 2 must be a type, a tuple of types, or a union")
    if check is vars(type)["__instancecheck__"] or check is abc.ABCMeta.__instancecheck__:
        hook_class(type(value))
        return isinstance(_like(value), kind)
    return operations.is_true(operations.call_method(check, kind, value))


@models(getattr)
def _getattr(value: Any, name: Any, /, *default: Any) -> Any:
    try:
        return operations.get_attribute(value, concretise(name, "getattr()"))
    except AttributeError:
        if default:
            return default[0]
        raise


@models(hasattr, arguments=2)
def _hasattr(value: Any, name: Any) -> Any:
    return _getattr(_like(value), name, MISSING) is not MISSING


@models(object.__getattribute__, arguments=2)
def _get_stored_attribute(value: Any, name: Any) -> Any:
    if is_symbolic(value):
        return _getattr(value, name)
    hook_class(type(value))
    before_caching(value, name := concretise(name, "getattr()"))
    return object.__getattribute__(value, name)


@models_each(setattr, object.__setattr__, type.__setattr__, arguments=3)
def _setattr(function: Any, target: Any, name: Any, value: Any) -> None:
    operations.set_attribute(target, concretise(name, "setattr()"), value, function)


@models_each(delattr, object.__delattr__, type.__delattr__, arguments=2)
def _delattr(function: Any, target: Any, name: Any) -> None:
    delete_attribute(target, concretise(name, "delattr()"), function)


@models(MemberDescriptorType.__set__, GetSetDescriptorType.__set__, arguments=3)
def _set_by_descriptor(field: Any, target: Any, value: Any) -> None:
    operations.set_attribute(target, field.__name__, value, lambda _, __, it: field.__set__(target, it))


@models(MemberDescriptorType.__delete__, GetSetDescriptorType.__delete__, arguments=2)
def _delete_by_descriptor(field: Any, target: Any) -> None:
    delete_attribute(target, field.__name__, lambda _, __: field.__delete__(target))


@models(BaseException.add_note, arguments=2)
def _before_add_note(error: Any, note: Any) -> Any:
    before_attribute_write(error)
    if type(notes := getattr(error, "__notes__", None)) is list:
        heap.before_write(notes)
    return NO_MODEL


@models(np.ndarray.resize)
def _resize(*_: Any, **__: Any) -> Any:
    current.path.refuse("resize() of an array cannot be undone")


@models(np.ndarray.setflags, *own_methods(_WITH_COMPILED_FIELDS, "__init__", "__setstate__"), first=True)
def _before_changing_fields(value: Any, /, *_: Any, **__: Any) -> Any:
    """These change more than the items, which are all that the heap saves."""
    heap.stop_merging_since(value)
    return NO_MODEL


@models(id, arguments=1)
def _id(value: Any) -> Any:
    if (is_symbolic(value) and not value.is_mutable) or id(value) in current.path.merged_objects:
        current.path.refuse("id() of an unknown is not that of its value")
    if heap.birth_of(value) != heap.OLDER_THAN_THE_RUN:
        heap.stop_merging_since(value)  # a merge may replace it by another object
    return id(value)


@models(hash, arguments=1)
def _hash(value: Any) -> Any:
    if class_attribute(type(value), "__hash__") is object.__hash__:
        _id(value)
    return hash(expose(value))


@models(copy.copy, copy.deepcopy)
def _copy(value: Any, /, memo: Any = None) -> Any:
    if not is_symbolic(value):
        return NO_MODEL
    if not hasattr(value.kind, "copy"):
        return value
    copied = operations.call_attribute(value, "copy")
    return copied if memo is None else operations.call_attribute(memo, "setdefault", id(value), copied)


@models(len, arguments=1)
def _len(value: Any) -> Any:
    if is_symbolic(value):
        return value.length()
    if not (method := interpreted_method(value, "__len__")):
        return len(value)
    length = operations.call(operator.index, operations.call_method(method, value))
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    if length > sys.maxsize:
        raise OverflowError("cannot fit 'int' into an index-sized integer")
    return length


@models_each(*_RESULT_TYPES, abs, round, reversed)
def _by_special_method(function: Any, value: Any, /, *rest: Any) -> Any:
    """`str(value)` is `value.__str__()`, and so on. If that is interpreted, its result may stay symbolic."""
    name = f"__{function.__name__}__"
    if rest and function not in (format, round):
        return NO_MODEL
    # `object.__format__` with no specification calls `str`, and `object.__str__` calls `repr`.
    is_inherited = class_attribute(type(value), name) is vars(object).get(name)
    if is_inherited and function is format and not any(is_symbolic(it) or it != "" for it in rest):
        return _by_special_method(str, value)
    if is_inherited and function is str:
        return _by_special_method(repr, value)
    if not (method := interpreted_method(value, name)):
        return NO_MODEL
    result = operations.call_method(method, value, *(rest or ([""] if function is format else [])))
    if (wanted := _RESULT_TYPES.get(function)) and kind_of(result) is not wanted:
        current.path.refuse(f"{name} gives a {kind_of(result).__name__}, and not a {wanted.__name__}")
    return result
