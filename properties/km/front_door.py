"""The public ways to learn and to find heavy coefficients, watched from the inside.

The theorems' constants are generous, so a run with a wrong θ, or with too small a test, still gives a good
answer on nearly every target. These watchers show the parameters that a run really uses.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmacheck import part, require
from lemmacheck.impl import adaptive, km
from lemmacheck.impl.adaptive.bins import Bins
from lemmacheck.impl.adaptive.queries import Junta
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.fourier import Spectrum
from lemmacheck.properties.generators.conduct import (
    require_seed_matters,
)
from lemmacheck.theory import learning

public_learn = part(learning.learn, name="lemmacheck.learn")
public_search = part(learning.heavy_coefficients, name="lemmacheck.heavy_coefficients")
# What fills the two public roles unless `--impl` does. It owes more than the roles promise.
builtin_learner, builtin_search = part(km.fourier_learner), part(km.heavy_coefficients)


class Search(NamedTuple):
    theta: Fraction
    threshold: Fraction
    samples: int


class _Reached(BaseException):
    """Ends a run, which could take hours, once it has shown enough."""


def search_begun_by(run: Callable[[], object]) -> Search:
    """The θ, threshold and m with which a run of KM begins its bucket search."""
    from unittest.mock import patch

    with (
        patch.object(km, "found_sets", wraps=km.found_sets) as found_sets,
        patch.object(km, "search", side_effect=_Reached) as search,
        suppress(_Reached),
    ):
        run()
    require(found_sets.called and search.called, "it answers without a bucket search")
    (estimates, theta), (_, _, threshold) = found_sets.call_args.args, search.call_args.args
    return Search(theta, threshold, estimates.samples.count)


def first_queries(run: Callable[[Function, np.random.Generator], object], rng: np.random.Generator) -> bytes:
    """The first points that a run asks about, which show its random choices."""
    asked = []

    def f(points: Points) -> Bits:
        asked.append(points[:64].tobytes())
        raise _Reached

    with suppress(_Reached):
        run(f, rng)
    return b"".join(asked)


def require_queries_follow_the_seed(*runs: Callable[[Function, Any], object]) -> None:
    for run in runs:
        require_seed_matters(partial(first_queries, run))


class Test(NamedTuple):
    tested: Function
    samples: int
    rate: float
    on_every_column: bool
    passed: bool


@contextmanager
def tests_of_hypotheses(vetoed: int) -> Iterator[list[Test]]:
    """The tests that the adaptive learner runs. The first few fail whatever they find, so it tries again."""
    from unittest.mock import patch

    tests, passes = list[Test](), adaptive.passes

    def watched(junta: Junta, tested: Function, samples: int, rate: float) -> bool:
        complete = junta.complete
        passed = passes(junta, tested, samples, rate) and len(tests) >= vetoed
        tests.append(Test(tested, samples, rate, complete, passed))
        return passed

    with patch.object(adaptive, "passes", watched):
        yield tests


@dataclass
class Steps:
    """What the adaptive search for heavy coefficients did in each of its three steps."""

    junta_tests: list[int] = field(default_factory=list)  # the points of each
    reading_hashes: list[int] = field(default_factory=list)  # the bins of each
    reading_level: float = 0  # the highest size of bin that any of them leaves unread
    estimating_hashes: list[int] = field(default_factory=list)
    candidates: int = 0


@contextmanager
def steps_of_a_search(vetoed: int = 0) -> Iterator[Steps]:
    """The first few tests of the junta fail whatever they find, and the first two estimates are far off."""
    from unittest.mock import patch

    steps = Steps()

    class WatchedJunta(Junta):
        def agrees(self, count: int) -> bool:
            steps.junta_tests.append(count)
            return super().agrees(count) and len(steps.junta_tests) > vetoed

    class WatchedBins(Bins):
        def add_flips(self) -> None:
            steps.reading_hashes.append(self.size)
            super().add_flips()

        def heaviest(self, most: int, above: float = 0) -> NDArray[np.intp]:
            steps.reading_level = max(steps.reading_level, above)
            return super().heaviest(most, above)

        def estimate(self, sets: Points) -> Spectrum:
            steps.estimating_hashes.append(self.size)
            steps.candidates = len(sets)
            return super().estimate(sets) if len(steps.estimating_hashes) > 2 else np.zeros(len(sets))

    with patch.multiple(adaptive, Junta=WatchedJunta, Bins=WatchedBins):
        yield steps
