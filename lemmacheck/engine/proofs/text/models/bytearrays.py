"""Models of what makes `bytes` or a `bytearray`, and of what changes a `bytearray`.

A real `bytearray` cannot hold a symbolic byte. The first attempt at that restarts the proof, and from then on
every new `bytearray` is symbolic.
"""

from collections.abc import Callable, Iterator
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import are_equal, choose_code, with_bounds
from lemmacheck.engine.proofs.text.formulas import decide
from lemmacheck.engine.proofs.text.methods import type_checked
from lemmacheck.engine.proofs.text.rows import Row
from lemmacheck.engine.proofs.text.strings import (
    STRINGS,
    SymbolicBytearray,
    as_byte,
    is_int,
    make_string,
    row_of,
)


def byte_row(source: Any, kind: type = bytes) -> Row | None:
    """The bytes of a string or of an iterable of ints. None, with nothing used up, for anything else."""
    if kind_of(source) in (bytes, bytearray):
        return row_of(source)
    if kind_of(source) not in (list, tuple, range) and not isinstance(source, Iterator):
        return None
    complaint = f"{'bytes' if kind is bytes else 'byte'} must be in range(0, 256)"
    items = operations.iterate(source)
    return Row.of(
        [as_byte(it, complaint) if is_int(it) else kind([concretise(it, "bytes()")])[0] for it in items]
    )


@models_each(bytes, bytearray)
def _construct(kind: type, source: Any = b"", /, *others: Any, **keywords: Any) -> Any:
    if kind_of(source) is str and (others or "encoding" in keywords):
        source = operations.call(str.encode, source, *others, **keywords)
    elif others or keywords:
        return NO_MODEL
    if is_int(source):
        source = kind(concretise(source, "a length"))
    must_be_symbolic = kind is bytearray and current.path.proof.has_unknown_bytearrays
    if must_be_symbolic or type(source) not in STRINGS:
        if (row := byte_row(source, kind)) is None:
            return NO_MODEL
        if is_symbolic(source := make_string(bytes, row)) or must_be_symbolic:
            return make_string(kind, row)
    return heap.note_new(kind(source))


def _mutator(model: Callable[..., Any]) -> None:
    """Registers the model of the method of that name. It gets a `SymbolicBytearray`."""
    name = model.__name__

    @models(getattr(bytearray, name))
    def on_any_bytearray(target: Any, *arguments: Any) -> Any:
        if type(target) is SymbolicBytearray:
            return target.refuse(name) if (result := model(target, *arguments)) is NO_MODEL else result
        if not current.path.proof.has_unknown_bytearrays and any(map(_may_hold_unknowns, arguments)):
            current.path.proof.has_unknown_bytearrays = True
            current.path.end(Restart())
        return NO_MODEL

    setattr(SymbolicBytearray, name, on_any_bytearray)  # for the operators


def _may_hold_unknowns(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(is_symbolic, value))
    return is_symbolic(value) or isinstance(value, Iterator)


@_mutator
def append(target: SymbolicBytearray, item: Any) -> Any:
    return _extend(target, [item])


def _extend(target: SymbolicBytearray, source: Any) -> Any:
    row = byte_row(source, bytearray)
    return NO_MODEL if row is None else target.become(Row([*row_of(target), *row]))


@_mutator
def extend(target: SymbolicBytearray, source: Any) -> Any:
    return _extend(target, source)


@_mutator
def __iadd__(target: SymbolicBytearray, source: Any) -> Any:
    if kind_of(source) not in (bytes, bytearray):
        return NO_MODEL
    _extend(target, source)
    return target


@_mutator
def __imul__(target: SymbolicBytearray, times: Any) -> Any:
    target.become(row_of(target * times))
    return target


@_mutator
def reverse(target: SymbolicBytearray) -> None:
    target.become(row_of(target).reverse)


@_mutator
def clear(target: SymbolicBytearray) -> None:
    target.become(Row([]))


def _as_on_a_list(target: SymbolicBytearray, name: str, index: Any, *given: Any) -> Any:
    """Calls the method on a list of the codes. Python tries it first on zeros, to raise its own errors."""
    codes = row_of(target).codes()
    if type(index) is slice:
        index = slice(*(concretise(it, "a slice") for it in (index.start, index.stop, index.step)))
    zeros = (bytes(len(it)) if type(it) is list else 0 for it in given)
    getattr(bytearray(len(codes)), name)(index := concretise(index, "an index"), *zeros)
    if type(index) is slice and given == ([],):
        name, given = "__delitem__", ()  # a `bytearray` allows this with any step
    result = getattr(codes, name)(index, *given)
    target.become(Row.of(codes))
    return result


@_mutator
def __setitem__(target: SymbolicBytearray, index: Any, value: Any) -> Any:
    if type(index) is slice:
        row = byte_row(value, bytearray)
        return NO_MODEL if row is None else _as_on_a_list(target, "__setitem__", index, row.codes())
    if not is_int(index) or not is_int(value):
        return NO_MODEL
    byte, codes = as_byte(value), row_of(target).codes()
    if (index < -len(codes)) | (index >= len(codes)):
        bytearray()[0] = 0  # which raises
    hits = (truth((index == place) | (index == place - len(codes))) for place in range(len(codes)))
    return target.become(Row.of(choose_code(hit, byte, code) for hit, code in zip(hits, codes, strict=True)))


@_mutator
def __delitem__(target: SymbolicBytearray, index: Any) -> Any:
    return _as_on_a_list(target, "__delitem__", index)


@_mutator
def insert(target: SymbolicBytearray, index: Any, item: Any) -> Any:
    return _as_on_a_list(target, "insert", index, as_byte(item)) if is_int(item) else NO_MODEL


@_mutator
def pop(target: SymbolicBytearray, index: Any = -1) -> Any:
    return with_bounds(_as_on_a_list(target, "pop", index), 0, 255)


@_mutator
def remove(target: SymbolicBytearray, item: Any) -> Any:
    if not is_int(item):
        return NO_MODEL
    byte = as_byte(item)
    for place, code in enumerate(row_of(target).codes()):
        if decide(are_equal(code, byte)):
            return _as_on_a_list(target, "__delitem__", place)
    return bytearray().remove(0)  # which raises


@type_checked(bytearray.copy)
def _copy(source: SymbolicBytearray) -> Any:
    return make_string(bytearray, row_of(source))
