"""Built-in functions that look at an object itself, and so could tell a symbolic value from a plain one."""

import abc
import copy
import operator
import sys
import threading
import traceback
import typing
import weakref
from collections import deque
from collections.abc import Iterator
from types import FunctionType, GenericAlias, UnionType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import callbacks, native, operations
from lemmacheck.engine.proofs.interpreter.operations import MISSING
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import ATOMS, concretise, is_symbolic, kind_of

models(type, arguments=3)(lambda *parts: heap.note_new(operations.instantiate(type, *parts)))
models(type.__call__)(lambda kind, /, *given, **named: _construct(kind, given, named))
models(operator.is_, arguments=2)(operations.is_identical)
models(operator.is_not, arguments=2)(
    lambda a, b: operations.call(operator.not_, operations.is_identical(a, b))
)
models(bool, operator.truth, arguments=1)(lambda value: boolean(operations.truth_of(value)))
models(operator.not_, arguments=1)(lambda value: boolean(current.path.smt.not_(operations.truth_of(value))))
models(callable, arguments=1)(lambda value: not is_symbolic(value) and callable(value))
models(typing.cast, arguments=2)(lambda kind, value: value)
models(sys.exc_info, arguments=0)(sys.exc_info)
models(sys.exception, arguments=0)(sys.exception)
models(sys.getrecursionlimit, arguments=0)(lambda: current.path.recursion_limit)
models(sys.setrecursionlimit, arguments=1)(lambda limit: None)  # a proof says nothing of it
models(sys.intern, arguments=1)(
    lambda text: (
        text[:] if is_symbolic(text) and text.kind is str else sys.intern(concretise(text, "intern()"))
    )
)


@models(type, arguments=1)
def _type(value: Any) -> Any:
    if heap.is_a_stand_in(value):
        current.path.refuse("the type of an iterator over unknowns is not modelled")
    return kind_of(value)


def _construct(kind: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if classes.is_written_in_python(kind):
        return operations.instantiate(kind, *arguments, **keywords)
    return operations.apply(kind, arguments, keywords)


@models(object.__new__, arguments=1)
def _new_object(kind: Any) -> Any:
    return operations.new_object(kind)


def _classes(classes: Any) -> Iterator[Any]:
    if isinstance(classes, tuple | UnionType):
        for inner in classes if isinstance(classes, tuple) else classes.__args__:
            yield from _classes(inner)
    else:
        yield classes


@models(isinstance, arguments=2)
def _isinstance(value: Any, classes: Any) -> Any:
    for kind in _classes(classes):
        if (
            heap.is_a_stand_in(value)
            and hasattr(kind, "__next__")
            and kind not in (Iterator, typing.Iterator)
        ):
            _type(value)
        check = operations.special(type(kind), "__instancecheck__")
        if check is type.__dict__["__instancecheck__"] or check is abc.ABCMeta.__instancecheck__:
            callbacks.hooks.members_of(type(value))
            matches = kind is kind_of(value) or isinstance(
                value.sample() if is_symbolic(value) else value, kind
            )
        elif kind is kind_of(value):
            matches = True
        elif check is MISSING:
            raise TypeError("isinstance() arg 2 must be a type, a tuple of types, or a union")
        else:
            matches = operations.is_true(operations.call_special(check, kind, value))
        if matches:
            return True
    return False


@models(getattr)
def _getattr(value: Any, name: Any, *default: Any) -> Any:
    try:
        return operations.get_attribute(value, concretise(name, "getattr()"))
    except AttributeError:
        if default:
            return default[0]
        raise


@models(hasattr, arguments=2)
def _hasattr(value: Any, name: Any) -> Any:
    return _getattr(value.sample() if is_symbolic(value) else value, name, MISSING) is not MISSING


@models(object.__getattribute__, arguments=2)
def _get_stored_attribute(value: Any, name: Any) -> Any:
    if is_symbolic(value):
        return _getattr(value, name)
    callbacks.hooks.members_of(type(value))
    return object.__getattribute__(value, concretise(name, "getattr()"))


def _setter(function: Any) -> None:
    @models(function, arguments=3)
    def model(target: Any, name: Any, value: Any) -> None:
        operations.set_attribute(target, concretise(name, "setattr()"), value, function)


def _deleter(function: Any) -> None:
    @models(function, arguments=2)
    def model(target: Any, name: Any) -> None:
        operations.changing_attributes(target)
        function(target, concretise(name, "delattr()"))


for _owner in (object, type):
    _setter(_owner.__setattr__)
    _deleter(_owner.__delattr__)
_setter(setattr)
_deleter(delattr)


@models(BaseException.add_note, arguments=2)
def _add_note(error: Any, note: Any) -> Any:
    operations.changing_attributes(error)
    if type(notes := getattr(error, "__notes__", None)) is list:
        heap.before_write(notes)
    return NO_MODEL


@models(np.ndarray.setflags, np.ndarray.resize, deque.__init__, first=True)
def _reshaping(container: Any, /, *_: Any, **__: Any) -> Any:
    """These change more than the items, which are all that the heap saves."""
    current.path.cannot_undo(max(heap.birth_of(container), 0))
    return NO_MODEL


@models(vars, arguments=1)
def _vars(value: Any) -> Any:
    return vars(value.sample() if is_symbolic(value) else value)


@models(id, arguments=1)
def _id(value: Any) -> Any:
    if (is_symbolic(value) and not value.is_mutable) or id(value) in current.path.merged_objects:
        current.path.refuse("id() of an unknown is not that of its value")
    current.path.cannot_undo(
        max(heap.birth_of(value), 0) if id(value) in current.path.births else sys.maxsize
    )
    return id(value)


@models(copy.copy, copy.deepcopy)
def _copy(value: Any, *memo: Any, **named: Any) -> Any:
    if not is_symbolic(value):
        return NO_MODEL
    if hasattr(value.kind, "copy"):
        return operations.call(operations.get_attribute(value, "copy"))
    return value


@models(weakref.ref)
def _weak_reference(value: Any, *callback: Any) -> Any:
    if not isinstance(value, type | FunctionType) and not is_symbolic(value):
        current.path.refuse("when a weak reference dies depends on how Python frees memory")
    return weakref.ref(value.sample() if is_symbolic(value) else value, *callback)


def _of_one_object(function: Any, method: str, result_kind: type | None) -> None:
    """`function(value)` is the value's own method, if that is Python."""

    @models(function)
    def model(*arguments: Any, **keywords: Any) -> Any:
        if not arguments or keywords or type(arguments[0]) in ATOMS or (function is str and arguments[1:]):
            return NO_MODEL
        value, name = arguments[0], method
        if function in (str, format) and arguments[1:] in ((), ("",)) and not is_symbolic(value):
            # `object.__format__` calls `str`, and `object.__str__` calls `repr`.
            names = ("__format__", "__str__", "__repr__")[function is str :]
            name = next(
                (it for it in names if operations.special(type(value), it) is not vars(object)[it]), ""
            )
            arguments = (value, "") if name == "__format__" else (value,)
        if is_symbolic(value) or not operations.is_users(type(value), name):
            return NO_MODEL
        result = operations.call_special(operations.special(type(value), name), *arguments)
        if result_kind and kind_of(result) is not result_kind:
            current.path.refuse(
                f"{name} gives a {kind_of(result).__name__}, and not a {result_kind.__name__}"
            )
        return result


_function: Any
for _function, _kind in (
    (str, str),
    (repr, str),
    (format, str),
    (int, int),
    (float, float),
    (operator.index, int),
):
    _of_one_object(_function, f"__{_function.__name__}__", _kind)
for _function in (abs, round, reversed):
    _of_one_object(_function, f"__{_function.__name__}__", None)


@models(hash, arguments=1)
def _hash(value: Any) -> Any:
    if operations.special(type(value), "__hash__") is object.__hash__:
        _id(value)
    return hash(native.exposed(value))


@models(len, arguments=1)
def _len(value: Any) -> Any:
    if is_symbolic(value):
        return value.length()
    if not operations.is_users(type(value), "__len__"):
        return len(value)
    length = operations.call(
        operator.index, operations.call_special(operations.special(type(value), "__len__"), value)
    )
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    if length > sys.maxsize:
        raise OverflowError("cannot fit 'int' into an index-sized integer")
    return length


@models(iter)
def _iter(source: Any, *sentinel: Any) -> Any:
    if not sentinel:
        return operations.iterator_of(source)
    if not operations.call(callable, source):
        raise TypeError("iter(v, w): v must be callable")
    return heap.note_new(iter(lambda: native.exposed(operations.call(source)), native.exposed(*sentinel)))


@models(next)
def _next(iterator: Any, *default: Any) -> Any:
    if is_symbolic(iterator) or not operations.is_users(type(iterator), "__next__"):
        if hasattr(kind_of(iterator), "__next__"):
            heap.before_lasting_write(iterator)
        return next(iterator.sample() if is_symbolic(iterator) else iterator, *default)
    try:
        return operations.call_special(operations.special(type(iterator), "__next__"), iterator)
    except StopIteration:
        if default:
            return default[0]
        raise


models(aiter, arguments=1)(lambda value: operations.call(operations.get_attribute(value, "__aiter__")))
models(anext, arguments=1)(lambda value: operations.call(operations.get_attribute(value, "__anext__")))


@models(eval, exec)
def _run_text(*arguments: Any, **keywords: Any) -> Any:
    if len(arguments) < 2 or arguments[1] is None:
        current.path.refuse("eval() and exec() would see the interpreter's own variables")
    return NO_MODEL


# The run has one thread, so it always gets a lock that it may hold twice.
_REENTRANT_LOCK: Any = type(threading.RLock())
models(_REENTRANT_LOCK.__enter__, arguments=1)(lambda lock: True)
models(_REENTRANT_LOCK.__exit__, arguments=4)(lambda lock, *error: None)
models(threading.RLock, arguments=0)(threading.RLock)
models(threading.Lock, arguments=0)(threading.Lock)
models(traceback.clear_frames, arguments=1)(lambda frames: None)  # as `assertRaises` does, to free memory
models(threading.get_ident, arguments=0)(threading.get_ident)


@models(GenericAlias.__call__)
def _call_alias(alias: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """As in `list[int]()`."""
    is_built_in = not classes.is_written_in_python(alias.__origin__)
    return operations.apply(alias.__origin__, arguments, keywords) if is_built_in else NO_MODEL


_LOCK: Any = type(threading.Lock())


def _held_locks() -> dict[int, Any]:
    """The run keeps its own record of them, which is undone as any other dict is."""
    path = current.path
    held: dict[int, Any] = path.notes.setdefault(_LOCK, {})
    heap.before_write(held)
    return held


@models(_LOCK.__enter__, _LOCK.acquire, arguments=1)
def _acquire(lock: Any) -> bool:
    if lock.locked() or id(lock) in _held_locks():
        current.path.refuse("it waits for a lock that is held")
    _held_locks()[id(lock)] = lock
    return True


@models(_LOCK.__exit__, _LOCK.release)
def _release(lock: Any, *error: Any) -> None:
    if _held_locks().pop(id(lock), None) is None:
        current.path.refuse("it releases a lock that it has not taken")
