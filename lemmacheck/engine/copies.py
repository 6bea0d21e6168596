"""Copies of the containers and arrays in a value, so that a check or an implementation may change them.

`copy.deepcopy` will not do: it copies the user's own objects too, which a check may compare by identity.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from lemmacheck.engine.display import numpy_types

LITERAL_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes})
_MAPPING_TYPES = (dict, Counter, OrderedDict, defaultdict)
_MODULES_OF_IMMUTABLE_TYPES = frozenset({"datetime", "decimal", "fractions", "numpy", "uuid"})


def copy_for_implementation(value: Any) -> Any:
    """As a role promises: no two parts of the copy are one object, and its arrays are plain and writeable.

    The prover runs this on symbolic values too.
    """
    kind = type(value)
    if kind in (list, tuple, set):
        return kind([item if type(item) is int else copy_for_implementation(item) for item in value])
    if kind is dict:
        return {key: copy_for_implementation(item) for key, item in value.items()}
    if kind is deque:
        return deque(map(copy_for_implementation, value), value.maxlen)
    if kind in _MAPPING_TYPES:
        copy = value.copy()
        for key, item in value.items():
            copy[key] = copy_for_implementation(item)
        return copy
    buffers: tuple[Any, ...] = (bytearray, *numpy_types("ndarray"))
    return value.copy() if isinstance(value, buffers) else value


class CaseCopier:
    """Copies a case exactly: a list that it holds twice stays one list, and an array keeps its strides."""

    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}  # by the id of the original
        self.met_only_literals = True  # and Python's own lists, tuples, sets and dicts of them, each once
        self.met_an_object = False  # of a type that is not copied, and that may hold a container

    def copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in LITERAL_TYPES:
            return value
        if id(value) in self._copies:
            self.met_only_literals = False
            return self._copies[id(value)]
        if kind is tuple:
            return value if LITERAL_TYPES.issuperset(map(type, value)) else tuple(map(self.copy, value))
        if kind is not list and not (kind in (dict, set, frozenset) and _are_literal_keys(value)):
            self.met_only_literals = False
        if kind in _MAPPING_TYPES:
            copy = self._copies[id(value)] = value.copy()
            for key, item in value.items():
                if type(item) not in LITERAL_TYPES:
                    copy[key] = self.copy(item)
        elif kind in (list, deque):
            copy = self._copies[id(value)] = value.copy()
            if not LITERAL_TYPES.issuperset(map(type, value)):
                copy.clear()
                copy.extend(map(self.copy, value))
        elif kind in (set, bytearray):
            copy = self._copies[id(value)] = value.copy()
        elif kind is getattr(sys.modules.get("numpy"), "ndarray", None):
            copy = self._copies[id(value)] = _copy_array(value)
        else:
            self.met_an_object |= kind is not frozenset and kind.__module__ not in _MODULES_OF_IMMUTABLE_TYPES
            return value
        return copy


def _are_literal_keys(keys: Any) -> bool:
    if LITERAL_TYPES.issuperset(map(type, keys)):
        return True
    return all(type(key) in LITERAL_TYPES or (type(key) is tuple and _are_literal_keys(key)) for key in keys)


def _copy_array(array: Any) -> Any:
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
