"""What is proved for all sizes, what the line then says, and what is said where a proof fails."""

import bisect
import functools
import itertools
import math
from fractions import Fraction
from typing import NamedTuple

import pytest
from in_process import checked, replayed

from lemmacheck import Claim, role

TRUE = []


def true(check):
    TRUE.append(check)
    return check


def result_of(check):
    claim = Claim("sizes.any", "It holds")
    claim.proof()(check)
    return checked(claim), claim


def total(items):
    so_far = 0
    for item in items:
        so_far += item
    return so_far


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@true
def a_sum_of_fractions(unknown):
    items = unknown.reals("items")
    unknown.invariant(total, lambda items, so_far, rounds: so_far == sum(items[:rounds]))
    return total(items) == sum(items)


@true
def slices_put_together_again(unknown):
    items, cut = unknown.integers("items"), unknown.integer("cut")
    return items[:cut] + items[cut:] == items == items[::-1][::-1] == list(reversed(items))[::-1]


@true
def changes_to_a_list(unknown):
    items, place, item = unknown.integers("items"), unknown.integer("place", 0), unknown.integer("item")
    unknown.assume(place < len(items))
    before = items.copy()
    items.insert(place, item)
    items.append(items.pop(place))
    del items[-1]
    return items == before and (*items, item)[-1] == item and [*items, item].count(item) >= 1


@true
def a_store_moves_the_sum(unknown):
    items = unknown.integers("items")
    unknown.assume(len(items) > 3)
    before = sum(items)
    items[2] += 5
    return sum(items) == before + 5


@true
def sums_follow_their_terms(unknown):
    a, b = unknown.integers("a"), unknown.integers("b")
    unknown.assume(len(a) == len(b))
    pairs = list(zip(a, b, strict=True))
    is_linear = sum(x + 2 * y for x, y in pairs) == sum(a) + 2 * sum(b)
    return is_linear and sum(abs(x + y) for x, y in pairs) <= sum(abs(x) + abs(y) for x, y in pairs)


@true
def a_sum_of_squares_is_not_negative(unknown):
    return sum((x * x for x in unknown.reals("items")), Fraction(0)) >= 0


@true
def bits_are_counted(unknown):
    bits = unknown.bits("bits")
    return (
        0 <= sum(bits) <= len(bits) and (sum(bits) > 0) == any(bits) and all(bit ^ bit == 0 for bit in bits)
    )


@true
def sorted_items_lie_between_the_extremes(unknown):
    items = unknown.integers("items")
    unknown.assume(len(items) > 0)
    ordered = sorted(items)
    return (
        ordered[0] == min(items)
        and ordered[-1] == max(items)
        and items[items.index(max(items))] == max(items)
    )


@true
def lists_are_in_a_total_order(unknown):
    a, b = unknown.integers("a"), unknown.integers("b")
    return a <= a + b and not (a < b and b < a)


@true
def text_of_any_length(unknown):
    a, b = unknown.text("a"), unknown.text("b")
    both = a + "," + b
    return both.startswith(a) and both.endswith(b) and "," in both and both.count(",") > a.count(",")


@true
def digits_are_digits(unknown):
    digits = unknown.text("digits", low=48, high=57)
    return digits.isdigit() == bool(digits) and "".join(reversed(digits)) == digits[::-1]


@true
def bytes_of_any_length(unknown):
    data = unknown.bytes("data")
    return bytes(255 - byte for byte in bytes(255 - byte for byte in data)) == data


@true
def text_is_built_in_a_loop(unknown):
    def without_spaces(text):
        kept = ""
        for character in text:
            if character != " ":
                kept += character
        return kept

    unknown.invariant(without_spaces, lambda kept, rounds: " " not in kept and len(kept) <= rounds)
    text = unknown.text("text")
    return " " not in (kept := without_spaces(text)) and len(kept) <= len(text)


@true
def characters_are_joined(unknown):
    def masked(text):
        parts = []
        for character in text:
            parts.append("*" if character.isdigit() else character)
        return "".join(parts)

    unknown.invariant(
        masked, lambda parts, rounds: len(parts) == rounds and all(len(it) == 1 for it in parts)
    )
    return len(masked(text := unknown.text("text"))) == len(text)


@true
def a_filter_is_its_comprehension(unknown):
    def evens(items):
        kept = []
        for item in items:
            if item % 2:
                continue
            kept.append(item)
        return kept

    unknown.invariant(evens, lambda items, kept, rounds: kept == [x for x in items[:rounds] if x % 2 == 0])
    return evens(items := unknown.integers("items")) == [x for x in items if x % 2 == 0]


@true
def a_search_breaks_or_takes_the_else(unknown):
    def place_of(items, target):
        for place, item in enumerate(items):  # noqa: B007
            if item == target:
                break
        else:
            return None
        return place

    items, target = unknown.integers("items"), unknown.integer("target")
    unknown.invariant(place_of, lambda items, target, rounds: target not in items[:rounds])
    return place_of(items, target) == (items.index(target) if target in items else None)


@true
def a_partition_keeps_the_sum(unknown):
    def partition(items, pivot):
        cut = 0
        for place in range(len(items)):
            if items[place] < pivot:
                items[place], items[cut] = items[cut], items[place]
                cut += 1
        return cut

    def is_cut(items, cut, end):
        return all(x < pivot for x in items[:cut]) and all(x >= pivot for x in items[cut:end])

    items, pivot = unknown.integers("items"), unknown.integer("pivot")
    before = sum(items)
    unknown.invariant(
        partition, lambda items, cut, rounds: is_cut(items, cut, rounds) and sum(items) == before
    )
    return is_cut(items, partition(items, pivot), len(items)) and sum(items) == before


@true
def neighbours_in_order_are_all_in_order(unknown):
    items = unknown.integers("items")
    unknown.assume(all(a < b for a, b in itertools.pairwise(items)))
    return all(items[0] < item for item in items[1:])


@true
def bisection_splits_a_sorted_list(unknown):
    items, target = sorted(unknown.integers("items")), unknown.integer("target")
    left, right = bisect.bisect_left(items, target), bisect.bisect_right(items, target)
    return all(x < target for x in items[:left]) and all(x == target for x in items[left:right])


@true
def a_counter_needs_no_invariant(unknown):
    def count_positive(items):
        count = 0
        for item in items:
            if item > 0:
                count += 1
        return count

    return 0 <= count_positive(items := unknown.integers("items")) <= len(items)


@true
def a_while_loop_stops_at_its_bound(unknown):
    def up_to(n):
        i = 0
        while i < n:
            i += 1
        return i

    unknown.invariant(up_to, lambda: True, decreases=lambda n, i: n - i)
    return up_to(n := unknown.integer("n")) == max(n, 0)


@true
def a_stack_is_emptied_into_another(unknown):
    def moved(stack):
        other = []
        while stack:
            other.append(stack.pop())
        return other

    items = unknown.integers("items")
    unknown.invariant(
        moved, lambda stack, other: stack + other[::-1] == items, decreases=lambda stack: len(stack)
    )
    return moved(items[:]) == items[::-1]


@true
def something_endless_has_a_measure(unknown):
    def first_multiple(n):
        for i in itertools.count(n):
            if i % 7 == 0:
                return i
        return None

    unknown.invariant(first_multiple, lambda: True, decreases=lambda n, rounds: -(n + rounds) % 7)
    return first_multiple(unknown.integer("n")) % 7 == 0


class Range(NamedTuple):
    low: int
    high: int


class Counter:
    def __init__(self):
        self.calls = 0

    def ask(self):
        self.calls += 1

    def halve(self, p):
        span = Range(0, 2**p)
        while span.high - span.low > 1:
            self.ask()
            span = Range(span.low, (span.low + span.high) // 2)


@true
def a_method_counts_its_calls(unknown):
    counter, p = Counter(), unknown.integer("p", 0)
    unknown.invariant(
        counter.halve,
        lambda self, p, span: self.calls <= p and span.high - span.low == 2 ** (p - self.calls),
        decreases=lambda span: span.high - span.low,
    )
    counter.halve(p)
    return counter.calls == p


@true
def groups_are_collected(unknown):
    def groups(items):
        done, group = [], []
        for item in items:
            group.append(item)
            if item == 0:
                done.append(group)
                group = []
        return done

    unknown.invariant(groups, lambda done: all(len(it) > 0 and it[-1] == 0 for it in done))
    return all(0 in group for group in groups(unknown.integers("items")))


@true
def a_loop_agrees_with_a_recursion(unknown):
    def quickly(n):
        a, b = 0, 1
        for _ in range(n):
            a, b = b, a + b
        return a

    unknown.contract(fibonacci, requires=lambda n: n >= 0, decreases=lambda n: n)
    unknown.invariant(quickly, lambda a, b, rounds: (a, b) == (fibonacci(rounds), fibonacci(rounds + 1)))
    return quickly(n := unknown.integer("n", 0)) == fibonacci(n)


@true
def a_lemma_is_an_induction(unknown):
    def grows(n):
        if n > 1:
            grows(n - 1)
            grows(n - 2)

    unknown.contract(fibonacci, requires=lambda n: n >= 0, decreases=lambda n: n)
    unknown.contract(
        grows, requires=lambda n: n >= 0, ensures=lambda n: fibonacci(n) < 2**n, decreases=lambda n: n
    )
    grows(n := unknown.integer("n", 0))
    return fibonacci(n) < 2**n


@true
def two_functions_call_each_other(unknown):
    def is_even(n):
        return n == 0 or is_odd(n - 1)

    def is_odd(n):
        return n != 0 and is_even(n - 1)

    unknown.contract(is_even, lambda n: n >= 0, lambda n, result: result == (n % 2 == 0), lambda n: n)
    unknown.contract(is_odd, lambda n: n >= 0, lambda n, result: result == (n % 2 == 1), lambda n: n)
    return is_even(2 * unknown.integer("n", 0))


@true
def subtraction_finds_the_gcd(unknown):
    def gcd(a, b):
        while a != b:
            a, b = (a - b, b) if a > b else (a, b - a)
        return a

    x, y = unknown.integer("x", 1), unknown.integer("y", 1)
    unknown.invariant(
        gcd, lambda a, b: min(a, b) > 0 and math.gcd(a, b) == math.gcd(x, y), lambda a, b: a + b
    )
    return x % gcd(x, y) == 0


@functools.cache
def cached_triangle(n):
    return n and n + cached_triangle(n - 1)


@true
def a_cached_function_has_a_contract(unknown):
    unknown.contract(
        cached_triangle, lambda n: n >= 0, lambda n, result: 2 * result == n * (n + 1), lambda n: n
    )
    return cached_triangle(n := unknown.integer("n", 0)) >= n


@true
def merging_keeps_the_order(unknown):
    def merge(a, b):
        if not a or not b:
            return a + b
        return [a[0], *merge(a[1:], b)] if a[0] <= b[0] else [b[0], *merge(a, b[1:])]

    def is_sorted(items):
        return all(x <= y for x, y in itertools.pairwise(items))

    a, b = unknown.integers("a"), unknown.integers("b")
    unknown.assume(is_sorted(a), is_sorted(b))
    unknown.contract(
        merge,
        requires=lambda a, b: is_sorted(a) and is_sorted(b),
        ensures=lambda a, b, result: (
            is_sorted(result) and result[:1] in (a[:1], b[:1]) and len(result) == len(a + b)
        ),
        decreases=lambda a, b: len(a) + len(b),
    )
    return is_sorted(merge(a, b))


@true
def equal_lists_are_one_argument(unknown):
    f, items, cut = unknown.mapping("f", int), unknown.bits("items"), unknown.integer("cut")
    return f(items[:cut] + items[cut:]) == f(items)


@true
def a_count_can_be_unknown(unknown):
    n = unknown.integer("n", 0)
    return sum(x ^ y for x, y in zip(unknown.bits("a", n), unknown.bits("b", n), strict=True)) <= n


@true
def the_premise_asks_for_a_long_list(unknown):
    items = unknown.integers("items", low=1)
    unknown.assume(len(items) >= 40)
    return sum(items) >= 40


@true
def a_part_of_a_sum_is_at_most_the_whole(unknown):
    items, place = unknown.integers("items", low=0), unknown.integer("place", 0)
    unknown.assume(place < len(items))
    return sum(items[:place]) <= sum(items) and items[place] <= sum(items)


@true
def items_are_text_of_two_lengths(unknown):
    signs = ["+" if item > 0 else "--" for item in unknown.integers("items")]
    return all(1 <= len(sign) <= 2 for sign in signs)


@true
def a_comprehension_of_a_fixed_size_has_two_fors(unknown):
    n = len(unknown.integers("items"))
    return max(a * n + b for a in (1, 2) for b in (3, 4)) == 2 * n + 4


@true
def tuples_of_two_lengths_join_one_of_any(unknown):
    items = tuple(unknown.integers("items"))
    rows = [(None, 1) if item > 0 else items if item < 0 else () for item in items]
    return all(len(row) in (0, 2, len(items)) and (not row or row[-1] is not None) for row in rows)


@pytest.mark.parametrize("check", TRUE, ids=lambda check: check.__name__)
def test_it_is_proved_for_all_sizes(check):
    result, claim = result_of(check)
    assert (result["verdict"], result.get("reason", "")) == ("holds", "")
    assert result["evidence"][0]["all_sizes"] is True
    assert claim.checks[0].kind.label(result["evidence"]) == "proof (all sizes)"


def has_a_count(unknown):
    return len(unknown.integers("items") + unknown.integers("more", 3)) >= 3


def has_a_cap(unknown):
    unknown.assume(len(items := unknown.integers("items")) <= 10**9)
    return items == items[:]


def has_a_cap_in_a_quantifier(unknown):
    items = unknown.integers("items")
    unknown.assume(all(place < 5 for place in range(len(items))))
    return items == items[:]


def has_a_small_int(unknown):
    unknown.contract(fibonacci, lambda n: n >= 0, lambda result: result >= 0, lambda n: n)
    return fibonacci(unknown.integer("n", 0, 9)) >= 0


def has_only_the_authors_word(unknown):
    unknown.all_sizes("the induction")
    return unknown.integer("n") % 2 < 2


@pytest.mark.parametrize(
    "check", [has_a_count, has_a_cap, has_a_cap_in_a_quantifier, has_a_small_int, has_only_the_authors_word]
)
def test_a_limit_on_a_size_is_not_all_sizes(check):
    result, claim = result_of(check)
    label = "proof (one step)" if check is has_only_the_authors_word else "proof"
    assert (result["verdict"], claim.checks[0].kind.label(result["evidence"])) == ("holds", label)
    assert "all_sizes" not in result["evidence"][0]


def test_wrong_code_is_refuted_by_a_small_input_that_replays():
    def skips_the_third(items):
        so_far = 0
        for place, item in enumerate(items):
            so_far += item * (place != 2)
        return so_far

    @role(builtin=total)
    def add_up(implementation, items):
        return implementation(items)

    claim = Claim("sizes.sum", "It adds", roles=[add_up])

    @claim.proof()
    def adds(unknown):
        unknown.invariant(add_up, lambda items, so_far, rounds: so_far == sum(items[:rounds]))
        return add_up(items := unknown.integers("items")) == sum(items)

    assert checked(claim, add_up=total)["verdict"] == "holds"
    assert checked(claim, add_up=skips_the_third)["counterexample"]["model"] == {"items": [0, 0, 1]}


def test_a_counterexample_of_text_replays():
    result, claim = result_of(lambda unknown: "ab" not in unknown.text("text"))
    assert result["counterexample"]["model"] == {"text": "ab"}
    assert replayed(claim, result)["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("holds", "said"),
    [
        (lambda so_far: so_far == 1, "its invariant is false before the first round"),
        (lambda so_far: so_far == 0, "a round breaks its invariant"),
        (lambda so_far: so_far >= 0, "given only its invariant, the conclusion is false"),
        (lambda item: item >= 0, "raises UnboundLocalError"),
        (lambda sofar: sofar >= 0, "total has no variable sofar"),
    ],
)
def test_a_failed_invariant_of_right_code_is_inconclusive_and_says_where(holds, said):
    def check(unknown):
        unknown.invariant(total, holds)
        return total(items := unknown.integers("items", low=0)) == sum(items)

    result, _ = result_of(check)
    assert result["verdict"] == "inconclusive"
    assert said in result["reason"]
    if "invariant" in said:
        assert f"the loop at test_all_sizes.py, line {total.__code__.co_firstlineno + 2}" in result["reason"]
        assert "items=[" in result["reason"]
        assert "so_far=" in result["reason"]


def test_a_premise_that_no_list_meets_is_no_proof():
    def check(unknown):
        items = unknown.integers("items")
        unknown.assume(len(items) > 0, all(item * item == 2 for item in items))
        return True

    assert result_of(check)[0]["verdict"] == "inconclusive"
