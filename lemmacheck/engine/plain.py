"""Reading what outside code returns: any type with the right values will do, and anything else refutes."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmacheck.engine.assertions import require
from lemmacheck.engine.exceptions import Refutation


def number(value: Any) -> float:
    """A finite real number."""
    return float(_real(value))


def integer(value: Any) -> int:
    """A whole number, such as 2 or 2.0."""
    if type(value) in (int, bool):  # long results are read item by item
        return int(value)
    whole = int(_real(value))
    require(whole == value, "the result is not a whole number", expected="an integer", got=value)
    return whole


def boolean(value: Any) -> bool:
    """True or False, 1 or 0."""
    require(_real(value) in (0, 1), "the result is not a truth value", expected="0 or 1", got=value)
    return bool(value)


def floats(values: Any, length: int) -> NDArray[np.float64]:
    """Exactly `length` finite real numbers."""
    array = _vector(values, length).astype(np.float64)
    require(np.isfinite(array).all(), "the result holds a NaN or an infinity", expected="numbers", got=array)
    return array


def bits(values: Any, length: int) -> NDArray[np.uint8]:
    """Exactly `length` zeros and ones."""
    array = _vector(values, length)
    are_bits = array.max(initial=0) <= 1 if array.dtype == np.uint8 else ((array == 0) | (array == 1)).all()
    require(are_bits, "the result holds a value that is not a bit", expected="0 or 1", got=array)
    return array.astype(np.uint8)


def sets(collection: Any) -> set[frozenset[int]]:
    """A collection of collections of whole numbers."""
    return {frozenset(map(integer, _items(members))) for members in _items(collection)}


def function(candidate: Any) -> Callable[[NDArray[np.uint8]], NDArray[np.uint8]]:
    """A function that gives a bit for each row of a matrix. It is handed a copy of the matrix."""
    require(callable(candidate), "the result is not a function", expected="a function", got=candidate)
    return lambda points: bits(candidate(np.array(points, np.uint8, order="C")), len(points))


def _real(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, complex) and not value.imag:
        value = value.real
    is_real = isinstance(value, numbers.Real | Decimal) or (
        hasattr(value, "__float__") and not isinstance(value, np.ndarray)
    )
    if not is_real or value != value or abs(value) == float("inf"):
        raise Refutation("the result is not a finite number", "a number", value)
    return value


def _items(values: Any) -> Iterable[Any]:
    try:
        return iter(values)  # type: ignore[no-any-return]
    except TypeError:
        raise Refutation("the result is not a sequence", "a sequence", values) from None


def _vector(values: Any, length: int) -> NDArray[Any]:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        array = np.asarray(values)
    else:
        require(not isinstance(values, set | frozenset | Mapping), "the result has no order", got=values)
        # One item too many is enough to refute, and ends an endless iterator.
        items = list(islice(_items(values), length + 1))
        are_plain = set(map(type, items)) <= {bool, int, float, np.uint8, np.bool_, np.int64, np.float64}
        array = np.array(items if are_plain else list(map(number, items)), np.float64)
    if array.shape != (length,):
        raise Refutation("the result has the wrong shape", [length], array.shape)
    return array
