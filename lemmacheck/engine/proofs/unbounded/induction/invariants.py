"""Proves a loop for any number of rounds, by its invariant.

Method. The invariant becomes one formula about the unknown state of `loop_state`. It is proved of the state
before the first round. Then one round is run from the unknown state, given the formula. Of each state in
which the round ends, the formula is proved again, and that the measure has fallen. The code after the loop
goes on from each way out of that round: the test fails, or there is a `break`, a `return` or an exception.

Limits. After the loop, nothing but the invariant and the bounds from `counters` is known of what it changes.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from types import CellType
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter.frames import BREAK, Frame, Signal
from lemmacheck.engine.proofs.interpreter.syntax.loops import Loop
from lemmacheck.engine.proofs.refusals import Infeasible
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.merging import exits_of, run_merged
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.unbounded.context import Unproved, current_logic, is_impossible, path_context
from lemmacheck.engine.proofs.unbounded.induction.counters import guess_bounds
from lemmacheck.engine.proofs.unbounded.induction.loop_state import LoopState
from lemmacheck.engine.proofs.unbounded.induction.specifications import NO_VARIABLE, SpecificationReader
from lemmacheck.engine.proofs.unbounded.ints import int_value
from lemmacheck.engine.proofs.unbounded.obligations import require
from lemmacheck.engine.proofs.unbounded.sequences.items import can_unroll
from lemmacheck.engine.proofs.unbounded.sequences.iterables import IndexView, is_unbounded, view_of

_MOST_ATTEMPTS = 40
_MOST_FORKS_UNROLLED = 70


@dataclass(frozen=True)
class Invariant:
    holds: Callable[..., Any] | None = None
    decreases: Callable[..., Any] | None = None

    def __call__(self, loop: Loop, frame: Frame, iterable: Any) -> Signal:
        """The interpreter calls this in place of running the loop."""
        view = view_of(iterable)
        if isinstance(loop.node, ast.For) and view is None:
            return NO_MODEL  # a dict or a generator, say, which has only so many items on this path
        return _LoopProof(self, loop, frame, iterable, view).run()


def run_without_invariant(loop: Loop, frame: Frame, iterable: Any) -> Signal:
    """A loop over any number of items has the invariant `True`. Any other is unrolled."""
    view = view_of(iterable) if is_unbounded(iterable) else None
    if view is None and (isinstance(loop.node, ast.For) or not current.path.has_unknowns):
        return NO_MODEL
    if view and not can_unroll(view.count()):
        return _LoopProof(Invariant(), loop, frame, iterable, view).run()
    return run_merged(loop.node, lambda: _unroll(loop, frame, view), frame)


def _unroll(loop: Loop, frame: Frame, view: IndexView | None) -> Signal:
    path, forks, rounds = current.path, 0, 0
    while True:
        condition = _goes_on(loop, frame, view, index := current_logic().number(rounds))
        before, goes_on = path.forks, path.decide(condition)
        if path.forks > before:
            path_context().has_unrolled, forks = True, forks + 1
        if forks > _MOST_FORKS_UNROLLED:
            path.end(Unproved(f"{_name_of(loop, frame)} needs an invariant"))
        if not goes_on:
            return loop.orelse(frame)
        path.step()
        if (signal := _run_body(loop, frame, view, index)) is not None:
            return None if signal is BREAK else signal
        rounds += 1


def _name_of(loop: Loop, frame: Frame) -> str:
    return f"the loop at {place(frame.file, loop.node.lineno)}"


def _goes_on(loop: Loop, frame: Frame, view: IndexView | None, rounds: Term) -> Formula:
    frame.line = loop.node.lineno
    if view is None:
        return loop.test(frame)
    return (count := view.count()) is None or current_logic().less(rounds, count)


def _run_body(loop: Loop, frame: Frame, view: IndexView | None, rounds: Term) -> Signal:
    if view:
        loop.assign(frame, view.at(rounds))
    return loop.body(frame)


class _NextRound(NamedTuple):
    """How a round ends if the loop goes on."""

    state: list[Term] | None  # None if the unknown state has been widened


class _WayOut(NamedTuple):
    """How a round ends if the loop does, other than by an exception."""

    signal: Signal  # None if the loop's test has failed
    dropped: dict[str, object]


class _LoopProof:
    def __init__(
        self, invariant: Invariant, loop: Loop, frame: Frame, iterable: Any, view: IndexView | None
    ) -> None:
        self.invariant, self.loop, self.frame, self.view = invariant, loop, frame, view
        self.path, self.logic, self.name = current.path, current_logic(), _name_of(loop, frame)
        self.count = view.count() if view else None
        self.state = LoopState(loop.node, frame, iterable)
        self.reader = SpecificationReader(frame.name, self._enter_unknown_state, frame)

    def run(self) -> Signal:
        """Tries again for as long as the unknown state is widened, or a guess turns out wrong."""
        frame, state, wrong_guesses = self.frame, self.state, set[object]()
        for _ in range(_MOST_ATTEMPTS):
            state.make_unknown()
            dropped = dict(frame.dropped)
            guesses = guess_bounds(self.loop, frame, state, self.count)
            guesses = {key: guess for key, guess in guesses.items() if key not in wrong_guesses}
            bounds = self.logic.and_(self.logic.is_natural(state.rounds), *guesses.values())
            holds = self.reader.formula(self.invariant.holds, f"the invariant of {self.name}", bounds)
            entry = state.at_entry()
            self._require(state.at(entry, holds), "its invariant is false before the first round", entry)
            endings = exits_of(partial(self._run_round, bounds, holds), frame)
            frame.line, frame.dropped = self.loop.node.lineno, dropped
            state.require_none_frozen()
            if state.has_widened:
                continue
            steps = [it for it in endings if type(it.result) is _NextRound]
            if broken := self.path.ask_once(partial(self._find_broken, guesses, steps)):
                wrong_guesses.update(broken)
                continue
            for step in steps:
                goal = state.at(step.result.state, holds)
                self._require(goal, "a round breaks its invariant", state.unknowns(), step.conditions)
            if steps:
                self._prove_termination(steps, self.logic.and_(bounds, holds))
            return self._leave([it for it in endings if type(it.result) is not _NextRound])
        return self.path.refuse(f"the types of the variables of {self.name} do not settle")

    def _enter_unknown_state(self) -> Callable[[str], Any]:
        def read(name: str) -> Any:
            if name in self.frame.scope.locals or name in self.frame.scope.free:
                return self.frame.read(name)
            return int_value(self.state.rounds) if name == "rounds" else NO_VARIABLE

        self.state.install()
        return read

    def _run_round(self, bounds: Formula, holds: Formula) -> _NextRound | _WayOut:
        loop, frame, state = self.loop, self.frame, self.state
        if state.has_widened:  # on another path through this round, so all are to be run again
            return _NextRound(None)
        self.path.assume(bounds)
        self.path.assume(holds)
        state.install()
        if not self.path.decide(_goes_on(loop, frame, self.view, state.rounds)):
            return _WayOut(None, dict(frame.dropped))
        if (signal := _run_body(loop, frame, self.view, state.rounds)) is not None:
            return _WayOut(signal, dict(frame.dropped))
        frame.line = loop.node.lineno
        return _NextRound(state.after_a_round())

    def _find_broken(self, guesses: dict[object, Formula], steps: list[RegionExit]) -> list[object]:
        def may_break(guess: Formula, step: RegionExit) -> bool:
            breaks = self.logic.not_(self.state.at(step.result.state, guess))
            return self.path.solve(self.logic.and_(*step.conditions, breaks)) is not None

        return [key for key, guess in guesses.items() if any(may_break(guess, it) for it in steps)]

    def _require(self, goal: Formula, complaint: str, shown: list[Term], given: Sequence[Term] = ()) -> None:
        def values() -> dict[str, Any]:
            return self.state.values_to_show(shown) | ({"rounds": int_value(shown[-1])} if self.view else {})

        require(goal, f"{self.name}: {complaint}", values, given)

    def _prove_termination(self, steps: list[RegionExit], given: Formula) -> None:
        logic, state = self.logic, self.state
        if self.invariant.decreases:
            measure = self.reader.measure(self.invariant.decreases, f"`decreases` of {self.name}", given)
            if_negative, if_no_lower = "`decreases` is below 0", "`decreases` does not fall in a round"
        elif self.count is not None:
            measure = logic.sub(self.count, state.rounds)
            if_negative = if_no_lower = "it changes what it goes through, so it needs `decreases`"
        else:
            self.path.end(Unproved(f"{self.name} may never end: give its invariant `decreases`"))
        path_context().extents.append(state.at(state.at_entry(), measure))
        for step in steps:
            falls = logic.less(state.at(step.result.state, measure), measure)
            self._require(logic.is_natural(measure), if_negative, state.unknowns(), step.conditions)
            self._require(falls, if_no_lower, state.unknowns(), step.conditions)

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
        self._note_for_messages()
        if taken.error:
            self.state.mark_dropped()
            raise taken.error
        signal, frame.dropped = taken.result
        if signal is None:
            return self.loop.orelse(frame)
        return None if signal is BREAK else signal

    def _note_for_messages(self) -> None:
        how = "given only its invariant" if self.invariant.holds else "which has no invariant"
        values = self.frame.variables.items()
        contents = {name: heap.state_of(it).items[0] if type(it) is CellType else it for name, it in values}
        path_context().last_loop = f"after {self.name}, {how}, ", contents
