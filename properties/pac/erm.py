"""Fact 5.4: a consistent concept is a good one, after enough examples."""

from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, expect, observe, require
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points, to_rows
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    erm,
    expect_sample_size,
    learning_trials,
    sample_size,
)
from lemmacheck.properties.pac.tables import WIDTH, require_consistent, table_function
from lemmacheck.spec import pac as spec

claim = Claim(
    "pac.erm",
    "A consistent hypothesis from a class of K concepts has error ≤ ε with probability ≥ 1 − δ, from "
    "⌈(ln K + ln 1/δ)/ε⌉ examples",
    source="Fact 5.4",
    lemmas=[spec.is_consistent, spec.erm_sample_size],
    roles=[erm, sample_size],
)


@claim.search(
    {
        "concepts": st.lists(st.integers(0, 255), min_size=1, max_size=8),
        "places": st.lists(st.integers(0, 7), max_size=8),
    },
    scope="drawn classes on 8 points",
    draws=(8, 80, 800),
    examples=[{"concepts": [255, 0, 170, 128], "places": [2, 0, 0]}],
)
def picks_a_consistent_concept(concepts: list[int], places: list[int]) -> None:
    """A concept is its truth table, as a number. The last one is the target."""
    functions = [table_function(values) for values in to_rows(concepts, 8).tolist()]
    points = to_rows(places, WIDTH)
    labels = functions[-1](points)
    chosen = erm(functions, points, labels)
    require(chosen in functions, "the hypothesis is not in the class")
    require_consistent(chosen, points, labels)
    observe(most_concepts=len(concepts))


@claim.statistical(
    {"concepts": st.integers(2, 12), "delta": DELTAS},
    scope="each wrong concept errs on a point of its own, of mass just above ε",
    draws=(1, 8, 40),
    examples=[{"concepts": 5, "delta": "1/1000"}, {"concepts": 12, "delta": "1/3"}],
)
def learns_a_finite_class(concepts: int, delta: str) -> Trials:
    bound, risk = Fraction(1, concepts), Fraction(delta)
    rivals = [table_function(row) for row in np.eye(concepts - 1, dtype=np.uint8).tolist()]
    distribution = impl.uniform_on(to_rows(np.arange(concepts - 1), WIDTH))
    learner = partial(erm, [*rivals, impl.zero])
    samples = spec.erm_sample_size(concepts, bound, risk)
    expect_sample_size(samples, concepts, bound, risk)
    observe(most_concepts=concepts)
    return learning_trials(learner, impl.zero, distribution, samples, bound, risk)


@claim.search(
    [{"errors": 256, "rivals": 256}, {"errors": 65_536, "rivals": 1}],
    scope="257 wrong concepts, which err once, or just 256 or 65,536 times",
)
def counts_many_errors(errors: int, rivals: int) -> None:
    points, labels = np.zeros((errors + 1, WIDTH), np.uint8), np.ones(errors + 1, np.uint8)
    points[-1], labels[-1] = 1, 0

    def target(points: Points) -> Bits:
        return np.asarray(1 - points[:, 0])

    def errs_at_the_end(points: Points) -> Bits:
        return np.ones(len(points), np.uint8)

    concepts: list[Function] = [*[impl.zero] * rivals, errs_at_the_end, target]
    require(erm(concepts, points, labels) is target, "it picks a concept that is not consistent")


@claim.search(
    [{"concepts": k, "samples": m} for k, m in [(1, 2), (2**9, 257), (2**2000, 70_000)]],
    scope="ε at which the bound is a billionth below and above a whole number",
    roles=[sample_size],
)
def rounds_the_bound_up(concepts: int, samples: int) -> None:
    for off, needed in (Fraction("-1e-9"), samples), (Fraction("1e-9"), samples + 1):
        epsilon = spec.ln(concepts / spec.DELTA) / (samples + off)
        expect("bound", got=spec.erm_sample_size(concepts, epsilon, spec.DELTA), expected=needed)
        expect_sample_size(needed, concepts, epsilon, spec.DELTA)
