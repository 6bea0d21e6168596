"""Learning by membership queries, with no bound on the spectral norm.

The method proposes hypotheses at growing cost, and returns the first that passes a test on fresh uniform
points. The (ε, δ) promise rests on that test alone, by the Chernoff–Hoeffding bound and a union bound over
the attempts. To propose a hypothesis, it finds the columns that matter (`queries.py`), and hashes their
spectrum into bins from which it reads the terms (`bins.py`).

A flat spectrum on many columns, or one of over `MAX_TERMS` terms, raises `OverBudget`.
docs/sources/adaptive.md has the proofs.
"""

import math
from collections.abc import Iterator
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from lemmacheck.impl.adaptive.bins import Bins, Terms, distinct, peel
from lemmacheck.impl.adaptive.queries import Junta, Oracle, over_budget
from lemmacheck.impl.bits import Function, Points
from lemmacheck.impl.km import Learned
from lemmacheck.impl.targets import Expansion

BUDGET = 100_000_000
MAX_TERMS = 1 << 18
UNPRUNED_TERMS = 1 << 14  # a whole table's spectrum is kept up to this size
EXACT_ROUNDS, FIRST_APPROXIMATE_ROUND = range(5, 14), 11  # a round is the log₂ of a number of bins
NEEDED_WEIGHT = 0.5  # the sign of an expansion that holds less is far from its target
BINS_PER_TERM = 16  # with so many, the heaviest bins of pure noise hold a third of its weight


class _Candidate(NamedTuple):
    junta: Junta
    terms: Terms
    exact: bool = True  # it is meant to make no mistake at all
    table: Function | None = None  # the junta's own, if it was read: it is far quicker to test than the terms
    lost: float = 0  # the terms' sign differs from that table on at most this share


def fourier_learner(
    f: Function, inputs: int, norm: float, epsilon: float, delta: float, rng: np.random.Generator
) -> Function:
    """The role of that name. The method has no use for the norm."""
    return learn(f, inputs, epsilon, delta, rng).hypothesis


def learn(
    f: Function, inputs: int, epsilon: float, delta: float, rng: np.random.Generator, budget: int = BUDGET
) -> Learned:
    """A hypothesis whose error is above ε with probability at most δ, or else `OverBudget`.

    Its `samples` are the fresh points of the test that it passed.
    """
    oracle = Oracle(f, inputs, rng, budget)
    for attempt, (junta, terms, exact, table, lost) in enumerate(_candidates(oracle, epsilon, delta), 1):
        sets = _as_column_sets(junta, terms.sets)
        hypothesis = Expansion(dict(zip(sets, terms.values.tolist(), strict=True)))
        rate = 0 if exact else epsilon / 2
        samples = 0 if table and junta.complete else fresh_points(epsilon - lost, delta, attempt, rate)
        if passes(junta, table or hypothesis, samples, rate):
            break
    return Learned(hypothesis, samples, oracle.queries)


def fresh_points(epsilon: float, delta: float, attempt: int, rate: float = 0) -> int:
    """On so many points an error above ε shows as at most `rate` with probability ≤ 6δ/(π·attempt)².

    This is the Chernoff–Hoeffding bound. The shares of all attempts sum to δ.
    """
    divergence = (1 - rate) * (math.log1p(-rate) - math.log1p(-epsilon))
    divergence += rate and rate * math.log(rate / epsilon)
    log_inverse_share = math.log((math.pi * attempt) ** 2 / 6) - math.log(delta)
    return math.ceil(log_inverse_share / max(divergence, 1e-30))  # that many are past any budget


def _use_whole_table_if_cheap(junta: Junta, test: int) -> bool:
    """Gives the junta every column if the whole table costs no more than a test of so many points.

    Returns whether the junta is complete. If neither is within the budget, it raises `OverBudget`.
    """
    size = 1 << junta.oracle.inputs
    junta.oracle.afford(min(size, test))
    if size <= max(test, 256):
        junta.take_all()
    return junta.complete


def passes(junta: Junta, hypothesis: Function, samples: int, rate: float) -> bool:
    """Whether the hypothesis errs on at most `rate` of so many fresh points. If not, the junta is widened."""
    allowed = rate * samples
    for points in junta.oracle.uniform_batches(samples):
        mistakes = points[hypothesis(points) != junta.oracle.ask(points)]
        allowed -= len(mistakes)
        if allowed < 0:
            junta.widen(mistakes[:16])
            return False
    return True


def _candidates(oracle: Oracle, epsilon: float, delta: float) -> Iterator[_Candidate]:
    """Ever better expansions. A round costs about twice the one before."""
    junta = Junta(oracle)
    if _use_whole_table_if_cheap(junta, fresh_points(epsilon, delta, 1)):
        yield from_table(junta, epsilon)
    for bits in EXACT_ROUNDS:
        if not junta.explore(max(32, 1 << bits - 2)):
            break
        if candidate := _exact_candidate(junta, bits, epsilon):
            yield candidate
    # Exploring takes in columns of any influence, and a long decision list has 2ⁿ terms. So begin again.
    junta = Junta(oracle)
    weighed = False
    for bits in count(FIRST_APPROXIMATE_ROUND):
        while not junta.agrees(math.ceil(bits / epsilon)):
            pass
        candidate = _exact_candidate(junta, bits, epsilon) or _approximate_candidate(junta, bits, epsilon)
        yield candidate
        needed = NEEDED_WEIGHT * (1 - 2 * epsilon)
        if not weighed and np.square(candidate.terms.values).sum() < needed:
            weighed = _refuse_if_flat(junta, needed)


def _refuse_if_flat(junta: Junta, needed: float) -> bool:
    """Raises `OverBudget` if all the terms that the budget could find weigh less than `needed`.

    Each term takes a query for each column, and the heaviest bins of a hash weigh at least about as much as
    the heaviest terms. Returns False, without weighing, while that hash would cost too much beside the
    queries so far.
    """
    oracle, width = junta.oracle, len(junta.columns)
    terms = min(MAX_TERMS, oracle.budget // (width + 1))
    bits = (BINS_PER_TERM * terms - 1).bit_length()
    if width <= bits or 1 << bits > min(2 * oracle.queries, (oracle.budget - oracle.queries) // 2):
        return False
    bins = Bins(junta, bits)
    weight = np.square(bins.rows[0, bins.heaviest(terms)], dtype=np.float64).sum()
    if weight < needed:
        limit = "the limit" if terms == MAX_TERMS else f"what {oracle.budget:,} queries can find"
        cause = (
            f"the spectrum is flat: {terms:,} terms, {limit}, hold at most about {weight:.0%} of its weight"
        )
        raise over_budget(cause)
    return True


def _exact_candidate(junta: Junta, bits: int, epsilon: float) -> _Candidate | None:
    """The junta's spectrum, if it has few columns or few terms."""
    if len(junta.columns) <= bits + 3:
        return from_table(junta, epsilon)
    terms = peel(junta, bits) if 1 << bits <= MAX_TERMS else None
    return _Candidate(junta, terms) if terms else None


def from_table(junta: Junta, epsilon: float) -> _Candidate:
    """The junta's spectrum from its whole table. If it has many terms, the lightest go, up to weight ε/4."""
    bins = Bins(junta, len(junta.columns))
    weights = np.cumsum(np.sort(np.square(bins.rows[0], dtype=np.float64)))
    kept = max(bins.size - int(np.searchsorted(weights, epsilon / 4, "right")), UNPRUNED_TERMS)
    if kept > MAX_TERMS:
        raise over_budget(f"a hypothesis would take {kept:,} terms, over the limit of {MAX_TERMS:,}")
    sets = bins.read(bins.heaviest(kept))
    lost = float(weights[-kept - 1]) if kept < bins.size else 0
    return _Candidate(junta, Terms(sets, bins.estimate(sets)), table=bins.look_up, lost=lost)


def _approximate_candidate(junta: Junta, bits: int, epsilon: float) -> _Candidate:
    """The sets that stand out in one hash, with their coefficients from a larger and independent one."""
    bins, estimating = Bins(junta, bits - 2), Bins(junta, bits + 3)
    bins.add_flips()
    sets = bins.read(bins.heaviest(min(bins.size // 4, math.ceil(epsilon * estimating.size / 16), MAX_TERMS)))
    values = estimating.estimate(sets)
    clear = abs(values) > 3 / math.sqrt(estimating.size)
    return _Candidate(junta, Terms(sets[clear], values[clear]), exact=False)


def heavy_coefficients(
    f: Function, inputs: int, theta: float, delta: float, rng: np.random.Generator, budget: int = BUDGET
) -> list[frozenset[int]]:
    """With probability 1 − δ: every set with a coefficient of size θ or more, and none below θ/2."""
    junta = Junta(Oracle(f, inputs, rng, budget))
    # Step 1: find the columns that matter.
    if not _use_whole_table_if_cheap(junta, fresh_points(theta / 16, delta / 3, 1)):
        attempt = 1
        while not junta.agrees(fresh_points(theta / 16, delta / 3, attempt)):
            attempt += 1
    # Each of the junta's coefficients is now within θ/8 of the target's.
    width, heavy, cut = len(junta.columns), 7 * theta / 8, 3 * theta / 4
    bits = math.ceil(math.log2(4 * (width + 4)) - 2 * math.log2(heavy))
    searches = math.ceil(math.log(3, 4) - math.log(delta, 4) - math.log2(heavy))
    if 1 << width <= searches * (width + 1) << bits:
        table = Bins(junta, width)
        return _as_column_sets(junta, table.read(table.heaviest(table.size, cut)))
    # Step 2: read candidates from independent hashes.
    junta.oracle.afford(searches * (width - bits + 1) << bits)
    readings = []
    for _ in range(searches):
        bins = Bins(junta, bits)
        bins.add_flips()
        readings.append(bins.read(bins.heaviest(bins.size, heavy / 2)))
    sets, _ = distinct(np.concatenate(readings))
    # Step 3: keep those whose median estimate is large.
    estimates_needed = math.ceil(math.log2(3 * len(sets) + 1) - math.log2(delta)) | 1
    estimating_bits = math.ceil(10 - 2 * math.log2(theta))
    estimates = [Bins(junta, estimating_bits).estimate(sets) for _ in range(estimates_needed)]
    return _as_column_sets(junta, sets[abs(np.median(estimates, axis=0)) > cut])


def _as_column_sets(junta: Junta, sets: Points) -> list[frozenset[int]]:
    return [frozenset(compress(junta.columns, row)) for row in sets.tolist()]
