"""Strings of bits in the two forms that claims compare: numpy arrays for `impl`, and tuples for `spec`."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, Points, to_rows
from lemmacheck.spec.language import String

T = TypeVar("T")


def as_string(bits: Bits) -> String:
    return tuple(bits.tolist())


def as_string_or_none(bits: Bits | None) -> String | None:
    return None if bits is None else as_string(bits)


def as_bits(string: String | list[int]) -> Bits:
    return np.array(string, np.uint8)


def as_wire_array(bits: Sequence[Any]) -> Any:
    """Symbolic bits in an array of objects, which `impl` takes in place of `Bits`."""
    return np.array(bits, object)


def all_points(inputs: int) -> Points:
    """{0, 1}ⁿ in lexicographic order."""
    return to_rows(np.arange(1 << inputs), inputs)


def random_bits(rng: np.random.Generator, *shape: int) -> Bits:
    return rng.integers(2, size=shape, dtype=np.uint8)


def flip_bits(word: Bits, positions: list[int] | NDArray[np.int64]) -> Bits:
    """A copy of the word, with errors at these positions."""
    noisy = word.copy()
    noisy[positions] ^= 1
    return noisy


def memoise(function: Callable[[Bits], T]) -> Callable[[Bits], T]:
    """`functools.cache` for a pure function of one array of bits. Callers must not change its results."""
    on_bytes = cache(lambda bits: function(np.frombuffer(bits, np.uint8)))
    return lambda bits: on_bytes(np.asarray(bits, np.uint8).tobytes())
