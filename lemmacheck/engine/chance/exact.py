"""Judges a promise exactly, from the walk of its function.

A walk that is cut short leaves some probability over. The verdict must then hold wherever that falls.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.engine.chance import outcomes
from lemmacheck.engine.chance.floats import FloatReader
from lemmacheck.engine.chance.means import histogram
from lemmacheck.engine.chance.other_chance import unseeded_chance_in
from lemmacheck.engine.chance.promises import Distribution, Draw, Indistinguishable, Mean, Promise, Trials
from lemmacheck.engine.chance.sampling import BrokenPromise
from lemmacheck.engine.chance.walk import OutcomeWalk
from lemmacheck.engine.chance.walked_rng import Uniform
from lemmacheck.engine.chance.wording import (
    MOST_BARS,
    MOST_ROWS,
    any_of,
    between,
    ratio_promised,
    shown,
    two_rates,
)
from lemmacheck.engine.exceptions import Refutation, Undecided
from lemmacheck.engine.state import CaseRecord, active

Shares = dict[Any, Fraction]
_ZERO = Fraction(0)
_STAGES = (5_000, 50_000, 500_000, 2_000_000)  # of steps
_LEFT_BY_A_LOOP, _NEGLIGIBLE = 1e-3, 1e-100


def judge_exactly(promise: Promise) -> dict[str, Any]:
    """Raises, or returns the findings of a pass."""
    reader = FloatReader()
    draws, read, is_kept = _plan(promise, reader)
    walks = [OutcomeWalk(partial(_one_outcome, draw, promise.batch, read), reader) for draw in draws]
    for steps in _STAGES:
        for walk in walks:
            walk.advance(steps)
        shares = [walk.shares() for walk in walks]
        rest = max(map(_rest, shares))
        is_hopeless = steps > _STAGES[0] and (1 - rest) * _STAGES[-1] / steps < 0.1  # at the pace so far
        is_last = rest < _NEGLIGIBLE or is_hopeless or steps == _STAGES[-1]
        # A walk that can end is finished even if the verdict is known, to give the whole fraction.
        is_in_a_loop = steps > _STAGES[0] and rest < _LEFT_BY_A_LOOP
        if (is_last or is_in_a_loop) and is_kept(*shares):
            return {
                "outcomes": sum(walk.paths for walk in walks),
                "unwalked": max(float(rest), _NEGLIGIBLE) if rest else 0,
                "rounded": reader.is_rounded,
                "is_vacuous": _is_vacuous(promise),
            }
        if is_last:
            break
    raise Undecided(
        f"rng has too many outcomes to walk: {sum(walk.paths for walk in walks):,} of them left "
        f"a probability of {max(float(rest), _NEGLIGIBLE):.2g} over, which could decide it; use `statistical`"
    )


def require_fixed_set_up(check: Callable[[], object]) -> None:
    """The walk covers only `rng`, so it has seen just one outcome of any chance that came before it."""
    with active.recording(CaseRecord()):  # what the check tallies counts once
        source = unseeded_chance_in(check)
    if source:
        raise Undecided(
            f"before it returns its promise, the check takes chance from {source}, so it cannot be walked "
            "exactly; draw that from rng, or give it a seed"
        )


def _is_vacuous(promise: Promise) -> bool:
    if isinstance(promise, Trials):
        return promise.bounds == (0, 1)
    if isinstance(promise, Mean):
        return promise.bounds == (-math.inf, math.inf)
    return isinstance(promise, Indistinguishable) and promise.delta == 1


def _plan(promise: Any, reader: FloatReader) -> tuple[list[Draw], Callable[[Any], Any], Callable[..., bool]]:
    """The functions to walk, how to read an outcome, and whether their distributions keep the promise."""
    if isinstance(promise, Trials):
        return [promise.fails], outcomes.as_event, partial(_rate_is_kept, promise, reader)
    if isinstance(promise, Mean):
        return [promise.draw], partial(_in_range, promise), partial(_mean_is_kept, promise, reader)
    if isinstance(promise, Distribution):
        return [promise.draw], outcomes.as_value, partial(_distribution_is_kept, promise, reader)
    return [promise.first, promise.second], outcomes.as_value, partial(_ratio_is_kept, promise, reader)


def _one_outcome(draw: Draw, batch: bool, read: Callable[[Any], Hashable], rng: Any) -> Hashable:
    outcome = outcomes.drawn(draw, rng, 1, batch)[0]
    if isinstance(outcome, Uniform):
        outcome.refuse()
    return read(outcome)


def _in_range(promise: Mean, outcome: Any) -> Any:
    value, (low, high) = outcomes.as_number(outcome), promise.range
    if value == value and abs(value) < math.inf:
        outcomes.require_moderate(value)
    is_inside = value == value and (low <= value <= high or float(low) <= float(value) <= float(high))
    if not is_inside or abs(value) == math.inf:
        outcomes.refute_out_of_range(value, low, high)
    return value


def _rest(shares: Shares) -> Fraction:
    return 1 - sum(shares.values(), _ZERO)


def _rate_is_kept(promise: Trials, reader: FloatReader, shares: Shares) -> bool:
    rate = shares.get(True, _ZERO)
    least, most = (reader.fraction(it) for it in promise.bounds)
    bounds = least or None, most if most < 1 else None
    return _is_between("rate", (rate, rate + _rest(shares)), bounds, reader, _ZERO, 1)


def _mean_is_kept(promise: Mean, reader: FloatReader, shares: Shares) -> bool:
    values = [(reader.fraction(value), share) for value, share in shares.items()]
    mean, rest = sum((value * share for value, share in values), _ZERO), _rest(shares)
    low, high, least, most = (
        reader.fraction(it) if abs(it) < math.inf else None for it in (*promise.range, *promise.bounds)
    )
    ends = [mean if not rest else None if end is None else mean + rest * end for end in (low, high)]
    scale = sum((abs(value) * share for value, share in values), _ZERO)
    largest = max((abs(value) for value, _ in values), default=_ZERO)
    picture = {}
    if values:
        picture["histogram"] = histogram(*np.array(values, float).T)
    is_kept = _is_between("mean", ends, (least, most), reader, scale, largest, **picture)
    if promise.deviation is None:
        return is_kept
    limit = reader.fraction(promise.deviation) ** 2
    return _variance_is_kept(values, rest, (low, high), limit, reader) and is_kept


def _variance_is_kept(
    values: list[tuple[Fraction, Fraction]], rest: Fraction, ends: Any, limit: Fraction, reader: FloatReader
) -> bool:
    """The variance is least if the rest falls on the mean of what was walked."""
    if not values:
        return False
    centre = sum((value * share for value, share in values), _ZERO) / (1 - rest)
    variance = sum(((value - centre) ** 2 * share for value, share in values), _ZERO)
    if reader.exceeds(variance, limit):
        reader.require_clear(variance, limit, weight=max((value - centre) ** 2 for value, _ in values))
        got = f"{'at least' if rest else 'exactly'} {reader.text(variance)}"
        raise Refutation(
            "its deviation is too large", f"a variance of at most {reader.text(limit)}", got, fault="chance"
        )
    if not rest or None in ends:
        return not rest
    return not reader.exceeds(variance + rest * max((end - centre) ** 2 for end in ends), limit)


def _is_between(
    of: str, ends: Any, bounds: Any, reader: FloatReader, scale: Fraction, weight: Any, **more: Any
) -> bool:
    """The true value lies between the ends. None stands for no end, or no bound."""
    (low, high), (least, most) = ends, bounds
    messages = {
        "rate": ("it happens too often" if least else "it fails too often", "it happens too rarely"),
        "mean": ("its mean is too high", "its mean is too low"),
    }[of]
    for message, seen, this, that, word in (
        (messages[0], low, low, most, "at least"),
        (messages[1], high, least, high, "at most"),
    ):
        if this is not None and that is not None and reader.exceeds(this, that, scale):
            reader.require_clear(this, that, scale, weight)
            raise BrokenPromise(
                message,
                f"a {of} of {between(*(None if it is None else reader.text(it) for it in bounds))}",
                f"{'exactly' if low == high else word} {reader.text(seen)}",
                of=of,
                seen=float(seen),
                promised=[None if it is None else float(it) for it in bounds],
                **more,
            )
    is_low_enough = most is None or (high is not None and not reader.exceeds(high, most, scale))
    return is_low_enough and (least is None or (low is not None and not reader.exceeds(least, low, scale)))


def _promised_shares(equals: Any, reader: FloatReader, seen: Shares) -> Shares:
    if isinstance(equals, Mapping):
        promised = {outcomes.as_value(it): reader.fraction(share) for it, share in equals.items()}
        reader.is_rounded = reader.is_rounded or bool(_rest(promised))
        return promised
    if not hasattr(equals, "pmf"):
        raise Undecided("a continuous distribution cannot be walked exactly; use `statistical`")
    reader.is_rounded = True
    return {it: reader.fraction(equals.pmf(float(outcomes.as_number(it)))) for it in seen}


def _distribution_is_kept(promise: Distribution, reader: FloatReader, shares: Shares) -> bool:
    promised, rest = _promised_shares(promise.equals, reader, shares), _rest(shares)
    for outcome in shares:
        if not promised.get(outcome):
            if not rest:
                outcomes.require_outcomes(draw=shares)
            outcomes.refute_impossible(outcome)
    # For each outcome, the probability nearest to its promise that the walk leaves possible.
    nearest = {
        it: min(max(share, shares.get(it, _ZERO)), shares.get(it, _ZERO) + rest)
        for it, share in promised.items()
    }
    pairs = {it: (max(nearest[it], share), min(nearest[it], share)) for it, share in promised.items()}
    wrong = sorted(
        (it for it in pairs if reader.exceeds(*pairs[it])), key=lambda it: pairs[it][1] - pairs[it][0]
    )
    if not wrong:
        return not rest
    if not any(reader.is_clear(*pairs[it]) for it in wrong):
        reader.require_clear(*pairs[wrong[0]])

    def row(outcome: Any) -> dict[str, Any]:
        seen, share = nearest[outcome], promised[outcome]
        word = "exactly" if not rest else "at least" if seen > share else "at most"
        exactly = [f"{word} {reader.text(seen)}", reader.text(share)]
        return {"outcome": shown(outcome), "seen": float(seen), "promised": float(share), "exactly": exactly}

    pictured = set(list(dict.fromkeys([*wrong, *promised]))[:MOST_BARS])
    raise BrokenPromise(
        "its outcomes do not follow the distribution",
        f"{shown(wrong[0])} with probability {reader.text(promised[wrong[0]])}",
        row(wrong[0])["exactly"][0],
        of="distribution",
        most_off=[row(it) for it in wrong[:MOST_ROWS]],
        bars=[row(it) for it in promised if it in pictured],
    )


def _ratio_is_kept(promise: Indistinguishable, reader: FloatReader, *sides: Shares) -> bool:
    """The worst event holds just the outcomes that are over e^ε times as likely."""
    if not any(map(_rest, sides)):
        outcomes.require_outcomes(first=sides[0], second=sides[1])
    ratio, delta = reader.fraction(math.exp(promise.epsilon)), reader.fraction(promise.delta)
    reader.is_rounded = reader.is_rounded or bool(promise.epsilon)
    is_kept = True
    for more, fewer in (sides, sides[::-1]):
        event = [it for it, share in more.items() if reader.exceeds(share, ratio * fewer.get(it, _ZERO))]
        rate, other = (sum((side.get(it, _ZERO) for it in event), _ZERO) for side in (more, fewer))
        if reader.exceeds(rate, limit := ratio * (other + _rest(fewer)) + delta):
            reader.require_clear(rate, limit, weight=1 + ratio)
            name = any_of([f"x = {shown(it)}" for it in event[:4]], len(event))
            first, second = (rate, other) if more is sides[0] else (other, rate)
            walked = ", as far as rng was walked" if any(map(_rest, sides)) else ""
            raise BrokenPromise(
                "an event tells the two apart",
                ratio_promised(promise.epsilon, promise.delta),
                two_rates(reader.text(first), reader.text(second)) + walked,
                of="event",
                event=name,
                rates=[float(first), float(second)],
            )
        is_kept = is_kept and not reader.exceeds(rate + _rest(more), ratio * other + delta, _ZERO)
    return is_kept
