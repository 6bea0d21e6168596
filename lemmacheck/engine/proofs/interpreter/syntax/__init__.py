"""Compiles a function's syntax tree to closures that run it in a frame.

`compile_expression` and `compile_statement` dispatch on the type of the node, and each module registers the
nodes that it knows. A node that none knows is compiled to a closure that refuses.

    expressions   names, operators, conditions and the targets of assignments
    displays      tuples, lists, sets, dicts and f-strings
    calling       calls and comprehensions
    statements    blocks, assignments, `if`, `raise` and `import`
    patterns      `match`
    loops         `while` and `for`
    definitions   `def`, `lambda` and `class`
    suspending    the statements that hold a `yield` or an `await`, once `lifting` has isolated those
    handlers      `try` and `with`
"""

import ast
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax import definitions, handlers, loops, patterns  # noqa: F401
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_block
from lemmacheck.engine.proofs.interpreter.syntax.suspending import compile_resumable_block


def compile_body(function: Scope, *, suspends: bool) -> Callable[[Frame], Any]:
    """The closure gives a signal, or the steps that end in one if the function suspends."""
    body = function.node.body
    if isinstance(function.node, ast.Lambda):
        body = [ast.copy_location(ast.Return(body), body)]
    return compile_resumable_block(body, function) if suspends else compile_block(body, function)
