"""Calls that come back from compiled code, as when `sorted` calls `__lt__`, or Python calls a property.

Before compiled code gets an object, each Python function that it could call through it is *hooked*: its code
is swapped for a trampoline, which hands the call to the interpreter. The swaps are undone when the run ends.
A function that interpreted code defines has a trampoline from the start.

Limits. A hooked class is hooked for the prover too. So while a path runs, the prover must not use a Python
class of the standard library that the user's code may have used, such as `Counter`, but inside
`without_hooks`.
"""

import threading
import weakref
from collections.abc import Callable
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any, TypeVar

from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment
from lemmacheck.engine.proofs.interpreter.native.trampolines import Signature, target_of, trampoline
from lemmacheck.engine.proofs.symbolic.classes import IMMUTABLE_TYPE
from lemmacheck.engine.proofs.symbolic.path import current

T = TypeVar("T")


class Hooks:
    """What one run has hooked. It is `path.hooks`."""

    def __init__(self, interpret: Callable[[FunctionType, tuple[Any, ...]], Any]) -> None:
        self.interpret = interpret  # it gets a function, and the value of each parameter
        self.thread: int | None = threading.get_ident()  # calls from any other are not interpreted
        self.classes: dict[int, type] = {}  # by id
        self.swapped: list[tuple[FunctionType, CodeType]] = []

    def remove(self) -> None:
        self.thread = None
        for function, code in reversed(self.swapped):
            function.__code__ = code


class Callback:
    """The target of a function's trampoline."""

    __slots__ = ("code", "function", "routine")
    function: "weakref.ref[FunctionType]"  # weak, since the collector does not look inside code objects

    def __init__(self, code: CodeType | None = None, routine: Any = None) -> None:
        """A hooked function has its own `code`. One that a proof has defined has only a `routine`."""
        self.code, self.routine = code, routine

    def enter(self, *values: Any) -> Any:
        function, hooks = self.function(), current.path.hooks
        assert function
        if hooks.thread == threading.get_ident():
            return hooks.interpret(function, values)
        if self.code is None:
            raise RuntimeError("a function that was made during a proof is called outside it")
        arguments, keywords = Signature.of(self.code).call_for(values)
        return unhooked(function)(*arguments, **keywords)


def unhooked(function: FunctionType) -> FunctionType:
    """A function that does what this one did before it was hooked."""
    callback = target_of(function.__code__)
    if not callback or not callback.code:
        return function
    copy = FunctionType(
        callback.code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def hook_function(function: FunctionType) -> None:
    code = function.__code__
    if target_of(code) or policy.of_python(function, code) is not Treatment.INTERPRET:
        return
    callback = Callback(code)
    callback.function = weakref.ref(function)
    current.path.hooks.swapped.append((function, code))
    function.__code__ = trampoline(
        Signature.of(code), code.co_freevars, code.co_name, code.co_qualname, callback
    )


def hook_class(kind: type) -> None:
    """Hooks the methods, the properties and the other descriptors of a class, its bases and its metaclass."""
    hooked = current.path.hooks.classes
    if id(kind) in hooked:
        return
    hooked[id(kind)] = kind
    if kind.__flags__ & IMMUTABLE_TYPE:
        return
    for other in (type(kind), *kind.__mro__[1:]):
        hook_class(other)
    # The engine uses these itself, and compiled code never calls them on the user's behalf.
    is_shared = kind is cached_property or kind.__module__ == "contextlib"
    if not is_shared and policy.is_entered(kind):
        for member in list(vars(kind).values()):
            hook_member(member)


def hook_member(member: Any) -> None:
    """For a value in the body of a class."""
    kind = type(member)
    if kind is FunctionType:
        hook_function(member)
        if policy.is_made_by_dataclass(inner := vars(member).get("__wrapped__", member)):
            for cell in inner.__closure__ or ():
                hook_member(cell.cell_contents)  # a `default_factory`
    elif issubclass(kind, cached_property):
        hook_member(member.func)
    elif issubclass(kind, staticmethod | classmethod):
        hook_member(member.__func__)
    elif issubclass(kind, property) or kind.__module__ == "enum":
        for accessor in ("fget", "fset", "fdel"):
            hook_member(getattr(member, accessor, None))
    if hasattr(kind, "__get__") or hasattr(kind, "__set__"):
        hook_class(kind)


def without_hooks(work: Callable[..., T], *arguments: Any) -> T:
    """For the engine's own work, which may use a class that is hooked."""
    hooks = current.path.hooks
    thread, hooks.thread = hooks.thread, None
    try:
        return work(*arguments)
    except (MemoryError, RecursionError):
        current.path.refuse("the interpreter ran out of memory or of stack")
    finally:
        hooks.thread = thread
