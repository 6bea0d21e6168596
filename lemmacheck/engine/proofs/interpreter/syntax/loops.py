"""`while` and `for`. They are unrolled, unless a proof for all sizes has hooked them to cut them."""

import ast
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.frames import BREAK, CONTINUE, Assign, Execute, Frame, Signal, Test
from lemmacheck.engine.proofs.interpreter.rounds import IndexedItems, run_for_each
from lemmacheck.engine.proofs.interpreter.scopes import Scope, has_node
from lemmacheck.engine.proofs.interpreter.syntax.calling import compile_loop_source
from lemmacheck.engine.proofs.interpreter.syntax.expressions import compile_target, compile_test
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_block, compile_statement
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import merging
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import is_symbolic


@dataclass
class Loop:
    """The compiled parts of a loop."""

    node: ast.While | ast.For
    test: Test  # always true in a `for` loop
    assign: Assign  # it does nothing in a `while` loop
    body: Execute  # it gives no CONTINUE
    orelse: Execute

    def run_hook(self, frame: Frame, iterable: Any) -> Signal:
        """`NO_MODEL` if no hook cuts the loop. The hook under the key None is for every loop."""
        hooks = frame.path.loop_hooks
        hook = hooks.get(self.node) or hooks.get(None)
        return hook(self, frame, iterable) if hook else NO_MODEL

    def finish(self, frame: Frame, signal: Signal) -> Signal:
        """The loop's own signal, given that of its last round."""
        if signal is None:
            return self.orelse(frame)
        return None if signal is BREAK else signal


def _compile_body(node: ast.While | ast.For, scope: Scope) -> Execute:
    body = compile_block(node.body, scope)
    if not has_node(node.body, ast.Continue):
        return body

    def run(frame: Frame) -> Signal:
        signal = body(frame)
        return None if signal is CONTINUE else signal

    return lambda frame: merging.run_merged(run, lambda: run(frame), frame)


@compile_statement.register
def _while(node: ast.While, scope: Scope) -> Execute:
    test, body = compile_test(node.test, scope), _compile_body(node, scope)
    loop = Loop(node, test, lambda frame, item: None, body, compile_block(node.orelse, scope))

    def unroll(frame: Frame) -> Signal:
        path = frame.path
        while (truth := test(frame)) is True or path.decide(truth):
            path.step()
            if (signal := body(frame)) is not None:
                return loop.finish(frame, signal)
            frame.line = node.lineno
        return loop.finish(frame, None)

    def run(frame: Frame) -> Signal:
        if (signal := loop.run_hook(frame, None)) is not NO_MODEL:
            return signal
        return merging.run_merged(node, lambda: unroll(frame), frame)

    return run


@compile_statement.register
def _for(node: ast.For, scope: Scope) -> Execute:
    return _ForLoop(node, scope).run


class _ForLoop(Loop):
    """It may merge paths after each round, after an item that may be absent, and where a `break` lands."""

    def __init__(self, node: ast.For, scope: Scope) -> None:
        assign, orelse = compile_target(node.target, scope), compile_block(node.orelse, scope)
        super().__init__(node, lambda frame: True, assign, _compile_body(node, scope), orelse)
        self._source = compile_loop_source(node.iter, scope)
        self._breaks = has_node(node.body, ast.Break)
        self._branches = has_node(node.body, ast.If, ast.Match)
        # A call that stands alone, such as `append`, mostly leaves states that cannot be merged.
        self._only_assigns = not any(isinstance(it, ast.Expr) for part in node.body for it in ast.walk(part))

    def run(self, frame: Frame) -> Signal:
        source = self._source(frame)
        if (signal := self.run_hook(frame, source.iterable)) is not NO_MODEL:
            return signal
        indexed = source.indexed() if self._branches else None
        if self._breaks:
            return merging.run_merged(self.body, lambda: self._unroll(frame, source.iterable, indexed), frame)
        return self._unroll(frame, source.iterable, indexed)

    def _unroll(self, frame: Frame, iterable: Any, indexed: IndexedItems | None) -> Signal:
        if indexed is not None:
            return self.finish(
                frame, run_for_each(self.node, frame, indexed, lambda it: self._round(frame, it))
            )
        guarded = iterable.guarded_items() if self._only_assigns and is_symbolic(iterable) else None
        run_round = self._guarded_round if guarded else self._round
        for item in guarded or operations.iterate(iterable):
            frame.path.step()
            if (signal := run_round(frame, item)) is not None:
                return self.finish(frame, signal)
            frame.line = self.node.lineno
        return self.finish(frame, None)

    def _round(self, frame: Frame, item: Any) -> Signal:
        self.assign(frame, item)
        return self.body(frame)

    def _guarded_round(self, frame: Frame, item: tuple[Formula, Any]) -> Signal:
        is_there, value = item
        return merging.run_if(self.test, is_there, lambda: self._round(frame, value), lambda: None, frame)
