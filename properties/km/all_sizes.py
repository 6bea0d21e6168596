"""The whole bucket search on accurate estimates, for every n, Boolean function and θ.

The lemmas are written as in `fourier/inductions.py`.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from lemmacheck import Unknowns
from lemmacheck.properties.fourier import inductions
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier_numbered import as_signs, bucket_weight, coefficient
from lemmacheck.spec.km.numbered import Estimate, bucket_search, next_level

ALL_SIZES = "the whole search, for every n, Boolean function, θ and accurate estimates"
TESTED_BY = ["km.search", "km.hypothesis", "fourier.spectrum"]


class SymbolicRun:
    """The search for any n, Boolean function and θ, on any estimates at all."""

    def __init__(self, unknown: Unknowns) -> None:
        self.unknown, self.n, self.theta = unknown, unknown.integer("n", 0), unknown.real("theta")
        unknown.assume(self.theta > 0)
        self.f = inductions.any_boolean_function(unknown)
        self.signs, self.threshold = as_signs(self.f), spec.threshold(self.theta)
        self.estimate: Estimate = unknown.mapping("estimate", Fraction)
        inductions.state_contracts(unknown)

    def weight(self, level: int, bucket: int) -> Fraction:
        return bucket_weight(self.signs, self.n, level, bucket)

    def kept(self, level: int) -> list[int]:
        return bucket_search(self.estimate, self.threshold, level)

    def passes(self, level: int, bucket: int) -> bool:
        return self.threshold <= self.estimate(level, bucket)


class AccurateRun(SymbolicRun):
    """The search on any accurate estimates: an inaccurate one is replaced by the true value."""

    def __init__(self, unknown: Unknowns) -> None:
        super().__init__(unknown)
        estimate, sampled = self.estimate, unknown.mapping("sampled", Fraction)
        self.estimate = lambda level, s: self._accurate(estimate(level, s), self.weight(level, s))
        self.sample_coefficient = lambda s: self._accurate(sampled(s), coefficient(self.signs, self.n, s))

    def _accurate(self, estimate: Fraction, value: Fraction) -> Fraction:
        return estimate if spec.accurate(estimate, value, self.theta) else value


def _prove_of_the_search(
    run: SymbolicRun,
    of_a_step: Callable[[int, Sequence[int], Sequence[int]], bool],
    of_a_level: Callable[[int, Sequence[int]], bool],
) -> None:
    """`of_a_step(level, kept, survivors)` is the loop's invariant, and `of_a_level(level, kept)` follows."""
    run.unknown.invariant(
        next_level, lambda level, kept, survivors, rounds: of_a_step(level, kept[:rounds], survivors)
    )
    run.unknown.contract(
        next_level,
        requires=lambda threshold, level: threshold == run.threshold and 1 <= level <= run.n,
        ensures=lambda level, kept, result: of_a_step(level, kept, result),
    )
    run.unknown.contract(
        bucket_search,
        requires=lambda threshold, level: threshold == run.threshold and 0 <= level <= run.n,
        ensures=lambda level, result: of_a_level(level, result),
        decreases=lambda level: level,
    )


def prove_that_survivors_pass(run: SymbolicRun) -> None:
    """Every bucket that is kept has an estimate at the threshold."""

    def all_pass(level: int, survivors: Sequence[int]) -> bool:
        return all(run.passes(level, s) for s in survivors)

    _prove_of_the_search(run, lambda level, kept, survivors: all_pass(level, survivors), all_pass)


def prove_that_heavy_buckets_are_kept(run: SymbolicRun) -> None:
    """States the contracts that let a proof use the lemma `heavy_bucket_is_kept`."""

    def has_the_halves(level: int, kept: Sequence[int], survivors: Sequence[int]) -> bool:
        without = all(2 * s in survivors for s in kept if run.passes(level, 2 * s))
        return without and all(2 * s + 1 in survivors for s in kept if run.passes(level, 2 * s + 1))

    _prove_of_the_search(run, has_the_halves, lambda level, kept: True)
    run.unknown.contract(
        _halves_are_kept,
        requires=lambda level, bucket: 1 <= level <= run.n and bucket in run.kept(level - 1),
        ensures=lambda level, bucket: all(
            half in run.kept(level) for half in (2 * bucket, 2 * bucket + 1) if run.passes(level, half)
        ),
    )
    run.unknown.contract(
        is_accurate_down_to, requires=lambda level: 0 <= level <= run.n, decreases=lambda level: level
    )
    run.unknown.contract(
        heavy_bucket_is_kept,
        requires=lambda level, bucket: (
            0 <= level <= run.n and 0 <= bucket < 2**level and is_accurate_down_to(run, level, bucket)
        ),
        ensures=lambda level, bucket: run.weight(level, bucket) < run.theta**2 or bucket in run.kept(level),
        decreases=lambda level: level,
    )


def is_accurate_down_to(run: SymbolicRun, level: int, bucket: int) -> bool:
    """The estimates of this bucket, and of each that holds it, are accurate."""
    is_accurate = spec.accurate(run.estimate(level, bucket), run.weight(level, bucket), run.theta)
    return is_accurate and (level == 0 or is_accurate_down_to(run, level - 1, bucket // 2))


def _halves_are_kept(run: SymbolicRun, level: int, bucket: int) -> None:
    """Each half of a kept bucket stays if it reaches the threshold."""
    next_level(run.estimate, run.threshold, level, run.kept(level - 1))


def heavy_bucket_is_kept(run: SymbolicRun, level: int, bucket: int) -> None:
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

    _prove_of_the_search(
        run,
        lambda level, kept, survivors: share(level, survivors, weight(level - 1, kept)),
        lambda level, kept: share(level, kept, run.weight(0, 0)),
    )
