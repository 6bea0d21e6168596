"""Follows every path of a proof's function, and judges how each one ends.

Method. At the end of a path, z3 is asked for values that take it and break the conclusion. Either answer is
then checked by Python itself, on plain values: a counterexample must fail, and a path with none must end as
it did in the interpreter. After the first counterexample, the search goes on a little for a smaller one.

The lines at which paths forked take turns, and deep paths wait. So a loop with very many paths does not use
up the limit before a fault elsewhere is found.
"""

import math
import traceback
from contextlib import suppress
from typing import Any

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.enumerator import Frontier
from lemmacheck.engine.proofs.exploration import all_sizes
from lemmacheck.engine.proofs.exploration.endings import Exploration, PathRun
from lemmacheck.engine.proofs.exploration.minimising import SMALLEST, UNMEASURED, ModelSize, minimise
from lemmacheck.engine.proofs.exploration.runner import Runner, most_steps_of_a_search
from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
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
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import Decision, Path, PendingPath
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState, SmallSize

_PATHS_AFTER_A_REFUSAL = 24  # one of them may still fail
_PATHS_AFTER_A_FAILURE = 200  # one of them may fail on smaller values
_PATHS_BEFORE_ENUMERATING = 500
_MOST_INPUTS_TO_ENUMERATE = 1 << 16
_DEEP = 24  # forks
_TOO_LONG_TO_PRINT = 10**2000


class PathSearch:
    def __init__(self, runner: Runner, proof: ProofState) -> None:
        self._runner, self._proof = runner, proof
        self.found = Exploration()
        self.likely_sizes: list[SmallSize] = []  # at which the premise of a proof for all sizes may be met
        self._waiting = Frontier(PendingPath([]))
        self._followed = self._steps = 0
        self._own_limit: int | None = None  # on paths, from `unknown.limit`
        self._stop_after = math.inf  # so many paths, once the verdict is known
        self._inputs: float = 1  # how many values the unknowns have, on the path with the most
        self._share_done = 0.0  # of the tree of paths, were it balanced
        self._coverage = all_sizes.SizeCoverage()
        self._size = UNMEASURED  # of the counterexample

    @property
    def has_few_inputs(self) -> bool:
        """Whether it is worth running each input in turn."""
        return self._inputs <= _MOST_INPUTS_TO_ENUMERATE and not self._own_limit

    def follow_all(self) -> None:
        self._proof.wanted = True
        self._proof.smt.reset_limits(self._proof.small_size and all_sizes.Z3_STEPS_AT_A_SMALL_SIZE)
        while self._waiting and self._followed < self._stop_after:
            pending = self._waiting.take()
            if limit := self._limit_reached():
                self._refuse(
                    TooMuchWork(f"paths are left after {limit}; one branches at {pending.branched_at}")
                )
                return
            self._follow(pending)
            self._followed += 1
            self.found.is_for_all_sizes = self._coverage.are_all_covered
            self._stop_after = min(self._stop_after, self._followed + self._paths_still_wanted())

    def _paths_still_wanted(self) -> float:
        if self.found.counterexample is not None:
            return 0 if self._size == SMALLEST else _PATHS_AFTER_A_FAILURE
        if small := self._proof.small_size:
            has_its_pass = small.stops_at_a_pass and self.found.meets_the_premise
            return (
                0
                if has_its_pass or self._steps > self._proof.most_steps
                else small.most_paths - self._followed
            )
        if self.found.refusal:
            return 0 if self._proof.is_abstract else _PATHS_AFTER_A_REFUSAL
        return math.inf

    def _limit_reached(self) -> str:
        followed, budget = self._followed, self._proof.smt.budget
        # Where every few inputs have a path of their own, it is quicker to run each input.
        is_dense = followed >= _PATHS_BEFORE_ENUMERATING and followed > self._share_done * self._inputs / 2
        most_paths = self._own_limit or by_profile(6_000, 6_000, 100_000)
        if followed >= most_paths or (self.has_few_inputs and is_dense):
            return f"{followed:,} were followed"
        if budget.left <= 0:
            return f"the budget of {budget.steps:,.0f} steps"
        return f"{most_steps_of_a_search():,} steps" if self._steps > most_steps_of_a_search() else ""

    def _refuse(self, refusal: Refusal) -> None:
        if not isinstance(refusal, TooMuchWork):
            self._inputs = math.inf  # so the inputs are not run in turn, which could hide this refusal
        self.found.refusal = self.found.refusal or refusal

    def _follow(self, pending: PendingPath) -> None:
        path = Path(self._proof, pending)
        run = self._runner.interpret(path, unknowns := SymbolicUnknowns(path))
        self._steps += path.steps
        self._own_limit = unknowns.most_paths or self._own_limit
        self._inputs = max(self._inputs, unknowns.count_inputs(_MOST_INPUTS_TO_ENUMERATE))
        self._proof.is_abstract |= path.is_abstract
        path.ended_by = None  # so that z3 can be asked about it
        if isinstance(run.error, Restart | SolverGaveUp):
            raise run.error
        if isinstance(run.error, Finished):
            self.found.paths += 1
        elif not isinstance(run.error, Infeasible):
            with suppress(Infeasible):
                self._judge(run, unknowns)
                self.found.left_to_reader = unknowns.left_to_reader
        self._share_done += 0.5**path.forks
        for branch in path.regions[0].pending:
            forks = sum(type(entry) is Decision and entry.is_fork for entry in branch.trace)
            self._waiting.add(branch, cost=forks // _DEEP, group=branch.branched_at)

    def _judge(self, run: PathRun, unknowns: SymbolicUnknowns) -> None:
        path = unknowns.path
        if not run.refusal and path.to_replay:
            run.end_by(Refusal(f"{KEEPS_STATE}: it no longer branches ({path.here()})"))
        if path.is_abstract:
            self._judge_abstract(run, unknowns)
            return
        self._coverage.add(unknowns)
        if run.refusal:
            self._judge_refused(run.refusal, unknowns)
            return

        is_one_circuit = path.is_circuit and not path.trace
        breaks = run.ending == "failed" or path.smt.not_(run.conclusion)
        if breaks is True:
            broken: Model | None = path.model()
        elif is_one_circuit:
            broken = path.smt.solve_afresh(path.conditions, breaks)
        else:
            broken = path.smt.solve(path.conditions, breaks, "conclusion")

        if broken is not None:
            if not self._try_to_refute(unknowns, breaks, broken):
                self._refuse(_unconfirmed(run, unknowns, broken))
        elif is_one_circuit and run.ending == "concluded":
            if path.conditions:
                path.model()  # the premise must be possible
            self.found.add(run)
        else:
            self._confirm_pass(run, unknowns)

    def _judge_refused(self, refusal: Refusal, unknowns: SymbolicUnknowns) -> None:
        """Python can run what the interpreter refused, and values that got this far may well fail."""
        path, model = unknowns.path, unknowns.path.model()
        may_never_end = self._proof.small_size or path.steps > self._proof.most_steps
        if may_never_end or isinstance(refusal, Unclear) or not self._try_to_refute(unknowns, True, model):
            self._refuse(refusal)

    def _judge_abstract(self, run: PathRun, unknowns: SymbolicUnknowns) -> None:
        """No plain values need take it, so it is not run on any, and a model of z3's refutes nothing."""
        if run.refusal:
            self._refuse(run.refusal)
            return
        path, has_raised = unknowns.path, run.ending not in ("concluded", "unmet")
        breaks = has_raised or (run.ending == "concluded" and path.smt.not_(run.conclusion))
        failure = _error_text(run, path) if has_raised else ""
        if refusal := all_sizes.why_unproved(unknowns, breaks, failure):
            self._refuse(refusal)
        elif not has_raised:
            self.found.add(run)
            if run.ending == "concluded":
                self._coverage.add(unknowns)
            self.likely_sizes = self.likely_sizes or all_sizes.sizes_for_the_premise(unknowns)

    def _confirm_pass(self, run: PathRun, unknowns: SymbolicUnknowns) -> None:
        """A path that z3 found no fault on must end in the same way when Python itself runs it."""
        path = unknowns.path
        if not unknowns.is_rational(model := path.model()):
            model, _ = minimise(unknowns, True, model)
        if not unknowns.is_rational(model):
            self._refuse(Refusal(f"z3 found only irrational values for a path ({path.here()})"))
            return
        plain = self._runner.run_plainly(values := unknowns.values_in(model), path)
        if plain.fails:
            self._keep_counterexample(values, UNMEASURED)
        elif plain.refusal:
            self._refuse(plain.refusal)
        elif plain.ending != run.ending:
            self._refuse(Unconfirmed(f"plain values end otherwise than the unknowns ({path.here()})"))
        self.found.add(plain)

    def _try_to_refute(self, unknowns: SymbolicUnknowns, breaks: Formula, model: Model) -> bool:
        """Runs the smallest values on this path, and then z3's first ones. True if that settles the path."""
        ints = (it for it in unknowns.numbers if is_symbolic_number(it) and it.kind is int)
        if any(abs(it.value_in(model)) >= _TOO_LONG_TO_PRINT for it in ints):
            where = _where_it_failed(unknowns.path)
            self._refuse(
                Refusal(f"it fails on an int too long for Python to print; give it bounds ({where})")
            )
            return True
        small, size = minimise(unknowns, breaks, model)
        if self.found.counterexample is not None and size >= self._size:
            return True
        candidates = [(unknowns.values_in(small), size)]
        if breaks is not True and (first := unknowns.values_in(model)) != candidates[0][0]:
            candidates.append((first, UNMEASURED))
        for values, its_size in candidates:
            if (run := self._runner.run_plainly(values, unknowns.path)).fails:
                self.found.add(run)
                self._keep_counterexample(values, its_size)
                return True
        return False

    def _keep_counterexample(self, values: dict[str, Any], size: ModelSize) -> None:
        if self.found.counterexample is None or size < self._size:
            self.found.counterexample, self._size = values, size
            self._proof.wanted = size.is_beaten


def _where_it_failed(path: Path) -> str:
    return path.raised[1] if path.raised else path.here()


def _error_text(run: PathRun, path: Path) -> str:
    """With its message, unless that may hold a symbolic value."""
    error = run.error
    assert error
    is_plain = all(type(it) in (str, int) for it in error.args)
    what = traceback.format_exception_only(error)[-1].strip() if is_plain else type(error).__name__
    return f"{what} ({_where_it_failed(path)})"


def _unconfirmed(run: PathRun, unknowns: SymbolicUnknowns, model: Model) -> Refusal:
    if run.ending == "failed":
        return Unconfirmed(f"only on unknowns it raised {_error_text(run, unknowns.path)}")
    if not unknowns.is_rational(model):
        return Refusal("z3's counterexample is irrational, and the nearest fractions do not fail")
    return Unconfirmed(f"z3's counterexample does not fail on plain values ({unknowns.path.here()})")
