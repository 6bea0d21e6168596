"""One unknown character or byte, as its code.

A code is a plain int, a symbolic int, a `Choice` between two codes, or a code `Mapped` through a table.
The last two are kept as they are for as long as possible: a test such as `c.lower() == "k"` is moved through
them to the input, where it reads `c in "KkK"`, and z3 never sees the table of `lower`.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import (
    Number,
    convert_int,
    int_form,
    merge_numbers,
    number,
    truth,
)
from lemmacheck.engine.proofs.numeric.integers import IntForm
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.text.tables import Ranges, ranges_of


def all_of(*formulas: Formula) -> Formula:
    return current.path.smt.all(formulas)


def any_of(*formulas: Formula) -> Formula:
    return current.path.smt.any(formulas)


def not_(formula: Formula) -> Formula:
    return current.path.smt.not_(formula)


def if_else(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return then if then is otherwise else current.path.smt.ite_formula(condition, then, otherwise)


def decide(formula: Formula) -> bool:
    return current.path.decide(formula)


class Table:
    """A function on codes, which leaves alone those that it does not list."""

    def __init__(self, entries: dict[int, int]) -> None:
        self.entries = entries

    def __call__(self, code: int) -> int:
        return self.entries.get(code, code)

    @cached_property
    def by_shift(self) -> dict[int, Ranges]:
        codes = defaultdict(list)
        for code, image in self.entries.items():
            codes[image - code].append(code)
        return {shift: ranges_of(moved) for shift, moved in codes.items() if shift}


class Mapped:
    def __init__(self, source: Number, table: Table) -> None:
        self.source, self.table = source, table

    @cached_property
    def number(self) -> Any:
        shift: Any = 0
        for amount, ranges in self.table.by_shift.items():
            shift = merge_numbers(is_in(self.source, ranges), amount, shift)
        return self.source + shift


class Choice:
    """The condition is built only if a test can tell the two codes apart."""

    def __init__(self, condition: Callable[[], Formula], then: "Code", otherwise: "Code") -> None:
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self.has_table: bool = _has_table(then) or _has_table(otherwise)
        self.answers: dict[object, Formula] = {}  # choices share their parts, so each is asked only once

    @cached_property
    def number(self) -> Any:
        return merge_numbers(self.condition(), as_number(self.then), as_number(self.otherwise))

    def test(self, question: object, ask: "Callable[[Code], Formula]") -> Formula:
        if question not in self.answers:
            then, otherwise = ask(self.then), ask(self.otherwise)
            self.answers[question] = then if then is otherwise else if_else(self.condition(), then, otherwise)
        return self.answers[question]


Code: TypeAlias = int | Number | Mapped | Choice


def as_number(code: Code) -> Any:
    return code.number if isinstance(code, Mapped | Choice) else code


def code_under(code: Code, model: Model) -> int:
    while isinstance(code, Choice):
        code = code.then if current.path.smt.is_true(model, code.condition()) else code.otherwise
    if isinstance(code, Mapped):
        return code.table(code.source.value_in(model))
    return code if isinstance(code, int) else code.value_in(model)


def narrowed(value: Any, low: int, high: int) -> Any:
    """The int with these bounds, for use only where it lies between them."""
    if type(value := convert_int(value, int)) is not Number:
        return min(max(value, low), high)
    whole = int_form(value)
    least, most = whole.bounds or (low, high)
    if least > high or most < low:
        return low
    return number(int, IntForm(whole.term, (max(least, low), min(most, high)), whole.width))


def chosen_code(condition: Formula, then: Code, otherwise: Code) -> Code:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return then if _key(then) == _key(otherwise) else Choice(lambda: condition, then, otherwise)


def mapped(code: Code, table: Table) -> Code:
    done: dict[Choice, Code] = {}

    def through(code: Code) -> Code:
        if isinstance(code, Choice):
            if code not in done:
                done[code] = Choice(code.condition, through(code.then), through(code.otherwise))
            return done[code]
        if isinstance(code, Mapped):
            return Mapped(code.source, _composed(code.table, table))
        return table(code) if isinstance(code, int) else Mapped(code, table)

    return through(code)


def is_in(code: Code, ranges: Ranges) -> Formula:
    if isinstance(code, int):
        return _holds(ranges, code)
    if isinstance(code, Mapped):
        return is_in(code.source, _preimage(code.table, ranges))
    if isinstance(code, Choice):
        return code.test(ranges, lambda part: is_in(part, ranges))
    path = current.path
    if (question := (is_in, _key(code), ranges)) not in path.proof.formulas:
        whole = int_form(code)
        path.proof.formulas[question] = path.smt.any([integers.between(whole, *it) for it in ranges])
    return path.proof.formulas[question]


def is_one_of(code: Code, characters: str) -> Formula:
    return is_in(code, _ranges_of_text(characters))


def are_equal(this: Code, that: Code) -> Formula:
    if _key(this) == _key(that):
        return True
    for one, other in ((this, that), (that, this)):
        if isinstance(other, int):
            return is_in(one, ((other, other),))
    for one, other in ((this, that), (that, this)):
        if isinstance(one, Choice) and (one.has_table or not isinstance(other, Choice) or other.has_table):
            return one.test(_key(other), lambda part: are_equal(part, other))  # noqa: B023
    (source, table), (other_source, other_table) = _source_and_table(this), _source_and_table(that)
    if _key(source) == _key(other_source):
        return not_(is_in(source, _differences(table, other_table)))
    return truth(as_number(this) == as_number(that))


def is_less(this: Code, that: Code) -> Formula:
    if isinstance(that, int):
        return that > 0 and is_in(this, ((0, that - 1),))
    if isinstance(this, int):
        return not_(is_in(that, ((0, this),)))
    return truth(as_number(this) < as_number(that))


_IDENTITY = Table({})


def _key(code: Code) -> object:
    """Codes with equal keys are equal. A symbolic int cannot be a key itself."""
    if isinstance(code, Mapped):
        return _key(code.source), code.table
    return code.form[:3] if isinstance(code, Number) else code


def _has_table(code: Code) -> bool:
    return code.has_table if isinstance(code, Choice) else isinstance(code, Mapped)


def _source_and_table(code: Code) -> tuple[Code, Table]:
    return (code.source, code.table) if isinstance(code, Mapped) else (code, _IDENTITY)


def _holds(ranges: Ranges, code: int) -> bool:
    after = bisect_right(ranges, code, key=lambda it: it[0])
    return after > 0 and code <= ranges[after - 1][1]


@lru_cache(maxsize=256)
def _ranges_of_text(characters: str) -> Ranges:
    return ranges_of(map(ord, characters))


@lru_cache(maxsize=256)
def _composed(first: Table, second: Table) -> Table:
    return Table({code: second(first(code)) for code in first.entries | second.entries})


@lru_cache(maxsize=256)
def _differences(this: Table, that: Table) -> Ranges:
    return ranges_of(code for code in this.entries | that.entries if this(code) != that(code))


@lru_cache(maxsize=4096)
def _preimage(table: Table, ranges: Ranges) -> Ranges:
    """The codes that the table sends into the ranges."""
    moved = [code for code, image in table.entries.items() if _holds(ranges, code) != _holds(ranges, image)]
    return _toggled(ranges, moved)


def _toggled(ranges: Ranges, codes: Iterable[int]) -> Ranges:
    """With each of the codes taken out if it is in, and put in if it is not."""
    edges: set[int] = set()
    for low, high in (*ranges, *((code, code) for code in codes)):
        edges ^= {low, high + 1}
    ordered = sorted(edges)
    return tuple((low, end - 1) for low, end in zip(ordered[::2], ordered[1::2], strict=True))
