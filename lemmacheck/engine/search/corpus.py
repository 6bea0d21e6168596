"""What a search has learnt: the cases worth mutating, the best case for each goal, and values to try."""

import heapq
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, TypeAlias

from hypothesis import strategies as st

from lemmacheck.engine.cases.drawn import DrawnCase
from lemmacheck.engine.search.effort import Effort
from lemmacheck.engine.search.feedback.comparisons import ComparisonProbe
from lemmacheck.engine.search.feedback.coverage import CaseCoverage, Coverage
from lemmacheck.engine.search.inputs.dictionary import Dictionary
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.strategies.choices import SIMPLEST, Span
from lemmacheck.engine.strategies.trees import ChoiceTree

Goal: TypeAlias = ComparisonProbe | str  # to flip the comparison, or to raise a `count` or a `target`

FIRST_CASES_KEPT = 10  # whatever they reach, since compiled code shows nothing
MOST_STEPS_OF_AN_ENTRY = 1_000_000
_MOST_ENTRIES = 3000
_MOST_CHOICES = 1_000_000  # in all of them
_SAMPLES_OF_A_REGEX = 6


@dataclass(eq=False)
class CorpusEntry:
    root: Span
    choices: list[Any]
    length: int  # of its longest collection

    @classmethod
    def of(cls, case: DrawnCase) -> "CorpusEntry":
        return cls(case.drawing.tree, case.drawing.made, case.drawing.longest)

    @cached_property
    def tree(self) -> ChoiceTree:
        return ChoiceTree(self.root)


@dataclass(eq=False)
class BestCase:
    """The case that came nearest to a goal."""

    entry: CorpusEntry
    score: float  # higher is nearer
    spent: float  # effort, on getting nearer still


class Corpus:
    def __init__(self, seed: int, coverage: Coverage, effort: Effort) -> None:
        self._seed, self._coverage, self._effort = seed, coverage, effort
        self.entries: list[CorpusEntry] = []
        self.queue: list[tuple[float, int, CorpusEntry]] = []  # a heap, by the effort spent on mutating each
        self.best: dict[Goal, BestCase] = {}
        self.dictionary = Dictionary(Random(seed))
        self.unsolved: list[tuple[CorpusEntry, CaseCoverage]] = []  # whose operands have not been copied yet
        self.hard_equalities: list[ComparisonProbe] = []  # met only after a search for it, as a checksum is
        self._regexes: set[re.Pattern[Any]] = set()
        self._literals_taken = self._choices = 0

    def learn_from(self, case: DrawnCase, reached: CaseCoverage, share_of_limit: float | None) -> None:
        scores = case.drawing.target_observations
        if share_of_limit is not None:
            scores = scores | {"count": share_of_limit}
            if length := case.drawing.longest:  # a short case may break the limit when it is repeated
                scores["count for its length"] = share_of_limit / length
        is_kept = reached.is_new or len(self.entries) < FIRST_CASES_KEPT
        has_news = is_kept or reached.improved or reached.operands or scores
        if not has_news or reached.steps > MOST_STEPS_OF_AN_ENTRY:
            return

        entry = CorpusEntry.of(case)
        if reached.is_new:
            self._effort.note_progress()
        if is_kept:
            self._add(entry)
        if reached.operands:
            self._add_to_dictionary(reached)
            if reached.is_new:
                self.unsolved.append((entry, reached))
        for comparison in reached.improved:
            self._note_distance(comparison, entry)
        for name, score in scores.items():
            self._note_score(name, entry, score)

    def _add(self, entry: CorpusEntry) -> None:
        """It goes to the head of the queue."""
        if len(self.entries) < _MOST_ENTRIES and self._choices < _MOST_CHOICES:
            self.entries.append(entry)
            self._choices += len(entry.choices)
            spent = self.queue[0][0] / 2 if self.queue else 0
            heapq.heappush(self.queue, (spent, -len(self.entries), entry))

    def _note_distance(self, comparison: ComparisonProbe, entry: CorpusEntry) -> None:
        """It is progress when the distance passes a power of 4."""
        if comparison.is_open and comparison.nearest < math.inf:
            old, score = self.best.get(comparison), -math.log2(comparison.nearest)
            self.best[comparison] = BestCase(entry, score, old.spent / 2 if old else 0)
            if not old or score // 2 > old.score // 2:
                self._effort.note_progress()
        elif self.best.pop(comparison, None) and comparison.relation == "equal":
            self.hard_equalities.append(comparison)

    def _note_score(self, name: str, entry: CorpusEntry, score: float) -> None:
        """It is progress when the score rises by a hundredth."""
        old = self.best.get(name)
        if not old or score > old.score:
            self.best[name] = BestCase(entry, score, old.spent / 2 if old else 0)
            self._effort.has_a_target = True
            if old and score - old.score > abs(old.score) / 100:
                self._effort.note_progress()

    def _add_to_dictionary(self, reached: CaseCoverage) -> None:
        self.dictionary.add(self._coverage.literals[self._literals_taken :], are_constants=True)
        self._literals_taken = len(self._coverage.literals)
        for comparison, log in reached.operands:
            for regex in [word for _, word in log if type(word) is re.Pattern]:
                if regex not in self._regexes:
                    self._regexes.add(regex)
                    with self._coverage.clock.paused():  # Hypothesis may load its tables of Unicode
                        log += [(None, match) for match in self._draw_matches(regex)]
            self.dictionary.add((word for other, word in log if other is None), are_constants=True)
            if comparison.is_open or comparison.relation == "member":
                self.dictionary.add((it for pair in log[:8] for it in pair), are_constants=False)

    def _draw_matches(self, regex: re.Pattern[Any]) -> Iterator[Any]:
        chooser = RandomChooser(Random(self._seed), Style())
        with suppress(Exception):  # Hypothesis cannot draw from every pattern
            strategies = {"match": st.from_regex(regex, fullmatch=True)}
            for attempt in range(_SAMPLES_OF_A_REGEX):
                if not (case := DrawnCase(strategies, None, chooser if attempt else SIMPLEST)).is_rejected:
                    yield case.arguments()["match"]
