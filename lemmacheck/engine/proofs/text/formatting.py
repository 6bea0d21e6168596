"""Models of `str`, `repr`, `format`, f-strings, `str.format` and `%`.

Each raises at once what Python would raise, and gives `Deferred` text. So a message that names an unknown
costs nothing, and is no reason to refuse a proof, unless the code reads it.
"""

import _string  # type: ignore[import-not-found]
import json.encoder
import re
import sys
from collections.abc import Callable
from fractions import Fraction
from itertools import count
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, truth
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_flat, is_symbolic, kind_of
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Table,
    all_of,
    any_of,
    as_number,
    chosen_code,
    is_in,
    is_one_of,
    mapped,
    not_,
)
from lemmacheck.engine.proofs.text.letters import padded
from lemmacheck.engine.proofs.text.numerals import (
    CAPITAL_HEX_DIGITS,
    HEX_DIGITS,
    digits_of,
    numeral_of,
    require_printable,
)
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import Deferred, joined, row_of, string

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<prefix>#)?(?P<zero>0)?(?P<width>[0-9]{0,3})"
    r"(?:\.(?P<precision>[0-9]+))?(?P<type>[sdbxXo]?)",
    re.DOTALL,
)
_PERCENT = re.compile(r"%(?:\(([^()]*)\))?([-+ #0]*)([0-9]*)(\.[0-9]+)?(.?)", re.DOTALL)
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_ESCAPES = Table({ord("\t"): ord("t"), ord("\n"): ord("n"), ord("\r"): ord("r")})
_BRACKETS: dict[type, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")"), dict: ("{", "}")}
_ATOMS = (str, bytes, int, bool, float, type(None))
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}


def _later(
    function: Callable[..., str], value: Any, *others: Any, make: Callable[[], Any] | None = None
) -> Any:
    """`function(value, *others)`. If `make` cannot work it out, Python does, on the plain value."""

    def made() -> Any:
        result = make() if make else NO_MODEL
        return (
            function(concretise(value, f"{function.__name__}()"), *others) if result is NO_MODEL else result
        )

    return Deferred(str, made, lambda model: function(value.value_in(model), *others))


def _is_formatted_here(value: Any) -> bool:
    return is_symbolic(value) and value.kind in (str, bytes, int, bool, float, Fraction)


def _shows_as_str(value: Any) -> bool:
    return isinstance(value, (*_BRACKETS, BaseException)) and type(value).__format__ is object.__format__


def _check_digits(value: Any) -> None:
    if value.kind is int:
        require_printable(value)


@models(str)
def str_of(*arguments: Any, **keywords: Any) -> Any:
    if not arguments:
        return NO_MODEL
    value, *others = arguments
    if others or keywords:
        is_bytes = is_symbolic(value) and value.kind in (bytes, bytearray)
        return operations.call(value.kind.decode, value, *others, **keywords) if is_bytes else NO_MODEL
    if is_symbolic(value) and value.kind is str:
        return value
    if isinstance(value, BaseException) and type(value).__str__ is BaseException.__str__ and value.args:
        return operations.call(str, value.args if value.args[1:] else value.args[0])
    if kind_of(value) is Fraction and is_symbolic(value):
        return _later(str, value)
    return repr_of(value)


@models(repr, arguments=1)
def repr_of(value: Any, around: tuple[int, ...] = ()) -> Any:
    if type(value) in (list, tuple) and all(map(is_flat, value)):
        return repr(value)
    if type(value) in _BRACKETS:
        return _container_repr(value, around)
    if not _is_formatted_here(value):
        return NO_MODEL
    _check_digits(value)
    if value.kind in (str, bytes):
        return _later(repr, value, make=lambda: _quoted(value))
    return _later(repr, value, make=lambda: _int_formatted(value, "") if value.kind is int else NO_MODEL)


@models(ascii, arguments=1)
def ascii_of(value: Any) -> Any:
    return _later(ascii, value) if is_symbolic(value) and value.kind in (str, bytes) else NO_MODEL


def _json_string(compiled: Any, in_python: Any) -> None:
    def model(text: Any) -> Any:
        return operations.call(in_python, text) if is_symbolic(text) and text.kind is str else NO_MODEL

    models(compiled, arguments=1)(model)


_json_string(json.encoder.encode_basestring, json.encoder.py_encode_basestring)
_json_string(json.encoder.encode_basestring_ascii, json.encoder.py_encode_basestring_ascii)


def _container_repr(container: Any, around: tuple[int, ...]) -> Any:
    opening, closing = _BRACKETS[type(container)]
    if id(container) in around:
        return f"{opening}...{closing}"

    def shown(item: Any) -> Any:
        return (
            repr_of(item, (*around, id(container)))
            if type(item) in _BRACKETS
            else operations.call(repr, item)
        )

    parts: list[Any] = []
    for item in operations.iterate(operations.call(dict.items, container) if opening == "{" else container):
        parts += [", ", shown(item[0]), ": ", shown(item[1])] if opening == "{" else [", ", shown(item)]
    return joined(str, [opening, *parts[1:], "," * (opening == "(" and len(container) == 1), closing])


def _quoted(text: Any) -> Any:
    row = row_of(text)
    has_single, has_double = (
        any_of(*(all_of(it.guard, is_one_of(it.code, mark)) for it in row)) for mark in "'\""
    )
    is_double = all_of(has_single, not_(has_double))
    printable = tables.where(str.isprintable) if text.kind is str else ((0x20, 0x7E),)
    slots = [
        Slot(text.kind is bytes, ord("b")),
        quote := Slot(True, chosen_code(is_double, ord('"'), ord("'"))),
    ]
    for guard, code in row:
        is_short = any_of(is_one_of(code, "\\\t\n\r"), all_of(is_one_of(code, "'"), not_(is_double)))
        is_hex = all_of(not_(is_short), not_(is_in(code, printable)))
        is_wide, is_wider = (is_in(code, ((least, sys.maxunicode),)) for least in (0x100, 0x10000))
        letter = chosen_code(is_wider, ord("U"), chosen_code(is_wide, ord("u"), ord("x")))
        slots.append(Slot(all_of(guard, any_of(is_short, is_hex)), ord("\\")))
        slots.append(Slot(guard, chosen_code(is_hex, letter, mapped(code, _ESCAPES))))
        digits = zip(
            [is_wider] * 4 + [is_wide] * 2 + [True] * 2, digits_of(as_number(code), 16, 8), strict=True
        )
        slots += [Slot(all_of(guard, is_hex, is_shown), mapped(it, HEX_DIGITS)) for is_shown, it in digits]
    return string(str, Row([*slots, quote]))


@models(format)
def formatted(value: Any, spec: Any = "", /) -> Any:
    if kind_of(spec) is not str or not (_is_formatted_here(value) or _shows_as_str(value)):
        return NO_MODEL
    if not (spec := concretise(spec, "a format")):
        return operations.call(str, value)
    if not is_symbolic(value):
        return NO_MODEL
    format(value.sample(), spec)  # raises if the format is wrong
    if value.kind is str:
        return _later(format, value, spec, make=lambda: _text_formatted(value, spec))
    if value.kind is float:
        return _later(format, value, spec)
    if value.kind is Fraction or spec[-1] in "cneEfFgG%":  # these can raise for some values
        return _through_another_type(value, spec)
    if spec[-1] not in "boxX":
        _check_digits(value)
    return _later(format, value, spec, make=lambda: _int_formatted(convert_int(value, int), spec))


def _through_another_type(value: Any, spec: str) -> Any:
    if value.kind is Fraction or spec[-1] in "cn":
        return NO_MODEL
    return formatted(operations.call(float, value), spec) if is_symbolic(value) else NO_MODEL


def _text_formatted(text: Any, spec: str) -> Any:
    if not (parts := _SPEC.fullmatch(spec)):
        return NO_MODEL
    row = row_of(text).between(None, parts["precision"] and int(parts["precision"]))
    fill = parts["fill"] or parts["zero"] or " "
    return string(str, padded(row, int(parts["width"] or 0), ord(fill), parts["align"] or "<"))


def _int_formatted(value: Any, spec: str) -> Any:
    if not (parts := _SPEC.fullmatch(spec)):
        return NO_MODEL
    letter, width = parts["type"], int(parts["width"] or 0)
    digits = numeral_of(abs(value), _BASES[letter], CAPITAL_HEX_DIGITS if letter == "X" else HEX_DIGITS)
    is_negative, plus = truth(value < 0), parts["sign"] or "-"
    front = [Slot(any_of(is_negative, plus != "-"), chosen_code(is_negative, ord("-"), ord(plus)))]
    front += row_of(f"0{letter}" if parts["prefix"] and _BASES[letter] != 10 else "")
    fill, align = (
        ord(parts["fill"] or parts["zero"] or " "),
        parts["align"] or ("=" if parts["zero"] else ">"),
    )
    if align == "=" and fill == ord("0") and all(it.guard is False for it in front):
        shown = [any_of(it.guard, left <= width) for left, it in enumerate(digits.reverse, 1)]
        digits = Row(map(Slot, reversed(shown), (it.code for it in digits)))  # a zero in front is a digit
    whole = Row([*front, *digits])
    if align == "=":
        padding = [Slot(not_(whole.is_longer_than(length)), fill) for length in range(width)]
        return string(str, Row([*front, *padding, *digits]))
    return string(str, padded(whole, width, fill, align))


def _in_a_base(function: Callable[[int], str], spec: str) -> None:
    def model(value: Any) -> Any:
        return formatted(value, spec) if is_symbolic(value) and value.kind in (int, bool) else NO_MODEL

    models(function, arguments=1)(model)


_in_a_base(bin, "#b")
_in_a_base(oct, "#o")
_in_a_base(hex, "#x")


def _are_atoms(values: Any) -> bool:
    return all(type(value) in _ATOMS for value in values)


@models(str.format)
def format_fields(template: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(template) is not str or _are_atoms([*arguments, *keywords.values()]):
        return NO_MODEL

    def value_of(name: int | str) -> Any:
        is_given = name < len(arguments) if isinstance(name, int) else name in keywords
        if not is_given:
            current.path.refuse("`str.format` is given a faulty template")
        return arguments[name] if isinstance(name, int) else keywords[name]

    return _with_fields(template, value_of)


@models(str.format_map, arguments=2)
def format_map(template: Any, mapping: Any) -> Any:
    def value_of(name: int | str) -> Any:
        if isinstance(name, int):
            raise ValueError("Format string contains positional fields")
        return operations.get_item(mapping, name)

    return _with_fields(template, value_of) if type(template) is str else NO_MODEL


def _with_fields(template: str, value_of: Callable[[int | str], Any]) -> Any:
    numbers, numberings = count(), set()

    def filled(template: str, depth: int) -> Any:
        parts = []
        for literal, field, spec, conversion in _string.formatter_parser(template):
            parts.append(literal)
            if field is None:
                continue
            name, steps = _string.formatter_field_name_split(field)
            numberings.add(type(name) if name == "" or type(name) is int else None)
            name = next(numbers) if name == "" else name
            if {str, int} <= numberings or depth > 1 or conversion not in (None, *_CONVERSIONS):
                current.path.refuse("`str.format` is given a faulty template")
            value = value_of(name)
            for is_attribute, key in steps:
                value = (operations.get_attribute if is_attribute else operations.get_item)(value, key)
            value = operations.call(_CONVERSIONS[conversion], value) if conversion else value
            parts.append(operations.call(format, value, filled(spec, depth + 1)))
        return joined(str, parts)

    return filled(template, 0)


@models(str.__mod__, bytes.__mod__, arguments=2)
def percent(template: Any, given: Any) -> Any:
    values = list(given) if isinstance(given, tuple) and not is_symbolic(given) else [given]
    if type(template) not in (str, bytes) or _are_atoms(values):
        return NO_MODEL
    text = template if type(template) is str else template.decode("latin-1")
    pieces = _PERCENT.split(text)
    fields = [pieces[start : start + 5] for start in range(1, len(pieces), 6)]
    keys = [field[0] for field in fields if field != [None, "", "", None, "%"]]
    if type(given) is dict and type(template) is str and None not in keys:
        values = [operations.get_item(given, key) for key in keys]
    elif any(key is not None for key in keys) or len(keys) != len(values):
        return NO_MODEL
    if not all(letter and letter in "%sradixXocfeg" + "b" * (text is not template) for *_, letter in fields):
        return NO_MODEL
    parts, remaining = [pieces[0]], iter(values)
    for field, literal in zip(fields, pieces[6::6], strict=True):
        is_sign = field == [None, "", "", None, "%"]
        parts += ["%" if is_sign else _percent_field(type(template), next(remaining), *field[1:]), literal]
    result = joined(str, parts)
    return result if type(template) is str else string(bytes, row_of(result))


def _percent_field(kind: type, value: Any, flags: str, width: str, precision: str | None, letter: str) -> Any:
    """As text, also where the template is bytes."""
    field, align = f"%{flags}{width}{precision or ''}{letter}", "<" if "-" in flags else ">"

    def by_python(value: Any) -> str:
        return field % (value,) if kind is str else (field.encode() % (value,)).decode("latin-1")

    if kind is str and letter in _CONVERSIONS:
        text = operations.call(_CONVERSIONS[letter], value)
        return operations.call(format, text, f"{align}{width}{precision or ''}") if field[1:-1] else text
    if not is_symbolic(value):
        return (
            by_python(value)
            if type(value) in _ATOMS
            else current.path.refuse(f"`{field}` is given an object")
        )
    if letter in "sb" and value.kind in (bytes, bytearray):
        return _text_formatted(value, f"{align}{width}{precision or ''}")
    if letter in "dixXo" and value.kind in (int, bool) and not precision:
        sign = "+" if "+" in flags else " " if " " in flags else ""
        zero = "0" * ("0" in flags and align == ">")
        return formatted(
            value, f"{align * (not zero)}{sign}{'#' * ('#' in flags)}{zero}{width}{letter.replace('i', 'd')}"
        )
    if letter in "feg" and value.kind is float:
        return _later(by_python, value)
    if (
        field == "%c"
        and value.kind is int
        and (value >= 0) & (value <= (sys.maxunicode if kind is str else 255))
    ):
        return operations.call(chr, value)
    return by_python(concretise(value, field))
