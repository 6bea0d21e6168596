"""The exact distribution of a function of `rng`, from a walk over all the outcomes of its draws.

Method: best-first enumeration of the tree of random choices (see `engine.enumerator`). The cost of a choice
is its surprisal, −log₂ of its probability, so the likeliest paths come first. Each path then runs again on
plain floats, and must give the same result.

Limits: discrete draws only, and `random()` only where it is compared with a number. A tree with no end is
walked in part, and the shares then sum to less than 1.
Reference: Goodman and Stuhlmüller, "The Design and Implementation of Probabilistic Programming Languages",
the chapter on enumeration.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NoReturn

import numpy as np

from lemmacheck.engine.chance.exact.floats import FloatReader
from lemmacheck.engine.chance.exact.walked_rng import REAL_RNG, Uniform, UniformComparison, WalkedGenerator
from lemmacheck.engine.chance.other_chance import OtherChance
from lemmacheck.engine.enumerator import Choice, ChoiceEnumerator, Diverged, Replay, Step, TreePath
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


class OutcomeWalk:
    """The distribution of `experiment(rng)`. Its shares sum to 1 once every path is walked."""

    def __init__(self, experiment: Callable[[np.random.Generator], Hashable], reader: FloatReader) -> None:
        self._experiment, self._reader = experiment, reader
        self._rng = WalkedGenerator(self, reader)
        self._other_chance = OtherChance(ignored=REAL_RNG.bit_generator)
        self._tree = ChoiceEnumerator(_surprisal)
        self._weights: Counter[tuple[Hashable, int]] = Counter()  # numerators, by result and denominator
        self.steps = self.paths = 0
        self._refusal = ""
        # Of the run in hand:
        self._choices = Replay([])
        self._uniforms: list[Uniform] = []
        self._plain_floats: Iterator[float] | None = None  # in a repeat, these replace the uniforms
        self._most_steps, self._most_surprisal, self._is_postponed = 0, 0.0, False

    def advance(self, steps: int) -> None:
        """Until it has taken so many steps in all. Each draw is a step, and so is each run."""
        try:
            while self._tree and self.steps < steps:
                self._walk(self._tree.take())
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

    def _walk(self, path: TreePath) -> None:
        self._uniforms, self._plain_floats = [], None
        self._most_surprisal, self._is_postponed = path.cost + _BITS_OF_A_RUN, False
        try:
            result = self._other_chance.watching(partial(self._run, path))
        except _Postponed:
            return
        except (Exception, Refutation):
            result = _FAILED  # it counts only if it comes again on plain values
        if not self.paths:
            self._other_chance.look_for_more()
        numerator, denominator = _probability(path.steps)
        # The first paths repeat more often, since nothing else shows chance in compiled code.
        repeats = 1 + _FIRST_REPEATS // (self.paths + 1) ** 2
        if self._uniforms:  # `type` tells them from floats, so some float might take another branch
            repeats = max(repeats, _PLAIN_VALUES * numerator // denominator)
        for repeat in range(repeats):
            if self._repeat(path, repeat / (repeats - 1) if repeats > 1 else 0.5) != result:
                self.refuse(_CHANGING)
        self._weights[result, denominator] += numerator
        self.paths += 1

    def _run(self, choices: Replay) -> Hashable:
        self._choices, self._most_steps = choices, self.steps + _STEPS_OF_A_RUN
        self.steps += 1
        try:
            result = self._experiment(self._rng)
        finally:
            # These stand even if the code has caught them.
            if self._refusal:
                self.refuse(self._refusal)
            if self._is_postponed:
                raise _Postponed
        if not choices.is_finished:
            self.refuse(_CHANGING)
        return result

    def _repeat(self, path: TreePath, position: float) -> Hashable:
        """The same path, with a plain float for each `random()`, from this position in its interval."""
        steps = self.steps
        self._plain_floats = iter([it.plain_value(position) for it in self._uniforms])
        try:
            with active.recording(CaseRecord()):  # what the code tallies counts once
                return self._run(Replay([it for it in path.steps if type(it[0]) is not UniformComparison]))
        finally:
            self.steps = steps

    def choose(self, choice: Choice) -> int:
        self.steps += 1
        if self.steps > self._most_steps:
            self.refuse(f"draws over {_STEPS_OF_A_RUN:,} times in one run")
        if self._is_postponed:
            raise _Postponed
        if choice == 1:
            return 0
        if type(path := self._choices) is TreePath and path.cost > self._most_surprisal:
            path.postpone()
            self._is_postponed = True
            raise _Postponed
        try:
            return self._choices.choose(choice)
        except Diverged:
            self.refuse(_CHANGING)

    def uniform(self) -> Uniform | float:
        self.choose(1)
        if self._plain_floats is not None:
            return self.refuse(_CHANGING) if (value := next(self._plain_floats, None)) is None else value
        self._uniforms.append(Uniform(self, self._reader))
        return self._uniforms[-1]

    def refuse(self, what: str) -> NoReturn:
        self._refusal = self._refusal or what
        raise Undecided(f"the code {self._refusal}, so it cannot be walked exactly; use `statistical`")


def _probability(steps: list[Step]) -> tuple[int, int]:
    """Its numerator and denominator. To reduce the fraction for each path would be slow."""
    numerator = denominator = 1
    for choice, option in steps:
        if isinstance(choice, int):
            denominator *= choice
        else:
            numerator *= choice[option].numerator
            denominator *= choice[option].denominator
    return numerator, denominator


def _surprisal(choice: Choice, option: int) -> float:
    if isinstance(choice, int):
        return math.log2(choice)
    return math.log2(choice[option].denominator) - math.log2(choice[option].numerator)
