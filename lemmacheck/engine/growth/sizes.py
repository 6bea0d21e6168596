"""Chooses the sizes at which to search for a worst case, among the inputs that strategies can draw.

Method. The size doubles from 2. It stops growing once the curve has settled and the runs are costly or long,
but a rising curve is followed further. Three things complicate this.

- Exponential code. The steps in size get smaller, so that no run is far costlier than the one before.
- A run that is stopped at its limit. A size halfway below it is tried, or the limit is raised, once.
- A switch of algorithm. Before slow code is refuted, one much larger input is tried. If that is cheap again,
  the search goes on from there, and the refutation stands only if the costs rise once more.
"""

import math
from functools import partial
from typing import NamedTuple

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.growth.curves import Curve
from lemmacheck.engine.growth.measuring import (
    LARGEST_OPERATION,
    RAISED_LIMIT,
    USUAL_LIMIT,
    WARM_UP_LIMIT,
    Exhausted,
    Measurement,
    Measurer,
    WorstCases,
)
from lemmacheck.engine.growth.scaling import ScaledInputs
from lemmacheck.engine.growth.worst_case import Specimen, WorstCaseSearch

_WORK_PER_DRAW = 400  # what each of a check's `draws` buys at each size: see `Meter.work`
_ITEMS_PER_DRAW = 16  # and how much longer it makes the longest input
_LENGTH_TO_REFUTE = 4000  # code may switch to a better algorithm below it
_LONGEST = 30_000
_LARGEST_SIZE = 2**40
_STEEPEST_STEP = 64  # the factor by which a run may be expected to outdo the one before
_RECURSIVE = (
    "size= measures a recursive strategy, whose values cannot be grown; "
    "draw a list, and build the tree from it in the check"
)


class _Switch(NamedTuple):
    """A switch to a better algorithm, which is not yet confirmed."""

    worst_before: dict[float, Specimen]
    cheap_again_at: float  # a size

    @property
    def last_before(self) -> Measurement:
        return self.worst_before[max(self.worst_before)].measurement


class SizeLadder:
    """A `size` here is one that is aimed at. The inputs that are drawn for it may miss it."""

    def __init__(self, measurer: Measurer, inputs: ScaledInputs, seed: int, draws: int) -> None:
        self._measurer, self._inputs = measurer, inputs
        self._effort = _WORK_PER_DRAW * draws
        self._long_enough = min(max(_ITEMS_PER_DRAW * draws, 400), _LONGEST)
        self._search = WorstCaseSearch(measurer, inputs, seed, self._effort)
        self._limit = USUAL_LIMIT
        self._worst: dict[float, Specimen] = {}  # by size
        self._largest_drawn: dict[float, float] = {}  # by size
        self._switch: _Switch | None = None

    def climb(self) -> WorstCases:
        if drawn := self._inputs.draw(self._inputs.typical, 4):
            self._measurer.warm_up(drawn[0])
        size: float | None = 2
        ended_by = ""
        try:
            while size:
                size = self._choose_next(size, self._find_worst(size))
        except Exhausted as end:
            ended_by = str(end)
        found = WorstCases(self._measurements(), ended_by)
        found.drop_misleading_stop()
        if self._switch:
            last_slow = self._switch.last_before.point.size
            found.doubt = f"it outgrew the bound up to size {last_slow:,}, and too few larger sizes could run"
        elif self._inputs.measures_recursion:
            found.doubt = _RECURSIVE
        return found

    def small_example(self, found: WorstCases) -> AnyCase:
        """The costliest family, at a size that a person can read."""
        family = next(it.family for it in self._worst.values() if it.measurement is found.measurements[-1])
        drawn = self._inputs.draw(family, 8)
        return drawn[0] if drawn else found.measurements[0].case

    def _measurements(self, below: float = math.inf) -> list[Measurement]:
        return [self._worst[size].measurement for size in sorted(self._worst) if size < below]

    @property
    def _curve(self) -> Curve:
        return Curve(it.point for it in self._measurements())

    @property
    def _first_stop(self) -> float | None:
        """The least size at which a run was stopped."""
        return min(
            (size for size, it in self._worst.items() if it.measurement.point.is_stopped), default=None
        )

    # One size.

    def _find_worst(self, size: float) -> Specimen | None:
        if self._first_stop:  # this size lies below the stop, and only the family that was stopped is run
            self._record(size, self._search.try_family(self._search.kept[0], size, self._limit))
            if size not in self._worst:
                raise Exhausted("a size that the strategies cannot draw")
            return self._worst[max(self._worst)]
        # Middling sizes get the most, since there families differ clearly, and runs are still cheap.
        share = 3 if 12 <= size <= 128 or self._switch else 1 if size > 128 else 0.25
        if not (found := self._search.run(size, share * self._effort, self._limit)):
            return None
        score = partial(self._search.score, size)
        best, largest = max(found, key=score), max(found, key=lambda it: it.measurement.point.size)
        self._largest_drawn[size] = largest.measurement.point.size
        self._record(size, largest if self._has_stopped_growing(best, size) else best)
        if score(best) > 1.2 * score(found[0]):
            # A family that is found late must not look like a jump in the cost.
            for earlier in sorted(it for it in self._worst if it < size)[-3:]:
                self._record(earlier, self._search.try_family(best.family, earlier, self._limit))
        if 16 <= size < 32 and best.measurement.reading.work < WARM_UP_LIMIT:  # it may reach further code
            self._measurer.warm_up(best.measurement.case.again())
        return self._worst[size]

    def _has_stopped_growing(self, specimen: Specimen, size: float) -> bool:
        point = specimen.measurement.point
        has_grown = all(point.size > 1.2 * it.point.size for it in self._measurements(below=size))
        return not has_grown and not point.is_stopped and point.size < size / 1.5

    def _record(self, size: float, specimen: Specimen | None) -> None:
        known, score = self._worst.get(size), partial(self._search.score, size)
        if specimen and (not known or score(specimen) > score(known)):
            self._worst[size] = specimen

    # The next size, or None at the end.

    def _choose_next(self, size: float, worst: Specimen | None) -> float | None:
        point = worst.measurement.point if worst else None
        if self._switch and (
            not point or point.is_stopped or point.ratio > self._switch.last_before.point.ratio
        ):
            # The input that was cheap again was only a lucky one.
            self._worst, self._switch = self._switch.worst_before, None
            return None
        if not worst:  # the strategy, the premise or the code allows nothing of this size
            return 2 * size if size < (8 if self._worst else 4096) else None
        if stop := self._first_stop:
            return self._next_after_a_stop(stop)
        largest = self._largest_drawn.get(size, size)
        largest_before = max((it for at, it in self._largest_drawn.items() if at < size), default=0)
        if largest < size / 1.5 and largest <= 1.2 * largest_before:
            # The strategies allow nothing larger, unless their sizes lie far apart.
            return 2 * size if size < self._inputs.largest_size else None
        if self._switch and largest < 1.7 * self._switch.cheap_again_at:
            return 2 * size
        self._switch = None
        return None if self._has_seen_enough(size, worst) else self._next_larger(size, worst)

    def _has_seen_enough(self, size: float, worst: Specimen) -> bool:
        curve = self._curve
        if worst.length >= (_LENGTH_TO_REFUTE if curve.outgrows else _LONGEST) or size >= _LARGEST_SIZE:
            return True
        is_costly = self._growing_work(size) >= self._effort * (1 if size >= 256 else 6)
        return curve.is_settled and (is_costly or worst.length >= self._long_enough)

    def _growing_work(self, size: float) -> int:
        """The work of the last runs, less its constant part, which may hide growth at small sizes."""
        works = [it.reading.work for it in (*self._measurements(below=size), self._worst[size].measurement)]
        return max(works[-3:]) - min(works)

    def _next_larger(self, size: float, worst: Specimen) -> float | None:
        curve, last = self._curve, worst.measurement
        smaller = (it for it in reversed(self._measurements(below=size)) if it.point.size < last.point.size)
        before = next(smaller, last)
        # By how much the last step in size has multiplied the work.
        factor = max(
            last.reading.work / max(before.reading.work, 50),
            last.reading.largest_operation / max(before.reading.largest_operation, 4096),
        )
        if last.reading.largest_operation * max(factor, 2) > LARGEST_OPERATION:
            return None
        if curve.is_level and self._growing_work(size) * factor > USUAL_LIMIT:
            return None
        step = size = max(size, last.point.size)
        if factor > 2 and (last_step := last.point.size - before.point.size):
            # Take the growth for exponential, which is the safe guess.
            step = min(size, math.ceil(last_step * math.log(_STEEPEST_STEP) / math.log(factor)))
        elif factor < 1.3 and size > 16 * worst.length and size >= 1024:  # a number, and a cheap one
            step = 15 * size
        if curve.outgrows and last.reading.work * factor > self._limit:
            return self._next_past_a_switch(size + step, worst)
        return size + step

    def _next_after_a_stop(self, stop: float) -> float | None:
        self._worst = {size: it for size, it in self._worst.items() if size <= stop}
        curve, stopped = self._curve, self._worst[stop]
        if curve.outgrows:
            return self._next_past_a_switch(stop, stopped)
        last = max((size for size in self._worst if size < stop), default=0)
        is_steep = last and stopped.measurement.point.ratio >= 8 * self._worst[last].measurement.point.ratio
        if is_steep and stop - last > max(stop / 8, 1) and not curve.explodes:
            return (last + stop) // 2
        if self._limit == USUAL_LIMIT and not Curve(curve.points[:-1]).outgrows:
            self._limit = RAISED_LIMIT
            del self._worst[stop]
            return stop
        if not last:
            return None
        if not curve.is_rising:  # it was stopped too soon to tell anything
            del self._worst[stop]
        return self._next_past_a_switch(stop, stopped)

    def _next_past_a_switch(self, size: float, slow: Specimen) -> float | None:
        """A much larger size, if the slow family is cheap again there."""
        if not slow.measurement.is_safe_to_enlarge or 2 * slow.length > _LONGEST:
            return None
        size = max(4 * size, 256)
        if not (larger := self._search.try_family(slow.family, size, USUAL_LIMIT)):
            return None
        point, slow_point = larger.measurement.point, slow.measurement.point
        if point.is_stopped or point.size < 1.3 * slow_point.size or point.ratio > slow_point.ratio:
            return None
        self._switch = _Switch(self._worst, point.size)
        self._worst = {at: it for at, it in self._worst.items() if not it.measurement.point.is_stopped}
        return size
