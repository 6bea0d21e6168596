"""Blocks and simple statements. Each is compiled to a closure that gives a signal if the statement jumps."""

import ast
from functools import singledispatch
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.attributes import delete_attribute
from lemmacheck.engine.proofs.interpreter.frames import BREAK, CONTINUE, Execute, Frame, Signal
from lemmacheck.engine.proofs.interpreter.native.callbacks import without_hooks
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.expressions import (
    OPERATORS,
    compile_expression,
    compile_target,
    compile_test,
    refusing,
)
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.values import kind_of

_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)


def compile_block(nodes: list[ast.stmt], scope: Scope) -> Execute:
    statements = [(it.lineno, compile_statement(it, scope)) for it in nodes]

    def run(frame: Frame) -> Signal:
        for frame.line, execute in statements:
            if (signal := execute(frame)) is not None:
                return signal
        return None

    return run


@singledispatch
def compile_statement(node: ast.stmt, scope: Scope) -> Execute:
    return refusing(f"{type(node).__name__} statements are not modelled")


@compile_statement.register
def _nothing(node: ast.Pass | ast.Global | ast.Nonlocal, scope: Scope) -> Execute:
    return lambda frame: None


@compile_statement.register
def _jump(node: ast.Break | ast.Continue, scope: Scope) -> Execute:
    signal = BREAK if isinstance(node, ast.Break) else CONTINUE
    return lambda frame: signal


@compile_statement.register
def _return(node: ast.Return, scope: Scope) -> Execute:
    evaluate = compile_expression(node.value, scope)
    return lambda frame: (evaluate(frame),)


@compile_statement.register
def _assignment(node: ast.Assign | ast.Expr, scope: Scope) -> Execute:
    """An expression that stands alone is an assignment to no target."""
    evaluate = compile_expression(node.value, scope)
    targets = [compile_target(it, scope) for it in getattr(node, "targets", ())]

    def run(frame: Frame) -> None:
        value = evaluate(frame)
        for assign in targets:
            assign(frame, value)

    return run


@compile_statement.register
def _annotated_assignment(node: ast.AnnAssign, scope: Scope) -> Execute:
    assign = compile_statement(ast.Assign([node.target], node.value) if node.value else ast.Pass(), scope)
    if not scope.is_class or not isinstance(node.target, ast.Name):
        return assign
    name, annotation = node.target.id, compile_expression(node.annotation, scope)

    def run(frame: Frame) -> None:
        assign(frame)
        try:
            value = annotation(frame)
        except NameError:  # Python may not evaluate it at all; the run on plain values shows if it does
            value = ast.unparse(node.annotation)
        heap.before_lasting_write(frame.namespace)
        frame.namespace.setdefault("__annotations__", {})[name] = value

    return run


@compile_statement.register
def _augmented_assignment(node: ast.AugAssign, scope: Scope) -> Execute:
    name, target, evaluate = OPERATORS[type(node.op)], node.target, compile_expression(node.value, scope)
    if isinstance(target, ast.Name):
        read, assign = compile_expression(target, scope), compile_target(target, scope)
        return lambda frame: assign(frame, operations.in_place(name, read(frame), evaluate(frame)))
    is_item = isinstance(target, ast.Subscript)
    get: Any = operations.get_item if is_item else operations.get_attribute
    put: Any = operations.set_item if is_item else operations.set_attribute
    key = target.slice if isinstance(target, ast.Subscript) else ast.Constant(target.attr)
    evaluate_owner, evaluate_key = compile_expression(target.value, scope), compile_expression(key, scope)

    def run(frame: Frame) -> None:
        owner, key = evaluate_owner(frame), evaluate_key(frame)
        put(owner, key, operations.in_place(name, get(owner, key), evaluate(frame)))

    return run


@compile_statement.register
def _delete(node: ast.Delete, scope: Scope) -> Execute:
    match node.targets:
        case [ast.Name(name)]:
            return lambda frame: frame.delete(name)
        case [ast.Attribute(value, attribute)]:
            owner = compile_expression(value, scope)
            return lambda frame: delete_attribute(owner(frame), attribute)
        case [ast.Subscript(value, index)]:
            container, key = compile_expression(value, scope), compile_expression(index, scope)
            return lambda frame: operations.delete_item(container(frame), key(frame))
        case [ast.Tuple(targets) | ast.List(targets)] | [*targets]:
            return compile_block([ast.copy_location(ast.Delete([it]), node) for it in targets], scope)
    raise AssertionError


@compile_statement.register
def _if(node: ast.If, scope: Scope) -> Execute:
    test = compile_test(node.test, scope)
    then, otherwise = compile_block(node.body, scope), compile_block(node.orelse, scope)
    # If a branch jumps, the paths can be merged only where the jump lands: after the loop or the call.
    jumps = any(branch and isinstance(branch[-1], _JUMPS) for branch in (node.body, node.orelse))

    def run(frame: Frame) -> Signal:
        truth = test(frame)
        if type(truth) is bool:
            return then(frame) if truth else otherwise(frame)
        if jumps:
            return then(frame) if frame.path.decide(truth) else otherwise(frame)
        return merging.run_if(node, truth, lambda: then(frame), lambda: otherwise(frame), frame)

    return run


@compile_statement.register
def _raise(node: ast.Raise, scope: Scope) -> Execute:
    evaluate_error, evaluate_cause = (
        compile_expression(node.exc, scope),
        compile_expression(node.cause, scope),
    )

    def run(frame: Frame) -> None:
        if not node.exc:
            raise
        error, cause = evaluate_error(frame), evaluate_cause(frame)
        if issubclass(type(error), BaseException):  # it may be an old one, and raising it changes these
            for name in "__suppress_context__", "__cause__", "__context__", "__traceback__":
                heap.before_field_write(error, vars(BaseException)[name])
        if node.cause:
            raise _as_exception(error) from (None if cause is None else _as_exception(cause))
        raise _as_exception(error)

    return run


def _as_exception(value: Any) -> BaseException:
    if isinstance(value, type) and issubclass(value, BaseException):
        value = operations.call(value)
    if not issubclass(kind_of(value), BaseException):
        raise TypeError("exceptions must derive from BaseException")
    return value  # type: ignore[no-any-return]


@compile_statement.register
def _assert(node: ast.Assert, scope: Scope) -> Execute:
    test, message = compile_test(node.test, scope), compile_expression(node.msg, scope)

    def run(frame: Frame) -> None:
        if __debug__ and not frame.path.decide(test(frame)):
            raise AssertionError(message(frame)) if node.msg else AssertionError()

    return run


@compile_statement.register
def _import(node: ast.Import | ast.ImportFrom, scope: Scope) -> Execute:
    """Python runs it: what a module does when it is first imported is no part of the path."""
    code = compile(ast.Module([node], []), "<generated>", "exec", dont_inherit=True)

    def run(frame: Frame) -> None:
        names: dict[str, Any] = {}
        without_hooks(exec, code, frame.globals, names)
        for name, value in names.items():
            frame.write(name, value)

    return run
