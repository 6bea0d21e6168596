"""Which code the interpreter enters, and what it may hand to the code that it does not enter."""

import bisect
import builtins
import collections
import dataclasses
import decimal
import enum
import functools
import heapq
import inspect
import itertools
import math
import operator
import sys
import types
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine import assertions
from lemmacheck.engine.proofs.symbolic.classes import built_in_base


class Treatment(enum.Enum):
    INTERPRET = enum.auto()
    ENGINE = enum.auto()  # the prover's own, which knows symbolic values
    MOVES = enum.auto()  # it moves objects about, and never looks at one
    OPERATES = enum.auto()  # it looks at objects only through their operators, which symbolic values have
    PURE = enum.auto()  # it gets plain values, and changes nothing but its arguments
    SETTING = enum.auto()  # the same, but it changes a setting of the process, which no merge can undo
    OUTSIDE = enum.auto()  # it may reach the world outside, so it runs only before the first unknown
    CHANCE = enum.auto()  # it is never run


def _named(module: Any, names: str) -> list[Any]:
    return [getattr(module, name) for name in names.split() if hasattr(module, name)]


_SEQUENCE_MOVES = """
    __add__ __copy__ __delitem__ __getitem__ __getnewargs__ __iadd__ __imul__ __init__ __iter__ __len__
    __mul__ __new__ __reversed__ __rmul__ __setitem__ append appendleft clear copy extend extendleft insert
    pop popleft reverse rotate
"""
_SEQUENCE_OPERATIONS = "__contains__ __eq__ __ge__ __gt__ __le__ __lt__ __ne__ count index remove sort"
_SEQUENCES = (list, tuple, collections.deque)
_TABLES = (dict, collections.OrderedDict, collections.defaultdict, set, frozenset)
# These take an iterable in each place, or in the first.
ITERATE_ALL = [zip, *_named(itertools, "compress product zip_longest")]
ITERATE_FIRST = [
    *(*_SEQUENCES, enumerate, sorted, math.prod),
    *_named(itertools, "accumulate batched combinations combinations_with_replacement cycle islice"),
    *_named(itertools, "pairwise permutations tee"),
]
ITERATE_SECOND = [
    *(it for kind in _SEQUENCES for it in _named(kind, "__iadd__ __init__ __new__ extend extendleft")),
    *_named(itertools, "dropwhile filterfalse takewhile"),
]
_OPERATE = [
    *(it for kind in _SEQUENCES for it in _named(kind, _SEQUENCE_OPERATIONS) if it.__objclass__ is kind),
    *(sorted, min, max, sum, divmod, math.prod),
    *_named(itertools, "accumulate compress dropwhile filterfalse takewhile"),
    *_named(bisect, "bisect_left bisect_right insort_left insort_right"),
    *_named(
        heapq, "heapify heappop heappush heappushpop heapreplace _heapify_max _heappop_max _heapreplace_max"
    ),
    *_named(heapq, "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max"),
]
_MOVE = [
    *(*ITERATE_ALL, *ITERATE_FIRST, itertools.repeat),
    *(it for kind in _SEQUENCES for it in _named(kind, _SEQUENCE_MOVES)),
    *(it for kind in _TABLES for it in _named(kind, "__len__ __new__ clear keys items values")),
    *_named(builtins, "classmethod object property reversed slice staticmethod super"),
    *_named(object, "__init__ __init_subclass__ __new__ __reduce_ex__"),
    *_named(property, "deleter getter setter"),
    *(kind.__get__ for kind in (FunctionType, classmethod, staticmethod)),
    *_named(BaseException, "__init__ __new__ add_note with_traceback"),
    types.CoroutineType.__await__,
    *_named(types.AsyncGeneratorType, "__aiter__ __anext__ aclose asend athrow"),
    *(types.MethodType, types.SimpleNamespace, types.MappingProxyType, operator.itemgetter),
]
_BY_FUNCTION = {
    **dict.fromkeys(map(id, _MOVE), Treatment.MOVES),
    **dict.fromkeys(map(id, _OPERATE), Treatment.OPERATES),
    **dict.fromkeys(map(id, _named(builtins, "compile open __import__")), Treatment.OUTSIDE),
    **dict.fromkeys(map(id, _named(builtins, "breakpoint eval exec input")), Treatment.OUTSIDE),
    **dict.fromkeys(map(id, _named(np, "errstate seterr")), Treatment.SETTING),
    **dict.fromkeys(
        map(
            id,
            _named(
                np, "load loadtxt fromfile genfromtxt memmap save savez savetxt seterrcall set_printoptions"
            ),
        ),
        Treatment.OUTSIDE,
    ),
    **dict.fromkeys(
        map(id, _named(assertions, "case_rng count observe state_scope tally")), Treatment.SETTING
    ),
    **dict.fromkeys(map(id, _named(inspect, "getfullargspec signature")), Treatment.PURE),
    id(decimal.setcontext): Treatment.OUTSIDE,
    id(assertions.by_profile): Treatment.PURE,
    id(collections.namedtuple): Treatment.PURE,
}
_PURE_MODULES = """
    _abc _bisect _blake2 _codecs _collections _contextvars _csv _datetime _decimal _dispatcher _functools
    _hashlib _heapq _json _math_integer _md5 _operator _pickle _sha1 _sha2 _sha3 _sre _statistics _string
    _struct _typing _weakref array binascii builtins cmath collections datetime decimal functools itertools
    math operator re types unicodedata weakref zlib
"""
# Parts of these are Python, but they are run as if they were compiled.
_NOT_ENTERED = {
    **dict.fromkeys(["abc", "annotationlib", "dataclasses", "enum", "fractions"], Treatment.PURE),
    **dict.fromkeys(["numba", "numbers", "numpy", "re", "typing", "typing_extensions"], Treatment.PURE),
    **dict.fromkeys(["_py_warnings", "_warnings", "logging", "warnings"], Treatment.SETTING),
    **dict.fromkeys(["_frozen_importlib", "importlib", "subprocess", "threading", "z3"], Treatment.OUTSIDE),
    **dict.fromkeys(["asyncio", "concurrent", "multiprocessing"], Treatment.OUTSIDE),
    "lemmacheck.engine.proofs": Treatment.ENGINE,
    "lemmacheck.engine.state": Treatment.PURE,
    "lemmacheck.wire": Treatment.OUTSIDE,
    "numpy.random": Treatment.CHANCE,
}
_ENTERED_IN_DATACLASSES = ("asdict", "astuple", "replace")
_CHANCE_AND_CLOCKS = frozenset({"getpid", "getrandom", "now", "times", "today", "urandom", "utcnow"})
_UNSAFE_NAMES = frozenset(
    {
        "__builtins__",
        "__globals__",
        "__import__",
        "builtins",
        "eval",
        "exec",
        "getattr",
        "globals",
        "input",
        "open",
    }
)
_READ_THEIR_ARGUMENTS = (
    OSError,
    SyntaxError,
    UnicodeError,
    BaseExceptionGroup,
)  # OSError(2, "") is a subclass


def of_module(module: object) -> Treatment:
    return _of_module(str(module))


@functools.cache
def _of_module(name: str) -> Treatment:
    while name and name not in _NOT_ENTERED:
        name = name.rpartition(".")[0]
    return _NOT_ENTERED.get(name, Treatment.INTERPRET)


def of_python(function: FunctionType, code: CodeType) -> Treatment:
    module = function.__globals__.get("__name__")
    if id(function) in _BY_FUNCTION:
        return _BY_FUNCTION[id(function)]
    if str(module).startswith("namedtuple_"):
        return Treatment.MOVES
    if is_made_by_dataclass(function, code):
        return Treatment.OPERATES
    if module == dataclasses.__name__ and code.co_name.strip("_").startswith(_ENTERED_IN_DATACLASSES):
        return Treatment.INTERPRET
    return of_module(module)


def is_made_by_dataclass(function: Any, code: CodeType | None = None) -> bool:
    """Such a method has no source. It only stores its fields, or compares, hashes or shows them."""
    if type(function) is not FunctionType:
        return False
    code = code or function.__code__
    return code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__.")


def is_ours(function: FunctionType) -> bool:
    module = str(function.__globals__.get("__name__"))
    return module.startswith("lemmacheck.") and of_module(module) is Treatment.INTERPRET


def is_built_in(function: Any) -> bool:
    """Whether it is one of lemmacheck's own algorithms, lemmas or claims."""
    module = str(function.__globals__.get("__name__")) if type(function) is FunctionType else ""
    return module.startswith(("lemmacheck.impl", "lemmacheck.spec", "lemmacheck.properties"))


def of_compiled(function: Any) -> Treatment:
    """For a class, a function or an unbound method that is not Python, or an object of such a class."""
    if id(function) in _BY_FUNCTION:
        return _BY_FUNCTION[id(function)]
    owner, module = owner_of(function), module_of(function)
    if isinstance(owner, type) and issubclass(owner, BaseException):
        is_making = function is owner or function.__name__ in ("__init__", "__new__")
        return (
            Treatment.MOVES if is_making and not issubclass(owner, _READ_THEIR_ARGUMENTS) else Treatment.PURE
        )
    if module in ("_random", "time", "_uuid") or getattr(function, "__name__", "") in _CHANCE_AND_CLOCKS:
        return Treatment.CHANCE
    is_resuming = getattr(function, "__name__", "") in ("__next__", "close", "send", "throw")
    if is_resuming and hasattr(function, "__objclass__") and module in ("builtins", "itertools"):
        return Treatment.MOVES
    if module.startswith("numba") and "random" in getattr(
        getattr(function, "__code__", None), "co_names", ()
    ):
        return Treatment.CHANCE
    if (treatment := of_module(module)) is not Treatment.INTERPRET:
        return treatment
    is_in_memory = module == "_io" and owner.__name__ in ("StringIO", "BytesIO")
    return Treatment.PURE if is_in_memory or module in _PURE_MODULE_NAMES else Treatment.OUTSIDE


_PURE_MODULE_NAMES = frozenset({*_PURE_MODULES.split(), "math.integer"})


def is_unsafe_name(name: str) -> bool:
    """For code with no source: whether it names a module or a function that is not known to be pure."""
    if name in _CHANCE_AND_CLOCKS or name in _UNSAFE_NAMES:
        return True
    is_module = name in sys.modules or name in sys.stdlib_module_names
    return is_module and name not in _PURE_MODULE_NAMES and of_module(name) is not Treatment.PURE


def owner_of(function: Any) -> Any:
    """The class of a method or of a callable object. A function or a class is its own owner."""
    if isinstance(function, type | FunctionType):
        return function
    if hasattr(function, "__objclass__"):
        return function.__objclass__
    bound_to = getattr(function, "__self__", None)
    if bound_to is not None and not isinstance(bound_to, ModuleType):
        return built_in_base(bound_to if isinstance(bound_to, type) else type(bound_to))
    is_function = hasattr(function, "__name__") and not type(function).__module__.startswith(
        ("numba", "numpy")
    )
    return function if is_function else type(function)


def module_of(function: Any) -> str:
    owner = owner_of(function)
    if (module := getattr(owner, "__module__", None)) is None:  # a static method, as `str.maketrans` is
        module = "builtins" if hasattr(builtins, owner.__qualname__.partition(".")[0]) else ""
    return str(module)
