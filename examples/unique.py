from math import log2

from hypothesis import strategies as st

from lemmacheck import Claim


def unique(items):
    kept = []
    for item in items:
        if item not in kept:
            kept.append(item)
    return kept


quick = Claim("unique.time", "Removing duplicates takes O(n log n) steps")


@quick.growth(
    {"items": st.lists(st.integers())}, size=lambda items: len(items), steps=lambda n: n * log2(n + 2)
)
def is_not_quadratic(items):
    unique(items)
