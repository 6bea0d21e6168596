"""What the operators give on unknowns. A rule returns None where it has no exact model."""

import math
import numbers
import operator
import warnings
from fractions import Fraction
from functools import lru_cache
from types import MethodDescriptorType, WrapperDescriptorType
from typing import Any

import numpy as np

from lemmacheck.engine.traced.integers import WIDEST, Integers, Whole, constant, is_within
from lemmacheck.engine.traced.path import Path
from lemmacheck.engine.traced.smt import Formula, Term
from lemmacheck.engine.traced.unknowns import Member
from lemmacheck.engine.traced.values import (
    Bit,
    UnknownValue,
    is_unknown,
    kind_of,
    plain,
    settled,
    unknown,
    whole_of,
)

SIGNS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and_": "&",
    "or_": "|",
    "xor": "^",
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
BOOLS = frozenset({bool, np.bool_})
NUMPY_INTS = frozenset(np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8))
WHOLES = frozenset({int, *BOOLS, *NUMPY_INTS})

_GATES = ("and_", "or_", "xor")
_PYTHONS = frozenset({int, bool})
_EXACT = frozenset({int, bool, Fraction})
_NOT_NUMBERS = {type(None), str, bytes, bytearray, list, tuple, dict, set, frozenset, range, type, object}
_HIGHEST_POWER = 64


def binary(name: str, a: Any, b: Any) -> Any:
    a, b = settled(a), settled(b)
    if not (is_unknown(a) or is_unknown(b)):
        return getattr(operator, name)(a, b) if _is_number(a) and _is_number(b) else _foreign(name, a, b)
    path, kinds = (a if is_unknown(a) else b).path, {kind_of(a), kind_of(b)}
    if name in COMPARISONS:
        result = _compared(path, name, a, b, kinds)
    elif kinds <= _PYTHONS:
        is_bool = name in _GATES and kinds == {bool}
        result = _on_ints(path, name, a, b, bool if is_bool else int)
    elif kinds <= _EXACT:
        result = _on_reals(path, name, a, b)
    else:
        result = _on_numpys(path, name, a, b) if kinds <= WHOLES else None
    return _foreign(name, a, b) if result is None else result


def _is_number(value: Any) -> bool:
    return type(value) is UnknownValue or isinstance(value, numbers.Number | np.generic)


def _foreign(name: str, a: Any, b: Any) -> Any:
    """Leaves the operation to the other operand, or else to Python on plain values."""
    for other in (a, b):
        kind: Any = type(other)
        if type(other) is np.ndarray and other.dtype == object and name in SIGNS:
            return getattr(operator, name)(*(it if it is other else _boxed(it) for it in (a, b)))
        if not _is_number(other) and built_in_base(kind) in _NOT_NUMBERS:
            return NotImplemented
    operation = (SIGNS | COMPARISONS)[name]
    if float in (kind_of(a), kind_of(b)) or name == "truediv":
        operation += ", in floats,"
    return getattr(operator, name)(plain(a, operation), plain(b, operation))


@lru_cache(maxsize=1024)
def built_in_base(kind: type) -> type:
    """The first class in its ancestry that is not written in Python."""
    is_static = 1 << 8  # the flag Py_TPFLAGS_IMMUTABLETYPE
    return next(it for it in kind.__mro__ if it.__flags__ & is_static or _has_compiled_methods(it))


def _has_compiled_methods(kind: type) -> bool:
    members = vars(kind).values()
    return any(
        type(it) in (MethodDescriptorType, WrapperDescriptorType) and it.__objclass__ is kind
        for it in members
    )


def _boxed(value: Any) -> Any:
    box = np.empty((), object)
    box[()] = value
    return box


def _bit(value: Any) -> Bit | None:
    if type(value) is not UnknownValue:
        return Bit(bool(value & 1), int(value) >> 1)
    return value.form if isinstance(value.form, Bit) else None


def gate(path: Path, name: str, a: Bit, b: Bit) -> Bit:
    if name == "and_":
        return Bit(path.smt.all((a.low, b.low)), a.high & b.high)
    if name == "or_":
        return Bit(path.smt.any((a.low, b.low)), a.high | b.high)
    return Bit(path.smt.xor(a.low, b.low), a.high ^ b.high)


def _on_ints(path: Path, name: str, a: Any, b: Any, kind: Any) -> Any:
    if name in _GATES and (this := _bit(a)) and (that := _bit(b)):
        return unknown(path, kind, gate(path, name, this, that))
    if name in ("truediv", "floordiv", "mod") and not path.decide(truth(b)):
        return getattr(operator, name)(1, 0)
    if name in ("lshift", "rshift") and binary("lt", b, 0):
        return getattr(operator, name)(1, -1)
    form = _exactly(path, name, a, b)
    return None if form is None else unknown(path, kind, form)


def _exactly(path: Path, name: str, a: Any, b: Any) -> Whole | None:
    """On ints that never wrap. A divisor is not 0 here, and a shift is not negative."""
    integers = Integers(path)
    this, that = whole_of(integers, a), whole_of(integers, b)
    if name == "truediv":
        return None
    if name == "pow":
        if not 0 <= (exponent := plain(b, "an unknown exponent")) <= _HIGHEST_POWER or not is_unknown(a):
            return None
        power = constant(1)
        for _ in range(exponent):
            power = integers.mul(power, this)
        return power
    if name in ("lshift", "rshift") and not is_within(that, -WIDEST, WIDEST):
        for most in (16, 64, 256):
            if path.implies(integers.at_most(that, constant(most))):
                that = that._replace(bounds=(0, most))
                break
        else:
            path.refuse(f"{SIGNS[name]} needs a bound on the number of places")
    result: Whole = getattr(integers, name)(this, that)
    return result


def _on_numpys(path: Path, name: str, a: Any, b: Any) -> Any:
    if kind_of(a) in BOOLS and kind_of(b) in BOOLS:
        return _on_ints(path, name, a, b, np.bool_) if name in _GATES else None
    if name in ("truediv", "pow"):
        return None
    kind = type(getattr(operator, name)(kind_of(a)(1), kind_of(b)(1)))
    if kind not in NUMPY_INTS:
        return None
    integers, limits = Integers(path), np.iinfo(kind)
    for operand in (a, b):  # numpy raises on a Python int that does not fit
        if not path.decide(integers.between(whole_of(integers, operand), limits.min, limits.max)):
            return None
    if name in ("floordiv", "mod", "lshift", "rshift"):
        least, most = (0, limits.bits - 1) if "shift" in name else (1, limits.max)
        if not path.decide(integers.between(whole_of(integers, b), least, most)):
            return None
    exact = _exactly(path, name, a, b)
    return exact and wrapped(path, kind, exact)


def wrapped(path: Path, kind: Any, exact: Whole) -> Any:
    """As one of numpy's ints holds it, or None if it overflows and numpy may then raise."""
    integers, limits = Integers(path), np.iinfo(kind)
    if not is_within(exact, limits.min, limits.max):
        if _overflow_may_raise() and not path.decide(integers.between(exact, limits.min, limits.max)):
            return None
        above_least = integers.mod(integers.sub(exact, constant(limits.min)), constant(1 << limits.bits))
        exact = integers.add(above_least, constant(limits.min))
    return unknown(path, kind, exact)


def _overflow_may_raise() -> bool:
    if (treatment := np.geterr()["over"]) != "warn":
        return treatment != "ignore"
    return any(action == "error" and issubclass(RuntimeWarning, of) for action, _, of, *_ in warnings.filters)


def real_of(path: Path, number: Any) -> Term:
    if type(number) is not UnknownValue:
        return path.smt.number(Fraction(number), path.smt.sort("real"))
    if isinstance(number.form, Term):
        return number.form
    integers = Integers(path)
    return path.smt.make("int2real", integers.integer(whole_of(integers, number)))


def _on_reals(path: Path, name: str, a: Any, b: Any) -> Any:
    if name in ("truediv", "floordiv", "mod") and not path.decide(truth(b)):
        return getattr(operator, name)(Fraction(1), 0)
    if name in ("add", "sub", "mul", "truediv"):
        term = path.smt.make(name.removeprefix("true"), real_of(path, a), real_of(path, b))
        return unknown(path, Fraction, term)
    if name == "floordiv":
        return math.floor(a / b)
    if name == "mod":
        return a - b * math.floor(a / b)
    if name == "pow" and kind_of(b) is int and abs(exponent := plain(b, "**")) <= _HIGHEST_POWER:
        power = math.prod([a] * abs(exponent), start=Fraction(1))
        return power if exponent >= 0 else 1 / power
    return None


def _compared(path: Path, name: str, a: Any, b: Any, kinds: set[Any]) -> Any:
    if name in ("gt", "ge"):
        name, a, b = name.replace("g", "l"), b, a
    smt, is_equality = path.smt, name in ("eq", "ne")
    if name == "lt":  # with no NaN, a < b is the opposite of b <= a
        a, b = b, a
    formula: Formula
    if kinds <= WHOLES:
        integers = Integers(path)
        if is_equality and (this := _bit(a)) and (that := _bit(b)):
            formula = this.high == that.high and smt.not_(smt.xor(this.low, that.low))
        else:
            formula = (integers.equal if is_equality else integers.at_most)(
                *(whole_of(integers, it) for it in (a, b))
            )
    elif kinds <= {*_EXACT, float}:  # Python compares these exactly
        if any(type(it) is float and not math.isfinite(it) for it in (a, b)):
            a, b = (0 if is_unknown(it) else it for it in ((b, a) if name == "lt" else (a, b)))
            return getattr(operator, name)(a, b)
        formula = smt.make("eq" if is_equality else "le", real_of(path, a), real_of(path, b))
    elif kinds == {Member} and is_equality and is_unknown(a) and is_unknown(b):
        formula = smt.sort_of(a.form) is smt.sort_of(b.form) and smt.make("eq", a.form, b.form)
    else:
        return None
    kind = np.bool_ if kinds & {np.bool_, *NUMPY_INTS} else bool
    return unknown(path, kind, Bit(smt.not_(formula) if name in ("ne", "lt") else formula))


def truth(value: Any) -> Formula:
    """What `bool` gives, without branching."""
    if not is_unknown(value := settled(value)):
        return bool(value)
    if isinstance(value.form, Bit):
        return value.form.high != 0 or value.form.low
    return value.kind is Member or truth(binary("ne", value, 0))


def converted(value: Any, kind: Any) -> Any:
    """As `kind(value)`, for an int or a bool that `kind` can hold."""
    if not is_unknown(value := settled(value)):
        return kind(value)
    return unknown(value.path, kind, Bit(truth(value)) if kind in BOOLS else value.form)


def chosen(path: Path, condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, without branching. Both are numbers of one type."""
    then, otherwise, smt = settled(then), settled(otherwise), path.smt
    if not isinstance(condition, Term):
        return then if condition else otherwise
    if (kind := kind_of(then)) not in WHOLES:
        return unknown(path, kind, smt.choose(condition, real_of(path, then), real_of(path, otherwise)))
    is_bit = kind in BOOLS or is_unknown(then) or is_unknown(otherwise)
    if is_bit and (this := _bit(then)) and (that := _bit(otherwise)) and this.high == that.high:
        low = smt.choose(condition, smt.term(this.low), smt.term(that.low))
        return unknown(path, kind, Bit(low, this.high))
    integers = Integers(path)
    return unknown(
        path, kind, integers.choose(condition, *(whole_of(integers, it) for it in (then, otherwise)))
    )


def unary(name: str, a: Any) -> Any:
    """For the method `__name__`, or `bit_count` or `bit_length`."""
    result = None
    if is_unknown(a := settled(a)):
        if a.kind in _PYTHONS:
            result = _of_int(name, converted(a, int))
        elif a.kind is Fraction or (a.kind is float and name in ("neg", "abs")):
            result = _of_real(name, a)
        elif a.kind is np.bool_ and name == "invert":
            result = a ^ True
        elif a.kind in NUMPY_INTS and name in ("neg", "abs", "invert"):
            result = wrapped(a.path, a.kind, whole_of(Integers(a.path), _of_int(name, converted(a, int))))
    if result is not None:
        return result
    function = getattr(operator, name, None) or getattr(math, name, None) or _OTHER_UNARY[name]
    return function(plain(a, name))


_OTHER_UNARY: dict[str, Any] = {
    "round": round,
    **{it: operator.methodcaller(it) for it in ("bit_count", "bit_length")},
}


def _of_int(name: str, a: Any) -> Any:
    path, integers = a.path, Integers(a.path)
    if name == "invert":
        return unknown(path, int, Bit(path.smt.not_(a.form.low), ~a.form.high)) if _bit(a) else -1 - a
    if name in ("neg", "abs"):
        return unknown(path, int, getattr(integers, name)(whole_of(integers, a)))
    if name in ("bit_count", "bit_length"):
        whole = integers.abs(integers.bounded(whole_of(integers, a), name))
        assert whole.bounds
        size, places = unknown(path, int, whole), range(whole.bounds[1].bit_length())
        return sum(size >> place & 1 if name == "bit_count" else size >= 1 << place for place in places)
    return a  # +a, and the four ways to round


def _of_real(name: str, a: Any) -> Any:
    path = a.path
    if name == "floor":
        return unknown(path, int, Whole(path.smt.make("real2int", a.form), None))
    if name == "ceil":
        return -math.floor(-a)
    if name == "trunc":
        return chosen(path, truth(a >= 0), math.floor(a), math.ceil(a))
    if name == "round":  # a half goes to the even neighbour
        up = math.floor(a + Fraction(1, 2))
        return chosen(path, truth(up - a == Fraction(1, 2)), up - up % 2, up)
    if name == "abs":
        return chosen(path, truth(a >= 0), a, -a)
    if name == "neg":
        return unknown(path, a.kind, path.smt.make("unary_minus", a.form))
    return a if name == "pos" else None
