"""False statements about loops, contracts and sequences of any length. None may be proved.

Each is judged without the prover's own runs at small sizes, which could hide a false proof.
"""

import bisect
import copy
import functools
import itertools
import math
from fractions import Fraction

import pytest

from lemmacheck.engine.proofs.exploration import explorer

FALSE = []
calls = {"count": 0}


def false(check):
    FALSE.append(check)
    return check


class Box:
    shared = 0

    def __init__(self):
        self.value, self.items = 0, []


def visit(items, action):
    for item in items:
        action(item)


def count_down(n):
    while n > 0:
        n -= 1
    return n


@false
def a_callback_changes_an_attribute(unknown):
    box = Box()
    visit(unknown.integers("items"), lambda item: setattr(box, "value", item))
    return box.value == 0


@false
def a_callback_changes_a_class(unknown):
    visit(unknown.integers("items"), lambda item: setattr(Box, "shared", item))
    return Box.shared == 0


@false
def a_callback_changes_a_global_in_a_late_round(unknown):
    def note(item):
        calls["count"] += item == 7

    visit(unknown.integers("items"), note)
    return calls["count"] < 1000


@false
def one_change_opens_the_way_to_another(unknown):
    first, second = Box(), Box()

    def note(item):
        if first.value > 100:
            second.value = 1
        first.value += 1

    visit(unknown.integers("items"), note)
    return second.value == 0


@false
def a_bound_method_grows_a_list(unknown):
    seen = []
    visit(unknown.integers("items"), seen.append)
    return len(seen) == 0


@false
def a_list_in_a_list_grows(unknown):
    inner = []
    outer = [inner]
    visit(unknown.integers("items"), lambda item: inner.append(item))
    return outer == [[]]


@false
def a_set_grows(unknown):
    seen = set()
    visit(unknown.integers("items"), lambda item: seen.add(1))
    return not seen


@false
def an_iterator_advances(unknown):
    numbers = iter(range(100))
    visit(unknown.integers("items"), lambda item: next(numbers, 0))
    return next(numbers, 0) == 0


@false
def a_cache_hides_a_change(unknown):
    box = Box()
    cached = functools.cache(lambda: box.value)

    def note(item):
        cached()
        box.value += 1

    visit(unknown.integers("items"), note)
    return cached() == box.value


@false
def a_variable_may_still_be_the_callers_list(unknown):
    def rebuilt(items, n):
        for _ in range(n):
            items = [0]
        items.append(1)

    own = []
    rebuilt(own, unknown.integer("n"))
    return own == []


@false
def two_variables_become_one_list(unknown):
    a, b = [0], [0]
    for _ in unknown.integers("items"):
        a = [0]
        b = a
    before = len(b)
    a.append(1)
    return len(b) == before


@false
def a_class_holds_the_list_too(unknown):
    items = [0]

    class Holder:
        pass

    Holder.items = items
    for _ in range(unknown.integer("n")):
        items = [0]
    items.append(1)
    return len(Holder.items) == 1


@false
def a_nan_is_found_by_identity(unknown):
    return math.nan not in [math.nan] * unknown.integer("n")


@false
def a_mapping_has_the_name_of_a_built_in_symbol(unknown):
    n = len(unknown.integers("items"))
    return unknown.mapping("power", int)(2, n) == 2**n


@false
def identity_after_a_loop(unknown):
    first = best = [0]
    for item in unknown.integers("items"):
        best = [item]
    return best is not first


@false
def a_row_changes_after_it_is_stored(unknown):
    rows, row = [[item] for item in unknown.integers("items")], [0]
    rows.append(row)
    row[0] = 1
    return rows[-1] == [0]


@false
def rows_of_a_product_are_one_list(unknown):
    rows = [[0]] * unknown.integer("n", 2)
    rows[0][0] = 1
    return rows[1][0] == 0


@false
def a_variable_is_unset_if_no_round_runs(unknown):
    for item in unknown.integers("items"):
        last = item
    return last == last


@false
def an_unset_variable_is_caught(unknown):
    for item in unknown.integers("items"):
        last = item
    try:
        return last != last
    except NameError:
        return True


@false
def the_else_of_a_loop_is_skipped_by_break(unknown):
    for item in unknown.integers("items"):
        if item == 3:
            break
    else:
        return True
    return False


@false
def an_exception_leaves_with_the_changes(unknown):
    box = Box()
    try:
        for item in unknown.integers("items"):
            box.value = 1
            1 // item
            box.value = 0
    except ZeroDivisionError:
        return box.value == 0
    return True


@false
def a_loop_appends_to_what_it_goes_through(unknown):
    items = unknown.integers("items")
    for item in items:
        items.append(item)
    return True


@false
def a_loop_goes_through_something_endless(unknown):
    def wait(n):
        for step in itertools.count():  # noqa: SIM110
            if step == n:
                return True
        return False

    unknown.invariant(wait, lambda: True)
    return wait(unknown.integer("n"))


@false
def a_measure_falls_without_end(unknown):
    def to_zero(n):
        while n != 0:
            n -= 1
        return True

    unknown.invariant(to_zero, lambda: True, decreases=lambda n: n)
    return to_zero(unknown.integer("n"))


@false
def a_measure_is_a_fraction(unknown):
    def halve(x):
        while x > 0:
            x /= 2
        return True

    unknown.invariant(halve, lambda: True, decreases=lambda x: x)
    return halve(unknown.real("x"))


@false
def continue_skips_the_step(unknown):
    def scan(items):
        i = 0
        while i < len(items):
            if items[i] == 5:
                continue
            i += 1
        return True

    unknown.invariant(scan, lambda: True, decreases=lambda items, i: len(items) - i)
    return scan(unknown.integers("items"))


@false
def an_invariant_is_false(unknown):
    unknown.invariant(count_down, lambda: False, decreases=lambda n: n)
    return count_down(unknown.integer("n")) == 1


@false
def an_invariant_raises_after_a_round(unknown):
    unknown.invariant(count_down, lambda n: 1 // n < 2, decreases=lambda n: n)
    return count_down(unknown.integer("n", 1)) == 1


@false
def a_counter_steps_over_its_bound(unknown):
    def by_twos(n):
        i = 0
        while i < n:
            i += 2
        return i

    unknown.invariant(by_twos, lambda: True, decreases=lambda n, i: n - i)
    return by_twos(n := unknown.integer("n", 0)) == n


@false
def a_variable_changes_its_type(unknown):
    total = 0
    for item in unknown.reals("items"):
        total += item
    return type(total) is int


@false
def an_empty_sum_is_an_int(unknown):
    return type(sum(unknown.reals("items"))) is Fraction


@false
def a_quantifier_raises_for_the_last_item(unknown):
    items = unknown.integers("items")
    return all(items[i + 1] == items[i + 1] for i in range(len(items)))


@false
def a_quantifier_changes_an_object(unknown):
    seen = []
    all(seen.append(item) is None for item in unknown.integers("items"))
    return not seen


@false
def a_generator_is_used_twice(unknown):
    items = unknown.integers("items")
    positive = (item > 0 for item in items)
    return all(positive) == all(positive)


@false
def an_enumeration_is_used_twice(unknown):
    pairs = enumerate(unknown.integers("items"))
    return sum(1 for _ in pairs) == sum(1 for _ in pairs)


@false
def a_generator_reads_the_list_late(unknown):
    items = unknown.integers("items", low=0)
    natural = (item >= 0 for item in items)
    items.append(-1)
    return all(natural)


@false
def zip_is_strict(unknown):
    return all(True for _ in zip(unknown.integers("a"), unknown.integers("b"), strict=True))


@false
def a_loop_runs_in_a_quantifier(unknown):
    unknown.invariant(count_down, lambda: True, decreases=lambda n: n)
    results = [count_down(item) for item in unknown.integers("items")]
    return all(result == results[0] for result in results)


@false
def slices_wrap_round(unknown):
    items, cut = unknown.integers("items"), unknown.integer("cut")
    return len(items[cut:]) <= max(len(items) - cut, 0) - (cut < -len(items) - 1) * (1 - cut)


@false
def a_list_is_no_tuple(unknown):
    return (items := unknown.integers("items")) == tuple(items)


@false
def a_sum_of_a_prefix_is_smaller(unknown):
    items = unknown.integers("items")
    return sum(items[:-1]) <= sum(items)


@false
def neighbours_that_differ_all_differ(unknown):
    items = unknown.integers("items")
    unknown.assume(all(a != b for a, b in itertools.pairwise(items)))
    return all(items[0] != item for item in items[1:])


@false
def every_other_item_in_order_puts_all_in_order(unknown):
    items = unknown.integers("items")
    unknown.assume(all(items[i] <= items[i + 2] for i in range(len(items) - 2)))
    return all(items[0] <= item for item in items)


@false
def bisection_splits_any_list(unknown):
    items = unknown.integers("items")
    return all(x < 0 for x in items[: bisect.bisect_left(items, 0)])


@false
def sorting_changes_nothing(unknown):
    return sorted(items := unknown.integers("items")) == items


@false
def a_power_of_a_negative_exponent_is_an_int(unknown):
    return type(2 ** unknown.integer("k")) is int


@false
def the_gcd_is_positive(unknown):
    return math.gcd(unknown.integer("a"), unknown.integer("b")) > 0


@false
def a_remainder_keeps_every_divisor(unknown):
    a, b, d = unknown.integer("a"), unknown.integer("b", 1), len(unknown.integers("items")) + 1
    return a % b % d == a % d


@false
def a_recursion_does_not_end(unknown):
    def forever(n):
        return forever(n)

    unknown.contract(forever, ensures=lambda: False, decreases=lambda n: n)
    return forever(unknown.integer("n", 0)) == 1


@false
def two_functions_call_each_other_for_ever(unknown):
    def ping(n):
        return pong(n + 1) if n > 0 else 0

    def pong(n):
        return ping(n - 1) if n > 0 else 0

    for function in ping, pong:
        unknown.contract(function, ensures=lambda result: result == 0, decreases=lambda n: n)
    return ping(unknown.integer("n")) == 0


@false
def a_lemma_assumes_itself(unknown):
    def is_small(n):
        return n < 5

    unknown.contract(
        is_small, ensures=lambda n, result: result == is_small(n) and result, decreases=lambda n: n
    )
    return is_small(unknown.integer("n", 0))


@false
def requires_is_broken_in_a_quantifier(unknown):
    def same(n):
        return n

    unknown.contract(same, requires=lambda n: n > 0, ensures=lambda result: result > 0)
    return all(same(item) > 0 for item in unknown.integers("items"))


@false
def a_contract_is_proved_in_one_branch(unknown):
    k = unknown.integer("k")

    def get():
        return k

    unknown.contract(get, ensures=lambda result: result > 0)
    return (get() if k > 0 else 1) > 0 and get() > 0


@false
def a_contract_reads_what_changes_later(unknown):
    items = unknown.integers("items")

    def size():
        return len(items)

    unknown.contract(size)
    before = size()
    items.append(0)
    return size() == before


@false
def a_contract_reads_a_global_that_changes(unknown):
    def get():
        return calls["count"]

    unknown.contract(get)
    before = get()
    calls["count"] += 1
    return get() == before


@false
def a_contract_reads_the_index_of_a_quantifier(unknown):
    def apply(function):
        return function()

    unknown.contract(apply)
    results = [apply(lambda: item) for item in unknown.integers("items")]  # noqa: B023
    return all(result == results[0] for result in results)


@false
def a_contract_reads_the_index_through_a_partial(unknown):
    def apply(function):
        return function()

    unknown.contract(apply)
    results = [apply(functools.partial(abs, item)) for item in unknown.integers("items")]
    return all(result == results[0] for result in results)


@false
def a_contract_hides_a_change(unknown):
    def clear(items):
        items.clear()

    unknown.contract(clear)
    before = len(items := unknown.integers("items"))
    clear(items)
    return len(items) == before


@false
def a_contract_returns_its_argument(unknown):
    def same(items):
        return items

    unknown.contract(same)
    before = len(items := unknown.integers("items"))
    same(items).append(0)
    return len(items) == before


@false
def a_contract_tells_whether_its_arguments_are_one_list(unknown):
    def are_one(this, that):
        return this is that

    unknown.contract(are_one)
    return not are_one(items := unknown.integers("items"), items)


@false
def a_contract_tells_a_bool_from_an_int(unknown):
    def is_int(value):
        return type(value) is int

    unknown.contract(is_int)
    return is_int(1) == is_int(unknown.integer("n") > 0)


@false
def equal_prefixes_have_equal_rests(unknown):
    def same(items):
        return items[:]

    unknown.contract(same)
    a, b = unknown.integers("a"), unknown.integers("b")
    unknown.assume(len(a) == len(b) == 2 and a[0] == b[0])
    return same(a[:1]) != same(b[:1]) or a == b


@false
def a_mapping_ignores_the_last_item(unknown):
    f, items = unknown.mapping("f", int), unknown.integers("items")
    return f(items) == f(items[:-1])


@false
def all_uses_up_an_iterator(unknown):
    unknown.integers("items")
    numbers = iter([0, 1, 2])
    all(x > y for x in numbers for y in [0])
    return list(numbers) == []


@false
def a_deep_copy_shares_its_objects(unknown):
    rows = [{"a": 0}] * unknown.integer("n", 1)
    copy.deepcopy(rows)[0]["a"] = 1
    return rows[0]["a"] == 1


@false
def looking_for_another_type_raises_another_error(unknown):
    try:
        unknown.integers("items").index("a")
    except Exception as error:
        return type(error) is not ValueError


@false
def a_generator_leaves_alone_the_list_that_it_is_stored_in(unknown):
    def more():
        items.append(0)
        yield 1

    before = len(items := unknown.integers("items"))
    items[:0] = more()
    return len(items) == before + 1


@false
def a_contract_copies_the_argument_that_it_stores(unknown):
    def repeated(items, n):
        return [items] * n

    unknown.contract(repeated, requires=lambda n: n > 0)
    rows = repeated(items := unknown.integers("items"), 1)
    items.append(0)
    return len(rows[0]) < len(items)


@false
def an_outer_call_holds_the_list_as_an_operand(unknown):
    def grown(n, items=None):
        if items is None:
            box = [[0]]
            return (box[0], grown(n, box.pop()))[0]
        for _ in range(n):
            items.append(1)
            items = [0]
        return None

    return len(grown(unknown.integer("n", 0))) == 1


@false
def a_generators_caller_holds_the_list_as_an_operand(unknown):
    def grown(n):
        items = [0]
        yield items
        for _ in range(n):
            items.append(1)
            items = [0]

    lists = grown(unknown.integer("n", 0))
    return len((next(lists), next(lists, None))[0]) == 1


def add_statements_about_a_stored_row(side):
    """Whichever side of a branch is followed first, the other must know that the row is stored too."""

    @false
    def a_comprehension_copies_a_row(unknown):
        row, n = [0], unknown.integer("n", 1)
        tables = [[row] * n for _ in range(n)]
        if unknown.boolean("b") == side:
            return True
        row[0] = 1
        return tables[0][0][0] == 0

    @false
    def a_contract_copies_a_row(unknown):
        def repeated(n):
            return [row] * n

        row = [0]
        unknown.contract(repeated, requires=lambda n: n > 0)
        rows = repeated(unknown.integer("n", 1))
        if unknown.boolean("b") == side:
            return True
        row[0] = 1
        return rows[0][0] == 0

    @false
    def a_loop_copies_a_row(unknown):
        def fill(items):
            rows, row = [], [0]
            for _ in items:
                row[0] += 1
                if side:
                    rows.append(row if row[0] > 5 else [0])
                else:
                    rows.append([0] if row[0] <= 5 else row)
            return rows

        def are_small(rows):
            return all(len(row) == 1 and row[0] <= place + 1 for place, row in enumerate(rows))

        unknown.invariant(fill, lambda rows, row, rounds: len(rows) == row[0] == rounds and are_small(rows))
        return are_small(fill(unknown.integers("items")))


add_statements_about_a_stored_row(True)
add_statements_about_a_stored_row(False)


@pytest.mark.parametrize("check", FALSE, ids=lambda check: check.__name__)
def test_a_false_statement_is_not_proved(check, monkeypatch):
    monkeypatch.setattr(explorer, "_with_small_sizes", lambda runner, found, *_: found)
    found = explorer.explore(check)
    assert found.refusal or found.counterexample is not None
    assert not any(it in str(found.refusal) for it in ("TypeError", "AttributeError"))  # the prover's own
    assert (calls, Box.shared) == ({"count": 0}, 0)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_loop_is_proved_only_if_brute_force_agrees(seed, root, monkeypatch):
    monkeypatch.syspath_prepend(root / "tools")
    from random_loops import compare

    verdict, source = compare(seed)
    assert verdict != "wrong", source
