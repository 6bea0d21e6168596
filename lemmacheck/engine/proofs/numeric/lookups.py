"""A symbolic index into a table, with no path for each of its values."""

import operator
from collections.abc import Sequence
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, is_symbolic_number, merge_numbers, truth
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL

LONGEST_TABLE = 4096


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
        return items[len(items)]

    def among(start: int, end: int, forks: bool) -> Any:
        if end - start == 1:
            return items[start]
        middle = (start + end) // 2
        is_before = truth(place < middle)
        if isinstance(is_before, bool) or forks:
            is_before = current.path.decide(is_before)
            return among(start, middle, forks) if is_before else among(middle, end, forks)
        before, after = among(start, middle, forks), among(middle, end, forks)
        return NO_MODEL if before is NO_MODEL or after is NO_MODEL else merge_values(is_before, before, after)

    found = among(0, len(items), forks=False)
    return among(0, len(items), forks=True) if found is NO_MODEL else found
