"""How far apart two operands are, and which pairs of values they suggest for the input.

Only values of built-in types are read, so that none of the user's code runs. Any other has no distance.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

Operands: TypeAlias = tuple[Any, Any]

_MEMBERS_SORTED = 300  # of a set
_ITEMS_COMPARED = 16
_CODE_POINTS = sys.maxunicode + 1
_AS_NUMBER: dict[type, Callable[[Any], Any]] = {
    bool: int,
    Fraction: float,
    Decimal: float,
    date: date.toordinal,
    datetime: lambda moment: (moment.replace(tzinfo=None) - datetime.min).total_seconds(),
    timedelta: timedelta.total_seconds,
}
_ORDERED_TYPES = frozenset({list, tuple, dict, deque, Counter, OrderedDict, defaultdict, type({}.keys())})
_HASHED_TYPES = frozenset({dict, set, frozenset, Counter, OrderedDict, defaultdict})
SIZED_TYPES = _HASHED_TYPES | {list, tuple, deque, str, bytes, bytearray}
_VALUE_TYPES = frozenset({int, float, str, bytes, *_AS_NUMBER})


def is_value(value: Any) -> bool:
    """Whether it can be kept, hashed and compared. A signalling NaN raises on the last two."""
    return type(value) in _VALUE_TYPES and not (type(value) is Decimal and value.is_snan())


def as_plain(value: Any) -> Any:
    """A value that can be compared and kept without running the user's code, or None."""
    if is_value(value):
        return value
    kind = type(value)
    if kind is bytearray:
        return bytes(value)
    if kind in (tuple, list) and len(value) <= _ITEMS_COMPARED:
        return tuple(value) if all(map(is_value, value)) else None
    is_numpys_number = kind.__module__ == "numpy" and kind.__name__.startswith(("int", "uint", "float"))
    return as_plain(value.item()) if is_numpys_number and kind.__name__ != "float128" else None


def gap_to_a_member(item: Any, container: Any) -> float | None:
    """0 for a member and 1 for any other item, where asking is quick."""
    kind = type(container)
    if kind in _HASHED_TYPES or kind is range:
        can_ask = type(item) in ((int,) if kind is range else (int, str, bytes))
    else:
        can_ask = kind in (str, bytes) and type(item) is kind
    return int(item not in container) if can_ask else None


def gap_to_false(value: Any) -> float | None:
    """The value of a float, or the length of a container."""
    if type(value) in SIZED_TYPES:
        return len(value)
    return value if type(value) is float and value == value else None


def gap_between(left: Any, right: Any) -> float | None:
    """0 if they are equal, less if the left one is less, and None if there is no telling."""
    left, right = as_plain(left), as_plain(right)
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
    size: float = abs(len(left) - len(right)) * 2 * _CODE_POINTS
    for this, that in islice(zip(left, right, strict=False), 4 * _ITEMS_COMPARED):
        if this != that:
            apart = ord(this) - ord(that) if type(left) is str else gap_between(this, that) or 1
            size += _CODE_POINTS + min(abs(apart), _CODE_POINTS - 1)
    return -(size or 1) if type(left) is not tuple and left < right else size or 1


def pairs_of(left: Any, right: Any) -> list[Operands]:
    """The two operands, or their parts side by side."""
    left, right = as_plain(left), as_plain(right)
    if type(left) is tuple and type(right) is tuple:
        return [(len(left), len(right)), *zip(left, right, strict=False)]
    if isinstance(left, date) and isinstance(right, date):
        return [(left, right), *zip(left.timetuple()[:6], right.timetuple()[:6], strict=True)]
    return [] if left is None or right is None else [(left, right)]


def pairs_with_members(item: Any, container: Any) -> list[Operands]:
    """The item beside some of the members. Beside None, it is a word to put into the input."""
    kind = type(container)
    if kind is range:
        members = [container[0], container[-1]] if container else []
    elif kind in (set, frozenset):
        members = sorted(filter(is_value, islice(container, _MEMBERS_SORTED)), key=_order_in_any_process)
    elif kind in _ORDERED_TYPES:
        members = list(islice(container, _ITEMS_COMPARED))
    elif kind is str and type(item) is str and len(item) == 1:
        members = list(container[:_ITEMS_COMPARED])
    else:
        members = []
    pairs = [pair for member in members[:_ITEMS_COMPARED] for pair in pairs_of(item, member)]
    return [*pairs, (None, item)] if is_value(item) else pairs


def _order_in_any_process(value: Any) -> tuple[str, str]:
    """A huge number has no `repr`."""
    return type(value).__name__, hex(hash(value)) if type(value) in (int, Fraction) else repr(value)
