"""The mutation operators. Each is a slip that a person could make in one expression or statement."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any

_OTHER_OPERATOR: dict[type[ast.AST], type[ast.AST]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_OPPOSITES = {
    "min": "max",
    "any": "all",
    "floor": "ceil",
    "lower": "upper",
    "lstrip": "rstrip",
    "find": "rfind",
    "startswith": "endswith",
    "bisect_left": "bisect_right",
}
_OTHER_NAME = _OPPOSITES | {second: first for first, second in _OPPOSITES.items()}
_EMPTY = {"list": "[]", "dict": "{}", "set": "set()", "tuple": "()", "str": "''", "bytes": "b''", "int": "0"}
_DISPLAYS: dict[type[ast.AST], str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.JoinedStr: "str",
}

Replacement = tuple[
    ast.expr | ast.stmt, ast.expr | ast.stmt
]  # a node of the source, and what takes its place


def replacements_of(node: ast.AST, function: ast.AST | None) -> Iterator[Replacement]:
    """`function` is the innermost one around the node."""
    match node:
        case ast.If(test) | ast.IfExp(test) if not isinstance(test, ast.Constant):
            yield from ((test, ast.Constant(truth)) for truth in (False, True))
        case ast.comprehension(_, _, tests):
            yield from ((test, ast.Constant(True)) for test in tests)
        case ast.Return(ast.expr() as value) if function and not isinstance(value, ast.Constant):
            empty = ast.parse(_EMPTY.get(_type_returned(value, function), "None"), mode="eval").body
            yield value, empty
        case ast.expr():
            yield from ((node, new) for new in _other_expressions(node))
        case ast.stmt():
            yield from ((node, new) for new in _other_statements(node, is_in_function=bool(function)))


def _other_expressions(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Compare(_, operators):
            for place, operator in enumerate(operators):
                other = _OTHER_OPERATOR[type(operator)]()
                yield _copy_with(node, ops=[*operators[:place], other, *operators[place + 1 :]])
        case ast.BinOp(op=binary) | ast.BoolOp(op=binary) if type(binary) in _OTHER_OPERATOR:
            yield _copy_with(node, op=_OTHER_OPERATOR[type(binary)]())
        case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
            yield operand
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + step) for step in (1, -1))
        case ast.Constant(str(text)):
            yield ast.Constant("" if text else "?")
        case ast.Constant(bytes(data)):
            yield ast.Constant(b"" if data else b"?")
        case ast.Call(ast.Name(name)) if name in ("min", "max", "any", "all"):
            yield _copy_with(node, func=ast.Name(_OTHER_NAME[name]))
        case ast.Call(ast.Attribute(owner, name)) if name in _OTHER_NAME:
            yield _copy_with(node, func=ast.Attribute(owner, _OTHER_NAME[name]))
        case ast.Call(ast.Name("sorted"), [items]):
            yield ast.Call(ast.Name("list"), [items], [])
        case ast.Call(ast.Name("abs" | "reversed"), [value]) if not isinstance(value, ast.Starred):
            yield value
        case ast.Call(ast.Attribute(owner, "copy" | "strip"), []):
            yield owner


def _other_statements(node: ast.stmt, *, is_in_function: bool) -> Iterator[ast.stmt]:
    match node:
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.AugAssign(_, operator) if type(operator) in _OTHER_OPERATOR:
            yield _copy_with(node, op=_OTHER_OPERATOR[type(operator)]())
    match node:
        case (
            ast.Expr(ast.Call() | ast.Await())
            | ast.Assign([ast.Attribute() | ast.Subscript()])
            | ast.AugAssign()
            | ast.Delete()
            | ast.Raise()
        ) if is_in_function:
            yield ast.Pass()


def _type_returned(value: ast.expr, function: ast.AST) -> str:
    """A guess. Most claims notice `return None` at once, and only a strong one notices `return []`."""
    if annotation := getattr(function, "returns", None):
        return ast.unparse(annotation).partition("[")[0].lower()
    if isinstance(value, ast.Name):
        for node in ast.walk(function):
            match node:
                case ast.Assign([ast.Name(name)], assigned) | ast.AnnAssign(ast.Name(name), _, assigned):
                    if name == value.id and assigned:
                        return _type_of(assigned)
    return _type_of(value)


def _type_of(value: ast.expr) -> str:
    match value:
        case ast.Call(ast.Name(name)):
            return "list" if name == "sorted" else name
        case ast.Call(ast.Attribute(ast.Constant(constant), "join")) | ast.Constant(constant):
            return type(constant).__name__
    return _DISPLAYS.get(type(value), "")


def _copy_with(node: Any, **fields: Any) -> Any:
    changed = copy(node)
    vars(changed).update(fields)
    return changed
