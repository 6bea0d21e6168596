"""What a loop or a comprehension goes through, as a count and the item at each index."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import boolean, is_symbolic_number
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic, kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    begin,
    has_few_values,
    is_for_all_sizes,
    mode,
    require_a_machine_word,
    the_logic,
)
from lemmacheck.engine.proofs.unbounded.items import SEQUENCES
from lemmacheck.engine.proofs.unbounded.layouts import int_term, int_value
from lemmacheck.engine.proofs.unbounded.sequences import AnyLength, any_length, is_int, one_by_one


@dataclass(frozen=True)
class View:
    """Both are asked anew in each round, since the loop may change a list that it goes through."""

    count: Callable[[], Term | None]  # None if it is endless
    at: Callable[[Term], Any]
    calls_code: bool = False  # whether taking an item can do more than read it


class Range(Symbolic):
    __slots__ = ("count", "first", "step")
    kind = range
    __hash__ = Symbolic.__hash__

    def __init__(self, start: Any, stop: Any, step: int) -> None:
        logic = the_logic()
        self.first, self.step = int_term(start), step
        span = logic.times(1 if step > 0 else -1, logic.sub(int_term(stop), self.first))
        if not current.path.implies(logic.at_most(logic.zero, span)):
            span = logic.larger(span, logic.zero)
        rounded_up = logic.add(span, abs(step) - 1)
        self.count = span if abs(step) == 1 else logic.smt.make("div", rounded_up, logic.number(abs(step)))
        mode().extents.append(self.count)

    def sample(self) -> range:
        return range(0)

    def at(self, index: Term) -> Any:
        return int_value(the_logic().add(self.first, the_logic().times(self.step, index)))

    def length(self) -> Any:
        require_a_machine_word(self.count)
        return int_value(self.count)

    def truth(self) -> Formula:
        return the_logic().less(the_logic().zero, self.count)

    def contains(self, item: Any) -> Any:
        if not is_int(item):
            self.refuse("in")
        offset = (item - int_value(self.first)) * (1 if self.step > 0 else -1)
        place = int_term(offset // abs(self.step) if abs(self.step) > 1 else offset)
        return boolean(the_logic().within(the_logic().zero, place, self.count)) & (offset % self.step == 0)

    def __iter__(self) -> Iterator[Any]:
        return heap.note_new(one_by_one(lambda: self.count, self.at))


class Stream(Symbolic):
    """What `enumerate`, `zip` and their like give. It can be gone through once."""

    __slots__ = ("is_used", "kind", "view")
    is_mutable = True

    def __init__(self, kind: type, view: View) -> None:
        self.kind, self.view, self.is_used = kind, view, False

    def state(self) -> ObjectState:
        return ObjectState(self.is_used, ())

    def restore(self, state: ObjectState) -> None:
        self.is_used = state.shape

    def sample(self) -> Any:
        return iter(())

    def take(self) -> View:
        if self.is_used:
            self.refuse("a second use")
        heap.before_write(self)
        self.is_used = True
        return self.view

    def __iter__(self) -> Iterator[Any]:
        view = self.take()
        return heap.note_new(one_by_one(view.count, view.at))

    def __next__(self) -> Any:
        self.refuse("next()")


def is_unbounded(value: Any) -> bool:
    return isinstance(value, AnyLength | Range | Stream)


def view_of(value: Any) -> View | None:
    """None for what has no index, such as a dict or a generator."""
    if isinstance(value, AnyLength):
        return View(lambda: value.items.count, value.at)
    if isinstance(value, Stream):
        return value.take()
    if type(value) is range:
        value = Range(value.start, value.stop, value.step)
    if isinstance(value, Range):
        return View(lambda: value.count, value.at)
    if kind_of(value) in SEQUENCES:
        return View(lambda: the_logic().number(len(value)), lambda index: any_length(value).at(index))
    return None


def _view(value: Any) -> View:
    return view_of(value) or current.path.refuse(f"a {kind_of(value).__name__} goes with any number of items")


def _stream(kind: type, view: View) -> Stream:
    return heap.note_new(Stream(kind, view))


@models(range, first=True)
def _range(*given: Any, **named: Any) -> Any:
    if (
        named
        or not 1 <= len(given) <= 3
        or not all(map(is_int, given))
        or not any(map(is_symbolic_number, given))
    ):
        return NO_MODEL
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if is_symbolic_number(step) or not step:
        return NO_MODEL
    if not is_for_all_sizes() and all(map(has_few_values, (start, stop))):
        return NO_MODEL
    begin()
    return Range(start, stop, int(step))


@models(enumerate, first=True)
def _enumerate(*given: Any, **named: Any) -> Any:
    if not (given and is_unbounded(given[0])) or named.keys() - {"start"}:
        return NO_MODEL
    start, *others = (*given[1:], *named.values()) or (0,)
    if others or not is_int(start):
        return NO_MODEL
    view = _view(given[0])
    return _stream(enumerate, replace(view, at=lambda index: (int_value(index) + start, view.at(index))))


@models(map, first=True)
def _map(*given: Any, **named: Any) -> Any:
    if named or not any(map(is_unbounded, given[1:])):
        return NO_MODEL
    function, view = given[0], _zip(*given[1:]).view
    return _stream(map, View(view.count, lambda at: operations.call(function, *view.at(at)), calls_code=True))


@models(zip, first=True)
def _zip(*given: Any, strict: Any = False, **others: Any) -> Any:
    if others or not any(map(is_unbounded, given)):
        return NO_MODEL
    logic, views, is_strict = the_logic(), list(map(_view, given)), bool(strict)
    if len(views) > 1 and any(view.calls_code for view in views):
        current.path.refuse("zip may take one item more from a map than it gives")

    def count() -> Term | None:
        counts = [view.count() for view in views]
        finite = [it for it in counts if it is not None]
        if is_strict and not mode().is_specification:
            are_equal = len(finite) == len(counts) and logic.smt.all(
                logic.equal(it, finite[0]) for it in finite
            )
            if not current.path.decide(are_equal):
                current.path.refuse("zip(strict=True) may get sequences of different lengths")
        return reduce(_shorter, finite) if finite else None

    return _stream(
        zip, View(count, lambda index: tuple([view.at(index) for view in views]), views[0].calls_code)
    )


def _shorter(this: Term, that: Term) -> Term:
    logic = the_logic()
    if current.path.implies(logic.at_most(this, that)):
        return this
    return that if current.path.implies(logic.at_most(that, this)) else logic.smaller(this, that)


def _fixed_count(view: View, name: str) -> Callable[[], Term]:
    """For what keeps a place in a list, and so would notice if its length changed."""
    first = view.count()

    def count() -> Term:
        if first is None or view.count() is not first:
            current.path.refuse(f"{name} is not modelled on what is endless, or changes its length")
        return first

    return count


@models(reversed, arguments=1, first=True)
def _reversed(values: Any) -> Any:
    if not isinstance(values, AnyLength | Range):
        return NO_MODEL
    logic, view = the_logic(), _view(values)
    count = _fixed_count(view, "reversed")
    kind = type(reversed(values.sample()))
    return _stream(kind, View(count, lambda index: view.at(logic.sub(logic.sub(count(), 1), index))))


@models(itertools.pairwise, arguments=1, first=True)
def _pairwise(values: Any) -> Any:
    if not isinstance(values, AnyLength | Range):
        return NO_MODEL
    logic, view = the_logic(), _view(values)
    before = values.items if isinstance(values, AnyLength) else None

    def count() -> Term:
        if isinstance(values, AnyLength) and values.items is not before:
            current.path.refuse("pairwise is not modelled on a list of any length that changes")
        return logic.larger(logic.sub(view.count() or 0, 1), logic.zero)

    return _stream(
        itertools.pairwise, View(count, lambda index: (view.at(index), view.at(logic.add(index, 1))))
    )


@models(itertools.count, first=True)
def _count(*given: Any, **named: Any) -> Any:
    start, step = (*given, *(0, 1)[len(given) :])[:2]
    if (
        named
        or len(given) > 2
        or not mode().has_invariants
        or kind_of(start) is not int
        or kind_of(step) is not int
    ):
        return NO_MODEL
    mode().extents.append(int_term(start))
    return _stream(itertools.count, View(lambda: None, lambda index: start + step * int_value(index)))
