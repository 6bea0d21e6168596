"""Draws and runs the cases of one search, and holds its first two stages."""

from collections.abc import Callable
from random import Random

from lemmacheck.engine.case_run import Judgement
from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.cases.encoding import encode, is_exact
from lemmacheck.engine.results import Phase
from lemmacheck.engine.search.corpus import STEPS_OF_A_KEPT_CASE, Corpus
from lemmacheck.engine.search.effort import Effort, cost_of
from lemmacheck.engine.search.feedback.coverage import Coverage, Trace
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.search.long_inputs import try_long_inputs
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.strategies.choices import SIMPLEST

_ATTEMPTS_FOR_A_DRAW = 10
_CASES_REMEMBERED = 300_000  # so as not to count them again
_STEPS_OF_WORK = 10  # for an item. Such code builds up state, and some faults need a long run of it


class Fuzzer:
    def __init__(
        self,
        strategies: Strategies,
        seed: int,
        draws: int,
        coverage: Coverage,
        run: Callable[[DrawnCase, int, Phase], Judgement],
        run_uncounted: Callable[[DrawnCase, int], object],
    ) -> None:
        self.strategies, self.seed, self.coverage = strategies, seed, coverage
        self._draws, self._run, self._run_uncounted = draws, run, run_uncounted
        self.effort = Effort(draws, coverage)
        self.corpus = Corpus(seed, coverage, self.effort)
        self.longest = 0  # of the cases that passed
        self.length_allowed = 0
        self.works_on_each_item = False
        self._tried: set[int] = set()
        self._most_choices = self._unmet = 0
        self._check_draws = False  # as with `st.data()`; then equal arguments do not make equal cases

    def draw_at_random(self, *, replaces_unmet: bool) -> int:
        """Gives the number of draws that the strategy's own `filter` or `assume` threw away.

        With `replaces_unmet`, a case outside the premise does not count as a draw, as under `@given`.
        """
        random, kept, repeats, thrown_away = Random(self.seed), 0, 0, 0
        for attempt in range(max(_ATTEMPTS_FOR_A_DRAW * self._draws, 1000 if replaces_unmet else 200)):
            counted = kept - self._unmet if replaces_unmet else kept
            if counted == self._draws or repeats > _ATTEMPTS_FOR_A_DRAW * (kept + 2):  # it has no more values
                break
            own = Random(random.getrandbits(64))  # so that what one check draws does not shift the next case
            chooser = RandomChooser(own, Style.at_random(own)) if attempt else SIMPLEST
            case = DrawnCase(self.strategies, None, chooser)
            if self.run(case, "drawn", derive_seed(self.seed, attempt)):
                kept, repeats = kept + 1, 0
            elif case.is_rejected:
                thrown_away += 1
            else:
                repeats += 1
        self.length_allowed = self.longest
        return thrown_away

    def try_long_inputs(self) -> None:
        self.coverage.measure_from_now_on()
        random, longest_drawn = Random(derive_seed(self.seed, "long")), self.longest

        def attempt(style: Style) -> tuple[int, Trace] | None:
            if style.length and not longest_drawn:
                return None
            chooser = RandomChooser(Random(seed := random.getrandbits(48)), style)
            case = DrawnCase(self.strategies, None, chooser)
            is_large = chooser.tops_taken if style.tops else case.drawing.longest
            if not (is_large or self._check_draws) or not self.run(case, "long", seed):
                return None
            length, trace = case.drawing.longest, self.coverage.trace
            self.works_on_each_item |= length > 100 and trace.steps > _STEPS_OF_WORK * length
            return length, trace

        self.length_allowed = max(try_long_inputs(attempt, random), longest_drawn)

    def run(self, case: DrawnCase, phase: Phase, seed: int, *, even_if_known: bool = False) -> bool:
        """Whether it counted. It does not if it is rejected, too large, or has run before."""
        drawing, drawn = case.drawing, len(case.drawing.made)
        is_too_large = drawing.longest > self.length_allowed or drawn > 2 * self._most_choices + 100
        if case.is_rejected or (is_too_large and phase == "guided"):
            self.effort.spend(cost_of(drawing, 0))
            return False
        if (key := 0 if self._check_draws else _key_of(case)) in self._tried:
            if even_if_known:
                self._run_uncounted(case, seed)
            self.effort.spend(cost_of(drawing, self.coverage.trace.steps * even_if_known), is_repeat=True)
            return False
        judgement, trace = self._run(case, seed, phase), self.coverage.trace
        self._check_draws |= len(drawing.made) > drawn
        if not self._check_draws:
            if len(self._tried) == _CASES_REMEMBERED:
                self._tried.clear()
            self._tried.add(key)
        self.effort.spend(cost_of(drawing, trace.steps))
        self._unmet += judgement.status == "unmet"
        if judgement.status == "passed":
            self.longest = max(self.longest, drawing.longest)
        if phase != "guided":
            self._most_choices = max(self._most_choices, len(drawing.made))
        elif trace.steps > STEPS_OF_A_KEPT_CASE and drawing.longest > 8:
            self.length_allowed = min(self.length_allowed, drawing.longest)
        self.corpus.learn_from(case, trace, judgement.record.share_of_limit)
        return True


def _key_of(case: DrawnCase) -> int:
    is_told_by_value = not case.error and (isinstance(case.snapshot, bytes) or is_exact(case.snapshot))
    return hash(case.snapshot if is_told_by_value else encode(case.choices))
