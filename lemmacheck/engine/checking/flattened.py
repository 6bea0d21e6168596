"""Gives a case of report format 1 its types back.

That format held a list for each tuple or array, and a plain number for each of numpy's. Today's check expects
what its own cases hold. So this finds the listed case that flattens to the stored one, or else takes the
types from a few drawn cases.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.listed import ListedCase
from lemmacheck.engine.results import Case

_MODELS = 40


def with_types_restored(stored: Case, supply: DeclaredCases) -> ListedCase:
    wanted = repr(_flat(stored))  # as text, since a NaN is not equal to itself
    for case in chain(supply.examples(), supply.listed()):
        if repr(_flat(case.arguments())) == wanted:
            return case
    if supply.strategies is None:
        return ListedCase(stored)
    from lemmacheck.engine.cases.drawn import DrawnCase
    from lemmacheck.engine.search.inputs.generation import RandomChooser, Style

    random = Random(0)
    drawn = [DrawnCase(supply.strategies, None, RandomChooser(random, Style())) for _ in range(_MODELS)]
    return ListedCase(_like(stored, [it.arguments() for it in drawn if not it.is_rejected and not it.error]))


def _is_numpys(value: Any) -> bool:
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def _flat(value: Any) -> Any:
    value = value.tolist() if _is_numpys(value) else value
    if isinstance(value, list | tuple):
        return list(map(_flat, value))
    return {key: _flat(item) for key, item in value.items()} if type(value) is dict else value


def _like(value: Any, models: Sequence[Any]) -> Any:
    """It keeps its type if some model has that type too."""
    alike = [model for model in models if type(model) is type(value)]
    if type(value) is dict:
        any_item = [item for model in alike for item in model.values()]
        return {key: _like(it, [m[key] for m in alike if key in m] or any_item) for key, it in value.items()}
    if type(value) is list and alike:
        items = [item for model in alike for item in model]
        return [_like(item, items) for item in value]
    if type(value) is list and (tuples := [model for model in models if isinstance(model, tuple)]):
        return _as_tuple(value, tuples)
    for model in [] if alike else filter(_is_numpys, models):
        import numpy as np

        with suppress(ValueError, TypeError, OverflowError):
            dtype = model.dtype.kind if model.dtype.kind in "US" else model.dtype  # whose length may differ
            array = np.array(value, dtype)
            if repr(array.tolist()) == repr(value) and (array.ndim > 0) == (model.ndim > 0):
                return array if isinstance(model, np.ndarray) else array[()]
    return value


def _as_tuple(items: list[Any], models: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    as_long = [model for model in models if len(model) == len(items)]
    any_item = [item for model in models for item in model]
    parts = [_like(item, [model[at] for model in as_long] or any_item) for at, item in enumerate(items)]
    make = getattr(as_long[0], "_make", tuple) if as_long else tuple  # a named tuple has `_make`
    return make(parts)
