"""When the guided stage of a search ends.

It ends when it has long reached nothing new, or has spent its budget. Effort is counted in units that stand
for about a microsecond: so many for a case, for a choice and for a step. So it ends at the same case on any
machine. All limits are for `draws=200`, and grow in proportion to it.
"""

import time

from lemmacheck.engine.search.feedback.coverage import Coverage
from lemmacheck.engine.strategies.drawing import Drawing

_DRAWS = 200

# Patience is a number of cases that reach nothing new.
_PATIENCE_FOR_A_BLOCK = 1000  # for each block that was reached, once nothing is left to reach
_MOST_PATIENCE = 30_000
_REPEATS = 300  # in a row, which show that the strategy has no more values

# In units of effort.
_EFFORT_WITHOUT_PROGRESS = 2_000_000
_MOST_EFFORT = 3_500_000

# A built-in check aims at the edges by itself, and its cases are slow.
_PATIENCE_OF_A_BUILT_IN_CHECK = 200
_MOST_CASES_OF_A_BUILT_IN_CHECK = 800
_CASES_FOR_A_TARGET_ALONE = 120  # on built-in code, which has no probes

# The clock matters only where the time goes into code that is not counted, such as numpy's.
_SECONDS = 5
_SECONDS_FOR_A_UNIT = 6e-6  # several times what a slow machine takes
_CALLS_BETWEEN_READINGS = 8  # of the clock, which is a system call


class Effort:
    def __init__(self, draws: int, coverage: Coverage) -> None:
        self._scale, self._coverage = draws / _DRAWS, coverage
        self.spent_on_repeats: float = 0  # cases that had run before
        self.has_a_target = False  # a `count` or a `target`
        self.ran_out_of_time = self.is_exhausted = False
        self._calls = 0
        self.start()

    def start(self, seconds: float | None = None) -> None:
        """With `seconds`, the stage lasts that long on the wall clock, whatever it finds."""
        self._deadline = time.monotonic() + seconds if seconds else None
        self._started = self._coverage.clock.seconds()
        self.spent = self._spent_at_progress = 0.0
        self._cases = self._cases_at_progress = self._repeats = 0
        self.progress = 0  # how often it has reached something new

    def spend(self, drawing: Drawing, steps: int, *, is_repeat: bool = False) -> None:
        cost = 30 + 2 * len(drawing.made) + 5 * drawing.slow_draws + steps / 4
        self.spent += cost
        if is_repeat:
            self.spent_on_repeats += cost
            self._repeats += 1
        else:
            self._cases += 1
            self._repeats = 0

    def note_progress(self) -> None:
        self._cases_at_progress, self._spent_at_progress = self._cases, self.spent
        self.progress += 1

    def is_over(self, *, has_work: bool) -> bool:
        """`has_work` says that some edits are planned, and have not been tried."""
        if self._repeats > _REPEATS * (100 if self._deadline else 1) and not has_work:
            self.is_exhausted = True
            return True
        if self._deadline:
            return time.monotonic() > self._deadline
        if self._is_too_slow():
            self.ran_out_of_time = True
            return True
        scale = self._scale
        if self._coverage.is_built_in and not self._coverage.is_measured:
            return not self.has_a_target or self._cases > _CASES_FOR_A_TARGET_ALONE * scale
        if self.spent > _MOST_EFFORT * scale:
            return True
        if self.spent - self._spent_at_progress > _EFFORT_WITHOUT_PROGRESS * scale:
            return True
        if self._coverage.is_built_in:
            return self.is_idle() or self._cases > _MOST_CASES_OF_A_BUILT_IN_CHECK * scale
        return not has_work and self.is_idle()

    def is_idle(self) -> bool:
        """Whether random edits have long stopped reaching anything new."""
        if self._deadline:
            return False
        idle, coverage = (self._cases - self._cases_at_progress) / self._scale, self._coverage
        if coverage.is_built_in:
            return idle > _PATIENCE_OF_A_BUILT_IN_CHECK
        if idle > _MOST_PATIENCE:
            return True
        patience = _PATIENCE_FOR_A_BLOCK * max(coverage.map.blocks_reached, 1)
        return idle >= patience and not coverage.has_more_to_reach

    def _is_too_slow(self) -> bool:
        """By CPU time, since a busy machine must not shorten a search."""
        self._calls += 1
        if self._calls % _CALLS_BETWEEN_READINGS:
            return False
        allowed = max(1, _SECONDS * self._scale, _SECONDS_FOR_A_UNIT * self.spent)
        return self._coverage.clock.seconds() - self._started > allowed
