"""Python's operators on symbolic ints, bools and Fractions. Importing this gives them to `Number`.

A rule returns None where it has no exact model. The operands are then concretised, and Python does the work.
Where an operation may raise, the path forks, and Python raises its own error on sample operands.
"""

import math
import numbers
import operator
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import (
    BOOLS,
    INT_TYPES,
    NUMPY_INTS,
    Bit,
    Number,
    bit_form,
    convert_int,
    int_form,
    merge_numbers,
    number,
    real_term,
    truth,
)
from lemmacheck.engine.proofs.numeric.integers import WIDEST, IntForm, constant, is_within
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.classes import built_in_base
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, ON_INTS_OF_ANY_SIZE, try_models
from lemmacheck.engine.proofs.symbolic.values import (
    COMPARISONS,
    SIGNS,
    concretise,
    define_operators,
    is_symbolic,
    kind_of,
)
from lemmacheck.engine.proofs.unknowns import Member

_GATES = ("and_", "or_", "xor")
_DIVISIONS = ("truediv", "floordiv", "mod")
_SHIFTS = ("lshift", "rshift")
_NEED_BOUNDS = frozenset({*_GATES, *_SHIFTS, "pow"})
_PYTHON_INTS = frozenset({int, bool})
_EXACT = frozenset({int, bool, Fraction})
_NUMPY_SCALARS = frozenset({np.bool_, *NUMPY_INTS})
_NOT_NUMBERS = {type(None), str, bytes, bytearray, list, tuple, dict, set, frozenset, range, type, object}
_HIGHEST_POWER = 64


def binary(name: str, a: Any, b: Any) -> Any:
    """`name` is that of a function in `operator`."""
    if type(a) is not Number and type(b) is not Number:
        return getattr(operator, name)(a, b)
    if name in _NEED_BOUNDS and (result := try_models(ON_INTS_OF_ANY_SIZE, name, a, b)) is not NO_MODEL:
        return result
    kinds, result = {it.kind if type(it) is Number else type(it) for it in (a, b)}, None
    if name in COMPARISONS:
        result = _compare(name, a, b, kinds)
    elif kinds <= _PYTHON_INTS:
        result = _on_ints(name, a, b, bool if name in _GATES and kinds == {bool} else int)
    elif kinds <= _EXACT:
        result = _on_reals(name, a, b)
    elif kinds <= INT_TYPES:
        result = _on_numpy_ints(name, a, b)
    return _without_a_rule(name, a, b) if result is None else result


def _without_a_rule(name: str, a: Any, b: Any) -> Any:
    """Leaves the operation to a model, to the other operand, or else to Python on plain values."""
    function = getattr(operator, name)
    if (result := try_models(function, a, b)) is not NO_MODEL:
        return result
    own, other = (a, b) if type(a) is Number else (b, a)
    if own.kind in _NUMPY_SCALARS and _numpy_takes_for_an_array(name, kind_of(other)):
        own.refuse(f"{SIGNS[name]} with a {kind_of(other).__name__}")
    if type(other) is np.ndarray and other.dtype == object and name not in COMPARISONS:
        boxed = np.empty((), object)
        boxed[()] = own
        return function(boxed, other) if own is a else function(other, boxed)
    if type(other) is not Number and (is_symbolic(other) or _is_no_number(other)):
        return NotImplemented
    is_in_floats = float in (kind_of(a), kind_of(b)) or name == "truediv"
    operation = f"{SIGNS[name]}, in floats," if is_in_floats else SIGNS[name]
    return function(concretise(a, operation), concretise(b, operation))


def _numpy_takes_for_an_array(name: str, kind: type) -> bool:
    """As in `np.uint8(1) == [1]`. The interpreter concretises such operands, but `list.index` does not."""
    if issubclass(kind, np.ndarray | np.generic | int) or (name == "mul" and kind in (list, tuple)):
        return False
    protocols = ("__len__", "__buffer__", "__array__", "__array_interface__", "__array_struct__")
    return kind not in (str, bytes, dict, set, frozenset) and any(hasattr(kind, it) for it in protocols)


def _is_no_number(value: Any) -> bool:
    return not isinstance(value, numbers.Number) and built_in_base(type(value)) in _NOT_NUMBERS


def _on_ints(name: str, a: Any, b: Any, kind: Any) -> Any:
    if name in _GATES and (this := bit_form(a)) and (that := bit_form(b)):
        return number(kind, _gate(name, this, that))
    if name in _DIVISIONS and not b:
        return getattr(operator, name)(1, 0)
    if name in _SHIFTS and b < 0:
        return getattr(operator, name)(1, -1)
    form = _without_wrapping(name, a, b)
    return None if form is None else number(kind, form)


def _gate(name: str, a: Bit, b: Bit) -> Bit:
    smt = current.path.smt
    if name == "and_":
        return Bit(smt.all((a.low, b.low)), a.high & b.high)
    if name == "or_":
        return Bit(smt.any((a.low, b.low)), a.high | b.high)
    return Bit(smt.xor(a.low, b.low), a.high ^ b.high)


def _without_wrapping(name: str, a: Any, b: Any) -> IntForm | None:
    """A divisor is not 0 here, and a shift is not negative."""
    if name in ("truediv", "matmul"):
        return None
    if name == "pow":
        return _power(a, b)
    this, that = int_form(a), int_form(b)
    result: IntForm = getattr(integers, name)(this, _bound_shift(name, that) if name in _SHIFTS else that)
    return result


def _power(base: Any, exponent: Any) -> IntForm | None:
    path = current.path
    if is_symbolic(exponent) and not path.implies(integers.between(int_form(exponent), -WIDEST, WIDEST)):
        path.refuse(f"** needs an exponent of at most {WIDEST:,}")
    exponent = concretise(exponent, "an unknown exponent")
    if not 0 <= exponent <= _HIGHEST_POWER or not is_symbolic(base):
        return None
    power, factor = constant(1), int_form(base)
    for _ in range(exponent):
        power = integers.mul(power, factor)
    return power


def _bound_shift(name: str, places: IntForm) -> IntForm:
    if is_within(places, -WIDEST, WIDEST):
        return places
    for most in (16, 64, 256):
        if current.path.implies(integers.at_most(places, constant(most))):
            return places._replace(bounds=(0, most))
    return current.path.refuse(f"{SIGNS[name]} needs a bound on the number of places")


def _on_numpy_ints(name: str, a: Any, b: Any) -> Any:
    if kind_of(a) in BOOLS and kind_of(b) in BOOLS:
        return _on_ints(name, a, b, np.bool_) if name in _GATES else None
    if name in ("truediv", "pow", "matmul"):
        return None
    kind = type(getattr(operator, name)(kind_of(a)(1), kind_of(b)(1)))
    if kind not in NUMPY_INTS:
        return None
    limits = np.iinfo(kind)
    # Outside these ranges numpy raises, warns, or differs from Python.
    ranges = [(a, limits.min, limits.max), (b, limits.min, limits.max)]
    if name in _SHIFTS:
        ranges.append((b, 0, limits.bits - 1))
    elif name in _DIVISIONS:
        ranges.append((b, 1, limits.max))
    if not all(current.path.decide(integers.between(int_form(it), low, high)) for it, low, high in ranges):
        return None
    exact = _without_wrapping(name, a, b)
    return exact and _wrap(kind, exact, is_quiet=name == "lshift" or np.geterr()["over"] == "ignore")


def _wrap(kind: Any, exact: IntForm, *, is_quiet: bool) -> Any:
    """As one of numpy's ints holds it, or None if it overflows and numpy may then warn or raise."""
    limits = np.iinfo(kind)
    if not is_within(exact, limits.min, limits.max):
        if not is_quiet and not current.path.decide(integers.between(exact, limits.min, limits.max)):
            return None
        above_least = integers.mod(integers.sub(exact, constant(limits.min)), constant(1 << limits.bits))
        exact = integers.add(above_least, constant(limits.min))
    return number(kind, exact)


def _on_reals(name: str, a: Any, b: Any) -> Any:
    if name in _DIVISIONS and not b:
        return getattr(operator, name)(Fraction(1), 0)
    if name in ("add", "sub", "mul", "truediv"):
        return number(Fraction, current.path.smt.make(name.removeprefix("true"), real_term(a), real_term(b)))
    if name == "floordiv":
        return math.floor(a / b)
    if name == "mod":
        return a - b * math.floor(a / b)
    if name == "pow" and kind_of(b) is int and abs(exponent := concretise(b, "**")) <= _HIGHEST_POWER:
        power = math.prod([a] * abs(exponent), start=Fraction(1))
        return power if exponent >= 0 else 1 / power
    return None


def _compare(name: str, a: Any, b: Any, kinds: set[Any]) -> Any:
    if float in kinds and kinds <= {*_EXACT, float} and (_is_not_finite(a) or _is_not_finite(b)):
        return getattr(operator, name)(*(0 if is_symbolic(it) else it for it in (a, b)))  # as any number does
    if kinds == {np.bool_, int} and not _fits_in_64_bits(a if kind_of(a) is int else b):
        return getattr(operator, name)(np.True_, 2**64)  # it raises
    if name in ("eq", "ne"):
        formula = _equal(a, b, kinds)
    else:  # with no NaN, a < b is the opposite of b <= a
        formula = _at_most(a, b, kinds) if name in ("le", "gt") else _at_most(b, a, kinds)
    if formula is None:
        return None
    holds = current.path.smt.not_(formula) if name in ("ne", "lt", "gt") else formula
    return number(np.bool_ if kinds & _NUMPY_SCALARS else bool, Bit(holds))


def _fits_in_64_bits(value: Any) -> bool:
    return current.path.decide(integers.between(int_form(value), -(2**63), 2**63 - 1))


def _is_not_finite(value: Any) -> bool:
    return type(value) is float and not math.isfinite(value)


def _equal(a: Any, b: Any, kinds: set[Any]) -> Formula | None:
    smt = current.path.smt
    if kinds <= INT_TYPES:
        if (this := bit_form(a)) and (that := bit_form(b)):
            return this.high == that.high and smt.not_(smt.xor(this.low, that.low))
        return integers.equal(int_form(a), int_form(b))
    if kinds <= {*_EXACT, float}:  # Python compares these exactly
        return smt.make("eq", real_term(a), real_term(b))
    if kinds == {Member} and is_symbolic(a) and is_symbolic(b):
        return smt.sort_of(a.form) is smt.sort_of(b.form) and smt.make("eq", a.form, b.form)
    return None


def _at_most(a: Any, b: Any, kinds: set[Any]) -> Formula | None:
    if kinds <= INT_TYPES:
        return integers.at_most(int_form(a), int_form(b))
    return current.path.smt.make("le", real_term(a), real_term(b)) if kinds <= {*_EXACT, float} else None


def _unary(name: str, a: Number) -> Any:
    result = None
    if a.kind in _PYTHON_INTS:
        result = _unary_on_int(name, convert_int(a, int))
    elif a.kind is Fraction or (a.kind is float and name in ("neg", "abs")):
        result = _unary_on_real(name, a)
    elif a.kind is np.bool_ and name == "invert":
        result = binary("xor", a, True)
    elif a.kind in NUMPY_INTS and name in ("neg", "abs", "invert"):
        result = _wrap(a.kind, int_form(_unary_on_int(name, convert_int(a, int))), is_quiet=name == "invert")
    return _UNARY[name](a.concretise(name)) if result is None else result


def _unary_on_int(name: str, a: Any) -> Any:
    if name == "invert":
        bit = bit_form(a)
        return number(int, Bit(current.path.smt.not_(bit.low), ~bit.high)) if bit else -1 - a
    if name == "neg":
        return number(int, integers.neg(int_form(a)))
    if name == "abs":
        return number(int, integers.absolute(int_form(a)))
    if name in ("bit_count", "bit_length"):
        form = integers.absolute(integers.bounded(int_form(a), name))
        assert form.bounds
        size, places = number(int, form), range(form.bounds[1].bit_length())
        return sum(size >> place & 1 if name == "bit_count" else size >= 1 << place for place in places)
    return a  # +a, and the four ways to round


def _unary_on_real(name: str, a: Any) -> Any:
    smt = current.path.smt
    if name == "floor":
        return number(int, IntForm(smt.make("real2int", a.form), None))
    if name == "ceil":
        return -math.floor(-a)
    if name == "trunc":
        return merge_numbers(truth(a >= 0), math.floor(a), math.ceil(a))
    if name == "round":  # a half goes to the even neighbour
        up = math.floor(a + Fraction(1, 2))
        return merge_numbers(truth(up - a == Fraction(1, 2)), up - up % 2, up)
    if name == "abs":
        return merge_numbers(truth(a >= 0), a, -a)
    if name == "neg":
        return number(a.kind, smt.make("unary_minus", a.form))
    return a if name == "pos" else None


def _round(a: Number, digits: Any = None) -> Any:
    return _unary("round", a) if digits is None else round(a.concretise("round()"), digits)


def _define_unary(name: str) -> None:
    method = _round if name == "round" else lambda self: _unary(name, self)
    setattr(Number, name if name in Number.modelled else f"__{name}__", method)


def _divmod(_: str, a: Any, b: Any) -> Any:
    if {kind_of(a), kind_of(b)} <= {*INT_TYPES, Fraction}:
        return a // b, a % b
    return divmod(concretise(a, "divmod()"), concretise(b, "divmod()"))


_UNARY: dict[str, Any] = {
    **{it.__name__: it for it in (operator.neg, operator.pos, operator.invert, abs)},
    **{it.__name__: it for it in (round, math.floor, math.ceil, math.trunc)},
    **{name: operator.methodcaller(name) for name in ("bit_count", "bit_length")},
}

define_operators(Number, SIGNS, binary)
define_operators(Number, ["divmod"], _divmod)
for _name in _UNARY:
    _define_unary(_name)
