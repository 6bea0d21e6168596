"""Which functions count their steps. Each is rewritten when a measured block reaches it, and put back after.

Rewritten code shows every function that it calls, and the class of every operand. So nothing is traced.
"""

import tracemalloc
from collections.abc import Callable
from functools import cached_property, partial, partialmethod, singledispatchmethod
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting.costs import CONTAINERS
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.instrument import definition_of
from lemmacheck.engine.instrument.definitions import Transform
from lemmacheck.engine.roles import Role

HEAP_TYPE = 1 << 9  # the flag of a class that is not part of a compiled module's own code
_IGNORED_PREFIXES = ("lemmacheck.engine.", "lemmacheck.running.", "re._")
# Their steps are not the code's, or depend on what ran earlier.
_IGNORED = frozenset(
    {"hypothesis", "pytest", "_pytest", "importlib", "typing", "abc", "enum", "warnings", "logging"}
)
# Their work is done elsewhere, or they also run in the harness's own threads.
_OPAQUE = frozenset({"threading", "multiprocessing", "concurrent", "subprocess", "socket", "ctypes", "numba"})
_COMPILED_CLASSES = frozenset(
    {
        *CONTAINERS,
        ModuleType,
        type,
        int,
        bool,
        float,
        type(None),
        enumerate,
        zip,
        map,
        reversed,
        FunctionType,
        GeneratorType,
        np.ndarray,
    }
)
_HOLDERS = (staticmethod, classmethod, property, cached_property, partialmethod, singledispatchmethod)
_HELD = ("__func__", "fget", "fset", "fdel", "func", "__wrapped__")


class Functions:
    def __init__(self) -> None:
        self.transform: Transform | None = None  # None outside a measured block
        self.counting: set[int] = set()  # the ids of the code objects that count their steps
        self.classes = set(_COMPILED_CLASSES)  # those met in this block
        self.unseen: set[str] = set()  # the names of the code that this block ran, and that did not count
        self.reached: dict[int, CodeType] = {}  # as it is written, by its id
        self.patterns: dict[str | bytes, None] = {}  # of the regular expressions that this block used
        # Code whose measured blocks count their own lines, by its id: as it was written, and itself.
        self.prepared: dict[int, tuple[CodeType, CodeType]] = {}
        self.own_bytes = 0  # what rewriting has allocated while memory was traced
        self.peak_before_rewriting = 0
        self._rewritten: dict[int, tuple[CodeType, CodeType | None]] = {}  # by the id of the first
        self._swapped: list[tuple[FunctionType, CodeType]] = []

    def begin(self, transform: Transform) -> None:
        self.transform, self.unseen, self.reached, self.patterns = transform, set(), {}, {}

    def end(self) -> None:
        self.transform = None
        for function, code in self._swapped:
            function.__code__ = code
        self._swapped.clear()
        self.classes = set(_COMPILED_CLASSES)

    def follow(self, function: FunctionType, *, is_called: bool = True) -> None:
        """Make it count its steps, until the block ends."""
        code = function.__code__
        if not self.transform or id(code) in self.counting:
            return
        module = str(function.__globals__.get("__name__"))
        if is_ignored(module) and function is not Role.__call__:
            return
        if not is_opaque(module) and (counting := self.counting_code(code)):
            self._swapped.append((function, code))
            function.__code__ = counting
        elif is_called:
            self.unseen.add(f"{module}.{function.__qualname__}")

    def follow_class(self, kind: type) -> None:
        """Its operators and properties run without a call that we could see."""
        if not self.transform or kind in self.classes:
            return
        self.classes.add(kind)
        for base in kind.__mro__[:-1]:
            if base.__flags__ & HEAP_TYPE and not str(base.__module__).startswith("numpy"):
                for member in list(vars(base).values()):
                    self.follow_callable(member, is_called=False)

    def follow_callable(self, value: Any, *, is_called: bool = True) -> None:
        """The Python functions that it holds, if it is one that compiled code may call back."""
        if isinstance(value, FunctionType):
            self.follow(value, is_called=is_called)
        elif isinstance(value, (*_HOLDERS, MethodType, partial)) or hasattr(type(value), "cache_clear"):
            for name in _HELD:
                self.follow_callable(getattr(value, name, None), is_called=is_called)

    def counting_copy(self, function: FunctionType) -> Callable[..., Any] | None:
        """For the Python body of a compiled kernel, which a compiler may read at any time."""
        if not (code := self.counting_code(function.__code__)):
            return None
        return FunctionType(code, function.__globals__, None, function.__defaults__, function.__closure__)

    def counting_code(self, code: CodeType) -> CodeType | None:
        code = self.prepared.get(id(code), (code,))[0]
        if id(code) not in self._rewritten:
            self._rewrite(code)
        self.reached[id(code)] = code
        return self._rewritten[id(code)][1]

    def _rewrite(self, code: CodeType) -> None:
        transform, self.transform = self.transform, None
        assert transform
        before, peak = tracemalloc.get_traced_memory()
        try:
            replacements = meter.uncounted(
                lambda: it.rewrite(transform) if (it := definition_of(code)) else []
            )
        finally:
            self.transform = transform
        self.counting.update(id(new) for _, new in replacements)
        for _, new in replacements:
            self._rewritten[id(new)] = new, new  # keeps it alive, and so its id unique
        self._rewritten[id(code)] = code, next((new for old, new in replacements if old == code), None)
        self.peak_before_rewriting = max(self.peak_before_rewriting, peak - self.own_bytes)
        self.own_bytes += tracemalloc.get_traced_memory()[0] - before
        tracemalloc.reset_peak()


def is_opaque(module: str) -> bool:
    return module.partition(".")[0] in _OPAQUE or module.startswith("lemmacheck.wire.")


def is_ignored(module: str) -> bool:
    return module.partition(".")[0] in _IGNORED or module.startswith(_IGNORED_PREFIXES)


functions = Functions()
