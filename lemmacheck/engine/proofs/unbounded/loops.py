"""Proves a loop for any number of rounds, by its invariant.

The invariant becomes one formula in the unknown state of `changes`. It is proved of the state before the
first round (the base). Then one round is run from the unknown state, given the formula, which is proved again
of each state in which the round ends (the step), along with the fall of the measure. The code after the loop
goes on from each way out of that round: the test fails, or there is a `break`, a `return` or an exception.

Bounds on counters are guessed, and kept only if each round keeps them (Flanagan and Leino, "Houdini", 2001).
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import z3

from lemmacheck.engine.proofs.interpreter.frames import BREAK, CONTINUE, Frame, Signal
from lemmacheck.engine.proofs.interpreter.statements import Loop
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.refusals import Infeasible
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.merging import exits_of, run_merged
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.unbounded import specifications, summaries
from lemmacheck.engine.proofs.unbounded.changes import Changes, parts_of_a_round
from lemmacheck.engine.proofs.unbounded.context import (
    A_LOOP_WITHOUT_INVARIANT,
    Unproved,
    is_impossible,
    mode,
    the_logic,
)
from lemmacheck.engine.proofs.unbounded.layouts import int_term, int_value, scalar
from lemmacheck.engine.proofs.unbounded.obligations import conjuncts, require
from lemmacheck.engine.proofs.unbounded.sequences import is_small
from lemmacheck.engine.proofs.unbounded.views import View, is_unbounded, view_of

_MOST_ATTEMPTS = 40
_MOST_FORKS_UNROLLED = 70


@dataclass(frozen=True)
class Invariant:
    holds: Callable[..., Any] | None = None
    decreases: Callable[..., Any] | None = None

    def __call__(self, loop: Loop, frame: Frame, iterable: Any) -> Signal:
        view = view_of(iterable) if isinstance(loop.node, ast.For) else None
        if isinstance(loop.node, ast.For) and view is None:
            return NO_MODEL  # a dict or a generator, say, which has only so many items on this path
        return _Cut(self, loop, frame, iterable, view).run()


@models(A_LOOP_WITHOUT_INVARIANT)
def _without_invariant(loop: Loop, frame: Frame, iterable: Any) -> Signal:
    """A loop over any number of items has the invariant `True`. Any other is unrolled."""
    view = view_of(iterable) if is_unbounded(iterable) else None
    if view is None and (isinstance(loop.node, ast.For) or not current.path.has_unknowns):
        return NO_MODEL
    if view and not is_small(view.count()):
        return _Cut(Invariant(), loop, frame, iterable, view).run()
    return run_merged(loop.node, lambda: _unrolled(loop, frame, view), frame)


def _unrolled(loop: Loop, frame: Frame, view: View | None) -> Signal:
    path, forks, rounds = current.path, 0, 0
    while True:
        goes_on = _goes_on(loop, frame, view, index := the_logic().number(rounds))
        before, decision = path.forks, path.decide(goes_on)
        if path.forks > before:
            mode().has_unrolled, forks = True, forks + 1
        if forks > _MOST_FORKS_UNROLLED:
            path.end(Unproved(f"the loop at {place(frame.file, loop.node.lineno)} needs an invariant"))
        if not decision:
            return loop.orelse(frame)
        path.step()
        if view:
            loop.assign(frame, view.at(index))
        if (signal := loop.body(frame)) is not None:
            return None if signal is BREAK else signal
        frame.line, rounds = loop.node.lineno, rounds + 1


def _goes_on(loop: Loop, frame: Frame, view: View | None, rounds: Term) -> Formula:
    if view is None:
        return loop.test(frame)
    return (count := view.count()) is None or the_logic().less(rounds, count)


def _variables_of(frame: Frame) -> dict[str, Any]:
    values = frame.variables.items()
    return {name: heap.state_of(it).items[0] if frame.scope.provides(name) else it for name, it in values}


class _Again(NamedTuple):
    """The round ended, and the loop goes on."""

    terms: list[Term] | None


class _Exit(NamedTuple):
    signal: Signal
    is_by_test: bool
    dropped: dict[str, object]


class _Cut:
    def __init__(
        self, invariant: Invariant, loop: Loop, frame: Frame, iterable: Any, view: View | None
    ) -> None:
        self.invariant, self.loop, self.frame, self.view = invariant, loop, frame, view
        self.path, self.logic = current.path, the_logic()
        self.path.is_abstract = True
        self.name = f"the loop at {place(frame.file, loop.node.lineno)}"
        self.count = view.count() if view else None
        self.changes = Changes(loop.node, frame, iterable)
        self.rounds = self.path.fresh(self.logic.int)
        self.wrong_guesses: set[object] = set()

    def run(self) -> Signal:
        path, frame, changes = self.path, self.frame, self.changes
        for _ in range(_MOST_ATTEMPTS):
            changes.make_unknown()
            dropped, guesses = dict(frame.dropped), self._guesses()
            bounds = path.smt.all([self.logic.at_most(self.logic.zero, self.rounds), *guesses.values()])
            holds = self._holds(bounds)
            self._require(
                holds, "its invariant is false before the first round", [*changes.at_entry(), self.logic.zero]
            )
            outcomes = exits_of(lambda: self._round(bounds, holds), frame)  # noqa: B023
            frame.line, frame.dropped = self.loop.node.lineno, dropped
            steps = [it for it in outcomes if type(it.result) is _Again]
            if not changes.has_grown and self._keep(guesses, steps):
                self._prove_steps(steps, bounds, holds)
                return self._leave([it for it in outcomes if type(it.result) is not _Again])
        return path.refuse(f"the types of the variables of {self.name} do not settle")

    def _round(self, bounds: Formula, holds: Formula) -> _Again | _Exit:
        path, loop, frame = self.path, self.loop, self.frame
        if self.changes.has_grown:  # on another path through the round, which is to be run again
            return _Again(None)
        path.assume(bounds)
        path.assume(holds)
        self.changes.install()
        frame.line = loop.node.lineno
        if not path.decide(_goes_on(loop, frame, self.view, self.rounds)):
            return _Exit(None, True, dict(frame.dropped))
        if self.view:
            loop.assign(frame, self.view.at(self.rounds))
        if (signal := loop.body(frame)) is not None and signal is not CONTINUE:
            return _Exit(signal, False, dict(frame.dropped))
        frame.line = loop.node.lineno
        terms = self.changes.after_a_round()
        return _Again(None if terms is None else [*terms, self.logic.add(self.rounds, 1)])

    def _at(self, formula: Any, terms: list[Term]) -> Any:
        """What is said of the unknown state, said of another."""
        if not isinstance(formula, Term):
            return formula
        return self.logic.filled(formula, [*self.changes.unknowns(), self.rounds], terms)

    def _variable(self, name: str) -> Any:
        scope = self.frame.scope
        if name in scope.locals or name in scope.free:
            return self.frame.read(name)
        return int_value(self.rounds) if name == "rounds" else specifications.MISSING

    def _in_unknown_state(self, function: Callable[..., Any]) -> Callable[[], Any]:
        def run() -> Any:
            self.changes.install()
            return specifications.call(function, self._variable, self.frame.name)

        return run

    def _holds(self, bounds: Formula) -> Formula:
        if self.invariant.holds is None:
            return True
        run = self._in_unknown_state(self.invariant.holds)
        return specifications.formula(run, f"the invariant of {self.name}", bounds, self.frame)

    def _require(
        self, goal: Formula, complaint: str, terms: list[Term], given: list[Term] | None = None
    ) -> None:
        """In a step, the state that is shown is the one before the round."""
        shown = [*self.changes.unknowns(), self.rounds] if given is not None else terms
        require(
            self._at(goal, terms), f"{self.name}: {complaint}", lambda it: self._state(shown, it), given or []
        )

    def _state(self, terms: list[Term], model: Model) -> dict[str, Any]:
        state = self.changes.state(model, lambda term: self._at(term, terms))
        return state | {"rounds": int_value(terms[-1])} if self.view else state

    def _prove_steps(self, steps: list[RegionExit], bounds: Formula, holds: Formula) -> None:
        logic = self.logic
        for step in steps:
            self._require(holds, "a round breaks its invariant", step.result.terms, step.conditions)
        if not steps:
            return
        if self.invariant.decreases:
            run, what = self._in_unknown_state(self.invariant.decreases), f"`decreases` of {self.name}"
            measure = specifications.measure(run, what, self.path.smt.all([bounds, holds]), self.frame)
            complaints = "`decreases` is below 0", "`decreases` does not fall in a round"
        elif self.count is not None:
            measure = logic.sub(self.count, self.rounds)
            complaints = ("it changes what it goes through, so it needs `decreases`",) * 2
        else:
            self.path.end(Unproved(f"{self.name} may never end: give its invariant `decreases`"))
        mode().extents.append(self._at(measure, [*self.changes.at_entry(), logic.zero]))
        same = [*self.changes.unknowns(), self.rounds]
        for step in steps:
            self._require(logic.at_most(logic.zero, measure), complaints[0], same, step.conditions)
            falls = logic.less(self._at(measure, step.result.terms), measure)
            self._require(falls, complaints[1], same, step.conditions)

    def _leave(self, exits: list[RegionExit]) -> Signal:
        """Goes on from each way out of the loop, on a path of its own."""
        path, frame = self.path, self.frame
        exits = [it for it in exits if not (it.error and is_impossible(*it.conditions))]
        if not exits:
            path.end(Infeasible())
        path.regions_entered = max(it.counters.regions for it in exits)
        path.fresh_names = max(it.counters.fresh_names for it in exits)
        taken = next(
            (it for it in exits[:-1] if path.decide(path.fresh(self.logic.bool), asks_z3=False)), exits[-1]
        )
        for condition in taken.conditions:
            path.assume(condition)
        for value, _, state in taken.changes.values():
            heap.before_write(value, even_if_frozen=True)
            heap.restore(value, state)
        frame.variables.clear()
        frame.variables.update(taken.variables)
        how = "given only its invariant" if self.invariant.holds else "which has no invariant"
        mode().last_cut = f"after {self.name}, {how}, ", _variables_of(frame)
        if taken.error:
            self.changes.mark_dropped()
            raise taken.error
        signal, is_by_test, frame.dropped = taken.result
        if is_by_test:
            return self.loop.orelse(frame)
        return None if signal is BREAK else signal

    def _keep(self, guesses: dict[object, Formula], steps: list[RegionExit]) -> bool:
        """Whether each round keeps every guess. Those that it does not are not made again."""
        path = self.path

        def is_kept(guess: Formula, step: RegionExit) -> bool:
            breaks = path.smt.not_(self._at(guess, step.result.terms))
            return path.solve(path.smt.all([*step.conditions, breaks])) is None

        wrong = path.ask_once(
            lambda: [key for key, guess in guesses.items() if not all(is_kept(guess, it) for it in steps)]
        )
        self.wrong_guesses.update(wrong)
        return not wrong

    def _guesses(self) -> dict[object, Formula]:
        """Each is true before the first round."""
        logic, guesses, counters = self.logic, dict[object, Formula](), []
        if self.count is not None:
            guesses["rounds", 0] = logic.at_most(self.rounds, self.count)
        for name, slot in self.changes.variables.items():
            if slot.layout == scalar(int) and (steps := _steps_of(name, self.loop.node)):
                counters.append(slot.terms[0])
                moved = logic.times(1 if steps[0] > 0 else -1, logic.sub(slot.terms[0], int_term(slot.entry)))
                guesses[name, "moves one way"] = logic.at_most(logic.zero, moved)
                if self.view:
                    most = logic.times(abs(sum(steps)), self.rounds)
                    guesses[name, "at most"] = logic.at_most(moved, most)
                    if any(_step(it, name) for it in self.loop.node.body):
                        guesses[name, "at least"] = logic.at_most(most, moved)
        if counters and not self.view:
            entry = [*self.changes.at_entry(), logic.zero]
            for at, (gap, least) in enumerate(self._gaps()):
                if not logic.variables(gap).isdisjoint(counters):
                    guesses["gap", at] = logic.at_most(
                        logic.smaller(self._at(gap, entry), logic.number(least)), gap
                    )
        return {key: guess for key, guess in guesses.items() if key not in self.wrong_guesses}

    def _gaps(self) -> list[tuple[Term, int]]:
        """For a test such as `i < n`: the gap `n - i`, and the least that it is after a step of one."""
        logic, test = self.logic, self.loop.node.test  # type: ignore[union-attr]
        calls = [it for it in ast.walk(test) if isinstance(it, ast.Call)]
        if any(not isinstance(it.func, ast.Name) or it.func.id != "len" for it in calls):
            return []
        if any(isinstance(it, ast.BitAnd | ast.BitOr | ast.BitXor | ast.Pow) for it in ast.walk(test)):
            return []  # these can be refused where the invariant is not known

        def run() -> Any:
            self.changes.install()
            return boolean(self.loop.test(self.frame))

        found = summaries.summary(run, frame=self.frame, is_specification=True)
        gaps = []
        for part in map(logic.smt.term, conjuncts(found.terms[0]) if found else []):
            is_negated = logic.node(part).operator == z3.Z3_OP_NOT
            operator, _, sides = logic.node(logic.node(part).arguments[0] if is_negated else part)
            if operator == z3.Z3_OP_LE and logic.sort_of(sides[0]) is logic.int:
                gaps.append((logic.sub(*sides), 0) if is_negated else (logic.sub(*sides[::-1]), -1))
            elif operator == z3.Z3_OP_EQ and is_negated and logic.sort_of(sides[0]) is logic.int:
                gaps += [(logic.sub(*sides), 0), (logic.sub(*sides[::-1]), 0)]
        return gaps


def _step(node: ast.AST, name: str) -> int | None:
    """By how much a statement such as `i += 1` or `i = i - 2` moves the variable."""
    match node:
        case ast.AugAssign(
            ast.Name(target), ast.Add() | ast.Sub() as sign, ast.Constant(int(size))
        ) | ast.Assign(
            [ast.Name(target)], ast.BinOp(ast.Name(), ast.Add() | ast.Sub() as sign, ast.Constant(int(size)))
        ) if target == name:
            return size if isinstance(sign, ast.Add) else -size
    return None


def _steps_of(name: str, loop: ast.While | ast.For) -> list[int]:
    """Nothing unless the variable is a counter, which the loop only moves one way by constants."""
    parts = parts_of_a_round(loop)
    steps = [step for it in parts if (step := _step(it, name))]
    stores = [
        it for it in parts if isinstance(it, ast.Name) and it.id == name and not isinstance(it.ctx, ast.Load)
    ]
    return steps if len(steps) == len(stores) and len({step > 0 for step in steps}) == 1 else []
