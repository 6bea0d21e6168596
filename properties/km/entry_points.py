"""Spies on `lemmacheck.learn` and `lemmacheck.heavy_coefficients`, which record the parameters of a run.

The theorems' constants are generous, so a run with a wrong θ, or with too small a test, still gives a good
answer on nearly every target. Only its parameters show the mistake.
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
from lemmacheck.properties.generators.common_checks import require_follows_seed
from lemmacheck.theory import learning

public_learn = part(learning.learn, name="lemmacheck.learn")
public_search = part(learning.heavy_coefficients, name="lemmacheck.heavy_coefficients")
# The built-in code of the two public roles, as parts, for checks that ask more than the roles promise.
builtin_learner, builtin_search = part(km.fourier_learner), part(km.heavy_coefficients)


class SearchParameters(NamedTuple):
    theta: Fraction
    threshold: Fraction
    samples: int


class _StopRun(BaseException):
    """Ends a run, which could take hours, once the spy has seen what it needs."""


def search_parameters_of(run: Callable[[], object]) -> SearchParameters:
    """The θ, threshold and m with which a run of KM begins its bucket search."""
    from unittest.mock import patch

    with (
        patch.object(km, "found_sets", wraps=km.found_sets) as found_sets,
        patch.object(km, "search", side_effect=_StopRun) as search,
        suppress(_StopRun),
    ):
        run()
    require(found_sets.called and search.called, "it answers without a bucket search")
    (estimates, theta), (_, _, threshold) = found_sets.call_args.args, search.call_args.args
    return SearchParameters(theta, threshold, estimates.samples.count)


def first_queries(run: Callable[[Function, np.random.Generator], object], rng: np.random.Generator) -> bytes:
    """The first points that a run asks about, which show its random choices."""
    asked = []

    def f(points: Points) -> Bits:
        asked.append(points[:64].tobytes())
        raise _StopRun

    with suppress(_StopRun):
        run(f, rng)
    return b"".join(asked)


def require_queries_follow_the_seed(*runs: Callable[[Function, Any], object]) -> None:
    for run in runs:
        require_follows_seed(partial(first_queries, run))


class HypothesisTest(NamedTuple):
    tested: Function
    samples: int
    rate: float
    on_every_column: bool
    passed: bool


@contextmanager
def spy_on_hypothesis_tests(vetoed: int) -> Iterator[list[HypothesisTest]]:
    """Records the adaptive learner's tests. The first `vetoed` are made to fail, so that it retries."""
    from unittest.mock import patch

    tests, passes = list[HypothesisTest](), adaptive.passes

    def watched(junta: Junta, tested: Function, samples: int, rate: float) -> bool:
        complete = junta.complete
        passed = passes(junta, tested, samples, rate) and len(tests) >= vetoed
        tests.append(HypothesisTest(tested, samples, rate, complete, passed))
        return passed

    with patch.object(adaptive, "passes", watched):
        yield tests


@dataclass
class SearchSteps:
    """What the adaptive search for heavy coefficients did in each of its three steps."""

    junta_tests: list[int] = field(default_factory=list)  # the points of each
    reading_hashes: list[int] = field(default_factory=list)  # the bins of each
    reading_level: float = 0  # the highest size of bin that any of them leaves unread
    estimating_hashes: list[int] = field(default_factory=list)
    candidates: int = 0


@contextmanager
def spy_on_search(vetoed: int = 0) -> Iterator[SearchSteps]:
    """Records the steps of the adaptive search for heavy coefficients.

    The first `vetoed` tests of the junta are made to fail, and the first two estimates are made wrong.
    """
    from unittest.mock import patch

    steps = SearchSteps()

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
