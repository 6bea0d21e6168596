"""How near a comparison in the code came to going the other way, and what it compared."""

import math
import re
import sys
import warnings
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, Literal, TypeAlias

# "less" is < or >=, where equal operands come out as a larger left one does; "more" is > or <=.
Relation: TypeAlias = Literal["equal", "less", "more", "member", "truth"]
Operands: TypeAlias = tuple[Any, Any]

_LOGGED = 300
_FRUITLESS = 30_000  # sightings, after which an inequality in a hot loop is left alone
_UNREADABLE = 100
_ITEMS_COMPARED = 16
_A_CHARACTER = sys.maxunicode + 1
_AS_NUMBER: dict[type, Callable[[Any], Any]] = {
    bool: int,
    Fraction: float,
    Decimal: float,
    date: date.toordinal,
    datetime: lambda moment: (moment.replace(tzinfo=None) - datetime.min).total_seconds(),
    timedelta: timedelta.total_seconds,
}
_ORDERED = frozenset({list, tuple, dict, deque, Counter, OrderedDict, defaultdict, type({}.keys())})
_HASHED = frozenset({dict, set, frozenset, Counter, OrderedDict, defaultdict})
_SIZED = _HASHED | {list, tuple, deque, str, bytes, bytearray}
_VALUES = frozenset({int, float, str, bytes, *_AS_NUMBER})  # to hold on to one changes nothing

improved: list["Comparison"] = []  # those that the case in hand has brought nearer than any before it
turned: list["Comparison"] = []  # those that it has made come out in a new way


class Comparison:
    """One comparison in the source. Instrumented code passes its operands through `left` or `right`.

    It is open until it has come out both ways and met equal operands. While it is open, it tracks the least
    gap between them. While `log` is a list, it also writes them down.
    """

    __slots__ = (
        "_fruitless",
        "_kept",
        "_sides",
        "is_open",
        "is_tied",
        "is_watched",
        "log",
        "nearest",
        "relation",
    )

    def __init__(self, relation: Relation) -> None:
        self.relation = relation
        self.reset()

    def reset(self) -> None:
        self._sides: set[int] = set()
        self._fruitless = 0
        self.is_tied = False  # a case has come just as near again
        self._kept: Any = None
        self.nearest: float = math.inf
        self.log: list[Operands] | None = None
        self.is_open = self.is_watched = True

    def start_log(self) -> None:
        self.log, self.is_watched = [], True

    def end_log(self) -> list[Operands]:
        log, self.log, self.is_watched = self.log, None, self.is_open
        return log or []

    @property
    def is_unmet_equality(self) -> bool:
        return self.is_open and self.relation not in ("less", "more") and bool(self._sides)

    def left(self, value: Any, other: Any) -> Any:
        if self.is_watched:
            self._see(value, other)
        return value

    def right(self, value: Any, other: Any) -> Any:
        if self.is_watched:
            self._see(other, value)
        return value

    def keep(self, value: Any) -> Any:
        """The left operand, where neither can be read twice. `against` then gets the right one."""
        if self.is_watched:
            self._kept = value if type(value) in _VALUES else _plain(value)
        return value

    def against(self, value: Any) -> Any:
        if self.is_watched:
            self._see(self._kept, value)
        return value

    def container(self, value: Any) -> Any:
        """The receiver of a method such as `get` or `find`. `sought` then gets its argument at once."""
        if self.is_watched:
            self._kept = value if type(value) in _SIZED else None
        return value

    def sought(self, value: Any) -> Any:
        if self.is_watched:
            container, self._kept = self._kept, None
            for item in value if type(value) is tuple else (value,):
                self._see(item, container)
        return value

    def _see(self, left: Any, right: Any) -> None:
        if self.log is not None and len(self.log) < _LOGGED:
            seen = _size(left) if self.relation == "truth" and type(left) is not int else left
            self.log += _members(left, right) if self.relation == "member" else _pairs(seen, right)
        if not self.is_open:
            return
        if self.relation == "member":
            gap = _gap_to_a_member(left, right)
        elif type(left) is int and type(right) is int:
            gap = left - right
        else:
            gap = _size(left) if self.relation == "truth" else gap_between(left, right)
        if gap is None:
            self._fruitless += _FRUITLESS // _UNREADABLE
            if self._fruitless > _FRUITLESS and not self._sides:
                self._close()
        elif (side := (gap > 0) - (gap < 0)) not in self._sides or 0 < abs(gap) < self.nearest:
            if side not in self._sides:
                self._sides.add(side)
                turned.append(self)
            self.nearest, self._fruitless = min(self.nearest, abs(gap) or math.inf), 0
            improved.append(self)
            if 0 in self._sides and {"less": -1, "more": 1}.get(self.relation, 0) in self._sides:
                self._close()
        elif abs(gap) == self.nearest and not self.is_tied:
            self.is_tied = True
        elif self.relation in ("less", "more"):
            self._fruitless += 1
            if self._fruitless > _FRUITLESS:
                self._close()

    def _close(self) -> None:
        self.is_open, self.is_watched = False, self.log is not None


def _plain(value: Any) -> Any:
    """A value that can be compared and kept without running the user's code, or None."""
    kind = type(value)
    if kind in _VALUES:
        return value
    if kind is bytearray:
        return bytes(value)
    if kind in (tuple, list) and len(value) <= _ITEMS_COMPARED:
        return tuple(value) if _VALUES.issuperset(map(type, value)) else None
    is_numpys_number = kind.__module__ == "numpy" and kind.__name__.startswith(("int", "uint", "float"))
    return _plain(value.item()) if is_numpys_number and kind.__name__ != "float128" else None


def _gap_to_a_member(item: Any, container: Any) -> float | None:
    """Only where asking is quick, and runs none of the user's code."""
    kind = type(container)
    if kind in _HASHED or kind is range:
        can_ask = type(item) in ((int,) if kind is range else (int, str, bytes))
    else:
        can_ask = kind in (str, bytes) and type(item) is kind
    return int(item not in container) if can_ask else None


def _size(value: Any) -> float | None:
    """How far it is from being false."""
    return value if type(value) is float and value == value else len(value) if type(value) in _SIZED else None


def gap_between(left: Any, right: Any) -> float | None:
    """0 if they are equal, less if the left one is less, and None if there is no telling."""
    left, right = _plain(left), _plain(right)
    kind = type(left)
    if kind in (str, bytes, tuple):
        return _gap_between_sequences(left, right) if type(right) is kind else None
    try:
        gap = _AS_NUMBER.get(kind, _itself)(left) - _AS_NUMBER.get(type(right), _itself)(right)
    except (TypeError, ValueError, OverflowError):
        return None
    return gap if gap == gap else None


def _itself(value: Any) -> Any:
    return value


def _gap_between_sequences(left: Any, right: Any) -> float | None:
    """Each place that differs counts for more than any difference within one place."""
    if left == right:
        return 0
    size: float = abs(len(left) - len(right)) * 2 * _A_CHARACTER
    for this, that in islice(zip(left, right, strict=False), 4 * _ITEMS_COMPARED):
        if this != that:
            apart = ord(this) - ord(that) if type(left) is str else gap_between(this, that) or 1
            size += _A_CHARACTER + min(abs(apart), _A_CHARACTER - 1)
    return -(size or 1) if type(left) is not tuple and left < right else size or 1


def _pairs(left: Any, right: Any) -> list[Operands]:
    left, right = _plain(left), _plain(right)
    if type(left) is tuple and type(right) is tuple:
        return [(len(left), len(right)), *zip(left, right, strict=False)]
    if isinstance(left, date) and isinstance(right, date):
        return [(left, right), *zip(left.timetuple()[:6], right.timetuple()[:6], strict=True)]
    return [] if left is None or right is None else [(left, right)]


def _members(item: Any, container: Any) -> list[Operands]:
    """The item beside some of the members. Beside None, it is a word to put into the input."""
    kind = type(container)
    if kind is range:
        members = [container[0], container[-1]] if container else []
    elif kind in (set, frozenset):
        members = sorted(
            (it for it in islice(container, _LOGGED) if type(it) in _VALUES), key=_order_in_any_process
        )
    elif kind in _ORDERED:
        members = list(islice(container, _ITEMS_COMPARED))
    elif kind is str and type(item) is str and len(item) == 1:
        members = list(container[:_ITEMS_COMPARED])
    else:
        members = []
    pairs = [pair for member in members[:_ITEMS_COMPARED] for pair in _pairs(item, member)]
    return [*pairs, (None, item)] if type(item) in _VALUES else pairs


def _order_in_any_process(value: Any) -> tuple[str, str]:
    return type(value).__name__, hex(value) if type(value) is int else repr(value)


class Words(Comparison):
    """Logged as a comparison is: a constant that the code uses, or what it looks for in a string."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__("member")

    def reset(self) -> None:
        super().reset()
        self._close()

    def word(self, value: Any) -> Any:
        if self.log is not None and len(self.log) < _LOGGED:
            if type(value) in _VALUES or type(value) is re.Pattern:
                self.log.append((None, value))
            else:
                self.log += [(None, member) for _, member in _members(0, value)]
        return value

    def pattern(self, value: Any) -> Any:
        """The first argument of a function of `re`."""
        if self.log is not None and type(value) in (str, bytes):
            with suppress(re.error), warnings.catch_warnings(action="ignore"):
                self.word(re.compile(value))
        return self.word(value)
