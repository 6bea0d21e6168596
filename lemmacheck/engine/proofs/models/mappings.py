"""The methods of `dict`, `OrderedDict` and `defaultdict`, and what `Counter` is built on."""

import collections
from collections import OrderedDict, defaultdict
from types import MappingProxyType
from typing import Any

from lemmacheck.engine.proofs.interpreter import expressions, operations, tables
from lemmacheck.engine.proofs.interpreter.operations import MISSING
from lemmacheck.engine.proofs.interpreter.tables import ABSENT
from lemmacheck.engine.proofs.models.sequences import all_equal
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import KEY_VIEWS, VIEWS, is_symbolic, kind_of


def _methods(name: str, *kinds: type) -> list[Any]:
    return [vars(kind)[name] for kind in kinds or (dict, OrderedDict, defaultdict) if name in vars(kind)]


models(*_methods("__setitem__"), arguments=3)(tables.store)
models(dict.__contains__, arguments=2)(lambda table, key: boolean(tables.has(table, key)))
models(dict.get)(lambda table, key, default=None, /: tables.value_at(table, key, default))


@models(dict.__getitem__, arguments=2)
def _get_item(table: Any, key: Any) -> Any:
    if (value := tables.value_at(table, key)) is not ABSENT:
        return value
    if (missing := operations.special(type(table), "__missing__")) is MISSING:
        raise KeyError(key)
    return operations.call_special(missing, table, key)


@models(defaultdict.__missing__, arguments=2)
def _missing(table: Any, key: Any) -> Any:
    if table.default_factory is None:
        raise KeyError(key)
    operations.set_item(table, key, value := operations.call(table.default_factory))
    return value


def _requires_built_in(table: Any, *names: str) -> None:
    """The compiled methods of `OrderedDict` call some of those that a subclass overrides."""
    if isinstance(table, OrderedDict) and any(operations.is_users(type(table), name) for name in names):
        current.path.refuse(f"this method of {type(table).__name__} calls one that is overridden")


@models(*_methods("__delitem__"), arguments=2)
def _delete(table: Any, key: Any) -> None:
    _pop(table, key)


@models(*_methods("pop"))
def _pop(table: Any, key: Any, default: Any = ABSENT) -> Any:
    if (stored := tables.locate(table, key)) is ABSENT:
        if default is ABSENT:
            raise KeyError(key)
        return default
    heap.before_write(table)
    value = dict.__getitem__(table, stored)
    tables.base_of(table).__delitem__(table, stored)
    return value


def _popping(method: Any) -> None:
    @models(method)
    def model(table: Any, *arguments: Any, **keywords: Any) -> Any:
        heap.before_write(table)
        key, value = method(table, *arguments, **keywords)
        return tables.unwrapped(key), value


for _method in _methods("popitem"):
    _popping(_method)


@models(OrderedDict.move_to_end)
def _move_to_end(table: Any, key: Any, last: Any = True) -> None:
    if (stored := tables.locate(table, key)) is ABSENT:
        raise KeyError(key)
    at_the_end = operations.is_true(last)
    heap.before_write(table)
    OrderedDict.move_to_end(table, stored, at_the_end)


@models(*_methods("setdefault"))
def _set_default(table: Any, key: Any, default: Any = None) -> Any:
    _requires_built_in(table, "__contains__", "__getitem__")
    if (value := tables.value_at(table, key)) is not ABSENT:
        return value
    _put(table, key, default)
    return default


def _put(table: Any, key: Any, value: Any) -> None:
    """`dict`'s methods pass over a subclass's `__setitem__`, and those of `OrderedDict` do not."""
    (operations.set_item if isinstance(table, OrderedDict) else tables.store)(table, key, value)


@models(*_methods("update"), *_methods("__init__", dict, OrderedDict))
def _update(table: Any, /, *sources: Any, **keywords: Any) -> None:
    if len(sources) > 1:
        raise TypeError(f"expected at most 1 argument, got {len(sources)}")
    for source in sources:
        if hasattr(kind_of(source), "keys"):
            pairs: Any = tables.entries(source)
        else:
            pairs = (expressions.unpacked(pair, 2, None) for pair in operations.iterate(source))
        for key, value in pairs:
            _put(table, key, value)
    for key, value in keywords.items():
        _put(table, key, value)


@models(defaultdict.__init__)
def _init_default(table: Any, factory: Any = None, /, *sources: Any, **keywords: Any) -> None:
    defaultdict.__init__(table, factory)
    _update(table, *sources, **keywords)


def _constructor(kind: Any) -> None:
    @models(kind)
    def model(*arguments: Any, **keywords: Any) -> Any:
        operations.call(kind.__init__, table := heap.note_new(kind()), *arguments, **keywords)
        return table


_kind: Any
for _kind in (dict, OrderedDict, defaultdict):
    _constructor(_kind)


@models(*_methods("fromkeys"))
def _from_keys(kind: Any, keys: Any, value: Any = None) -> Any:
    table = operations.call(kind)
    for key in operations.iterate(keys):
        operations.set_item(table, key, value)
    return table


def _copying(kind: Any) -> None:
    def copy(table: Any) -> Any:
        if kind is not dict:
            factory = [table.default_factory] if kind is defaultdict else []
            return operations.call(type(table), *factory, table)
        result = heap.note_new(dict(dict.items(table)))
        if tables.has_symbolic_keys(table):
            current.path.symbolic_tables[id(result)] = result
        return result

    models(*_methods("copy", kind), *_methods("__copy__", kind), arguments=1)(copy)

    @models(kind.__or__, arguments=2)
    def union(table: Any, other: Any) -> Any:
        if not issubclass(type(other), dict) or type(other).__ror__ not in (dict.__ror__, kind.__ror__):
            return NO_MODEL
        _update(result := copy(table), other)
        return result


for _kind in (dict, OrderedDict, defaultdict):
    _copying(_kind)


@models(*_methods("__ior__"), arguments=2)
def _update_in_place(table: Any, other: Any) -> Any:
    _update(table, other)
    return table


@models(*_methods("__eq__"), arguments=2)
def _equal(this: Any, that: Any) -> Any:
    if not issubclass(type(that), dict):
        return NO_MODEL if not is_symbolic(that) else False
    if dict.__len__(this) != dict.__len__(that):
        return False
    if isinstance(this, OrderedDict) and isinstance(that, OrderedDict):
        in_order = (
            [(tables.unwrapped(key), it) for key, it in OrderedDict.items(each)] for each in (this, that)
        )
        return boolean(all_equal(zip(*in_order, strict=True)))
    pairs = []
    for key, value in dict.items(this):
        if (other := tables.value_at(that, tables.unwrapped(key))) is ABSENT:
            return False
        pairs.append((value, other))
    return boolean(all_equal(pairs))


@models(*_methods("__ne__"), arguments=2)
def _unequal(this: Any, that: Any) -> Any:
    return NO_MODEL if (equal := _equal(this, that)) is NO_MODEL else expressions.negated(equal)


@models(collections._count_elements, arguments=2)  # type: ignore[attr-defined]
def _count(counter: Any, items: Any) -> None:
    get = operations.get_attribute(counter, "get")
    for item in operations.iterate(items):
        operations.set_item(counter, item, operations.binary("add", operations.call(get, item, 0), 1))


def _iterating(method: Any) -> None:
    models(method, arguments=1)(lambda value: heap.note_new(tables.iterate(value, method)))


for _kind in (dict, OrderedDict, set, frozenset, *VIEWS):
    for _method in (*_methods("__iter__", _kind), *_methods("__reversed__", _kind)):
        _iterating(_method)


@models(reversed, arguments=1)
def _reversed(value: Any) -> Any:
    if not isinstance(value, (dict, *VIEWS)):
        return NO_MODEL
    return operations.call_special(operations.special(type(value), "__reversed__"), value)


@models(vars(KEY_VIEWS[0])["__contains__"], arguments=2)
def _in_keys(view: Any, key: Any) -> Any:
    return boolean(tables.has(tables.table_of(view), key))


def _through_the_proxy(name: str) -> None:
    @models(vars(MappingProxyType)[name])
    def model(proxy: Any, *arguments: Any) -> Any:
        return operations.call(operations.get_attribute(tables.table_of(proxy), name), *arguments)


for _name in ("__contains__", "__getitem__", "get", "items", "keys", "values"):
    _through_the_proxy(_name)
