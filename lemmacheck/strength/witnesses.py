"""Which claims can notice a mutant."""

import linecache
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest

from lemmacheck.engine.results import StoredCase
from lemmacheck.strength.mutants import Mutant
from lemmacheck.strength.reach import KeptCase, Line, Reach
from lemmacheck.strength.trial import Witness

_WORK_ON_A_MUTANT = 600_000  # in the units of `LineTracer.work`; about a tenth of a second
_FEWEST_CASES = 12  # of each claim, however dear
_IMPORT_OF_A_NAME = re.compile(r"\s*from \S+ import (?!.* as )")


@dataclass(frozen=True)
class Trial:
    mutant: Mutant
    witnesses: list[Witness]  # none if it is unreached
    near: int  # how many of them run its line themselves; they come first
    acts_on_import: bool  # so only a fresh load of the claims shows all that it does


class Reaches:
    def __init__(self, reaches: Sequence[Reach], run_on_import: frozenset[Line]) -> None:
        # A claim that runs few lines is about those lines, and is quick, so it goes first.
        self._reaches = sorted(reaches, key=lambda reach: (len(reach.lines), reach.claim))
        self._run_on_import = run_on_import
        self._lines_naming: dict[str, set[Line]] = defaultdict(set)
        for line in run_on_import.union(*(reach.lines for reach in reaches)):
            for name in re.findall(r"\w+", linecache.getline(*line)):
                self._lines_naming[name].add(line)

    def trial_of(self, mutant: Mutant) -> Trial:
        lines = {(mutant.file, line) for line in mutant.statement}
        acts_on_import = not lines.isdisjoint(self._run_on_import)
        if acts_on_import and mutant.default_of:
            lines = {(mutant.file, line) for line in mutant.default_of}
        elif acts_on_import and mutant.constant:
            naming = self._lines_naming[mutant.constant] - lines
            lines = {line for line in naming if not _IMPORT_OF_A_NAME.match(linecache.getline(*line))}
        near = [reach for reach in self._reaches if not reach.lines.keys().isdisjoint(lines)]
        far = []
        if not lines.isdisjoint(self._run_on_import):  # what it left behind may be read anywhere
            far = [reach for reach in self._reaches if reach.lines.keys().isdisjoint(lines)]
        work = _WORK_ON_A_MUTANT // max(len(near) + len(far), 1)
        witnesses = [_witness(reach, lines, work) for reach in near]
        witnesses += [_witness(reach, set(reach.lines), work) for reach in far]
        return Trial(mutant, witnesses, len(near), acts_on_import)


def _witness(reach: Reach, lines: set[Line], work: int) -> Witness:
    """A line that ran just once, as in a fixture or before a cache was filled, may matter to any case."""
    places = {place for line in lines for place in reach.lines.get(line, ())}
    cases = [reach.cases[place] for place in sorted(places)] if len(places) > 1 else reach.cases
    has_a_rest = not reach.lines_of_the_rest.isdisjoint(lines)
    return Witness(reach.claim, _within(work, cases), has_a_rest, reach.not_passed, reach.needs)


def _within(work: int, cases: list[KeptCase]) -> list[StoredCase]:
    """They are taken in turn from each part of the corpus."""
    parts = [list(part) for _, part in groupby(cases, lambda case: case.rank)]
    taken: list[KeptCase] = []
    for case in filter(None, chain.from_iterable(zip_longest(*parts))):
        if case.work <= work or len(taken) < _FEWEST_CASES:
            taken.append(case)
            work -= case.work
    return [case.stored for case in sorted(taken, key=lambda case: case.work)]
