"""`fourierCoeff`: the fast transform gives every Fourier coefficient. The role `spectrum`."""

import operator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck import Claim, Implementation, Unknowns, by_profile, expect, part, plain, require, role
from lemmacheck.impl import fourier
from lemmacheck.impl.bits import Bits, from_text
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import restriction_cases
from lemmacheck.properties.generators.targets import (
    TOLERANCE,
    Case,
    Target,
    all_tables,
    character_sums,
    set_of,
    target_cases,
)
from lemmacheck.spec import fourier as spec
from lemmacheck.spec import fourier_numbered as numbered

spectra = part(fourier.spectra)


@role(builtin=fourier.spectrum)
def spectrum(transform: Implementation, table: Bits) -> NDArray[np.float64]:
    """`(table) -> floats`: the 2ⁿ coefficients E[f χ_S], within 1e-9, where bit 0 reads as +1.

    Bit j of an index is column j, in both arrays.
    """
    return plain.floats(transform(table), len(table))


claim = Claim(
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


@claim.exhaustive(
    lambda: target_cases(all_tables(by_profile(2, 3, 3))),
    scope=lambda: f"every function of n ≤ {by_profile(2, 3, 3)}",
)
@claim.search(
    {"target": targets.tables(5, 3)},
    draws=(10, 80, 2000),
    examples=[{"target": targets.seeded_table(5)}],
    scope="n ≤ 5",
)
def is_the_definition(target: Target) -> None:
    defined = spec.spectrum(targets.definition(target), target["inputs"])
    require(spec.squares_sum_to_one(defined), "the squares do not sum to 1")
    expect("reference", got=targets.coefficients(target), expected={s: c for s, c in defined.items() if c})
    table = from_text(target["table"])
    _compare(spectrum(table), table)


def _table(inputs: int, kind: str, seed: int) -> Bits:
    """Constants and parities make the largest sums, and one point changed makes every coefficient tiny."""
    rng, size = np.random.default_rng(seed), 1 << inputs
    if kind == "random":
        return random_bits(rng, size)
    mask = {"constant": 0, "full parity": size - 1}.get(kind.removesuffix(" but once"), rng.integers(size))
    table: Bits = (np.bitwise_count(np.arange(size, dtype=np.int32) & int(mask)) + seed % 2) % 2
    if kind.endswith("but once"):
        table[rng.integers(size)] ^= 1
    return table


KINDS = ["random", "constant", "full parity", "constant but once", "parity but once"]


def _large_tables() -> list[Case]:
    every_kind = product(range(4, by_profile(11, 17, 19)), KINDS, (0, 1))
    past_a_short = [(12, "parity but once", 0), (15, "constant", 0), (16, "random", 0), (16, "constant", 1)]
    largest = [(n, "parity but once", 1) for n in by_profile(quick=[17], ci=[17, 18], deep=[19, 20, 22])]
    cases = sorted({*every_kind, *past_a_short, *largest})
    return [{"inputs": inputs, "kind": kind, "seed": seed} for inputs, kind, seed in cases]


@claim.search(
    {"inputs": st.integers(1, 10), "kind": st.sampled_from(KINDS), "seed": st.integers(0, 9999)},
    draws=(5, 100, 2000),
    examples=_large_tables,
    scope=lambda: f"n ≤ {by_profile(17, 18, 22)}: random tables, constants, parities, one point changed",
)
def is_right_on_large_tables(inputs: int, kind: str, seed: int) -> None:
    table = _table(inputs, kind, seed)
    _compare(spectrum(table), table)


def _batches() -> list[Case]:
    large = by_profile(quick=[], ci=[(2, 18), (1, 20)], deep=[(2, 21), (1, 23), (1, 25)])
    shapes = [(3, 2), (3, 7), (5, 15), *large]
    return [{"rows": rows, "inputs": inputs} for rows, inputs in shapes]


@claim.search(_batches, roles=[spectra], scope=lambda: f"many tables at once, n ≤ {by_profile(15, 20, 25)}")
def is_right_in_batches(rows: int, inputs: int) -> None:
    tables = np.stack([_table(inputs, ("constant but once", "random")[k % 2], k + 1) for k in range(rows)])
    for got, table in zip(spectra(tables), tables, strict=True):
        _compare(got, table)


@claim.exhaustive(
    lambda f: restriction_cases(f, 20, "every coefficient"),
    instance=FunctionFile,
    scope="every coefficient, on up to 20 of its inputs",
)
def is_right_on_the_instance(target: Target) -> None:
    table = from_text(target["table"])
    _compare(spectrum(table), table)


def _one_level(rows: list[Any]) -> list[Any]:
    from lemmacheck.impl.kernels.fourier import one_level

    return one_level(rows, operator.add, operator.sub)


one_level = part(_one_level, name="fourier.one_level")


@claim.proof(roles=[one_level], scope="the kernel's butterfly, on any two reals")
def a_butterfly_doubles_the_squares(unknown: Unknowns) -> Any:
    """`fourier.parseval` proves the identity itself."""
    before = [unknown.real("at 0"), unknown.real("at 1")]
    after = one_level(before)
    defined = [sum(before[x] * spec.character(s, (x,)) for x in (0, 1)) for s in spec.subsets([0])]
    is_doubled = sum(it**2 for it in after) == 2 * sum(it**2 for it in before)
    return unknown.all([is_doubled, *(got == sum_ for got, sum_ in zip(after, defined, strict=True))])


@claim.search([{"inputs": n} for n in (2, 7, 15)], roles=[spectra], scope=ALIASING_SCOPE)
def shares_no_array(inputs: int) -> None:
    tables = random_bits(np.random.default_rng(inputs), 2, 1 << inputs)
    require_no_aliasing(spectra, [tables])
    require_no_aliasing(fourier.spectrum, [tables[0]])


@claim.exhaustive(
    lambda: target_cases(all_tables(2)),
    roles=[spectra],
    scope="the numbered definitions, on every function of n ≤ 2",
)
@claim.search(
    {"target": targets.tables(4, 3)},
    draws=(2, 20, 500),
    examples=lambda: [{"target": targets.seeded_table(by_profile(4, 5, 7))}],
    roles=[spectra],
    scope=lambda: f"the numbered definitions, n ≤ {by_profile(4, 5, 7)}",
)
def is_the_numbered_definition(target: Target) -> None:
    """The proofs for all sizes are about these, so each is held to the one on sets."""
    n, f, coefficients = target["inputs"], targets.definition(target), targets.coefficients(target)
    cube, sets = spec.cube(n), range(1 << n)

    def bit(x: int) -> int:
        return f(cube[x])

    signs = numbered.as_signs(bit)
    defined = [numbered.coefficient(signs, n, s) for s in sets]
    expect("coefficients", got=spectra(from_text(target["table"])[None])[0], expected=defined)
    expect("norm", got=numbered.spectral_norm(signs, n), expected=spec.spectral_norm(coefficients))
    expect("mean square", got=numbered.mean_square(signs, n), expected=1)
    for level in range(n + 1):
        columns, bucket = frozenset(range(n - level, n)), (1 << level) // 3
        weight = spec.bucket_weight(coefficients, columns, set_of(bucket << n - level, n))
        expect("bucket weight", got=numbered.bucket_weight(signs, n, level, bucket), expected=weight)

    g = [c + Fraction(s % 3, 4) for s, c in enumerate(defined)]
    values = [spec.expansion({set_of(s, n): g[s] for s in sets}, x) for x in cube]
    expect("expansion", got=[numbered.expansion(g.__getitem__, n, x) for x in sets], expected=values)
    error = spec.uniform_error(lambda x: spec.sign_bit(values[cube.index(x)]), f, n)
    expect("error", got=numbered.uniform_error(numbered.sign_of(g.__getitem__, n), bit, n), expected=error)
