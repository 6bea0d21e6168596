"""Models of ints as bytes: `int.to_bytes`, `int.from_bytes` and `struct`."""

import operator
import re
import struct
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, merge_numbers, truth
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each, try_models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic
from lemmacheck.engine.proofs.text.codes import Code, with_bounds
from lemmacheck.engine.proofs.text.methods import type_checked
from lemmacheck.engine.proofs.text.models.bytearrays import byte_row
from lemmacheck.engine.proofs.text.models.numerals import digits_of
from lemmacheck.engine.proofs.text.rows import Row
from lemmacheck.engine.proofs.text.strings import is_int, make_string, row_of, unmodelled_message

_MOST_BYTES = 120
_FORMAT_OF_INTS = re.compile(r"[<>!](\d*[bBhHiIlLqQ])*")


class _IntField(NamedTuple):
    """An int in two's complement."""

    size: int
    order: Any  # "big" or "little"
    is_signed: bool

    @property
    def values(self) -> range:
        span = 256**self.size
        return range(-span // 2, span // 2) if self.is_signed else range(span)

    def write(self, value: Any) -> list[Code]:
        """The value must fit."""
        span = 256**self.size
        unsigned = with_bounds(merge_numbers(truth(value < 0), value + span, value), 0, span - 1)
        return digits_of(unsigned, 256, self.size)[:: 1 if self.order == "big" else -1]

    def read(self, codes: Sequence[Code]) -> Any:
        value: Any = 0
        for code in codes if self.order == "big" else reversed(codes):
            value = value * 256 + with_bounds(code, 0, 255)
        if not self.is_signed or not codes:
            return value
        signed = merge_numbers(truth(value >= self.values.stop), value - 256**self.size, value)
        return with_bounds(signed, self.values.start, self.values.stop - 1)


@type_checked(int.to_bytes)
def _to_bytes(value: Any, length: Any = 1, byteorder: Any = "big", *, signed: Any = False) -> Any:
    size = operator.index(concretise(length, "a length"))
    field = _IntField(size, concretise(byteorder, "a byte order"), bool(signed))
    (0).to_bytes(field.size, field.order)  # raises if either is wrong
    if field.size > _MOST_BYTES or (field.is_signed and not field.size):
        return NO_MODEL
    if (value := convert_int(value, int)) < field.values.start:
        (field.values.start - 1).to_bytes(field.size, signed=field.is_signed)  # which raises
    if value >= field.values.stop:
        field.values.stop.to_bytes(field.size, signed=field.is_signed)  # which raises
    return make_string(bytes, Row.of(field.write(value)))


@models(vars(int)["from_bytes"])
def _from_bytes(kind: Any, /, bytes: Any, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if kind is not int or (row := byte_row(bytes)) is None:
        return NO_MODEL
    int.from_bytes(b"", order := concretise(byteorder, "a byte order"))  # raises if it is wrong
    codes = row.codes()
    return _IntField(len(codes), order, bool(signed)).read(codes)


def _fields(layout: Any) -> list[_IntField] | None:
    """Of a format of `struct`, if all are ints in a stated byte order."""
    if (
        type(layout) is not str
        or not _FORMAT_OF_INTS.fullmatch(layout)
        or struct.calcsize(layout) > _MOST_BYTES
    ):
        return None
    letters = "".join(letter * int(times or 1) for times, letter in re.findall(r"(\d*)(\w)", layout))
    order = "little" if layout[0] == "<" else "big"
    return [_IntField(struct.calcsize(f"<{letter}"), order, letter.islower()) for letter in letters]


@type_checked(struct.pack)
def _pack(layout: Any, *values: Any) -> Any:
    if (fields := _fields(layout)) is None or len(fields) != len(values) or not all(map(is_int, values)):
        return NO_MODEL
    codes: list[Code] = []
    for field, value in zip(fields, values, strict=True):
        if ((value := convert_int(value, int)) < field.values.start) | (value >= field.values.stop):
            raise struct.error(unmodelled_message("struct.pack"))
        codes += field.write(value)
    return make_string(bytes, Row.of(codes))


@models(struct.unpack, arguments=2)
def _unpack(layout: Any, data: Any) -> Any:
    if (fields := _fields(layout)) is None or not is_symbolic(data) or data.kind not in (bytes, bytearray):
        return NO_MODEL
    codes = row_of(data).codes()
    struct.unpack(layout, bytes(len(codes)))  # raises if the length is wrong
    rest = iter(codes)
    return tuple([field.read(list(islice(rest, field.size))) for field in fields])


@models_each(struct.Struct.pack, struct.Struct.unpack)
def _on_a_struct(function: Any, packer: struct.Struct, /, *arguments: Any) -> Any:
    return try_models(getattr(struct, function.__name__), packer.format, *arguments)
