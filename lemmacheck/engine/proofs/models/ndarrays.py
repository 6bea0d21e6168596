"""The functions of numpy that take a symbolic array as it is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import native, operations
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int
from lemmacheck.engine.proofs.numeric.arrays import SymbolicArray
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import kind_of


def _making_an_array(function: Any) -> None:
    @models(function)
    def model(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) not in (1, 2) or keywords.keys() - {"dtype"}:
            return NO_MODEL
        value, dtype = arguments[0], arguments[1] if arguments[1:] else keywords.get("dtype")
        if type(value) is SymbolicArray:
            if dtype is None or np.dtype(dtype) == value.dtype:
                return value if function is np.asarray else value.copy()
            return value.astype(dtype)
        if (
            dtype is object
            and type(value) in (list, tuple)
            and not any(hasattr(kind_of(it), "__len__") for it in value)
        ):
            array = np.empty(len(value), np.object_)
            for place, item in enumerate(value):
                array[place] = item
            return array
        return NO_MODEL


_making_an_array(np.array)
_making_an_array(np.asarray)


def _as_a_method(function: Any, method: Callable[[Any], Any]) -> None:
    models(function, arguments=1)(lambda array: method(array) if type(array) is SymbolicArray else NO_MODEL)


_as_a_method(np.all, SymbolicArray.all)
_as_a_method(np.any, SymbolicArray.any)
_as_a_method(np.sum, SymbolicArray.sum)


@models(np.array_equal, arguments=2)
def _array_equal(this: Any, that: Any) -> Any:
    if type(this) is not SymbolicArray:
        this, that = that, this
    if type(this) is not SymbolicArray or kind_of(that) not in (list, tuple, np.ndarray):
        return NO_MODEL
    that = np.array(native.concretised(that, "array_equal()")) if type(that) in (list, tuple) else that
    return this.shape == that.shape and convert_int((this == that).all(), bool)


@models(np.ndarray.__getitem__, arguments=2)
def _get_item(array: Any, index: Any) -> Any:
    """An array of objects may hold symbolic ones, which are only moved."""
    if type(array) is not np.ndarray:
        return NO_MODEL
    return array[native.concretised(index, "use as an index")]


@models(np.ndarray.tobytes, arguments=1)
def _to_bytes(array: Any) -> Any:
    if type(array) is not SymbolicArray:
        return NO_MODEL
    return (
        operations.call(bytes, array.tolist())
        if array.dtype == np.uint8
        else array.concretise("tobytes()").tobytes()
    )


@models(np.ndarray.tolist, arguments=1)
def _to_list(array: Any) -> Any:
    return heap.note_new(array.tolist()) if type(array) is np.ndarray and array.ndim else NO_MODEL
