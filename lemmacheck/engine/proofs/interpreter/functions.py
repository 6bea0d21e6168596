"""One call of a Python function in the interpreter."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter import source
from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.generators import make_suspended
from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.callbacks import Hooks, unhooked, without_hooks
from lemmacheck.engine.proofs.interpreter.native.invoke import call_native, call_without_source
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all, is_plain_data
from lemmacheck.engine.proofs.interpreter.native.trampolines import (
    SUSPENDS,
    TAKES_MORE,
    Signature,
    target_of,
    trampoline,
)
from lemmacheck.engine.proofs.interpreter.scopes import Scope, parameters_of
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.unknowns import Unknowns

_DEEPEST = 1000  # calls inside calls
_CALLS_AT_A_TIME = 8  # for which Python's recursion limit is raised
_FRAMES_FOR_A_CALL = 60  # of the interpreter's own
# Python itself refuses any but a plain value from these.
_GIVE_PLAIN_VALUES = frozenset(
    f"__{it}__"
    for it in ("bool", "bytes", "float", "format", "fspath", "hash", "index", "int", "len", "repr", "str")
)


class Routine:
    """The interpreter's counterpart of a code object. Its tree is compiled when it is first called."""

    def __init__(self, scope: Scope, file: str, module: str) -> None:
        self.scope, self.node, self.file, self.module = scope, scope.node, file, module
        self.signature = _signature_of(scope)
        self.parameters = self.signature.names
        self.suspends = self.signature.flags & SUSPENDS
        self.is_engine = module.startswith("lemmacheck.engine.")
        self.active_calls = 0
        self._is_positional = self.signature.positional == len(self.parameters)

    @cached_property
    def loops(self) -> list[ast.While | ast.For]:
        """In the order of the source."""
        return [it for it in self.scope.nodes if isinstance(it, ast.While | ast.For)]

    @cached_property
    def body(self) -> Callable[[Frame], Any]:
        return without_hooks(self._compile)

    def _compile(self) -> Callable[[Frame], Any]:
        from lemmacheck.engine.proofs.interpreter.syntax import compile_body  # which calls functions

        return compile_body(self.scope, suspends=bool(self.suspends))

    def bind(self, function: FunctionType, arguments: tuple[Any, ...], keywords: Any) -> dict[str, Any]:
        """The value of each parameter. Python itself matches the arguments, and so raises its own errors."""
        if keywords or not self._is_positional or len(arguments) != len(self.parameters):
            binder = FunctionType(self._binder, {}, None, function.__defaults__)
            binder.__kwdefaults__, binder.__qualname__ = function.__kwdefaults__, function.__qualname__
            arguments = binder(*arguments, **keywords)
            if self.signature.flags & inspect.CO_VARKEYWORDS:
                heap.note_new(arguments[-1])
        return dict(zip(self.parameters, arguments))  # noqa: B905 (they are equally long, and `strict` is slow)

    @cached_property
    def _binder(self) -> CodeType:
        signature = self.signature._replace(flags=self.signature.flags & TAKES_MORE)
        name = getattr(self.node, "name", "<lambda>")
        return trampoline(signature, (), name, name, _ReturnArguments)


class _ReturnArguments:
    @staticmethod
    def enter(*values: Any) -> tuple[Any, ...]:
        return values


def _signature_of(scope: Scope) -> Signature:
    given = scope.node.args
    flags = (inspect.CO_VARARGS if given.vararg else 0) | (inspect.CO_VARKEYWORDS if given.kwarg else 0)
    yields = any(isinstance(it, ast.Yield | ast.YieldFrom) for it in scope.nodes)
    if isinstance(scope.node, ast.AsyncFunctionDef):
        flags |= inspect.CO_ASYNC_GENERATOR if yields else inspect.CO_COROUTINE
    elif yields:
        flags |= inspect.CO_GENERATOR
    positional = len(given.posonlyargs) + len(given.args)
    return Signature(
        parameters_of(scope.node), len(given.posonlyargs), positional, len(given.kwonlyargs), flags
    )


# A cache, by the id of the code. The code is kept, so that its id is not used again.
_routines: dict[int, tuple[CodeType, Routine | Treatment]] = {}


def _routine_or_treatment(function: FunctionType) -> Routine | Treatment:
    """`INTERPRET` stands for a function that should be interpreted, but has no source."""
    code = function.__code__
    if callback := target_of(code):
        if callback.routine:
            return callback.routine  # type: ignore[no-any-return]
        code = callback.code
    if id(code) not in _routines:
        _routines[id(code)] = code, without_hooks(_load, function, code)
    return _routines[id(code)][1]


def _load(function: FunctionType, code: CodeType) -> Routine | Treatment:
    treatment = policy.of_python(function, code)
    if treatment is Treatment.INTERPRET and (node := source.node_of(function, code)):
        return Routine(Scope(node, None, code), code.co_filename, str(function.__globals__.get("__name__")))
    return treatment


def routine_of(function: Any) -> Routine | None:
    """None if the interpreter does not enter it."""
    found = _routine_or_treatment(function) if type(function) is FunctionType else None
    return found if isinstance(found, Routine) else None


def interpreted_code() -> list[CodeType]:
    """Of every function that the interpreter has entered in this process."""
    return [code for code, found in _routines.values() if isinstance(found, Routine)]


def call_python(function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if not current.path.has_unknowns and _may_run_uninterpreted(function, arguments, keywords):
        return function(*arguments, **keywords)
    found = _routine_or_treatment(function)
    if isinstance(found, Routine):
        return enter(function, found, found.bind(function, arguments, keywords))
    if found is Treatment.INTERPRET:
        return call_without_source(function, arguments, keywords)
    return call_native(function, found, arguments, keywords)


def _may_run_uninterpreted(function: FunctionType, arguments: tuple[Any, ...], keywords: Any) -> bool:
    """For speed, lemmacheck's own code is trusted to set a case up, and a built-in check to be a circuit."""
    if not policy.is_ours(function):
        return False
    path = current.path
    if path.proof.trusts_circuits and policy.is_built_in(function) and not _is_called_by_the_user(path):
        path.is_circuit = any(isinstance(it, Unknowns) for it in arguments)
    return path.is_circuit or (not function.__closure__ and is_plain_data((*arguments, keywords)))


def _is_called_by_the_user(path: Path) -> bool:
    frame: Any = path.position
    while frame and frame.routine.is_engine:
        frame = frame.caller
    return frame is not None


def enter(function: FunctionType, routine: Routine, arguments: dict[str, Any]) -> Any:
    """Runs the function on the values of its parameters, with the paths merged where it returns."""
    path = current.path
    if path.call_hooks and routine in path.call_hooks:
        return path.call_hooks[routine](function, arguments, lambda given: _run(function, routine, given))
    if routine.is_engine or routine.suspends or path.position is None:
        return _run(function, routine, arguments)
    return merging.run_merged(routine, lambda: _run(function, routine, arguments))


def _run(function: FunctionType, routine: Routine, arguments: dict[str, Any]) -> Any:
    """It may be called again with the same arguments, for another path, so it leaves them as they are."""
    path, variables = current.path, arguments.copy()
    path.step()
    if routine.signature.flags & inspect.CO_VARKEYWORDS:
        variables[routine.parameters[-1]] = heap.note_new(dict(variables[routine.parameters[-1]]))
    if function.__closure__:
        variables.update(zip(routine.scope.free, function.__closure__, strict=True))
    frame = Frame(path, routine, routine.scope, variables, function, function.__qualname__)
    if routine.suspends:
        return make_suspended(frame, routine.body(frame), routine.suspends)
    if frame.depth % _CALLS_AT_A_TIME == 0:
        _raise_recursion_limit(path, frame.depth)
    if routine.active_calls and len(path.regions) > 2 and not path.to_replay and not path.is_abstract:
        path.model()  # a branch that z3 was not asked about may be infeasible, and recurse for ever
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


def _raise_recursion_limit(path: Path, depth: int) -> None:
    """It grows only as it is needed, so that it still stops a runaway of our own."""
    if depth > _DEEPEST:
        path.refuse(f"calls are nested over {_DEEPEST:,} deep", TooMuchWork)
    needed = path.recursion_limit + (depth + _CALLS_AT_A_TIME) * _FRAMES_FOR_A_CALL
    sys.setrecursionlimit(max(needed, sys.getrecursionlimit()))


@contextmanager
def interpreting_callbacks(path: Path) -> Iterator[None]:
    """Inside `with`, functions can be hooked, so that compiled code calls them in the interpreter."""
    path.hooks = Hooks(_call_back)
    try:
        yield
    finally:
        path.hooks.remove()


def _call_back(function: FunctionType, values: tuple[Any, ...]) -> Any:
    path = current.path
    if path.is_circuit or (routine := routine_of(function)) is None:
        arguments, keywords = Signature.of(function.__code__).call_for(values)
        if path.is_circuit:
            return unhooked(function)(*arguments, **keywords)
        return call_without_source(function, arguments, keywords)
    needs_plain, path.callbacks_are_concretised = path.callbacks_are_concretised, False
    try:
        result = enter(function, routine, dict(zip(routine.parameters, values, strict=True)))
        if needs_plain or function.__name__ in _GIVE_PLAIN_VALUES:
            return concretise_all(result, f"{function.__name__}(), called from compiled code,")
        return result
    finally:
        path.callbacks_are_concretised = needs_plain
