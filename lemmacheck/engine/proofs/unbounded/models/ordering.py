"""Models of `min`, `max`, `sorted` and `bisect` on any number of ints or Fractions."""

import bisect
from fractions import Fraction
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import current_logic, path_context
from lemmacheck.engine.proofs.unbounded.ints import int_value
from lemmacheck.engine.proofs.unbounded.layouts import NOTHING, scalar
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.logic.selections import argmax
from lemmacheck.engine.proofs.unbounded.models.reductions import collect_items
from lemmacheck.engine.proofs.unbounded.sequences.any_length import (
    CODE_BOUNDS,
    AnyLength,
    decode,
    new_sequence,
)
from lemmacheck.engine.proofs.unbounded.sequences.items import Items


def _collect_numbers(values: Any, name: str) -> Items | None:
    items = collect_items(values)
    if items and items.layout not in (NOTHING, scalar(int), scalar(Fraction)):
        current.path.refuse(f"{name} of any number of items takes ints, or Fractions")
    return items


@models_each(min, max, first=True)
def _min_or_max(function: Any, values: Any, /, **default: Any) -> Any:
    if default.keys() - {"default"} or not (items := _collect_numbers(values, function.__name__)):
        return NO_MODEL
    logic = current_logic()
    if not current.path.decide(logic.is_positive(items.count)):
        return function((), **default)
    (item,) = items.at(logic.index).terms
    key = item if function is max else logic.make("unary_minus", item)
    return decode(items.at(argmax(logic, logic.index, items.count, key)))


@models(sorted, arguments=1, first=True)
def _sorted(values: Any) -> Any:
    """The items in the order of an unknown permutation, which has an inverse."""
    if not (items := _collect_numbers(values, "sorted")):
        return NO_MODEL
    logic, path, index = current_logic(), current.path, current_logic().index
    if path_context().in_summary:
        path.refuse("sorted is not modelled in an invariant, a contract or a quantifier")

    def assume_at_every_index(*formulas: Formula) -> None:
        path.assume(for_all(logic, index, logic.zero, items.count, logic.and_(*formulas)))

    forth, back = (partial(logic.item, path.fresh(logic.array_sort(logic.int))) for _ in range(2))
    for first, second in (forth, back), (back, forth):
        assume_at_every_index(
            logic.in_range(first(index), items.count), logic.equal(second(first(index)), index)
        )
    ordered = items.gather(items.count, forth)
    # This follows from the above, but has the items as its triggers.
    is_among = items.layout.same(items.at(index).terms, ordered.at(back(index)).terms)
    assume_at_every_index(logic.in_range(back(index), items.count), is_among)
    earlier = path.fresh(logic.int)
    in_order = logic.and_(*map(logic.at_most, ordered.at(earlier).terms, ordered.at(index).terms))
    assume_at_every_index(for_all(logic, earlier, logic.zero, index, in_order))
    return new_sequence(list, ordered)


@models_each(bisect.bisect_left, bisect.bisect_right, arguments=2, first=True)
def _bisect(function: Any, values: Any, target: Any) -> Any:
    """Sorted or not, it ends between an item that is before the target and one that is not."""
    if not isinstance(values, AnyLength):
        return NO_MODEL
    logic, path, items = current_logic(), current.path, values.items
    if items.layout is NOTHING:
        return 0
    are_numbers = items.layout in (scalar(int), scalar(Fraction)) and kind_of(target) in (int, Fraction)
    if values.kind in CODE_BOUNDS or not are_numbers or path_context().in_summary:
        values.refuse("bisect, but of numbers and outside a quantifier,")

    def is_before(index: Term) -> Formula:
        item = values.at(index)
        return truth(item < target if function is bisect.bisect_left else item <= target)

    place = path.fresh(logic.int)
    path.assume(logic.in_range(place, logic.add(items.count, 1)))
    path.assume(logic.implies(logic.is_positive(place), is_before(logic.sub(place, 1))))
    path.assume(logic.implies(logic.less(place, items.count), logic.not_(is_before(place))))
    return int_value(place)
