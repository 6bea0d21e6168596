"""The exact distribution of a function of `rng`, from a walk over all the outcomes of its draws.

Method: best-first enumeration of the tree of random choices. The function runs once for each path, with a
generator that follows the path's earlier choices and queues the other options of each new one. The queue is
ordered by surprisal, −log₂ of the probability, so the likeliest paths come first. Each path then runs again
on plain floats, and must give the same result.

Limits: discrete draws only, and `random()` only where it is compared with a number. A tree with no end is
walked in part, and the shares then sum to less than 1.
Reference: Goodman and Stuhlmüller, "The Design and Implementation of Probabilistic Programming Languages",
the chapter on enumeration.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.chance.floats import FloatReader
from lemmacheck.engine.chance.other_chance import OtherChance
from lemmacheck.engine.chance.walked_rng import REAL_RNG, Choice, Comparison, Uniform, WalkedGenerator
from lemmacheck.engine.exceptions import Refutation, Undecided
from lemmacheck.engine.state import CaseRecord, active

_STEPS_OF_A_RUN = 100_000
_BITS_OF_A_RUN = 256  # a run that has got this much less likely is postponed, since it may never end
_FIRST_REPEATS = 24
_PLAIN_VALUES = 128  # over all paths, in proportion to their probabilities
_FAILED = object()
_CHANGING = "does not repeat when rng does, as if it had state or chance of its own"


class _Postponed(BaseException):
    pass


class _Branch(NamedTuple):
    """The runs that follow `path` up to `depth`, and then take `option` or a later option."""

    surprisal: float  # −log₂ of the probability of the first of these options
    order: int
    path: list[tuple[Choice, int]]
    depth: int
    option: int


class Walk:
    """The distribution of `experiment(rng)`. Its shares sum to 1 once every path is walked."""

    def __init__(self, experiment: Callable[[np.random.Generator], Hashable], reader: FloatReader) -> None:
        self._experiment, self._reader = experiment, reader
        self._rng = WalkedGenerator(self, reader)
        self._other_chance = OtherChance(ignored=REAL_RNG.bit_generator)
        self._order = count(0, -1)  # of equally likely branches the newest comes first, which saves memory
        self._branches = [_Branch(0, 0, [], -1, 0)]
        self._weights: Counter[tuple[Hashable, int]] = Counter()  # numerators, by result and denominator
        self.steps = self.paths = 0
        self._refusal = ""

    def advance(self, steps: int) -> None:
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
        self._path = branch.path[: max(branch.depth, 0)]
        if branch.depth >= 0:
            choice = branch.path[branch.depth][0]
            self._path.append((choice, branch.option))
            self._branch_after(branch.depth, branch.surprisal - _surprisal(choice, branch.option))
        self._surprisal, self._most_surprisal = branch.surprisal, branch.surprisal + _BITS_OF_A_RUN
        self._uniforms: list[Uniform] = []
        self._is_repeat = self._is_postponed = False
        try:
            result = self._other_chance.watching(self._run)
        except _Postponed:
            return
        except (Exception, Refutation):
            result = _FAILED
        if not self.paths:
            self._other_chance.look_for_more()
        numerator = denominator = 1
        for choice, option in self._path:
            if isinstance(choice, int):
                denominator *= choice
            else:
                numerator, denominator = (
                    numerator * choice[option].numerator,
                    denominator * choice[option].denominator,
                )
        # An error counts only if it comes again on plain values.
        # The first paths repeat more often, since nothing else shows chance in compiled code.
        repeats = 1 + _FIRST_REPEATS // (self.paths + 1) ** 2
        if (
            self._uniforms
        ):  # `type` tells them from floats, so the code might take another branch on some float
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
            if self._is_postponed:
                raise _Postponed
        if self._depth < len(self._path):
            self.refuse(_CHANGING)
        return result

    def _repeat(self, position: float) -> Hashable:
        """The same path, with a plain float for each `random()`, from this position in its interval."""
        path, steps = self._path, self.steps
        self._path = [step for step in path if not isinstance(step[0], Comparison)]
        self._plain = iter([it.plain_value(position) for it in self._uniforms])
        self._is_repeat = True
        try:
            with active.recording(CaseRecord()):  # what the code tallies counts once
                return self._run()
        finally:
            self._path, self.steps = path, steps

    def _branch_after(self, depth: int, surprisal: float) -> None:
        choice, option = self._path[depth]
        if option + 1 < (choice if isinstance(choice, int) else len(choice)):
            branch = _Branch(
                surprisal + _surprisal(choice, option + 1), next(self._order), self._path, depth, option + 1
            )
            heapq.heappush(self._branches, branch)

    def choose(self, choice: Choice) -> int:
        self.steps += 1
        if self.steps - self._first_step > _STEPS_OF_A_RUN:
            self.refuse(f"draws over {_STEPS_OF_A_RUN:,} times in one run")
        if self._is_postponed:
            raise _Postponed
        if choice == 1:
            return 0
        depth, self._depth = self._depth, self._depth + 1
        if depth < len(self._path):
            if self._path[depth][0] != choice:
                self.refuse(_CHANGING)
            return self._path[depth][1]
        if self._is_repeat:
            self.refuse(_CHANGING)
        self._path.append((choice, 0))
        if self._surprisal > self._most_surprisal:
            later = _Branch(self._surprisal + _surprisal(choice, 0), next(self._order), self._path, depth, 0)
            heapq.heappush(self._branches, later)
            self._is_postponed = True
            raise _Postponed
        self._branch_after(depth, self._surprisal)
        self._surprisal += _surprisal(choice, 0)
        return 0

    def uniform(self) -> Uniform | float:
        self.choose(1)
        if self._is_repeat:
            return self.refuse(_CHANGING) if (value := next(self._plain, None)) is None else value
        self._uniforms.append(Uniform(self, self._reader))
        return self._uniforms[-1]

    def refuse(self, what: str) -> NoReturn:
        self._refusal = self._refusal or what
        raise Undecided(f"the code {self._refusal}, so it cannot be walked exactly; use `statistical`")


def _surprisal(choice: Choice, option: int) -> float:
    if isinstance(choice, int):
        return math.log2(choice)
    return math.log2(choice[option].denominator) - math.log2(choice[option].numerator)
