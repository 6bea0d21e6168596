"""Calls of code that is not Python, and so cannot be watched. Three lists say what may be called.

A function with a model gets unknowns and answers exactly. One that only moves objects about, or uses their
operators, gets them as they are. Any other function of a pure module gets plain values. The rest is refused.
"""

import bisect
import builtins
import collections
import functools
import heapq
import itertools
import math
import operator
from functools import partial
from types import FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine import assertions
from lemmacheck.engine.traced.arithmetic import built_in_base
from lemmacheck.engine.traced.models import MODELS, NO_MODEL, Host, looked_up
from lemmacheck.engine.traced.refusals import Unclear
from lemmacheck.engine.traced.values import Proxy


def _named(module: Any, names: str) -> set[Any]:
    return {getattr(module, name) for name in names.split()}


_CONTAINERS = (list, tuple, dict, set, frozenset, collections.deque)
_CONTAINERS += (collections.OrderedDict, collections.defaultdict)  # type: ignore[assignment]
_TAKE_FUNCTIONS = {
    *_named(builtins, "map filter sorted min max iter"),
    *_named(itertools, "accumulate dropwhile filterfalse groupby starmap takewhile"),
    *_named(bisect, "bisect_left bisect_right insort_left insort_right"),
    *(functools.reduce, functools.cmp_to_key, list.sort, collections.defaultdict),
}
_TRANSPARENT = {
    *_TAKE_FUNCTIONS,
    *_CONTAINERS,
    *_named(builtins, "abs all any bool callable divmod enumerate len next object reversed round slice zip"),
    *_named(builtins, "classmethod issubclass property staticmethod"),
    *_named(itertools, "chain combinations combinations_with_replacement compress cycle islice pairwise"),
    *_named(itertools, "permutations product repeat tee zip_longest"),
    *_named(heapq, "heapify heappop heappush heappushpop heapreplace"),
    *_named(math, "ceil floor prod trunc"),
    *_named(
        operator, "abs add and_ contains eq floordiv ge getitem gt invert itemgetter le lshift lt mod mul"
    ),
    *_named(operator, "ne neg not_ or_ pos pow rshift sub truediv truth xor"),
    *(partial, type(functools.cmp_to_key(min)), BaseException, sum, pow, GeneratorType),
}
_PURE_MODULES = frozenset(
    [
        "_abc",
        "_bisect",
        "_collections",
        "_decimal",
        "_functools",
        "_hashlib",
        "_heapq",
        "_json",
        "_operator",
        "_pickle",
        "_sre",
        "_struct",
        "_warnings",
        "_weakref",
        "abc",
        "array",
        "binascii",
        "builtins",
        "cmath",
        "collections",
        "decimal",
        "fractions",
        "functools",
        "itertools",
        "math",
        "numba",
        "numpy",
        "operator",
        "re",
        "types",
        "typing",
        "unicodedata",
        "zlib",
    ]
)
AS_IF_COMPILED = ("fractions", "numpy", "z3")  # though parts of them are Python
_IMPURE = _named(builtins, "breakpoint compile eval exec globals input locals open vars")
_READ_THEIR_ARGUMENTS = (OSError, SyntaxError, UnicodeError)  # OSError(2, "") is a FileNotFoundError
_LOOK_AT_THE_OBJECT = (id, type, operator.is_, operator.is_not, isinstance)
_CHANGE_THEIR_OBJECT = frozenset(
    [
        "add",
        "append",
        "appendleft",
        "clear",
        "difference_update",
        "discard",
        "extend",
        "extendleft",
        "fill",
        "heappop",
        "heappush",
        "heappushpop",
        "heapreplace",
        "insert",
        "insort_left",
        "insort_right",
        "intersection_update",
        "move_to_end",
        "next",
        "__next__",
        "pop",
        "popitem",
        "popleft",
        "remove",
        "reverse",
        "rotate",
        "send",
        "setattr",
        "__setattr__",
        "setdefault",
        "setitem",
        "__setitem__",
        "symmetric_difference_update",
        "update",
    ]
)
# What these put in the evidence must be plain.
_RECORDERS = (assertions.count, assertions.observe, assertions.tally, assertions.state_scope)


def runs_as_it_is(function: Any) -> bool:
    """Whether it is Python, which is watched in its turn."""
    kind = type(function)
    if kind is MethodType:
        return runs_as_it_is(function.__func__)
    if kind is FunctionType:
        return function not in _RECORDERS and _is_watched(function.__globals__.get("__name__"))
    if isinstance(function, type):
        is_python = built_in_base(function) is object and function is not object
        return function is super or (is_python and _is_watched(function.__module__))
    if kind is Guarded or function is builtins.__build_class__:
        return True
    return type(kind.__call__) is FunctionType and runs_as_it_is(kind.__call__)


def _is_watched(module: object) -> bool:
    return str(module).partition(".")[0] not in AS_IF_COMPILED


class Guarded:
    """Takes the place of a function that is not Python."""

    __slots__ = ("function", "host")

    def __init__(self, host: Host, function: Any) -> None:
        self.host, self.function = host, function

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return _call(self.host, self.function, arguments, keywords)


def _guarded(host: Host, value: Any) -> Any:
    return Guarded(host, value) if callable(value) and not runs_as_it_is(value) else value


def _call(host: Host, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if not host.is_running or not callable(function):
        return function(*arguments, **keywords)
    if type(function) is partial:
        return _guarded(host, function.func)(*function.args, *arguments, **function.keywords | keywords)
    name = getattr(function, "__name__", type(function).__name__)
    owner, receiver = _owner(function, arguments)
    if name in _CHANGE_THEIR_OBJECT:
        host.note_change(receiver)
    if owner is dict and name == "get":
        result = looked_up(function, receiver, arguments)
    else:
        result = MODELS[id(function)](host, *arguments, **keywords) if id(function) in MODELS else NO_MODEL
    if result is not NO_MODEL:
        return result
    if owner in _TAKE_FUNCTIONS or (owner is list and name == "sort"):
        arguments = tuple(_guarded(host, it) for it in arguments)
        keywords = {key: _guarded(host, it) for key, it in keywords.items()}
    elif not _is_transparent(owner, name):
        if type(receiver) is np.random.Generator and hasattr(receiver, name):
            host.note_change(receiver)  # its coins are fixed, unless it is older than the run
        else:
            _require_pure(host, function, owner, name)
        if any(it is peeker for it in (*arguments, *keywords.values()) for peeker in _LOOK_AT_THE_OBJECT):
            host.refuse(f"{name}() is given a function that could tell an unknown from its value")
        arguments, keywords = _pinned((arguments, keywords), f"{name}()", set())
    return function(*arguments, **keywords)


def _owner(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    """What the lists know it by (a method, by its class), and the object that it works on."""
    first = arguments[0] if arguments else None
    if isinstance(function, type):
        return built_in_base(function), None
    bound_to = getattr(function, "__self__", None)
    if bound_to is not None and not isinstance(bound_to, ModuleType):
        return built_in_base(bound_to if isinstance(bound_to, type) else type(bound_to)), bound_to
    if hasattr(function, "__objclass__"):
        return function.__objclass__, first
    is_function = isinstance(function, FunctionType | type(len))
    return function if is_function else type(function), first


def _is_transparent(owner: Any, name: str) -> bool:
    if owner is object:
        return name in ("object", "__init__", "__new__", "__setattr__", "__init_subclass__")
    if isinstance(owner, type) and issubclass(owner, BaseException):
        return not issubclass(owner, _READ_THEIR_ARGUMENTS)
    return owner in _TRANSPARENT


def _require_pure(host: Host, function: Any, owner: Any, name: str) -> None:
    module = getattr(function, "__module__", None) if owner is object else None
    module = module or getattr(owner, "__module__", None) or ""
    if module.partition(".")[0] == "z3":
        host.refuse("an unknown is no term of z3's", Unclear)
    if function in _RECORDERS or module == "_dispatcher":
        return
    if module.partition(".")[0] not in _PURE_MODULES or module.startswith("numpy.random") or owner in _IMPURE:
        host.refuse(f"{name}(), of {module or 'no module'}, may depend on chance, time or the world outside")


def _pinned(value: Any, operation: str, seen: set[int]) -> Any:
    """With plain values for the unknowns in it. Lists and dicts keep their identity."""
    if isinstance(value, Proxy):
        return value.pinned(operation)
    if type(value) in (tuple, set, frozenset):
        items = [_pinned(item, operation, seen) for item in value]
        return value if all(map(operator.is_, items, value)) else type(value)(items)
    if isinstance(value, list | dict | collections.deque) and id(value) not in seen:
        seen.add(id(value))
        for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            if (new := _pinned(item, operation, seen)) is not item:
                value[key] = new
    return value
