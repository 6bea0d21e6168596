"""Turns an expression into a closure that evaluates it in a frame."""

import ast
import itertools
import operator
from collections.abc import Callable
from functools import singledispatch
from typing import Any

from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.proofs.interpreter import comprehensions, functions, operations, tables
from lemmacheck.engine.proofs.interpreter.frames import Assign, Evaluate, Frame
from lemmacheck.engine.proofs.interpreter.scopes import COMPREHENSIONS, Scope, holds
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import A_STARRED_ITEM, NO_MODEL, try_models
from lemmacheck.engine.proofs.symbolic.values import ATOMS, concretise, kind_of

_FOLDED = (
    ast.Constant,
    ast.Tuple,
    ast.Subscript,
    ast.UnaryOp,
    ast.BinOp,
    ast.unaryop,
    ast.operator,
    ast.Load,
)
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
_CONVERSIONS: dict[int, Any] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_READ_THE_FRAME = (dir, eval, exec, locals, vars)

Test = Callable[[Frame], Formula]


@singledispatch
def compiled(node: ast.expr, scope: Scope) -> Evaluate:
    return refusing(f"{type(node).__name__} expressions are not modelled here")


def refusing(what: str) -> Evaluate:
    return lambda frame: frame.path.refuse(what)


@compiled.register
def _constant(node: ast.Constant, scope: Scope) -> Evaluate:
    value = node.value
    return lambda frame: value


@compiled.register
def _name(node: ast.Name, scope: Scope) -> Evaluate:
    name = node.id
    if scope.is_class:
        return lambda frame: frame.read(name)
    if scope.provides(name):
        return lambda frame: frame.read_cell(name)
    if name not in scope.locals:
        return lambda frame: frame.read_global(name)

    def local(frame: Frame) -> Any:
        try:
            return frame.variables[name]
        except KeyError:
            pass
        return frame.unbound(name)

    return local


@compiled.register
def _named(node: ast.NamedExpr, scope: Scope) -> Evaluate:
    evaluate, assign = compiled(node.value, scope), target(node.target, scope)

    def run(frame: Frame) -> Any:
        assign(frame, value := evaluate(frame))
        return value

    return run


@compiled.register
def _attribute(node: ast.Attribute, scope: Scope) -> Evaluate:
    owner, name, get = compiled(node.value, scope), node.attr, operations.get_attribute
    return lambda frame: get(owner(frame), name)


@compiled.register
def _subscript(node: ast.Subscript, scope: Scope) -> Evaluate:
    container, key, get = compiled(node.value, scope), compiled(node.slice, scope), operations.get_item
    return lambda frame: get(container(frame), key(frame))


@compiled.register
def _slice(node: ast.Slice, scope: Scope) -> Evaluate:
    start, stop, step = (
        compiled(it or ast.Constant(None), scope) for it in (node.lower, node.upper, node.step)
    )
    return lambda frame: slice(start(frame), stop(frame), step(frame))


def _operation(sign: ast.AST) -> Callable[[Any, Any], Any]:
    match sign:
        case ast.Is():
            return operations.is_identical
        case ast.IsNot():
            return lambda a, b: negated(operations.is_identical(a, b))
        case ast.In():
            return lambda a, b: operations.contains(b, a)
        case ast.NotIn():
            return lambda a, b: negated(operations.contains(b, a))
    name = OPERATORS[type(sign)]
    on_atoms, binary = getattr(operator, name), operations.binary
    return lambda a, b: on_atoms(a, b) if type(a) in ATOMS and type(b) in ATOMS else binary(name, a, b)


def negated(value: Any) -> Any:
    return boolean(current.path.smt.not_(operations.truth_of(value)))


@compiled.register
def _binary(node: ast.BinOp, scope: Scope) -> Evaluate:
    left, right, operate = compiled(node.left, scope), compiled(node.right, scope), _operation(node.op)
    return lambda frame: operate(left(frame), right(frame))


@compiled.register
def _unary(node: ast.UnaryOp, scope: Scope) -> Evaluate:
    if isinstance(node.op, ast.Not):
        is_true = test(node, scope)
        return lambda frame: boolean(is_true(frame))
    operand, name = compiled(node.operand, scope), OPERATORS[type(node.op)]
    return lambda frame: operations.unary(name, operand(frame))


def _short_circuit(site: ast.expr, scope: Scope, *, is_and: bool) -> Callable[[Frame, Any, Any], Any]:
    """`first and rest()`, or `first or rest()`."""
    assigns = holds([site], ast.NamedExpr)

    def run(frame: Frame, first: Any, rest: Callable[[], Any]) -> Any:
        truth = operations.truth_of(first)
        if type(truth) is bool:
            return rest() if truth is is_and else first
        stopped = (not is_and) if kind_of(first) is bool else first
        goes_on = truth if is_and else frame.path.smt.not_(truth)
        return merging.either(site, goes_on, rest, lambda: stopped, frame if assigns else None)

    return run


def _joined(node: ast.BoolOp, scope: Scope, operands: list[Evaluate]) -> Evaluate:
    join = _short_circuit(node, scope, is_and=isinstance(node.op, ast.And))

    def joined(first: Evaluate, rest: Evaluate) -> Evaluate:
        return lambda frame: join(frame, first(frame), lambda: rest(frame))

    result = operands[-1]
    for operand in reversed(operands[:-1]):
        result = joined(operand, result)
    return result


@compiled.register
def _and_or(node: ast.BoolOp, scope: Scope) -> Evaluate:
    return _joined(node, scope, [compiled(it, scope) for it in node.values])


def test(node: ast.expr, scope: Scope) -> Test:
    """For an expression of which only the truth matters, so that operands of any types can be merged."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        operand = test(node.operand, scope)
        return lambda frame: frame.path.smt.not_(operand(frame))
    if isinstance(node, ast.BoolOp):
        evaluate = _joined(node, scope, [_as_bool(test(it, scope)) for it in node.values])
    else:
        evaluate = compiled(node, scope)
    truth_of = operations.truth_of
    return lambda frame: value if type(value := evaluate(frame)) is bool else truth_of(value)


def _as_bool(is_true: Test) -> Evaluate:
    return lambda frame: boolean(is_true(frame))


@compiled.register
def _comparison(node: ast.Compare, scope: Scope) -> Evaluate:
    first, operands = compiled(node.left, scope), [compiled(it, scope) for it in node.comparators]
    comparisons, last = list(map(_operation, node.ops)), len(node.ops) - 1
    if not last:
        compare, second = comparisons[0], operands[0]
        return lambda frame: compare(first(frame), second(frame))
    join = _short_circuit(node, scope, is_and=True)

    def chain(frame: Frame, left: Any, place: int) -> Any:
        result = comparisons[place](left, right := operands[place](frame))
        return result if place == last else join(frame, result, lambda: chain(frame, right, place + 1))

    return lambda frame: chain(frame, first(frame), 0)


@compiled.register
def _conditional(node: ast.IfExp, scope: Scope) -> Evaluate:
    is_true, then, otherwise = (
        test(node.test, scope),
        compiled(node.body, scope),
        compiled(node.orelse, scope),
    )
    assigns = holds([node.body, node.orelse], ast.NamedExpr)

    def run(frame: Frame) -> Any:
        if type(truth := is_true(frame)) is bool:
            return then(frame) if truth else otherwise(frame)
        changed = frame if assigns else None
        return merging.either(node, truth, lambda: then(frame), lambda: otherwise(frame), changed)

    return run


def items(nodes: list[ast.expr], scope: Scope) -> Callable[[Frame], list[Any]]:
    """Of a display or a call, where some may be starred."""
    parts = [(compiled(it.value if isinstance(it, ast.Starred) else it, scope), type(it)) for it in nodes]
    if all(kind is not ast.Starred for _, kind in parts):
        plain = [evaluate for evaluate, _ in parts]
        return lambda frame: [evaluate(frame) for evaluate in plain]

    def run(frame: Frame) -> list[Any]:
        values: list[Any] = []
        for evaluate, kind in parts:
            value = evaluate(frame)
            if kind is not ast.Starred:
                values.append(value)
            elif (joined := try_models(A_STARRED_ITEM, values, value)) is not NO_MODEL:
                values = joined
            else:
                values += list(operations.iterate(value))
        return values

    return run


@compiled.register
def _tuple(node: ast.Tuple, scope: Scope) -> Evaluate:
    if all(isinstance(it, ast.Constant) for it in node.elts):  # Python makes it once
        return _constant(ast.Constant(tuple(it.value for it in node.elts)), scope)  # type: ignore
    values = items(node.elts, scope)
    if any(isinstance(it, ast.Starred) for it in node.elts):
        return lambda frame: operations.call(tuple, values(frame))
    return lambda frame: tuple(values(frame))


@compiled.register
def _list(node: ast.List, scope: Scope) -> Evaluate:
    values = items(node.elts, scope)
    return lambda frame: heap.note_new(values(frame))


@compiled.register
def _set(node: ast.Set, scope: Scope) -> Evaluate:
    if (constant := _constant_set(node, scope.outermost)) is not None:
        loops = (it for it in ast.walk(scope.outermost.node) if isinstance(it, ast.For | ast.comprehension))
        if any(it.iter is node for it in loops):
            return lambda frame: constant
        if len(node.elts) > 2:  # Python adds fewer one by one
            return lambda frame: heap.note_new(set(constant))
    values = items(node.elts, scope)
    return lambda frame: operations.call(set, values(frame))


def _constant_set(node: ast.Set, function: Scope) -> frozenset[Any] | None:
    """The frozenset that the function's code keeps for a set of constants.

    Its order depends on whether the code came from a .pyc, so an equal one will not do.
    """
    if not function.code or not all(isinstance(it, _FOLDED) for part in node.elts for it in ast.walk(part)):
        return None
    test = ast.Expression(ast.Compare(ast.Name("_", ast.Load()), [ast.In()], [node]))
    folded = compile(ast.fix_missing_locations(test), "<generated>", "eval").co_consts
    wanted = [set(map(repr, it)) for it in folded if type(it) is frozenset]
    kept = (it for code in (function.code, *code_within(function.code)) for it in code.co_consts)
    return next((it for it in kept if type(it) is frozenset and set(map(repr, it)) in wanted), None)


@compiled.register
def _dict(node: ast.Dict, scope: Scope) -> Evaluate:
    pairs = [
        (key and compiled(key, scope), compiled(it, scope))
        for key, it in zip(node.keys, node.values, strict=True)
    ]

    def run(frame: Frame) -> dict[Any, Any]:
        table: dict[Any, Any] = heap.note_new({})
        for key, value in pairs:
            for entry in [(key(frame), value(frame))] if key else _entries(value(frame)):
                tables.store(table, *entry)
        return table

    return run


def _entries(mapping: Any) -> list[tuple[Any, Any]]:
    if not hasattr(kind_of(mapping), "keys"):
        raise TypeError(f"{kind_of(mapping).__name__!r} object is not a mapping")
    return tables.entries(mapping)


@compiled.register
def _text(node: ast.JoinedStr, scope: Scope) -> Evaluate:
    parts = items(node.values, scope)
    return lambda frame: operations.call(str.join, "", parts(frame))


@compiled.register
def _formatted(node: ast.FormattedValue, scope: Scope) -> Evaluate:
    evaluate, form = compiled(node.value, scope), compiled(node.format_spec or ast.Constant(""), scope)
    convert = _CONVERSIONS.get(node.conversion)

    def run(frame: Frame) -> Any:
        value = evaluate(frame)
        return operations.call(format, operations.call(convert, value) if convert else value, form(frame))

    return run


@compiled.register
def _lambda(node: ast.Lambda, scope: Scope) -> Evaluate:
    return functions.maker(node, scope)


for _kind in COMPREHENSIONS:
    compiled.register(_kind, lambda node, scope: comprehensions.compiled(node, scope))


def keywords(nodes: list[ast.keyword], scope: Scope) -> Callable[[Frame], dict[str, Any]]:
    parts = [(it.arg, compiled(it.value, scope)) for it in nodes]

    def run(frame: Frame) -> dict[str, Any]:
        named: dict[str, Any] = {}
        for name, evaluate in parts:
            for key, value in [(name, evaluate(frame))] if name else _entries(evaluate(frame)):
                if (key := concretise(key, "a keyword")) in named:
                    raise TypeError(f"got multiple values for keyword argument {key!r}")
                named[key] = value
        return named

    return run


@compiled.register
def _call(node: ast.Call, scope: Scope) -> Evaluate:
    callee, arguments, line = compiled(node.func, scope), items(node.args, scope), node.lineno
    named, apply = keywords(node.keywords, scope) if node.keywords else None, operations.apply
    takes_a_generator = bool(node.args) and isinstance(node.args[0], ast.GeneratorExp)

    def run(frame: Frame) -> Any:
        function, given = callee(frame), tuple(arguments(frame))
        by_name = named(frame) if named else {}
        frame.line = line
        if not given and (result := _from_the_frame(frame, function)) is not None:
            return result
        if takes_a_generator:
            return comprehensions.handed_over(given[0], function, given, by_name)
        return apply(function, given, by_name)

    return run


def _from_the_frame(frame: Frame, function: Any) -> Any:
    """A call with no arguments that looks at its caller."""
    if function is globals:
        return frame.globals
    if function is super:
        while frame.scope.parent and isinstance(frame.scope.node, COMPREHENSIONS):
            frame.path.refuse("super() in a comprehension depends on the version of Python")
        if not frame.scope.provides("__class__") or not frame.routine.signature.positional:
            raise RuntimeError("super(): no arguments")
        return super(frame.read("__class__"), frame.read(frame.routine.parameters[0]))
    if any(function is it for it in _READ_THE_FRAME):
        frame.path.refuse(f"{function.__name__}() would show the interpreter's own variables")
    return None


def target(node: ast.expr, scope: Scope) -> Assign:
    """What assigns a value to it."""
    if isinstance(node, ast.Name):
        name = node.id
        if name in scope.locals and not scope.is_class and not scope.provides(name):
            return lambda frame, value: frame.variables.__setitem__(name, value)
        return lambda frame, value: frame.write(name, value)
    if isinstance(node, ast.Attribute):
        owner, attribute = compiled(node.value, scope), node.attr
        return lambda frame, value: operations.set_attribute(owner(frame), attribute, value)
    if isinstance(node, ast.Subscript):
        container, key = compiled(node.value, scope), compiled(node.slice, scope)
        return lambda frame, value: operations.set_item(container(frame), key(frame), value)
    assert isinstance(node, ast.Tuple | ast.List)
    star = next((place for place, it in enumerate(node.elts) if isinstance(it, ast.Starred)), None)
    targets = [target(it.value if isinstance(it, ast.Starred) else it, scope) for it in node.elts]

    def unpack(frame: Frame, value: Any) -> None:
        if type(value) is not tuple or len(value) != len(targets) or star is not None:
            value = unpacked(value, len(targets), star)
        for assign, item in zip(targets, value):  # noqa: B905 (they are equally long, and `strict` is slow)
            assign(frame, item)

    return unpack


def unpacked(value: Any, count: int, star: int | None) -> list[Any]:
    values = list(itertools.islice(operations.iterate(value), count + 1 if star is None else None))
    if star is None and len(values) > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    if len(values) < (least := count - (star is not None)):
        expected = least if star is None else f"at least {least}"
        raise ValueError(f"not enough values to unpack (expected {expected}, got {len(values)})")
    if star is not None:
        end = len(values) - (count - star - 1)
        values[star:end] = [heap.note_new(values[star:end])]
    return values
