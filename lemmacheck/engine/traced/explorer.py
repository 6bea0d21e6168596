"""Follows every path of a proof's function, until one fails or none is left."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.traced.frontier import Frontier
from lemmacheck.engine.traced.guesses import guessed_counterexample
from lemmacheck.engine.traced.listing import MOST_INPUTS, Listed
from lemmacheck.engine.traced.path import KEEPS_STATE, Impossible, NeedsVectors, Path, Route, Theory
from lemmacheck.engine.traced.refusals import Refusal, TooMany, Unclear
from lemmacheck.engine.traced.runs import Run, Runner, difference, shared_state
from lemmacheck.engine.traced.smallest import Size, smallest
from lemmacheck.engine.traced.smt import Formula, Model, Smt, SolverGaveUp
from lemmacheck.engine.traced.symbols import Symbols
from lemmacheck.engine.traced.unknowns import Unknowns
from lemmacheck.engine.traced.watch import Watch
from lemmacheck.engine.state import Record

_PATHS_AFTER_A_REFUSAL = 24  # one of them may still fail
_PATHS_AFTER_A_FAILURE = 200  # one of them may fail on smaller values
_PATHS_BEFORE_LISTING = 500


@dataclass
class Outcome:
    paths: int = 0
    endings: set[str] = field(default_factory=set)
    counterexample: dict[str, Any] | None = None
    refusal: Refusal | None = None
    left_to_reader: str | None = None
    record: Record = field(default_factory=Record)

    def add(self, run: Run) -> None:
        self.paths += 1
        self.endings.add(run.ending)
        if run.ending == "concluded":
            self.record.add(run.record)


def explore(check: Callable[[Unknowns], Any]) -> Outcome:
    runner = Runner(check)
    try:
        return _explore(runner, uses_vectors=False)
    except NeedsVectors:
        return _explore(runner, uses_vectors=True)
    finally:
        runner.toss_the_same_coins()


def _explore(runner: Runner, uses_vectors: bool) -> Outcome:
    explorer = _Explorer(runner, Theory(Smt(), uses_vectors))
    try:
        explorer.follow_all()
    except SolverGaveUp as error:
        if explorer.outcome.counterexample is None:
            if explorer.theory.might_use_vectors and not uses_vectors:
                raise NeedsVectors from None
            explorer.outcome.refusal = TooMany(f"z3 answered unknown ({error})")
    finally:
        explorer.theory.smt.close()
    outcome = explorer.outcome
    if outcome.refusal and outcome.counterexample is None and explorer.can_list_inputs:
        return _try_every_input(runner)
    if isinstance(outcome.refusal, TooMany) and outcome.counterexample is None:
        outcome.counterexample = guessed_counterexample(runner)
    return outcome


def _try_every_input(runner: Runner) -> Outcome:
    outcome, steps, previous = Outcome(), 0, None
    digits: list[int] | None = []
    while digits is not None and not outcome.refusal:
        listed = Listed(digits, watch := Watch())
        run = runner.on_plain(listed, watch)
        if run.fails:
            outcome.counterexample = listed.values
            break
        outcome.add(run)
        outcome.left_to_reader = listed.left_to_reader
        outcome.refusal = run.refusal or (shared_state(previous, run) if previous else None)
        if (steps := steps + len(watch.steps)) > 2 * _most_steps():
            outcome.refusal = TooMany(f"paths are left after {steps:,} instructions ({watch.last_place()})")
        digits, previous = listed.following(), run
    return outcome


def _unconfirmed(run: Run, symbols: Symbols, model: Model) -> Refusal:
    if run.failure:
        return Refusal(f"only on unknowns it raised {run.failure}")
    if not symbols.is_rational(model):
        return Refusal("z3's counterexample is irrational, and the nearest fractions do not fail")
    return Refusal(f"z3's counterexample does not fail on plain values ({run.watch.last_place()})")


def _most_steps() -> int:
    return by_profile(2 * 10**7, 2 * 10**7, 10**9)


class _Explorer:
    def __init__(self, runner: Runner, theory: Theory) -> None:
        self.runner, self.theory, self.outcome = runner, theory, Outcome()
        self._waiting = Frontier()
        self._steps = 0
        self._most_paths: int | None = None  # the proof's own limit
        self._last_path = math.inf
        self._inputs: float = 1  # the most that any path has, if they can be listed
        self._share_done = 0.0  # of the tree of paths, were it balanced
        self._size = Size()  # of the counterexample

    def follow_all(self) -> None:
        followed = 0
        while self._waiting and followed < self._last_path:
            route = self._waiting.take()
            if limit := self._limit_reached(followed):
                self._refuse(TooMany(f"paths are left after {limit}; one branches at {route.branched_at}"))
                return
            self._follow(route)
            followed += 1
            if self.outcome.counterexample is not None:
                self._last_path = min(self._last_path, followed + _PATHS_AFTER_A_FAILURE)
            elif self.outcome.refusal:
                self._last_path = min(self._last_path, followed + _PATHS_AFTER_A_REFUSAL)

    @property
    def can_list_inputs(self) -> bool:
        return self._inputs <= MOST_INPUTS and not self._most_paths

    def _limit_reached(self, followed: int) -> str:
        # Listing the inputs is quicker than exploring, where each few of them have a path of their own.
        is_dense = followed >= _PATHS_BEFORE_LISTING and followed > self._share_done * self._inputs / 2
        if followed >= (self._most_paths or by_profile(6_000, 6_000, 100_000)) or (
            is_dense and self.can_list_inputs
        ):
            return f"{followed:,} were followed"
        return f"{_most_steps():,} instructions" if self._steps > _most_steps() else ""

    def _refuse(self, refusal: Refusal) -> None:
        if not isinstance(refusal, TooMany):
            self._inputs = math.inf  # a refusal stands
        self.outcome.refusal = self.outcome.refusal or refusal

    def _follow(self, route: Route) -> None:
        path = Path(self.theory, route)
        if self._judge(path):
            # The first run may have filled a cache, or imported a module, which the second then skipped.
            again = Path(self.theory, Route(path.decisions, path.witness, route.branched_at))
            if refusal := self._judge(again):
                self._refuse(refusal)
            elif again.branches:
                self._refuse(Refusal(f"{KEEPS_STATE}: it now branches at {again.branches[0].branched_at}"))
        self._share_done += 0.5**path.forks
        for branch in path.branches:
            self._waiting.add(branch)

    def _judge(self, path: Path) -> Refusal | None:
        """Runs the path. Gives a refusal only if another try might do better."""
        try:
            run, symbols = self.runner.on_unknowns(path)
            self._steps += len(run.watch.steps)
            self._most_paths, self.outcome.left_to_reader = symbols.most_paths, symbols.left_to_reader
            inputs = math.prod(it or MOST_INPUTS + 1 for it in symbols.choices.values())
            self._inputs = max(self._inputs, min(inputs, MOST_INPUTS + 1))
            if path.ended_by and not isinstance(path.ended_by, Refusal):
                raise path.ended_by
            path.ended_by = None
            return self._judge_run(path, run, symbols)
        except Impossible:
            return None
        finally:
            path.is_open = False

    def _judge_run(self, path: Path, run: Run, symbols: Symbols) -> Refusal | None:
        smt = self.theory.smt
        if not run.refusal and len(path.decisions) < len(path.route.decisions):
            run.refusal = Refusal(f"{KEEPS_STATE}: it no longer branches ({run.watch.last_place()})")
        if run.refusal:
            if isinstance(run.refusal, Unclear) or not self._refutes(symbols, True, path.model()):
                self._refuse(run.refusal)
            return None
        is_circuit = not run.watch.steps and not path.decisions
        breaks = run.ending == "failed" or smt.not_(run.conclusion)
        if breaks is True:
            model = path.model()
        elif is_circuit:
            model = smt.solve_afresh(path.conditions, breaks)
        else:
            model = smt.solve(path.conditions, breaks, "conclusion")
        if model is not None:
            if not self._refutes(symbols, breaks, model):
                self._refuse(_unconfirmed(run, symbols, model))
            return None
        if is_circuit and run.ending == "concluded":
            if path.conditions:
                path.model()
            self.outcome.add(run)
            return None
        if not symbols.is_rational(model := path.model()):
            model, _ = smallest(symbols, True, model)
        if not symbols.is_rational(model):
            return Refusal(f"z3 found only irrational values for a path ({run.watch.last_place()})")
        values = symbols.values_in(model)
        on_values = self.runner.on_values(values)
        if on_values.fails:
            self._keep(values, Size())
        elif refusal := difference(run, on_values):
            return refusal
        self.outcome.add(on_values)
        return None

    def _refutes(self, symbols: Symbols, breaks: Formula, model: Model) -> bool:
        """Whether the smallest values on this path fail when they are plain, or else z3's first ones."""
        small, size = smallest(symbols, breaks, model)
        if self.outcome.counterexample is not None and size[:2] >= self._size[:2]:
            return True
        candidates = [(symbols.values_in(small), size)]
        if (first := symbols.values_in(model)) != candidates[0][0]:
            candidates.append((first, Size()))
        for values, its_size in candidates:
            if (run := self.runner.on_values(values, guards=False)).fails:
                self.outcome.add(run)
                self._keep(values, its_size)
                return True
        return False

    def _keep(self, values: dict[str, Any], size: Size) -> None:
        if self.outcome.counterexample is None or size[:2] < self._size[:2]:
            self.outcome.counterexample, self._size = values, size
            self.theory.wanted = size.is_beaten
        if size[:2] == (0, 0):
            self._last_path = 0
