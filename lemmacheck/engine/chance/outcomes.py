"""Runs a promise's function, and reads what it returns. An outcome of the wrong type is a misused claim.

Each promise reads its outcomes in one form: `Trials` as events, `Mean` as numbers, and the other two as
hashable values. The readers of many outcomes first look at the set of their types, which spares the common
types a call for each outcome.
"""

import inspect
import math
import numbers
import operator
from collections.abc import AsyncIterator, Awaitable, Hashable, Iterable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.promises import LARGEST, Draw, Mean
from lemmacheck.engine.chance.refutations import refute_nan, refute_out_of_range
from lemmacheck.engine.exceptions import Undecided

FloatArray: TypeAlias = NDArray[np.float64]
Counts: TypeAlias = NDArray[np.int64]
Outcomes: TypeAlias = list[Any] | NDArray[Any]  # an array is of bools or numbers

_BOOLS = frozenset({bool, np.bool_})
_NUMBERS = frozenset({float, int, np.float64, np.int64}) | _BOOLS
_PLAIN = frozenset({bool, int, str, bytes, type(None)})  # no float, which may be NaN
_PLAIN_OR_FLOAT = _PLAIN | {float}


def draw_outcomes(
    draw: Draw, rng: np.random.Generator, size: int, batch: bool, *, copies: bool = False
) -> Outcomes:
    """With `copies`, a mutable outcome is copied at once, since the next run may fill the same list again."""
    try:
        if not batch and copies:
            return [it if _has_hash(it := draw(rng)) else as_value(it) for _ in range(size)]
        if not batch:
            return [draw(rng) for _ in range(size)]
        outcomes = draw(rng, size)
    except TypeError as error:
        _require_parameters(draw, batch, error)
        raise
    return _as_batch(outcomes, size)


def _require_parameters(draw: Draw, batch: bool, error: TypeError) -> None:
    parameters = ("rng", "size") if batch else ("rng",)
    try:
        inspect.signature(draw).bind(*parameters)
    except TypeError:
        raise_misuse(f"with batch={batch}, the function takes ({', '.join(parameters)}): {error}")
    except ValueError:  # a builtin with no signature
        return


def _as_batch(outcomes: Any, size: int) -> Outcomes:
    is_listed = isinstance(outcomes, list | tuple)
    if isinstance(outcomes, np.ma.MaskedArray) or not (is_listed or np.ndim(outcomes)):
        _refuse("with batch=True, the function returns an array of `size` outcomes", outcomes)
    if len(outcomes) != size:
        raise_misuse(f"with batch=True, the function returns `size` outcomes: {size}, not {len(outcomes)}")
    if is_listed:
        return list(outcomes)
    array = np.asarray(outcomes)
    return array if array.dtype.kind in "biuf" else list(array)


def _refuse(rule: str, value: object) -> NoReturn:
    if inspect.iscoroutine(value):
        value.close()  # or Python warns that it was never awaited
    if value is None:
        raise_misuse(f"{rule}, not None; is a `return` missing?")
    if isinstance(value, np.ndarray):
        raise_misuse(f"{rule}, not an array of {value.dtype} with shape {value.shape}")
    raise_misuse(f"{rule}, not this {type(value).__name__}")


def _unwrapped(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 else value


# Events.


def as_event(value: Any) -> bool:
    value = _unwrapped(value)
    if not isinstance(value, int) or value not in (0, 1):
        _refuse("the function of Trials returns True or False", value)
    return bool(value)


def as_events(outcomes: Outcomes) -> NDArray[np.bool_]:
    if isinstance(outcomes, list):
        are_bools = set(map(type, outcomes)) <= _BOOLS
        return np.fromiter(outcomes if are_bools else map(as_event, outcomes), bool, len(outcomes))
    is_zeros_and_ones = outcomes.dtype.kind in "iu" and outcomes.min() >= 0 and outcomes.max() <= 1
    if outcomes.ndim != 1 or not (outcomes.dtype == bool or is_zeros_and_ones):
        _refuse("a batch of Trials is a flat array of bools", outcomes)
    return outcomes.astype(bool, copy=False)


# Numbers.


def as_number(value: Any) -> Any:
    value = _unwrapped(value)
    if not isinstance(value, numbers.Real | Decimal):
        _refuse("draw returns a real number", value)
    return value


def as_numbers(outcomes: Outcomes) -> FloatArray:
    if isinstance(outcomes, list):
        are_plain = set(map(type, outcomes)) <= _NUMBERS
        return np.fromiter(outcomes if are_plain else map(as_number, outcomes), float, len(outcomes))
    if outcomes.ndim != 1:
        _refuse("this batch is a flat array of numbers", outcomes)
    return outcomes.astype(float, copy=False)


def require_in_range(value: Any, promise: Mean) -> None:
    """A value that only rounds into the range is in it, as the float 1/3 is in a range up to the fraction."""
    low, high = promise.range
    if value != value or abs(value) == math.inf:
        refute_out_of_range(value, low, high)
    if not (low <= value <= high or _as_float(low) <= _as_float(value) <= _as_float(high)):
        refute_out_of_range(value, low, high)
    if abs(value) > LARGEST:
        raise Undecided(f"Mean takes values only up to {LARGEST:g}, and it drew a larger one")


def _as_float(number: Any) -> float:
    return float(max(-1e308, min(number, 1e308)))


# Hashable values.


def as_value(value: Any) -> Hashable:
    """In plain Python, with lists and arrays as tuples, so that equal outcomes are equal keys."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value) in _PLAIN or (type(value) is float and value == value):
        return value  # type: ignore[no-any-return]
    if isinstance(value, tuple | list):
        types = set(map(type, value))
        is_plain = types <= _PLAIN or (types <= _PLAIN_OR_FLOAT and all(map(operator.eq, value, value)))
        return tuple(value) if is_plain else tuple(map(as_value, value))
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, numbers.Number) and value != value:
        refute_nan()
    if isinstance(value, Iterator | Awaitable | AsyncIterator) or not _has_hash(value):
        _refuse("an outcome is a number, a hashable value or a tuple of them", value)
    return value  # type: ignore[no-any-return]


def as_values(outcomes: Outcomes) -> list[Any]:
    items = outcomes if isinstance(outcomes, list) else outcomes.tolist()
    types = set(map(type, items))
    if types <= _PLAIN:
        return items
    if types == {np.int64}:
        return list(map(int, items))
    if types <= {tuple, list} and set(map(type, chain.from_iterable(items))) <= _PLAIN:
        return list(map(tuple, items))
    return list(map(as_value, items))


def _has_hash(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def require_a_return(**outcomes_by_function: Iterable[Any]) -> None:
    """None is an outcome like any other, unless it is the only one."""
    for name, outcomes in outcomes_by_function.items():
        if all(outcome is None for outcome in outcomes):
            raise_misuse(f"{name} returns nothing but None; is a `return` missing?")
