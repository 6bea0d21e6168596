"""Compiled functions that call other functions: those of `functools` and `operator`, `map` and `filter`."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter import (
    callbacks,
    functions,
    generators,
    libraries,
    native,
    operations,
    tables,
)
from lemmacheck.engine.proofs.interpreter.operations import MISSING, apply, call, iterate
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import models
from lemmacheck.engine.proofs.symbolic.values import BINARY_OPERATORS, concretise, kind_of

_PLACEHOLDER = getattr(functools, "Placeholder", MISSING)  # from Python 3.14
_CACHED: Any = type(functools.cache(min))

for _name in BINARY_OPERATORS:
    models(getattr(operator, f"i{_name.rstrip('_')}"), arguments=2)(
        functools.partial(operations.in_place, _name)
    )
for _name in ("neg", "pos", "invert"):
    models(getattr(operator, _name), arguments=1)(functools.partial(operations.unary, _name))
models(pow, arguments=2)(functools.partial(operations.binary, "pow"))
models(operator.abs, arguments=1)(functools.partial(call, abs))
models(operator.call)(call)
models(operator.contains, arguments=2)(operations.contains)
models(operator.getitem, arguments=2)(operations.get_item)
models(operator.setitem, arguments=3)(operations.set_item)
models(operator.delitem, arguments=2)(operations.delete_item)


def _lazily(function: Callable[..., Any], first: Any, iterables: Any, **keywords: Any) -> Any:
    iterators = list(map(iterate, iterables))
    return native.made_from(function(first, *iterators, **keywords), iterators)


@models(map)
def _map(function: Any, *iterables: Any, **keywords: Any) -> Any:
    return _lazily(map, functools.partial(call, function), iterables, **keywords)


@models(filter, arguments=2)
def _filter(function: Any, iterable: Any) -> Any:
    return _lazily(
        filter, lambda it: operations.is_true(it if function is None else call(function, it)), [iterable]
    )


@models(itertools.starmap, arguments=2)
def _starmap(function: Any, iterable: Any) -> Any:
    return _lazily(map, lambda arguments: call(function, *iterate(arguments)), [iterable])


@models(vars(itertools.chain)["from_iterable"], arguments=2)
def _chained(kind: Any, iterables: Any) -> Any:
    def each_item() -> Iterator[Any]:
        for iterable in sources:
            yield from generators.drawing_on(operations.iterator_of(iterable))

    sources = iterate(iterables)
    return native.made_from(kind.from_iterable([each_item()]), [sources])


@models(itertools.chain)
def _chain(*iterables: Any) -> Any:
    return _chained(itertools.chain, iterables)


@models(itertools.groupby)
def _groups(iterable: Any, key: Any = None) -> Any:
    items = iterate(iterable)
    groups = itertools.groupby(items, lambda it: native.exposed(it if key is None else call(key, it)))

    def with_its_age(group: Any) -> Any:
        return group[0], native.made_from(group[1], [result])

    result = native.made_from(map(with_its_age, groups), [items])
    return result


@models(functools.reduce)
def _reduce(function: Any, iterable: Any, *initial: Any, **keywords: Any) -> Any:
    return functools.reduce(functools.partial(call, function), iterate(iterable), *initial, **keywords)


@models(functools.cmp_to_key, arguments=1)
def _cmp_to_key(compare: Any) -> Any:
    key = functools.cmp_to_key(lambda a, b: native.exposed(call(compare, a, b)))
    return functools.partial(_as_key, key)


def _as_key(key: Any, value: Any) -> Any:
    return key(value)


models(functools.partial)(functools.partial)


@models(functools.partial.__call__)
def _call_partial(partial: Any, /, *arguments: Any, **keywords: Any) -> Any:
    rest = list(arguments)
    if sum(it is _PLACEHOLDER for it in partial.args) > len(rest):
        raise TypeError("missing positional arguments in 'partial' call")
    first = [rest.pop(0) if it is _PLACEHOLDER else it for it in partial.args]
    return apply(partial.func, (*first, *rest), partial.keywords | keywords)


@models(staticmethod.__call__)
def _call_static(method: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return apply(method.__func__, arguments, keywords)


def _getter(kind: Any, get: Callable[[Any, Any], Any]) -> None:
    @models(kind.__call__, arguments=2)
    def model(getter: Any, value: Any) -> Any:
        found = tuple(get(value, part) for part in getter.__reduce__()[1])
        return found if len(found) > 1 else found[0]


_getter(operator.itemgetter, operations.get_item)
_getter(
    operator.attrgetter,
    lambda value, name: functools.reduce(operations.get_attribute, name.split("."), value),
)


@models(operator.methodcaller.__call__, arguments=2)
def _call_method(caller: Any, value: Any) -> Any:
    make, given = caller.__reduce__()
    name, *arguments = make.args + given if type(make) is functools.partial else given
    method = operations.get_attribute(value, concretise(name, "methodcaller()"))
    return apply(method, tuple(arguments), getattr(make, "keywords", {}))


@models(_CACHED)
def _cache(*arguments: Any) -> Any:
    return _CACHED(*arguments)


@models(_CACHED.__call__)
def _call_cached(cached: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Each run has a cache of its own, so that one path does not fill it for the next."""
    function, path, settings = cached.__wrapped__, current.path, cached.cache_parameters()
    if not path.has_unknowns and type(function) is FunctionType and _is_set_up(function, arguments, keywords):
        return cached(*arguments, **keywords)
    _, earlier_entries = path.proof.caches.setdefault(id(cached), (cached, cached.cache_info().currsize))
    if earlier_entries:  # only a plain key can be looked up among them
        operation = f"{native.name_of(function)}(), whose cache is not empty,"
        arguments, keywords = native.concretised((arguments, keywords), operation)
    given = (*arguments, *keywords.values())
    # Python's own key is a lone int or str itself, so that f(1) and f(True) are two entries.
    is_lone = len(arguments) == 1 and not keywords and kind_of(arguments[0]) in (int, str)
    key = (is_lone, tuple(keywords), tuple(map(kind_of, given)) if settings["typed"] else (), *given)
    if (table := path.notes.get((_CACHED, id(cached)))) is None:
        table = path.notes[_CACHED, id(cached)] = {}
        path.births[id(table)] = 0, (table, cached)
    if (result := tables.value_at(table, key)) is not tables.ABSENT:
        return result
    result = MISSING
    if earlier_entries:
        result = _cached_earlier(cached, arguments, keywords)
    if result is MISSING:
        result = apply(function, arguments, keywords)
    if settings["maxsize"] is None or len(table) < settings["maxsize"]:
        tables.store(table, key, result)
    elif settings["maxsize"]:
        path.refuse(f"the cache of {function.__name__}() is full")
    return result


def _is_set_up(function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
    return libraries.is_ours(function) and native.is_plain_data((*arguments, keywords))


class _Miss(BaseException):
    pass


def _cached_earlier(cached: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """What the real cache holds. On a miss the function is stopped as it is entered, so nothing is stored."""
    function, hooks = cached.__wrapped__, current.path.call_hooks
    if not (routine := functions.routine_of(function)) or routine.suspends:
        return MISSING

    def stop(*_: Any) -> None:
        raise _Miss

    callbacks.hooks.function(function)
    native.exposed((arguments, keywords))
    before, hooks[routine] = hooks.get(routine), stop
    try:
        return cached(*arguments, **keywords)
    except _Miss:
        return MISSING
    finally:
        del hooks[routine]
        hooks.update({routine: before} if before else {})


@models(_CACHED.cache_clear, _CACHED.cache_info, arguments=1)
def _look_at_a_cache(cached: Any) -> Any:
    current.path.refuse("what a cache holds is not modelled")
