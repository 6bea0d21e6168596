"""Whether the probabilities that a walk has found keep a promise.

A walk that is cut short leaves some probability unwalked, which may belong to any outcome. So each function
here has three answers. It raises if the promise is broken wherever that probability falls, returns True if it
is kept wherever that falls, and otherwise returns False.
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lemmacheck.engine.chance import outcomes, refutations, wording
from lemmacheck.engine.chance.exact.floats import FloatReader
from lemmacheck.engine.chance.promises import Distribution, Indistinguishable, Mean, Trials
from lemmacheck.engine.chance.refutations import BrokenPromise
from lemmacheck.engine.chance.wording import MOST_BARS, MOST_ROWS, describe_outcome
from lemmacheck.engine.exceptions import Undecided

Shares: TypeAlias = dict[Any, Fraction]  # the probability of each outcome, as far as it is walked
_ZERO = Fraction(0)


class _Range(NamedTuple):
    """None stands for no end."""

    low: Fraction | None
    high: Fraction | None


def unwalked(shares: Shares) -> Fraction:
    return 1 - _sum(shares.values())


def _sum(fractions: Iterable[Fraction]) -> Fraction:
    return sum(fractions, _ZERO)


# A rate or a mean.


def is_rate_kept(promise: Trials, reader: FloatReader, shares: Shares) -> bool:
    rate = shares.get(True, _ZERO)
    least, most = map(reader.fraction, promise.bounds)
    promised = _Range(least or None, most if most < 1 else None)
    return _is_within("rate", _Range(rate, rate + unwalked(shares)), promised, reader)


def is_mean_kept(promise: Mean, reader: FloatReader, shares: Shares) -> bool:
    values = [(reader.fraction(value), share) for value, share in shares.items()]
    mean, rest = _sum(value * share for value, share in values), unwalked(shares)
    ends, promised = (
        _Range(*(reader.fraction(it) if abs(it) < math.inf else None for it in pair))
        for pair in (promise.range, promise.bounds)
    )
    possible = _Range(mean, mean)
    if rest:
        possible = _Range(*(None if end is None else mean + rest * end for end in ends))
    scale = _sum(abs(value) * share for value, share in values)
    largest = max((abs(value) for value, _ in values), default=_ZERO)
    picture = {"histogram": refutations.histogram(*np.array(values, float).T)} if values else {}
    is_kept = _is_within("mean", possible, promised, reader, scale, largest, **picture)
    if promise.deviation is None:
        return is_kept
    return _is_variance_kept(values, rest, ends, reader.fraction(promise.deviation) ** 2, reader) and is_kept


def _is_variance_kept(
    values: list[tuple[Fraction, Fraction]],
    rest: Fraction,
    ends: _Range,
    limit: Fraction,
    reader: FloatReader,
) -> bool:
    """The variance is least if the rest falls on the mean of what was walked, and most if on an end."""
    if not values:
        return False
    centre = _sum(value * share for value, share in values) / (1 - rest)
    variance = _sum((value - centre) ** 2 * share for value, share in values)
    if reader.exceeds(variance, limit):
        reader.require_clear(variance, limit, weight=max((value - centre) ** 2 for value, _ in values))
        got = f"{'at least' if rest else 'exactly'} {reader.text(variance)}"
        refutations.refute_deviation(f"a variance of at most {reader.text(limit)}", got)
    if not rest or ends.low is None or ends.high is None:
        return not rest
    farthest = max(abs(ends.low - centre), abs(ends.high - centre))
    return not reader.exceeds(variance + rest * farthest**2, limit)


def _is_within(
    of: str,
    possible: _Range,
    promised: _Range,
    reader: FloatReader,
    scale: Fraction = _ZERO,
    weight: Fraction | int = 1,
    **picture: Any,
) -> bool:
    """`scale` and `weight` say how far rounding may have moved the value: see `FloatReader.is_clear`."""
    for is_too_high, seen, bound in (
        (True, possible.low, promised.high),
        (False, possible.high, promised.low),
    ):
        if seen is None or bound is None:
            continue
        larger, smaller = (seen, bound) if is_too_high else (bound, seen)
        if reader.exceeds(larger, smaller, scale):
            reader.require_clear(larger, smaller, scale, weight)
            bounds = wording.describe_bounds(*(None if it is None else reader.text(it) for it in promised))
            how = "exactly" if possible.low == possible.high else "at least" if is_too_high else "at most"
            raise BrokenPromise(
                refutations.out_of_bounds(of, is_too_high, has_lower_bound=promised.low is not None),
                f"a {of} of {bounds}",
                f"{how} {reader.text(seen)}",
                of=of,
                seen=float(seen),
                promised=[None if it is None else float(it) for it in promised],
                **picture,
            )
    is_low_enough = promised.high is None or (
        possible.high is not None and not reader.exceeds(possible.high, promised.high, scale)
    )
    is_high_enough = promised.low is None or (
        possible.low is not None and not reader.exceeds(promised.low, possible.low, scale)
    )
    return is_low_enough and is_high_enough


# A distribution.


def is_distribution_kept(promise: Distribution, reader: FloatReader, shares: Shares) -> bool:
    promised, rest = _promised_shares(promise.equals, reader, shares), unwalked(shares)
    for outcome in shares:
        if not promised.get(outcome):
            if not rest:
                outcomes.require_a_return(draw=shares)
            refutations.refute_impossible(outcome)
    nearest = {}  # for each outcome, the probability nearest to its promise that the walk leaves possible
    errors = {}  # the larger and the smaller of those two, where they differ
    for outcome, share in promised.items():
        walked = shares.get(outcome, _ZERO)
        nearest[outcome] = min(max(share, walked), walked + rest)
        larger, smaller = max(nearest[outcome], share), min(nearest[outcome], share)
        if reader.exceeds(larger, smaller):
            errors[outcome] = larger, smaller
    if not errors:
        return not rest
    wrong = sorted(errors, key=lambda it: abs(nearest[it] - promised[it]), reverse=True)
    if not any(reader.is_clear(*error) for error in errors.values()):
        reader.require_clear(*errors[wrong[0]])

    def row(outcome: Any) -> dict[str, Any]:
        seen, share = nearest[outcome], promised[outcome]
        how = "exactly" if not rest else "at least" if seen > share else "at most"
        exactly = [f"{how} {reader.text(seen)}", reader.text(share)]
        name = describe_outcome(outcome)
        return {"outcome": name, "seen": float(seen), "promised": float(share), "exactly": exactly}

    pictured = set(list(dict.fromkeys([*wrong, *promised]))[:MOST_BARS])
    raise BrokenPromise(
        refutations.WRONG_DISTRIBUTION,
        f"{describe_outcome(wrong[0])} with probability {reader.text(promised[wrong[0]])}",
        row(wrong[0])["exactly"][0],
        of="distribution",
        most_off=[row(it) for it in wrong[:MOST_ROWS]],
        bars=[row(it) for it in promised if it in pictured],
    )


def _promised_shares(equals: Any, reader: FloatReader, seen: Shares) -> Shares:
    if isinstance(equals, Mapping):
        promised = {outcomes.as_value(it): reader.fraction(share) for it, share in equals.items()}
        reader.is_rounded = reader.is_rounded or _sum(promised.values()) != 1
        return promised
    if not hasattr(equals, "pmf"):
        raise Undecided("a continuous distribution cannot be walked exactly; use `statistical`")
    reader.is_rounded = True
    return {it: reader.fraction(equals.pmf(float(outcomes.as_number(it)))) for it in seen}


# Two distributions.


def is_closeness_kept(promise: Indistinguishable, reader: FloatReader, first: Shares, second: Shares) -> bool:
    """The worst event holds just the outcomes that are over e^ε times as likely."""
    is_whole = not unwalked(first) and not unwalked(second)
    if is_whole:
        outcomes.require_a_return(first=first, second=second)
    ratio, delta = reader.fraction(math.exp(promise.epsilon)), reader.fraction(promise.delta)
    reader.is_rounded = reader.is_rounded or bool(promise.epsilon)
    is_kept = True
    for more, fewer in ((first, second), (second, first)):
        event = [it for it, share in more.items() if reader.exceeds(share, ratio * fewer.get(it, _ZERO))]
        rate, other = (_sum(side.get(it, _ZERO) for it in event) for side in (more, fewer))
        if reader.exceeds(rate, limit := ratio * (other + unwalked(fewer)) + delta):
            reader.require_clear(rate, limit, weight=1 + ratio)
            rates = (rate, other) if more is first else (other, rate)
            got = wording.describe_two_rates(*map(reader.text, rates))
            raise BrokenPromise(
                refutations.DISTINGUISHED,
                wording.describe_closeness(promise.epsilon, promise.delta),
                got if is_whole else f"{got}, as far as rng was walked",
                of="event",
                event=wording.describe_union([f"x = {describe_outcome(it)}" for it in event[:4]], len(event)),
                rates=list(map(float, rates)),
            )
        is_kept = is_kept and not reader.exceeds(rate + unwalked(more), ratio * other + delta)
    return is_kept
