"""Runs the cases of a search on instrumented code, and tells what each one reached.

A function is instrumented once a case is seen to call it. That takes a profiler, so it is done on a second
run of a few cases: the first, each that reaches something new, and one now and then. The same run logs the
operands of comparisons.
"""

import inspect
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from types import CodeType
from typing import Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.claims import Check
from lemmacheck.engine.instrument import Definition, Patch, definitions_of, functions_called, is_under_test
from lemmacheck.engine.instrument.definitions import Replacements
from lemmacheck.engine.results import FunctionCoverage
from lemmacheck.engine.roles import is_built_in
from lemmacheck.engine.search.feedback.clock import clock
from lemmacheck.engine.search.feedback.comparisons import Comparison, Operands, improved, turned
from lemmacheck.engine.search.feedback.probes import AddProbes, Probes
from lemmacheck.engine.seeds import has_used_global_rng
from lemmacheck.engine.state import active

_COUNTED_EXACTLY = 8  # larger counts of a block are told apart by powers of two
_RECORDS_UP_TO = 32  # and up to this, so is each count that is higher than any before
_PATHS_KEPT = 64  # in small code, a new set of blocks counts too, though each has run before
_EXACT_COUNTS_KEPT = 200_000
_STEPS_OF_A_SECOND_RUN = 300_000
_SECONDS_OF_A_SECOND_RUN = 0.5
_STEPS_BEFORE_RESTING = 30_000_000  # probes slow heavy code several times, and the draws must all run
_ROUNDS_OF_DISCOVERY = 2


@dataclass(slots=True)
class Trace:
    """What one case reached."""

    steps: int = 0  # blocks entered
    is_new: bool = False
    seconds: float = 0  # unless it was hurried
    improved: list[Comparison] = field(default_factory=list)
    operands: list[tuple[Comparison, list[Operands]]] = field(default_factory=list)  # if it ran a second time


class Coverage:
    def __init__(self, check: Check, judge: Callable[[CaseRun], Judgement]) -> None:
        self._check, self._judge = check, judge
        self._patch = Patch()
        self._probes: dict[Definition, Probes] = {}
        self._comparisons: list[Comparison] = []
        self._known_code: set[CodeType] = set()
        self._reached: set[tuple[int, int]] = set()  # blocks, each with a bucket of counts
        self._exact_counts: set[tuple[int, int]] = set()
        self._blocks_missed: set[int] = set()  # in the functions that have been called
        self._not_yet_called: dict[int, list[int]] = {}  # as in `Probes.functions`
        self._most_hits: dict[int, int] = {}
        self._paths: set[frozenset[int]] = set()
        self._runs = 0
        self._steps_left: float = _STEPS_BEFORE_RESTING
        self.has_rested = False  # so some cases ran unseen
        self.literals: list[Any] = []
        self.trace = Trace()
        self.confirms_failures = True  # which is too dear for all the further failures of a survey
        filled = [it for it in active.implementations.values() if not is_built_in(it)]
        self._entry_points = [check.function, *filled]
        self.is_built_in = check.is_built_in
        self.is_measured = check.kind.is_guided and (bool(filled) or not self.is_built_in)
        self.may_hurry = self.is_measured and not check.roles  # code in another process draws unseen

    def __enter__(self) -> "Coverage":
        if self.is_measured:
            improved.clear()
            turned.clear()
            self._patch.apply()
            self._instrument([code for it in self._entry_points if (code := _code_of(it))])
        return self

    def __exit__(self, *_: object) -> None:
        self._patch.undo()

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_applied = self._patch.is_applied
        self._patch.undo()
        try:
            yield
        finally:
            if was_applied and self.is_measured:
                self._patch.apply()

    @property
    def blocks_reached(self) -> int:
        return len(self._most_hits)

    @property
    def has_more_to_reach(self) -> bool:
        return bool(self._blocks_missed) or any(it.is_unmet_equality for it in self._comparisons)

    @property
    def blocks(self) -> Collection[int]:
        """Those that the last case entered."""
        return active.block_hits.keys() if self.is_measured else ()

    def judge_without_learning(self, run: CaseRun) -> Judgement:
        """Sets `blocks`, and teaches the search nothing."""
        active.block_hits.clear()
        return self._judge(run)

    def judge(self, run: CaseRun) -> tuple[CaseRun, Judgement]:
        """Sets `trace`. A failure comes back with the run that confirmed it."""
        active.block_hits.clear()
        started = 0 if run.is_fast else clock.seconds()
        judgement = self._judge(run)
        seconds = 0 if run.is_fast else clock.seconds() - started
        if not self.is_measured or self._steps_left < 0:
            self.trace = Trace(seconds=seconds)
            return run, judgement
        if judgement.record.has_measured:  # probes would change what it counts
            self._patch.undo()
            self.is_measured = self.may_hurry = False
            return self.judge(run.again())
        trace = self.trace = Trace(sum(active.block_hits.values()), self._take_hits(), seconds)
        self._runs += 1
        is_due = self._runs <= 3 or not self._runs % (512 if run.is_fast else 32)
        if (trace.is_new or is_due) and judgement.status in ("passed", "unmet", "declined"):
            is_quick = seconds < _SECONDS_OF_A_SECOND_RUN
            if is_quick and trace.steps < _STEPS_OF_A_SECOND_RUN and (failure := self._look_closer(run)):
                run, judgement = failure
        if improved:
            trace.improved = list(dict.fromkeys(improved))
            improved.clear()
        if judgement.status == "undecided" or (judgement.status == "refuted" and self.confirms_failures):
            run, judgement = self._confirmed(run, judgement)
        self._steps_left -= trace.steps
        if self._steps_left < 0:
            self.has_rested = True
            self._patch.undo()
        return run, judgement

    def measure_from_now_on(self) -> None:
        """For the stages that need the steps, and that limit them."""
        self._steps_left = math.inf
        if self.is_measured:
            self._patch.apply()

    def _take_hits(self) -> bool:
        """Whether the case entered a block for a new number of times, or turned a comparison."""
        is_new = bool(turned)
        turned.clear()
        if len(self._paths) < _PATHS_KEPT and (path := frozenset(active.block_hits)) not in self._paths:
            self._paths.add(path)
            is_new = True
        if not (unseen := active.block_hits.items() - self._exact_counts):
            return is_new
        if len(self._exact_counts) < _EXACT_COUNTS_KEPT:
            self._exact_counts |= unseen
        before = len(self._reached)
        for block, _ in unseen:
            self._blocks_missed.update(self._not_yet_called.pop(block, ()))
        for block, count in unseen:
            self._reached.add((block, count if count <= _COUNTED_EXACTLY else -count.bit_length()))
            self._blocks_missed.discard(block)
            if count > self._most_hits.get(block, 0):
                self._most_hits[block] = count
                is_new |= count <= _RECORDS_UP_TO
        return is_new or len(self._reached) > before

    def _look_closer(self, run: CaseRun) -> tuple[CaseRun, Judgement] | None:
        """Gives the run and its judgement only if the case fails this time."""
        for _ in range(_ROUNDS_OF_DISCOVERY):
            again, judgements = run.again(), []
            active.block_hits.clear()
            for comparison in self._comparisons:
                comparison.start_log()
            try:
                called = functions_called(lambda: judgements.append(self._judge(again)))  # noqa: B023
            finally:
                self.trace.operands = [(it, log) for it in self._comparisons if (log := it.end_log())]
            if judgements[0].status == "refuted":
                return again, judgements[0]
            self.trace.is_new |= self._take_hits()
            self.may_hurry = self.may_hurry and not has_used_global_rng(run.seed)
            if not self._instrument(called):
                break
        return None

    @clock.paused()
    def _instrument(self, called: list[CodeType]) -> bool:
        """Whether any of these functions is new."""
        codes = [code for code in called if is_under_test(code.co_filename) and code not in self._known_code]
        self._known_code.update(codes)
        replacements: Replacements = []
        for definition in definitions_of(codes):
            if definition not in self._probes:
                probes, rewritten = _probed(definition, len(definition.permanent))
                self._probes[definition] = probes
                for comparison in probes.comparisons:
                    comparison.reset()
                self._comparisons += probes.comparisons
                self._not_yet_called |= probes.functions
                self.literals += probes.literals
                self._known_code.update(new for _, new in rewritten)
                replacements += rewritten
        self._patch.add(replacements)
        return bool(replacements)

    def _confirmed(self, run: CaseRun, judgement: Judgement) -> tuple[CaseRun, Judgement]:
        """On the code as it is written. If only the probes make it fail, the search goes on without them."""
        with self.paused():
            if (plain := self._judge(again := run.again(with_details=True))).status in (
                "refuted",
                "undecided",
            ):
                return again, plain
        # Code with state or chance of its own may fail only now and then, and that is a failure too.
        if self._judge(run.again()).status != judgement.status:
            return run, judgement
        self._patch.undo()
        self.is_measured = self.may_hurry = False
        return again, plain

    def summary(self) -> list[FunctionCoverage]:
        """Of the functions that were called, but for the check itself."""
        own = definitions_of(filter(None, [_code_of(self._check.function)]))
        machine = f"{getattr(self._check.function, '__qualname__', '')}."
        own += [definition for definition in self._probes if definition.name.startswith(machine)]
        missed = self._blocks_missed
        return [
            FunctionCoverage(
                file=definition.file,
                function=definition.name,
                line=definition.node.lineno,
                lines_missed=sorted(
                    {line for block in missed & probes.lines.keys() for line in probes.lines[block]}
                    - {line for block in probes.lines.keys() - missed for line in probes.lines[block]}
                ),
                branches_missed=sorted(
                    (line, if_true in missed)
                    for line, if_true, if_false in probes.branches
                    if (if_true in missed) != (if_false in missed)
                ),
            )
            for definition, probes in self._probes.items()
            if definition not in own and not probes.functions.keys() <= self._not_yet_called.keys()
        ]


@cache
def _probed(definition: Definition, lasting_changes: int) -> tuple[Probes, Replacements]:
    transformer = AddProbes()
    return transformer.probes, definition.rewrite(transformer.visit)


def _code_of(function: Any) -> CodeType | None:
    return getattr(inspect.unwrap(function), "__code__", None)
