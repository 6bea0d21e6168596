"""`all`, `any`, `sum` and `list` over any number of items. The body is run once, on an unknown index."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import Comprehension, comprehension_of
from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.scopes import names_bound_by, walk
from lemmacheck.engine.proofs.numeric.arithmetic import Number, boolean, real_term
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded import summaries
from lemmacheck.engine.proofs.unbounded.context import is_for_all_sizes, mode, the_logic
from lemmacheck.engine.proofs.unbounded.items import Items
from lemmacheck.engine.proofs.unbounded.layouts import int_term, int_value
from lemmacheck.engine.proofs.unbounded.quantifiers import exists
from lemmacheck.engine.proofs.unbounded.selections import kept, position
from lemmacheck.engine.proofs.unbounded.sequences import AnyLength, each, sequence
from lemmacheck.engine.proofs.unbounded.sums import total
from lemmacheck.engine.proofs.unbounded.views import is_unbounded, view_of

SKIPPED: Any = object()  # in place of an item that an `if` leaves out


class Source(NamedTuple):
    """An iterable, or one `for` of a comprehension."""

    iterable: Any
    result: Callable[[Any], Any]  # for an item: the element, `SKIPPED`, or the `Source` of the next `for`

    def indexed(self) -> tuple[Term, Callable[[Term], Any]]:
        """How many items there are, and the result for each index."""
        view = view_of(self.iterable)
        if view is None or (count := view.count()) is None:
            current.path.refuse("this goes through something endless")
        return count, lambda index: self.result(view.at(index))


def source_of(value: Any) -> Source | None:
    """None if the interpreter can go through it item by item."""
    if is_unbounded(value):
        return Source(value, lambda item: item)
    if not is_for_all_sizes() or not (parts := comprehension_of(value)):
        return None
    if not is_unbounded(parts.iterable) and not (len(parts.clauses) > 1):
        return None
    return _clause(parts, 0, parts.frame, parts.iterator or parts.iterable)


def _clause(parts: Comprehension, level: int, outer: Frame, iterable: Any) -> Source:
    clause, path, scope = parts.clauses[level], current.path, outer.scope

    def result(item: Any) -> Any:
        # Each item has a frame of its own, so that setting the variables changes nothing older.
        variables = {name: outer.variables[name] for name in outer.variables if name not in scope.own_cells}
        frame = Frame(path, outer.routine, scope, variables, outer, outer.name)
        for name in scope.own_cells if level else ():
            if name in _names_before(parts, level):
                frame.write(name, outer.read(name))
        path.position = frame
        try:
            clause.assign(frame, item)
            if not all(path.decide(condition(frame)) for condition in clause.conditions):
                return SKIPPED
            if level + 1 == len(parts.clauses):
                return parts.element(frame)
            return _clause(parts, level + 1, frame, parts.clauses[level + 1].iterable(frame))
        finally:
            path.position = frame.caller

    return Source(iterable, result)


def _names_before(parts: Comprehension, level: int) -> set[str]:
    return {
        name
        for clause in parts.clauses[:level]
        for it in walk([clause.node.target])
        for name in names_bound_by(it)
    }


def holds_of_all(source: Source, test: Callable[[Any], Formula]) -> Formula:
    def holds(result: Any) -> Formula:
        return result is SKIPPED or (holds_of_all(result, test) if type(result) is Source else test(result))

    if is_unbounded(source.iterable):
        count, result = source.indexed()
        return each(count, lambda index: holds(result(index)))
    smt, so_far = current.path.smt, list[Formula]()
    for item in operations.iterate(source.iterable):
        so_far.append(summaries.condition(lambda: holds(source.result(item)), smt.all(so_far)))  # noqa: B023
    return smt.all(so_far)


def holds_of_any(source: Source, test: Callable[[Any], Formula]) -> Formula:
    smt = current.path.smt
    return smt.not_(holds_of_all(source, lambda it: smt.not_(test(it))))


@models(all, arguments=1, first=True)
def _all(values: Any) -> Any:
    return boolean(holds_of_all(source, operations.truth_of)) if (source := source_of(values)) else NO_MODEL


@models(any, arguments=1, first=True)
def _any(values: Any) -> Any:
    return boolean(holds_of_any(source, operations.truth_of)) if (source := source_of(values)) else NO_MODEL


@models(sum, first=True)
def _sum(values: Any, /, start: Any = 0) -> Any:
    if kind_of(start) not in (int, Fraction) or not (source := source_of(values)):
        return NO_MODEL
    value = _total(source, is_fraction=kind_of(start) is Fraction or mode().is_specification)
    return value if type(start) is int and not start else start + value


def _total(source: Source, *, is_fraction: bool) -> Any:
    """Python's sum is a Fraction only if some term is. With `is_fraction`, it is one if some term can be."""
    logic, path = the_logic(), current.path

    def term(result: Any) -> Any:
        value = (
            0
            if result is SKIPPED
            else _total(result, is_fraction=is_fraction)
            if type(result) is Source
            else result
        )
        if kind_of(value) not in (int, bool, Fraction):
            path.refuse(
                f"a sum of any number of terms takes ints and Fractions, not a {kind_of(value).__name__}"
            )
        return value

    def parts(value: Any) -> tuple[bool, Any, Any]:
        is_real = kind_of(value) is Fraction
        return is_real, 0 if is_real else int_value(int_term(value)), Number(Fraction, real_term(value))

    if not is_unbounded(source.iterable):
        return sum(term(source.result(item)) for item in operations.iterate(source.iterable))
    (count, result), index = source.indexed(), path.fresh(logic.int)
    found = summaries.summary(lambda: parts(term(result(index))), logic.within(logic.zero, index, count))
    if found is None:
        return 0
    has_fraction = exists(logic, index, logic.zero, count, logic.formula(found.terms[0]))
    whole, real = (total(logic, index, logic.zero, count, it) for it in found.terms[1:])
    if has_fraction is not False and (is_fraction or path.decide(has_fraction)):
        return Number(Fraction, real)
    if has_fraction is not False and not mode().is_summarising:
        path.assume(logic.equal(real, logic.smt.make("int2real", whole)))
    return int_value(whole)


def items_from(source: Source) -> Items:
    logic, path = the_logic(), current.path
    (count, result), index = source.indexed(), path.fresh(logic.int)
    in_range = logic.within(logic.zero, index, count)

    def element() -> Any:
        if type(value := result(index)) is Source:
            path.refuse("a list of any length is made with one `for`")
        path.assume(value is not SKIPPED)
        return value

    is_kept = summaries.condition(lambda: result(index) is not SKIPPED, in_range)
    found = summaries.summary(element, in_range)
    if found is None:
        return Items(None, logic.zero, [])
    place = logic.index
    if is_kept is not True:
        place = position(logic, index, path.smt.term(is_kept), count, logic.index)
        count = logic.larger(kept(logic, index, path.smt.term(is_kept), count), logic.zero)
    return Items.made_of(found.layout, count, [logic.substituted(it, [index], [place]) for it in found.terms])


def _collector(kind: type) -> None:
    @models(kind, arguments=1, first=True)
    def model(values: Any) -> Any:
        if isinstance(values, AnyLength) and values.kind is not str:
            return values if values.kind is kind is tuple else sequence(kind, values.items)
        if (parts := comprehension_of(values)) and not is_unbounded(parts.iterable):
            return NO_MODEL
        return sequence(kind, items_from(source)) if (source := source_of(values)) else NO_MODEL


_collector(list)
_collector(tuple)
