"""Layouts: the types of the values that can be encoded as a fixed number of terms.

A value must be encoded to be an item of a sequence of any length, a variable that a loop changes, or an
argument or a result of a contract. A loop's variable may be `None` and later an int, so two layouts can be
joined into one that holds the values of both, and the terms of a value can be widened to that layout.

    (3, "ab")       Product(tuple, (Scalar(int), SequenceOf(str, Scalar(int))))     [3, 2, an array]
    None or 3       Either((Constant(None), Scalar(int)))                           [a tag, 3]

`sequences/any_length.py` encodes Python's values, and decodes them again.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.refusals import Refusal
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import current_logic
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all

_MOST_ALTERNATIVES = 4


class NoLayout(Refusal):
    """The value, or the mix of values, cannot be encoded."""


@contextmanager
def refusing_without_layout(complaint: str) -> Iterator[None]:
    try:
        yield
    except NoLayout:
        current.path.refuse(complaint)


class Encoded(NamedTuple):
    layout: "ValueLayout"
    terms: Sequence[Term]


class ValueLayout:
    """This class itself is the layout that holds no value, as that of the items of `[]` does."""

    @property
    def parts(self) -> Sequence["ValueLayout"]:
        return ()

    def sorts(self) -> list[Term]:
        return [sort for part in self.parts for sort in part.sorts()]

    def joined(self, other: "ValueLayout") -> "ValueLayout | None":
        """One layout for the values of both, if they are of one type. Neither is an `Either`."""
        return self if self == other else None

    def widen(self, value: Encoded) -> Sequence[Term]:
        """The terms in this layout of a value that it holds. The value's layout is no `Either`."""
        return value.terms

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        """A condition under which two values cannot be told apart."""
        logic = current_logic()
        return logic.and_(*map(logic.equal, these, those))

    def fresh(self) -> list[Term]:
        """The terms of any value."""
        return [current.path.fresh(sort) for sort in self.sorts()]

    def unused(self) -> list[Term]:
        """Terms that are never read."""
        return [current.path.smt.variable("unused", sort) for sort in self.sorts()]

    def walk(self) -> Iterator["ValueLayout"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def objects(self) -> list[Any]:
        """Those that its values hold as they are, other than `None`."""
        return [it.value for it in self.walk() if isinstance(it, Constant) and it.value is not None]

    def outlives_the_run(self) -> bool:
        """Whether it holds no object that the next run would make anew. Of a NaN, the identity counts."""
        return all(type(it) is float and not math.isnan(it) for it in self.objects())

    def holds_lists(self) -> bool:
        return any(isinstance(it, SequenceOf) and it.kind is list for it in self.walk())


NOTHING = ValueLayout()


@dataclass(frozen=True)
class Scalar(ValueLayout):
    kind: type  # int, bool, Fraction or Member
    sort: Term

    def sorts(self) -> list[Term]:
        return [self.sort]


def scalar(kind: type) -> Scalar:
    logic = current_logic()
    return Scalar(kind, {int: logic.int, bool: logic.bool, Fraction: logic.real}[kind])


@dataclass(frozen=True, eq=False)
class Constant(ValueLayout):
    """One object, such as `None` or a function. It needs no terms."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self.value is other.value

    def __hash__(self) -> int:
        return hash(type(self.value))


@dataclass(frozen=True)
class Product(ValueLayout):
    """A tuple or a named tuple of a fixed length: the terms of each field in turn."""

    kind: type
    fields: tuple[ValueLayout, ...]

    @property
    def parts(self) -> Sequence[ValueLayout]:
        return self.fields

    def split(self, terms: Sequence[Term]) -> list[Encoded]:
        rest = iter(terms)
        return [Encoded(it, list(islice(rest, len(it.sorts())))) for it in self.fields]

    def joined(self, other: ValueLayout) -> ValueLayout | None:
        if isinstance(other, Product) and (other.kind, len(other.fields)) == (self.kind, len(self.fields)):
            return Product(self.kind, tuple(map(join, self.fields, other.fields)))
        return None

    def widen(self, value: Encoded) -> Sequence[Term]:
        assert isinstance(value.layout, Product)
        fields = zip(value.layout.split(value.terms), self.fields, strict=True)
        return [term for narrow, wide in fields for term in terms_as(wide, narrow)]

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        pairs = zip(self.split(these), self.split(those), strict=True)
        return current_logic().and_(*(this.layout.same(this.terms, that.terms) for this, that in pairs))


def product_of(values: Iterable[Encoded], kind: type = tuple) -> Encoded:
    values = list(values)
    layout = Product(kind, tuple(it.layout for it in values))
    return Encoded(layout, [term for it in values for term in it.terms])


@dataclass(frozen=True)
class Either(ValueLayout):
    """A tag, which is the number of an alternative, and then the terms of each alternative."""

    alternatives: tuple[ValueLayout, ...]

    @property
    def parts(self) -> Sequence[ValueLayout]:
        return self.alternatives

    def sorts(self) -> list[Term]:
        return [current_logic().int, *super().sorts()]

    def cases(self, terms: Sequence[Term]) -> list[tuple[Formula, Encoded]]:
        """The value is that of the first case whose condition holds."""
        return _by_index(terms[0], Product(tuple, self.alternatives).split(terms[1:]))

    def widen(self, value: Encoded) -> Sequence[Term]:
        tag = next(at for at, it in enumerate(self.alternatives) if holds(it, value.layout))
        terms = [current_logic().number(tag)]
        for at, it in enumerate(self.alternatives):
            terms += terms_as(it, value) if at == tag else it.unused()
        return terms

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        logic = current_logic()
        pairs = zip(self.cases(these), self.cases(those), strict=True)
        cases = [
            (tag, encode_formula(this.layout.same(this.terms, that.terms)))
            for (tag, this), (_, that) in pairs
        ]
        return logic.and_(logic.equal(these[0], those[0]), logic.formula(by_cases(cases).terms[0]))


@dataclass(frozen=True)
class SequenceOf(ValueLayout):
    """The length, and then an array for each term of an item. The items of text and bytes are their codes."""

    kind: type
    item: ValueLayout

    @property
    def parts(self) -> Sequence[ValueLayout]:
        return (self.item,)

    def sorts(self) -> list[Term]:
        logic = current_logic()
        return [logic.int, *map(logic.array_sort, self.item.sorts())]

    def count(self, terms: Sequence[Term]) -> Term:
        return current_logic().zero if self.item is NOTHING else terms[0]

    def at(self, terms: Sequence[Term], index: Term) -> Encoded:
        logic = current_logic()
        return Encoded(self.item, [logic.item(array, index) for array in terms[1:]])

    def fresh(self) -> list[Term]:
        terms = super().fresh()
        current.path.assume(current_logic().is_natural(terms[0]))
        return terms

    def joined(self, other: ValueLayout) -> ValueLayout | None:
        if isinstance(other, Product | SequenceOf) and other.kind is self.kind:
            return SequenceOf(self.kind, reduce(join, other.parts, self.item))
        return None

    def widen(self, value: Encoded) -> Sequence[Term]:
        logic, (layout, terms) = current_logic(), value
        index = logic.new_index(terms)
        if isinstance(layout, SequenceOf):
            count, item = layout.count(terms), layout.at(terms, index)
        else:
            assert isinstance(layout, Product)
            count, item = logic.number(len(layout.fields)), item_among(layout.split(terms), index)
        return [count, *(logic.array(index, it) for it in terms_as(self.item, item))]

    def same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        logic, count = current_logic(), self.count(these)
        index = logic.new_index([*these, *those])
        are_same = self.item.same(self.at(these, index).terms, self.at(those, index).terms)
        return logic.and_(
            logic.equal(count, self.count(those)), for_all(logic, index, logic.zero, count, are_same)
        )


def join(this: ValueLayout, that: ValueLayout) -> ValueLayout:
    """A layout for the values of both. It equals `this` if that is wide enough."""
    if this is NOTHING or that is NOTHING:
        return that if this is NOTHING else this
    alternatives = list(_alternatives_of(this))
    for new in _alternatives_of(that):
        for at, old in enumerate(alternatives):
            if both := old.joined(new) or new.joined(old):
                alternatives[at] = both
                break
        else:
            alternatives.append(new)
    if len(alternatives) > _MOST_ALTERNATIVES:
        raise NoLayout(f"one place holds values of over {_MOST_ALTERNATIVES} types")
    return alternatives[0] if len(alternatives) == 1 else Either(tuple(alternatives))


def _alternatives_of(layout: ValueLayout) -> Sequence[ValueLayout]:
    return layout.alternatives if isinstance(layout, Either) else (layout,)


def holds(wide: ValueLayout, narrow: ValueLayout) -> bool:
    try:
        return join(wide, narrow) == wide
    except NoLayout:
        return False


def terms_as(wide: ValueLayout, value: Encoded) -> Sequence[Term]:
    """The terms of the value in a layout that holds its own."""
    if value.layout == wide:
        return value.terms
    if value.layout is NOTHING:
        return wide.unused()
    if isinstance(value.layout, Either):
        return by_cases(value.layout.cases(value.terms), wide).terms
    return wide.widen(value)


def by_cases(cases: Sequence[tuple[Formula, Encoded]], layout: ValueLayout | None = None) -> Encoded:
    """The value of the first case whose condition holds, or else of the last."""
    layout = layout or reduce(join, (value.layout for _, value in cases), NOTHING)
    terms = terms_as(layout, cases[-1][1]) if cases else layout.unused()
    for condition, value in reversed(cases[:-1]):
        terms = [_ite(condition, *pair) for pair in zip(terms_as(layout, value), terms, strict=True)]
    return Encoded(layout, terms)


def _ite(condition: Formula, then: Term, otherwise: Term) -> Term:
    """A formula stays an `and` or an `or` where it can, so that each quantifier in it has one polarity."""
    logic = current_logic()
    if logic.sort_of(then) is not logic.bool:
        return logic.ite(condition, then, otherwise)
    return logic.smt.term(logic.smt.ite_formula(condition, logic.formula(then), logic.formula(otherwise)))


def _by_index(index: Term, values: Sequence[Encoded]) -> list[tuple[Formula, Encoded]]:
    logic = current_logic()
    last = len(values) - 1
    return [(at == last or logic.equal(index, logic.number(at)), it) for at, it in enumerate(values)]


def item_among(values: Sequence[Encoded], index: Term) -> Encoded:
    return by_cases(_by_index(index, values))


def encode_formula(formula: Formula) -> Encoded:
    return Encoded(scalar(bool), [current.path.smt.term(formula)])
