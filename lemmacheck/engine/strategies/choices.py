"""The choices of a case, as a tree that follows the strategy's own structure.

Hypothesis keeps them in one flat list, where changing an early choice shifts the meaning of all later ones.
In a tree, each part of a strategy reads only its own branch, so an edit stays where it was made.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from lemmacheck.engine.strategies.internals import (
    ITEM_LABEL,
    IntervalSet,
    choice_from_index,
    make_float_clamper,
    sign_aware_lte,
)

ITEM: int = ITEM_LABEL  # of the span of each item of a collection
_DOMAINS_KEPT = 4096


class Span(list[Any]):
    """The choices that one strategy made, and the spans of those that it called.

    A choice is a pair of its value and its domain, which is None if the strategy forced the value. In a
    tree that is to be drawn again, None stands for "choose afresh".
    Each item of a collection is a span labelled `ITEM`: the choice to go on, then the item itself. A last
    such span holds only the choice to stop.
    """

    __slots__ = ("cached", "is_discarded", "label")
    label: int
    is_discarded: bool  # a filter rejected its value
    cached: tuple[Any, Any, list[Any]]  # of an immutable item: its drawer, its value and its choices


def span_of(label: int, children: Any = ()) -> Span:
    span = Span(children)
    span.label, span.is_discarded = label, False
    return span


@dataclass(frozen=True, eq=False)
class BooleanDomain:
    chance: float  # of True

    def permits(self, value: object) -> bool:
        return self.chance > 0 if value is True else value is False and self.chance < 1

    @property
    def simplest(self) -> bool:
        return self.chance >= 1


@dataclass(frozen=True, eq=False)
class IntegerDomain:
    low: int | None
    high: int | None
    towards: int = 0

    def permits(self, value: object) -> bool:
        return (
            type(value) is int
            and (self.low is None or self.low <= value)
            and (self.high is None or value <= self.high)
        )

    @cached_property
    def size(self) -> float:
        return math.inf if self.low is None or self.high is None else self.high - self.low + 1

    @cached_property
    def simplest(self) -> int:
        return self.clamped(self.towards)

    def clamped(self, value: int) -> int:
        value = value if self.low is None else max(value, self.low)
        return value if self.high is None else min(value, self.high)


@dataclass(frozen=True, eq=False)
class FloatDomain:
    low: float
    high: float
    allows_nan: bool
    smallest_magnitude: float  # of any value but zero

    def permits(self, value: object) -> bool:
        if type(value) is not float:
            return False
        if value != value:
            return self.allows_nan
        if 0 < abs(value) < self.smallest_magnitude:
            return False
        return self.low < value < self.high or (
            sign_aware_lte(self.low, value) and sign_aware_lte(value, self.high)
        )

    @cached_property
    def simplest(self) -> float:
        bounds: Any = {"min_value": self.low, "max_value": self.high, "allow_nan": self.allows_nan}
        return float(
            choice_from_index(0, "float", bounds | {"smallest_nonzero_magnitude": self.smallest_magnitude})
        )

    @cached_property
    def clamped(self) -> Any:
        """A function that maps any float into the domain."""
        return make_float_clamper(
            self.low, self.high, allow_nan=self.allows_nan, smallest_nonzero_magnitude=self.smallest_magnitude
        )


@dataclass(frozen=True, eq=False)
class Alphabet:
    intervals: IntervalSet

    @cached_property
    def _edges(self) -> list[int]:
        return [edge for first, last in self.intervals.intervals for edge in (first, last + 1)]

    def has(self, character: str) -> bool:
        return bisect_right(self._edges, ord(character)) % 2 == 1

    @cached_property
    def first(self) -> str:
        """Its first 256 characters."""
        return "".join(chr(self.intervals[place]) for place in range(min(len(self.intervals), 256)))

    @cached_property
    def first_as_set(self) -> frozenset[str]:
        return frozenset(self.first)


@dataclass(frozen=True, eq=False)
class TextDomain:
    alphabet: Alphabet
    shortest: int
    longest: int

    def permits(self, value: object) -> bool:
        return (
            type(value) is str
            and self.shortest <= len(value) <= self.longest
            and (self.alphabet.first_as_set.issuperset(value) or all(map(self.alphabet.has, set(value))))
        )

    @property
    def simplest(self) -> str:
        return self.alphabet.intervals.char_in_shrink_order(0) * self.shortest if self.shortest else ""


@dataclass(frozen=True, eq=False)
class BytesDomain:
    shortest: int
    longest: int

    def permits(self, value: object) -> bool:
        return type(value) is bytes and self.shortest <= len(value) <= self.longest

    @property
    def simplest(self) -> bytes:
        return bytes(self.shortest)


# The same bounds give the same object, so a choice that is drawn again need not be checked again.
booleans = lru_cache(_DOMAINS_KEPT)(BooleanDomain)
integers = lru_cache(_DOMAINS_KEPT)(IntegerDomain)
byte_strings = lru_cache(_DOMAINS_KEPT)(BytesDomain)
_texts = lru_cache(_DOMAINS_KEPT)(TextDomain)
_alphabets: dict[int, Alphabet] = {}  # by the id of the intervals, which are slow to hash


def floats(low: float, high: float, allows_nan: bool, smallest_magnitude: float) -> FloatDomain:
    return _floats(float(low).hex(), float(high).hex(), allows_nan, smallest_magnitude)


@lru_cache(_DOMAINS_KEPT)
def _floats(low: str, high: str, allows_nan: bool, smallest_magnitude: float) -> FloatDomain:
    """The bounds come as text, since 0.0 and -0.0 are equal as keys."""
    return FloatDomain(float.fromhex(low), float.fromhex(high), allows_nan, smallest_magnitude)


def texts(intervals: IntervalSet, shortest: int, longest: int) -> TextDomain:
    if id(intervals) not in _alphabets:
        if len(_alphabets) > _DOMAINS_KEPT:
            _alphabets.clear()
        _alphabets[id(intervals)] = Alphabet(intervals)
    return _texts(_alphabets[id(intervals)], shortest, longest if len(intervals) else 0)


class Chooser:
    """Makes the choices that the tree being drawn does not have. This one takes the simplest."""

    room = 20_000  # choices; past them, the simplest are taken

    def begin(self, open_spans: Callable[[], list[Span]]) -> None:
        """A case begins. `open_spans` gives the spans around the current choice, the outermost first."""

    def boolean(self, domain: BooleanDomain) -> bool:
        return domain.simplest

    def integer(self, domain: IntegerDomain) -> int:
        return domain.simplest

    def floating(self, domain: FloatDomain) -> float:
        return domain.simplest

    def text(self, domain: TextDomain, depth: int) -> str:
        """`depth` is the number of collections around it."""
        return domain.simplest

    def binary(self, domain: BytesDomain, depth: int) -> bytes:
        return domain.simplest

    def more(self, chance: float, items: int, depth: int) -> bool:
        """Whether a collection that has so many items gets another."""
        return False

    def repeated(self, collection: Span, depth: int) -> Span | None:
        """The earlier item that the collection's next one should copy, if any."""
        return None

    def leaves(self, least: int, most: int) -> float:
        """After how many leaves a recursive value should stop growing."""
        return math.inf

    def first(self, domain: IntegerDomain) -> int:
        """The branch of a `one_of` in a recursive value that has all its leaves. The first is a leaf."""
        return 0

    def too_large(self) -> None:
        """The strategy has thrown away what it was drawing, and may start again."""


SIMPLEST = Chooser()
