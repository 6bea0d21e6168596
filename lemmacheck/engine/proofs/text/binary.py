"""Models of what makes bytes and changes a `bytearray`, and of ints as bytes: `to_bytes` and `struct`."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int, merge_numbers, truth
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, try_models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import Code, as_number, chosen_code, narrowed
from lemmacheck.engine.proofs.text.methods import checked
from lemmacheck.engine.proofs.text.numerals import digits_of
from lemmacheck.engine.proofs.text.rows import Row, dense
from lemmacheck.engine.proofs.text.searching import byte_of
from lemmacheck.engine.proofs.text.strings import STRINGS, ByteArray, is_int, row_of, string, unread

_MOST_BYTES = 120
_LAYOUT_OF_INTS = re.compile(r"[<>!](\d*[bBhHiIlLqQ])*")


def byte_row(source: Any, complaint: str = "bytes must be in range(0, 256)") -> Row | None:
    """The bytes of a string or of an iterable of ints. None, with nothing used up, for anything else."""
    if kind_of(source) in (bytes, bytearray):
        return row_of(source)
    if kind_of(source) not in (list, tuple, range) and not isinstance(source, Iterator):
        return None
    items = operations.iterate(source)
    return dense(
        [byte_of(it, complaint) if is_int(it) else bytes([concretise(it, "bytes()")])[0] for it in items]
    )


def _constructor(kind: type, complaint: str) -> None:
    def model(*arguments: Any, **keywords: Any) -> Any:
        source, *others = arguments or [b""]
        if kind_of(source) is str and (others or "encoding" in keywords):
            source = operations.call(str.encode, source, *others, **keywords)
        elif others or keywords:
            return NO_MODEL
        if is_int(source):
            source = kind(concretise(source, "a length"))
        if not is_symbolic(source) and kind_of(source) in STRINGS and not _wants_unknown(kind):
            return heap.note_new(kind(source))
        if (row := byte_row(source, complaint)) is None:
            return NO_MODEL
        plain = string(bytes, row)
        return string(kind, row) if is_symbolic(plain) or _wants_unknown(kind) else heap.note_new(kind(plain))

    models(kind)(model)


def _wants_unknown(kind: type) -> bool:
    return kind is bytearray and current.path.proof.has_unknown_bytearrays


_constructor(bytes, "bytes must be in range(0, 256)")
_constructor(bytearray, "byte must be in range(0, 256)")


def _changes(name: str) -> Callable[[Callable[..., Any]], None]:
    """Registers a model of a method that changes a `bytearray`.

    A real one cannot hold an unknown. The first attempt at that restarts the proof, and from then on every
    new `bytearray` is symbolic.
    """

    def register(model: Callable[..., Any]) -> None:
        def change(target: Any, *arguments: Any) -> Any:
            if type(target) is ByteArray:
                heap.before_write(target)
                return model(target, *arguments)
            proof = current.path.proof
            if not proof.has_unknown_bytearrays and any(map(_may_hold_unknowns, arguments)):
                proof.has_unknown_bytearrays = True
                current.path.end(Restart())
            return NO_MODEL

        def on_symbolic(target: ByteArray, *arguments: Any) -> Any:
            return target.refuse(name) if (result := change(target, *arguments)) is NO_MODEL else result

        models(getattr(bytearray, name))(change)
        setattr(ByteArray, name, on_symbolic)

    return register


def _may_hold_unknowns(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(is_symbolic, value))
    return is_symbolic(value) or isinstance(value, Iterator)


@_changes("append")
def append(target: ByteArray, item: Any) -> Any:
    return extend_by(target, dense([byte_of(item)])) if is_int(item) else NO_MODEL


def extend_by(target: ByteArray, row: Row | None) -> Any:
    return NO_MODEL if row is None else target.become(Row([*row_of(target), *row]))


@_changes("extend")
def extend(target: ByteArray, source: Any) -> Any:
    return extend_by(target, byte_row(source, "byte must be in range(0, 256)"))


@_changes("__iadd__")
def add_in_place(target: ByteArray, source: Any) -> Any:
    return extend_by(target, row_of(source)) or target if kind_of(source) in (bytes, bytearray) else NO_MODEL


@_changes("__imul__")
def repeat_in_place(target: ByteArray, times: Any) -> Any:
    target.become(row_of(target * times))
    return target


@_changes("reverse")
def reverse(target: ByteArray) -> None:
    target.become(row_of(target).reverse)


@_changes("clear")
def clear(target: ByteArray) -> None:
    target.become(Row([]))


def _as_on_a_list(target: ByteArray, name: str, index: Any, *given: Any) -> Any:
    """Python tries it first on zeros, so that its errors are those of a `bytearray`."""
    codes = row_of(target).codes()
    if type(index) is slice:
        index = slice(*(concretise(it, "a slice") for it in (index.start, index.stop, index.step)))
    zeros = (bytes(len(it)) if type(it) is list else 0 for it in given)
    getattr(bytearray(len(codes)), name)(index := concretise(index, "an index"), *zeros)
    if type(index) is slice and given == ([],):
        name, given = "__delitem__", ()  # a `bytearray` allows this with any step
    result = getattr(codes, name)(index, *given)
    target.become(dense(codes))
    return result


@_changes("__setitem__")
def set_item(target: ByteArray, index: Any, value: Any) -> Any:
    if type(index) is slice:
        row = byte_row(value, "byte must be in range(0, 256)")
        return NO_MODEL if row is None else _as_on_a_list(target, "__setitem__", index, row.codes())
    if not is_int(index) or not is_int(value):
        return NO_MODEL
    byte, codes = byte_of(value), row_of(target).codes()
    if (index < -len(codes)) | (index >= len(codes)):
        bytearray()[0] = 0
    hits = (truth((index == place) | (index == place - len(codes))) for place in range(len(codes)))
    return target.become(dense(chosen_code(hit, byte, code) for hit, code in zip(hits, codes, strict=True)))


@_changes("__delitem__")
def delete_item(target: ByteArray, index: Any) -> Any:
    return _as_on_a_list(target, "__delitem__", index)


@_changes("insert")
def insert(target: ByteArray, index: Any, item: Any) -> Any:
    return _as_on_a_list(target, "insert", index, byte_of(item)) if is_int(item) else NO_MODEL


@_changes("pop")
def pop(target: ByteArray, index: Any = -1) -> Any:
    return narrowed(as_number(_as_on_a_list(target, "pop", index)), 0, 255)


@_changes("remove")
def remove(target: ByteArray, item: Any) -> Any:
    if not is_int(item):
        return NO_MODEL
    byte = as_number(byte_of(item))
    for place, code in enumerate(row_of(target).codes()):
        if as_number(code) == byte:
            return _as_on_a_list(target, "__delitem__", place)
    return bytearray().remove(0)  # raises Python's own error


@checked(bytearray.copy)
def copy(source: ByteArray) -> Any:
    return string(bytearray, row_of(source))


def bytes_of_int(value: Any, length: int, order: str) -> list[Code]:
    """In two's complement. The value fits."""
    size = narrowed(merge_numbers(truth(value < 0), value + 256**length, value), 0, 256**length - 1)
    return digits_of(size, 256, length)[:: 1 if order == "big" else -1]


def int_of_bytes(codes: Sequence[Code], order: str, signed: bool) -> Any:
    value: Any = 0
    for code in codes if order == "big" else reversed(codes):
        value = value * 256 + narrowed(as_number(code), 0, 255)
    span = 256 ** len(codes)
    if signed and codes:
        return narrowed(
            merge_numbers(truth(value >= span // 2), value - span, value), -span // 2, span // 2 - 1
        )
    return value


@checked(int.to_bytes)
def to_bytes(value: Any, length: Any = 1, byteorder: Any = "big", *, signed: Any = False) -> Any:
    value, length, signed = convert_int(value, int), concretise(length, "a length"), bool(signed)
    (0).to_bytes(length, order := concretise(byteorder, "a byte order"))
    if length > _MOST_BYTES or (signed and not length):
        return NO_MODEL
    low, high = (-(256**length) // 2, 256**length // 2) if signed else (0, 256**length)
    if value < low:
        (low - 1).to_bytes(length, order, signed=signed)
    if value >= high:
        high.to_bytes(length, order, signed=signed)
    return string(bytes, dense(bytes_of_int(value, length, order)))


@models(vars(int)["from_bytes"])
def from_bytes(kind: Any, bytes: Any = None, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if kind is not int or is_int(bytes) or (row := byte_row(bytes)) is None:
        return NO_MODEL
    int.from_bytes(b"", order := concretise(byteorder, "a byte order"))
    return int_of_bytes(row.codes(), order, bool(signed))


def _fields(layout: Any) -> list[tuple[str, int]] | None:
    """The letter and the size of each field, if all are ints in a stated byte order."""
    if (
        type(layout) is not str
        or not _LAYOUT_OF_INTS.fullmatch(layout)
        or struct.calcsize(layout) > _MOST_BYTES
    ):
        return None
    letters = "".join(letter * int(times or 1) for times, letter in re.findall(r"(\d*)(\w)", layout))
    return [(letter, struct.calcsize(f"<{letter}")) for letter in letters]


@checked(struct.pack)
def pack(layout: Any, *values: Any) -> Any:
    if (fields := _fields(layout)) is None or len(fields) != len(values) or not all(map(is_int, values)):
        return NO_MODEL
    codes: list[Code] = []
    for (letter, size), value in zip(fields, values, strict=True):
        low = -(256**size) // 2 if letter.islower() else 0
        if ((value := convert_int(value, int)) < low) | (value >= low + 256**size):
            raise struct.error(unread("struct.pack"))
        codes += bytes_of_int(value, size, "little" if layout[0] == "<" else "big")
    return string(bytes, dense(codes))


@models(struct.unpack, arguments=2)
def unpack(layout: Any, data: Any) -> Any:
    if (fields := _fields(layout)) is None or not is_symbolic(data) or data.kind not in (bytes, bytearray):
        return NO_MODEL
    codes, values = row_of(data).codes(), []
    struct.unpack(layout, bytes(len(codes)))
    for letter, size in fields:
        values.append(int_of_bytes(codes[:size], "little" if layout[0] == "<" else "big", letter.islower()))
        del codes[:size]
    return tuple(values)


def _on_a_struct(name: str) -> None:
    def model(packer: struct.Struct, *arguments: Any) -> Any:
        return try_models(getattr(struct, name), packer.format, *arguments)

    models(getattr(struct.Struct, name))(model)


_on_a_struct("pack")
_on_a_struct("unpack")
