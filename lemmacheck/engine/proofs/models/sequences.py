"""Lists and tuples of symbolic values, and the built-in functions that go through an iterable."""

import itertools
import operator
import sys
from collections import deque
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.interpreter import comprehensions, native, operations, tables
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.interpreter.rounds import Rows
from lemmacheck.engine.proofs.models.rounded import sum_of_floats
from lemmacheck.engine.proofs.numeric.arithmetic import (
    INT_TYPES,
    boolean,
    is_symbolic_number,
    merge_numbers,
    truth,
)
from lemmacheck.engine.proofs.numeric.lookups import LONGEST_TABLE, item_at, place_in
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import ATOMS, is_symbolic, kind_of

_TOTALLY_ORDERED = {*INT_TYPES, Fraction}
_LONGEST_SORTING_NETWORK = 8


def _is_unknown_index(index: Any) -> bool:
    return is_symbolic_number(index) and index.kind in INT_TYPES and hasattr(index.kind, "__index__")


def _within(cut: Any, length: int) -> Any:
    """A slice whose ends, however large they were, have few values to try."""
    if type(cut) is not slice:
        return cut

    def clamped(end: Any) -> Any:
        if not _is_unknown_index(end):
            return end
        end = operations.call(operator.index, end)
        return length + 1 if end > length else -length - 1 if end < -length else end.concretise("a slice")

    return slice(clamped(cut.start), clamped(cut.stop), cut.step)


def _indexing(kind: Any) -> None:
    @models(kind.__getitem__, arguments=2)
    def model(items: Any, index: Any) -> Any:
        if _is_unknown_index(index):
            return item_at(items if type(items) is kind else list(kind.__iter__(items)), index)
        if type(index) is not slice or is_symbolic(items):
            return NO_MODEL
        part = kind.__getitem__(items, native.exposed(_within(index, kind.__len__(items))))
        return heap.note_new(part) if kind is list else part


for _kind in (list, tuple, bytes, deque):
    _indexing(_kind)


@models(list.__setitem__, arguments=3)
def _set_item(items: Any, index: Any, value: Any) -> Any:
    length = list.__len__(items)
    if type(index) is slice:
        index, value = _within(index, length), list(operations.iterate(value))
    elif _is_unknown_index(index) and length <= LONGEST_TABLE:
        if (place := place_in(length, index)) is None:
            raise IndexError("list assignment index out of range")
        merged = [merge_values(truth(place == at), value, old) for at, old in enumerate(list.__iter__(items))]
        index, value = (place, value) if any(it is NO_MODEL for it in merged) else (slice(None), merged)
    index = native.concretised(index, "use as an index")
    heap.before_write(items)
    return list.__setitem__(items, index, value)


@models(list.append, arguments=2)
def _append(items: Any, value: Any) -> Any:
    if type(items) is not list:
        return NO_MODEL
    heap.before_write(items)
    return items.append(value)


def is_inert(value: Any) -> bool:
    """Whether `==` on it can neither raise nor change anything."""
    kind = type(value)
    if kind is tuple or kind is list:
        return all(it is not value and is_inert(it) for it in value)
    return kind in ATOMS or kind is Fraction or (is_symbolic(value) and value.kind.__hash__ is not None)


def all_equal(pairs: Any) -> Formula:
    """As a container compares its items: in turn, until two differ."""
    path, parts = current.path, list[Formula]()
    for this, that in pairs:
        if not (is_inert(this) and is_inert(that)) and not path.decide(path.smt.all(parts)):
            return False
        if (is_equal := operations.is_same_or_equal(this, that)) is False:
            return False
        parts.append(is_equal)
    return path.smt.all(parts)


def _are_plain(*sequences: Any) -> bool:
    return all(ATOMS.issuperset(map(type, items)) for items in sequences)


def _comparisons(kind: Any) -> None:
    def items_of(this: Any, that: Any) -> Any:
        are_of_the_kind = issubclass(type(this), kind) and issubclass(type(that), kind)
        return are_of_the_kind and [list(kind.__iter__(it)) for it in (this, that)]

    @models(kind.__eq__, arguments=2)
    def equal(this: Any, that: Any) -> Any:
        if not (both := items_of(this, that)):
            return NO_MODEL
        if _are_plain(*both):
            return both[0] == both[1]
        if len(both[0]) != len(both[1]) and (kind is not tuple or is_inert(both)):
            return False
        return boolean(all_equal(zip(*both, strict=False)) if len(both[0]) == len(both[1]) else _never(both))

    @models(kind.__ne__, arguments=2)
    def unequal(this: Any, that: Any) -> Any:
        result = equal(this, that)
        return result if result is NO_MODEL else operations.call(operator.not_, result)

    def ordering(name: str) -> None:
        @models(getattr(kind, f"__{name}__"), arguments=2)
        def model(this: Any, that: Any) -> Any:
            both, smt = items_of(this, that), current.path.smt
            if not both or not {*map(kind_of, both[0]), *map(kind_of, both[1])} <= _TOTALLY_ORDERED:
                return NO_MODEL
            result = getattr(operator, name)(*map(len, both))
            for a, b in reversed(list(zip(*both, strict=False))):
                is_equal, is_in_order = truth(a == b), truth(getattr(operator, name)(a, b))
                result = smt.any([smt.all([is_equal, result]), smt.all([smt.not_(is_equal), is_in_order])])
            return boolean(result)

    for name in ("lt", "le", "gt", "ge"):
        ordering(name)

    @models(kind.__contains__, arguments=2)
    def contains(items: Any, value: Any) -> Any:
        path, parts = current.path, list[Formula]()
        if type(value) in ATOMS and _are_plain(kind.__iter__(items)):
            return kind.__contains__(items, value)
        for item in kind.__iter__(items):
            if not (is_inert(item) and is_inert(value)) and path.decide(path.smt.any(parts)):
                return True
            if (is_it := operations.is_same_or_equal(item, value)) is True:
                return True
            parts.append(is_it)
        return boolean(path.smt.any(parts))

    @models(kind.count, arguments=2)
    def count(items: Any, value: Any) -> Any:
        return sum(boolean(operations.is_same_or_equal(item, value)) for item in kind.__iter__(items))


def _never(both: list[list[Any]]) -> bool:
    """Tuples of two lengths still compare their items, which may raise."""
    all_equal(zip(*both, strict=False))
    return False


for _kind in (list, tuple, deque):
    _comparisons(_kind)


def _pairing(function: Any) -> None:
    @models(function)
    def model(*arguments: Any, **keywords: Any) -> Any:
        sources = arguments if function is zip else arguments[:1]
        if (
            not sources
            or not all(type(it) in (list, tuple, range, str) for it in sources)
            or not _are_plain(arguments[len(sources) :], keywords.values())
        ):
            return NO_MODEL
        iterator, rows = heap.note_new(function(*arguments, **keywords)), None
        if function is enumerate:
            start = [*arguments[1:], *keywords.values(), 0][0]
            rows = Rows((range(start, start + sys.maxsize), *sources), is_tuple=True)
        elif function is zip and not keywords.get("strict"):
            rows = Rows(sources, is_tuple=True)
        return comprehensions.note_inert(iterator, rows)


for _function in (zip, enumerate, reversed, itertools.pairwise):
    _pairing(_function)


@models(enumerate)
def _enumerate_from(*arguments: Any, **keywords: Any) -> Any:
    start = arguments[1] if len(arguments) == 2 else keywords.get("start")
    if not arguments or not _is_unknown_index(start):
        return NO_MODEL
    first, items = operations.call(operator.index, start), operations.iterate(arguments[0])
    return native.made_from(zip(map(first.__add__, itertools.count()), items, strict=False), [items])


@models(list, arguments=1)
def _list(items: Any) -> Any:
    return comprehension.collected() if (comprehension := comprehension_of(items)) else NO_MODEL


def unordered(iterable: Any) -> Any:
    """For a function whose result does not depend on the order: a set need not be tried in every one."""
    if type(iterable) in (set, frozenset) and tables.has_symbolic_keys(iterable):
        members = tables.members(iterable)
        if set(map(kind_of, members)) <= _TOTALLY_ORDERED or set(map(kind_of, members)) in ({str}, {bytes}):
            return members
    return iterable


def _junction(function: Callable[..., Any], stops_at: bool) -> None:
    @models(function, arguments=1)
    def model(items: Any) -> Any:
        path = current.path

        def goes_on(so_far: Any) -> Formula:
            return path.smt.not_(truth(so_far)) if stops_at else truth(so_far)

        if comprehension := comprehension_of(items):
            return comprehension.fold(not stops_at, lambda _, it: boolean(operations.truth_of(it)), goes_on)
        items, parts = unordered(items), list[Formula]()
        is_container = comprehensions.is_container(items)
        join = path.smt.any if stops_at else path.smt.all
        for item in operations.iterate(items):
            if not is_inert(item) and path.decide(join(parts)) is stops_at:
                return stops_at
            is_true = operations.truth_of(item)
            if (is_true if is_container else path.decide(is_true)) is stops_at:
                return stops_at
            parts += [is_true] if is_container else []
        return boolean(join(parts))


_junction(all, stops_at=False)
_junction(any, stops_at=True)


@models(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    if issubclass(kind_of(start), str | bytes | bytearray):
        return sum((), start.sample() if is_symbolic(start) else start)
    floats: list[Any] = []  # Python adds floats with more care than `+` does, so it must see them all at once

    def add(total: Any, item: Any) -> Any:
        if floats or float in (kind_of(total), kind_of(item)):
            current.path.cannot_undo(birth)
            floats.append(item)
            return total
        return operations.binary("add", total, item)

    birth = current.path.regions_entered
    if comprehension := comprehension_of(items):
        start = comprehension.fold(start, add, lambda _: True)
    else:
        for item in operations.iterate(unordered(items)):
            start = add(start, item)
    if floats and (total := sum_of_floats(start, floats)) is not NO_MODEL:
        return total
    return sum(*native.concretised((floats, start), "sum(), in floats,", depth=-1)) if floats else start


def _extreme(function: Callable[..., Any], beats: str) -> None:
    @models(function)
    def model(*arguments: Any, key: Any = None, **default: Any) -> Any:
        if not arguments or default.keys() - {"default"} or (default and arguments[1:]):
            return NO_MODEL
        items = arguments if arguments[1:] else unordered(arguments[0]) if key is None else arguments[0]
        best = None
        for item in operations.iterate(items):
            new = item, item if key is None else operations.call(key, item)
            if best is None:
                best = new
                continue
            wins = operations.truth_of(operations.binary(beats, new[1], best[1]))
            merged = merge_values(wins, new, best) if key else merge_values(wins, item, best[0])
            if merged is NO_MODEL:
                best = new if current.path.decide(wins) else best
            else:
                best = merged if key else (merged, merged)
        return function((), **default) if best is None else best[0]


_extreme(min, "lt")
_extreme(max, "gt")


def _in_order(items: list[Any]) -> list[Any] | None:
    """A few numbers of one type are sorted with no fork, by compare-and-swap."""
    kinds = set(map(kind_of, items))
    is_short = len(items) <= _LONGEST_SORTING_NETWORK and current.path.proof.merges
    if (
        not is_short
        or len(kinds) != 1
        or not kinds <= _TOTALLY_ORDERED
        or not any(map(is_symbolic_number, items))
    ):
        return None
    current.path.proof.has_merged = True
    for end in range(1, len(items)):
        for place in range(end, 0, -1):
            low, high = items[place - 1 : place + 1]
            swaps = truth(high < low)
            items[place - 1 : place + 1] = merge_numbers(swaps, high, low), merge_numbers(swaps, low, high)
    return items


@models(sorted)
def _sorted(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    items = heap.note_new(list(operations.iterate(unordered(iterable) if key is None else iterable)))
    operations.call(list.sort, items, key=key, reverse=reverse)
    return items


@models(list.sort)
def _sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if key is not None or type(items) is not list or type(reverse) is not bool:
        return NO_MODEL
    if (ordered := _in_order(list(items))) is None:
        return NO_MODEL
    heap.before_write(items)
    items[:] = ordered[::-1] if reverse else ordered
    return None
