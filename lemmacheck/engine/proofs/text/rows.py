"""How a symbolic string is held: as a row of slots.

A slot holds a code and a guard, the condition under which it is part of the string. So the result of
`s.replace("&", "&amp;")`, of a slice at a symbolic index, or of merging two branches is one row with more
guards, and not a path for each outcome. Only `Row.codes` forks.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.numeric.arithmetic import boolean, merge_numbers, truth
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.text.codes import Code, are_equal, choose_code, is_less
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, any_so_far, decide, if_else, not_

MOST_SLOTS = 20_000
_MOST_SLOTS_TO_COUNT = 12  # past this, z3 is slower at finding the characters' places than forks are


class Slot(NamedTuple):
    guard: Formula
    code: Code


class UnaryCounter:
    """How many of the conditions hold before each place, in unary: the encoding that z3 is best at."""

    def __init__(self, conditions: Sequence[Formula]) -> None:
        self._conditions = conditions
        self._at_least: list[list[Formula]] = [[True] * (len(conditions) + 1)]

    def at_least(self, count: int) -> list[Formula]:
        """For each place and for the end: whether that many hold before it."""
        count = min(count, len(self._conditions) + 1)
        while len(self._at_least) <= count:
            reached_here = map(all_of, self._conditions, self._at_least[-1])
            self._at_least.append([False, *any_so_far(reached_here)])
        return self._at_least[count]


class Row:
    """In a *packed* row each guard implies the one before, so slot k is character k."""

    def __init__(self, slots: Iterable[Slot], *, is_packed: bool = False) -> None:
        self.slots = tuple(slot for slot in slots if slot.guard is not False)
        self.is_packed = is_packed or all(slot.guard is True for slot in self.slots[:-1])
        self._characters: dict[int, Slot] = {}
        if len(self.slots) > MOST_SLOTS:
            current.path.refuse(f"an unknown string may be over {MOST_SLOTS:,} characters long")

    @staticmethod
    def of(codes: Iterable[Code]) -> "Row":
        return Row(Slot(True, code) for code in codes)

    def __iter__(self) -> Iterator[Slot]:
        return iter(self.slots)

    @cached_property
    def reverse(self) -> "Row":
        return Row(self.slots[::-1])

    @cached_property
    def _counter(self) -> UnaryCounter:
        return UnaryCounter([slot.guard for slot in self.slots])

    @cached_property
    def offsets(self) -> list[Any]:
        """For each slot, its index in the string if it is part of it."""
        if self.is_packed:
            return list(range(len(self.slots)))
        return list(accumulate((boolean(guard) for guard, _ in self.slots[:-1]), initial=0))

    @cached_property
    def length(self) -> Any:
        slots_by_guard: dict[Formula, int] = defaultdict(int)  # no `Counter`, which the proof may have hooked
        for guard, _ in self.slots:
            slots_by_guard[guard] += 1
        return sum(merge_numbers(guard, count, 0) for guard, count in slots_by_guard.items())

    def is_longer_than(self, count: int) -> Formula:
        if not 0 <= count < len(self.slots):
            return count < 0
        return self.slots[count].guard if self.is_packed else self._counter.at_least(count + 1)[-1]

    def at(self, index: int) -> Slot:
        """The character at an index of at least 0, guarded by there being one."""
        if index >= len(self.slots):
            return Slot(False, 0)
        if self.is_packed:
            return self.slots[index]
        if index not in self._characters:
            reached = self._counter.at_least(index + 1)
            self._characters[index] = Slot(reached[-1], self.first(reached[1:]))
        return self._characters[index]

    def first(self, conditions: Sequence[Formula]) -> Code:
        """The code of the first slot whose condition holds, if any does."""
        options = [
            (it, slot.code) for it, slot in zip(conditions, self.slots, strict=True) if it is not False
        ]

        def among(start: int, end: int) -> Code:  # a balanced tree, so that no recursion is deep
            if end - start == 1:
                return options[start][1]
            middle = (start + end) // 2
            is_early = any_of(*(condition for condition, _ in options[start:middle]))
            return choose_code(is_early, among(start, middle), among(middle, end))

        return among(0, len(options)) if options else 0

    def codes(self) -> list[Code]:
        """The characters in order. Each length gets a path of its own, or in a long row each guard."""
        if not self.is_packed and len(self.slots) > _MOST_SLOTS_TO_COUNT:
            return [code for guard, code in self if decide(guard)]
        codes: list[Code] = []
        while decide(self.is_longer_than(len(codes))):
            codes.append(self.at(len(codes)).code)
        return codes

    def every(self, test: Callable[[Code], Formula]) -> Formula:
        return all_of(*(any_of(not_(guard), test(code)) for guard, code in self))

    def some(self, test: Callable[[Code], Formula]) -> Formula:
        return any_of(*(all_of(guard, test(code)) for guard, code in self))

    def after(self, test: Callable[[Code], Formula], at_first: Formula = False) -> list[Formula]:
        """For each slot, and for the end: whether the character before it passes the test."""
        found = [at_first]
        for guard, code in self:
            found.append(if_else(guard, test(code), found[-1]))
        return found

    def where(self, conditions: Iterable[Formula], *, is_prefix: bool = False) -> "Row":
        """Keeps each slot only under its condition. Say `is_prefix` if each implies the one before."""
        slots = (
            Slot(all_of(guard, kept), code) for (guard, code), kept in zip(self, conditions, strict=False)
        )
        return Row(slots, is_packed=self.is_packed and is_prefix)

    def from_index(self, index: Any) -> list[Formula]:
        """For each slot that is part of the string: whether it is in `string[index:]`."""
        if is_symbolic(index):
            start = merge_numbers(truth(index < 0), index + self.length, index)
            return [truth(offset >= start) for offset in self.offsets]
        if index < 0:
            if self.is_packed:
                return [not_(self.is_longer_than(place - index)) for place in range(len(self.slots))]
            return [not_(it) for it in self.reverse.from_index(-index)[::-1]]
        if self.is_packed:
            return [place >= index for place in range(len(self.slots))]
        return self._counter.at_least(index)[:-1]

    def between(self, start: Any, stop: Any) -> "Row":
        """As a slice, whose bounds are ints or None."""
        if start is None and stop is None:
            return self
        begun = self.from_index(0 if start is None else start)
        ended = [False] * len(begun) if stop is None else self.from_index(stop)
        kept = [all_of(after, not_(past)) for after, past in zip(begun, ended, strict=True)]
        return self.where(kept, is_prefix=all(type(it) is bool for it in begun))

    def starts_with(self, prefix: "Row") -> Formula:
        conditions = []
        for index in range(min(len(prefix.slots), len(self.slots) + 1)):
            (is_wanted, wanted), (is_there, code) = prefix.at(index), self.at(index)
            conditions.append(any_of(not_(is_wanted), all_of(is_there, are_equal(code, wanted))))
        return all_of(*conditions)

    def equals(self, other: "Row") -> Formula:
        these, those, conditions = list(self), list(other), []
        for end in (-1, 0):  # at either end, two slots with the same guard can be compared directly
            while these and those and these[end].guard is those[end].guard:
                (guard, this), (_, that) = these.pop(end), those.pop(end)
                conditions.append(any_of(not_(guard), are_equal(this, that)))
        this_rest, that_rest = Row(these, is_packed=self.is_packed), Row(those, is_packed=other.is_packed)
        for index in range(min(len(these), len(those)) + 1):
            (has_this, this), (has_that, that) = this_rest.at(index), that_rest.at(index)
            if has_this is False or has_that is False:
                conditions.append(not_(any_of(has_this, has_that)))
            else:
                conditions.append(if_else(has_this, all_of(has_that, are_equal(this, that)), not_(has_that)))
        return all_of(*conditions)

    def precedes(self, other: "Row") -> Formula:
        rest: Formula = False
        for index in range(min(len(self.slots), len(other.slots)), -1, -1):
            (has_this, this), (has_that, that) = self.at(index), other.at(index)
            is_smaller = any_of(is_less(this, that), all_of(are_equal(this, that), rest))
            rest = all_of(has_that, any_of(not_(has_this), is_smaller))
        return rest


def choose_row(condition: Term, then: Row, otherwise: Row) -> Row:
    """One row for both, slot by slot. Slots with one guard stay in step, from either end."""

    def choose(this: Slot, that: Slot) -> Slot:
        is_this = this.guard is not False and (that.guard is False or condition)
        return Slot(if_else(condition, this.guard, that.guard), choose_code(is_this, this.code, that.code))

    are_packed = then.is_packed and otherwise.is_packed
    these, those, head, tail = list(then), list(otherwise), [], []
    while these and those and these[0].guard is those[0].guard:
        head.append(choose(these.pop(0), those.pop(0)))
    while not are_packed and these and those and these[-1].guard is those[-1].guard:
        tail.append(choose(these.pop(), those.pop()))
    pairs = itertools.zip_longest(these, those, fillvalue=Slot(False, 0))
    return Row([*head, *itertools.starmap(choose, pairs), *reversed(tail)], is_packed=are_packed)
