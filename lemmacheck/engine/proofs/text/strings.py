"""Symbolic `str`, `bytes` and `bytearray`: their operators and merging. `rows` says how one is held."""

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, boolean, convert_int, merge_numbers, truth
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, merges, models, try_models
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic, concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    Code,
    all_of,
    any_of,
    as_number,
    chosen_code,
    code_under,
    decide,
    if_else,
    narrowed,
    not_,
)
from lemmacheck.engine.proofs.text.rows import MOST_SLOTS, Row, Slot, dense

STRINGS = (str, bytes, bytearray)
_MOST_GUARDED_COPIES = 64


class Text(Symbolic):
    """A `str` or a `bytes`. Its methods are models of those of its type."""

    __hash__ = Symbolic.__hash__

    def __init__(self, kind: type, row: Row) -> None:
        self.kind, self._row = kind, row

    @property
    def row(self) -> Row:
        return self._row

    def concretise(self, operation: str) -> Any:
        return _plain(self.kind, [concretise(as_number(code), operation) for code in row_of(self).codes()])

    def value_in(self, model: Model) -> Any:
        is_true = current.path.smt.is_true
        return _plain(self.kind, [code_under(it, model) for guard, it in self.row if is_true(model, guard)])

    def truth(self) -> Formula:
        return row_of(self).is_longer_than(0)

    def length(self) -> Any:
        return row_of(self).length

    def contains(self, item: Any) -> Any:
        found = try_models(self.kind.__contains__, self, item)
        return super().contains(item) if found is NO_MODEL else found

    def __iter__(self) -> Iterator[Any]:
        return iter([self._item(code) for code in row_of(self).codes()])

    def guarded_items(self) -> list[tuple[Formula, Any]] | None:
        row = row_of(self)
        if self.is_mutable or all(guard is True for guard, _ in row):
            return None
        return [(guard, self._item(code)) for guard, code in row]

    def __reversed__(self) -> Iterator[Any]:
        return iter(list(self)[::-1])

    def _item(self, code: Code) -> Any:
        return string(str, dense([code])) if self.kind is str else narrowed(as_number(code), 0, 255)

    def __getitem__(self, index: Any) -> Any:
        row = row_of(self)
        if type(index) is slice and all(
            it is None or is_int(it) for it in (index.start, index.stop, index.step)
        ):
            return string(self.kind, _sliced(row, index))
        if not is_int(index):
            return super().__getitem__(index)
        if is_symbolic(index := convert_int(index, int)):
            place = merge_numbers(truth(index < 0), index + row.length, index)
            hits = [all_of(it.guard, truth(at == place)) for it, at in zip(row, row.offsets, strict=False)]
            guard, code = any_of(*hits), row.first(hits)
        else:
            guard, code = row.at(index) if index >= 0 else row.reverse.at(~index)
        return self._item(code) if decide(guard) else self.sample()[0]

    def __add__(self, other: Any) -> Any:
        if _is_another_symbolic_string(other):
            return NotImplemented
        return (
            joined(self.kind, [self, other]) if are_alike(self, other) else self._unlike(operator.add, other)
        )

    def __radd__(self, other: Any) -> Any:
        if are_alike(self, other):
            return joined(kind_of(other), [other, self])
        return super().__radd__(other)  # type: ignore[misc]

    def __mul__(self, times: Any) -> Any:
        if not is_int(times):
            return self._unlike(operator.mul, times)
        if not is_symbolic(times := as_size(times)):
            return joined(self.kind, [self] * min(times, MOST_SLOTS + 1))
        row, most = row_of(self), 0
        while not current.path.implies(truth(times <= most)):
            if (most := max(2 * most, 1)) > _MOST_GUARDED_COPIES:
                return self * concretise(times, "`*` on a string")
        copies = (row.where([truth(times > done)] * len(row.slots)) for done in range(most))
        return string(self.kind, Row(slot for copy in copies for slot in copy))

    __rmul__ = __mul__

    def _unlike(self, operation: Callable[[Any, Any], Any], other: Any) -> Any:
        """Python's own error for a built-in type. A compiled class may want the plain string."""
        if kind_of(other) in (*STRINGS, int, bool, float, list, tuple, dict, set, type(None)):
            return operation(self.sample(), other.sample() if is_symbolic(other) else other)
        if classes.built_in_base(kind_of(other)) is object:
            return NotImplemented
        return operation(self.concretise(operation.__name__), concretise(other, operation.__name__))

    def __eq__(self, other: Any) -> Any:
        return self._equality(operator.eq, other)

    def __ne__(self, other: Any) -> Any:
        return self._equality(operator.ne, other)

    def _equality(self, operation: Any, other: Any) -> Any:
        if _is_another_symbolic_string(other):
            return NotImplemented
        if _compares_as_a_string(self, other):
            is_equal = row_of(self).equals(row_of(other))
            return boolean(is_equal if operation is operator.eq else not_(is_equal))
        may_differ = hasattr(kind_of(other), "__array__") or issubclass(
            kind_of(other), (*STRINGS, memoryview)
        )
        return self._unlike(operation, other) if may_differ else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self._ordered(operator.lt, other, is_reversed=False, is_strict=True)

    def __gt__(self, other: Any) -> Any:
        return self._ordered(operator.gt, other, is_reversed=True, is_strict=True)

    def __le__(self, other: Any) -> Any:
        return self._ordered(operator.le, other, is_reversed=True, is_strict=False)

    def __ge__(self, other: Any) -> Any:
        return self._ordered(operator.ge, other, is_reversed=False, is_strict=False)

    def _ordered(self, operation: Any, other: Any, *, is_reversed: bool, is_strict: bool) -> Any:
        if _is_another_symbolic_string(other):
            return NotImplemented
        if not _compares_as_a_string(self, other):
            return self._unlike(operation, other)
        first, second = (other, self) if is_reversed else (self, other)
        precedes = row_of(first).precedes(row_of(second))
        return boolean(precedes if is_strict else not_(precedes))


class Deferred(Text):
    """Text that is worked out only if the code looks at it. Most messages of errors are never read."""

    def __init__(self, kind: type, make: Callable[[], Any], plain: Callable[[Model], Any]) -> None:
        self.kind, self._make, self._plain = kind, make, plain

    @property
    def row(self) -> Row:
        return row_of(self._make())  # it may fork, so it cannot be kept for another path

    def value_in(self, model: Model) -> Any:
        return self._plain(model)


def unread(function: str) -> Deferred:
    """The message of an error that a model raises, where only Python knows the words."""

    def refuse(*_: Any) -> Any:
        current.path.refuse(f"the message of {function} is not modelled for an unknown")

    return Deferred(str, refuse, lambda _: "")


class ByteArray(Text):
    is_mutable = True
    __hash__ = None  # type: ignore[assignment]

    def concretise(self, operation: str) -> Any:
        self.refuse(operation)  # a change to the copy would be lost

    def become(self, row: Row) -> None:
        self._row = row

    def state(self) -> ObjectState:
        return ObjectState(None, (Text(bytes, self._row),))

    def restore(self, state: ObjectState) -> None:
        self._row = row_of(state.items[0])

    def __iter__(self) -> Iterator[Any]:
        index = 0
        while decide(row_of(self).is_longer_than(index)):  # it may change on the way
            yield self[index]
            index += 1


def is_int(value: Any) -> bool:
    return kind_of(value) in INT_TYPES and kind_of(value) is not np.bool_


def as_size(value: Any) -> Any:
    """A count or a width, which C must be able to hold."""
    if ((value := convert_int(value, int)) > sys.maxsize) | (value < ~sys.maxsize):
        raise OverflowError(unread("a method of strings"))
    return value


def are_alike(this: Any, that: Any) -> bool:
    """Whether both are `str`, or both are `bytes` or `bytearray`."""
    return kind_of(that) in STRINGS and (kind_of(this) is str) == (kind_of(that) is str)


def _is_another_symbolic_string(value: Any) -> bool:
    return is_symbolic(value) and value.kind in STRINGS and not isinstance(value, Text)


def _compares_as_a_string(text: Text, other: Any) -> bool:
    """True also for a subclass that has no comparisons of its own, such as a `StrEnum`."""
    kind = kind_of(other)
    names = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
    return are_alike(text, other) or (
        issubclass(kind, text.kind) and all(getattr(kind, it) is getattr(text.kind, it) for it in names)
    )


def row_of(value: Any) -> Row:
    """The slots of a symbolic or a plain string, less the guards that this path has decided."""
    if not is_symbolic(value):
        return dense(map(ord, str.__iter__(value)) if isinstance(value, str) else memoryview(value))
    if not isinstance(value, Text):  # such as a string of any length
        return row_of(value.concretise("this operation"))
    row = value.row
    known = current.path.known
    if any(guard is not True and guard in known for guard, _ in row):
        return Row((Slot(known.get(guard, guard), code) for guard, code in row), is_packed=row.is_packed)
    return row


def string(kind: type, row: Row) -> Any:
    """A value of the type with these slots. It is plain if they are."""
    if kind is bytearray:
        return heap.note_new(ByteArray(kind, row))
    if all(guard is True and type(code) is int for guard, code in row):
        return _plain(kind, [code for _, code in row])
    return Text(kind, row)


def _plain(kind: type, codes: list[Any]) -> Any:
    return "".join(map(chr, codes)) if kind is str else kind(codes)


def plain_under(value: Any, model: Model) -> Any:
    return value.value_in(model) if is_symbolic(value) else value


def joined(kind: type, parts: Sequence[Any]) -> Any:
    def make() -> Any:
        rows = [row for row in map(row_of, parts) if row.slots]
        is_packed = all(it.is_packed for it in rows) and all(it.slots[-1].guard is True for it in rows[:-1])
        return string(kind, Row((slot for row in rows for slot in row), is_packed=is_packed))

    if kind is str and any(type(it) is Deferred or _is_another_symbolic_string(it) for it in parts):
        return Deferred(kind, make, lambda model: "".join(plain_under(it, model) for it in parts))
    return make()


def _sliced(row: Row, cut: slice) -> Row:
    start, stop, step = (
        None if it is None else convert_int(it, int) for it in (cut.start, cut.stop, cut.step)
    )
    if (step := concretise(step, "the step of a slice")) in (None, 1):
        return row.between(start, stop)
    if step == -1 and start is None and stop is None:
        return row.reverse
    codes = row.codes()
    start, stop = (it if it is None else clamped(it, -len(codes) - 1, len(codes)) for it in (start, stop))
    return dense(codes[start:stop:step])


def clamped(value: Any, low: Any, high: Any) -> Any:
    value = merge_numbers(truth(value > high), high, merge_numbers(truth(value < low), low, value))
    return narrowed(value, low, high) if type(low) is int and type(high) is int else value


@models(str.__getitem__, bytes.__getitem__, arguments=2)
def _item_of_plain(text: Any, index: Any) -> Any:
    ends = (index.start, index.stop) if type(index) is slice else (index,) * (type(text) is str)
    if type(text) not in (str, bytes) or len(text) > MOST_SLOTS or not any(map(is_symbolic, ends)):
        return NO_MODEL
    return Text(type(text), row_of(text))[index]


@models(operator.mul, str.__mul__, bytes.__mul__, arguments=2)
def _plain_repeated(this: Any, that: Any) -> Any:
    text, times = (that, this) if is_symbolic(this) else (this, that)
    if type(text) not in (str, bytes) or not is_symbolic(times) or not is_int(times):
        return NO_MODEL
    return Text(type(text), row_of(text)) * times


@merges(str, bytes)
def either_string(condition: Term, then: Any, otherwise: Any) -> Any:
    """What the two share at either end stands once."""
    if _is_another_symbolic_string(then) or _is_another_symbolic_string(otherwise):
        return NO_MODEL
    if type(then) is Deferred or type(otherwise) is Deferred:

        def plain(model: Model) -> Any:
            return plain_under(then if current.path.smt.is_true(model, condition) else otherwise, model)

        return Deferred(kind_of(then), lambda: then if decide(condition) else otherwise, plain)
    rows = [it.row if is_symbolic(it) else row_of(it) for it in (then, otherwise)]
    if rows[0].is_packed and rows[1].is_packed:
        places = range(max(len(row.slots) for row in rows))
        slots = [_either_slot(condition, rows[0].at(place), rows[1].at(place)) for place in places]
        return string(kind_of(then), Row(slots, is_packed=True))
    these, those = (list(row) for row in rows)
    head, tail = [], []
    while these and those and these[0].guard is those[0].guard:
        head.append(_either_slot(condition, these.pop(0), those.pop(0)))
    while these and those and these[-1].guard is those[-1].guard:
        tail.append(_either_slot(condition, these.pop(), those.pop()))
    middle = [
        _either_slot(condition, *(it[place] if place < len(it) else Slot(False, 0) for it in (these, those)))
        for place in range(max(len(these), len(those)))
    ]
    return string(kind_of(then), Row([*head, *middle, *reversed(tail)]))


def _either_slot(condition: Formula, this: Slot, that: Slot) -> Slot:
    code = chosen_code(
        if_else(this.guard is not False, that.guard is False or condition, False), this.code, that.code
    )
    return Slot(if_else(condition, this.guard, that.guard), code)
