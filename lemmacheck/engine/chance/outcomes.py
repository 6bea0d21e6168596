"""Runs a promise's function, and reads what it returns. An outcome of the wrong type is a misused claim."""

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
from lemmacheck.engine.chance.promises import LARGEST, Draw
from lemmacheck.engine.exceptions import Refutation, Undecided

Floats: TypeAlias = NDArray[np.float64]
Counts: TypeAlias = NDArray[np.int64]
Outcomes: TypeAlias = list[Any] | NDArray[Any]

_BOOLS = frozenset({bool, np.bool_})
_NUMBERS = frozenset({float, int, np.float64, np.int64}) | _BOOLS
_PLAIN = frozenset({bool, int, str, bytes, type(None)})
_FLAT = _PLAIN | {float}


def drawn(draw: Draw, rng: np.random.Generator, size: int, batch: bool, *, copies: bool = False) -> Outcomes:
    """With `copies`, each outcome is read at once, since the next run may fill the same list again."""
    try:
        if not batch and copies:
            return [it if _has_hash(it := draw(rng)) else as_value(it) for _ in range(size)]
        if not batch:
            return [draw(rng) for _ in range(size)]
        outcomes = draw(rng, size)
    except TypeError as error:
        _require_parameters(draw, batch, error)
        raise
    if isinstance(outcomes, np.ma.MaskedArray) or not (
        isinstance(outcomes, list | tuple) or np.ndim(outcomes)
    ):
        _refuse("with batch=True, the function returns an array of `size` outcomes", outcomes)
    if len(outcomes) != size:
        raise_misuse(f"with batch=True, the function returns `size` outcomes: {size}, not {len(outcomes)}")
    if isinstance(outcomes, list | tuple):
        return list(outcomes)
    array = np.asarray(outcomes)
    return array if array.dtype.kind in "biuf" else list(array)


def _require_parameters(draw: Draw, batch: bool, error: TypeError) -> None:
    parameters = ("rng", "size") if batch else ("rng",)
    try:
        inspect.signature(draw).bind(*parameters)
    except TypeError:
        raise_misuse(f"with batch={batch}, the function takes ({', '.join(parameters)}): {error}")
    except ValueError:  # a builtin with no signature
        return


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


def as_number(value: Any) -> Any:
    value = _unwrapped(value)
    if not isinstance(value, numbers.Real | Decimal):
        _refuse("draw returns a real number", value)
    return value


def as_numbers(outcomes: Outcomes) -> Floats:
    if isinstance(outcomes, list):
        are_plain = set(map(type, outcomes)) <= _NUMBERS
        return np.fromiter(outcomes if are_plain else map(as_number, outcomes), float, len(outcomes))
    if outcomes.ndim != 1:
        _refuse("this batch is a flat array of numbers", outcomes)
    return outcomes.astype(float, copy=False)


def as_value(value: Any) -> Hashable:
    """In plain Python, with lists and arrays as tuples, so that equal outcomes are equal keys."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value) in _PLAIN or (type(value) is float and value == value):
        return value  # type: ignore[no-any-return]
    if isinstance(value, tuple | list):
        types = set(map(type, value))
        is_plain = types <= _PLAIN or (types <= _FLAT and all(map(operator.eq, value, value)))
        return tuple(value) if is_plain else tuple(map(as_value, value))
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, numbers.Number) and value != value:
        refute_nan()
    if isinstance(value, Iterator | Awaitable | AsyncIterator) or not _has_hash(value):
        _refuse("an outcome is a number, a hashable value or a tuple of them", value)
    return value  # type: ignore[no-any-return]


def _has_hash(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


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


def refute_nan() -> NoReturn:
    raise Refutation("it drew NaN", "a number", math.nan, fault="chance")


def require_outcomes(**sides: Iterable[Any]) -> None:
    for name, outcomes in sides.items():
        if all(outcome is None for outcome in outcomes):
            raise_misuse(f"{name} returns nothing but None; is a `return` missing?")


def refute_impossible(value: object) -> NoReturn:
    raise Refutation(
        "it drew an impossible outcome", "an outcome of positive probability", value, fault="chance"
    )


def require_moderate(value: Any) -> None:
    if abs(value) > LARGEST:
        raise Undecided(f"Mean takes values only up to {LARGEST:g}, and it drew a larger one")


def refute_out_of_range(value: Any, low: Any, high: Any) -> NoReturn:
    if value != value:
        refute_nan()
    expected = f"a value from {low} to {high}" if math.isfinite(value) else "a finite value"
    raise Refutation("it drew a value out of range", expected, value, fault="chance")
