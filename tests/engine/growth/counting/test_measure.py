"""`measure()` counts what built-in operations touch, and changes nothing else about the code."""

import bisect
import copy
import decimal
import heapq
import re
import sys
import threading
from array import array
from collections import Counter, deque
from dataclasses import dataclass
from functools import cache, partial, reduce
from operator import add

import numpy as np
import pytest
from hypothesis import strategies as st
from in_process import checked

from lemmacheck import count, measure
from lemmacheck.engine.growth.counting.blocks import count_blocks_of

N = 10_000


def steps(function, *arguments):
    with measure() as used:
        function(*arguments)
    return used.steps


def usage(function):
    with measure() as used:
        function()
    return used


@pytest.fixture(autouse=True, scope="module")
def _as_in_a_check():
    count_blocks_of([steps])


def drop_first(items):
    del items[0]


def unpack(items):
    _, *rest = items
    return rest


def extend_attribute(text):
    holder = type("Holder", (), {"text": text})
    holder.text += "a"


def extend_variable(text):
    text += "a"


def extend_list(items):
    items += [1]


def fill(elements):
    elements[:] = 0


class Bag:
    def __init__(self, items):
        self._items = items

    def __contains__(self, item):
        return item in self._items

    @property
    def total(self):
        return sum(self._items)


@dataclass(frozen=True)
class Box:
    content: object


class Same:
    def __eq__(self, other):
        return True


LIST, TEXT, BIG, ARRAY = list(range(N)), "a" * N, 1 << 64 * N, np.arange(N)
TUPLE, PATTERN = tuple(LIST), re.compile("b")
SAME = [Same() for _ in LIST]
# Each touches about N items.
LINEAR = [
    (lambda it: -1 in it, LIST),
    (lambda it: N - 1 in it, tuple(LIST)),
    (lambda it: -1 not in it.values(), dict(enumerate(LIST))),
    (lambda it: it.index(N - 1), LIST),
    (lambda it: list.count(it, 3), LIST),
    (lambda it: it.pop(0), LIST),
    (lambda it: it.insert(0, 1), LIST),
    (lambda it: it.remove(5), deque(LIST)),
    (lambda it: it[1:], LIST),
    (lambda it: it + [1], LIST),  # noqa: RUF005
    (lambda it: [*it, 1], LIST),
    (lambda it: {**it}, dict.fromkeys(LIST)),
    (lambda it: it | {-1}, set(LIST)),
    (lambda it: it == LIST, LIST),
    (lambda it: {"key": it} == {"key": LIST}, LIST),
    (lambda it: Box(it) == Box(LIST), LIST),
    (lambda it: (0, [it]) < (0, [LIST]), LIST),
    (lambda it: it in [0, LIST], LIST),
    (lambda it: [0, LIST].index(it), LIST),
    (lambda it: [0, LIST].count(it), LIST),
    (lambda it: [0, LIST].remove(it), LIST),
    (lambda it: sorted([it, LIST]), LIST),
    (lambda it: [it, LIST].sort(reverse=True), LIST),
    (lambda it: max(it, LIST), LIST),
    (lambda it: min([(0, it), (0, LIST)]), LIST),
    (lambda it: heapq.heappush([LIST], it), LIST),
    (lambda it: heapq.heappop([[], it, LIST, LIST]), LIST),
    (lambda it: it == SAME, [Same() for _ in LIST]),
    (lambda it: set().add(it), TUPLE),
    (lambda it: {}.get(Box(it)), TUPLE),
    (lambda it: Counter()[0, it], TUPLE),
    (lambda it: it in {0}, TUPLE),
    (lambda it: {key for key in [it]}, TUPLE),  # noqa: C416
    (lambda it: frozenset([it]), TUPLE),
    (lambda it: [0] * it, N),
    (lambda it: sum(it), LIST),
    (lambda it: max(map(abs, it)), LIST),
    (lambda it: all(it[1:]), LIST),
    (lambda it: list(range(it)), N),
    (lambda it: Counter(it), LIST),
    (lambda it: copy.copy(it), LIST),
    (lambda it: heapq.heapify(it), LIST),
    (lambda it: bisect.insort(it, -1), LIST),
    (lambda it: reduce(add, [it, [1]]), LIST),
    (lambda it: partial(it.count, 1)(), LIST),
    (drop_first, LIST),
    (unpack, LIST),
    (lambda it: -1 in it, array("i", LIST)),
    (lambda it: "b" in it, TEXT),
    (lambda it: it.upper(), TEXT),
    (lambda it: f"{it}!", TEXT),
    (lambda it: "".join(it), TEXT),
    (lambda it: PATTERN.search(it), TEXT),
    (extend_attribute, TEXT),
    (lambda it: it + 1, BIG),
    (lambda it: it % 7, BIG),
    (lambda it: 1 << it, 64 * N),
    (lambda it: it + 1, ARRAY),
    (lambda it: it.sum(), ARRAY),
    (lambda it: np.append(it, 1), ARRAY),
    (lambda it: it[it], ARRAY),
    (lambda it: it[:100, None] < it[:100], ARRAY),
    (fill, ARRAY),
    (lambda it: -1 in it, Bag(LIST)),
    (lambda it: it.total, Bag(LIST)),
]
CONSTANT = [
    (lambda it: 0 in it, LIST),
    (lambda it: ([it] == [it], (0, it) == (1, LIST), Box(it) == Box([]), it == TUPLE), LIST),
    (lambda it: (sorted([(1, it), (0, LIST)]), max([[0, it], [1, LIST]]), [it, LIST].remove(it)), LIST),
    (lambda it: (heapq.heappush([(0, LIST)], (1, it)), sorted([it, LIST], key=len)), LIST),
    (lambda it: (set().add(it), {it: 0}[it]), TEXT),
    (lambda it: -1 in it, set(LIST)),
    (lambda it: it.get(3), dict.fromkeys(LIST)),
    (lambda it: (it.pop(), it.append(1), it[5], len(it)), LIST),
    (lambda it: (it.popleft(), it.appendleft(1)), deque(LIST)),
    (lambda it: any(it), LIST),
    (lambda it: tuple(it), tuple(LIST)),
    (lambda it: heapq.heappush(it, 1), LIST),
    (lambda it: bisect.bisect(it, 5), LIST),
    (lambda it: it.startswith("a", 5), TEXT),
    (lambda it: it.find("a", 5), TEXT),
    (extend_variable, TEXT),
    (extend_list, LIST),
    (lambda it: (it[1:], it[3], it.reshape(2, -1).T, np.asarray(it)), ARRAY),
]


def line_of(case):
    return f"line {case.__code__.co_firstlineno}" if callable(case) else ""


@pytest.mark.parametrize(("operation", "operand"), LINEAR, ids=line_of)
def test_an_operation_costs_a_step_for_each_item(operation, operand):
    assert 0.9 * N <= steps(operation, copy.copy(operand)) <= 3.1 * N


@pytest.mark.parametrize(("operation", "operand"), CONSTANT, ids=line_of)
def test_an_operation_that_touches_few_items_is_cheap(operation, operand):
    assert 1 <= steps(operation, copy.copy(operand)) <= 20


def test_sorting_and_products_cost_more_than_their_items():
    assert 10 * N < steps(lambda: sorted(LIST)) < 20 * N
    assert 0.9e6 < steps(lambda square: square @ square, np.ones((100, 100))) < 1.1e6
    assert steps(lambda rows: sum(rows, []), [[1]] * 1000) > 400_000  # noqa: RUF017


def many_forms(log):
    def noted(value):
        log.append(value)
        return value

    table = {"a": [1]}
    noted(table)[noted("a")] += noted([2])
    alias = table["a"]
    alias *= 2
    first, *rest = (noted(it) for it in range(3) if it < noted(2))
    match rest:
        case [-1 | 1 as only]:
            log.append(f"{only:>{noted(3)}}")

    class Local(Bag):
        def __contains__(self, item):
            return not super().__contains__(item)

    try:
        noted([]).pop(0)
    except IndexError as error:
        log.append(str(error))
    grid = np.zeros((2, 2))
    grid[0, :] += 1
    return table, first, 1 in Local([1]), grid.tolist(), noted(1) < noted(0) < noted(2), sorted(locals())[-1]


def test_counted_code_does_the_same_in_the_same_order_and_is_put_back():
    plain, counted, code = [], [], many_forms.__code__
    expected = many_forms(plain)
    with measure() as used:
        got = many_forms(counted)
    assert (got, counted) == (expected, plain)
    assert used.steps > 20
    assert many_forms.__code__ is code


def test_a_subclass_keeps_its_own_test_of_membership():
    class Caseless(str):
        def __contains__(self, part):
            return part.lower() in self.lower()

    answers = []
    steps(lambda: answers.append("A" in Caseless("a")))
    assert answers == [True]


def test_a_count_repeats_and_takes_no_more_stack():
    def depth(n):
        return n and 1 + depth(n - 1)

    deep = sys.getrecursionlimit() - 200
    assert steps(depth, deep) == steps(depth, deep) == deep + 3
    with pytest.raises(RecursionError):
        steps(depth, 10**6)
    assert steps(depth, 1000 - 300) == 703


def test_threads_share_the_count():
    def spin():
        for _ in range(20_000):
            pass

    def in_threads():
        threads = [threading.Thread(target=spin) for _ in range(3)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    assert 60_000 <= steps(in_threads) < 61_000


def test_memory_is_the_peak_and_blocks_nest():
    def allocate(size):
        return len(bytes(size))

    with measure() as outer:
        allocate(3_000_000)
        with measure() as inner:
            allocate(1_000_000)
    assert 1_000_000 <= inner.memory < 1_020_000
    assert 3_000_000 <= outer.memory < 3_020_000
    assert outer.steps > inner.steps >= 1_000_000


def test_compiled_code_with_no_rule_is_named():
    import select

    used = usage(
        lambda: (select.select([], [], [], 0), decimal.Decimal(2).sqrt(), cache(abs)(-1), ValueError())
    )
    assert {name.rpartition(".")[2] for name in used.reached.uncounted} == {"select", "sqrt"}


def test_a_numba_kernel_gives_its_own_result_and_the_steps_of_its_body():
    import numba

    @numba.njit
    def wrapping_sum(total, items):
        for item in items:
            total[0] += item

    total = np.zeros(1, np.uint8)
    assert 300 <= steps(lambda: wrapping_sum(total, np.ones(300, np.uint8))) < 700
    assert total[0] == 300 % 256


def test_a_numba_kernel_with_no_source_is_named():
    import numba

    kernel = numba.njit(eval("lambda: 0"))
    assert usage(lambda: kernel()).reached.uncounted == {f"{__name__}.<lambda>"}


def test_a_search_can_count_the_steps_of_a_block_s_own_lines(claim):
    @claim.search({"items": st.lists(st.integers())})
    def stays_linear(items):
        with measure() as used:
            for item in items:
                items.count(item)
        count("steps", used.steps, at_most=20 * len(items) + 20)

    count_blocks_of([stays_linear])
    found = checked(claim)["counterexample"]
    assert (found["fault"], len(found["input"]["items"])) == ("count", 20)
