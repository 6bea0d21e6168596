"""Tests of a distribution on many integers, whose cells are ranges and so hide which integers in them come.

Method. Each test counts an event whose probability is known exactly from `pmf`, given what else was drawn:
that a bit of the draw is set, given its other bits; that it has some remainder, given its quotient; and that
it repeats an earlier draw. If O such events came and their probabilities sum to E, then r^O e^(−(r − 1)E) is
a supermartingale for each ratio r, and Ville's inequality bounds it.

Limits. It reads only the first draws, and cannot see that a few of very many integers never come.

Reference. Howard, Ramdas, McAuliffe and Sekhon, "Time-uniform Chernoff bounds via nonnegative
supermartingales" (2020).
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from lemmacheck.engine.chance.outcomes import FloatArray

DRAWS_FOR_REPEATS = 50_000
_DRAWS_FOR_DIGITS = 1000  # each costs an evaluation of `pmf` for every bit and remainder
_MODULI = (3, 5, 7, 10)
_RATIOS = np.exp([sign * 2.0**power for sign in (-1, 1) for power in range(-5, 3)])


class EventCount(NamedTuple):
    name: str
    seen: int
    expected: float
    draws: int


class IntegerEvents:
    def __init__(self, law: Any, spread: float) -> None:
        """Only the bits that vary within `spread` are tested. The cells see the higher ones."""
        self._law, self._bits = law, min(int(spread).bit_length(), 64)
        self._draws: list[int] = []

    def add(self, draws: Sequence[int]) -> None:
        self._draws += draws[: DRAWS_FOR_REPEATS - len(self._draws)]

    def refuting_event(self, level: float) -> EventCount | None:
        events = [self._count_repeats(), *self._count_digits(self._draws[:_DRAWS_FOR_DIGITS])]
        worst = max(events, key=_log_wealth)
        return worst if _log_wealth(worst) >= math.log(len(events) * len(_RATIOS) / level) else None

    def _count_repeats(self) -> EventCount:
        first_places: dict[int, int] = {}
        for place, draw in enumerate(self._draws):
            first_places.setdefault(draw, place)
        later_draws = len(self._draws) - 1 - np.array(list(first_places.values()))
        expected = float(np.sum(self._law.pmf(np.array(list(first_places), float)) * later_draws))
        return EventCount(
            "a value drawn before", len(self._draws) - len(first_places), expected, len(self._draws)
        )

    def _count_digits(self, draws: list[int]) -> Iterator[EventCount]:
        for bit in range(self._bits):
            mask = 1 << bit
            expected = self._expected([[draw & ~mask, draw | mask] for draw in draws])
            ones = sum(bool(draw & mask) for draw in draws)
            names = (f"bit {bit} clear", f"bit {bit} set") if bit else ("an even value", "an odd value")
            for name, count, mean in zip(names, (len(draws) - ones, ones), expected, strict=True):
                yield EventCount(name, count, mean, len(draws))
        for modulus in _MODULI:
            starts = (draw - draw % modulus for draw in draws)
            expected = self._expected([range(start, start + modulus) for start in starts])
            counts = Counter(draw % modulus for draw in draws)
            for remainder, mean in enumerate(expected):
                yield EventCount(f"x mod {modulus} = {remainder}", counts[remainder], mean, len(draws))

    def _expected(self, groups: Sequence[Sequence[int]]) -> FloatArray:
        """How many draws should be the first of their group, the second, and so on."""
        shares: FloatArray = softmax(self._law.logpmf(np.array(groups, float)), axis=1).sum(axis=0)
        return shares


def _log_wealth(event: EventCount) -> float:
    if not math.isfinite(event.expected):  # scipy has lost the probabilities
        return 0.0
    return float(np.max(event.seen * np.log(_RATIOS) - (_RATIOS - 1) * event.expected))
