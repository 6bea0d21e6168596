"""`Number`, a symbolic int, bool or Fraction. Its operators are in `exact_operators`.

A number has a Python type, and one of three forms:

    Bit        a formula for its lowest bit. Bools have it, and so do circuits of `& | ^ ~`
    IntForm    an integer or a bit vector of z3's (see `integers`)
    Term       a real of z3's, for a Fraction; or a member of an uninterpreted sort
"""

import operator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.integers import IntForm, constant, only_value
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import merges
from lemmacheck.engine.proofs.symbolic.values import Symbolic, is_symbolic, kind_of
from lemmacheck.engine.proofs.unknowns import Member

BOOLS = frozenset({bool, np.bool_})
NUMPY_INTS = frozenset(np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8))
INT_TYPES = frozenset({int, *BOOLS, *NUMPY_INTS})

_MOST_FORKS_OVER_VALUES = 12
_FEW_VALUES = 8


class Bit(NamedTuple):
    """The int 2 * high + low. `& | ^ ~` on bits and constants keep this form, and cost one gate each."""

    low: Formula
    high: int = 0


class Number(Symbolic):
    """An int or a bool of Python's or numpy's, a Fraction, a member of a sort, or a float as a real."""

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
        forks = path.forks  # the forks from here on count against the limit: about log₂ of the values
        if isinstance(form, Bit):
            value = 2 * form.high + path.decide(form.low)
        elif (found := _one_of_a_few(form)) is not None:
            value, forks = found, max(forks, path.forks - _FEW_VALUES.bit_length() + 1)
        else:
            forks, value = path.forks, _bisect(form, operation)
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
        return self.kind is Member or truth(operator.ne(self, 0))

    def item(self) -> Any:
        return convert_int(self, bool if self.kind is np.bool_ else int)


def _one_of_a_few(form: IntForm) -> int | None:
    """Asks z3 for a few values, one by one. That needs no bounds, and any of them may refute."""
    path = current.path
    if form.bounds and form.bounds[1] - form.bounds[0] < 4 * _FEW_VALUES:
        return None
    for _ in range(_FEW_VALUES):
        value = path.ask_once(lambda: integers.value_in(path.model(), form))
        if path.decide(integers.equal(form, constant(value))):
            return value
    return None


def _bisect(form: IntForm, operation: str) -> int:
    path = current.path
    form = integers.bounded(form, operation)
    assert form.bounds
    low, high = form.bounds
    while low < high:
        middle = (low + high) // 2
        if path.decide(integers.at_most(form, constant(middle))):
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


def bit_form(value: Any) -> Bit | None:
    """Of an int or a bool, if it has that form. Every plain one has."""
    if type(value) is not Number:
        return Bit(bool(value & 1), int(value) >> 1)
    return value.form if isinstance(value.form, Bit) else None


def real_term(value: Any) -> Term:
    smt = current.path.smt
    if type(value) is not Number:
        return smt.number(Fraction(value), smt.sort("real"))
    if isinstance(value.form, Term):
        term: Term = value.form
        return term
    return smt.make("int2real", integers.as_integer(int_form(value)))


def convert_int(value: Any, kind: Any) -> Any:
    """As `kind(value)`, for an int or a bool that `kind` can hold."""
    if not is_symbolic_number(value):
        return kind(value)
    return number(kind, Bit(truth(value)) if kind in BOOLS else value.form)


@merges(*INT_TYPES, Fraction)
def merge_numbers(condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, without branching. Both are numbers of one type."""
    smt = current.path.smt
    if not isinstance(condition, Term):
        return then if condition else otherwise
    if (kind := kind_of(then)) is Member:
        return number(kind, smt.ite(condition, then.form, otherwise.form))
    if kind not in INT_TYPES:
        return number(kind, smt.ite(condition, real_term(then), real_term(otherwise)))
    is_bit = kind in BOOLS or is_symbolic_number(then) or is_symbolic_number(otherwise)
    if is_bit and (this := bit_form(then)) and (that := bit_form(otherwise)) and this.high == that.high:
        low = smt.ite_formula(condition, this.low, that.low)
        return number(kind, Bit(low, this.high))
    return number(kind, integers.ite(condition, int_form(then), int_form(otherwise)))
