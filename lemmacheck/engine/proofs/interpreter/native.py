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
import gc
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
from lemmacheck.engine.proofs import heap, tables
from lemmacheck.engine.proofs.interpreter import callbacks, libraries, operations
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.path import current
from lemmacheck.engine.proofs.places import place
from lemmacheck.engine.proofs.refusals import TooMany, Unclear
from lemmacheck.engine.proofs.unknowns import Member, Unknowns
from lemmacheck.engine.proofs.values import ATOMS, VIEWS, State, is_symbolic

_COPYABLE = (list, dict, set, collections.deque, bytearray, array.array, np.ndarray, random.Random)
_COMPILED_FUNCTIONS = (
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
        *_COMPILED_FUNCTIONS,
    ),
    *(np.generic, np.dtype, np.ufunc, re.Pattern, re.Match, struct.Struct, decimal.Decimal, enum.Enum),
    *(datetime.date, datetime.time, datetime.timedelta, datetime.tzinfo, functools.partial, weakref.ref),
    *(types.GenericAlias, types.UnionType, types.MappingProxyType, types.SimpleNamespace, types.CodeType),
    *(property, staticmethod, classmethod, super, operator.attrgetter, operator.itemgetter, *VIEWS),
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.TracebackType, types.CellType),
)
_LEAVES = (type, ModuleType, types.CodeType, types.FrameType, types.TracebackType, np.generic, np.dtype)
_MODULES_OF_ITERATORS = (
    "builtins",
    "itertools",
    "collections",
    "_collections",
    "numpy",
)
_METHODS = (FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
_OTHER_SPECIAL_METHODS = {
    f"__{it}__" for it in ("bool", "hash", "iter", "len", "next", "repr", "rshift", "str")
}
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
    if looks_at_it and arguments and _passes_objects_on(type(arguments[0])):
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
    return _noting_birth(on_plain_values(function, *arguments, **dict(named)), given)


def _passes_objects_on(kind: type) -> bool:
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
    walk, code = _Walk(operation, concretises=True, may_change_all=True), original.__code__
    names = {name for it in (code, *code_within(code)) for name in it.co_names}
    if unsafe := sorted(filter(libraries.is_unsafe_name, names - function.__globals__.keys())):
        path.refuse(f"{operation} uses {unsafe[0]}")
    heap.changing(function.__globals__)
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
        heap.advancing(iterator)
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
    return heap.made(result) if name in ("__anext__", "__await__", "aclose", "asend", "athrow") else result


def _require_pure_factories(initialiser: FunctionType) -> None:
    """A dataclass's `__init__` calls each `default_factory` itself."""
    for name, cell in zip(initialiser.__code__.co_freevars, initialiser.__closure__ or (), strict=True):
        if "dflt" in name and callable(cell.cell_contents):
            _Walk("", concretises=False).of_callable(cell.cell_contents)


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
    return heap.made(result)


def _has_hidden_state(value: Any) -> bool:
    kind = type(value)
    if kind in ATOMS or issubclass(kind, (*_UNCHANGING, *_COPYABLE, Fraction)) or is_symbolic(value):
        return False
    if heap.built_in_base(kind) is object:
        return libraries.of_module(kind.__module__) is Treatment.OUTSIDE
    return not callable(value)


def may_change(value: Any) -> None:
    if isinstance(value, set):
        tables.changing_set(value)
    elif isinstance(value, _COPYABLE):
        if not isinstance(value, np.ndarray) or value.flags.writeable:
            heap.changing(value)
    elif _has_hidden_state(value) and (current.path.has_unknowns or hasattr(type(value), "__next__")):
        heap.advancing(value)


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
        _Walk("a comparison in compiled code", concretises=False).visit(value, 0)
    return value


def concretised(value: Any, operation: str, depth: int = 0) -> Any:
    """With plain values for the symbolic ones in it. Lists, dicts and other objects keep their identity."""
    return _Walk(operation, concretises=True).visit(value, depth)


def is_plain_data(value: tuple[Any, ...]) -> bool:
    """Whether nothing in it is symbolic, and it holds neither `unknown` nor a function that could."""
    if any(isinstance(it, Unknowns) for it in value):
        return False
    walk = _Walk("", concretises=False)
    walk.visit(value, 0)
    return not walk.has_symbolic_parts


class _Walk:
    """Visits all that compiled code could reach from a value."""

    def __init__(self, operation: str, *, concretises: bool, may_change_all: bool = False) -> None:
        self._operation, self._concretises, self._may_change_all = operation, concretises, may_change_all
        self._seen: set[int] = set()
        self.has_symbolic_parts = False

    def visit(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in ATOMS or kind is Fraction or kind is Member:
            return value
        if is_symbolic(value):
            self.has_symbolic_parts = True
            return value.concretise(self._operation) if self._concretises else value
        if issubclass(kind, tuple):
            return self._of_tuple(value, depth)
        if kind is slice:
            return slice(*self._of_tuple((value.start, value.stop, value.step), depth))
        if _passes_objects_on(kind):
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
        may_change(value)
        is_class = isinstance(value, type) and heap.is_written_in_python(value)
        if is_class or type(value) is types.CellType or heap.slots_of(type(value)):
            heap.changing(value)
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
        heap.advancing(value)
        return made_from(map(lambda item: concretised(item, self._operation), value), [value])  # noqa: C417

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
            require_allowed(value, libraries.of_python(value, value.__code__))
        elif isinstance(value, type):
            callbacks.hooks.members_of(value)
            if not heap.is_written_in_python(value):
                require_allowed(value, libraries.of_compiled(value))
        elif isinstance(value, _COMPILED_FUNCTIONS):
            require_allowed(value, libraries.of_compiled(value))
            may_change(getattr(value, "__self__", None))
        else:
            self.visit(value, 1)

    def _of_object(self, value: Any, kind: type, depth: int) -> None:
        if issubclass(kind, (FunctionType, *_COMPILED_FUNCTIONS)):
            if self._concretises or kind is FunctionType:
                self.of_callable(value)
        elif issubclass(kind, type):
            callbacks.hooks.members_of(value)
        elif issubclass(kind, Unknowns):
            self.has_symbolic_parts = True
            if self._concretises and value.is_symbolic:
                current.path.refuse(f"{self._operation} cannot take unknowns; put it in a file", TooMany)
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
            heap.changing(value)
            heap.restore(value, State(shape, visited))
        if type(attributes := operations.attributes_of(value)) is dict:
            self.visit(attributes, depth)
        if isinstance(value, dict | set | frozenset):
            self.visit(shape or tuple(value), depth + 1)
        if not isinstance(value, _COPYABLE) and heap.built_in_base(kind) is not object:
            for part in gc.get_referents(value):  # as of a `partial`, a method or a view
                if isinstance(value, BaseException):  # it shows its arguments through their own `str`
                    exposed(part if type(part) is tuple else None)
                elif self.visit(part, depth + 1) is not part:
                    current.path.refuse(f"{self._operation} is given a {kind.__name__} that holds an unknown")


@functools.lru_cache(maxsize=1024)
def _compiled_special_method(kind: type) -> str:
    """Such a method, as in `__add__ = staticmethod(type)`, would get a symbolic value unseen."""
    for owner in kind.__mro__:
        if heap.is_written_in_python(owner) and libraries.of_module(owner.__module__) is Treatment.INTERPRET:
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
