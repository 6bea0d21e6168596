"""The unknown that the code is handed in place of a one-dimensional numpy array of ints or bools."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmacheck.engine.traced.arithmetic import (
    BOOLS,
    COMPARISONS,
    NUMPY_INTS,
    SIGNS,
    WHOLES,
    converted,
    truth,
)
from lemmacheck.engine.traced.integers import Integers, is_within
from lemmacheck.engine.traced.lookups import item_at
from lemmacheck.engine.traced.path import Path
from lemmacheck.engine.traced.refusals import TooMany
from lemmacheck.engine.traced.values import Bit, Proxy, is_unknown, kind_of, plain, unknown, whole_of

_LONGEST_PINNED = 10


class UnknownArray(Proxy):
    __slots__ = ("dtype", "items")
    modelled = frozenset({"all", "any", "astype", "copy", "dtype", "ndim", "shape", "size", "sum", "tolist"})
    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]
    ndim = 1

    def __init__(self, path: Path, dtype: Any, items: list[Any]) -> None:
        self.path, self.kind, self.dtype, self.items = path, np.ndarray, np.dtype(dtype), items

    def sample(self) -> Any:
        return np.zeros(len(self), self.dtype)

    def pinned(self, operation: str) -> Any:
        if sum(map(is_unknown, self.items)) > _LONGEST_PINNED:
            self.path.refuse(f"{operation} needs a plain array, and there are too many to try", TooMany)
        array = np.array([plain(item, operation) for item in self.items], self.dtype)
        array.flags.writeable = False  # a change to this copy would be lost
        return array

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.pinned("numpy"), dtype, copy=copy)

    @property
    def size(self) -> int:
        return len(self.items)

    @property
    def shape(self) -> tuple[int]:
        return (len(self.items),)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return UnknownArray(self.path, self.dtype, self.items[index])
        if kind_of(index) in WHOLES - BOOLS:
            return item_at(self.items, index)
        if type(index) in (list, np.ndarray) and (at := np.array(index)).ndim == 1 and at.dtype.kind in "iu":
            return UnknownArray(self.path, self.dtype, [self.items[place] for place in at])
        return self.pinned("this index")[plain(index, "this index")]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.path.refuse("an unknown array cannot be changed")

    def copy(self) -> "UnknownArray":
        return UnknownArray(self.path, self.dtype, self.items)

    def __copy__(self) -> "UnknownArray":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "UnknownArray":
        return self.copy()

    def tolist(self) -> list[Any]:
        return [converted(item, bool if self.dtype == bool else int) for item in self.items]

    def astype(self, dtype: Any) -> Any:
        kind, integers = np.dtype(dtype).type, Integers(self.path)
        if kind is np.bool_ or (
            kind in NUMPY_INTS
            and all(is_within(whole_of(integers, it), 0, np.iinfo(kind).max) for it in self.items)
        ):
            return UnknownArray(self.path, kind, [converted(item, kind) for item in self.items])
        return self.pinned("astype()").astype(dtype)

    def all(self) -> Any:
        return unknown(self.path, np.bool_, Bit(self.path.smt.all(map(truth, self.items))))

    def any(self) -> Any:
        return unknown(self.path, np.bool_, Bit(self.path.smt.any(map(truth, self.items))))

    def sum(self) -> Any:
        kind = type(self.sample().sum())
        return sum((converted(item, kind) for item in self.items), kind(0))

    def __invert__(self) -> "UnknownArray":
        return UnknownArray(self.path, self.dtype, [~item for item in self.items])

    def __bool__(self) -> bool:
        return bool(self.items[0]) if len(self) == 1 else bool(self.sample())

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def operated(self, name: str, other: Any, is_reflected: bool) -> Any:
        def operate(mine: Any, theirs: Any) -> Any:
            return getattr(operator, name)(*((theirs, mine) if is_reflected else (mine, theirs)))

        if type(other) in (list, tuple):
            other = np.array(other)
        if kind_of(other) in WHOLES:
            others, sample = [other] * len(self), kind_of(other)(1)
        elif kind_of(other) is np.ndarray and other.shape == self.shape and other.dtype.type in WHOLES:
            others, sample = list(other), np.ones(1, other.dtype)
        else:
            return operate(self.pinned("numpy"), plain(other, "numpy"))
        dtype = operate(np.ones(1, self.dtype), sample).dtype
        items = list(map(operate, self.items, others))
        if dtype.type not in WHOLES or {*map(kind_of, items)} != {dtype.type}:
            return operate(self.pinned("numpy"), plain(other, "numpy"))
        return UnknownArray(self.path, dtype, items)


def _define(name: str) -> None:
    def in_place(self: UnknownArray, other: Any) -> None:
        self[:] = other

    stem = name.rstrip("_")
    setattr(UnknownArray, f"__{stem}__", lambda self, other: self.operated(name, other, False))
    if name in SIGNS:
        setattr(UnknownArray, f"__r{stem}__", lambda self, other: self.operated(name, other, True))
        setattr(UnknownArray, f"__i{stem}__", in_place)


def _define_on_plain_array(function: Any) -> None:
    name = function.__name__
    setattr(UnknownArray, f"__{name}__", lambda self, *rest: function(self.pinned(f"{name}()"), *rest))


for _name in (*SIGNS, *COMPARISONS):
    _define(_name)
for _function in (str, repr, format, int, float, abs, operator.index, operator.neg, operator.matmul):
    _define_on_plain_array(_function)
