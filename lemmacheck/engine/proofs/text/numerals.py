"""Models of the conversions between ints and strings: `ord`, `chr`, `int`, and the digits of an int."""

import sys
import unicodedata
from functools import cache
from typing import Any

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, int_form, merge_numbers, number, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Table,
    all_of,
    any_of,
    as_number,
    decide,
    if_else,
    is_in,
    is_one_of,
    mapped,
    narrowed,
)
from lemmacheck.engine.proofs.text.methods import checked
from lemmacheck.engine.proofs.text.rows import Row, Slot, dense
from lemmacheck.engine.proofs.text.strings import STRINGS, clamped, row_of, string, unread

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_PREFIXES = {2: "bB", 8: "oO", 16: "xX"}
_MOST_DIGITS = 600  # no limit of Python's on the digits of an int is lower
_LONGEST_DRAW = 2**1024
DRAWN_INTS = "drawn ints"  # in a path's notes: those from a strategy, each with the bound that it has, or 0
HEX_DIGITS = Table(dict(enumerate(map(ord, _DIGITS[:16]))))
CAPITAL_HEX_DIGITS = Table(dict(enumerate(map(ord, _DIGITS[:16].upper()))))


@checked(ord)
def code_of(text: Any) -> Any:
    if len(codes := row_of(text).codes()) != 1:
        return ord("a" * len(codes))
    return narrowed(as_number(codes[0]), 0, sys.maxunicode if kind_of(text) is str else 255)


@checked(chr)
def character_of(code: Any) -> Any:
    code = convert_int(code, int)
    if (code < 0) | (code > sys.maxunicode):
        return chr(-1 if (code >= -(2**31)) & (code < 2**31) else 2**31)  # some versions raise two errors
    return string(str, dense([narrowed(code, 0, sys.maxunicode)]))


def digits_of(value: Any, base: int, count: int) -> list[Any]:
    """The lowest digits of an int that is at least 0, the highest first."""
    digits = []
    for _ in range(count):
        if current.path.proof.uses_bit_vectors and base.bit_count() == 1:
            value, digit = value >> base.bit_length() - 1, value & base - 1
        else:  # written so, the digits add up to the value with no reasoning about remainders
            value, digit = (rest := value // base), value - rest * base
        digits.append(narrowed(digit, 0, base - 1))
    return digits[::-1]


def numeral_of(size: Any, base: int, alphabet: Table = HEX_DIGITS) -> Row:
    """The digits of an int that is at least 0, with no zero in front."""
    whole = integers.bounded(int_form(size), "text made of an int")
    assert whole.bounds
    size, count = narrowed(number(int, whole), 0, whole.bounds[1]), 1
    while base**count <= whole.bounds[1]:
        count += 1
    return Row(
        Slot(
            place == 0 or truth(size >= base**place),
            digit + ord("0") if base <= 10 else mapped(digit, alphabet),
        )
        for place, digit in zip(reversed(range(count)), digits_of(size, base, count), strict=True)
    )


def require_printable(value: Any) -> None:
    """Python will not write an int of thousands of digits. No strategy draws one, but code may make one."""
    if (most := sys.get_int_max_str_digits()) and (value >= 10**most) | (value <= -(10**most)):
        for drawn, bound in current.path.notes.get(DRAWN_INTS, ()):
            current.path.assume(truth(abs(drawn - bound) < _LONGEST_DRAW))
        current.path.model()
        str(10**most)


@cache
def digit_values(base: int, is_text: bool) -> tuple[tables.Ranges, Table]:
    """The characters that are digits in the base, and what each is worth."""
    values = {ord(it): int(it, 36) for it in _DIGITS + _DIGITS.upper()}
    for low, high in tables.where(str.isdecimal) if is_text else ():
        values |= {code: unicodedata.decimal(chr(code)) for code in range(low, high + 1)}
    values = {code: value for code, value in values.items() if value < base}
    return tables.ranges_of(values), Table(values)


@cache
def _spaces(is_text: bool) -> tables.Ranges:
    wide = (it for it in tables.where(str.isspace) if it[0] > 127) if is_text else ()
    return (*tables.where(bytes.isspace, False), *wide)


@models(int)
def int_of(*arguments: Any, **keywords: Any) -> Any:
    if not arguments or not is_symbolic(text := arguments[0]) or text.kind not in STRINGS:
        return NO_MODEL
    int(b"0", *arguments[1:], **keywords)
    base = concretise([*arguments[1:], *keywords.values(), 10][0], "a base")
    if type(base) is not int or base == 0 or len((row := row_of(text)).slots) > _MOST_DIGITS:
        return NO_MODEL
    is_valid, value = _parsed(row, base, text.kind is str)
    if decide(is_valid):
        return value
    raise ValueError(unread("int"))


def _parsed(row: Row, base: int, is_text: bool) -> tuple[Formula, Any]:
    """Runs the automaton of an int's literal on all values at once: each state is a formula."""
    digits, values = digit_values(base, is_text)
    states: dict[str, Formula] = dict.fromkeys(
        ("signed", "zero", "prefix", "digits", "underscore", "done"), False
    )
    states["start"] = True
    value: Any = 0
    for guard, code in row:
        is_digit, is_space = is_in(code, digits), is_in(code, _spaces(is_text))
        worth = mapped(code, values)
        is_first = any_of(states["start"], states["signed"])
        moved = {
            "start": all_of(states["start"], is_space),
            "signed": all_of(states["start"], is_one_of(code, "+-")),
            "zero": base in _PREFIXES and all_of(is_first, is_digit, is_in(worth, ((0, 0),))),
            "prefix": all_of(states["zero"], is_one_of(code, _PREFIXES.get(base, ""))),
            "digits": all_of(
                any_of(is_first, states["prefix"], states["digits"], states["underscore"]), is_digit
            ),
            "underscore": all_of(any_of(states["prefix"], states["digits"]), is_one_of(code, "_")),
            "done": all_of(any_of(states["digits"], states["done"]), is_space),
        }
        states = {name: if_else(guard, moved[name], states[name]) for name in states}
        # Clamped, so that z3 knows the bounds of a digit without going through every script's.
        digit = clamped(as_number(worth), 0, base - 1)
        value = merge_numbers(all_of(guard, is_digit), value * base + digit, value)
    is_negative = any_of(*(all_of(guard, is_one_of(code, "-")) for guard, code in row))
    return any_of(states["digits"], states["done"]), merge_numbers(is_negative, -value, value)
