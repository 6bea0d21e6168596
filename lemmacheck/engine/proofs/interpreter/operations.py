"""Python's operations on any values: symbolic ones, built-in ones, and objects of the user's classes.

A model uses these wherever a value may be the user's, since Python's own `x[i]` or `len(x)` would run the
user's methods outside the interpreter. It needs only this module, which also offers what `calls`, `operators`
and `attributes` define.
"""

import itertools
import operator
from collections.abc import Iterator
from types import WrapperDescriptorType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.attributes import get_attribute as get_attribute
from lemmacheck.engine.proofs.interpreter.attributes import set_attribute as set_attribute
from lemmacheck.engine.proofs.interpreter.calls import apply as apply
from lemmacheck.engine.proofs.interpreter.calls import call as call
from lemmacheck.engine.proofs.interpreter.calls import call_method as call_method
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.invoke import call_on_plain_values
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all
from lemmacheck.engine.proofs.interpreter.operators import binary as binary
from lemmacheck.engine.proofs.interpreter.operators import in_place as in_place
from lemmacheck.engine.proofs.interpreter.operators import is_true as is_true
from lemmacheck.engine.proofs.interpreter.operators import negate as negate
from lemmacheck.engine.proofs.interpreter.operators import truth_of as truth_of
from lemmacheck.engine.proofs.interpreter.operators import unary as unary
from lemmacheck.engine.proofs.numeric.arithmetic import BOOLS, boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.classes import (
    MISSING,
    class_attribute,
    is_iterator,
    is_written_in_python,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import is_flat, is_symbolic, kind_of

PLAIN_SEQUENCES = (list, tuple, range, str)  # Python's own iterators and indexing will do for these


def call_attribute(value: Any, name: str, /, *arguments: Any) -> Any:
    """`value.name(*arguments)`."""
    return apply(get_attribute(value, name), arguments, {})


def is_identical(a: Any, b: Any) -> Any:
    """`a is b`. It is refused where Python may or may not keep two equal values as one object."""
    merged = current.path.merged_objects
    if a is b and (type(a) is tuple or id(a) not in merged):
        return True
    if any(heap.is_a_stand_in(this) and is_symbolic(that) for this, that in ((a, b), (b, a))):
        current.path.refuse("`is` on an iterator over unknowns is not modelled")
    if kind_of(a) is not kind_of(b):
        return False
    if kind_of(a) in BOOLS:
        return boolean(truth_of(a == b))
    is_unclear = any(id(it) in merged or _is_immutable_symbolic(it) for it in (a, b))
    if is_unclear or (is_flat(a) and is_flat(b) and a == b):
        current.path.refuse(f"`is` on this {kind_of(a).__name__} depends on how Python stores it")
    return False


def _is_immutable_symbolic(value: Any) -> bool:
    return is_symbolic(value) and not value.is_mutable and value.kind is not np.ndarray


def is_same_or_equal(a: Any, b: Any) -> Formula:
    """How a container compares its items."""
    return a is b or truth_of(binary("eq", a, b))


def contains(container: Any, item: Any) -> Any:
    """A bool, which may be symbolic."""
    if is_symbolic(container):
        return container.contains(item)
    if (method := class_attribute(type(container), "__contains__")) is not MISSING:
        return boolean(truth_of(call_method(method, container, item)))
    for member in iterate(container):  # noqa: SIM110 (a StopIteration must get out)
        if current.path.decide(is_same_or_equal(member, item)):
            return True
    return False


def get_item(container: Any, key: Any) -> Any:
    kind = type(container)
    if (type(key) is int and kind in PLAIN_SEQUENCES) or is_symbolic(container):
        return container[key]
    if (method := class_attribute(kind, "__getitem__")) is MISSING:  # as in `list[int]`
        return call_on_plain_values(operator.getitem, *concretise_all((container, key), "indexing"))
    return call_method(method, container, key)


def set_item(container: Any, key: Any, value: Any) -> None:
    if type(container) is list and type(key) is int:
        heap.before_write(container)
        container[key] = value
    elif is_symbolic(container) or (method := class_attribute(type(container), "__setitem__")) is MISSING:
        container[key] = value
    else:
        call_method(method, container, key, value)


def delete_item(container: Any, key: Any) -> None:
    if is_symbolic(container) or (method := class_attribute(type(container), "__delitem__")) is MISSING:
        del container[key]
    else:
        call_method(method, container, key)


def iterator_of(value: Any) -> Any:
    """What `iter` gives."""
    kind = type(value)
    if kind in PLAIN_SEQUENCES:
        return heap.note_new(iter(value))
    if is_symbolic(value):
        return heap.note_new(heap.note_stand_in(iter(value)))
    method = class_attribute(kind, "__iter__")
    if method is MISSING or method is None:  # Python then uses `__getitem__`, or raises
        hook_class(kind)
        return heap.note_new(iter(value))
    if type(method) is not WrapperDescriptorType:
        if not hasattr(kind_of(iterator := call_method(method, value)), "__next__"):
            raise TypeError(f"iter() returned non-iterator of type {kind_of(iterator).__name__!r}")
        return iterator
    if is_iterator(value):
        return iter(value)
    return heap.note_new(keys.iterate_table(value, method) if keys.is_table_or_view(value) else iter(value))


def iterate(value: Any) -> Iterator[Any]:
    """An iterator for a model, or for compiled code, to draw on straight away."""
    if type(value) in PLAIN_SEQUENCES:
        return iter(value)  # type: ignore[no-any-return]
    iterator = iterator_of(value)
    if is_written_in_python(type(iterator)):
        return heap.note_new(iter(lambda: call(next, iterator, MISSING), _EqualsMissing()))
    heap.before_lasting_write(iterator)
    return iterator  # type: ignore[no-any-return]


class _EqualsMissing:
    """A sentinel for `iter` that asks no item for its `==`."""

    def __eq__(self, item: object) -> bool:
        return item is MISSING


def draw_lazily(iterator: Any) -> Iterator[Any]:
    """The iterator's items, for a generator, which may be resumed inside a later region each time."""
    if is_written_in_python(type(iterator)):
        while (item := call(next, iterator, MISSING)) is not MISSING:
            yield item
        return
    heap.before_lasting_write(iterator)
    for item in iterator:
        yield item
        heap.before_lasting_write(iterator)


def unpack(value: Any, count: int, star: int | None = None) -> list[Any]:
    """The values for `count` targets of an assignment, of which the one at `star` is starred."""
    values = list(itertools.islice(iterate(value), count + 1 if star is None else None))
    if star is None and len(values) > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    if len(values) < (least := count - (star is not None)):
        expected = least if star is None else f"at least {least}"
        raise ValueError(f"not enough values to unpack (expected {expected}, got {len(values)})")
    if star is not None:
        end = len(values) - (count - star - 1)
        values[star:end] = [heap.note_new(values[star:end])]
    return values
