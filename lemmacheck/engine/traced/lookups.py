"""An unknown as an index, a key or a member, with no path for each of its values."""

import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lemmacheck.engine.traced.arithmetic import WHOLES, chosen, converted, truth
from lemmacheck.engine.traced.values import is_unknown, kind_of, plain, settled

_NUMBERS = frozenset({int, bool, Fraction})
_UNEQUAL = frozenset({str, bytes, type(None), tuple, frozenset})  # to every number
_LONGEST_TABLE = 4096


def are_alike(values: Sequence[Any]) -> bool:
    """Whether all are numbers of one type, so that one unknown can stand for any of them."""
    kinds = set(map(kind_of, values))
    return len(kinds) == 1 and kinds <= {*WHOLES, Fraction}


def item_at(items: Sequence[Any], index: Any) -> Any:
    index = settled(index)
    if not is_unknown(index) or len(items) > _LONGEST_TABLE or not are_alike(items):
        return items[operator.index(index)]
    path, index = index.path, converted(index, int)
    if not (index >= -len(items)) & (index < len(items)):
        return items[len(items)]
    index = chosen(path, truth(index < 0), index + len(items), index)

    def among(start: int, end: int) -> Any:
        if end - start == 1:
            return items[start]
        middle = (start + end) // 2
        if isinstance(is_before := truth(index < middle), bool):
            return among(start, middle) if is_before else among(middle, end)
        return chosen(path, is_before, among(start, middle), among(middle, end))

    return among(0, len(items))


def can_look_up(container: Any, key: Any) -> bool:
    """Whether `Lookup` gives what the container itself would."""
    if not is_unknown(key) or key.kind not in (*WHOLES - {bool}, *_NUMBERS):
        return False
    if type(container) is range:
        return key.kind in (int, bool)
    if type(container) in (set, frozenset, dict, list, tuple) and len(container) <= _LONGEST_TABLE:
        numbers = _NUMBERS if key.kind in _NUMBERS else {int, bool, *WHOLES}
        return set(map(kind_of, container)) <= numbers | (_UNEQUAL if key.kind in _NUMBERS else set())
    return False


class Lookup:
    """Takes the place of a container for one operation with an unknown key."""

    def __init__(self, container: Any) -> None:
        self._container = container

    def _matches(self, key: Any) -> list[tuple[Any, Any]]:
        members = (it for it in self._container if kind_of(it) not in _UNEQUAL)
        return [(truth(key == member), member) for member in members]

    def __contains__(self, key: Any) -> bool:
        if type(span := self._container) is range:
            if not span:
                return False
            low, high = sorted([span[0], span[-1]])
            return bool((low <= key) & (key <= high) & ((key - low) % abs(span.step) == 0))
        return bool(key.path.decide(key.path.smt.any(is_it for is_it, _ in self._matches(key))))

    def __getitem__(self, key: Any) -> Any:
        if type(self._container) is not dict:
            return item_at(self._container, key)
        if key not in self:
            raise KeyError(key)
        *others, (_, last) = self._matches(key)
        found = self._container[plain(last, "a key")]
        can_merge = are_alike(list(self._container.values()))
        for is_it, member in others:
            if can_merge:
                found = chosen(key.path, is_it, self._container[member], found)
            elif key.path.decide(is_it):
                return self._container[member]
        return found

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401
