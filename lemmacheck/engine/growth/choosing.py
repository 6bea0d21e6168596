"""Makes a strategy's choices as a family says."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from random import Random

from lemmacheck.engine.growth.families import HUGE, Family, Run, Site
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

_ANY_ITEM = -1
_LOOP = 8  # later positions in a span are taken for a loop, and are one site
_SMALL = 16  # the range of a lone number that `size` does not measure
_LETTERS = 26
_FIRST_PRINTABLE = 9


def is_repeated(site: Site) -> bool:
    return _ANY_ITEM in site or _LOOP in site


class FamilyChooser(Chooser):
    """`amounts` are for the sites that grow: a length, a lone number, or the range of a repeated one.

    `expected` are the visits that each site will get, and `scale` is the guess for the others.
    """

    room = 300_000

    def __init__(
        self, family: Family, amounts: Mapping[Site, int], scale: int, expected: Mapping[Site, int]
    ) -> None:
        self._family, self._amounts, self._expected = family, amounts, expected
        self._rng, self._usual_visits = Random(family.seed + scale), max(min(scale, self.room), 1)
        self.visits: Counter[Site] = Counter()
        self.adjustable: dict[Site, bool] = {}  # whether each is a length, and not a number
        self.reached: dict[Site, int] = {}  # the largest length or lone number
        self.characters = 0
        self._least_items: dict[Site, int] = {}
        self._ranks: dict[Site, int] = {}
        self._latest: dict[Site, list[tuple[Run, int, int]]] = {}
        self._tries = 0

    def begin(self, open_spans: Callable[[], list[Span]]) -> None:
        self._open_spans = open_spans

    def too_large(self) -> None:
        self.room = 0  # or the same choices would be thrown away for ever

    def _site(self) -> Site:
        """Also counts how often a filter has just rejected a value here."""
        site, self._tries = [], 0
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
                place, self._tries = place - 1, self._tries + 1
            site.append(place if place < _LOOP else _LOOP)
        return tuple(site)

    def _next(self, site: Site) -> tuple[Run, int, int]:
        """The run that the site is in, its value, and the number of its visits."""
        latest = self._latest.setdefault(site, [])
        if self._tries == 2 and len(latest) > 2:  # a filter gives three tries, so repeat what it last took
            latest.append(latest[-3])
            return latest[-1]
        i = self.visits[site]
        self.visits[site] = i + 1
        n = self._expected.get(site, self._usual_visits)
        latest.append(self._value(site, i, n if n > 1 else _SMALL))
        return latest[-1]

    def _value(self, site: Site, i: int, n: int) -> tuple[Run, int, int]:
        pattern = self._family.patterns.get(site, self._family.pattern)
        run = pattern.run_at(i, n)
        stagger = 0
        if self._family.stagger and (is_repeated(site) or self.adjustable.get(site)):
            rank = self._ranks.setdefault(site, len(self._ranks))
            stagger = rank if self._family.stagger > 0 else 1 - rank
        if run is pattern.last:
            i -= n - len(run.motif)
        return run, run.value(i, n, self._rng) + run.shift + stagger, n

    def more(self, chance: float, items: int, depth: int) -> bool:
        site = self._site()
        self.adjustable[site] = True
        extra = items - self._least_items.setdefault(site, items)
        self.reached[site] = max(self.reached.get(site, 0), items)
        return extra < self._amounts.get(site, self._family.short // 2 + 1)

    def boolean(self, domain: BooleanDomain) -> bool:
        value = bool(_within(*self._next(self._site()), 0, 1))
        return value if domain.permits(value) else domain.simplest

    def integer(self, domain: IntegerDomain) -> int:
        site = self._site()
        self.adjustable[site] = False
        run, value, n = self._next(site)
        low, high, amount = domain.low, domain.high, self._amounts.get(site)
        if amount is None and is_repeated(site):
            return _within(run, value, n, -HUGE if low is None and high is None else low, high)
        origin = domain.simplest
        sign = -1 if origin == high and origin != low else 1
        most = abs(domain.clamped(origin + sign * (_SMALL if amount is None else amount)) - origin)
        self.reached[site] = most
        if amount is None or is_repeated(site):
            offset = _within(run, value * most // n if run.is_ramp and most > n else value, n, 0, most)
        elif most < amount and run.form != "up":  # an index into something, or a strategy at its limit
            offset = most - _within(run, value, n, 0, most)
        else:  # the cost may depend on the very number, as it does in a test for primes
            value = self._rng.getrandbits(62) if self._family.seed else value
            offset = most - (value + self._tries) % (most // 8 + 1 + self._tries)
        return domain.clamped(origin + sign * offset)

    def floating(self, domain: FloatDomain) -> float:
        site = self._site()
        self.adjustable[site] = False
        run, value, n = self._next(site)
        low, high = max(domain.low, -sys.float_info.max), min(domain.high, sys.float_info.max)
        if (amount := self._amounts.get(site)) is not None and not is_repeated(site):
            amount = min(amount, HUGE)
            number = 1 / (amount + 1) if high <= 1 else max(low, 0) + amount  # as a tolerance, or a length
        elif low <= 0 and high > n + 1:
            number = value if is_repeated(site) and abs(value) <= high else value % _SMALL
        else:
            number = low + min(high - low, n) * (_within(run, value, n, 0, n + 1) / (n + 1))
        return float(number if domain.permits(float(number)) else domain.clamped(float(number)))

    def text(self, domain: TextDomain, depth: int) -> str:
        intervals, alphabet = domain.alphabet.intervals, domain.alphabet
        if not (letters := len(intervals)):
            return ""
        start = intervals.index(ord("a")) if letters > 2 * _LETTERS and alphabet.has("a") else 0
        known: dict[tuple[bool, int], str] = {}

        def letter(run: Run, value: int, n: int) -> str:
            if run.is_literal and _FIRST_PRINTABLE <= value <= sys.maxunicode and alphabet.has(chr(value)):
                return chr(value)
            return chr(intervals[(start + _within(run, value, n, 0, letters - 1)) % letters])

        values = self._letters(domain, min(letters, _LETTERS))
        return "".join(
            known.get(key := (run.is_literal, value)) or known.setdefault(key, letter(run, value, n))
            for run, value, n in values
        )

    def binary(self, domain: BytesDomain, depth: int) -> bytes:
        return bytes(_within(run, value, n, 0, 255) for run, value, n in self._letters(domain, 256))

    def _letters(self, domain: TextDomain | BytesDomain, base: int) -> list[tuple[Run, int, int]]:
        site = self._site()
        self.adjustable[site] = True
        amount = self._amounts.get(site)
        wanted = 2 * self._family.short - 1 if amount is None else min(amount, self.room)
        length = self.reached[site] = min(domain.shortest + wanted, domain.longest)
        self.characters += length
        if self.characters > 4 * self.room:
            return [(Run("repeat"), 0, 1)] * domain.shortest
        if is_repeated(site) and length > 1 and length < (self._expected.get(site, self._usual_visits)):
            # One of many words: its letters are the digits of the pattern's value.
            run, value, _ = self._next(site)
            if not (run.is_literal and max(run.motif) >= _FIRST_PRINTABLE):
                places = reversed(range(length))
                return [(Run("column"), value // base ** min(it, 64) % base, base) for it in places]
        else:
            self.visits[site] += 1
        return [self._value(site, i, length) for i in range(length)]


def _within(run: Run, value: int, n: int, low: int | None, high: int | None) -> int:
    """A pattern's value in a range. A ramp that is too long for it is flattened, and not wrapped around."""
    if low is None or high is None:
        if low is not None:
            return value if value >= low and low <= 0 else low + abs(value)
        return value if high is None or (value <= high and high >= n) else high - abs(n - value)
    count = high - low + 1
    origin = 0 if low <= 0 and n < high else low
    if run.is_ramp and count <= n:
        return low + min(max(value * count // (n + 1), 0), count - 1)
    if run.is_literal and abs(value) >= HUGE // 2:
        return high if value > 0 else low
    if run.is_literal and value >= _FIRST_PRINTABLE and low <= value <= high:
        return value
    return low + (origin + value - low) % count
