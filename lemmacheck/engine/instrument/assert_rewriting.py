"""Rewrites `assert`, so that a report shows the values of one that fails.

The user's functions are compiled again so that each `assert` keeps its operands in local variables, which the
traceback then holds. Nothing is evaluated twice, and a function whose source has changed is left as it is.
The same pass guards against an `assert` that cannot fail, such as one of a generator.
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterable
from types import BuiltinMethodType, CoroutineType, GeneratorType, ModuleType
from typing import Any

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.display import numpy_types
from lemmacheck.engine.instrument.definitions import definitions_in
from lemmacheck.engine.instrument.embedding import embed
from lemmacheck.engine.instrument.patches import Patch
from lemmacheck.engine.tracebacks import is_ours

_ALWAYS_TRUE = (GeneratorType, CoroutineType, BuiltinMethodType, map, filter, zip)
_ASSERTS = re.compile(r"assert|\.(all|any)\(")
_MARK = "@"  # no name of the user's can begin with it


def rewrite_asserts(functions: Iterable[Callable[..., Any]], *, guarded: bool) -> None:
    """In these functions and the others of their files. A `guarded` assert must be able to fail."""
    codes = (getattr(function, "__code__", None) for function in map(inspect.unwrap, functions))
    patch = Patch()
    for file in {code.co_filename for code in codes if code and not is_ours(code.co_filename)}:
        for definition in definitions_in(file):
            has_run = isinstance(definition.node, ast.Assert)  # it stands in the module itself
            if not has_run and not definition.permanent and _ASSERTS.search(definition.text):
                patch.add(definition.rewrite_permanently(_AssertRewriter(guarded).visit))
    patch.apply()


def _refuse_if_always_true(value: Any, line: int) -> Any:
    """Refuses what an `assert` or numpy's `all` would find true whatever the code does."""
    kind = type(value)
    hides_a_false = kind in (list, tuple) and any(
        isinstance(item, (bool, *numpy_types("bool_"))) and not item for item in value
    )
    if kind in _ALWAYS_TRUE or hides_a_false:
        raise_misuse(f"line {line} asserts a {kind.__name__}, which is true whatever it holds; use all(…)")
    return value


def failed_assert_operands(error: AssertionError) -> dict[str, Any]:
    """What the parts of the failed `assert` came to, by their source text."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    kept = last.tb_frame.f_locals.items() if last else ()
    # pytest marks its own names alike.
    ours = [(name, value) for name, value in kept if name.startswith(_MARK) and not name.startswith("@py_")]
    # A module is only the first half of a name, as in `math.isclose(a, b)`.
    return {name[1:]: value for name, value in ours if value is not ... and type(value) is not ModuleType}


class _AssertRewriter(ast.NodeTransformer):
    def __init__(self, guarded: bool) -> None:
        self._guarded = guarded
        self._names: list[str] = []

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(
                ast.Attribute(ast.Name("np" | "numpy"), "all" | "any"), [ast.GeneratorExp() as lazy]
            ):
                node.args = [self._guard(lazy)]
        return node

    def _guard(self, value: ast.expr) -> ast.expr:
        if not self._guarded or isinstance(value, ast.Compare | ast.UnaryOp | ast.Constant):
            return value
        return ast.copy_location(
            ast.Call(embed(_refuse_if_always_true), [value, ast.Constant(value.lineno)], []), value
        )

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        self.generic_visit(node)
        self._names = []
        self._keep_within(node.test)
        node.test = self._guard(node.test)
        if not self._names:
            return [node]
        # Afterwards the values are let go, so that they live no longer than they would have.
        forget = ast.Assign([ast.Name(name, ast.Store()) for name in self._names], ast.Constant(...))
        return [node, ast.copy_location(forget, node)]

    def _keep_within(self, test: ast.expr) -> None:
        match test:
            case ast.Compare():
                test.left, *test.comparators = map(self._keep, [test.left, *test.comparators])
            case ast.Call():
                if isinstance(test.func, ast.Attribute):
                    test.func.value = self._keep(test.func.value)
                test.args = [it if isinstance(it, ast.Constant) else self._keep(it) for it in test.args]
            case ast.UnaryOp(op=ast.Not()):
                self._keep_within(test.operand)
            case ast.BoolOp():
                for part in test.values:
                    self._keep_within(part)

    def _keep(self, operand: ast.expr) -> ast.expr:
        if isinstance(operand, ast.Starred | ast.GeneratorExp | ast.Lambda):
            return operand
        name = _MARK + ast.unparse(operand)
        while name in self._names:
            name += " "
        self._names.append(name)
        return ast.copy_location(ast.NamedExpr(ast.Name(name, ast.Store()), operand), operand)
