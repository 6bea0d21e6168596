"""Exact tails of the binomial distribution, by the incomplete beta function, and what follows from them."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from scipy.special import betainc, betaincc, betaincinv, rel_entr

from lemmacheck.engine.chance.statistical.sequential import MISS


def upper_tail(count: Any, runs: int, rate: Any) -> Any:
    """P[Binomial(runs, rate) ≥ count], for a count from 1 to `runs`."""
    return betainc(count, runs - count + 1, rate)


def lower_tail(count: Any, runs: int, rate: Any) -> Any:
    """P[Binomial(runs, rate) ≤ count], for a count from 0 to `runs` − 1."""
    return betaincc(count + 1, runs - count, rate)


@lru_cache(4096)
def too_many(runs: int, rate: float, level: float) -> int:
    """The least count that refutes "at most `rate`"; runs + 1 if none does."""
    return 1 + bisect_left(range(1, runs + 1), True, key=lambda count: upper_tail(count, runs, rate) <= level)


@lru_cache(4096)
def too_few(runs: int, rate: float, level: float) -> int:
    """The greatest count that refutes "at least `rate`"; -1 if none does."""
    return bisect_left(range(runs), True, key=lambda count: lower_tail(count, runs, rate) > level) - 1


def rate_caught_above(runs: int, rate: float, level: float) -> float | None:
    """The least true rate at which "at most `rate`" is refuted 99 times in 100, if any is."""
    count = too_many(runs, rate, level)
    return float(betaincinv(count, runs - count + 1, 1 - MISS)) if count <= runs else None


def rate_caught_below(runs: int, rate: float, level: float) -> float | None:
    """Likewise, the greatest true rate for "at least `rate`"."""
    count = too_few(runs, rate, level)
    return float(betaincinv(count + 1, runs - count, MISS)) if count >= 0 else None


def rate_interval(count: int, runs: int, level: float) -> list[float]:
    """The Clopper-Pearson interval. Each end is wrong with probability at most `level`."""
    low = betaincinv(count, runs - count + 1, level) if count else 0
    high = 1 - betaincinv(runs - count, count + 1, level) if count < runs else 1
    return [float(low), float(high)]


def divergence(seen: Any, rate: Any) -> Any:
    """The Kullback-Leibler divergence of two coins. Chernoff's bound on a tail is exp(−runs × this)."""
    return rel_entr(seen, rate) + rel_entr(1 - seen, 1 - rate)


def find_boundary(holds: Callable[[float], bool], outside: float, inside: float, steps: int = 60) -> float:
    """By bisection, the point nearest to `outside` at which it holds. It must hold at `inside`."""
    for _ in range(steps):
        middle = (outside + inside) / 2
        if holds(middle):
            inside = middle
        else:
            outside = middle
    return inside
