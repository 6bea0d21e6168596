"""One step of the bucket search on symbolic sets and accurate symbolic estimates, in `impl` or `spec`.

These steps run the shipped code. `all_sizes.py` proves the whole search, but on the numbered sets of `spec`.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lemmacheck import Unknowns, part
from lemmacheck.impl import km
from lemmacheck.properties.generators.symbolic_sets import NEW_COLUMN, symbolic_set
from lemmacheck.properties.km.cases import unless_quick
from lemmacheck.properties.km.edge_estimates import found_sets, threshold_for
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns

next_level = part(km.next_level)

ROOT: Columns = frozenset()
LEVEL = symbolic_set("J")
NEXT_LEVEL = LEVEL | {NEW_COLUMN}


def both_searches() -> list[dict[str, str]]:
    """`quick` proves the steps of the shipped search only."""
    return [{"of": "impl"}, *unless_quick({"of": "spec"})]


class AccurateSearch:
    """The search of `impl` or of `spec`, for any θ and weights."""

    inputs = 0  # so that the whole search is its first level

    def __init__(self, unknown: Unknowns, of: str) -> None:
        self.unknown, self.of, self.theta = unknown, of, unknown.real("theta")
        self.weighed = 0
        unknown.assume(self.theta > 0)

    def weight(self, level: Columns, bucket: Columns) -> Any:
        weight = self.unknown.real(f"weight of {_name(level, bucket)}")
        self.unknown.assume(weight >= 0)
        return weight

    def estimate(self, level: Columns, bucket: Columns) -> Any:
        self.weighed += 1
        estimate = self.unknown.real(f"estimate of {_name(level, bucket)}")
        self.unknown.assume(spec.accurate(estimate, self.weight(level, bucket), self.theta))
        return estimate

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        return [self.estimate(level, bucket) for bucket in buckets]

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        raise TypeError("the search reads no coefficient")

    def kept_at_the_root(self) -> list[Columns]:
        if self.of == "spec":
            return list(spec.bucket_search(self.estimate, spec.threshold(self.theta), []))
        return found_sets(self, self.theta)

    def step(self, kept: list[Columns]) -> tuple[Columns, list[Columns]]:
        """From the buckets kept at `LEVEL`, the next level and those kept there."""
        if self.of == "spec":
            buckets, threshold = spec.split(set(kept), NEW_COLUMN), spec.threshold(self.theta)
            return NEXT_LEVEL, list(spec.survivors(self.estimate, threshold, NEXT_LEVEL, buckets))
        return next_level(LEVEL, kept, NEW_COLUMN, self.bucket_weights, threshold_for(self.theta))


def _name(level: Columns, bucket: Columns) -> str:
    return f"{bucket} at {level}".replace("frozenset()", "∅")
