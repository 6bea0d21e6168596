"""Models of the methods that test or change each character: `isalpha`, `lower`, `translate`, and padding."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import boolean, merge_numbers, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import exits
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Choice,
    Code,
    Table,
    all_of,
    any_of,
    chosen_code,
    decide,
    if_else,
    is_in,
    is_one_of,
    mapped,
    not_,
)
from lemmacheck.engine.proofs.text.methods import checked, method
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.searching import of_previous
from lemmacheck.engine.proofs.text.strings import as_size, clamped, row_of, string

_WIDEST_PADDING = 1000


def _passes(text: Any, test: str, code: Code) -> Formula:
    """What the method says of this character alone."""
    is_text = kind_of(text) is str
    return is_in(code, tables.where(getattr(str if is_text else bytes, test), is_text))


def _every(row: Row, test: Callable[[Code], Formula]) -> Formula:
    return all_of(*(any_of(not_(guard), test(code)) for guard, code in row))


def _some(row: Row, test: Callable[[Code], Formula]) -> Formula:
    return any_of(*(all_of(guard, test(code)) for guard, code in row))


def _test_of_every_character(name: str) -> None:
    def model(text: Any) -> Any:
        row = row_of(text)
        is_long_enough = getattr("", name)() or row.is_longer_than(0)
        return boolean(all_of(is_long_enough, _every(row, lambda code: _passes(text, name, code))))

    method(model, name)


for _name in ("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric", "isprintable", "isspace"):
    _test_of_every_character(_name)


def _is_cased(text: Any, code: Code) -> Formula:
    return any_of(_passes(text, "islower", code), _passes(text, "istitle", code))  # capitals are titles too


def _has_only(text: Any, case: str) -> Any:
    row = row_of(text)
    fits = _every(row, lambda code: any_of(_passes(text, case, code), not_(_is_cased(text, code))))
    return boolean(all_of(fits, _some(row, lambda code: _passes(text, case, code))))


@method
def islower(text: Any) -> Any:
    return _has_only(text, "islower")


@method
def isupper(text: Any) -> Any:
    return _has_only(text, "isupper")


@method
def istitle(text: Any) -> Any:
    row = row_of(text)
    in_a_word = of_previous(row, (_is_cased(text, code) for _, code in row))
    faults = (
        all_of(guard, if_else(inside, _passes(text, "istitle", code), _passes(text, "islower", code)))
        for (guard, code), inside in zip(row, in_a_word, strict=False)
    )
    return boolean(all_of(not_(any_of(*faults)), _some(row, lambda code: _is_cased(text, code))))


def _continues_a_name(character: str) -> bool:
    return f"a{character}".isidentifier()


@method
def isidentifier(text: Any) -> Any:
    row = row_of(text)
    is_there, first = row.at(0)
    rest = _every(row.between(1, None), lambda code: is_in(code, tables.where(_continues_a_name)))
    return boolean(all_of(is_there, _passes(text, "isidentifier", first), rest))


class _Rewriting:
    """Replaces some characters, each by any number of others."""

    def __init__(self, changes: dict[int, str]) -> None:
        self._deleted = tables.ranges_of(code for code, new in changes.items() if not new)
        self._places: list[tuple[tables.Ranges, Table]] = []
        for place in range(max([1, *map(len, changes.values())])):
            entries = {code: ord(new[place]) for code, new in changes.items() if len(new) > place}
            self._places.append((tables.ranges_of(entries), Table(entries)))

    def slots(self, slot: Slot) -> list[Slot]:
        guard, code = slot
        first = Slot(all_of(guard, not_(is_in(code, self._deleted))), mapped(code, self._places[0][1]))
        others = (Slot(all_of(guard, is_in(code, codes)), mapped(code, it)) for codes, it in self._places[1:])
        return [first, *others]

    def row(self, row: Row) -> Row:
        is_one_for_one = len(self._places) == 1 and not self._deleted
        return Row(
            (it for slot in row for it in self.slots(slot)), is_packed=row.is_packed and is_one_for_one
        )


@cache
def _change_of_case(name: str, is_text: bool) -> _Rewriting:
    changes = tables.changed_by(getattr(str, name))
    return _Rewriting({code: new for code, new in changes.items() if is_text or code < 128})


def _recased(text: Any, row: Row, name: str) -> list[list[Slot]]:
    """For each slot, what the change of case makes of it."""
    rewriting = _change_of_case(name, kind_of(text) is str)
    rewritten = [rewriting.slots(slot) for slot in row]
    if kind_of(text) is str and name in ("lower", "swapcase"):
        ends_a_word = cache(lambda: _word_ends(row))
        for place, ((_, code), slots) in enumerate(zip(row, rewritten, strict=True)):
            if is_in(code, ((tables.CAPITAL_SIGMA,) * 2,)) is not False:
                final = mapped(code, _with_final_sigma(name))
                either = Choice(lambda place=place: ends_a_word()[place], final, slots[0].code)  # type: ignore[misc]
                slots[0] = Slot(slots[0].guard, either)
    return rewritten


@cache
def _with_final_sigma(name: str) -> Table:
    entries = {code: ord(new[0]) for code, new in tables.changed_by(getattr(str, name)).items()}
    return Table(entries | {tables.CAPITAL_SIGMA: tables.FINAL_SIGMA})


def _word_ends(row: Row) -> list[Formula]:
    """For each slot: whether a Σ there becomes ς, since a letter comes before it and none after."""
    ignored, letters = tables.sigma_neighbours()

    def after_a_letter(slots: Row) -> list[Formula]:
        found: list[Formula] = [False]
        for guard, code in slots:
            found.append(if_else(all_of(guard, not_(is_in(code, ignored))), is_in(code, letters), found[-1]))
        return found[:-1]

    return list(map(all_of, after_a_letter(row), map(not_, after_a_letter(row.reverse)[::-1])))


def _change_of_every_character(name: str) -> None:
    def model(text: Any) -> Any:
        return string(kind_of(text), Row(it for slots in _recased(text, row_of(text), name) for it in slots))

    method(model, name)


for _name in ("casefold", "lower", "swapcase", "upper"):
    _change_of_every_character(_name)


def _lower_or_title(text: Any, row: Row, is_lower: list[Formula]) -> Any:
    slots = []
    for lowers, lower, title in zip(
        is_lower, _recased(text, row, "lower"), _recased(text, row, "title"), strict=False
    ):
        slots.append(Slot(lower[0].guard, chosen_code(lowers, lower[0].code, title[0].code)))
        slots += [Slot(all_of(lowers, guard), code) for guard, code in lower[1:]]
        slots += [Slot(all_of(not_(lowers), guard), code) for guard, code in title[1:]]
    return string(kind_of(text), Row(slots))


@method
def capitalize(text: Any) -> Any:
    row = row_of(text)
    return _lower_or_title(text, row, row.from_index(1))


@method
def title(text: Any) -> Any:
    row = row_of(text)
    return _lower_or_title(text, row, of_previous(row, (_is_cased(text, code) for _, code in row)))


@models(str.translate, arguments=2)
def translate(text: Any, table: Any) -> Any:
    if is_symbolic(text) and type(table) in (list, tuple, str):
        table = dict(enumerate(table))
    if not is_symbolic(text) or type(table) is not dict or not all(type(it) is int for it in table):
        return NO_MODEL
    changes = {}
    for code, new in table.items():
        if type(new) is int and 0 <= new < 0x110000:
            new = chr(new)
        if new is not None and type(new) is not str:
            return NO_MODEL
        if 0 <= code < 0x110000 and new != chr(code):
            changes[code] = new or ""
    return string(str, _Rewriting(changes).row(row_of(text)))


@models(bytes.translate, bytearray.translate)
def translate_bytes(data: Any, table: Any = 0, delete: Any = b"") -> Any:
    if not is_symbolic(data) or type(table) not in (bytes, type(None)) or type(delete) is not bytes:
        return NO_MODEL
    changes = {byte: bytes([byte]).translate(table, delete).decode("latin-1") for byte in range(256)}
    return string(kind_of(data), _Rewriting(changes).row(row_of(data)))


@method
def expandtabs(text: Any, tabsize: Any = 8) -> Any:
    row = row_of(text)
    if is_symbolic(tabsize) or not 0 < tabsize <= _WIDEST_PADDING:
        return NO_MODEL
    if not decide(_some(row, lambda code: is_one_of(code, "\t"))):
        return string(kind_of(text), row)
    slots: list[Slot] = []
    column: Any = 0  # since the last tab stop
    for guard, code in row:
        is_tab = is_one_of(code, "\t")
        slots.append(Slot(guard, chosen_code(is_tab, ord(" "), code)))
        slots += [Slot(all_of(guard, is_tab, truth(column < at)), ord(" ")) for at in range(1, tabsize)]
        is_at_a_stop = any_of(is_one_of(code, "\t\n\r"), truth(column == tabsize - 1))
        column = merge_numbers(guard, merge_numbers(is_at_a_stop, 0, column + 1), column)
    return string(kind_of(text), Row(slots))


def _property_of_a_character(function: Callable[[str], Any]) -> None:
    @checked(function)
    def model(character: Any) -> Any:
        if len(codes := row_of(character).codes()) != 1:
            return function("a" * len(codes))
        (value, _), *others = tables.by_value(function).items()
        for other, ranges in others:
            value = exits.merge_values(is_in(codes[0], ranges), other, value)
            if value is NO_MODEL:
                break
        return value


for _function in (unicodedata.category, unicodedata.combining, unicodedata.east_asian_width):
    _property_of_a_character(_function)


def _plain_width(width: Any) -> int:
    width = concretise(clamped(as_size(width), 0, _WIDEST_PADDING + 1), "a width")
    return width if width <= _WIDEST_PADDING else -1


def padded(row: Row, width: int, fill: Code, align: str) -> Row:
    """`align` is as in a format: "<", ">", "^", or "=", which pads after a sign."""
    padding = [Slot(not_(row.is_longer_than(length)), fill) for length in reversed(range(width))]
    if align == "=":
        has_sign = all_of(row.at(0).guard, is_one_of(row.at(0).code, "+-"))
        rest = row.where(any_of(not_(has_sign), it) for it in row.from_index(1))
        return Row([Slot(has_sign, row.at(0).code), *padding, *rest])
    before, after = {"<": ([], padding), ">": (padding, []), "^": (padding[1::2], padding[::2])}[align]
    return Row([*before, *row, *after])


def _justified(text: Any, width: Any, fill: Any, align: str) -> Any:
    fills = row_of(fill).codes() if fill is not None else [ord(" ")]
    if len(fills) != 1 or (width := _plain_width(width)) < 0:
        return NO_MODEL
    row = row_of(text)
    if align == "^" and width % 2:  # unlike `format`, `center` then puts an odd one in front
        return string(kind_of(text), padded(row.reverse, width, fills[0], "^").reverse)
    return string(kind_of(text), padded(row, width, fills[0], align))


@method
def ljust(text: Any, width: Any, fill: Any = None) -> Any:
    return _justified(text, width, fill, "<")


@method
def rjust(text: Any, width: Any, fill: Any = None) -> Any:
    return _justified(text, width, fill, ">")


@method
def center(text: Any, width: Any, fill: Any = None) -> Any:
    return _justified(text, width, fill, "^")


@method
def zfill(text: Any, width: Any) -> Any:
    return _justified(text, width, "0", "=")
