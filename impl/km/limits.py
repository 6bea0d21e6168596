"""What the Kushilevitz–Mansour learner refuses: bad parameters, and work that would take too long."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Function
from lemmacheck.impl.km.estimates import Estimator, Samples
from lemmacheck.impl.limits import (
    LEARNING_SECONDS,
    compiled_query_seconds,
    python_query_seconds,
    require_within,
)

Progress: TypeAlias = Callable[[float | None, str], None]

MAX_INPUTS = 4096
MAX_BUCKETS = 1 << 15  # weighed at one level
TRIAL_SECONDS = 1  # after which the measured pace is judged, once


class TooManyBuckets(InputError):
    """A level of the search is past `MAX_BUCKETS`."""


def require_parameters(
    inputs: int, delta: float, *, norm: float = 1, epsilon: float = 0.5, theta: float = 1
) -> None:
    """Refuses values for which the theorem promises nothing. Every comparison fails on a NaN."""
    if not 0 <= inputs <= MAX_INPUTS:
        raise InputError(f"the km method takes 0 to {MAX_INPUTS:,} inputs, not {inputs:,}")
    for name, value in ("epsilon", epsilon), ("delta", delta):
        if not 0 < value < 1:
            raise InputError(f"{name} must be between 0 and 1, not {value}")
    if not 1 <= norm < math.inf:
        raise InputError(f"the norm must be finite and at least 1, as every spectral norm is, not {norm}")
    if not 0 < theta < math.inf:
        raise InputError(f"theta must be positive and finite, not {theta}")


def query_count(samples: Samples) -> int:
    return samples.count * (2 * samples.inputs + 3)


def estimated_seconds(estimator: Estimator, jobs: int) -> int:
    queries = query_count(estimator.samples)
    if diagram := estimator.diagram:
        return compiled_query_seconds(queries, len(diagram.columns), len(diagram.gates), jobs)
    return python_query_seconds(queries, estimator.inputs)


def require_feasible(samples: Samples, seconds: int) -> None:
    count, queries = Decimal(samples.count), Decimal(query_count(samples))  # may be too large for a float
    work = f"the km method needs {count:.2g} samples and {queries:.2g} queries"
    advice = "Raise epsilon, lower the norm, or use the adaptive method"
    require_within(LEARNING_SECONDS, seconds, work, advice)


@dataclass
class PaceMonitor:
    """Passes progress on, and refuses a run whose first second shows that it would take too long."""

    samples: Samples
    progress: Progress | None
    clock: Callable[[], float] = time.monotonic
    _first: tuple[float, int] | None = None  # timing starts at the first report, after any compiling
    _judged: bool = False

    def __call__(self, queries: int) -> None:
        now, total = self.clock(), query_count(self.samples)
        began, queries_before = self._first = self._first or (now, queries)
        if not self._judged and now - began >= TRIAL_SECONDS and queries > queries_before:
            self._judged = True
            require_feasible(self.samples, round((now - began) * total / (queries - queries_before)))
        if self.progress:
            self.progress(queries / total, f"{queries:.3g} of {total:.3g} queries")


@contextmanager
def limited_estimator(
    f: Function, samples: Samples, jobs: int = 1, progress: Progress | None = None
) -> Iterator[Estimator]:
    """An estimator that refuses a run of days: before any query, or else once the first second shows it."""
    with ThreadPoolExecutor(jobs) as pool:
        estimator = Estimator(f, samples, pool, jobs, PaceMonitor(samples, progress))
        if estimator.diagram and any(column >= samples.inputs for column in estimator.diagram.columns):
            raise InputError(f"the function reads more than the {samples.inputs} inputs given")
        require_feasible(samples, estimated_seconds(estimator, jobs))
        yield estimator
