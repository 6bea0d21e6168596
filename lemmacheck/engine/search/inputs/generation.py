"""Random choices for a fresh case.

Each case has a style of its own, as in swarm testing (Groce et al., ISSTA 2012): one repeats its values,
another keeps them small, or rising, or leaves some alternatives out. Faults that need many choices to agree
are then far likelier than under one distribution for all.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import Any, AnyStr, TypeVar

from lemmacheck.engine.search.inputs.dictionary import Dictionary, edge_of_floats, edge_of_integers
from lemmacheck.engine.strategies.choices import (
    Alphabet,
    BooleanDomain,
    BytesDomain,
    Chooser,
    FloatDomain,
    IntegerDomain,
    Span,
    TextDomain,
)
from lemmacheck.engine.strategies.internals import GLOBAL_CONSTANTS

T = TypeVar("T")

_FEW = 16  # alternatives, such as the branches of a one_of
_BIT = IntegerDomain(0, 1)
_UNIFORM = 600  # integers; a wider range is drawn by magnitude too
_USUAL_LENGTH = 5
_TAIL = 3  # times the usual length. Longer inputs come step by step, since right code may be exponential
_USUAL_LEAVES = 10
_PRINTABLE = "".join(map(chr, range(32, 127)))
_AWKWARD = (
    " \n\r\t\x00\\\"'%,.-_/:;=&<>{}[]()#+*?$^|019aAzZ"
    "\x7f\x85\xa0ß²İ٣ǅ\u0301\u2028\ufeff\ufffd\U0001f600\ud800"
)
_SPECIAL_FLOATS = (
    0.0,
    -0.0,
    math.inf,
    -math.inf,
    math.nan,
    0.1,
    0.5,
    1.0,
    -1.0,
    5e-324,
    2.2250738585072014e-308,
)


@dataclass(slots=True)
class Style:
    length: int = 0  # of every collection, string and bytes at `depth`, where the strategy allows it
    depth: int = 0  # 1 for those within others
    period: int = 0  # such a collection repeats its first items, if not 0
    tops: float = 0  # the share of bounded numbers that take their largest value
    repeats: float = 0  # the share of values that come again
    small: int = 0  # wide ranges keep to so many values, if not 0
    trend: int = 0  # numbers rise or fall: strictly if it is 1 or -1
    is_lopsided: bool = False  # some alternatives are rare or absent, and which ones changes now and then
    is_scaled: bool = False  # each range of integers keeps to a part of its own size
    is_wide: bool = False  # no edges, constants or tiny values, which have all been tried
    word: Any = None  # the first string that can be this is

    @classmethod
    def at_random(cls, random: Random, length: int = 0) -> "Style":
        style, way = cls(length), random.random()
        if way < 0.3:
            style.repeats = way * 2
        elif way < 0.42:
            style.small = random.choice((2, 4, 10, 30, 100, length or 8))
        elif way < 0.47:
            style.trend = random.choice((-2, -1, 1, 2))
        elif way < (0.85 if length else 0.55):
            style.is_scaled = True
        style.is_lopsided = random.random() < (0.5 if length else 0.3)
        return style


class RandomChooser(Chooser):
    def __init__(self, random: Random, style: Style, dictionary: Dictionary | None = None) -> None:
        self._random, self._uniform, self._style, self._dictionary = random, random.random, style, dictionary
        self._earlier: dict[object, list[Any]] = {}  # by type, or by domain for a trend
        self._favoured: dict[IntegerDomain, list[int]] = {}
        self._scales: dict[IntegerDomain, int] = {}
        self.tops_taken = 0

    def more(self, chance: float, items: int, depth: int) -> bool:
        if self._style.length and depth == self._style.depth:
            if self._style.is_lopsided and self._uniform() * self._style.length < 1.5:
                self._favoured.clear()
            return items < self._style.length
        return self._uniform() < chance and items * (1 - chance) < _TAIL

    def repeated(self, collection: Span, depth: int) -> Span | None:
        style = self._style
        if style.period and depth == style.depth and len(collection) >= style.period:
            model: Span = collection[-style.period]
            return model if type(model) is Span else None
        return None

    def leaves(self, least: int, most: int) -> float:
        wanted = self._style.length or 1 - math.log(1 - self._uniform()) * _USUAL_LEAVES
        return max(min(wanted, 0.8 * most), least)

    def too_large(self) -> None:
        self._style.length //= 2

    def boolean(self, domain: BooleanDomain) -> bool:
        if self._style.is_lopsided and domain.chance == 0.5:
            return bool(self.integer(_BIT))
        return self._uniform() < domain.chance

    def integer(self, domain: IntegerDomain) -> int:
        style, low = self._style, domain.low or 0
        if style.tops and domain.high is not None and self._uniform() < style.tops:
            self.tops_taken += 1
            return domain.high
        if domain.size <= _FEW:
            if style.is_lopsided:
                return low + self._pick(self._favoured.get(domain) or self._favour(domain))
            return low + int(self._uniform() * domain.size)
        value: int | None
        if style.is_wide:
            value = self._near_the_origin(domain, 12 + int(self._uniform() * 60))
        elif style.trend:
            value = self._trending(domain, self._integer(domain))
        elif style.small:
            value = domain.simplest + int(self._uniform() * style.small)
        elif style.is_scaled:
            value = domain.simplest + int(self._uniform() * (self._scales.get(domain) or self._scale(domain)))
        else:
            value = self._again(int) if style.repeats else None
        value = value if value is not None and domain.permits(value) else self._integer(domain)
        return self._kept(value) if style.repeats else value

    def _favour(self, domain: IntegerDomain) -> list[int]:
        weighted = [at for at in range(int(domain.size)) for _ in range(self._pick((0, 1, 2, 2, 3, 4, 10)))]
        return self._favoured.setdefault(domain, weighted or [int(self._uniform() * domain.size)])

    def _scale(self, domain: IntegerDomain) -> int:
        most = min(domain.size, 10 * self._style.length + 100)
        return self._scales.setdefault(domain, int(min(most, 3 * most ** (1.2 * self._uniform()))))

    def _trending(self, domain: IntegerDomain | FloatDomain, start: Any) -> Any:
        last = self._earlier.setdefault(domain, [start])
        last[0] += self._style.trend * self._pick(
            (1, 1, 1, 2, 5) if abs(self._style.trend) == 1 else (0, 0, 1, 2)
        )
        return last[0]

    def _integer(self, domain: IntegerDomain) -> int:
        random, way, low, high = self._random, self._uniform(), domain.low, domain.high
        value: int | None
        if way < 0.08:
            value = self._pick(
                (low, high, high, low if low is None else low + 1, high if high is None else high - 1, 0)
            )
        elif way < 0.2 and self._dictionary:
            value = self._dictionary.integer(random)
        elif domain.size <= _UNIFORM:
            value = None
        elif way < 0.32:
            value = edge_of_integers(random)
        elif way < 0.62:
            value = self._near_the_origin(domain, 1 + int(self._uniform() * 8))
        elif way < 0.85 or domain.size == math.inf:
            widest = 128 if domain.size == math.inf else int(domain.size).bit_length()
            value = self._near_the_origin(domain, 1 + int(self._uniform() ** 1.5 * widest))
        else:
            value = None
        if value is not None and domain.permits(value):
            return value
        if low is None or high is None:
            return domain.clamped(self._near_the_origin(domain, 8))
        return low + int(self._uniform() * domain.size) if domain.size < 2**32 else random.randint(low, high)

    def _near_the_origin(self, domain: IntegerDomain, bits: int) -> int:
        origin, distance = domain.simplest, self._random.getrandbits(bits)
        is_below = origin == domain.high or (origin != domain.low and self._uniform() < 0.5)
        return origin - distance if is_below else origin + distance

    def floating(self, domain: FloatDomain) -> float:
        style = self._style
        if (
            style.tops
            and abs(domain.high) < 1e308
            and self._uniform() < style.tops
            and domain.permits(domain.high)
        ):
            self.tops_taken += 1
            return domain.high
        if style.trend:
            value = self._trending(domain, self._float(domain))
        elif style.small:
            value = domain.simplest + int(self._uniform() * style.small)
        else:
            value = self._again(float) if style.repeats else None
        value = value if domain.permits(value) else self._float(domain)
        return self._kept(value) if style.repeats else value

    def _float(self, domain: FloatDomain) -> float:
        random, way, low, high = self._random, self._uniform(), domain.low, domain.high
        sign = 1.0 if low >= 0 or (high > 0 and self._uniform() < 0.5) else -1.0
        value: float | None
        if way < 0.1:
            value = self._pick((low, high, math.nextafter(low, high), math.nextafter(high, low)))
        elif way < 0.2:
            value = self._pick(_SPECIAL_FLOATS if way < 0.17 else _constants("float"))
        elif way < 0.3:
            value = (
                self._dictionary.floating(random)
                if self._dictionary and way < 0.26
                else edge_of_floats(random)
            )
        elif way < 0.45:
            value = sign * random.getrandbits(self._pick((2, 4, 10))) / self._pick((1, 1, 2, 4, 10, 100))
        elif way < 0.7:
            value = sign * self._uniform() * 10.0 ** random.randint(-8, 20)
        elif way < 0.82:
            value = struct.unpack("d", random.randbytes(8))[0]
        else:
            value = None if high - low < math.inf else sign * self._uniform() * 100
        if value is not None and domain.permits(value):
            return value
        if high - low < math.inf:
            value = low + self._uniform() * (high - low)
        else:
            value = domain.simplest + sign * self._uniform() * max(abs(domain.simplest), 100)
        return value if domain.permits(value) else float(domain.clamped(value))

    def text(self, domain: TextDomain, depth: int) -> str:
        length, is_asked = self._length(domain, depth)
        if not is_asked and (known := self._known(str, "string")) is not None and domain.permits(known):
            return self._kept(str(known))
        if not length:
            return ""
        way, pools = self._uniform(), _pools(domain.alphabet)
        if way < 0.85:
            pool = pools[0] if way < 0.35 else pools[1] if way < 0.6 else pools[2]
            if self._uniform() < 0.25:
                pool = "".join(self._random.choices(pool, k=3))
            characters = self._random.choices(pool, k=length)
        else:
            characters = [self.character(domain.alphabet) for _ in range(length)]
        return self._kept(self._periodic("".join(characters), is_asked))

    def character(self, alphabet: Alphabet) -> str:
        if (way := self._uniform()) < 0.8:
            return self._pick(_pools(alphabet)[int(way * 3.75)])
        reach = len(alphabet.intervals) if way < 0.9 else min(len(alphabet.intervals), 0x3000)
        return chr(alphabet.intervals[int(self._uniform() * reach)])

    def binary(self, domain: BytesDomain, depth: int) -> bytes:
        length, is_asked = self._length(domain, depth)
        if not is_asked and (known := self._known(bytes, "bytes")) is not None and domain.permits(known):
            return self._kept(bytes(known))
        if self._uniform() < 0.3:
            value = bytes(self._random.choices(b"\x00\x00\x01\x7f\x80\xff\xff\n a0", k=length))
        else:
            value = self._random.randbytes(length)
        return self._kept(self._periodic(value, is_asked))

    def _length(self, domain: TextDomain | BytesDomain, depth: int) -> tuple[int, bool]:
        """And whether the style asked for it."""
        if self._style.length and depth == self._style.depth:
            return min(max(self._style.length, domain.shortest), domain.longest), True
        length = (
            domain.shortest
            + 2 * self._style.is_wide
            + int(min(-math.log(1 - self._uniform()), _TAIL) * (_USUAL_LENGTH + 0.5))
        )
        return (
            length if length <= domain.longest else self._random.randint(domain.shortest, domain.longest)
        ), False

    def _periodic(self, value: AnyStr, is_asked: bool) -> AnyStr:
        return (
            (value[: self._style.period] * len(value))[: len(value)]
            if is_asked and self._style.period
            else value
        )

    def _known(self, kind: type, name: str) -> Any:
        """A string that came earlier, or that the code or Hypothesis knows; most often None."""
        if type(word := self._style.word) is kind:
            self._style.word = None
            return word
        if self._style.is_wide:
            return None
        if (way := self._uniform()) < 0.05:
            return self._pick(_constants(name) or [None])
        if way < 0.3 and self._dictionary:
            return self._dictionary.word(self._random, kind)
        return self._again(kind) if self._style.repeats else None

    def _again(self, kind: type[T]) -> T | None:
        earlier = self._earlier.get(kind)
        return self._pick(earlier) if earlier and self._uniform() < self._style.repeats else None

    def _kept(self, value: T) -> T:
        self._earlier.setdefault(type(value), []).append(value)
        return value

    def _pick(self, among: Sequence[T]) -> T:
        return among[int(self._uniform() * len(among))]


@cache
def _constants(kind: Any) -> list[Any]:
    """Those that Hypothesis knows to break programs."""
    return list(GLOBAL_CONSTANTS.set_for_type(kind))


@lru_cache(256)
def _pools(alphabet: Alphabet) -> tuple[str, str, str]:
    """Of its characters: the printable ones of ASCII, the awkward ones, and the first."""
    printable, awkward = (
        "".join(filter(alphabet.has, it)) or alphabet.first for it in (_PRINTABLE, _AWKWARD)
    )
    return printable, awkward, alphabet.first
