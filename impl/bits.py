"""Bits, points, functions and codes as numpy arrays, which every algorithm and role uses."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bits: TypeAlias = NDArray[np.uint8]  # one dimension, of 0 and 1
Points: TypeAlias = NDArray[np.uint8]  # a row of bits for each point
Function: TypeAlias = Callable[[Points], Bits]


class Code(Protocol):
    """Def 5.8: `decode` undoes `encode` after any `radius` errors."""

    @property
    def length(self) -> int: ...

    @property
    def radius(self) -> int: ...

    def encode(self, message: Bits) -> Bits: ...

    def decode(self, word: Bits) -> Bits | None: ...


def to_bits(number: int, width: int) -> Bits:
    """A number below 2^width, of any size, with its most significant bit first."""
    octets = np.frombuffer(number.to_bytes(-(-width // 8), "big"), np.uint8)
    return np.unpackbits(octets)[-width % 8 :]


def to_number(bits: Bits) -> int:
    """The inverse of `to_bits`."""
    return int.from_bytes(np.packbits(bits).tobytes(), "big") >> (-len(bits) % 8)


def to_rows(numbers: ArrayLike, width: int) -> Points:
    """`to_bits` for many numbers below 2^63."""
    return (np.asarray(numbers, np.int64)[:, None] >> np.arange(width - 1, -1, -1) & 1).astype(np.uint8)


def to_numbers(rows: Points) -> NDArray[np.int64]:
    """The inverse of `to_rows`."""
    return rows @ (1 << np.arange(rows.shape[1] - 1, -1, -1, dtype=np.int64))


def from_text(text: str) -> Bits:
    """The bits of a string such as "0110"."""
    return np.frombuffer(text.encode("ascii"), np.uint8) & np.uint8(1)


def to_text(bits: Bits) -> str:
    """The inverse of `from_text`."""
    return (bits + ord("0")).astype(np.uint8).tobytes().decode("ascii")


def aligned(length: int, kind: type[np.number[Any]]) -> NDArray[Any]:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    room = np.empty(length + 64, kind)
    return room[-room.ctypes.data % 64 // room.itemsize :][:length]
