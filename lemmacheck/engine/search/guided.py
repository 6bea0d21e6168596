"""The third stage of a search: cases that follow the code.

It has a few activities, each with a share of the effort, and always runs the one that is furthest behind.

| activity | does |
|---|---|
| solve | planned edits: operands copied into the input, and the edges of numbers and lengths |
| climb | hill climbing: from the best case for a comparison, a `count` or a `target` to a better one |
| mutate | random edits of the corpus |
| draw, draw long | fresh cases, with the code's constants among their values |
"""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Any

from lemmacheck.engine.cases.drawn import DrawnCase
from lemmacheck.engine.search.corpus import FIRST_CASES_KEPT, BestCase, CorpusEntry
from lemmacheck.engine.search.feedback.comparisons import ComparisonProbe
from lemmacheck.engine.search.feedback.coverage import CaseCoverage
from lemmacheck.engine.search.feedback.distances import Operands
from lemmacheck.engine.search.fuzzer import Fuzzer
from lemmacheck.engine.search.inputs import solving
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.search.inputs.mutation import Mutator
from lemmacheck.engine.search.saved_corpus import SavedCorpus
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.strategies.choices import Span
from lemmacheck.engine.strategies.trees import ChoiceTree, items_of, with_items, with_part

_BATCH = 300  # units of effort in one go
_PENALTY_FOR_REPEATS = 20
_COPIES_FOR_A_CASE = 150
_PAIRS_REMEMBERED = 100_000
_EQUALITIES_REPAIRED = 8
_DONE = object()


@dataclass(order=True)
class _Activity:
    spent: float  # for each unit of its share
    name: str
    share: float = field(compare=False)
    run: Callable[[], object] = field(compare=False)


class GuidedStage:
    def __init__(self, fuzzer: Fuzzer) -> None:
        self._fuzzer, self._corpus, self._effort = fuzzer, fuzzer.corpus, fuzzer.effort
        self._random = Random(derive_seed(fuzzer.seed, "guided"))
        self._mutator = Mutator(self._random, self._corpus.dictionary)
        self._mutator.longest = fuzzer.length_allowed
        self._plans: list[Iterator[object]] = []  # a stack. Each step of a plan runs one case
        self._pairs_tried: set[tuple[ComparisonProbe, Any, Any]] = set()

    def run(self) -> None:
        self._effort.start()
        self._run_activities()

    def run_for(self, seconds: float, saved: SavedCorpus) -> None:
        """One turn of a long search, from the corpus of the earlier ones."""
        self._fuzzer.coverage.lift_step_limit()
        self._effort.start(seconds)
        waiting = saved.cases()[::-1]
        while waiting and not self._effort.is_over(has_work=True):
            case = DrawnCase(self._fuzzer.strategies, waiting.pop(), RandomChooser(self._random, Style()))
            self._fuzzer.allow_size_of(case)  # or a case that is larger than this turn's own would be lost
            self._fuzzer.run(case, "guided", self._random.getrandbits(48))
        self._mutator.longest = self._fuzzer.length_allowed
        self._effort.progress = 0
        self._random.shuffle(self._corpus.unsolved)  # each turn starts elsewhere
        self._run_activities()
        kept = [*self._corpus.entries, *(best.entry for best in self._corpus.best.values())]
        saved.replace([entry.choices for entry in kept], has_run_all=not waiting)

    def _run_activities(self) -> None:
        if not self._corpus.entries:
            return
        activities = [
            _Activity(0, "climb", 0.2, self._climb),
            _Activity(0, "draw", 0.15, self._draw),
            _Activity(0, "solve", 0.25, self._solve),
        ]
        if self._fuzzer.coverage.is_measured:
            self._plans += [self._plan_edges(), self._plan_long_cases()]
            activities += [
                _Activity(0, "mutate", 0.25, self._mutate),
                _Activity(0, "draw long", 0.5 if self._fuzzer.works_on_each_item else 0.1, self._draw_long),
            ]
        best_cases = self._corpus.best
        self._plans += [
            self._plan_repetition(best_cases[goal].entry) for goal in best_cases if isinstance(goal, str)
        ]
        heapq.heapify(activities)
        while not self._effort.is_over(has_work=bool(self._plans or self._corpus.unsolved)):
            if self._effort.is_idle():
                self._solve()
                continue
            activity, before = activities[0], self._effort_charged()
            activity.run()
            activity.spent += (self._effort_charged() - before or 10 * _BATCH) / activity.share
            heapq.heapreplace(activities, activity)

    def _effort_charged(self) -> float:
        """An activity that keeps repeating itself should give way to the others."""
        return self._effort.spent + _PENALTY_FOR_REPEATS * self._effort.spent_on_repeats

    def _try(self, source: Span | list[Any] | None, style: Style | None = None) -> DrawnCase | None:
        """Gives the case, if it counted."""
        chooser = RandomChooser(self._random, style or Style(), self._corpus.dictionary)
        case = DrawnCase(self._fuzzer.strategies, source, chooser)
        return case if self._fuzzer.run(case, "guided", self._random.getrandbits(48)) else None

    def _try_and_log(
        self, root: Span, comparisons: list[ComparisonProbe]
    ) -> tuple[DrawnCase, list[list[Operands]]]:
        """Runs the tree, and gives what each of the comparisons met."""
        chooser = RandomChooser(self._random, Style(), self._corpus.dictionary)
        case = DrawnCase(self._fuzzer.strategies, root, chooser)
        for comparison in comparisons:
            comparison.start_log()
        try:
            seed = self._random.getrandbits(48)
            has_counted = self._fuzzer.run(case, "guided", seed, even_if_known=bool(comparisons))
        finally:
            logs = [comparison.end_log() for comparison in comparisons]
        # A case that reaches something new runs again, and that run takes the logs.
        second = dict(self._fuzzer.coverage.last.operands) if has_counted else {}
        return case, [log or second.get(it, []) for it, log in zip(comparisons, logs, strict=True)]

    # Fresh cases.

    def _draw(self) -> None:
        """A small input soon runs out of likely values, and then the unlikely ones get most draws."""
        repeats_itself = self._effort.spent_on_repeats > self._effort.spent / 10
        for _ in range(4):
            is_wide = repeats_itself and self._random.random() < 0.85
            self._try(None, Style(is_wide=True) if is_wide else Style.at_random(self._random))

    def _draw_long(self) -> None:
        if self._fuzzer.longest > 8:
            length = int(8 * (self._fuzzer.length_allowed / 8) ** self._random.random() ** 0.7)
            style = Style.at_random(self._random, length)
            style.depth = int(self._random.random() < 0.15)
            self._try(None, style)

    # Random edits.

    def _mutant_of(self, entry: CorpusEntry) -> Span:
        return self._mutator.mutate(entry.tree, self._random.choice(self._corpus.entries).tree)

    def _mutate(self) -> None:
        spent, order, entry = heapq.heappop(self._corpus.queue)
        before = self._effort.spent
        if self._corpus.hard_equalities and self._random.random() < 0.5:
            self._try_and_repair(self._mutant_of(entry))
        while self._effort.spent - before < _BATCH:
            self._try(self._mutant_of(entry))
        heapq.heappush(self._corpus.queue, (spent + self._effort.spent - before, order, entry))

    def _try_and_repair(self, root: Span) -> None:
        """An edit often breaks an equality that was hard to meet, such as a checksum. This meets it again."""
        case, logs = self._try_and_log(root, self._corpus.hard_equalities[-_EQUALITIES_REPAIRED:])
        if broken := [log[-1] for log in logs if log and log[-1][0] != log[-1][1]]:
            for repaired in islice(self._with_operands(ChoiceTree(case.drawing.tree), broken[-1:]), 4):
                self._try(repaired)

    # Climbing.

    def _climb(self) -> None:
        """Toward the goal that has had the least effort: by descent, or by mutation if that stalls."""
        best_cases = self._corpus.best
        if not best_cases:
            return
        goal, before = min(best_cases, key=lambda it: best_cases[it].spent), self._effort.spent
        best = best_cases[goal]
        if isinstance(goal, str):
            self._try(self._mutant_of(best.entry))
        elif not goal.is_open:
            del best_cases[goal]
        elif goal.relation != "member" and self._random.random() < 500 / (500 + best.spent):
            self._descend(goal, best.entry)
        else:
            self._walk_plateau(goal, best)
        best_cases.get(goal, best).spent += self._effort.spent - before

    def _descend(self, comparison: ComparisonProbe, entry: CorpusEntry) -> None:
        constants = self._corpus.dictionary.constants(int)
        descent = solving.descend(entry.tree, self._random, constants, self._fuzzer.length_allowed)
        with suppress(StopIteration):
            root = next(descent)
            while comparison.is_open and not self._effort.is_over(has_work=True):
                root = descent.send(self._try_and_log(root, [comparison])[1][0])

    def _walk_plateau(self, comparison: ComparisonProbe, best: BestCase) -> None:
        """A mutant that is as near and no larger takes over, so the best case sheds what it does not need."""
        for _ in range(4):
            comparison.is_tied, entry = False, best.entry
            case = self._try(self._mutant_of(entry))
            if case and comparison.is_tied and len(case.drawing.made) <= len(entry.choices):
                best.entry = CorpusEntry.of(case)

    # Planned edits.

    def _solve(self) -> None:
        """One step of the newest plan."""
        self._plans += [self._plan_operand_copies(entry, reached) for entry, reached in self._corpus.unsolved]
        self._corpus.unsolved.clear()
        if self._plans and next(self._plans[-1], _DONE) is _DONE:
            self._plans.pop()

    def _plan_edges(self) -> Iterator[object]:
        """Edge lengths and numbers, in the simplest case and in one that has something of everything."""
        first = self._corpus.entries[:FIRST_CASES_KEPT]
        fullest = max(first, key=lambda it: min(len(it.tree.leaves), 6) + min(it.length, 3))
        for entry in dict.fromkeys([fullest, first[0]]):
            yield from map(self._try, solving.edges_of_length(entry.tree, self._fuzzer.length_allowed))
        yield from map(self._try, solving.edges_of_numbers(fullest.tree))

    def _plan_long_cases(self) -> Iterator[object]:
        length = min(self._fuzzer.length_allowed, 300)
        styles = [Style(length, trend=trend) for trend in (1, -1)]
        styles += [Style(length, small=small) for small in (2, 10, length // 4)]
        yield from (self._try(None, style) for style in styles if self._fuzzer.longest > 8)

    def _plan_repetition(self, entry: CorpusEntry) -> Iterator[object]:
        """The entry's items over and over, since a count may grow faster with the length than its limit."""
        length = self._fuzzer.length_allowed
        for path, collection in entry.tree.collections[-2:]:
            items = (items_of(collection) * length)[:length]
            yield self._try(with_part(entry.root, path, with_items(collection, items)))

    def _plan_operand_copies(self, entry: CorpusEntry, reached: CaseCoverage) -> Iterator[object]:
        """Put the operands that a new entry met into it; those of open comparisons first."""
        logs = sorted(reached.operands, key=lambda it: not it[0].is_open)
        pairs = [pair for comparison, log in logs for pair in self._worth_copying(comparison, log)]
        most = _COPIES_FOR_A_CASE * 20 // (20 + len(entry.choices)) + 10
        yield from map(self._try_and_repair, islice(self._with_operands(entry.tree, pairs), most))
        if len(entry.choices) < 50:
            yield from map(self._try, solving.awkward_ends(entry.tree))
            sought = [word for it, log in logs if it.is_open for other, word in log if other is None]
            for word in list(dict.fromkeys(sought))[:8]:
                yield from (self._try(it, Style(word=word)) for it in solving.with_an_item_more(entry.tree))

    def _worth_copying(self, comparison: ComparisonProbe, log: list[Operands]) -> Iterator[Operands]:
        """At an inequality that has come out both ways, a pair is tried only once."""
        pairs = list(dict.fromkeys(log))
        is_settled = not comparison.is_open and comparison.relation in ("less", "more", "truth")
        for left, right in pairs if len(pairs) <= 12 else pairs[:4] + pairs[-8:]:
            if left != right and not (is_settled and (comparison, left, right) in self._pairs_tried):
                if is_settled and len(self._pairs_tried) < _PAIRS_REMEMBERED:
                    self._pairs_tried.add((comparison, left, right))
                yield left, right

    def _with_operands(self, tree: ChoiceTree, pairs: list[Operands]) -> Iterator[Span]:
        for left, right in pairs:
            yield from solving.copies_of_operands(tree, left, right, self._fuzzer.length_allowed)
            yield from solving.copies_of_operands(tree, right, left, self._fuzzer.length_allowed)
