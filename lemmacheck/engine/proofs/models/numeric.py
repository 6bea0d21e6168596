"""Functions of numbers, which would otherwise need a path for each value."""

import math
import operator
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import BOOLS, INT_TYPES, convert_int, is_symbolic_number
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of

_EXACT = {int, bool, Fraction}


@models_each(abs, divmod, round, math.ceil, math.floor, math.trunc)
def _by_its_own_method(function: Any, /, *arguments: Any) -> Any:
    """These only call a special method, which a symbolic number has."""
    are_numbers = all(is_symbolic(it) or type(it) in _EXACT for it in arguments)
    return function(*arguments) if are_numbers else NO_MODEL


@models(int, arguments=1)
def _int(value: Any) -> Any:
    if is_symbolic_number(value) and value.kind is Fraction:
        return math.trunc(value)
    return convert_int(value, int) if kind_of(value) in INT_TYPES else NO_MODEL


@models(operator.index, arguments=1)
def _index(value: Any) -> Any:
    return convert_int(value, int) if kind_of(value) in INT_TYPES - BOOLS | {bool} else NO_MODEL


@models(Fraction)
def _fraction(*parts: Any) -> Any:
    if len(parts) > 2 or not any(map(is_symbolic_number, parts)) or not set(map(kind_of, parts)) <= _EXACT:
        return NO_MODEL
    return (Fraction(0) + parts[0]) / parts[1] if len(parts) == 2 else Fraction(0) + parts[0]


@models(range.__contains__, arguments=2)
def _in_range(span: range, value: Any) -> Any:
    if not is_symbolic_number(value) or value.kind not in (int, bool):
        return NO_MODEL
    if not span:
        return False
    low, high = sorted([span[0], span[-1]])
    return (low <= value) & (value <= high) & ((value - low) % abs(span.step) == 0)
