"""Runs the cases of a search on instrumented code, and tells what each one reached.

Method. A function is instrumented once a case is seen to call it. Seeing that takes a profiler, which is
slow, so only a few cases get a second, profiled run: the first ones, each that reaches something new, and one
now and then. The same run logs the operands of comparisons. A failure is run again without the probes.

Limits. A function that only another thread calls is not seen. Nor is one that no profiled case calls.
"""

import gc
import inspect
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.claims import Check
from lemmacheck.engine.instrument import Definition, Patch, definitions_of, functions_called, is_under_test
from lemmacheck.engine.instrument.definitions import Replacements
from lemmacheck.engine.results import FunctionCoverage
from lemmacheck.engine.roles import is_built_in
from lemmacheck.engine.search.feedback.clock import CaseClock
from lemmacheck.engine.search.feedback.comparisons import ComparisonNews, ComparisonProbe
from lemmacheck.engine.search.feedback.coverage_map import CoverageMap
from lemmacheck.engine.search.feedback.distances import Operands
from lemmacheck.engine.search.feedback.probes import AddProbes, Probes
from lemmacheck.engine.seeds import has_used_global_rng
from lemmacheck.engine.state import active

_FIRST_CASES_PROFILED = 3
_MOST_STEPS_PROFILED = 300_000  # of one case
_MOST_SECONDS_PROFILED = 0.5
_ROUNDS_OF_PROFILING = 2  # the second logs the operands of the functions that the first has found
_STEPS_OF_ALL_DRAWS = 30_000_000  # the other draws then run without probes, which slow heavy code much


@dataclass(slots=True)
class CaseCoverage:
    """What one case reached."""

    steps: int = 0  # blocks entered
    is_new: bool = False
    seconds: float = 0  # 0 if it was not timed
    improved: Collection[ComparisonProbe] = ()  # those that it brought nearer than any case before it
    operands: Collection[tuple[ComparisonProbe, list[Operands]]] = ()  # only if it was profiled


class Coverage:
    """The probes are in the code inside `with coverage:`."""

    def __init__(self, check: Check, judge: Callable[[CaseRun], Judgement]) -> None:
        self._check, self._judge = check, judge
        filled = [it for it in active.implementations.values() if not is_built_in(it)]
        self._entry_points = [check.function, *filled]
        self.is_built_in = check.is_built_in
        self.is_measured = check.kind.is_guided and (bool(filled) or not self.is_built_in)
        # Only while no case uses the global generators. A role's code may use those of another process.
        self.may_run_fast = self.is_measured and not check.roles
        self.confirms_failures = True  # a survey turns it off for its many further failures
        self.has_missed_cases = False  # some ran without probes

        self.last = CaseCoverage()
        self.map = CoverageMap()
        self.clock = CaseClock()
        self.literals: list[Any] = []  # in the source of the instrumented functions
        self._comparisons: list[ComparisonProbe] = []
        self._news = ComparisonNews()
        self._patch = Patch()
        self._known_code: set[CodeType] = set()
        self._cases = 0
        self._steps_left: float = _STEPS_OF_ALL_DRAWS

    def __enter__(self) -> "Coverage":
        gc.callbacks.insert(0, self.clock.skip_collection)
        if self.is_measured:
            self._patch.apply()
            self._instrument(_code_of(*self._entry_points))
        return self

    def __exit__(self, *_: object) -> None:
        gc.callbacks.remove(self.clock.skip_collection)
        self._patch.undo()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Inside `with`, the code is as it is written."""
        was_applied = self._patch.is_applied
        self._patch.undo()
        try:
            yield
        finally:
            if was_applied:
                self._patch.apply()

    def lift_step_limit(self) -> None:
        """For the stages after the draws, which need the steps, and limit them themselves."""
        self._steps_left = math.inf
        if self.is_measured:
            self._patch.apply()

    def _stop_measuring(self) -> None:
        self._patch.undo()
        self.is_measured = self.may_run_fast = False

    @property
    def has_more_to_reach(self) -> bool:
        return bool(self.map.blocks_missed) or any(it.is_unmet_equality for it in self._comparisons)

    @property
    def blocks(self) -> Collection[int]:
        """Those that the last run entered."""
        return active.block_hits.keys() if self.is_measured else ()

    def judge_without_learning(self, run: CaseRun) -> Judgement:
        """Sets `blocks`, and leaves the map as it is."""
        active.block_hits.clear()
        return self._judge(run)

    def judge(self, run: CaseRun) -> tuple[CaseRun, Judgement]:
        """Sets `last`. A failure comes back with the run that confirmed it."""
        active.block_hits.clear()
        is_timed = self._check.kind.is_guided and not run.is_fast  # the clock is a system call
        started = self.clock.seconds() if is_timed else 0
        judgement = self._judge(run)
        seconds = self.clock.seconds() - started if is_timed else 0
        if not self.is_measured or self._steps_left < 0:
            self.last = CaseCoverage(seconds=seconds)
            return run, judgement
        if judgement.record.has_measured:  # probes would change what it counts
            self._stop_measuring()
            return self.judge(run.again())

        last = self.last = CaseCoverage(sum(active.block_hits.values()), self._learn_from_hits(), seconds)
        self._cases += 1
        is_due = self._cases <= _FIRST_CASES_PROFILED or not self._cases % (512 if run.is_fast else 32)
        if (last.is_new or is_due) and judgement.status in ("passed", "unmet", "declined"):
            run, judgement = self._profile(run) or (run, judgement)
        if self._news.improved:
            last.improved, self._news.improved = self._news.improved, {}
        if judgement.status == "undecided" or (judgement.status == "refuted" and self.confirms_failures):
            run, judgement = self._confirm(run, judgement)
        self._steps_left -= last.steps
        if self._steps_left < 0:
            self.has_missed_cases = True
            self._patch.undo()
        return run, judgement

    def _learn_from_hits(self) -> bool:
        """Whether the run that has just ended reached something new."""
        has_new_outcome, self._news.has_new_outcome = self._news.has_new_outcome, False
        return self.map.add_case(active.block_hits) or has_new_outcome

    def _profile(self, run: CaseRun) -> tuple[CaseRun, Judgement] | None:
        """Run a quick case again, to find the functions that it calls. Gives that run only if it fails."""
        if self.last.seconds >= _MOST_SECONDS_PROFILED or self.last.steps >= _MOST_STEPS_PROFILED:
            return None
        for _ in range(_ROUNDS_OF_PROFILING):
            judgement, called = self._judge_and_log(again := run.again())
            if judgement.status == "refuted":
                return again, judgement
            self.last.is_new |= self._learn_from_hits()
            self.may_run_fast = self.may_run_fast and not has_used_global_rng(run.seed)
            if not self._instrument(called):
                break
        return None

    def _judge_and_log(self, run: CaseRun) -> tuple[Judgement, list[CodeType]]:
        judgements: list[Judgement] = []
        for comparison in self._comparisons:
            comparison.start_log()
        try:
            called = functions_called(lambda: judgements.append(self.judge_without_learning(run)))
        finally:
            self.last.operands = [(it, log) for it in self._comparisons if (log := it.end_log())]
        return judgements[0], called

    def _instrument(self, called: list[CodeType]) -> bool:
        """Gives whether any of these functions is new."""
        codes = [code for code in called if is_under_test(code.co_filename) and code not in self._known_code]
        self._known_code.update(codes)
        replacements: Replacements = []
        with self.clock.paused():
            for definition in definitions_of(codes):
                if definition not in self.map.probes:
                    replacements += self._add_probes(definition)
            self._patch.add(replacements)
        return bool(replacements)

    def _add_probes(self, definition: Definition) -> Replacements:
        probes, replacements = _compile_with_probes(definition, len(definition.permanent))
        self.map.add_definition(definition, probes)
        for comparison in probes.comparisons:
            comparison.reset(self._news)
        self._comparisons += probes.comparisons
        self.literals += probes.literals
        self._known_code.update(new for _, new in replacements)
        return replacements

    def _confirm(self, run: CaseRun, judgement: Judgement) -> tuple[CaseRun, Judgement]:
        """On the code as it is written. If only the probes make it fail, the search goes on without them."""
        with self.paused():
            plain = self._judge(again := run.again(with_details=True))
        if plain.status in ("refuted", "undecided"):
            return again, plain
        # Code with state or chance of its own may fail only now and then, and that is a failure too.
        if self._judge(run.again()).status != judgement.status:
            return run, judgement
        self._stop_measuring()
        return again, plain

    def summary(self) -> list[FunctionCoverage]:
        """Of the functions that were called, but for the check itself or its machine's methods."""
        check = definitions_of(_code_of(self._check.function))
        machine = f"{getattr(self._check.function, '__qualname__', '')}."
        others = [it for it in self.map.probes if it not in check and not it.name.startswith(machine)]
        return [self.map.summary(definition) for definition in others if self.map.was_called(definition)]


@cache
def _compile_with_probes(definition: Definition, permanent_rewrites: int) -> tuple[Probes, Replacements]:
    """The second argument is only a key: a further rewrite of the asserts needs new code."""
    transformer = AddProbes()
    return transformer.probes, definition.rewrite(transformer.visit)


def _code_of(*functions: Any) -> list[CodeType]:
    return [code for it in functions if (code := getattr(inspect.unwrap(it), "__code__", None))]
