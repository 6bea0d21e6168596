"""Comparing and searching sequences of any length, as formulas with quantifiers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import current_logic
from lemmacheck.engine.proofs.unbounded.ints import int_value
from lemmacheck.engine.proofs.unbounded.summaries import at_every_index, at_some_index, summarise_condition


class Indexed(NamedTuple):
    """A sequence as it is now. The items of text and bytes are their codes."""

    length: Term
    at: Callable[[Term], Any]  # the index must be in range


def _agree(this: Indexed, that: Indexed, count: Term, start: Term | int = 0) -> Formula:
    """Whether so many items of this, from the start, equal the first items of that."""
    add = current_logic().add
    return at_every_index(count, lambda at: operations.is_same_or_equal(this.at(add(at, start)), that.at(at)))


def have_equal_items(this: Indexed, that: Indexed) -> Formula:
    logic = current_logic()
    is_as_long = logic.equal(this.length, that.length)
    count = this.length if logic.constant(that.length) is None else that.length
    return logic.and_(is_as_long, summarise_condition(lambda: _agree(this, that, count), is_as_long))


def are_in_order(name: str, this: Indexed, that: Indexed) -> Formula:
    """`name` is "lt", "le", "gt" or "ge". The first items that differ decide, or else the lengths."""
    logic = current_logic()
    shared = logic.smaller(this.length, that.length)

    def compare(a: Any, b: Any) -> Formula:
        return operations.truth_of(operations.binary(name, a, b))

    def decides(index: Term) -> Formula:
        mine, theirs = this.at(index), that.at(index)
        if current.path.decide(operations.is_same_or_equal(mine, theirs)):
            return False
        return logic.and_(compare(mine, theirs), _agree(this, that, index))

    by_length = compare(int_value(this.length), int_value(that.length))
    return logic.or_(at_some_index(shared, decides), logic.and_(by_length, _agree(this, that, shared)))


def has_item(sequence: Indexed, item: Any) -> Formula:
    return at_some_index(sequence.length, lambda at: operations.is_same_or_equal(sequence.at(at), item))


def has_part(whole: Indexed, part: Indexed) -> Formula:
    logic = current_logic()
    starts = logic.add(logic.sub(whole.length, part.length), 1)
    return at_some_index(starts, lambda start: _agree(whole, part, part.length, start))


def has_part_at(whole: Indexed, part: Indexed, start: Term) -> Formula:
    """The start is such that the part fits there if it fits at all."""
    logic = current_logic()
    fits = logic.at_most(part.length, whole.length)
    return logic.and_(fits, summarise_condition(lambda: _agree(whole, part, part.length, start), fits))
