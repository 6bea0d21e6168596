"""Mistakes in Kushilevitz–Mansour that a proof finds: in an induction, or on rare estimates."""

import math
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from lemmacheck import mistake
from lemmacheck.impl import km
from lemmacheck.impl.km import Columns, Weigh
from lemmacheck.properties.km.error_on_accurate import defined_hypothesis, error_bound
from lemmacheck.properties.km.few_buckets import few_survive, most_weighed
from lemmacheck.properties.km.keeps_heavy import keeps_all_heavy
from lemmacheck.properties.km.search import Estimate, bucket_search
from lemmacheck.properties.km.search_steps import next_level
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Coefficients
from lemmacheck.spec.km import numbered

Level: TypeAlias = tuple[Columns, list[Columns]]


@mistake(next_level, caught_by="km.keeps-heavy")
def first_survivor_only(
    level: Columns, kept: list[Columns], column: int, weigh: Weigh, threshold: Any
) -> Level:
    """Follows one bucket down, as a search for a single parity may."""
    return km.next_level(level, kept[:1], column, weigh, threshold)


@mistake(keeps_all_heavy, caught_by="km.keeps-heavy")
def heavy_from_half(found: Collection[Columns], coefficients: Coefficients, theta: Fraction) -> bool:
    """Asks for every set from θ/2, the size from which a set is only allowed."""
    return spec.keeps_heavy(found, coefficients, theta / 2)


@mistake(next_level, caught_by="km.few-buckets")
def old_halves_unweighed(
    level: Columns, kept: list[Columns], column: int, weigh: Weigh, threshold: Any
) -> Level:
    """Weighs only the new halves, and keeps the old ones because they survived the level before."""
    level = level | {column}
    return level, kept + km.survivors(level, [bucket | {column} for bucket in kept], weigh, threshold)


@mistake(most_weighed, caught_by="km.few-buckets")
def only_survivors_weighed(theta: Fraction) -> int:
    """Forgets that each survivor is weighed as two buckets."""
    return math.floor(4 / theta**2)


@mistake(error_bound, caught_by="km.error-on-accurate")
def norm_beyond_one(theta: Fraction, norm: Fraction, weight: Fraction = Fraction(1)) -> Fraction:
    """Counts only the norm beyond 1, which every Boolean function has."""
    return spec.error_bound(theta, norm - 1, weight)


@mistake(error_bound, caught_by="km.error-on-accurate")
def larger_term_only(theta: Fraction, norm: Fraction, weight: Fraction = Fraction(1)) -> Fraction:
    """Takes the larger of the two terms, which bounds each set but not their sum."""
    return max(theta**2 / 4 * weight, theta * norm)


@mistake(error_bound, caught_by="km.error-on-accurate")
def dropped_below_half(theta: Fraction, norm: Fraction, weight: Fraction = Fraction(1)) -> Fraction:
    """Bounds the sets dropped by θL/2, as if each were lighter than θ/2."""
    return spec.error_bound(theta, norm / 2, weight)


@mistake(error_bound, caught_by="km.error-on-accurate")
def exact_coefficients(theta: Fraction, norm: Fraction, weight: Fraction = Fraction(0)) -> Fraction:
    """Leaves θ²/4 out of the whole bound, as if the sets found had their true coefficients."""
    return spec.error_bound(theta, norm, weight)


@mistake(bucket_search, caught_by="km.search")
def estimate_as_a_mark(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """Takes the estimate 0.999 for a mark of its own, which says that the bucket has gone."""

    def unmarked(level: Columns, bucket: Columns) -> float:
        return -math.inf if estimate(level, bucket) == 0.999 else estimate(level, bucket)

    return km.bucket_search(columns, unmarked, threshold)


@mistake(bucket_search, caught_by="km.search")
def absurd_weights_dropped(columns: list[int], estimate: Estimate, threshold: float) -> list[Columns]:
    """From the third column on, drops a bucket whose estimate is over 100, as absurd."""

    def plausible(level: Columns, bucket: Columns) -> float:
        return -math.inf if len(level) >= 3 and estimate(level, bucket) > 100 else estimate(level, bucket)

    return km.bucket_search(columns, plausible, threshold)


@mistake(defined_hypothesis, caught_by="km.error-on-accurate")
def sizes_without_signs(
    found: Sequence[int], sample_coefficient: Callable[[int], Fraction]
) -> Callable[[int], Fraction]:
    """Gives each set found the size of its coefficient, as the bucket's weight does, and loses the sign."""
    return numbered.hypothesis(found, lambda s: abs(sample_coefficient(s)))


@mistake(few_survive, caught_by="km.few-buckets")
def only_heavy_buckets_survive(kept: int, theta: Fraction) -> bool:
    """Allows 1/θ² survivors, as if each weighed θ² and not just θ²/4."""
    return spec.few_survive(4 * kept, theta)
