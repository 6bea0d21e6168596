"""The three stages of a search, and how the third shares out its effort.

Effort is counted in units that stand for about a microsecond: so many for a case, for a choice and for a
step. The guided stage has five activities, and always runs the one that is furthest behind its share.
"""

import heapq
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from random import Random
from typing import Any

from hypothesis import strategies as st

from lemmacheck.engine.case_run import Judgement
from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.cases.encoding import encoded, is_exact
from lemmacheck.engine.data import derived_seed
from lemmacheck.engine.results import Phase
from lemmacheck.engine.search import solving
from lemmacheck.engine.search.comparisons import Comparison
from lemmacheck.engine.search.coverage import Coverage, Trace
from lemmacheck.engine.search.dictionary import Dictionary
from lemmacheck.engine.search.effort import Effort, cost_of
from lemmacheck.engine.search.generation import RandomChooser, Style
from lemmacheck.engine.search.long_inputs import try_long_inputs
from lemmacheck.engine.search.mutation import Mutator
from lemmacheck.engine.search.saved_corpus import SavedCorpus
from lemmacheck.engine.search.trees import Tree, items_of, replaced, with_items
from lemmacheck.engine.strategies.choices import SIMPLEST, Chooser, Span

_ATTEMPTS_FOR_A_DRAW = 10
_CASES_REMEMBERED = 300_000  # so as not to run them again
_PENALTY_FOR_REPEATS = 6
_FIRST_CASES_KEPT = 10  # whatever they reach, since compiled code shows nothing
_STEPS_OF_WORK = 10  # for an item. Such code builds up state, and some faults need a long run of it
_CORPUS_SIZE = 3000
_CHOICES_KEPT = 1_000_000  # in the whole corpus
_STEPS_OF_A_KEPT_CASE = 1_000_000
_COPIES_FOR_A_CASE = 150
_SAMPLES_OF_A_REGEX = 6


@dataclass(eq=False)
class Entry:
    """A case of the corpus."""

    root: Span
    choices: list[Any]
    length: int

    @classmethod
    def of(cls, case: DrawnCase) -> "Entry":
        return cls(case.drawing.tree, case.drawing.made, case.drawing.longest)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.root)


@dataclass(eq=False)
class Champion:
    """The case that came nearest to turning a comparison, or highest on a `count` or a `target`."""

    entry: Entry
    score: float
    spent: float = 0


@dataclass(order=True)
class _Activity:
    spent: float  # for each unit of its share
    name: str
    share: float = field(compare=False)
    run: Callable[[], object] = field(compare=False)


class Fuzzer:
    def __init__(
        self,
        strategies: Strategies,
        seed: int,
        draws: int,
        coverage: Coverage,
        run: Callable[[DrawnCase, int, Phase], Judgement],
    ) -> None:
        self._strategies, self._seed, self._draws = strategies, seed, draws
        self._coverage, self._run = coverage, run
        self._random = Random(derived_seed(seed, "guided"))
        self._dictionary = Dictionary(Random(seed))
        self._mutator = Mutator(self._random, self._dictionary)
        self.effort = Effort(draws, coverage)
        self.corpus: list[Entry] = []
        self._turns: list[tuple[float, int, Entry]] = []  # a heap, by the effort spent on each entry
        self._champions: dict[Comparison | str, Champion] = {}
        self._to_solve: list[Iterator[object]] = []  # each step of one runs a case; the last goes first
        self._tried: set[int] = set()
        self._operands_tried: set[tuple[Comparison, Any, Any]] = set()
        self._regexes: set[re.Pattern[Any]] = set()
        self._serials = count()
        self._literals_taken = self._choices_kept = self._most_choices = self._thrown_away = 0
        self._unmet = 0
        self._check_draws = self._works_on_each_item = False
        self._length_allowed = 0
        self.longest = 0

    # The first two stages.

    def draw_at_random(self, *, replaces_unmet: bool) -> int:
        """Gives the number of draws that the strategy's own `filter` or `assume` threw away.

        With `replaces_unmet`, a case outside the premise does not count as a draw, as under `@given`.
        """
        random, kept, repeats = Random(self._seed), 0, 0
        for attempt in range(max(_ATTEMPTS_FOR_A_DRAW * self._draws, 1000 if replaces_unmet else 200)):
            counted = kept - self._unmet if replaces_unmet else kept
            if counted == self._draws or repeats > _ATTEMPTS_FOR_A_DRAW * (kept + 2):  # it has no more values
                break
            own = Random(random.getrandbits(64))  # so that what one check draws does not shift the next case
            chooser = RandomChooser(own, Style.at_random(own)) if attempt else SIMPLEST
            case = DrawnCase(self._strategies, None, chooser)
            if self._try(case, "drawn", derived_seed(self._seed, attempt)):
                kept, repeats = kept + 1, 0
            elif case.is_rejected:
                self._thrown_away += 1
            else:
                repeats += 1
        return self._thrown_away

    def try_long_inputs(self) -> None:
        self._coverage.measure_from_now_on()
        random, has_collections = Random(derived_seed(self._seed, "long")), self.longest > 0

        def attempt(style: Style) -> tuple[int, Trace] | None:
            if style.length and not has_collections:
                return None
            chooser = RandomChooser(Random(seed := random.getrandbits(48)), style)
            case = DrawnCase(self._strategies, None, chooser)
            is_large = chooser.tops_taken if style.tops else case.drawing.longest
            if (is_large or self._check_draws) and self._try(case, "long", seed):
                steps, length = self._coverage.trace.steps, case.drawing.longest
                self._works_on_each_item |= length > 100 and steps > _STEPS_OF_WORK * length
                return case.drawing.longest, self._coverage.trace
            return None

        drawn = self.longest
        self._length_allowed = self._mutator.longest = max(try_long_inputs(attempt, random), drawn)

    # Any stage.

    def _try(self, case: DrawnCase, phase: Phase, seed: int) -> bool:
        """Whether it ran. It does not if it is rejected, or has run before."""
        drawn = len(case.drawing.made)
        key = 0 if self._check_draws else _key_of(case)
        if case.is_rejected or key in self._tried:
            self.effort.spend(cost_of(case.drawing, 0), is_repeat=not case.is_rejected)
            return False
        judgement = self._run(case, seed, phase)
        drawing, trace = case.drawing, self._coverage.trace
        if len(drawing.made) > drawn and not self._check_draws:  # so equal arguments do not make equal cases
            self._check_draws = True
            self._tried.clear()
        elif key:
            if len(self._tried) == _CASES_REMEMBERED:
                self._tried.clear()
            self._tried.add(key)
        self.effort.spend(cost_of(drawing, trace.steps))
        self._unmet += judgement.status == "unmet"
        if judgement.status == "passed":
            self.longest = max(self.longest, drawing.longest)
        if phase == "guided" and trace.steps > _STEPS_OF_A_KEPT_CASE and drawing.longest > 8:
            self._length_allowed = min(self._length_allowed, drawing.longest)
        if phase != "guided":
            self._most_choices = max(self._most_choices, len(drawing.made))
        scores = drawing.target_observations
        if judgement.record.strain is not None:
            scores = scores | {"count": judgement.record.strain}
        if trace.is_new or trace.improved or trace.operands or scores or len(self.corpus) < _FIRST_CASES_KEPT:
            self._learn_from(Entry.of(case), trace, scores)
        return True

    def _learn_from(self, entry: Entry, trace: Trace, scores: dict[str, Any]) -> None:
        if trace.steps > _STEPS_OF_A_KEPT_CASE:
            return
        if trace.is_new:
            self.effort.note_progress()
        has_room = len(self.corpus) < _CORPUS_SIZE and self._choices_kept < _CHOICES_KEPT
        if (trace.is_new and has_room) or len(self.corpus) < _FIRST_CASES_KEPT:
            self.corpus.append(entry)
            self._choices_kept += len(entry.choices)
            heapq.heappush(
                self._turns, (self._turns[0][0] / 2 if self._turns else 0, -len(self.corpus), entry)
            )
        if trace.operands:
            self._take_words(trace)
            if trace.is_new:
                self._to_solve.append(self._copy_operands(entry, trace))
        for comparison in trace.improved:
            if not comparison.is_open:
                self._champions.pop(comparison, None)
            elif comparison.nearest < math.inf:
                self._crown(comparison, entry, -math.log2(comparison.nearest))
        for name, score in scores.items():
            self._crown(name, entry, score)
            if (
                name == "count" and entry.length
            ):  # a short case that strains a limit may break it when repeated
                self._crown("count for its length", entry, score / entry.length)

    def _crown(self, goal: Comparison | str, entry: Entry, score: float) -> None:
        old = self._champions.get(goal)
        if old and score <= old.score and isinstance(goal, str):
            return
        self._champions[goal] = Champion(entry, score, old.spent / 2 if old else 0)
        if isinstance(goal, str):
            if old and score - old.score > abs(old.score) / 100:
                self.effort.note_progress()
            self.effort.has_a_target = True
        elif not old or math.floor(score / 2) > math.floor(old.score / 2):
            self.effort.note_progress()

    def _take_words(self, trace: Trace) -> None:
        self._dictionary.add(self._coverage.literals[self._literals_taken :], are_constants=True)
        self._literals_taken = len(self._coverage.literals)
        for comparison, log in trace.operands:
            words = [word for other, word in log if other is None]
            for regex in [it for it in words if type(it) is re.Pattern and it not in self._regexes]:
                self._regexes.add(regex)
                log += [(None, match) for match in self._matches(regex)]
            self._dictionary.add((word for other, word in log if other is None), are_constants=True)
            if comparison.is_open or comparison.relation == "member":
                self._dictionary.add((it for pair in log[:8] for it in pair), are_constants=False)

    def _matches(self, regex: re.Pattern[Any]) -> Iterator[Any]:
        chooser = RandomChooser(Random(self._seed), Style())
        with suppress(Exception):  # Hypothesis cannot draw from every pattern
            strategies = {"match": st.from_regex(regex, fullmatch=True)}
            for attempt in range(_SAMPLES_OF_A_REGEX):
                if not (case := DrawnCase(strategies, None, chooser if attempt else SIMPLEST)).is_rejected:
                    yield case.arguments()["match"]

    # The guided stage.

    def follow_for(self, seconds: float, saved: SavedCorpus) -> None:
        """One turn of a long search, from the corpus of the earlier ones."""
        self._coverage.measure_from_now_on()
        self.effort.seconds = seconds
        self._length_allowed = max(self._length_allowed, self.longest)
        self.effort.start()
        waiting = saved.cases()[::-1]
        while waiting and not self.effort.is_over(has_work=True):
            self._try(DrawnCase(self._strategies, waiting.pop()), "guided", self._random.getrandbits(48))
        self.effort.progress = 0
        self._random.shuffle(self._to_solve)  # each turn starts elsewhere
        self._follow_coverage()
        kept = [*self.corpus, *(champion.entry for champion in self._champions.values())]
        saved.replace([entry.choices for entry in kept], has_run_all=not waiting)

    def follow_coverage(self) -> None:
        self.effort.start()
        self._follow_coverage()

    def _follow_coverage(self) -> None:
        if not self.corpus:
            return
        if self._coverage.is_measured:
            self._to_solve[:0] = [self._try_edges(), self._try_long_styles()]
        self._to_solve += map(
            self._repeated, [it.entry for key, it in self._champions.items() if isinstance(key, str)]
        )
        activities = [
            _Activity(0, "solve", 0.25, self._solve),
            _Activity(0, "climb", 0.2, self._climb),
            _Activity(0, "mutate", 0.25, self._mutate),
            _Activity(0, "draw", 0.15, self._draw_afresh),
            _Activity(0, "draw long", 0.5 if self._works_on_each_item else 0.1, self._draw_long),
        ]
        if not self._coverage.is_measured:
            activities = [it for it in activities if it.name in ("solve", "climb", "draw")]
        while not self.effort.is_over(has_work=bool(self._to_solve)):
            if self.effort.is_idle():
                self._solve()
                continue
            activity, before = activities[0], self._charged()
            activity.run()
            activity.spent += max(self._charged() - before, 300) / activity.share
            heapq.heapreplace(activities, activity)

    def _charged(self) -> float:
        """An activity that keeps repeating itself should give way to the others."""
        return self.effort.spent + _PENALTY_FOR_REPEATS * self.effort.wasted

    def _guided(self, source: Span | None, style: Style | None = None) -> DrawnCase | None:
        """Gives the case, if it ran."""
        chooser: Chooser = RandomChooser(self._random, style or Style(), self._dictionary)
        case = DrawnCase(self._strategies, source, chooser)
        choices = len(case.drawing.made)
        if case.drawing.longest > self._length_allowed or choices > 2 * self._most_choices + 100:
            self.effort.spend(cost_of(case.drawing, 0))
            return None
        return case if self._try(case, "guided", self._random.getrandbits(48)) else None

    def _try_edges(self) -> Iterator[object]:
        """In the simplest case, and in one that has something of everything."""
        fullest = max(
            self.corpus[:_FIRST_CASES_KEPT], key=lambda it: min(len(it.tree.leaves), 6) + min(it.length, 3)
        )
        for entry in dict.fromkeys([fullest, self.corpus[0]]):
            yield from map(self._guided, solving.edges_of_length(entry.tree, self._length_allowed))
        yield from map(self._guided, solving.edges_of_numbers(fullest.tree))

    def _try_long_styles(self) -> Iterator[object]:
        length = min(self._length_allowed, 300)
        styles = [Style(length, trend=trend) for trend in (1, -1)]
        styles += [Style(length, small=small) for small in (2, 10, length // 4)]
        yield from (self._guided(None, style) for style in styles if self.longest > 8)

    def _draw_afresh(self) -> None:
        for _ in range(4):
            self._guided(None, Style.at_random(self._random))

    def _draw_long(self) -> None:
        if self.longest > 8:
            length = int(8 * (self._length_allowed / 8) ** self._random.random() ** 0.7)
            style = Style.at_random(self._random, length)
            style.depth = self._random.random() < 0.15
            self._guided(None, style)

    def _mutate(self) -> None:
        spent, order, entry = heapq.heappop(self._turns)
        heapq.heappush(self._turns, (spent + self._mutants_of(entry), order, entry))

    def _mutants_of(self, entry: Entry) -> float:
        """Runs a few, and gives their cost."""
        before = self.effort.spent
        while self.effort.spent - before < 300:
            self._guided(self._mutator.mutated(entry.tree, self._random.choice(self.corpus).tree))
            if not self._coverage.is_measured:
                break
        return self.effort.spent - before

    def _climb(self) -> None:
        if not self._champions:
            return
        goal, champion = min(self._champions.items(), key=lambda it: it[1].spent)
        if isinstance(goal, Comparison) and not goal.is_open:
            del self._champions[goal]
            return
        before = self.effort.spent
        if not isinstance(goal, Comparison):
            self._mutants_of(champion.entry)
        elif self._random.random() < 500 / (500 + champion.spent) and goal.relation != "member":
            self._descend(goal, champion.entry)
        else:
            self._drift(goal, champion)
        self._champions.get(goal, champion).spent += self.effort.spent - before

    def _drift(self, comparison: Comparison, champion: Champion) -> None:
        """A mutant that is as near and no longer takes over, so a champion sheds what it does not need."""
        for _ in range(4):
            comparison.is_tied, entry = False, champion.entry
            root = self._mutator.mutated(entry.tree, self._random.choice(self.corpus).tree)
            if (
                (case := self._guided(root))
                and comparison.is_tied
                and len(case.drawing.made) <= len(entry.choices)
            ):
                champion.entry = Entry.of(case)

    def _descend(self, comparison: Comparison, entry: Entry) -> None:
        descent = solving.descend(
            entry.tree, self._random, self._dictionary.constants(int), self._length_allowed
        )
        with suppress(StopIteration):
            root = next(descent)
            while comparison.is_open and not self.effort.is_over(has_work=True):
                case = DrawnCase(self._strategies, root)
                self._tried.discard(_key_of(case))  # its operands are needed, even if it has run
                comparison.start_log()
                try:
                    if case.drawing.longest <= self._length_allowed:
                        self._try(case, "guided", self._random.getrandbits(48))
                finally:
                    log = comparison.end_log()
                root = descent.send(log or dict(self._coverage.trace.operands).get(comparison, []))

    def _solve(self) -> None:
        if self._to_solve and next(steps := self._to_solve[-1], steps) is steps:
            self._to_solve.remove(steps)

    def _copy_operands(self, entry: Entry, trace: Trace) -> Iterator[object]:
        """Those of open comparisons first. A pair is tried at a closed one only once."""
        pairs = []
        for comparison, log in sorted(trace.operands, key=lambda it: not it[0].is_open):
            distinct = list(dict.fromkeys(log))
            for left, right in distinct if len(distinct) <= 12 else distinct[:4] + distinct[-8:]:
                if left == right:
                    continue
                if not comparison.is_open and comparison.relation in ("less", "more", "truth"):
                    if (comparison, left, right) in self._operands_tried:
                        continue
                    if len(self._operands_tried) < _CASES_REMEMBERED:
                        self._operands_tried.add((comparison, left, right))
                pairs += [(left, right), (right, left)]
        roots = (
            it for pair in pairs for it in solving.copies_of_operands(entry.tree, *pair, self._length_allowed)
        )
        yield from map(self._guided, islice(roots, _COPIES_FOR_A_CASE * 20 // (20 + len(entry.choices)) + 10))

        if len(entry.choices) < 50:
            yield from map(self._guided, solving.awkward_ends(entry.tree))
            sought = [
                it for site, log in trace.operands if site.is_open for other, it in log if other is None
            ]
            for word in list(dict.fromkeys(sought))[:8]:
                yield from (
                    self._guided(it, Style(word=word)) for it in solving.with_an_item_more(entry.tree)
                )

    def _repeated(self, entry: Entry) -> Iterator[object]:
        """Its items over and over, since a bound may not grow with the length."""
        for path, collection in entry.tree.collections[-2:]:
            items = (items_of(collection) * self._length_allowed)[: self._length_allowed]
            yield self._guided(replaced(entry.root, path, with_items(collection, items)))


def _key_of(case: DrawnCase) -> int:
    is_told_by_value = not case.error and (isinstance(case.snapshot, bytes) or is_exact(case.snapshot))
    return hash(case.snapshot if is_told_by_value else encoded(case.choices))
