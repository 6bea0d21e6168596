"""`def`, `lambda` and `class`. They make Python's own functions and classes."""

import ast
import types
import weakref
from types import FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.frames import Evaluate, Execute, Frame
from lemmacheck.engine.proofs.interpreter.functions import Routine
from lemmacheck.engine.proofs.interpreter.native.callbacks import Callback, hook_member
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.interpreter.native.trampolines import trampoline
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.calling import compile_keywords
from lemmacheck.engine.proofs.interpreter.syntax.displays import compile_items
from lemmacheck.engine.proofs.interpreter.syntax.expressions import compile_expression, refusing
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_block, compile_statement
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import is_written_in_python
from lemmacheck.engine.proofs.symbolic.values import is_symbolic


@compile_statement.register
def _definition(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: Scope) -> Execute:
    make = _compile_class(node, scope) if isinstance(node, ast.ClassDef) else _compile_function(node, scope)
    evaluate_decorators = compile_items(node.decorator_list, scope)

    def run(frame: Frame) -> None:
        decorators, value = evaluate_decorators(frame), make(frame)
        for decorator in reversed(decorators):
            value = operations.call(decorator, value)
        frame.write(node.name, value)

    return run


@compile_expression.register(ast.Lambda)
def _compile_function(node: Any, scope: Scope) -> Evaluate:
    """Its code is a trampoline, so any call of it comes to the interpreter. Annotations are not evaluated."""
    inner, name = scope.children[node], getattr(node, "name", "<lambda>")
    defaults = compile_items(node.args.defaults, scope)
    keyword_only = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
    keyword_defaults = compile_keywords(
        [ast.keyword(it.arg, value) for it, value in keyword_only if value], scope
    )
    documentation = None if isinstance(node, ast.Lambda) else ast.get_docstring(node, clean=False)
    routine: Routine | None = None

    def make(frame: Frame) -> FunctionType:
        nonlocal routine
        routine = routine or Routine(inner, frame.file, frame.routine.module)
        callback = Callback(routine=routine)
        code = trampoline(routine.signature, inner.free, name, _qualified_name(frame, name), callback)
        cells = tuple([frame.variables[it] for it in inner.free])
        function = FunctionType(code, frame.globals, name, tuple(defaults(frame)) or None, cells)
        function.__kwdefaults__, function.__doc__ = keyword_defaults(frame) or None, documentation
        callback.function = weakref.ref(function)
        return function

    return make


def _compile_class(node: ast.ClassDef, scope: Scope) -> Evaluate:
    if getattr(node, "type_params", None):
        return refusing("a generic class that is defined inside a proof is not modelled")
    inner = scope.children[node]
    evaluate_bases, keywords = compile_items(node.bases, scope), compile_keywords(node.keywords, scope)
    body, documentation = compile_block(node.body, inner), ast.get_docstring(node, clean=False)

    def make(outer: Frame) -> Any:
        written_bases = tuple(evaluate_bases(outer))
        if any(map(is_symbolic, written_bases)):
            outer.path.refuse("an unknown is no base of a class")
        bases = types.resolve_bases(expose(written_bases))
        metaclass, namespace, options = types.prepare_class(node.name, bases, expose(keywords(outer)))
        frame = outer.inner(inner, _qualified_name(outer, node.name))
        frame.namespace = heap.note_new(namespace)
        namespace["__module__"], namespace["__qualname__"] = outer.globals.get("__name__"), frame.name
        if documentation is not None:
            namespace["__doc__"] = documentation
        if bases is not written_bases:
            namespace["__orig_bases__"] = written_bases
        frame.run(body, frame)
        if inner.own_cells:
            namespace["__classcell__"] = frame.variables["__class__"]
        for member in namespace.values():
            hook_member(member)
        if type(metaclass) is not type or is_written_in_python(metaclass):
            return operations.apply(metaclass, (node.name, bases, namespace), options)
        return heap.note_new(metaclass(node.name, bases, namespace, **options))

    return make


def _qualified_name(frame: Frame, name: str) -> str:
    return f"{frame.name}.{name}" if frame.scope.is_class else f"{frame.name}.<locals>.{name}"
