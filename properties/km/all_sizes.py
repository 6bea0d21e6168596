"""The whole bucket search on accurate estimates, for every n, Boolean function and θ.

The lemmas are written as in `fourier/inductions.py`.
"""

from collections.abc import Sequence
from fractions import Fraction

from lemmacheck import Unknowns
from lemmacheck.properties.fourier import inductions
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier_numbered import as_signs, bucket_weight, coefficient
from lemmacheck.spec.km.numbered import bucket_search, next_level

ALL_SIZES = "the whole search, for every n, Boolean function, θ and accurate estimates"
TESTS = ["km.search", "km.hypothesis", "fourier.spectrum"]


class AccurateRun:
    """Any estimates at all, of which the inaccurate ones are put right. So every accurate family arises."""

    def __init__(self, unknown: Unknowns) -> None:
        self.unknown, self.n, self.theta = unknown, unknown.integer("n", 0), unknown.real("theta")
        unknown.assume(self.theta > 0)
        self.f = inductions.any_boolean_function(unknown)
        self.signs, self.threshold = as_signs(self.f), spec.threshold(self.theta)
        estimate, sampled = unknown.mapping("estimate", Fraction), unknown.mapping("sampled", Fraction)
        self.estimate = lambda level, s: self._accurate(estimate(level, s), self.weight(level, s))
        self.sample_coefficient = lambda s: self._accurate(sampled(s), coefficient(self.signs, self.n, s))
        inductions.define(unknown)

    def _accurate(self, estimate: Fraction, value: Fraction) -> Fraction:
        return estimate if spec.accurate(estimate, value, self.theta) else value

    def weight(self, level: int, bucket: int) -> Fraction:
        return bucket_weight(self.signs, self.n, level, bucket)

    def kept(self, level: int) -> list[int]:
        return bucket_search(self.estimate, self.threshold, level)

    def passes(self, level: int, bucket: int) -> bool:
        return self.threshold <= self.estimate(level, bucket)


def prove_what_the_search_keeps(run: AccurateRun) -> None:
    """A level keeps each half of a kept bucket that reaches the threshold, and no bucket that does not."""

    def are_the_survivors(level: int, kept: Sequence[int], survivors: Sequence[int]) -> bool:
        return (
            all(run.passes(level, s) for s in survivors)
            and all(2 * s in survivors for s in kept if run.passes(level, 2 * s))
            and all(2 * s + 1 in survivors for s in kept if run.passes(level, 2 * s + 1))
        )

    run.unknown.invariant(
        next_level, lambda level, kept, survivors, rounds: are_the_survivors(level, kept[:rounds], survivors)
    )
    run.unknown.contract(
        next_level,
        requires=lambda threshold, level: threshold == run.threshold and 1 <= level <= run.n,
        ensures=lambda level, kept, result: are_the_survivors(level, kept, result),
    )
    run.unknown.contract(
        bucket_search,
        requires=lambda threshold, level: threshold == run.threshold and 0 <= level <= run.n,
        ensures=lambda level, result: all(run.passes(level, s) for s in result),
        decreases=lambda level: level,
    )
    run.unknown.contract(
        _halves_are_kept,
        requires=lambda level, bucket: 1 <= level <= run.n and bucket in run.kept(level - 1),
        ensures=lambda level, bucket: all(
            half in run.kept(level) for half in (2 * bucket, 2 * bucket + 1) if run.passes(level, half)
        ),
    )
    run.unknown.contract(
        heavy_bucket_is_kept,
        requires=lambda level, bucket: 0 <= level <= run.n and 0 <= bucket < 2**level,
        ensures=lambda level, bucket: run.weight(level, bucket) < run.theta**2 or bucket in run.kept(level),
        decreases=lambda level: level,
    )


def _halves_are_kept(run: AccurateRun, level: int, bucket: int) -> None:
    """Each half of a kept bucket stays if it reaches the threshold."""
    next_level(run.estimate, run.threshold, level, run.kept(level - 1))


def heavy_bucket_is_kept(run: AccurateRun, level: int, bucket: int) -> None:
    """A bucket of weight θ² or more is kept, since the bucket that it is a half of weighs no less."""
    if level > 0 and run.weight(level, bucket) >= run.theta**2:
        heavy_bucket_is_kept(run, level - 1, bucket // 2)
        _halves_are_kept(run, level, bucket // 2)


def prove_that_survivors_share_the_weight(run: AccurateRun) -> None:
    """Each survivor weighs θ²/4, and those of a level weigh no more together than those of the one before."""

    def weight(level: int, buckets: Sequence[int]) -> Fraction:
        return sum((run.weight(level, s) for s in buckets), Fraction(0))

    def share(level: int, survivors: Sequence[int], whole: Fraction) -> bool:
        return (
            spec.few_survive(len(survivors), run.theta, weight(level, survivors))
            and weight(level, survivors) <= whole
        )

    run.unknown.invariant(
        next_level,
        lambda level, kept, survivors, rounds: share(level, survivors, weight(level - 1, kept[:rounds])),
    )
    run.unknown.contract(
        next_level,
        requires=lambda threshold, level: threshold == run.threshold and 1 <= level <= run.n,
        ensures=lambda level, kept, result: share(level, result, weight(level - 1, kept)),
    )
    run.unknown.contract(
        bucket_search,
        requires=lambda threshold, level: threshold == run.threshold and 0 <= level <= run.n,
        ensures=lambda level, result: share(level, result, run.weight(0, 0)),
        decreases=lambda level: level,
    )
