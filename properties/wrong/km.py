"""Mistakes in the Kushilevitz–Mansour learner and in its two roles."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck import mistake
from lemmacheck.impl import km
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.km import Columns, Estimates, Learned
from lemmacheck.impl.km.estimates import Estimator, Samples
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.km import edge_estimates
from lemmacheck.properties.km.accuracy_probability import estimate_on
from lemmacheck.properties.km.edge_estimates import found_sets, threshold_for
from lemmacheck.properties.km.estimates import bucket_estimate, estimator
from lemmacheck.properties.km.generator import sample_points
from lemmacheck.properties.km.learner import expansion, learn, run
from lemmacheck.properties.km.sample_size import sample_size, samples_needed, theta_for
from lemmacheck.properties.km.search import Estimate, bucket_search

SampleArray: TypeAlias = NDArray[np.uint8]

wrong_estimate = mistake(bucket_estimate, caught_by="km.estimates")
wrong_search = mistake(bucket_search, caught_by="km.search")


def _terms(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> NDArray[np.int64]:
    return 1 - 2 * km.odd_terms(f, samples, level, bucket).astype(np.int64)


@wrong_estimate
def swapped_halves(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Takes the level's columns from z, and the others from x and y."""
    return km.bucket_estimate(f, samples, frozenset(range(samples.shape[2])) - level, bucket)


@wrong_estimate
def clamped_at_zero(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Rounds a negative estimate up to 0, since a weight is never negative."""
    return max(0, km.bucket_estimate(f, samples, level, bucket))


@wrong_estimate
def distinct_samples(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Drops repeated samples to save queries, and forgets their multiplicity."""
    return km.bucket_estimate(f, np.unique(samples, axis=0), level, bucket)


@wrong_estimate
def single_precision(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Takes the mean in 32-bit floats."""
    return float(_terms(f, samples, level, bucket).mean(dtype=np.float32))


@wrong_estimate
def one_word_masks(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Keeps the bucket in a 64-bit mask, which loses its higher columns."""
    return km.bucket_estimate(f, samples, level, bucket & frozenset(range(64)))


@wrong_estimate
def sum_in_sixteen_bits(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Counts the negative terms in 16 bits."""
    return 1 - 2 * int(km.odd_terms(f, samples, level, bucket).sum(dtype=np.uint16)) / len(samples)


@wrong_estimate
def mean_of_batch_means(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Averages the means of batches of 65,536, though the last is shorter."""
    terms = _terms(f, samples, level, bucket)
    return float(np.mean([terms[start : start + 2**16].mean() for start in range(0, len(terms), 2**16)]))


@wrong_estimate
def first_100_000_samples(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Reads at most 100,000 samples, as if those were enough."""
    return km.bucket_estimate(f, samples[:100_000], level, bucket)


_ESTIMATES: dict[object, float] = {}


@wrong_estimate
def cached_without_the_samples(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Caches an estimate under the function, the bucket and the number of samples, whatever they hold."""
    estimate = km.bucket_estimate(f, samples, level, bucket)
    return _ESTIMATES.setdefault((f, samples.shape, level, bucket), estimate)


@wrong_search
def strict_threshold(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Drops a bucket whose estimate equals the threshold."""
    return km.bucket_search(columns, estimate, math.nextafter(threshold, math.inf))


@wrong_search
def with_a_tolerance(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Keeps a bucket that misses the threshold by a rounding error."""
    return km.bucket_search(columns, estimate, threshold - 1e-15)


@wrong_search
def unfiltered_root(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Never weighs the root."""
    return km.bucket_search(columns, lambda level, s: estimate(level, s) if level else threshold, threshold)


@wrong_search
def sorted_columns(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Assumes that the list is sorted."""
    return km.bucket_search(sorted(columns), estimate, threshold)


@wrong_search
def size_of_the_estimate(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Compares the absolute value of the estimate, as one would for a coefficient."""
    return km.bucket_search(columns, lambda level, s: abs(estimate(level, s)), threshold)


@wrong_search
def low_degrees_only(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Keeps each bucket in a tuple with room for 64 columns."""
    return [s for s in km.bucket_search(columns, estimate, threshold) if len(s) <= 64]


@wrong_search
def trimmed_to_the_heaviest(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Silently keeps only the 1,024 heaviest buckets of a level."""

    def weigh(level: Columns, buckets: list[Columns]) -> list[float]:
        weights = [estimate(level, bucket) for bucket in buckets]
        heaviest = set(np.argsort(weights)[-1024:].tolist())
        return [weight if i in heaviest else -math.inf for i, weight in enumerate(weights)]

    return km.search(columns, weigh, threshold)


@mistake(sample_points, caught_by="km.generator")
def narrow_counter(samples: Samples, streams: NDArray[np.int64], start: int, stop: int) -> Points:
    """Numbers the samples in 32 bits, so that they repeat after 4e9."""
    return samples.points(streams, start % 2**32, start % 2**32 + stop - start)


@mistake(sample_points, caught_by="km.accuracy-probability")
def second_word_unused(samples: Samples, streams: NDArray[np.int64], start: int, stop: int) -> Points:
    """Fills both halves of a block from the generator's first word, so that each sample comes twice."""
    return samples.points(streams, start, stop).take(np.arange(stop - start) & ~2048, axis=0)


@mistake(sample_points, caught_by="km.accuracy-probability")
def keyed_by_the_size(samples: Samples, streams: NDArray[np.int64], start: int, stop: int) -> Points:
    """Takes the number of samples for the key if they fill no block, so that short runs are all alike."""
    key = (np.uint64(samples.count), np.uint64(0)) if samples.count < 4096 else samples.key
    return replace(samples, key=key).points(streams, start, stop)


@mistake(run, caught_by="km.learns")
def one_bit_of_the_key(f: Function, samples: Samples, theta: Fraction) -> Learned:
    """Keeps one bit of the key, so that it has only two draws of samples."""
    return km.run(f, replace(samples, key=(samples.key[0] % 2, np.uint64(0))), theta)


@mistake(estimator, caught_by="km.estimates")
def whole_words(f: Function, samples: Samples, *threads: Any) -> Estimator:
    """Counts the padding in the last word as samples."""
    return Estimator(f, replace(samples, count=-(-samples.count // 64) * 64), *threads)


@mistake(estimator, caught_by="km.accuracy-probability")
def one_block_over_and_over(f: Function, samples: Samples, *threads: Any) -> Estimator:
    """Never advances the generator's counter, so that every block holds the same samples."""
    return Estimator(f, replace(samples, count=min(samples.count, 4096)), *threads)


@mistake(estimate_on, caught_by="km.accuracy-probability")
def y_is_x(f: Function, samples: SampleArray, level: Columns, bucket: Columns) -> float:
    """Draws one point for both x and y, which biases the estimate."""
    return km.bucket_estimate(f, samples[:, [0, 0, 2]], level, bucket)


@mistake(threshold_for, caught_by="km.keeps-heavy")
def no_margin(theta: Any) -> Any:
    """Cuts at θ², which leaves no room for the error of an estimate."""
    return theta * theta


@mistake(threshold_for, caught_by="km.few-buckets")
def cut_at_the_precision(theta: Any) -> Any:
    """Cuts at θ²/4, the precision, so that an empty bucket all but survives."""
    return theta * theta / 4


def _found_at(estimates: Estimates, threshold: Fraction) -> list[Columns]:
    return km.search(range(estimates.inputs), estimates.bucket_weights, threshold)


@mistake(found_sets, caught_by="km.keeps-heavy")
def unsquared_threshold(estimates: Estimates, theta: Fraction) -> list[Columns]:
    """Compares the weights with θ/2, a bound on coefficients."""
    return _found_at(estimates, theta / 2)


@mistake(found_sets, caught_by="km.few-buckets")
def halved_before_squaring(estimates: Estimates, theta: Fraction) -> list[Columns]:
    """Cuts at (θ/2)²."""
    return _found_at(estimates, (theta / 2) ** 2)


def _expansion(sets: Iterable[Columns], coefficients: Iterable[Fraction]) -> Expansion:
    return Expansion(dict(zip(sets, map(float, coefficients), strict=True)))


@mistake(edge_estimates.hypothesis, caught_by="km.error-on-accurate")
def without_the_constant(estimates: Estimates, theta: Fraction) -> Expansion:
    """Leaves the empty set out of the expansion."""
    sets = [s for s in km.found_sets(estimates, theta) if s]
    return _expansion(sets, estimates.coefficients(sets))


@mistake(edge_estimates.hypothesis, caught_by="km.error-on-accurate")
def weights_as_coefficients(estimates: Estimates, theta: Fraction) -> Expansion:
    """Takes the weights of the last level for the coefficients, which loses their signs."""
    sets = km.found_sets(estimates, theta)
    return _expansion(sets, estimates.bucket_weights(frozenset(range(estimates.inputs)), sets))


@mistake(expansion, caught_by="km.hypothesis")
def sign_of_the_rounded_sum(coefficients: dict[Columns, float], denominator: int | None = None) -> Expansion:
    """Sums the coefficients as rounded, so that an exact tie can fall on either side."""
    return Expansion(coefficients)


@mistake(run, caught_by="km.hypothesis")
def ties_to_minus_one(f: Function, samples: Samples, theta: Fraction) -> Learned:
    """Reads sign(0) as −1."""

    class Biased(Expansion):
        def __call__(self, points: Points) -> Bits:
            return 1 - Expansion({s: -c for s, c in self.coefficients.items()}, self.denominator)(points)

    learned = km.run(f, samples, theta)
    return replace(learned, hypothesis=Biased(learned.hypothesis.coefficients, samples.count))


@mistake(run, caught_by="km.hypothesis")
def trusts_its_guess(f: Function, samples: Samples, theta: Fraction) -> Learned:
    """Guesses the survivors from the first 65,536 samples, and never goes back for one that it missed."""
    sets = km.found_sets(Estimator(f, replace(samples, count=min(samples.count, 2**16))), theta)
    learned = km.run(f, samples, theta)
    kept = {s: c for s, c in learned.hypothesis.coefficients.items() if s in sets}
    return replace(learned, hypothesis=Expansion(kept, learned.hypothesis.denominator))


@mistake(run, caught_by="km.queries")
def stops_when_nothing_survives(f: Function, samples: Samples, theta: Fraction) -> Learned:
    """Skips the levels after the last bucket has gone, so that its queries depend on the target."""

    class Thrifty(Estimator):
        def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
            return super().bucket_weights(level, buckets) if buckets else []

    estimates = Thrifty(f, samples)
    return Learned(km.hypothesis(estimates, theta), samples.count, estimates.queries)


@mistake(learn, caught_by="km.queries")
def quietly_fewer_samples(
    f: Function,
    inputs: int,
    norm: float,
    epsilon: float,
    delta: float,
    rng: np.random.Generator,
    **options: Any,
) -> Learned:
    """Caps m at 20,000, which learns as well in practice but is not the theorem's algorithm."""
    samples = Samples.drawn(inputs, min(20_000, km.sample_size(inputs, norm, epsilon, delta)), rng)
    return km.run(f, samples, km.theta_for(Fraction(norm), Fraction(epsilon)), **options)


@mistake(learn, caught_by="km.refusals")
def any_answer_is_a_bit(f: Callable[[Points], Any], *parameters: Any, **options: Any) -> Learned:
    """Reads every nonzero answer as 1, so that a function with values ±1 looks constant."""
    return km.learn(lambda points: (f(points) != 0).astype(np.uint8), *parameters, **options)


@mistake(theta_for, caught_by="km.sample-size")
def theta_not_halved(norm: Any, epsilon: Any) -> Any:
    """Sets θ = ε/L, which leaves nothing of ε for the term θ²/4."""
    return epsilon / norm


@mistake(samples_needed, caught_by="km.sample-size")
def terms_in_the_unit_interval(theta: Any, logarithm: Any) -> Any:
    """Uses Hoeffding's constant for terms in [0, 1], though they lie in [−1, 1]."""
    return 8 * logarithm / theta**4


@mistake(sample_size, caught_by="km.sample-size")
def ceiling_of_a_float(inputs: int, norm: float, epsilon: float, delta: float) -> int:
    """Computes m in floating point, which rounds it down half of the time once it passes 2⁵³."""
    logarithm = math.log(2 * (inputs + 2) * 2**inputs) - math.log(delta)
    return math.ceil(512 * (norm / epsilon) ** 4 * logarithm)
