"""Random choices for a fresh case.

Each case has a style of its own, as in swarm testing (Groce et al., ISSTA 2012): one repeats its values,
another keeps them small, or rising, or leaves some alternatives out. Faults that need many choices to agree
are then far likelier than under one distribution for all.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, AnyStr, TypeVar

from lemmacheck.engine.search.inputs.dictionary import (
    SPECIAL_FLOATS,
    Dictionary,
    character_pools,
    edge_of_floats,
    edge_of_integers,
    hypothesis_constants,
)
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

T = TypeVar("T")

_FEW = 16  # alternatives, such as the branches of a one_of
_BIT = IntegerDomain(0, 1)
_UNIFORM = 600  # integers; a wider range is drawn by magnitude too
_USUAL_LENGTH = 5
_TAIL = 3  # times the usual length. Longer inputs come step by step, since right code may be exponential
_USUAL_LEAVES = 10


@dataclass(slots=True)
class Style:
    """How the choices of one case lean. The default leans no way."""

    length: int = 0  # of every collection, string and bytes at `depth`, where the strategy allows it
    depth: int = 0  # 1 for those within others
    period: int = 0  # such a collection repeats its first items, if not 0
    at_maximum: float = 0  # the share of bounded numbers that take their largest value
    repeats: float = 0  # the share of values that come again
    small: int = 0  # wide ranges keep to so many values, if not 0
    trend: int = 0  # numbers rise or fall: strictly if it is 1 or -1
    is_skewed: bool = False  # some alternatives are rare or absent, and which ones changes now and then
    is_scaled: bool = False  # each range of integers keeps to a part of its own size
    is_wide: bool = False  # no edges, constants or tiny values, which have all been tried
    word: Any = None  # the first string of its type takes this value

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
        style.is_skewed = random.random() < (0.5 if length else 0.3)
        return style


class RandomChooser(Chooser):
    """Each method picks a way to choose, with fixed odds. A value that is out of bounds is chosen again."""

    def __init__(self, random: Random, style: Style, dictionary: Dictionary | None = None) -> None:
        self._random, self._uniform, self._style, self._dictionary = random, random.random, style, dictionary
        self._earlier: dict[object, list[Any]] = {}  # by type, or by domain for a trend
        self._favoured: dict[IntegerDomain, list[int]] = {}
        self._scales: dict[IntegerDomain, int] = {}
        self.maxima_taken = 0

    def more(self, chance: float, items: int, depth: int) -> bool:
        if self._style.length and depth == self._style.depth:
            if self._style.is_skewed and self._uniform() * self._style.length < 1.5:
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
        if self._style.is_skewed and domain.chance == 0.5:
            return bool(self.integer(_BIT))
        return self._uniform() < domain.chance

    def integer(self, domain: IntegerDomain) -> int:
        style, low = self._style, domain.low or 0
        if style.at_maximum and domain.high is not None and self._uniform() < style.at_maximum:
            self.maxima_taken += 1
            return domain.high
        if domain.size <= _FEW:
            if style.is_skewed:
                return low + self._pick(self._favoured.get(domain) or self._favour(domain))
            return low + int(self._uniform() * domain.size)
        value: int | None
        if style.is_wide:
            value = self._near_the_origin(domain, 12 + int(self._uniform() * 60))
        elif style.trend:
            value = self._next_in_trend(domain, self._integer(domain))
        elif style.small:
            value = domain.simplest + int(self._uniform() * style.small)
        elif style.is_scaled:
            value = domain.simplest + int(self._uniform() * (self._scales.get(domain) or self._scale(domain)))
        else:
            value = self._earlier_value(int) if style.repeats else None
        value = value if value is not None and domain.permits(value) else self._integer(domain)
        return self._remember(value) if style.repeats else value

    def _favour(self, domain: IntegerDomain) -> list[int]:
        """Give each alternative a random weight: it is listed that many times."""
        weighted = [at for at in range(int(domain.size)) for _ in range(self._pick((0, 1, 2, 2, 3, 4, 10)))]
        return self._favoured.setdefault(domain, weighted or [int(self._uniform() * domain.size)])

    def _scale(self, domain: IntegerDomain) -> int:
        most = min(domain.size, 10 * self._style.length + 100)
        return self._scales.setdefault(domain, int(min(most, 3 * most ** (1.2 * self._uniform()))))

    def _next_in_trend(self, domain: IntegerDomain | FloatDomain, start: Any) -> Any:
        last = self._earlier.setdefault(domain, [start])
        steps = (1, 1, 1, 2, 5) if abs(self._style.trend) == 1 else (0, 0, 1, 2)
        last[0] += self._style.trend * self._pick(steps)
        return last[0]

    def _integer(self, domain: IntegerDomain) -> int:
        random, way, low, high = self._random, self._uniform(), domain.low, domain.high
        value: int | None
        if way < 0.08:
            above_low, below_high = None if low is None else low + 1, None if high is None else high - 1
            value = self._pick((low, high, high, above_low, below_high, 0))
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
        may_take_maximum = style.at_maximum and abs(domain.high) < 1e308
        if may_take_maximum and self._uniform() < style.at_maximum and domain.permits(domain.high):
            self.maxima_taken += 1
            return domain.high
        if style.trend:
            value = self._next_in_trend(domain, self._float(domain))
        elif style.small:
            value = domain.simplest + int(self._uniform() * style.small)
        else:
            value = self._earlier_value(float) if style.repeats else None
        value = value if domain.permits(value) else self._float(domain)
        return self._remember(value) if style.repeats else value

    def _float(self, domain: FloatDomain) -> float:
        random, way, low, high = self._random, self._uniform(), domain.low, domain.high
        sign = 1.0 if low >= 0 or (high > 0 and self._uniform() < 0.5) else -1.0
        value: float | None
        if way < 0.1:
            value = self._pick((low, high, math.nextafter(low, high), math.nextafter(high, low)))
        elif way < 0.2:
            value = self._pick(SPECIAL_FLOATS if way < 0.17 else hypothesis_constants("float"))
        elif way < 0.26 and self._dictionary:
            value = self._dictionary.floating(random)
        elif way < 0.3:
            value = edge_of_floats(random)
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
        if (
            not is_asked
            and (known := self._known_string(str, "string")) is not None
            and domain.permits(known)
        ):
            return self._remember(str(known))
        if not length:
            return ""
        way, pools = self._uniform(), character_pools(domain.alphabet)
        if way < 0.85:
            pool = pools[0] if way < 0.35 else pools[1] if way < 0.6 else pools[2]
            if self._uniform() < 0.25:
                pool = "".join(self._random.choices(pool, k=3))
            characters = self._random.choices(pool, k=length)
        else:
            characters = [self.character(domain.alphabet) for _ in range(length)]
        return self._remember(self._repeat_start("".join(characters), is_asked))

    def character(self, alphabet: Alphabet) -> str:
        if (way := self._uniform()) < 0.8:
            return self._pick(character_pools(alphabet)[int(way * 3.75)])
        reach = len(alphabet.intervals) if way < 0.9 else min(len(alphabet.intervals), 0x3000)
        return chr(alphabet.intervals[int(self._uniform() * reach)])

    def binary(self, domain: BytesDomain, depth: int) -> bytes:
        length, is_asked = self._length(domain, depth)
        if (
            not is_asked
            and (known := self._known_string(bytes, "bytes")) is not None
            and domain.permits(known)
        ):
            return self._remember(bytes(known))
        if self._uniform() < 0.3:
            value = bytes(self._random.choices(b"\x00\x00\x01\x7f\x80\xff\xff\n a0", k=length))
        else:
            value = self._random.randbytes(length)
        return self._remember(self._repeat_start(value, is_asked))

    def _length(self, domain: TextDomain | BytesDomain, depth: int) -> tuple[int, bool]:
        """And whether the style asked for it."""
        if self._style.length and depth == self._style.depth:
            return min(max(self._style.length, domain.shortest), domain.longest), True
        extra = int(min(-math.log(1 - self._uniform()), _TAIL) * (_USUAL_LENGTH + 0.5))
        length = domain.shortest + extra + (2 if self._style.is_wide else 0)
        if length > domain.longest:
            length = self._random.randint(domain.shortest, domain.longest)
        return length, False

    def _repeat_start(self, value: AnyStr, is_asked: bool) -> AnyStr:
        if is_asked and self._style.period:
            return (value[: self._style.period] * len(value))[: len(value)]
        return value

    def _known_string(self, kind: type, name: str) -> Any:
        """A string that came earlier, or that the code or Hypothesis knows; most often None."""
        if type(word := self._style.word) is kind:
            self._style.word = None
            return word
        if self._style.is_wide:
            return None
        if (way := self._uniform()) < 0.05:
            return self._pick(hypothesis_constants(name) or [None])
        if way < 0.3 and self._dictionary:
            return self._dictionary.word(self._random, kind)
        return self._earlier_value(kind) if self._style.repeats else None

    def _earlier_value(self, kind: type[T]) -> T | None:
        earlier = self._earlier.get(kind)
        return self._pick(earlier) if earlier and self._uniform() < self._style.repeats else None

    def _remember(self, value: T) -> T:
        self._earlier.setdefault(type(value), []).append(value)
        return value

    def _pick(self, among: Sequence[T]) -> T:
        return among[int(self._uniform() * len(among))]
