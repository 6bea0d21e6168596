"""Checks that a run of the adaptive method has the parameters that docs/sources/adaptive.md derives.

With a test or a hash that is somewhat too small, the method would still fail too seldom for any trials to
show it.
"""

import math
from fractions import Fraction

import numpy as np

from lemmacheck import count, expect, require
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.generators import targets
from lemmacheck.properties.km.cases import MAJORITY
from lemmacheck.properties.km.entry_points import (
    public_learn,
    public_search,
    spy_on_hypothesis_tests,
    spy_on_search,
)
from lemmacheck.properties.km.query_learners import CountingOracle
from lemmacheck.spec.km import adaptive as spec


def require_rarely_passed(error: Fraction, samples: int, rate: float, share: Fraction) -> None:
    """A hypothesis with this error passes a test of so many points with probability at most `share`."""
    chance = spec.chance_of_passing(error, samples, math.floor(rate * samples))
    require(
        chance <= share,
        f"an error of {float(error):.3g} passes its test of {samples:,} points too often",
        expected=f"at most {float(share):.3g}",
        got=float(chance),
    )


def require_union_bound(f: Function, inputs: int, epsilon: float, delta: float, vetoed: int) -> None:
    """Each attempt's test keeps to its share of δ, and the hypothesis is the one that passed."""
    with spy_on_hypothesis_tests(vetoed) as tests:
        learned = public_learn(f, inputs, epsilon=epsilon, delta=delta)
    expect("verdicts", got=[test.passed for test in tests], expected=[False] * (len(tests) - 1) + [True])
    expect("report of the last test", got=learned.samples, expected=tests[-1].samples)
    for attempt, test in enumerate(tests, 1):
        error = Fraction(epsilon)
        if isinstance(test.tested, Expansion):
            if test.passed:
                expect("hypothesis", got=learned.hypothesis.coefficients, expected=test.tested.coefficients)
        elif test.on_every_column:
            continue  # the table is the target
        elif test.passed:
            # A table stood in for its terms, whose sign may differ from it by the weight left out.
            values = np.array(list(learned.hypothesis.coefficients.values()))
            error -= 1 - Fraction(values @ values)
        require_rarely_passed(error, test.samples, test.rate, spec.share_of_attempt(Fraction(delta), attempt))


def require_step_1(theta: float, delta: float) -> None:
    """The tests of the junta share a third of δ."""
    seen: set[bytes] = set()

    def constant(points: Points) -> Bits:
        seen.update(map(bytes, points))
        return np.zeros(len(points), np.uint8)

    with spy_on_search(vetoed=3) as steps:
        public_search(constant, 64, theta, delta=delta)
    count("tests of the junta", len(steps.junta_tests), exactly=4)
    require(len(seen) >= sum(steps.junta_tests), "it tests on too few distinct points", got=len(seen))
    for attempt, samples in enumerate(steps.junta_tests, 1):
        share = spec.share_of_attempt(spec.share_of_step(Fraction(delta)), attempt)
        require_rarely_passed(spec.junta_error(Fraction(theta)), samples, 0, share)


def require_steps_2_and_3(theta: float, delta: float) -> None:
    """The hashes are as large and as many as the union bounds over the sets need, and hardly more."""
    n, exact = 40, (Fraction(theta), Fraction(delta))
    target = targets.table_target(n, MAJORITY, parity=[*range(3, n)])
    counted = CountingOracle(targets.build(target))
    with spy_on_search() as steps:
        found = public_search(counted, n, theta, delta=delta)

    hashes, bins = len(steps.reading_hashes), min(steps.reading_hashes, default=1)
    enough = spec.hashes_find_all(hashes, bins, n, *exact)
    require(enough, "it reads too few hashes, or too small ones", got=f"{hashes} of {bins} bins")
    spare = spec.hashes_find_all(hashes - 1, bins, n, *exact)
    spare |= spec.hashes_find_all(hashes, bins // 2, n, *exact)
    require(not spare, "it reads more than it needs", got=f"{hashes} of {bins} bins")
    level = float(spec.reading_level(Fraction(theta)))
    require(steps.reading_level <= level, "it leaves bins unread", expected=level, got=steps.reading_level)
    reading = hashes * bins * (n + 1 - round(math.log2(bins)))

    hashes, bins = len(steps.estimating_hashes), min(steps.estimating_hashes, default=1)
    enough = spec.medians_are_close(hashes, bins, steps.candidates, *exact)
    require(enough, "it estimates from too few hashes, or too small ones", got=f"{hashes} of {bins} bins")
    spare = spec.medians_are_close(hashes - 3, bins, steps.candidates, *exact)
    spare |= spec.medians_are_close(hashes, bins // 2, steps.candidates, *exact)
    require(not spare, "it estimates from more than it needs", got=f"{hashes} of {bins} bins")

    expect("sets, though two estimates were off", got=set(found), expected=set(targets.coefficients(target)))
    hashed = reading + hashes * bins
    require(counted.queries >= hashed, "its hashes ask too few points", got=counted.queries)
    count("queries", counted.queries, at_most=hashed + 5000)
