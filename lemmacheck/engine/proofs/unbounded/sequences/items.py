"""The contents of a sequence of any length: a length, and an array for each term of an item.

Nothing is copied or stored in z3. A slice, a concatenation or a store is a new array whose item at an index
is a term in the old arrays, so in the end every formula reads only the arrays that the check began with.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, merges
from lemmacheck.engine.proofs.unbounded.context import current_logic
from lemmacheck.engine.proofs.unbounded.layouts import (
    NOTHING,
    Encoded,
    SequenceOf,
    ValueLayout,
    by_cases,
    item_among,
    join,
)

_MOST_ROUNDS_UNROLLED = 64
_ROUNDS_TRIED = 4  # before it is asked whether they end


@dataclass(frozen=True, eq=False)
class Items:
    layout: ValueLayout  # of an item
    count: Term
    arrays: Sequence[Term]

    @staticmethod
    def tabulate(count: Term, item_at: Callable[[Term], Encoded]) -> "Items":
        """`item_at` only builds terms. It may not fork."""
        logic = current_logic()
        layout, terms = item_at(logic.index)
        return Items(
            layout, logic.zero if layout is NOTHING else count, [logic.array(logic.index, it) for it in terms]
        )

    @staticmethod
    def of(values: Sequence[Encoded]) -> "Items":
        return Items.tabulate(current_logic().number(len(values)), partial(item_among, values))

    def encoded(self, kind: type) -> Encoded:
        return Encoded(SequenceOf(kind, self.layout), [self.count, *self.arrays])

    def at(self, index: Term) -> Encoded:
        return Encoded(self.layout, [current_logic().item(array, index) for array in self.arrays])

    def gather(self, count: Term, source: Callable[[Term], Term]) -> "Items":
        """So many items, each from the index that `source` gives for its own."""
        return Items.tabulate(count, lambda index: self.at(source(index)))

    def between(self, start: Term, end: Term) -> "Items":
        logic = current_logic()
        if start is logic.zero:
            return Items(self.layout, end, self.arrays)
        return self.gather(logic.sub(end, start), lambda index: logic.add(index, start))

    def followed_by(self, other: "Items") -> "Items":
        logic = current_logic()
        if self.count is logic.zero or other.count is logic.zero:
            return other if self.count is logic.zero else self

        def item_at(index: Term) -> Encoded:
            is_first = logic.less(index, self.count)
            return by_cases([(is_first, self.at(index)), (True, other.at(logic.sub(index, self.count)))])

        return Items.tabulate(logic.add(self.count, other.count), item_at)

    def with_item(self, place: Term, value: Encoded) -> "Items":
        layout = join(self.layout, value.layout)

        def item_at(index: Term) -> Encoded:
            return by_cases([(current_logic().equal(index, place), value), (True, self.at(index))], layout)

        return Items.tabulate(self.count, item_at)


@merges(Items)
def _merge_items(condition: Term, this: Items, that: Items) -> Any:
    if this.layout != that.layout:
        return NO_MODEL
    ite = partial(current.path.smt.ite, condition)
    return Items(this.layout, ite(this.count, that.count), list(map(ite, this.arrays, that.arrays)))


def can_unroll(count: Term | None) -> bool:
    logic = current_logic()
    return count is not None and current.path.implies(
        logic.at_most(count, logic.number(_MOST_ROUNDS_UNROLLED))
    )


def one_by_one(count: Callable[[], Term | None], item: Callable[[Term], Any]) -> Iterator[Any]:
    """Forks the path at each item, which suits code that takes only the first few."""
    logic, taken = current_logic(), 0
    while (end := count()) is None or current.path.decide(logic.less(logic.number(taken), end)):
        small = current.path.proof.small_size
        is_due = taken == _ROUNDS_TRIED + (2 * small.length if small else 0)
        if is_due and end is not None and logic.constant(end) is None and not can_unroll(end):
            current.path.refuse(
                "this takes the items of a sequence of any length one by one;"
                " use the sequence itself, and not an iterator, in a `for` loop or in all, any or sum"
            )
        yield item(logic.number(taken))
        taken += 1
