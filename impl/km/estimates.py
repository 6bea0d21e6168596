"""The estimates of Kushilevitz–Mansour, from samples that are regenerated in each pass and never stored.

A counter-based generator makes any sample a function of its number, so threads can take blocks in any order,
and memory does not grow with m. A target with a decision diagram is evaluated inside the kernel. Any other is
called on batches of points, from one thread.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Function, Points, aligned
from lemmacheck.impl.km.diagrams import diagram_of
from lemmacheck.impl.km.plans import Means, Plan, X, Y, compile_plan
from lemmacheck.impl.targets import ask

if TYPE_CHECKING:
    from lemmacheck.impl.kernels.km import Indices, Key, Words

BATCH_BYTES = 1 << 21  # of points, for one call of a Python function
ROUND_SECONDS = 0.1  # between reports of progress, and chances to interrupt


@dataclass(frozen=True)
class Samples:
    """`count` samples (x, y, z) of `inputs` columns: a fixed function of the key."""

    inputs: int
    count: int
    key: "Key"

    @classmethod
    def drawn(cls, inputs: int, count: int, rng: np.random.Generator) -> "Samples":
        first, second = rng.integers(1 << 64, size=2, dtype=np.uint64)
        return cls(inputs, count, (first, second))

    def points(self, streams: "Indices", start: int, stop: int) -> Points:
        """A column for each stream, from `start`, the first sample of a block, to `stop`."""
        from lemmacheck.impl.kernels.km import WORDS, draw

        columns = _aligned(len(streams), -(-(stop - start) // 64) * 8)
        draw(self.key, streams, start, np.empty(WORDS, np.uint64), columns)
        return columns.view(np.uint8)[:, : stop - start].T

    def to_array(self) -> NDArray[np.uint8]:
        """All of them, with shape (count, 3, inputs)."""
        points = self.points(np.arange(3 * self.inputs), 0, self.count)
        return points.reshape(self.count, self.inputs, 3).transpose(0, 2, 1)


class Estimator:
    """Estimates for one function from one draw of samples. Each call asks its own queries, once."""

    def __init__(
        self,
        f: Function,
        samples: Samples,
        pool: Executor | None = None,
        jobs: int = 1,
        report: Callable[[int], None] = lambda queries: None,
    ) -> None:
        self.f, self.samples, self.inputs = f, samples, samples.inputs
        self.diagram, self.queries = diagram_of(f), 0
        self._pool, self._jobs, self._report = pool, jobs, report
        self._steps_per_round = 0

    def bucket_weights(self, level: frozenset[int], buckets: Sequence[frozenset[int]]) -> list[Fraction]:
        """`bucketEstimate` for each bucket, from the queries (x, z) and (y, z)."""
        return self._of_all_samples(Means((X, Y), level, buckets))

    def coefficients(self, sets: Sequence[frozenset[int]]) -> list[Fraction]:
        """`sampleCoeff` for each set, from the queries x."""
        return self._of_all_samples(Means((X,), frozenset(range(self.inputs)), sets))

    def _of_all_samples(self, wanted: Means) -> list[Fraction]:
        count = self.samples.count
        return self.means([wanted], count, self.queries + len(wanted.sides) * count)[0]

    def means(self, wanted: Sequence[Means], count: int, queries: int) -> list[list[Fraction]]:
        """One pass over the first `count` samples, during which the queries made rise to `queries`."""
        from lemmacheck.impl.kernels.km import BLOCK

        plan = compile_plan(self.diagram, self.inputs, wanted)
        batch = max(1, BATCH_BYTES // BLOCK // (self.inputs + 1)) if plan.asked else count
        before, new_queries, steps = self.queries, max(0, queries - self.queries), len(plan.steps) + 1
        odd, start = np.zeros(plan.tallies, np.uint64), 0
        while start < count:
            blocks = min(1 + self._steps_per_round // steps, batch)
            began, stop = time.monotonic(), min(count, start + blocks * BLOCK)
            odd += self._count_on_threads(plan, start, stop)
            steps_per_second = steps * (stop - start) / BLOCK / (time.monotonic() - began + 1e-6)
            self._steps_per_round = int(steps_per_second * ROUND_SECONDS)
            self.queries = before + new_queries * stop // count
            self._report(self.queries)
            start = stop
        means = [Fraction(count - 2 * ones, count) for ones in odd.tolist()]
        return [[means[tally] for tally in tallies] for tallies in plan.tallies_of]

    def _count_on_threads(self, plan: Plan, start: int, stop: int) -> "Words":
        from lemmacheck.impl.kernels.km import BLOCK, BLOCKS_A_TICKET

        count = partial(self._count, plan, start, stop, np.zeros(1, np.int64))
        # A Python function need not be safe to call from several threads.
        if not self._pool or plan.asked:
            return count()
        threads = min(self._jobs - 1, (stop - start) // BLOCK // BLOCKS_A_TICKET)
        others = [self._pool.submit(count) for _ in range(threads)]
        return sum((other.result() for other in others), count())

    def _count(self, plan: Plan, start: int, stop: int, tickets: "Indices") -> "Words":
        """The tallies of the blocks that this thread takes from `tickets`, a counter that all share."""
        from lemmacheck.impl.kernels.km import BLOCK, WORDS, count_odd
        from lemmacheck.impl.kernels.km_lanes import TALLY_WORDS

        answers = np.zeros((len(plan.asked), -(-(stop - start) // BLOCK) * WORDS), np.uint64)
        for line, streams in zip(answers.view(np.uint8), plan.asked, strict=True):
            packed = np.packbits(ask(self.f, self.samples.points(streams, start, stop)), bitorder="little")
            line[: len(packed)] = packed
        rows, counts = _aligned(plan.rows, WORDS), _aligned(plan.tallies, TALLY_WORDS)
        counts.fill(0)
        count_odd(self.samples.key, start, stop, tickets, answers, plan.steps, rows, counts)
        return np.asarray(counts.sum(axis=1))


def _aligned(rows: int, words: int) -> "Words":
    return aligned(rows * words, np.uint64).reshape(rows, words)
