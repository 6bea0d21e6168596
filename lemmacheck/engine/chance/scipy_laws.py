"""One interface to scipy's two kinds of distribution: frozen ones, and objects such as `Normal()`."""

from typing import Any

import numpy as np


def as_frozen(equals: Any) -> Any:
    """With the methods of a frozen distribution, of which only a discrete one has `pmf`."""
    if not all(hasattr(equals, name) for name in ("icdf", "ccdf", "support")) or isinstance(equals, type):
        return equals
    # The newer classes all have `pmf`, which is 0 everywhere for a continuous one.
    is_discrete = hasattr(equals, "pmf") and np.any(equals.pmf(equals.icdf(0.5)) > 0)
    return _Discrete(equals) if is_discrete else _Continuous(equals)


class _Continuous:
    def __init__(self, law: Any) -> None:
        self.support, self.pdf, self.cdf, self.sf, self.ppf = (
            law.support,
            law.pdf,
            law.cdf,
            law.ccdf,
            law.icdf,
        )

    def isf(self, tail: Any) -> Any:
        """It only places the edges of cells. `iccdf` raises for some classes in scipy 1.17."""
        return self.ppf(1 - tail)


class _Discrete(_Continuous):
    def __init__(self, law: Any) -> None:
        super().__init__(law)
        self.pmf, self.logpmf = law.pmf, law.logpmf
        # Between two integers, scipy interpolates these.
        self.cdf = lambda value: law.cdf(np.floor(value))
        self.sf = lambda value: law.ccdf(np.floor(value))
