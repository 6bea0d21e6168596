"""Models of the methods that test or change each character, such as `isalpha`, `lower` and `translate`."""

import sys
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    Code,
    CodeChoice,
    CodeMap,
    choose_code,
    is_in,
    is_one_of,
    map_code,
)
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, if_else, not_
from lemmacheck.engine.proofs.text.methods import method, passes
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import make_string, row_of
from lemmacheck.engine.proofs.text.unicode_tables import (
    CAPITAL_SIGMA,
    FINAL_SIGMA,
    Ranges,
    case_changes,
    ranges_by_value,
    ranges_of,
    ranges_where,
    sigma_neighbours,
)


def _every_character_passes(test: str, text: Any) -> Formula:
    row = row_of(text)
    return all_of(getattr("", test)() or row.is_longer_than(0), row.every(partial(passes, text, test)))


for _name in ("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric", "isprintable", "isspace"):
    method(partial(_every_character_passes, _name), _name)


def _is_cased(text: Any, code: Code) -> Formula:
    return any_of(passes(text, "islower", code), passes(text, "istitle", code))  # capitals are titles too


def _has_only_the_case(test: str, text: Any) -> Formula:
    row, has_it = row_of(text), partial(passes, text, test)
    return all_of(row.every(lambda code: any_of(has_it(code), not_(_is_cased(text, code)))), row.some(has_it))


for _name in ("islower", "isupper"):
    method(partial(_has_only_the_case, _name), _name)


@method
def istitle(text: Any) -> Formula:
    row, is_cased = row_of(text), partial(_is_cased, text)
    faults = (
        all_of(guard, if_else(in_a_word, passes(text, "istitle", code), passes(text, "islower", code)))
        for (guard, code), in_a_word in zip(row, row.after(is_cased), strict=False)
    )
    return all_of(not_(any_of(*faults)), row.some(is_cased))


def _continues_a_name(character: str) -> bool:
    return f"a{character}".isidentifier()


@method
def isidentifier(text: Any) -> Formula:
    row = row_of(text)
    is_there, first = row.at(0)
    rest = row.between(1, None).every(lambda code: is_in(code, ranges_where(_continues_a_name)))
    return all_of(is_there, passes(text, "isidentifier", first), rest)


class _Rewriting:
    """Replaces some characters, each by any number of others."""

    def __init__(self, changes: dict[int, str]) -> None:
        self._deleted = ranges_of(code for code, new in changes.items() if not new)
        # For each place in a replacement: the characters whose replacement has that place, and what is there.
        self._places: list[tuple[Ranges, CodeMap]] = []
        for place in range(max([1, *map(len, changes.values())])):
            entries = {code: ord(new[place]) for code, new in changes.items() if len(new) > place}
            self._places.append((ranges_of(entries), CodeMap(entries)))

    def slots(self, slot: Slot) -> list[Slot]:
        (guard, code), ((_, first), *others) = slot, self._places
        return [
            Slot(all_of(guard, not_(is_in(code, self._deleted))), map_code(code, first)),
            *(Slot(all_of(guard, is_in(code, codes)), map_code(code, table)) for codes, table in others),
        ]

    def row(self, row: Row) -> Row:
        stays_packed = row.is_packed and len(self._places) == 1 and not self._deleted
        return Row((it for slot in row for it in self.slots(slot)), is_packed=stays_packed)


@cache
def _case_rewriting(name: str, is_text: bool) -> _Rewriting:
    return _Rewriting({code: new for code, new in case_changes(name).items() if is_text or code < 128})


@cache
def _with_final_sigma(name: str) -> CodeMap:
    return CodeMap(
        {code: ord(new[0]) for code, new in case_changes(name).items()} | {CAPITAL_SIGMA: FINAL_SIGMA}
    )


def _recase_slots(name: str, text: Any, row: Row) -> list[list[Slot]]:
    """For each slot, what the change of case makes of it. Only for Σ does that depend on the neighbours."""
    rewritten = list(map(_case_rewriting(name, kind_of(text) is str).slots, row))
    if kind_of(text) is str and name in ("lower", "swapcase"):
        word_ends = cache(partial(_word_ends, row))

        def ends_a_word(place: int) -> Formula:
            return word_ends()[place]

        for place, ((_, code), slots) in enumerate(zip(row, rewritten, strict=True)):
            if is_one_of(code, chr(CAPITAL_SIGMA)) is not False:
                final = map_code(code, _with_final_sigma(name))
                slots[0] = Slot(slots[0].guard, CodeChoice(partial(ends_a_word, place), final, slots[0].code))
    return rewritten


def _word_ends(row: Row) -> list[Formula]:
    """For each slot: whether a Σ there becomes ς, since a letter comes before it and none after."""
    ignored, letters = sigma_neighbours()

    def after_a_letter(slots: Row) -> list[Formula]:
        found: list[Formula] = [False]
        for guard, code in slots:
            found.append(if_else(all_of(guard, not_(is_in(code, ignored))), is_in(code, letters), found[-1]))
        return found[:-1]

    return list(map(all_of, after_a_letter(row), map(not_, after_a_letter(row.reverse)[::-1])))


def _recase(name: str, text: Any) -> Row:
    return Row(it for slots in _recase_slots(name, text, row_of(text)) for it in slots)


for _name in ("casefold", "lower", "swapcase", "upper"):
    method(partial(_recase, _name), _name)


def _lower_or_title(text: Any, row: Row, lowers: list[Formula]) -> Row:
    slots, cases = [], (_recase_slots(name, text, row) for name in ("lower", "title"))
    for is_lower, lower, title in zip(lowers, *cases, strict=False):
        slots.append(Slot(lower[0].guard, choose_code(is_lower, lower[0].code, title[0].code)))
        slots += [Slot(all_of(is_lower, guard), code) for guard, code in lower[1:]]
        slots += [Slot(all_of(not_(is_lower), guard), code) for guard, code in title[1:]]
    return Row(slots)


@method
def capitalize(text: Any) -> Row:
    row = row_of(text)
    return _lower_or_title(text, row, row.from_index(1))


@method
def title(text: Any) -> Row:
    row = row_of(text)
    return _lower_or_title(text, row, row.after(partial(_is_cased, text)))


@models(str.translate, arguments=2)
def _translate(text: Any, table: Any) -> Any:
    if is_symbolic(text) and type(table) in (list, tuple, str):
        table = dict(enumerate(table))
    if not is_symbolic(text) or type(table) is not dict or not all(type(it) is int for it in table):
        return NO_MODEL
    changes = {}
    for code, new in table.items():
        if type(new) is int and 0 <= new <= sys.maxunicode:
            new = chr(new)
        if new is not None and type(new) is not str:
            return NO_MODEL
        if 0 <= code <= sys.maxunicode and new != chr(code):
            changes[code] = new or ""
    return make_string(str, _Rewriting(changes).row(row_of(text)))


@models(bytes.translate, bytearray.translate)
def _translate_bytes(data: Any, table: Any, /, delete: Any = b"") -> Any:
    if not is_symbolic(data) or type(table) not in (bytes, type(None)) or type(delete) is not bytes:
        return NO_MODEL
    changes = {byte: bytes([byte]).translate(table, delete).decode("latin-1") for byte in range(256)}
    return make_string(kind_of(data), _Rewriting(changes).row(row_of(data)))


@models_each(unicodedata.category, unicodedata.combining, unicodedata.east_asian_width, arguments=1)
def _unicode_property(function: Callable[[str], Any], character: Any) -> Any:
    if not is_symbolic(character) or character.kind is not str:
        return NO_MODEL
    if len(codes := row_of(character).codes()) != 1:
        return function("a" * len(codes))  # which raises
    (value, _), *others = ranges_by_value(function).items()
    for other, ranges in others:
        value = merge_values(is_in(codes[0], ranges), other, value)
    return value
