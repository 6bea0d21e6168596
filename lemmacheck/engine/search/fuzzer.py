"""What the three stages of a search share: running a case and learning from it. And the first stage."""

from collections.abc import Callable
from random import Random

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.cases.encoding import encode, is_exact
from lemmacheck.engine.results import Phase
from lemmacheck.engine.search.corpus import MOST_STEPS_OF_AN_ENTRY, Corpus
from lemmacheck.engine.search.effort import Effort
from lemmacheck.engine.search.feedback.coverage import Coverage
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.strategies.choices import SIMPLEST

_ATTEMPTS_FOR_A_DRAW = 10
_SPARE_CHOICES = 100  # a guided case may make so many more than twice the most of any other case
_CASES_REMEMBERED = 300_000  # so as not to count them again


class Fuzzer:
    def __init__(
        self,
        strategies: Strategies,
        seed: int,
        draws: int,
        coverage: Coverage,
        make_run: Callable[[DrawnCase, int], CaseRun],
        judge_and_count: Callable[[CaseRun, Phase], Judgement],
    ) -> None:
        self.strategies, self.seed, self.coverage = strategies, seed, coverage
        self._draws, self._make_run, self._judge_and_count = draws, make_run, judge_and_count
        self.effort = Effort(draws, coverage)
        self.corpus = Corpus(seed, coverage, self.effort)
        self.longest = 0  # the most items in a case that passed
        self.length_allowed = 0  # in a guided case
        self.works_on_each_item = False  # such code builds up state, and some faults need a long run of it
        self.check_draws = False  # as with `st.data()`; then equal arguments do not make equal cases
        self._tried: set[int] = set()
        self._choices_allowed = _SPARE_CHOICES  # in a guided case
        self._unmet = 0  # cases outside the premise

    def draw_at_random(self, *, replaces_unmet: bool) -> int:
        """The first stage. Gives the number of draws that the strategy's own `filter` or `assume` rejected.

        With `replaces_unmet`, a case outside the premise does not count as a draw, as under `@given`.
        """
        random, kept, repeats, rejected = Random(self.seed), 0, 0, 0
        for attempt in range(max(_ATTEMPTS_FOR_A_DRAW * self._draws, 1000 if replaces_unmet else 200)):
            counted = kept - self._unmet if replaces_unmet else kept
            has_no_more_values = repeats > _ATTEMPTS_FOR_A_DRAW * (kept + 2)
            if counted == self._draws or has_no_more_values:
                break
            own = Random(random.getrandbits(64))  # so that what one check draws does not shift the next case
            chooser = RandomChooser(own, Style.at_random(own)) if attempt else SIMPLEST
            case = DrawnCase(self.strategies, None, chooser)
            if self.run(case, "drawn", derive_seed(self.seed, attempt)):
                kept, repeats = kept + 1, 0
            elif case.is_rejected:
                rejected += 1
            else:
                repeats += 1
        self.length_allowed = self.longest
        return rejected

    def allow_size_of(self, case: DrawnCase) -> None:
        """Guided cases may now be as large as this one."""
        self.length_allowed = max(self.length_allowed, case.drawing.longest)
        self._choices_allowed = max(self._choices_allowed, len(case.drawing.made))

    def run(self, case: DrawnCase, phase: Phase, seed: int, *, even_if_known: bool = False) -> bool:
        """Gives whether the case counted. It does not if it is rejected, too large, or has run before."""
        drawing, choices_before = case.drawing, len(case.drawing.made)
        is_too_large = drawing.longest > self.length_allowed or choices_before > self._choices_allowed
        if case.is_rejected or (is_too_large and phase == "guided"):
            self.effort.spend(drawing, 0)
            return False
        if (key := 0 if self.check_draws else _key_of(case)) in self._tried:
            if even_if_known:
                self.coverage.judge_without_learning(self._make_run(case, seed))
            self.effort.spend(drawing, self.coverage.last.steps if even_if_known else 0, is_repeat=True)
            return False

        run = self._make_run(case, seed)
        run.is_fast = phase == "guided" and self.coverage.may_run_fast
        judgement, reached = self._judge_and_count(run, phase), self.coverage.last

        self.check_draws |= len(drawing.made) > choices_before
        if not self.check_draws:
            if len(self._tried) == _CASES_REMEMBERED:
                self._tried.clear()
            self._tried.add(key)
        self._unmet += judgement.status == "unmet"
        if judgement.status == "passed" and drawing.longest > self.longest:
            self.longest = drawing.longest
        if phase != "guided":
            self._choices_allowed = max(self._choices_allowed, 2 * len(drawing.made) + _SPARE_CHOICES)
        elif reached.steps > MOST_STEPS_OF_AN_ENTRY and drawing.longest > 8:
            self.length_allowed = min(self.length_allowed, drawing.longest)
        self.effort.spend(drawing, reached.steps)
        self.corpus.learn_from(case, reached, judgement.record.share_of_limit)
        return True


def _key_of(case: DrawnCase) -> int:
    """By its values if its text holds them exactly, and else by its choices."""
    has_exact_text = not case.error and (isinstance(case.snapshot, bytes) or is_exact(case.snapshot))
    return hash(case.snapshot if has_exact_text else encode(case.choices))
