"""The methods of `dict`, `OrderedDict` and `defaultdict`, and what `Counter` is built on."""

import collections
from collections import OrderedDict, defaultdict
from types import MappingProxyType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations, tables
from lemmacheck.engine.proofs.interpreter.calls import interpreted_method
from lemmacheck.engine.proofs.interpreter.tables import ABSENT
from lemmacheck.engine.proofs.models.sequences import all_equal
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.classes import MISSING, class_attribute, own_methods
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import KEY_VIEWS, VIEWS, is_symbolic, kind_of

_DICTS = (dict, OrderedDict, defaultdict)

models(*own_methods(_DICTS, "__setitem__"), arguments=3)(tables.store)
models(dict.get)(lambda table, key, default=None, /: tables.value_at(table, key, default))


@models(dict.__contains__, *own_methods(KEY_VIEWS, "__contains__"), arguments=2)
def _contains(table: Any, key: Any) -> Any:
    return boolean(tables.has(keys.table_of(table), key))


@models(dict.__getitem__, arguments=2)
def _get_item(table: Any, key: Any) -> Any:
    if (value := tables.value_at(table, key)) is not ABSENT:
        return value
    if (missing := class_attribute(type(table), "__missing__")) is MISSING:
        raise KeyError(key)
    return operations.call_method(missing, table, key)


@models(defaultdict.__missing__, arguments=2)
def _missing(table: Any, key: Any) -> Any:
    if table.default_factory is None:
        raise KeyError(key)
    operations.set_item(table, key, value := operations.call(table.default_factory))
    return value


@models(*own_methods(_DICTS, "pop"))
def _pop(table: Any, key: Any, default: Any = ABSENT) -> Any:
    if (stored := tables.locate(table, key)) is ABSENT:
        if default is ABSENT:
            raise KeyError(key)
        return default
    heap.before_write(table)
    value = dict.__getitem__(table, stored)
    keys.base_of(table).__delitem__(table, stored)
    return value


@models(dict.pop, first=True)
def _pop_from_an_empty_dict(table: Any, key: Any, /, *default: Any) -> Any:
    """Python does not hash the key then."""
    return NO_MODEL if dict.__len__(table) else dict.pop(table, key, *default)


@models(*own_methods(_DICTS, "__delitem__"), arguments=2)
def _delete(table: Any, key: Any) -> None:
    _pop(table, key)


@models_each(*own_methods(_DICTS, "popitem"))
def _pop_item(method: Any, table: Any, /, *arguments: Any, **keywords: Any) -> Any:
    heap.before_write(table)
    key, value = method(table, *arguments, **keywords)
    return keys.unwrap(key), value


@models(OrderedDict.move_to_end)
def _move_to_end(table: Any, key: Any, last: Any = True) -> None:
    if (stored := tables.locate(table, key)) is ABSENT:
        raise KeyError(key)
    at_the_end = operations.is_true(last)
    heap.before_write(table)
    OrderedDict.move_to_end(table, stored, at_the_end)


@models(*own_methods(_DICTS, "setdefault"))
def _set_default(table: Any, key: Any, default: Any = None) -> Any:
    is_overridden = any(interpreted_method(table, it) for it in ("__contains__", "__getitem__"))
    if is_overridden and isinstance(table, OrderedDict):
        current.path.refuse(f"this method of {type(table).__name__} calls one that is overridden")
    if (value := tables.value_at(table, key)) is not ABSENT:
        return value
    _put(table, key, default)
    return default


def _put(table: Any, key: Any, value: Any) -> None:
    """`dict`'s methods pass over a subclass's `__setitem__`, and those of `OrderedDict` do not."""
    (operations.set_item if isinstance(table, OrderedDict) else tables.store)(table, key, value)


@models(*own_methods(_DICTS, "update"), dict.__init__, OrderedDict.__init__)
def _update(table: Any, source: Any = (), /, **keywords: Any) -> None:
    if hasattr(kind_of(source), "keys"):
        for key, value in tables.entries(source):
            _put(table, key, value)
    else:
        for pair in operations.iterate(source):
            _put(table, *operations.unpack(pair, 2))
    for key, value in keywords.items():
        _put(table, key, value)


@models(*own_methods(_DICTS, "__ior__"), arguments=2)
def _update_in_place(table: Any, other: Any) -> Any:
    _update(table, other)
    return table


@models(defaultdict.__init__)
def _init_default(table: Any, factory: Any = None, source: Any = (), /, **keywords: Any) -> None:
    defaultdict.__init__(table, factory)
    _update(table, source, **keywords)


@models_each(*_DICTS)
def _construct(kind: Any, /, *arguments: Any, **keywords: Any) -> Any:
    operations.call(kind.__init__, table := heap.note_new(kind()), *arguments, **keywords)
    return table


@models(*own_methods(_DICTS, "fromkeys"))
def _from_keys(kind: Any, iterable: Any, value: Any = None) -> Any:
    table = operations.call(kind)
    for key in operations.iterate(iterable):
        operations.set_item(table, key, value)
    return table


@models_each(*own_methods(_DICTS, "copy", "__copy__"), arguments=1)
def _copy(method: Any, table: Any) -> Any:
    if method.__objclass__ is defaultdict:
        return operations.call(type(table), table.default_factory, table)
    if method.__objclass__ is OrderedDict:
        return operations.call(type(table), table)
    result = heap.note_new(dict(dict.items(table)))
    if keys.has_symbolic_keys(table):
        keys.note_symbolic_keys(result)
    return result


@models_each(*own_methods(_DICTS, "__or__"), arguments=2)
def _union(method: Any, table: Any, other: Any) -> Any:
    if not issubclass(type(other), dict) or type(other).__ror__ not in (
        dict.__ror__,
        method.__objclass__.__ror__,
    ):
        return NO_MODEL
    _update(result := _copy(method, table), other)
    return result


@models(*own_methods(_DICTS, "__eq__"), arguments=2)
def _equal(this: Any, that: Any) -> Any:
    if not issubclass(type(that), dict):
        return False if is_symbolic(that) else NO_MODEL
    if dict.__len__(this) != dict.__len__(that):
        return False
    if isinstance(this, OrderedDict) and isinstance(that, OrderedDict):
        these, those = (
            [(keys.unwrap(key), it) for key, it in OrderedDict.items(each)] for each in (this, that)
        )
        return boolean(all_equal(zip(these, those, strict=True)))
    pairs = []
    for key, value in dict.items(this):
        if (other := tables.value_at(that, keys.unwrap(key))) is ABSENT:
            return False
        pairs.append((value, other))
    return boolean(all_equal(pairs))


@models(*own_methods(_DICTS, "__ne__"), arguments=2)
def _unequal(this: Any, that: Any) -> Any:
    return NO_MODEL if (equal := _equal(this, that)) is NO_MODEL else operations.negate(equal)


@models(collections._count_elements, arguments=2)  # type: ignore[attr-defined]
def _count(counter: Any, items: Any) -> None:
    get = operations.get_attribute(counter, "get")
    for item in operations.iterate(items):
        operations.set_item(counter, item, operations.binary("add", operations.call(get, item, 0), 1))


@models_each(*own_methods((*_DICTS, set, frozenset, *VIEWS), "__iter__", "__reversed__"), arguments=1)
def _iterate(method: Any, table: Any) -> Any:
    return heap.note_new(keys.iterate_table(table, method))


@models(reversed, arguments=1)
def _reversed(value: Any) -> Any:
    if not isinstance(value, (dict, *VIEWS)):
        return NO_MODEL
    return operations.call_method(class_attribute(type(value), "__reversed__"), value)


@models_each(
    *own_methods([MappingProxyType], "__contains__", "__getitem__", "get", "items", "keys", "values")
)
def _through_a_proxy(method: Any, proxy: Any, /, *arguments: Any) -> Any:
    return operations.call_attribute(keys.table_of(proxy), method.__name__, *arguments)
