"""Looking up and storing in a dict or a set, where the key or those in the table may be symbolic.

Method. A symbolic key has no hash, so it is compared by `==` with each key of the table (`symbolic/keys.py`
says how those are kept). A lookup merges the values that it may find. Storing a key forks on whether it is
there already, since the table's length is a plain int.

Limits. `==` finds what Python's hashing finds only if equal keys have equal hashes. That is known of numbers,
text, and tuples, frozensets and frozen dataclasses of those. Any other key with an unknown is concretised.
"""

import dataclasses
import enum
from collections.abc import Iterable
from fractions import Fraction
from types import FunctionType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.policy import is_made_by_dataclass
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all, expose
from lemmacheck.engine.proofs.numeric.arithmetic import convert_int
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.keys import SymbolicKey, base_of, has_symbolic_keys
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import ATOMS, is_flat, is_symbolic, kind_of
from lemmacheck.engine.proofs.unknowns import Member

ABSENT: Any = object()

# Each stands under its condition, and at most one of the conditions holds.
_Options = list[tuple[Formula, Any]]


def has(table: Any, key: Any) -> Formula:
    return _any_of(_matches(table, key))


def locate(table: Any, key: Any) -> Any:
    """The key as it is stored, or `ABSENT`, with a path for each."""
    return next((stored for is_it, stored in _matches(table, key) if current.path.decide(is_it)), ABSENT)


def value_at(table: Any, key: Any, default: Any = ABSENT) -> Any:
    """It forks only between values that cannot be merged."""
    key, is_plain = _prepare(table, key)
    if is_plain:
        return dict.get(table, key, default)
    options = [(is_it, dict.__getitem__(table, stored)) for is_it, stored in _equal_keys(table, key)]
    if (value := _merge(options, default)) is not NO_MODEL:
        return value
    if not current.path.decide(_any_of(options)):
        return default
    value = _merge(options[:-1], options[-1][1])
    return _choose(options) if value is NO_MODEL else value


def store(table: Any, key: Any, value: Any) -> None:
    key, is_plain = _prepare(table, key, is_stored=True)
    hook_class(type(value))
    if is_plain:
        updates = [(key, value)]
    elif current.path.decide(_any_of(found := _equal_keys(table, key))):
        updates = [(it, merge_values(is_it, value, dict.__getitem__(table, it))) for is_it, it in found]
        if len(found) == 1 or any(new is NO_MODEL for _, new in updates):
            updates = [(_choose(found), value)]
    else:
        updates = [(wrap_key(table, key), value)]
    heap.before_write(table)
    for stored, new in updates:
        base_of(table).__setitem__(table, stored, new)


def add(table: Any, member: Any) -> None:
    member, is_plain = _prepare(table, member, is_stored=True)
    is_there = set.__contains__(table, member) if is_plain else _any_of(_equal_keys(table, member))
    if not current.path.decide(is_there):
        keys.before_set_write(table, stays_plain=is_plain)
        set.add(table, wrap_key(table, member))


def entries(mapping: Any) -> list[tuple[Any, Any]]:
    """As `dict(mapping)` and `**mapping` read them."""
    kind = kind_of(mapping)
    if issubclass(kind, dict) and kind.__iter__ is dict.__iter__:
        return [(keys.unwrap(key), value) for key, value in dict.items(mapping)]
    if not hasattr(kind, "keys"):
        raise TypeError(f"{kind.__name__!r} object is not a mapping")
    its_keys = list(operations.iterate(operations.call_attribute(mapping, "keys")))
    return [(key, operations.get_item(mapping, key)) for key in its_keys]


def wrap_key(table: Any, key: Any) -> Any:
    """What to store in the table for a key that differs from all that are in it."""
    if not is_symbolic_key(key):
        return key
    keys.note_symbolic_keys(table)
    current.path.proof.has_merged = True  # so a proof that fails is tried again with plain keys
    return SymbolicKey(key)


def is_symbolic_key(key: Any) -> bool:
    if is_flat(key):
        return False
    if is_symbolic(key):
        hash(key.sample())  # it raises for a type that cannot be a key
        return True
    return any(map(is_symbolic_key, _parts(key) or ()))


def _parts(key: Any) -> Iterable[Any] | None:
    """What the hash and the equality of a compound key are made of, or None for any other key."""
    kind: Any = type(key)
    if kind.__hash__ is tuple.__hash__ and kind.__eq__ is tuple.__eq__:
        return tuple.__iter__(key)
    if kind is frozenset:
        return keys.members(key)
    if is_made_by_dataclass(kind.__hash__) and is_made_by_dataclass(kind.__eq__):
        fields = dataclasses.fields(key)
        # A table finds a key by the hash that it had when it was stored, so the key must not change.
        if kind.__dataclass_params__.frozen and all(it.hash is None for it in fields):
            return [operations.get_attribute(key, it.name) for it in fields if it.compare]
    return None


def _is_found_by_equality(key: Any) -> bool:
    """Whether keys that are equal to it surely have its hash."""
    kind = kind_of(key)
    if kind in ATOMS or kind in (Fraction, Member) or issubclass(kind, np.integer | np.bool_):
        return True
    if is_symbolic(key):
        return False
    if (parts := _parts(key)) is not None:
        return all(map(_is_found_by_equality, parts))
    if issubclass(kind, enum.Enum):
        return type(kind.__eq__) is not FunctionType
    return kind.__eq__ is object.__eq__ and kind.__hash__ is not None


def _prepare(table: Any, key: Any, *, is_stored: bool = False) -> tuple[Any, bool]:
    """The key, concretised if it must be, and whether Python's own lookup will do for it."""
    path = current.path
    if not path.symbolic_tables and is_flat(key):
        return key, True
    if is_stored and not path.proof.merges and is_symbolic_key(key):
        key = concretise_all(key, "use as a key")
    if not is_symbolic_key(key) and not has_symbolic_keys(table):
        return expose(key), True
    plain_keys = (it for it in keys.stored_keys(table) if type(it) is not SymbolicKey)
    if _is_found_by_equality(key) and all(map(_is_found_by_equality, plain_keys)):
        return key, False
    if has_symbolic_keys(table):
        hash(expose(key))  # it raises for a type that cannot be a key
        path.refuse(f"a {kind_of(key).__name__} is not modelled as a key beside unknown ones")
    return concretise_all(key, "use as a key"), True


def _matches(table: Any, key: Any) -> _Options:
    key, is_plain = _prepare(table, key)
    if is_plain:
        return [(True, key)] if base_of(table).__contains__(table, key) else []
    return _equal_keys(table, key)


def _equal_keys(table: Any, key: Any) -> _Options:
    """Each stored key that may equal the key, with the condition under which it does."""
    found, key = [], _without_numpy(key)
    for stored in keys.stored_keys(table):
        is_it = operations.is_same_or_equal(_without_numpy(keys.unwrap(stored)), key)
        if (known := current.path.known.get(is_it)) is True:
            return [(True, stored)]
        if known is None:
            found.append((is_it, stored))
    return found


def _without_numpy(key: Any) -> Any:
    """With Python's ints for numpy's, whose `==` may broadcast or raise on a key that has another hash."""
    if type(key) is tuple:
        return tuple(map(_without_numpy, key))
    return convert_int(key, int) if issubclass(kind_of(key), np.integer | np.bool_) else key


def _any_of(options: _Options) -> Formula:
    return current.path.smt.any(condition for condition, _ in options)


def _choose(options: _Options) -> Any:
    """One of them is known to hold, and each gets a path."""
    return next((it for condition, it in options[:-1] if current.path.decide(condition)), options[-1][1])


def _merge(options: _Options, otherwise: Any) -> Any:
    """All of them as one value, or `NO_MODEL`."""
    for condition, value in options:
        if (otherwise := merge_values(condition, value, otherwise)) is NO_MODEL:
            break
    return otherwise
