"""The methods of `set` and `frozenset`. Where no member is symbolic, Python's own are used."""

from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import comprehensions, expressions, native, operations, tables
from lemmacheck.engine.proofs.interpreter.tables import ABSENT
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import KEY_VIEWS, is_flat, is_symbolic

_SETS = (set, frozenset)


def _is_set(value: Any) -> bool:
    return issubclass(type(value), _SETS)


def _members(iterable: Any) -> list[Any]:
    return tables.members(iterable) if _is_set(iterable) else list(operations.iterate(iterable))


def _holding(members: list[Any], *, are_distinct: bool = False) -> set[Any]:
    result: set[Any] = heap.note_new(set())
    for member in members:
        if are_distinct:
            result.add(tables.new_key(result, member))
        else:
            tables.add(result, member)
    return result


def _as_set(iterable: Any) -> Any:
    return iterable if _is_set(iterable) else _holding(_members(iterable))


def _as_kind(kind: Any, members: set[Any]) -> Any:
    if issubclass(kind, set):
        return members
    result = frozenset(members)
    if tables.has_symbolic_keys(members):
        current.path.symbolic_tables[id(result)] = result
    return result


def _is_in(table: Any, member: Any) -> bool:
    return current.path.decide(tables.has(table, member))


def _union(this: Any, that: Any) -> list[Any]:
    return [*_members(this), *_difference(_as_set(that), this)]


def _intersection(this: Any, that: Any) -> list[Any]:
    # Of 1 and True, Python keeps the one from whichever set it goes through, which is the smaller.
    small, large = (this, that) if _is_set(that) and len(that) > len(this) else (_as_set(that), this)
    return [it for it in _members(small) if _is_in(large, it)]


def _difference(this: Any, that: Any) -> list[Any]:
    that = _as_set(that)
    return [it for it in _members(this) if not _is_in(that, it)]


def _symmetric_difference(this: Any, that: Any) -> list[Any]:
    that = _as_set(that)
    return [*_difference(this, that), *_difference(that, this)]


def _is_subset(this: Any, that: Any) -> Formula:
    that = _as_set(that)
    return current.path.smt.all(tables.has(that, it) for it in _members(this))


def _is_disjoint(this: Any, that: Any) -> Formula:
    smt = current.path.smt
    return smt.not_(smt.any(tables.has(this, it) for it in _members(that)))


def _listed(sources: tuple[Any, ...]) -> tuple[list[Any], bool]:
    """Each as a set, a dict or a list, and whether Python's own method will do for them."""
    if all(type(it) in (set, frozenset, list, tuple) and all(map(is_flat, it)) for it in sources):
        return list(sources), True
    listed = [
        it if type(it) in (*_SETS, dict) or _is_set(it) else list(operations.iterate(it)) for it in sources
    ]
    is_plain = not any(
        any(map(tables.is_symbolic_key, it)) if type(it) is list else tables.has_symbolic_keys(it)
        for it in listed
    )
    if is_plain:
        for source in listed:
            native.exposed(list(source) if type(source) is dict else source)
    return listed, is_plain


def _modelled(name: str, rule: Callable[..., Any], *, changes: bool = False) -> None:
    def register(method: Any) -> None:
        @models(method)
        def model(*sources: Any) -> Any:
            if name.startswith("__") and not all(map(_is_set, sources)):
                return NO_MODEL if not any(map(is_symbolic, sources)) else NotImplemented
            listed, is_plain = _listed(sources)
            if changes:
                tables.changing_set(sources[0], stays_plain=is_plain)
            if not is_plain:
                return rule(*listed)
            result = method(*listed)
            return heap.note_new(result) if type(result) is set and not changes else result

    for kind in _SETS:
        if name in vars(kind):
            register(vars(kind)[name])


def _combining(combine: Callable[[Any, Any], list[Any]], name: str, sign: str, update: str) -> None:
    def new(this: Any, *others: Any) -> Any:
        result = _holding(_members(this), are_distinct=True)
        for other in others:
            result = _holding(combine(result, other), are_distinct=True)
        return _as_kind(type(this), result)

    def in_place(this: Any, *others: Any) -> Any:
        members = _members(new(this, *others))
        heap.before_write(this)
        set.clear(this)
        set.update(this, [tables.new_key(this, it) for it in members])
        return this

    _modelled(name, new)
    _modelled(f"__{sign}__", new)
    _modelled(f"__i{sign}__", in_place, changes=True)
    _modelled(update, lambda *sources: (in_place(*sources), None)[1], changes=True)
    if combine is _union:
        _modelled("copy", new)


_combining(_union, "union", "or", "update")
_combining(_intersection, "intersection", "and", "intersection_update")
_combining(_difference, "difference", "sub", "difference_update")
_combining(_symmetric_difference, "symmetric_difference", "xor", "symmetric_difference_update")
_modelled("issubset", lambda this, that: boolean(_is_subset(this, that)))
_modelled("issuperset", lambda this, that: boolean(_is_subset(that, this)))
_modelled("isdisjoint", lambda this, that: boolean(_is_disjoint(this, that)))
_modelled("__le__", lambda this, that: boolean(_is_subset(this, that)))
_modelled("__ge__", lambda this, that: boolean(_is_subset(that, this)))
_modelled("__lt__", lambda this, that: len(this) < len(that) and boolean(_is_subset(this, that)))
_modelled("__gt__", lambda this, that: len(this) > len(that) and boolean(_is_subset(that, this)))
_modelled("__eq__", lambda this, that: len(this) == len(that) and boolean(_is_subset(this, that)))
_modelled(
    "__ne__",
    lambda this, that: len(this) != len(that) or expressions.negated(boolean(_is_subset(this, that))),
)
models(set.add, arguments=2)(tables.add)


def _constructor(kind: Any) -> None:
    @models(kind, arguments=1)
    def model(iterable: Any) -> Any:
        (source,), is_plain = _listed((iterable,))
        if is_plain:
            return heap.note_new(set(source)) if kind is set else frozenset(source)
        return _as_kind(kind, _holding(_members(source), are_distinct=type(source) is not list))


_constructor(set)
_constructor(frozenset)
models(set, arguments=0)(lambda: heap.note_new(set()))


def _member(value: Any) -> Any:
    """A set is looked up as the frozenset of its members."""
    return operations.call(frozenset, value) if type(value) is set else value


@models(set.__contains__, frozenset.__contains__, arguments=2)
def _contains(table: Any, member: Any) -> Any:
    return boolean(tables.has(table, _member(member)))


@models(set.discard, arguments=2)
def _discard(table: Any, member: Any) -> None:
    if (stored := tables.locate(table, _member(member))) is not ABSENT:
        tables.changing_set(table)
        set.remove(table, stored)


@models(set.remove, arguments=2)
def _remove(table: Any, member: Any) -> None:
    size = set.__len__(table)
    _discard(table, member)
    if set.__len__(table) == size:
        raise KeyError(member)


@models(set.pop, arguments=1)
def _pop(table: Any) -> Any:
    tables.changing_set(table)
    if not tables.has_symbolic_keys(table) or not set.__len__(table):
        return set.pop(table)
    _discard(table, member := next(tables.iterate(table, set.__iter__)))
    return member


def _is_lazy(iterable: Any) -> bool:
    """Such an iterable may raise halfway, look at the set, or be left with items."""
    return not _is_set(iterable) and not comprehensions.is_container(iterable)


def _item_by_item(method: Any, change: Callable[[Any, Any], None]) -> None:
    @models(method)
    def model(table: Any, *sources: Any) -> Any:
        if not any(map(_is_lazy, sources)):
            return NO_MODEL
        for source in sources:
            for item in operations.iterate(source):
                change(table, item)
        return None


_item_by_item(set.update, tables.add)
_item_by_item(set.difference_update, _discard)


@models(set.isdisjoint, frozenset.isdisjoint, arguments=2)
def _has_none_of(table: Any, items: Any) -> Any:
    return not any(_is_in(table, it) for it in operations.iterate(items)) if _is_lazy(items) else NO_MODEL


@models(set.intersection, frozenset.intersection, arguments=2)
def _until_all_are_found(table: Any, items: Any) -> Any:
    if not _is_lazy(items):
        return NO_MODEL
    common = _holding([])
    for item in operations.iterate(items):
        if _is_in(table, item):
            tables.add(common, item)
            if len(common) == len(table):
                break
    return _as_kind(type(table), common)


@models(set.issuperset, frozenset.issuperset, arguments=2)
def _has_all_of(table: Any, items: Any) -> Any:
    return all(_is_in(table, it) for it in operations.iterate(items)) if _is_lazy(items) else NO_MODEL


def _of_key_views(name: str) -> None:
    """`a.keys() & b.keys()` and the like."""

    @models(vars(KEY_VIEWS[0])[name], arguments=2)
    def model(view: Any, other: Any) -> Any:
        are_sets = isinstance(other, (*_SETS, *KEY_VIEWS))
        if not are_sets or not (tables.has_symbolic_keys(view) or tables.has_symbolic_keys(other)):
            return NO_MODEL
        sets = (_holding(tables.members(tables.table_of(it)), are_distinct=True) for it in (view, other))
        return operations.call(vars(set)[name], *sets)


for _name in ("and", "or", "sub", "xor", "eq", "ne", "le", "lt", "ge", "gt"):
    _of_key_views(f"__{_name}__")
