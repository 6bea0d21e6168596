"""However Python ends a function on some input, the prover must not rule that out.

A function's defaults are the input. Each is judged without the prover's own runs at small sizes.
"""

import copy
import decimal
import functools
import inspect
import itertools
import math
import operator
import sys
import types
from collections import defaultdict, deque
from collections.abc import Generator, Iterator

import numpy as np
import pytest

from lemmacheck import premise
from lemmacheck.engine.proofs.exploration import explorer
from lemmacheck.engine.proofs.unknowns import Unknowns

FUNCTIONS = []


def covered(function):
    FUNCTIONS.append(function)
    return function


@covered
def text_of_two_lengths_is_an_item(unknown, items=(1, -1)):
    return ["a" if item > 0 else "bb" for item in items]


@covered
def digits_are_items(unknown, items=(1, 10)):
    return [len(digits) for digits in [str(item % 100) for item in items]]


@covered
def a_contract_returns_text_of_two_lengths(unknown, n=1):
    def sign(n):
        return "+" if n > 0 else ""

    unknown.contract(sign)
    return len(sign(n)), len(sign(-n))


@covered
def each_nan_is_another(unknown, items=(1, 2)):
    nans = [float("nan") for _ in items]
    return len(nans) > 1 and nans[0] in nans[1:]


@covered
def each_float_is_another(unknown, items=(1, 2)):
    ones = [float("1") for _ in items]
    return len(ones) > 1 and ones[0] is ones[1]


@covered
def a_nan_is_found_by_identity(unknown, n=2):
    return math.nan in [math.nan] * n


@covered
def a_range_is_too_long_for_len(unknown, n=2**63):
    return len(range(n))


@covered
def a_place_is_too_large_to_insert_at(unknown, items=(1,), n=2**63):
    items.insert(n, 0)


@covered
def a_place_is_too_large_to_pop(unknown, items=(1,), n=2**63):
    items.pop(n)


@covered
def a_count_is_too_far_below_zero(unknown, n=-(2**64)):
    return [0] * n


@covered
def a_list_has_a_reverse_iterator_of_its_own(unknown, items=(1,)):
    return type(reversed(items)) is reversed


@covered
def a_result_waits_for_a_loop(unknown, items=(1,)):
    row = [0]
    try:
        return row
    finally:
        for item in items[1:]:
            row = [item]
        row[0] = 7


@covered
def an_array_holds_the_list(unknown, items=(1,)):
    row, array = [0], np.empty(1, object)
    array[0] = row
    for item in items[1:]:
        row = [item]
    row[0] = 7
    return array[0][0]


@covered
def a_class_holds_the_list(unknown, items=(1,)):
    row = [0]
    holder = type("Holder", (), {"row": row})
    for item in items[1:]:
        row = [item]
    row[0] = 7
    return holder.row[0]


def before_and_after(unknown, read, change):
    def get():
        return read()

    unknown.contract(get)
    before = get()
    change()
    return before, get()


@covered
def a_contract_reads_through_a_partial(unknown):
    row = [0]
    return before_and_after(unknown, functools.partial(operator.getitem, row, 0), lambda: row.insert(0, 1))


@covered
def a_contract_reads_through_a_bound_method(unknown):
    row = [0]
    return before_and_after(unknown, row.__len__, row.clear)


@covered
def a_contract_reads_a_class_through_its_instance(unknown):
    class Local:
        value = 0

    instance = Local()
    return before_and_after(unknown, lambda: instance.value, lambda: setattr(Local, "value", 1))


@covered
def a_contract_reads_the_error_that_is_handled(unknown):
    def is_calm():
        return sys.exception() is None

    unknown.contract(is_calm)
    before = is_calm()
    try:
        return 1 // 0
    except ZeroDivisionError:
        return before, is_calm()


@covered
def a_branch_changes_an_error(unknown, n=-1):
    error = ValueError(0)
    if n > 0:
        error.args = (1,)
    return error.args


@covered
def a_branch_gives_an_error_a_cause(unknown, n=-1):
    error = ValueError(0)
    if n > 0:
        try:
            raise error from KeyError()
        except ValueError:
            pass
    return error.__cause__ is None


@covered
def a_branch_adds_a_note(unknown, n=-1):
    error = ValueError(0)
    if n > 0:
        error.add_note("positive")
    return hasattr(error, "__notes__")


@covered
def a_branch_renames_a_function(unknown, n=-1):
    def local():
        pass

    if n > 0:
        local.__name__ = "other"
    return local.__name__


@covered
def a_branch_changes_a_factory(unknown, n=-1):
    class Table(defaultdict):
        pass

    table = Table(int)
    if n > 0:
        table.default_factory = list
    return table[0]


@covered
def a_branch_locks_an_array(unknown, n=-1):
    array = np.zeros(1)
    if n > 0:
        array.setflags(write=False)
    return array.flags.writeable


@covered
def a_branch_widens_a_deque(unknown, n=-1):
    queue = deque(maxlen=1)
    if n > 0:
        queue.__init__([], 2)
    return queue.maxlen


@covered
def an_intersection_stops_once_it_is_full(unknown, n=1):
    rest = iter([1, 3])
    return len({n}.intersection(rest)), list(rest)


@covered
def an_empty_list_is_repeated_too_often(unknown, n=2**63):
    return [] * n


@covered
def empty_text_is_repeated_too_often(unknown, n=2**63):
    return "" * n


@covered
def a_list_that_may_be_empty_is_repeated_too_often(unknown, items=(), n=2**63):
    items *= n


@covered
def a_list_has_an_iterator_of_its_own(unknown, items=(1,)):
    return type(iter(items)).__name__


@covered
def a_set_has_an_iterator_of_its_own(unknown, n=1):
    return iter({n, 0}).__class__.__name__


@covered
def a_dict_has_an_iterator_of_its_own(unknown, n=1):
    return type(iter({n: 0}.items())).__name__


@covered
def an_iterator_is_no_generator(unknown, items=(1,)):
    return isinstance(iter(items), types.GeneratorType | Generator)


@covered
def an_iterator_cannot_be_closed(unknown, items=(1,)):
    return hasattr(iter(items), "close")


@covered
def an_enumeration_knows_its_class(unknown, items=(1,)):
    return isinstance(enumerate(items), enumerate)


@covered
def a_contract_reads_the_decimal_context(unknown, n=1):
    def digits(n):
        return decimal.getcontext().prec

    unknown.contract(digits)
    before = digits(n)
    with decimal.localcontext(prec=3):
        return before, digits(n)


@covered
def a_contract_reads_numpys_settings(unknown, n=1):
    def is_strict(n):
        return np.geterr()["under"] == "raise"

    unknown.contract(is_strict)
    before = is_strict(n)
    with np.errstate(under="raise"):
        return before, is_strict(n)


def ending(function, unknown, arguments):
    try:
        return True, function(unknown, **arguments)
    except Exception as error:
        return False, type(error).__name__


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_what_python_does_is_not_proved_impossible(function, monkeypatch):
    _, *parameters = inspect.signature(function).parameters.values()
    given = {it.name: list(it.default) if it.name == "items" else it.default for it in parameters}
    returns, result = ending(function, Unknowns({}), copy.deepcopy(given))

    def never_ends_so(unknown):
        arguments = {it: unknown.integers(it) if it == "items" else unknown.integer(it) for it in given}
        is_the_input = unknown.all([arguments[name] == given[name] for name in given])
        found = ending(function, unknown, arguments)
        return found[0] != returns or unknown.all([is_the_input, found[1] == result]) == 0

    monkeypatch.setattr(explorer, "_with_small_sizes", lambda runner, found, *_: found)
    found = explorer.explore(never_ends_so)
    assert found.refusal or found.counterexample is not None


def test_text_of_two_lengths_is_proved_as_an_item():
    def has_short_words(unknown):
        words = ["a" if item > 0 else "bb" for item in unknown.integers("items")]
        return all(1 <= len(word) <= 2 for word in words)

    found = explorer.explore(has_short_words)
    assert (found.refusal, found.counterexample, found.is_for_all_sizes) == (None, None, True)


def times(factor, count):
    total = 0
    for _ in range(count):
        total += factor
    return total


def multiplies(unknown, low, high):
    factor, count = unknown.integer("factor"), unknown.integer("count", low, high)
    unknown.invariant(times, lambda factor, total, rounds: total == factor * rounds)
    return times(factor, count) == factor * max(count, 0)


def has_a_cap_in_a_premise(unknown):
    premise(len(items := unknown.integers("items")) < 100)
    return items == items[:]


def has_no_loop(unknown):
    unknown.invariant(times, lambda: True)
    return unknown.integer("n") * 0 == 0


@pytest.mark.parametrize(
    ("check", "is_for_all_sizes"),
    [
        (lambda unknown: multiplies(unknown, 0, None), True),
        (lambda unknown: multiplies(unknown, 0, 1000), False),
        (lambda unknown: multiplies(unknown, None, 1000), False),
        (lambda unknown: multiplies(unknown, 0, 2**256), False),
        (has_a_cap_in_a_premise, False),
        (has_no_loop, False),
    ],
)
def test_all_sizes_needs_a_size_with_no_cap(check, is_for_all_sizes):
    found = explorer.explore(check)
    assert (found.refusal, found.counterexample, found.is_for_all_sizes) == (None, None, is_for_all_sizes)


def test_iterators_and_copies_are_still_proved():
    def check(unknown):
        rest, n = iter(unknown.integers("items")), unknown.integer("n", 0)
        return isinstance(rest, Iterator) and not hasattr(rest, "__len__") and len([0] * n) == n

    found = explorer.explore(check)
    assert (found.refusal, found.counterexample) == (None, None)


def orders():
    return list({8, 0, 16}), [-it for it in {8, 0, 16}], list({8, 0, 2 * 8})


@pytest.mark.parametrize("members", list(itertools.permutations([0, 8, 16])))
def test_a_constant_set_has_the_order_of_the_code_that_runs(members):
    """Reading a .pyc adds the members in another order than compiling does."""

    def reordered(code):
        constants = (reordered(it) if inspect.iscode(it) else it for it in code.co_consts)
        return code.replace(
            co_consts=tuple(frozenset(members) if type(it) is frozenset else it for it in constants)
        )

    loaded = types.FunctionType(reordered(orders.__code__), globals())
    expected = loaded()
    found = explorer.explore(lambda unknown: unknown.integer("n") * 0 == 0 and loaded() == expected)
    assert (found.refusal, found.counterexample) == (None, None)
