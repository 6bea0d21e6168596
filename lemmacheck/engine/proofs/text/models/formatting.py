"""Models of `str`, `repr` and `format`, and so of f-strings.

Each raises at once what Python would raise, and gives a `LazyString`. So a message that names an unknown
costs nothing, and is no reason to refuse a proof, unless the code reads it.
"""

import json.encoder
import re
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, truth
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, is_flat, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import CodeMap, as_number, choose_code, is_in, is_one_of, map_code
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, not_
from lemmacheck.engine.proofs.text.models.numerals import (
    CAPITAL_HEX_DIGITS,
    HEX_DIGITS,
    digits_of,
    numeral_of,
    require_printable,
)
from lemmacheck.engine.proofs.text.models.padding import pad, padding_for
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import LazyString, concatenate, make_string, row_of
from lemmacheck.engine.proofs.text.unicode_tables import ranges_where

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<prefix>#)?(?P<zero>0)?(?P<width>[0-9]{0,3})"
    r"(?:\.(?P<precision>[0-9]+))?(?P<type>[sdbxXo]?)",
    re.DOTALL,
)
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_ESCAPES = CodeMap({ord("\t"): ord("t"), ord("\n"): ord("n"), ord("\r"): ord("r")})
_BRACKETS: dict[type, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")"), dict: ("{", "}")}
_JSON_IN_PYTHON = {
    json.encoder.encode_basestring: json.encoder.py_encode_basestring,
    json.encoder.encode_basestring_ascii: json.encoder.py_encode_basestring_ascii,
}


def lazily(function: Callable[..., str], value: Any, *others: Any, model: Any = None) -> LazyString:
    """`function(value, *others)`. If there is no model that covers it, the value is concretised."""

    def make() -> Any:
        result = model(value, *others) if model else NO_MODEL
        return (
            function(concretise(value, f"{function.__name__}()"), *others) if result is NO_MODEL else result
        )

    return LazyString(str, make, lambda values: function(value.value_in(values), *others))


def _is_formatted_here(value: Any) -> bool:
    return is_symbolic(value) and value.kind in (str, bytes, int, bool, float, Fraction)


@models(str)
def _str(value: Any, /, *others: Any, **keywords: Any) -> Any:
    if others or keywords:
        is_bytes = is_symbolic(value) and value.kind in (bytes, bytearray)
        return operations.call(value.kind.decode, value, *others, **keywords) if is_bytes else NO_MODEL
    if is_symbolic(value) and value.kind in (str, Fraction):
        return value if value.kind is str else lazily(str, value)
    if isinstance(value, BaseException) and type(value).__str__ is BaseException.__str__ and value.args:
        return operations.call(str, value.args if value.args[1:] else value.args[0])
    return _repr(value)


@models(repr, arguments=1)
def _repr(value: Any, around: tuple[int, ...] = ()) -> Any:
    """`around` has the ids of the containers that it is shown in."""
    if type(value) in (list, tuple) and all(map(is_flat, value)):
        return repr(value)
    if type(value) in _BRACKETS:
        return _container_repr(value, around)
    if not _is_formatted_here(value):
        return NO_MODEL
    if value.kind is int:
        require_printable(value)
        return lazily(repr, value, model=_format_int)
    return lazily(repr, value, model=_quote if value.kind in (str, bytes) else None)


def _container_repr(container: Any, around: tuple[int, ...]) -> Any:
    opening, closing = _BRACKETS[type(container)]
    if id(container) in around:
        return f"{opening}...{closing}"

    def show(item: Any) -> Any:
        return (
            _repr(item, (*around, id(container))) if type(item) in _BRACKETS else operations.call(repr, item)
        )

    parts: list[Any] = []
    if type(container) is dict:
        for key, value in operations.iterate(operations.call(dict.items, container)):
            parts += [", ", show(key), ": ", show(value)]
    else:
        for item in container:
            parts += [", ", show(item)]
    comma = "," if type(container) is tuple and len(container) == 1 else ""
    return concatenate(str, [opening, *parts[1:], comma, closing])


def _quote(text: Any) -> Any:
    """The `repr` of a str or of bytes."""
    row = row_of(text)
    uses_double = all_of(
        row.some(lambda it: is_one_of(it, "'")), not_(row.some(lambda it: is_one_of(it, '"')))
    )
    printable = ranges_where(str.isprintable) if text.kind is str else ((0x20, 0x7E),)
    quote = Slot(True, choose_code(uses_double, ord('"'), ord("'")))
    slots = [Slot(text.kind is bytes, ord("b")), quote]
    for guard, code in row:
        has_short_escape = any_of(
            is_one_of(code, "\\\t\n\r"), all_of(is_one_of(code, "'"), not_(uses_double))
        )
        is_in_hex = all_of(not_(has_short_escape), not_(is_in(code, printable)))
        has_four, has_eight = (is_in(code, ((least, sys.maxunicode),)) for least in (0x100, 0x10000))
        letter = choose_code(has_eight, ord("U"), choose_code(has_four, ord("u"), ord("x")))
        slots.append(Slot(all_of(guard, any_of(has_short_escape, is_in_hex)), ord("\\")))
        slots.append(Slot(guard, choose_code(is_in_hex, letter, map_code(code, _ESCAPES))))
        are_shown = [has_eight] * 4 + [has_four] * 2 + [True] * 2
        for is_shown, digit in zip(are_shown, digits_of(as_number(code), 16, 8), strict=True):
            slots.append(Slot(all_of(guard, is_in_hex, is_shown), map_code(digit, HEX_DIGITS)))
    return make_string(str, Row([*slots, quote]))


@models(ascii, arguments=1)
def _ascii(value: Any) -> Any:
    return lazily(ascii, value) if is_symbolic(value) and value.kind in (str, bytes) else NO_MODEL


@models_each(*_JSON_IN_PYTHON, arguments=1)
def _json_string(compiled: Any, text: Any) -> Any:
    return (
        operations.call(_JSON_IN_PYTHON[compiled], text)
        if is_symbolic(text) and text.kind is str
        else NO_MODEL
    )


@models(format)
def _format(value: Any, spec: Any = "", /) -> Any:
    shows_as_str = (
        isinstance(value, (*_BRACKETS, BaseException)) and type(value).__format__ is object.__format__
    )
    if kind_of(spec) is not str or not (_is_formatted_here(value) or shows_as_str):
        return NO_MODEL
    if not (spec := concretise(spec, "a format")):
        return operations.call(str, value)
    if not is_symbolic(value):
        return NO_MODEL
    format(value.sample(), spec)  # raises if the format is wrong
    if value.kind in (str, float):
        return lazily(format, value, spec, model=format_text if value.kind is str else None)
    if value.kind is Fraction or spec[-1] in "cn":  # these can raise for some values
        return NO_MODEL
    if spec[-1] in "eEfFgG%":
        return operations.call(format, operations.call(float, value), spec)
    if value.kind is int and spec[-1] not in "boxX":
        require_printable(value)
    return lazily(format, value, spec, model=_format_int)


def format_text(text: Any, spec: str) -> Any:
    if not (parts := _SPEC.fullmatch(spec)):
        return NO_MODEL
    row = row_of(text).between(None, parts["precision"] and int(parts["precision"]))
    fill = ord(parts["fill"] or parts["zero"] or " ")
    return make_string(str, pad(row, int(parts["width"] or 0), fill, parts["align"] or "<"))


def _format_int(value: Any, spec: str = "") -> Any:
    if not (parts := _SPEC.fullmatch(spec)):
        return NO_MODEL
    value, letter, plus = convert_int(value, int), parts["type"], parts["sign"] or "-"
    width, fill = int(parts["width"] or 0), ord(parts["fill"] or parts["zero"] or " ")
    align = parts["align"] or ("=" if parts["zero"] else ">")
    digits = numeral_of(abs(value), _BASES[letter], CAPITAL_HEX_DIGITS if letter == "X" else HEX_DIGITS)
    is_negative = truth(value < 0)
    front = [Slot(any_of(is_negative, plus != "-"), choose_code(is_negative, ord("-"), ord(plus)))]
    front += row_of(f"0{letter}" if parts["prefix"] and _BASES[letter] != 10 else "")
    if align != "=":
        return make_string(str, pad(Row([*front, *digits]), width, fill, align))
    if fill == ord("0") and all(it.guard is False for it in front):
        # A zero in front is then just a digit, so each digit keeps one place.
        digits = Row(
            Slot(at < width or guard, code) for at, (guard, code) in enumerate(digits.reverse)
        ).reverse
    return make_string(str, Row([*front, *padding_for(Row([*front, *digits]), width, fill), *digits]))


@models_each(bin, oct, hex, arguments=1)
def _with_a_prefix(function: Callable[[int], str], value: Any) -> Any:
    letter = function(0)[1]
    return _format(value, f"#{letter}") if is_symbolic(value) and value.kind in (int, bool) else NO_MODEL
