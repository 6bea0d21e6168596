"""Proves a check for all that its strategies can draw, or else for the largest size that fits a budget.

The sizes grow in turn, and each round covers only the inputs that the one before left out. It ends when the
next round is not likely to fit. This is bounded model checking, with the bound found by iterative deepening.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.exploration.endings import Exploration
from lemmacheck.engine.proofs.exploration.explorer import explore
from lemmacheck.engine.proofs.from_strategies.inputs import StrategyInputs, cannot_read, most_items
from lemmacheck.engine.proofs.models import testing  # noqa: F401 (importing the models registers them)
from lemmacheck.engine.proofs.refusals import Refusal, TooMuchWork
from lemmacheck.engine.proofs.smt.budget import Budget
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.strategies import shapes
from lemmacheck.engine.strategies.shapes import Shape

Statement = Callable[[Unknowns, Callable[[], dict[str, Any]]], Any]  # gets the means to draw its arguments

_ROOM_FOR_A_GUESS = 1.5  # a round is tried unless it is likely to need this many times what is left


def statement_of(check: Callable[..., Any]) -> Statement:
    """The check passes as it would in a search."""

    def passes(unknown: Unknowns, draw: Callable[[], dict[str, Any]]) -> Any:
        try:
            returned = unknown.call(check, **draw())
        except UnsatisfiedAssumption:
            raise PremiseUnmet from None
        if kind_of(returned).__name__ == "coroutine" and not is_symbolic(returned):
            returned = _awaited(unknown, returned)
        return True if returned is None else returned

    return passes


def _awaited(unknown: Unknowns, coroutine: Any) -> Any:
    try:
        unknown.call(coroutine.send, None)
    except StopIteration as end:
        return end.value
    raise Refusal("the check waits for an event loop")


def prove(
    statement: Statement, described: Mapping[str, Shape], budget: Budget, *, caps_all: bool
) -> Exploration:
    """With `caps_all`, a proof for less than a `max_size` will do."""
    parts = [part for shape in described.values() for part in shapes.parts_of(shape)]
    if unreadable := next((it for it in parts if isinstance(it, shapes.Unknown)), None):
        return Exploration(refusal=cannot_read(unreadable))
    sized = [it for it in parts if isinstance(it, shapes.Sized)]
    rounds = _Rounds(statement, described, sized, budget, caps_all)
    if caps_all or not sized or any(it.max_size is None for it in sized):
        found = rounds.deepen()
    else:
        found = rounds.explore_between(None, None)
        found.is_for_all_sizes = False
    if caps_all or not any(it.max_size for it in sized) or not isinstance(found.refusal, TooMuchWork):
        return found

    # The sizes asked for are too large. Smaller ones may still refute, or show what to ask for.
    smaller = replace(rounds, budget=Budget(budget.steps / 4), caps_all=True).deepen()
    if smaller.counterexample is not None or (not smaller.refusal and smaller.up_to is None):
        return smaller
    if not smaller.refusal:
        proved = f"it is proved only where each collection has a length of at most {smaller.up_to}"
        found.refusal = TooMuchWork(f"{found.refusal}; {proved}")
    return found


def _sizes() -> Iterator[int]:
    size = 1
    while size <= by_profile(16, 32, 256):
        yield size
        size += max(1 << size.bit_length() >> 3, 1)  # by one up to 8, then by a quarter to an eighth


@dataclass
class _Rounds:
    statement: Statement
    described: Mapping[str, Shape]
    sized: list[shapes.Sized]  # the collections among the shapes, at any depth
    budget: Budget
    caps_all: bool

    def deepen(self) -> Exploration:
        total, costs, last_caps = Exploration(), list[int](), None
        for size in _sizes():
            caps = [most_items(it, size, caps_all=self.caps_all) for it in self.sized]
            if caps != last_caps:
                if not self._is_likely_to_fit(costs):
                    break
                spent = self.budget.spent
                found = self.explore_between(total.up_to, size)
                if found.is_undecided and isinstance(found.refusal, TooMuchWork) and total.meets_the_premise:
                    break
                if found.refusal or found.counterexample is not None:
                    return found
                total.paths += found.paths
                total.endings |= found.endings
                total.record.add(found.record)
                total.is_for_all_sizes = found.is_for_all_sizes and not self.sized
                costs.append(max(self.budget.spent - spent, 1))
            if caps == [it.max_size for it in self.sized]:
                return replace(total, up_to=None)
            total.up_to, last_caps = size, caps
        return total

    def _is_likely_to_fit(self, costs: list[int]) -> bool:
        """Guesses that the cost of a round grows by the same factor again."""
        return len(costs) < 3 or costs[-1] * costs[-1] / costs[-2] <= _ROOM_FOR_A_GUESS * self.budget.left

    def explore_between(self, done: int | None, size: int | None) -> Exploration:
        """The inputs of up to this size that have a collection longer than `done`."""

        def check(unknown: Unknowns) -> Any:
            def draw() -> dict[str, Any]:
                inputs = StrategyInputs(unknown, size, caps_all=self.caps_all)
                arguments = inputs.arguments(self.described)
                if done is not None:
                    unknown.assume(
                        unknown.any([it > max(done, least) for it, least in inputs.capped_lengths])
                    )
                return arguments

            return self.statement(unknown, draw)

        return explore(check, self.budget)
