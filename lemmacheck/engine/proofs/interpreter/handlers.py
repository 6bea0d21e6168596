"""`try` and `with`. The engine's own signals pass through both, and no handler of the user's sees them.

A handler runs inside a real `except`, for which its error is raised once more. So `sys.exception()`, a bare
`raise` and the chaining of errors are Python's own.
"""

import ast
import re
import traceback
from collections.abc import Generator
from typing import Any

import z3

from lemmacheck.engine.proofs.interpreter import expressions, functions, generators, operations
from lemmacheck.engine.proofs.interpreter.frames import Frame, Signal
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.refusals import PathStop
from lemmacheck.engine.proofs.symbolic.path import Path
from lemmacheck.engine.proofs.symbolic.registry import MODELS
from lemmacheck.engine.proofs.symbolic.values import Symbolic, kind_of

Steps = Generator[Any, Any, Signal]


def compiled(node: Any, scope: Scope) -> "generators.Resumable":
    if isinstance(node, ast.With | ast.AsyncWith):
        return _with(node, node.items, scope)
    if isinstance(node, ast.TryStar):
        return generators.resumable(expressions.refusing("except* is not modelled"))
    return _finally(node, scope) if node.finalbody else _except(node, scope)


def catchable(path: Path, error: BaseException) -> BaseException:
    """The error as the code sees it. It is raised again if the code may not see it."""
    if path.ended_by and path.is_running:
        raise path.ended_by
    if not path.is_running or isinstance(error, PathStop | KeyboardInterrupt):
        raise error
    if isinstance(error, MemoryError | RecursionError | z3.Z3Exception):
        path.refuse(f"the prover or z3 ran out of memory or of stack ({type(error).__name__})")
    if isinstance(error, NameError | AssertionError | NotImplementedError) and _is_the_engines(error):
        path.refuse(f"the prover itself failed, with {type(error).__name__}: {error}")
    if type(error) in (TypeError, AttributeError) and _names_a_symbolic_class(error):
        path.refuse(f"an unknown cannot be used here: {error}")
    return error.error if isinstance(error, generators.Carried) else error


def _is_the_engines(error: BaseException) -> bool:
    """Only a statement or the reading of a variable raises such an error on the code's behalf."""
    *_, (origin, _) = traceback.walk_tb(error.__traceback__)
    module = str(origin.f_globals.get("__name__"))
    return module.startswith("lemmacheck.engine.proofs") and not module.endswith(
        (".statements", ".frames", ".generators")
    )


def _names_a_symbolic_class(error: BaseException) -> bool:
    """Compiled code that is handed an object of the wrong class tells so only in its message."""
    words = set(re.findall(r"\w+", error.args[0])) if error.args and type(error.args[0]) is str else set()
    classes: list[type] = [Symbolic]
    for kind in classes:
        classes += kind.__subclasses__()
    return any(kind.__name__ in words for kind in classes)


def _caught(frame: Frame, steps: Steps) -> Generator[Any, Any, tuple[Signal, BaseException | None]]:
    try:
        return (yield from steps), None
    except BaseException as error:
        return None, catchable(frame.path, error)


def _except(node: ast.Try, scope: Scope) -> "generators.Resumable":
    body, orelse = generators.block(node.body, scope), generators.block(node.orelse, scope)
    clauses = [
        (expressions.compiled(it.type, scope) if it.type else None, it.name, generators.block(it.body, scope))
        for it in node.handlers
    ]
    # Such a handler would also run when Python frees a generator that has not ended.
    sees_closing = any(
        not it.type or "Base" in ast.dump(it.type) or "Exit" in ast.dump(it.type) for it in node.handlers
    )

    def run(frame: Frame) -> Steps:
        with generators.carrying:
            frame.cleanups += sees_closing
            signal, error = yield from _caught(frame, body(frame))
            frame.cleanups -= sees_closing
            if error is None:
                return signal if signal is not None else (yield from orelse(frame))
            context = error.__context__
            try:
                raise error
            except BaseException:
                error.__context__ = context
                for classes, name, handler in clauses:
                    if classes is None or _matches(error, classes(frame)):
                        return (yield from _handled(frame, name, error, handler))
                raise

    return run


def _matches(error: BaseException, classes: Any) -> bool:
    every = classes if isinstance(classes, tuple) else (classes,)
    if not all(isinstance(it, type) and issubclass(it, BaseException) for it in every):
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    return any(it in type(error).__mro__ for it in every)


def _handled(frame: Frame, name: str | None, error: BaseException, handler: "generators.Resumable") -> Steps:
    if name is None:
        return (yield from handler(frame))
    frame.write(name, error)
    try:
        return (yield from handler(frame))
    finally:
        if frame.path.is_running:
            frame.write(name, None)
            frame.delete(name)


def _finally(node: ast.Try, scope: Scope) -> "generators.Resumable":
    body = _except(node, scope) if node.handlers else generators.block(node.body, scope)
    final = generators.block(node.finalbody, scope)

    def run(frame: Frame) -> Steps:
        with generators.carrying:
            frame.cleanups += 1
            signal, error = yield from _caught(frame, body(frame))
            frame.cleanups -= 1
            if error is None:
                return (yield from final(frame)) or signal
            context = error.__context__
            try:
                raise error
            except BaseException:
                error.__context__ = context
                if (signal := (yield from final(frame))) is None:
                    raise
                return signal

    return run


def _with(node: ast.With | ast.AsyncWith, items: list[ast.withitem], scope: Scope) -> "generators.Resumable":
    first, is_async = items[0], isinstance(node, ast.AsyncWith)
    evaluate = expressions.compiled(first.context_expr, scope)
    assign = first.optional_vars and expressions.target(first.optional_vars, scope)
    rest = _with(node, items[1:], scope) if items[1:] else generators.block(node.body, scope)
    names = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")

    def called(method: Any, manager: Any, *arguments: Any) -> Steps:
        with generators.carrying:
            result = operations.call_special(method, manager, *arguments)
            return (yield from generators.awaited(result)) if is_async else result

    def body(frame: Frame, value: Any) -> Steps:
        with generators.carrying:
            if assign:
                assign(frame, value)
            return (yield from rest(frame))

    def run(frame: Frame) -> Steps:
        with generators.carrying:
            kind = kind_of(manager := evaluate(frame))
            enter, leave = (operations.special(kind, name) for name in names)
            if enter is operations.MISSING or leave is operations.MISSING:
                raise TypeError(f"{kind.__name__!r} object does not support the context manager protocol")
            value = yield from called(enter, manager)
            frame.cleanups += 1
            try:
                signal, error = yield from _caught(frame, body(frame, value))
            except PathStop:
                if not is_async and id(leave) not in MODELS and not functions.routine_of(leave):
                    leave(manager, None, None, None)  # as `np.errstate` does, it may hold a setting
                raise
            frame.cleanups -= 1
            if error is None:
                yield from called(leave, manager, None, None, None)
                return signal
            context = error.__context__
            try:
                raise error
            except BaseException:
                error.__context__ = context
                if not operations.is_true(
                    (yield from called(leave, manager, type(error), error, error.__traceback__))
                ):
                    raise
            return None

    return run
