"""The unknowns of a proof on one path, and how a model of z3's is read back as plain values."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.engine.assertions import misused
from lemmacheck.engine.traced import operators
from lemmacheck.engine.traced.arithmetic import WHOLES, converted, real_of, truth
from lemmacheck.engine.traced.arrays import UnknownArray
from lemmacheck.engine.traced.integers import Integers, Whole
from lemmacheck.engine.traced.path import Path
from lemmacheck.engine.traced.refusals import EVEN_CONDITION, Unclear
from lemmacheck.engine.traced.smt import Formula, Model, Term
from lemmacheck.engine.traced.unknowns import (
    Member,
    Sort,
    Unknowns,
    arguments_text,
    is_wire,
    lowest_bit,
    stored,
)
from lemmacheck.engine.traced.values import Bit, Proxy, UnknownValue, is_unknown, kind_of, unknown, whole_of

operators.define_all()


class Symbols(Unknowns):
    def __init__(self, path: Path, on_unknown: Callable[[bool], None]) -> None:
        super().__init__({}, on_unknown)
        self.path, self._smt = path, path.smt
        self.numbers: list[Any] = []  # each int, bit, bool and real that was asked for
        self.choices: dict[str, int | None] = {}  # how many values each name has, if they can be listed
        self._lengths: dict[str, int] = {}
        self._declared: dict[str, object] = {}
        self._readers: dict[str, Callable[[Model], Any]] = {}
        self._calls: dict[str, list[tuple[Any, Any]]] = {}

    def values_in(self, model: Model) -> dict[str, Any]:
        return {name: read(model) for name, read in self._readers.items()}

    def is_rational(self, model: Model) -> bool:
        reals = (it for it in self.numbers if kind_of(it) in (Fraction, float))
        return all(self._smt.is_rational(model, real.form) for real in reals)

    def assume(self, *conditions: Any) -> None:
        self.path.assume(self._smt.all([self.condition(it) for it in conditions]))

    def all(self, conditions: Iterable[Any]) -> Any:
        return unknown(self.path, int, Bit(self._smt.all([self.condition(it) for it in list(conditions)])))

    def any(self, conditions: Iterable[Any]) -> Any:
        return unknown(self.path, int, Bit(self._smt.any([self.condition(it) for it in list(conditions)])))

    def same(self, these: Sequence[Any], those: Sequence[Any]) -> Any:
        pairs = list(zip(these, those, strict=True))
        differences = [self._smt.xor(self._as_bit(this), self._as_bit(that)) for this, that in pairs]
        return unknown(self.path, int, Bit(self._smt.not_(self._smt.any(differences))))

    def condition(self, value: Any) -> Formula:
        """A bit is read by its lowest bit. So is another int, but only where Python's truth agrees."""
        if (wire := self._as_wire(value)) is not None:
            return wire
        number = converted(value, int)
        if (number != 0) & (number % 2 == 0):
            self.path.refuse(EVEN_CONDITION, Unclear)
        return truth(number)

    def _as_bit(self, value: Any) -> Formula:
        if (wire := self._as_wire(value)) is not None:
            return wire
        number = converted(value, int)
        if (number < 0) | (number > 1):
            self.path.refuse("a number other than 0 or 1 is used as a bit; compare numbers by ==", Unclear)
        return truth(number)

    def _as_wire(self, value: Any) -> Formula | None:
        """The lowest bit of what `& | ^ ~` make of bits, and None for another int."""
        if isinstance(value, Proxy):
            value.require_current()
            if value.kind not in WHOLES:
                lowest_bit(value.sample() if value.kind is not np.ndarray else [])
            if (form := value.form) in self.path.called_true:
                self.path.refuse("`or` and `if` call `~a` true whatever a is; write `not a`", Unclear)
            return form.low if isinstance(form, Bit) and is_wire(value.kind(2 * form.high)) else None
        if isinstance(value, np.ndarray) and value.size == 1:
            return self._as_wire(value.item())
        low = bool(lowest_bit(value))
        return low if is_wire(value) else None

    def _declare(self, name: str, what: object, read: Callable[[Model], Any]) -> None:
        if self._declared.setdefault(name, what) != what:
            misused(f"two different unknowns are named {name}")
        self._readers[name] = read
        self.choices[name] = None

    def _bits(self, name: str, count: int) -> list[Any]:
        sort = self._smt.sort("bool")
        longest = self._lengths[name] = max(count, self._lengths.get(name, 0))
        terms = [self._smt.variable(f"{name}[{place}]", sort) for place in range(longest)]
        self._declare(name, "bits", lambda model: self._digits(model, terms))
        self.choices[name] = 1 << longest
        bits = [UnknownValue(self.path, int, Bit(term)) for term in terms[:count]]
        self.numbers += bits
        return bits

    def _digits(self, model: Model, bits: Iterable[Formula]) -> str:
        return "".join("1" if self._smt.is_true(model, bit) else "0" for bit in bits)

    def _array(self, bits: list[Any]) -> Any:
        return UnknownArray(self.path, np.uint8, [converted(bit, np.uint8) for bit in bits])

    def _integers(self, name: str, count: int | None, low: int | None, high: int | None) -> list[Any]:
        integers = Integers(self.path)
        names = [f"{name}, an int"] if count is None else [f"{name}, int {place}" for place in range(count)]
        wholes = [integers.variable(each, low, high) for each in names]

        def read(model: Model) -> Any:
            values = [integers.read(model, whole) for whole in wholes]
            return values[0] if count is None else values

        self._declare(name, (count, low, high), read)
        if low is not None and high is not None:
            self.choices[name] = (high - low + 1) ** len(wholes)
        numbers = [unknown(self.path, int, whole) for whole in wholes]
        self.numbers += numbers
        return numbers

    def _value(self, name: str, sort: Sort) -> Any:
        value = self._of_sort(sort, self._smt.variable(f"{name}, a value", self._sort(sort)))
        self._declare(name, sort, lambda model: stored(self._read(model, value)))
        if sort is bool:
            self.choices[name] = 2
        if not isinstance(sort, str):
            self.numbers.append(value)
        return value

    def _sort(self, sort: Sort) -> Term:
        if isinstance(sort, str):
            return self._smt.sort("uninterpreted", self._smt.symbol(sort))
        return self._smt.sort({int: "int", bool: "bool"}.get(sort, "real"))

    def _of_sort(self, sort: Sort, term: Term) -> UnknownValue:
        if sort is int:
            return UnknownValue(self.path, int, Whole(term, None))
        return UnknownValue(
            self.path, Member if isinstance(sort, str) else sort, Bit(term) if sort is bool else term
        )

    def _read(self, model: Model, value: Any) -> Any:
        if type(value) is not UnknownValue:
            return value
        if isinstance(form := value.form, Bit):
            return value.kind(2 * form.high + int(self._smt.is_true(model, form.low)))
        if isinstance(form, Whole):
            return value.kind(Integers(self.path).read(model, form))
        if value.kind is Member:
            return Member(self._smt.text(model, form).strip("|").replace("!val!", " "))
        return value.kind(Fraction(self._smt.numeral(model, form)))

    def _bits_at(self, name: str, outputs: int, inputs: Sequence[Any]) -> list[Any]:
        smt, calls = self._smt, self._calls.setdefault(name, [])
        given = [smt.term(self._as_bit(bit)) for bit in list(inputs)]
        value, one = smt.apply(name, given, smt.sort("bv", max(outputs, 1))), smt.number(1, smt.sort("bv", 1))
        bits = [smt.make("eq", smt.make("extract", place, place, value), one) for place in range(outputs)]
        calls.append((given, bits))
        self._declare(
            name, outputs, lambda model: {self._digits(model, x): self._digits(model, y) for x, y in calls}
        )
        return [UnknownValue(self.path, int, Bit(bit)) for bit in bits]

    def _value_at(self, name: str, sort: Sort, arguments: Sequence[Any]) -> Any:
        terms, calls = list(map(self._argument, arguments)), self._calls.setdefault(name, [])
        value = self._of_sort(sort, self._smt.apply(name, terms, self._sort(sort)))
        calls.append((arguments, value))

        def read(model: Model) -> dict[str, Any]:
            return {
                arguments_text(self._read(model, it) for it in given): stored(self._read(model, result))
                for given, result in calls
            }

        self._declare(name, (sort, *map(self._smt.sort_of, terms)), read)
        return value

    def _argument(self, value: Any) -> Term:
        if isinstance(value, Proxy):
            value.require_current()
        if (kind := kind_of(value)) is Member and is_unknown(value):
            return value.form  # type: ignore[no-any-return]
        if kind is Fraction:
            return real_of(self.path, value)
        if kind not in (int, bool):
            misused(f"an unknown mapping takes ints, Fractions and members of sorts, not a {kind.__name__}")
        integers = Integers(self.path)
        return integers.integer(whole_of(integers, value))
