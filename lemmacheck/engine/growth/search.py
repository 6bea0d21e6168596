"""Finds the worst cost at each size, among the inputs that strategies can draw.

Method. The size doubles from 2 upward. At each size the dearest families so far run again,
then the usual suspects and mutations of the dearest, until the effort for that size is spent. As in
PerfFuzz, a family is also kept if it is the dearest of those that spend their steps on one line. The sizes
stop growing once the curve has settled and the runs are dear or long. A rising curve is followed further.

Every run has a limit, so code that explodes is stopped. Effort is counted in steps, and never in seconds.

Reference: Wei, Chen, Feng, Ferles and Dillig, "Singularity: Pattern Fuzzing for Worst Case Complexity"
(FSE 2018), who also search for a pattern that can be scaled.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.growth.curves import Curve
from lemmacheck.engine.growth.families import PLAIN, Breeder, Family, constants_in
from lemmacheck.engine.growth.trials import (
    LARGEST_OPERATION,
    LAST_RESORT,
    LIMIT,
    WORK_OF_A_WARM_UP,
    Outcome,
    Trial,
    Trials,
)

if TYPE_CHECKING:
    from lemmacheck.engine.growth.inputs import Inputs

# Work is counted in statements: see `Meter.work`.
_WORK_PER_DRAW = 400  # what each of a check's `draws` buys at each size
_WORK_OF_A_RUN = 600  # apart from the code's own
_WORK_OF_A_CHOICE = 12
_ITEMS_PER_DRAW = 16
_LENGTH_TO_REFUTE = 4000  # code may switch to a better algorithm below it
_LONGEST = 30_000
_LARGEST_SIZE = 2**40
_STEEPEST_STEP = 64  # the factor by which a run may be expected to outdo the one before
_KEPT = 4


class _Found(NamedTuple):
    family: Family
    trial: Trial
    length: int  # of the input


class DrawnSearch:
    def __init__(self, trials: Trials, inputs: "Inputs", seed: int, draws: int) -> None:
        self._trials, self._inputs, self._rng = trials, inputs, Random(seed)
        self._breeder = Breeder(inputs.visits, inputs.measured, self._rng)
        self._effort = _WORK_PER_DRAW * draws
        self._long_enough = min(max(_ITEMS_PER_DRAW * draws, 400), _LONGEST)
        self._limit = LIMIT
        self._dearest: dict[float, _Found] = {}  # by the size that was aimed at
        self._reached: dict[float, float] = {}  # likewise, the largest size that ran
        self._kept = [PLAIN]
        self._suspects_tried = 0
        self._ended_by = ""
        self._before_a_switch: dict[float, _Found] = {}  # while it is in doubt
        self._cheap_again_at = 0.0

    def run(self) -> Outcome:
        if drawn := self._inputs.case(PLAIN, 4):
            self._trials.warm_up(drawn[0], WORK_OF_A_WARM_UP)
        size: float | None = 2
        while size:
            found = self._search(size)
            if self._ended_by:
                break
            if self._is_no_switch(found):
                self._dearest = self._before_a_switch
                break
            if found and found.trial.point.is_stopped:
                size = self._after_a_stop()
            elif found:
                size = self._after(size, found)
            else:  # the strategy, the premise or the code allows nothing of this size
                size = 2 * size if size < (8 if self._dearest else 4096) else None
        outcome = self._outcome()
        outcome.judge()
        if self._before_a_switch and self._dearest is not self._before_a_switch:
            outcome.doubted_from = self._before_a_switch[max(self._before_a_switch)].trial.point.size
        return outcome

    def small_case(self, outcome: Outcome) -> AnyCase:
        """The dearest family at a size that a person can read."""
        family = next(it.family for it in self._dearest.values() if it.trial is outcome.trials[-1])
        drawn = self._inputs.case(family, 8)
        return drawn[0] if drawn else outcome.trials[0].case

    def _outcome(self) -> Outcome:
        return Outcome([self._dearest[size].trial for size in sorted(self._dearest)], ended_by=self._ended_by)

    # Which size comes next.

    def _after(self, size: float, found: _Found) -> float | None:
        curve, trial = self._outcome().curve, found.trial
        earlier = [self._dearest[it].trial for it in sorted(self._dearest) if it < size]
        before = next((it for it in reversed(earlier) if it.point.size < trial.point.size), trial)
        reached = self._reached.get(size, size)
        if reached < size / 1.5 and reached <= 1.2 * max(
            (it for at, it in self._reached.items() if at < size), default=0
        ):
            return None  # the strategies allow nothing larger
        if self._before_a_switch and reached < 1.7 * self._cheap_again_at:
            return 2 * size
        self._before_a_switch = {}
        if (
            found.length >= _LONGEST
            or size >= _LARGEST_SIZE
            or (curve.outgrows and found.length >= _LENGTH_TO_REFUTE)
        ):
            return None
        # A constant does not count as dear, since it may hide any growth until the sizes are large.
        work = max(it.work for it in (*earlier[-2:], trial)) - min(it.work for it in (*earlier, trial))
        is_dear = work >= self._effort * (1 if size >= 256 else 6)
        if curve.is_settled and (is_dear or found.length >= self._long_enough):
            return None
        size = max(size, trial.point.size)
        # Take the growth for exponential, which is the safe guess.
        factor = max(
            trial.work / max(before.work, 50), trial.largest_operation / max(before.largest_operation, 4096)
        )
        step, last_step = size, trial.point.size - before.point.size
        if factor > 2 and last_step:
            step = min(size, math.ceil(last_step * math.log(_STEEPEST_STEP) / math.log(factor)))
        elif factor < 1.3 and size > 16 * found.length and size >= 1024:  # a number, and a cheap one
            step = 15 * size
        if trial.largest_operation * max(factor, 2) > LARGEST_OPERATION:
            return None
        if curve.is_level and work * factor > LIMIT:
            return None
        if curve.outgrows and trial.work * factor > self._limit:
            return self._past_a_switch(size + step, found)
        return size + step

    def _after_a_stop(self) -> float | None:
        stop = min(size for size, it in self._dearest.items() if it.trial.point.is_stopped)
        self._dearest = {size: it for size, it in self._dearest.items() if size <= stop}
        curve, found = self._outcome().curve, self._dearest[stop]
        if curve.outgrows:
            return self._past_a_switch(stop, found)
        last = max((size for size in self._dearest if size < stop), default=0)
        is_steep = last and found.trial.point.ratio >= 8 * self._dearest[last].trial.point.ratio
        if is_steep and stop - last > max(stop / 8, 1) and not curve.explodes:
            return (last + stop) // 2
        finished = Curve(curve.points[:-1])
        if (
            self._limit == LIMIT
            and not finished.outgrows
            and (curve.is_rising or finished.is_rising or not finished.is_wide_enough)
        ):
            self._limit *= LAST_RESORT
        elif curve.is_rising or not last:
            return self._past_a_switch(stop, found) if last else None
        else:  # it was stopped too soon to tell anything
            del self._dearest[stop]
            return self._past_a_switch(stop, found) if finished.outgrows else None
        del self._dearest[stop]
        return stop

    def _past_a_switch(self, size: float, found: _Found) -> float | None:
        """A larger size that is cheap again, if the code changes to a better algorithm."""
        size = max(4 * size, 256)
        if not found.trial.is_safe_to_enlarge or 4 * found.length > 2 * _LONGEST:
            return None
        larger = self._try(found.family, size, LIMIT)
        if (
            not larger
            or larger.trial.point.is_stopped
            or larger.trial.point.size < 1.3 * found.trial.point.size
        ):
            return None
        if larger.trial.point.ratio > found.trial.point.ratio:
            return None
        self._before_a_switch, self._cheap_again_at = self._dearest, larger.trial.point.size
        self._dearest = {size: it for size, it in self._dearest.items() if not it.trial.point.is_stopped}
        return size

    def _is_no_switch(self, found: _Found | None) -> bool:
        """The case that was cheap again was only a lucky one."""
        if not self._before_a_switch:
            return False
        highest = self._before_a_switch[max(self._before_a_switch)].trial.point.ratio
        return not found or found.trial.point.is_stopped or found.trial.point.ratio > highest

    # The dearest case of one size.

    def _search(self, size: float) -> _Found | None:
        if any(it.trial.point.is_stopped for it in self._dearest.values()):  # this size lies below that one
            self._record(size, self._try(self._kept[0], size, self._limit))
            if size not in self._dearest:
                self._ended_by = "a size that the strategies cannot draw"
            return self._dearest[max(self._dearest)]
        budget = self._effort * (
            3 if 12 <= size <= 128 or self._before_a_switch else 1 if size > 128 else 0.25
        )
        results: list[_Found] = []
        spent, start = 0.0, self._inputs.choices_made
        for tried, family in enumerate(self._candidates(size, results)):
            is_required = tried < (3 if spent < 3 * self._effort else 1) or (not results and tried < 40)
            # The cost of a number may hang on its very value, and a number is cheap to draw.
            is_a_number = results and size > 16 * results[0].length
            is_required |= bool(is_a_number) and tried < 60 and spent - tried * _WORK_OF_A_RUN < self._effort
            if not is_required and spent + _WORK_OF_A_CHOICE * (self._inputs.choices_made - start) > budget:
                break
            found = self._try(family, size, self._limit)
            spent += _WORK_OF_A_RUN + (found.trial.work if found else 0)
            if self._trials.exhausted:
                self._ended_by = f"a {self._trials.exhausted} at size {size:,.0f}"
                return None
            if found:
                results.append(found)
                if found.trial.point.is_stopped:
                    break
        if not results:
            return None
        largest = max(results, key=lambda it: it.trial.point.size)
        self._reached[size] = largest.trial.point.size
        ranked = sorted(results, key=partial(self._score, size), reverse=True)
        self._keep(ranked)
        best, earlier_sizes = ranked[0], sorted(it for it in self._dearest if it < size)
        has_grown = all(
            best.trial.point.size > 1.2 * self._dearest[it].trial.point.size for it in earlier_sizes
        )
        is_stuck = not has_grown and not best.trial.point.is_stopped and best.trial.point.size < size / 1.5
        self._record(size, largest if is_stuck else best)
        if self._score(size, best) > 1.2 * self._score(size, results[0]):
            # A family that is found late must not look like a jump in the cost.
            for earlier in earlier_sizes[-3:]:
                self._record(earlier, self._try(best.family, earlier, self._limit))
        if 16 <= size < 32 and best.trial.work < WORK_OF_A_WARM_UP:
            self._trials.warm_up(best.trial.case.again(), WORK_OF_A_WARM_UP)
        return self._dearest[size]

    def _score(self, size: float, found: _Found) -> float:
        """Its cost, scaled down by the bound if it is larger than was asked."""
        point = found.trial.point
        return (
            math.inf
            if point.is_stopped
            else min(point.cost, point.ratio * (self._trials.bound_at(size) or math.inf))
        )

    def _candidates(self, size: float, results: list[_Found]) -> Iterator[Family]:
        """Endless. `results` fills up as they are tried."""
        yield from self._kept[:2]
        self._breeder.constants = constants_in(self._trials.reached.values(), self._trials.patterns)
        suspects, others = list(self._breeder.usual_suspects()), iter(self._kept[2:])
        while True:
            self._suspects_tried += 1
            yield suspects[self._suspects_tried % len(suspects)]
            yield from islice(others, 1)
            if results and self._suspects_tried > len(suspects):
                best = max(reversed(results), key=partial(self._score, size))
                yield self._breeder.mutated(best.family)
                yield self._breeder.mutated(self._rng.choice(results).family)

    def _try(self, family: Family, size: float, limit: float) -> _Found | None:
        if not (drawn := self._inputs.case(family, size)):
            return None
        case, layout = drawn
        trial = self._trials.run(case, limit)
        return _Found(family, trial, layout.length) if trial else None

    def _record(self, size: float, found: _Found | None) -> None:
        known = self._dearest.get(size)
        if found and (not known or self._score(size, found) > self._score(size, known)):
            self._dearest[size] = found

    def _keep(self, ranked: list[_Found]) -> None:
        """The dearest, the dearest for each other line, and the runners-up that cost something else."""
        by_line = {it.trial.line: it for it in reversed(ranked)}
        by_cost = {it.trial.cost: it for it in reversed(ranked)}
        leaders = [it for it in ranked if by_line[it.trial.line] is it][: _KEPT - 1]
        runners_up = [it for it in ranked if by_cost[it.trial.cost] is it]
        self._kept = list(dict.fromkeys(it.family for it in (*leaders, *runners_up)))[:_KEPT]
