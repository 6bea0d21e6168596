"""Finds the syntax tree of a function object.

A tree is used only if it compiles to the very code that would run, so a file that was edited after its import
is not trusted, and it does no harm to try any text that is at hand.
"""

import ast
import copy
import linecache
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from lemmacheck.engine.instrument.definitions import definitions_in, tree_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.tracebacks import is_ours

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_NAME_FIELDS = ("id", "attr", "arg", "name", "asname")


def node_of(function: FunctionType, code: CodeType) -> FunctionNode | None:
    """`code` is the function's own, from before it was hooked."""
    file = code.co_filename
    if file.startswith("<frozen "):  # as parts of the standard library are
        code = code.replace(co_filename=str(function.__globals__.get("__file__")))
    else:
        linecache.lazycache(file, function.__globals__)  # it may be in a zip file
    if (tree := tree_of(code) or _tree_in_a_string(function, code)) is None:
        return None
    nodes = [it for it in _nodes_with_mangled_names(*tree) if _has_name_and_line(it, code)]
    if len(nodes) > 1:
        nodes = _innermost_around(nodes, code)
    return nodes[0] if len(nodes) == 1 else None  # type: ignore[return-value]


def _tree_in_a_string(function: FunctionType, code: CodeType) -> tuple[ast.stmt, str] | None:
    """For code that `exec`, `eval` or `python -c` made: its text is often still at hand."""
    mark = "lambda" if code.co_name == "<lambda>" else f"def {code.co_name}"
    for text in dict.fromkeys(it for it in _strings_at_hand(function) if type(it) is str and mark in it):
        for source in dict.fromkeys([text, textwrap.dedent(text)]):
            file = f"<text {hash(source)}>"
            linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
            if tree := tree_of(code.replace(co_filename=file)):
                return tree
    return None


def _strings_at_hand(function: FunctionType) -> Iterator[Any]:
    """In the function's module, and in the variables and the literals of the user's code that is running."""
    yield from (*sys.orig_argv, *function.__globals__.values())
    if function.__globals__.get("__name__") == "__main__":
        yield from _typed_input()
    namespaces = [
        frame.f_locals for frame, _ in traceback.walk_stack(None) if not is_ours(frame.f_code.co_filename)
    ]
    position: Any = current.path.position
    while position:
        if not position.routine.is_engine:
            namespaces += [position.variables, position.globals]
        position = position.caller
    for namespace in namespaces:
        yield from list(namespace.values())
        if type(file := namespace.get("__file__")) is str:
            for definition in definitions_in(file):
                yield from (it.value for it in ast.walk(definition.node) if isinstance(it, ast.Constant))


def _typed_input() -> Iterator[str]:
    """Each statement that was typed at Python's prompt. From 3.13 on, `linecache` has them."""
    if readline := sys.modules.get("readline"):
        lines = map(readline.get_history_item, range(1, readline.get_current_history_length() + 1))
        yield from re.split(r"\n(?=\S)", "\n".join(filter(None, lines)))


def _has_name_and_line(node: ast.AST, code: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return code.co_name == "<lambda>" and node.lineno == code.co_firstlineno
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        first_line = min(it.lineno for it in (node, *node.decorator_list))
        return node.name.endswith(code.co_name) and first_line == code.co_firstlineno
    return False


def _innermost_around(lambdas: list[Any], code: CodeType) -> list[Any]:
    """Of several lambdas on one line, the innermost whose body spans all of the code."""
    spans: list[Any] = [
        ((line, start), (last_line, end))
        for line, last_line, start, end in code.co_positions()
        if start is not None and (start, end) != (0, 0)
    ]

    def spans_the_code(node: Any) -> bool:
        return all(
            (node.lineno, node.col_offset) <= start and end <= (node.end_lineno, node.end_col_offset)
            for start, end in spans
        )

    if not spans:
        return []
    around = [it for it in lambdas if spans_the_code(it.body)] or list(filter(spans_the_code, lambdas))
    return sorted(around, key=lambda it: it.col_offset)[-1:]


def _is_private(name: object) -> bool:
    return isinstance(name, str) and name.startswith("__") and not name.endswith("__")


def _nodes_with_mangled_names(statement: ast.stmt, class_name: str) -> list[ast.AST]:
    """Inside the class C, Python reads `__x` as `_C__x`."""
    nodes = list(ast.walk(statement))
    has_a_class = class_name or ast.ClassDef in map(type, nodes)
    if not has_a_class or not any(_is_private(vars(node).get(it)) for node in nodes for it in _NAME_FIELDS):
        return nodes
    _mangle(statement := copy.deepcopy(statement), class_name)
    return list(ast.walk(statement))


def _mangle(node: ast.AST, class_name: str) -> None:
    def mangled(name: Any) -> Any:
        return f"_{class_name.lstrip('_')}{name}" if _is_private(name) and class_name.strip("_") else name

    own_name = node.name if isinstance(node, ast.ClassDef) else ""
    if isinstance(node, ast.Global | ast.Nonlocal):
        node.names = list(map(mangled, node.names))
    elif not isinstance(node, ast.keyword):
        vars(node).update({it: mangled(vars(node)[it]) for it in _NAME_FIELDS if it in vars(node)})
    for child in ast.iter_child_nodes(node):
        _mangle(child, own_name if own_name and isinstance(child, ast.stmt) else class_name)
