"""Def 5.1: the error of a hypothesis, and the examples drawn from a distribution."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Distribution, Trials, by_profile, expect, observe, part
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import to_numbers, to_rows
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.common_checks import SEED_SCOPE, require_follows_seed
from lemmacheck.properties.generators.pac_trials import trials_with_power
from lemmacheck.properties.pac.tables import WIDTH, table_function
from lemmacheck.spec import pac as spec
from lemmacheck.spec.language import rank

error = part(impl.error)
draw_examples = part(impl.Distribution.draw)
_DOMAIN_BITS = st.integers(0, 1)


claim = Claim(
    "pac.error",
    "The computed error is the exact mass on which hypothesis and target differ",
    source="Def 5.1",
    lemmas=[spec.error],
    roles=[error],
)


def _all_weighted_pairs() -> Iterator[dict[str, Any]]:
    rows = product(range(3), range(2), range(2))
    return ({"rows": it} for it in product(rows, repeat=by_profile(2, 2, 3)) if any(row[0] for row in it))


@claim.exhaustive(_all_weighted_pairs, scope=lambda: f"{by_profile(2, 2, 3)} points, weights ≤ 2")
@claim.search(
    {"rows": st.lists(st.tuples(st.integers(1, 2**57), _DOMAIN_BITS, _DOMAIN_BITS), min_size=1, max_size=32)},
    scope="drawn distributions",
    draws=(8, 80, 800),
    examples=[{"rows": [[2**57, 0, 0], [1, 1, 0]]}],
)
def is_the_mass_of_the_difference(rows: list[list[int]]) -> None:
    """A row holds a point's weight, and its labels under the hypothesis and the target."""
    weights, h, f = map(list, zip(*rows, strict=True))
    points = to_rows(np.arange(len(rows)), WIDTH)
    masses = {as_string(x): Fraction(weight, sum(weights)) for x, weight in zip(points, weights, strict=True)}
    got = error(table_function(h), table_function(f), impl.Distribution(points, np.array(weights)))
    expect("error", got=got, expected=spec.error(lambda x: h[rank(x)], lambda x: f[rank(x)], masses))
    observe(most_points=len(rows), bits_of_the_largest_weight=max(weights).bit_length())


_WEIGHTS = [{"weights": [1, 1]}, {"weights": [0, 3, 0, 1, 2, 0]}]


def _weighted(weights: list[int]) -> impl.Distribution:
    return impl.Distribution(to_rows(np.arange(len(weights)), WIDTH), np.array(weights))


@claim.statistical(_WEIGHTS, scope="2 distributions", roles=[draw_examples])
def examples_follow_the_distribution(weights: list[int]) -> Trials:
    distribution, draws, gap = _weighted(weights), 4000, 0.05

    def strays(rng: np.random.Generator) -> bool:
        places = to_numbers(draw_examples(distribution, draws, rng))
        shares = np.bincount(places, minlength=len(weights)) / draws
        return bool(abs(shares - distribution.weights / sum(weights)).max() > gap)

    hoeffding = 2 * len(weights) * np.exp(-2 * draws * gap**2)
    return trials_with_power(strays, hoeffding)


@claim.exhaustive(
    [*(case | {"samples": 3} for case in _WEIGHTS), {"weights": [200, 1, 99], "samples": 1}],
    scope="all coins, for 3 distributions and up to 3 examples",
    roles=[draw_examples],
)
def examples_are_independent_draws(weights: list[int], samples: int) -> Distribution:
    distribution, masses = _weighted(weights), [Fraction(weight, sum(weights)) for weight in weights]
    every_sample = product(range(len(weights)), repeat=samples)
    return Distribution(
        lambda rng: to_numbers(draw_examples(distribution, samples, rng)),
        equals={sample: prod(masses[place] for place in sample) for sample in every_sample},
    )


@claim.search([{"size": 257}, {"size": 65_537}], scope="up to 65,537 points, which all differ but one")
def adds_up_many_points(size: int) -> None:
    distribution = impl.uniform_on(to_rows(np.arange(size), 17))
    got = error(lambda points: points.max(axis=1), impl.zero, distribution)
    expect("error", got=got, expected=Fraction(size - 1, size))


@claim.search(
    [{"size": size, "weight": weight} for size in (257, 65_537) for weight in (1, 2**8, 2**32, 2**61)],
    scope="all the mass on the last two of up to 65,537 points, with weights up to 2⁶¹; " + SEED_SCOPE,
    roles=[draw_examples],
)
def examples_reach_the_last_points(size: int, weight: int) -> None:
    """A right sampler misses one of the two with probability 2⁻¹²⁷."""
    weights = np.zeros(size, np.int64)
    weights[-2:] = weight
    distribution = impl.Distribution(to_rows(np.arange(size), 17), weights)

    def places(rng: np.random.Generator) -> Any:
        return to_numbers(draw_examples(distribution, 128, rng)).tolist()

    expect("points drawn", got=set(places(np.random.default_rng(size))), expected={size - 2, size - 1})
    require_follows_seed(places)
