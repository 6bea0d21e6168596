"""An undo log for objects, so that every path starts from the same state.

Method. The code works on Python's own lists, dicts and objects, so aliases need no model. Whatever changes
one first calls `before_write`, which saves a shallow copy of its contents in the innermost region of the path
(see `merging`). `undo` puts the copies back. An object that was made inside the region is not saved, since
running the region again makes another. So each object has a *birth*: the number of regions that had been
entered when it was made.

Limits. What cannot be copied, such as an iterator, cannot be put back. A change to it ends the merging of all
regions that are younger than it, and is refused if it is older than the run.
"""

import array
import random
from collections import OrderedDict, deque
from collections.abc import Iterable
from types import CellType
from typing import Any, TypeVar, cast

import numpy as np

from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Unclear
from lemmacheck.engine.proofs.symbolic.classes import MISSING, built_in_base, is_iterator, slots_of
from lemmacheck.engine.proofs.symbolic.path import Region, current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, Symbolic

T = TypeVar("T")

OLDER_THAN_THE_RUN = -1


def note_new(value: T) -> T:
    """Records the object's birth. One that is not noted counts as old, which is safe but merges less."""
    path = current.path
    if type(items := cast(Any, value)) is list and (frame := path.position):
        # A proof for all sizes may have found that a loop lets the lists of this line grow without bound.
        site = frame.routine, frame.line  # type: ignore[attr-defined]
        if site in path.proof.list_makers and (other := path.proof.list_makers[site](items)) is not None:
            value = other
        path.list_sites[id(value)] = frame, frame.line
    path.births.setdefault(id(value), (path.regions_entered, value))
    return value


def note_derived(value: T, iterators: Iterable[Any]) -> T:
    """As `note_new`, but an iterator that draws on other iterators is as old as the oldest of them."""
    births = current.path.births
    # One with no birth is the engine's own, over a container: an older one was refused when it was taken.
    ages = [births[id(it)][0] for it in iterators if id(it) in births]
    if not ages or not is_iterator(value):
        return note_new(value)
    births[id(value)] = min(ages), value
    return value


def birth_of(value: object) -> int:
    entry = current.path.births.get(id(value))
    return entry[0] if entry else OLDER_THAN_THE_RUN


def note_stand_in(iterator: T) -> T:
    """Marks an iterator of the prover's that replaces one of Python's, so that `type` on it is refused."""
    current.path.stand_in_iterators[id(iterator)] = iterator
    return iterator


def is_a_stand_in(value: object) -> bool:
    return id(value) in current.path.stand_in_iterators


def before_write(value: object, *, even_if_frozen: bool = False) -> None:
    """Call it before a change to the object's items, slots or contents. Its `__dict__` is another object."""
    path, key = current.path, id(value)
    if key in path.frozen and not even_if_frozen:
        path.refuse(path.frozen[key])
    region = path.regions[-1]
    if key not in region.saved and birth_of(value) < region.serial:
        region.saved[key] = value, state_of(value)


def before_field_write(owner: object, descriptor: object) -> None:
    """Call it before a change to an attribute that a compiled class keeps, such as an error's cause."""
    path, birth = current.path, birth_of(owner)
    if birth < path.regions[-1].serial:
        fields = path.notes.setdefault(_Field, {})
        field = fields.setdefault((id(owner), descriptor), _Field(owner, descriptor))
        path.births[id(field)] = birth, field
        before_write(field)


def before_lasting_write(value: object) -> None:
    """Call it before a change that cannot be undone, such as taking an item from an iterator."""
    path = current.path
    if path.has_unknowns and birth_of(value) == OLDER_THAN_THE_RUN:
        what = f"this {type(value).__name__} is older than the run, and cannot be reset"
        path.refuse(f"{KEEPS_STATE}: {what}", Unclear)  # a run on plain values would use it up for the next
    stop_merging_since(value)


def stop_merging_since(value: object) -> None:
    """Gives up merging each region that began after the object was made, since it cannot be undone."""
    current.path.cannot_undo(max(birth_of(value), 0))


def undo(region: Region) -> None:
    for value, state in reversed(region.saved.values()):
        restore(value, state)


def keep_changes(region: Region, outer: Region) -> None:
    """The region has ended, so its changes are now those of the region around it."""
    for key, entry in region.saved.items():
        if key not in outer.saved and birth_of(entry[0]) < outer.serial:
            outer.saved[key] = entry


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


def are_identical(these: tuple[Any, ...], those: tuple[Any, ...]) -> bool:
    return len(these) == len(those) and all(this is that for this, that in zip(these, those, strict=True))


def state_of(value: Any) -> ObjectState:
    """A shallow copy of the object's contents, followed by its slots."""
    kind = type(value)
    if kind is list:
        return ObjectState(None, tuple(value))
    if kind is dict:
        return ObjectState(tuple(value), tuple(value.values()))
    if issubclass(kind, Symbolic):
        return value.state()  # type: ignore[no-any-return]
    shape, items = _contents(value)
    return ObjectState(shape, (*items, *(_read_slot(slot, value) for slot in slots_of(kind))))


def restore(value: Any, state: ObjectState) -> None:
    kind, (shape, items) = type(value), state
    if kind is list:
        value[:] = items
    elif issubclass(kind, Symbolic):
        value.restore(state)
    else:
        slots = slots_of(kind)
        contents = len(items) - len(slots)
        _restore_contents(value, shape, items[:contents])
        for slot, item in zip(slots, items[contents:], strict=True):
            _write_slot(slot, value, item)


def _contents(value: Any) -> tuple[Any, Iterable[Any]]:
    """Its shape and its items, as its built-in base class has them. No method of a subclass runs."""
    base: Any = built_in_base(type(value))
    if base is CellType:
        return None, [_read_slot(_CELL_CONTENTS, value)]
    if base in (list, deque):
        return None, base.__iter__(value)
    if base is OrderedDict:
        return tuple(base.__iter__(value)), [item for _, item in base.items(value)]
    if issubclass(base, dict):
        return tuple(dict.__iter__(value)), dict.values(value)
    if base is set:
        return tuple(set.__iter__(value)), ()
    if base in (bytearray, array.array):
        return bytes(value), ()
    if base is np.ndarray:
        value = np.asarray(value)
        return (None, value.flat) if value.dtype == object else (value.tobytes(), ())
    if issubclass(base, type):
        return tuple(vars(value)), vars(value).values()
    if issubclass(type(value), random.Random):
        return base.getstate(value), ()
    return None, ()


def _restore_contents(value: Any, shape: Any, items: tuple[Any, ...]) -> None:
    """A container is emptied only if it must be, so that a loop over it can go on."""
    base: Any = built_in_base(type(value))
    if base is CellType:
        _write_slot(_CELL_CONTENTS, value, items[0])
    elif base in (list, deque) and base.__len__(value) == len(items):
        for place, item in enumerate(items):
            base.__setitem__(value, place, item)
    elif base in (list, deque):
        base.clear(value)
        base.extend(value, items)
    elif issubclass(base, dict):
        base = OrderedDict if base is OrderedDict else dict
        if not are_identical(tuple(base.__iter__(value)), shape):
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
        _restore_array(np.asarray(value), shape, items)
    elif issubclass(base, type):
        _restore_class(value, dict(zip(shape, items, strict=True)))
    elif issubclass(type(value), random.Random):
        base.setstate(value, shape)


def _restore_array(value: Any, data: bytes | None, objects: tuple[Any, ...]) -> None:
    """Only what has changed is written, since the array may be read-only."""
    if data is None:
        for place, item in zip(np.ndindex(value.shape), objects, strict=True):
            if value[place] is not item:
                value[place] = item
    elif value.tobytes() != data:
        value[...] = np.frombuffer(data, value.dtype).reshape(value.shape)


def _restore_class(kind: type, attributes: dict[str, Any]) -> None:
    for name in vars(kind).keys() - attributes.keys():
        type.__delattr__(kind, name)
    for name, item in attributes.items():
        if vars(kind).get(name, MISSING) is not item:
            type.__setattr__(kind, name, item)


_CELL_CONTENTS = vars(CellType)["cell_contents"]


def _read_slot(slot: Any, value: Any) -> Any:
    try:
        return slot.__get__(value)
    except (AttributeError, ValueError):  # an empty cell raises the second
        return MISSING


def _write_slot(slot: Any, value: Any, item: Any) -> None:
    if item is _read_slot(slot, value):
        return
    if item is MISSING:
        slot.__delete__(value)
    else:
        slot.__set__(value, item)


class _Field(Symbolic):
    """Stands in the log for one attribute that is in no `__dict__`."""

    def __init__(self, owner: Any, descriptor: Any) -> None:
        self._owner, self._descriptor = owner, descriptor
        self.kind = type(owner)  # for messages

    def state(self) -> ObjectState:
        value = _read_slot(self._descriptor, self._owner)
        return ObjectState(id(value), (value,))  # with that shape, two values are never merged

    def restore(self, state: ObjectState) -> None:
        _write_slot(self._descriptor, self._owner, state.items[0])
