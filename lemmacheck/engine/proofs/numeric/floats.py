"""Symbolic floats, in z3's theory of IEEE 754 doubles: every result is rounded as the processor rounds it.

z3 turns each operation into a circuit. Comparisons and sums are cheap, and a few products or quotients can
take seconds. `**`, `%` by other than a power of two, and the functions of `math` whose rounding is up to the
C library are not modelled.

A proof that only compares floats can treat them as real numbers, which is faster, and lets z3 compare one
with an int of any size. `Theory.floats` says which of the two a proof has come to need.
"""

import math
import operator
import struct
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import (
    Number,
    boolean,
    convert_int,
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
from lemmacheck.engine.proofs.symbolic.classes import built_in_base
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, merges, models
from lemmacheck.engine.proofs.symbolic.values import (
    BINARY_OPERATORS,
    COMPARISONS,
    Symbolic,
    concretise,
    is_symbolic,
    kind_of,
)

if TYPE_CHECKING:
    from lemmacheck.engine.strategies.shapes import Floats

FORMATS = {16: (5, 11), 32: (8, 24), 64: (11, 53)}  # bits of the exponent, and of the significand
_OVERFLOW = 2**1024 - 2**970  # the least number that rounds to infinity
_MOST_BITS_TO_LIST = 8  # a path for each value of a small int is cheaper than a circuit
OPERANDS = (float, int, bool)
_RELATIONS = {"eq": "eq", "ne": "eq", "lt": "lt", "le": "leq", "gt": "gt", "ge": "geq"}
_ROUNDINGS = {"floor": "rtn", "ceil": "rtp", "trunc": "rtz", "round": "rne"}


def fp(name: str, *operands: Any) -> Term:
    current.path.smt.price_of_a_step = PER_STEP_ON_FLOATS
    return current.path.smt.make(f"fpa_{name}", *operands)


def sort_of_floats(exponent: int = 11, significand: int = 53) -> Term:
    return fp("sort", exponent, significand)


def nearest() -> Term:
    return fp("rne")


def need(theory: Literal["ieee", "reals"]) -> None:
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
        return truth(compared("ne", self, 0.0))

    @property
    def may_be_a_drawn_nan(self) -> bool:
        return self.may_be_nan and not self._function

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
    term = current.path.smt.variable(name, sort_of_floats(*FORMATS[width]))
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
        need("ieee")
    smt = current.path.smt
    bits = smt.number(int.from_bytes(struct.pack(">d", value)), smt.sort("bv", 64))
    return fp("to_fp_bv", bits, sort_of_floats())


def _bounds(value: Any) -> tuple[float, ...]:
    if type(value) is SymbolicFloat:
        return value.bounds or ()
    return (value, value) if type(value) is float and math.isfinite(value) else ()


def may_be_a_nan(value: Any) -> bool:
    if type(value) is not SymbolicFloat:
        return not is_symbolic(value) and math.isnan(value)
    return value.may_be_nan


def _vector(value: Any) -> tuple[Term, int]:
    """An int as signed bits, and their number."""
    path = current.path
    whole = integers.bounded(int_form(value), "arithmetic in floats")
    assert whole.bounds
    if whole.term is not None:
        path.need_bit_vectors()
    width = max(abs(end) for end in whole.bounds).bit_length() + 1
    return integers.as_vector(whole, width), width


def _int_bounds(value: Any) -> tuple[int, ...]:
    bounds = int_form(value).bounds or ()
    return bounds if all(abs(it) < _OVERFLOW for it in bounds) else ()


def _has_few_values(*operands: Any) -> bool:
    path, bits = current.path, 0
    for operand in filter(is_symbolic, operands):
        bounds = None if operand.kind is float else int_form(operand).bounds
        if not bounds:
            return False
        bits += (bounds[1] - bounds[0]).bit_length()
    return path.forks_over_values + bits <= _MOST_BITS_TO_LIST


def _rounded_float(value: Any) -> Term | None:
    """If the int was made by rounding a float, that float."""
    form = value.form if type(value) is Number else None
    return current.path.proof.formulas.get((SymbolicFloat, form.term)) if type(form) is IntForm else None  # type: ignore[return-value]


@models(float, arguments=1)
def as_float(value: Any) -> Any:
    if not is_symbolic(value) or value.kind not in OPERANDS:
        return NO_MODEL
    if value.kind is float:
        return value
    if term := _rounded_float(value):
        return SymbolicFloat(lambda: term, float, value, may_be_nan=False)
    if _has_few_values(value):
        return float(value.concretise("float()"))
    if (value >= _OVERFLOW) | (value <= -_OVERFLOW):
        float(_OVERFLOW)

    def make() -> Term:
        return fp("to_fp_signed", nearest(), _vector(value)[0], sort_of_floats())

    return SymbolicFloat(make, float, value, may_be_nan=False).within(*map(float, _int_bounds(value)))


def operand_of(value: Any) -> Any:
    if type(value) is Number and value.kind is float:
        need("ieee")
    return as_float(value) if is_symbolic(value) else float(value)


def _quotient_of_ints(a: Any, b: Any) -> Any:
    """The divisor is not 0. Python rounds the exact quotient, and not the operands."""
    if _has_few_values(a, b):
        return concretise(a, "/") / concretise(b, "/")
    a, b = convert_int(a, int), convert_int(b, int)
    if abs(a) >= _OVERFLOW and abs(a) >= _OVERFLOW * abs(b):
        return _OVERFLOW / 1

    def make() -> Term:
        (this, this_width), (that, that_width) = _vector(a), _vector(b)
        # So many bits that the first rounding cannot move the quotient across a boundary of the second.
        wide = (
            sort_of_floats()
            if max(this_width, that_width) <= 54
            else sort_of_floats(15, max(this_width, that_width + 54) + 2)
        )
        quotient = fp("div", nearest(), *(fp("to_fp_signed", nearest(), it, wide) for it in (this, that)))
        return (
            quotient if wide is sort_of_floats() else fp("to_fp_float", nearest(), quotient, sort_of_floats())
        )

    divisors = _int_bounds(b) if math.prod(_int_bounds(b)) > 0 else ()
    corners = (this / that for this in _int_bounds(a) for that in divisors)
    return SymbolicFloat(make, operator.truediv, a, b, may_be_nan=False).within(*corners)


def computed(name: str, a: Any, b: Any) -> Any:
    """`name` is that of a function in `operator`."""
    kinds, function = {kind_of(a), kind_of(b)}, getattr(operator, name)
    if not kinds <= set(OPERANDS) or not (is_symbolic(a) or is_symbolic(b)):
        return NO_MODEL
    if float not in kinds:
        return _quotient_of_ints(a, b) if name == "truediv" else NO_MODEL
    a, b = operand_of(a), operand_of(b)
    if not (is_symbolic(a) or is_symbolic(b)):
        return function(a, b)
    if name in ("truediv", "floordiv", "mod") and not b:
        return function(1.0, 0.0)
    if name in ("add", "sub", "mul", "truediv"):
        has_a_pole = name == "truediv" and not _by_bounds("ne", _bounds(b), (0.0, 0.0))
        corners = [function(this, that) for this in _bounds(a) for that in _bounds(b) if not has_a_pole]
        return SymbolicFloat(lambda: _arithmetic(name, a, b), function, a, b).within(*corners)
    if name in ("floordiv", "mod") and type(b) is float and math.frexp(b)[0] == 0.5 and 1 <= b <= 2**64:
        ends = [it // b for it in _bounds(a)] if name == "floordiv" else _bounds(a) and (0.0, b)
        return SymbolicFloat(lambda: _divided_by_a_power_of_two(name, a.term, b), function, a, b).within(
            *ends
        )
    return function(*(concretise(it, f"{BINARY_OPERATORS[name]}, in floats,") for it in (a, b)))


def _arithmetic(name: str, a: Any, b: Any) -> Term:
    if name == "truediv" and type(b) is float and math.frexp(b)[0] == 0.5 and 2**-64 <= b <= 2**64:
        name, b = "mul", 1 / b  # the same result, from a far smaller circuit
    if name == "mul" and type(b) is float and b == 1:
        return term_of(a)
    return fp(name.removeprefix("true"), nearest(), term_of(a), term_of(b))


def _divided_by_a_power_of_two(name: str, dividend: Term, divisor: float) -> Term:
    smt = current.path.smt
    scaled = dividend if divisor == 1 else fp("mul", nearest(), dividend, term_of(1 / divisor))
    floor = fp("round_to_integral", fp("rtn"), scaled)
    has_underflowed = smt.all([fp("is_zero", scaled), fp("lt", dividend, term_of(0.0))])
    floor = smt.ite(
        fp("is_infinite", dividend), term_of(math.nan), smt.ite(has_underflowed, term_of(-1.0), floor)
    )
    if name == "floordiv":
        return floor
    return fp(
        "sub", nearest(), dividend, floor if divisor == 1 else fp("mul", nearest(), floor, term_of(divisor))
    )


def _let_inputs_share_a_nan() -> None:
    """Two inputs may be the same NaN object, which a container then finds equal to itself."""
    if not (proof := current.path.proof).shares_nans:
        proof.shares_nans = True
        current.path.end(Restart())


def _by_bounds(name: str, these: tuple[float, ...], those: tuple[float, ...]) -> bool | None:
    if name in ("eq", "ne"):
        are_apart = _by_bounds("lt", these, those) or _by_bounds("gt", these, those)
        return name == "ne" if are_apart else None
    outcomes = {getattr(operator, name)(this, that) for this in these for that in those}
    return outcomes.pop() if len(outcomes) == 1 else None


def compared(name: str, a: SymbolicFloat, b: Any) -> Any:
    """Python compares a float with an int or a Fraction exactly, and rounds neither."""
    smt, kind = current.path.smt, kind_of(b)
    if kind in OPERANDS and not is_symbolic(b) and abs(b) <= 2**53:
        kind, b = float, float(b)
    if (settled := _by_bounds(name, _bounds(a), _bounds(b))) is not None:
        return settled
    if kind is float:
        if (
            name in ("eq", "ne")
            and a is not b
            and a.may_be_a_drawn_nan
            and getattr(b, "may_be_a_drawn_nan", b is math.nan)
        ):
            _let_inputs_share_a_nan()
        terms = a.term, term_of(b)
    elif kind not in (int, bool, Fraction):
        return NO_MODEL
    elif not is_symbolic(b):
        closest = float(b) if abs(b) < _OVERFLOW else math.inf if b > 0 else -math.inf
        if closest != b:
            if name in ("eq", "ne"):
                return name == "ne"
            name = name[0] + ("e" if (closest < b) == (name[0] == "l") else "t")
        terms = a.term, term_of(closest)
    elif rounded := _rounded_float(b):
        terms = a.term, rounded
    else:
        if kind is Fraction or not (int_form(b).bounds or current.path.implies(truth(abs(b) <= 2**64))):
            need("reals")
            a.refuse("a comparison with a number that has no bounds")
        vector, width = _vector(b)
        wide = sort_of_floats() if width <= 54 else sort_of_floats(15, width)
        terms = fp("to_fp_float", nearest(), a.term, wide), fp("to_fp_signed", nearest(), vector, wide)
    relation = fp(_RELATIONS[name], *terms)
    return boolean(smt.not_(relation) if name == "ne" else relation)


def _define_operator(name: str) -> None:
    function = getattr(operator, name)

    def applied(a: Any, b: Any) -> Any:
        result = compared(name, a, b) if name in COMPARISONS else computed(name, a, b)
        if result is not NO_MODEL:
            return result
        if any(kind_of(it) in (str, bytes, list, tuple, dict, set, type(None)) for it in (a, b)):
            return NotImplemented
        if any(built_in_base(kind_of(it)) is object and kind_of(it) is not Fraction for it in (a, b)):
            return NotImplemented
        return function(
            *(concretise(it, f"{(BINARY_OPERATORS | COMPARISONS)[name]} with another type") for it in (a, b))
        )

    setattr(SymbolicFloat, f"__{name}__", applied)
    if name in BINARY_OPERATORS:
        setattr(SymbolicFloat, f"__r{name}__", lambda self, other: applied(other, self))
        models(function, arguments=2)(lambda a, b: computed(name, a, b))


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", *COMPARISONS):
    _define_operator(_name)


def _is_float(value: Any) -> bool:
    return is_symbolic(value) and value.kind is float


@models(int, arguments=1)
def _to_int(value: Any, rounding: str = "trunc") -> Any:
    if not _is_float(value):
        return NO_MODEL
    path, term = current.path, term_of(value)
    if not is_finite(value):
        int(math.nan if is_nan(value) else math.inf)
    whole = fp("round_to_integral", fp(_ROUNDINGS[rounding]), term)
    sizes = (it for it in (16, 64) if path.implies(truth((value >= -(2.0**it)) & (value <= 2.0**it))))
    largest = math.ceil(max(map(abs, value.bounds))) if value.bounds else math.inf
    if bits := int(largest + 1).bit_length() if largest < 2**64 else next(sizes, None):
        path.need_bit_vectors()
        form = IntForm(fp("to_sbv", nearest(), whole, bits + 2), (-(2**bits), 2**bits), bits + 2)
    else:
        form = IntForm(path.smt.make("bv2int", fp("to_sbv", nearest(), whole, 1025), True), None)
    path.proof.formulas[SymbolicFloat, form.term] = path.smt.ite(fp("is_zero", whole), term_of(0.0), whole)
    return number(int, form)


def _test(function: Callable[[float], bool], formula: Callable[[Term], Formula]) -> Callable[[Any], Any]:
    def model(value: Any) -> Any:
        if not is_symbolic(value) or value.kind not in OPERANDS:
            return function(value) if type(value) is float else NO_MODEL
        if type(value) is SymbolicFloat and not value.bounds:
            return boolean(formula(value.term))
        return function(0.0) if as_float(value) is not None else NO_MODEL  # it is finite

    return models(function, arguments=1)(model)


is_nan = _test(math.isnan, lambda term: fp("is_nan", term))
is_infinite = _test(math.isinf, lambda term: fp("is_infinite", term))
is_finite = _test(math.isfinite, lambda term: fp("lt", fp("abs", term), term_of(math.inf)))


def merge_floats(condition: Formula, then: Any, otherwise: Any) -> Any:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return SymbolicFloat(
        lambda: current.path.smt.ite(condition, term_of(then), term_of(otherwise)),
        lambda holds, this, that: this if holds else that,
        *(boolean(condition), then, otherwise),
        may_be_nan=may_be_a_nan(then) or may_be_a_nan(otherwise),
    ).within(*(_bounds(then) or [math.nan]), *(_bounds(otherwise) or [math.nan]))


@merges(float)
def either_float(condition: Term, then: Any, otherwise: Any) -> Any:
    """A NaN is not merged: `in` and the comparison of lists tell one NaN object from another."""
    if may_be_a_nan(then) or may_be_a_nan(otherwise) or not (is_symbolic(then) or is_symbolic(otherwise)):
        return NO_MODEL
    if Number not in (type(then), type(otherwise)):
        return merge_floats(condition, then, otherwise)
    are_reals = all(
        type(it) is Number or (type(it) is float and math.isfinite(it)) for it in (then, otherwise)
    )
    return merge_numbers(condition, then, otherwise) if are_reals else NO_MODEL
