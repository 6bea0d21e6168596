"""A symbolic one-dimensional numpy array of ints or bools."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.numeric.arithmetic import (
    BOOLS,
    INT_TYPES,
    NUMPY_INTS,
    Bit,
    convert_int,
    int_form,
    is_symbolic_number,
    number,
    truth,
)
from lemmacheck.engine.proofs.numeric.integers import is_within
from lemmacheck.engine.proofs.numeric.lookups import item_at
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import (
    BINARY_OPERATORS,
    SIGNS,
    Symbolic,
    concretise,
    define_operators,
    kind_of,
)

_LONGEST_CONCRETISED = 10


class SymbolicArray(Symbolic):
    __slots__ = ("dtype", "items")
    modelled = frozenset({"all", "any", "astype", "copy", "dtype", "ndim", "shape", "size", "sum", "tolist"})
    refused = frozenset({"base", "ctypes", "data", "flags", "strides"})
    kind = np.ndarray
    __hash__ = None  # type: ignore[assignment]
    ndim = 1

    def __init__(self, dtype: Any, items: list[Any]) -> None:
        self.dtype, self.items = np.dtype(dtype), items

    def sample(self) -> Any:
        return np.zeros(len(self), self.dtype)

    def concretise(self, operation: str) -> Any:
        if sum(map(is_symbolic_number, self.items)) > _LONGEST_CONCRETISED:
            current.path.refuse(
                f"{operation} needs a plain array, and there are too many to try", TooMuchWork
            )
        array = np.array([concretise(item, operation) for item in self.items], self.dtype)
        array.flags.writeable = False  # a change to this copy would be lost
        current.path.has_copied_an_array = True
        current.path.merged_objects[id(array)] = array
        return array

    def value_in(self, model: Model) -> Any:
        return np.array(
            [it.value_in(model) if is_symbolic_number(it) else it for it in self.items], self.dtype
        )

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(self.concretise("numpy"), dtype, copy=copy)

    @property
    def size(self) -> int:
        return len(self.items)

    @property
    def shape(self) -> tuple[int]:
        return (len(self.items),)

    def length(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return SymbolicArray(self.dtype, self.items[index])
        if kind_of(index) in INT_TYPES - BOOLS:
            if (index >= 2**63) & (index < 2**64):
                return self.sample()[2**63]  # it raises OverflowError, and no other index does
            return item_at(self.items, index)
        if type(index) in (list, np.ndarray) and (at := np.array(index)).ndim == 1 and at.dtype.kind in "iu":
            return SymbolicArray(self.dtype, [self.items[place] for place in at])
        return self.concretise("this index")[concretise(index, "this index")]

    def copy(self) -> "SymbolicArray":
        return SymbolicArray(self.dtype, self.items)

    def __copy__(self) -> "SymbolicArray":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "SymbolicArray":
        return self.copy()

    def tolist(self) -> list[Any]:
        return [convert_int(item, bool if self.dtype == bool else int) for item in self.items]

    def astype(self, dtype: Any) -> Any:
        kind = np.dtype(dtype).type
        keeps_the_values = kind in NUMPY_INTS and all(
            is_within(int_form(it), 0, np.iinfo(kind).max) for it in self.items
        )
        if kind is np.bool_ or (keeps_the_values and np.dtype(dtype).isnative):
            return SymbolicArray(kind, [convert_int(item, kind) for item in self.items])
        return self.concretise("astype()").astype(dtype)

    def all(self) -> Any:
        return number(np.bool_, Bit(current.path.smt.all(map(truth, self.items))))

    def any(self) -> Any:
        return number(np.bool_, Bit(current.path.smt.any(map(truth, self.items))))

    def sum(self) -> Any:
        kind = type(self.sample().sum())
        return sum((convert_int(item, kind) for item in self.items), kind(0))

    def __invert__(self) -> "SymbolicArray":
        return SymbolicArray(self.dtype, [~item for item in self.items])

    def truth(self) -> Formula:
        return truth(self.items[0]) if len(self) == 1 else bool(self.sample())

    def contains(self, item: Any) -> Any:
        return convert_int((self == item).any(), bool)

    def __setitem__(self, *_: Any) -> None:
        current.path.refuse("an unknown array cannot be changed")


def _item_by_item(name: str, a: Any, b: Any) -> Any:
    function = getattr(operator, name)
    a, b = (_plain_array(it) if isinstance(it, list | tuple) else it for it in (a, b))
    shape = (a if type(a) is SymbolicArray else b).shape
    if all(kind_of(it) in INT_TYPES or _is_a_row_of_ints(it, shape) for it in (a, b)):
        samples = (kind_of(it)(1) if kind_of(it) in INT_TYPES else np.ones(1, it.dtype) for it in (a, b))
        dtype = function(*samples).dtype
        rows = ([it] * shape[0] if kind_of(it) in INT_TYPES else list(it) for it in (a, b))
        with np.errstate(over="ignore"):  # an array wraps without a warning
            items = list(map(function, *rows))
        if dtype.type in INT_TYPES and {*map(kind_of, items)} == {dtype.type}:
            return SymbolicArray(dtype, items)
    return function(concretise(a, "numpy"), concretise(b, "numpy"))


def _plain_array(items: Any) -> Any:
    """Of a list or a tuple, with the type that numpy picks for its plain values."""
    rows = (_plain_array(it) if isinstance(it, list | tuple) else concretise(it, "numpy") for it in items)
    return np.array(list(rows))


def _is_a_row_of_ints(value: Any, shape: tuple[int]) -> bool:
    return kind_of(value) is np.ndarray and value.shape == shape and value.dtype.type in INT_TYPES


# For `**`, the exponent's value decides the type of the result.
define_operators(SymbolicArray, SIGNS.keys() - {"matmul", "pow"}, _item_by_item)
for _name in BINARY_OPERATORS:
    setattr(SymbolicArray, f"__i{_name.rstrip('_')}__", SymbolicArray.__setitem__)
