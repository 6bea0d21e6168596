"""Guesses at the bounds of a loop's counters, such as `0 <= i <= n`, so that no invariant need state them.

Each guess is true before the first round. The proof of the loop keeps those that every round preserves.

Reference. Flanagan and Leino, "Houdini, an Annotation Assistant for ESC/Java", FME 2001.
"""

import ast
from collections.abc import Iterator

import z3

from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.syntax.loops import Loop
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.context import current_logic
from lemmacheck.engine.proofs.unbounded.induction.loop_state import LoopState, nodes_of_a_round
from lemmacheck.engine.proofs.unbounded.ints import int_term
from lemmacheck.engine.proofs.unbounded.layouts import Encoded, encode_formula, scalar
from lemmacheck.engine.proofs.unbounded.summaries import summarise


def guess_bounds(loop: Loop, frame: Frame, state: LoopState, count: Term | None) -> dict[object, Formula]:
    """Formulas about the unknown state, each under a lasting key. `count` is of a `for` loop's items."""
    logic, is_for = current_logic(), isinstance(loop.node, ast.For)
    guesses: dict[object, Formula] = {}
    counters = []
    if count is not None:
        guesses["rounds"] = logic.at_most(state.rounds, count)
    for name, location in state.variables.items():
        if location.layout != scalar(int) or not (steps := _steps_of(name, loop.node)):
            continue
        counters.append(counter := location.terms[0])
        moved = logic.times(1 if steps[0] > 0 else -1, logic.sub(counter, int_term(location.entry)))
        guesses[name, "moves one way"] = logic.is_natural(moved)
        if is_for:
            every_step = logic.times(abs(sum(steps)), state.rounds)
            guesses[name, "at most"] = logic.at_most(moved, every_step)
            if any(_step(it, name) for it in loop.node.body):
                guesses[name, "at least"] = logic.at_most(every_step, moved)
    if counters and not is_for:
        for at, (gap, least) in enumerate(_gaps(loop, frame, state)):
            if not logic.variables(gap).isdisjoint(counters):
                lowest = logic.smaller(state.at(state.at_entry(), gap), logic.number(least))
                guesses["gap", at] = logic.at_most(lowest, gap)
    return guesses


def _steps_of(name: str, loop: ast.While | ast.For) -> list[int]:
    """Nothing unless the variable is a counter, which the loop only moves one way by constants."""
    nodes = nodes_of_a_round(loop)
    steps = [step for it in nodes if (step := _step(it, name))]
    stores = [
        it for it in nodes if isinstance(it, ast.Name) and it.id == name and not isinstance(it.ctx, ast.Load)
    ]
    return steps if len(steps) == len(stores) and len({step > 0 for step in steps}) == 1 else []


def _step(node: ast.AST, name: str) -> int | None:
    """By how much a statement such as `i += 1` or `i = i - 2` moves the variable."""
    match node:
        case ast.AugAssign(ast.Name(target), sign, ast.Constant(int(size))):
            pass
        case ast.Assign([ast.Name(target)], ast.BinOp(ast.Name(), sign, ast.Constant(int(size)))):
            pass
        case _:
            return None
    return {ast.Add: size, ast.Sub: -size}.get(type(sign)) if target == name else None


def _gaps(loop: Loop, frame: Frame, state: LoopState) -> Iterator[tuple[Term, int]]:
    """For a test such as `i < n`: the gap `n - i`, and the least that it is after a step of one."""
    assert isinstance(loop.node, ast.While)
    if any(map(_may_be_refused, ast.walk(loop.node.test))):
        return

    def run_test() -> Encoded:
        state.install()
        return encode_formula(loop.test(frame))

    logic = current_logic()
    for test in summarise(run_test, frame=frame, is_specification=True).value.terms:
        for part in logic.conjuncts(test):
            comparison, is_negated = logic.without_not(logic.smt.term(part))
            operator, _, sides = logic.node(comparison)
            if not sides or logic.sort_of(sides[0]) is not logic.int:
                continue
            if operator == z3.Z3_OP_LE:
                yield (logic.sub(*sides), 0) if is_negated else (logic.sub(*sides[::-1]), -1)
            elif operator == z3.Z3_OP_EQ and is_negated:
                yield from [(logic.sub(*sides), 0), (logic.sub(*sides[::-1]), 0)]


def _may_be_refused(node: ast.AST) -> bool:
    """Where it is run without the invariant."""
    if isinstance(node, ast.Call):
        return not isinstance(node.func, ast.Name) or node.func.id != "len"
    return isinstance(node, ast.BitAnd | ast.BitOr | ast.BitXor | ast.Pow)
