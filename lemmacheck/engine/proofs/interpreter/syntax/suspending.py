"""The statements that hold a `yield` or an `await`. Each is compiled to a generator function of ours.

The other statements of a generator are compiled as in any function. The paths through one that suspends are
not merged, since it could not be run again from its start.
"""

import ast
import types
from collections.abc import Callable
from functools import singledispatch
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.errors import Carried, CarryStopIteration
from lemmacheck.engine.proofs.interpreter.frames import BREAK, CONTINUE, Execute, Frame
from lemmacheck.engine.proofs.interpreter.generators import AsyncYield, Steps
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.expressions import (
    compile_expression,
    compile_target,
    compile_test,
    refusing,
)
from lemmacheck.engine.proofs.interpreter.syntax.lifting import SUSPENSIONS, lift, suspends
from lemmacheck.engine.proofs.interpreter.syntax.patterns import compile_cases
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_block, compile_statement
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import MISSING, class_attribute
from lemmacheck.engine.proofs.symbolic.values import kind_of

Resumable = Callable[[Frame], Steps]


def compile_resumable_block(nodes: list[ast.stmt], scope: Scope) -> Resumable:
    if not suspends(*nodes):
        return _as_resumable(compile_block(nodes, scope))
    parts = [
        (
            it.lineno,
            compile_resumable(it, scope) if suspends(it) else _as_resumable(compile_statement(it, scope)),
        )
        for node in nodes
        for it in lift(node, scope)
    ]

    def run(frame: Frame) -> Steps:
        for frame.line, part in parts:
            if (signal := (yield from part(frame))) is not None:
                return signal
        return None

    return run


@singledispatch
def compile_resumable(node: ast.stmt, scope: Scope) -> Resumable:
    return _as_resumable(refusing("a `yield` or an `await` in this place is not modelled"))


def _as_resumable(execute: Execute) -> Resumable:
    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            return execute(frame)
        yield  # which makes this a generator

    return run


@compile_resumable.register
def _suspension(node: ast.Assign, scope: Scope) -> Resumable:
    """`lift` has left each suspension as the whole value of an assignment to a temporary."""
    if not isinstance(suspension := node.value, SUSPENSIONS):
        return compile_resumable.dispatch(ast.stmt)(node, scope)
    evaluate, assign = compile_expression(suspension.value, scope), compile_target(node.targets[0], scope)
    is_async = isinstance(scope.node, ast.AsyncFunctionDef)

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            value = evaluate(frame)
            if isinstance(suspension, ast.Yield):
                result: Any = yield AsyncYield(value) if is_async else value
            elif isinstance(suspension, ast.Await):
                result = yield from await_value(value)
            else:
                result = yield from _delegate_to(operations.iterator_of(value))
            assign(frame, result)

    return run


def await_value(value: Any) -> Steps:
    if type(value) is not types.GeneratorType:
        if (method := class_attribute(kind_of(value), "__await__")) is MISSING:
            raise TypeError(f"object {kind_of(value).__name__} can't be used in 'await' expression")
        if type(method) is types.WrapperDescriptorType:
            heap.before_lasting_write(value)
            value = heap.note_derived(method(value), [value])
        else:
            value = operations.call_method(method, value)
    return (yield from _delegate_to(value))


def _delegate_to(iterator: Any) -> Steps:
    """`yield from`, as PEP 380 spells it out."""

    def method(name: str) -> Any:
        return operations.call(getattr, iterator, name, None)

    resume, argument = next, iterator
    while True:
        try:
            item = operations.call(resume, argument)
        except StopIteration as end:
            return end.value
        try:
            sent = yield item
        except Carried as carried:
            is_closing = isinstance(carried.error, GeneratorExit)
            if is_closing and (close := method("close")):
                with CarryStopIteration():
                    operations.call(close)
            if is_closing or not (throw := method("throw")):
                raise
            resume, argument = throw, carried.error
        else:
            resume = next if sent is None else operations.get_attribute(iterator, "send")
            argument = iterator if sent is None else sent


@compile_resumable.register
def _if(node: ast.If, scope: Scope) -> Resumable:
    test = compile_test(node.test, scope)
    return _one_of(lambda frame: 0 if frame.path.decide(test(frame)) else 1, [node.body, node.orelse], scope)


@compile_resumable.register
def _match(node: ast.Match, scope: Scope) -> Resumable:
    return _one_of(compile_cases(node, scope), [case.body for case in node.cases], scope)


def _one_of(choose: Callable[[Frame], int | None], branches: list[list[ast.stmt]], scope: Scope) -> Resumable:
    bodies = [compile_resumable_block(it, scope) for it in branches]

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            place = choose(frame)
            return None if place is None else (yield from bodies[place](frame))

    return run


@compile_resumable.register
def _while(node: ast.While, scope: Scope) -> Resumable:
    test = compile_test(node.test, scope)
    body, orelse = compile_resumable_block(node.body, scope), compile_resumable_block(node.orelse, scope)

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            while frame.path.decide(test(frame)):
                frame.path.step()
                if (signal := (yield from body(frame))) is not None and signal is not CONTINUE:
                    return None if signal is BREAK else signal
                frame.line = node.lineno
            return (yield from orelse(frame))

    return run


@compile_resumable.register
def _for(node: ast.For | ast.AsyncFor, scope: Scope) -> Resumable:
    evaluate, assign = compile_expression(node.iter, scope), compile_target(node.target, scope)
    body, orelse = compile_resumable_block(node.body, scope), compile_resumable_block(node.orelse, scope)
    is_async = isinstance(node, ast.AsyncFor)

    def run(frame: Frame) -> Steps:
        with CarryStopIteration():
            if is_async:
                items = operations.call_attribute(evaluate(frame), "__aiter__")
            else:
                items = operations.draw_lazily(operations.iterator_of(evaluate(frame)))
            while True:
                item = (yield from _next_of_async(items)) if is_async else next(items, MISSING)
                if item is MISSING:
                    return (yield from orelse(frame))
                frame.path.step()
                assign(frame, item)
                if (signal := (yield from body(frame))) is not None and signal is not CONTINUE:
                    return None if signal is BREAK else signal
                frame.line = node.lineno

    return run


def _next_of_async(items: Any) -> Steps:
    try:
        return (yield from await_value(operations.call_attribute(items, "__anext__")))
    except StopAsyncIteration:
        return MISSING
