"""Fresh containers and arrays, so that a check may change its arguments."""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

_LITERALS = frozenset({type(None), bool, int, float, complex, str, bytes})
_MAPPINGS = frozenset({dict, Counter, OrderedDict, defaultdict})
_VALUE_MODULES = frozenset({"datetime", "decimal", "fractions", "numpy", "uuid"})


class Copier:
    """Copies containers and arrays, and leaves other objects as they are. One container gives one copy."""

    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}
        self.met_only_literals = True  # and Python's own lists, tuples, sets and dicts of them, each once
        self.met_an_object = False  # one that may hold a container too

    def copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in _LITERALS:
            return value
        if id(value) in self._copies:
            self.met_only_literals = False
            return self._copies[id(value)]
        if kind is tuple:
            return value if _LITERALS.issuperset(map(type, value)) else tuple(map(self.copy, value))
        if kind not in (list, dict) and not (kind in (set, frozenset) and self._are_literals(value)):
            self.met_only_literals = False
        if kind in _MAPPINGS:
            copy = self._copies[id(value)] = value.copy()
            self.met_only_literals &= self._are_literals(value)
            for key, item in value.items():
                if type(item) not in _LITERALS:
                    copy[key] = self.copy(item)
        elif kind in (list, deque):
            copy = self._copies[id(value)] = value.copy()
            if not _LITERALS.issuperset(map(type, value)):
                copy.clear()
                copy.extend(map(self.copy, value))
        elif kind in (set, bytearray):
            copy = self._copies[id(value)] = value.copy()
        elif kind is getattr(sys.modules.get("numpy"), "ndarray", None):
            copy = self._copies[id(value)] = _array_copy(value)
        else:
            self.met_an_object |= kind is not frozenset and kind.__module__ not in _VALUE_MODULES
            return value
        return copy

    def _are_literals(self, keys: Any) -> bool:
        return all(type(key) in _LITERALS or (type(key) is tuple and self._are_literals(key)) for key in keys)


def _array_copy(array: Any) -> Any:
    """A strided view stays one, since code may misread it."""
    base, flags = array.base, array.flags
    is_strided = not (flags.c_contiguous or flags.f_contiguous)
    if is_strided and type(base) is type(array) and base.flags.c_contiguous and not base.dtype.hasobject:
        offset = array.__array_interface__["data"][0] - base.__array_interface__["data"][0]
        copy = type(array)(array.shape, array.dtype, base.copy(), offset, array.strides)
    else:
        copy = array.copy(order="K")
    copy.flags.writeable = flags.writeable
    return copy
