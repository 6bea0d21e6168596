"""One run of a proof's function: in the interpreter, or by Python itself on plain values."""

import gc
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from lemmacheck.engine.proofs import models  # noqa: F401 (importing the models registers them)
from lemmacheck.engine.proofs.interpreter import callbacks, handlers, native, operations
from lemmacheck.engine.proofs.refusals import PathStop, Refusal
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.unknowns import Unknowns, as_bit, conclusion_of
from lemmacheck.engine.signals import PremiseUnmet
from lemmacheck.engine.state import Record, active
from lemmacheck.engine.strays.errors import strays


@dataclass
class PathRun:
    ending: Literal["concluded", "unmet", "declined", "failed"] = "concluded"
    conclusion: Formula = True
    error: BaseException | None = None
    refusal: Refusal | None = None
    record: Record = field(default_factory=Record)

    @property
    def fails(self) -> bool:
        return not self.refusal and (self.ending == "failed" or self.conclusion is False)

    def end_by(self, error: BaseException) -> None:
        self.error = error
        if isinstance(error, Refusal):
            self.refusal = error
        elif isinstance(error, PremiseUnmet):
            self.ending = "unmet"
        elif isinstance(error, NotImplementedError):
            self.ending = "declined"
        elif not isinstance(error, PathStop):
            self.ending = "failed"


class Runner:
    def __init__(self, check: Callable[[Unknowns], Any]) -> None:
        self._check = check
        self._random_states: tuple[Any, Any] = random.getstate(), np.random.get_state()

    def restore_random_states(self) -> None:
        random.setstate(self._random_states[0])
        np.random.set_state(self._random_states[1])

    def interpreted(self, path: Path, unknowns: Unknowns) -> PathRun:
        """Afterwards every older object is as it was, and `path.ended_by` has any signal of the engine's."""
        run, current.path = PathRun(), path
        with self._noting(run), _interpreter_ready(path, run.record):
            try:
                native.exposed(list((active.implementations or {}).values()))
                conclusion = conclusion_of(lambda it: operations.call(self._check, it), unknowns)
                run.conclusion = unknowns.condition(conclusion)
            except BaseException as error:
                raise handlers.catchable(path, error) from None
            finally:
                noted = list(strays.errors)
                heap.undo(path.regions[0])
                strays.errors[:] = noted
                if left := next((it for it in path.suspended_frames if it.cleanups), None):
                    what = "a generator is left inside `with` or `try`, which Python ends when it frees it"
                    path.ended_by = path.ended_by or Refusal(f"{what} ({place(left.file, left.line)})")
        if path.ended_by:
            run.refusal = None
            run.end_by(path.ended_by)
        return run

    def on_values(self, values: Mapping[str, Any], path: Path) -> PathRun:
        """`path` is one that these values take, so it has saved each older object that they change."""
        run = PathRun()
        try:
            with self._noting(run), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                run.conclusion = bool(as_bit(conclusion_of(self._check, Unknowns(values))))
        finally:
            heap.undo(path.regions[0])
            for cached, size in path.proof.caches.values():
                if not size:
                    cached.cache_clear()
        return run

    @contextmanager
    def _noting(self, run: PathRun) -> Iterator[None]:
        """Puts the run's ending in `run`, and leaves no trace of it in the case's record or stray errors."""
        self.restore_random_states()
        noted = len(strays.errors)
        errors = []
        try:
            with active.recording(run.record), warnings.catch_warnings():
                yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            errors.append(error)
        errors[:0] = strays.errors[noted:]
        del strays.errors[noted:]
        if errors:
            run.end_by(errors[0])


@contextmanager
def _interpreter_ready(path: Path, record: Record) -> Iterator[None]:
    collects = gc.isenabled()
    gc.disable()  # a finaliser could otherwise run a hooked method at any moment
    path.births[id(record.roles_called)] = sys.maxsize, record.roles_called  # ours, and never undone
    try:
        with callbacks.hooks.running(), np.errstate(**np.geterr()):
            yield
    finally:
        path.is_running = False
        sys.setrecursionlimit(path.recursion_limit)
        if collects:
            gc.enable()
