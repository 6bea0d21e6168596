"""Hypothesis as a source of cases, which depend on the seed and on nothing else."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

from lemmacheck.engine.claims import Drawn
from lemmacheck.engine.results import Case


class _Failed(Exception):
    pass


class Enough(BaseException):
    """Ends the search or the shrinking."""


def draw_cases(cases: Drawn, fails: Callable[[Case], bool], draws: int, seed: int) -> None:
    """Calls `fails` on up to `draws` cases and then, if one fails, on smaller and smaller ones."""
    # Hypothesis also draws the literals of whichever modules happen to be imported, and has no setting to
    # stop that. The cases would then depend on which claims a worker ran earlier.
    providers._get_local_constants = providers.Constants  # type: ignore[attr-defined]

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=draws,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(st.fixed_dictionaries(dict(cases)) if isinstance(cases, Mapping) else cases)
    def search(case: Case) -> None:
        if fails(case):
            raise _Failed

    with suppress(_Failed, Enough, hypothesis.errors.Unsatisfiable):
        search()
