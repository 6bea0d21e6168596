"""Models of powers, shifts, bitwise operators and `gcd` on ints that have no bounds."""

import math
import operator
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import Bit, number, truth
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, ON_INTS_OF_ANY_SIZE, models
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    current_logic,
    is_for_all_sizes,
    is_impossible,
    path_context,
)
from lemmacheck.engine.proofs.unbounded.ints import int_term, int_value, is_int_or_bool, stays_symbolic
from lemmacheck.engine.proofs.unbounded.layouts import Encoded
from lemmacheck.engine.proofs.unbounded.logic.number_theory import gcd, power
from lemmacheck.engine.proofs.unbounded.sequences.any_length import decode, encode


@models(ON_INTS_OF_ANY_SIZE)
def _operator(name: str, a: Any, b: Any) -> Any:
    if name in ("and_", "or_", "xor"):
        return (
            _bitwise(name, a, b)
            if is_for_all_sizes() and is_int_or_bool(a) and is_int_or_bool(b)
            else NO_MODEL
        )
    if kind_of(a) not in ((int, Fraction) if name == "pow" else (int, bool)) or not stays_symbolic(b):
        return NO_MODEL
    return _power(a, b) if name == "pow" else _shift(name, a, b)


def _power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        if path_context().in_specification:
            raise ValueError("a negative exponent")  # so the specification is false here
        current.path.refuse("** may have a negative exponent, and that of any size is not modelled")
    layout, (term,) = encode(base)
    return decode(Encoded(layout, [power(current_logic(), term, int_term(exponent))]))


def _shift(name: str, value: Any, places: Any) -> Any:
    if places < 0:
        raise ValueError("negative shift count")
    factor = _power(2, places)
    if name == "lshift":
        return factor if type(value) is int and value == 1 else value * factor
    return int_value(current_logic().make("div", int_term(value), int_term(factor)))


@models(math.gcd, arguments=2, first=True)
def _gcd(a: Any, b: Any) -> Any:
    if not (is_int_or_bool(a) and is_int_or_bool(b) and (stays_symbolic(a) or stays_symbolic(b))):
        return NO_MODEL
    return int_value(gcd(current_logic(), int_term(abs(a)), int_term(abs(b))))


def _bitwise(name: str, a: Any, b: Any) -> Any:
    """Only where an operand can be proved to be a bit."""
    if not any(is_symbolic(it) and not isinstance(it.form, Bit) and not it.form.bounds for it in (a, b)):
        return NO_MODEL
    this, that = _as_bit(a), _as_bit(b)
    if this is not None and that is not None:
        return getattr(operator, name)(this, that)
    whole, bit = (a, that) if this is None else (b, this)
    if bit is None or (bit.form.high if is_symbolic(bit) else bit >> 1):
        return NO_MODEL
    low: Any = number(int, Bit(truth(whole % 2 == 1)))  # only the lowest bit of the other can change
    result = getattr(operator, name)(low, bit)
    return result if name == "and_" else whole - low + result


def _as_bit(value: Any) -> Any:
    """The value as a `Bit`, if it is 0 or 1, or if it is -2 or -1, their complements. Else None."""
    if not is_symbolic(value):
        return value if -2 <= value <= 1 else None
    if isinstance(value.form, Bit):
        return value
    logic, term = current_logic(), int_term(value)
    for high in (0, -1):
        is_within = logic.within(logic.number(2 * high), term, logic.number(2 * high + 2))
        if current.path.implies(is_within) or is_impossible(logic.not_(is_within)):
            return number(int, Bit(logic.equal(term, logic.number(2 * high + 1)), high))
    return None
