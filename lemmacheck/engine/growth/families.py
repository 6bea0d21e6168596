"""Families of inputs: rules for a strategy's choices that work at any size.

The worst cases of algorithms are regular: a sorted list, `aaa…ab`, `(((…)))`, a path, a star. So the search
mutates a rule and not a list, and what it finds at a small size it can draw at a large one.

A site is a place in the strategy where a choice is made, such as "the second number of each pair in the first
list". A family gives each site a pattern, which is its value at the i-th of its n visits.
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
SHARES = (1, 0.25, 0)  # of the scale, for a length or a number that `size` measures
_SHORT_LENGTHS = (1, 2, 3, 8)
_SMALL_MOTIFS: list[Motif] = [(0,), (1,), (2,), (-1,), (HUGE,), (-HUGE,), *((ord(it),) for it in ' \n(",.\\')]


class Run(NamedTuple):
    """A stretch of values."""

    form: Form
    motif: Motif = (0,)
    shift: int = 0

    @property
    def is_ramp(self) -> bool:
        return self.form in ("up", "down")

    @property
    def is_literal(self) -> bool:
        return self.form in ("repeat", "few")

    def value(self, i: int, n: int, rng: Random) -> int:
        match self.form:
            case "wide":
                return rng.getrandbits(62)
            case "dense":
                return rng.randrange(n)
            case "up":
                return i
            case "down":
                return n - 1 - i
            case "pairs":
                return (i + 1) // 2
            case "zigzag":
                return n - i // 2 if i % 2 else i // 2
            case "row":
                return i // math.isqrt(n)
            case "column":
                return i % math.isqrt(n)
            case "repeat":
                return self.motif[i % len(self.motif)]
            case "few":
                return rng.choice(self.motif)


class Pattern(NamedTuple):
    """A run. The second half, the first value and the last may each follow another."""

    head: Run
    rest: Run | None = None
    first: Run | None = None
    last: Run | None = None

    def run_at(self, i: int, n: int) -> Run:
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


_UP, _DOWN, _ZEROS, _ONES = Run("up"), Run("down"), Run("repeat"), Run("repeat", (1,))
_LETTER = Run("repeat", (ord("a"),))
PLAIN = Family(Pattern(_UP))
_LATE_MISMATCH = Pattern(_ZEROS, last=_ONES)
_USUAL_SUSPECTS = (
    Pattern(_UP),
    Pattern(Run("wide")),
    Pattern(_ZEROS),
    Pattern(_DOWN),
    _LATE_MISMATCH,
    Pattern(_ZEROS, _ONES),
    Pattern(_UP, _DOWN),
    Pattern(Run("dense")),
    Pattern(Run("repeat", (0, 1))),
    Pattern(_ONES, _ZEROS),
    Pattern(_ONES),
    Pattern(_DOWN, _UP),
    Pattern(Run("zigzag")),
    Pattern(Run("pairs")),
    Pattern(Run("few", (0, 1))),
    Pattern(_ZEROS, first=_ONES),
    Pattern(_ZEROS, first=_ONES, last=_ONES),
    Pattern(_ONES, first=_ZEROS, last=_ZEROS),
)


class Breeder:
    """Makes the families to try. `visits` are those of each site that takes a value, in a small case."""

    def __init__(self, visits: Counter[Site], measured: Sequence[Site], rng: Random) -> None:
        self._sites = [site for site, _ in visits.most_common(8)]
        self._measured, self._rng = measured, rng
        self.constants: list[Motif] = []  # those of the code under test

    def usual_suspects(self) -> Iterator[Family]:
        yield from map(Family, _USUAL_SUSPECTS)
        if len(self._sites) > 1:
            for stagger in (1, -1):  # on pairs, these are paths
                yield from (Family(Pattern(run), stagger, short=1) for run in (_UP, _DOWN))
            yield Family(Pattern(_ZEROS), stagger=1)
            for site in self._sites[:3]:  # and these are random graphs, stars and cliques
                yield Family(Pattern(Run("dense")), patterns={site: Pattern(_UP)})
                yield Family(Pattern(_UP), patterns={site: Pattern(_ZEROS)})
                yield Family(Pattern(Run("row")), patterns={site: Pattern(Run("column"))})
        for site in self._measured[:3] if len(self._measured) > 1 else ():
            for share in SHARES[1:]:
                yield replace(PLAIN, shares={site: share})
                yield Family(Pattern(_ZEROS), patterns={site: _LATE_MISMATCH}, shares={site: share})
        for motif in self.constants[:24]:
            yield Family(Pattern(Run("repeat", motif)))
            yield Family(Pattern(Run("repeat", motif), first=_LETTER, last=_LETTER))

    def mutated(self, family: Family) -> Family:
        rng = self._rng
        family = replace(family, seed=rng.getrandbits(32))
        way = rng.random()
        if way < 0.15 and len(self._measured) > 1:
            return replace(family, shares={**family.shares, rng.choice(self._measured): rng.choice(SHARES)})
        if way < 0.2:
            return replace(family, short=rng.choice(_SHORT_LENGTHS), stagger=rng.choice((0, 0, 1, -1)))
        if way < 0.3:
            return Family(self._changed(Pattern(self._run())), seed=family.seed)
        if way < 0.5 or not self._sites:
            return replace(family, pattern=self._changed(family.pattern))
        site = rng.choice(self._sites)
        pattern = self._changed(family.patterns.get(site, family.pattern))
        return replace(family, patterns={**family.patterns, site: pattern})

    def _changed(self, pattern: Pattern) -> Pattern:
        rng = self._rng
        head = pattern.head
        match rng.randrange(8):
            case 0:
                return rng.choice(_USUAL_SUSPECTS)
            case 1:
                return pattern._replace(head=self._run())
            case 2:
                return rng.choice([pattern._replace(rest=self._run()), Pattern(self._run(), head)])
            case 3:
                return pattern._replace(first=Run("repeat", self._motif()))
            case 4:
                return pattern._replace(last=Run("repeat", self._motif()))
            case 5:
                return pattern._replace(head=head._replace(shift=head.shift + rng.choice((-1, 1))))
            case 6:
                return pattern._replace(head=Run("repeat", (head.motif + self._motif())[-16:]))
        return Pattern(head)

    def _run(self) -> Run:
        form: Form = self._rng.choice((*get_args(Form), "repeat", "repeat", "repeat", "repeat"))
        return Run(form, self._motif() + (self._motif() if self._rng.random() < 0.4 else ()))

    def _motif(self) -> Motif:
        return self._rng.choice(
            self.constants if self.constants and self._rng.random() < 0.6 else _SMALL_MOTIFS
        )


def constants_in(functions: Iterable[CodeType], patterns: Iterable[str | bytes]) -> list[Motif]:
    """The short strings and the numbers in the code that has run, for a worst case may need just those."""
    texts: dict[Motif, None] = {}
    numbers: dict[Motif, None] = {}
    for outer in functions:
        for code in (outer, *code_within(outer)):
            for constant in code.co_consts:
                for value in (
                    sorted(constant, key=repr) if isinstance(constant, tuple | frozenset) else [constant]
                ):
                    if isinstance(value, str | bytes) and 0 < len(value) <= 8:
                        texts[tuple(value if isinstance(value, bytes) else map(ord, value))] = None
                    elif type(value) is int and 2 < abs(value) < 2**32:
                        numbers[(value,)] = None
    for pattern in patterns:
        codes = pattern if isinstance(pattern, bytes) else map(ord, pattern)
        texts |= dict.fromkeys((code,) for code in codes if not chr(code).isalpha())
    return [*sorted(texts, key=len), *numbers]
