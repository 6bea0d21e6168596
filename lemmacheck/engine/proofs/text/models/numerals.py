"""Models of the conversions between ints and strings: `ord`, `chr`, `int`, and the digits of an int."""

import sys
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, int_form, merge_numbers, number, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    CodeMap,
    as_number,
    clamp,
    is_in,
    is_one_of,
    map_code,
    with_bounds,
)
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, decide, if_else
from lemmacheck.engine.proofs.text.methods import type_checked
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import STRINGS, make_string, row_of, unmodelled_message
from lemmacheck.engine.proofs.text.unicode_tables import Ranges, ranges_of, ranges_where

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_PREFIXES = {2: "bB", 8: "oO", 16: "xX"}
_MOST_DIGITS = 600  # no limit of Python's on the digits of an int is lower
_LARGEST_DRAW = 2**1024
DRAWN_INTS = "drawn ints"  # in a path's notes: those from a strategy, each with the bound that it has, or 0
HEX_DIGITS = CodeMap(dict(enumerate(b"0123456789abcdef")))
CAPITAL_HEX_DIGITS = CodeMap(dict(enumerate(b"0123456789ABCDEF")))


@type_checked(ord)
def _ord(text: Any) -> Any:
    if len(codes := row_of(text).codes()) != 1:
        return ord("a" * len(codes))  # which raises
    return with_bounds(codes[0], 0, sys.maxunicode if kind_of(text) is str else 255)


@type_checked(chr)
def _chr(code: Any) -> Any:
    code = convert_int(code, int)
    if (code < 0) | (code > sys.maxunicode):  # some versions raise another error if C cannot hold it
        return chr(-1 if (code >= -(2**31)) & (code < 2**31) else 2**31)
    return make_string(str, Row.of([with_bounds(code, 0, sys.maxunicode)]))


def digits_of(value: Any, base: int, count: int) -> list[Any]:
    """The lowest digits of an int that is at least 0, the highest first."""
    digits = []
    for _ in range(count):
        if current.path.proof.uses_bit_vectors and base.bit_count() == 1:
            value, digit = value >> (base.bit_length() - 1), value & (base - 1)
        else:  # written so, the digits add up to the value with no reasoning about remainders
            value, digit = (rest := value // base), value - rest * base
        digits.append(with_bounds(digit, 0, base - 1))
    return digits[::-1]


def numeral_of(size: Any, base: int, alphabet: CodeMap) -> Row:
    """The digits of an int that is at least 0, with no zero in front."""
    form = integers.bounded(int_form(size), "text made of an int")
    assert form.bounds
    size, count = with_bounds(number(int, form), 0, form.bounds[1]), 1
    while base**count <= form.bounds[1]:
        count += 1
    slots = []
    for place, digit in zip(reversed(range(count)), digits_of(size, base, count), strict=True):
        is_shown = place == 0 or truth(size >= base**place)
        slots.append(Slot(is_shown, digit + ord("0") if base <= 10 else map_code(digit, alphabet)))
    return Row(slots)


def require_printable(value: Any) -> None:
    """Python will not write an int of thousands of digits. No strategy draws one, but code may make one."""
    if (most := sys.get_int_max_str_digits()) and (value >= 10**most) | (value <= -(10**most)):
        for drawn, bound in current.path.notes.get(DRAWN_INTS, ()):
            current.path.assume(truth(abs(drawn - bound) < _LARGEST_DRAW))
        current.path.model()  # which ends the path if no such values take it
        str(10**most)  # which raises


@cache
def digit_values(base: int, is_text: bool) -> tuple[Ranges, CodeMap]:
    """The characters that are digits in the base, and what each is worth."""
    values = {ord(it): int(it, 36) for it in _DIGITS + _DIGITS.upper()}
    for low, high in ranges_where(str.isdecimal) if is_text else ():
        values |= {code: unicodedata.decimal(chr(code)) for code in range(low, high + 1)}
    values = {code: value for code, value in values.items() if value < base}
    return ranges_of(values), CodeMap(values)


@cache
def _spaces(is_text: bool) -> Ranges:
    """Those that `int` skips. Within ASCII they are the ones of `bytes`."""
    wide = (it for it in ranges_where(str.isspace) if it[0] > 127) if is_text else ()
    return (*ranges_where(bytes.isspace), *wide)


@models(int)
def _int(text: Any, /, base: Any = 10) -> Any:
    if not is_symbolic(text) or text.kind not in STRINGS:
        return NO_MODEL
    int("0", base := concretise(base, "a base"))  # raises if the base is wrong
    if type(base) is not int or base == 0 or len((row := row_of(text)).slots) > _MOST_DIGITS:
        return NO_MODEL
    is_valid, value = _parse_int(row, base, text.kind is str)
    if not decide(is_valid):
        raise ValueError(unmodelled_message("int"))
    return value


def _parse_int(row: Row, base: int, is_text: bool) -> tuple[Formula, Any]:
    """Runs the automaton of an int's literal on all values at once, with a formula for each state."""
    digits, values = digit_values(base, is_text)
    states: dict[str, Formula] = defaultdict(bool, start=True)
    value: Any = 0
    for guard, code in row:
        is_digit, is_space, worth = is_in(code, digits), is_in(code, _spaces(is_text)), map_code(code, values)
        is_first = any_of(states["start"], states["signed"])
        takes_a_digit = any_of(is_first, states["prefix"], states["digits"], states["underscore"])
        moved = {
            "start": all_of(states["start"], is_space),
            "signed": all_of(states["start"], is_one_of(code, "+-")),
            "zero": base in _PREFIXES and all_of(is_first, is_digit, is_in(worth, ((0, 0),))),
            "prefix": all_of(states["zero"], is_one_of(code, _PREFIXES.get(base, ""))),
            "digits": all_of(takes_a_digit, is_digit),
            "underscore": all_of(any_of(states["prefix"], states["digits"]), is_one_of(code, "_")),
            "done": all_of(any_of(states["digits"], states["done"]), is_space),
        }
        states = {name: if_else(guard, moved[name], states[name]) for name in moved}
        # Clamped, so that z3 knows the bounds of a digit without going through every script's.
        digit = clamp(as_number(worth), 0, base - 1)
        value = merge_numbers(all_of(guard, is_digit), value * base + digit, value)
    is_negative = row.some(lambda code: is_one_of(code, "-"))
    return any_of(states["digits"], states["done"]), merge_numbers(is_negative, -value, value)
