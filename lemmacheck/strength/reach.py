"""Line coverage: which lines of the user's code each claim reaches, and with which of its kept cases."""

import gc
import math
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.results import Evidence, StoredCase
from lemmacheck.engine.tracebacks import is_installed, is_ours
from lemmacheck.strength.corpus import KeptCases, choices_of
from lemmacheck.strength.limits import ClaimCost, address_space
from lemmacheck.strength.loaded_claims import LoadedClaims, StopClaim

SourceLine: TypeAlias = tuple[str, int]  # a file, with its links resolved, and a line in it

_STEPS_FOR_FURTHER_CASES = 1_000_000  # of one claim, as `LineTracer` counts them


class TracedCase(NamedTuple):
    stored: StoredCase
    steps: int


@dataclass
class Reach:
    """Of one claim, on the code as it is."""

    claim: str
    cost: ClaimCost
    cases: list[TracedCase] = field(default_factory=list)
    # Every line that ran, with the places in `cases` of those that ran it.
    lines: dict[SourceLine, list[int]] = field(default_factory=dict)
    setup_lines: set[SourceLine] = field(default_factory=set)  # they ran before the first case
    undrawn_lines: set[SourceLine] = field(default_factory=set)  # see `Part`
    undrawn_not_passed: int = 0  # cases of that part, such as those outside a premise
    expects_failure: bool = False  # a case fails, and yet the test passes, as under `pytest.raises`
    compiled: set[SourceLine] = field(default_factory=set)  # the first lines of the functions that numba runs


class LineTracer:
    """Notes the lines that run in the user's own files, and in those that `--code` names."""

    def __init__(self, named_files: Collection[str]) -> None:
        self._named_files = named_files
        self._tracers: dict[str, Callable[..., Any] | None] = {}  # by the name that the code has for its file
        self._lines: dict[str, set[int]] = defaultdict(set)
        self.steps = 0  # calls of any function, and lines of these files: a clock that is the same everywhere

    @contextmanager
    def tracing(self) -> Iterator[None]:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)
            threading.settrace(None)

    def take_lines(self) -> set[SourceLine]:
        """Those that ran since the last time."""
        taken = {(file, line) for file, lines in list(self._lines.items()) for line in list(lines)}
        for lines in list(self._lines.values()):
            lines.clear()
        return taken

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        self.steps += 1
        try:
            return self._tracers[frame.f_code.co_filename]
        except KeyError:
            name = frame.f_code.co_filename
            return self._tracers.setdefault(name, self._tracer_for(name))

    def _tracer_for(self, name: str) -> Callable[..., Any] | None:
        file = os.path.realpath(name)
        if file not in self._named_files and (is_installed(name) or is_ours(name)):
            return None
        note = self._lines[file].add

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            note(frame.f_lineno)
            self.steps += 1
            return on_line

        return on_line


def trace_claim(claims: LoadedClaims, claim_id: str, kept: KeptCases, tracer: LineTracer) -> Reach:
    """Runs the claim as it will run on a mutant, under the tracer."""
    reach = Reach(claim_id, ClaimCost(slowest_searched=kept.slowest_case))
    started, memory = time.process_time(), address_space()
    with tracer.tracing():
        for cases, steps in (kept.covering, math.inf), (kept.further, _STEPS_FOR_FURTHER_CASES):
            with suppress(StopClaim):
                claims.run(claim_id, _KeptCaseTracer(reach, tracer, steps), "kept", cases)
        reach.setup_lines |= tracer.take_lines()
        claims.run(claim_id, undrawn := _CaseTimer(reach), "undrawn")
        claims.close()
    later_lines = tracer.take_lines() | _lines_interpreted()
    reach.undrawn_lines = later_lines if undrawn.statuses else set()
    reach.undrawn_not_passed = sum(status != "passed" for status in undrawn.statuses)
    for line in later_lines | reach.setup_lines:
        reach.lines.setdefault(line, [])
    reach.compiled = _functions_of_numba()
    reach.cost.seconds = time.process_time() - started
    reach.cost.memory = address_space("VmPeak") - memory
    reach.cost.has_numba = bool(reach.compiled)
    return reach


class _CaseTimer(Watcher):
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self.statuses: list[str] = []

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        started, on_the_clock, cost = time.process_time(), time.perf_counter(), self._reach.cost
        judgement = case.judge()
        seconds = time.process_time() - started
        cost.slowest_case = max(cost.slowest_case, seconds)
        cost.longest_wait = max(cost.longest_wait, time.perf_counter() - on_the_clock)
        if case.case.choices is not None:
            cost.by_seed[case.seed] = seconds
        self._reach.expects_failure |= judgement.status == "refuted"
        return judgement

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        self.statuses.append(judgement.status)


class _KeptCaseTracer(_CaseTimer):
    def __init__(self, reach: Reach, tracer: LineTracer, steps: float) -> None:
        super().__init__(reach)
        self._tracer, self._steps_left = tracer, steps
        self._steps_before: int | None = None  # at the end of the last case

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        if self._steps_before is None:
            self._reach.setup_lines |= self._tracer.take_lines()
            self._steps_before = self._tracer.steps
        return super().judge(case, so_far)

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        reach, steps = self._reach, self._tracer.steps - (self._steps_before or 0)
        places = [len(reach.cases)] if judgement.status == "passed" else []
        for line in self._tracer.take_lines():  # with those that its strategies ran
            reach.lines.setdefault(line, []).extend(places)
        if places:
            reach.cases.append(TracedCase(choices_of(case), steps))
        self._steps_left -= steps
        self._steps_before = self._tracer.steps
        if self._steps_left < 0:
            raise StopClaim


def _lines_interpreted() -> set[SourceLine]:
    """No tracer sees the prover at work, so every line of a function that it has entered counts."""
    prover = sys.modules.get("lemmacheck.engine.proofs.interpreter.functions")
    codes = [it for code in prover.interpreted_code() for it in (code, *code_within(code))] if prover else []
    return {
        (os.path.realpath(code.co_filename), line) for code in codes for *_, line in code.co_lines() if line
    }


def _functions_of_numba() -> set[SourceLine]:
    if not (module := sys.modules.get("numba.core.dispatcher")):
        return set()
    gc.unfreeze()  # the collector does not list frozen objects
    codes = [it.py_func.__code__ for it in gc.get_objects() if issubclass(type(it), module.Dispatcher)]
    return {(os.path.realpath(code.co_filename), code.co_firstlineno) for code in codes}
