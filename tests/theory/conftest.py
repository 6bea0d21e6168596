"""One run of each built-in claim under `quick`, which several test files read."""

import cProfile
import sys
from functools import cache
from typing import NamedTuple

import pytest

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim


class Traced(NamedTuple):
    result: dict
    calls: set  # the code of each function that ran


def forget_cached_results():
    """An answer that an earlier claim left in a cache would hide the calls behind it."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("lemmacheck.spec", "lemmacheck.properties")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


@pytest.fixture(scope="session")
def quick_run():
    @cache
    def run(claim):
        forget_cached_results()
        with cProfile.Profile(subcalls=False, builtins=False) as tracer:
            result = check_claim(claim, RunConfig(1, "quick", {}, {}, 1e-9), Watcher())
        return Traced(result, {entry.code for entry in tracer.getstats()})

    return run
