"""One interface to scipy's two kinds of distribution: frozen ones, and objects such as `Normal()`."""

from types import SimpleNamespace
from typing import Any

import numpy as np


def as_frozen(law: Any) -> Any:
    """With the methods of a frozen distribution, of which only a discrete one has `pmf`."""
    if not all(hasattr(law, name) for name in ("icdf", "ccdf", "support")) or isinstance(law, type):
        return law
    frozen = SimpleNamespace(support=law.support, pdf=law.pdf, cdf=law.cdf, sf=law.ccdf, ppf=law.icdf)
    # `iccdf` raises for some classes in scipy 1.17. This only places the edges of cells, so it may round.
    frozen.isf = lambda tail: law.icdf(1 - tail)
    # The newer classes all have `pmf`, which is 0 everywhere for a continuous one.
    if hasattr(law, "pmf") and np.any(law.pmf(law.icdf(0.5)) > 0):
        frozen.pmf, frozen.logpmf = law.pmf, law.logpmf
        # Between two integers, scipy interpolates these.
        frozen.cdf = lambda value: law.cdf(np.floor(value))
        frozen.sf = lambda value: law.ccdf(np.floor(value))
    return frozen
