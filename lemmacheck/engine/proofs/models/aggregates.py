"""`all`, `any`, `sum`, `min`, `max` and sorting, with one path where Python would branch on each item."""

from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.interpreter.native.reach import concretise_all
from lemmacheck.engine.proofs.interpreter.rounds import is_container
from lemmacheck.engine.proofs.models.float_math import sum_of_floats
from lemmacheck.engine.proofs.models.sequences import TOTALLY_ORDERED, is_inert
from lemmacheck.engine.proofs.numeric.arithmetic import boolean, is_symbolic_number, merge_numbers, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.exits import merge_values
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of

_LONGEST_SORTING_NETWORK = 8


def _in_one_order(iterable: Any) -> Any:
    """For a function whose result does not depend on the order: a set need not be tried in every one."""
    if type(iterable) in (set, frozenset) and keys.has_symbolic_keys(iterable):
        kinds = set(map(kind_of, members := keys.members(iterable)))
        if kinds <= TOTALLY_ORDERED or kinds in ({str}, {bytes}):
            return members
    return iterable


@models_each(all, any, arguments=1)
def _all_or_any(function: Any, items: Any) -> Any:
    path, stops_at = current.path, function is any

    def goes_on(so_far: Any) -> Formula:
        return path.smt.not_(truth(so_far)) if stops_at else truth(so_far)

    if comprehension := comprehension_of(items):
        return comprehension.fold(not stops_at, lambda _, it: boolean(operations.truth_of(it)), goes_on)
    must_stop_in_time = not is_container(items)  # an iterator is left where Python would leave it
    join, truths = path.smt.any if stops_at else path.smt.all, list[Formula]()
    for item in operations.iterate(_in_one_order(items)):
        if not is_inert(item) and path.decide(join(truths)) is stops_at:
            return stops_at
        truths.append(operations.is_true(item) if must_stop_in_time else operations.truth_of(item))
        if truths[-1] is stops_at:
            return stops_at
    return boolean(join(truths))


@models(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    if issubclass(kind_of(start), str | bytes | bytearray):
        return sum((), start.sample() if is_symbolic(start) else start)  # it raises
    # Python adds floats with more care than `+` does, so the items from the first float on wait till the end.
    rest: list[Any] = []
    birth = current.path.regions_entered

    def add(total: Any, item: Any) -> Any:
        if rest or float in (kind_of(total), kind_of(item)):
            current.path.cannot_undo(birth)
            rest.append(item)
            return total
        return operations.binary("add", total, item)

    total = start
    if comprehension := comprehension_of(items):
        total = comprehension.fold(total, add, lambda _: True)
    else:
        for item in operations.iterate(_in_one_order(items) if kind_of(start) in TOTALLY_ORDERED else items):
            total = add(total, item)
    if not rest:
        return total
    if (result := sum_of_floats(total, rest)) is not NO_MODEL:
        return result
    return sum(*concretise_all((rest, total), "sum(), in floats,"))


@models_each(min, max)
def _extreme(function: Any, /, *arguments: Any, key: Any = None, **default: Any) -> Any:
    if not arguments or default.keys() - {"default"} or (default and arguments[1:]):
        return NO_MODEL
    items = arguments if arguments[1:] else arguments[0]
    best = None  # the item, and then its key if there is a function for that
    for item in operations.iterate(_in_one_order(items) if key is None else items):
        new = (item,) if key is None else (item, operations.call(key, item))
        if best is None:
            best = new
            continue
        wins = operations.truth_of(operations.binary("lt" if function is min else "gt", new[-1], best[-1]))
        if (merged := merge_values(wins, new, best)) is not NO_MODEL:
            best = merged
        elif current.path.decide(wins):
            best = new
    return function((), **default) if best is None else best[0]


@models(sorted)
def _sorted(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    items = heap.note_new(list(operations.iterate(_in_one_order(iterable) if key is None else iterable)))
    operations.call(list.sort, items, key=key, reverse=reverse)
    return items


@models(list.sort, first=True)
def _sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    """A few numbers of one type are sorted with no fork, by a network of compare-and-swaps."""
    proof = current.path.proof
    if key is not None or type(items) is not list or type(reverse) is not bool or not proof.merges:
        return NO_MODEL
    kinds = set(map(kind_of, items))
    are_numbers = len(kinds) == 1 and kinds <= TOTALLY_ORDERED
    if not are_numbers or len(items) > _LONGEST_SORTING_NETWORK or not any(map(is_symbolic_number, items)):
        return NO_MODEL
    proof.has_merged = True
    heap.before_write(items)
    for end in range(1, len(items)):
        for place in range(end, 0, -1):
            low, high = items[place - 1 : place + 1]
            swaps = truth(high < low)
            items[place - 1 : place + 1] = merge_numbers(swaps, high, low), merge_numbers(swaps, low, high)
    if reverse:
        items.reverse()
    return None
