"""The fast Walsh–Hadamard transform of Boolean functions. Bit j of an index is column j.

It makes the usual n levels of butterflies, in O(n 2ⁿ) steps. Each level runs in the narrowest type that holds
its sums exactly, and the early levels run on one cache-sized piece of the table at a time. The whole spectrum
is held in memory, in 4 or 8 bytes a coefficient. `trees.py` needs no table, and `summary.py` chooses between
the two.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, aligned

Spectrum: TypeAlias = NDArray[np.floating[Any]]

# After k levels an entry is an integer of size at most 2^k, so each type holds that many levels exactly.
BYTE_LEVELS, SHORT_LEVELS, SINGLE_LEVELS = 6, 14, 24
CACHED_LEVELS = 17  # so many levels run on one piece of the table while it stays in the cache
LEVELS_PER_PASS = 4


def spectrum(table: Bits) -> Spectrum:
    """The 2ⁿ coefficients E[f χ_S], exactly. The role `spectrum`."""
    coefficients: Spectrum = spectra(table[None])[0]
    return coefficients


def spectra(tables: NDArray[np.uint8]) -> Spectrum:
    """The spectrum of each row."""
    from lemmacheck.impl.kernels.fourier import first_six_levels, more_levels

    size = tables.shape[1]
    n = size.bit_length() - 1
    if n < BYTE_LEVELS:
        # Inputs that the function ignores add only coefficients that are 0.
        return spectra(np.tile(tables, 1 << (BYTE_LEVELS - n)))[:, :size]
    octets = np.packbits(tables, bitorder="little")
    result = aligned(tables.size, np.float32 if n <= SINGLE_LEVELS else np.float64)
    piece = min(tables.size, 1 << CACHED_LEVELS)
    all_bytes, all_shorts = aligned(piece, np.int8), aligned(piece, np.int16)
    early, short, cached = (min(n, k) for k in (BYTE_LEVELS + LEVELS_PER_PASS, SHORT_LEVELS, CACHED_LEVELS))
    scale = -2 / size  # the sign of a bit b is 1 − 2b; the 1 is added at the end
    for start in range(0, tables.size, piece):
        floats = result[start : start + piece]
        as_bytes, shorts = all_bytes[: len(floats)], all_shorts[: len(floats)]
        packed = octets[start // 8 : (start + piece) // 8]
        first_six_levels(packed, _byte_transforms(), as_bytes.view(np.uint64))
        more_levels(as_bytes, shorts, BYTE_LEVELS, early - BYTE_LEVELS, scale)
        more_levels(shorts, shorts, early, short - early, scale)
        more_levels(shorts, floats, short, cached - short, scale)
    for done in range(cached, n, LEVELS_PER_PASS):
        more_levels(result, result, done, min(n - done, LEVELS_PER_PASS), scale)
    result[::size] += 1
    return result.reshape(tables.shape)


@cache
def _byte_transforms() -> NDArray[np.uint64]:
    """For each byte, the transform of its eight bits as the signed digits of a number in base 256."""
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    signs = np.where(np.bitwise_count(np.arange(8)[:, None] & np.arange(8)) % 2, -1, 1)
    return np.array(bits @ signs @ 256 ** np.arange(8)).astype(np.uint64)
