"""Models of `encode` and `decode` for UTF-8, ASCII and Latin-1, of hexadecimal, and of base 64."""

import binascii
import codecs
import string as characters
from typing import Any

from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    Code,
    Table,
    all_of,
    any_of,
    as_number,
    chosen_code,
    decide,
    if_else,
    is_in,
    is_one_of,
    mapped,
    narrowed,
    not_,
)
from lemmacheck.engine.proofs.text.methods import checked, method
from lemmacheck.engine.proofs.text.numerals import HEX_DIGITS, digit_values, digits_of
from lemmacheck.engine.proofs.text.rows import Row, Slot, dense
from lemmacheck.engine.proofs.text.strings import Text, row_of, string, unread
from lemmacheck.engine.proofs.text.tables import Ranges

_ASCII: Ranges = ((0, 0x7F),)
_ENCODABLE: dict[str, Ranges] = {
    "utf-8": ((0, 0xD7FF), (0xE000, 0x10FFFF)),
    "ascii": _ASCII,
    "iso8859-1": ((0, 0xFF),),
}
# By the number of bytes in UTF-8: the code points, and the first bytes.
_WIDE = {
    2: ((0x80, 0x7FF), (0xC2, 0xDF)),
    3: ((0x800, 0xFFFF), (0xE0, 0xEF)),
    4: ((0x10000, 0x10FFFF), (0xF0, 0xF4)),
}
_MARKS = {2: 0xC0, 3: 0xE0, 4: 0xF0}
_SECOND_BYTES = {0xE0: (0xA0, 0xBF), 0xED: (0x80, 0x9F), 0xF0: (0x90, 0xBF), 0xF4: (0x80, 0x8F)}
_HANDLERS = ("strict", "ignore", "replace")
_BASE_64 = characters.ascii_uppercase + characters.ascii_lowercase + characters.digits + "+/"
_TO_BASE_64 = Table(dict(enumerate(map(ord, _BASE_64))))
_FROM_BASE_64 = Table({code: value for value, code in _TO_BASE_64.entries.items()})


class _Utf8(Text):
    """Bytes that remember the text that they encode, so that to decode them costs nothing."""

    def __init__(self, row: Row, source: Row) -> None:
        super().__init__(bytes, row)
        self.source = source


def _codec(encoding: Any) -> str | None:
    try:
        name = codecs.lookup(concretise(encoding, "an encoding")).name
    except LookupError:
        return None
    return name if name in _ENCODABLE else None


def _error(kind: Any, codec: str, start: int, end: int) -> BaseException:
    """Its place is exact. Its message and the string that it holds cannot be read."""
    error = kind(codec.replace("iso8859", "latin"), "" if kind is UnicodeEncodeError else b"", start, end, "")
    error.reason = error.object = unread(kind.__name__)
    error.args = error.encoding, error.object, start, end, error.reason
    return error  # type: ignore[no-any-return]


@models(str.encode)
def encode(text: Any, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    if not is_symbolic(text) or type(errors) is not str or (codec := _codec(encoding)) is None:
        return NO_MODEL
    row = row_of(text)
    is_fit = [is_in(code, _ENCODABLE[codec]) for _, code in row]
    if decide(any_of(*(all_of(it.guard, not_(fits)) for it, fits in zip(row, is_fit, strict=True)))):
        if errors == "ignore":
            row = row.where(is_fit)
        elif errors == "replace":
            row = Row(
                Slot(it.guard, chosen_code(fits, it.code, ord("?")))
                for it, fits in zip(row, is_fit, strict=True)
            )
        elif errors == "strict":
            codes = row.codes()
            start = next(at for at, code in enumerate(codes) if not decide(is_in(code, _ENCODABLE[codec])))
            later = (at for at in range(start, len(codes)) if decide(is_in(codes[at], _ENCODABLE[codec])))
            raise _error(UnicodeEncodeError, codec, start, next(later, len(codes)))
        else:
            return NO_MODEL
    if codec != "utf-8" or _is_ascii(row):
        return string(bytes, row)
    return _Utf8(Row(it for slot in row for it in _in_utf8(slot)), row)


def _is_ascii(row: Row) -> bool:
    is_ascii = all_of(*(any_of(not_(guard), is_in(code, _ASCII)) for guard, code in row))
    return is_ascii is True or current.path.implies(is_ascii)


def _in_utf8(slot: Slot) -> list[Slot]:
    guard, code = slot
    digits = digits_of(as_number(code), 64, 4)
    first, others = code, []
    for size, ((low, _), (least, most)) in _WIDE.items():
        is_longer = is_in(code, ((low, 0x10FFFF),))
        first = chosen_code(is_longer, narrowed(digits[-size] + _MARKS[size], least, most), first)
        others.append(Slot(all_of(guard, is_longer), digits[1 - size] + 0x80))
    return [Slot(guard, first), *reversed(others)]


@models(bytes.decode, bytearray.decode)
def decode(data: Any, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    if not is_symbolic(data) or type(errors) is not str or (codec := _codec(encoding)) is None:
        return NO_MODEL
    if type(data) is _Utf8 and codec == "utf-8":
        return string(str, data.source)
    row = row_of(data)
    if codec == "iso8859-1" or decide(
        all_of(*(any_of(not_(it.guard), is_in(it.code, _ASCII)) for it in row))
    ):
        return string(str, row)
    if errors not in _HANDLERS:
        return NO_MODEL
    codes, decoded, start = row.codes(), [], 0
    while start < len(codes):
        character, size = _first_character(codes[start : start + 4], codec)
        if character is not None or errors == "replace":
            decoded.append(0xFFFD if character is None else character)
        elif errors == "strict":
            raise _error(UnicodeDecodeError, codec, start, start + size)
        start += size
    return string(str, dense(decoded))


def _first_character(codes: list[Code], codec: str) -> tuple[Code | None, int]:
    """It and its number of bytes. If it is faulty: None, and the number of bytes that were still right."""
    first = codes[0]
    if decide(is_in(first, _ASCII)):
        return first, 1
    sizes = (
        size for size, (_, firsts) in _WIDE.items() if codec == "utf-8" and decide(is_in(first, (firsts,)))
    )
    if (size := next(sizes, None)) is None:
        return None, 1
    value = as_number(first) - _MARKS[size]
    for place in range(1, size):
        if place == len(codes):
            return None, place
        continues: Formula = is_in(codes[place], ((0x80, 0xBF),))
        for special, seconds in _SECOND_BYTES.items() if place == 1 else ():
            continues = if_else(is_one_of(first, chr(special)), is_in(codes[1], (seconds,)), continues)
        if not decide(continues):
            return None, place
        value = value * 64 + as_number(codes[place]) - 0x80
    return narrowed(value, *_WIDE[size][0]), size


def _in_hex(data: Any) -> Row:
    halves = ((guard, digits_of(narrowed(as_number(it), 0, 255), 16, 2)) for guard, it in row_of(data))
    return Row(Slot(guard, mapped(digit, HEX_DIGITS)) for guard, digits in halves for digit in digits)


@method
def hex(data: Any, *separator: Any, **named: Any) -> Any:
    return NO_MODEL if separator or named else string(str, _in_hex(data))


@checked(binascii.hexlify)
@checked(binascii.b2a_hex)
def hexlify(data: Any, *separator: Any, **named: Any) -> Any:
    return NO_MODEL if separator or named else string(bytes, _in_hex(data))


def _from_hex(codes: list[Code]) -> Row | None:
    digits, values = digit_values(16, False)
    if len(codes) % 2 or not decide(all_of(*(is_in(code, digits) for code in codes))):
        return None
    halves = [narrowed(as_number(mapped(code, values)), 0, 15) for code in codes]
    return dense(high * 16 + low for high, low in zip(halves[::2], halves[1::2], strict=True))


@checked(binascii.unhexlify)
@checked(binascii.a2b_hex)
def unhexlify(digits: Any) -> Any:
    codes = row_of(digits).codes()
    if kind_of(digits) is str and not decide(all_of(*(is_in(code, _ASCII) for code in codes))):
        binascii.unhexlify("é")
    if (row := _from_hex(codes)) is None:
        binascii.unhexlify(b"?" * len(codes))
    return string(bytes, row)  # type: ignore[arg-type]


@models(vars(bytes)["fromhex"], vars(bytearray)["fromhex"], arguments=2)
def fromhex(kind: Any, digits: Any) -> Any:
    if kind not in (bytes, bytearray) or not is_symbolic(digits) or digits.kind is not str:
        return NO_MODEL
    codes: list[Code] = []
    for code in row_of(digits).codes():
        if len(codes) % 2 or not decide(is_one_of(code, characters.whitespace)):
            codes.append(code)
    if (row := _from_hex(codes)) is None:
        raise ValueError(unread("fromhex"))
    return string(kind, row)


def _regrouped(values: list[Any], bits: int, new_bits: int) -> list[Any]:
    """The same bits in groups of another size, 24 at a time. Zeros fill the last 24."""
    groups, size = [], 24 // bits
    for start in range(0, len(values), size):
        total: Any = 0
        for value in [*values[start : start + size], 0, 0, 0][:size]:
            total = total * 2**bits + narrowed(value, 0, 2**bits - 1)
        groups += digits_of(total, 2**new_bits, 24 // new_bits)
    return groups


@checked(binascii.b2a_base64)
def to_base_64(data: Any, *, newline: Any = True, **others: Any) -> Any:
    if others:
        return NO_MODEL
    values = [as_number(code) for code in row_of(data).codes()]
    digits, missing = [mapped(it, _TO_BASE_64) for it in _regrouped(values, 8, 6)], -len(values) % 3
    return string(bytes, dense([*digits[: len(digits) - missing], *b"=" * missing, *b"\n" * bool(newline)]))


@checked(binascii.a2b_base64)
def from_base_64(data: Any, **options: Any) -> Any:
    """Only of digits with the right padding: what Python makes of anything else depends on its version."""
    codes, missing = row_of(data).codes(), 0
    while codes and missing < 2 and decide(is_one_of(codes[-1], "=")):
        codes, missing = codes[:-1], missing + 1
    is_regular = (len(codes) + missing) % 4 == 0 and set(options) <= {"strict_mode"}
    if not is_regular or not decide(all_of(*(is_one_of(code, _BASE_64) for code in codes))):
        return NO_MODEL
    values = _regrouped([as_number(mapped(code, _FROM_BASE_64)) for code in codes], 6, 8)
    return string(bytes, dense(values[: len(values) - missing]))
