"""Moves each `yield` and `await` out of a larger expression, so that no expression has to suspend.

`f(a, (yield b))` becomes `t1 = f; t2 = a; t3 = yield b; t1(t2, t3)`. What is evaluated only sometimes, as
after an `and`, moves into an `if` statement. One that is left where it is, as in a target, is refused when it
runs.
"""

import ast
import copy
from typing import Any

from lemmacheck.engine.proofs.interpreter.scopes import Scope, has_node

SUSPENSIONS = (ast.Yield, ast.YieldFrom, ast.Await)
_EVALUATE_ALL_PARTS = (
    *(ast.Attribute, ast.BinOp, ast.Call, ast.List, ast.NamedExpr, ast.Starred, ast.Subscript, ast.Tuple),
    *(ast.UnaryOp, ast.keyword, *SUSPENSIONS),
)


def suspends(*nodes: ast.AST) -> bool:
    return has_node(nodes, *SUSPENSIONS, ast.AsyncFor, ast.AsyncWith)


def lift(statement: ast.stmt, scope: Scope) -> list[ast.stmt]:
    """The statements to run in its place. Those inside it, as in the body of an `if`, are not lifted."""
    return _Lifter(scope).statement(statement) if suspends(statement) else [statement]


class _Lifter:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._before: list[ast.stmt] = []

    def statement(self, node: Any) -> list[ast.stmt]:
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            # Python reads the target first, and another generator may change it meanwhile.
            old = self._temporary(ast.copy_location(ast.Name(node.target.id, ast.Load()), node))
            update = ast.copy_location(ast.AugAssign(old, node.op, self._expression(node.value)), node)
            return [*self._before, update, ast.copy_location(ast.Assign([node.target], old), node)]
        node = copy.copy(node)
        for field in ("value", "test", "iter", "subject", "exc"):
            if not isinstance(node, ast.While | ast.AugAssign) and getattr(node, field, None):
                setattr(node, field, self._expression(getattr(node, field)))
        return [*self._before, node]

    def _temporary(self, node: ast.expr) -> ast.Name:
        """Assigns the expression to a new variable."""
        self._scope.locals.add(name := f"temporary {len(self._scope.locals)}")
        self._before.append(ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], node), node))
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def _expression(self, node: Any) -> Any:
        if not suspends(node):
            return node
        if isinstance(node, ast.BoolOp | ast.IfExp):
            return self._as_if_statement(node)
        if not isinstance(node, _EVALUATE_ALL_PARTS) and not (
            isinstance(node, ast.Compare) and len(node.ops) == 1
        ):
            return node
        node = copy.copy(node)
        for field, value in ast.iter_fields(node):
            if field != "target":
                parts = list(map(self._part, value)) if isinstance(value, list) else self._part(value)
                setattr(node, field, parts)
        return self._temporary(node) if isinstance(node, SUSPENSIONS) else node

    def _part(self, node: Any) -> Any:
        if isinstance(node, ast.Starred | ast.keyword):
            node = copy.copy(node)
            node.value = self._part(node.value)
            return node
        return self._temporary(self._expression(node)) if isinstance(node, ast.expr) else node

    def _as_if_statement(self, node: ast.BoolOp | ast.IfExp) -> ast.Name:
        result = self._temporary(
            self._expression(node.test if isinstance(node, ast.IfExp) else node.values[0])
        )

        def assign(value: ast.expr) -> list[ast.stmt]:
            return [ast.copy_location(ast.Assign([result], value), node)]

        if isinstance(node, ast.IfExp):
            then, otherwise = assign(node.body), assign(node.orelse)
        else:
            others = node.values[1:]
            rest = assign(ast.copy_location(ast.BoolOp(node.op, others), node) if others[1:] else others[0])
            then, otherwise = (rest, []) if isinstance(node.op, ast.And) else ([], rest)
        self._before.append(ast.copy_location(ast.If(result, then, otherwise), node))
        return result
