"""Families of inputs: rules for a strategy's choices that work at any size.

The worst cases of algorithms are regular: a sorted list, `aaa…ab`, `(((…)))`, a path, a star. So the search
mutates a rule and not a list, and what it finds at a small size it can draw at a large one.

A site is a place in the strategy where a choice is made, such as "the second number of each pair in the first
list". A family gives each site a pattern, which is its value at the i-th of its n visits.

The engine's usual mutations edit one input, and what they find cannot be drawn again at another size. That is
why this search has mutations of its own.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from types import CodeType
from typing import Literal, NamedTuple, TypeAlias, get_args

from lemmacheck.engine.instrument.definitions import code_within

Site: TypeAlias = tuple[int, ...]  # the position at each level of the tree of choices
Form: TypeAlias = Literal["wide", "dense", "up", "down", "pairs", "zigzag", "row", "column", "repeat", "few"]
Motif: TypeAlias = tuple[int, ...]  # numbers, or the code points of a text

HUGE = 2**62
_SHARES = (1, 0.25, 0)  # of the scale, for a length or a number that `size` measures
_SHORT_LENGTHS = (1, 2, 3, 8)
_SMALL_MOTIFS: list[Motif] = [(0,), (1,), (2,), (-1,), (HUGE,), (-HUGE,), *((ord(it),) for it in ' \n(",.\\')]


class Segment(NamedTuple):
    """A rule for a stretch of values. "repeat" cycles through the motif, and "few" draws from it."""

    form: Form
    motif: Motif = (0,)
    shift: int = 0

    @property
    def is_ramp(self) -> bool:
        return self.form in ("up", "down")

    @property
    def is_literal(self) -> bool:
        """Its values are meant as they are, and not as ranks."""
        return self.form in ("repeat", "few")

    def value(self, i: int, n: int, rng: Random) -> int:
        match self.form:
            case "wide":  # random, and nearly all different
                return rng.getrandbits(62)
            case "dense":  # random, with repeats
                return rng.randrange(n)
            case "up":
                return i
            case "down":
                return n - 1 - i
            case "pairs":
                return (i + 1) // 2
            case "zigzag":
                return n - i // 2 if i % 2 else i // 2
            case "row":  # with "column", the cells of a square
                return i // math.isqrt(n)
            case "column":
                return i % math.isqrt(n)
            case "repeat":
                return self.motif[i % len(self.motif)]
            case "few":
                return rng.choice(self.motif)


class Pattern(NamedTuple):
    """A segment. The second half, the first values and the last values may each follow another."""

    head: Segment
    rest: Segment | None = None
    first: Segment | None = None
    last: Segment | None = None

    def segment_at(self, i: int, n: int) -> Segment:
        if self.first and i < len(self.first.motif):
            return self.first
        if self.last and i >= n - len(self.last.motif):
            return self.last
        return self.rest if self.rest and i >= n // 2 else self.head


@dataclass(frozen=True, eq=False)
class Family:
    pattern: Pattern  # of the sites that have none of their own
    stagger: int = 0  # each site's values lie so far above those of the one before
    patterns: Mapping[Site, Pattern] = field(default_factory=dict)
    shares: Mapping[Site, float] = field(default_factory=dict)  # 1 where none is given
    short: int = 8  # the length of what `size` does not measure
    seed: int = 0


_UP, _DOWN, _ZEROS, _ONES = Segment("up"), Segment("down"), Segment("repeat"), Segment("repeat", (1,))
_LETTER = Segment("repeat", (ord("a"),))
ASCENDING = Family(Pattern(_UP))
_LATE_MISMATCH = Pattern(_ZEROS, last=_ONES)
_STANDARD_PATTERNS = (
    Pattern(_UP),
    Pattern(Segment("wide")),
    Pattern(_ZEROS),
    Pattern(_DOWN),
    _LATE_MISMATCH,
    Pattern(_ZEROS, _ONES),
    Pattern(_UP, _DOWN),
    Pattern(Segment("dense")),
    Pattern(Segment("repeat", (0, 1))),
    Pattern(_ONES, _ZEROS),
    Pattern(_ONES),
    Pattern(_DOWN, _UP),
    Pattern(Segment("zigzag")),
    Pattern(Segment("pairs")),
    Pattern(Segment("few", (0, 1))),
    Pattern(_ZEROS, first=_ONES),
    Pattern(_ZEROS, first=_ONES, last=_ONES),
    Pattern(_ONES, first=_ZEROS, last=_ZEROS),
)


class FamilyMaker:
    """Makes the families to try. `visits` are those of each site that takes a value, in a small case."""

    def __init__(self, visits: Counter[Site], measured: Sequence[Site], rng: Random) -> None:
        self._sites = [site for site, _ in visits.most_common(8)]
        self._measured, self._rng = measured, rng
        self.constants: list[Motif] = []  # those of the code under test

    def standard_families(self) -> Iterator[Family]:
        yield from map(Family, _STANDARD_PATTERNS)
        if len(self._sites) > 1:
            for stagger in (1, -1):  # on pairs, these are paths
                yield from (Family(Pattern(it), stagger, short=1) for it in (_UP, _DOWN))
            yield Family(Pattern(_ZEROS), stagger=1)
            for site in self._sites[:3]:  # and these are random graphs, stars and cliques
                yield Family(Pattern(Segment("dense")), patterns={site: Pattern(_UP)})
                yield Family(Pattern(_UP), patterns={site: Pattern(_ZEROS)})
                yield Family(Pattern(Segment("row")), patterns={site: Pattern(Segment("column"))})
        for site in self._measured[:3] if len(self._measured) > 1 else ():
            for share in _SHARES[1:]:
                yield replace(ASCENDING, shares={site: share})
                yield Family(Pattern(_ZEROS), patterns={site: _LATE_MISMATCH}, shares={site: share})
        for motif in self.constants[:24]:
            yield Family(Pattern(Segment("repeat", motif)))
            yield Family(Pattern(Segment("repeat", motif), first=_LETTER, last=_LETTER))

    def mutate(self, family: Family) -> Family:
        rng = self._rng
        family = replace(family, seed=rng.getrandbits(32))
        way = rng.random()
        if way < 0.15 and len(self._measured) > 1:
            return replace(family, shares={**family.shares, rng.choice(self._measured): rng.choice(_SHARES)})
        if way < 0.2:
            return replace(family, short=rng.choice(_SHORT_LENGTHS), stagger=rng.choice((0, 0, 1, -1)))
        if way < 0.3:
            return Family(self._mutate_pattern(Pattern(self._random_segment())), seed=family.seed)
        if way < 0.5 or not self._sites:
            return replace(family, pattern=self._mutate_pattern(family.pattern))
        site = rng.choice(self._sites)
        pattern = self._mutate_pattern(family.patterns.get(site, family.pattern))
        return replace(family, patterns={**family.patterns, site: pattern})

    def _mutate_pattern(self, pattern: Pattern) -> Pattern:
        rng = self._rng
        head = pattern.head
        match rng.randrange(8):
            case 0:
                return rng.choice(_STANDARD_PATTERNS)
            case 1:
                return pattern._replace(head=self._random_segment())
            case 2:
                return rng.choice(
                    [pattern._replace(rest=self._random_segment()), Pattern(self._random_segment(), head)]
                )
            case 3:
                return pattern._replace(first=Segment("repeat", self._random_motif()))
            case 4:
                return pattern._replace(last=Segment("repeat", self._random_motif()))
            case 5:
                return pattern._replace(head=head._replace(shift=head.shift + rng.choice((-1, 1))))
            case 6:
                return pattern._replace(head=Segment("repeat", (head.motif + self._random_motif())[-16:]))
        return Pattern(head)

    def _random_segment(self) -> Segment:
        form: Form = self._rng.choice((*get_args(Form), "repeat", "repeat", "repeat", "repeat"))
        return Segment(
            form, self._random_motif() + (self._random_motif() if self._rng.random() < 0.4 else ())
        )

    def _random_motif(self) -> Motif:
        motifs = self.constants if self.constants and self._rng.random() < 0.6 else _SMALL_MOTIFS
        return self._rng.choice(motifs)


def constants_in(functions: Iterable[CodeType], patterns: Iterable[str | bytes]) -> list[Motif]:
    """The short strings and the numbers in the code that has run, for a worst case may need just those."""
    texts: dict[Motif, None] = {}
    numbers: dict[Motif, None] = {}
    for value in _literals(functions):
        if isinstance(value, str | bytes) and 0 < len(value) <= 8:
            texts[_code_points(value)] = None
        elif type(value) is int and 2 < abs(value) < 2**32:
            numbers[(value,)] = None
    for pattern in patterns:
        texts |= dict.fromkeys((it,) for it in _code_points(pattern) if not chr(it).isalpha())
    return [*sorted(texts, key=len), *numbers]


def _literals(functions: Iterable[CodeType]) -> Iterator[object]:
    for outer in functions:
        for code in (outer, *code_within(outer)):
            for constant in code.co_consts:
                yield from (
                    sorted(constant, key=repr) if isinstance(constant, tuple | frozenset) else [constant]
                )


def _code_points(text: str | bytes) -> Motif:
    return tuple(text if isinstance(text, bytes) else map(ord, text))
