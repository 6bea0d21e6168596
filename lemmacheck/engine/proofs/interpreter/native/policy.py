"""Which code the interpreter enters, and what it may hand to the code that it does not enter."""

import abc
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


def named(owner: Any, names: str) -> list[Any]:
    """Those attributes of a module or a class that this version of Python has."""
    return [getattr(owner, name) for name in names.split() if hasattr(owner, name)]


_SEQUENCES = (list, tuple, collections.deque)
_TABLES = (dict, collections.OrderedDict, collections.defaultdict, set, frozenset)
_SEQUENCE_MOVES = """
    __add__ __copy__ __delitem__ __getitem__ __getnewargs__ __iadd__ __imul__ __init__ __iter__ __len__
    __mul__ __new__ __reversed__ __rmul__ __setitem__ append appendleft clear copy extend extendleft insert
    pop popleft reverse rotate
"""
_SEQUENCE_OPERATIONS = "__contains__ __eq__ __ge__ __gt__ __le__ __lt__ __ne__ count index remove sort"
_HEAP_AND_INSORT = [
    *named(heapq, "heapify heappop heappush heappushpop heapreplace"),
    *named(heapq, "_heapify_max _heappop_max _heapreplace_max"),
    *named(heapq, "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max"),
    *named(bisect, "insort_left insort_right"),
]
# Those that take iterables or functions also have a model in `models/iteration.py`, which prepares them.
_FUNCTIONS = {
    Treatment.MOVES: [
        *_SEQUENCES,
        *(it for kind in _SEQUENCES for it in named(kind, _SEQUENCE_MOVES)),
        *(it for kind in _TABLES for it in named(kind, "__len__ __new__ clear keys items values")),
        *named(builtins, "classmethod enumerate object property reversed slice staticmethod super zip"),
        *named(itertools, "batched combinations combinations_with_replacement cycle islice pairwise"),
        *named(itertools, "permutations product repeat tee zip_longest"),
        *named(object, "__init__ __init_subclass__ __new__ __reduce_ex__"),
        *named(property, "deleter getter setter"),
        *(kind.__get__ for kind in (FunctionType, classmethod, staticmethod)),
        *named(BaseException, "__init__ __new__ add_note with_traceback"),
        *named(types.CoroutineType, "__await__"),
        *named(types.AsyncGeneratorType, "__aiter__ __anext__ aclose asend athrow"),
        *named(types, "MappingProxyType MethodType SimpleNamespace"),
        operator.itemgetter,
    ],
    Treatment.OPERATES: [
        *(it for kind in _SEQUENCES for it in named(kind, _SEQUENCE_OPERATIONS)),
        *named(itertools, "compress dropwhile filterfalse takewhile"),
        *named(bisect, "bisect_left bisect_right"),
        *_HEAP_AND_INSORT,
        divmod,
    ],
    Treatment.PURE: [
        *named(inspect, "getfullargspec signature"),
        assertions.by_profile,
        collections.namedtuple,
    ],
    Treatment.SETTING: [
        abc.ABCMeta.register,
        *named(np, "errstate seterr"),
        *(
            assertions.case_rng,
            assertions.count,
            assertions.observe,
            assertions.state_scope,
            assertions.tally,
        ),
    ],
    Treatment.OUTSIDE: [
        *named(builtins, "__import__ breakpoint compile eval exec input open"),
        *named(np, "fromfile genfromtxt load loadtxt memmap save savetxt savez set_printoptions seterrcall"),
        decimal.setcontext,
    ],
}
_BY_FUNCTION = {id(it): treatment for treatment, functions in _FUNCTIONS.items() for it in functions}

# The Python code of these is run as if it were compiled. A package stands for all that is in it.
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
# The compiled code of these is pure, and their Python code is entered.
_PURE_MODULES = frozenset(
    """
    _abc _bisect _blake2 _codecs _collections _contextvars _csv _datetime _decimal _dispatcher _functools
    _hashlib _heapq _json _math_integer _md5 _operator _pickle _sha1 _sha2 _sha3 _sre _statistics _string
    _struct _typing _weakref array binascii builtins cmath collections datetime decimal functools itertools
    math math.integer operator re types unicodedata weakref zlib
    """.split()  # noqa: SIM905
)
_ENTERED_IN_DATACLASSES = ("asdict", "astuple", "fields", "is_dataclass", "replace")
_CHANCE_AND_CLOCKS = ("getpid", "getrandom", "now", "times", "today", "urandom", "utcnow")
# Also with underscores, as in `__import__`.
_REACH_ANYTHING = ("builtins", "eval", "exec", "getattr", "globals", "import", "input", "open")
_ONLY_READ = ("__contains__", "__getitem__", "__len__", "copy", "count", "index", "keys")
# Their constructors look at the arguments: `OSError(2, "")` is a `FileNotFoundError`.
_ERRORS_THAT_READ_ARGUMENTS = (OSError, SyntaxError, UnicodeError, BaseExceptionGroup)


def of_module(module: object) -> Treatment:
    """For the Python code in the module of that name."""
    return _of_module(str(module))


@functools.cache
def _of_module(name: str) -> Treatment:
    while name and name not in _NOT_ENTERED:
        name = name.rpartition(".")[0]
    return _NOT_ENTERED.get(name, Treatment.INTERPRET)


def is_entered(kind: type) -> bool:
    """Whether the interpreter enters the Python methods that this class defines."""
    return of_module(kind.__module__) is Treatment.INTERPRET


def of_python(function: FunctionType, code: CodeType) -> Treatment:
    """`code` is the function's own, from before it was hooked."""
    module = _module_name(function)
    if id(function) in _BY_FUNCTION:
        return _BY_FUNCTION[id(function)]
    if module.startswith("namedtuple_"):
        return Treatment.MOVES
    if is_made_by_dataclass(function, code):
        return Treatment.OPERATES
    if module == dataclasses.__name__ and code.co_name.strip("_").startswith(_ENTERED_IN_DATACLASSES):
        return Treatment.INTERPRET
    return _of_module(module)


def of_compiled(function: Any) -> Treatment:
    """For a class, a function or an unbound method that is not Python, or an object of such a class."""
    if id(function) in _BY_FUNCTION:
        return _BY_FUNCTION[id(function)]
    owner, module, name = _owner_of(function), module_of(function), name_of(function)
    if isinstance(owner, type) and issubclass(owner, BaseException):
        is_constructor = function is owner or name in ("__init__", "__new__")
        only_stores = is_constructor and not issubclass(owner, _ERRORS_THAT_READ_ARGUMENTS)
        return Treatment.MOVES if only_stores else Treatment.PURE
    if module in ("_random", "time", "_uuid") or name in _CHANCE_AND_CLOCKS:
        return Treatment.CHANCE
    resumes_an_iterator = name in ("__next__", "close", "send", "throw") and is_method(function)
    if resumes_an_iterator and module in ("builtins", "itertools"):
        return Treatment.MOVES
    if (
        module.startswith("numba")
        and hasattr(function, "__code__")
        and "random" in function.__code__.co_names
    ):
        return Treatment.CHANCE
    if (treatment := _of_module(module)) is not Treatment.INTERPRET:
        return treatment
    is_in_memory = module == "_io" and owner.__name__ in ("StringIO", "BytesIO")
    return Treatment.PURE if is_in_memory or module in _PURE_MODULES else Treatment.OUTSIDE


def only_reads(function: Any) -> bool:
    """Whether it is known to change none of its arguments."""
    return name_of(function) in _ONLY_READ


def may_change_first_argument(function: Any) -> bool:
    """For one that `MOVES` or `OPERATES`, which changes no other."""
    return not only_reads(function) if is_method(function) else function in _HEAP_AND_INSORT


def is_unsafe_name(name: str) -> bool:
    """For code with no source: whether it names a module or a function that is not known to be pure."""
    if name in _CHANCE_AND_CLOCKS or name.strip("_") in _REACH_ANYTHING:
        return True
    is_module = name in sys.modules or name in sys.stdlib_module_names
    return is_module and name not in _PURE_MODULES and _of_module(name) is not Treatment.PURE


def is_made_by_dataclass(function: Any, code: CodeType | None = None) -> bool:
    """Such a method has no source. It only stores its fields, or compares, hashes or shows them."""
    if type(function) is not FunctionType:
        return False
    code = code or function.__code__
    return code.co_filename == "<string>" and code.co_qualname.startswith("__create_fn__.")


def is_ours(function: FunctionType) -> bool:
    """Whether it is code of lemmacheck's that the interpreter would enter."""
    module = _module_name(function)
    return module.startswith("lemmacheck.") and _of_module(module) is Treatment.INTERPRET


def is_built_in(function: Any) -> bool:
    """Whether it is one of lemmacheck's own algorithms, lemmas or claims."""
    packages = ("lemmacheck.impl", "lemmacheck.spec", "lemmacheck.properties")
    return type(function) is FunctionType and _module_name(function).startswith(packages)


def _module_name(function: FunctionType) -> str:
    """Unlike `__module__`, `functools.wraps` does not change it."""
    return str(function.__globals__.get("__name__"))


def is_method(function: Any) -> bool:
    """Whether it is an unbound method of a compiled class."""
    return hasattr(function, "__objclass__")


def name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def module_of(function: Any) -> str:
    owner = _owner_of(function)
    if (module := getattr(owner, "__module__", None)) is None:  # a static method, as `str.maketrans` is
        module = "builtins" if hasattr(builtins, owner.__qualname__.partition(".")[0]) else ""
    return str(module)


def _owner_of(function: Any) -> Any:
    """The class of a method or of a callable object. A function or a class is its own owner."""
    if isinstance(function, type | FunctionType):
        return function
    if is_method(function):
        return function.__objclass__
    bound_to = getattr(function, "__self__", None)
    if bound_to is not None and not isinstance(bound_to, ModuleType):
        return built_in_base(bound_to if isinstance(bound_to, type) else type(bound_to))
    is_wrapper = type(function).__module__.startswith(("numba", "numpy"))
    return function if hasattr(function, "__name__") and not is_wrapper else type(function)
