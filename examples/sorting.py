"""Claims with four kinds of evidence, a role, and code that they must refute."""

from itertools import permutations

from hypothesis import strategies as st

from lemmacheck import Claim, count, expect, mistake, part, plain, premise, role


def insertion_sort(items, less):
    for end in range(1, len(items)):
        while end and less(items[end], items[end - 1]):
            items[end - 1], items[end] = items[end], items[end - 1]
            end -= 1
    return items


@role(builtin=insertion_sort)
def sort(implementation, items, less):
    """`(items, less) -> the items in order`, with at most n² comparisons."""
    return [plain.integer(item) for item in implementation(items, less)]


sorts = Claim("sort.sorts", "The result is the input in order", roles=[sort])


@sorts.exhaustive([{"items": [*order]} for order in permutations(range(4))], scope="all orders of 4 items")
@sorts.search({"items": st.lists(st.integers(0, 9), min_size=1)}, scope="lists of digits")
def result_is_in_order(items):
    premise(len(items) > 1)
    asked = []
    result = sort(items, lambda a, b: asked.append((a, b)) or a < b)
    expect("order", got=result, expected=sorted(items))
    count("comparisons", len(asked), at_most=len(items) ** 2)


@mistake(sort, caught_by="sort.sorts")
def through_a_set(items, less):
    """Loses repeated items."""
    return sorted(set(items))


@part
def sort_three_bits(a, b, c):
    a, b = a & b, a | b
    b, c = b & c, b | c
    return a & b, a | b, c


network = Claim("sort.network", "Three comparators put three bits in order", roles=[sort_three_bits])


@network.proof(scope="all 3 bits")
def no_one_precedes_a_zero(unknown):
    low, middle, high = sort_three_bits(*unknown.bits("x", 3))
    return low <= middle <= high


@mistake(sort_three_bits, caught_by="sort.network")
def one_pass(a, b, c):
    """Stops after one pass."""
    a, b = a & b, a | b
    return a, b & c, b | c
