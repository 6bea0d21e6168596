"""Models of `range`, and of the iterators that go through something of any length."""

import itertools
from dataclasses import replace
from functools import reduce
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    current_logic,
    is_for_all_sizes,
    path_context,
    switch_to_all_sizes,
)
from lemmacheck.engine.proofs.unbounded.ints import has_few_values, int_term, int_value, is_int_or_bool
from lemmacheck.engine.proofs.unbounded.sequences.any_length import AnyLength
from lemmacheck.engine.proofs.unbounded.sequences.iterables import (
    AnyIterator,
    AnyRange,
    IndexView,
    is_unbounded,
    required_view,
)


@models(range, first=True)
def _range(*given: Any) -> Any:
    if not 1 <= len(given) <= 3 or not all(map(is_int_or_bool, given)) or not any(map(is_symbolic, given)):
        return NO_MODEL
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if is_symbolic(step) or not step:
        return NO_MODEL
    if not is_for_all_sizes() and has_few_values(start) and has_few_values(stop):
        return NO_MODEL
    switch_to_all_sizes()
    return AnyRange(start, stop, int(step))


@models(enumerate, first=True)
def _enumerate(iterable: Any, /, start: Any = 0) -> Any:
    if not is_unbounded(iterable) or not is_int_or_bool(start):
        return NO_MODEL
    view = required_view(iterable)
    return AnyIterator(enumerate, replace(view, at=lambda index: (int_value(index) + start, view.at(index))))


@models(map, first=True)
def _map(function: Any, /, *iterables: Any) -> Any:
    if not any(map(is_unbounded, iterables)):
        return NO_MODEL
    view = _zip(*iterables).view
    calls = IndexView(view.count, lambda index: operations.call(function, *view.at(index)), calls_code=True)
    return AnyIterator(map, calls)


@models(zip, first=True)
def _zip(*iterables: Any, strict: Any = False) -> Any:
    if not any(map(is_unbounded, iterables)):
        return NO_MODEL
    logic, views, is_strict = current_logic(), list(map(required_view, iterables)), bool(strict)
    if len(views) > 1 and any(view.calls_code for view in views):
        current.path.refuse("zip may take one item more from a map than it gives")

    def count() -> Term | None:
        counts = [it for view in views if (it := view.count()) is not None]
        if is_strict and not path_context().in_specification:
            are_equal = logic.and_(len(counts) == len(views), *(logic.equal(it, counts[0]) for it in counts))
            if not current.path.decide(are_equal):
                current.path.refuse("zip(strict=True) may get sequences of different lengths")
        return reduce(logic.smaller, counts) if counts else None

    return AnyIterator(
        zip, IndexView(count, lambda at: tuple([it.at(at) for it in views]), views[0].calls_code)
    )


@models(reversed, arguments=1, first=True)
def _reversed(values: Any) -> Any:
    if not isinstance(values, AnyLength | AnyRange):
        return NO_MODEL
    logic, view = current_logic(), required_view(values)
    first_count: Any = view.count()

    def count() -> Any:
        if view.count() is not first_count:
            values.refuse("reversed, while the length changes,")
        return first_count

    backwards = IndexView(count, lambda index: view.at(logic.sub(logic.sub(count(), 1), index)))
    return AnyIterator(type(reversed(values.sample())), backwards)


@models(itertools.pairwise, arguments=1, first=True)
def _pairwise(values: Any) -> Any:
    if not isinstance(values, AnyLength | AnyRange):
        return NO_MODEL
    logic, view = current_logic(), required_view(values)
    first_items = values.items if isinstance(values, AnyLength) else None

    def count() -> Term:
        if isinstance(values, AnyLength) and values.items is not first_items:
            values.refuse("pairwise, while the items change,")
        return logic.larger(logic.sub(view.count() or 0, 1), logic.zero)

    pairs = IndexView(count, lambda index: (view.at(index), view.at(logic.add(index, 1))))
    return AnyIterator(itertools.pairwise, pairs)


@models(itertools.count, first=True)
def _count(start: Any = 0, step: Any = 1) -> Any:
    if not path_context().has_invariants or kind_of(start) is not int or kind_of(step) is not int:
        return NO_MODEL
    path_context().extents.append(int_term(start))
    return AnyIterator(
        itertools.count, IndexView(lambda: None, lambda index: start + step * int_value(index))
    )
