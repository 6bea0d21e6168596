"""Expressions that build a value from parts: tuples, lists, sets, dicts and f-strings."""

import ast
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.proofs.interpreter import operations, tables
from lemmacheck.engine.proofs.interpreter.frames import Evaluate, Frame
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.expressions import compile_expression
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.registry import A_STARRED_ITEM, NO_MODEL, try_models

_CONVERSIONS: dict[int, Any] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


def compile_items(nodes: list[ast.expr], scope: Scope) -> Callable[[Frame], list[Any]]:
    """The items of a display or the arguments of a call, of which some may be starred."""
    stars = [isinstance(it, ast.Starred) for it in nodes]
    parts = [compile_expression(it.value if isinstance(it, ast.Starred) else it, scope) for it in nodes]
    if not any(stars):
        return lambda frame: [evaluate(frame) for evaluate in parts]

    def run(frame: Frame) -> list[Any]:
        values: list[Any] = []
        for evaluate, is_starred in zip(parts, stars, strict=True):
            value = evaluate(frame)
            if not is_starred:
                values.append(value)
            elif (joined := try_models(A_STARRED_ITEM, values, value)) is not NO_MODEL:
                values = joined
            else:
                values += list(operations.iterate(value))
        return values

    return run


@compile_expression.register
def _tuple(node: ast.Tuple, scope: Scope) -> Evaluate:
    if all(isinstance(it, ast.Constant) for it in node.elts):  # Python makes it once
        constant = ast.literal_eval(node)
        return lambda frame: constant
    items = compile_items(node.elts, scope)
    if any(isinstance(it, ast.Starred) for it in node.elts):  # the items may be of any number
        return lambda frame: operations.call(tuple, items(frame))
    return lambda frame: tuple(items(frame))


@compile_expression.register
def _list(node: ast.List, scope: Scope) -> Evaluate:
    items = compile_items(node.elts, scope)
    return lambda frame: heap.note_new(items(frame))


@compile_expression.register
def _set(node: ast.Set, scope: Scope) -> Evaluate:
    if (constant := _constant_set(node, scope.outermost)) is not None:
        loops = (it for it in ast.walk(scope.outermost.node) if isinstance(it, ast.For | ast.comprehension))
        if any(it.iter is node for it in loops):
            return lambda frame: constant
        if len(node.elts) > 2:  # Python adds fewer one by one
            return lambda frame: heap.note_new(set(constant))
    items = compile_items(node.elts, scope)
    return lambda frame: operations.call(set, items(frame))


def _constant_set(node: ast.Set, function: Scope) -> frozenset[Any] | None:
    """The frozenset that the function's code keeps for a set of constants.

    Its order depends on whether the code came from a .pyc, so an equal one will not do.
    """
    may_be_folded = ast.Constant | ast.Tuple | ast.Subscript | ast.UnaryOp | ast.BinOp
    parts = (it for item in node.elts for it in ast.walk(item) if isinstance(it, ast.expr))
    if not function.code or not all(isinstance(it, may_be_folded) for it in parts):
        return None
    test = ast.Expression(ast.Compare(ast.Name("_", ast.Load()), [ast.In()], [node]))
    folded = compile(ast.fix_missing_locations(test), "<generated>", "eval").co_consts
    wanted = [set(map(repr, it)) for it in folded if type(it) is frozenset]
    kept = (it for code in (function.code, *code_within(function.code)) for it in code.co_consts)
    return next((it for it in kept if type(it) is frozenset and set(map(repr, it)) in wanted), None)


@compile_expression.register
def _dict(node: ast.Dict, scope: Scope) -> Evaluate:
    keys = [compile_expression(it, scope) if it else None for it in node.keys]  # None for `**`
    values = [compile_expression(it, scope) for it in node.values]

    def run(frame: Frame) -> dict[Any, Any]:
        entries = []
        for key, value in zip(keys, values, strict=True):
            entries += [(key(frame), value(frame))] if key else tables.entries(value(frame))
        table: dict[Any, Any] = heap.note_new({})
        for entry in entries:
            tables.store(table, *entry)
        return table

    return run


@compile_expression.register
def _f_string(node: ast.JoinedStr, scope: Scope) -> Evaluate:
    parts = compile_items(node.values, scope)
    return lambda frame: operations.call(str.join, "", parts(frame))


@compile_expression.register
def _field_of_an_f_string(node: ast.FormattedValue, scope: Scope) -> Evaluate:
    evaluate, convert = compile_expression(node.value, scope), _CONVERSIONS.get(node.conversion)
    form = compile_expression(node.format_spec or ast.Constant(""), scope)

    def run(frame: Frame) -> Any:
        value = evaluate(frame)
        return operations.call(format, operations.call(convert, value) if convert else value, form(frame))

    return run
