"""Indexing and comparing lists, tuples and deques that may hold symbolic values."""

import operator
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all, expose
from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, boolean, truth
from lemmacheck.engine.proofs.numeric.lookups import LONGEST_TABLE, is_symbolic_index, item_at, place_in
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import ATOMS, is_symbolic, kind_of

TOTALLY_ORDERED = {*INT_TYPES, Fraction}


def _methods(*names: str) -> list[Any]:
    return [getattr(kind, name) for kind in (list, tuple, deque) for name in names]


def _items(method: Any, sequence: Any) -> list[Any]:
    """As the method's own class reads them, whatever a subclass overrides."""
    return list(method.__objclass__.__iter__(sequence))


@models_each(*_methods("__getitem__"), bytes.__getitem__, arguments=2)
def _get_item(method: Any, sequence: Any, index: Any) -> Any:
    kind = method.__objclass__
    if is_symbolic(sequence):
        return NO_MODEL
    if is_symbolic_index(index):
        return item_at(sequence if type(sequence) is kind else _items(method, sequence), index)
    if type(index) is not slice:
        return NO_MODEL
    part = method(sequence, expose(_clamp(index, kind.__len__(sequence))))
    return heap.note_new(part) if kind is list else part


def _clamp(cut: slice, length: int) -> slice:
    """The same slice, with plain ends. However large they were, they have few values to try."""

    def clamp(end: Any) -> Any:
        if not is_symbolic_index(end):
            return end
        end = operations.call(operator.index, end)
        if end > length:
            return length + 1
        return -length - 1 if end < -length else end.concretise("a slice")

    return slice(clamp(cut.start), clamp(cut.stop), cut.step)


@models(list.__setitem__, arguments=3)
def _set_item(items: Any, index: Any, value: Any) -> Any:
    length = list.__len__(items)
    if type(index) is slice:
        index, value = _clamp(index, length), list(operations.iterate(value))
    elif is_symbolic_index(index) and length <= LONGEST_TABLE:
        if (place := place_in(length, index)) is None:
            raise IndexError("list assignment index out of range")
        merged = [merge_values(truth(place == at), value, old) for at, old in enumerate(list.__iter__(items))]
        index, value = (place, value) if any(it is NO_MODEL for it in merged) else (slice(None), merged)
    index = concretise_all(index, "use as an index")
    heap.before_write(items)
    return list.__setitem__(items, index, value)


@models(list.append, arguments=2)
def _append(items: Any, value: Any) -> Any:
    """A fast path: the call would give the same without this model."""
    if type(items) is not list:
        return NO_MODEL
    heap.before_write(items)
    return items.append(value)


def is_inert(value: Any) -> bool:
    """Whether `==` or `bool` on it can neither raise nor change anything, so it may be asked out of turn."""
    kind = type(value)
    if kind is tuple or kind is list:
        return all(it is not value and is_inert(it) for it in value)
    return kind in ATOMS or kind is Fraction or (is_symbolic(value) and value.kind.__hash__ is not None)


def all_equal(pairs: Iterable[tuple[Any, Any]]) -> Formula:
    """As a container compares its items: in turn, until two differ."""
    return _compare_while(True, pairs)


def _compare_while(are_equal: bool, pairs: Iterable[tuple[Any, Any]]) -> Formula:
    """Whether each pair is equal, or each differs. It forks only before a comparison that is not inert."""
    path, so_far = current.path, list[Formula]()
    for this, that in pairs:
        if not (is_inert(this) and is_inert(that)) and not path.decide(path.smt.all(so_far)):
            return False
        is_equal = operations.is_same_or_equal(this, that)
        so_far.append(is_equal if are_equal else path.smt.not_(is_equal))
        if so_far[-1] is False:
            return False
    return path.smt.all(so_far)


def _are_atoms(items: Iterable[Any]) -> bool:
    return ATOMS.issuperset(map(type, items))


@models_each(*_methods("__eq__", "__ne__"), arguments=2)
def _equality(method: Any, this: Any, that: Any) -> Any:
    if not all(issubclass(type(it), method.__objclass__) for it in (this, that)):
        return NO_MODEL
    these, those = _items(method, this), _items(method, that)
    if _are_atoms(these) and _are_atoms(those):
        return method(this, that)
    is_equal: Formula = False
    if len(these) == len(those):
        is_equal = all_equal(zip(these, those, strict=True))
    elif method.__objclass__ is tuple and not is_inert([these, those]):
        all_equal(zip(these, those, strict=False))  # tuples compare their items first, which may raise
    return boolean(is_equal if method.__name__ == "__eq__" else current.path.smt.not_(is_equal))


@models_each(*_methods("__lt__", "__le__", "__gt__", "__ge__"), arguments=2)
def _ordering(method: Any, this: Any, that: Any) -> Any:
    if not all(issubclass(type(it), method.__objclass__) for it in (this, that)):
        return NO_MODEL
    these, those, smt = _items(method, this), _items(method, that), current.path.smt
    if not set(map(kind_of, these + those)) <= {int, bool, Fraction}:  # numpy's ints give numpy's bools
        return NO_MODEL
    compare = getattr(operator, method.__name__)
    result = compare(len(these), len(those))
    for a, b in reversed(list(zip(these, those, strict=False))):
        is_equal, is_in_order = truth(a == b), truth(compare(a, b))
        result = smt.any([smt.all([is_equal, result]), smt.all([smt.not_(is_equal), is_in_order])])
    return boolean(result)


@models_each(*_methods("__contains__"), arguments=2)
def _contains(method: Any, sequence: Any, value: Any) -> Any:
    items = method.__objclass__.__iter__
    if type(value) in ATOMS and _are_atoms(items(sequence)):
        return method(sequence, value)
    return boolean(current.path.smt.not_(_compare_while(False, ((it, value) for it in items(sequence)))))


@models_each(*_methods("count"), arguments=2)
def _count(method: Any, sequence: Any, value: Any) -> Any:
    matches = [operations.is_same_or_equal(item, value) for item in _items(method, sequence)]
    return sum(map(boolean, matches))
