"""One symbolic character or byte, as its code.

A code is a plain int, a symbolic int, a `CodeChoice` between two codes, or a `MappedCode`, which is a code
sent through a table. The last two are kept as they are for as long as possible. A test such as
`c.lower() == "k"` is moved through them to the input, where it reads `c in "KkK"`. z3 never sees the table.
"""

import bisect
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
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
from lemmacheck.engine.proofs.text.formulas import any_of, if_else, not_
from lemmacheck.engine.proofs.text.unicode_tables import Ranges, ranges_of


class CodeMap:
    """A function on codes, which leaves alone those that it does not list."""

    def __init__(self, entries: dict[int, int]) -> None:
        self.entries = entries

    def __call__(self, code: int) -> int:
        return self.entries.get(code, code)

    @cached_property
    def by_shift(self) -> dict[int, Ranges]:
        """For each amount that it adds to some codes, those codes."""
        codes = defaultdict(list)
        for code, image in self.entries.items():
            codes[image - code].append(code)
        return {shift: ranges_of(moved) for shift, moved in codes.items() if shift}


_IDENTITY = CodeMap({})


class MappedCode:
    def __init__(self, source: Number, table: CodeMap) -> None:
        self.source, self.table = source, table

    @cached_property
    def number(self) -> Any:
        shift: Any = 0
        for amount, ranges in self.table.by_shift.items():
            shift = merge_numbers(is_in(self.source, ranges), amount, shift)
        return self.source + shift


class CodeChoice:
    """The condition is built only if a test can tell the two codes apart."""

    def __init__(self, condition: Callable[[], Formula], then: "Code", otherwise: "Code") -> None:
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self.has_table: bool = _has_table(then) or _has_table(otherwise)
        self._answers: dict[object, Formula] = {}  # choices share their parts, so each is asked only once

    @cached_property
    def number(self) -> Any:
        return merge_numbers(self.condition(), as_number(self.then), as_number(self.otherwise))

    def test(self, question: object, ask: "Callable[[Code], Formula]") -> Formula:
        if question not in self._answers:
            then, otherwise = ask(self.then), ask(self.otherwise)
            self._answers[question] = (
                then if then is otherwise else if_else(self.condition(), then, otherwise)
            )
        return self._answers[question]


Code: TypeAlias = int | Number | MappedCode | CodeChoice


def as_number(code: Code) -> Any:
    return code.number if isinstance(code, MappedCode | CodeChoice) else code


def code_in(model: Model, code: Code) -> int:
    while isinstance(code, CodeChoice):
        code = code.then if current.path.smt.is_true(model, code.condition()) else code.otherwise
    if isinstance(code, MappedCode):
        return code.table(code.source.value_in(model))
    return code if isinstance(code, int) else code.value_in(model)


def with_bounds(value: Any, low: int, high: int) -> Any:
    """An int or a code as an int with these bounds. It may be used only where it does lie between them."""
    if type(value := convert_int(as_number(value), int)) is not Number:
        return min(max(value, low), high)
    form = int_form(value)
    least, most = form.bounds or (low, high)
    if least > high or most < low:
        return low
    return number(int, IntForm(form.term, (max(least, low), min(most, high)), form.width))


def clamp(value: Any, low: int, high: int) -> Any:
    raised = merge_numbers(truth(value < low), low, value)
    return with_bounds(merge_numbers(truth(value > high), high, raised), low, high)


def choose_code(condition: Formula, then: Code, otherwise: Code) -> Code:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return then if _key(then) == _key(otherwise) else CodeChoice(lambda: condition, then, otherwise)


def map_code(code: Code, table: CodeMap) -> Code:
    done: dict[CodeChoice, Code] = {}

    def through(code: Code) -> Code:
        if isinstance(code, CodeChoice):
            if code not in done:
                done[code] = CodeChoice(code.condition, through(code.then), through(code.otherwise))
            return done[code]
        if isinstance(code, MappedCode):
            return MappedCode(code.source, _compose(code.table, table))
        return table(code) if isinstance(code, int) else MappedCode(code, table)

    return through(code)


def is_in(code: Code, ranges: Ranges) -> Formula:
    if isinstance(code, int):
        return _contains(ranges, code)
    if isinstance(code, MappedCode):
        return is_in(code.source, _preimage(code.table, ranges))
    if isinstance(code, CodeChoice):
        return code.test(ranges, lambda part: is_in(part, ranges))
    formulas = current.path.proof.formulas
    if (question := (is_in, _key(code), ranges)) not in formulas:
        form = int_form(code)
        formulas[question] = any_of(*(integers.between(form, *it) for it in ranges))
    return formulas[question]


def is_one_of(code: Code, characters: str) -> Formula:
    return is_in(code, _ranges_of_text(characters))


def are_equal(this: Code, that: Code) -> Formula:
    if _key(this) == _key(that):
        return True
    for one, other in ((this, that), (that, this)):
        if isinstance(other, int):
            return is_in(one, ((other, other),))
    for one, other in ((this, that), (that, this)):
        # Comparing each side of a choice keeps tables away from z3. Two choices with no table go to z3 whole.
        if isinstance(one, CodeChoice) and (
            one.has_table or not isinstance(other, CodeChoice) or other.has_table
        ):
            return one.test(_key(other), partial(are_equal, that=other))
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


def _key(code: Code) -> object:
    """Codes with equal keys are equal. A symbolic int cannot be a key itself."""
    if isinstance(code, MappedCode):
        return _key(code.source), code.table
    return code.form[:3] if isinstance(code, Number) else code


def _has_table(code: Code) -> bool:
    return code.has_table if isinstance(code, CodeChoice) else isinstance(code, MappedCode)


def _source_and_table(code: Code) -> tuple[Code, CodeMap]:
    return (code.source, code.table) if isinstance(code, MappedCode) else (code, _IDENTITY)


def _contains(ranges: Ranges, code: int) -> bool:
    after = bisect.bisect_right(ranges, code, key=lambda it: it[0])
    return after > 0 and code <= ranges[after - 1][1]


@lru_cache(maxsize=256)
def _ranges_of_text(characters: str) -> Ranges:
    return ranges_of(map(ord, characters))


@lru_cache(maxsize=256)
def _compose(first: CodeMap, second: CodeMap) -> CodeMap:
    return CodeMap({code: second(first(code)) for code in first.entries | second.entries})


@lru_cache(maxsize=256)
def _differences(this: CodeMap, that: CodeMap) -> Ranges:
    return ranges_of(code for code in this.entries | that.entries if this(code) != that(code))


@lru_cache(maxsize=4096)
def _preimage(table: CodeMap, ranges: Ranges) -> Ranges:
    """The codes that the table sends into the ranges: the ranges, but for those that it moves in or out."""
    edges: set[int] = set()  # where membership changes
    for low, high in ranges:
        edges ^= {low, high + 1}
    for code, image in table.entries.items():
        if _contains(ranges, code) != _contains(ranges, image):
            edges ^= {code, code + 1}
    ordered = sorted(edges)
    return tuple((low, end - 1) for low, end in zip(ordered[::2], ordered[1::2], strict=True))
