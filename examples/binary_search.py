"""A binary search, proved as it is written, and its off-by-one."""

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
