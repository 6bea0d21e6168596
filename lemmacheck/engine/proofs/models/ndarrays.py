"""The functions of numpy that take a symbolic array as it is."""

import itertools
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all
from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, boolean, convert_int, truth
from lemmacheck.engine.proofs.numeric.arrays import SymbolicArray
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import class_attribute
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, kind_of


@models_each(np.array, np.asarray)
def _array(function: Any, value: Any, /, dtype: Any = None) -> Any:
    if type(value) is SymbolicArray:
        if dtype is None or np.dtype(dtype) == value.dtype:
            return value if function is np.asarray else value.copy()
        return value.astype(dtype)
    is_flat_list = type(value) in (list, tuple) and not any(hasattr(kind_of(it), "__len__") for it in value)
    return np.fromiter(value, object, len(value)) if dtype is object and is_flat_list else NO_MODEL


@models_each(np.all, np.any, np.sum, arguments=1)
def _by_its_method(function: Any, array: Any) -> Any:
    return getattr(array, function.__name__)() if type(array) is SymbolicArray else NO_MODEL


@models(np.array_equal, arguments=2)
def _array_equal(this: Any, that: Any) -> Any:
    if type(this) is not SymbolicArray:
        this, that = that, this
    if type(this) is not SymbolicArray or kind_of(that) not in (list, tuple, np.ndarray):
        return NO_MODEL
    that = np.array(concretise_all(that, "array_equal()")) if type(that) in (list, tuple) else that
    return this.shape == that.shape and convert_int((this == that).all(), bool)


def _as_bits(array: SymbolicArray) -> list[Any]:
    """An int for each item: 1 if it is not zero."""
    return [convert_int(boolean(truth(it)), int) for it in array.items]


@models(np.packbits)
def _pack_bits(array: Any, /, *, bitorder: Any = "big") -> Any:
    if type(array) is not SymbolicArray or bitorder not in ("big", "little"):
        return NO_MODEL
    bits, weights = _as_bits(array), [1 << (7 - it if bitorder == "big" else it) for it in range(8)]
    groups = (zip(bits[start:], weights, strict=False) for start in range(0, len(bits), 8))
    return SymbolicArray(np.uint8, [convert_int(sum(a * b for a, b in it), np.uint8) for it in groups])


@models(np.flatnonzero, arguments=1)
def _flat_nonzero(array: Any) -> Any:
    """A path for each length of the result. Its item k is the number of prefixes with at most k ones."""
    if type(array) is not SymbolicArray:
        return NO_MODEL
    ones = list(itertools.accumulate(_as_bits(array)))
    length = concretise(ones[-1], "flatnonzero()") if ones else 0
    places = (sum(it <= k for it in ones) for k in range(length))
    return SymbolicArray(np.intp, [convert_int(it, np.intp) for it in places])


@models(np.dot, np.matmul, class_attribute(SymbolicArray, "__matmul__"), np.ndarray.__matmul__, arguments=2)
def _dot(this: Any, that: Any) -> Any:
    """Of two rows of ints. The sum wraps in the type of the products, with no warning."""
    if SymbolicArray not in (type(this), type(that)):
        return NO_MODEL
    if not all(kind_of(it) is np.ndarray and it.dtype.type in INT_TYPES for it in (this, that)):
        return NO_MODEL
    if this.shape != that.shape or type(products := this * that) is not SymbolicArray:
        return NO_MODEL
    if products.dtype == bool:
        return products.any()
    with np.errstate(over="ignore"):
        return sum(products.items, products.dtype.type(0))


@models(divmod, arguments=2)
def _divmod(this: Any, that: Any) -> Any:
    """numpy turns a list into an array, whose type depends on the plain items."""
    kinds = {kind_of(this), kind_of(that)}
    if kinds & {list, tuple} and any(issubclass(it, np.generic | np.ndarray) for it in kinds):
        return divmod(concretise_all(this, "divmod()"), concretise_all(that, "divmod()"))
    return NO_MODEL


@models(np.ndarray.__getitem__, arguments=2)
def _get_item(array: Any, index: Any) -> Any:
    """An array of objects may hold symbolic ones, which are only moved."""
    return array[concretise_all(index, "use as an index")] if type(array) is np.ndarray else NO_MODEL


@models(np.ndarray.tobytes, arguments=1)
def _to_bytes(array: Any) -> Any:
    is_bytes = type(array) is SymbolicArray and array.dtype == np.uint8
    return operations.call(bytes, array.tolist()) if is_bytes else NO_MODEL


@models(np.ndarray.tolist, arguments=1)
def _to_list(array: Any) -> Any:
    return heap.note_new(array.tolist()) if type(array) is np.ndarray and array.ndim else NO_MODEL
