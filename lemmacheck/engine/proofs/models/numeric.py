"""Functions of numbers, which would otherwise need a path for each value."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.arithmetic import BOOLS, WHOLES, Number, converted, is_unknown
from lemmacheck.engine.proofs.registry import NO_MODEL, models
from lemmacheck.engine.proofs.smt import Model
from lemmacheck.engine.proofs.values import Symbolic, is_symbolic, kind_of

_EXACT = {int, bool, Fraction}


def _by_its_own_method(function: Callable[..., Any]) -> None:
    @models(function)
    def model(*arguments: Any, **keywords: Any) -> Any:
        are_numbers = all(is_symbolic(it) or type(it) in _EXACT for it in arguments)
        return function(*arguments) if are_numbers and not keywords else NO_MODEL


for _function in (abs, divmod, round, math.ceil, math.floor, math.trunc):
    _by_its_own_method(_function)


@models(int, arguments=1)
def _int(value: Any) -> Any:
    if is_unknown(value) and value.kind is Fraction:
        return math.trunc(value)
    return converted(value, int) if kind_of(value) in WHOLES else NO_MODEL


@models(operator.index, arguments=1)
def _index(value: Any) -> Any:
    return converted(value, int) if kind_of(value) in WHOLES - BOOLS | {bool} else NO_MODEL


@models(float, arguments=1)
def _float(value: Any) -> Any:
    return value if kind_of(value) is float else NO_MODEL


@models(math.isfinite, arguments=1)
def _isfinite(value: Any) -> Any:
    return True if is_unknown(value) and value.kind is float else NO_MODEL


@models(Fraction)
def _fraction(*parts: Any, **keywords: Any) -> Any:
    if (
        keywords
        or len(parts) > 2
        or not any(map(is_unknown, parts))
        or not set(map(kind_of, parts)) <= _EXACT
    ):
        return NO_MODEL
    return (Fraction(0) + parts[0]) / parts[1] if len(parts) == 2 else Fraction(0) + parts[0]


@models(range.__contains__, arguments=2)
def _in_range(span: range, value: Any) -> Any:
    if not is_unknown(value) or value.kind not in (int, bool):
        return NO_MODEL
    if not span:
        return False
    low, high = sorted([span[0], span[-1]])
    return (low <= value) & (value <= high) & ((value - low) % abs(span.step) == 0)


class Binary(Symbolic):
    """`bin(number)`, whose ones can be counted."""

    __slots__ = ("number",)
    kind = str
    modelled = frozenset({"count"})

    def __init__(self, number: Number) -> None:
        self.number: Any = number

    def concretise(self, operation: str) -> str:
        return bin(self.number.concretise("bin()"))

    def under(self, model: Model) -> str:
        return bin(self.number.under(model))

    def count(self, *arguments: Any) -> Any:
        return self.number.bit_count() if arguments == ("1",) else self.concretise("bin()").count(*arguments)


@models(bin, arguments=1)
def _bin(number: Any) -> Any:
    return Binary(number) if is_unknown(number) and number.kind is int else NO_MODEL
