"""`iter`, `next`, and the functions that go through an iterable or make an iterator from one.

Most of them are Python's own once their arguments are prepared: an iterable becomes an iterator that the
interpreter runs, and a function becomes one that is called in the interpreter.
"""

import bisect
import functools
import itertools
import math
import operator
from collections import deque
from collections.abc import Iterator
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.calls import interpreted_method
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.invoke import call_native
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment, named
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.interpreter.operations import call, iterate
from lemmacheck.engine.proofs.numeric.lookups import is_symbolic_index
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import is_iterator
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic

_SEQUENCES = (list, tuple, deque)
_FILLERS = [it for kind in _SEQUENCES for it in named(kind, "__iadd__ __init__ __new__ extend extendleft")]
_FILTERS = named(itertools, "dropwhile filterfalse takewhile")
# Which of its positional arguments are iterables.
_ITERABLES = {
    **dict.fromkeys([zip, *named(itertools, "compress product zip_longest")], slice(None)),
    **dict.fromkeys([*_SEQUENCES, enumerate], slice(1)),
    **dict.fromkeys(named(itertools, "batched cycle islice pairwise tee"), slice(1)),
    **dict.fromkeys(named(itertools, "combinations combinations_with_replacement permutations"), slice(1)),
    **dict.fromkeys([it for it in _FILLERS if it is not object.__init__] + _FILTERS, slice(1, 2)),
    **dict.fromkeys(
        [list.sort, *named(bisect, "bisect_left bisect_right insort_left insort_right")], slice(0)
    ),
}
_ITERABLE_KEYWORDS = ("data", "iterable", "selectors")


@models_each(*_ITERABLES)
def _with_prepared_arguments(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    treatment, iterators = policy.of_compiled(function), []

    def as_iterable(value: Any) -> Any:
        if type(value) in (*operations.PLAIN_SEQUENCES, deque):
            return value
        iterators.append(iterator := iterate(value))
        return map(expose, iterator) if treatment is Treatment.OPERATES else iterator

    given, places = list(arguments), _ITERABLES[function]
    given[places] = [as_iterable(it) for it in given[places]]
    if given and function in _FILTERS:
        given[0] = _as_function(given[0])
    keywords |= {name: as_iterable(it) for name, it in keywords.items() if name in _ITERABLE_KEYWORDS}
    if "key" in keywords:
        keywords["key"] = _as_function(keywords["key"])
    result = call_native(function, treatment, tuple(given), keywords)
    for made in result if function is itertools.tee else [result]:
        if is_iterator(made):
            heap.note_derived(made, iterators)
    return result


def _as_function(function: Any) -> Any:
    """For compiled code that calls it, and then uses the operators of its result."""
    return None if function is None else lambda *arguments: expose(call(function, *arguments))


@models(list, arguments=1)
def _list(items: Any) -> Any:
    return comprehension.filtered_list() if (comprehension := comprehension_of(items)) else NO_MODEL


@models(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Any:
    if not is_symbolic_index(start):
        return NO_MODEL
    first, items = call(operator.index, start), iterate(iterable)
    return heap.note_derived(zip(map(first.__add__, itertools.count()), items, strict=False), [items])


@models(iter)
def _iter(source: Any, /, *sentinel: Any) -> Any:
    if not sentinel:
        return operations.iterator_of(source)
    if not call(callable, source):
        raise TypeError("iter(v, w): v must be callable")
    return heap.note_new(iter(_as_function(source), expose(*sentinel)))


@models(next)
def _next(iterator: Any, /, *default: Any) -> Any:
    if not (method := interpreted_method(iterator, "__next__")):
        if is_iterator(iterator):
            heap.before_lasting_write(iterator)
        return next(iterator.sample() if is_symbolic(iterator) else iterator, *default)
    try:
        return operations.call_method(method, iterator)
    except StopIteration:
        if default:
            return default[0]
        raise


@models_each(aiter, anext, arguments=1)
def _asynchronous(function: Any, value: Any) -> Any:
    return operations.call_attribute(value, f"__{function.__name__}__")


@models(map)
def _map(function: Any, /, *iterables: Any, **keywords: Any) -> Any:
    iterators = list(map(iterate, iterables))
    return heap.note_derived(map(functools.partial(call, function), *iterators, **keywords), iterators)


@models(filter, arguments=2)
def _filter(function: Any, iterable: Any) -> Any:
    items = iterate(iterable)
    kept = filter(lambda it: operations.is_true(it if function is None else call(function, it)), items)
    return heap.note_derived(kept, [items])


@models(itertools.starmap, arguments=2)
def _starmap(function: Any, iterable: Any) -> Any:
    return _map(lambda arguments: call(function, *iterate(arguments)), iterable)


@models(functools.reduce)
def _reduce(function: Any, iterable: Any, /, *initial: Any, **keywords: Any) -> Any:
    return functools.reduce(functools.partial(call, function), iterate(iterable), *initial, **keywords)


@models(math.prod)
def _product(iterable: Any, /, *, start: Any = 1) -> Any:
    return _reduce(operator.mul, iterable, start)


@models(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    items, combine = iterate(iterable), functools.partial(call, operator.add if func is None else func)
    return heap.note_derived(itertools.accumulate(items, combine, initial=initial), [items])


@models(vars(itertools.chain)["from_iterable"], arguments=2)
def _chain_from_iterable(kind: Any, iterables: Any) -> Any:
    def each_item() -> Iterator[Any]:
        for iterable in sources:
            yield from operations.draw_lazily(operations.iterator_of(iterable))

    sources = iterate(iterables)
    return heap.note_derived(kind.from_iterable([each_item()]), [sources])


@models(itertools.chain)
def _chain(*iterables: Any) -> Any:
    return _chain_from_iterable(itertools.chain, iterables)


@models(itertools.groupby)
def _groupby(iterable: Any, key: Any = None) -> Any:
    def note_group(group: Any) -> Any:
        return group[0], heap.note_derived(group[1], [result])

    items = iterate(iterable)
    groups = itertools.groupby(items, _as_function(key) or expose)
    result = heap.note_derived(map(note_group, groups), [items])
    return result
