"""The count of operations that Cslib states for `kmLearner`, and leaves informal."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from lemmacheck import Claim, by_profile, case_rng, expect, measure, part
from lemmacheck.impl import km
from lemmacheck.impl.km import Columns
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.targets import Tree
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import doubling_sizes
from lemmacheck.properties.km.kernel_bodies import install_python_bodies
from lemmacheck.spec import running_time as spec

run, hypothesis, bucket_estimate = part(km.run), part(km.hypothesis), part(km.bucket_estimate)

_BLOCK = 4096  # samples, which the kernel takes at once

claim = Claim(
    "km.time",
    "On accurate samples the learner takes O(n² m/θ²) steps: 8/θ² estimates a level, each from the m samples",
    source="kmLearner",
    lemmas=[spec.km_time],
)


@dataclass
class _FlatSpectrum:
    """The exact estimates of a bent function on the last k columns: all 2^k coefficients have size θ."""

    inputs: int
    k: int

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        weight, none = Fraction(1, 2 ** min(len(level), self.k)), Fraction(0)
        return [weight if min(it, default=self.inputs) >= self.inputs - self.k else none for it in buckets]

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        return [Fraction(1, 2 ** (self.k // 2))] * len(sets)


def _search(n: int, k: int) -> None:
    with measure():
        found = hypothesis(_FlatSpectrum(n, k), Fraction(1, 2 ** (k // 2)))
    expect("sets found", got=len(found.coefficients), expected=2**k)


@claim.growth(
    doubling_sizes("n", 64, 1024, 4096),
    size=lambda n: n,
    steps=lambda n: spec.km_time(n, inverse_theta_squared=4, samples=1),
    scope="the search on exact estimates, at θ = 1/2",
    roles=[hypothesis],
)
def searches_in_time_polynomial_in_n(n: int) -> None:
    _search(n, 2)


@claim.growth(
    lambda: [{"k": k} for k in range(2, by_profile(8, 10, 12) + 1, 2)],
    size=lambda k: 2**k,
    steps=lambda buckets: spec.km_time(16, inverse_theta_squared=buckets, samples=1),
    scope="the search on exact estimates, with 1/θ² heavy sets",
    roles=[hypothesis],
)
def searches_in_time_linear_in_the_buckets(k: int) -> None:
    _search(16, k)


@claim.growth(
    doubling_sizes("m", 1024, 16_384, 262_144),
    size=lambda m: m,
    steps=lambda m: spec.km_time(8, inverse_theta_squared=1, samples=m),
    scope="one estimate from m samples",
    roles=[bucket_estimate],
)
def estimates_in_time_linear_in_the_samples(m: int) -> None:
    samples = random_bits(case_rng(), m, 3, 8)
    with measure():
        estimate = bucket_estimate(lambda points: points[:, 0], samples, frozenset({0, 1}), frozenset({0}))
    expect("estimate", got=estimate, expected=1)


@claim.growth(
    doubling_sizes("n", 32, 128, 512),
    size=lambda n: n,
    steps=lambda n: spec.km_time(n, inverse_theta_squared=1, samples=_BLOCK),
    scope="the whole learner on one column, with its compiled kernel",
    roles=[run],
)
def learns_in_time_polynomial_in_n(n: int) -> None:
    install_python_bodies()
    target, samples = Tree.from_nested(n, [0, 0, 1]), Samples.drawn(n, _BLOCK, case_rng())
    with measure():
        learned = run(target, samples, Fraction(1))
    expect("sets found", got=list(learned.hypothesis.coefficients), expected=[frozenset({0})])
