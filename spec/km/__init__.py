"""The Kushilevitz–Mansour algorithm and its analysis, as Cslib's `UniformLearning` states them."""

import decimal
import math
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import TypeAlias

from lemmacheck.spec.fourier import BooleanFunction, Coefficients, Columns, Point, character, mean, sign_value

Sample: TypeAlias = tuple[Point, Point, Point]
Estimate: TypeAlias = Callable[[Columns, Columns], Fraction]


def search_levels(columns: Sequence[int]) -> list[Columns]:
    """`searchLevels`: the sets of the suffixes of the list, from the whole list down to the empty one.

    >>> [sorted(level) for level in search_levels([7, 2, 4])]
    [[2, 4, 7], [2, 4], [4], []]
    """
    return [frozenset(columns[i:]) for i in range(len(columns) + 1)]


def split(kept: set[Columns], column: int) -> set[Columns]:
    """In `bucketSearch`: each bucket S becomes the two buckets S and S ∪ {i}.

    >>> sorted(map(sorted, split({frozenset(), frozenset({5})}, column=2)))
    [[], [2], [2, 5], [5]]
    """
    return kept | {s | {column} for s in kept}


def survivors(estimate: Estimate, threshold: Fraction, level: Columns, buckets: set[Columns]) -> set[Columns]:
    """In `bucketSearch`: the buckets of a level whose estimate reaches the threshold.

    >>> for weight in 0.999999, 1, 2:
    ...     print(survivors(lambda level, s: weight, 1, frozenset({0, 1}), {frozenset({0})}))
    set()
    {frozenset({0})}
    {frozenset({0})}
    """
    return {s for s in buckets if threshold <= estimate(level, s)}


def bucket_search(estimate: Estimate, threshold: Fraction, columns: Sequence[int]) -> set[Columns]:
    """`bucketSearch`: split each bucket kept over the list's tail on its head, and keep the heavy ones.

    A bucket at the threshold stays. One below it goes with all that it holds, and so may the root.

    >>> def found(light):
    ...     kept = bucket_search(lambda level, s: 0.99 if (level, s) == light else 1 + len(s), 1, [0, 1])
    ...     return sorted(map(sorted, kept))
    >>> found(light=None), found(light=({1}, {1})), found(light=({0, 1}, {1})), found(light=(set(), set()))
    ([[], [0], [0, 1], [1]], [[], [0]], [[], [0], [0, 1]], [])
    """
    if not columns:
        return survivors(estimate, threshold, frozenset(), {frozenset()})
    kept = bucket_search(estimate, threshold, columns[1:])
    return survivors(estimate, threshold, frozenset(columns), split(kept, columns[0]))


def piecewise(level: Columns, x: Point, z: Point) -> Point:
    """The point (x, z): the columns of the level from x, and the others from z.

    >>> piecewise({1, 2}, x=(1, 1, 1), z=(0, 0, 0))
    (0, 1, 1)
    """
    return tuple(x[i] if i in level else z[i] for i in range(len(x)))


def bucket_estimate(f: BooleanFunction, samples: Sequence[Sample], level: Columns, s: Columns) -> Fraction:
    """`bucketEstimate`: the average of f(x, z) χ_S(x) f(y, z) χ_S(y). Here f is `all`, the AND.

    >>> x, y, z = (0, 1), (0, 0), (1, 0)
    >>> samples = [(x, y, z), (y, x, z), (x, y, y)]
    >>> print(bucket_estimate(all, samples, {1}, set()), bucket_estimate(all, samples, {1}, {1}))
    -1/3 1/3
    """
    return mean(
        sign_value(f(piecewise(level, x, z))) * character(s, x)
        * sign_value(f(piecewise(level, y, z))) * character(s, y)
        for x, y, z in samples
    )  # fmt: skip


def sample_coefficient(f: BooleanFunction, samples: Sequence[Sample], s: Columns) -> Fraction:
    """`sampleCoeff`: the average of f(x) χ_S(x).

    >>> samples = [(x, (0, 0), (0, 0)) for x in [(1, 1), (1, 0), (0, 1)]]
    >>> print(sample_coefficient(all, samples, {0}), sample_coefficient(all, samples, {0, 1}))
    1/3 -1
    """
    return mean(sign_value(f(x)) * character(s, x) for x, _, _ in samples)


def threshold(theta: Fraction) -> Fraction:
    """In `kmCandidates`: the search keeps a bucket at an estimate of θ²/2.

    >>> print(threshold(Fraction(1, 3)))
    1/18
    >>> print(threshold(Fraction(0)), threshold(Fraction(3)), threshold(Fraction(1, 10**10)))
    0 9/2 1/200000000000000000000
    """
    return theta**2 / 2


def candidates(f: BooleanFunction, n: int, theta: Fraction, samples: Sequence[Sample]) -> set[Columns]:
    """`kmCandidates`: the search over all columns, at that threshold.

    On these samples the set {0} has the estimate 1, and the empty set 1/2.

    >>> samples = [((0,), (0,), (0,))] * 3 + [((0,), (1,), (0,))]
    >>> [sorted(map(sorted, candidates(all, 1, Fraction(theta), samples))) for theta in ("1", "1.000001")]
    [[[], [0]], [[0]]]
    """
    return bucket_search(lambda level, s: bucket_estimate(f, samples, level, s), threshold(theta), range(n))


def hypothesis(f: BooleanFunction, n: int, theta: Fraction, samples: Sequence[Sample]) -> Coefficients:
    """`kmHypothesis` is the sign of this expansion: the sets found, with their sample coefficients.

    >>> hypothesis(lambda x: 1 - x[0], 1, Fraction(1), [((0,), (1,), (0,))])
    {frozenset({0}): Fraction(-1, 1)}
    """
    return {s: sample_coefficient(f, samples, s) for s in candidates(f, n, theta, samples)}


def queries(n: int, samples: Sequence[Sample]) -> list[Point]:
    """`kmQueries`: the x of each sample, and its (x, z) and (y, z) at every level.

    >>> ["".join(point) for point in queries(2, [("xx", "yy", "zz")])]
    ['xx', 'xx', 'yy', 'zx', 'zy', 'zz', 'zz']
    """
    return [x for x, _, _ in samples] + [
        piecewise(level, p, z) for level in search_levels(range(n)) for x, y, z in samples for p in (x, y)
    ]


def query_count(n: int, m: int) -> int:
    """`kmLearner_queriesAtMost`: m(2n + 3).

    >>> query_count(n=16, m=1000)
    35000
    >>> query_count(0, 0), query_count(0, 1), query_count(4096, 10**20 + 1)
    (0, 3, 819500000000000000008195)
    """
    return m * (2 * n + 3)


def precision(theta: Fraction) -> Fraction:
    """The γ at which the analysis takes `KMAccurate`: θ²/4.

    >>> print(precision(Fraction(1, 3)))
    1/36
    >>> print(precision(Fraction(0)), precision(Fraction(3)), precision(Fraction(1, 10**10)))
    0 9/4 1/400000000000000000000
    """
    return theta**2 / 4


def accurate(estimate: Fraction, value: Fraction, theta: Fraction) -> bool:
    """`KMAccurate` asks this of every bucket estimate and sample coefficient: strictly within θ²/4.

    >>> value, theta = Fraction("0.5"), Fraction("0.2")
    >>> [accurate(Fraction(it), value, theta) for it in ("0.4", "0.49", "0.490001", "0.509999", "0.51")]
    [False, False, True, True, False]
    >>> accurate(value, value, theta=Fraction(0))
    False
    >>> [accurate(value + Fraction(off), value, Fraction("2e-20")) for off in ("0.99e-40", "1e-40")]
    [True, False]
    """
    return abs(estimate - value) < precision(theta)


def is_heavy(coefficient: Fraction, theta: Fraction) -> bool:
    """The search must find a set with |f̂(S)| ≥ θ.

    >>> [is_heavy(Fraction(c), theta=Fraction("0.2")) for c in ("0.199999", "0.2", "-0.2", "1")]
    [False, True, True, True]
    >>> is_heavy(Fraction(0), theta=Fraction(0)), is_heavy(1 - Fraction("1e-30"), theta=Fraction(1))
    (True, False)
    """
    return abs(coefficient) >= theta


def keeps_heavy(found: Collection[Columns], coefficients: Coefficients, theta: Fraction) -> bool:
    """`inter_mem_bucketSearch`, on accurate estimates: every heavy set is found.

    >>> coefficients = {frozenset(): Fraction("0.8"), frozenset({0}): Fraction("-0.6")}
    >>> [keeps_heavy([frozenset()], coefficients, Fraction(theta)) for theta in ("0.6", "0.600001")]
    [False, True]
    >>> sets = [frozenset({j}) for j in range(300)]
    >>> any(keeps_heavy(set(sets) - {lost}, dict.fromkeys(sets, 1), theta=1) for lost in sets)
    False
    """
    return all(s in found for s, c in coefficients.items() if is_heavy(c, theta))


def few_survive(kept: int, theta: Fraction, weight: Fraction = Fraction(1)) -> bool:
    """`mul_card_bucketSearch_le_one`: on accurate estimates each survivor takes θ²/4 of the weight.

    >>> [few_survive(kept, theta=Fraction("0.1")) for kept in (1, 400, 401)]
    [True, True, False]
    >>> [few_survive(1, Fraction("0.2"), weight=Fraction(w)) for w in ("0.01", "0.009999")]
    [True, False]
    >>> few_survive(0, Fraction(9), weight=Fraction(0)), few_survive(1, Fraction("2.000001"))
    (True, False)
    >>> [few_survive(kept, theta=Fraction("0.3")) for kept in (44, 45)]
    [True, False]
    >>> [few_survive(4 * 10**20 + more, theta=Fraction("1e-10")) for more in (0, 1)]
    [True, False]
    """
    return theta**2 / 4 * kept <= weight


def most_weighed(theta: Fraction) -> int:
    """Each survivor splits in two, so on accurate estimates a level weighs at most 8/θ² buckets.

    >>> most_weighed(Fraction("0.1")), most_weighed(Fraction("0.100001"))
    (800, 799)
    >>> most_weighed(Fraction(3)), most_weighed(Fraction("0.3")), most_weighed(Fraction("3e-10"))
    (0, 88, 88888888888888888888)
    """
    return math.floor(8 / theta**2)


def error_bound(theta: Fraction, norm: Fraction, weight: Fraction = Fraction(1)) -> Fraction:
    """`uniformError_kmHypothesis_le`: on accurate estimates the error is at most θ²/4 + θL.

    >>> error_bound(theta=Fraction("0.1"), norm=3) == Fraction("0.0025") + Fraction("0.3")
    True

    Some of the sets take a part of it, by their weight and their norm.

    >>> error_bound(Fraction("0.1"), norm=3, weight=Fraction("0.2")) == Fraction("0.0005") + Fraction("0.3")
    True
    >>> print(error_bound(Fraction(0), norm=3), error_bound(Fraction(1, 3), norm=0))
    0 1/36
    >>> error_bound(Fraction(1, 3), norm=3 * 10**20) == 10**20 + Fraction(1, 36)
    True
    """
    return theta**2 / 4 * weight + theta * norm


def hoeffding_exponent(m: int, theta: Fraction) -> Fraction:
    """One estimate from m samples is inaccurate with probability at most 2 exp(−mθ⁴/32).

    >>> print(hoeffding_exponent(m=5, theta=Fraction(1, 3)))
    5/2592
    >>> print(hoeffding_exponent(0, Fraction(1)), hoeffding_exponent(10**20 + 1, Fraction(1)))
    0 100000000000000000001/32
    """
    return m * theta**4 / 32


def failure_bound(n: int, m: int, theta: Fraction) -> Fraction:
    """`uniform_not_accurate_le`: 2(n + 2)2ⁿ exp(−mθ⁴/32), to 100 digits.

    >>> print(failure_bound(n=6, m=0, theta=Fraction(1)))
    1024
    >>> math.isclose(failure_bound(n=5, m=1536, theta=Fraction(1, 2)), 448 / math.e**3)
    True
    >>> failure_bound(0, 0, Fraction(1)), failure_bound(4096, 0, Fraction(1)) == 8196 * 2**4096
    (Fraction(4, 1), True)
    >>> math.isclose(failure_bound(n=0, m=1, theta=Fraction(1)), 4 * math.exp(-1 / 32))
    True
    """
    digits, exponent = decimal.Context(prec=100), -hoeffding_exponent(m, theta)
    return 2 * (n + 2) * (1 << n) * Fraction(digits.exp(digits.divide(*exponent.as_integer_ratio())))


def theta_for(norm: Fraction, epsilon: Fraction) -> Fraction:
    """In `kmLearner_learns`: θ = ε/(2L).

    >>> print(theta_for(norm=3, epsilon=Fraction(1, 5)))
    1/30
    >>> print(theta_for(1, Fraction(0)), theta_for(Fraction(7, 4), Fraction(1)))
    0 2/7
    >>> print(theta_for(10**20 + 1, Fraction(1)))
    1/200000000000000000002
    """
    return epsilon / (2 * norm)


def sample_bound(norm: Fraction, epsilon: Fraction, logarithm: Fraction) -> Fraction:
    """In `kmLearner_learns`: m ≥ (512 L⁴/ε⁴) times the logarithm of 2(n + 2)2ⁿ/δ.

    >>> sample_bound(norm=3, epsilon=Fraction(1, 10), logarithm=7) == 512 * 81 * 10_000 * 7
    True
    >>> print(sample_bound(1, Fraction(1), 0), sample_bound(1, Fraction(3, 4), Fraction(1, 2)))
    0 65536/81
    >>> sample_bound(10**5, Fraction(1, 10**5), logarithm=7) == 3584 * 10**40
    True
    """
    return 512 * norm**4 / epsilon**4 * logarithm


def suffices(m: int, n: int, theta: Fraction, delta: Fraction) -> bool:
    """m samples bring the chance of inaccurate estimates down to δ.

    For n = 16, L = 4, ε = 1/4 and δ = 1/100:

    >>> [suffices(m, 16, Fraction(1, 32), Fraction(1, 100)) for m in (646_897_371, 646_897_372)]
    [False, True]
    >>> suffices(1000, 1, Fraction(1), delta=failure_bound(1, 1000, Fraction(1)))
    True
    >>> [suffices(m, 0, Fraction(1), delta=Fraction(1)) for m in (0, 44, 45)]  # 32 ln 4 is 44.4
    [False, False, True]
    """
    return failure_bound(n, m, theta) <= delta
