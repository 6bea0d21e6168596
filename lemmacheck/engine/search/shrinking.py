"""Makes a failing case small.

Method. The passes take turns until none makes the case smaller.

1. Delete runs of items by halves, as delta debugging does, and make runs of items the simplest. This is quick
   on long cases.
2. Hypothesis's shrinker, which is thorough but slow on long cases.
3. Try the largest ints as their remainders. Hypothesis bisects an int, which stalls on `n % 3 == 2`.
4. Mutate shorter cases at random, for a fault that no single edit keeps.

Limits. The result is a local minimum, and may show another fault than the first failure did. After a number
of runs, or 20 seconds, it gives up and says so.

Reference: Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input" (2002).
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from hypothesis.errors import Flaky

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.drawn import DrawnCase
from lemmacheck.engine.failures import origin_of
from lemmacheck.engine.results import Counterexample
from lemmacheck.engine.search.inputs.dictionary import Dictionary
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.search.inputs.mutation import Mutator
from lemmacheck.engine.strategies.choices import SIMPLEST, Chooser, Span
from lemmacheck.engine.strategies.internals import ConjectureData, sort_key
from lemmacheck.engine.strategies.shrinker import shrink_choices
from lemmacheck.engine.strategies.trees import (
    FRESH_ITEM,
    ChoiceTree,
    Leaf,
    TreePath,
    items_of,
    part_at,
    with_items,
    with_part,
    with_value,
)

_CHOICES_FOR_HYPOTHESIS = 1_000_000  # in all the cases that its shrinker draws
_SECONDS = 20
_FEW_CHOICES, _MANY_CHOICES = 6, 300  # between them, random mutants may find a shorter failure
_MUTANTS = 2000
_MODULI = (*range(2, 61), 100, 128, 256, 360, 1000, 1024, 3600, 2**16, 86_400, 720_720, 10**6, 2**32)
_LARGEST_INTS = 3  # of a case, that are tried as their remainders


class _GaveUp(BaseException):
    """The runs or the time are used up. It passes through Hypothesis's shrinker."""


class Shrinker:
    def __init__(
        self,
        run: CaseRun,
        judgement: Judgement,
        judge: Callable[[CaseRun], Judgement],
        report_progress: Callable[[Counterexample], None],
        origin: str | None = None,
    ) -> None:
        """With an `origin`, only a failure of that same origin counts."""
        assert isinstance(run.case, DrawnCase)
        self._first, self._judge, self._report_progress, self._origin = run, judge, report_progress, origin
        self._best, self._judgement = run.case, judgement
        self._runs_left, self._choices_left = run.check.kind.shrink_steps, _CHOICES_FOR_HYPOTHESIS
        self._reported_at = time.process_time()
        self._deadline = self._reported_at + _SECONDS

    def shrink(self) -> Counterexample:
        is_finished = False
        with suppress(_GaveUp):
            self._delete_and_simplify()
            is_finished = self._run_hypothesis_shrinker()
            while self._first.check.kind.is_guided and (
                self._try_remainders() or self._find_a_shorter_case()
            ):
                is_finished = False
                self._delete_and_simplify()
                is_finished = self._run_hypothesis_shrinker()
        found = self._report()
        # The choices that a check made before it ended its process are known, but not their tree.
        if not is_finished or len(found.get("choices", ())) > len(self._best.choices):
            found["shrunk"] = False
        return found

    def _report(self) -> Counterexample:
        """Only a last run gathers the case's steps, draws and notes."""
        context = self._best.context
        if self._judgement.crash or (context and context.has_details):
            last = self._run_of(self._best.again(with_details=True))
            if (judgement := self._judge(last)).status == "refuted":
                return last.counterexample(judgement)
        return self._run_of(self._best).counterexample(self._judgement)

    def _run_of(self, case: DrawnCase) -> CaseRun:
        """With the first failure's seed, so that code which uses chance goes on failing."""
        return replace(self._first, case=case, is_fast=False)

    def _give_up_if_spent(self) -> None:
        if self._runs_left < 0 or time.process_time() > self._deadline:
            raise _GaveUp

    def _judge_if_it_fails(self, case: DrawnCase) -> Judgement | None:
        if case.is_rejected or (case.error and not self._first.check.is_a_test):
            return None
        self._runs_left -= 1
        self._give_up_if_spent()
        judgement = self._judge(self._run_of(case))
        is_another = self._origin and judgement.error and origin_of(judgement.error) != self._origin
        return judgement if judgement.status == "refuted" and not is_another else None

    def _keep(self, case: DrawnCase, judgement: Judgement) -> None:
        self._best, self._judgement = case, judgement
        if time.process_time() > self._reported_at + 1:  # the next case may hang
            self._report_progress(self._run_of(case).counterexample(judgement) | {"shrunk": False})
            self._reported_at = time.process_time()

    def _try_tree(self, root: Span, chooser: Chooser = SIMPLEST, fewer_than: float = math.inf) -> bool:
        """Whether this tree gives a smaller failure, which is then the best."""
        case = DrawnCase(self._best.strategies, root, chooser)
        limit = min(_size(self._best), (fewer_than, 0, 0, 0))
        # Again after the run, since the check may draw.
        if _size(case) < limit and (judgement := self._judge_if_it_fails(case)) and _size(case) < limit:
            self._keep(case, judgement)
            return True
        return False

    def _delete_and_simplify(self) -> None:
        size = None
        while size != (size := _size(self._best)):
            self._for_each(lambda tree: tree.collections[::-1], self._delete_items)
            self._for_each(
                lambda tree: [it for it in tree.leaves if type(it.value) in (str, bytes)],
                self._delete_characters,
            )
            if len(self._best.drawing.made) > 50:
                self._for_each(lambda tree: tree.collections[::-1], self._simplify_items)

    def _for_each(self, parts_of: Callable[[ChoiceTree], list[Any]], reduce: Callable[[Any], None]) -> None:
        """The parts are listed again whenever the best case has changed."""
        done, root, parts = 0, None, []
        while True:
            if root is not self._best.drawing.tree:
                parts = parts_of(ChoiceTree(root := self._best.drawing.tree))
            if done >= len(parts):
                return
            reduce(parts[done])
            done += 1

    def _by_halves(self, length_now: Callable[[], int], edit: Callable[[int, int], Span]) -> None:
        """Tries `edit` on ever shorter runs, from the end to the start."""
        with suppress(IndexError, TypeError, AttributeError):  # an edit has changed the shape of the tree
            width = length_now()
            while width:
                end = length_now()
                while end > 0:
                    self._try_tree(edit(max(end - width, 0), end))
                    end = min(end - width, length_now())
                width //= 2

    def _edit_items(self, path: TreePath, edit: Callable[[list[Span]], list[Span]]) -> None:
        def items() -> list[Span]:
            return items_of(part_at(self._best.drawing.tree, path))

        def edited(start: int, end: int) -> Span:
            root, old = self._best.drawing.tree, items()
            return with_part(
                root, path, with_items(part_at(root, path), old[:start] + edit(old[start:end]) + old[end:])
            )

        self._by_halves(lambda: len(items()), edited)

    def _delete_items(self, collection: tuple[TreePath, Span]) -> None:
        self._edit_items(collection[0], lambda run: [])

    def _simplify_items(self, collection: tuple[TreePath, Span]) -> None:
        self._edit_items(collection[0], lambda run: [FRESH_ITEM] * len(run))

    def _delete_characters(self, leaf: Any) -> None:
        def text() -> Any:
            return part_at(self._best.drawing.tree, leaf.path)[0]

        self._by_halves(
            lambda: len(text()),
            lambda start, end: with_value(self._best.drawing.tree, leaf, text()[:start] + text()[end:]),
        )

    def _run_hypothesis_shrinker(self) -> bool:
        """False if it could not finish."""
        least: Any = None

        def fails(data: ConjectureData) -> bool:
            nonlocal least
            self._choices_left -= len(data.prefix)
            if self._choices_left < 0:
                raise _GaveUp
            case = DrawnCase.from_hypothesis(self._best.strategies, data)
            if not (judgement := self._judge_if_it_fails(case)) or data.frozen:
                return False
            if isinstance(judgement.error, Flaky):  # Hypothesis raised it, in a draw of the check's
                raise judgement.error
            case.choices = list(data.choices)
            if least is None or sort_key(data.nodes) < least:
                least = sort_key(data.nodes)
                self._keep(case, judgement)
            return True

        try:
            return shrink_choices(self._best.choices, fails, self._give_up_if_spent)
        finally:
            if not self._best.drawing.tree and self._best.choices:
                self._rebuild_tree()

    def _rebuild_tree(self) -> None:
        """Hypothesis gives a flat list of choices. If the check draws, only a run makes them all again."""
        case = self._best.again()
        is_complete = len(case.drawing.made) == len(self._best.choices)
        if is_complete or self._judge(self._run_of(case)).status == "refuted":
            self._best.drawing = case.drawing

    def _try_remainders(self) -> bool:
        root = self._best.drawing.tree
        ints = [leaf for leaf in ChoiceTree(root).leaves if type(leaf.value) is int]
        largest = sorted(ints, key=lambda leaf: -abs(leaf.value - leaf.domain.simplest))[:_LARGEST_INTS]
        return any(
            self._try_tree(with_value(root, leaf, value)) for leaf in largest for value in _remainders(leaf)
        )

    def _find_a_shorter_case(self) -> bool:
        tree, random = ChoiceTree(self._best.drawing.tree), Random(self._first.seed)
        mutator, choices_now = Mutator(random, Dictionary(random)), len(self._best.drawing.made)
        if not _FEW_CHOICES < choices_now < _MANY_CHOICES or not tree.spans:
            return False
        for _ in range(min(_MUTANTS, self._runs_left // 4, 10 * self._first.check.draws_now)):
            shorter = DrawnCase(self._best.strategies, _with_a_part_less(tree, random)).drawing.tree
            root = mutator.mutate(ChoiceTree(shorter), tree) if random.random() < 0.8 else shorter
            if self._try_tree(root, RandomChooser(random, Style(repeats=0.5)), fewer_than=choices_now):
                return True
        return False


def _with_a_part_less(tree: ChoiceTree, random: Random) -> Span:
    """Without some items of a collection, or with a branch in the place of the one that holds it."""
    if tree.collections and random.random() < 0.85:
        path, collection = random.choice(tree.collections)
        items = items_of(collection)
        kept = random.sample(range(len(items)), random.randint(len(items) // 3, max(len(items) - 1, 0)))
        return with_part(tree.root, path, with_items(collection, [items[at] for at in sorted(kept)]))
    path, span = random.choice(tree.spans)
    inner = [it for at, it in tree.spans if it.label == span.label and at[: len(path)] == path and at != path]
    return with_part(tree.root, path, random.choice([None, *inner]))


def _remainders(leaf: Leaf) -> list[int]:
    """Values between this one and the simplest, so that Hypothesis's shrinker does not undo the step."""
    simplest = leaf.domain.simplest
    distance, sign = abs(leaf.value - simplest), 1 if leaf.value > simplest else -1
    return [simplest + sign * it for it in sorted({distance % modulus for modulus in _MODULI} - {distance})]


def _size(case: DrawnCase) -> tuple[int, int, int, int]:
    """The number of choices, the length of its strings, the choices that are not zero, and its ints' sum."""
    choices = case.choices
    characters = sum(len(it) for it in choices if type(it) in (str, bytes))
    magnitude = sum(abs(it) for it in choices if type(it) is int)
    return len(choices), characters, sum(map(bool, choices)), magnitude
