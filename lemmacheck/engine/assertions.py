"""The functions that a check calls as it runs: to refute, to skip a case, and to add to the evidence."""

import math
import numbers
import random
import re
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from lemmacheck.engine.display import numpy_types
from lemmacheck.engine.exceptions import MisusedClaim, PremiseUnmet, Refutation
from lemmacheck.engine.state import TOLERANCE, active

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")
Real = Any  # an int, float, Fraction or Decimal, or one of numpy's

_SCALARS = frozenset({int, bool, str, bytes, type(None)})
_SEQUENCES = (list, tuple, range, deque)


def by_profile(quick: T, ci: T, deep: T) -> T:
    """The value for the profile of this run. Call it inside a function, not at import."""
    active.record.asked_for_the_profile = True
    return {"quick": quick, "ci": ci, "deep": deep}[active.profile]


def case_rng() -> "np.random.Generator":
    """A generator that is seeded from the run and the case, so that a replay draws the same numbers."""
    import numpy as np

    return np.random.default_rng(random.getrandbits(64))


def raise_misuse(advice: str) -> NoReturn:
    """End the run: the claim is written wrongly. That stands even if the code under test catches it."""
    raise active.strays.note(MisusedClaim(advice))


def _truth(value: object, caller: str) -> bool:
    """Refuses a list, a generator, a coroutine or a NaN, which would be true whatever the code does."""
    if type(value) is bool:
        return value
    if isinstance(value, numpy_types("ndarray")) and value.ndim == 0:
        value = value.item()
    if value is None or isinstance(value, (int, re.Match, *numpy_types("bool_", "integer"))):
        return bool(value)
    raise_misuse(
        f"{caller} takes True or False, not this {type(value).__name__}; use all(…), any(…) or a comparison"
    )


def require(holds: object, message: str, *, expected: object = None, got: object = None) -> None:
    """Refute the claim unless `holds`. The message says what went wrong."""
    if holds is not True and not _truth(holds, "require"):
        raise active.strays.note(Refutation(message, expected, got))


def premise(met: object) -> None:
    """Go on only if the lemma's premise is met. Too few such cases make the claim inconclusive."""
    if not _truth(met, "premise"):
        raise PremiseUnmet


def expect(what: str, *, got: Any, expected: Any, tolerance: Real = 0) -> None:
    """Refute the claim unless the two are equal, or their numbers differ by at most `tolerance`.

    Lists, tuples, arrays and dicts are equal if their items are. A NaN equals only a NaN.
    """
    if type(tolerance) is not int or tolerance:
        if not 0 <= _real(tolerance, "tolerance") < math.inf:
            raise_misuse(f"tolerance is a finite number, at least 0, not {tolerance}")
        if tolerance:
            active.record.note_term(TOLERANCE + what, tolerance, "larger")
    if not _are_equal(got, expected, tolerance):
        within = f", by more than {tolerance}" if tolerance else ""
        raise active.strays.note(Refutation(f"wrong {what}{within}", expected, got, fault="wrong_value"))


def _are_equal(this: Any, that: Any, tolerance: Real) -> bool:
    if type(this) in _SCALARS and type(that) in _SCALARS and not tolerance:
        return bool(this == that)
    array = numpy_types("ndarray")
    if isinstance(this, array) and isinstance(that, array):
        if this.shape != that.shape:
            return False
        if this.dtype != object and that.dtype != object and sys.modules["numpy"].array_equal(this, that):
            return True
    this, that = (
        it.tolist() if isinstance(it, numpy_types("ndarray", "generic")) else it for it in (this, that)
    )
    if isinstance(this, _SEQUENCES) and isinstance(that, _SEQUENCES):
        if len(this) != len(that):
            return False
        if not tolerance and {*map(type, this), *map(type, that)} <= _SCALARS:
            return list(this) == list(that)
        return all(map(_are_equal, this, that, repeat(tolerance)))
    if isinstance(this, numbers.Number) and isinstance(that, numbers.Number):
        return _are_close(this, that, tolerance)
    if isinstance(this, Mapping) and isinstance(that, Mapping):
        return _are_equal_mappings(this, that, tolerance)
    try:
        return _truth(this == that, f"expect, from == on a {type(this).__name__},")
    except ValueError:
        raise_misuse(
            f"== fails on this {type(this).__name__}, as it does on one that holds arrays; compare its parts"
        )


def _are_equal_mappings(this: Mapping[Any, Any], that: Mapping[Any, Any], tolerance: Real) -> bool:
    keys = this.keys() | that.keys()
    if isinstance(this, OrderedDict) and isinstance(that, OrderedDict) and list(this) != list(that):
        return False
    are_counters = isinstance(this, Counter) and isinstance(that, Counter)  # to which a missing key is a 0
    if not are_counters and this.keys() != that.keys():
        return False
    return all(_are_equal(this[key], that[key], tolerance) for key in keys)


def _are_close(this: Any, that: Any, tolerance: Real) -> bool:
    if _is_nan(this) or _is_nan(that):
        return _is_nan(this) and _is_nan(that)
    if this == that:
        return True
    if not tolerance or math.inf in (abs(this), abs(that)):
        return False
    if isinstance(this, Decimal) or isinstance(that, Decimal):  # it subtracts from no other kind of number
        this, that = Fraction(this), Fraction(that)
    return bool(abs(this - that) <= tolerance)


def _is_nan(number: Any) -> bool:
    return number.is_nan() if isinstance(number, Decimal) else bool(number != number)


def _real(value: Any, name: str) -> Real:
    """Refuses anything but a real number. A NaN would break no bound."""
    if type(value) is int:
        return value
    if isinstance(value, numpy_types("ndarray", "generic")) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real | Decimal) or _is_nan(value):
        raise_misuse(f"{name} is a real number, not {value!r:.60}")
    return value


def count(resource: str, used: Real, *, at_most: Real = None, exactly: Real = None) -> None:
    """Bound a resource that was counted from outside the code under test. This adds `count` evidence."""
    if (at_most is None) == (exactly is None):
        raise_misuse("count takes one of at_most and exactly")
    used = _real(used, "what count is given")
    limit = _real(exactly if at_most is None else at_most, "the limit of count")
    active.record.note_term(f"the limit on {resource}", limit, "larger")
    if exactly is not None:
        active.record.note_term(f"the least number of {resource}", limit, "smaller")
    if used > limit or (exactly is not None and used < limit):
        expected = f"at most {limit}" if exactly is None else limit
        raise active.strays.note(Refutation(f"wrong number of {resource}", expected, used, fault="count"))
    active.record.count(resource, {"used": used, "limit": limit})
    fits_floats = isinstance(used, int | float | Fraction) and used > -1e300 and 1e-300 < limit < 1e300
    if exactly is None and fits_floats:
        active.record.note_share_of_limit(float(used) / float(limit))


def observe(**facts: float | str) -> None:
    """Put figures in the evidence. Over the cases, each keeps its largest value."""
    for name, value in facts.items():
        active.record.observe(name, value)


def state_scope(scope: str) -> None:
    """Replace the check's scope in the evidence, where only the case can tell what it covers."""
    active.record.scope = str(scope)


def tally(**amounts: float) -> None:
    """Put totals in the evidence, summed over the cases."""
    for name, amount in amounts.items():
        active.record.tally(name, _real(amount, f"the tally {name}"))
