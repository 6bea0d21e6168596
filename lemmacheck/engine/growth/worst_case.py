"""The search for the costliest input of one size.

Method. The best families of the last size run again. Then the standard families take turns with mutations of
the best, until the budget is spent. As in PerfFuzz, a family is also kept if it is the costliest of those
that spend their steps on one line, since that line may overtake the others at a larger size.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from random import Random
from typing import NamedTuple

from lemmacheck.engine.growth.families import Family, FamilyMaker, constants_in
from lemmacheck.engine.growth.measuring import Measurement, Measurer
from lemmacheck.engine.growth.scaling import ScaledInputs

# Work is counted in statements: see `Meter.work`.
_WORK_OF_A_RUN = 600  # apart from the code's own
_WORK_OF_A_CHOICE = 12
_FAMILIES_KEPT = 4


class Specimen(NamedTuple):
    """A family at one size."""

    family: Family
    measurement: Measurement
    length: int  # of the input: see `Layout`

    @property
    def is_a_number(self) -> bool:
        """Its size is the value of a number, and not the length of anything."""
        return self.measurement.point.size > 16 * self.length


class WorstCaseSearch:
    def __init__(self, measurer: Measurer, inputs: ScaledInputs, seed: int, effort: int) -> None:
        """`effort` is the work that one size usually gets."""
        self._measurer, self._inputs, self._effort, self._rng = measurer, inputs, effort, Random(seed)
        self._maker = FamilyMaker(inputs.visits, inputs.measured, self._rng)
        self.kept = [inputs.typical]  # the best first
        self._standard_tried = 0

    def run(self, size: float, budget: float, limit: float) -> list[Specimen]:
        """All that ran, in order. It ends early if a run is stopped at `limit`."""
        found: list[Specimen] = []
        code_work, choices_before = 0, self._inputs.choices_made
        for tried, family in enumerate(self._candidates(size, found)):
            drawing = _WORK_OF_A_CHOICE * (self._inputs.choices_made - choices_before)
            is_spent = code_work + tried * _WORK_OF_A_RUN + drawing > budget
            if is_spent and not self._must_go_on(tried, code_work, found):
                break
            if specimen := self.try_family(family, size, limit):
                found.append(specimen)
                code_work += specimen.measurement.reading.work
                if specimen.measurement.point.is_stopped:
                    break
        if found:
            self._keep(sorted(found, key=partial(self.score, size), reverse=True))
        return found

    def _must_go_on(self, tried: int, code_work: int, found: list[Specimen]) -> bool:
        """The least that each size gets, whatever the budget."""
        if not found:
            return tried < 40
        # The cost may depend on a number's very value, and a number is cheap to draw.
        if found[0].is_a_number and tried < 60 and code_work < self._effort:
            return True
        return tried < 3 and code_work + tried * _WORK_OF_A_RUN < 3 * self._effort

    def try_family(self, family: Family, size: float, limit: float) -> Specimen | None:
        if not (drawn := self._inputs.draw(family, size)):
            return None
        case, length = drawn
        measurement = self._measurer.measure(case, limit)
        return Specimen(family, measurement, length) if measurement else None

    def score(self, size: float, specimen: Specimen) -> float:
        """Its cost, scaled down by the bound if the input is larger than was asked."""
        point = specimen.measurement.point
        if point.is_stopped:
            return math.inf
        return min(point.cost, point.ratio * (self._measurer.bound_at(size) or math.inf))

    def _candidates(self, size: float, found: list[Specimen]) -> Iterator[Family]:
        """Endless. `found` fills up as they are tried."""
        yield from self.kept[:2]
        reached = self._measurer.reached
        self._maker.constants = constants_in(reached.counted.values(), reached.patterns)
        standard, other_kept = list(self._maker.standard_families()), iter(self.kept[2:])
        while True:
            self._standard_tried += 1
            yield standard[self._standard_tried % len(standard)]
            yield from islice(other_kept, 1)
            if found and self._standard_tried > len(standard):
                best = max(reversed(found), key=partial(self.score, size))
                yield self._maker.mutate(best.family)
                yield self._maker.mutate(self._rng.choice(found).family)

    def _keep(self, ranked: list[Specimen]) -> None:
        """The costliest, the costliest for each other line, and the runners-up that cost something else."""
        by_line: dict[object, Family] = {}
        by_cost: dict[int, Family] = {}
        for family, measurement, _ in ranked:
            by_line.setdefault(measurement.reading.line, family)
            by_cost.setdefault(measurement.reading.cost, family)
        leaders = list(by_line.values())[: _FAMILIES_KEPT - 1]
        self.kept = list(dict.fromkeys([*leaders, *by_cost.values()]))[:_FAMILIES_KEPT]
