"""Which functions count their steps. Each is rewritten when a measured block reaches it, and put back after.

Rewritten code passes every function that it calls, and every operand, through a hook. The hooks ask this
module to follow them, so no tracer is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial, partialmethod, singledispatchmethod
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting.costs import CONTAINERS
from lemmacheck.engine.instrument import definition_of
from lemmacheck.engine.instrument.definitions import Replacements, Transform
from lemmacheck.engine.roles import Role

HEAP_TYPE = 1 << 9  # the flag of a class that is made at run time, as all of Python code's are
# Their steps are not the code's, or depend on what ran earlier.
_IGNORED = {"hypothesis", "pytest", "_pytest", "importlib", "typing", "abc", "enum", "warnings", "logging"}
_IGNORED_PREFIXES = ("lemmacheck.engine.", "lemmacheck.running.", "re._")
# Their work is done elsewhere, or they also run in the harness's own threads.
_OPAQUE = {"threading", "multiprocessing", "concurrent", "subprocess", "socket", "ctypes", "numba"}
_COMMON_COMPILED_CLASSES = (
    *CONTAINERS,
    *(int, bool, float, type(None), np.ndarray),
    *(enumerate, zip, map, reversed, GeneratorType),
    *(ModuleType, type, FunctionType),
)
# These wrap Python functions, under these attributes.
_WRAPPERS = (staticmethod, classmethod, property, cached_property, MethodType)
_PARTIALS = (partial, partialmethod, singledispatchmethod)
_WRAPPED = ("__func__", "fget", "fset", "fdel", "func", "__wrapped__")


@dataclass
class ReachedCode:
    """What counted code has run, or used."""

    uncounted: set[str] = field(default_factory=set)  # the names of code whose cost could not be counted
    counted: dict[int, CodeType] = field(default_factory=dict)  # as it is written, by its id
    patterns: dict[str | bytes, None] = field(default_factory=dict)  # of regular expressions, in order
    caches: dict[int, Any] = field(default_factory=dict)  # of `functools`, by their ids

    def add(self, other: "ReachedCode") -> None:
        self.uncounted |= other.uncounted
        self.counted |= other.counted
        self.patterns |= other.patterns
        self.caches |= other.caches


class CountedFunctions:
    def __init__(self, run_unmetered: Callable[[Callable[[], Replacements]], Replacements]) -> None:
        self._run_unmetered = run_unmetered
        # These last as long as the process. All are by the id of a code object, which they keep alive.
        self.counting: set[int] = set()  # the code that counts its steps
        self._rewritten: dict[int, tuple[CodeType, CodeType | None]] = {}  # the code, and its counting form
        self.with_counted_blocks: dict[int, tuple[CodeType, CodeType]] = {}  # as it was written, and as it is
        # These are of the outermost open block.
        self.transform: Transform | None = None
        self.classes: set[type] = set(_COMMON_COMPILED_CLASSES)  # those that need no following any more
        self.reached = ReachedCode()
        self._swapped: list[tuple[FunctionType, CodeType]] = []

    def begin(self, transform: Transform) -> None:
        self.transform, self.reached = transform, ReachedCode()

    def end(self) -> None:
        self.transform = None
        for function, code in self._swapped:
            function.__code__ = code
        self._swapped.clear()
        self.classes = set(_COMMON_COMPILED_CLASSES)

    def follow(self, value: Any, *, is_called: bool = True) -> None:
        """Makes it count its steps until the block ends, if it is a Python function or wraps some."""
        if isinstance(value, FunctionType):
            self._follow_function(value, is_called)
        elif isinstance(value, _WRAPPERS + _PARTIALS) or hasattr(type(value), "cache_clear"):
            for name in _WRAPPED:
                self.follow(getattr(value, name, None), is_called=is_called)

    def follow_class(self, kind: type) -> None:
        """Follows all its methods, since operators and properties run with no call that a hook could see."""
        if not self.transform or kind in self.classes:
            return
        self.classes.add(kind)
        for base in kind.__mro__[:-1]:
            if base.__flags__ & HEAP_TYPE and not str(base.__module__).startswith("numpy"):
                for member in list(vars(base).values()):
                    self.follow(member, is_called=False)

    def _follow_function(self, function: FunctionType, is_called: bool) -> None:
        code = function.__code__
        if not self.transform or id(code) in self.counting:
            return
        module = str(function.__globals__.get("__name__"))
        if _is_ignored(module) and function is not Role.__call__:
            return
        if not is_opaque(module) and (counting := self._counting_code(code)):
            self._swapped.append((function, code))
            function.__code__ = counting
        elif is_called:
            self.reached.uncounted.add(f"{module}.{function.__qualname__}")

    def counting_copy(self, function: FunctionType) -> Callable[..., Any] | None:
        """For the Python body of a compiled kernel, which a compiler may read at any time."""
        if not self.transform or not (code := self._counting_code(function.__code__)):
            return None
        return FunctionType(code, function.__globals__, None, function.__defaults__, function.__closure__)

    def _counting_code(self, code: CodeType) -> CodeType | None:
        if id(code) in self.with_counted_blocks:
            code, _ = self.with_counted_blocks[id(code)]
        if id(code) not in self._rewritten:
            self._rewrite(code)
        self.reached.counted[id(code)] = code
        return self._rewritten[id(code)][1]

    def _rewrite(self, code: CodeType) -> None:
        transform, self.transform = self.transform, None  # so that what rewriting calls is not followed
        assert transform
        try:
            replacements = self._run_unmetered(
                lambda: it.rewrite(transform) if (it := definition_of(code)) else []
            )
        finally:
            self.transform = transform
        for _, new in replacements:  # the function, and those nested in it
            self.counting.add(id(new))
            self._rewritten[id(new)] = new, new
        self._rewritten[id(code)] = code, next((new for old, new in replacements if old == code), None)


def is_opaque(module: str) -> bool:
    return module.partition(".")[0] in _OPAQUE or module.startswith("lemmacheck.wire.")


def _is_ignored(module: str) -> bool:
    return module.partition(".")[0] in _IGNORED or module.startswith(_IGNORED_PREFIXES)
