"""Symbolic ints, bools and Fractions, and what the operators give on them.

A rule returns None where it has no exact model. The operands are then concretised, and Python does the work.
"""

import math
import numbers
import operator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.integers import (
    WIDEST,
    IntForm,
    constant,
    is_within,
    only_value,
)
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.classes import built_in_base
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, ON_INTS_OF_ANY_SIZE, merges, try_models
from lemmacheck.engine.proofs.symbolic.values import (
    BINARY_OPERATORS,
    COMPARISONS,
    Symbolic,
    concretise,
    is_symbolic,
    kind_of,
)
from lemmacheck.engine.proofs.unknowns import Member

BOOLS = frozenset({bool, np.bool_})
NUMPY_INTS = frozenset(np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8))
INT_TYPES = frozenset({int, *BOOLS, *NUMPY_INTS})

_GATES = ("and_", "or_", "xor")
_NEED_BOUNDS = frozenset({*_GATES, "pow", "lshift", "rshift"})
_PYTHONS = frozenset({int, bool})
_EXACT = frozenset({int, bool, Fraction})
_NOT_NUMBERS = {type(None), str, bytes, bytearray, list, tuple, dict, set, frozenset, range, type, object}
_HIGHEST_POWER = 64
_MOST_FORKS_OVER_VALUES = 12
_FEW_VALUES = 8


class Bit(NamedTuple):
    """The int 2 * high + low. `& | ^ ~` on bits and constants keep this form, and cost one gate each."""

    low: Formula
    high: int = 0


class Number(Symbolic):
    """An int or a bool of Python's or numpy's, a Fraction, or a member of a sort."""

    __slots__ = ("form", "kind")
    modelled = frozenset({"bit_count", "bit_length", "item"})
    __hash__ = Symbolic.__hash__

    def __init__(self, kind: Any, form: Bit | IntForm | Term) -> None:
        self.kind, self.form = kind, form

    def sample(self) -> Any:
        return self.kind(0)

    def concretise(self, operation: str) -> Any:
        path, form = current.path, self.form
        if isinstance(form, Term):
            self.refuse(operation)
        forks = path.forks
        if isinstance(form, Bit):
            value = 2 * form.high + path.decide(form.low)
        elif (found := _one_of_a_few(form)) is not None:
            value, forks = found, max(forks, path.forks - _FEW_VALUES.bit_length() + 1)
        else:
            forks, value = path.forks, _bisected(form, operation)
        if self.kind not in BOOLS:
            path.forks_over_values += path.forks - forks
        if path.forks_over_values > _MOST_FORKS_OVER_VALUES:
            path.refuse(f"{operation} needs plain values, and there are too many to try", TooMuchWork)
        return self.kind(value)

    def value_in(self, model: Model) -> Any:
        smt, form = current.path.smt, self.form
        if isinstance(form, Bit):
            return self.kind(2 * form.high + smt.is_true(model, form.low))
        if isinstance(form, IntForm):
            return self.kind(integers.value_in(model, form))
        if self.kind is Member:
            return Member(smt.text(model, form).strip("|").replace("!val!", " "))
        return self.kind(Fraction(smt.numeral(model, form)))

    def truth(self) -> Formula:
        if isinstance(self.form, Bit):
            return self.form.high != 0 or self.form.low
        return self.kind is Member or truth(binary("ne", self, 0))

    def item(self) -> Any:
        return convert_int(self, bool if self.kind is np.bool_ else int)

    def __round__(self, digits: Any = None) -> Any:
        return unary("round", self) if digits is None else round(self.concretise("round()"), digits)

    def __divmod__(self, other: Any) -> Any:
        return _divmod(self, other)

    def __rdivmod__(self, other: Any) -> Any:
        return _divmod(other, self)


def _one_of_a_few(whole: IntForm) -> int | None:
    """A few values that lie far apart are found sooner by asking z3 for each than by bisection."""
    path = current.path
    if whole.bounds and whole.bounds[1] - whole.bounds[0] < 4 * _FEW_VALUES:
        return None
    for _ in range(_FEW_VALUES):
        value = path.ask_once(lambda: integers.value_in(path.model(), whole))
        if path.decide(integers.equal(whole, constant(value))):
            return value
    return None


def _bisected(whole: IntForm, operation: str) -> int:
    path = current.path
    whole = integers.bounded(whole, operation)
    assert whole.bounds
    low, high = whole.bounds
    while low < high:
        middle = (low + high) // 2
        if path.decide(integers.at_most(whole, constant(middle))):
            high = middle
        else:
            low = middle + 1
    return low


def number(kind: Any, form: Bit | IntForm | Term) -> Any:
    """A symbolic number, or the plain one if it can have only one value."""
    if type(form) is Bit:
        if type(form.low) is not Term:
            return kind(2 * form.high + int(form.low))
    elif type(form) is IntForm and (value := only_value(form)) is not None:
        return kind(value)
    return Number(kind, form)


def boolean(formula: Formula) -> Any:
    """The formula as a bool, symbolic or plain."""
    return Number(bool, Bit(formula)) if type(formula) is Term else formula


def truth(value: Any) -> Formula:
    """What `bool` gives, without branching, for a symbolic value or one of a built-in type."""
    return value.truth() if is_symbolic(value) else bool(value)


def is_symbolic_number(value: Any) -> bool:
    return type(value) is Number


def int_form(value: Any) -> IntForm:
    if type(value) is not Number:
        return constant(int(value))
    if isinstance(form := value.form, Bit):
        return integers.ite(form.low, constant(2 * form.high + 1), constant(2 * form.high))
    assert isinstance(form, IntForm)
    return form


def binary(name: str, a: Any, b: Any) -> Any:
    """`name` is that of a function in `operator`."""
    if type(a) is not Number and type(b) is not Number:
        return getattr(operator, name)(a, b)
    path, kinds = current.path, {it.kind if type(it) is Number else type(it) for it in (a, b)}
    if name in COMPARISONS:
        result = _compared(path, name, a, b, kinds)
    elif name == "matmul":
        result = None
    elif name in _NEED_BOUNDS and (result := try_models(ON_INTS_OF_ANY_SIZE, name, a, b)) is not NO_MODEL:
        pass
    elif kinds <= _PYTHONS:
        is_bool = name in _GATES and kinds == {bool}
        result = _on_ints(path, name, a, b, bool if is_bool else int)
    elif kinds <= _EXACT:
        result = _on_reals(path, name, a, b)
    else:
        result = _on_numpys(path, name, a, b) if kinds <= INT_TYPES else None
    return _foreign(name, a, b) if result is None else result


def _foreign(name: str, a: Any, b: Any) -> Any:
    """Leaves the operation to a model, to the other operand, or else to Python on plain values."""
    if (result := try_models(getattr(operator, name), a, b)) is not NO_MODEL:
        return result
    for other in (a, b):
        if type(other) is np.ndarray and other.dtype == object and name in BINARY_OPERATORS:
            return getattr(operator, name)(*(it if it is other else _boxed(it) for it in (a, b)))
        if type(other) is not Number and (is_symbolic(other) or _is_no_number(other)):
            return NotImplemented
    operation = (BINARY_OPERATORS | COMPARISONS)[name]
    if float in (kind_of(a), kind_of(b)) or name == "truediv":
        operation += ", in floats,"
    return getattr(operator, name)(concretise(a, operation), concretise(b, operation))


def _is_no_number(value: Any) -> bool:
    return not isinstance(value, numbers.Number) and built_in_base(type(value)) in _NOT_NUMBERS


def _divmod(a: Any, b: Any) -> Any:
    if {kind_of(a), kind_of(b)} <= {*INT_TYPES, Fraction}:
        return a // b, a % b
    return divmod(concretise(a, "divmod()"), concretise(b, "divmod()"))


def _boxed(value: Any) -> Any:
    box = np.empty((), object)
    box[()] = value
    return box


def _bit(value: Any) -> Bit | None:
    if type(value) is not Number:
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
        return number(kind, gate(path, name, this, that))
    if name in ("truediv", "floordiv", "mod") and not path.decide(truth(b)):
        return getattr(operator, name)(1, 0)
    if name in ("lshift", "rshift") and binary("lt", b, 0):
        return getattr(operator, name)(1, -1)
    form = _exactly(path, name, a, b)
    return None if form is None else number(kind, form)


def _exactly(path: Path, name: str, a: Any, b: Any) -> IntForm | None:
    """On ints that never wrap. A divisor is not 0 here, and a shift is not negative."""
    this, that = int_form(a), int_form(b)
    if name == "truediv":
        return None
    if name == "pow":
        if is_symbolic_number(b) and not path.implies(integers.between(that, -WIDEST, WIDEST)):
            path.refuse(f"** needs an exponent of at most {WIDEST:,}")
        if not 0 <= (
            exponent := concretise(b, "an unknown exponent")
        ) <= _HIGHEST_POWER or not is_symbolic_number(a):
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
            path.refuse(f"{BINARY_OPERATORS[name]} needs a bound on the number of places")
    result: IntForm = getattr(integers, name)(this, that)
    return result


def _on_numpys(path: Path, name: str, a: Any, b: Any) -> Any:
    if kind_of(a) in BOOLS and kind_of(b) in BOOLS:
        return _on_ints(path, name, a, b, np.bool_) if name in _GATES else None
    if name in ("truediv", "pow"):
        return None
    kind = type(getattr(operator, name)(kind_of(a)(1), kind_of(b)(1)))
    if kind not in NUMPY_INTS:
        return None
    limits = np.iinfo(kind)
    for operand in (a, b):  # numpy raises on a Python int that does not fit
        if not path.decide(integers.between(int_form(operand), limits.min, limits.max)):
            return None
    if name in ("floordiv", "mod", "lshift", "rshift"):
        least, most = (0, limits.bits - 1) if "shift" in name else (1, limits.max)
        if not path.decide(integers.between(int_form(b), least, most)):
            return None
    exact = _exactly(path, name, a, b)
    return exact and wrapped(path, kind, exact, is_quiet=name == "lshift" or np.geterr()["over"] == "ignore")


def wrapped(path: Path, kind: Any, exact: IntForm, *, is_quiet: bool) -> Any:
    """As one of numpy's ints holds it, or None if it overflows and numpy may then warn or raise."""
    limits = np.iinfo(kind)
    if not is_within(exact, limits.min, limits.max):
        if not is_quiet and not path.decide(integers.between(exact, limits.min, limits.max)):
            return None
        above_least = integers.mod(integers.sub(exact, constant(limits.min)), constant(1 << limits.bits))
        exact = integers.add(above_least, constant(limits.min))
    return number(kind, exact)


def real_term(value: Any) -> Term:
    path = current.path
    if type(value) is not Number:
        return path.smt.number(Fraction(value), path.smt.sort("real"))
    if isinstance(value.form, Term):
        term: Term = value.form
        return term
    return path.smt.make("int2real", integers.as_integer(int_form(value)))


def _on_reals(path: Path, name: str, a: Any, b: Any) -> Any:
    if name in ("truediv", "floordiv", "mod") and not path.decide(truth(b)):
        return getattr(operator, name)(Fraction(1), 0)
    if name in ("add", "sub", "mul", "truediv"):
        term = path.smt.make(name.removeprefix("true"), real_term(a), real_term(b))
        return number(Fraction, term)
    if name == "floordiv":
        return math.floor(a / b)
    if name == "mod":
        return a - b * math.floor(a / b)
    if name == "pow" and kind_of(b) is int and abs(exponent := concretise(b, "**")) <= _HIGHEST_POWER:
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
    if kinds <= INT_TYPES:
        if is_equality and (this := _bit(a)) and (that := _bit(b)):
            formula = this.high == that.high and smt.not_(smt.xor(this.low, that.low))
        else:
            formula = (integers.equal if is_equality else integers.at_most)(*(int_form(it) for it in (a, b)))
    elif kinds <= {*_EXACT, float}:  # Python compares these exactly
        if any(type(it) is float and not math.isfinite(it) for it in (a, b)):
            a, b = (0 if is_symbolic_number(it) else it for it in ((b, a) if name == "lt" else (a, b)))
            return getattr(operator, name)(a, b)
        formula = smt.make("eq" if is_equality else "le", real_term(a), real_term(b))
    elif kinds == {Member} and is_equality and is_symbolic_number(a) and is_symbolic_number(b):
        formula = smt.sort_of(a.form) is smt.sort_of(b.form) and smt.make("eq", a.form, b.form)
    else:
        return None
    kind = np.bool_ if kinds & {np.bool_, *NUMPY_INTS} else bool
    return number(kind, Bit(smt.not_(formula) if name in ("ne", "lt") else formula))


def convert_int(value: Any, kind: Any) -> Any:
    """As `kind(value)`, for an int or a bool that `kind` can hold."""
    if not is_symbolic_number(value):
        return kind(value)
    return number(kind, Bit(truth(value)) if kind in BOOLS else value.form)


@merges(*INT_TYPES, Fraction)
def merge_numbers(condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, without branching. Both are numbers of one type."""
    path = current.path
    smt = path.smt
    if not isinstance(condition, Term):
        return then if condition else otherwise
    if (kind := kind_of(then)) is Member:
        return number(kind, smt.ite(condition, then.form, otherwise.form))
    if kind not in INT_TYPES:
        return number(kind, smt.ite(condition, real_term(then), real_term(otherwise)))
    is_bit = kind in BOOLS or is_symbolic_number(then) or is_symbolic_number(otherwise)
    if is_bit and (this := _bit(then)) and (that := _bit(otherwise)) and this.high == that.high:
        low = smt.ite_formula(condition, this.low, that.low)
        return number(kind, Bit(low, this.high))
    return number(kind, integers.ite(condition, *(int_form(it) for it in (then, otherwise))))


def unary(name: str, a: Any) -> Any:
    """For the method `__name__`, or `bit_count` or `bit_length`."""
    result = None
    if is_symbolic_number(a):
        if a.kind in _PYTHONS:
            result = _of_int(name, convert_int(a, int))
        elif a.kind is Fraction or (a.kind is float and name in ("neg", "abs")):
            result = _of_real(name, a)
        elif a.kind is np.bool_ and name == "invert":
            result = a ^ True
        elif a.kind in NUMPY_INTS and name in ("neg", "abs", "invert"):
            exact = int_form(_of_int(name, convert_int(a, int)))
            result = wrapped(current.path, a.kind, exact, is_quiet=name == "invert")
    if result is not None:
        return result
    function = getattr(operator, name, None) or getattr(math, name, None) or _OTHER_UNARY[name]
    return function(concretise(a, name))


_OTHER_UNARY: dict[str, Any] = {
    "round": round,
    **{it: operator.methodcaller(it) for it in ("bit_count", "bit_length")},
}


def _of_int(name: str, a: Any) -> Any:
    path = current.path
    if name == "invert":
        return number(int, Bit(path.smt.not_(a.form.low), ~a.form.high)) if _bit(a) else -1 - a
    if name in ("neg", "abs"):
        return number(int, (integers.neg if name == "neg" else integers.absolute)(int_form(a)))
    if name in ("bit_count", "bit_length"):
        whole = integers.absolute(integers.bounded(int_form(a), name))
        assert whole.bounds
        size, places = number(int, whole), range(whole.bounds[1].bit_length())
        return sum(size >> place & 1 if name == "bit_count" else size >= 1 << place for place in places)
    return a  # +a, and the four ways to round


def _of_real(name: str, a: Any) -> Any:
    path = current.path
    if name == "floor":
        return number(int, IntForm(path.smt.make("real2int", a.form), None))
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
        return number(a.kind, path.smt.make("unary_minus", a.form))
    return a if name == "pos" else None


def _define_binary(name: str) -> None:
    setattr(Number, f"__{name.rstrip('_')}__", lambda self, other: binary(name, self, other))
    if name in BINARY_OPERATORS:
        setattr(Number, f"__r{name.rstrip('_')}__", lambda self, other: binary(name, other, self))


def _define_unary(method: str) -> None:
    setattr(Number, method, lambda self: unary(method.strip("_"), self))


for _name in (*BINARY_OPERATORS, *COMPARISONS):
    _define_binary(_name)
for _name in ("neg", "pos", "abs", "invert", "floor", "ceil", "trunc"):
    _define_unary(f"__{_name}__")
for _name in ("bit_count", "bit_length"):
    _define_unary(_name)
