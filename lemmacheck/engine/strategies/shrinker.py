"""Hypothesis's own shrinker, on a failure that the search found."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.errors import Flaky

from lemmacheck.engine.strategies.internals import (
    ConjectureData,
    ConjectureRunner,
    InterestingOrigin,
    RunIsComplete,
    Status,
    StopTest,
)

_ANY_FAILURE = InterestingOrigin.from_exception(AssertionError())


def shrink_choices(choices: Sequence[Any], fails: Callable[[ConjectureData], bool]) -> bool:
    """Calls `fails` on smaller and smaller cases. False if it could not finish.

    Hypothesis takes only some thousand choices, and stops if the same choices lead to other draws.
    """

    def test(data: ConjectureData) -> None:
        has_failed = fails(data)
        if data.frozen:  # the choices ran out, or a filter gave up
            raise StopTest(data.testcounter)
        if has_failed:
            data.mark_interesting(_ANY_FAILURE)

    only_shrinking = settings(
        settings.get_profile("default"),
        database=None,
        phases=[Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    runner = ConjectureRunner(test, settings=only_shrinking, random=random.Random(0), ignore_limits=True)
    try:
        first: Any = runner.cached_test_function(choices)
        if first.status is Status.INTERESTING:
            runner.shrink(first, lambda result: result.status is Status.INTERESTING)
    except (RunIsComplete, Flaky):
        return False
    return first.status is not Status.OVERRUN
