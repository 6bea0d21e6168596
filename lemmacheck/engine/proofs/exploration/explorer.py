"""Follows every path of a proof's function, until one fails or none is left."""

import math
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.exploration import all_sizes, outside_state
from lemmacheck.engine.proofs.exploration.enumeration import MOST_INPUTS, EnumeratedUnknowns
from lemmacheck.engine.proofs.exploration.frontier import Frontier
from lemmacheck.engine.proofs.exploration.minimising import Size, smallest
from lemmacheck.engine.proofs.exploration.runner import PathRun, Runner
from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
from lemmacheck.engine.proofs.interpreter.libraries import is_built_in
from lemmacheck.engine.proofs.numeric.arithmetic import is_symbolic_number
from lemmacheck.engine.proofs.refusals import (
    KEEPS_STATE,
    Finished,
    Infeasible,
    Refusal,
    Restart,
    SolverGaveUp,
    TooMuchWork,
    Unclear,
    Unconfirmed,
)
from lemmacheck.engine.proofs.smt.budget import PER_CALL, PER_PATH, Budget
from lemmacheck.engine.proofs.smt.solver import Model, Solver
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import Path, PendingPath, ProofState, SmallSize
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.state import Record, active

_PATHS_AFTER_A_REFUSAL = 24  # one of them may still fail
_PATHS_AFTER_A_FAILURE = 200  # one of them may fail on smaller values
_PATHS_BEFORE_LISTING = 500
_TOO_LONG = 10**2000


@dataclass
class Exploration:
    paths: int = 0
    steps: int = 0
    endings: set[str] = field(default_factory=set)
    counterexample: dict[str, Any] | None = None
    refusal: Refusal | None = None
    first_refusal: Refusal | None = None  # of the first try, also where a later one gave an answer
    left_to_reader: str | None = None
    is_for_all_sizes: bool = False
    likely_sizes: list[SmallSize] = field(default_factory=list)  # at which the premise may be met
    record: Record = field(default_factory=Record)

    def add(self, run: PathRun) -> None:
        self.paths += 1
        self.endings.add(run.ending)
        if run.ending == "concluded":
            self.record.add(run.record)

    @property
    def is_open(self) -> bool:
        return self.refusal is not None and self.counterexample is None


def explore(check: Callable[[Unknowns], Any], budget: Budget | None = None) -> Exploration:
    """Tries with merging, then without it, and then each input in turn, for as long as there is no answer."""
    runner = Runner(check)
    proof = ProofState(
        Solver(budget), trusts_circuits=all(map(is_built_in, (active.implementations or {}).values()))
    )
    try:
        explorer = _explored(runner, proof)
        if explorer.found.is_open and proof.has_floats_as_reals and not proof.floats:
            proof.floats = "ieee"  # z3's values may lie between two floats
            explorer = _explored(runner, proof)
        first = explorer.found
        if (
            first.is_open
            and proof.has_merged
            and not proof.is_abstract
            and not isinstance(first.refusal, Unclear)
        ):
            proof.merges = False
            explorer = _explored(runner, proof)
        if proof.is_abstract and explorer.found.counterexample is None:
            found = _with_small_sizes(runner, explorer.found)
            if found.is_open and all_sizes.may_do_better_with_patience(proof):
                return _with_small_sizes(runner, _explored(runner, proof).found)
            return found
        found = explorer.found
        if found.is_open and explorer.can_list_inputs:
            found = _try_every_input(runner, proof)
        if found.is_open and isinstance(found.refusal, TooMuchWork | Unconfirmed):
            found = first
        found.first_refusal = first.refusal
        return found
    finally:
        runner.restore_random_states()
        proof.smt.close()
        outside_state.census.clear()


def _explored(runner: Runner, proof: ProofState) -> "_Explorer":
    while True:
        proof.wanted = True
        proof.smt.reset_limits(proof.small_size and all_sizes.Z3_STEPS_AT_A_SMALL_SIZE)
        explorer = _Explorer(runner, proof)
        try:
            explorer.follow_all()
        except Restart:
            continue
        except SolverGaveUp as error:
            if explorer.found.counterexample is None:
                if proof.might_use_bit_vectors and not proof.uses_bit_vectors:
                    proof.uses_bit_vectors = True
                    continue
                explorer.found.refusal = TooMuchWork(f"z3 answered unknown ({error})")
        return explorer


def _with_small_sizes(runner: Runner, found: Exploration) -> Exploration:
    """After abstract paths: a real counterexample if they left something unproved, or else one real pass."""
    if not found.refusal and "concluded" not in found.endings:
        return found
    for proof in all_sizes.small_theories(not found.refusal, found.likely_sizes):
        try:
            small = _explored(runner, proof).found
        finally:
            proof.smt.close()
        if small.counterexample is not None:
            return small
        if not found.refusal and "concluded" in small.endings:
            found.record = small.record
            return found
    found.refusal = found.refusal or Refusal("no small values meet the premise, so it may be that none do")
    return found


def _try_every_input(runner: Runner, proof: ProofState) -> Exploration:
    found, proof.merges, proof.trusts_circuits = Exploration(), False, False
    digits: list[int] | None = []
    while digits is not None and not found.refusal:
        listed, path = EnumeratedUnknowns(digits), Path(proof, PendingPath([]))
        run = runner.interpreted(path, listed)
        if run.fails:
            found.counterexample = listed.values
            break
        found.add(run)
        found.left_to_reader, found.refusal = listed.left_to_reader, run.refusal
        found.steps += path.steps
        proof.smt.budget.spent += PER_PATH + PER_CALL * path.steps
        if found.steps > 2 * _most_steps() or (proof.smt.budget.left <= 0 and listed.following()):
            found.refusal = TooMuchWork(f"paths are left after {found.steps:,} steps ({path.here()})")
        digits = listed.following()
    return found


def _most_steps() -> int:
    return by_profile(2 * 10**6, 2 * 10**6, 10**8)


def _raised(run: PathRun, path: Path) -> str:
    error = run.error
    assert error
    is_plain = all(type(it) in (str, int) for it in error.args)
    what = traceback.format_exception_only(error)[-1].strip() if is_plain else type(error).__name__
    return f"{what} ({path.raised[1] if path.raised else path.here()})"


class _Explorer:
    def __init__(self, runner: Runner, proof: ProofState) -> None:
        self.runner, self.proof, self.found = runner, proof, Exploration()
        self._waiting = Frontier()
        self._most_paths: int | None = None  # the proof's own limit
        self._last_path = math.inf
        self._inputs: float = 1  # the most that any path has, if they can be listed
        self._share_done = 0.0  # of the tree of paths, were it balanced
        self._sizes = all_sizes.Sizes()
        self._size = Size()  # of the counterexample

    def follow_all(self) -> None:
        followed = 0
        while self._waiting and followed < self._last_path:
            route = self._waiting.take()
            if limit := self._limit_reached(followed):
                self._refuse(
                    TooMuchWork(f"paths are left after {limit}; one branches at {route.branched_at}")
                )
                return
            self._follow(route)
            followed += 1
            self.found.is_for_all_sizes = self._sizes.are_all_covered
            if self.found.counterexample is not None:
                self._last_path = min(self._last_path, followed + _PATHS_AFTER_A_FAILURE)
            elif small := self.proof.small_size:
                is_done = small.stops_at_a_pass and "concluded" in self.found.endings
                is_done |= self.found.steps > self.proof.most_steps
                self._last_path = 0 if is_done else small.most_paths
            elif self.found.refusal and self.proof.is_abstract:
                self._last_path = 0
            elif self.found.refusal:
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
        if (budget := self.proof.smt.budget).left <= 0:
            return f"the budget of {budget.steps:,.0f} steps"
        return f"{_most_steps():,} steps" if self.found.steps > _most_steps() else ""

    def _refuse(self, refusal: Refusal) -> None:
        if not isinstance(refusal, TooMuchWork):
            self._inputs = math.inf  # a refusal stands
        self.found.refusal = self.found.refusal or refusal

    def _follow(self, route: PendingPath) -> None:
        path = Path(self.proof, route)
        run = self.runner.interpreted(path, symbols := SymbolicUnknowns(path))
        self.found.steps += path.steps
        self.proof.smt.budget.spent += PER_PATH + PER_CALL * path.steps
        self._most_paths = symbols.most_paths or self._most_paths
        inputs = math.prod(it or MOST_INPUTS + 1 for it in symbols.choices.values())
        self._inputs = max(self._inputs, min(inputs, MOST_INPUTS + 1))
        self.proof.is_abstract |= path.is_abstract
        signal, path.ended_by = path.ended_by or run.error, None
        if isinstance(signal, Restart | SolverGaveUp):
            raise signal
        try:
            if isinstance(signal, Finished):
                self.found.paths += 1
            elif not isinstance(signal, Infeasible):
                self._judge(path, run, symbols)
                self.found.left_to_reader = symbols.left_to_reader
        except Infeasible:
            pass
        self._share_done += 0.5**path.forks
        for branch in path.regions[0].pending:
            self._waiting.add(branch)

    def _judge(self, path: Path, run: PathRun, symbols: SymbolicUnknowns) -> None:
        smt = self.proof.smt
        if not run.refusal and path.to_replay:
            run.refusal = Refusal(f"{KEEPS_STATE}: it no longer branches ({path.here()})")
        if path.is_abstract:
            self._judge_abstract(path, run, symbols)
            return
        self._sizes.add(symbols)
        if run.refusal:
            model = path.model()
            may_run = (
                not self.proof.small_size
                and not isinstance(run.refusal, Unclear)
                and path.steps <= self.proof.most_steps
            )
            if not (may_run and self._refutes(symbols, True, model)):
                self._refuse(run.refusal)
            return
        is_circuit = path.is_circuit and not path.trace
        breaks = run.ending == "failed" or smt.not_(run.conclusion)
        if breaks is True:
            broken: Model | None = path.model()
        elif is_circuit:
            broken = smt.solve_afresh(path.conditions, breaks)
        else:
            broken = smt.solve(path.conditions, breaks, "conclusion")
        if broken is not None:
            if not self._refutes(symbols, breaks, broken):
                self._refuse(_unconfirmed(run, symbols, broken))
        elif is_circuit and run.ending == "concluded":
            if path.conditions:
                path.model()
            self.found.add(run)
        else:
            self._check_on_plain_values(run, symbols)

    def _judge_abstract(self, path: Path, run: PathRun, symbols: SymbolicUnknowns) -> None:
        """No plain values need take it, so it is not run on any, and a model of z3's refutes nothing."""
        is_sound = run.ending == "concluded" or run.ending == "unmet"
        breaks = not is_sound or (run.ending == "concluded" and path.smt.not_(run.conclusion))
        if refusal := run.refusal or all_sizes.unproved(
            symbols, breaks, "" if is_sound else _raised(run, path)
        ):
            self._refuse(refusal)
        elif is_sound:
            self.found.add(run)
            if run.ending == "concluded":  # and not one that a premise has left out
                self._sizes.add(symbols)
            self.found.likely_sizes = self.found.likely_sizes or all_sizes.likely_size(symbols)

    def _check_on_plain_values(self, run: PathRun, symbols: SymbolicUnknowns) -> None:
        """A path that z3 found no fault on must end in the same way when Python itself runs it."""
        path = symbols.path
        if not symbols.is_rational(model := path.model()):
            model, _ = smallest(symbols, True, model)
        if not symbols.is_rational(model):
            self._refuse(Refusal(f"z3 found only irrational values for a path ({path.here()})"))
            return
        plain = self.runner.on_values(values := symbols.values_in(model), path)
        if plain.fails:
            self._keep(values, Size())
        elif plain.refusal or plain.ending != run.ending:
            self._refuse(
                plain.refusal or Unconfirmed(f"plain values end otherwise than the unknowns ({path.here()})")
            )
        self.found.add(plain)

    def _refutes(self, symbols: SymbolicUnknowns, breaks: Formula, model: Model) -> bool:
        """Whether the smallest values on this path fail when they are plain, or else z3's first ones."""
        if any(
            it.kind is int and abs(it.value_in(model)) >= _TOO_LONG
            for it in symbols.numbers
            if is_symbolic_number(it)
        ):
            where = symbols.path.raised[1] if symbols.path.raised else symbols.path.here()
            self._refuse(
                Refusal(f"it fails on an int too long for Python to print; give it bounds ({where})")
            )
            return True
        small, size = smallest(symbols, breaks, model)
        if self.found.counterexample is not None and size[:2] >= self._size[:2]:
            return True
        candidates = [(symbols.values_in(small), size)]
        if breaks is not True and (first := symbols.values_in(model)) != candidates[0][0]:
            candidates.append((first, Size()))
        for values, its_size in candidates:
            if (run := self.runner.on_values(values, symbols.path)).fails:
                self.found.add(run)
                self._keep(values, its_size)
                return True
        return False

    def _keep(self, values: dict[str, Any], size: Size) -> None:
        if self.found.counterexample is None or size[:2] < self._size[:2]:
            self.found.counterexample, self._size = values, size
            self.proof.wanted = size.is_beaten
        if size[:2] == (0, 0):
            self._last_path = 0


def _unconfirmed(run: PathRun, symbols: SymbolicUnknowns, model: Model) -> Refusal:
    if run.ending == "failed":
        return Unconfirmed(f"only on unknowns it raised {_raised(run, symbols.path)}")
    if not symbols.is_rational(model):
        return Refusal("z3's counterexample is irrational, and the nearest fractions do not fail")
    return Unconfirmed(f"z3's counterexample does not fail on plain values ({symbols.path.here()})")
