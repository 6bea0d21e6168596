"""Pairs of distinct points that collide under a weak key, hash or checksum.

Random points collide only when there are very many, so these are constructed to. A case stores the name of
its pair.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lemmacheck import by_profile
from lemmacheck.impl.bits import Points

_CRC32_POLYNOMIAL = 0x104C11DB7


@cache
def _places_of_ones() -> dict[str, tuple[Sequence[int], Sequence[int]]]:
    """For each pair, by name, the columns at which each of its points is 1."""
    # Words are folded by xor or by sum, floats round, and Python hashes a number modulo 2^61 − 1.
    short: list[tuple[list[int], list[int]]] = [([1, 2], [12]), ([0, 3], [1, 2])]
    for gap in 8, 16, 31, 32, 53, 61, 64:
        short += [([0], [gap]), ([], [0, gap]), ([0], [0, gap]), ([gap], [0, gap])]
    crc = [place for place in range(33) if _CRC32_POLYNOMIAL >> (32 - place) & 1]
    evens, odds = ([place for place in range(1024) if place.bit_count() % 2 == odd] for odd in (0, 1))
    return {f"ones at {these} or at {those}": (these, those) for these, those in short} | {
        "equal CRC-32, at a byte for each bit": ([], crc),
        "equal CRC-32, at eight bits to a byte": ([], [place ^ 7 for place in crc]),
        "no ones or 256": ([], range(256)),
        "unlike only in the middle of 1,001 bits, which numpy does not print": ([1000], [500, 1000]),
        "Thue–Morse or its complement, equal in polynomial hashes modulo 2^64": (evens, odds),
        "unlike only in the last of 1,025 bits": ([], [1024]),
    }


def lookalike_pair(name: str) -> Points:
    """Two distinct rows, just wide enough for their ones."""
    these, those = _places_of_ones()[name]
    columns = np.arange(max([*these, *those]) + 1)
    return np.array([np.isin(columns, these), np.isin(columns, those)], np.uint8)


def lookalike_cases() -> list[dict[str, str]]:
    """A case for each pair. `quick` takes only the pairs that other checks are least likely to meet."""
    names = list(_places_of_ones())
    rarest = [name for name in names if "CRC" in name or name.endswith(("[12]", "[61]"))]
    return [{"pair": name} for name in by_profile(quick=rarest, ci=names, deep=names)]


LOOKALIKE_SCOPE = "pairs of points that words, floats, hashes and checksums confuse"
