"""Whether a cost outgrows its bound.

Method. Take the ratio of the worst cost to the bound at each size. If the bound is right, the ratio levels
off; if the cost is √n times the bound, the ratio rises by 41% each time the size doubles. Only the largest
sizes are judged, since a constant or a lower-order term has faded there, and the ratio must rise over three
spans in a row. A resize, or a switch of algorithm, makes it jump once and no more.

Limits. A factor of log n is too slow to tell from a constant. Nothing is known past the largest size.

Reference. Sedgewick and Wayne, "Algorithms", section 1.4, on doubling ratio experiments.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

_TOO_STEEP = 0.35  # an exponent of n, between the 0.5 of √n and the 0.2 that log n has at a size of 150
_SUSPICIOUS = 0.2
_BENDING_UP = 0.03
_FADING = 0.65  # a lower-order term halves its share of the exponent with each doubling
_SPANS = 3
_SPAN_OF_SIZES = 1.7  # a span is about a doubling of the size, or else
_SPAN_OF_RATIOS = 2  # a doubling of the ratio
_EXPLOSION = 1000  # a rise from one size to the next, in a run that had to be stopped
_LEAST_TOP = 32  # below this size, lower-order terms still look like growth
_LEAST_TOP_IF_EXPONENTIAL = 10


@dataclass(frozen=True)
class Point:
    size: float
    cost: float
    bound: float
    is_stopped: bool = False  # so the true cost is higher

    @property
    def ratio(self) -> float:
        return max(self.cost, 1) / self.bound


def _exponent(low: Point, high: Point) -> float:
    """The power of n by which the cost outgrows the bound, between two points."""
    return math.log(high.ratio / low.ratio) / math.log(high.size / low.size)


class Curve:
    """The worst cost up to each size. It ends at the first run that was stopped."""

    def __init__(self, points: Iterable[Point]) -> None:
        by_size = {it.size: it for it in sorted(points, key=lambda it: (it.size, it.is_stopped, it.cost))}
        end = min((size for size, it in by_size.items() if it.is_stopped), default=math.inf)
        worst = [it for size, it in by_size.items() if size <= end]
        costs = accumulate((it.cost for it in worst), max)
        self.points = [replace(it, cost=cost) for it, cost in zip(worst, costs, strict=True)]

    @cached_property
    def tail(self) -> list[Point]:
        """The ends of the last spans, in order."""
        tail = self.points[-1:]
        for point in reversed(self.points[:-1]):
            is_a_span = (
                tail[0].size >= _SPAN_OF_SIZES * point.size or tail[0].ratio >= _SPAN_OF_RATIOS * point.ratio
            )
            if is_a_span and len(tail) <= _SPANS:
                tail.insert(0, point)
        return tail

    @cached_property
    def _exponents(self) -> list[float]:
        return [_exponent(low, high) for low, high in pairwise(self.tail)]

    @property
    def is_wide_enough(self) -> bool:
        """Whether the sizes span enough for a verdict."""
        if not self._has_enough_spans:
            return False
        first, last = self.points[0], self.points[-1]
        is_exponential = last.bound / first.bound > (last.size / first.size) ** 3
        return last.size >= (_LEAST_TOP_IF_EXPONENTIAL if is_exponential else _LEAST_TOP)

    @property
    def _has_enough_spans(self) -> bool:
        """Two will do if they are as wide as four."""
        tail = self.tail
        return len(tail) > _SPANS or (len(tail) == _SPANS and tail[-1].size >= 16 * tail[0].size)

    @property
    def outgrows(self) -> bool:
        # A fading rise is like that of n − 1000, which is steep at first and then levels off.
        is_fading = len(self.tail) > _SPANS and all(b < _FADING * a for a, b in pairwise(self._exponents))
        if is_fading:
            return False
        if self.is_wide_enough and min(self._exponents) >= _TOO_STEEP:
            return True
        # Code that explodes never gets to large sizes, but no lower-order term rises so fast.
        if len(self.tail) < _SPANS or self.tail[-1].size < _LEAST_TOP_IF_EXPONENTIAL:
            return False
        return min(self._exponents[-2:]) >= 3 or (len(self.tail) > _SPANS and min(self._exponents) >= 1.5)

    @property
    def explodes(self) -> bool:
        """The last run was stopped, at a ratio that no constant explains."""
        if len(self.points) < 2:
            return False
        before, last = self.points[-2:]
        return last.is_stopped and last.ratio >= _EXPLOSION * before.ratio

    @property
    def is_rising(self) -> bool:
        """Too steeply to pass. The rise is from the highest earlier ratio, which a sawtooth does not pass."""
        if len(self.tail) < 2:
            return False
        *earlier, last = self.tail
        rise = last.ratio / max(it.ratio for it in earlier)
        return math.log(rise) >= _TOO_STEEP * math.log(last.size / earlier[-1].size)

    @property
    def is_level(self) -> bool:
        return self.is_wide_enough and self._exponents[-1] < _SUSPICIOUS

    @property
    def is_settled(self) -> bool:
        """Larger sizes promise no surprise. The curve bends up while a higher term overtakes a lower one."""
        return self.is_level and self._exponents[-1] < self._exponents[-2] + _BENDING_UP

    @property
    def excess(self) -> float:
        """The power of n by which the cost outgrows the bound, over the tail."""
        return _exponent(self.tail[0], self.tail[-1])

    @property
    def would_catch(self) -> float:
        """The least power of n that, as a further factor of this cost, would have refuted the bound."""
        return max(0.1, math.ceil(10 * (_TOO_STEEP - min(self._exponents))) / 10)
