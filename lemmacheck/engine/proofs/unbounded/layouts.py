"""How a Python value is laid out as a fixed number of terms, to be an item, an argument or a result.

A loop's variable may be `None` and later an int, so two layouts join into one that holds values of either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import Bit, Number, int_form, number, real_term, truth
from lemmacheck.engine.proofs.numeric.integers import IntForm
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import the_logic
from lemmacheck.engine.proofs.unknowns import Member

_MOST_ALTERNATIVES = 4


class NoLayout(Exception):
    """The value, or the mix of values, cannot be laid out as terms."""


class Layout:
    def sorts(self) -> list[Term]:
        raise NotImplementedError

    def flatten(self, value: Any, own: "Layout") -> list[Term]:
        """`own` is the value's own layout, which this one holds."""
        raise NotImplementedError

    def rebuild(self, terms: Sequence[Term]) -> Any:
        """It forks the path if the value can be of several types."""
        raise NotImplementedError

    def joined(self, other: "Layout") -> "Layout | None":
        """One layout for the values of both, if they are of one type."""
        return self if self == other else None

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        """A condition under which the two values cannot be told apart."""
        return the_logic().smt.all(map(the_logic().equal, these, those))

    def fresh(self) -> list[Term]:
        return [current.path.fresh(sort) for sort in self.sorts()]

    def unused(self) -> list[Term]:
        """Terms for a place that is never read."""
        return [current.path.smt.variable("unused", sort) for sort in self.sorts()]


def int_term(value: Any) -> Term:
    return integers.as_integer(int_form(value))


def int_value(term: Term, bounds: tuple[int, int] | None = None) -> Any:
    constant = the_logic().constant(term)
    return Number(int, IntForm(term, bounds)) if constant is None else constant


@dataclass(frozen=True)
class Scalar(Layout):
    kind: type  # int, bool, Fraction or Member
    sort: Term

    def sorts(self) -> list[Term]:
        return [self.sort]

    def flatten(self, value: Any, own: Layout) -> list[Term]:
        if self.kind is bool:
            return [current.path.smt.term(truth(value))]
        if self.kind is Member:
            return [value.form]
        return [int_term(value) if self.kind is int else real_term(value)]

    def rebuild(self, terms: Sequence[Term]) -> Any:
        if self.kind is bool:
            return number(bool, Bit(the_logic().formula(terms[0])))
        return int_value(terms[0]) if self.kind is int else Number(self.kind, terms[0])


def scalar(kind: type) -> Scalar:
    logic = the_logic()
    return Scalar(kind, {int: logic.int, bool: logic.bool, Fraction: logic.real}[kind])


@dataclass(frozen=True, eq=False)
class Constant(Layout):
    """One object, such as `None` or a function."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self.value is other.value

    def __hash__(self) -> int:
        return hash(type(self.value))

    def sorts(self) -> list[Term]:
        return []

    def flatten(self, value: Any, own: Layout) -> list[Term]:
        return []

    def rebuild(self, terms: Sequence[Term]) -> Any:
        if type(self.value) is float:  # a quantifier or a contract makes one, where Python makes many
            current.path.merged_objects[id(self.value)] = self.value
        return self.value


def split(layouts: Sequence[Layout], terms: Sequence[Term]) -> Iterator[list[Term]]:
    """The terms of each layout in turn."""
    rest = iter(terms)
    return (list(islice(rest, len(layout.sorts()))) for layout in layouts)


@dataclass(frozen=True)
class Record(Layout):
    """A tuple or a named tuple of a fixed length."""

    kind: type
    fields: tuple[Layout, ...]

    def sorts(self) -> list[Term]:
        return [sort for field in self.fields for sort in field.sorts()]

    def flatten(self, value: Any, own: Layout) -> list[Term]:
        assert isinstance(own, Record)
        parts = zip(self.fields, tuple.__iter__(value), own.fields, strict=True)
        return [term for field, item, its_own in parts for term in field.flatten(item, its_own)]

    def rebuild(self, terms: Sequence[Term]) -> Any:
        parts = zip(self.fields, split(self.fields, terms), strict=True)
        value: Any = tuple.__new__(self.kind, [field.rebuild(its_terms) for field, its_terms in parts])
        current.path.merged_objects[id(value)] = value  # so that `is` is refused
        return value

    def joined(self, other: Layout) -> Layout | None:
        if isinstance(other, Record) and (other.kind, len(other.fields)) == (self.kind, len(self.fields)):
            return Record(self.kind, tuple(map(join, self.fields, other.fields)))
        return None

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        parts = zip(self.fields, split(self.fields, these), split(self.fields, those), strict=True)
        return the_logic().smt.all(field.same(this, that) for field, this, that in parts)


@dataclass(frozen=True)
class Either(Layout):
    """A tag for the alternative, and then the terms of each. A tag out of range means the last."""

    alternatives: tuple[Layout, ...]

    def sorts(self) -> list[Term]:
        return [the_logic().int, *(sort for it in self.alternatives for sort in it.sorts())]

    def flatten(self, value: Any, own: Layout) -> list[Term]:
        tag = next(at for at, it in enumerate(self.alternatives) if holds(it, own))
        parts = [
            it.flatten(value, own) if at == tag else it.unused() for at, it in enumerate(self.alternatives)
        ]
        return [the_logic().number(tag), *(term for part in parts for term in part)]

    def rebuild(self, terms: Sequence[Term]) -> Any:
        logic, parts = the_logic(), list(split(self.alternatives, terms[1:]))
        for tag, layout in enumerate(self.alternatives[:-1]):
            if current.path.decide(logic.equal(terms[0], logic.number(tag))):
                return layout.rebuild(parts[tag])
        return self.alternatives[-1].rebuild(parts[-1])

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        logic, layouts = the_logic(), self.alternatives
        parts = zip(layouts, split(layouts, these[1:]), split(layouts, those[1:]), strict=True)
        *others, formula = [layout.same(this, that) for layout, this, that in parts]
        for tag, own in reversed(list(enumerate(others))):
            formula = logic.smt.ite_formula(logic.equal(these[0], logic.number(tag)), own, formula)
        return logic.smt.all([logic.equal(these[0], those[0]), formula])


def join(this: Layout, that: Layout) -> Layout:
    """A layout for the values of both. It is `this` itself if that is wide enough."""
    alternatives = list(alternatives_of(this))
    for new in alternatives_of(that):
        for at, old in enumerate(alternatives):
            if (both := old.joined(new) or new.joined(old)) is not None:
                alternatives[at] = both
                break
        else:
            alternatives.append(new)
    if len(alternatives) > _MOST_ALTERNATIVES:
        raise NoLayout
    return alternatives[0] if len(alternatives) == 1 else Either(tuple(alternatives))


def alternatives_of(layout: Layout) -> tuple[Layout, ...]:
    return layout.alternatives if isinstance(layout, Either) else (layout,)


def holds(wide: Layout, narrow: Layout) -> bool:
    try:
        return join(wide, narrow) == wide
    except NoLayout:
        return False


def chosen(condition: Formula, then: Term, otherwise: Term) -> Term:
    """A formula stays an `and` or an `or` where it can, so that each quantifier in it has one polarity."""
    logic = the_logic()
    if logic.sort_of(then) is not logic.bool:
        return logic.choose(condition, then, otherwise)
    return logic.smt.term(logic.smt.ite_formula(condition, logic.formula(then), logic.formula(otherwise)))
