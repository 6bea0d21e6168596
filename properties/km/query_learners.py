"""The two roles that learn by queries, and how one run of them is judged."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck import Implementation, by_profile, observe, plain, premise, require, role
from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.roles import Role
from lemmacheck.engine.state import active
from lemmacheck.impl import km
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.properties.generators.bitstrings import all_points, random_bits
from lemmacheck.properties.generators.targets import Case
from lemmacheck.spec.fourier import Columns
from lemmacheck.spec.km.learning import learnt

T = TypeVar("T")

# At this δ a single failure refutes, and it costs a right learner only the factor ln(1/δ).
TINY_DELTA = 1e-13
# At that δ, so many runs catch a failure rate of 0.05, except once in 169 times.
MANY_RUNS = 100
EXACT_INPUTS = 14
# Past `EXACT_INPUTS` the error is sampled, and a good hypothesis is taken for a bad one this often.
SAMPLING_DELTA = 1e-15
SAMPLED_POINTS = 1 << EXACT_INPUTS


@role(builtin=km.fourier_learner)
def fourier_learner(
    learner: Implementation,
    f: Function,
    inputs: int,
    norm: float,
    epsilon: float,
    delta: float,
    rng: np.random.Generator,
) -> Function:
    """`(f, inputs, norm, epsilon, delta, rng) -> Function`: uniform error ≤ ε with probability ≥ 1 − δ.

    `norm` is any real bound on the spectral norm. `f` stops answering when the learner returns.
    """
    with _temporary_oracle(f, inputs) as oracle:
        hypothesis = learner(oracle, inputs, norm, epsilon, delta, rng)
    return plain.function(hypothesis)


@role(builtin=km.heavy_coefficients)
def heavy_coefficients(
    search: Implementation, f: Function, inputs: int, theta: float, delta: float, rng: np.random.Generator
) -> set[Columns]:
    """`(f, inputs, theta, delta, rng) -> sets`: with probability ≥ 1 − δ, just the heavy sets.

    A coefficient of size θ or more is required, and one below θ/2 is forbidden. The empty set counts.
    """
    with _temporary_oracle(f, inputs) as oracle:
        return plain.sets(search(oracle, inputs, theta, delta, rng))


@contextmanager
def _temporary_oracle(f: Function, inputs: int) -> Iterator[Function]:
    """f as a plain function that validates its queries, and refutes if it is called after the block."""
    is_open = True

    def oracle(asked: ArrayLike) -> Bits:
        require(is_open, "it queries f after it has returned", expected="a hypothesis of its own")
        points = np.asarray(asked)
        if not len(points):
            return np.zeros(0, np.uint8)
        shaped = points.shape[1:] == (inputs,)
        require(shaped, "a query is not a row of bits a point", expected=["m", inputs], got=points.shape)
        largest = points.max()
        require(largest <= 1, "a query holds a value that is not a bit", got=largest)
        return f(points.astype(np.uint8, copy=False))

    try:
        yield oracle
    finally:
        is_open = False


class CountingOracle:
    """f, with a count of its queries. Past `most` of them, the case is discarded as too costly."""

    def __init__(self, f: Function, most: float = math.inf) -> None:
        self.f, self.most, self.queries = f, most, 0

    def __call__(self, points: Points) -> Bits:
        self.queries += len(points)
        premise(self.queries <= self.most)
        return self.f(points)


def error_exceeds(h: Function, f: Function, inputs: int, epsilon: float, rng: np.random.Generator) -> bool:
    """Whether h has error above ε: exactly on a small cube, and else beyond sampling error."""
    if inputs <= EXACT_INPUTS:
        points, doubt = all_points(inputs), 0.0
    else:
        points = random_bits(rng, SAMPLED_POINTS, inputs)
        surprise = -math.log(SAMPLING_DELTA)
        doubt = math.sqrt(2 * epsilon * (1 - epsilon) * len(points) * surprise) + surprise  # by Bernstein
    mistakes = int(np.count_nonzero(h(points) != f(points)))
    observe(error=mistakes / len(points))
    return not learnt(Fraction(mistakes - math.ceil(doubt), len(points)), Fraction(epsilon))


def _is_built_in(checked_role: Role[Any, Any]) -> bool:
    return active.implementations.get(checked_role.name, checked_role.builtin) is checked_role.builtin


def for_outside_code(checked_role: Role[Any, Any], cases: T) -> T | list[Case]:
    """These cases, but none for the built-in code: KM at the full m can afford none of them."""
    return [] if _is_built_in(checked_role) else cases


def runs_of_a_slow_case(of: Role[Any, Any]) -> int:
    """Three runs, which catch a failure rate of 0.79. Built-in code gets six, which catch 0.54."""
    return by_profile(3, 6, 6) if _is_built_in(of) else 3


def query_allowance() -> int:
    """The queries that one run of an optional case may be expected to take."""
    return by_profile(1_500_000, 20_000_000, 200_000_000)


def decline_if_too_costly(pilot_run: Callable[..., None], inputs: int, *demands: float) -> None:
    """Declines an optional case if the code under test would need too many queries for it.

    No role bounds the queries, and one right learner may need 10¹⁵ for a case that another settles at once.
    So `pilot_run(f, inputs, *demands)` first runs on a trivial target. Each demand, such as L or 1/ε, starts
    at 1 and doubles until it reaches the case's. The case is declined as soon as KM's growth, with the fourth
    power, would exceed `query_allowance()`.
    """
    reached = [1.0] * len(demands)
    under_test = tuple(active.implementations.values())
    for k, demand in enumerate(demands):
        while reached[k] < demand:
            used = _pilot_queries(under_test, query_allowance(), pilot_run, inputs, *reached)
            if used * min(2, demand / reached[k]) ** 4 > query_allowance():
                raise NotImplementedError
            reached[k] = min(2 * reached[k], demand)


@cache
def _pilot_queries(
    under_test: object, most: int, pilot_run: Callable[..., None], inputs: int, *demands: float
) -> float:
    """The queries of one pilot run, or infinity past `most`. `under_test` only keys the cache."""
    dictator = CountingOracle(lambda points: points[:, 0].copy(), most)
    try:
        pilot_run(dictator, inputs, *demands)
    except PremiseUnmet:
        return math.inf
    return dictator.queries
