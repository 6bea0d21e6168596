"""Test selection: which claims, and which of their cases, run on a mutant.

A mutant in a function is reached by the cases that ran its statement. A default value is reached through the
body of its function, and a constant through the lines that name it. If such a line itself runs on import, it
may leave a value that any claim reads, so all claims run.
"""

import linecache
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lemmacheck.engine.results import StoredCase
from lemmacheck.strength.limits import ClaimCost
from lemmacheck.strength.mutants.generation import Mutant
from lemmacheck.strength.reach import Reach, SourceLine, TracedCase

_STEPS_FOR_A_MUTANT = 600_000  # as `LineTracer` counts them; about a tenth of a second
_FEWEST_CASES = 12  # of each claim, however slow
_IMPORT_OF_A_NAME = re.compile(r"\s*from \S+ import (?!.* as )")


@dataclass(frozen=True)
class ClaimPlan:
    """What runs of one claim. With no `cases` and no undrawn part, it runs whole."""

    id: str
    cost: ClaimCost
    cases: Sequence[StoredCase] = ()
    runs_undrawn: bool = False
    undrawn_not_passed: int = 0  # as in `Reach`


@dataclass(frozen=True)
class MutantPlan:
    mutant: Mutant
    direct: list[ClaimPlan]  # the claims that reach it
    indirect: list[ClaimPlan]  # those that may read what it left behind on import
    runs_on_import: bool  # so only a fresh import shows all that it does

    @property
    def claims(self) -> list[ClaimPlan]:
        return self.direct + self.indirect


class MutantPlanner:
    def __init__(self, reaches: Sequence[Reach], run_on_import: set[SourceLine]) -> None:
        # A claim that runs few lines is about those lines, and is quick, so it goes first.
        self._reaches = sorted(reaches, key=lambda reach: (len(reach.lines), reach.claim))
        self._run_on_import = run_on_import
        self._lines_naming: dict[str, set[SourceLine]] = defaultdict(set)
        for line in run_on_import.union(*(reach.lines for reach in reaches)):
            for name in re.findall(r"\w+", linecache.getline(*line)):
                self._lines_naming[name].add(line)

    def plan(self, mutant: Mutant) -> MutantPlan:
        lines = {(mutant.file, line) for line in mutant.statement}
        runs_on_import = not lines.isdisjoint(self._run_on_import)
        if runs_on_import and mutant.default_of:
            lines = {(mutant.file, line) for line in mutant.default_of}
        elif runs_on_import and mutant.constant:
            naming = self._lines_naming[mutant.constant] - lines
            lines = {line for line in naming if not _IMPORT_OF_A_NAME.match(linecache.getline(*line))}
        direct = [reach for reach in self._reaches if not reach.lines.keys().isdisjoint(lines)]
        indirect = []
        if not lines.isdisjoint(self._run_on_import):
            indirect = [reach for reach in self._reaches if reach.lines.keys().isdisjoint(lines)]
        steps = _STEPS_FOR_A_MUTANT // max(len(direct) + len(indirect), 1)
        return MutantPlan(
            mutant,
            [_plan_claim(reach, lines, steps) for reach in direct],
            [_plan_claim(reach, set(reach.lines), steps) for reach in indirect],
            runs_on_import,
        )


def _plan_claim(reach: Reach, lines: set[SourceLine], steps: int) -> ClaimPlan:
    if reach.expects_failure:
        return ClaimPlan(reach.claim, reach.cost)
    places = {place for line in lines for place in reach.lines.get(line, ())}
    # A line that ran in a fixture, or just once as before a cache was filled, may matter to any case.
    matters_to_all = len(places) <= 1 or not lines.isdisjoint(reach.setup_lines)
    cases = reach.cases if matters_to_all else [reach.cases[place] for place in sorted(places)]
    runs_undrawn = not lines.isdisjoint(reach.undrawn_lines)
    return ClaimPlan(reach.claim, reach.cost, _fit(cases, steps), runs_undrawn, reach.undrawn_not_passed)


def _fit(cases: list[TracedCase], steps: int) -> list[StoredCase]:
    """The first cases that the steps allow, sorted so that the quickest run first."""
    taken: list[TracedCase] = []
    for case in cases:
        if case.steps <= steps or len(taken) < _FEWEST_CASES:
            taken.append(case)
            steps -= case.steps
    return [case.stored for case in sorted(taken, key=lambda case: case.steps)]
