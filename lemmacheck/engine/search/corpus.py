"""What a search has learnt: the cases worth mutating, the nearest to each goal, and the words to try."""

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
from lemmacheck.engine.search.feedback.clock import clock
from lemmacheck.engine.search.feedback.comparisons import Comparison
from lemmacheck.engine.search.feedback.coverage import Coverage, Trace
from lemmacheck.engine.search.inputs.dictionary import Dictionary
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.strategies.choices import SIMPLEST, Span
from lemmacheck.engine.strategies.trees import ChoiceTree

Goal: TypeAlias = Comparison | str  # to turn it, or to raise the `count` or `target` of that name

FIRST_CASES_KEPT = 10  # whatever they reach, since compiled code shows nothing
STEPS_OF_A_KEPT_CASE = 1_000_000
_MOST_ENTRIES = 3000
_MOST_CHOICES = 1_000_000  # in all of them
_SAMPLES_OF_A_REGEX = 6


@dataclass(eq=False)
class Entry:
    root: Span
    choices: list[Any]
    length: int

    @classmethod
    def of(cls, case: DrawnCase) -> "Entry":
        return cls(case.drawing.tree, case.drawing.made, case.drawing.longest)

    @cached_property
    def tree(self) -> ChoiceTree:
        return ChoiceTree(self.root)


@dataclass(eq=False)
class Champion:
    """The case that came nearest to a goal."""

    entry: Entry
    score: float
    spent: float = 0


class Corpus:
    def __init__(self, seed: int, coverage: Coverage, effort: Effort) -> None:
        self._seed, self._coverage, self._effort = seed, coverage, effort
        self.entries: list[Entry] = []
        self.turns: list[tuple[float, int, Entry]] = []  # a heap, by the effort spent on each entry
        self.champions: dict[Goal, Champion] = {}
        self.dictionary = Dictionary(Random(seed))
        self.unsolved: list[tuple[Entry, Trace]] = []  # new entries whose operands have not been copied
        self.hard_equalities: list[Comparison] = []  # met only after a search for it, as a checksum is
        self._regexes: set[re.Pattern[Any]] = set()
        self._literals_taken = self._choices = 0

    def learn_from(self, case: DrawnCase, trace: Trace, strain: float | None) -> None:
        scores = case.drawing.target_observations
        if strain is not None:
            scores = scores | {"count": strain}
        is_among_the_first = len(self.entries) < FIRST_CASES_KEPT
        if not (trace.is_new or trace.improved or trace.operands or scores or is_among_the_first):
            return
        if trace.steps > STEPS_OF_A_KEPT_CASE:
            return
        entry = Entry.of(case)
        if trace.is_new:
            self._effort.note_progress()
        if trace.is_new or is_among_the_first:
            self._add(entry)
        if trace.operands:
            self._take_words(trace)
            if trace.is_new:
                self.unsolved.append((entry, trace))
        for comparison in trace.improved:
            if comparison.is_open and comparison.nearest < math.inf:
                self._crown(comparison, entry, -math.log2(comparison.nearest))
            elif self.champions.pop(comparison, None) and comparison.relation == "equal":
                self.hard_equalities.append(comparison)
        for name, score in scores.items():
            self._crown(name, entry, score)
        if strain is not None and entry.length:  # a short case may break the limit when it is repeated
            self._crown("count for its length", entry, strain / entry.length)

    def _add(self, entry: Entry) -> None:
        """It starts behind the others, and so gets the next turns."""
        if len(self.entries) < _MOST_ENTRIES and self._choices < _MOST_CHOICES:
            self.entries.append(entry)
            self._choices += len(entry.choices)
            heapq.heappush(self.turns, (self.turns[0][0] / 2 if self.turns else 0, -len(self.entries), entry))

    def _crown(self, goal: Goal, entry: Entry, score: float) -> None:
        old = self.champions.get(goal)
        if isinstance(goal, str):
            if old and score <= old.score:
                return
            self._effort.has_a_target = True
            is_progress = old is not None and score - old.score > abs(old.score) / 100
        else:
            is_progress = not old or math.floor(score / 2) > math.floor(old.score / 2)
        self.champions[goal] = Champion(entry, score, old.spent / 2 if old else 0)
        if is_progress:
            self._effort.note_progress()

    def _take_words(self, trace: Trace) -> None:
        self.dictionary.add(self._coverage.literals[self._literals_taken :], are_constants=True)
        self._literals_taken = len(self._coverage.literals)
        for comparison, log in trace.operands:
            for regex in [word for _, word in log if type(word) is re.Pattern]:
                if regex not in self._regexes:
                    self._regexes.add(regex)
                    with clock.paused():  # Hypothesis loads its tables of Unicode for the first
                        log += [(None, match) for match in self._matches(regex)]
            self.dictionary.add((word for other, word in log if other is None), are_constants=True)
            if comparison.is_open or comparison.relation == "member":
                self.dictionary.add((it for pair in log[:8] for it in pair), are_constants=False)

    def _matches(self, regex: re.Pattern[Any]) -> Iterator[Any]:
        chooser = RandomChooser(Random(self._seed), Style())
        with suppress(Exception):  # Hypothesis cannot draw from every pattern
            strategies = {"match": st.from_regex(regex, fullmatch=True)}
            for attempt in range(_SAMPLES_OF_A_REGEX):
                if not (case := DrawnCase(strategies, None, chooser if attempt else SIMPLEST)).is_rejected:
                    yield case.arguments()["match"]
