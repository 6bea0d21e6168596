"""Undoing changes to objects, so that every path starts from the same state.

The code works on real objects. Before one changes, `changing` saves a shallow copy of what it holds in the
innermost region, unless the object was made inside that region. What cannot be copied, such as an iterator,
goes through `advancing`.
"""

import array
import random
from collections import OrderedDict, deque
from collections.abc import Callable
from functools import lru_cache
from types import CellType, MemberDescriptorType
from typing import Any, TypeVar, cast

import numpy as np

from lemmacheck.engine.proofs.refusals import KEEPS_STATE
from lemmacheck.engine.proofs.symbolic.path import Region, current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic

T = TypeVar("T")

OLDER_THAN_THE_RUN = -1
_EMPTY = object()  # a slot or a cell with no value
_IMMUTABLE_TYPE = 1 << 8  # in `type.__flags__`


def _for_each_class(function: Callable[[type], T]) -> Callable[[type], T]:
    return lru_cache(maxsize=4096)(function)


def made(value: T) -> T:
    """Notes that the object is new. One that is not noted counts as old, which is safe but merges less."""
    path = current.path
    if type(values := cast(Any, value)) is list and (frame := path.position):
        site = path.list_sites[id(value)] = frame.routine, frame.line  # type: ignore[attr-defined]
        if site in path.proof.list_makers and (other := path.proof.list_makers[site](values)) is not None:
            path.list_sites[id(other)], value = path.list_sites.pop(id(value)), other
    path.births.setdefault(id(value), (path.regions_entered, value))
    return value


def standing_in(iterator: T) -> T:
    """Notes that it gives the items of Python's own iterator, but has another type."""
    current.path.stand_in_iterators[id(iterator)] = iterator
    return iterator


def is_a_stand_in(value: object) -> bool:
    return id(value) in current.path.stand_in_iterators


def birth_of(value: object) -> int:
    entry = current.path.births.get(id(value))
    return entry[0] if entry else OLDER_THAN_THE_RUN


def changing(value: object, *, even_if_frozen: bool = False) -> None:
    """Call it before a change to the object's items, slots or contents. Its `__dict__` is another object."""
    path, key = current.path, id(value)
    if key in path.frozen and not even_if_frozen:
        path.refuse(path.frozen[key])
    region = path.regions[-1]
    if key not in region.saved:
        entry = path.births.get(key)
        if entry is None or entry[0] < region.counters[0]:
            region.saved[key] = value, state_of(value)


class _Field(Symbolic):
    """Stands for an attribute that is in no `__dict__`, such as a function's name or an error's cause."""

    def __init__(self, owner: Any, descriptor: Any) -> None:
        self._owner, self._descriptor = owner, descriptor

    def state(self) -> ObjectState:
        value = _in_slot(self._descriptor, self._owner)
        return ObjectState(id(value), (value,))  # with that shape, two values are never merged

    def restore(self, state: ObjectState) -> None:
        if (value := state.items[0]) is not _in_slot(self._descriptor, self._owner):
            _set_slot(self._descriptor, self._owner, value)


def changing_field(owner: object, descriptor: object) -> None:
    """Call it before a change to an attribute that a compiled class keeps."""
    path, birth = current.path, birth_of(owner)
    if birth < path.regions[-1].counters[0]:
        fields = path.notes.setdefault(_Field, {})
        stand_in = fields.setdefault((id(owner), descriptor), _Field(owner, descriptor))
        path.births[id(stand_in)] = birth, stand_in
        changing(stand_in)


def advancing(value: object) -> None:
    """Call it before a change that cannot be undone."""
    path, birth = current.path, birth_of(value)
    if birth == OLDER_THAN_THE_RUN and path.has_unknowns:
        path.refuse(f"{KEEPS_STATE}: this {type(value).__name__} is older than the run, and cannot be reset")
    if birth < path.regions[-1].counters[0]:
        path.cannot_undo(max(birth, 0))


def changed_old_objects() -> list[Any]:
    """Those that are older than the run, and now hold something else than when it began."""
    saved = {key: entry for region in reversed(current.path.regions) for key, entry in region.saved.items()}
    changed = []
    for value, old in saved.values():
        if birth_of(value) == OLDER_THAN_THE_RUN:
            new = state_of(value)
            if not are_identical(new.items, old.items) or new.shape != old.shape:
                changed.append(value)
    return changed


def undo(region: Region) -> None:
    for value, state in reversed(region.saved.values()):
        restore(value, state)


def keep_changes(region: Region, outer: Region) -> None:
    """The region has ended, so its changes are now those of the region around it."""
    for key, entry in region.saved.items():
        if key not in outer.saved and birth_of(entry[0]) < outer.serial:
            outer.saved[key] = entry


def is_written_in_python(kind: type) -> bool:
    return built_in_base(kind) is not kind


@_for_each_class
def built_in_base(kind: type) -> type:
    """The first class in its ancestry that is not written in Python."""
    return next(it for it in kind.__mro__ if it.__flags__ & _IMMUTABLE_TYPE or _has_compiled_methods(it))


def _has_compiled_methods(kind: type) -> bool:
    compiled = (type(str.join), type(str.__add__))
    return any(type(it) in compiled and it.__objclass__ is kind for it in vars(kind).values())


@_for_each_class
def slots_of(kind: type) -> tuple[Any, ...]:
    classes = (it for it in kind.__mro__ if "__slots__" in vars(it))
    return tuple(it for cls in classes for it in vars(cls).values() if type(it) is MemberDescriptorType)


def state_of(value: Any) -> ObjectState:
    kind = type(value)
    if kind is list:
        return ObjectState(None, tuple(value))
    if kind is dict:
        return ObjectState(tuple(value), tuple(value.values()))
    if issubclass(kind, Symbolic):
        return value.state()  # type: ignore[no-any-return]
    shape, items = _contents(value, kind)
    return ObjectState(shape, (*items, *(_in_slot(slot, value) for slot in slots_of(kind))))


def _in_slot(slot: Any, value: Any) -> Any:
    try:
        return slot.__get__(value)
    except AttributeError:
        return _EMPTY


def _contents(value: Any, kind: type) -> tuple[Any, Any]:
    base: Any = built_in_base(kind)
    if kind is CellType:
        return None, [_in_cell(value)]
    if base in (list, deque):
        return None, base.__iter__(value)
    if issubclass(base, dict):
        base = OrderedDict if base is OrderedDict else dict
        keys = tuple(base.__iter__(value))
        return keys, dict.values(value) if base is dict else [it for _, it in base.items(value)]
    if base is set:
        return tuple(set.__iter__(value)), ()
    if base in (bytearray, array.array):
        return bytes(value), ()
    if base is np.ndarray:
        return (None, value.flat) if value.dtype == object else (value.tobytes(), ())
    if issubclass(base, type):
        return tuple(vars(value)), vars(value).values()
    if issubclass(kind, random.Random):
        return base.getstate(value), ()
    return None, ()


def _in_cell(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _EMPTY


def restore(value: Any, state: ObjectState) -> None:
    kind, (shape, items) = type(value), state
    if kind is list:
        value[:] = items
    elif issubclass(kind, Symbolic):
        value.restore(state)
    else:
        slots = slots_of(kind)
        contents = len(items) - len(slots)
        _restore_contents(value, kind, shape, items[:contents])
        for slot, item in zip(slots, items[contents:], strict=True):
            _set_slot(slot, value, item)


def _set_slot(slot: Any, value: Any, item: Any) -> None:
    if item is not _EMPTY:
        slot.__set__(value, item)
    elif _in_slot(slot, value) is not _EMPTY:
        slot.__delete__(value)


def _restore_contents(value: Any, kind: type, shape: Any, items: tuple[Any, ...]) -> None:
    base: Any = built_in_base(kind)
    if kind is CellType:
        value.cell_contents = items[0]
        if items[0] is _EMPTY:
            del value.cell_contents
    elif base in (list, deque):
        if base.__len__(value) == len(items):  # an iterator over it survives this
            for place, item in enumerate(items):
                base.__setitem__(value, place, item)
        else:
            base.clear(value)
            base.extend(value, items)
    elif issubclass(base, dict):
        base = OrderedDict if base is OrderedDict else dict
        if not are_identical(tuple(base.__iter__(value)), shape):  # an iterator over it survives if they are
            base.clear(value)
        for key, item in zip(shape, items, strict=True):
            base.__setitem__(value, key, item)
    elif base is set:
        if not are_identical(tuple(set.__iter__(value)), shape):
            set.clear(value)
            set.update(value, shape)
    elif base is bytearray:
        value[:] = shape
    elif base is array.array:
        value[:] = array.array(value.typecode, shape)
    elif base is np.ndarray:
        _restore_array(value, shape, items)
    elif issubclass(base, type):
        for name in vars(value).keys() - set(shape):
            type.__delattr__(value, name)
        for name, item in zip(shape, items, strict=True):
            if vars(value).get(name, _EMPTY) is not item:
                type.__setattr__(value, name, item)
    elif issubclass(kind, random.Random):
        base.setstate(value, shape)


def _restore_array(value: Any, data: bytes | None, items: tuple[Any, ...]) -> None:
    if data is None:
        for place, item in zip(np.ndindex(value.shape), items, strict=True):
            if value[place] is not item:
                value[place] = item
    elif value.tobytes() != data:
        value[...] = np.frombuffer(data, value.dtype).reshape(value.shape)


def are_identical(these: tuple[Any, ...], those: tuple[Any, ...]) -> bool:
    return len(these) == len(those) and all(this is that for this, that in zip(these, those, strict=True))
