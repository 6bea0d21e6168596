"""Symbolic `str`, `bytes` and `bytearray`, with their operators and merging. `models/` has the methods."""

import itertools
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
from lemmacheck.engine.proofs.symbolic.values import (
    COMPARISONS,
    ObjectState,
    Symbolic,
    concretise,
    define_operators,
    is_symbolic,
    kind_of,
)
from lemmacheck.engine.proofs.text.codes import Code, as_number, clamp, code_in, with_bounds
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, decide, not_
from lemmacheck.engine.proofs.text.rows import MOST_SLOTS, Row, Slot, choose_row

STRINGS = (str, bytes, bytearray)
_MOST_GUARDED_COPIES = 64


class SymbolicString(Symbolic):
    """A `str` or a `bytes`."""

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
        return _plain(self.kind, [code_in(model, code) for guard, code in self.row if is_true(model, guard)])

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
        return make_string(str, Row.of([code])) if self.kind is str else with_bounds(code, 0, 255)

    def __getitem__(self, index: Any) -> Any:
        row = row_of(self)
        if type(index) is slice and all(
            it is None or is_int(it) for it in (index.start, index.stop, index.step)
        ):
            return make_string(self.kind, _slice(row, index))
        if not is_int(index):
            return super().__getitem__(index)
        if is_symbolic(index := convert_int(index, int)):
            place = merge_numbers(truth(index < 0), index + row.length, index)
            hits = [all_of(it.guard, truth(at == place)) for it, at in zip(row, row.offsets, strict=True)]
            guard, code = any_of(*hits), row.first(hits)
        else:
            guard, code = row.at(index) if index >= 0 else row.reverse.at(~index)
        return self._item(code) if decide(guard) else self.sample()[0]  # which raises

    def __add__(self, other: Any) -> Any:
        if _is_of_any_length(other):
            return NotImplemented
        if are_alike(self, other):
            return concatenate(self.kind, [self, other])
        return self.with_another_type(operator.add, other)

    def __radd__(self, other: Any) -> Any:
        if are_alike(self, other):
            return concatenate(kind_of(other), [other, self])
        return super().__radd__(other)  # type: ignore[misc]

    def __mul__(self, times: Any) -> Any:
        if not is_int(times):
            return self.with_another_type(operator.mul, times)
        if not is_symbolic(times := as_size(times)):
            return concatenate(self.kind, [self] * min(times, MOST_SLOTS + 1))
        row, most = row_of(self), 0
        while not current.path.implies(truth(times <= most)):
            if (most := max(2 * most, 1)) > _MOST_GUARDED_COPIES:
                return self * concretise(times, "`*` on a string")
        copies = (row.where([truth(times > done)] * len(row.slots)) for done in range(most))
        return make_string(self.kind, Row(slot for copy in copies for slot in copy))

    __rmul__ = __mul__

    def with_another_type(self, operation: Callable[[Any, Any], Any], other: Any) -> Any:
        """Python's own error for a built-in type. A compiled class may want the plain string."""
        if kind_of(other) in (*STRINGS, int, bool, float, list, tuple, dict, set, type(None)):
            return operation(self.sample(), other.sample() if is_symbolic(other) else other)
        if classes.built_in_base(kind_of(other)) is object:
            return NotImplemented
        return operation(self.concretise(operation.__name__), concretise(other, operation.__name__))


def _compare(name: str, text: SymbolicString, other: Any) -> Any:
    if _is_of_any_length(other):
        return NotImplemented
    if _compares_as_a_string(text, other):
        this, that = (row_of(other), row_of(text)) if name in ("gt", "le") else (row_of(text), row_of(other))
        holds = this.equals(that) if name in ("eq", "ne") else this.precedes(that)
        return boolean(holds if name in ("eq", "lt", "gt") else not_(holds))
    may_be_equal = hasattr(kind_of(other), "__array__") or issubclass(kind_of(other), (*STRINGS, memoryview))
    if name in ("eq", "ne") and not may_be_equal:
        return NotImplemented
    return text.with_another_type(getattr(operator, name), other)


def _compares_as_a_string(text: SymbolicString, other: Any) -> bool:
    """True also for a subclass that has no comparisons of its own, such as a `StrEnum`."""
    kind, names = kind_of(other), [f"__{it}__" for it in COMPARISONS]
    return are_alike(text, other) or (
        issubclass(kind, text.kind) and all(getattr(kind, it) is getattr(text.kind, it) for it in names)
    )


define_operators(SymbolicString, COMPARISONS, _compare)


class LazyString(SymbolicString):
    """A `str` that is worked out only if the code looks at it. Most messages of errors are never read."""

    def __init__(self, kind: type, make: Callable[[], Any], plain: Callable[[Model], Any]) -> None:
        self.kind, self._make, self._plain = kind, make, plain

    @property
    def row(self) -> Row:
        return row_of(self._make())  # it may fork, so it cannot be kept for another path

    def value_in(self, model: Model) -> Any:
        return self._plain(model)


def unmodelled_message(function: str) -> LazyString:
    """The message of an error that a model raises, where only Python knows the words."""
    complaint = f"the message of {function} is not modelled for an unknown"
    return LazyString(str, lambda: current.path.refuse(complaint), lambda _: "")


class SymbolicBytearray(SymbolicString):
    is_mutable = True
    __hash__ = None  # type: ignore[assignment]

    def concretise(self, operation: str) -> Any:
        self.refuse(operation)  # a change to the copy would be lost

    def become(self, row: Row) -> None:
        heap.before_write(self)
        self._row = row

    def state(self) -> ObjectState:
        return ObjectState(None, (SymbolicString(bytes, self._row),))

    def restore(self, state: ObjectState) -> None:
        self._row = row_of(state.items[0])

    def __iter__(self) -> Iterator[Any]:
        return self._read_at(itertools.count())

    def __reversed__(self) -> Iterator[Any]:
        return self._read_at(reversed(range(len(self))))

    def _read_at(self, indices: Iterator[int]) -> Iterator[Any]:
        """Each byte is read only when its turn comes, since the contents may change on the way."""
        for index in indices:
            if not decide(row_of(self).is_longer_than(index)):
                return
            yield self[index]


def make_string(kind: type, row: Row) -> Any:
    """A value of the type with these slots. It is plain if they are."""
    if kind is bytearray:
        return heap.note_new(SymbolicBytearray(kind, row))
    if all(guard is True and type(code) is int for guard, code in row):
        return _plain(kind, [code for _, code in row])
    return SymbolicString(kind, row)


def row_of(value: Any) -> Row:
    """The slots of a symbolic or a plain string, less the guards that this path has decided."""
    if not is_symbolic(value):
        return Row.of(map(ord, str.__iter__(value)) if isinstance(value, str) else memoryview(value))
    if not isinstance(value, SymbolicString):
        value.refuse("this operation")
    row: Row = value.row
    known = current.path.known
    if any(guard is not True and guard in known for guard, _ in row):
        return Row((Slot(known.get(guard, guard), code) for guard, code in row), is_packed=row.is_packed)
    return row


def _plain(kind: type, codes: list[Any]) -> Any:
    return "".join(map(chr, codes)) if kind is str else kind(codes)


def _value_in(model: Model, value: Any) -> Any:
    return value.value_in(model) if is_symbolic(value) else value


def is_int(value: Any) -> bool:
    return kind_of(value) in INT_TYPES and kind_of(value) is not np.bool_


def as_size(value: Any) -> Any:
    """A count or a width, which C must be able to hold."""
    if ((value := convert_int(value, int)) > sys.maxsize) | (value < ~sys.maxsize):
        raise OverflowError(unmodelled_message("a method of strings"))
    return value


def as_byte(value: Any, complaint: str = "byte must be in range(0, 256)") -> Any:
    if ((value := convert_int(value, int)) < 0) | (value > 255):
        raise ValueError(complaint)
    return with_bounds(value, 0, 255)


def are_alike(this: Any, that: Any) -> bool:
    """Whether both are `str`, or both are `bytes` or `bytearray`. Only the first may be of a subclass."""
    return kind_of(that) in STRINGS and issubclass(kind_of(this), str) == (kind_of(that) is str)


def _is_of_any_length(value: Any) -> bool:
    return is_symbolic(value) and value.kind in STRINGS and not isinstance(value, SymbolicString)


def concatenate(kind: type, parts: Sequence[Any]) -> Any:
    def make() -> Any:
        rows = [row for row in map(row_of, parts) if row.slots]
        is_packed = all(it.is_packed for it in rows) and all(it.slots[-1].guard is True for it in rows[:-1])
        return make_string(kind, Row((slot for row in rows for slot in row), is_packed=is_packed))

    if kind is str and any(type(it) is LazyString or _is_of_any_length(it) for it in parts):
        return LazyString(kind, make, lambda model: "".join(_value_in(model, it) for it in parts))
    return make()


def _slice(row: Row, cut: slice) -> Row:
    start, stop, step = (
        None if it is None else convert_int(it, int) for it in (cut.start, cut.stop, cut.step)
    )
    if (step := concretise(step, "the step of a slice")) in (None, 1):
        return row.between(start, stop)
    if step == -1 and start is None and stop is None:
        return row.reverse
    codes = row.codes()
    start, stop = (it if it is None else clamp(it, -len(codes) - 1, len(codes)) for it in (start, stop))
    return Row.of(codes[start:stop:step])


@models(str.__getitem__, bytes.__getitem__, arguments=2)
def _index_plain(text: Any, index: Any) -> Any:
    """One item of plain bytes is an int, so it is looked up as in a list."""
    if type(text) not in (str, bytes) or len(text) > MOST_SLOTS:
        return NO_MODEL
    if type(index) is slice:
        is_covered = is_symbolic(index.start) or is_symbolic(index.stop)
    else:
        is_covered = is_symbolic(index) and type(text) is str
    return SymbolicString(type(text), row_of(text))[index] if is_covered else NO_MODEL


@models(operator.mul, str.__mul__, bytes.__mul__, arguments=2)
def _repeat_plain(this: Any, that: Any) -> Any:
    text, times = (that, this) if is_symbolic(this) else (this, that)
    if type(text) not in (str, bytes) or not is_symbolic(times) or not is_int(times):
        return NO_MODEL
    return SymbolicString(type(text), row_of(text)) * times


@merges(str, bytes)
def _merge_strings(condition: Term, then: Any, otherwise: Any) -> Any:
    if _is_of_any_length(then) or _is_of_any_length(otherwise):
        return NO_MODEL
    if type(then) is LazyString or type(otherwise) is LazyString:

        def plain(model: Model) -> Any:
            return _value_in(model, then if current.path.smt.is_true(model, condition) else otherwise)

        return LazyString(kind_of(then), lambda: then if decide(condition) else otherwise, plain)
    rows = (it.row if is_symbolic(it) else row_of(it) for it in (then, otherwise))
    return make_string(kind_of(then), choose_row(condition, *rows))
