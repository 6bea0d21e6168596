"""Promises, their power and their failures in plain words. The command imports this, so it needs no numpy."""

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, TypeAlias

# report.schema.json describes the fields of both.
Power: TypeAlias = Mapping[str, Any]  # what the test of one side of a promise would have caught
Effect: TypeAlias = Mapping[str, Any]  # how a promise was broken

MOST_ROWS, MOST_BARS = 4, 24  # outcomes in the text of a refuted distribution, and in its picture
_WEAK = 0.9  # of the way from the promise to the worst that code can do


# Numbers.


def format_apart(this: float, that: float, least_digits: int = 3) -> tuple[str, str]:
    """Both numbers, with enough digits to show their difference."""
    digits = _digits_apart(this, that, least_digits)
    return _format(this, digits), _format(that, digits)


def _digits_apart(this: float, that: float, least: int) -> int:
    for digits in range(least, 17):
        if all(abs(float(f"{it:.{digits}g}") - it) <= abs(this - that) / 10 for it in (this, that)):
            return digits
    return least if this == that else 17


def _format(value: float, digits: int) -> str:
    return repr(float(f"{value:.{digits}g}")).removesuffix(".0")


def _format_caught(power: Power) -> tuple[str, str]:
    """The value caught and the value promised. The first is rounded away from the second, to stay true."""
    catches, promised = power["catches"], power["promised"]
    gap = catches - promised
    rounding = ROUND_CEILING if gap > 0 else ROUND_FLOOR
    nudged = repr(float(catches - 1e-6 * gap))  # so that 0.5 + 0.05 is 0.55, whatever its last bit
    for digits in range(_digits_apart(catches, promised, 2), 18):
        rounded = float(Context(digits, rounding).create_decimal(nudged))
        if abs(rounded - catches) <= abs(gap) / 10:
            break
    # A short promise, such as 499.5, is shown as it was written.
    is_short = float(f"{promised:.6g}") == promised
    return _format(rounded, digits), _format(promised, 6) if is_short else format_apart(catches, promised, 2)[
        1
    ]


# What was promised, and what came.


def describe_outcome(outcome: object) -> str:
    text = repr(outcome)
    if isinstance(outcome, frozenset):
        text = "{" + ", ".join(sorted(map(repr, outcome))) + "}"
    return text if len(text) <= 60 else f"{text[:59]}…"


def describe_bounds(least: Any, most: Any) -> str:
    """None is no bound."""
    low, high = (_format(it, 6) if isinstance(it, float) else str(it) for it in (least, most))
    if least is None:
        return f"at most {high}"
    if most is None:
        return f"at least {low}"
    return low if least == most else f"{low} to {high}"


def describe_union(first_events: Sequence[str], total: int) -> str:
    more = f", or one of {total - len(first_events):,} more" if total > len(first_events) else ""
    return ", or ".join(first_events) + more


def describe_two_rates(first: str, second: str) -> str:
    return f"a rate of {first} under the first, and {second} under the second"


def describe_closeness(epsilon: Any, delta: Any) -> str:
    if not epsilon:
        return f"rates at most {float(delta):.6g} apart" if delta else "equal rates"
    plus = f", plus {float(delta):.6g}" if delta else ""
    return f"neither rate above e^{float(epsilon):.6g} ≈ {math.exp(epsilon):.3g} times the other{plus}"


def describe_effect(effect: Effect) -> list[tuple[str, str]]:
    """Labelled lines for a counterexample."""
    lines = []
    if "interval" in effect:
        lines.append(("interval", _describe_interval(f"the true {effect['of']}", effect["interval"])))
    if rows := effect.get("most_off"):
        lines.append(("most off", "\n".join(map(_describe_row, rows))))
    if "event" in effect:
        lines.append(("event", effect["event"]))
    if intervals := effect.get("intervals"):
        subjects = ("under the first, its true rate", "under the second, its true rate")
        lines.append(("interval", "\n".join(map(_describe_interval, subjects, intervals))))
    return lines


def _describe_interval(subject: str, interval: Sequence[float]) -> str:
    low, high = format_apart(interval[0], interval[1], 4 if abs(interval[0]) >= 10 else 3)
    return f"{subject} is from {low} to {high}"


def _describe_row(row: Mapping[str, Any]) -> str:
    seen, promised = row.get("exactly") or format_apart(row["seen"], row["promised"])
    return f"{row['outcome']}: {seen}, promised {promised}"


# What a pass would have caught. Reports of release 0.1 have no `of`, `side` or `bluntness`.


def describe_power(power: Power) -> str:
    of, side = power.get("of", "rate"), power.get("side", "above")
    if "catches" not in power:
        fault = f"{of} {side} {power['promised']:.6g}" if of in ("rate", "mean") else "difference"
        return f"no {fault} would be caught"
    catches, promised = _format_caught(power)
    if of == "outcome":
        return f"an error of {catches} in the probability of any outcome would be caught"
    if of == "cdf":
        return f"an error of {catches} in the probability of being under any value would be caught"
    if of == "event":
        return f"a rate {catches} beyond the promise, of any event tried, would be caught"
    beyond = "less" if side == "below" else "more"
    return f"a {of} of {catches} or {beyond} would be caught{_note_on_spread(power)}; promised {promised}"


def _note_on_spread(power: Power) -> str:
    if "deviations" in power:
        return " if the deviation is {}, but it was seen to be {}".format(*format_apart(*power["deviations"]))
    if "at_spread_seen" in power:
        return f" (about {format_apart(power['at_spread_seen'], power['promised'], 2)[0]} at the spread seen)"
    return ""


def describe_power_briefly(power: Power) -> str:
    if "catches" not in power:
        return f"weak: catches nothing {power.get('side', '')}".rstrip()
    if "deviations" in power:
        return "weak: deviation {1}, assumed {0}".format(*format_apart(*power["deviations"]))
    catches, promised = _format_caught(power)
    is_weak = power.get("bluntness", power["catches"]) >= _WEAK
    if power.get("of", "rate") not in ("rate", "mean"):
        return f"weak: catches only a gap of {catches}" if is_weak else f"catches a gap of {catches}"
    return f"weak: catches only {catches}" if is_weak else f"catches {catches}, promised {promised}"
