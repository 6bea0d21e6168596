"""Lists, tuples, text and bytes whose length is unknown."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.numeric.integers import Bounds
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic, kind_of
from lemmacheck.engine.proofs.unbounded import items as contents
from lemmacheck.engine.proofs.unbounded import summaries
from lemmacheck.engine.proofs.unbounded.context import require_a_machine_word, the_logic
from lemmacheck.engine.proofs.unbounded.layouts import NoLayout, int_term, int_value
from lemmacheck.engine.proofs.unbounded.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.sums import total

CODES: dict[type, Bounds] = {str: (0, 0x10FFFF), bytes: (0, 255)}
MOST_ROUNDS_UNROLLED = 64
_ROUNDS_TRIED = 4  # before it is asked whether they end


def each(count: Term, holds: Callable[[Term], Formula]) -> Formula:
    """Whether it holds at every index below the count."""
    logic = the_logic()
    index = current.path.fresh(logic.int)
    body = summaries.condition(lambda: holds(index), logic.within(logic.zero, index, count))
    return for_all(logic, index, logic.zero, count, body)


def some(count: Term, holds: Callable[[Term], Formula]) -> Formula:
    smt = current.path.smt
    return smt.not_(each(count, lambda index: smt.not_(holds(index))))


def is_small(count: Term | None) -> bool:
    logic = the_logic()
    return count is not None and current.path.implies(
        logic.at_most(count, logic.number(MOST_ROUNDS_UNROLLED))
    )


def one_by_one(count: Callable[[], Term | None], item: Callable[[Term], Any]) -> Iterator[Any]:
    """Forks the path at each item, which suits code that takes only the first few."""
    logic, taken = the_logic(), 0
    while (end := count()) is None or current.path.decide(logic.less(logic.number(taken), end)):
        small = current.path.proof.small_size
        is_due = taken == (4 + 2 * small.length if small else _ROUNDS_TRIED)
        if is_due and end is not None and logic.constant(end) is None and not is_small(end):
            current.path.refuse(
                "this takes the items of a sequence of any length one by one;"
                " use the sequence itself, and not an iterator, in a `for` loop or in all, any or sum"
            )
        yield item(logic.number(taken))
        taken += 1


def are_equal(this: Any, that: Any) -> Formula:
    return operations.is_same_or_equal(this, that)


def is_int(value: Any) -> bool:
    return kind_of(value) in (int, bool)


def sequence(kind: type, items: "contents.Items") -> "AnyLength":
    current.path.is_abstract = True
    return heap.note_new(AnyList(list, items)) if kind is list else AnyLength(kind, items)


def any_length(value: Any) -> "AnyLength":
    """A list, a tuple, a str or bytes as it is now, to be read at unknown places."""
    try:
        return AnyLength(kind_of(value), contents.items_of(value))
    except NoLayout:
        current.path.refuse("these items are too many or too mixed to go with a sequence of any length")


class AnyLength(Symbolic):
    __slots__ = ("items", "kind")
    __hash__ = Symbolic.__hash__

    def __init__(self, kind: type, items: "contents.Items") -> None:
        self.kind, self.items = kind, items

    @property
    def modelled(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset({"startswith", "endswith", "count"} if self.kind in CODES else {"count", "index"})

    def refuse(self, operation: str) -> NoReturn:
        current.path.refuse(f"{operation} is not modelled on a {self.kind.__name__} of any length")

    def at(self, index: Term) -> Any:
        """The index is in range."""
        if self.kind not in CODES:
            return self.items.at(index)
        code = int_value(int_term(self.items.at(index)), CODES[self.kind])
        return operations.call(chr, code) if self.kind is str else code

    def _like(self, items: "contents.Items") -> "AnyLength":
        return sequence(self.kind, items)

    def length(self) -> Any:
        return int_value(self.items.count)

    def truth(self) -> Formula:
        return the_logic().less(the_logic().zero, self.items.count)

    def __iter__(self) -> Iterator[Any]:
        return heap.note_new(one_by_one(lambda: self.items.count, self.at))

    def __copy__(self) -> "AnyLength":
        return self._like(self.items) if self.is_mutable else self

    def __deepcopy__(self, memo: object) -> "AnyLength":
        return self.__copy__()  # lists among its items cannot be changed

    def _place(self, index: Any) -> Term:
        logic, path, count = the_logic(), current.path, self.items.count
        if not is_int(index):
            self.refuse(f"an index of type {kind_of(index).__name__}")
        place = int_term(index)
        if path.decide(logic.within(logic.zero, place, count)):
            return place
        if path.decide(logic.within(logic.zero, logic.add(place, count), count)):
            return logic.add(place, count)
        raise IndexError(f"{self.kind.__name__} index out of range")

    def _edge(self, index: Any, default: Term) -> Term:
        """One end of a slice."""
        logic, path, count = the_logic(), current.path, self.items.count
        if index is None:
            return default
        if not is_int(index):
            self.refuse(f"a slice by a {kind_of(index).__name__}")
        place = int_term(index)
        if path.implies(logic.smt.all([logic.at_most(logic.zero, place), logic.at_most(place, count)])):
            return place
        from_the_end = logic.larger(logic.add(place, count), logic.zero)
        return logic.choose(logic.less(place, logic.zero), from_the_end, logic.smaller(place, count))

    def _ends(self, part: slice) -> tuple[Term, Term]:
        logic = the_logic()
        start, end = self._edge(part.start, logic.zero), self._edge(part.stop, self.items.count)
        if part.start is None or part.stop is None or current.path.implies(logic.at_most(start, end)):
            return start, end
        return start, logic.larger(start, end)

    def __getitem__(self, index: Any) -> Any:
        logic, items = the_logic(), self.items
        if type(index) is not slice:
            return self.at(self._place(index))
        step = 1 if index.step is None else index.step
        if type(step) is int and step > 0:
            items = items.part(*self._ends(index))
            if step > 1:
                count = logic.smt.make("div", logic.add(items.count, step - 1), logic.number(step))
                items = items.moved(count, lambda place: logic.times(step, place))
            return self._like(items)
        if type(step) is not int or step != -1 or index.start is not None or index.stop is not None:
            self.refuse("a slice with this step")
        return self._like(items.moved(items.count, lambda place: logic.sub(logic.sub(items.count, 1), place)))

    def _is_like(self, other: Any) -> bool:
        """Whether it is of the same type. Python's own sequences have nothing to do with one another."""
        kind = kind_of(other)
        if kind is not self.kind and (issubclass(kind, self.kind) or kind in (bytearray, memoryview)):
            self.refuse(f"an operation with a {kind.__name__}")
        return kind is self.kind

    def _joined(self, first: Any, second: Any) -> "contents.Items":
        try:
            return any_length(first).items.followed_by(any_length(second).items)
        except NoLayout:
            self.refuse("a mix of so many types")

    def __add__(self, other: Any) -> Any:
        return self._like(self._joined(self, other)) if self._is_like(other) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return self._like(self._joined(other, self)) if self._is_like(other) else NotImplemented

    def __mul__(self, times: Any) -> Any:
        logic, items = the_logic(), self.items
        if not is_int(times):
            self.refuse(f"* by a {kind_of(times).__name__}")
        copies = int_term(times)
        # Too many copies are a matter of memory, unless they are empty.
        require_a_machine_word(copies, may_be_above=self.truth())
        if not current.path.implies(logic.at_most(logic.zero, copies)):
            copies = logic.larger(copies, logic.zero)
        if items.count is logic.one:
            return self._like(items.moved(copies, lambda _: logic.zero))
        count = logic.simplified(logic.smt.make("mul", items.count, copies))
        return self._like(items.moved(count, lambda place: logic.smt.make("mod", place, items.count)))

    __rmul__ = __mul__

    def _agrees(self, other: "AnyLength", count: Term, start: Term | int = 0) -> Formula:
        """Whether so many items, from the start, equal the other's first."""
        logic = the_logic()
        return each(count, lambda at: are_equal(self.items.at(logic.add(at, start)), other.items.at(at)))

    def __eq__(self, other: Any) -> Any:
        if not self._is_like(other):
            return NotImplemented
        logic, that = the_logic(), any_length(other)
        is_as_long = logic.equal(self.items.count, that.items.count)
        count = that.items.count if logic.constant(that.items.count) is not None else self.items.count
        agrees = summaries.condition(lambda: self._agrees(that, count), is_as_long)
        return boolean(logic.smt.all([is_as_long, agrees]))

    def __ne__(self, other: Any) -> Any:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else is_equal ^ True

    def _ordered(self, name: str, other: Any) -> Any:
        """The first items that differ decide, or else the lengths."""
        if not self._is_like(other):
            return NotImplemented
        logic, smt, that = the_logic(), current.path.smt, any_length(other)
        shared = logic.smaller(self.items.count, that.items.count)

        def decides(place: Term) -> Formula:
            mine, theirs = self.items.at(place), that.items.at(place)
            if current.path.decide(are_equal(mine, theirs)):
                return False
            return smt.all(
                [operations.truth_of(operations.binary(name, mine, theirs)), self._agrees(that, place)]
            )

        by_length = operations.truth_of(getattr(operator, name)(self.length(), that.length()))
        return boolean(smt.any([some(shared, decides), smt.all([by_length, self._agrees(that, shared)])]))

    def __lt__(self, other: Any) -> Any:
        return self._ordered("lt", other)

    def __le__(self, other: Any) -> Any:
        return self._ordered("le", other)

    def __gt__(self, other: Any) -> Any:
        return self._ordered("gt", other)

    def __ge__(self, other: Any) -> Any:
        return self._ordered("ge", other)

    def _text(self, part: Any) -> "AnyLength":
        if kind_of(part) is not self.kind:
            self.refuse(f"looking for a {kind_of(part).__name__}")
        return any_length(part)

    def _has_at(self, part: "AnyLength", start: Term) -> Any:
        fits = the_logic().at_most(part.items.count, self.items.count)
        agrees = summaries.condition(lambda: self._agrees(part, part.items.count, start), fits)
        return boolean(current.path.smt.all([fits, agrees]))

    def startswith(self, part: Any, *ends: Any) -> Any:
        return (
            self.refuse("startswith with a range")
            if ends
            else self._has_at(self._text(part), the_logic().zero)
        )

    def endswith(self, part: Any, *ends: Any) -> Any:
        end = self.refuse("endswith with a range") if ends else self._text(part)
        return self._has_at(end, the_logic().sub(self.items.count, end.items.count))

    def contains(self, item: Any) -> Any:
        if self.kind not in CODES:
            return boolean(some(self.items.count, lambda at: are_equal(self.at(at), item)))
        logic, part = the_logic(), self._text(item)
        starts = logic.add(logic.sub(self.items.count, part.items.count), 1)
        return boolean(some(starts, lambda start: self._agrees(part, part.items.count, start)))

    def count(self, item: Any, *ends: Any) -> Any:
        logic, count = the_logic(), self.items.count
        if ends or (self.kind in CODES and self._text(item).items.count is not logic.one):
            self.refuse("count, but of one item,")
        wanted = any_length(item).items.at(logic.zero) if self.kind in CODES else item
        index = current.path.fresh(logic.int)
        is_it = summaries.condition(
            lambda: are_equal(self.items.at(index), wanted), logic.within(logic.zero, index, count)
        )
        return int_value(total(logic, index, logic.zero, count, logic.choose(is_it, logic.one, logic.zero)))

    def index(self, item: Any, *ends: Any) -> Any:
        logic, path = the_logic(), current.path
        if ends:
            self.refuse("index with a range")
        if not path.decide(self.contains(item).truth() if self.items.layout else False):
            raise ValueError(f"it is not in the {self.kind.__name__}")
        path.assume(logic.within(logic.zero, first := path.fresh(logic.int), self.items.count))
        path.assume(are_equal(self.at(first), item))
        path.assume(path.smt.not_(some(first, lambda at: are_equal(self.at(at), item))))
        return int_value(first)


class AnyList(AnyLength):
    __slots__ = ()
    is_mutable = True
    modelled = frozenset({"append", "clear", "copy", "count", "extend", "index", "insert", "pop", "reverse"})

    def state(self) -> ObjectState:
        return ObjectState(None, (self.items,))

    def restore(self, state: ObjectState) -> None:
        (self.items,) = state.items

    def _become(self, items: "contents.Items") -> None:
        heap.before_write(self)
        self.items = items

    def _replace(self, start: Term, end: Term, values: Any) -> None:
        """`self[start:end] = values`."""
        items = self.items
        if kind_of(values) not in (list, tuple):
            values = operations.call(list, values)
        before = AnyLength(list, self._joined(AnyLength(list, items.part(the_logic().zero, start)), values))
        self._become(self._joined(before, AnyLength(list, items.part(end, items.count))))

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is not slice:
            try:
                self._become(self.items.with_item(self._place(index), value))
            except NoLayout:
                self.refuse(f"storing this {kind_of(value).__name__}")
        elif index.step is None:
            self._replace(*self._ends(index), value)
        else:
            self.refuse("a change to a slice with a step")

    def __delitem__(self, index: Any) -> None:
        if type(index) is slice:
            self[index] = []
        else:
            self.pop(index)

    def __iadd__(self, values: Any) -> "AnyList":
        self.extend(values)
        return self

    def __imul__(self, times: Any) -> "AnyList":
        self._become((self * times).items)
        return self

    def append(self, value: Any, /) -> None:
        self.extend([value])

    def extend(self, values: Any, /) -> None:
        if kind_of(values) not in (list, tuple, range):
            self.refuse(f"extend by a {kind_of(values).__name__}")  # which might read the list as it grows
        self._replace(self.items.count, self.items.count, values)

    def insert(self, index: Any, value: Any, /) -> None:
        if index is None:
            raise TypeError("the index of insert is an int")
        place = self._edge(index, self.items.count)
        require_a_machine_word(int_term(index))
        self._replace(place, place, [value])

    def pop(self, index: Any = -1, /) -> Any:
        try:
            value = self.at(place := self._place(index))
        except IndexError:
            require_a_machine_word(int_term(index))
            raise
        self._replace(place, the_logic().add(place, 1), [])
        return value

    def clear(self) -> None:
        self[:] = []

    def copy(self) -> Any:
        return self[:]

    def reverse(self) -> None:
        self._become(self[::-1].items)
