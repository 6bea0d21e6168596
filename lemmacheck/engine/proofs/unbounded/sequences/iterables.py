"""Ranges and iterators of any length, and any iterable as a count and the item at each index."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic, kind_of
from lemmacheck.engine.proofs.unbounded.context import current_logic, path_context
from lemmacheck.engine.proofs.unbounded.ints import (
    at_least_zero,
    int_term,
    int_value,
    is_int_or_bool,
    require_machine_word,
)
from lemmacheck.engine.proofs.unbounded.sequences.any_length import SEQUENCES, AnyLength, as_any_length
from lemmacheck.engine.proofs.unbounded.sequences.items import one_by_one


@dataclass(frozen=True)
class IndexView:
    """Both functions are called anew in each round, since a loop may change a list that it goes through."""

    count: Callable[[], Term | None]  # None if it is endless
    at: Callable[[Term], Any]
    calls_code: bool = False  # whether taking an item can do more than read it


class AnyRange(Symbolic):
    __slots__ = ("count", "first", "step")
    kind = range
    __hash__ = Symbolic.__hash__

    def __init__(self, start: Any, stop: Any, step: int) -> None:
        logic = current_logic()
        self.first, self.step = int_term(start), step
        span = at_least_zero(logic.times(1 if step > 0 else -1, logic.sub(int_term(stop), self.first)))
        rounded_up = logic.add(span, abs(step) - 1)
        self.count = span if abs(step) == 1 else logic.make("div", rounded_up, logic.number(abs(step)))
        path_context().extents.append(self.count)

    def sample(self) -> range:
        return range(0)

    def at(self, index: Term) -> Any:
        logic = current_logic()
        return int_value(logic.add(self.first, logic.times(self.step, index)))

    def length(self) -> Any:
        require_machine_word(self.count)
        return int_value(self.count)

    def truth(self) -> Formula:
        return current_logic().is_positive(self.count)

    def contains(self, item: Any) -> Any:
        if not is_int_or_bool(item):
            self.refuse("in")
        offset = (item - int_value(self.first)) * (1 if self.step > 0 else -1)
        index = int_term(offset // abs(self.step) if abs(self.step) > 1 else offset)
        return boolean(current_logic().in_range(index, self.count)) & (offset % self.step == 0)

    def __iter__(self) -> Iterator[Any]:
        return heap.note_new(one_by_one(lambda: self.count, self.at))


class AnyIterator(Symbolic):
    """What `enumerate`, `zip` and their like give. It has no position, so a second use is refused."""

    __slots__ = ("is_used", "kind", "view")
    is_mutable = True

    def __init__(self, kind: type, view: IndexView) -> None:
        self.kind, self.view, self.is_used = kind, view, False
        heap.note_new(self)

    def state(self) -> ObjectState:
        return ObjectState(self.is_used, ())

    def restore(self, state: ObjectState) -> None:
        self.is_used = state.shape

    def sample(self) -> Any:
        return iter(())

    def use_up(self) -> IndexView:
        if self.is_used:
            self.refuse("a second use")
        heap.before_write(self)
        self.is_used = True
        return self.view

    def __iter__(self) -> Iterator[Any]:
        view = self.use_up()
        return heap.note_new(one_by_one(view.count, view.at))

    def __next__(self) -> Any:
        self.refuse("next()")


def is_unbounded(value: Any) -> bool:
    return isinstance(value, AnyLength | AnyRange | AnyIterator)


def view_of(value: Any) -> IndexView | None:
    """None for what has no index, such as a dict or a generator. An iterator is used up."""
    if isinstance(value, AnyLength):
        return IndexView(lambda: value.items.count, value.at)
    if isinstance(value, AnyIterator):
        return value.use_up()
    if type(value) is range:
        value = AnyRange(value.start, value.stop, value.step)
    if isinstance(value, AnyRange):
        return IndexView(lambda: value.count, value.at)
    if kind_of(value) in SEQUENCES:
        return IndexView(
            lambda: current_logic().number(len(value)), lambda index: as_any_length(value).at(index)
        )
    return None


def required_view(value: Any) -> IndexView:
    return view_of(value) or current.path.refuse(f"a {kind_of(value).__name__} goes with any number of items")
