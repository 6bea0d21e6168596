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
from lemmacheck.impl.bits import Bits, Function, Points, to_rows
from lemmacheck.properties.generators.targets import Case
from lemmacheck.spec.fourier import Columns
from lemmacheck.spec.km.learning import learnt

T = TypeVar("T")

# At this δ a single failure refutes, and it costs a right learner only the factor ln(1/δ).
RARELY = 1e-13
# So these runs catch a failure rate of 0.05: code with that rate gets through them once in 169 times.
MANY_RUNS = 100
EXACT_INPUTS = 14
# Past so many inputs the error is sampled, and a good hypothesis is taken for a bad one this often.
MISJUDGED = 1e-15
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
    with _lent(f, inputs) as oracle:
        hypothesis = learner(oracle, inputs, norm, epsilon, delta, rng)
    return plain.function(hypothesis)


@role(builtin=km.heavy_coefficients)
def heavy_coefficients(
    search: Implementation, f: Function, inputs: int, theta: float, delta: float, rng: np.random.Generator
) -> set[Columns]:
    """`(f, inputs, theta, delta, rng) -> sets`: with probability ≥ 1 − δ, just the heavy sets.

    A coefficient of size θ or more is required, and one below θ/2 is forbidden. The empty set counts.
    """
    with _lent(f, inputs) as oracle:
        return plain.sets(search(oracle, inputs, theta, delta, rng))


@contextmanager
def _lent(f: Function, inputs: int) -> Iterator[Function]:
    """A bare function that gives f's answers, and only until the block ends."""
    is_open = True

    def oracle(asked: ArrayLike) -> Bits:
        require(is_open, "it queries f after it has returned", expected="a hypothesis of its own")
        points = np.asarray(asked)
        if not len(points):
            return np.zeros(0, np.uint8)
        shaped = points.shape[1:] == (inputs,)
        require(shaped, "a query is not a row of bits a point", expected=["m", inputs], got=points.shape)
        require(points.max() <= 1, "a query holds a value that is not a bit", got=points.max())
        return f(points.astype(np.uint8, copy=False))

    try:
        yield oracle
    finally:
        is_open = False


class Counted:
    """f, with a count of its queries. Past `most` of them the case is left, as one that costs too much."""

    def __init__(self, f: Function, most: float = math.inf) -> None:
        self.f, self.most, self.queries = f, most, 0

    def __call__(self, points: Points) -> Bits:
        self.queries += len(points)
        premise(self.queries <= self.most)
        return self.f(points)


def errs(h: Function, f: Function, inputs: int, epsilon: float, rng: np.random.Generator) -> bool:
    """Whether the error is above ε: on the whole cube, or beyond doubt on a sample of it."""
    if inputs <= EXACT_INPUTS:
        points, doubt = to_rows(np.arange(1 << inputs), inputs), 0.0
    else:
        points = rng.integers(2, size=(SAMPLED_POINTS, inputs), dtype=np.uint8)
        surprise = -math.log(MISJUDGED)
        doubt = math.sqrt(2 * epsilon * (1 - epsilon) * len(points) * surprise) + surprise  # by Bernstein
    mistakes = int(np.count_nonzero(h(points) != f(points)))
    observe(error=mistakes / len(points))
    return not learnt(Fraction(mistakes - math.ceil(doubt), len(points)), Fraction(epsilon))


def _is_built_in(filled: Role[Any, Any]) -> bool:
    return active.implementations.get(filled.name, filled.builtin) is filled.builtin


def for_outside_code(filled: Role[Any, Any], cases: T) -> T | list[Case]:
    """Optional cases. The built-in code, which is KM at the full m, is known to afford none."""
    return [] if _is_built_in(filled) else cases


def few_runs(of: Role[Any, Any]) -> int:
    """The runs of a dear case. Three catch a failure rate of 0.79, and six, of built-in code, one of 0.54."""
    return by_profile(3, 6, 6) if _is_built_in(of) else 3


def allowance() -> int:
    """The queries that one run of an optional case may be expected to take."""
    return by_profile(1_500_000, 20_000_000, 200_000_000)


def require_within_reach(rehearse: Callable[..., None], inputs: int, *demands: float) -> None:
    """Declines an optional case unless the code under test can afford it.

    No role bounds the queries, and a right learner may well need 10¹⁵ for a case that another settles at
    once. So it rehearses on a trivial target, with demands that double from 1, one after the other, for as
    long as growth with the fourth power, which is KM's, would stay within the allowance.
    """
    reached = [1.0] * len(demands)
    under_test = tuple(active.implementations.values())
    for k, demand in enumerate(demands):
        while reached[k] < demand:
            used = _queries(under_test, allowance(), rehearse, inputs, *reached)
            if used * min(2, demand / reached[k]) ** 4 > allowance():
                raise NotImplementedError
            reached[k] = min(2 * reached[k], demand)


@cache
def _queries(
    under_test: object, most: int, rehearse: Callable[..., None], inputs: int, *demands: float
) -> float:
    dictator = Counted(lambda points: points[:, 0].copy(), most)
    try:
        rehearse(dictator, inputs, *demands)
    except PremiseUnmet:
        return math.inf
    return dictator.queries
