"""Threefry2x64-13, the counter-based generator of Salmon, Moraes, Dror and Shaw (SC 2011)."""

from typing import Any

import numpy as np

from lemmacheck.impl.kernels import inlined
from lemmacheck.impl.kernels.km_lanes import rotate_left, spread

ROUNDS = 13
ROTATIONS = (16, 42, 12, 31, 16, 32, 24, 21)
KEY_PARITY = np.uint64(0x1BD11BDAA9FC1A22)


@inlined
def threefry(key: tuple[np.uint64, np.uint64], a: Any, b: Any) -> tuple[Any, Any]:
    """In each lane, the two words at the counter (a, b)."""
    first, second, third = spread(key[0]), spread(key[1]), spread(key[0] ^ key[1] ^ KEY_PARITY)
    a, b = a + first, b + second
    for done in range(ROUNDS):
        a = a + b
        b = rotate_left(b, spread(ROTATIONS[done % 8])) ^ a
        if done % 4 == 3:
            first, second, third = second, third, first
            a, b = a + first, b + (second + spread(done // 4 + 1))
    return a, b
