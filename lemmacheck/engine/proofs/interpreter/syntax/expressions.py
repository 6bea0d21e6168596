"""Names, operators, conditions and the targets of assignments."""

import ast
import operator
from collections.abc import Callable
from functools import singledispatch
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.frames import Assign, Evaluate, Frame, Test
from lemmacheck.engine.proofs.interpreter.operations import binary, get_attribute, get_item, negate, truth_of
from lemmacheck.engine.proofs.interpreter.scopes import Scope, has_node
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic import merging
from lemmacheck.engine.proofs.symbolic.values import ATOMS, kind_of

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
}


@singledispatch
def compile_expression(node: ast.expr | None, scope: Scope) -> Evaluate:
    """None, as for the value of a bare `return`, evaluates to None."""
    if node is None:
        return lambda frame: None
    return refusing(f"{type(node).__name__} expressions are not modelled here")


def refusing(what: str) -> Evaluate:
    """Code that is not modelled is refused only if a path reaches it."""
    return lambda frame: frame.path.refuse(what)


def compile_test(node: ast.expr, scope: Scope) -> Test:
    """For an expression of which only the truth matters, so that operands of any types can be merged."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        operand = compile_test(node.operand, scope)
        return lambda frame: frame.path.smt.not_(operand(frame))
    if isinstance(node, ast.BoolOp):
        evaluate = _chain_operands(node, [_as_bool(compile_test(it, scope)) for it in node.values])
    else:
        evaluate = compile_expression(node, scope)
    return lambda frame: value if type(value := evaluate(frame)) is bool else truth_of(value)


def _as_bool(test: Test) -> Evaluate:
    return lambda frame: boolean(test(frame))


def compile_target(node: ast.expr, scope: Scope) -> Assign:
    if isinstance(node, ast.Name):
        name = node.id
        if name in scope.locals and not scope.is_class and not scope.provides(name):
            return lambda frame, value: frame.variables.__setitem__(name, value)
        return lambda frame, value: frame.write(name, value)
    if isinstance(node, ast.Attribute):
        owner, attribute = compile_expression(node.value, scope), node.attr
        return lambda frame, value: operations.set_attribute(owner(frame), attribute, value)
    if isinstance(node, ast.Subscript):
        container, key = compile_expression(node.value, scope), compile_expression(node.slice, scope)
        return lambda frame, value: operations.set_item(container(frame), key(frame), value)
    assert isinstance(node, ast.Tuple | ast.List)
    star = next((place for place, it in enumerate(node.elts) if isinstance(it, ast.Starred)), None)
    targets = [compile_target(it.value if isinstance(it, ast.Starred) else it, scope) for it in node.elts]

    def assign_each(frame: Frame, value: Any) -> None:
        if type(value) is not tuple or len(value) != len(targets) or star is not None:
            value = operations.unpack(value, len(targets), star)
        for assign, item in zip(targets, value):  # noqa: B905 (they are equally long, and `strict` is slow)
            assign(frame, item)

    return assign_each


@compile_expression.register
def _constant(node: ast.Constant, scope: Scope) -> Evaluate:
    value = node.value
    return lambda frame: value


@compile_expression.register
def _name(node: ast.Name, scope: Scope) -> Evaluate:
    name = node.id
    if scope.is_class:
        return lambda frame: frame.read(name)
    if scope.provides(name):
        return lambda frame: frame.read_cell(name)
    if name not in scope.locals:
        return lambda frame: frame.read_global(name)
    return lambda frame: frame.variables[name] if name in frame.variables else frame.raise_unbound(name)


@compile_expression.register
def _walrus(node: ast.NamedExpr, scope: Scope) -> Evaluate:
    evaluate, assign = compile_expression(node.value, scope), compile_target(node.target, scope)

    def run(frame: Frame) -> Any:
        assign(frame, value := evaluate(frame))
        return value

    return run


@compile_expression.register
def _attribute(node: ast.Attribute, scope: Scope) -> Evaluate:
    owner, name = compile_expression(node.value, scope), node.attr
    return lambda frame: get_attribute(owner(frame), name)


@compile_expression.register
def _subscript(node: ast.Subscript, scope: Scope) -> Evaluate:
    container, key = compile_expression(node.value, scope), compile_expression(node.slice, scope)
    return lambda frame: get_item(container(frame), key(frame))


@compile_expression.register
def _slice(node: ast.Slice, scope: Scope) -> Evaluate:
    start, stop, step = (compile_expression(it, scope) for it in (node.lower, node.upper, node.step))
    return lambda frame: slice(start(frame), stop(frame), step(frame))


def _operation(sign: ast.AST) -> Callable[[Any, Any], Any]:
    match sign:
        case ast.Is():
            return operations.is_identical
        case ast.IsNot():
            return lambda a, b: negate(operations.is_identical(a, b))
        case ast.In():
            return lambda a, b: operations.contains(b, a)
        case ast.NotIn():
            return lambda a, b: negate(operations.contains(b, a))
    name = OPERATORS[type(sign)]
    on_atoms = getattr(operator, name)
    return lambda a, b: on_atoms(a, b) if type(a) in ATOMS and type(b) in ATOMS else binary(name, a, b)


@compile_expression.register
def _binary(node: ast.BinOp, scope: Scope) -> Evaluate:
    left, right = compile_expression(node.left, scope), compile_expression(node.right, scope)
    operate = _operation(node.op)
    return lambda frame: operate(left(frame), right(frame))


@compile_expression.register
def _unary(node: ast.UnaryOp, scope: Scope) -> Evaluate:
    if isinstance(node.op, ast.Not):
        return _as_bool(compile_test(node, scope))
    operand, name = compile_expression(node.operand, scope), OPERATORS[type(node.op)]
    return lambda frame: operations.unary(name, operand(frame))


def _short_circuit(site: ast.expr, *, is_and: bool) -> Callable[[Frame, Any, Callable[[], Any]], Any]:
    """`first and rest()`, or `first or rest()`, with the two paths merged."""
    assigns = has_node([site], ast.NamedExpr)

    def run(frame: Frame, first: Any, rest: Callable[[], Any]) -> Any:
        truth = truth_of(first)
        if type(truth) is bool:
            return rest() if truth is is_and else first
        stopped = (not is_and) if kind_of(first) is bool else first
        goes_on = truth if is_and else frame.path.smt.not_(truth)
        return merging.run_if(site, goes_on, rest, lambda: stopped, frame if assigns else None)

    return run


def _chain_operands(node: ast.BoolOp, operands: list[Evaluate]) -> Evaluate:
    if len(operands) == 1:
        return operands[0]
    join = _short_circuit(node, is_and=isinstance(node.op, ast.And))
    first, rest = operands[0], _chain_operands(node, operands[1:])
    return lambda frame: join(frame, first(frame), lambda: rest(frame))


@compile_expression.register
def _and_or(node: ast.BoolOp, scope: Scope) -> Evaluate:
    return _chain_operands(node, [compile_expression(it, scope) for it in node.values])


@compile_expression.register
def _comparison(node: ast.Compare, scope: Scope) -> Evaluate:
    first, *operands = (compile_expression(it, scope) for it in (node.left, *node.comparators))
    comparisons, last = list(map(_operation, node.ops)), len(node.ops) - 1
    if not last:
        compare, second = comparisons[0], operands[0]
        return lambda frame: compare(first(frame), second(frame))
    join = _short_circuit(node, is_and=True)

    def chain(frame: Frame, left: Any, place: int) -> Any:
        result = comparisons[place](left, right := operands[place](frame))
        return result if place == last else join(frame, result, lambda: chain(frame, right, place + 1))

    return lambda frame: chain(frame, first(frame), 0)


@compile_expression.register
def _conditional(node: ast.IfExp, scope: Scope) -> Evaluate:
    test = compile_test(node.test, scope)
    then, otherwise = compile_expression(node.body, scope), compile_expression(node.orelse, scope)
    assigns = has_node([node.body, node.orelse], ast.NamedExpr)

    def run(frame: Frame) -> Any:
        if type(truth := test(frame)) is bool:
            return then(frame) if truth else otherwise(frame)
        changed = frame if assigns else None
        return merging.run_if(node, truth, lambda: then(frame), lambda: otherwise(frame), changed)

    return run
