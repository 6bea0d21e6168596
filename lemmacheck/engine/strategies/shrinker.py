"""Hypothesis's own shrinker, on a failure that the search found."""

import random
from collections.abc import Callable, Sequence
from functools import partial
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


def shrink_choices(
    choices: Sequence[Any], fails: Callable[[ConjectureData], bool], before_step: Callable[[], None]
) -> bool:
    """Calls `fails` on smaller and smaller cases. False if it could not finish.

    Hypothesis takes only some thousand choices, and stops if the same choices lead to other draws.
    On a long text it can take minutes without calling `fails`, so `before_step` may raise to end it.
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
            shrinker: Any = runner.new_shrinker(first, lambda result: result.status is Status.INTERESTING)
            shrinker.step = partial(_step_after, before_step, shrinker.step)
            shrinker.shrink()
    except (RunIsComplete, Flaky):
        return False
    return first.status is not Status.OVERRUN


def _step_after(
    before_step: Callable[[], None], step: Callable[..., bool], *given: Any, **named: Any
) -> bool:
    before_step()
    return step(*given, **named)
