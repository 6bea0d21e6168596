"""Calls, and comprehensions, which are run as calls of `list`, `set` or `dict`."""

import ast
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import rounds, tables
from lemmacheck.engine.proofs.interpreter.comprehensions import Clause, Comprehension
from lemmacheck.engine.proofs.interpreter.errors import Carried
from lemmacheck.engine.proofs.interpreter.frames import Evaluate, Frame
from lemmacheck.engine.proofs.interpreter.operations import apply, iterate
from lemmacheck.engine.proofs.interpreter.rounds import LoopSource
from lemmacheck.engine.proofs.interpreter.scopes import COMPREHENSIONS, Scope
from lemmacheck.engine.proofs.interpreter.syntax.displays import compile_items
from lemmacheck.engine.proofs.interpreter.syntax.expressions import (
    compile_expression,
    compile_target,
    compile_test,
    refusing,
)
from lemmacheck.engine.proofs.symbolic.values import concretise

_COLLECTORS = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
_READ_THE_FRAME = (dir, eval, exec, locals, vars)

_CallParts = tuple[Any, tuple[Any, ...], dict[str, Any]]  # the function, the arguments and the keywords


def compile_keywords(nodes: list[ast.keyword], scope: Scope) -> Callable[[Frame], dict[str, Any]]:
    parts = [(it.arg, compile_expression(it.value, scope)) for it in nodes]

    def run(frame: Frame) -> dict[str, Any]:
        keywords: dict[str, Any] = {}
        for name, evaluate in parts:
            for key, value in [(name, evaluate(frame))] if name else tables.entries(evaluate(frame)):
                if (key := concretise(key, "a keyword")) in keywords:
                    raise TypeError(f"got multiple values for keyword argument {key!r}")
                keywords[key] = value
        return keywords

    return run


def _compile_parts(node: ast.Call, scope: Scope) -> Callable[[Frame], _CallParts]:
    function, arguments = compile_expression(node.func, scope), compile_items(node.args, scope)
    keywords, line = node.keywords and compile_keywords(node.keywords, scope), node.lineno

    def run(frame: Frame) -> _CallParts:
        parts = function(frame), tuple(arguments(frame)), keywords(frame) if keywords else {}
        frame.line = line
        return parts

    if not (keywords and len(node.args) == 1 and isinstance(starred := node.args[0], ast.Starred)):
        return run
    iterable = compile_expression(starred.value, scope)

    def run_and_unpack_last(frame: Frame) -> _CallParts:
        """In `f(*items, key=g())`, Python reads the items after it has called `g`."""
        callee, items, named = function(frame), iterable(frame), keywords(frame)
        frame.line = line
        return callee, tuple(iterate(items)), named

    return run_and_unpack_last


@compile_expression.register
def _call(node: ast.Call, scope: Scope) -> Evaluate:
    if node.args and isinstance(node.args[0], ast.GeneratorExp):
        return _call_on_a_generator(node, node.args[0], scope)
    parts = _compile_parts(node, scope)

    def run(frame: Frame) -> Any:
        function, arguments, keywords = parts(frame)
        if not arguments and (result := _read_the_frame(frame, function)) is not None:
            return result
        return apply(function, arguments, keywords)

    return run


def _read_the_frame(frame: Frame, function: Any) -> Any:
    """For a function that looks at its caller when it has no arguments. None for any other."""
    if function is globals:
        return frame.globals
    if function is super:
        if isinstance(frame.scope.node, COMPREHENSIONS):
            frame.path.refuse("super() in a comprehension depends on the version of Python")
        if not frame.scope.provides("__class__") or not frame.routine.signature.positional:
            raise RuntimeError("super(): no arguments")
        return super(frame.read("__class__"), frame.read(frame.routine.parameters[0]))
    if any(function is it for it in _READ_THE_FRAME):
        frame.path.refuse(f"{function.__name__}() would show the interpreter's own variables")
    return None


def _call_on_a_generator(node: ast.Call, first: ast.GeneratorExp, scope: Scope) -> Evaluate:
    callee, comprehension = compile_expression(node.func, scope), _compile_comprehension(first, scope)
    others, keywords = compile_items(node.args[1:], scope), compile_keywords(node.keywords, scope)

    def run(frame: Frame) -> Any:
        function, parts, arguments, named = (
            callee(frame),
            comprehension(frame),
            others(frame),
            keywords(frame),
        )
        frame.line = node.lineno
        return parts.pass_to(function, tuple(arguments), named)

    return run


def compile_loop_source(node: ast.expr, scope: Scope) -> Callable[[Frame], LoopSource]:
    """For what follows the `in` of a loop or a comprehension."""
    if isinstance(node, ast.Call) and node.args and not isinstance(node.args[0], ast.GeneratorExp):
        parts = _compile_parts(node, scope)
        return lambda frame: rounds.source_of_call(*parts(frame))
    evaluate = compile_expression(node, scope)
    return lambda frame: rounds.source_of_value(evaluate(frame))


def _compile_comprehension(node: Any, scope: Scope) -> Callable[[Frame], Comprehension]:
    inner = scope.children[node]
    if any(it.is_async for it in node.generators) or any(isinstance(it, ast.Await) for it in inner.nodes):
        return refusing("an asynchronous comprehension is not modelled")
    clauses = [
        Clause(
            it,
            compile_loop_source(it.iter, inner if place else scope),
            compile_target(it.target, inner),
            [compile_test(condition, inner) for condition in it.ifs],
        )
        for place, it in enumerate(node.generators)
    ]
    result = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
    if getattr(node, "value", result) is None:  # `{**it for …}`, from Python 3.15
        return refusing("unpacking in a comprehension is not modelled")
    element = compile_expression(result, inner)
    return lambda frame: Comprehension(node, clauses, element, frame)


@compile_expression.register
def _generator(node: ast.GeneratorExp, scope: Scope) -> Evaluate:
    comprehension = _compile_comprehension(node, scope)
    return lambda frame: comprehension(frame).generator


@compile_expression.register
def _collection(node: ast.ListComp | ast.SetComp | ast.DictComp, scope: Scope) -> Evaluate:
    comprehension, collector = _compile_comprehension(node, scope), _COLLECTORS[type(node)]

    def run(frame: Frame) -> Any:
        try:
            return comprehension(frame).pass_to(collector, (), {})
        except Carried as carried:
            error = carried.error
        raise error

    return run
