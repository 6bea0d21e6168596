"""Calling a Python function, and making one."""

import ast
import inspect
import sys
import weakref
from collections.abc import Callable
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter import (
    callbacks,
    expressions,
    generators,
    libraries,
    native,
    source,
    statements,
)
from lemmacheck.engine.proofs.interpreter.frames import Evaluate, Frame
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.interpreter.scopes import Scope, parameters_of
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.path import Path, current

_DEEPEST = 1000  # calls inside calls
_CALLS_AT_A_TIME = 8
_FRAMES_FOR_A_CALL = 60  # of the interpreter's own
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_TAKES_MORE = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
# Python itself refuses any but a plain value from these.
_GIVE_PLAIN_VALUES = frozenset(
    f"__{it}__"
    for it in ("bool", "bytes", "float", "format", "fspath", "hash", "index", "int", "len", "repr", "str")
)


class Routine:
    """The source of a function, which is turned into closures when it is first called."""

    def __init__(self, scope: Scope, file: str, module: str) -> None:
        self.scope, self.node, self.file, self.module = scope, scope.node, file, module
        self.parameters = parameters_of(self.node)
        given = self.node.args
        flags = (inspect.CO_VARARGS if given.vararg else 0) | (inspect.CO_VARKEYWORDS if given.kwarg else 0)
        yields = any(isinstance(it, ast.Yield | ast.YieldFrom) for it in scope.nodes)
        if isinstance(self.node, ast.AsyncFunctionDef):
            flags |= inspect.CO_ASYNC_GENERATOR if yields else inspect.CO_COROUTINE
        elif yields:
            flags |= inspect.CO_GENERATOR
        positional = len(given.posonlyargs) + len(given.args)
        self.signature = callbacks.Signature(
            self.parameters, len(given.posonlyargs), positional, len(given.kwonlyargs), flags
        )
        self.suspends = flags & _SUSPENDS
        self.is_simple = not (flags & _TAKES_MORE or given.kwonlyargs)
        self.is_engine = module.startswith("lemmacheck.engine.")
        self.active_calls = 0

    @cached_property
    def loops(self) -> list[ast.While | ast.For]:
        """In the order of the source."""
        return [it for it in self.scope.nodes if isinstance(it, ast.While | ast.For)]

    @cached_property
    def body(self) -> Callable[[Frame], Any]:
        body = self.node.body
        if isinstance(self.node, ast.Lambda):
            body = [ast.copy_location(ast.Return(body), body)]
        make = generators.block if self.suspends else statements.block
        return callbacks.hooks.paused(make, body, self.scope)  # type: ignore[no-any-return]

    @cached_property
    def binder(self) -> CodeType:
        """Python itself matches arguments to parameters, and so raises its own errors."""
        signature = self.signature._replace(flags=self.signature.flags & _TAKES_MORE)
        name = getattr(self.node, "name", "<lambda>")
        return callbacks.trampoline(signature, (), name, name, _Collector)


class _Collector:
    @staticmethod
    def enter(*values: Any) -> tuple[Any, ...]:
        return values


_known: dict[
    int, tuple[CodeType, Routine | Treatment]
] = {}  # by id; the code is kept, so that it stays unique


def treatment_of(function: FunctionType) -> Routine | Treatment:
    """`INTERPRET` stands for a function that should be interpreted, but has no source."""
    code = function.__code__
    if entry := callbacks.entry_of(code):
        if entry.routine:
            return entry.routine
        assert entry.code
        code = entry.code
    if (known := _known.get(id(code))) is None:
        known = _known[id(code)] = code, callbacks.hooks.paused(_looked_up, function, code)
    return known[1]


def _looked_up(function: FunctionType, code: CodeType) -> Routine | Treatment:
    treatment = libraries.of_python(function, code)
    if treatment is Treatment.INTERPRET and (node := source.node_of(function, code)):
        module = str(function.__globals__.get("__name__"))
        return Routine(Scope(node, None, code), code.co_filename, module)
    return treatment


def interpreted_code() -> list[CodeType]:
    """Of every function that the interpreter has entered in this process."""
    return [code for code, known in _known.values() if isinstance(known, Routine)]


def routine_of(function: Any) -> Routine | None:
    """None if the interpreter does not enter it."""
    found = treatment_of(function) if type(function) is FunctionType else None
    return found if isinstance(found, Routine) else None


def bind(
    function: FunctionType, routine: Routine, arguments: tuple[Any, ...], keywords: Any
) -> dict[str, Any]:
    names = routine.parameters
    if not (routine.is_simple and len(arguments) == len(names) and not keywords):
        binder = FunctionType(routine.binder, {}, None, function.__defaults__)
        binder.__kwdefaults__, binder.__qualname__ = function.__kwdefaults__, function.__qualname__
        arguments = binder(*arguments, **keywords)
        if routine.signature.flags & inspect.CO_VARKEYWORDS:
            heap.note_new(arguments[-1])
    return dict(zip(names, arguments))  # noqa: B905 (they are equally long, and `strict` is slow)


def enter(function: FunctionType, routine: Routine, arguments: dict[str, Any]) -> Any:
    path = current.path
    if path.call_hooks and routine in path.call_hooks:
        return path.call_hooks[routine](function, arguments, lambda given: _run(function, routine, given))
    if routine.is_engine or routine.suspends or path.position is None:
        return _run(function, routine, arguments)
    return merging.run_merged(routine, lambda: _run(function, routine, arguments))


def _run(function: FunctionType, routine: Routine, arguments: dict[str, Any]) -> Any:
    path, variables = current.path, arguments.copy()
    path.step()
    if routine.signature.flags & inspect.CO_VARKEYWORDS:  # the call may be run again
        variables[routine.parameters[-1]] = heap.note_new(dict(variables[routine.parameters[-1]]))
    if function.__closure__:
        variables.update(zip(routine.scope.free, function.__closure__, strict=True))
    frame = Frame(path, routine, routine.scope, variables, function, function.__qualname__)
    if routine.suspends:
        return generators.suspended(frame, routine.body(frame), routine.suspends)
    if frame.depth % _CALLS_AT_A_TIME == 0:
        _make_room(path, frame.depth)
    if routine.active_calls and len(path.regions) > 2 and not path.to_replay and not path.is_abstract:
        path.model()  # a branch that z3 was not asked about may be impossible, and recurse for ever
    path.position = frame
    routine.active_calls += 1
    try:
        signal = routine.body(frame)
    except BaseException as error:
        path.note_error(error)
        raise
    finally:
        path.position = frame.caller
        routine.active_calls -= 1
        if not routine.is_engine and (frame.caller is None or frame.caller.routine.is_engine):
            path.last_position = frame
    return signal and signal[0]


def _make_room(path: Path, depth: int) -> None:
    """The limit on Python's stack grows only as it is needed, so that it still stops a runaway of our own."""
    if depth > _DEEPEST:
        path.refuse(f"calls are nested over {_DEEPEST:,} deep", TooMuchWork)
    needed = path.recursion_limit + (depth + _CALLS_AT_A_TIME) * _FRAMES_FOR_A_CALL
    sys.setrecursionlimit(max(needed, sys.getrecursionlimit()))


def called_back(function: FunctionType, values: tuple[Any, ...]) -> Any:
    path = current.path
    if path.is_circuit:
        arguments, keywords = callbacks.as_arguments(function, values)
        return callbacks.original_of(function)(*arguments, **keywords)
    routine = treatment_of(function)
    if not isinstance(routine, Routine):
        return native.without_source(function, *callbacks.as_arguments(function, values))
    needs_plain, path.callbacks_are_concretised = path.callbacks_are_concretised, False
    try:
        result = enter(function, routine, dict(zip(routine.parameters, values, strict=True)))
        if needs_plain or function.__name__ in _GIVE_PLAIN_VALUES:
            return native.concretised(result, f"{function.__name__}(), called from compiled code,")
        return result
    finally:
        path.callbacks_are_concretised = needs_plain


def maker(node: Any, scope: Scope) -> Evaluate:
    """What evaluates a `def` or a `lambda`, without its decorators. Annotations are not evaluated."""
    inner, name = scope.children[node], getattr(node, "name", "<lambda>")
    defaults = [expressions.compiled(it, scope) for it in node.args.defaults]
    keyword_defaults = {
        parameter.arg: expressions.compiled(default, scope)
        for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        if default
    }
    documentation = None if isinstance(node, ast.Lambda) else ast.get_docstring(node, clean=False)
    routine: Routine | None = None

    def make(frame: Frame) -> FunctionType:
        nonlocal routine
        routine = routine or Routine(inner, frame.file, frame.routine.module)
        entry = callbacks.Entry(None, routine)
        code = callbacks.trampoline(routine.signature, inner.free, name, qualified_name(frame, name), entry)
        given = tuple([default(frame) for default in defaults]) or None
        cells = tuple([frame.variables[it] for it in inner.free])
        function = FunctionType(code, frame.globals, name, given, cells)
        function.__kwdefaults__ = {key: default(frame) for key, default in keyword_defaults.items()} or None
        function.__doc__, entry.function = documentation, weakref.ref(function)
        return function

    return make


def qualified_name(frame: Frame, name: str) -> str:
    return f"{frame.name}.{name}" if frame.scope.is_class else f"{frame.name}.<locals>.{name}"
