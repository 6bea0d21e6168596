"""`all`, `any`, `sum` and `list` over any number of items. The body is run once, at a symbolic index."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import Comprehension, comprehension_of
from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.scopes import names_bound_by, walk
from lemmacheck.engine.proofs.numeric.arithmetic import Number, boolean, real_term
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import A_STARRED_ITEM, NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import current_logic, is_for_all_sizes, path_context
from lemmacheck.engine.proofs.unbounded.ints import int_term, int_value
from lemmacheck.engine.proofs.unbounded.layouts import NOTHING, Encoded, refusing_without_layout
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.logic.selections import select
from lemmacheck.engine.proofs.unbounded.logic.sums import count_where, sum_over
from lemmacheck.engine.proofs.unbounded.sequences.any_length import AnyLength, encode, freeze, new_sequence
from lemmacheck.engine.proofs.unbounded.sequences.items import Items
from lemmacheck.engine.proofs.unbounded.sequences.itemwise import Indexed
from lemmacheck.engine.proofs.unbounded.sequences.iterables import is_unbounded, required_view
from lemmacheck.engine.proofs.unbounded.summaries import at_every_index, summarise, summarise_condition

_SKIPPED: Any = object()  # in place of an item that an `if` leaves out
_NOT_AN_ITEM = "an item of a list of any length is a number, text, None, or a tuple or list of such"


class Traversal(NamedTuple):
    """An iterable, or one `for` of a comprehension."""

    iterable: Any
    result: Callable[[Any], Any]  # for an item: the element, `_SKIPPED`, or the traversal of the next `for`
    may_read_ahead: bool = True  # whether to take more items than Python would has no effect

    def indexed(self) -> Indexed:
        view = required_view(self.iterable)
        if (count := view.count()) is None:
            current.path.refuse("this goes through something endless")
        return Indexed(count, lambda index: self.result(view.at(index)))


def traversal_of(value: Any, *, may_be_nested: bool = False) -> Traversal | None:
    """None if the interpreter can go through it item by item. An inner `for` may hide any number of items."""
    if is_unbounded(value):
        return Traversal(value, lambda item: item)
    if not is_for_all_sizes() or not (parts := comprehension_of(value)):
        return None
    if not is_unbounded(parts.iterable) and not (may_be_nested and len(parts.clauses) > 1):
        return None
    return Traversal(
        parts.iterator or parts.iterable, partial(_run_clause, parts, 0, parts.frame), parts.is_inert
    )


def _run_clause(parts: Comprehension, level: int, outer: Frame, item: Any) -> Any:
    """Each item has a frame of its own, so that setting the variables changes no older object."""
    clause, path, scope = parts.clauses[level], current.path, outer.scope
    variables = {name: outer.variables[name] for name in outer.variables if name not in scope.own_cells}
    frame = Frame(path, outer.routine, scope, variables, outer, outer.name)
    for target in walk([it.node.target for it in parts.clauses[:level]]):
        for name in names_bound_by(target):
            if name in scope.own_cells:
                frame.write(name, outer.read(name))
    caller, path.position = path.position, frame
    try:
        clause.assign(frame, item)
        if not all(path.decide(condition(frame)) for condition in clause.conditions):
            return _SKIPPED
        if level + 1 == len(parts.clauses):
            return parts.element(frame)
        return Traversal(
            parts.clauses[level + 1].iterable(frame), partial(_run_clause, parts, level + 1, frame)
        )
    finally:
        path.position = caller


def holds_of_all(traversal: Traversal, test: Callable[[Any], Formula]) -> Formula:
    def passes(result: Any) -> Formula:
        return result is _SKIPPED or (
            holds_of_all(result, test) if type(result) is Traversal else test(result)
        )

    if is_unbounded(traversal.iterable):
        count, result = traversal.indexed()
        return at_every_index(count, lambda index: passes(result(index)))
    path, so_far = current.path, list[Formula]()
    for item in operations.iterate(traversal.iterable):
        so_far.append(summarise_condition(lambda: passes(traversal.result(item)), path.smt.all(so_far)))  # noqa: B023
        if not traversal.may_read_ahead and not path.decide(so_far[-1]):
            return False
    return path.smt.all(so_far)


def holds_of_any(traversal: Traversal, test: Callable[[Any], Formula]) -> Formula:
    not_ = current.path.smt.not_
    return not_(holds_of_all(traversal, lambda it: not_(test(it))))


@models_each(all, any, arguments=1, first=True)
def _all_or_any(function: Any, values: Any) -> Any:
    if not (traversal := traversal_of(values, may_be_nested=True)):
        return NO_MODEL
    return boolean((holds_of_all if function is all else holds_of_any)(traversal, operations.truth_of))


@models(sum, first=True)
def _sum(values: Any, /, start: Any = 0) -> Any:
    if kind_of(start) not in (int, Fraction) or not (traversal := traversal_of(values, may_be_nested=True)):
        return NO_MODEL
    value = _add_up(traversal, as_fraction=kind_of(start) is Fraction or path_context().in_specification)
    return value if type(start) is int and not start else start + value


def _add_up(traversal: Traversal, *, as_fraction: bool) -> Any:
    """Python's sum is a Fraction only if some term is. With `as_fraction`, it is one if some term can be."""
    logic, path = current_logic(), current.path

    def term_of(result: Any) -> Any:
        if result is _SKIPPED:
            return 0
        if type(result) is Traversal:
            return _add_up(result, as_fraction=as_fraction)
        if (kind := kind_of(result)) not in (int, bool, Fraction):
            path.refuse(f"a sum of any number of terms takes ints and Fractions, not a {kind.__name__}")
        return result

    def encode_term(term: Any) -> Encoded:
        is_int = kind_of(term) is not Fraction
        return encode((is_int, int_value(int_term(term)) if is_int else 0, Number(Fraction, real_term(term))))

    if not is_unbounded(traversal.iterable):
        return sum(term_of(traversal.result(item)) for item in operations.iterate(traversal.iterable))
    (count, result), index = traversal.indexed(), path.fresh(logic.int)
    layout, terms = summarise(lambda: encode_term(term_of(result(index))), logic.in_range(index, count)).value
    if layout is NOTHING:
        return 0
    are_ints = for_all(logic, index, logic.zero, count, logic.formula(terms[0]))
    whole, real = (sum_over(logic, index, logic.zero, count, it) for it in terms[1:])
    if are_ints is not True:
        if as_fraction or path.decide(logic.not_(are_ints)):
            return Number(Fraction, real)
        if not path_context().in_summary:
            path.assume(logic.equal(real, logic.make("int2real", whole)))
    return int_value(whole)


def collect_items(values: Any) -> Items | None:
    """Of an iterable or a comprehension of any length. None for any other value."""
    if not (traversal := traversal_of(values)):
        return None
    logic, path = current_logic(), current.path
    (count, result), index = traversal.indexed(), path.fresh(logic.int)

    def encode_element() -> Encoded:
        if type(element := result(index)) is Traversal:
            path.refuse("a list of any length is made with one `for`")
        path.assume(element is not _SKIPPED)
        with refusing_without_layout(_NOT_AN_ITEM):
            encoded = encode(element)
        if not encoded.layout.outlives_the_run():
            path.refuse(_NOT_AN_ITEM)
        freeze(element)
        return encoded

    is_kept = summarise_condition(lambda: result(index) is not _SKIPPED, logic.in_range(index, count))
    layout, terms = summarise(encode_element, logic.in_range(index, count)).value

    def item_at(place: Term) -> Encoded:
        source = place if is_kept is True else select(logic, index, count, path.smt.term(is_kept), place)
        return Encoded(layout, [logic.substitute(it, [index], [source]) for it in terms])

    if is_kept is True:
        return Items.tabulate(count, item_at)
    return Items.tabulate(logic.larger(count_where(logic, index, count, is_kept), logic.zero), item_at)


@models_each(list, tuple, arguments=1, first=True)
def _list_or_tuple(kind: type, values: Any) -> Any:
    if isinstance(values, AnyLength) and values.kind is not str:
        return values if values.kind is kind is tuple else new_sequence(kind, values.items)
    return new_sequence(kind, items) if (items := collect_items(values)) else NO_MODEL


@models(A_STARRED_ITEM)
def _starred(before: Any, values: Any) -> Any:
    return before + operations.call(list, values) if is_unbounded(values) else NO_MODEL
