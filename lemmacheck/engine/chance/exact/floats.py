"""What a float means in an exact computation.

Method. A float is read as the simple fraction or short decimal that its author wrote, if there is one.
Otherwise it is rounded, and comparisons in that case forgive rounding: agreement to 12 digits passes, a
difference in the first 9 digits refutes, and anything between is inconclusive.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from lemmacheck.engine.exceptions import Undecided

_FORGIVEN, _CLEAR = Fraction(1, 10**12), Fraction(1, 10**9)  # relative differences
_ERROR_OF_A_PROBABILITY = Fraction(1, 2**48)


class FloatReader:
    """Reads the numbers of one case as fractions, and remembers whether any float stood for none."""

    def __init__(self) -> None:
        self.is_rounded = False
        self._has_rounded_probability = False

    def probability(self, number: Any) -> Fraction:
        """One with which the code draws. Rounding p moves 1 − p as far, however small that is."""
        if isinstance(number, float | np.floating) and _fraction_meant(float(number)) is None:
            self._has_rounded_probability = True
        return self.fraction(number)

    def fraction(self, number: Any) -> Fraction:
        if isinstance(number, np.generic):
            number = number.item()
        if not isinstance(number, float):
            return Fraction(number)
        if (meant := _fraction_meant(number)) is None:
            self.is_rounded = True
            return Fraction(number)
        return meant

    def text(self, value: Fraction) -> str:
        if max(abs(value.numerator), value.denominator) >= (10**12 if self.is_rounded else 10**40):
            return f"{float(value):.12g}…"
        return str(value) if value.denominator < 100 else f"{value} ({float(value):.6g})"

    def exceeds(self, this: Fraction, that: Fraction, scale: Fraction | int = 0) -> bool:
        """Whether this > that, by more than rounding explains if a rounded float took part."""
        if this <= that or not self.is_rounded:
            return this > that
        return this - that > _FORGIVEN * max(abs(this), abs(that), scale)

    def is_clear(self, this: Fraction, that: Fraction, scale: Fraction | int = 0, weight: Any = 1) -> bool:
        """Whether this > that beyond any rounding.

        `scale` is the size of the terms that were summed. An error in a probability counts `weight` times.
        """
        doubt = _CLEAR * max(abs(this), abs(that), scale) if self.is_rounded else 0
        if self._has_rounded_probability:
            doubt += _ERROR_OF_A_PROBABILITY * weight
        return bool(this - that > doubt)

    def require_clear(
        self, this: Fraction, that: Fraction, scale: Fraction | int = 0, weight: Any = 1
    ) -> None:
        if not self.is_clear(this, that, scale, weight):
            raise Undecided(
                f"it misses the promise by {float(this - that):.2g}, which may be the rounding of floats; "
                "use Fractions"
            )


@lru_cache(1 << 14)
def _fraction_meant(number: float) -> Fraction | None:
    """0.1 means 1/10, and 1 - 1/3 means 2/3. math.exp(1) means no fraction."""
    exact = Fraction(number)
    if exact.numerator.bit_length() <= 32 or number.is_integer():
        return exact
    simple = exact.limit_denominator(10_000)
    # Where floats lie far apart, every one of them is near some simple fraction.
    is_no_accident = simple.denominator**2 * math.ulp(number) < 1e-4
    is_near = simple.denominator > 1 and abs(simple - exact) <= 4 * math.ulp(number)
    if simple == exact or (is_near and is_no_accident):
        return simple
    return Fraction(repr(number)) if float(f"{number:.10g}") == number else None
