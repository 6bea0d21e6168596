"""Makes a strategy's choices as a family says.

Each choice belongs to a site, which is found from the spans around it. The family's pattern for that site
gives an abstract value, such as "the 5th of 100, ascending", which is then fitted to the choice's domain.
"""

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise
from random import Random
from typing import NamedTuple

from lemmacheck.engine.growth.families import HUGE, Family, Segment, Site
from lemmacheck.engine.strategies.choices import (
    ITEM,
    BooleanDomain,
    BytesDomain,
    Chooser,
    FloatDomain,
    IntegerDomain,
    Span,
    TextDomain,
)

_ANY_ITEM = -1  # the position of every item of a collection
_LOOP = 8  # later positions in a span are taken for a loop, and are one site
_SMALL = 16  # the range of a lone number that `size` does not measure
_LETTERS = 26
_FIRST_PRINTABLE = 9
_NESTING_WITHOUT_RECURSION = (
    4  # strategies of one sort may share a label, and so seem to stand within themselves
)


def is_repeated(site: Site) -> bool:
    return _ANY_ITEM in site or _LOOP in site


class _PatternValue(NamedTuple):
    segment: Segment
    value: int
    n: int  # the number of visits that the pattern is stretched over

    def fit(self, low: int | None, high: int | None) -> int:
        """The value in a range. A ramp that is too long for it is flattened, and not wrapped around."""
        segment, value, n = self
        if low is None or high is None:
            if low is not None:
                return value if value >= low and low <= 0 else low + abs(value)
            return value if high is None or (value <= high and high >= n) else high - abs(n - value)
        count = high - low + 1
        if segment.is_ramp and count <= n:
            return low + min(max(value * count // (n + 1), 0), count - 1)
        if segment.is_literal and abs(value) >= HUGE // 2:
            return high if value > 0 else low
        if segment.is_literal and value >= _FIRST_PRINTABLE and low <= value <= high:
            return value
        origin = 0 if low <= 0 and n < high else low
        return low + (origin + value - low) % count


class FamilyChooser(Chooser):
    room = 300_000

    def __init__(
        self, family: Family, amounts: Mapping[Site, int], scale: int = 24, expected: Mapping[Site, int] = {}
    ) -> None:
        """`amounts` are for the sites that grow. `expected` are the visits that a site will get, if known."""
        self._family, self._amounts, self._expected = family, amounts, expected
        self._rng, self._usual_visits = Random(family.seed + scale), max(min(scale, self.room), 1)
        # What the strategy asked for:
        self.visits: Counter[Site] = Counter()
        self.is_length: dict[Site, bool] = {}  # of each site that could take an amount; else it is a number
        self.largest: dict[Site, int] = {}  # length or lone number
        self.characters = 0
        self._least_items: dict[Site, int] = {}
        self._ranks: dict[Site, int] = {}
        self._history: dict[Site, list[_PatternValue]] = {}
        self._rejections = 0  # by a filter, just before the choice in hand

    def begin(self, open_spans: Callable[[], list[Span]]) -> None:
        self._open_spans = open_spans

    def too_large(self) -> None:
        self.room = 0  # or the same choices would be thrown away for ever

    def _find_site(self) -> Site:
        """What a filter has discarded takes no position, so a second try is at the same site."""
        site, self._rejections = [], 0
        spans = self._open_spans()
        innermost = spans[-1]
        for span in spans:
            if span is innermost:
                place = len(span)
            elif span[-1].label == ITEM:
                site.append(_ANY_ITEM)
                continue
            else:
                place = len(span) - 1
            while place and type(before := span[place - 1]) is Span and before.is_discarded:
                place, self._rejections = place - 1, self._rejections + 1
            site.append(place if place < _LOOP else _LOOP)
        return tuple(site)

    def _visit(self, site: Site) -> _PatternValue:
        history = self._history.setdefault(site, [])
        if (
            self._rejections == 2 and len(history) > 2
        ):  # a filter gives three tries, so repeat what it last took
            history.append(history[-3])
        else:
            i, n = self.visits[site], self._expected.get(site, self._usual_visits)
            self.visits[site] = i + 1
            history.append(self._value_at(site, i, n if n > 1 else _SMALL))
        return history[-1]

    def _value_at(self, site: Site, i: int, n: int) -> _PatternValue:
        pattern = self._family.patterns.get(site, self._family.pattern)
        segment = pattern.segment_at(i, n)
        stagger = 0
        if self._family.stagger and (is_repeated(site) or self.is_length.get(site)):
            rank = self._ranks.setdefault(site, len(self._ranks))
            stagger = rank if self._family.stagger > 0 else 1 - rank
        if segment is pattern.last:
            i -= n - len(segment.motif)
        return _PatternValue(segment, segment.value(i, n, self._rng) + segment.shift + stagger, n)

    def more(self, chance: float, items: int, depth: int) -> bool:
        site = self._find_site()
        self.is_length[site] = True
        extra = items - self._least_items.setdefault(site, items)
        self.largest[site] = max(self.largest.get(site, 0), items)
        return extra < self._amounts.get(site, self._family.short // 2 + 1)

    def boolean(self, domain: BooleanDomain) -> bool:
        value = bool(self._visit(self._find_site()).fit(0, 1))
        return value if domain.permits(value) else domain.simplest

    def integer(self, domain: IntegerDomain) -> int:
        site = self._find_site()
        self.is_length[site] = False
        chosen, amount = self._visit(site), self._amounts.get(site)
        low, high = domain.low, domain.high
        if amount is None and is_repeated(site):
            return chosen.fit(-HUGE if low is None and high is None else low, high)
        # The others lie up to `most` away from the simplest value.
        origin, (segment, value, n) = domain.simplest, chosen
        sign = -1 if origin == high and origin != low else 1
        most = abs(domain.clamped(origin + sign * (_SMALL if amount is None else amount)) - origin)
        self.largest[site] = most
        if amount is None or is_repeated(site):
            stretched = value * most // n if segment.is_ramp and most > n else value
            offset = _PatternValue(segment, stretched, n).fit(0, most)
        elif most < amount and segment.form != "up":  # an index into something, or a strategy at its limit
            offset = most - chosen.fit(0, most)
        else:  # just under the amount: the cost may depend on the very number, as in a test for primes
            value = self._rng.getrandbits(62) if self._family.seed else value
            offset = most - (value + self._rejections) % (most // 8 + 1 + self._rejections)
        return domain.clamped(origin + sign * offset)

    def floating(self, domain: FloatDomain) -> float:
        site = self._find_site()
        self.is_length[site] = False
        _, value, n = chosen = self._visit(site)
        low, high = max(domain.low, -sys.float_info.max), min(domain.high, sys.float_info.max)
        if (amount := self._amounts.get(site)) is not None and not is_repeated(site):
            amount = min(amount, HUGE)
            number = 1 / (amount + 1) if high <= 1 else max(low, 0) + amount  # as a tolerance, or a length
        elif low <= 0 and high > n + 1:
            number = value if is_repeated(site) and abs(value) <= high else value % _SMALL
        else:
            number = low + min(high - low, n) * (chosen.fit(0, n + 1) / (n + 1))
        return float(number if domain.permits(float(number)) else domain.clamped(float(number)))

    def text(self, domain: TextDomain, depth: int) -> str:
        alphabet, intervals = domain.alphabet, domain.alphabet.intervals
        if not (letters := len(intervals)):
            return ""
        start = intervals.index(ord("a")) if letters > 2 * _LETTERS and alphabet.has("a") else 0
        known: dict[tuple[bool, int], str] = {}

        def letter(chosen: _PatternValue) -> str:
            segment, value, _ = chosen
            if (key := (segment.is_literal, value)) not in known:
                is_a_code_point = segment.is_literal and _FIRST_PRINTABLE <= value <= sys.maxunicode
                if not (is_a_code_point and alphabet.has(chr(value))):
                    value = intervals[(start + chosen.fit(0, letters - 1)) % letters]
                known[key] = chr(value)
            return known[key]

        return "".join(map(letter, self._visit_string(domain, min(letters, _LETTERS))))

    def binary(self, domain: BytesDomain, depth: int) -> bytes:
        return bytes(it.fit(0, 255) for it in self._visit_string(domain, 256))

    def _visit_string(self, domain: TextDomain | BytesDomain, base: int) -> list[_PatternValue]:
        """A value for each of its letters."""
        site = self._find_site()
        self.is_length[site] = True
        amount = self._amounts.get(site)
        wanted = 2 * self._family.short - 1 if amount is None else min(amount, self.room)
        length = self.largest[site] = min(domain.shortest + wanted, domain.longest)
        self.characters += length
        if self.characters > 4 * self.room:
            return [_PatternValue(Segment("repeat"), 0, 1)] * domain.shortest
        if is_repeated(site) and 1 < length < self._expected.get(site, self._usual_visits):
            # One of many words: its letters are the digits of the pattern's value.
            segment, value, _ = self._visit(site)
            if not (segment.is_literal and max(segment.motif) >= _FIRST_PRINTABLE):
                digits = (value // base ** min(place, 64) % base for place in reversed(range(length)))
                return [_PatternValue(Segment("column"), digit, base) for digit in digits]
        else:
            self.visits[site] += 1
        return [self._value_at(site, i, length) for i in range(length)]


class ShallowChooser(FamilyChooser):
    """For a small input, in which every recursive value is cut off at about this depth."""

    def __init__(self, family: Family, amounts: Mapping[Site, int], depth: int) -> None:
        super().__init__(family, amounts)
        self._depth = depth

    def leaves(self, least: int, most: int) -> float:
        return self._depth

    def _is_too_deep(self) -> bool:
        """A recursive `deferred` or `composite` strategy shows as a span that stands within itself."""
        nestings = Counter(pairwise(span.label for span in self._open_spans() if span.label != ITEM))
        return max(nestings.values(), default=0) > _NESTING_WITHOUT_RECURSION + self._depth

    def more(self, chance: float, items: int, depth: int) -> bool:
        return not self._is_too_deep() and super().more(chance, items, depth)

    def boolean(self, domain: BooleanDomain) -> bool:
        return domain.simplest if self._is_too_deep() else super().boolean(domain)

    def integer(self, domain: IntegerDomain) -> int:
        return domain.simplest if self._is_too_deep() else super().integer(domain)
