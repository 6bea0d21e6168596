"""Mistakes in the transform, and in weighing and rounding a spectrum."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmacheck import mistake
from lemmacheck.impl import fourier, km
from lemmacheck.impl.bits import Bits, Function
from lemmacheck.impl.fourier import Spectrum, summary, trees
from lemmacheck.impl.fourier.summary import Summary, columns_in_use
from lemmacheck.impl.km import Columns
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.fourier.norms import summarise
from lemmacheck.properties.fourier.parseval import mean_square, total_weight
from lemmacheck.properties.fourier.sign_rounding import is_minus, sign_of
from lemmacheck.properties.fourier.spectrum import one_level, spectra, spectrum
from lemmacheck.properties.fourier.tree_norm import defined_leaves, node_terms
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import character_sums
from lemmacheck.properties.km.estimates import bucket_estimate
from lemmacheck.properties.km.learner import expansion
from lemmacheck.spec import fourier_numbered as numbered

wrong_spectrum = mistake(spectrum, caught_by="fourier.spectrum")


@wrong_spectrum
def one_reads_as_plus(table: Bits) -> Spectrum:
    """Maps a bit b to 2b − 1, and so negates every coefficient."""
    return fourier.spectrum(1 - table)


@wrong_spectrum
def unitary_scale(table: Bits) -> Spectrum:
    """Divides by the square root of 2ⁿ, as the unitary transform does."""
    return np.asarray(character_sums(table) / len(table) ** 0.5)


@wrong_spectrum
def first_column_highest(table: Bits) -> Spectrum:
    """Numbers the sets with column 0 as the most significant bit."""
    return fourier.spectrum(table).reshape((2,) * (len(table).bit_length() - 1)).T.ravel()


@wrong_spectrum
def sums_in_bytes(table: Bits) -> Spectrum:
    """Adds in signed bytes, which hold every sum up to 6 inputs and nearly every one at 7."""
    return character_sums(table).astype(np.int8) / len(table)


@wrong_spectrum
def sums_in_shorts(table: Bits) -> Spectrum:
    """Adds in 16 bits, which overflows only on a function of 15 or more inputs that is near a parity."""
    return character_sums(table).astype(np.int16) / len(table)


@wrong_spectrum
def half_precision(table: Bits) -> Spectrum:
    """Stores the coefficients in 16-bit floats, which are exact up to 12 inputs."""
    return fourier.spectrum(table).astype(np.float16)


@wrong_spectrum
def tidies_small_values(table: Bits) -> Spectrum:
    """Takes coefficients below 1e-4 for rounding noise, and sets them to 0."""
    coefficients = fourier.spectrum(table)
    return np.where(abs(coefficients) < 1e-4, 0, coefficients)


@wrong_spectrum
def blocks_never_joined(table: Bits) -> Spectrum:
    """Transforms blocks of 65,536 entries, and forgets the levels between the blocks."""
    blocks = table.reshape(-1, min(len(table), 1 << 16))
    return fourier.spectra(blocks).ravel() / len(blocks)


@mistake(spectra, caught_by="fourier.spectrum")
def rows_run_together(tables: NDArray[np.uint8]) -> Spectrum:
    """Adds the constant of 1 − 2b to the first row alone."""
    coefficients = fourier.spectra(tables)
    coefficients[1:, 0] -= 1
    return coefficients


@mistake(bucket_estimate, caught_by="fourier.bucket-weight")
def one_point_twice(f: Function, samples: NDArray[np.uint8], *where: Any) -> float:
    """Uses x where y belongs, so that every term is a square."""
    return km.bucket_estimate(f, samples[:, [0, 0, 2]], *where)


@mistake(expansion, caught_by="fourier.sign-rounding")
def positive_is_one(coefficients: dict[frozenset[int], float]) -> Function:
    """Gives bit 1 where the expansion is positive."""
    return Expansion({s: -c for s, c in coefficients.items()})


@mistake(summarise, caught_by="fourier.tree-norm")
def norm_of_sums(f: FunctionFile, most: int) -> Summary:
    """Takes the norm before dividing the sums by the size of the table."""
    right = summary.summarise(f, most)
    return replace(right, spectral_norm=right.spectral_norm * 2 ** len(columns_in_use(f)))


@mistake(summarise, caught_by="fourier.norm-at-least-one")
def signed_norm(f: FunctionFile, most: int) -> Summary:
    """Sums the coefficients with their signs."""
    right = summary.summarise(f, 1 << 20)
    return replace(right, spectral_norm=sum(right.heaviest.values()))


@mistake(summarise, caught_by="fourier.summary")
def largest_without_the_constant(f: FunctionFile, most: int) -> Summary:
    """Leaves the empty set out of the largest coefficient."""
    others = (abs(c) for s, c in summary.summarise(f, 2).heaviest.items() if s)
    return replace(summary.summarise(f, most), largest=max(others, default=0))


@mistake(bucket_estimate, caught_by="fourier.bucket-weight")
def never_negative(f: Function, samples: NDArray[np.uint8], *where: Any) -> float:
    """Takes the size of the mean, which is right on the whole cube and too large on a few samples."""
    return abs(km.bucket_estimate(f, samples, *where))


@mistake(bucket_estimate, caught_by="fourier.bucket-weight")
def bucket_in_one_word(f: Function, samples: NDArray[np.uint8], level: Columns, bucket: Columns) -> float:
    """Wraps the bucket's columns round at 64, and so weighs another bucket."""
    return km.bucket_estimate(f, samples, level, frozenset(column % 64 for column in bucket))


@mistake(is_minus, caught_by="fourier.sign-rounding")
def sign_with_a_tolerance(value: Any) -> Any:
    """Takes a sum just below 0 for a tie, where the error is 1 and the squared distance less."""
    return value < Fraction(-1, 10**12)


@mistake(one_level, caught_by="fourier.spectrum")
def butterfly_in_place(rows: list[Any]) -> list[Any]:
    """Overwrites the first entry with the sum before it takes the difference."""
    return [rows[0] + rows[1], (rows[0] + rows[1]) - rows[1]]


@mistake(node_terms, caught_by="fourier.tree-norm")
def children_not_halved(bit: int, if_zero: dict[int, float], if_one: dict[int, float]) -> dict[int, float]:
    """Forgets that each child covers half of the cube."""
    return {mask: 2 * value for mask, value in trees.node_terms(bit, if_zero, if_one).items()}


@mistake(mean_square, caught_by="fourier.parseval")
def square_of_the_mean(f: numbered.RealFunction, n: int) -> Fraction:
    """Takes E[f]² for E[f²]."""
    return numbered.coefficient(f, n, 0) ** 2


@mistake(total_weight, caught_by="fourier.parseval")
def without_the_empty_set(f: numbered.RealFunction, n: int) -> Fraction:
    """Sums the squares over the nonempty sets only, which gives the variance."""
    return numbered.bucket_weight(f, n) - numbered.coefficient(f, n, 0) ** 2


@mistake(sign_of, caught_by="fourier.sign-rounding")
def rounded_like_a_bit(coefficients: numbered.Coefficients, n: int) -> numbered.BooleanFunction:
    """Rounds at 1/2, as if the values were 0 and 1 and not ±1."""
    return lambda x: 1 if 2 * numbered.expansion(coefficients, n, x) < 1 else 0


@mistake(defined_leaves, caught_by="fourier.tree-norm")
def inner_nodes_for_leaves(tree: numbered.Tree, node: int) -> int:
    """Counts the tests of a tree, which are one fewer than its leaves."""
    return numbered.leaf_count(tree, node) - 1
