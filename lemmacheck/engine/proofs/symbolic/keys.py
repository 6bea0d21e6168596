"""How a dict or a set, here called a table, holds symbolic keys. `interpreter/tables.py` looks them up.

The table stays Python's own, so that its aliases see every change. A symbolic key is stored inside a
`SymbolicKey`, which equals only itself. On each path all keys of a table differ from each other.

The order of a set depends on the hashes of its members. So a loop over a set with symbolic members is tried
in every order, each on a path of its own.

Limits. A set that has lost all its symbolic members, or is computed from one that has some, has one order
again, which need not be Python's.
"""

import gc
from collections import OrderedDict
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ITEM_VIEWS, VALUE_VIEWS, VIEWS, Symbolic


class SymbolicKey(Symbolic):
    """It is a `Symbolic` only so that whatever gets hold of one by mistake is refused."""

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


def unwrap(stored: Any) -> Any:
    return stored.value if type(stored) is SymbolicKey else stored


def is_table_or_view(value: Any) -> bool:
    return issubclass(type(value), (dict, set, frozenset, MappingProxyType, *VIEWS))


def table_of(value: Any) -> Any:
    """The dict behind a view. A table is its own."""
    while issubclass(type(value), (MappingProxyType, *VIEWS)):
        (value,) = gc.get_referents(value)
    return value


def base_of(table: Any) -> Any:
    """The built-in class whose methods keep the table in order."""
    kind = type(table)
    if kind is dict or kind is set:
        return kind
    return next(it for it in (OrderedDict, dict, set, frozenset) if issubclass(kind, it))


def stored_keys(table: Any) -> tuple[Any, ...]:
    return tuple(base_of(table).__iter__(table))


def members(table: Any) -> list[Any]:
    """The keys, in an order that means nothing if it is a set."""
    return list(map(unwrap, stored_keys(table)))


def note_symbolic_keys(table: Any) -> None:
    """Call it for each table that gets a `SymbolicKey`, so that the others need not be searched for one."""
    current.path.symbolic_tables[id(table)] = table


def has_symbolic_keys(table: Any) -> bool:
    noted = current.path.symbolic_tables
    if not noted or id(table := table_of(table)) not in noted:
        return False
    return SymbolicKey in map(type, base_of(table).__iter__(table))


def before_set_write(table: Any, *, stays_plain: bool = True) -> None:
    """The order of a plain set depends on its history, which putting its members back would not restore."""
    if stays_plain and not has_symbolic_keys(table):
        heap.stop_merging_since(table)
    heap.before_write(table)


def iterate_table(value: Any, method: Any) -> Iterator[Any]:
    """`method` is the built-in `__iter__` or `__reversed__` of a table or a view."""
    items: Iterator[Any] = method(value)
    if not has_symbolic_keys(value) or isinstance(value, VALUE_VIEWS):
        return items
    if isinstance(value, ITEM_VIEWS):
        return heap.note_stand_in(map(_unwrap_entry, items))
    if isinstance(value, set | frozenset):
        items = _in_any_order(value, list(items))
    return heap.note_stand_in(map(unwrap, items))


def _unwrap_entry(entry: tuple[Any, Any]) -> tuple[Any, Any]:
    return unwrap(entry[0]), entry[1]


def _in_any_order(table: Any, left: list[Any]) -> Iterator[Any]:
    path, before = current.path, tuple(left)
    while left:
        # Each fresh bool forks the path on whether this member comes next.
        places = (it for it in range(len(left) - 1) if path.decide(path.fresh(path.smt.sort("bool"))))
        yield left.pop(next(places, -1))
        if not heap.are_identical(stored_keys(table), before):
            path.refuse("a set with unknown members is changed while a loop goes through it")
