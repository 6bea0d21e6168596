"""Symbolic lists, tuples, text and bytes of any length, with their operators. Their methods are in `models/`.

An item is held encoded, and can itself be such a sequence, so `encode` and `decode` are here too. A list that
is encoded is held by its value, which is exact only as long as nobody changes it. It is therefore *frozen*:
a later change to it is refused.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial, partialmethod, reduce
from typing import Any, NoReturn

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import Number, boolean, real_term, truth
from lemmacheck.engine.proofs.refusals import Infeasible
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import as_number
from lemmacheck.engine.proofs.text.strings import row_of
from lemmacheck.engine.proofs.unbounded.context import current_logic, path_context
from lemmacheck.engine.proofs.unbounded.ints import (
    at_least_zero,
    int_term,
    int_value,
    is_int_or_bool,
    require_machine_word,
)
from lemmacheck.engine.proofs.unbounded.layouts import (
    Constant,
    Either,
    Encoded,
    NoLayout,
    Product,
    Scalar,
    SequenceOf,
    encode_formula,
    product_of,
    refusing_without_layout,
    scalar,
    terms_as,
)
from lemmacheck.engine.proofs.unbounded.sequences import itemwise
from lemmacheck.engine.proofs.unbounded.sequences.items import Items, one_by_one
from lemmacheck.engine.proofs.unbounded.sequences.itemwise import Indexed
from lemmacheck.engine.proofs.unknowns import Member

SEQUENCES = (list, tuple, str, bytes)
CODE_BOUNDS: dict[type, tuple[int, int]] = {str: (0, sys.maxunicode), bytes: (0, 255)}
_MOST_PLAIN_ITEMS = 300
_DEEPEST = 4
_TOO_MIXED = "these items are too many or too mixed to go with a sequence of any length"
_MAY_BE_SHARED = (
    "a list is changed that a loop, a contract or a list of any length may hold under another name"
)


def new_sequence(kind: type, items: Items) -> "AnyLength":
    current.path.is_abstract = True
    return heap.note_new(AnyList(list, items)) if kind is list else AnyLength(kind, items)


def as_any_length(value: Any) -> "AnyLength":
    """A list, a tuple, a str or bytes as it is now, to be read at symbolic indices."""
    with refusing_without_layout(_TOO_MIXED):
        return AnyLength(kind_of(value), items_of(value))


class AnyLength(Symbolic):
    __slots__ = ("items", "kind")
    __hash__ = Symbolic.__hash__

    def __init__(self, kind: type, items: Items) -> None:
        self.kind, self.items = kind, items

    def refuse(self, operation: str) -> NoReturn:
        current.path.refuse(f"{operation} is not modelled on a {self.kind.__name__} of any length")

    def length(self) -> Any:
        return int_value(self.items.count)

    def truth(self) -> Formula:
        return current_logic().is_positive(self.items.count)

    def indexed(self) -> Indexed:
        items = self.items
        return Indexed(items.count, lambda index: freeze(decode(items.at(index))))

    def at(self, index: Term) -> Any:
        """The index must be in range."""
        item = self.indexed().at(index)
        if self.kind not in CODE_BOUNDS:
            return item
        code = int_value(int_term(item), CODE_BOUNDS[self.kind])
        return operations.call(chr, code) if self.kind is str else code

    def __iter__(self) -> Iterator[Any]:
        return heap.note_new(one_by_one(lambda: self.items.count, self.at))

    def index_term(self, index: Any) -> Term:
        """The index as counted from the front. It raises if there is no such item."""
        logic, count = current_logic(), self.items.count
        if not is_int_or_bool(index):
            self.refuse(f"an index of type {kind_of(index).__name__}")
        for place in (int_term(index), logic.add(int_term(index), count)):
            if current.path.decide(logic.in_range(place, count)):
                return place
        raise IndexError(f"{self.kind.__name__} index out of range")

    def bound_term(self, bound: Any) -> Term:
        """One end of a slice, as counted from the front and kept within the sequence."""
        logic, count = current_logic(), self.items.count
        if not is_int_or_bool(bound):
            self.refuse(f"a slice by a {kind_of(bound).__name__}")
        place = int_term(bound)
        if current.path.implies(logic.and_(logic.is_natural(place), logic.at_most(place, count))):
            return place
        from_the_end = logic.larger(logic.add(place, count), logic.zero)
        return logic.ite(logic.less(place, logic.zero), from_the_end, logic.smaller(place, count))

    def _ends(self, cut: slice) -> tuple[Term, Term]:
        logic = current_logic()
        start = logic.zero if cut.start is None else self.bound_term(cut.start)
        end = self.items.count if cut.stop is None else self.bound_term(cut.stop)
        if cut.start is None or cut.stop is None or current.path.implies(logic.at_most(start, end)):
            return start, end
        return start, logic.larger(start, end)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is not slice:
            return self.at(self.index_term(index))
        logic, items, step = current_logic(), self.items, 1 if index.step is None else index.step
        if type(step) is int and step > 0:
            items = items.between(*self._ends(index))
            if step > 1:
                count = logic.make("div", logic.add(items.count, step - 1), logic.number(step))
                items = items.gather(count, partial(logic.times, step))
        elif type(step) is int and step == -1 and index.start is None and index.stop is None:
            items = items.gather(items.count, partial(logic.sub, logic.sub(items.count, 1)))
        else:
            self.refuse("a slice with this step")
        return new_sequence(self.kind, items)

    def _is_like(self, other: Any) -> bool:
        """Whether it is of the same type. Python's own sequences have nothing to do with one another."""
        kind = kind_of(other)
        if kind is not self.kind and (issubclass(kind, self.kind) or kind in (bytearray, memoryview)):
            self.refuse(f"an operation with a {kind.__name__}")
        return kind is self.kind

    def __add__(self, other: Any) -> Any:
        return new_sequence(self.kind, _concatenate(self, other)) if self._is_like(other) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return new_sequence(self.kind, _concatenate(other, self)) if self._is_like(other) else NotImplemented

    def __mul__(self, times: Any) -> Any:
        logic, items = current_logic(), self.items
        if not is_int_or_bool(times):
            self.refuse(f"* by a {kind_of(times).__name__}")
        # Too many copies are a matter of memory, unless they are empty.
        require_machine_word(int_term(times), may_be_above=self.truth())
        copies = at_least_zero(int_term(times))
        if items.count is logic.one:
            return new_sequence(self.kind, items.gather(copies, lambda _: logic.zero))
        count = logic.simplify(logic.make("mul", items.count, copies))
        return new_sequence(self.kind, items.gather(count, lambda at: logic.make("mod", at, items.count)))

    __rmul__ = __mul__

    def _compare(self, name: str, other: Any) -> Any:
        if not self._is_like(other):
            return NotImplemented
        this, that = self.indexed(), as_any_length(other).indexed()
        if name not in ("eq", "ne"):
            return boolean(itemwise.are_in_order(name, this, that))
        are_equal = itemwise.have_equal_items(this, that)
        return boolean(are_equal if name == "eq" else current.path.smt.not_(are_equal))

    __eq__, __ne__ = partialmethod(_compare, "eq"), partialmethod(_compare, "ne")
    __lt__, __le__ = partialmethod(_compare, "lt"), partialmethod(_compare, "le")
    __gt__, __ge__ = partialmethod(_compare, "gt"), partialmethod(_compare, "ge")

    def part_to_find(self, part: Any) -> Indexed:
        if kind_of(part) is not self.kind:
            self.refuse(f"looking for a {kind_of(part).__name__}")
        return as_any_length(part).indexed()

    def contains(self, item: Any) -> Any:
        if self.kind in CODE_BOUNDS:
            return boolean(itemwise.has_part(self.indexed(), self.part_to_find(item)))
        return boolean(itemwise.has_item(self.indexed(), item))


class AnyList(AnyLength):
    __slots__ = ()
    is_mutable = True
    modelled = frozenset({"append"})

    def state(self) -> ObjectState:
        return ObjectState(None, (self.items,))

    def restore(self, state: ObjectState) -> None:
        (self.items,) = state.items

    def become(self, items: Items) -> None:
        heap.before_write(self)
        self.items = items

    def splice(self, start: Term, end: Term, values: Any) -> None:
        """`self[start:end] = values`."""
        items = self.items
        if kind_of(values) not in (list, tuple):
            values = operations.call(list, values)
        if self.items is not items:
            self.refuse("a change during another")
        before, after = items.between(current_logic().zero, start), items.between(end, items.count)
        self.become(_concatenate(before, values, after))

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is not slice:
            with refusing_without_layout(_TOO_MIXED):
                self.become(self.items.with_item(self.index_term(index), encode(freeze(value))))
        elif index.step is None:
            self.splice(*self._ends(index), value)
        else:
            self.refuse("a change to a slice with a step")

    def __delitem__(self, index: Any) -> None:
        if type(index) is slice:
            self[index] = []
        else:
            self.splice(place := self.index_term(index), current_logic().add(place, 1), [])

    def append(self, value: Any, /) -> None:
        self += [value]

    def __iadd__(self, values: Any) -> "AnyList":
        if kind_of(values) not in (list, tuple, range):
            self.refuse(f"extend by a {kind_of(values).__name__}")  # which might read the list as it grows
        self.splice(self.items.count, self.items.count, values)
        return self

    def __imul__(self, times: Any) -> "AnyList":
        self.become((self * times).items)
        return self


def _concatenate(*sequences: Any) -> Items:
    with refusing_without_layout(_TOO_MIXED):
        return reduce(Items.followed_by, map(items_of, sequences))


def items_of(value: Any, depth: int = 0) -> Items:
    """Of a list, a tuple, a str or bytes, whether its length is fixed or not."""
    if isinstance(value, Items | AnyLength):
        return value if isinstance(value, Items) else value.items
    if kind_of(value) in CODE_BOUNDS:  # text with one of a few lengths needs no fork
        row = row_of(value)
        values, count = [as_number(row.at(at).code) for at in range(len(row.slots))], row.length
    else:
        values, count = list(value), len(value)
    if len(values) > _MOST_PLAIN_ITEMS:
        raise NoLayout(_TOO_MIXED)
    items = Items.of([encode(it, depth + 1) for it in values])
    freeze(tuple(values))
    return replace(items, count=int_term(count))


def encode(value: Any, depth: int = 0) -> Encoded:
    """It raises `NoLayout` for what cannot be encoded. The lists among a list's items are frozen."""
    kind, logic = kind_of(value), current_logic()
    if depth > _DEEPEST:
        raise NoLayout(f"a value is nested over {_DEEPEST} deep")
    if kind is bool:
        return encode_formula(truth(value))
    if kind in (int, Fraction):
        return Encoded(scalar(kind), [int_term(value) if kind is int else real_term(value)])
    if kind is Member and is_symbolic(value):
        return Encoded(Scalar(Member, logic.sort_of(value.form)), [value.form])
    if kind in CODE_BOUNDS:  # also the empty string has codes for items
        layout = SequenceOf(kind, scalar(int))
        return Encoded(layout, terms_as(layout, items_of(value).encoded(kind)))
    if kind in (list, Items) or isinstance(value, AnyLength):
        return items_of(value, depth).encoded(kind)
    if is_symbolic(value):
        raise NoLayout(f"an unknown {kind.__name__} cannot go with something of any size")
    if issubclass(kind, tuple) and not hasattr(value, "__dict__"):
        return product_of((encode(it, depth + 1) for it in tuple.__iter__(value)), kind)
    return Encoded(Constant(value), [])


def decode(value: Encoded) -> Any:
    """It forks the path if the value can be of several types."""
    path, (layout, terms) = current.path, value
    match layout:
        case Scalar(kind):
            if kind is bool:
                return boolean(current_logic().formula(terms[0]))
            return int_value(terms[0]) if kind is int else Number(kind, terms[0])
        case Constant(constant):
            # A summary or a contract makes one float or tuple where Python makes many, so `is` is refused.
            return _without_identity(constant) if type(constant) is float else constant
        case Product(kind):
            return _without_identity(tuple.__new__(kind, list(map(decode, layout.split(terms)))))
        case Either():
            return decode(next(it for tag, it in layout.cases(terms) if path.decide(tag)))
        case SequenceOf(kind, item):
            items = Items(item, at_least_zero(layout.count(terms)), terms[1:])
            return items if kind is Items else new_sequence(kind, items)
    return path.end(Infeasible())  # no value has the layout `NOTHING`


def _without_identity(value: Any) -> Any:
    current.path.merged_objects[id(value)] = value
    return value


def lists_in(value: Any) -> Iterator[Any]:
    """The lists that `encode` would copy."""
    if kind_of(value) is list:
        yield value
    if type(value) is list or issubclass(type(value), tuple):
        for item in value:
            yield from lists_in(item)


def freeze(value: Any, why: str = _MAY_BE_SHARED) -> Any:
    """From now on, a change to any list in the value is refused."""
    for each in lists_in(value):
        current.path.frozen[id(_without_identity(each))] = why
        path_context().frozen_lists.append(each)
    return value
