"""Values worth trying: the constants of the code, what it compared, and the edges that compiled code has."""

import math
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from random import Random
from typing import Any

from lemmacheck.engine.strategies.choices import Alphabet
from lemmacheck.engine.strategies.internals import GLOBAL_CONSTANTS

_WIDTHS: tuple[int, ...] = (7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127, 128)  # of machine numbers, in bits
_VALUES_KEPT = 400  # of each type
_LONGEST_WORD = 200

# The likeliest first.
EDGES: list[int] = [
    sign * (edge + step)
    for edge in [*(2**bits for bits in _WIDTHS), *(10**digits for digits in range(1, 22))]
    for sign in (1, -1)
    for step in (0, -1, 1)
]
# A test for overflow may be wrong only in a band some way past the edge, or short of it.
BANDS = [2**bits * part // 48 + part for bits in (64, 63, 32, 31) for part in range(25, 96)]

_PRINTABLE = "".join(map(chr, range(32, 127)))
_AWKWARD = (
    " \n\r\t\x00\\\"'%,.-_/:;=&<>{}[]()#+*?$^|019aAzZ"
    "\x7f\x85\xa0ß²İ٣ǅ\u0301\u2028\ufeff\ufffd\U0001f600\ud800"
)
SPECIAL_FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, 0.1, 0.5, 1.0, -1.0, 5e-324, sys.float_info.min)


@cache
def hypothesis_constants(kind: Any) -> list[Any]:
    """Those that Hypothesis knows to break programs. `kind` is its name for their type."""
    return list(GLOBAL_CONSTANTS.set_for_type(kind))


@lru_cache(256)
def character_pools(alphabet: Alphabet) -> tuple[str, str, str]:
    """Of its characters: the printable ones of ASCII, the awkward ones, and the first."""
    printable = "".join(filter(alphabet.has, _PRINTABLE))
    awkward = "".join(filter(alphabet.has, _AWKWARD))
    return printable or alphabet.first, awkward or alphabet.first, alphabet.first


def edge_of_integers(random: Random) -> int:
    """At a power of two or of ten, or within a rounding of one."""
    if (way := random.random()) < 0.5:
        return random.choice(EDGES)
    if way < 0.6:
        return random.choice((1, -1)) * random.getrandbits(random.choice(_WIDTHS) + 1)
    edge = random.choice(
        (2 ** random.randint(2, 70), 1024 ** random.randint(1, 7), 10 ** random.randint(1, 25))
    )
    return random.choice((1, 1, -1)) * int(near(edge, random) if way < 0.9 else edge + random.randrange(edge))


def near(edge: int, random: Random) -> int:
    """Most often a little below it."""
    distance = random.randint(0, 1 + abs(edge) // 10 ** random.randint(2, 8))
    return edge - distance if random.random() < 0.7 else edge + distance


def edge_of_floats(random: Random) -> float:
    edge = 10.0 ** random.randint(-10, 22) if random.random() < 0.6 else 2.0 ** random.randint(-10, 70)
    return random.choice((1, 1, -1)) * near_float(edge, random)


def near_float(edge: float, random: Random) -> float:
    if (way := random.random()) < 0.3:
        return edge
    if way < 0.5:
        return math.nextafter(edge, random.choice((-math.inf, math.inf)))
    return edge + (abs(edge) or 1) * random.uniform(-1, 0.5) * 10.0 ** -random.randint(1, 12)


class Dictionary:
    """The values that the code has shown, by type, as in a fuzzer's dictionary.

    Constants are kept apart from operands, which may come from the input and would crowd them out.
    """

    def __init__(self, random: Random) -> None:
        self._random = random
        self._constants: dict[type, list[Any]] = {}
        self._operands: dict[type, list[Any]] = {}
        self._known: set[tuple[bool, type, Any]] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, values: Iterable[Any], *, are_constants: bool) -> None:
        for value in values:
            value = _as_choice(value)
            if value is None or (are_constants, type(value), value) in self._known:
                continue
            kept = (self._constants if are_constants else self._operands).setdefault(type(value), [])
            if len(kept) < _VALUES_KEPT:
                kept.append(value)
            else:
                place = self._random.randrange(len(kept))
                self._known.discard((are_constants, type(value), kept[place]))
                kept[place] = value
            self._known.add((are_constants, type(value), value))

    def constants(self, kind: type) -> list[Any]:
        return self._constants.get(kind, [])

    def word(self, random: Random, kind: type) -> Any:
        first, second = self._constants.get(kind), self._operands.get(kind)
        values = first or second if random.random() < 0.7 else second or first
        return random.choice(values) if values else None

    def integer(self, random: Random) -> int | None:
        value: int | None = self.word(random, int)
        if value is None or (way := random.random()) < 0.5:
            return value
        if way < 0.75:
            return random.choice((value - 1, value + 1, -value))
        # Units are products of constants, such as 60 * 60 or 1024 ** 3.
        factor = self.word(random, int) if way < 0.9 else value ** random.randint(1, 4)
        return near(value * factor, random) if abs(value * factor) < 2**256 else None

    def floating(self, random: Random) -> float | None:
        value = self.word(random, float) if random.random() < 0.6 else None
        value = self.integer(random) if value is None else value
        return None if value is None or abs(value) > 1e308 else near_float(float(value), random)


def _as_choice(value: Any) -> Any:
    """None if no choice can take it, or if it is too large to be of use."""
    kind = type(value)
    if kind in (str, bytes):
        return value if 0 < len(value) <= _LONGEST_WORD else None
    if kind is int:
        return value if value.bit_length() <= 256 else None
    if kind in (float, Fraction, Decimal) and (kind is not Decimal or value.is_finite()):
        return float(value) if abs(value) < 1e308 else None
    return None
