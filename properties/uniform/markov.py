"""Claim 9.2: by Markov's inequality, a small error leaves most words decodable."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, observe, part, premise, require
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.code import code_for
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.properties.uniform.protocol import with_errors
from lemmacheck.spec import uniform as spec

decodable_share = part(impl.decodable_share)
defined_share = part(spec.decodable_share, name="uniform.defined_share")
required_error = part(spec.required_error)


claim = Claim(
    "uniform.markov",
    "If the error is at most ε*/100, at least 99% of the x give a word with at most t errors",
    source="Claim 9.2",
    lemmas=[spec.required_error, spec.decodable_share, spec.meets_markovs_bound],
    roles=[decodable_share],
)


def _partitions(total: int, largest: int) -> Iterator[list[int]]:
    """The falling lists of numbers from 1 to `largest` whose sum is at most `total`."""
    yield []
    for first in range(1, min(total, largest) + 1):
        yield from ([first, *rest] for rest in _partitions(total - first, first))


def _all_error_counts() -> Iterator[dict[str, Any]]:
    n, code = by_profile(8, 9, 10), code_for(1)
    allowed = int(spec.required_error(code.radius, code.length) * (code.length << n))
    return ({"n": n, "p": 1, "errors": it} for it in _partitions(allowed, code.length))


@claim.exhaustive(
    _all_error_counts, scope=lambda: f"all numbers of errors at the x, n = {by_profile(8, 9, 10)}, N = 8"
)
@claim.search(
    {"n": st.integers(7, 10), "p": st.integers(1, 4), "errors": st.lists(st.integers(1, 9), max_size=12)},
    scope="drawn numbers of errors",
    draws=(4, 40, 400),
    examples=[{"n": 10, "p": 4, "errors": [8] * 8 + [7]}],
)
def most_words_decode(n: int, p: int, errors: list[int]) -> None:
    """The last x have these numbers of errors, as far as the premise allows."""
    code = code_for(p)
    allowed = spec.required_error(code.radius, code.length) * (code.length << n)
    errors_at = [0] * (1 << n)
    for place, number in enumerate(errors, 1):
        errors_at[-place] = min(number, code.length, int(allowed) - sum(errors_at[-len(errors) :]))
    premise(sum(errors_at) <= allowed)
    target = impl.unif_concept(np.ones(p, np.uint8), code)
    share = decodable_share(with_errors(target, errors_at, code), target, all_points(n), code)
    expect("share of decodable words", got=share, expected=spec.decodable_share(errors_at, code.radius))
    observe(largest_bad_share=float(1 - share))
    require(share >= spec.MARKOV_SHARE, "too few words decode", expected=spec.MARKOV_SHARE, got=share)
    observe(largest_n=n, largest_N=code.length)


@claim.search([{"p": 65}], scope="words with t, t + 1 and just 256 errors, N = 1,024")
def counts_many_errors(p: int) -> None:
    code = code_for(p)
    errors_at = [code.radius, code.radius + 1, 256, 512]
    target = impl.unif_concept(np.ones(p, np.uint8), code)
    share = decodable_share(with_errors(target, errors_at, code), target, all_points(2), code)
    expect("share of decodable words", got=share, expected=spec.decodable_share(errors_at, code.radius))


def _any_errors(unknown: Unknowns) -> tuple[list[int], int]:
    """The errors at any number of x, and any t. Each word that is lost has taken t + 1 of the errors."""
    errors_at, radius = unknown.integers("errors at each x", low=0), unknown.integer("t", 0)
    unknown.assume(len(errors_at) > 0)

    def lost_words_are_paid_for(words: int) -> None:
        if words > 0:
            lost_words_are_paid_for(words - 1)

    def decodable(words: int) -> int:
        return sum(1 for errors in errors_at[:words] if errors <= radius)

    unknown.contract(
        lost_words_are_paid_for,
        requires=lambda words: 0 <= words <= len(errors_at),
        ensures=lambda words: (words - decodable(words)) * (radius + 1) <= sum(errors_at[:words]),
        decreases=lambda words: words,
    )
    lost_words_are_paid_for(len(errors_at))
    return errors_at, radius


@claim.proof(scope="from Markov's bound to 99%, for every t and N", roles=[required_error])
def the_required_error_loses_one_word_in_100(unknown: Unknowns) -> Any:
    """On numbers alone, where z3 can show a fault that would take hundreds of x."""
    radius, length = unknown.integer("t", 0), unknown.integer("N", 1)
    decodable, mean_errors = unknown.real("share of decodable words"), unknown.real("mean number of errors")
    unknown.assume(spec.meets_markovs_bound(decodable, mean_errors, radius))
    unknown.assume(mean_errors / length <= required_error(radius, length))
    return decodable >= spec.MARKOV_SHARE


@claim.proof(
    scope="Markov's bound and the 99%, for every t, N and errors at any number of x", roles=[defined_share]
)
def each_lost_word_costs_more_than_t_errors(unknown: Unknowns) -> bool:
    (errors_at, radius), length = _any_errors(unknown), unknown.integer("N", 1)
    decodable, mean_errors = defined_share(errors_at, radius), Fraction(sum(errors_at), len(errors_at))
    is_accurate = mean_errors / length <= spec.required_error(radius, length)
    return spec.meets_markovs_bound(decodable, mean_errors, radius) and (
        decodable >= spec.MARKOV_SHARE or not is_accurate
    )
