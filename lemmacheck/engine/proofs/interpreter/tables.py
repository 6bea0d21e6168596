"""Dicts and sets with symbolic keys.

The table stays a real one, so that its aliases see every change. A symbolic key is stored inside a `Key`,
which equals only itself. On each path all keys of a table differ from each other: storing a key forks on
whether it equals one that is there.

The order of a set depends on the hashes of its members. So a set with symbolic members is gone through in
every order, each on a path of its own.
"""

import dataclasses
import enum
import gc
from collections import OrderedDict
from collections.abc import Iterator
from fractions import Fraction
from types import FunctionType, MappingProxyType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import callbacks, libraries, native, operations
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import (
    ATOMS,
    ITEM_VIEWS,
    VALUE_VIEWS,
    VIEWS,
    Symbolic,
    is_flat,
    is_symbolic,
    kind_of,
)
from lemmacheck.engine.proofs.unknowns import Member

ABSENT: Any = object()


class Key(Symbolic):
    """It is symbolic only so that whatever gets hold of one by mistake is refused."""

    __slots__ = ("serial", "value")

    def __init__(self, value: Any) -> None:
        current.path.fresh_names += 1
        self.value, self.serial = value, current.path.fresh_names

    def __hash__(self) -> int:
        return self.serial  # not its address, so that a set has the same order on every run

    def __eq__(self, other: object) -> bool:
        return self is other

    @property
    def kind(self) -> Any:
        current.path.refuse("this use of a dict or a set with unknown keys is not modelled")


def is_table_or_view(value: Any) -> bool:
    return issubclass(type(value), (dict, set, frozenset, MappingProxyType, *VIEWS))


def table_of(value: Any) -> Any:
    """The dict behind a view."""
    while issubclass(type(value), (MappingProxyType, *VIEWS)):
        (value,) = gc.get_referents(value)
    return value


def has_symbolic_keys(table: Any) -> bool:
    tables = current.path.symbolic_tables
    if not tables or id(table := table_of(table)) not in tables:
        return False
    return Key in map(type, base_of(table).__iter__(table))


def base_of(table: Any) -> Any:
    """The built-in class whose methods keep the table in order."""
    return next(it for it in (OrderedDict, dict, set, frozenset) if issubclass(type(table), it))


def _parts(key: Any) -> Any:
    """What the hash and the equality of a compound key are made of, or None for any other key."""
    kind: Any = type(key)
    if kind.__hash__ is tuple.__hash__ and kind.__eq__ is tuple.__eq__:
        return tuple.__iter__(key)
    if kind is frozenset:
        return members(key)
    if libraries.is_made_by_dataclass(kind.__hash__) and libraries.is_made_by_dataclass(kind.__eq__):
        fields = dataclasses.fields(key)
        if all(it.hash is None for it in fields):
            return [operations.get_attribute(key, it.name) for it in fields if it.compare]
    return None


def is_symbolic_key(key: Any) -> bool:
    if is_flat(key):
        return False
    if is_symbolic(key):
        hash(key.sample())  # it raises for a type that cannot be a key
        return True
    return any(map(is_symbolic_key, _parts(key) or ()))


def _is_hashed_by_equality(key: Any) -> bool:
    """Whether keys that are equal to it surely have its hash, so that `==` alone finds it."""
    kind = kind_of(key)
    if kind in ATOMS or kind in (Fraction, Member) or issubclass(kind, np.integer | np.bool_):
        return True
    if is_symbolic(key):
        return False
    if (parts := _parts(key)) is not None:
        return all(map(_is_hashed_by_equality, parts))
    if issubclass(kind, enum.Enum):
        return type(kind.__eq__) is not FunctionType
    return kind.__eq__ is object.__eq__ and kind.__hash__ is not None


def prepared(table: Any, key: Any) -> tuple[Any, bool]:
    """The key, concretised if it must be, and whether Python's own lookup will do for it."""
    if not current.path.symbolic_tables and is_flat(key):
        return key, True
    if not is_symbolic_key(key):
        if not has_symbolic_keys(table):
            return native.exposed(key), True
        if _is_hashed_by_equality(key):
            return key, False
    elif _is_hashed_by_equality(key):
        stored = base_of(table).__iter__(table)
        if all(type(it) in ATOMS or type(it) is Key or _is_hashed_by_equality(it) for it in stored):
            return key, False
    if has_symbolic_keys(table):
        hash(native.exposed(key))
        current.path.refuse(f"a {kind_of(key).__name__} is not modelled as a key beside unknown ones")
    return native.concretised(key, "use as a key"), True


def candidates(table: Any, key: Any) -> list[tuple[Formula, Any]]:
    """Each stored key that may equal the key, with the condition under which it does."""
    found = []
    for stored in list(base_of(table).__iter__(table)):
        other = stored.value if type(stored) is Key else stored
        if issubclass(kind_of(other), tuple) != issubclass(kind_of(key), tuple):  # numpy would broadcast
            continue
        is_it = operations.is_same_or_equal(other, key)
        if (known := current.path.known.get(is_it)) is True:
            return [(True, stored)]
        if known is None:
            found.append((is_it, stored))
    return found


def has(table: Any, key: Any) -> Formula:
    key, is_plain = prepared(table, key)
    if is_plain:
        return base_of(table).__contains__(table, key)  # type: ignore[no-any-return]
    return current.path.smt.any(is_it for is_it, _ in candidates(table, key))


def locate(table: Any, key: Any) -> Any:
    """The key as it is stored, or `ABSENT`, with a path for each."""
    key, is_plain = prepared(table, key)
    if is_plain:
        return key if base_of(table).__contains__(table, key) else ABSENT
    return next((stored for is_it, stored in candidates(table, key) if current.path.decide(is_it)), ABSENT)


def value_at(table: Any, key: Any, default: Any = ABSENT) -> Any:
    """It forks only between values that cannot be merged."""
    key, is_plain = prepared(table, key)
    if is_plain:
        return dict.get(table, key, default)
    path = current.path
    options = [(is_it, dict.__getitem__(table, stored)) for is_it, stored in candidates(table, key)]
    if (value := _merged(options, default)) is not NO_MODEL:
        return value
    if not path.decide(path.smt.any(is_it for is_it, _ in options)):
        return default
    if (value := _merged(options[:-1], options[-1][1])) is not NO_MODEL:
        return value
    return next((value for is_it, value in options[:-1] if path.decide(is_it)), options[-1][1])


def _merged(options: list[tuple[Formula, Any]], otherwise: Any) -> Any:
    for is_it, value in options:
        if (otherwise := merge_values(is_it, value, otherwise)) is NO_MODEL:
            break
    return otherwise


def new_key(table: Any, key: Any) -> Any:
    if not is_symbolic_key(key):
        return key
    current.path.symbolic_tables[id(table)] = table
    current.path.proof.has_merged = True
    return Key(key)


def _for_storing(table: Any, key: Any) -> tuple[Any, bool]:
    if type(key) in ATOMS and not current.path.symbolic_tables:
        return key, True
    if not current.path.proof.merges and is_symbolic_key(key):
        key = native.concretised(key, "use as a key")
    return prepared(table, key)


def store(table: Any, key: Any, value: Any) -> None:
    key, is_plain = _for_storing(table, key)
    callbacks.hooks.members_of(type(value))
    path, updates = current.path, [(key, value)]
    if not is_plain:
        found = candidates(table, key)
        if not path.decide(path.smt.any(is_it for is_it, _ in found)):
            updates = [(new_key(table, key), value)]
        else:
            updates = [(it, merge_values(is_it, value, dict.__getitem__(table, it))) for is_it, it in found]
            if len(found) == 1 or any(new is NO_MODEL for _, new in updates):
                updates = [
                    (next((it for is_it, it in found[:-1] if path.decide(is_it)), found[-1][1]), value)
                ]
    heap.before_write(table)
    for stored, new in updates:
        (dict if type(table) is dict else base_of(table)).__setitem__(table, stored, new)


def changing_set(table: Any, *, stays_plain: bool = True) -> None:
    """The order of a plain set depends on its history, which putting its members back would not restore."""
    if stays_plain and not has_symbolic_keys(table):
        current.path.cannot_undo(max(heap.birth_of(table), 0))
    heap.before_write(table)


def add(table: Any, member: Any) -> None:
    member, is_plain = _for_storing(table, member)
    if not current.path.decide(has(table, member)):
        changing_set(table, stays_plain=is_plain)
        set.add(table, member if is_plain else new_key(table, member))


def unwrapped(stored: Any) -> Any:
    return stored.value if type(stored) is Key else stored


def members(table: Any) -> list[Any]:
    """The keys, in an order that means nothing if it is a set."""
    return list(map(unwrapped, base_of(table).__iter__(table)))


def iterate(value: Any, method: Any) -> Iterator[Any]:
    """`method` is the built-in `__iter__` or `__reversed__` of a table or a view."""
    items: Iterator[Any] = method(value)
    if not has_symbolic_keys(value) or isinstance(value, VALUE_VIEWS):
        return items
    if isinstance(value, set | frozenset):
        return heap.note_stand_in(map(unwrapped, _in_any_order(value, list(items))))
    return heap.note_stand_in(map(_unwrapped_entry if isinstance(value, ITEM_VIEWS) else unwrapped, items))


def _unwrapped_entry(entry: tuple[Any, Any]) -> tuple[Any, Any]:
    return unwrapped(entry[0]), entry[1]


def _in_any_order(table: Any, stored: list[Any]) -> Iterator[Any]:
    path, before = current.path, tuple(stored)
    while stored:
        places = (it for it in range(len(stored) - 1) if path.decide(path.fresh(path.smt.sort("bool"))))
        yield stored.pop(next(places, -1))
        if not heap.are_identical(tuple(base_of(table).__iter__(table)), before):
            path.refuse("a set with unknown members is changed while a loop goes through it")


def entries(mapping: Any) -> list[tuple[Any, Any]]:
    """As `dict(mapping)` reads them."""
    kind = type(mapping)
    if issubclass(kind, dict) and kind.__iter__ is dict.__iter__:
        return [(unwrapped(key), value) for key, value in dict.items(mapping)]
    keys = operations.iterate(operations.call(operations.get_attribute(mapping, "keys")))
    return [(key, operations.get_item(mapping, key)) for key in list(keys)]
