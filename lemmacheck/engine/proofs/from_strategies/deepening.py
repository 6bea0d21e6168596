"""Proves a check for all that its strategies can draw, or else for the largest size that fits a budget.

The sizes grow in turn, and each round covers only the inputs that the one before left out. It ends when the
next round is not likely to fit. This is bounded model checking, with the bound found by iterative deepening.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.exploration.explorer import Exploration, explore
from lemmacheck.engine.proofs.from_strategies.inputs import StrategyInputs, most_items
from lemmacheck.engine.proofs.models import testing  # noqa: F401 (importing the models registers them)
from lemmacheck.engine.proofs.refusals import Refusal, TooMuchWork
from lemmacheck.engine.proofs.smt.budget import Budget
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.signals import PremiseUnmet
from lemmacheck.engine.strategies import shapes
from lemmacheck.engine.strategies.shapes import Shape

Statement = Callable[[Unknowns, Callable[[], dict[str, Any]]], Any]  # gets the means to draw its arguments

_ROOM_FOR_A_GUESS = 1.5  # a round is tried unless it is likely to need this many times what is left


@dataclass
class Outcome:
    found: Exploration = field(default_factory=Exploration)
    up_to: int | None = None  # the size, if the strategies can draw larger inputs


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


def prove(statement: Statement, described: Mapping[str, Shape], budget: Budget, *, caps_all: bool) -> Outcome:
    """With `caps_all`, a proof for less than a `max_size` will do."""
    parts = [part for shape in described.values() for part in shapes.parts_of(shape)]
    if name := next((it.name for it in parts if isinstance(it, shapes.Unknown)), None):
        return Outcome(Exploration(refusal=Refusal(f"the strategy `{name}` cannot be turned into unknowns")))
    sized = [it for it in parts if isinstance(it, shapes.Sized)]
    if caps_all or not sized or any(it.max_size is None for it in sized):
        outcome = _deepened(statement, described, sized, budget, caps_all=caps_all)
    else:
        outcome = Outcome(_round(statement, described, budget, None, None, caps_all=False))
        outcome.found.is_for_all_sizes = False
    if not caps_all and any(it.max_size for it in sized) and isinstance(outcome.found.refusal, TooMuchWork):
        return _smaller(outcome, statement, described, sized, Budget(budget.steps / 4))
    return outcome


def _smaller(
    failed: Outcome,
    statement: Statement,
    described: Mapping[str, Shape],
    sized: list[shapes.Sized],
    budget: Budget,
) -> Outcome:
    """The sizes asked for are too large. Small ones may still refute, or show what to ask for."""
    smaller = _deepened(statement, described, sized, budget, caps_all=True)
    if not smaller.found.is_open and (smaller.found.counterexample is not None or smaller.up_to is None):
        return smaller
    if not smaller.found.refusal:
        failed.found.refusal = TooMuchWork(
            f"{failed.found.refusal}; it is proved only for a size of {smaller.up_to}"
        )
    return failed


def _sizes() -> Iterator[int]:
    size = 1
    while size <= by_profile(16, 32, 256):
        yield size
        size += max(1 << size.bit_length() >> 3, 1)  # by one up to 8, then by a quarter to an eighth


def _deepened(
    statement: Statement,
    described: Mapping[str, Shape],
    sized: list[shapes.Sized],
    budget: Budget,
    *,
    caps_all: bool,
) -> Outcome:
    outcome, costs = Outcome(), list[int]()
    total, caps = outcome.found, None
    for size in _sizes():
        if caps != (caps := [most_items(it, size, caps_all=caps_all) for it in sized]):
            if costs[2:] and costs[-1] * costs[-1] / costs[-2] > _ROOM_FOR_A_GUESS * budget.left:
                break
            before = budget.spent
            found = _round(statement, described, budget, outcome.up_to, size, caps_all=caps_all)
            if isinstance(found.refusal, TooMuchWork) and found.is_open and "concluded" in total.endings:
                break
            if found.refusal or found.counterexample is not None:
                return Outcome(found)
            total.paths += found.paths
            total.endings |= found.endings
            total.record.add(found.record)
            total.is_for_all_sizes = found.is_for_all_sizes and not sized
            costs.append(max(budget.spent - before, 1))
        if caps == [it.max_size for it in sized]:
            return Outcome(total)
        outcome.up_to = size
    return outcome


def _round(
    statement: Statement,
    described: Mapping[str, Shape],
    budget: Budget,
    done: int | None,
    size: int | None,
    *,
    caps_all: bool,
) -> Exploration:
    """The inputs of this size that have a collection longer than `done`."""

    def check(unknown: Unknowns) -> Any:
        def draw() -> dict[str, Any]:
            inputs = StrategyInputs(unknown, size, caps_all=caps_all)
            arguments = inputs.arguments(described)
            if done is not None:
                unknown.assume(unknown.any([it > max(done, least) for it, least in inputs.capped_lengths]))
            return arguments

        return statement(unknown, draw)

    return explore(check, budget)
