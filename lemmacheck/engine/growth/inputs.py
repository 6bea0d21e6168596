"""Draws a family's input of a given size, through the check's own strategies.

A strategy has many lengths and numbers, and `size` may measure only some. A few small draws find out which.
Those grow with one scale, which is solved for the size that is wanted. The others stay bounded.
"""

import math
import pickle
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.growth.choosing import FamilyChooser, is_repeated
from lemmacheck.engine.growth.families import PLAIN, Family, Site
from lemmacheck.engine.results import Case

_SITES_TESTED = 24
_NEAR = 0.12  # a size within this share of the one that is wanted will do
_TRIES_TO_SOLVE = 8
_MOST_BITS = 40_000


@dataclass(frozen=True)
class Layout:
    """A scale, and what the plain family came to at that scale."""

    scale: int
    size: float
    visits: Counter[Site]
    length: int  # the most items at a site, or the bits of the scale: how large the input is to hold


class Inputs:
    def __init__(self, strategies: Strategies, size_of: Callable[[Case], float]) -> None:
        self._strategies, self._size_of = strategies, size_of
        self.measured: list[Site] = []
        self._followers: list[
            Site
        ] = []  # `size` ignores them, but the strategy ties them to what it measures
        self._layouts: dict[tuple[float, ...], list[Layout]] = {}  # by the shares
        self.choices_made = 0
        _, chooser = self._draw(PLAIN, {})
        self.visits = chooser.visits
        self._find_what_size_measures(dict(list(chooser.adjustable.items())[:_SITES_TESTED]))

    def case(self, family: Family, size: float) -> tuple[DrawnCase, Layout] | None:
        """Of about this size, or the nearest that the strategies allow."""
        if not (layout := self._layout(family, size)):
            return None
        case, _ = self._draw(family, self._amounts(family, layout.scale), layout.scale, layout.visits)
        return None if case.is_rejected else (case, layout)

    def _draw(
        self, family: Family, amounts: Mapping[Site, int], scale: int = 24, visits: Mapping[Site, int] = {}
    ) -> tuple[DrawnCase, FamilyChooser]:
        chooser = FamilyChooser(family, amounts, scale, visits)
        case = DrawnCase(self._strategies, None, chooser)
        self.choices_made += len(case.drawing.made) + chooser.characters // 4
        return case, chooser

    def _amounts(self, family: Family, scale: int) -> dict[Site, int]:
        amounts = dict.fromkeys(self._followers, scale)
        for site in self.measured:
            share = family.shares.get(site, 1)
            amounts[site] = max(scale // round(1 / share), min(scale, 1)) if share else family.short
        return amounts

    # Which sites grow.

    def _find_what_size_measures(self, is_length: Mapping[Site, bool]) -> None:
        # A number among many gets a range, and a small range would make the items repeat.
        unit = {site: 1 if is_length[site] or not is_repeated(site) else 64 for site in is_length}
        small, large = ({site: amount * unit[site] for site in unit} for amount in (2, 6))
        sizes = self._size_with(small), self._size_with(large)
        for site in is_length:
            # Of `max(a, b)` only the first test tells, and of `min(a, b)` only the second.
            if (
                self._size_with(small | {site: 20 * unit[site]}) > sizes[0] > -1
                or -1 < self._size_with(large | {site: small[site]}) < sizes[1]
            ):
                self.measured.append(site)
        for site in is_length:
            if site in self.measured or (is_repeated(site) and not is_length[site]):
                continue
            if self._is_tied(site, small, large) or (is_length[site] and self._adds_nothing(site, large)):
                self._followers.append(site)

    def _size_with(self, amounts: Mapping[Site, int]) -> float:
        case, _ = self._draw(PLAIN, amounts)
        return -1 if case.is_rejected else self._size_of(case.arguments())

    def _is_tied(self, site: Site, small: dict[Site, int], large: dict[Site, int]) -> bool:
        """Such as an index into a list: the most that the strategy gives depends on what is measured."""
        if not self.measured:
            return False
        grown = {it: large[it] for it in self.measured}
        most = [self._draw(PLAIN, it | {site: 200})[1].reached.get(site, 0) for it in (small, small | grown)]
        return most[0] < most[1]

    def _adds_nothing(self, site: Site, amounts: dict[Site, int]) -> bool:
        """Such as the elements of an array that differ from its filling."""
        cases = [self._draw(PLAIN, amounts | {site: amount})[0] for amount in (1, 5)]
        try:
            return len({len(pickle.dumps(case.arguments())) for case in cases}) == 1
        except Exception:  # it was rejected, or cannot be pickled
            return False

    # Solving for the scale.

    def _layout(self, family: Family, size: float) -> Layout | None:
        shares = tuple(family.shares.get(site, 1) or -family.short for site in self.measured)
        known = self._layouts.setdefault(shares, [])
        for _ in range(_TRIES_TO_SOLVE):
            if any(abs(it.size - size) <= _NEAR * size for it in known):
                break
            scale = _next_scale(known, size)
            if any(it.scale == scale for it in known) or not (layout := self._layout_at(family, scale)):
                break
            known.append(layout)
        return min(known, key=lambda it: (abs(math.log((it.size + 0.1) / size)), it.scale), default=None)

    def _layout_at(self, family: Family, scale: int) -> Layout | None:
        plain = Family(PLAIN.pattern, shares=family.shares, short=family.short)
        for candidate in (plain, family):  # a filter may reject the plain one
            case, chooser = self._draw(candidate, self._amounts(family, scale), scale)
            if not case.is_rejected:
                size = self._size_of(case.arguments())
                length = max(scale.bit_length(), case.drawing.longest, *chooser.visits.values())
                return Layout(scale, size, chooser.visits, length)
        return None


def _next_scale(known: list[Layout], size: float) -> int:
    """By the secant method on logarithms, which is exact where the size is a power of the scale."""
    if not known:
        return 2
    nearest = sorted(known, key=lambda it: (abs(math.log((it.size + 0.1) / size)), -it.scale))
    first = nearest[0]
    second = next((it for it in nearest if it.size != first.size and it.scale and it.size), None)
    if not first.scale or not first.size or not second:
        # The size has not moved yet, or never will.
        return min(4 * max(it.scale for it in known), 256) if first.size < size else first.scale // 2
    bits = math.log2(first.scale)
    slope = (bits - math.log2(second.scale)) / math.log2(first.size / second.size)
    if any(it.size == first.size and it.scale <= first.scale // 4 for it in known) and first.size < size:
        return first.scale  # the strategy allows no more
    if first.length > 2 * first.scale.bit_length():  # the input is as long as the scale, so take no leap
        slope = min(slope, 2)
    bits = min(max(bits + slope * math.log2(size / first.size), -1), 2 * bits + 8, _MOST_BITS)
    whole = max(int(bits) - 52, 0)
    return round(2 ** (bits - whole)) << whole
