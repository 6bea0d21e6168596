"""The contents of a sequence of any length: a length, and an array for each term of an item.

Nothing is copied or stored in z3. A slice, a concatenation or a store is a new array whose item at an index
is a term in the old arrays, so in the end every formula reads only the arrays that the check began with.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import Number
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, merges
from lemmacheck.engine.proofs.symbolic.values import Symbolic, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import as_number
from lemmacheck.engine.proofs.text.strings import Text, row_of
from lemmacheck.engine.proofs.unbounded import sequences, summaries
from lemmacheck.engine.proofs.unbounded.context import the_logic
from lemmacheck.engine.proofs.unbounded.layouts import (
    Constant,
    Layout,
    NoLayout,
    Record,
    Scalar,
    chosen,
    int_term,
    join,
    scalar,
)
from lemmacheck.engine.proofs.unbounded.quantifiers import for_all
from lemmacheck.engine.proofs.unknowns import Member

SEQUENCES = (list, tuple, str, bytes)
_MOST_PLAIN_ITEMS = 300
_DEEPEST = 4
_MAY_BE_SHARED = (
    "a list is changed that a loop, a contract or a list of any length may hold under another name"
)


class Items(Symbolic):
    """It never changes. The items of a str or of bytes are their codes."""

    __slots__ = ("arrays", "count", "layout")

    def __init__(self, layout: Layout | None, count: Term, arrays: Sequence[Term]) -> None:
        self.layout = layout  # None if there are no items
        self.count, self.arrays = count, tuple(arrays)

    @staticmethod
    def made_of(layout: Layout | None, count: Term, terms: Sequence[Term]) -> "Items":
        """The terms give the item at the logic's `index`."""
        return Items(layout, count, list(map(the_logic().array, terms)))

    @staticmethod
    def of(values: Sequence[Any]) -> "Items":
        logic = the_logic()
        if not values:
            return Items(None, logic.zero, [])
        if len(values) > _MOST_PLAIN_ITEMS:
            raise NoLayout
        layout = reduce(join, map(layout_of, values))
        *others, terms = [flattened(layout, value) for value in values]
        for place, own in reversed(list(enumerate(others))):
            is_here = logic.equal(logic.index, logic.number(place))
            terms = [chosen(is_here, this, that) for this, that in zip(own, terms, strict=True)]
        freeze(tuple(values))
        return Items.made_of(layout, logic.number(len(values)), terms)

    def terms_at(self, index: Term) -> list[Term]:
        logic = the_logic()
        terms = [logic.item(array, index) for array in self.arrays]
        is_plain = logic.constant(index) is not None and logic.constant(self.count) is not None
        return list(map(logic.simplified, terms)) if is_plain else terms

    def at(self, index: Term) -> Any:
        """The index is in range."""
        if self.layout is None:
            current.path.assume(False)
        assert self.layout
        return freeze(self.layout.rebuild(self.terms_at(index)))

    def widened(self, layout: Layout | None) -> "Items":
        logic = the_logic()
        if layout is None or layout == self.layout:
            return self
        index = current.path.fresh(logic.int)
        found = self.layout and summaries.summary(
            lambda: self.at(index), layout=layout, is_specification=True
        )
        if not found:
            return Items.made_of(layout, self.count, layout.unused())
        return Items.made_of(
            layout, self.count, [logic.substituted(it, [index], [logic.index]) for it in found.terms]
        )

    def moved(self, count: Term, source: Callable[[Term], Term]) -> "Items":
        """So many items, each from the index that `source` gives for its own."""
        return Items.made_of(self.layout, count, self.terms_at(source(the_logic().index)))

    def part(self, start: Term, end: Term) -> "Items":
        logic = the_logic()
        if start is logic.zero:
            return Items(self.layout, end, self.arrays)
        return self.moved(logic.sub(end, start), lambda index: logic.add(index, start))

    def followed_by(self, other: "Items") -> "Items":
        logic = the_logic()
        if self.count is logic.zero or other.count is logic.zero:
            return other if self.count is logic.zero else self
        this, that = alike(self, other)
        parts = zip(
            this.terms_at(logic.index), that.terms_at(logic.sub(logic.index, this.count)), strict=True
        )
        is_first = logic.less(logic.index, this.count)
        return Items.made_of(
            this.layout, logic.add(this.count, that.count), [chosen(is_first, *it) for it in parts]
        )

    def with_item(self, index: Term, value: Any) -> "Items":
        logic = the_logic()
        old, new = alike(self, Items.of([value]))
        parts = zip(new.terms_at(logic.index), old.terms_at(logic.index), strict=True)
        is_here = logic.equal(logic.index, index)
        return Items.made_of(old.layout, old.count, [chosen(is_here, *it) for it in parts])


Items.kind = Items


def _joined(this: Layout | None, that: Layout | None) -> Layout | None:
    return join(this, that) if this and that else this or that


def alike(this: Items, that: Items) -> tuple[Items, Items]:
    layout = _joined(this.layout, that.layout)
    return this.widened(layout), that.widened(layout)


@merges(Items)
def _merged(condition: Term, this: Items, that: Items) -> Any:
    if this.layout != that.layout:
        return NO_MODEL
    logic = the_logic()
    arrays = [logic.choose(condition, *it) for it in zip(this.arrays, that.arrays, strict=True)]
    return Items(this.layout, logic.choose(condition, this.count, that.count), arrays)


@dataclass(frozen=True)
class SequenceOf(Layout):
    """The length, and then the arrays. The kind is one of `SEQUENCES`, or `Items` for the bare contents."""

    kind: type
    item: Layout | None

    def sorts(self) -> list[Term]:
        logic = the_logic()
        return [logic.int, *map(logic.array_sort, self.item.sorts())] if self.item else []

    def flatten(self, value: Any, own: Layout) -> list[Term]:
        items = items_of(value).widened(self.item)
        return [items.count, *items.arrays] if self.item else []

    def fresh(self) -> list[Term]:
        terms = super().fresh()
        current.path.assume(not terms or the_logic().at_most(the_logic().zero, terms[0]))
        return terms

    def rebuild(self, terms: Sequence[Term]) -> Any:
        logic = the_logic()
        count = terms[0] if self.item else logic.zero
        if not current.path.implies(logic.at_most(logic.zero, count)):
            count = logic.larger(count, logic.zero)
        items = Items(self.item, count, terms[1:])
        return items if self.kind is Items else sequences.sequence(self.kind, items)

    def joined(self, other: Layout) -> Layout | None:
        if isinstance(other, Record) and other.kind is self.kind:
            return SequenceOf(self.kind, reduce(_joined, other.fields, self.item))
        if isinstance(other, SequenceOf) and other.kind is self.kind:
            return SequenceOf(self.kind, _joined(self.item, other.item))
        return None

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        logic = the_logic()
        if not self.item:
            return True
        index = logic.smt.variable(f"the index at depth {_depth(self)}", logic.int)
        items = ([logic.item(array, index) for array in terms[1:]] for terms in (these, those))
        are_same = for_all(logic, index, logic.zero, these[0], self.item.same(*items))
        return logic.smt.all([logic.equal(these[0], those[0]), are_same])


def _depth(layout: Layout) -> int:
    return repr(layout).count(SequenceOf.__name__)


def items_of(value: Any) -> Items:
    """Of a list, a tuple, a str or bytes, whether its length is fixed or not."""
    if type(value) is Items:
        return value
    if isinstance(value, sequences.AnyLength):
        return value.items
    if isinstance(value, Text) and value.guarded_items() is not None:
        return _without_forking(value)
    values = list(operations.iterate(value))
    return Items.of([operations.call(ord, it) for it in values] if kind_of(value) is str else values)


def _without_forking(text: Text) -> Items:
    """Of text that has one of a few lengths."""
    row = row_of(text)
    codes = Items.of([as_number(row.at(index).code) for index in range(len(row.slots))])
    return Items(codes.layout, int_term(row.length), codes.arrays)


def layout_of(value: Any, depth: int = 0) -> Layout:
    kind = kind_of(value)
    if depth > _DEEPEST:
        raise NoLayout
    if kind in (int, bool, Fraction):
        return scalar(kind)
    if kind in (str, bytes):
        return SequenceOf(kind, scalar(int))
    if kind is Member and type(value) is Number and isinstance(value.form, Term):
        return Scalar(Member, the_logic().sort_of(value.form))
    if kind is Items or isinstance(value, sequences.AnyLength):
        return SequenceOf(kind, items_of(value).layout)
    if is_symbolic(value):
        raise NoLayout
    if kind is list:
        return SequenceOf(list, reduce(_joined, (layout_of(it, depth + 1) for it in value), None))
    if issubclass(kind, tuple) and not hasattr(value, "__dict__"):
        return Record(kind, tuple(layout_of(it, depth + 1) for it in tuple.__iter__(value)))
    return Constant(value)


def flattened(layout: Layout, value: Any) -> list[Term]:
    return layout.flatten(value, layout_of(value))


def flattened_result(layout: Layout, value: Any) -> list[Term]:
    """Of a run that has ended. A fork would now be taken as true of every item, or of every argument."""
    path, forks = current.path, current.path.forks
    terms = flattened(layout, value)
    if path.forks != forks:
        path.refuse("text whose length is not yet worked out cannot be an item, or the result of a contract")
    return terms


def lists_in(value: Any) -> Iterator[Any]:
    """The lists that a layout would copy."""
    if kind_of(value) is list:
        yield value
    if type(value) is list or issubclass(type(value), tuple):
        for item in value:
            yield from lists_in(item)


def freeze(value: Any, why: str = _MAY_BE_SHARED) -> Any:
    """A layout holds a list by its value, which is exact only as long as nobody changes the list."""
    for each in lists_in(value):
        current.path.frozen[id(each)], current.path.merged_objects[id(each)] = why, each
    return value
