"""Calls that come back from compiled code, as when `sorted` calls `__lt__`, or Python calls a property.

Before compiled code gets an object, each Python function that it could call through it has its code swapped
for a trampoline: code with the same signature, which hands its arguments to the interpreter. The swaps are
undone when the run ends. A function that interpreted code defines has a trampoline from the start.
"""

import inspect
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter import functions, libraries
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.symbolic.path import current

FILE = "<generated trampoline>"
FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)
_PLACEHOLDER = "the entry"
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # in `type.__flags__`


class Signature(NamedTuple):
    names: tuple[str, ...]  # in the order of `co_varnames`
    positional_only: int
    positional: int
    keyword_only: int
    flags: int

    @staticmethod
    def of(code: CodeType) -> "Signature":
        flags = code.co_flags & FLAGS
        count = code.co_argcount + code.co_kwonlyargcount
        count += bool(flags & inspect.CO_VARARGS) + bool(flags & inspect.CO_VARKEYWORDS)
        return Signature(
            code.co_varnames[:count], code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount, flags
        )


class Entry:
    """The constant that a trampoline calls."""

    __slots__ = ("code", "function", "routine")
    function: "weakref.ref[FunctionType]"  # weak, since the collector does not look inside code objects

    def __init__(self, code: CodeType | None, routine: "functions.Routine | None") -> None:
        self.code, self.routine = code, routine  # the one that it stands for

    def enter(self, *values: Any) -> Any:
        function = self.function()
        assert function
        if hooks.thread == threading.get_ident():
            return functions.called_back(function, values)
        if self.code is None:
            raise RuntimeError("a function that was made during a proof is called outside it")
        arguments, keywords = as_arguments(function, values)
        return original_of(function)(*arguments, **keywords)


def as_arguments(function: FunctionType, values: tuple[Any, ...]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The call that gives the parameters these values."""
    names, _, positional, _, flags = Signature.of(function.__code__)
    keywords = dict(zip(names[positional:], values[positional:], strict=True))
    more_keywords = keywords.popitem()[1] if flags & inspect.CO_VARKEYWORDS else {}
    more = keywords.popitem()[1] if flags & inspect.CO_VARARGS else ()
    return (*values[:positional], *more), keywords | more_keywords


def entry_of(code: CodeType) -> Entry | None:
    return code.co_consts[-1] if code.co_filename == FILE else None


def original_of(function: FunctionType) -> FunctionType:
    """A function that does what this one did before its code was swapped."""
    if not (entry := entry_of(function.__code__)) or not entry.code:
        return function
    copy = FunctionType(entry.code, function.__globals__, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


@cache
def _template(positional_only: int, positional: int, keyword_only: int, flags: int, cells: int) -> CodeType:
    names = [f"p{place}" for place in range(positional + keyword_only)]
    more = ["more"] if flags & inspect.CO_VARARGS else []
    keywords = ["keywords"] if flags & inspect.CO_VARKEYWORDS else []
    parameters = [
        *names[:positional_only],
        *["/"][:positional_only],
        *names[positional_only:positional],
        *(["*more"] if more else ["*"][:keyword_only]),
        *names[positional:],
        *(f"**{it}" for it in keywords),
    ]
    result = f"{_PLACEHOLDER!r}.enter({', '.join(names + more + keywords)})"
    head, body = "def", f"return {result}"
    if flags & inspect.CO_GENERATOR:
        body = f"return (yield from {result})"
    elif flags & inspect.CO_COROUTINE:
        head, body = "async def", f"return await {result}"
    elif flags & inspect.CO_ASYNC_GENERATOR:
        head, body = "async def", f"async for item in {result}: yield item"
    free = "".join(f"c{place}, " for place in range(cells))
    source = f"def outer({free}):\n {head} inner({', '.join(parameters)}):\n  {body}\n  ({free})"
    return _first_code_in(_first_code_in(compile(source, FILE, "exec", dont_inherit=True)))


def _first_code_in(code: CodeType) -> CodeType:
    return next(it for it in code.co_consts if isinstance(it, CodeType))


def trampoline(
    signature: Signature, free: tuple[str, ...], name: str, qualified: str, entry: Any
) -> CodeType:
    """Code that calls `entry.enter` with the value of each parameter."""
    _, positional_only, positional, keyword_only, flags = signature
    code = _template(positional_only, positional, keyword_only, flags, len(free))
    return code.replace(
        co_consts=(*(entry if it == _PLACEHOLDER else it for it in code.co_consts), entry),
        co_varnames=(*signature.names, *(f".{it}" for it in code.co_varnames[len(signature.names) :])),
        co_freevars=free,
        co_name=name,
        co_qualname=qualified,
    )


class Hooks:
    def __init__(self) -> None:
        self.thread: int | None = None  # the one that is being interpreted
        self.classes: dict[int, type] = {}  # by id
        self._functions: list[tuple[FunctionType, CodeType]] = []

    def function(self, function: FunctionType) -> None:
        code = function.__code__
        if code.co_filename == FILE or libraries.of_python(function, code) is not Treatment.INTERPRET:
            return
        entry = Entry(code, None)
        entry.function = weakref.ref(function)
        self._functions.append((function, code))
        function.__code__ = trampoline(
            Signature.of(code), code.co_freevars, code.co_name, code.co_qualname, entry
        )

    def members_of(self, kind: type) -> None:
        """Hooks the methods, the properties and the other descriptors of a class."""
        if id(kind) in self.classes:
            return
        self.classes[id(kind)] = kind
        if kind.__flags__ & _IMMUTABLE_TYPE or not kind.__flags__ & _HEAP_TYPE:
            return
        for other in (type(kind), *kind.__mro__[1:]):
            self.members_of(other)
        # The engine uses these itself, and compiled code never calls them on the user's behalf.
        is_shared = kind is cached_property or kind.__module__ == "contextlib"
        if not is_shared and libraries.of_module(vars(kind).get("__module__")) is Treatment.INTERPRET:
            for member in list(vars(kind).values()):
                self.member(member)

    def member(self, member: Any) -> None:
        kind = type(member)
        if kind is FunctionType:
            self.function(member)
            if libraries.is_made_by_dataclass(inner := vars(member).get("__wrapped__", member)):
                for cell in inner.__closure__ or ():
                    self.member(cell.cell_contents)  # a `default_factory`
        elif issubclass(kind, cached_property):
            self.member(member.func)
        elif issubclass(kind, staticmethod | classmethod):
            self.member(member.__func__)
        elif issubclass(kind, property) or kind.__module__ == "enum":
            for accessor in ("fget", "fset", "fdel"):
                self.member(getattr(member, accessor, None))
        if hasattr(kind, "__get__") or hasattr(kind, "__set__"):
            self.members_of(kind)

    @contextmanager
    def running(self) -> Iterator[None]:
        self.thread = threading.get_ident()
        try:
            yield
        finally:
            for function, code in reversed(self._functions):
                function.__code__ = code
            self.thread, self.classes, self._functions = None, {}, []

    def paused(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """For the engine's own work, which may use a class that is hooked."""
        thread, self.thread = self.thread, None
        try:
            return work(*arguments)
        except (MemoryError, RecursionError):
            current.path.refuse("the interpreter ran out of memory or of stack")
        finally:
            self.thread = thread


hooks = Hooks()
