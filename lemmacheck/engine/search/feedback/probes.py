"""The transformer that makes a function count its blocks, and show its comparisons.

    if low < f(x):          if low < comparison.right(f(x), low):
        return 1                hits[7] += 1
                                return 1
                            else:
                                hits[8] += 1

Every operation stays where it was, and a probe only hands its argument back. So the function computes,
raises and warns as it did.
"""

import ast
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.instrument import embed
from lemmacheck.engine.search.feedback.comparisons import ComparisonProbe, ConstantProbe, Relation
from lemmacheck.engine.state import active

_RELATIONS: dict[type, Relation] = {
    ast.Eq: "equal",
    ast.NotEq: "equal",
    ast.Lt: "less",
    ast.GtE: "less",
    ast.Gt: "more",
    ast.LtE: "more",
    ast.In: "member",
    ast.NotIn: "member",
}
_REGEX_METHODS = {"match", "fullmatch", "search", "findall", "finditer", "sub", "subn", "split", "compile"}
_SEARCH_METHODS = {"startswith", "endswith", "find", "rfind", "index", "count", "replace", "partition"}
_LOOKUP_METHODS = {"get", "pop", *_SEARCH_METHODS}
_LOOPS = ast.For | ast.AsyncFor | ast.While
_MAY_LEAVE_EARLY = _LOOPS | ast.If | ast.Match | ast.Try | ast.TryStar | ast.With | ast.AsyncWith
_LONGEST_LITERAL = 64


_block_numbers = itertools.count()  # no two blocks of the process share a number


def _hit(block: int) -> None:
    active.block_hits[block] += 1


@dataclass
class Probes:
    """Those of one definition."""

    lines: dict[int, list[int]] = field(default_factory=dict)  # of the statements of each block
    branches: list[tuple[int, int, int]] = field(default_factory=list)  # line, true block, false block
    functions: dict[int, list[int]] = field(default_factory=dict)  # the blocks of each, by its first block
    comparisons: list[ComparisonProbe] = field(default_factory=list)
    literals: list[Any] = field(default_factory=list)


class AddProbes(ast.NodeTransformer):
    def __init__(self) -> None:
        self.probes = Probes()
        self._blocks: list[int] = []  # of the function that is being visited
        self._constants = ConstantProbe()
        self.probes.comparisons.append(self._constants)

    def _new_block(self) -> int:
        self.probes.lines[block := next(_block_numbers)] = []
        self._blocks.append(block)
        return block

    @contextmanager
    def _new_function(self) -> Iterator[None]:
        outer, self._blocks = self._blocks, []
        yield
        self.probes.functions[self._blocks[0]], self._blocks = self._blocks, outer

    def _count_block(self, statements: list[ast.stmt], place: ast.AST) -> tuple[list[ast.stmt], int]:
        """The statements with a counter first, and after each that may leave early. And the first block."""
        first = block = self._new_block()
        counted = [_counter(block, statements[0] if statements else place)]
        for previous, statement in itertools.pairwise([None, *statements]):
            assert statement
            if isinstance(previous, _MAY_LEAVE_EARLY):
                counted.append(_counter(block := self._new_block(), statement))
            self.probes.lines[block].append(statement.lineno)
            counted.append(self.visit(statement))
        return counted, first

    def _count_value(
        self, value: ast.expr, visit: Callable[[ast.expr], ast.expr] | None = None
    ) -> tuple[ast.expr, int]:
        block = self._new_block()
        probe = ast.Call(embed(_hit), [ast.Constant(block)], [])
        return ast.copy_location(ast.BoolOp(ast.Or(), [probe, (visit or self.visit)(value)]), value), block

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Any list of statements is a block. Annotations and patterns are not for running."""
        for name, child in ast.iter_fields(node):
            if name in ("annotation", "returns", "type_params", "msg"):
                continue
            if name == "pattern":
                self.probes.literals += [it.value for it in ast.walk(child) if isinstance(it, ast.Constant)]
            elif isinstance(child, ast.AST):
                setattr(node, name, self.visit(child))
            elif isinstance(child, list) and child and isinstance(child[0], ast.stmt):
                setattr(node, name, self._count_block(child, node)[0])
            elif isinstance(child, list):
                child[:] = [self.visit(it) if isinstance(it, ast.AST) else it for it in child]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        docstring = node.body[:1] if ast.get_docstring(node, clean=False) is not None else []
        with self._new_function():
            node.body = docstring + self._count_block(node.body[len(docstring) :], node.body[0])[0]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = [self.visit(it) if isinstance(it, ast.FunctionDef) else it for it in node.body]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        with self._new_function():
            node.body = self._count_value(node.body)[0]
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        node.test = self._condition(node.test)
        node.body, if_true = self._count_block(node.body, node)
        node.orelse, if_false = self._count_block(node.orelse, node.test)
        self.probes.branches.append((node.lineno, if_true, if_false))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        node.test = self._condition(node.test)
        node.body, if_true = self._count_value(node.body)
        node.orelse, if_false = self._count_value(node.orelse)
        self.probes.branches.append((node.lineno, if_true, if_false))
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        first, *others = node.values
        node.values = [
            self._condition(first),
            *(self._count_value(it, self._condition)[0] for it in others),
        ]
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        node.operand = (
            self._condition(node.operand) if isinstance(node.op, ast.Not) else self.visit(node.operand)
        )
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter = self.visit(node.iter)
        always = self._count_value(ast.copy_location(ast.Constant(True), node.target))[0]
        node.ifs = [*map(self._condition, node.ifs), always]
        return node

    def _condition(self, test: ast.expr) -> ast.expr:
        """A number or a container that is tested for truth is compared with 0."""
        is_a_value = isinstance(test, ast.BinOp | ast.Name | ast.Attribute | ast.Subscript)
        return self._against_zero(test) if is_a_value else self.visit(test)

    def _against_zero(self, value: ast.expr) -> ast.expr:
        return _through(self._new_comparison("truth").left, self.visit(value), ast.Constant(0))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """A divisor that is computed is compared with 0."""
        node.left = self.visit(node.left)
        divides = isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod)
        if divides and isinstance(node.right, ast.BinOp) and not _is_constant(node.right):
            node.right = self._against_zero(node.right)
        else:
            node.right = self.visit(node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        written = [node.left, *node.comparators]
        copies = [_copy_if_simple(operand) for operand in written]
        operands = list(map(self.visit, written))
        for at, operator in enumerate(node.ops):
            if type(operator) not in _RELATIONS:
                continue
            comparison = self._new_comparison(_RELATIONS[type(operator)])
            if left := copies[at]:
                operands[at + 1] = _through(comparison.right, operands[at + 1], left)
            elif at == 0 and (right := copies[1]):  # later in a chain, it may never be evaluated
                operands[0] = _through(comparison.left, operands[0], right)
            else:
                operands[at] = _through(comparison.keep, operands[at])
                operands[at + 1] = _through(comparison.against, operands[at + 1])
        node.left, *node.comparators = operands
        return node

    def _new_comparison(self, relation: Relation) -> ComparisonProbe:
        self.probes.comparisons.append(comparison := ComparisonProbe(relation))
        return comparison

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Methods such as `get`, `find` and `match` compare inside compiled code."""
        self.generic_visit(node)
        match node:
            case ast.Call(args=[ast.Starred(), *_]):
                pass
            case ast.Call(ast.Attribute(receiver, method) as function, [first, *_]):
                if isinstance(receiver, ast.Name) and receiver.id == "re" and method in _REGEX_METHODS:
                    node.args[0] = _through(self._constants.pattern, first)
                elif method in _REGEX_METHODS:
                    function.value = _through(self._constants.constant, receiver)
                elif method in _LOOKUP_METHODS:
                    lookup = self._new_comparison("member")
                    function.value = _through(lookup.container, receiver)
                    node.args[0] = _through(lookup.sought, first)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        """A name in capitals is a constant, by convention."""
        is_constant = isinstance(node.ctx, ast.Load) and node.id.isupper()
        return _through(self._constants.constant, node) if is_constant else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.value = self.visit(node.value)
        is_constant = isinstance(node.ctx, ast.Load) and node.attr.isupper()
        return _through(self._constants.constant, node) if is_constant else node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, str | bytes) or len(node.value) <= _LONGEST_LITERAL:
            self.probes.literals.append(node.value)
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        """The words of a message are no use as input."""
        return node


def _counter(block: int, place: Any) -> ast.stmt:
    target = ast.Subscript(embed(active.block_hits), ast.Constant(block), ast.Store())
    line = {"lineno": place.lineno, "end_lineno": place.lineno, "col_offset": 0, "end_col_offset": 0}
    return ast.AugAssign(target, ast.Add(), ast.Constant(1), **line)


def _through(probe: Any, value: ast.expr, *others: ast.expr) -> ast.expr:
    """`probe(value, *others)`, which gives the value back."""
    return ast.copy_location(ast.Call(embed(probe), [value, *others], []), value)


def _copy_if_simple(operand: ast.expr) -> ast.expr | None:
    """A name or a literal can be read twice."""
    if isinstance(operand, ast.Name):
        return ast.Name(operand.id, ast.Load())
    return ast.Constant(operand.value) if isinstance(operand, ast.Constant) else None


def _is_constant(value: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(value))
