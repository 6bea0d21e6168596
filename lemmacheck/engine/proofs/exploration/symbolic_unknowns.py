"""The unknowns of one path as symbolic values, and how a model of z3's is read back as values to store."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.proofs.exploration.runner import InterpretedUnknowns
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric import floats, integers
from lemmacheck.engine.proofs.numeric.arithmetic import (
    INT_TYPES,
    Bit,
    Number,
    convert_int,
    int_form,
    number,
    real_term,
    truth,
)
from lemmacheck.engine.proofs.numeric.arrays import SymbolicArray
from lemmacheck.engine.proofs.numeric.integers import IntForm
from lemmacheck.engine.proofs.refusals import Restart, Unclear
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.heap import note_new
from lemmacheck.engine.proofs.symbolic.path import Path, PendingPath
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import is_in
from lemmacheck.engine.proofs.text.models.numerals import DRAWN_INTS
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import make_string
from lemmacheck.engine.proofs.text.unicode_tables import Ranges
from lemmacheck.engine.proofs.unbounded import declarations
from lemmacheck.engine.proofs.unbounded.ints import stays_symbolic
from lemmacheck.engine.proofs.unbounded.models import reductions
from lemmacheck.engine.proofs.unbounded.sequences.any_length import SEQUENCES, as_any_length
from lemmacheck.engine.proofs.unbounded.sequences.iterables import is_unbounded
from lemmacheck.engine.proofs.unknowns import (
    NOT_A_BIT,
    SHARED_NAN,
    Member,
    Sequences,
    Sort,
    arguments_text,
    as_bit,
    to_stored,
)

if TYPE_CHECKING:
    from lemmacheck.engine.strategies.shapes import Floats


class _Declaration(NamedTuple):
    what: object  # a name that is asked for again must mean the same
    read: Callable[[Model], Any]  # its value in a model, as it is stored
    values: float  # how many it can have, or infinity if they cannot be enumerated


def _span(low: int | None, high: int | None) -> float:
    return math.inf if low is None or high is None else high - low + 1


def _plain_value(model: Model, value: Any) -> Any:
    if type(value) is tuple:
        return [_plain_value(model, it) for it in value]
    return value.value_in(model) if is_symbolic(value) else value


def _stored_text(codes: list[int]) -> str | list[int]:
    """JSON would join two surrogates into one character."""
    return codes if any(0xD800 <= code < 0xE000 for code in codes) else "".join(map(chr, codes))


class SymbolicUnknowns(InterpretedUnknowns):
    is_symbolic = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._smt = path.smt
        declarations.prepare(path)
        self.numbers: list[Any] = []  # what a small counterexample keeps near zero
        self._declared: dict[str, _Declaration] = {}
        self._most_bits: dict[str, int] = {}  # a name's bits may be asked for again, with another count
        self._calls: dict[str, list[tuple[Any, Any]]] = {}  # of each unknown function: arguments and results
        # For `all_sizes`:
        self.has_fixed_sizes = False
        self.sequences: dict[str, Any] = {}  # those of any length
        self.ints: dict[str, Any] = {}  # those that stand alone
        self.named: dict[str, Any] = {}  # both of these, and the other values, for a message
        self.premises: list[Term] = []

    def again(self) -> "SymbolicUnknowns":
        return SymbolicUnknowns(Path(self.path.proof, PendingPath(self.path.trace, self.path.witness)))

    def limit(self, *, paths: int, steps: float = math.inf) -> None:
        super().limit(paths=paths)
        self._smt.budget.steps = min(self._smt.budget.steps, steps)

    def values_in(self, model: Model) -> dict[str, Any]:
        return {name: it.read(model) for name, it in self._declared.items()}

    def count_inputs(self, most: int) -> float:
        """How many values the unknowns have together, or infinity if that is over `most`."""
        counts = [it.values for it in self._declared.values()]
        return math.inf if max(counts, default=1) > most or (total := math.prod(counts)) > most else total

    def is_rational(self, model: Model) -> bool:
        reals = (it.form for it in self.numbers if type(it) is Number and it.kind in (Fraction, float))
        return all(self._smt.is_rational(model, real) for real in reals if isinstance(real, Term))

    def assume(self, *conditions: Any) -> None:
        premise = self._smt.all([self.condition(it) for it in conditions])
        declarations.require_in_the_check("`unknown.assume`")
        self.premises.append(self._smt.term(premise))
        self.path.assume(premise)

    def all(self, conditions: Iterable[Any]) -> Any:
        if traversal := reductions.traversal_of(conditions, may_be_nested=True):
            return number(int, Bit(reductions.holds_of_all(traversal, self.condition)))
        return number(int, Bit(self._smt.all(self._conditions(conditions))))

    def any(self, conditions: Iterable[Any]) -> Any:
        if traversal := reductions.traversal_of(conditions, may_be_nested=True):
            return number(int, Bit(reductions.holds_of_any(traversal, self.condition)))
        return number(int, Bit(self._smt.any(self._conditions(conditions))))

    def same(self, these: Sequence[Any], those: Sequence[Any]) -> Any:
        if is_unbounded(these) or is_unbounded(those):
            if operations.call(len, these) != operations.call(len, those):
                raise ValueError("the two sequences differ in length")
            return convert_int(operations.call(list, these) == operations.call(list, those), int)
        return super().same(these, those)

    def _conditions(self, values: Iterable[Any]) -> list[Formula]:
        return [self.condition(it) for it in self._items(values)]

    def condition(self, value: Any) -> Formula:
        if type(value) is Number and type(value.form) is Bit and value.form.high == 0:
            return value.form.low
        if kind_of(value) is np.ndarray and value.size == 1:
            return self.condition(value.items[0] if type(value) is SymbolicArray else value.item())
        if kind_of(value) not in INT_TYPES and not isinstance(value, int):
            as_bit(value.sample() if is_symbolic(value) else value)
        value = convert_int(value, int)
        if (value < 0) | (value > 1):
            self.path.refuse(NOT_A_BIT, Unclear)
        return truth(value)

    def drawn_integer(self, name: str, low: int | None, high: int | None) -> Any:
        value = self.integer(name, low, high)
        if low is None or high is None:
            self.path.notes.setdefault(DRAWN_INTS, []).append((value, low or high or 0))
        return value

    def drawn_string(self, kind: type, name: str, ranges: Ranges, length: Any, most: int) -> Any:
        if not ranges:
            return super().drawn_string(kind, name, ranges, concretise(length, "a length"), 0)
        codes = self._codes(kind, name, most, ranges[0][0], ranges[-1][1])
        for code in codes:
            self.path.assume(is_in(code, ranges))
        slots = (Slot(truth(length > place), code) for place, code in enumerate(codes))
        return make_string(kind, Row(slots, is_packed=True))

    def drawn_float(self, name: str, shape: "Floats") -> Any:
        self._begin()
        self.path.cannot_undo()  # its bounds are assumed once, for the whole path
        value = floats.any_float(name, shape)
        self._declare(
            name, shape, lambda model: SHARED_NAN if value is math.nan else repr(_plain_value(model, value))
        )
        self.numbers.append(value)
        return value

    def _add_invariant(self, *parts: Any) -> None:
        self._begin()
        if not self.path.proof.small_size:
            declarations.declare_invariant(*parts)

    def _add_contract(self, *parts: Any) -> None:
        self._begin()
        if not self.path.proof.small_size:
            declarations.declare_contract(*parts)

    def _begin(self, *, is_bits: bool = False) -> None:
        """Call it before an unknown is made. Only bits may be used without the interpreter."""
        self.path.has_unknowns = True
        if self.path.is_circuit and not is_bits:
            self.path.proof.trusts_circuits = False
            self.path.end(Restart())

    def _declare(
        self, name: str, what: object, read: Callable[[Model], Any], values: float = math.inf
    ) -> None:
        if not isinstance(name, str):
            raise_misuse(f"the name of an unknown is a str, not {name!r:.60}")
        if name in self._declared and self._declared[name].what != what:
            raise_misuse(f"two different unknowns are named {name}")
        self._declared[name] = _Declaration(what, read, values)

    def _sequence(self, name: str, count: Any, what: Sequences, of_length: Callable[[int], Any]) -> Any:
        path, small = self.path, self.path.proof.small_size
        if count is not None and not stays_symbolic(count):
            self.has_fixed_sizes = True
            return of_length(concretise(count, "a count"))
        self._begin()
        path.cannot_undo()  # its bounds are assumed once, for the whole path
        if small:
            return of_length(declarations.small_length(name, small))
        self._declare(name, what, lambda _: None)
        known, values = len(path.conditions), declarations.unknown_sequence(name, what, count)
        self.premises += path.conditions[known:]
        self.sequences[name] = self.named[name] = as_any_length(values)
        return values

    def _reals(self, name: str, count: int) -> list[Any]:
        self._begin()
        terms = [self._smt.variable(f"{name}, real {at}", self._sort(Fraction)) for at in range(count)]
        values = [Number(Fraction, term) for term in terms]
        self._declare(name, ("reals", count), lambda model: [to_stored(it.value_in(model)) for it in values])
        self.numbers += values
        return note_new(values[:])

    def _bits(self, name: str, count: int) -> list[Any]:
        self._begin(is_bits=True)
        sort = self._smt.sort("bool")
        longest = self._most_bits[name] = max(count, self._most_bits.get(name, 0))
        terms = [self._smt.variable(f"{name}[{place}]", sort) for place in range(longest)]
        self._declare(name, "bits", lambda model: self._digits(model, terms), 1 << longest)
        bits = [Number(int, Bit(term)) for term in terms[:count]]
        self.numbers += bits
        return note_new(bits)

    def _digits(self, model: Model, bits: Iterable[Formula]) -> str:
        return "".join("1" if self._smt.is_true(model, bit) else "0" for bit in bits)

    def _array(self, bits: list[Any]) -> Any:
        self._begin()
        self.has_fixed_sizes = True
        return SymbolicArray(np.uint8, [convert_int(bit, np.uint8) for bit in bits])

    def _integers(self, name: str, count: int | None, low: int | None, high: int | None) -> list[Any]:
        if count is not None:
            values = self._bounded_ints(name, count, low, high, list)
            self.numbers += values
            return note_new(values[:])
        self._begin()
        self.path.cannot_undo()  # its bounds are assumed once, for the whole path
        form = integers.variable(f"{name}, an int", low, high)
        self._declare(name, (None, low, high), lambda model: integers.value_in(model, form), _span(low, high))
        self.ints[name] = self.named[name] = value = number(int, form)
        self.numbers.append(value)
        if (small := self.path.proof.small_size) and (most := small.largest_int) is not None:
            self.path.assume(integers.between(form, min(high or 0, 0) - most, max(low or 0, 0) + most))
        return [value]

    def _bounded_ints(
        self, name: str, count: int, low: int | None, high: int | None, store: Callable[[list[int]], Any]
    ) -> list[Any]:
        self._begin()
        self.path.cannot_undo()  # its bounds are assumed once, for the whole path
        forms = [integers.variable(f"{name}, int {place}", low, high) for place in range(count)]

        def read(model: Model) -> Any:
            return store([integers.value_in(model, form) for form in forms])

        self._declare(name, (count, low, high), read, _span(low, high) ** count)
        return [number(int, form) for form in forms]

    def _string(self, kind: type, name: str, length: int, low: int, high: int) -> Any:
        return make_string(kind, Row.of(self._codes(kind, name, length, low, high)))

    def _codes(self, kind: type, name: str, length: int, low: int, high: int) -> list[Any]:
        if kind is not str:
            return self._integers(name, length, low, high)
        codes = self._bounded_ints(name, length, low, high, _stored_text)
        self.numbers += [code - ord("0") for code in codes]  # the simplest character is "0", as in Hypothesis
        return codes

    def _value(self, name: str, sort: Sort) -> Any:
        self._begin()
        value = self._of_sort(sort, self._smt.variable(f"{name}, a value", self._sort(sort)))
        self._declare(
            name, sort, lambda model: to_stored(_plain_value(model, value)), 2 if sort is bool else math.inf
        )
        self.named[name] = value
        if not isinstance(sort, str):
            self.numbers.append(value)
        return value

    def _sort(self, sort: Sort) -> Term:
        if isinstance(sort, str):
            return self._smt.sort("uninterpreted", self._smt.symbol(sort))
        if sort is float and self.path.proof.floats == "ieee":
            return floats.sort_of_floats()
        return self._smt.sort({int: "int", bool: "bool"}.get(sort, "real"))

    def _of_sort(self, sort: Sort, term: Term) -> Any:
        if sort is float:
            return floats.finite_float(term)
        if sort is int:
            return Number(int, IntForm(term, None))
        return Number(Member if isinstance(sort, str) else sort, Bit(term) if sort is bool else term)

    def _call_function(self, name: str, outputs: int, inputs: Sequence[Any]) -> list[Any]:
        self._begin(is_bits=True)
        smt, calls = self._smt, self._calls.setdefault(name, [])
        self.has_fixed_sizes = True
        given = [smt.term(bit) for bit in self._conditions(inputs)]
        value, one = smt.apply(name, given, smt.sort("bv", max(outputs, 1))), smt.number(1, smt.sort("bv", 1))
        bits = [smt.make("eq", smt.make("extract", place, place, value), one) for place in range(outputs)]
        calls.append((given, bits))
        self._declare(
            name, outputs, lambda model: {self._digits(model, x): self._digits(model, y) for x, y in calls}
        )
        return [Number(int, Bit(bit)) for bit in bits]

    def _call_mapping(self, name: str, sort: Sort, arguments: Sequence[Any]) -> Any:
        self._begin()
        if any(kind_of(it) in SEQUENCES for it in arguments):
            if not self.path.proof.small_size:
                self._declare(name, (sort,), lambda _: None)
                return self._of_sort(sort, declarations.mapping_at(name, self._sort(sort), arguments))
            arguments = [tuple(it) if kind_of(it) is list else it for it in arguments]
        parts = [declarations.items_in(it) if kind_of(it) in SEQUENCES else [it] for it in arguments]
        terms, calls = [self._argument(it) for part in parts for it in part], self._calls.setdefault(name, [])
        lengths = [len(it) for it, given in zip(parts, arguments, strict=True) if kind_of(given) in SEQUENCES]
        value = self._of_sort(sort, self._smt.apply(f"{name}{lengths or ''}", terms, self._sort(sort)))
        calls.append((arguments, value))

        def read(model: Model) -> dict[str, Any]:
            return {
                arguments_text(_plain_value(model, it) for it in given): to_stored(
                    _plain_value(model, result)
                )
                for given, result in calls
            }

        self._declare(name, (sort,) if lengths else (sort, *map(self._smt.sort_of, terms)), read)
        return value

    def _argument(self, value: Any) -> Term:
        if (kind := kind_of(value)) is Member and is_symbolic(value):
            return value.form  # type: ignore[no-any-return]
        if kind is Fraction:
            return real_term(value)
        if kind not in (int, bool):
            raise_misuse(
                f"an unknown mapping takes ints, Fractions and members of sorts, not a {kind.__name__}"
            )
        return integers.as_integer(int_form(value))
