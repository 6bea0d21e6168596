"""The argument for the adaptive method, step by step as docs/sources/adaptive.md gives it."""

from decimal import Decimal, localcontext
from fractions import Fraction
from math import comb

PI = Fraction("3.14159265358979323847")  # rounded up, so that the shares sum to less than δ


def chance_of_passing(error: Fraction, samples: int, allowed: int) -> Fraction:
    """The chance that a hypothesis with this error makes at most `allowed` mistakes, to 100 digits.

    >>> print(*(chance_of_passing(Fraction(1, 5), samples=3, allowed=k) for k in range(4)))
    64/125 112/125 124/125 1
    >>> print(chance_of_passing(Fraction(1, 5), samples=0, allowed=0))
    1
    >>> abs(chance_of_passing(Fraction(1, 2), samples=2001, allowed=1000) - Fraction(1, 2)) < 1e-90
    True
    """
    with localcontext(prec=100):
        wrong = Decimal(error.numerator) / error.denominator
        terms = (comb(samples, k) * wrong**k * (1 - wrong) ** (samples - k) for k in range(allowed + 1))
        return Fraction(sum(terms))


def share_of_attempt(delta: Fraction, attempt: int) -> Fraction:
    """The union bound over attempts: the kth may pass a bad hypothesis with probability 6δ/(πk)².

    >>> round(float(share_of_attempt(Fraction(1, 10), attempt=3)), 8)
    0.00675475
    >>> 0.0999 < sum(float(share_of_attempt(Fraction(1, 10), k)) for k in range(1, 1000)) < 0.1
    True
    >>> share_of_attempt(Fraction(0), 1), share_of_attempt(Fraction(1), 10**20) == 6 / (PI * 10**20) ** 2
    (Fraction(0, 1), True)
    """
    return 6 * delta / (PI * attempt) ** 2


def drops_little(weight: Fraction, epsilon: Fraction) -> bool:
    """The terms left out of a whole table's spectrum weigh at most ε/4.

    >>> [drops_little(Fraction(w), epsilon=Fraction("0.1")) for w in ("0", "0.025", "0.025001")]
    [True, True, False]
    >>> tiny = Fraction("1e-30")
    >>> [drops_little(w + more, 4 * w) for w in map(Fraction, (0, "1/7")) for more in (0, tiny)]
    [True, False, True, False]
    """
    return weight <= epsilon / 4


def share_of_step(delta: Fraction) -> Fraction:
    """The union bound over the three steps of the search for heavy coefficients.

    >>> print(share_of_step(Fraction(1, 10)))
    1/30
    >>> print(share_of_step(Fraction(0)), share_of_step(Fraction("1e-20")))
    0 1/300000000000000000000
    """
    return delta / 3


def junta_error(theta: Fraction) -> Fraction:
    """Step 1: a junta that errs on a share of θ/16 has each coefficient within θ/8 of the target's.

    >>> print(junta_error(Fraction(1, 3)))
    1/48
    >>> print(junta_error(Fraction(0)), junta_error(Fraction("1e-20")))
    0 1/1600000000000000000000
    """
    return theta / 16


def required_size(theta: Fraction) -> Fraction:
    """So a set that must be found has a coefficient of size γ = 7θ/8 or more in the junta.

    >>> print(required_size(Fraction(1, 3)))
    7/24
    >>> print(required_size(Fraction(0)), required_size(Fraction("1e-20")))
    0 7/800000000000000000000
    """
    return theta - 2 * junta_error(theta)


def reading_level(theta: Fraction) -> Fraction:
    """Step 2 reads a set from every bin whose size is above γ/2.

    >>> print(reading_level(Fraction(1, 3)))
    7/48
    >>> print(reading_level(Fraction(0)), reading_level(Fraction("1e-20")))
    0 7/1600000000000000000000
    """
    return required_size(theta) / 2


def hashes_find_all(hashes: int, bins: int, columns: int, theta: Fraction, delta: Fraction) -> bool:
    """One hash misses a set with probability (4 + r)/(Bγ²) ≤ 1/4, and at most 1/γ² sets are required.

    With γ = 1/3, 9 sets are required. 2 hashes of 396 bins on 7 columns miss one with probability 9/16.

    >>> theta, delta = Fraction(8, 21), 3 * Fraction(9, 16)
    >>> hashes_find_all(2, 396, 7, theta, delta), hashes_find_all(3, 400, 7, theta, delta)
    (True, True)
    >>> hashes_find_all(2, 395, 7, theta, delta), hashes_find_all(2, 396, 7, theta, delta - Fraction("1e-9"))
    (False, False)
    >>> hashes_find_all(0, 396, 7, theta, delta), hashes_find_all(2, 144, 0, theta, delta)
    (False, True)
    >>> [hashes_find_all(2, 36 * 10**20 + more, 10**20, theta, delta) for more in (143, 144)]
    [False, True]
    """
    weight = required_size(theta) ** 2
    each_misses_rarely = (4 + columns) / (bins * weight) <= Fraction(1, 4)
    return each_misses_rarely and Fraction(1, 4) ** hashes / weight <= share_of_step(delta)


def medians_are_close(hashes: int, bins: int, candidates: int, theta: Fraction, delta: Fraction) -> bool:
    """Step 3: on 1024/θ² bins, the median of t hashes is off by θ/8 with probability 2⁻ᵗ, for each candidate.

    >>> theta, delta = Fraction(1, 3), 3 * Fraction(1000, 2**15)
    >>> medians_are_close(15, 9216, 1000, theta, delta), medians_are_close(16, 9217, 1000, theta, delta)
    (True, True)
    >>> medians_are_close(15, 9215, 1000, theta, delta), medians_are_close(15, 9216, 1001, theta, delta)
    (False, False)
    >>> medians_are_close(0, 9216, 0, theta, delta), medians_are_close(0, 9216, 1, theta, delta)
    (True, False)
    >>> [medians_are_close(15, bins, 1000, Fraction("3e-10"), delta) for bins in (1024 * 10**20 // 9, 10**23)]
    [False, True]
    """
    return bins >= 1024 / theta**2 and candidates * Fraction(1, 2) ** hashes <= share_of_step(delta)


def is_kept(estimate: Fraction, theta: Fraction) -> bool:
    """The answer is the sets above 3θ/4, which is θ/4 from both the required and the forbidden sizes.

    >>> [is_kept(Fraction(it), theta=Fraction("0.4")) for it in ("0", "0.3", "0.300001", "-0.300001")]
    [False, False, True, True]
    >>> is_kept(Fraction(0), theta=Fraction(0)), is_kept(3 + Fraction("1e-30"), theta=Fraction(4))
    (False, True)
    """
    return abs(estimate) > 3 * theta / 4
