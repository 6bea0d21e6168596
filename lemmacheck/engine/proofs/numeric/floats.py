"""Symbolic floats, in z3's theory of IEEE 754 doubles: every result is rounded as the processor rounds it.

Method. z3 turns each operation into a circuit (bit-blasting). Comparisons and sums are cheap, and a few
products or quotients can take seconds. So a term is built only when the code looks at the value, and interval
arithmetic settles what it can. The operators are in `float_operators`.

A proof that only compares floats can treat them as real numbers, which is faster, and lets z3 compare one
with an int of any size. Such a float is a `Number`. `ProofState.floats` says which of the two a proof needs.

Limits. z3 has one NaN, with no sign. The functions of `math` that the C library rounds are not modelled.

Reference. Brain, Tinelli, Rümmer and Wahl, "An Automatable Formal Semantics for IEEE-754 Floating-Point
Arithmetic", ARITH 2015.
"""

import math
import operator
import struct
import sys
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import (
    Number,
    boolean,
    int_form,
    merge_numbers,
    number,
    truth,
)
from lemmacheck.engine.proofs.numeric.integers import IntForm
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.budget import PER_STEP_ON_FLOATS
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, merges, models
from lemmacheck.engine.proofs.symbolic.values import Symbolic, concretise, is_symbolic, kind_of

if TYPE_CHECKING:
    from lemmacheck.engine.strategies.shapes import Floats

_FORMATS = {16: (5, 11), 32: (8, 24), 64: (11, 53)}  # bits of the exponent, and of the significand
OVERFLOW = 2**1024 - 2**970  # the least number that rounds to infinity
_MOST_BITS_TO_LIST = 8
OPERANDS = (float, int, bool)
_ROUNDINGS = {"floor": "rtn", "ceil": "rtp", "trunc": "rtz", "round": "rne"}


def fp(name: str, *operands: Any) -> Term:
    """`fp("add", ...)` is z3's `Z3_mk_fpa_add`."""
    current.path.smt.price_of_a_step = PER_STEP_ON_FLOATS
    return current.path.smt.make(f"fpa_{name}", *operands)


def sort_of_floats(exponent: int = 11, significand: int = 53) -> Term:
    return fp("sort", exponent, significand)


def nearest() -> Term:
    """The rounding mode: to the nearest, and ties to even."""
    return fp("rne")


def need_theory(theory: Literal["ieee", "reals"]) -> None:
    path = current.path
    if path.proof.floats is None:
        path.proof.floats = theory
        path.end(Restart())
    if path.proof.floats != theory:
        path.refuse(
            "a float is compared with a number that has no bounds, in a proof that computes with floats"
        )


class SymbolicFloat(Symbolic):
    """It is `function(*operands)` on plain values. An input has no function.

    If it is known to be finite, `bounds` are the least and the most that it can be. Rounding keeps the order
    of numbers, so they follow from those of the operands, and settle many comparisons without z3.
    """

    bounds: tuple[float, float] | None = None

    kind = float
    modelled = frozenset({"is_integer", "real"})
    __hash__ = Symbolic.__hash__

    def __init__(
        self, make: Callable[[], Term], function: Any = None, *operands: Any, may_be_nan: bool = True
    ) -> None:
        self._make, self._function, self._operands, self.may_be_nan = make, function, operands, may_be_nan

    def within(self, *ends: float) -> "SymbolicFloat":
        """Notes that it lies between the least and the most of these, if they are all finite."""
        if ends and all(map(math.isfinite, ends)):
            self.bounds, self.may_be_nan = (min(ends), max(ends)), False
        return self

    @cached_property
    def term(self) -> Term:
        """Built late, since the quotient of ints with no bounds has none, and is often not looked at."""
        return self._make()

    def concretise(self, operation: str) -> Any:
        if not self._function:
            self.refuse(operation)
        return self._function(*(concretise(it, operation) for it in self._operands))

    def value_in(self, model: Model) -> Any:
        if self._function:
            return self._function(*(it.value_in(model) if is_symbolic(it) else it for it in self._operands))
        smt = current.path.smt
        if smt.is_true(model, fp("is_nan", self.term)):
            return math.nan
        return struct.unpack(">d", int(smt.numeral(model, fp("to_ieee_bv", self.term))).to_bytes(8))[0]

    def truth(self) -> Formula:
        return truth(operator.ne(self, 0.0))

    @property
    def is_an_input(self) -> bool:
        return not self._function

    @property
    def real(self) -> "SymbolicFloat":
        return self

    def is_integer(self) -> Any:
        is_whole = fp("eq", self.term, fp("round_to_integral", nearest(), self.term))
        return boolean(is_whole) & is_finite(self)

    def __pos__(self) -> "SymbolicFloat":
        return self

    def __neg__(self) -> "SymbolicFloat":
        return SymbolicFloat(lambda: fp("neg", self.term), operator.neg, self, may_be_nan=self.may_be_nan)

    def __abs__(self) -> "SymbolicFloat":
        return SymbolicFloat(lambda: fp("abs", self.term), abs, self, may_be_nan=self.may_be_nan)

    def __floor__(self) -> Any:
        return _to_int(self, "floor")

    def __ceil__(self) -> Any:
        return _to_int(self, "ceil")

    def __trunc__(self) -> Any:
        return _to_int(self, "trunc")

    def __round__(self, digits: Any = None) -> Any:
        return _to_int(self, "round") if digits is None else round(self.concretise("round()"), digits)

    def __divmod__(self, other: Any) -> Any:
        return (self // other, self % other) if kind_of(other) in OPERANDS else super().__divmod__(other)  # type: ignore[misc]


def float_variable(name: str, width: int = 64, *, may_be_nan: bool = True) -> SymbolicFloat:
    term = current.path.smt.variable(name, sort_of_floats(*_FORMATS[width]))
    term = term if width == 64 else fp("to_fp_float", nearest(), term, sort_of_floats())
    return SymbolicFloat(lambda: term, may_be_nan=may_be_nan)


def finite_float(term: Term) -> Any:
    """Any finite float, from a term of the sort that the proof has for floats."""
    if current.path.proof.floats == "ieee":
        value: Any = SymbolicFloat(lambda: term, may_be_nan=False)
        current.path.assume(truth(is_finite(value)))
    else:
        value, current.path.proof.has_floats_as_reals = Number(float, term), True
        current.path.assume(truth((value >= -sys.float_info.max) & (value <= sys.float_info.max)))
    return value


def any_float(name: str, shape: "Floats") -> Any:
    """Any float that the strategy can draw."""
    path, smt = current.path, current.path.smt

    def is_chosen(value: float, option: int = 0) -> bool:
        return shape.has(value) and path.decide(smt.variable(f"{name}, option {option}", smt.sort("bool")))

    if path.proof.floats == "reals":
        for option, special in enumerate((math.nan, float("nan"), math.inf, -math.inf)):
            if is_chosen(special, option):
                return special
        real = finite_float(smt.variable(name, smt.sort("real")))
        path.assume(truth((real >= shape.low) & (real <= shape.high)))
        return real
    if path.proof.shares_nans and is_chosen(math.nan):
        return math.nan
    value: Any = float_variable(name, shape.width, may_be_nan=shape.allow_nan)
    low, high = max(shape.low, -sys.float_info.max), min(shape.high, sys.float_info.max)
    ends = high, math.nextafter(high, low), low, math.nextafter(low, high), min(max(0.1, low), high)
    smt.extremes[value.term] = list(map(term_of, ends))
    fits = (value >= shape.low) & (value <= shape.high)
    if shape.smallest_magnitude > math.ulp(0):
        fits &= (value == 0) | (abs(value) >= shape.smallest_magnitude)
    for zero in (0.0, -0.0):
        if not shape.has(zero):
            fits &= boolean(smt.not_(smt.make("eq", value.term, term_of(zero))))
    path.assume(truth(fits | is_nan(value) if shape.allow_nan else fits))
    return value if shape.allow_nan else value.within(shape.low, shape.high)


def term_of(value: Any) -> Term:
    """Of a float, plain or not."""
    if type(value) is SymbolicFloat:
        return value.term
    if is_symbolic(value):
        need_theory("ieee")
    smt = current.path.smt
    bits = smt.number(int.from_bytes(struct.pack(">d", value)), smt.sort("bv", 64))
    return fp("to_fp_bv", bits, sort_of_floats())


def bounds_of(value: Any) -> tuple[float, ...]:
    if type(value) is SymbolicFloat:
        return value.bounds or ()
    return (value, value) if type(value) is float and math.isfinite(value) else ()


def may_be_a_nan(value: Any) -> bool:
    if type(value) is not SymbolicFloat:
        return not is_symbolic(value) and math.isnan(value)
    return value.may_be_nan


def int_vector(value: Any) -> tuple[Term, int]:
    """An int as signed bits, and their number."""
    path = current.path
    form = integers.bounded(int_form(value), "arithmetic in floats")
    assert form.bounds
    if form.term is not None:
        path.need_bit_vectors()
    width = max(abs(end) for end in form.bounds).bit_length() + 1
    return integers.as_vector(form, width), width


def int_bounds(value: Any) -> tuple[int, ...]:
    bounds = int_form(value).bounds or ()
    return bounds if all(abs(it) < OVERFLOW for it in bounds) else ()


def has_few_values(*operands: Any) -> bool:
    """Whether they are ints that can be concretised, which is cheaper than a circuit."""
    path, bits = current.path, 0
    for operand in filter(is_symbolic, operands):
        bounds = None if operand.kind is float else int_form(operand).bounds
        if not bounds:
            return False
        bits += (bounds[1] - bounds[0]).bit_length()
    return path.forks_over_values + bits <= _MOST_BITS_TO_LIST


def rounded_float(value: Any) -> Term | None:
    """If the int was made by rounding a float, that float."""
    form = value.form if type(value) is Number else None
    return current.path.proof.formulas.get((SymbolicFloat, form.term)) if type(form) is IntForm else None  # type: ignore[return-value]


@models(float, arguments=1)
def as_float(value: Any) -> Any:
    if not is_symbolic(value) or value.kind not in OPERANDS:
        return NO_MODEL
    if value.kind is float:
        return value
    if term := rounded_float(value):
        return SymbolicFloat(lambda: term, float, value, may_be_nan=False)
    if has_few_values(value):
        return float(value.concretise("float()"))
    if (value >= OVERFLOW) | (value <= -OVERFLOW):
        float(OVERFLOW)  # it raises

    def make() -> Term:
        return fp("to_fp_signed", nearest(), int_vector(value)[0], sort_of_floats())

    return SymbolicFloat(make, float, value, may_be_nan=False).within(*map(float, int_bounds(value)))


def operand_of(value: Any) -> Any:
    """An int or a float, as the float that arithmetic uses."""
    if type(value) is Number and value.kind is float:
        need_theory("ieee")
    return as_float(value) if is_symbolic(value) else float(value)


@models(int, arguments=1)
def _to_int(value: Any, rounding: str = "trunc") -> Any:
    if not is_symbolic(value) or value.kind is not float:
        return NO_MODEL
    path, term = current.path, term_of(value)
    if not is_finite(value):
        int(math.nan if is_nan(value) else math.inf)  # it raises
    whole = fp("round_to_integral", fp(_ROUNDINGS[rounding]), term)
    if bits := _bits_of_the_magnitude(value):
        path.need_bit_vectors()
        form = IntForm(fp("to_sbv", nearest(), whole, bits + 2), (-(2**bits), 2**bits), bits + 2)
    else:
        form = IntForm(path.smt.make("bv2int", fp("to_sbv", nearest(), whole, 1025), True), None)
    path.proof.formulas[SymbolicFloat, form.term] = path.smt.ite(fp("is_zero", whole), term_of(0.0), whole)
    return number(int, form)


def _bits_of_the_magnitude(value: Any) -> int | None:
    """None if it may be over 2⁶⁴."""
    if value.bounds and (largest := math.ceil(max(map(abs, value.bounds)))) < 2**64:
        return int(largest + 1).bit_length()
    sizes = (it for it in (16, 64) if current.path.implies(truth((value >= -(2.0**it)) & (value <= 2.0**it))))
    return next(sizes, None)


def _define_test(
    function: Callable[[float], bool], formula: Callable[[Term], Formula]
) -> Callable[[Any], Any]:
    def model(value: Any) -> Any:
        if not is_symbolic(value) or value.kind not in OPERANDS:
            return function(value) if type(value) is float else NO_MODEL
        if type(value) is SymbolicFloat and not value.bounds:
            return boolean(formula(value.term))
        return function(0.0) if as_float(value) is not None else NO_MODEL  # it is finite

    return models(function, arguments=1)(model)


is_nan = _define_test(math.isnan, lambda term: fp("is_nan", term))
is_infinite = _define_test(math.isinf, lambda term: fp("is_infinite", term))
is_finite = _define_test(math.isfinite, lambda term: fp("lt", fp("abs", term), term_of(math.inf)))


def merge_floats(condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, with no fork."""
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return SymbolicFloat(
        lambda: current.path.smt.ite(condition, term_of(then), term_of(otherwise)),
        lambda holds, this, that: this if holds else that,
        *(boolean(condition), then, otherwise),
        may_be_nan=may_be_a_nan(then) or may_be_a_nan(otherwise),
    ).within(*(bounds_of(then) or [math.nan]), *(bounds_of(otherwise) or [math.nan]))


@merges(float)
def _merge_unless_nan(condition: Term, then: Any, otherwise: Any) -> Any:
    """A NaN is not merged: `in` and the comparison of lists tell one NaN object from another."""
    if may_be_a_nan(then) or may_be_a_nan(otherwise) or not (is_symbolic(then) or is_symbolic(otherwise)):
        return NO_MODEL
    if Number not in (type(then), type(otherwise)):
        return merge_floats(condition, then, otherwise)
    are_reals = all(
        type(it) is Number or (type(it) is float and math.isfinite(it)) for it in (then, otherwise)
    )
    return merge_numbers(condition, then, otherwise) if are_reals else NO_MODEL
