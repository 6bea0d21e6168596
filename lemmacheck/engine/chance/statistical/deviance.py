"""The G-test of goodness of fit, with a bound that holds for any counts in place of the χ² approximation.

Method. The counts of the cells are independent Poisson variables, given that their sum is the number of runs.
So take Chernoff's bound on the sum of the cells' deviances, from their exact moment generating functions, and
divide it by the probability of that sum.

Reference. Mitzenmacher and Upfal, "Probability and Computing", on the Poisson approximation.
"""

import math

import numpy as np
from scipy.special import gammaln, kl_div, logsumexp, xlogy

from lemmacheck.engine.chance.outcomes import Counts, FloatArray

_MOST_DEVIANCE = 40  # of one cell, so that its moment generating function is a finite sum
_LARGE_MEAN = 10_000
_TILTS = 1 / (1 + 2 ** np.arange(-4, 10, 0.5))  # the values of t at which Chernoff's bound is tried


def deviance_refutes(counts: Counts, shares: FloatArray, level: float) -> bool:
    runs = int(counts.sum())
    means = runs * shares
    # Not to refute is always valid, and an ordinary χ² spares nearly all right code the sums below.
    if np.sum(((counts - means) ** 2 - counts) / means) < 4 * math.sqrt(2 * len(counts)):
        return False
    order = np.argsort(means, kind="stable")
    distinct_means, starts = np.unique(means[order], return_index=True)
    log_bounds = np.sum(list(map(_log_bounds, distinct_means, np.split(counts[order], starts[1:]))), axis=0)
    log_chance_of_the_sum = runs * math.log(runs) - runs - math.lgamma(runs + 1)
    return bool(log_bounds.min() - log_chance_of_the_sum <= math.log(level))


def _log_bounds(mean: float, counts: Counts) -> FloatArray:
    """For each tilt t, ln E exp(t × deviance) − t × the deviance seen, over the cells of this mean."""
    if mean >= _LARGE_MEAN:
        # Moved one step toward the mean, a count has a deviance no larger than half a squared normal.
        seen = kl_div(counts - np.clip(counts - mean, -1, 1), mean)
        log_moments = -np.log1p(-_TILTS) / 2
    else:
        reach = 16 * math.sqrt(mean) + 90  # beyond it lies a probability of less than e^−100
        values = np.arange(max(int(mean - reach), 0), int(mean + reach))
        log_masses = xlogy(values, mean) - mean - gammaln(values + 1)
        # The deviance is taken without its linear part, which adds only noise where most cells are empty.
        slope = np.sum(np.exp(log_masses) * kl_div(values, mean) * (values - mean)) / mean
        possible, seen = (
            np.minimum(kl_div(it, mean) - slope * (it - mean), _MOST_DEVIANCE) for it in (values, counts)
        )
        within_reach = logsumexp(log_masses + np.outer(_TILTS, possible), axis=1)
        log_moments = np.logaddexp(within_reach, _MOST_DEVIANCE - 100)
    bounds: FloatArray = len(counts) * log_moments - _TILTS * seen.sum()
    return bounds
