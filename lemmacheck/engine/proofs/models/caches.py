"""`functools.cache` and `lru_cache`.

Each run has a table of its own in place of the cache, so that one path does not fill it for the next. What
the real cache held when the proof began is still found.
"""

import functools
from types import FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations, tables
from lemmacheck.engine.proofs.interpreter.functions import routine_of
from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_function
from lemmacheck.engine.proofs.interpreter.native.reach import Concretiser, is_plain_data
from lemmacheck.engine.proofs.symbolic.classes import MISSING
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import models
from lemmacheck.engine.proofs.symbolic.values import kind_of

_CACHED: Any = type(functools.cache(min))

models(_CACHED)(lambda *arguments: _CACHED(*arguments))  # it only stores its arguments


@models(_CACHED.__call__)
def _call_cached(cached: Any, /, *arguments: Any, **keywords: Any) -> Any:
    function, path, settings = cached.__wrapped__, current.path, cached.cache_parameters()
    is_our_set_up = not path.has_unknowns and type(function) is FunctionType and policy.is_ours(function)
    if is_our_set_up and is_plain_data((*arguments, keywords)):
        return cached(*arguments, **keywords)
    _, earlier_entries = path.proof.caches.setdefault(id(cached), (cached, cached.cache_info().currsize))
    if earlier_entries:  # only a plain key can be looked up among them
        concretiser = Concretiser(f"{policy.name_of(function)}(), whose cache is not empty,")
        arguments, keywords = concretiser.visit_call(arguments, keywords)
    table, key = _table_of(cached), _key(arguments, keywords, is_typed=settings["typed"])
    if (result := tables.value_at(table, key)) is not tables.ABSENT:
        return result
    size_before = len(table)
    if not earlier_entries or (result := _earlier_entry(cached, arguments, keywords)) is MISSING:
        result = operations.apply(function, arguments, keywords)
    if settings["maxsize"] and len(table) > size_before and path.decide(tables.has(table, key)):
        return result  # a recursive call has stored the same key, and a cache with a size keeps that entry
    if settings["maxsize"] is None or len(table) < settings["maxsize"]:
        tables.store(table, key, result)
    elif settings["maxsize"]:
        path.refuse(f"the cache of {function.__name__}() is full")
    return result


def _table_of(cached: Any) -> dict[Any, Any]:
    path = current.path
    table: dict[Any, Any] = path.notes.setdefault((_CACHED, id(cached)), {})
    path.births[id(table)] = 0, (table, cached)  # older than every region, but not than the run
    return table


def _key(arguments: tuple[Any, ...], keywords: dict[str, Any], *, is_typed: bool) -> tuple[Any, ...]:
    values = (*arguments, *keywords.values())
    # Python's own key is a lone int or str itself, so that f(1) and f(True) are two entries.
    is_lone = len(arguments) == 1 and not keywords and kind_of(arguments[0]) in (int, str)
    return is_lone, tuple(keywords), tuple(map(kind_of, values)) if is_typed else (), *values


class _CacheMiss(BaseException):
    pass


def _earlier_entry(cached: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """What the real cache holds. On a miss the function is stopped as it is entered, so nothing is stored."""
    function, path = cached.__wrapped__, current.path
    if not (routine := routine_of(function)) or routine.suspends:
        return MISSING

    def stop(*_: Any) -> None:
        raise _CacheMiss

    hook_function(function)
    before, path.call_hooks = path.call_hooks, {**path.call_hooks, routine: stop}
    try:
        return cached(*arguments, **keywords)
    except _CacheMiss:
        return MISSING
    finally:
        path.call_hooks = before


@models(_CACHED.cache_clear, _CACHED.cache_info, arguments=1)
def _look_at_a_cache(cached: Any) -> Any:
    current.path.refuse("what a cache holds is not modelled")
