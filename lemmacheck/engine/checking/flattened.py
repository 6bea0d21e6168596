"""Gives a case of report format 1 its types back.

That format held a list for each tuple or array, and a plain number for each of numpy's. The check expects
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

_CASES_DRAWN = 40


def restore_types(stored: Case, declared: DeclaredCases) -> ListedCase:
    wanted = repr(_flatten(stored))  # as text, since a NaN is not equal to itself
    for case in chain(declared.examples(), declared.listed()):
        if repr(_flatten(case.arguments())) == wanted:
            return case
    if declared.strategies is None:
        return ListedCase(stored)
    from lemmacheck.engine.cases.drawn import DrawnCase
    from lemmacheck.engine.search.inputs.generation import RandomChooser, Style

    random = Random(0)
    drawn = [
        DrawnCase(declared.strategies, None, RandomChooser(random, Style())) for _ in range(_CASES_DRAWN)
    ]
    return ListedCase(
        _convert_like(stored, [it.arguments() for it in drawn if not it.is_rejected and not it.error])
    )


def _is_numpy_value(value: Any) -> bool:
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def _flatten(value: Any) -> Any:
    value = value.tolist() if _is_numpy_value(value) else value
    if isinstance(value, list | tuple):
        return list(map(_flatten, value))
    return {key: _flatten(item) for key, item in value.items()} if type(value) is dict else value


def _convert_like(value: Any, samples: Sequence[Any]) -> Any:
    """The value with the types that the samples have in its place. It keeps a type that some sample has."""
    alike = [sample for sample in samples if type(sample) is type(value)]
    if type(value) is dict:
        any_item = [item for sample in alike for item in sample.values()]
        return {
            key: _convert_like(it, [m[key] for m in alike if key in m] or any_item)
            for key, it in value.items()
        }
    if type(value) is list and alike:
        items = [item for sample in alike for item in sample]
        return [_convert_like(item, items) for item in value]
    if type(value) is list and (tuples := [sample for sample in samples if isinstance(sample, tuple)]):
        return _as_tuple(value, tuples)
    for sample in [] if alike else filter(_is_numpy_value, samples):
        import numpy as np

        with suppress(ValueError, TypeError, OverflowError):
            dtype = (
                sample.dtype.kind if sample.dtype.kind in "US" else sample.dtype
            )  # whose length may differ
            array = np.array(value, dtype)
            if repr(array.tolist()) == repr(value) and (array.ndim > 0) == (sample.ndim > 0):
                return array if isinstance(sample, np.ndarray) else array[()]
    return value


def _as_tuple(items: list[Any], samples: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    as_long = [sample for sample in samples if len(sample) == len(items)]
    any_item = [item for sample in samples for item in sample]
    parts = [
        _convert_like(item, [sample[at] for sample in as_long] or any_item) for at, item in enumerate(items)
    ]
    make = getattr(as_long[0], "_make", tuple) if as_long else tuple  # a named tuple has `_make`
    return make(parts)
