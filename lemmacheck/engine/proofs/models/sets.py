"""The methods of `set` and `frozenset`. Where no member is symbolic, Python's own are used."""

from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations, tables
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.interpreter.rounds import is_container
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.classes import own_methods
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import KEY_VIEWS, is_flat, is_symbolic, kind_of

_SETS = (set, frozenset)


def _is_set(value: Any) -> bool:
    return issubclass(type(value), _SETS)


def _is_in(table: Any, member: Any) -> bool:
    return current.path.decide(tables.has(table, member))


def _from_distinct(members: list[Any]) -> set[Any]:
    """For members that are known to differ from each other."""
    result = heap.note_new(set[Any]())
    result.update([tables.wrap_key(result, it) for it in members])
    return result


def _as_kind(kind: type, new_set: set[Any]) -> Any:
    if issubclass(kind, set):
        return new_set
    frozen = frozenset(new_set)
    if keys.has_symbolic_keys(new_set):
        keys.note_symbolic_keys(frozen)
    return frozen


def _as_set(source: Any) -> Any:
    """For a source from `_read_sources`."""
    if type(source) is not list:
        return source if _is_set(source) else _from_distinct(keys.members(source))
    result = heap.note_new(set[Any]())
    for member in source:
        tables.add(result, member)
    return result


def _read_sources(sources: tuple[Any, ...]) -> tuple[list[Any], bool]:
    """Each as a set, a dict or a list, and whether Python's own method will do for them."""
    if all(type(it) in (*_SETS, list, tuple) and all(map(is_flat, it)) for it in sources):
        return list(sources), True
    read = [it if _is_set(it) or type(it) is dict else list(operations.iterate(it)) for it in sources]
    if any(tables.is_symbolic_key(member) for source in read for member in _members(source)):
        return read, False
    for source in read:
        expose(list(source) if type(source) is dict else source)
    return read, True


@models_each(*_SETS)
def _construct(kind: Any, iterable: Any = (), /) -> Any:
    (source,), is_plain = _read_sources((iterable,))
    if is_plain:
        return heap.note_new(set(source)) if kind is set else frozenset(source)
    return _as_kind(kind, _as_set(source) if type(source) is list else _from_distinct(keys.members(source)))


# Operations on whole sets. Each rule takes a set and a source, and gives the members of the result.


def _difference(this: Any, that: Any) -> list[Any]:
    that = _as_set(that)
    return [it for it in keys.members(this) if not _is_in(that, it)]


def _union(this: Any, that: Any) -> list[Any]:
    return [*keys.members(this), *_difference(_as_set(that), this)]


def _intersection(this: Any, that: Any) -> list[Any]:
    # Of 1 and True, Python keeps the one from whichever set it goes through, which is the smaller.
    small, large = (this, that) if _is_set(that) and len(that) > len(this) else (_as_set(that), this)
    return [it for it in keys.members(small) if _is_in(large, it)]


def _symmetric_difference(this: Any, that: Any) -> list[Any]:
    that = _as_set(that)
    return [*_difference(this, that), *_difference(that, this)]


def _is_subset(this: Any, that: Any) -> Any:
    that = _as_set(that)
    return boolean(current.path.smt.all(tables.has(that, it) for it in _members(this)))


def _is_disjoint(this: Any, that: Any) -> Any:
    smt = current.path.smt
    return boolean(smt.not_(smt.any(tables.has(this, it) for it in _members(that))))


def _members(source: Any) -> list[Any]:
    return source if type(source) is list else keys.members(source)


_NEW_SETS = {
    **dict.fromkeys(["union", "__or__", "copy"], _union),
    **dict.fromkeys(["intersection", "__and__"], _intersection),
    **dict.fromkeys(["difference", "__sub__"], _difference),
    **dict.fromkeys(["symmetric_difference", "__xor__"], _symmetric_difference),
}
_UPDATES = {
    **dict.fromkeys(["update", "__ior__"], _union),
    **dict.fromkeys(["intersection_update", "__iand__"], _intersection),
    **dict.fromkeys(["difference_update", "__isub__"], _difference),
    **dict.fromkeys(["symmetric_difference_update", "__ixor__"], _symmetric_difference),
}
_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(["issubset", "__le__"], _is_subset),
    **dict.fromkeys(["issuperset", "__ge__"], lambda this, that: _is_subset(that, this)),
    "isdisjoint": _is_disjoint,
    "__lt__": lambda this, that: len(this) < len(that) and _is_subset(this, that),
    "__gt__": lambda this, that: len(this) > len(that) and _is_subset(that, this),
    "__eq__": lambda this, that: len(this) == len(that) and _is_subset(this, that),
    "__ne__": lambda this, that: len(this) != len(that) or operations.negate(_is_subset(this, that)),
}


@models_each(*own_methods(_SETS, *_NEW_SETS, *_UPDATES, *_TESTS))
def _on_whole_sets(method: Any, this: Any, /, *others: Any) -> Any:
    name = method.__name__
    is_operator = name.startswith("__")
    if is_operator and not all(map(_is_set, (this, *others))):
        return NotImplemented if any(map(is_symbolic, (this, *others))) else NO_MODEL
    (_, *sources), is_plain = _read_sources((this, *others))
    if name in _UPDATES:
        keys.before_set_write(this, stays_plain=is_plain)
    if is_plain:
        result = method(this, *sources)
        return heap.note_new(result) if name in _NEW_SETS and type(result) is set else result
    if name in _TESTS:
        return _TESTS[name](this, *sources)
    members = keys.members(this)
    for source in sources:
        members = (_NEW_SETS.get(name) or _UPDATES[name])(_from_distinct(members), source)
    if name in _NEW_SETS:
        return _as_kind(type(this), _from_distinct(members))
    set.clear(this)
    set.update(this, [tables.wrap_key(this, it) for it in members])
    return this if is_operator else None


@models_each(*own_methods(KEY_VIEWS, *(it for it in _NEW_SETS | _TESTS if it.startswith("__"))), arguments=2)
def _on_key_views(method: Any, view: Any, other: Any) -> Any:
    """`a.keys() & b.keys()` and the like."""
    if not isinstance(other, (*_SETS, *KEY_VIEWS)) or not any(map(keys.has_symbolic_keys, (view, other))):
        return NO_MODEL
    sets = (_from_distinct(keys.members(keys.table_of(it))) for it in (view, other))
    return _on_whole_sets(getattr(set, method.__name__), *sets)


# Operations on one member.

models(set.add, arguments=2)(tables.add)


def _as_member(value: Any) -> Any:
    """A set is looked up as the frozenset of its members."""
    return _construct(frozenset, value) if type(value) is set else value


@models(set.__contains__, frozenset.__contains__, arguments=2)
def _contains(table: Any, member: Any) -> Any:
    return boolean(tables.has(table, _as_member(member)))


@models_each(set.discard, set.remove, arguments=2)
def _remove(method: Any, table: Any, member: Any) -> None:
    if (stored := tables.locate(table, _as_member(member))) is not tables.ABSENT:
        keys.before_set_write(table)
        set.remove(table, stored)
    elif method is set.remove:
        raise KeyError(member)


@models(set.pop, arguments=1)
def _pop(table: Any) -> Any:
    keys.before_set_write(table)
    if not keys.has_symbolic_keys(table):
        return set.pop(table)
    _remove(set.remove, table, member := next(keys.iterate_table(table, set.__iter__)))
    return member


# An iterator may raise halfway, look at the set, or be left with items. So where Python takes its items one
# by one, these do too. They are registered last, and so are tried first.


def _is_lazy(iterable: Any) -> bool:
    if type(iterable) in (list, tuple):  # an item with no hash raises halfway
        return any(kind_of(it).__hash__ is None for it in iterable)
    return not _is_set(iterable) and not is_container(iterable)


@models_each(set.update, set.difference_update)
def _update_lazily(method: Any, table: Any, /, *sources: Any) -> Any:
    if not any(map(_is_lazy, sources)):
        return NO_MODEL
    for source in sources:
        for item in operations.iterate(source):
            operations.call(set.add if method is set.update else set.discard, table, item)
    return None


@models_each(*own_methods(_SETS, "isdisjoint", "issuperset"), arguments=2)
def _test_lazily(method: Any, table: Any, items: Any) -> Any:
    if not _is_lazy(items):
        return NO_MODEL
    found = (_is_in(table, it) for it in operations.iterate(items))
    return all(found) if method.__name__ == "issuperset" else not any(found)


@models(set.intersection, frozenset.intersection, arguments=2)
def _intersect_lazily(table: Any, items: Any) -> Any:
    if not _is_lazy(items):
        return NO_MODEL
    common = heap.note_new(set[Any]())
    for item in operations.iterate(items):
        if _is_in(table, item):
            tables.add(common, item)
            if len(common) == len(table):
                break
    return _as_kind(type(table), common)
