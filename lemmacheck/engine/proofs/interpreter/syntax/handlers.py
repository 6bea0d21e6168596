"""`try` and `with`. The prover's own signals pass through both, and no handler of the user's sees them.

They are written once, in the form that can suspend. A handler runs inside a real `except`, so that
`sys.exception()`, a bare `raise` and the chaining of errors are Python's own.
"""

import ast
from collections.abc import Generator
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.errors import Carried, CarryStopIteration, catchable
from lemmacheck.engine.proofs.interpreter.frames import Execute, Frame, Signal
from lemmacheck.engine.proofs.interpreter.functions import routine_of
from lemmacheck.engine.proofs.interpreter.generators import Steps
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.expressions import (
    compile_expression,
    compile_target,
    refusing,
)
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_statement
from lemmacheck.engine.proofs.interpreter.syntax.suspending import (
    Resumable,
    await_value,
    compile_resumable,
    compile_resumable_block,
)
from lemmacheck.engine.proofs.refusals import PathStop
from lemmacheck.engine.proofs.symbolic.classes import MISSING, class_attribute
from lemmacheck.engine.proofs.symbolic.merging import raise_again
from lemmacheck.engine.proofs.symbolic.registry import MODELS
from lemmacheck.engine.proofs.symbolic.values import kind_of


@compile_statement.register
def _without_suspension(node: ast.Try | ast.With, scope: Scope) -> Execute:
    steps = compile_resumable(node, scope)

    def run(frame: Frame) -> Signal:
        try:
            next(steps(frame))
        except StopIteration as end:
            return end.value
        except Carried as carried:
            error = carried.error
        raise error

    return run


@compile_statement.register
def _except_star(node: ast.TryStar, scope: Scope) -> Execute:
    return refusing("except* is not modelled")


def _attempt(frame: Frame, steps: Steps, has_cleanup: bool) -> Generator[Any, Any, tuple[Signal, Any]]:
    """Their signal, or the error that they raise.

    `has_cleanup` says whether Python would run code if it freed a generator that is suspended inside them.
    """
    frame.cleanups += has_cleanup
    try:
        ending: tuple[Signal, Any] = (yield from steps), None
    except BaseException as error:
        ending = None, catchable(frame.path, error)
    frame.cleanups -= has_cleanup
    return ending


def _while_handling(error: BaseException, steps: Steps) -> Steps:
    context = error.__context__
    try:
        raise error
    except BaseException:
        error.__context__ = context
        return (yield from steps)


@compile_resumable.register
def _try(node: ast.Try, scope: Scope) -> Resumable:
    body = _try_except(node, scope) if node.handlers else compile_resumable_block(node.body, scope)
    if not node.finalbody:
        return body
    final = compile_resumable_block(node.finalbody, scope)

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            signal, error = yield from _attempt(frame, body(frame), has_cleanup=True)
            if error is None:
                return (yield from final(frame)) or signal
            return (yield from _while_handling(error, final(frame))) or raise_again(error)

    return run


def _try_except(node: ast.Try, scope: Scope) -> Resumable:
    body, orelse = compile_resumable_block(node.body, scope), compile_resumable_block(node.orelse, scope)
    clauses = [
        (it.type and compile_expression(it.type, scope), it.name, compile_resumable_block(it.body, scope))
        for it in node.handlers
    ]
    may_catch_generator_exit = any(
        not it.type or "Base" in ast.dump(it.type) or "Exit" in ast.dump(it.type) for it in node.handlers
    )

    def handle(frame: Frame, error: BaseException) -> Steps:
        with CarryStopIteration():
            for classes, name, handler in clauses:
                if not classes or _matches(error, classes(frame)):
                    return (yield from _with_name_bound(frame, name, error, handler(frame)))
            raise_again(error)

    def run(frame: Frame) -> Steps:
        signal, error = yield from _attempt(frame, body(frame), may_catch_generator_exit)
        if error is not None:
            return (yield from _while_handling(error, handle(frame, error)))
        return signal or (yield from orelse(frame))

    return run


def _matches(error: BaseException, classes: Any) -> bool:
    every = classes if isinstance(classes, tuple) else (classes,)
    if not all(isinstance(it, type) and issubclass(it, BaseException) for it in every):
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    return any(it in type(error).__mro__ for it in every)


def _with_name_bound(frame: Frame, name: str | None, error: BaseException, steps: Steps) -> Steps:
    if name is None:
        return (yield from steps)
    frame.write(name, error)
    try:
        return (yield from steps)
    finally:
        if frame.path.is_running:
            frame.write(name, None)
            frame.delete(name)


@compile_resumable.register
def _with(node: ast.With | ast.AsyncWith, scope: Scope) -> Resumable:
    body = compile_resumable_block(node.body, scope)
    for item in reversed(node.items):
        body = _with_item(item, body, scope, is_async=isinstance(node, ast.AsyncWith))
    return body


def _with_item(item: ast.withitem, body: Resumable, scope: Scope, *, is_async: bool) -> Resumable:
    evaluate = compile_expression(item.context_expr, scope)
    assign = item.optional_vars and compile_target(item.optional_vars, scope)
    names = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")

    def call(method: Any, manager: Any, *arguments: Any) -> Steps:
        with CarryStopIteration():
            result = operations.call_method(method, manager, *arguments)
            return (yield from await_value(result)) if is_async else result

    def run_inside(frame: Frame, value: Any) -> Steps:
        with CarryStopIteration():
            if assign:
                assign(frame, value)
            return (yield from body(frame))

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            kind = kind_of(manager := evaluate(frame))
            enter, leave = (class_attribute(kind, name) for name in names)
            if enter is MISSING or leave is MISSING:
                raise TypeError(f"{kind.__name__!r} object does not support the context manager protocol")
            value = yield from call(enter, manager)
            try:
                signal, error = yield from _attempt(frame, run_inside(frame, value), has_cleanup=True)
            except PathStop:
                if not is_async and id(leave) not in MODELS and not routine_of(leave):
                    leave(manager, None, None, None)  # as `np.errstate` does, it may hold a setting
                raise
            if error is None:
                yield from call(leave, manager, None, None, None)
                return signal
            leaving = call(leave, manager, type(error), error, error.__traceback__)
            is_suppressed = yield from _while_handling(error, leaving)
            return None if operations.is_true(is_suppressed) else raise_again(error)

    return run
