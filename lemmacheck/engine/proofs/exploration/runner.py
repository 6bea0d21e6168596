"""One run of a proof's function: in the interpreter, or by Python itself on plain values."""

import gc
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs import models  # noqa: F401 (importing the models registers them)
from lemmacheck.engine.proofs.exploration.endings import PathRun
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.errors import catchable
from lemmacheck.engine.proofs.interpreter.functions import interpreting_callbacks
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.refusals import Refusal, Restart, SolverGaveUp
from lemmacheck.engine.proofs.smt.budget import PER_CALL, PER_PATH
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.unknowns import Unknowns, as_bit, conclusion_of
from lemmacheck.engine.state import CaseRecord, active

_NO_ANSWER = (Refusal, Restart, SolverGaveUp)


def most_steps_of_a_search() -> int:
    """Calls and rounds of loops, on all paths together."""
    return by_profile(2 * 10**6, 2 * 10**6, 10**8)


class InterpretedUnknowns(Unknowns):
    """The unknowns of a run in the interpreter. Any code of the user's that they call runs there too."""

    def __init__(self, path: Path) -> None:
        super().__init__({})
        self.path = path
        self.changed_by_strategies: dict[int, Any] = {}  # by id: objects that the heap counts as old

    def again(self) -> "InterpretedUnknowns":
        """Those for a second run along the same path, after this one has ended."""
        raise NotImplementedError

    def condition(self, value: Any) -> Formula:
        """A conclusion, a premise or an operand of `all` or `any`, which must be a bool, 0 or 1."""
        return bool(as_bit(value))

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        return operations.apply(function, arguments, keywords)

    def drawn_by(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        path = self.path
        # The call is no part of setting the case up, so it may not use an old iterator or the world outside.
        before, path.has_unknowns = path.has_unknowns, True
        try:
            return operations.apply(function, arguments, keywords)
        finally:
            path.has_unknowns = before
            if not path.ended_by:
                self.changed_by_strategies |= {id(it): it for it in heap.changed_old_objects()}
                if not self.changed_by_strategies.keys().isdisjoint(path.proof.outside_state):
                    path.refuse(
                        "a strategy's function changes something outside it, so later draws may differ"
                    )

    def _items(self, values: Iterable[Any]) -> list[Any]:
        return list(values if self.path.is_circuit else operations.iterate(values))

    def _equal(self, this: Any, that: Any) -> Any:
        return operations.binary("eq", this, that)


class Runner:
    """Every run starts from the same state of the global random generators."""

    def __init__(self, check: Callable[[Unknowns], Any]) -> None:
        self._check = check
        self._random_states: tuple[Any, Any] = random.getstate(), np.random.get_state()

    def restore_random_states(self) -> None:
        random.setstate(self._random_states[0])
        np.random.set_state(self._random_states[1])

    def interpret(self, path: Path, unknowns: InterpretedUnknowns) -> PathRun:
        """Afterwards every object that is older than the run is as it was."""
        run = self._interpret_once(path, unknowns)
        path.smt.budget.spent += PER_PATH + PER_CALL * path.steps
        if unknowns.changed_by_strategies and not isinstance(run.error, _NO_ANSWER):
            self._look_for_outside_state(run, unknowns)
        return run

    def _look_for_outside_state(self, run: PathRun, first: InterpretedUnknowns) -> None:
        """The heap counts some new objects as old, such as the list of a dataclass's `default_factory`.

        One that is really old is changed by a second run too. The proof then restarts, to refuse that change.
        """
        second, changed = first.again(), first.changed_by_strategies
        error = self._interpret_once(second.path, second).error
        current.path = first.path
        if old := changed.keys() & second.changed_by_strategies.keys():
            first.path.proof.outside_state |= {key: changed[key] for key in old}
            run.end_by(Restart())
        elif isinstance(error, _NO_ANSWER):
            run.end_by(error)

    def _interpret_once(self, path: Path, unknowns: InterpretedUnknowns) -> PathRun:
        run, current.path = PathRun(), path
        with self._recording(run), _interpreter_ready(path, run.record):
            try:
                expose(list(active.implementations.values()))
                conclusion = conclusion_of(lambda it: operations.call(self._check, it), unknowns)
                run.conclusion = unknowns.condition(conclusion)
            except BaseException as error:
                raise catchable(path, error) from None
            finally:
                noted = list(active.strays.errors)
                heap.undo(path.regions[0])
                active.strays.errors[:] = noted
        if left := next((it for it in path.suspended_frames if it.cleanups), None):
            what = "a generator is left inside `with` or `try`, which Python ends when it frees it"
            path.ended_by = path.ended_by or Refusal(f"{what} ({place(left.file, left.line)})")
        if path.ended_by:
            run.end_by(path.ended_by)
        return run

    def run_plainly(self, values: Mapping[str, Any], path: Path) -> PathRun:
        """`path` is one that these values take, so it has saved each older object that they change."""
        run = PathRun()
        try:
            with self._recording(run), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                run.conclusion = bool(as_bit(conclusion_of(self._check, Unknowns(values))))
        finally:
            heap.undo(path.regions[0])
            for cached, size in path.proof.caches.values():
                if not size:
                    cached.cache_clear()
        return run

    @contextmanager
    def _recording(self, run: PathRun) -> Iterator[None]:
        """Puts the run's ending in `run`, and leaves no trace of it in the case's record or stray errors."""
        self.restore_random_states()
        with active.strays.set_aside() as errors:
            try:
                with active.recording(run.record), warnings.catch_warnings():
                    yield
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                errors.append(error)
        if errors:
            run.end_by(errors[0])


@contextmanager
def _interpreter_ready(path: Path, record: CaseRecord) -> Iterator[None]:
    collects = gc.isenabled()
    gc.disable()  # a finaliser could otherwise run a hooked method at any moment
    path.births[id(record.roles_called)] = sys.maxsize, record.roles_called  # ours, and never undone
    try:
        with interpreting_callbacks(path), np.errstate(**np.geterr()):
            yield
    finally:
        path.is_running = False
        sys.setrecursionlimit(path.recursion_limit)
        if collects:
            gc.enable()
