"""Draws a family's input of a given size, through the check's own strategies.

Method. A strategy has many lengths and numbers, and `size` may measure only some. A few small draws find out
which: they raise the amount at one site, and see whether the size moves. The measured sites then grow with
one scale, which is solved for the size that is wanted. So do the sites that the strategy ties to them. All
others stay small.

Limits. A recursive value has new sites at each depth, so it does not grow. `measures_recursion` tells when
that matters.
"""

import math
import pickle
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.growth.chooser import FamilyChooser, ShallowChooser, is_repeated
from lemmacheck.engine.growth.families import ASCENDING, Family, Pattern, Segment, Site
from lemmacheck.engine.results import Case

Amounts = Mapping[
    Site, int
]  # for each site that grows: a length, a lone number, or the range of a repeated one

_SITES_TESTED = 24
_NEAR = 0.12  # a size within this share of the one that is wanted will do
_TRIES_TO_SOLVE = 8
_MOST_BITS = 40_000
_REJECTED = -1  # in place of a size
# A site may lie in any branch of a `one_of`. Each of these families takes another branch.
_BRANCHES = 8
_PROBES = [ASCENDING, *(Family(Pattern(Segment("repeat", (branch,)))) for branch in range(1, _BRANCHES))]


class Layout(NamedTuple):
    """A scale, and what a typical input comes to at that scale."""

    scale: int
    size: float
    visits: Counter[Site]
    length: int  # the most items at a site, or the bits of the scale: how large the input is to hold


class ScaledInputs:
    def __init__(self, strategies: Strategies, size_of: Callable[[Case], float]) -> None:
        self._strategies, self._size_of = strategies, size_of
        self._layouts: dict[tuple[float, ...], list[Layout]] = {}  # by the shares of the measured sites
        self.choices_made = 0
        self.measured: list[Site] = []
        self._tied: list[Site] = []  # `size` ignores them, but they must grow with what it measures
        self.typical = ASCENDING  # the probe that grows the most sites
        self.visits: Counter[Site] = Counter()  # in a small input of that family
        self.measures_recursion = any(map(self._depends_on_recursion, _PROBES))
        self._find_growing_sites()

    def draw(self, family: Family, size: float) -> tuple[DrawnCase, int] | None:
        """A case of about this size, or the nearest that the strategies allow, and its length."""
        if not (layout := self._solve(family, size)):
            return None
        amounts = self._amounts(family, layout.scale)
        case = self._draw(FamilyChooser(family, amounts, layout.scale, layout.visits))
        return None if case.is_rejected else (case, layout.length)

    @property
    def largest_size(self) -> float:
        """Of the typical inputs so far."""
        return max((it.size for known in self._layouts.values() for it in known), default=0)

    def _draw(self, chooser: FamilyChooser) -> DrawnCase:
        case = DrawnCase(self._strategies, None, chooser)
        self.choices_made += len(case.drawing.made) + chooser.characters // 4
        return case

    def _amounts(self, family: Family, scale: int) -> Amounts:
        amounts = dict.fromkeys(self._tied, scale)
        for site in self.measured:
            share = family.shares.get(site, 1)
            amounts[site] = max(scale // round(1 / share), min(scale, 1)) if share else family.short
        return amounts

    # Which sites grow.

    def _size(self, chooser: FamilyChooser) -> float:
        case = self._draw(chooser)
        return _REJECTED if case.is_rejected else self._size_of(case.arguments())

    def _depends_on_recursion(self, probe: Family) -> bool:
        short = replace(probe, short=2)
        shallow, deeper = (self._size(ShallowChooser(short, {}, depth)) for depth in (0, 3))
        return shallow != deeper and _REJECTED not in (shallow, deeper)

    def _find_growing_sites(self) -> None:
        most_measured, shapes = -1, []
        for probe in _PROBES:
            self._draw(chooser := _probing(probe, {}))
            if chooser.is_length in shapes:
                continue
            shapes.append(chooser.is_length)
            sites = dict(islice(chooser.is_length.items(), _SITES_TESTED))
            if probe is not ASCENDING:  # an amount for the choice of a branch would undo the probe
                sites = {
                    it: sites[it]
                    for it in sites
                    if sites[it] or chooser.largest.get(it, math.inf) >= _BRANCHES
                }
            measured, tied = self._test_sites(probe, sites)
            self.measured += [it for it in measured if it not in self.measured]
            self._tied += tied
            if len(measured) > most_measured:
                most_measured, self.typical, self.visits = len(measured), probe, chooser.visits

    def _test_sites(self, probe: Family, is_length: Mapping[Site, bool]) -> tuple[list[Site], list[Site]]:
        """Those that `size` measures, and those that are tied to them."""
        # A number among many gets a range, and a small range would make the items repeat.
        unit = {site: 1 if is_length[site] or not is_repeated(site) else 64 for site in is_length}
        small, large = ({site: amount * unit[site] for site in unit} for amount in (2, 6))

        def size_with(amounts: Amounts) -> float:
            return self._size(_probing(probe, amounts))

        small_size, large_size = size_with(small), size_with(large)
        # Of `max(a, b)` only the first test tells, and of `min(a, b)` only the second.
        measured = [
            site
            for site in unit
            if size_with(small | {site: 20 * unit[site]}) > small_size > _REJECTED
            or _REJECTED < size_with(large | {site: small[site]}) < large_size
        ]
        grown = small | {site: large[site] for site in measured}
        tied = [
            site
            for site in unit
            if site not in measured and unit[site] == 1
            if self._most_at(site, probe, small)
            < self._most_at(site, probe, grown)  # as an index into a list
            or (is_length[site] and self._takes_no_room(site, probe, large))
        ]
        return measured, tied

    def _most_at(self, site: Site, probe: Family, amounts: Amounts) -> int:
        """The largest length or number that the strategy allows at the site."""
        self._draw(chooser := _probing(probe, {**amounts, site: 200}))
        return chooser.largest.get(site, 0)

    def _takes_no_room(self, site: Site, probe: Family, amounts: Amounts) -> bool:
        """Such as the number of an array's elements that differ from its filling."""
        cases = [self._draw(_probing(probe, {**amounts, site: amount})) for amount in (1, 5)]
        try:
            return len({len(pickle.dumps(case.arguments())) for case in cases}) == 1
        except Exception:  # it was rejected, or cannot be pickled
            return False

    # Solving for the scale.

    def _solve(self, family: Family, size: float) -> Layout | None:
        shares = tuple(family.shares.get(site, 1) or -family.short for site in self.measured)
        known = self._layouts.setdefault(shares, [])
        for _ in range(_TRIES_TO_SOLVE):
            if any(abs(it.size - size) <= _NEAR * size for it in known):
                break
            scale = _next_scale(known, size)
            if any(it.scale == scale for it in known) or not (layout := self._layout_at(family, scale)):
                break
            known.append(layout)
        return min(known, key=lambda it: (_distance(it, size), it.scale), default=None)

    def _layout_at(self, family: Family, scale: int) -> Layout | None:
        typical = replace(self.typical, shares=family.shares, short=family.short)
        for candidate in (typical, family):  # a filter may reject the first
            case = self._draw(chooser := FamilyChooser(candidate, self._amounts(family, scale), scale))
            if not case.is_rejected:
                length = max(scale.bit_length(), case.drawing.longest, *chooser.visits.values())
                return Layout(scale, self._size_of(case.arguments()), chooser.visits, length)
        return None


def _probing(probe: Family, amounts: Amounts) -> FamilyChooser:
    """A probe that always takes one branch might never end a recursive value."""
    return FamilyChooser(probe, amounts) if probe is ASCENDING else ShallowChooser(probe, amounts, depth=0)


def _distance(layout: Layout, size: float) -> float:
    return abs(math.log((layout.size + 0.1) / size))


def _next_scale(known: list[Layout], size: float) -> int:
    """By the secant method on logarithms, which is exact where the size is a power of the scale."""
    if not known:
        return 2
    nearest = sorted(known, key=lambda it: (_distance(it, size), -it.scale))
    first = nearest[0]
    second = next((it for it in nearest if it.size != first.size and it.scale and it.size), None)
    if not first.scale or not first.size or not second:
        # The size has not moved yet, or never will.
        return min(4 * max(it.scale for it in known), 256) if first.size < size else first.scale // 2
    if any(it.size == first.size and it.scale <= first.scale // 4 for it in known) and first.size < size:
        return first.scale  # the strategy allows no more
    bits = math.log2(first.scale)
    slope = (bits - math.log2(second.scale)) / math.log2(first.size / second.size)
    if first.length > 2 * first.scale.bit_length():  # the input is as long as the scale, so take no leap
        slope = min(slope, 2)
    bits = min(max(bits + slope * math.log2(size / first.size), -1), 2 * bits + 8, _MOST_BITS)
    shift = max(int(bits) - 52, 0)  # 2 ** bits may be too large for a float
    return round(2 ** (bits - shift)) << shift
