"""The learner between the paper's two: under a linear code, each example halves the search for w*."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from lemmacheck.impl.bits import Bits, Function, Points, to_bits, to_number, to_numbers
from lemmacheck.impl.code import ConcatenatedCode
from lemmacheck.impl.language import Language
from lemmacheck.impl.pac import searching_learner


class Solutions(NamedTuple):
    """origin + c · basis over GF(2). They come in lexicographic order as c counts up from 0."""

    origin: Bits
    basis: Points


def solve(coefficients: Points, sides: Bits) -> Solutions | None:
    """The w with coefficients · w = sides, or None if there is none.

    Each equation is solved for its last variable, which then depends on earlier ones alone. So two solutions
    first differ in a free variable, and the order of the free variables is that of the whole.
    """
    p = coefficients.shape[1]
    reduced = _eliminate(map(to_number, np.column_stack([coefficients[:, ::-1], sides])))
    if 0 in reduced:
        return None
    # Row 0 is the right-hand side, and row j is what setting the free variable j to 1 changes.
    effects = np.eye(p + 1, dtype=np.uint8)
    for pivot, equation in reduced.items():
        effects[:, pivot] = to_bits(equation, p + 1)[::-1]
    rows = np.delete(effects, list(reduced), axis=0)[:, 1:]
    return Solutions(rows[0], rows[1:])


def _eliminate(equations: Iterable[int]) -> dict[int, int]:
    """Gauss–Jordan. Bit j of an equation is variable j, from 1, and bit 0 is its right-hand side."""
    reduced: dict[int, int] = {}
    for equation in equations:
        for pivot, other in reduced.items():
            if equation >> pivot & 1:
                equation ^= other
        if equation:
            last = equation.bit_length() - 1
            reduced = {
                pivot: other ^ equation if other >> last & 1 else other for pivot, other in reduced.items()
            }
            reduced[last] = equation
    return reduced


def equation_learner(language: Language, code: ConcatenatedCode, points: Points, labels: Bits) -> Function:
    """As Claim 6.2, but it tries only the 2^(p − r) certificates whose codewords agree with the sample."""
    return searching_learner(partial(_first_solution, language, code, points, labels), code, points, labels)


def _first_solution(
    language: Language, code: ConcatenatedCode, points: Points, labels: Bits, z: Bits
) -> Bits | None:
    """w*, as the first accepted one among the certificates whose codewords agree with the sample."""
    useful = (points[:, : len(z)] == z).all(axis=1)
    indices, places = np.unique(to_numbers(points[useful, len(z) :]), return_index=True)
    solutions = solve(code.generator.T[indices], labels[useful][places])
    if solutions is None:
        return None
    # A 1-example shows that z is a member, so a lone solution is w* without asking.
    return language.scan(z, *solutions).certificate if len(solutions.basis) else solutions.origin
