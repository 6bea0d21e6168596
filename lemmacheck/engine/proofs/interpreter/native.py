"""Calls of code that the interpreter does not enter and has no model of.

Such code could tell a symbolic value from a plain one. So it gets plain values, on a path for each, unless
`libraries` knows that it only moves objects or uses their operators. Whatever it could change is saved first,
and whatever it could call is hooked.
"""

import array
import collections
import datetime
import decimal
import enum
import functools
import inspect
import operator
import random
import re
import struct
import types
import weakref
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.proofs.interpreter import callbacks, libraries, operations, tables
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.interpreter.reach import Walk
from lemmacheck.engine.proofs.refusals import Unclear
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, VIEWS, is_symbolic
from lemmacheck.engine.proofs.unknowns import Unknowns

COPYABLE = (list, dict, set, collections.deque, bytearray, array.array, np.ndarray, random.Random)
COMPILED_FUNCTIONS = (
    *(BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType, types.MethodWrapperType),
)
# No call changes these, but for the attributes of a subclass.
_UNCHANGING: tuple[Any, ...] = (
    *ATOMS,
    *(
        tuple,
        frozenset,
        slice,
        type,
        ModuleType,
        FunctionType,
        MethodType,
        BaseException,
        *COMPILED_FUNCTIONS,
    ),
    *(np.generic, np.dtype, np.ufunc, re.Pattern, re.Match, struct.Struct, decimal.Decimal, enum.Enum),
    *(datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo, functools.partial, weakref.ref),
    *(types.GenericAlias, types.UnionType, types.MappingProxyType, types.SimpleNamespace, types.CodeType),
    *(property, staticmethod, classmethod, super, operator.attrgetter, operator.itemgetter, *VIEWS),
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.TracebackType, types.CellType),
)
_MODULES_OF_ITERATORS = (
    "builtins",
    "itertools",
    "collections",
    "_collections",
    "numpy",
)
_LOOK_AT_AN_ITERATOR = ("ascii", "dir", "dump", "dumps", "format", "length_hint", "repr", "str")
_READING_METHODS = frozenset({"__getitem__", "__len__", "__contains__", "copy", "count", "index", "keys"})
_PLACES_OF_ITERABLES = {
    **dict.fromkeys(map(id, libraries.ITERATE_ALL), slice(None)),
    **dict.fromkeys(map(id, libraries.ITERATE_FIRST), slice(1)),
    **dict.fromkeys(map(id, libraries.ITERATE_SECOND), slice(1, 2)),
}
_TAKE_A_FUNCTION = {"accumulate": 1, "dropwhile": 0, "filterfalse": 0, "takewhile": 0}


def call(function: Any, treatment: Treatment, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    path = current.path
    if treatment is Treatment.ENGINE:
        return function(*arguments, **keywords)
    if treatment in (Treatment.MOVES, Treatment.OPERATES):
        return _with_symbolic_values(function, treatment, list(arguments), keywords)
    require_allowed(function, treatment)
    looks_at_it = hasattr(function, "__objclass__") or name_of(function) in _LOOK_AT_AN_ITERATOR
    if looks_at_it and arguments and passes_objects_on(type(arguments[0])):
        path.refuse(f"{name_of(function)}() is not modelled on an iterator")
    if treatment is not Treatment.PURE:
        path.cannot_undo()
    if treatment is Treatment.OUTSIDE:
        before = _random_states()
        result = call(function, Treatment.PURE, arguments, keywords)
        if _random_states() != before:
            path.refuse(f"{name_of(function)}() draws on chance")
        return result
    if not keywords and ATOMS.issuperset(map(type, arguments)):
        return _noting_birth(function(*arguments), ())
    arguments, named = concretised((arguments, tuple(keywords.items())), f"{name_of(function)}()", depth=-2)
    given = (*arguments, *(value for _, value in named))
    if name_of(function) not in _READING_METHODS:
        for value in given:
            may_change(value)
            for item in value if type(value) in (list, tuple) else ():  # as in `out=(array,)`
                if type(item) is np.ndarray:
                    may_change(item)
    return _noting_birth(on_plain_values(function, *arguments, **dict(named)), given)


def passes_objects_on(kind: type) -> bool:
    return hasattr(kind, "__next__") and kind.__module__ in _MODULES_OF_ITERATORS


def _random_states() -> tuple[Any, ...]:
    _, key, *others = np.random.get_state()
    return random.getstate(), key.tobytes(), others  # type: ignore[attr-defined]


def on_plain_values(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    path = current.path
    before, path.callbacks_are_concretised = path.callbacks_are_concretised, True
    try:
        return function(*arguments, **keywords)
    finally:
        path.callbacks_are_concretised = before


def name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def require_allowed(function: Any, treatment: Treatment) -> None:
    path = current.path
    if treatment is Treatment.CHANCE or (treatment is Treatment.OUTSIDE and path.has_unknowns):
        module = libraries.module_of(function)
        if module.partition(".")[0] == "z3":
            path.refuse("an unknown is no term of z3's", Unclear)
        if module.startswith("lemmacheck.wire"):
            path.refuse("a program in another process cannot take unknowns")
        what = "chance or a clock" if treatment is Treatment.CHANCE else "chance, time or the world outside"
        path.refuse(f"{name_of(function)}(), of {module or 'no module'}, may depend on {what}")


def without_source(function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Python runs it on plain values, once all that its code names is known to be safe and is saved."""
    path, original = current.path, callbacks.original_of(function)
    where = place(original.__code__.co_filename, original.__code__.co_firstlineno)
    operation = f"{function.__qualname__}() ({where}), whose source is not found or has changed,"
    walk, code = Walk(operation, concretises=True, may_change_all=True), original.__code__
    names = {name for it in (code, *code_within(code)) for name in it.co_names}
    if unsafe := sorted(filter(libraries.is_unsafe_name, names - function.__globals__.keys())):
        path.refuse(f"{operation} uses {unsafe[0]}")
    heap.before_write(function.__globals__)
    for name in names & function.__globals__.keys():
        function.__globals__[name] = walk.visit(function.__globals__[name], 2)
    walk.visit((function.__closure__, function.__defaults__, function.__kwdefaults__), 2)
    arguments, named = walk.visit((arguments, tuple(keywords.items())), -2)
    if code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        path.refuse(f"{operation} is a generator")
    return _noting_birth(on_plain_values(original, *arguments, **dict(named)), ())


def _with_symbolic_values(
    function: Any, treatment: Treatment, arguments: list[Any], keywords: dict[str, Any]
) -> Any:
    name, operates = name_of(function), treatment is Treatment.OPERATES
    iterables = range(len(arguments))[_PLACES_OF_ITERABLES.get(id(function), slice(0))]
    if function in (min, max, sum) and (len(arguments) == 1 or function is sum):
        iterables = range(len(arguments))[:1]
    for at in iterables:
        if type(arguments[at]) not in (list, tuple, range, str, collections.deque):
            arguments[at] = operations.iterate(arguments[at])
            if operates:
                arguments[at] = made_from(map(exposed, arguments[at]), [arguments[at]])
    if operates:
        if (at := _TAKE_A_FUNCTION.get(name, len(arguments))) < len(arguments):
            arguments[at] = _interpreted(arguments[at])
        keywords = {key: _interpreted(it) if key in ("key", "func") else it for key, it in keywords.items()}
    for value in (*arguments, *keywords.values()):
        if operates and name != "__init__":
            exposed(value)
        else:
            callbacks.hooks.members_of(type(value))
    if "iterable" in keywords or "iterables" in keywords:
        keywords = dict(concretised(tuple(keywords.items()), f"{name}()", depth=-1))
    is_method = hasattr(function, "__objclass__")
    if type(function) is FunctionType:
        if name == "__init__":
            _require_pure_factories(function)
            operations.changing_attributes(arguments[0])
    elif arguments and name not in _READING_METHODS and (is_method or "heap" in name or "insort" in name):
        may_change(arguments[0])
    consumed = [arguments[at] for at in iterables if hasattr(type(arguments[at]), "__next__")]
    for iterator in consumed:
        heap.before_lasting_write(iterator)
    result = function(*arguments, **keywords)
    if isinstance(function, type) or name in (
        "sorted",
        "copy",
        "__add__",
        "__mul__",
        "__reversed__",
        "__iter__",
    ):
        return made_from(result, consumed) if type(result) is not tuple else result
    if name == "tee":
        return tuple(made_from(it, consumed) for it in result)
    return (
        heap.note_new(result) if name in ("__anext__", "__await__", "aclose", "asend", "athrow") else result
    )


def _require_pure_factories(initialiser: FunctionType) -> None:
    """A dataclass's `__init__` calls each `default_factory` itself."""
    for name, cell in zip(initialiser.__code__.co_freevars, initialiser.__closure__ or (), strict=True):
        if "dflt" in name and callable(cell.cell_contents):
            Walk("", concretises=False).of_callable(cell.cell_contents)


def _interpreted(function: Any) -> Any:
    return function and (lambda *arguments: exposed(operations.apply(function, arguments, {})))


def made_from(result: Any, iterators: list[Any]) -> Any:
    """An iterator that draws on others is as old as the oldest of them."""
    births = current.path.births
    # One with no birth is the engine's own, over a container: an older one was refused when it was taken.
    if (ages := [births[id(it)][0] for it in iterators if id(it) in births]) and hasattr(
        type(result), "__next__"
    ):
        births[id(result)] = min(ages), result
        return result
    return heap.note_new(result)


def _has_hidden_state(value: Any) -> bool:
    kind = type(value)
    if kind in ATOMS or issubclass(kind, (*_UNCHANGING, *COPYABLE, Fraction)) or is_symbolic(value):
        return False
    if classes.built_in_base(kind) is object:
        return libraries.of_module(kind.__module__) is Treatment.OUTSIDE
    return not callable(value)


def may_change(value: Any) -> None:
    if isinstance(value, set):
        tables.changing_set(value)
    elif isinstance(value, COPYABLE):
        if not isinstance(value, np.ndarray) or value.flags.writeable:
            heap.before_write(value)
    elif _has_hidden_state(value) and (current.path.has_unknowns or hasattr(type(value), "__next__")):
        heap.before_lasting_write(value)


def _noting_birth(result: Any, given: tuple[Any, ...]) -> Any:
    if type(result) is memoryview:
        current.path.refuse("a memoryview could change an object unseen")
    if (
        _has_hidden_state(result)
        and id(result) not in current.path.births
        and type(result) is not decimal.Context
    ):
        made_from(result, [it for it in given if hasattr(type(it), "__next__")])
    return result


def exposed(value: Any) -> Any:
    """Makes the value ready for compiled code that uses its operators, and those of what it holds."""
    if type(value) not in ATOMS and not is_symbolic(value):
        Walk("a comparison in compiled code", concretises=False).visit(value, 0)
    return value


def concretised(value: Any, operation: str, depth: int = 0) -> Any:
    """With plain values for the symbolic ones in it. Lists, dicts and other objects keep their identity.

    `depth` is below 0 for a tuple of arguments. Only an iterator that is an argument itself can be replaced
    by one that concretises its items.
    """
    return Walk(operation, concretises=True).visit(value, depth)


def is_plain_data(value: tuple[Any, ...]) -> bool:
    """Whether nothing in it is symbolic, and it holds neither `unknown` nor a function that could."""
    if any(isinstance(it, Unknowns) for it in value):
        return False
    walk = Walk("", concretises=False)
    walk.visit(value, 0)
    return not walk.has_symbolic_parts
