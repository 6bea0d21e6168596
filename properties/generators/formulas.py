"""CNF formulas for the roles `sat_verifier` and `first_certificate`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any

from hypothesis import strategies as st

from lemmacheck import by_profile

Clauses = list[list[int]]


@lru_cache(1024)
def literals_of(variables: tuple[int, ...]) -> st.SearchStrategy[int]:
    return st.sampled_from([sign * variable for variable in variables for sign in (1, -1)])


def tiny_formulas() -> Iterator[Clauses]:
    """On two variables: up to two clauses, or one in `quick`, of up to two literals."""
    clauses = [list(clause) for width in range(3) for clause in product((1, -1, 2, -2), repeat=width)]
    return (list(formula) for size in range(by_profile(2, 3, 3)) for formula in product(clauses, repeat=size))


def lookalike_clauses() -> Iterator[dict[str, Any]]:
    """Two clauses with the same digits, hash, sum or variables, in either order and with either sign."""
    pairs = [([1, 2], [12]), ([1, 12], [11, 2]), ([1], [2]), ([1, 4], [2, 3]), ([1, -2], [-1, 2])]
    for pair, order, sign in product(pairs, (1, -1), (1, -1)):
        yield {"clauses": [[sign * literal for literal in clause] for clause in pair[::order]]}


def single_literals() -> Iterator[dict[str, Any]]:
    """The formulas xₙ and ¬xₙ. Every assignment satisfies just one, so both verdicts are tested on it."""
    every = [20, *range(1, 20), *range(21, 65)]  # code that cannot take unknowns shows it at once at 20
    sizes = by_profile(quick=[20, 32, 64], ci=every, deep=every)
    return ({"variables": n, "clauses": [[sign * n]]} for n in sizes for sign in (1, -1))


def _long_sizes() -> list[int]:
    return by_profile(quick=[20], ci=[20, 64], deep=[20, 32, 33, 64])


def long_scope() -> str:
    return f"n = {', '.join(map(str, _long_sizes()))}"


def many_clauses_on_few_variables() -> Iterator[dict[str, Any]]:
    """3-CNF on three variables: no clause, no solution, one solution, and one literal first or last."""
    for n in _long_sizes():
        never = [[a, b * n // 2, c * n] for a, b, c in product((1, -1), repeat=3)]
        always = [[a, b, -a] for a, b, _ in never]
        deciding = [[literal] * 3 for literal in (n, -n)]
        last, first = [[*always * 3, it] for it in deciding], [[it, *always[:1]] for it in deciding]
        # The unsatisfiable one is first, since an optional proof stops at its first undecided case.
        for clauses in never, [], never[1:], *last, *first:
            yield {"variables": n, "clauses": clauses}


def formulas_on_every_variable() -> Iterator[dict[str, Any]]:
    """n unit clauses, which have one solution, and one clause of n literals, which has all but one."""
    for n in _long_sizes():
        literals = [-variable if variable % 3 else variable for variable in range(1, n + 1)]
        for clauses in [literals], [[literal] for literal in literals]:
            yield {"variables": n, "clauses": clauses}
