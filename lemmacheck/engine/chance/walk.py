"""Walks every outcome of the `rng`, the likeliest first, and adds up the exact probability of each result."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.chance.floats import Reading
from lemmacheck.engine.chance.other_chance import OtherChance
from lemmacheck.engine.chance.walked_rng import REHEARSAL, Comparison, Fork, Uniform, WalkedGenerator
from lemmacheck.engine.signals import Refutation, Undecided
from lemmacheck.engine.state import Record, running

_STEPS_OF_A_RUN = 100_000
_BITS_OF_A_RUN = 256  # a run that has got this much less likely is set aside, since it may never end
_FIRST_REPEATS = 24
_PLAIN_VALUES = 128  # over all paths, in proportion to their probabilities
_FAILED = object()
_CHANGING = "does not repeat when rng does, as if it had state or chance of its own"


class _SetAside(BaseException):
    pass


class _Branch(NamedTuple):
    """The runs that follow `trail` up to `depth`, and then take `way` or a later way."""

    rarity: float  # −log₂ of the probability of the first of these ways
    order: int
    trail: list[tuple[Fork, int]]
    depth: int
    way: int


class Walk:
    """The distribution of `experiment(rng)`. Its shares sum to 1 once every path is walked."""

    def __init__(self, experiment: Callable[[np.random.Generator], Hashable], reading: Reading) -> None:
        self._experiment, self._reading = experiment, reading
        self._rng = WalkedGenerator(self, reading)
        self._other_chance = OtherChance(ignored=REHEARSAL.bit_generator)
        self._order = count(0, -1)  # of equally likely branches the newest comes first, which saves memory
        self._branches = [_Branch(0, 0, [], -1, 0)]
        self._weights: Counter[tuple[Hashable, int]] = Counter()  # numerators, by result and denominator
        self.steps = self.paths = 0
        self._refusal = ""

    def go_on(self, steps: int) -> None:
        """Until it has taken so many steps in all. Each draw is a step, and so is each run."""
        try:
            while self._branches and self.steps < steps:
                self._take(heapq.heappop(self._branches))
        except Exception:
            self._require_no_other_chance()
            raise
        self._require_no_other_chance()

    def shares(self) -> dict[Any, Fraction]:
        shares: dict[Any, Fraction] = {}
        for (result, denominator), numerator in self._weights.items():
            shares[result] = shares.get(result, 0) + Fraction(numerator, denominator)
        return shares

    def _require_no_other_chance(self) -> None:
        if source := self._other_chance.found():
            self.refuse(f"takes chance from {source}")

    def _take(self, branch: _Branch) -> None:
        self._trail = branch.trail[: max(branch.depth, 0)]
        if branch.depth >= 0:
            fork = branch.trail[branch.depth][0]
            self._trail.append((fork, branch.way))
            self._branch_after(branch.depth, branch.rarity - _rarity(fork, branch.way))
        self._rarity, self._too_rare = branch.rarity, branch.rarity + _BITS_OF_A_RUN
        self._uniforms: list[Uniform] = []
        self._is_repeat = self._is_set_aside = False
        try:
            result = self._other_chance.watching(self._run)
        except _SetAside:
            return
        except (Exception, Refutation):
            result = _FAILED
        if not self.paths:
            self._other_chance.look_for_more()
        numerator = denominator = 1
        for fork, way in self._trail:
            if isinstance(fork, int):
                denominator *= fork
            else:
                numerator, denominator = numerator * fork[way].numerator, denominator * fork[way].denominator
        # An error counts only if it comes again on plain values.
        # The first paths repeat more often, since nothing else shows chance in compiled code.
        repeats = 1 + _FIRST_REPEATS // (self.paths + 1) ** 2
        if self._uniforms:  # `type` tells them from floats, so the code might go another way on some float
            repeats = max(repeats, _PLAIN_VALUES * numerator // denominator)
        for repeat in range(repeats):
            if self._repeat(repeat / (repeats - 1) if repeats > 1 else 0.5) != result:
                self.refuse(_CHANGING)
        self._weights[result, denominator] += numerator
        self.paths += 1

    def _run(self) -> Hashable:
        self._depth, self._first_step = 0, self.steps
        self.steps += 1
        try:
            result = self._experiment(self._rng)
        finally:
            # These stand even if the code has caught them.
            if self._refusal:
                self.refuse(self._refusal)
            if self._is_set_aside:
                raise _SetAside
        if self._depth < len(self._trail):
            self.refuse(_CHANGING)
        return result

    def _repeat(self, position: float) -> Hashable:
        """The same path, with a plain float for each `random()`, from this position in its interval."""
        trail, steps = self._trail, self.steps
        self._trail = [step for step in trail if not isinstance(step[0], Comparison)]
        self._plain = iter([it.plain_value(position) for it in self._uniforms])
        self._is_repeat = True
        record, running.record = running.record, Record()  # what the code tallies counts once
        try:
            return self._run()
        finally:
            self._trail, self.steps, running.record = trail, steps, record

    def _branch_after(self, depth: int, rarity: float) -> None:
        fork, way = self._trail[depth]
        if way + 1 < (fork if isinstance(fork, int) else len(fork)):
            branch = _Branch(rarity + _rarity(fork, way + 1), next(self._order), self._trail, depth, way + 1)
            heapq.heappush(self._branches, branch)

    def choose(self, fork: Fork) -> int:
        self.steps += 1
        if self.steps - self._first_step > _STEPS_OF_A_RUN:
            self.refuse(f"draws over {_STEPS_OF_A_RUN:,} times in one run")
        if self._is_set_aside:
            raise _SetAside
        if fork == 1:
            return 0
        depth, self._depth = self._depth, self._depth + 1
        if depth < len(self._trail):
            if self._trail[depth][0] != fork:
                self.refuse(_CHANGING)
            return self._trail[depth][1]
        if self._is_repeat:
            self.refuse(_CHANGING)
        self._trail.append((fork, 0))
        if self._rarity > self._too_rare:
            later = _Branch(self._rarity + _rarity(fork, 0), next(self._order), self._trail, depth, 0)
            heapq.heappush(self._branches, later)
            self._is_set_aside = True
            raise _SetAside
        self._branch_after(depth, self._rarity)
        self._rarity += _rarity(fork, 0)
        return 0

    def uniform(self) -> Uniform | float:
        self.choose(1)
        if self._is_repeat:
            return self.refuse(_CHANGING) if (value := next(self._plain, None)) is None else value
        self._uniforms.append(Uniform(self, self._reading))
        return self._uniforms[-1]

    def refuse(self, what: str) -> NoReturn:
        self._refusal = self._refusal or what
        raise Undecided(f"the code {self._refusal}, so it cannot be walked exactly; use `statistical`")


def _rarity(fork: Fork, way: int) -> float:
    if isinstance(fork, int):
        return math.log2(fork)
    return math.log2(fork[way].denominator) - math.log2(fork[way].numerator)
