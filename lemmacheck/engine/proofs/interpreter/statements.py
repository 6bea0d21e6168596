"""Turns statements into closures that run them in a frame, and give a signal if they jump."""

import ast
import types
from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import Any

from lemmacheck.engine.proofs.interpreter import (
    callbacks,
    comprehensions,
    expressions,
    functions,
    generators,
    handlers,
    native,
    operations,
    patterns,
)
from lemmacheck.engine.proofs.interpreter.frames import (
    BREAK,
    CONTINUE,
    Assign,
    Evaluate,
    Execute,
    Frame,
    Signal,
)
from lemmacheck.engine.proofs.interpreter.rounds import Rows, each_row, rows_of
from lemmacheck.engine.proofs.interpreter.scopes import Scope, holds
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import classes, heap, merging
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of

_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def block(nodes: list[ast.stmt], scope: Scope) -> Execute:
    steps = [(it.lineno, compiled(it, scope)) for it in nodes]

    def run(frame: Frame) -> Signal:
        for frame.line, step in steps:
            if (signal := step(frame)) is not None:
                return signal
        return None

    return run


@singledispatch
def compiled(node: ast.stmt, scope: Scope) -> Execute:
    return expressions.refusing(f"{type(node).__name__} statements are not modelled")


@compiled.register
def _nothing(node: ast.Pass | ast.Global | ast.Nonlocal, scope: Scope) -> Execute:
    return lambda frame: None


@compiled.register
def _jump(node: ast.Break | ast.Continue, scope: Scope) -> Execute:
    signal = BREAK if isinstance(node, ast.Break) else CONTINUE
    return lambda frame: signal


@compiled.register
def _return(node: ast.Return, scope: Scope) -> Execute:
    value = expressions.compiled(node.value or ast.Constant(None), scope)
    return lambda frame: (value(frame),)


@compiled.register
def _expression(node: ast.Expr, scope: Scope) -> Execute:
    evaluate = expressions.compiled(node.value, scope)

    def run(frame: Frame) -> None:
        evaluate(frame)

    return run


@compiled.register
def _assign(node: ast.Assign, scope: Scope) -> Execute:
    evaluate, targets = (
        expressions.compiled(node.value, scope),
        [expressions.target(it, scope) for it in node.targets],
    )

    def run(frame: Frame) -> None:
        value = evaluate(frame)
        for assign in targets:
            assign(frame, value)

    return run


@compiled.register
def _annotated(node: ast.AnnAssign, scope: Scope) -> Execute:
    assign = compiled(ast.Assign([node.target], node.value) if node.value else ast.Pass(), scope)
    if not scope.is_class or not isinstance(node.target, ast.Name):
        return assign
    name, annotation = node.target.id, expressions.compiled(node.annotation, scope)

    def run(frame: Frame) -> None:
        assign(frame)
        try:
            value = annotation(frame)
        except NameError:  # Python may not evaluate it at all; the run on plain values shows if it does
            value = ast.unparse(node.annotation)
        heap.before_lasting_write(frame.namespace)
        frame.namespace.setdefault("__annotations__", {})[name] = value

    return run


@compiled.register
def _augmented(node: ast.AugAssign, scope: Scope) -> Execute:
    name, evaluate, place = (
        expressions.OPERATORS[type(node.op)],
        expressions.compiled(node.value, scope),
        node.target,
    )
    if isinstance(place, ast.Name):
        read, assign = expressions.compiled(place, scope), expressions.target(place, scope)
        return lambda frame: assign(frame, operations.in_place(name, read(frame), evaluate(frame)))
    get: Any
    put: Any
    if isinstance(place, ast.Attribute):
        get, put, key = operations.get_attribute, operations.set_attribute, ast.Constant(place.attr)
    else:
        get, put, key = operations.get_item, operations.set_item, place.slice  # type: ignore[assignment]
    owner, part = expressions.compiled(place.value, scope), expressions.compiled(key, scope)

    def run(frame: Frame) -> None:
        whole, which = owner(frame), part(frame)
        put(whole, which, operations.in_place(name, get(whole, which), evaluate(frame)))

    return run


@compiled.register
def _delete(node: ast.Delete, scope: Scope) -> Execute:
    match node.targets:
        case [ast.Name(name)]:
            return lambda frame: frame.delete(name)
        case [ast.Attribute(value, attribute)]:
            owner = expressions.compiled(value, scope)
            return lambda frame: operations.call(delattr, owner(frame), attribute)
        case [ast.Subscript(value, index)]:
            container, key = expressions.compiled(value, scope), expressions.compiled(index, scope)
            return lambda frame: operations.delete_item(container(frame), key(frame))
        case [ast.Tuple(targets) | ast.List(targets)] | [*targets]:
            return block([ast.copy_location(ast.Delete([it]), node) for it in targets], scope)
    raise AssertionError


@compiled.register
def _if(node: ast.If, scope: Scope) -> Execute:
    is_true, then, otherwise = (
        expressions.test(node.test, scope),
        block(node.body, scope),
        block(node.orelse, scope),
    )
    # If a branch jumps, the paths can be merged only where the jump lands: after the loop or the call.
    jumps = any(branch and isinstance(branch[-1], _JUMPS) for branch in (node.body, node.orelse))

    def run(frame: Frame) -> Signal:
        truth = is_true(frame)
        if type(truth) is bool:
            return then(frame) if truth else otherwise(frame)
        if jumps:
            return then(frame) if frame.path.decide(truth) else otherwise(frame)
        return merging.either(node, truth, lambda: then(frame), lambda: otherwise(frame), frame)

    return run


@dataclass
class Loop:
    """The parts of a loop, for a hook that cuts it."""

    node: ast.While | ast.For
    test: Callable[[Frame], Formula]  # always true in a `for` loop
    assign: Assign
    body: Execute
    orelse: Execute

    def cut(self, frame: Frame, iterable: Any) -> Signal:
        hooks = frame.path.loop_hooks
        hook = hooks.get(self.node) or hooks.get(None)
        return hook(self, frame, iterable) if hook else NO_MODEL


def _round(node: ast.While | ast.For, scope: Scope) -> Execute:
    body = block(node.body, scope)
    if not holds(node.body, ast.Continue):
        return body

    def run(frame: Frame) -> Signal:
        signal = body(frame)
        return None if signal is CONTINUE else signal

    return lambda frame: merging.run_merged(run, lambda: run(frame), frame)


@compiled.register
def _while(node: ast.While, scope: Scope) -> Execute:
    is_true, body, orelse = expressions.test(node.test, scope), _round(node, scope), block(node.orelse, scope)
    loop = Loop(node, is_true, lambda frame, item: None, body, orelse)

    def rounds(frame: Frame) -> Signal:
        path = frame.path
        while (truth := is_true(frame)) is True or path.decide(truth):
            path.step()
            if (signal := body(frame)) is not None:
                return None if signal is BREAK else signal
            frame.line = node.lineno
        return orelse(frame)

    def run(frame: Frame) -> Signal:
        if frame.path.loop_hooks and (signal := loop.cut(frame, None)) is not NO_MODEL:
            return signal
        return merging.run_merged(node, lambda: rounds(frame), frame)

    return run


@compiled.register
def _for(node: ast.For, scope: Scope) -> Execute:
    evaluate, assign = expressions.compiled(node.iter, scope), expressions.target(node.target, scope)
    body, orelse, breaks = _round(node, scope), block(node.orelse, scope), holds(node.body, ast.Break)
    loop = Loop(node, lambda frame: True, assign, body, orelse)

    branches = holds(node.body, ast.If, ast.Match)
    # A call that stands alone, such as `append`, mostly leaves states that cannot be merged.
    may_merge = not any(isinstance(it, ast.Expr) for part in node.body for it in ast.walk(part))

    def one_round(frame: Frame, item: Any) -> Signal:
        assign(frame, item)
        return body(frame)

    def guarded_round(frame: Frame, slot: tuple[Formula, Any]) -> Signal:
        return merging.either(loop.test, slot[0], lambda: one_round(frame, slot[1]), lambda: None, frame)

    def by_place(frame: Frame, rows: Rows) -> Signal:
        signal = each_row(node, frame, rows, lambda item: one_round(frame, item))
        return orelse(frame) if signal is None else None if signal is BREAK else signal

    def rounds(frame: Frame, iterable: Any, rows: Rows | None) -> Signal:
        if rows is not None:
            return by_place(frame, rows)
        step = frame.path.step
        guarded = iterable.guarded_items() if may_merge and is_symbolic(iterable) else None
        items, run_round = (guarded, guarded_round) if guarded else (operations.iterate(iterable), one_round)
        for item in items:
            step()
            if (signal := run_round(frame, item)) is not None:
                return None if signal is BREAK else signal
            frame.line = node.lineno
        return orelse(frame)

    def run(frame: Frame) -> Signal:
        iterable, _, rows = comprehensions.evaluated(node.iter, evaluate, frame)
        if frame.path.loop_hooks and (signal := loop.cut(frame, iterable)) is not NO_MODEL:
            return signal
        rows = rows_of(frame, iterable, rows) if branches else None
        if breaks:
            return merging.run_merged(loop.body, lambda: rounds(frame, iterable, rows), frame)
        return rounds(frame, iterable, rows)

    return run


@compiled.register
def _match(node: ast.Match, scope: Scope) -> Execute:
    choose, bodies = patterns.chooser(node, scope), [block(case.body, scope) for case in node.cases]

    def run(frame: Frame) -> Signal:
        place = choose(frame)
        return None if place is None else bodies[place](frame)

    return lambda frame: merging.run_merged(node, lambda: run(frame), frame)


@compiled.register
def _guarded(node: ast.Try | ast.TryStar | ast.With, scope: Scope) -> Execute:
    """These are written once, in the form that can also yield."""
    steps = handlers.compiled(node, scope)
    return lambda frame: generators.finished(steps(frame))


@compiled.register
def _raise(node: ast.Raise, scope: Scope) -> Execute:
    evaluate = node.exc and expressions.compiled(node.exc, scope)
    cause = node.cause and expressions.compiled(node.cause, scope)

    def run(frame: Frame) -> None:
        if not evaluate:
            raise
        error, reason = evaluate(frame), cause(frame) if cause else None
        if issubclass(type(error), BaseException):
            for name in "__suppress_context__", "__cause__", "__context__":
                heap.before_field_write(error, vars(BaseException)[name])
        if cause:
            raise _exception(error) from (None if reason is None else _exception(reason))
        raise _exception(error)

    return run


def _exception(value: Any) -> BaseException:
    if isinstance(value, type) and issubclass(value, BaseException):
        value = operations.call(value)
    if not issubclass(kind_of(value), BaseException):
        raise TypeError("exceptions must derive from BaseException")
    return value  # type: ignore[no-any-return]


@compiled.register
def _assert(node: ast.Assert, scope: Scope) -> Execute:
    is_true, message = expressions.test(node.test, scope), node.msg and expressions.compiled(node.msg, scope)

    def run(frame: Frame) -> None:
        if __debug__ and not frame.path.decide(is_true(frame)):
            raise AssertionError(*([message(frame)] if message else []))

    return run


@compiled.register
def _import(node: ast.Import | ast.ImportFrom, scope: Scope) -> Execute:
    """Python runs it: what a module does when it is first imported is no part of the path."""
    code = compile(ast.Module([node], []), "<generated>", "exec", dont_inherit=True)

    def run(frame: Frame) -> None:
        names: dict[str, Any] = {}
        callbacks.hooks.paused(exec, code, frame.globals, names)
        for name, value in names.items():
            frame.write(name, value)

    return run


def _decorated(node: Any, scope: Scope, make: Evaluate) -> Execute:
    decorators = expressions.items(node.decorator_list, scope)

    def run(frame: Frame) -> None:
        waiting, value = decorators(frame), make(frame)
        for decorator in reversed(waiting):
            value = operations.call(decorator, value)
        frame.write(node.name, value)

    return run


@compiled.register
def _function(node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> Execute:
    return _decorated(node, scope, functions.maker(node, scope))


@compiled.register
def _class(node: ast.ClassDef, scope: Scope) -> Execute:
    if getattr(node, "type_params", None):
        return expressions.refusing("a generic class that is defined inside a proof is not modelled")
    inner = scope.children[node]
    bases, keywords = expressions.items(node.bases, scope), expressions.keywords(node.keywords, scope)
    body, documentation = block(node.body, inner), ast.get_docstring(node, clean=False)

    def make(outer: Frame) -> Any:
        path, given = outer.path, tuple(bases(outer))
        if any(map(is_symbolic, given)):
            path.refuse("an unknown is no base of a class")
        resolved = types.resolve_bases(native.exposed(given))
        metaclass, namespace, named = types.prepare_class(
            node.name, resolved, native.exposed(keywords(outer))
        )
        frame = outer.inner(inner, functions.qualified_name(outer, node.name))
        frame.namespace = heap.note_new(namespace)
        namespace["__module__"], namespace["__qualname__"] = outer.globals.get("__name__"), frame.name
        if documentation is not None:
            namespace["__doc__"] = documentation
        if resolved is not given:
            namespace["__orig_bases__"] = given
        path.position = frame
        try:
            body(frame)
        finally:
            path.position = outer
        if inner.own_cells:
            namespace["__classcell__"] = frame.variables["__class__"]
        for member in namespace.values():
            callbacks.hooks.member(member)
        if type(metaclass) is not type or classes.is_written_in_python(metaclass):
            return operations.apply(metaclass, (node.name, resolved, namespace), named)
        return heap.note_new(metaclass(node.name, resolved, namespace, **named))

    return _decorated(node, scope, make)
