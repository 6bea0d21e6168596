"""`bucketSearch`: on any estimates, the search keeps just the defined sets. The role `bucket_search`."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any, TypeAlias

from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, Unknowns, by_profile, expect, plain, require, role
from lemmacheck.impl import km
from lemmacheck.properties.generators.targets import Case
from lemmacheck.properties.km.cases import only_in_deep, unless_quick
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns, subsets
from lemmacheck.spec.km import numbered

Estimate: TypeAlias = Callable[[Columns, Columns], float]

THRESHOLDS = (0.5, 0.125, 0.1, 1.0, 0.0, -0.25, 1.5, 1e-12)
_MAX_NUMBERED = 70  # columns; past that the numbered search only doubles the time


@role(builtin=km.bucket_search)
def bucket_search(
    search: Implementation, columns: list[int], estimate: Estimate, threshold: float
) -> set[Columns]:
    """`(columns, estimate, threshold) -> sets`: the bucket search, with no cap.

    It adds the columns from the list's end to its start, and keeps a bucket, the root too, at
    `estimate(level, bucket) >= threshold`. The list may be unsorted or empty, and `estimate` is any fixed
    function.
    """
    levels = set(spec.search_levels(columns))

    def at_levels_only(level: Iterable[int], bucket: Iterable[int]) -> float:
        if (asked := frozenset(level)) not in levels:
            require(False, "it reads an estimate at none of its levels", expected=levels, got=asked)
        return estimate(asked, frozenset(bucket))

    return plain.sets(search(columns, at_levels_only, threshold))


claim = Claim(
    "km.search",
    "The search keeps exactly the sets whose bucket reaches the threshold at every level, and reads "
    "estimates only at its levels",
    source="bucketSearch",
    lemmas=[spec.bucket_search, spec.search_levels, numbered.bucket_search],
    roles=[bucket_search],
)


def _values_from(threshold: float) -> list[float]:
    """Estimates that reach the threshold: itself, the next float, and larger ones."""
    return [threshold, math.nextafter(threshold, math.inf), threshold + 0.25, threshold + 2]


def _values_below(threshold: float) -> list[float]:
    return [threshold - 0.25, math.nextafter(threshold, -math.inf), threshold - 2]


def _compare(columns: list[int], estimate: Estimate, threshold: float) -> None:
    kept = spec.bucket_search(lambda *at: Fraction(estimate(*at)), Fraction(threshold), columns)
    expect("sets", got=bucket_search(columns, estimate, threshold), expected=kept)
    if len(columns) <= _MAX_NUMBERED:
        expect(
            "sets of the numbered search", got=_numbered_search(columns, estimate, threshold), expected=kept
        )


def _numbered_search(columns: list[int], estimate: Estimate, threshold: float) -> set[Columns]:
    """The search that is proved for all sizes. Bit j of a bucket stands for the level's jth column."""

    def as_sets(level: int, bucket: int) -> tuple[Columns, Columns]:
        last = columns[len(columns) - level :]
        return frozenset(last), frozenset(column for j, column in enumerate(last) if bucket >> j & 1)

    found = numbered.bucket_search(
        lambda *at: Fraction(estimate(*as_sets(*at))), Fraction(threshold), len(columns)
    )
    return {as_sets(len(columns), bucket)[1] for bucket in found}


def _all_small_searches() -> Iterator[Case]:
    for columns in [], [0], [0, 1]:
        nodes = [(sorted(level), sorted(s)) for level in spec.search_levels(columns) for s in subsets(level)]
        for dropped in product((False, True), repeat=len(nodes)):
            estimates = [[*node, 0.25] for node, drop in zip(nodes, dropped, strict=True) if drop]
            yield {"columns": columns, "threshold": 0.5, "estimates": estimates, "otherwise": 0.5}


_COLUMNS = st.lists(st.integers(0, 5) | st.integers(0, 300), max_size=5, unique=True)


@cache
def _special_estimates(columns: int, threshold: float) -> st.SearchStrategy[list[tuple[int, int, float]]]:
    """For a few buckets: where the level starts in the list, the bucket as a mask, and its estimate."""
    values = st.sampled_from(_values_below(threshold) + _values_from(threshold))
    return st.lists(st.tuples(st.integers(0, columns), st.integers(0, 31), values), max_size=6)


@st.composite
def _searches(draw: st.DrawFn) -> Case:
    columns = draw(_COLUMNS)
    threshold = draw(st.sampled_from(THRESHOLDS))
    listed = draw(_special_estimates(len(columns), threshold))
    estimates = [
        [sorted(columns[start:]), sorted(c for j, c in enumerate(columns[start:]) if chosen >> j & 1), value]
        for start, chosen, value in listed
    ]
    otherwise = draw(st.sampled_from(tuple(_values_from(threshold))))
    return {"columns": columns, "threshold": threshold, "estimates": estimates, "otherwise": otherwise}


@claim.exhaustive(_all_small_searches, scope="up to 2 columns, each bucket at the threshold or below it")
@claim.search(
    _searches(),
    draws=(25, 300, 4000),
    examples=[
        {"columns": [3, 300, 0, 5, 1], "threshold": 0.1, "estimates": [[[1, 5], [5], 0.0]], "otherwise": 0.1}
    ],
    scope="up to 5 columns in any order, ties and near ties",
)
def keeps_the_defined_sets(
    columns: list[int], threshold: float, estimates: list[Any], otherwise: float
) -> None:
    listed = {(frozenset(level), frozenset(bucket)): value for level, bucket, value in estimates}
    _compare(columns, lambda level, bucket: listed.get((level, bucket), otherwise), threshold)


def _shuffled_columns(length: int, rng: random.Random) -> list[int]:
    return rng.sample(range(length + rng.choice([0, 3, 70_000])), length)


def _buckets_of(columns: list[int], sets: Iterable[Columns]) -> set[tuple[int, Columns]]:
    """The buckets of these sets, each with the size of its level."""
    return {(len(level), s & level) for s in sets for level in spec.search_levels(columns)}


def _long_searches() -> list[Case]:
    short = [4, 6] * len(THRESHOLDS)
    lengths = [*short, 9, 12, 17, 33, 54, 65, 70, *unless_quick(130, 260), *only_in_deep(300)]
    return [
        {"length": length, "threshold": THRESHOLDS[seed // 2 % len(THRESHOLDS)], "seed": seed}
        for seed, length in enumerate(lengths)
    ]


@claim.search(
    {"length": st.integers(0, 12), "threshold": st.sampled_from(THRESHOLDS), "seed": st.integers(0, 9999)},
    draws=(5, 200, 2000),
    examples=_long_searches,
    scope=lambda: f"up to {_long_searches()[-1]['length']} columns, sets of every size among stray buckets",
)
def follows_planted_sets(length: int, threshold: float, seed: int) -> None:
    rng = random.Random(seed)
    columns = _shuffled_columns(length, rng)
    sets = [frozenset(c for c in columns if rng.random() < share) for share in (0, 0.1, 0.5, 0.5, 0.9, 1)]
    planted, reaching, short = _buckets_of(columns, sets), _values_from(threshold), _values_below(threshold)

    def estimate(level: Columns, bucket: Columns) -> float:
        chance = hash((seed, len(level), bucket))
        values = reaching if (len(level), bucket) in planted or chance % 5 == 0 else short
        return values[chance % len(values)]

    _compare(columns, estimate, threshold)


def _wide_searches() -> list[Case]:
    sizes = [(3, 3), (8, 7), (11, 11), (12, 11), *unless_quick((14, 14), (18, 17))]
    return [{"length": length, "wide_levels": wide_levels} for length, wide_levels in sizes]


@claim.search(_wide_searches, scope=lambda: f"up to {by_profile(1536, 98304, 98304):,} buckets at one level")
def has_no_cap(length: int, wide_levels: int) -> None:
    """Three buckets in four survive the wide levels, and any later level keeps some of the lightest."""
    rng, columns = random.Random(length), list(range(length))
    excluded = frozenset(columns[-2:])
    drawn = [frozenset(c for c in columns if rng.random() < 0.5) for _ in range(60)]
    planted = _buckets_of(columns, (s for s in drawn if not excluded <= s))

    def estimate(level: Columns, bucket: Columns) -> float:
        if (len(level), bucket) in planted:
            return 0.5
        return 1.0 if len(level) <= wide_levels and not excluded <= bucket else 0.0

    sets = {s for s in (subsets(columns) if wide_levels == length else drawn) if not excluded <= s}
    expect("sets", got=bucket_search(columns, estimate, 0.5), expected=sets)


def _compare_on_unknowns(unknown: Unknowns, columns: list[int]) -> bool:
    threshold, estimates = unknown.value("threshold", float), dict[tuple[Columns, Columns], Any]()

    def estimate(level: Columns, bucket: Columns) -> Any:
        if (level, bucket) not in estimates:
            name = f"estimate of {sorted(bucket)} at {sorted(level)}"
            estimates[level, bucket] = unknown.value(name, float)
        return estimates[level, bucket]

    got = bucket_search(columns, estimate, threshold)
    expect("sets", got=got, expected=spec.bucket_search(estimate, threshold, columns))
    return True


# The definition takes 26 paths on two columns, and 677 on three. Code that also compares estimates with each
# other takes more, so each size is a check of its own, and only the larger need be lost.
@claim.proof(
    [{"columns": columns} for columns in ([], [4], [0, 1])],
    optional=True,
    scope="no column, one, and two in order; every finite threshold and estimate",
)
def keeps_them_for_every_estimate(unknown: Unknowns, columns: list[int]) -> bool:
    unknown.limit(paths=300)
    return _compare_on_unknowns(unknown, columns)


@claim.proof(
    lambda: [{"columns": by_profile(quick=[7, 2], ci=[1, 2, 0], deep=[1, 2, 0])}],
    optional=True,
    scope=lambda: f"{by_profile(2, 3, 3)} columns out of order; every finite threshold and estimate",
)
def keeps_them_for_every_estimate_out_of_order(unknown: Unknowns, columns: list[int]) -> bool:
    unknown.limit(paths=by_profile(300, 700, 5000))
    return _compare_on_unknowns(unknown, columns)
