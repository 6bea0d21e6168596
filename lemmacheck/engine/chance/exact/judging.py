"""Judges a promise exactly: it walks the promise's functions in stages, until the verdict is known."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from lemmacheck.engine.chance import outcomes
from lemmacheck.engine.chance.exact import conditions
from lemmacheck.engine.chance.exact.floats import FloatReader
from lemmacheck.engine.chance.exact.walk import OutcomeWalk
from lemmacheck.engine.chance.exact.walked_rng import Uniform
from lemmacheck.engine.chance.promises import Distribution, Draw, Indistinguishable, Mean, Promise, Trials
from lemmacheck.engine.exceptions import Undecided

_STAGES = (5_000, 50_000, 500_000, 2_000_000)  # of steps
_LEFT_BY_A_LOOP, _NEGLIGIBLE = 1e-3, 1e-100  # probabilities that are not yet walked


def judge_exactly(promise: Promise) -> dict[str, Any]:
    """Raises, or returns the findings of a pass."""
    reader = FloatReader()
    draws, read, is_kept = _plan(promise)
    walks = [OutcomeWalk(partial(_one_outcome, draw, promise.batch, read), reader) for draw in draws]
    for steps in _STAGES:
        for walk in walks:
            walk.advance(steps)
        shares = [walk.shares() for walk in walks]
        rest = max(map(conditions.unwalked, shares))
        paths, rest_shown = sum(walk.paths for walk in walks), max(float(rest), _NEGLIGIBLE) if rest else 0
        is_hopeless = steps > _STAGES[0] and (1 - rest) * _STAGES[-1] / steps < 0.1  # at the pace so far
        is_last = rest < _NEGLIGIBLE or is_hopeless or steps == _STAGES[-1]
        # A walk that can end is finished even if the verdict is known, to give the whole fraction.
        is_in_a_loop = steps > _STAGES[0] and rest < _LEFT_BY_A_LOOP
        if (is_last or is_in_a_loop) and is_kept(promise, reader, *shares):
            return {
                "outcomes": paths,
                "unwalked": rest_shown,
                "rounded": reader.is_rounded,
                "is_vacuous": _is_vacuous(promise),
            }
        if is_last:
            break
    raise Undecided(
        f"rng has too many outcomes to walk: {paths:,} of them left "
        f"a probability of {rest_shown:.2g} over, which could decide it; use `statistical`"
    )


def _plan(promise: Any) -> tuple[list[Draw], Callable[[Any], Hashable], Callable[..., bool]]:
    """The functions to walk, how to read an outcome, and whether their distributions keep the promise."""
    if isinstance(promise, Trials):
        return [promise.fails], outcomes.as_event, conditions.is_rate_kept
    if isinstance(promise, Mean):
        return [promise.draw], partial(_as_number_in_range, promise), conditions.is_mean_kept
    if isinstance(promise, Distribution):
        return [promise.draw], outcomes.as_value, conditions.is_distribution_kept
    return [promise.first, promise.second], outcomes.as_value, conditions.is_closeness_kept


def _one_outcome(draw: Draw, batch: bool, read: Callable[[Any], Hashable], rng: Any) -> Hashable:
    outcome = outcomes.draw_outcomes(draw, rng, 1, batch)[0]
    if isinstance(outcome, Uniform):
        outcome.refuse()
    return read(outcome)


def _as_number_in_range(promise: Mean, outcome: Any) -> Any:
    outcomes.require_in_range(value := outcomes.as_number(outcome), promise)
    return value


def _is_vacuous(promise: Promise) -> bool:
    """Whether any code keeps it."""
    if isinstance(promise, Trials):
        return promise.bounds == (0, 1)
    if isinstance(promise, Mean):
        return promise.bounds == (-math.inf, math.inf)
    return isinstance(promise, Indistinguishable) and promise.delta == 1
