"""What it costs to compare or to hash values, which may be nested. Small values cost nothing.

Containers and dataclasses are gone through as CPython does. An object with its own `__eq__` or `__hash__` is
not, since that method counts its own steps, and must not run twice.
"""

from array import array
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import compress, count, islice
from operator import ne
from types import FunctionType
from typing import Any

import numpy as np

SHORT = 16  # a value of up to so many items is compared or hashed in one step
_NUMBERS = frozenset({int, float, bool, complex, type(None), np.int64, np.float64})
_FLAT = (str, bytes, bytearray, array)
_NESTING = (list, tuple, deque)


def _generated_fields(value: Any, method: str) -> list[Any] | None:
    """Those of a dataclass, if this method is one that `dataclass` has written, and so has no source."""
    code = getattr(getattr(type(value), method), "__code__", None)
    if not code or code.co_filename != "<string>" or not hasattr(value, "__dataclass_fields__"):
        return None
    return [getattr(value, it.name, None) for it in value.__dataclass_fields__.values() if it.compare]


def is_small(value: Any) -> bool:
    """Whether it has few items in all."""
    waiting, room = [value], SHORT
    for item in waiting:
        if type(item) in _NUMBERS:
            continue
        parts = item.values() if isinstance(item, dict) else _generated_fields(item, "__eq__") or item
        if isinstance(parts, (*_FLAT, set, frozenset)):
            if len(parts) > SHORT:
                return False
        elif isinstance(item, dict) or isinstance(parts, _NESTING):
            if (room := room - len(parts)) < 0:
                return False
            waiting += parts
    return True


def of_hashing(key: Any) -> int:
    """A string or a frozenset remembers its hash. A tuple does not."""
    items, waiting = 0, [key]
    for item in waiting:
        if type(item) is int:
            items += item.bit_length() >> 6
        elif parts := item if isinstance(item, tuple) else _generated_fields(item, "__hash__"):
            items += len(parts)
            if not _NUMBERS.issuperset(map(type, parts)):
                waiting += parts
    return items if items > SHORT else 0


def of_comparing(left: Any, right: Any, *, is_equality: bool = True) -> int:
    if is_small(left):
        return 0
    try:
        return _compare(left, right, is_equality)[0]
    except Exception:  # the operator itself will raise it, if it gets that far
        return 0


def of_looking_for(wanted: Any, items: Iterable[Any], tried: int) -> int:
    """Beyond a step for each of the items that were tried."""
    return 0 if is_small(wanted) else sum(of_comparing(wanted, it) for it in islice(items, tried))


def of_finding(wanted: Any, items: Iterable[Any]) -> int:
    """Likewise, up to the first item that is equal. Call it before the items change."""
    if is_small(wanted):
        return 0
    total = 0
    with suppress(Exception):  # as in `of_comparing`
        for item in items:
            touched, is_equal = _compare(wanted, item, True)
            total += touched
            if is_equal:
                break
    return total


def of_ordering(items: Collection[Any], others: Iterable[Any]) -> int:
    """Of `<` between each item and the other in its place, beyond a step for each."""
    kinds = set(map(type, items))
    if kinds <= _NUMBERS or (kinds <= {str, bytes} and max(map(len, items)) <= SHORT):
        return 0
    return sum(of_comparing(*pair, is_equality=False) for pair in zip(items, others, strict=False))


def _compare(left: Any, right: Any, is_equality: bool) -> tuple[int, bool]:
    """The items touched, and whether the two are known to be equal."""
    if left is right:
        return 0, True
    if type(left) is type(right) and (fields := _generated_fields(left, "__eq__")) is not None:
        left, right = fields, _generated_fields(right, "__eq__")
    if FunctionType in (type(type(left).__eq__), type(type(right).__eq__)):
        return 0, False
    if isinstance(left, dict) and isinstance(right, dict):
        if len(left) != len(right):
            return 0, False
        return _compare_pairs(((value, right.get(key, left)) for key, value in left.items()), is_equality)
    if isinstance(left, set | frozenset) and isinstance(right, set | frozenset):
        return len(left) if len(left) == len(right) else 0, left == right
    if not isinstance(left, _FLAT + _NESTING) or not isinstance(right, _FLAT + _NESTING):
        return 0, not isinstance(left, np.ndarray) and bool(left == right)
    if isinstance(left, list) != isinstance(right, list) or (is_equality and len(left) != len(right)):
        return 0, False
    if isinstance(left, _FLAT) or (left and type(left[0]) in _NUMBERS):  # at the speed of C, if all are flat
        is_equal = left == right
        same = (
            len(left)
            if is_equal
            else next(compress(count(), map(ne, left, right)), min(len(left), len(right)))
        )
        if isinstance(left, _FLAT) or _NUMBERS.issuperset(map(type, islice(left, same + 1))):
            return same, is_equal
    items, is_equal = _compare_pairs(zip(left, right, strict=False), is_equality)
    return items, is_equal and len(left) == len(right)


def _compare_pairs(pairs: Iterable[tuple[Any, Any]], is_equality: bool) -> tuple[int, bool]:
    total = 0
    for left, right in pairs:
        items, is_equal = _compare(left, right, is_equality)
        total += items + 1
        if not is_equal:
            return total, False
    return total, True
