"""A binary search, proved as it is written for short lists and then for all, and its off-by-one."""

from itertools import pairwise

from lemmacheck import Claim, role


def binary_search(items, target):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def off_by_one(items, target):
    return binary_search(items[:-1], target)  # as if it began with high = len(items) - 1


@role(builtin=binary_search)
def search(implementation, items, target):
    """`(items, target) -> the first place whose item is at least the target`."""
    return implementation(items, target)


finds = Claim("search.finds", "The result splits the list at the target", roles=[search])


@finds.proof([{"n": n} for n in range(7)], scope="all sorted lists of up to 6 ints")
def splits_the_list(unknown, n):
    items, target = unknown.integers("items", n), unknown.integer("target")
    unknown.assume(*(a <= b for a, b in pairwise(items)))
    place = search(items, target)
    return all(x < target for x in items[:place]) and all(x >= target for x in items[place:])


always_finds = Claim("search.any-length", "The same, for a list of any length", roles=[search])


@always_finds.proof()
def splits_any_list(unknown):
    items, target = unknown.integers("items"), unknown.integer("target")
    unknown.assume(all(items[i] <= items[j] for j in range(len(items)) for i in range(j)))
    unknown.invariant(
        search,
        lambda items, target, low, high: (
            0 <= low <= high <= len(items)
            and all(x < target for x in items[:low])
            and all(x >= target for x in items[high:])
        ),
        decreases=lambda low, high: high - low,
    )
    place = search(items, target)
    return all(x < target for x in items[:place]) and all(x >= target for x in items[place:])
