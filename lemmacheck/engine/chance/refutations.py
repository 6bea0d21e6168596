"""The ways in which a promise about chance is refuted, whether by a test or by an exact computation."""

import math
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from lemmacheck.engine.exceptions import Refutation

WRONG_DISTRIBUTION = "its outcomes do not follow the distribution"
DISTINGUISHED = "an event tells the two apart"
_BINS = 24


class BrokenPromise(Refutation):
    """The outcomes together break the promise. `effect` is what was seen: see report.schema.json."""

    def __init__(self, message: str, expected: object, got: object, **effect: Any) -> None:
        super().__init__(message, expected, got, fault="chance")
        self.effect = effect


def out_of_bounds(of: str, is_too_high: bool, *, has_lower_bound: bool = True) -> str:
    """The message for a "mean" or a "rate". An event that has only an upper bound is taken for a failure."""
    if of == "mean":
        return f"its mean is too {'high' if is_too_high else 'low'}"
    if not is_too_high:
        return "it happens too rarely"
    return "it happens too often" if has_lower_bound else "it fails too often"


def histogram(values: NDArray[np.float64], weights: Any = None) -> dict[str, Any]:
    """For the picture of a refuted mean."""
    low, high = float(values.min()), float(values.max())
    bins = np.minimum((values - low) / ((high - low) or 1) * _BINS, _BINS - 1).astype(int)
    counts = np.bincount(bins, weights, minlength=_BINS)
    return {"from": low, "to": high, "shares": (counts / counts.sum()).round(4).tolist()}


def refute_deviation(expected: str, got: str) -> NoReturn:
    raise Refutation("its deviation is too large", expected, got, fault="chance")


# One outcome is enough for these.


def refute_nan() -> NoReturn:
    raise Refutation("it drew NaN", "a number", math.nan, fault="chance")


def refute_impossible(value: object) -> NoReturn:
    expected = "an outcome of positive probability"
    raise Refutation("it drew an impossible outcome", expected, value, fault="chance")


def refute_out_of_range(value: Any, low: Any, high: Any) -> NoReturn:
    if value != value:
        refute_nan()
    expected = f"a value from {low} to {high}" if abs(value) < math.inf else "a finite value"
    raise Refutation("it drew a value out of range", expected, value, fault="chance")
