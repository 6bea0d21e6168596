"""A symbolic index into a table, with no path for each of its values."""

import operator
from collections.abc import Sequence
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import (
    INT_TYPES,
    convert_int,
    is_symbolic_number,
    merge_numbers,
    truth,
)
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL

LONGEST_TABLE = 4096


def is_symbolic_index(value: Any) -> bool:
    return is_symbolic_number(value) and value.kind in INT_TYPES and hasattr(value.kind, "__index__")


def place_in(length: int, index: Any) -> Any:
    """The index counted from the front, or None on the path where it is out of range."""
    index = convert_int(index, int)
    if not (index >= -length) & (index < length):
        return None
    return merge_numbers(truth(index < 0), index + length, index)


def item_at(items: Sequence[Any], index: Any) -> Any:
    if not is_symbolic_number(index) or len(items) > LONGEST_TABLE:
        return items[operator.index(index)]
    if (place := place_in(len(items), index)) is None:
        return items[len(items)]  # it raises
    merged = _merge_between(items, place, 0, len(items))
    if merged is not NO_MODEL:
        return merged
    start, end = 0, len(items)
    while end - start > 1:  # each item gets a path
        middle = (start + end) // 2
        start, end = (start, middle) if place < middle else (middle, end)
    return items[start]


def _merge_between(items: Sequence[Any], place: Any, start: int, end: int) -> Any:
    """A balanced tree of choices, or `NO_MODEL` if the items cannot be merged."""
    if end - start == 1:
        return items[start]
    middle = (start + end) // 2
    is_before = truth(place < middle)
    before = None if is_before is False else _merge_between(items, place, start, middle)
    after = None if is_before is True else _merge_between(items, place, middle, end)
    return NO_MODEL if before is NO_MODEL or after is NO_MODEL else merge_values(is_before, before, after)
