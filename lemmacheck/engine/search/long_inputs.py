"""The second stage of a search: large inputs.

Random lists seldom have more than twenty items, and it may take hundreds to break a bound on regret. Nor are
several numbers often large at once, such as a rate and a number of rounds.
"""

from collections.abc import Callable
from random import Random

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.search.feedback.coverage import Trace
from lemmacheck.engine.search.inputs.generation import Style

_LENGTHS = (12, 16, 24, 40, 72, 140, 300, 600, 1200, 2400)
_TOPS = (0.7, 0.7, 0.7, 1)
_MISSES_ALLOWED = 3  # cases that the strategy keeps shorter than asked
_MOST_STEPS = 10_000_000
_SECONDS_FOR_A_CASE = 0.25
_STEPS_IN_THAT_TIME = 20_000  # far fewer than Python takes, so the time went into code that is not counted

# Runs a case of this style. It gives the case's length and trace, or None if there was nothing to enlarge.
Attempt = Callable[[Style], tuple[int, Trace] | None]


def try_long_inputs(attempt: Attempt, random: Random) -> int:
    """Gives the length past which inputs should not grow, since right code may take exponential time."""
    for share in _TOPS:
        attempt(Style(tops=share))
    longest = by_profile(quick=140, ci=600, deep=2400)
    for depth in (0, 1):
        longest = _lengthen(attempt, random, depth, longest)
    return longest


def _lengthen(attempt: Attempt, random: Random, depth: int, longest: int) -> int:
    """Each length with items at random, and with a few items over and over, which lets a drift add up."""
    misses = 0
    costs: list[tuple[int, int]] = []  # a length, and the most steps at it
    for length in _LENGTHS[depth :: 1 + depth]:
        if length > longest:
            break
        if _predicted_steps(costs, length) > _MOST_STEPS:
            return costs[-1][0]
        periods = (0, 1, 2, 1, 3) if length == 140 and not depth else (0, random.choice((1, 1, 2, 3)))
        most_steps = 1
        for period in periods:
            reached, trace = attempt(Style(length, depth, period)) or (0, Trace())
            misses = 0 if reached >= length else misses + 1
            if misses == _MISSES_ALLOWED - depth:
                return longest
            if trace.seconds > _SECONDS_FOR_A_CASE and trace.steps < _STEPS_IN_THAT_TIME and not misses:
                return length - 1
            most_steps = max(most_steps, trace.steps)
        costs.append((length, most_steps))
    return longest


def _predicted_steps(costs: list[tuple[int, int]], length: int) -> float:
    """If they grow exponentially, as they did between the last two lengths."""
    if len(costs) < 2:
        return 4 * costs[0][1] if costs else 0
    (short, few), (long, many) = costs[-2:]
    return float(many * max(many / few, 1) ** ((length - long) / (long - short)))
