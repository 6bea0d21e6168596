"""The transformer that makes a function count its steps.

    if x not in kept:                tick()
        kept = kept + [f(x)]         if is_not_in(x, kept):
                                         tick()
                                         kept = add(kept, [callee(f)(x)])

A statement, an item of a comprehension and a call of a lambda are a step each. Every expression is still
evaluated once, and in the same order.
"""

import ast
import copy
from collections.abc import Hashable
from typing import Any, cast

from lemmacheck.engine.growth.counting import operators
from lemmacheck.engine.growth.counting.calls import (
    FREE_METHODS,
    KEYED_METHODS,
    callee,
    free_method,
    keyed_method,
)
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.instrument import embed

_NODE_NAMES = "Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor MatMult"
_ARITHMETIC = dict(zip(_NODE_NAMES.split(), operators.ARITHMETIC, strict=True))
_COMPARISONS = {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}
_COMPARISON_HOOKS = {name: operators.BINARY[it] for name, it in _COMPARISONS.items()}
_COMPARISON_HOOKS |= {"In": operators.is_in, "NotIn": operators.is_not_in}
_FREE_CALLS = frozenset({"len", "range", "isinstance", "super"})
_SMALL = 2**30 - 1
_NOT_RUN = ("annotation", "returns", "pattern", "type_params")  # fields of nodes
_BLOCKS = ("body", "orelse", "finalbody")


def count_steps(statement: ast.stmt) -> ast.stmt:
    counting: ast.stmt = _CountSteps().generic_visit(statement)  # type: ignore[assignment]
    return counting


def count_steps_in_blocks(statement: ast.stmt) -> ast.stmt:
    """Only within `with measure():`."""
    for block in measured_blocks(statement):
        block.body = _CountSteps().add_ticks(block.body)
    return statement


def measured_blocks(tree: ast.AST) -> list[ast.With]:
    """The outermost `with measure():` statements."""
    if isinstance(tree, ast.With) and any(map(is_measure, tree.items)):
        return [tree]
    return [block for child in ast.iter_child_nodes(tree) for block in measured_blocks(child)]


def is_measure(item: ast.withitem) -> bool:
    match item.context_expr:
        case ast.Call(ast.Name("measure") | ast.Attribute(attr="measure"), [], []):
            return True
    return False


def _hook(hook: Hashable, *operands: ast.expr, at: ast.AST) -> ast.expr:
    """A call of one of our functions, with the position of the node `at`."""
    return ast.copy_location(ast.Call(embed(hook), list(operands), []), at)


def _tick(at: ast.AST) -> ast.expr:
    tick = ast.Call(embed(next), [embed(cast(Hashable, meter.ticks))], [])
    # On one line, so that a sample falls on the first line of a compound statement.
    tick.lineno = tick.end_lineno = at.lineno  # type: ignore[attr-defined]
    tick.col_offset = tick.end_col_offset = at.col_offset  # type: ignore[attr-defined]
    return tick


def _is_literal(node: ast.expr) -> bool:
    literal_parts = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
    return all(isinstance(part, literal_parts) for part in ast.walk(node))


def _type_of(name: ast.Name) -> ast.expr:
    return ast.Call(embed(type), [name], [])


def _unless_small_ints(node: ast.expr, operands: list[ast.expr], counted: ast.expr) -> ast.expr:
    """Spares a call in inner loops, where the operands are variables or numbers and can be read twice."""
    tests: list[ast.expr] = []
    for operand in operands:
        if isinstance(operand, ast.Name):
            tests.append(ast.Compare(_type_of(operand), [ast.Is()], [embed(int)]))
            tests.append(ast.Compare(ast.Constant(-_SMALL), [ast.Lt()] * 2, [operand, ast.Constant(_SMALL)]))
        elif not (isinstance(operand, ast.Constant) and type(operand.value) is int):
            return counted
    if not tests:
        return counted
    return ast.copy_location(ast.IfExp(ast.BoolOp(ast.And(), tests), node, counted), node)


def _as_key(node: ast.expr) -> ast.expr:
    """Charges for hashing it."""
    if isinstance(node, ast.Tuple):
        node.elts = list(map(_as_key, node.elts))
    if isinstance(node, ast.Tuple | ast.Slice | ast.Starred | ast.Constant) or _is_literal(node):
        return node
    if isinstance(node, ast.IfExp) and isinstance(node.body, ast.BinOp):  # from `_unless_small_ints`
        return node
    charged = _hook(operators.charge_key, node, at=node)
    if not isinstance(node, ast.Name):
        return charged
    is_quick = ast.Compare(_type_of(node), [ast.In()], [embed(operators.QUICK_KEYS)])
    return ast.copy_location(ast.IfExp(is_quick, node, charged), node)


class _CountSteps(ast.NodeTransformer):
    """Each method rewrites the children of its node first."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for field, value in ast.iter_fields(node):
            if field in _NOT_RUN:
                continue
            if field in _BLOCKS and isinstance(value, list):
                setattr(node, field, self.add_ticks(value))
            elif isinstance(value, list):
                value[:] = [self.visit(it) if isinstance(it, ast.AST) else it for it in value]
            elif isinstance(value, ast.AST):
                setattr(node, field, self.visit(value))
        return node

    def add_ticks(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        counted: list[ast.stmt] = []
        for statement in statements:
            is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not is_docstring or len(statements) == 1:
                counted.append(ast.copy_location(ast.Expr(tick := _tick(statement)), tick))
            visited = self.visit(statement)
            counted += visited if isinstance(visited, list) else [visited]
        return counted

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        node.body = ast.copy_location(ast.BoolOp(ast.And(), [_tick(node.body), node.body]), node.body)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _hook(operators.follow, node.iter, at=node.iter)
        node.ifs.insert(0, _tick(node.target))
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.iter = _hook(operators.follow, node.iter, at=node.iter)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.args = list(map(self.visit, node.args))
        node.keywords = list(map(self.visit, node.keywords))
        if isinstance(method := node.func, ast.Attribute):
            method.value = self.visit(method.value)  # `callee` follows its class
            is_free = method.attr in FREE_METHODS or (method.attr == "pop" and not node.args)
            hook = free_method if is_free else keyed_method if method.attr in KEYED_METHODS else callee
            node.func = _hook(hook, method, at=method)
        elif not (isinstance(node.func, ast.Name) and node.func.id in _FREE_CALLS):
            node.func = _hook(callee, self.visit(node.func), at=node.func)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """It may be a property. The class of `self` has been followed already."""
        self.generic_visit(node)
        if not (isinstance(node.value, ast.Name) and node.value.id == "self"):
            node.value = _hook(operators.follow, node.value, at=node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if _is_literal(node):
            return node
        self.generic_visit(node)
        name, operands = _ARITHMETIC[type(node.op).__name__], [node.left, node.right]
        counted = _hook(operators.BINARY[name], *operands, at=node)
        return counted if name in ("pow", "lshift") else _unless_small_ints(node, operands, counted)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if _is_literal(node):
            return node
        self.generic_visit(node)
        return node if isinstance(node.op, ast.Not) else _hook(operators.charge_result, node, at=node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        name, operands = type(node.ops[0]).__name__, [node.left, *node.comparators]
        if name not in _COMPARISON_HOOKS or len(operands) > 2:
            return node
        counted = _hook(_COMPARISON_HOOKS[name], *operands, at=node)
        return _unless_small_ints(node, operands, counted) if name in _COMPARISONS else counted

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        node.slice = _as_key(node.slice)
        is_one_item = not isinstance(node.slice, ast.Slice) and not isinstance(node.ctx, ast.Del)
        if is_one_item and isinstance(name := node.value, ast.Name):  # spares a call in inner loops
            is_cheap = ast.Compare(_type_of(name), [ast.In()], [embed(operators.INDEXED_IN_ONE_STEP)])
            container = ast.IfExp(is_cheap, name, _hook(operators.indexable, name, at=node))
            node.value = ast.copy_location(container, node)
        else:
            wrap = operators.indexable if is_one_item else operators.ChargedSubscript
            node.value = _hook(wrap, node.value, at=node)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        return _hook(operators.charge_result, node, at=node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _hook(operators.charge_unpacking, node.value, at=node)
        return node

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        self.generic_visit(node)
        if node.arg is None:
            node.value = _hook(operators.charge_unpacking, node.value, at=node)
        return node

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        self.generic_visit(node)
        node.elt = _as_key(node.elt)
        return node

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        self.generic_visit(node)
        node.key = _as_key(node.key)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        node.keys = [key and _as_key(key) for key in node.keys]
        node.values = [
            value if key else _hook(operators.charge_unpacking, value, at=value)
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if len(node.targets) == 1 and ast.Starred in map(type, getattr(node.targets[0], "elts", ())):
            node.value = _hook(operators.charge_unpacking, node.value, at=node.value)  # first, *rest = items
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        name, target = _ARITHMETIC[type(node.op).__name__], node.target
        if isinstance(target, ast.Name) and name == "add":
            node.value = _hook(
                operators.charge_addition, ast.Name(target.id, ast.Load()), node.value, at=node
            )
            return node
        # The parts of the target are evaluated once, into variables that no code can name.
        saved: list[ast.stmt] = []
        for field in ("value", "slice"):
            if not isinstance(part := getattr(target, field, None), ast.Name | ast.Constant | None):
                saved.append(ast.Assign([ast.Name(f".{field}", ast.Store())], part))
                setattr(target, field, ast.Name(f".{field}", ast.Load()))
        current = copy.copy(target)
        current.ctx = ast.Load()
        updated = ast.Assign([target], _hook(operators.IN_PLACE[name], current, node.value, at=node))
        return [ast.copy_location(statement, node) for statement in (*saved, updated)]
