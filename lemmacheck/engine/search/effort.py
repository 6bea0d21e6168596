"""When the guided stage of a search ends.

Effort is counted in units that stand for about a microsecond: so many for a case, for a choice and for a
step. All limits are for `draws=200`, and grow in proportion to it.
"""

import time

from lemmacheck.engine.search.feedback.clock import clock
from lemmacheck.engine.search.feedback.coverage import Coverage
from lemmacheck.engine.strategies.drawing import Drawing

_DRAWS = 200
# Cases without anything new, after which it ends.
_PATIENCE_FOR_A_BLOCK = 1000  # of the code, once every block has run
_MOST_PATIENCE = 30_000
_PATIENCE_OF_A_BUILT_IN_CHECK = 200  # whose own cases aim at the edges, and are dear
_MOST_CASES_OF_A_BUILT_IN_CHECK = 800
_CASES_FOR_A_TARGET_ALONE = 120
# In units of `cost_of`.
_COST_WITHOUT_PROGRESS = 2_000_000
_MOST_COST = 3_500_000
# Only where the time goes into code that is not counted, such as numpy's.
_SECONDS = 5
_SECONDS_FOR_A_UNIT = 6e-6  # several times what a slow machine takes
_QUESTIONS_FOR_A_LOOK = 8  # at the clock, which is a system call
_REPEATS = 300  # in a row, which show that the strategy has no more values


def cost_of(drawing: Drawing, steps: int) -> float:
    """Of one case, in units of about a microsecond."""
    return 30 + 2 * len(drawing.made) + 5 * drawing.slow_draws + steps / 4


class Effort:
    def __init__(self, draws: int, coverage: Coverage) -> None:
        self._scale, self._coverage = draws / _DRAWS, coverage
        self.spent: float = 0
        self.wasted: float = 0  # the part of it that went on cases that had run before
        self.has_a_target = False  # a `count` or a `target`
        self.seconds: float | None = None  # to go on for, whatever it finds
        self.ran_out_of_time = self.is_exhausted = False
        self.progress = 0  # how often the guided stage has reached something new
        self._cases = self._repeats = self._cases_at_progress = self._questions = 0
        self._spent_at_progress = self._started = 0.0

    def start(self) -> None:
        self.spent = self._spent_at_progress = self._cases = self._cases_at_progress = self.progress = 0
        self._repeats = 0
        self._started = self._clock()

    def spend(self, cost: float, *, is_repeat: bool = False) -> None:
        self.spent += cost
        self._cases += not is_repeat
        self.wasted += cost * is_repeat
        self._repeats = self._repeats + 1 if is_repeat else 0

    def note_progress(self) -> None:
        self._cases_at_progress, self._spent_at_progress = self._cases, self.spent
        self.progress += 1

    def is_over(self, *, has_work: bool) -> bool:
        """`has_work` says that some edits are planned, and have not been tried."""
        if self._repeats > _REPEATS * (100 if self.seconds else 1) and not has_work:
            self.is_exhausted = True
            return True
        allowed = self.seconds or max(1, _SECONDS * self._scale, _SECONDS_FOR_A_UNIT * self.spent)
        self._questions += 1
        is_time_to_look = self.seconds or not self._questions % _QUESTIONS_FOR_A_LOOK
        if is_time_to_look and self._clock() - self._started > allowed:
            self.ran_out_of_time = self.seconds is None
            return True
        if self.seconds:
            return False
        scale = self._scale
        if self._coverage.is_built_in and not self._coverage.is_measured:
            return not self.has_a_target or self._cases > _CASES_FOR_A_TARGET_ALONE * scale
        if self.spent > _MOST_COST * scale:
            return True
        if self.spent - self._spent_at_progress > _COST_WITHOUT_PROGRESS * scale:
            return True
        if self._coverage.is_built_in:
            return self.is_idle() or self._cases > _MOST_CASES_OF_A_BUILT_IN_CHECK * scale
        return not has_work and self.is_idle()

    def is_idle(self) -> bool:
        """Whether random edits have long stopped reaching anything new."""
        idle, coverage = (self._cases - self._cases_at_progress) / self._scale, self._coverage
        if self.seconds or coverage.is_built_in:
            return not self.seconds and idle > _PATIENCE_OF_A_BUILT_IN_CHECK
        if idle < min(_PATIENCE_FOR_A_BLOCK * max(coverage.blocks_reached, 1), _MOST_PATIENCE):
            return False
        return idle > _MOST_PATIENCE or not coverage.has_more_to_reach

    def _clock(self) -> float:
        """A busy machine must not shorten a search, so only `--for` goes by the time on the wall."""
        return time.monotonic() if self.seconds else clock.seconds()
