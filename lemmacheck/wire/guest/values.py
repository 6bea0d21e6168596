"""Data, which is copied. What pickle would write in a form that some version cannot read gets a recipe."""

from __future__ import annotations

import importlib
import importlib.util
import math
import sys
import types
from collections import namedtuple
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

_BUILT_IN = (bool, int, float, complex, str, bytes, bytearray, tuple, list, set, frozenset, dict)
_COPIED_MODULES = ("array", "collections", "datetime", "decimal", "fractions")
_COPIED = (complex, range, slice, type(NotImplemented), type(...))
_LARGE_ARRAY = 2048  # items


class CannotCarry(BaseException):
    """The wire cannot do this, which says nothing about the code."""


class NeedsNumpy(BaseException):
    """An array has reached an interpreter that lacks numpy."""


@lru_cache(maxsize=1024)
def require_concrete(kind: type) -> None:
    """An unknown of a proof, or a generator whose outcomes are being walked, means something only here."""
    if any(f"{base.__module__}.".startswith(("lemmacheck.engine.", "z3.")) for base in kind.__mro__):
        raise CannotCarry(f"only concrete values can go to another process, and not this {kind.__name__}")


def fresh_seed(rng: Any) -> int:
    return int(rng.integers(2**53))


# Writing


def is_standard(value: Any) -> bool:
    """Whether pickle's own way suits every version of Python."""
    kind = type(value)
    named = value if issubclass(kind, (type, types.BuiltinFunctionType)) else kind
    if named in _COPIED or (kind is type and value in _BUILT_IN):
        return True
    return named.__module__ in _COPIED_MODULES and not hasattr(named, "_fields")


def numpy_recipe(value: Any) -> tuple[Any, ...] | None:
    """A key of `MAKERS` and its arguments, if the value is numpy's."""
    kind, numpy = type(value), sys.modules.get("numpy")
    if not numpy:
        return None
    if issubclass(kind, numpy.ndarray):
        return _array_recipe(numpy.asarray(value))
    if issubclass(kind, numpy.generic) and value.dtype.kind in "biufcSU":
        return "scalar", value.dtype.str, float(value) if kind is numpy.longdouble else value.item()
    if issubclass(kind, getattr(sys.modules.get("numpy.random"), "Generator", ())):
        return "rng", fresh_seed(value)
    return None


def _array_recipe(array: Any) -> tuple[Any, ...]:
    dtype = array.dtype.descr if array.dtype.names else array.dtype.str
    if array.size > _LARGE_ARRAY:
        if array.ndim == 2 and 0 < array.strides[0] < array.strides[1]:
            return "transposed", array.T  # it is stored by columns, and reading it by rows is slow
        if dtype == "|u1" and array.max() <= 1:
            return "bits", array.shape, _numpy().packbits(array).tobytes()
    if dtype == "|O":
        return "objects", array.shape, array.ravel().tolist()
    return "array", array.shape, dtype, array.tobytes()


def other_recipe(value: Any) -> tuple[Any, ...] | None:
    """The same for a mere subclass of a built-in type, and for a mere iterator."""
    kind: Any = type(value)
    if base := _plain_base(kind):
        if hasattr(kind, "_fields"):
            return "named tuple", kind.__name__, value._fields, tuple(value)
        return "plain", base(value)
    if hasattr(kind, "__next__") and (kind is types.GeneratorType or all(it[0] == "_" for it in dir(value))):
        return "iterator", _Batches(value)
    return None


@lru_cache(maxsize=1024)
def _plain_base(kind: type) -> type | None:
    """The built-in type to which this one adds nothing of use, but perhaps the names of fields."""
    for base in _BUILT_IN:
        if issubclass(kind, base):
            added = set(dir(kind)) - set(dir(base)) - set(getattr(kind, "_fields", ()))
            has_more = any(name[0] != "_" or name in ("__call__", "__getattr__") for name in added)
            return None if has_more else base
    return None


class _Batches:
    """Stays with an iterator, and hands over its next items, and whether they are the last."""

    def __init__(self, iterator: Iterator[Any]) -> None:
        self._iterator = iterator
        self._error: Exception | None = None

    def __call__(self, size: int) -> tuple[list[Any], bool]:
        if self._error:
            raise self._error
        batch: list[Any] = []
        try:
            for item in self._iterator:
                # The iterator may go on to change this item, or to use it up.
                is_mutable = type(item).__name__ in ("list", "set", "dict", "ndarray")
                batch.append(item.copy() if is_mutable else item)
                if len(batch) == size or hasattr(item, "__next__"):
                    return batch, False
        except Exception as error:  # it counts only if the reader gets that far
            self._error = error
        return batch, not self._error


# Reading


def _numpy() -> Any:
    try:
        return sys.modules.get("numpy") or importlib.import_module("numpy")
    except ImportError as error:
        raise NeedsNumpy(error) from None


def _bits(shape: tuple[int, ...], packed: bytes) -> Any:
    numpy = _numpy()
    return numpy.unpackbits(numpy.frombuffer(packed, "u1"), count=math.prod(shape)).reshape(shape)


def _objects(shape: tuple[int, ...], items: list[Any]) -> Any:
    array = _numpy().empty(len(items), object)
    for place, item in enumerate(items):  # one by one, or numpy would unpack an item that is a list
        array[place] = item
    return array.reshape(shape)


def _scalar(dtype: str, value: Any) -> Any:
    has_numpy = "numpy" in sys.modules or importlib.util.find_spec("numpy")
    return _numpy().dtype(dtype).type(value) if has_numpy else value


@lru_cache(maxsize=1024)
def _tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)


def _iterator(batches: Callable[[int], tuple[list[Any], bool]]) -> Iterator[Any]:
    """Fetches the items in growing batches, since there may be no end to them."""
    size, has_ended = 256, False
    while not has_ended:
        batch, has_ended = batches(size)
        yield from batch
        size = min(4 * size, 1 << 16)


MAKERS: dict[str, Callable[..., Any]] = {
    "array": lambda shape, dtype, content: _numpy().ndarray(shape, dtype, bytearray(content)),
    "bits": _bits,
    "iterator": _iterator,
    "named tuple": lambda name, fields, items: _tuple_class(name, fields)(*items),
    "objects": _objects,
    "plain": lambda value: value,
    "rng": lambda seed: _numpy().random.default_rng(seed),
    "scalar": _scalar,
    "transposed": lambda array: array.T,
}
