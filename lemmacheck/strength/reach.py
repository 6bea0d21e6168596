"""Which lines of the user's code each claim reaches, and with which cases."""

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
from lemmacheck.strength.corpus import Kept, choices_of
from lemmacheck.strength.trial import Needs, RunClaim, Stop, address_space

Line: TypeAlias = tuple[str, int]  # a file, with its links resolved, and a line in it

_WORK_ALLOWED = math.inf, 600_000, 400_000  # for each part of `Kept`, in the units of `LineTracer.work`


class KeptCase(NamedTuple):
    stored: StoredCase
    work: int
    rank: int  # its part of `Kept`


@dataclass
class Reach:
    """Of one claim, on the code as it is."""

    claim: str
    cases: list[KeptCase] = field(default_factory=list)
    # Every line that ran, with the places in `cases` of those that ran it.
    lines: dict[Line, list[int]] = field(default_factory=dict)
    lines_of_the_rest: set[Line] = field(default_factory=set)  # see `Part`
    not_passed: int = 0  # cases of the rest, such as those outside a premise
    compiled: set[Line] = field(default_factory=set)  # the first lines of the functions that numba runs
    needs: Needs = field(default_factory=Needs)


class LineTracer:
    """Notes the lines that run in the user's own files, and in those that `--code` names."""

    def __init__(self, named_files: Collection[str]) -> None:
        self._named_files = named_files
        self._tracers: dict[str, Callable[..., Any] | None] = {}  # by the name that the code has for its file
        self._lines: dict[str, set[int]] = defaultdict(set)
        self.work = 0  # calls of any function, and lines of these files: a clock that is the same everywhere

    @contextmanager
    def tracing(self) -> Iterator[None]:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)
            threading.settrace(None)

    def take_lines(self) -> frozenset[Line]:
        """Those that ran since the last time."""
        taken = frozenset((file, line) for file, lines in list(self._lines.items()) for line in list(lines))
        for lines in list(self._lines.values()):
            lines.clear()
        return taken

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        self.work += 1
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
            self.work += 1
            return on_line

        return on_line


def reach_of(claim_id: str, run_claim: RunClaim, tracer: LineTracer, kept: Kept) -> Reach:
    """Runs the claim as it will run on a mutant, under the tracer."""
    reach, started, memory = Reach(claim_id), time.process_time(), address_space()
    with tracer.tracing():
        for rank, (cases, work) in enumerate(zip(kept, _WORK_ALLOWED, strict=True)):
            with suppress(Stop):
                run_claim(claim_id, _KeptCases(reach, tracer, rank, work), "kept", cases)
        fixtures = tracer.take_lines()
        run_claim(claim_id, rest := _Rest(reach), "rest")
    lines = tracer.take_lines() | _lines_interpreted()
    reach.lines_of_the_rest = set(lines) if rest.has_cases else set()
    for line in lines | fixtures:
        reach.lines.setdefault(line, [])
    reach.needs.seconds = time.process_time() - started
    reach.needs.memory = address_space("VmPeak") - memory
    reach.compiled = _functions_of_numba()
    reach.needs.has_numba = bool(reach.compiled)
    return reach


class _Rest(Watcher):
    def __init__(self, reach: Reach) -> None:
        self._reach, self.has_cases = reach, False

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        started, on_the_clock, needs = time.process_time(), time.perf_counter(), self._reach.needs
        judgement = case.judge()
        seconds = time.process_time() - started
        needs.slowest_case = max(needs.slowest_case, seconds)
        needs.longest_wait = max(needs.longest_wait, time.perf_counter() - on_the_clock)
        if case.case.choices is not None:
            needs.by_case[case.seed] = seconds
        return judgement

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        self.has_cases = True
        self._reach.not_passed += judgement.status != "passed"


class _KeptCases(_Rest):
    def __init__(self, reach: Reach, tracer: LineTracer, rank: int, work: float) -> None:
        super().__init__(reach)
        self._tracer, self._rank = tracer, rank
        self._work_before, self._work_left = tracer.work, work

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        reach, work = self._reach, self._tracer.work - self._work_before
        places = [len(reach.cases)] if judgement.status == "passed" else []
        for line in self._tracer.take_lines():  # with those that its strategies ran
            reach.lines.setdefault(line, []).extend(places)
        if places:
            reach.cases.append(KeptCase(choices_of(case), work, self._rank))
        self._work_left -= work
        self._work_before = self._tracer.work
        if self._work_left < 0:
            raise Stop


def _lines_interpreted() -> set[Line]:
    """No tracer sees the prover at work, so every line of a function that it has entered counts."""
    prover = sys.modules.get("lemmacheck.engine.proofs.interpreter.functions")
    codes = [it for code in prover.interpreted_code() for it in (code, *code_within(code))] if prover else []
    return {
        (os.path.realpath(code.co_filename), line) for code in codes for *_, line in code.co_lines() if line
    }


def _functions_of_numba() -> set[Line]:
    if not (module := sys.modules.get("numba.core.dispatcher")):
        return set()
    gc.unfreeze()
    codes = [it.py_func.__code__ for it in gc.get_objects() if issubclass(type(it), module.Dispatcher)]
    return {(os.path.realpath(code.co_filename), code.co_firstlineno) for code in codes}
