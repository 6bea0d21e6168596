"""Generators and coroutines. A statement that holds a `yield` or an `await` becomes a generator itself.

A `yield` inside a larger expression is first moved out into a statement of its own, so that expressions never
have to suspend. The paths through a statement that suspends are not merged.
"""

import ast
import copy
import inspect
import itertools
import types
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter import (
    expressions,
    handlers,
    native,
    operations,
    patterns,
    statements,
)
from lemmacheck.engine.proofs.interpreter.frames import BREAK, CONTINUE, Execute, Frame, Signal
from lemmacheck.engine.proofs.interpreter.scopes import Scope, holds
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.values import kind_of

Steps = Generator[Any, Any, Signal]
Resumable = Callable[[Frame], Steps]

_SUSPENSIONS = (ast.Yield, ast.YieldFrom, ast.Await)
_EVALUATE_ALL_PARTS = (
    *(ast.Attribute, ast.BinOp, ast.Call, ast.List, ast.NamedExpr, ast.Starred, ast.Subscript, ast.Tuple),
    *(ast.UnaryOp, ast.keyword, *_SUSPENSIONS),
)
_temporaries = (f"temporary {number}" for number in itertools.count())


class Carried(BaseException):
    """An error of the code's on its way through our own generators, which would act on it themselves.

    They would turn a StopIteration into a RuntimeError, and close each other on a GeneratorExit.
    """

    def __init__(self, error: BaseException) -> None:
        self.error = error


class _Carrying:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, StopIteration):
            raise Carried(error)


carrying = _Carrying()


def resumable(execute: Execute) -> Resumable:
    def run(frame: Frame) -> Steps:
        with carrying:
            return execute(frame)
        yield

    return run


def finished(steps: Steps) -> Signal:
    """Runs a statement that never suspends."""
    try:
        next(steps)
    except StopIteration as end:
        return end.value
    except Carried as carried:
        error = carried.error
    raise error


def _suspends(*nodes: ast.AST) -> bool:
    return holds(nodes, *_SUSPENSIONS, ast.AsyncFor, ast.AsyncWith)


def block(nodes: list[ast.stmt], scope: Scope) -> Resumable:
    if not _suspends(*nodes):
        return resumable(statements.block(nodes, scope))
    parts = [
        (it.lineno, _statement(it, scope) if _suspends(it) else resumable(statements.compiled(it, scope)))
        for node in nodes
        for it in (_Lifter(scope).statement(node) if _suspends(node) else [node])
    ]

    def run(frame: Frame) -> Steps:
        for frame.line, part in parts:
            if (signal := (yield from part(frame))) is not None:
                return signal
        return None

    return run


class _Lifter:
    """Rewrites `f(a, (yield b))` as `t1 = f; t2 = a; t3 = yield b; t1(t2, t3)`."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._before: list[ast.stmt] = []

    def statement(self, node: Any) -> list[ast.stmt]:
        node = copy.copy(node)
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            # Python reads the target first, and another generator may change it meanwhile.
            old = self._kept(ast.copy_location(ast.Name(node.target.id, ast.Load()), node))
            update = ast.copy_location(ast.AugAssign(old, node.op, self._lifted(node.value)), node)
            return [*self._before, update, ast.copy_location(ast.Assign([node.target], old), node)]
        for field in ("value", "test", "iter", "subject", "exc"):
            if not isinstance(node, ast.While | ast.AugAssign) and getattr(node, field, None):
                setattr(node, field, self._lifted(getattr(node, field)))
        return [*self._before, node]

    def _kept(self, node: ast.expr) -> ast.Name:
        self._scope.locals.add(name := next(_temporaries))
        self._before.append(ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], node), node))
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def _branched(self, node: ast.BoolOp | ast.IfExp) -> ast.Name:
        """What is evaluated only sometimes moves into an `if` statement."""
        result = self._kept(self._lifted(node.test if isinstance(node, ast.IfExp) else node.values[0]))

        def assigning(value: ast.expr) -> list[ast.stmt]:
            return [ast.copy_location(ast.Assign([result], value), node)]

        if isinstance(node, ast.IfExp):
            branch = ast.If(result, assigning(node.body), assigning(node.orelse))
        else:
            rest = ast.copy_location(ast.BoolOp(node.op, node.values[1:]), node)
            goes_on = assigning(rest if node.values[2:] else node.values[1])
            branch = (
                ast.If(result, goes_on, []) if isinstance(node.op, ast.And) else ast.If(result, [], goes_on)
            )
        self._before.append(ast.copy_location(branch, node))
        return result

    def _lifted(self, node: Any) -> Any:
        if isinstance(node, ast.BoolOp | ast.IfExp) and _suspends(node):
            return self._branched(node)
        is_strict = isinstance(node, _EVALUATE_ALL_PARTS) or (
            isinstance(node, ast.Compare) and not node.ops[1:]
        )
        if not is_strict or not _suspends(node):
            return node
        node = copy.copy(node)
        for field, value in ast.iter_fields(node):
            if field != "target":
                setattr(
                    node,
                    field,
                    list(map(self._part, value)) if isinstance(value, list) else self._part(value),
                )
        return self._kept(node) if isinstance(node, _SUSPENSIONS) else node

    def _part(self, node: Any) -> Any:
        if isinstance(node, ast.Starred | ast.keyword):
            node = copy.copy(node)
            node.value = self._part(node.value)
            return node
        return self._kept(self._lifted(node)) if isinstance(node, ast.expr) else node


def _statement(node: Any, scope: Scope) -> Resumable:
    match node:
        case ast.Assign([target], ast.Yield() | ast.YieldFrom() | ast.Await() as value):
            return _suspension(target, value, scope)
        case ast.If():
            is_true = expressions.test(node.test, scope)
            return _one_of(
                lambda frame: int(frame.path.decide(is_true(frame))), [node.orelse, node.body], scope
            )
        case ast.Match():
            return _one_of(patterns.chooser(node, scope), [case.body for case in node.cases], scope)
        case ast.While() | ast.For() | ast.AsyncFor():
            return _loop(node, scope)
        case ast.Try() | ast.With() | ast.AsyncWith():
            return handlers.compiled(node, scope)
    return resumable(expressions.refusing("a `yield` or an `await` in this place is not modelled"))


class _Yielded(NamedTuple):
    """Tells what an asynchronous generator yields from what its `await`s pass on."""

    value: Any


def _suspension(target: ast.expr, node: Any, scope: Scope) -> Resumable:
    evaluate, assign = (
        expressions.compiled(node.value or ast.Constant(None), scope),
        expressions.target(target, scope),
    )
    is_async = isinstance(scope.node, ast.AsyncFunctionDef)

    def run(frame: Frame) -> Steps:
        with carrying:
            value = evaluate(frame)
            if isinstance(node, ast.Yield):
                result: Any = yield _Yielded(value) if is_async else value
            elif isinstance(node, ast.Await):
                result = yield from awaited(value)
            else:
                result = yield from _delegating_to(operations.iterator_of(value))
            assign(frame, result)

    return run


def _delegating_to(iterator: Any) -> Steps:
    """`yield from`, as PEP 380 spells it out."""

    def method(name: str) -> Any:
        return operations.call(getattr, iterator, name, None)

    resume: Any = next
    arguments: tuple[Any, ...] = (iterator,)
    while True:
        try:
            item = operations.call(resume, *arguments)
        except StopIteration as end:
            return end.value
        try:
            sent = yield item
        except Carried as carried:
            error = carried.error
            if isinstance(error, GeneratorExit) and (close := method("close")):
                with carrying:
                    operations.call(close)
            if isinstance(error, GeneratorExit) or not (resume := method("throw")):
                raise
            arguments = (error,)
        else:
            resume, arguments = (
                (next, (iterator,)) if sent is None else (operations.get_attribute(iterator, "send"), (sent,))
            )


def awaited(value: Any) -> Steps:
    if type(value) is not types.GeneratorType:
        if (method := operations.special(kind_of(value), "__await__")) is operations.MISSING:
            raise TypeError(f"object {kind_of(value).__name__} can't be used in 'await' expression")
        if type(method) is types.WrapperDescriptorType:
            heap.before_lasting_write(value)
            value = native.made_from(method(value), [value])
        else:
            value = operations.call_special(method, value)
    return (yield from _delegating_to(value))


def drawing_on(iterator: Any) -> Iterator[Any]:
    """For a generator, which may be resumed inside a later region each time."""
    if classes.is_written_in_python(type(iterator)):
        while (item := operations.call(next, iterator, operations.MISSING)) is not operations.MISSING:
            yield item
        return
    heap.before_lasting_write(iterator)
    for item in iterator:
        yield item
        heap.before_lasting_write(iterator)


def _one_of(choose: Callable[[Frame], int | None], branches: list[list[ast.stmt]], scope: Scope) -> Resumable:
    bodies = [block(it, scope) for it in branches]

    def run(frame: Frame) -> Steps:
        with carrying:
            place = choose(frame)
            return None if place is None else (yield from bodies[place](frame))

    return run


def _loop(node: Any, scope: Scope) -> Resumable:
    body, orelse = block(node.body, scope), block(node.orelse, scope)
    is_while = isinstance(node, ast.While)
    head = expressions.test(node.test, scope) if is_while else expressions.compiled(node.iter, scope)
    assign = None if is_while else expressions.target(node.target, scope)

    def run(frame: Frame) -> Steps:
        with carrying:
            if isinstance(node, ast.AsyncFor):
                items = operations.call(operations.get_attribute(head(frame), "__aiter__"))
            elif not is_while:
                items = drawing_on(operations.iterator_of(head(frame)))
            while True:
                frame.line = node.lineno
                if is_while:
                    item = None if frame.path.decide(head(frame)) else operations.MISSING
                elif isinstance(node, ast.AsyncFor):
                    item = yield from _next_of_async(items)
                else:
                    item = next(items, operations.MISSING)
                if item is operations.MISSING:
                    return (yield from orelse(frame))
                frame.path.step()
                if assign:
                    assign(frame, item)
                if (signal := (yield from body(frame))) is not None and signal is not CONTINUE:
                    return None if signal is BREAK else signal

    return run


def _next_of_async(items: Any) -> Steps:
    try:
        return (yield from awaited(operations.call(operations.get_attribute(items, "__anext__"))))
    except StopAsyncIteration:
        return operations.MISSING


def driven(frame: Frame, steps: Steps, *, carries: bool = False) -> Generator[Any, Any, Any]:
    """The generator that the code gets. Each time that it is resumed, it makes its frame the current one."""
    path, birth = frame.path, frame.path.regions_entered

    def drive() -> Generator[Any, Any, Any]:
        resume: Any = steps.send
        sent = None
        while path.is_running:
            if birth < path.regions[-1].serial:
                path.cannot_undo(birth)
            frame.caller, path.position = path.position, frame
            needs_plain, path.callbacks_are_concretised = path.callbacks_are_concretised, False
            try:
                item = resume(sent)
            except StopIteration as end:
                return end.value and end.value[0]
            except Carried as carried:
                frame.cleanups = 0
                if carries:
                    raise
                if not isinstance(carried.error, StopIteration):
                    raise carried.error from carried.error.__cause__
                raise RuntimeError("generator raised StopIteration") from carried.error
            except BaseException as error:
                frame.cleanups = 0  # it has ended
                path.note_error(error)
                raise
            finally:
                path.position, path.callbacks_are_concretised = frame.caller, needs_plain
            try:
                resume, sent = steps.send, (yield item)
            except BaseException as error:
                resume, sent = steps.throw, Carried(error)

    path.suspended_frames.append(frame)
    return heap.note_new(drive())


def suspended(frame: Frame, steps: Steps, flag: int) -> Any:
    """What a call gives: a generator, a coroutine or an asynchronous generator."""
    generator = driven(frame, steps)
    result: Any = generator
    if flag != inspect.CO_GENERATOR:
        result = heap.note_new(
            _coroutine(generator) if flag == inspect.CO_COROUTINE else _asynchronous(generator)
        )
    result.__name__, result.__qualname__ = frame.name.rpartition(".")[2], frame.name
    return result


@types.coroutine
def _passing_on(generator: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    return (yield from generator)


async def _coroutine(generator: Generator[Any, Any, Any]) -> Any:
    return await _passing_on(generator)


async def _asynchronous(generator: Generator[Any, Any, Any]) -> AsyncGenerator[Any, Any]:
    resume: Any = generator.send
    sent = None
    while True:
        try:
            item = resume(sent)
        except StopIteration:
            return
        try:
            resume = generator.send
            sent = (yield item.value) if type(item) is _Yielded else await _passing_on(it for it in [item])
        except BaseException as error:
            resume, sent = generator.throw, error
