"""The fast transform, which is the role `spectrum`, and the lemmas that weigh and round a spectrum."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck import Claim, Implementation, by_profile, expect, part, plain, require, role
from lemmacheck.impl import fourier, km
from lemmacheck.impl.bits import Bits, from_text
from lemmacheck.properties import targets
from lemmacheck.properties.fourier_instances import Case, Given, restriction
from lemmacheck.properties.km import expansion
from lemmacheck.properties.km_estimates import bucket_estimate
from lemmacheck.properties.targets import Target, all_tables, character_sums, set_of
from lemmacheck.spec import fourier as spec
from lemmacheck.spec import km as spec_km

TOLERANCE = 1e-9

spectra = part(fourier.spectra)


@role(builtin=fourier.spectrum)
def spectrum(transform: Implementation, table: Bits) -> NDArray[np.float64]:
    """`(table) -> floats`: the 2ⁿ coefficients E[f χ_S], within 1e-9, where bit 0 reads as +1.

    Bit j of an index is column j, in both arrays.
    """
    return plain.floats(transform(table), len(table))


def each(functions: Iterable[Target]) -> Iterable[Case]:
    return ({"target": target} for target in functions)


transform = Claim(
    "fourier.spectrum",
    "The fast transform gives E[f χ_S] for every S; the squares sum to 1",
    source="fourierCoeff",
    lemmas=[spec.coefficient, spec.squares_sum_to_one],
    roles=[spectrum],
)


def _compare(got: NDArray[Any], table: Bits) -> None:
    expected = character_sums(table) / len(table)
    worst = int(np.argmax(abs(got - expected)))
    require(
        abs(got[worst] - expected[worst]) <= TOLERANCE,
        f"wrong coefficient of the set {sorted(set_of(worst, worst.bit_length()))}, at index {worst}",
        expected=expected[worst],
        got=got[worst],
    )


@transform.exhaustive(
    lambda: each(all_tables(by_profile(2, 3, 3))),
    scope=lambda: f"every function of n ≤ {by_profile(2, 3, 3)}",
)
@transform.search({"target": targets.tables(5, 3)}, draws=(10, 80, 2000), scope="n ≤ 5")
def is_the_definition(target: Target) -> None:
    defined = spec.spectrum(targets.definition(target), target["inputs"])
    require(spec.squares_sum_to_one(defined), "the squares do not sum to 1")
    expect("reference", got=targets.coefficients(target), expected={s: c for s, c in defined.items() if c})
    _compare(spectrum(table := from_text(target["table"])), table)


def _table(inputs: int, kind: str, seed: int) -> Bits:
    """Constants and parities make the largest sums, and one point changed makes every coefficient tiny."""
    rng, size = np.random.default_rng(seed), 1 << inputs
    if kind == "random":
        return rng.integers(2, size=size, dtype=np.uint8)
    mask = {"constant": 0, "full parity": size - 1}.get(kind.removesuffix(" but once"), rng.integers(size))
    table: Bits = (np.bitwise_count(np.arange(size, dtype=np.int32) & int(mask)) + seed % 2) % 2
    table[rng.integers(size)] ^= kind.endswith("but once")
    return table


KINDS = ["random", "constant", "full parity", "constant but once", "parity but once"]


def _large_tables() -> list[Case]:
    every_kind = product(range(4, by_profile(11, 17, 19)), KINDS, (0, 1))
    past_a_short = [(12, "parity but once", 0), (15, "constant", 0), (16, "random", 0), (16, "constant", 1)]
    largest = [(n, "parity but once", 1) for n in by_profile([17], [17, 18], [19, 20, 22])]
    cases = sorted({*every_kind, *past_a_short, *largest})
    return [{"inputs": inputs, "kind": kind, "seed": seed} for inputs, kind, seed in cases]


@transform.search(
    {"inputs": st.integers(1, 10), "kind": st.sampled_from(KINDS), "seed": st.integers(0, 9999)},
    draws=(5, 100, 2000),
    examples=_large_tables,
    scope=lambda: f"n ≤ {by_profile(17, 18, 22)}: random tables, constants, parities, one point changed",
)
def is_right_on_large_tables(inputs: int, kind: str, seed: int) -> None:
    _compare(spectrum(table := _table(inputs, kind, seed)), table)


def _batches() -> list[Case]:
    shapes = [(3, 2), (3, 7), (5, 15), *by_profile([], [(2, 18), (1, 20)], [(2, 21), (1, 23), (1, 25)])]
    return [{"rows": rows, "inputs": inputs} for rows, inputs in shapes]


@transform.search(
    _batches, roles=[spectra], scope=lambda: f"many tables at once, n ≤ {by_profile(15, 20, 25)}"
)
def is_right_in_batches(rows: int, inputs: int) -> None:
    tables = np.stack([_table(inputs, ("constant but once", "random")[k % 2], k + 1) for k in range(rows)])
    for got, table in zip(spectra(tables), tables, strict=True):
        _compare(got, table)


@transform.exhaustive(
    lambda f: each([restriction(f, 20)]), instance=Given, scope="every coefficient, on up to 20 of its inputs"
)
def is_right_on_the_instance(target: Target) -> None:
    _compare(spectrum(table := from_text(target["table"])), table)


built_in_estimate = part(km.bucket_estimate)

bucket_weight = Claim(
    "fourier.bucket-weight",
    "The mean of the estimator over all (x, y, z) is the bucket's weight",
    source="bucketWeight_eq_expect_sample",
    lemmas=[spec.bucket_weight, spec_km.bucket_estimate],
    roles=[bucket_estimate],
)


@bucket_weight.exhaustive(
    lambda: each(all_tables(2)), scope="every function of n ≤ 2, every level and bucket"
)
@bucket_weight.search(
    {"target": st.integers(0, 255).map(lambda table: targets.table_target(3, f"{table:08b}"))},
    draws=(1, 8, 40),
    scope="n = 3, every level and bucket",
)
@bucket_weight.exhaustive(
    lambda f: each([restriction(f, 4)]), instance=Given, scope="every level and bucket, on 4 of its inputs"
)
def is_estimated_without_bias(target: Target) -> None:
    _require_no_bias(bucket_estimate, target)


# Seven million points are too many for outside code that asks one at a time.
@bucket_weight.exhaustive(
    lambda: each(all_tables(by_profile(1, 3, 3))),
    roles=[built_in_estimate],
    scope=lambda: f"the built-in estimator, on every function of n ≤ {by_profile(1, 3, 3)}",
)
def the_built_in_estimator_has_no_bias(target: Target) -> None:
    _require_no_bias(built_in_estimate, target)


def _require_no_bias(estimate: Callable[..., float], target: Target) -> None:
    n, f, coefficients = target["inputs"], targets.build(target), targets.coefficients(target)
    samples = np.array(spec.cube(3 * n), np.uint8).reshape(-1, 3, n)
    for level in spec.subsets(range(n)):
        for bucket in spec.subsets(level):
            got = estimate(f, samples, level, bucket)
            weight = spec.bucket_weight(coefficients, level, bucket)
            where = f"the bucket {sorted(bucket)} of the level {sorted(level)}"
            require(abs(got - weight) <= TOLERANCE, f"wrong mean for {where}", expected=weight, got=got)


sign_rounding = Claim(
    "fourier.sign-rounding",
    "The error of sign(g) is at most E[(f − g)²]",
    source="uniformError_kmHypothesis_le",
    lemmas=[spec.error_at_most_squared_distance, spec.uniform_error, spec.sign_bit],
    roles=[expansion],
)


def _small_roundings() -> Iterable[Case]:
    inputs = by_profile(1, 2, 2)
    for target in all_tables(inputs):
        grid = (-8, -1, 0, 1, 8) if target["inputs"] == 1 else (-4, 0, 4)
        yield from ({"target": target, "eighths": g} for g in product(grid, repeat=len(target["table"])))


def _near(target: Target, noise: Iterable[int] = ()) -> Case:
    """The target's coefficients, rounded to eighths, and some of them moved."""
    eighths = np.round(8 * character_sums(from_text(target["table"])) / len(target["table"])).astype(int)
    for index, change in zip(range(len(eighths)), noise, strict=False):
        eighths[index] += change
    return {"target": target, "eighths": eighths}


@sign_rounding.exhaustive(
    _small_roundings, scope=lambda: f"every f of n ≤ {by_profile(1, 2, 2)}, every g on a grid that has ties"
)
@sign_rounding.search(
    st.builds(_near, targets.tables(4, 2), st.lists(st.integers(-4, 4), max_size=16)),
    draws=(10, 80, 2000),
    scope="n ≤ 4, g near f",
)
@sign_rounding.exhaustive(
    lambda f: [_near(restriction(f, 6))], instance=Given, scope="its spectrum in eighths, on 6 of its inputs"
)
def errs_within_the_squared_distance(target: Target, eighths: list[int]) -> None:
    n, cube = target["inputs"], spec.cube(target["inputs"])
    g = {set_of(index, n): Fraction(value, 8) for index, value in enumerate(eighths) if value}
    signs = expansion({s: float(c) for s, c in g.items()})(np.array(cube, np.uint8)).tolist()
    h = dict(zip(cube, signs, strict=True)).__getitem__
    require(spec.error_at_most_squared_distance(h, targets.definition(target), g, n), "the error is larger")
    expect("signs", got=signs, expected=[spec.sign_bit(spec.expansion(g, x)) for x in cube])
