"""Counting many levels of the bucket search in one pass over the samples.

Most of a level's time goes into generating samples, which are the same at every level. So a search on the
first few samples predicts which buckets the real one will ask for, and one pass over all the samples counts
them all.

Every estimate still comes from all the samples: a wrong prediction costs another pass, and changes no result.
It applies only to a target with a decision diagram, and from `MIN_SAMPLES` samples on.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmacheck.impl.km.diagrams import Diagram
from lemmacheck.impl.km.estimates import Estimator
from lemmacheck.impl.km.plans import Columns, Means, X, Y

MIN_SAMPLES = 1 << 21  # below this a guess saves less than it costs
SHARE_TO_GUESS_FROM = Fraction(1, 32)
LARGEST_SHARE = Fraction(1, 16)  # if a guess would need more, the samples are too few to pay for it
MAX_MISSES = 2  # wrong predictions, after which it goes level by level
MAX_BUCKETS_AHEAD = 1024  # at a level; with more, counting them takes the time and drawing does not
MAX_STEPS = 1 << 18  # of a pass, roughly; this bounds the memory


def with_lookahead(estimator: Estimator, threshold: Fraction) -> "Estimator | Lookahead":
    """The estimator, wrapped in a `Lookahead` if that would speed up a search with this threshold."""
    count = estimator.samples.count
    # On 4/threshold² samples the noise of an estimate is half the threshold.
    first = math.ceil(max(count * SHARE_TO_GUESS_FROM, 4 / threshold**2)) if threshold else count
    if estimator.diagram and count >= MIN_SAMPLES and first <= count * LARGEST_SHARE:
        return Lookahead(estimator, estimator.diagram, threshold, first)
    return estimator


class Lookahead:
    """Gives an estimator's estimates, and counts ahead those that the search will likely ask for next."""

    def __init__(self, estimator: Estimator, diagram: Diagram, threshold: Fraction, first: int) -> None:
        self.inputs, self.samples, self.misses = estimator.inputs, estimator.samples, 0
        self._estimator, self._diagram, self._threshold = estimator, diagram, threshold
        self._first = first  # the samples to guess from
        self._counted: dict[tuple[tuple[int, ...], Columns], dict[Columns, Fraction]] = {}
        self._queries = 0  # behind the estimates given so far

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        return self._answer(Means((X, Y), level, buckets))

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        return self._answer(Means((X,), frozenset(range(self.inputs)), sets))

    def _answer(self, asked: Means) -> list[Fraction]:
        if (asked.sides, asked.level) not in self._counted:
            self._count_from(asked)
        elif self._uncounted(asked).sets:
            self.misses += 1
            self._count_from(asked)
        self._queries += len(asked.sides) * self.samples.count
        counted = self._counted.pop((asked.sides, asked.level))
        return [counted[columns] for columns in asked.sets]

    def _uncounted(self, means: Means) -> Means:
        counted = self._counted.get((means.sides, means.level), {})
        return means._replace(sets=[columns for columns in means.sets if columns not in counted])

    def _count_from(self, asked: Means) -> None:
        """One pass, for what is asked now and for what will likely be asked next."""
        guessed = list(self._guesses(asked)) if self.misses < MAX_MISSES else []
        wanted = [self._uncounted(means) for means in (asked, *guessed)]
        queries = self._queries + self.samples.count * sum(len(means.sides) for means in wanted)
        found = self._estimator.means(wanted, self.samples.count, queries)
        for (sides, level, sets), values in zip(wanted, found, strict=True):
            self._counted.setdefault((sides, level), {}).update(zip(sets, values, strict=True))

    def _guesses(self, means: Means) -> Iterator[Means]:
        """What the search will likely ask after this, as far as one pass should go."""
        steps = 0
        while means.sides == (X, Y) and len(means.sets) <= MAX_BUCKETS_AHEAD and steps <= MAX_STEPS:
            newest = self.inputs - len(means.level)  # the search adds the columns from the last
            steps += len(means.level) + sum(1 + len(bucket) for bucket in means.sets)
            if newest in self._diagram.columns:
                steps += 2 * len(self._diagram.gates)
            kept = self._likely_kept(means, newest)
            if newest == 0:
                means = Means((X,), means.level, kept)
            else:
                split = kept + [bucket | {newest - 1} for bucket in kept]
                means = Means((X, Y), means.level | {newest - 1}, split)
            yield means

    def _likely_kept(self, means: Means, newest: int) -> list[Columns]:
        """The buckets that will probably survive the level whose newest column is `newest`."""
        counted, unknown = self._counted.get((means.sides, means.level), {}), self._uncounted(means)
        kept = [bucket for bucket in means.sets if bucket in counted and counted[bucket] >= self._threshold]
        if newest not in self._diagram.columns or not unknown.sets:
            # A bucket with a column that the target never reads weighs nothing.
            return kept + [bucket for bucket in unknown.sets if newest not in bucket]
        # Progress moves on during a guess, but not past the queries of the levels so far.
        queries = min(self._estimator.queries + 2 * self._first, 2 * self.samples.count * len(means.level))
        (weights,) = self._estimator.means([unknown], self._first, queries)
        # A bucket too many costs a little, and one too few costs another pass.
        pairs = zip(unknown.sets, weights, strict=True)
        return kept + [bucket for bucket, weight in pairs if weight >= self._threshold / 2]
