"""Facts of Fourier analysis for every n, each by induction on the columns.

A lemma is a function that returns nothing. Its contract states the fact, and its body is the proof: a call of
itself is the induction hypothesis. The prover checks a contract before it uses it, so nothing is assumed.
"""

from lemmacheck import Unknowns
from lemmacheck.spec.fourier_numbered import (
    BooleanFunction,
    RealFunction,
    bucket_weight,
    coefficient,
    expansion,
    mean_square,
    spectral_norm,
    uniform_error,
)


def state_contracts(unknown: Unknowns) -> None:
    """Tells the prover that each definition terminates and no weight is negative, and states two lemmas."""
    for by_columns in coefficient, expansion, mean_square, uniform_error:
        unknown.contract(by_columns, requires=lambda n: n >= 0, decreases=lambda n: n)
    for by_levels in bucket_weight, spectral_norm:
        unknown.contract(
            by_levels,
            requires=lambda n, level: 0 <= level <= n,
            ensures=lambda result: result >= 0,
            decreases=lambda n, level: n - level,
        )
    unknown.contract(
        _weight_is_the_mean_of_two_restrictions,
        requires=lambda n, level: 0 <= level < n,
        ensures=lambda f, n, level, bucket, prefix: (
            2 * bucket_weight(f, n, level, bucket, prefix)
            == bucket_weight(f, n - 1, level, bucket, 2 * prefix)
            + bucket_weight(f, n - 1, level, bucket, 2 * prefix + 1)
        ),
        decreases=lambda n, level: n - level,
    )
    unknown.contract(
        parseval,
        requires=lambda n: n >= 0,
        ensures=lambda f, n, prefix: bucket_weight(f, n, 0, 0, prefix) == mean_square(f, n, prefix),
        decreases=lambda n: n,
    )


def _weight_is_the_mean_of_two_restrictions(
    f: RealFunction, n: int, level: int, bucket: int, prefix: int
) -> None:
    """At the last level this is ((a + b)/2)² + ((a − b)/2)² = (a² + b²)/2."""
    if level + 1 < n:
        _weight_is_the_mean_of_two_restrictions(f, n, level + 1, 2 * bucket, prefix)
        _weight_is_the_mean_of_two_restrictions(f, n, level + 1, 2 * bucket + 1, prefix)


def parseval(f: RealFunction, n: int, prefix: int = 0) -> None:
    """Σ_S f̂(S)² = E[f²]."""
    if n > 0:
        _weight_is_the_mean_of_two_restrictions(f, n, 0, 0, prefix)
        parseval(f, n - 1, 2 * prefix)
        parseval(f, n - 1, 2 * prefix + 1)


def signs_weigh_one(unknown: Unknowns, signs: RealFunction, inputs: int) -> None:
    """For a function into ±1, Σ_S f̂(S)² = 1."""

    def squares_are_one(n: int, prefix: int) -> None:
        if n > 0:
            squares_are_one(n - 1, 2 * prefix)
            squares_are_one(n - 1, 2 * prefix + 1)

    unknown.contract(
        squares_are_one,
        requires=lambda n: n >= 0,
        ensures=lambda n, prefix: mean_square(signs, n, prefix) == 1,
        decreases=lambda n: n,
    )
    squares_are_one(inputs, 0)
    parseval(signs, inputs)


def rounding_errs_within_the_distance(
    unknown: Unknowns, h: BooleanFunction, f: BooleanFunction, difference: RealFunction, inputs: int
) -> None:
    """For h = sign(g) and the difference f − g, the error of h is at most E[(f − g)²]."""

    def in_both_halves(n: int, prefix: int) -> None:
        if n > 0:
            in_both_halves(n - 1, 2 * prefix)
            in_both_halves(n - 1, 2 * prefix + 1)

    unknown.contract(
        in_both_halves,
        requires=lambda n: n >= 0,
        ensures=lambda n, prefix: uniform_error(h, f, n, prefix) <= mean_square(difference, n, prefix),
        decreases=lambda n: n,
    )
    in_both_halves(inputs, 0)


def any_boolean_function(unknown: Unknowns) -> BooleanFunction:
    """An uninterpreted function from points to bits."""
    is_one = unknown.mapping("f", bool)
    return lambda x: 1 if is_one(x) else 0
