"""Models of `encode` and `decode` for UTF-8, ASCII and Latin-1, of hexadecimal, and of base 64."""

import binascii
import codecs
import string
import sys
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    Code,
    CodeMap,
    are_equal,
    as_number,
    choose_code,
    is_in,
    is_one_of,
    map_code,
    with_bounds,
)
from lemmacheck.engine.proofs.text.formulas import all_of, decide, if_else, not_
from lemmacheck.engine.proofs.text.methods import method, type_checked
from lemmacheck.engine.proofs.text.models.numerals import HEX_DIGITS, digit_values, digits_of
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import SymbolicString, make_string, row_of, unmodelled_message
from lemmacheck.engine.proofs.text.unicode_tables import Ranges

_ASCII: Ranges = ((0, 0x7F),)
_ENCODABLE: dict[str, Ranges] = {
    "utf-8": ((0, 0xD7FF), (0xE000, 0x10FFFF)),
    "ascii": _ASCII,
    "iso8859-1": ((0, 0xFF),),
}
# By the number of bytes in UTF-8: the code points, the first bytes, and the mark in a first byte.
_WIDE = {
    2: ((0x80, 0x7FF), (0xC2, 0xDF), 0xC0),
    3: ((0x800, 0xFFFF), (0xE0, 0xEF), 0xE0),
    4: ((0x10000, 0x10FFFF), (0xF0, 0xF4), 0xF0),
}
# After these first bytes, only some second bytes are allowed.
_SECOND_BYTES = {0xE0: (0xA0, 0xBF), 0xED: (0x80, 0x9F), 0xF0: (0x90, 0xBF), 0xF4: (0x80, 0x8F)}
_HANDLERS = ("strict", "ignore", "replace")
_BASE_64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_TO_BASE_64 = CodeMap(dict(enumerate(map(ord, _BASE_64))))
_FROM_BASE_64 = CodeMap({code: value for value, code in _TO_BASE_64.entries.items()})


class _Utf8(SymbolicString):
    """Bytes that remember the text that they encode, so that to decode them costs nothing."""

    def __init__(self, source: Row) -> None:
        super().__init__(bytes, Row(it for slot in source for it in _in_utf8(slot)))
        self.source = source


def _codec(encoding: Any) -> str | None:
    try:
        name = codecs.lookup(concretise(encoding, "an encoding")).name
    except LookupError:
        return None
    return name if name in _ENCODABLE else None


def _unicode_error(kind: Any, codec: str, start: int, end: int) -> Any:
    """Its place is exact. Its message and the string that it holds cannot be read."""
    error = kind(codec.replace("iso8859", "latin"), "" if kind is UnicodeEncodeError else b"", start, end, "")
    error.reason = error.object = unmodelled_message(kind.__name__)
    error.args = error.encoding, error.object, start, end, error.reason
    return error


def _is_ascii(row: Row) -> Formula:
    return row.every(lambda code: is_in(code, _ASCII))


@models(str.encode)
def _encode(text: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    if not is_symbolic(text) or type(errors) is not str or (codec := _codec(encoding)) is None:
        return NO_MODEL
    row, fits = row_of(text), partial(is_in, ranges=_ENCODABLE[codec])
    if decide(row.some(lambda code: not_(fits(code)))):
        if errors not in _HANDLERS:
            return NO_MODEL
        if errors == "strict":
            codes = row.codes()
            start = next(at for at, code in enumerate(codes) if not decide(fits(code)))
            end = next((at for at in range(start, len(codes)) if decide(fits(codes[at]))), len(codes))
            raise _unicode_error(UnicodeEncodeError, codec, start, end)
        if errors == "ignore":
            row = row.where(fits(code) for _, code in row)
        else:
            row = Row(Slot(guard, choose_code(fits(code), code, ord("?"))) for guard, code in row)
    return make_string(bytes, row) if codec != "utf-8" or current.path.implies(_is_ascii(row)) else _Utf8(row)


def _in_utf8(slot: Slot) -> list[Slot]:
    guard, code = slot
    digits = digits_of(as_number(code), 64, 4)
    first, others = code, []
    for size, ((least, _), first_bytes, mark) in _WIDE.items():
        is_that_long = is_in(code, ((least, sys.maxunicode),))
        first = choose_code(is_that_long, with_bounds(digits[-size] + mark, *first_bytes), first)
        others.append(Slot(all_of(guard, is_that_long), digits[1 - size] + 0x80))
    return [Slot(guard, first), *reversed(others)]


@models(bytes.decode, bytearray.decode)
def _decode(data: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    if not is_symbolic(data) or type(errors) is not str or (codec := _codec(encoding)) is None:
        return NO_MODEL
    if type(data) is _Utf8 and codec == "utf-8":
        return make_string(str, data.source)
    row = row_of(data)
    if codec == "iso8859-1" or decide(_is_ascii(row)):
        return make_string(str, row)
    if errors not in _HANDLERS:
        return NO_MODEL
    codes, decoded, start = row.codes(), [], 0
    while start < len(codes):
        character, size = _first_character(codes[start : start + 4], codec)
        if character is not None or errors == "replace":
            decoded.append(0xFFFD if character is None else character)
        elif errors == "strict":
            raise _unicode_error(UnicodeDecodeError, codec, start, start + size)
        start += size
    return make_string(str, Row.of(decoded))


def _first_character(codes: list[Code], codec: str) -> tuple[Code | None, int]:
    """Its code point and its length in bytes, or None and the number of valid bytes before the fault."""
    first = codes[0]
    if decide(is_in(first, _ASCII)):
        return first, 1
    for size, (code_points, first_bytes, mark) in _WIDE.items() if codec == "utf-8" else ():
        if not decide(is_in(first, (first_bytes,))):
            continue
        value = as_number(first) - mark
        for place in range(1, size):
            continues = place < len(codes) and is_in(codes[place], ((0x80, 0xBF),))
            for special, allowed in _SECOND_BYTES.items() if place == 1 < len(codes) else ():
                continues = if_else(are_equal(first, special), is_in(codes[1], (allowed,)), continues)
            if not decide(continues):
                return None, place
            value = value * 64 + as_number(codes[place]) - 0x80
        return with_bounds(value, *code_points), size
    return None, 1


def _to_hex(kind: type, data: Any, sep: Any = None, bytes_per_sep: Any = 1) -> Any:
    """Groups are counted from the right, or from the left if `bytes_per_sep` is negative."""
    row, separator = row_of(data), [] if sep is None else row_of(sep).codes()
    if is_symbolic(bytes_per_sep) or abs(bytes_per_sep) >= 2**31:
        return NO_MODEL
    if sep is not None and (len(separator) != 1 or not decide(is_in(separator[0], _ASCII))):
        return NO_MODEL
    is_grouped = bool(separator and bytes_per_sep)
    if is_grouped and abs(bytes_per_sep) > 1:
        row = Row.of(row.codes())  # where the groups begin depends on the length
    slots = []
    for place, ((guard, code), is_later) in enumerate(zip(row, row.from_index(1), strict=True)):
        distance = len(row.slots) - place if bytes_per_sep > 0 else place
        if is_grouped and distance % bytes_per_sep == 0:
            slots.append(Slot(all_of(guard, is_later), separator[0]))
        slots += [Slot(guard, map_code(it, HEX_DIGITS)) for it in digits_of(with_bounds(code, 0, 255), 16, 2)]
    return make_string(kind, Row(slots))


method(partial(_to_hex, str), "hex")
type_checked(binascii.hexlify, binascii.b2a_hex)(partial(_to_hex, bytes))


def _from_hex(codes: list[Code]) -> Row | None:
    digits, values = digit_values(16, False)
    if len(codes) % 2 or not decide(all_of(*(is_in(code, digits) for code in codes))):
        return None
    halves = [with_bounds(map_code(code, values), 0, 15) for code in codes]
    return Row.of(high * 16 + low for high, low in zip(halves[::2], halves[1::2], strict=True))


@type_checked(binascii.unhexlify, binascii.a2b_hex)
def _unhexlify(digits: Any) -> Any:
    codes = row_of(digits).codes()
    if kind_of(digits) is str and not decide(_is_ascii(Row.of(codes))):
        return binascii.unhexlify("é")  # which raises
    if (row := _from_hex(codes)) is None:
        return binascii.unhexlify(b"?" * len(codes))  # which raises
    return make_string(bytes, row)


@models(vars(bytes)["fromhex"], vars(bytearray)["fromhex"], arguments=2)
def _fromhex(kind: Any, digits: Any) -> Any:
    if kind not in (bytes, bytearray) or not is_symbolic(digits) or digits.kind is not str:
        return NO_MODEL
    codes: list[Code] = []
    for code in row_of(digits).codes():
        if len(codes) % 2 or not decide(is_one_of(code, string.whitespace)):
            codes.append(code)
    if (row := _from_hex(codes)) is None:
        raise ValueError(unmodelled_message("fromhex"))
    return make_string(kind, row)


def _regroup(codes: list[Code], bits: int, new_bits: int) -> list[Any]:
    """The same bits in groups of another size, 24 at a time. Zeros fill the last 24."""
    groups, size = [], 24 // bits
    for start in range(0, len(codes), size):
        total: Any = 0
        for code in [*codes[start : start + size], 0, 0, 0][:size]:
            total = total * 2**bits + with_bounds(code, 0, 2**bits - 1)
        groups += digits_of(total, 2**new_bits, 24 // new_bits)
    return groups


@type_checked(binascii.b2a_base64)
def _to_base_64(data: Any, *, newline: Any = True, **others: Any) -> Any:
    if others:
        return NO_MODEL
    codes = row_of(data).codes()
    digits, missing = [map_code(it, _TO_BASE_64) for it in _regroup(codes, 8, 6)], -len(codes) % 3
    ending = b"=" * missing + (b"\n" if newline else b"")
    return make_string(bytes, Row.of([*digits[: len(digits) - missing], *ending]))


@type_checked(binascii.a2b_base64)
def _from_base_64(data: Any, **options: Any) -> Any:
    """Only of digits with the right padding: what Python makes of anything else depends on its version."""
    codes, missing = row_of(data).codes(), 0
    while codes and missing < 2 and decide(is_one_of(codes[-1], "=")):
        codes, missing = codes[:-1], missing + 1
    is_regular = (len(codes) + missing) % 4 == 0 and set(options) <= {"strict_mode"}
    if not is_regular or not decide(all_of(*(is_one_of(code, _BASE_64) for code in codes))):
        return NO_MODEL
    values = _regroup([map_code(code, _FROM_BASE_64) for code in codes], 6, 8)
    return make_string(bytes, Row.of(values[: len(values) - missing]))
