"""Python's operators on symbolic floats. Importing this gives them to `SymbolicFloat`.

Where an operation may raise, the path forks, and Python raises its own error on sample operands.

Limits. `**` is not modelled, nor are `//` and `%` by other than a power of two.
"""

import math
import operator
from fractions import Fraction
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import boolean, convert_int, int_form, truth
from lemmacheck.engine.proofs.numeric.floats import (
    OPERANDS,
    OVERFLOW,
    SymbolicFloat,
    bounds_of,
    fp,
    has_few_values,
    int_bounds,
    int_vector,
    nearest,
    need_theory,
    operand_of,
    rounded_float,
    sort_of_floats,
    term_of,
)
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic.classes import built_in_base
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import (
    COMPARISONS,
    SIGNS,
    concretise,
    define_operators,
    is_symbolic,
    kind_of,
)

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_RELATIONS = {"eq": "eq", "ne": "eq", "lt": "lt", "le": "leq", "gt": "gt", "ge": "geq"}  # z3's names
_EXACT_BITS = 54  # a signed int of this width fits in a float


def _apply(name: str, a: Any, b: Any) -> Any:
    result = _compare(name, a, b) if name in COMPARISONS else _compute(name, a, b)
    if result is not NO_MODEL:
        return result
    if _is_no_number(kind_of(a)) or _is_no_number(kind_of(b)):
        return NotImplemented
    return getattr(operator, name)(*(concretise(it, f"{SIGNS[name]} with another type") for it in (a, b)))


def _is_no_number(kind: type) -> bool:
    is_built_in = kind in (str, bytes, list, tuple, dict, set, type(None))
    return is_built_in or (built_in_base(kind) is object and not issubclass(kind, Fraction))


def _compute(name: str, a: Any, b: Any) -> Any:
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
        has_a_pole = name == "truediv" and not _compare_bounds("ne", bounds_of(b), (0.0, 0.0))
        corners = [function(this, that) for this in bounds_of(a) for that in bounds_of(b) if not has_a_pole]
        return SymbolicFloat(lambda: _arithmetic(name, a, b), function, a, b).within(*corners)
    if name in ("floordiv", "mod") and _is_a_power_of_two(b) and b >= 1:
        ends = [it // b for it in bounds_of(a)] if name == "floordiv" else bounds_of(a) and (0.0, b)
        return SymbolicFloat(lambda: _divide_by_a_power_of_two(name, a.term, b), function, a, b).within(*ends)
    return function(*(concretise(it, f"{SIGNS[name]}, in floats,") for it in (a, b)))


def _is_a_power_of_two(value: Any) -> bool:
    return type(value) is float and math.frexp(value)[0] == 0.5 and 2**-64 <= value <= 2**64


def _arithmetic(name: str, a: Any, b: Any) -> Term:
    if name == "truediv" and _is_a_power_of_two(b):
        name, b = "mul", 1 / b  # the same result, from a far smaller circuit
    if name == "mul" and type(b) is float and b == 1:
        return term_of(a)
    return fp(name.removeprefix("true"), nearest(), term_of(a), term_of(b))


def _divide_by_a_power_of_two(name: str, dividend: Term, divisor: float) -> Term:
    """For `//` or `%`."""
    smt = current.path.smt
    scaled = dividend if divisor == 1 else fp("mul", nearest(), dividend, term_of(1 / divisor))
    floor = fp("round_to_integral", fp("rtn"), scaled)
    has_underflowed = smt.all([fp("is_zero", scaled), fp("lt", dividend, term_of(0.0))])
    floor = smt.ite(has_underflowed, term_of(-1.0), floor)
    floor = smt.ite(fp("is_infinite", dividend), term_of(math.nan), floor)
    if name == "floordiv":
        return floor
    multiple = floor if divisor == 1 else fp("mul", nearest(), floor, term_of(divisor))
    return fp("sub", nearest(), dividend, multiple)


def _quotient_of_ints(a: Any, b: Any) -> Any:
    """The divisor is not 0. Python rounds the exact quotient, and not the operands."""
    if has_few_values(a, b):
        return concretise(a, "/") / concretise(b, "/")
    a, b = convert_int(a, int), convert_int(b, int)
    if abs(a) >= OVERFLOW and abs(a) >= OVERFLOW * abs(b):
        return OVERFLOW / 1

    def make() -> Term:
        (this, this_width), (that, that_width) = int_vector(a), int_vector(b)
        fit = max(this_width, that_width) <= _EXACT_BITS
        # Else so many bits that the first rounding cannot move the quotient across a boundary of the second.
        wide = sort_of_floats() if fit else sort_of_floats(15, max(this_width, that_width + _EXACT_BITS) + 2)
        quotient = fp("div", nearest(), *(fp("to_fp_signed", nearest(), it, wide) for it in (this, that)))
        return quotient if fit else fp("to_fp_float", nearest(), quotient, sort_of_floats())

    divisors = int_bounds(b) if math.prod(int_bounds(b)) > 0 else ()
    corners = (this / that for this in int_bounds(a) for that in divisors)
    return SymbolicFloat(make, operator.truediv, a, b, may_be_nan=False).within(*corners)


def _compare(name: str, a: SymbolicFloat, b: Any) -> Any:
    """Python compares a float with an int or a Fraction exactly, and rounds neither."""
    kind = kind_of(b)
    if kind in OPERANDS and not is_symbolic(b) and abs(b) <= 2**53:
        kind, b = float, float(b)
    if (settled := _compare_bounds(name, bounds_of(a), bounds_of(b))) is not None:
        return settled
    if kind is float:
        if name in ("eq", "ne") and a is not b and _may_be_a_drawn_nan(a) and _may_be_a_drawn_nan(b):
            _let_inputs_share_a_nan()
        return _relation(name, a.term, term_of(b))
    if kind not in (int, bool, Fraction):
        return NO_MODEL
    return _compare_with_a_symbolic(name, a, b) if is_symbolic(b) else _compare_with_a_constant(name, a, b)


def _relation(name: str, this: Term, that: Term) -> Any:
    relation = fp(_RELATIONS[name], this, that)
    return boolean(current.path.smt.not_(relation) if name == "ne" else relation)


def _compare_bounds(name: str, these: tuple[float, ...], those: tuple[float, ...]) -> bool | None:
    if name in ("eq", "ne"):
        are_apart = _compare_bounds("lt", these, those) or _compare_bounds("gt", these, those)
        return name == "ne" if are_apart else None
    outcomes = {getattr(operator, name)(this, that) for this in these for that in those}
    return outcomes.pop() if len(outcomes) == 1 else None


def _compare_with_a_constant(name: str, a: SymbolicFloat, b: Any) -> Any:
    closest = float(b) if abs(b) < OVERFLOW else math.inf if b > 0 else -math.inf
    if closest != b:  # no float lies between the two
        if name in ("eq", "ne"):
            return name == "ne"
        below, above = ("le", "gt") if closest < b else ("lt", "ge")
        name = below if name in ("lt", "le") else above
    return _relation(name, a.term, term_of(closest))


def _compare_with_a_symbolic(name: str, a: SymbolicFloat, b: Any) -> Any:
    if rounded := rounded_float(b):
        return _relation(name, a.term, rounded)
    if b.kind is Fraction or not (int_form(b).bounds or current.path.implies(truth(abs(b) <= 2**64))):
        need_theory("reals")
        a.refuse("a comparison with a number that has no bounds")
    vector, width = int_vector(b)
    wide = sort_of_floats() if width <= _EXACT_BITS else sort_of_floats(15, width)
    return _relation(
        name, fp("to_fp_float", nearest(), a.term, wide), fp("to_fp_signed", nearest(), vector, wide)
    )


def _may_be_a_drawn_nan(value: Any) -> bool:
    return value.may_be_nan and value.is_an_input if type(value) is SymbolicFloat else value is math.nan


def _let_inputs_share_a_nan() -> None:
    """Two inputs may be the same NaN object, which a container then finds equal to itself."""
    if not (proof := current.path.proof).shares_nans:
        proof.shares_nans = True
        current.path.end(Restart())


define_operators(SymbolicFloat, [*_ARITHMETIC, *COMPARISONS], _apply)
for _name in _ARITHMETIC:
    models(getattr(operator, _name), arguments=2)(partial(_compute, _name))
