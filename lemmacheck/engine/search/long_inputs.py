"""The second stage of a search: large inputs.

Random lists seldom have more than twenty items, and it may take hundreds to break a bound on regret. Nor are
several numbers often large at once, such as a rate and a number of rounds.
"""

from random import Random

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.cases.drawn import DrawnCase
from lemmacheck.engine.search.feedback.coverage import CaseCoverage
from lemmacheck.engine.search.fuzzer import Fuzzer
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.seeds import derive_seed

_LENGTHS = (12, 16, 24, 40, 72, 140, 300, 600, 1200, 2400)
_SHARES_AT_MAXIMUM = (0.7, 0.7, 0.7, 1)
_MISSES_ALLOWED = 3  # cases that the strategy keeps shorter than asked
_MOST_STEPS = 10_000_000
_SECONDS_FOR_A_CASE = 0.25
_STEPS_IN_THAT_TIME = 20_000  # far fewer than Python takes, so the time went into code that is not counted
_STEPS_FOR_AN_ITEM = 10  # more show that the code works on each item


def try_long_inputs(fuzzer: Fuzzer) -> None:
    """Also sets the length past which inputs must not grow, since right code may take exponential time."""
    fuzzer.coverage.lift_step_limit()
    random, longest_drawn = Random(derive_seed(fuzzer.seed, "long")), fuzzer.longest
    for share in _SHARES_AT_MAXIMUM:
        _try_style(fuzzer, random, Style(at_maximum=share))
    longest = by_profile(quick=140, ci=600, deep=2400)
    if longest_drawn:
        for depth in (0, 1):
            longest = _lengthen(fuzzer, random, depth, longest)
    fuzzer.length_allowed = max(longest, longest_drawn)


def _try_style(fuzzer: Fuzzer, random: Random, style: Style) -> tuple[int, CaseCoverage]:
    """Gives the case's length and what it reached. A case that has nothing to enlarge does not run."""
    chooser = RandomChooser(Random(seed := random.getrandbits(48)), style)
    case = DrawnCase(fuzzer.strategies, None, chooser)
    is_large = chooser.maxima_taken if style.at_maximum else case.drawing.longest
    if not (is_large or fuzzer.check_draws) or not fuzzer.run(case, "long", seed):
        return 0, CaseCoverage()
    length, reached = case.drawing.longest, fuzzer.coverage.last
    fuzzer.works_on_each_item |= length > 100 and reached.steps > _STEPS_FOR_AN_ITEM * length
    return length, reached


def _lengthen(fuzzer: Fuzzer, random: Random, depth: int, longest: int) -> int:
    """Lengthen the collections at this depth, up to `longest`. Gives the length that the code can take.

    Each length is tried with random items, and with a few items over and over, which lets a drift add up.
    """
    misses = 0
    costs: list[tuple[int, int]] = []  # a length, and the most steps at it
    for length in _LENGTHS[depth :: 1 + depth]:
        if length > longest:
            break
        if _predict_steps(costs, length) > _MOST_STEPS:
            return costs[-1][0]
        periods = (0, 1, 2, 1, 3) if length == 140 and not depth else (0, random.choice((1, 1, 2, 3)))
        most_steps = 1
        for period in periods:
            length_drawn, reached = _try_style(fuzzer, random, Style(length, depth, period))
            misses = 0 if length_drawn >= length else misses + 1
            if misses == _MISSES_ALLOWED - depth:
                return longest
            if reached.seconds > _SECONDS_FOR_A_CASE and reached.steps < _STEPS_IN_THAT_TIME and not misses:
                return length - 1
            most_steps = max(most_steps, reached.steps)
        costs.append((length, most_steps))
    return longest


def _predict_steps(costs: list[tuple[int, int]], length: int) -> float:
    """If they grow exponentially, as they did between the last two lengths."""
    if len(costs) < 2:
        return 4 * costs[0][1] if costs else 0
    (short, few), (long, many) = costs[-2:]
    return float(many * max(many / few, 1) ** ((length - long) / (long - short)))
