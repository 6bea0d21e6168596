"""The eleven problems of the shrinking challenge (github.com/jlink/shrinking-challenge), beside Hypothesis.

    uv run python tools/shrinking_challenge.py [--seeds N] [--long] [NAME...]

For each it prints the commonest result, and on how many seeds ours is no larger than Hypothesis's median.
With --long, the search meets long inputs first, so that the first failure has hundreds of items.
"""

import argparse
import statistics
from collections import Counter
from contextlib import nullcontext
from random import Random
from unittest import mock

import hypothesis
from hypothesis import assume
from hypothesis import strategies as st

from lemmacheck import Claim
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.cases.encoding import decode, stored_text
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.search.inputs.generation import Style

PROBLEMS = {}


def problem(strategy):
    return lambda holds: PROBLEMS.setdefault(holds.__name__, (strategy, holds))[1]


def sum16(numbers):
    return (sum(numbers) + 2**15) % 2**16 - 2**15


SMALL_SUMS = st.lists(st.integers(-(2**15), 2**15 - 1)).filter(lambda numbers: sum16(numbers) < 256)


@problem(st.tuples(*[SMALL_SUMS] * 5))
def bound5(x):
    return sum16(map(sum, x)) < 5 * 256


@problem(st.lists(st.lists(st.integers())))
def large_union_list(x):
    return len({item for items in x for item in items}) < 5


@problem(st.lists(st.integers()))
def reverse(x):
    return x == x[::-1]


TERMS = st.deferred(
    lambda: st.integers() | st.tuples(st.just("+"), TERMS, TERMS) | st.tuples(st.just("/"), TERMS, TERMS)
)


@problem(TERMS)
def calculator(x):
    def divides_by_a_literal_zero(term):
        if isinstance(term, int):
            return False
        return (term[0] == "/" and term[2] == 0) or any(map(divides_by_a_literal_zero, term[1:]))

    def value(term):
        if isinstance(term, int):
            return term
        return value(term[1]) + value(term[2]) if term[0] == "+" else value(term[1]) // value(term[2])

    assume(not divides_by_a_literal_zero(x))
    try:
        value(x)
    except ZeroDivisionError:
        return False
    return True


@problem(
    st.integers(1, 100).flatmap(lambda size: st.lists(st.integers(0, 1000), min_size=size, max_size=size))
)
def length_list(x):
    return max(x) < 900


@problem(st.tuples(st.integers(min_value=1), st.integers(min_value=1)))
def difference(x):
    return x[0] < 10 or not 1 <= abs(x[0] - x[1]) <= 4


@st.composite
def heaps(draw, least=0, size=None):
    size = draw(st.integers(0, 20)) if size is None else size
    if not size or draw(st.integers(0, 7)) == 0:
        return None
    head = draw(st.integers(min_value=least))
    return head, draw(heaps(head, size // 2)), draw(heaps(head, size // 2))


@problem(heaps())
def binary_heap(x):
    def merged(this, that):
        if not this or not that:
            return this or that
        low, high = (this, that) if this[0] <= that[0] else (that, this)
        return low[0], merged(low[2], high), low[1]

    def in_preorder(heap):
        return [heap[0], *in_preorder(heap[2]), *in_preorder(heap[1])] if heap else []

    wrongly_sorted = [x[0], *in_preorder(merged(x[1], x[2]))] if x else []
    return wrongly_sorted == sorted(in_preorder(x))


@problem(st.lists(st.integers(0, 10)))
def coupling(x):
    assume(all(item < len(x) for item in x))
    return not any(there != here and x[there] == here for here, there in enumerate(x))


@problem(st.tuples(st.lists(st.integers()), st.integers(0, 10)))
def deletion(x):
    items, place = x
    assume(place < len(items))
    rest = list(items)
    rest.remove(items[place])
    return items[place] not in rest


@problem(st.lists(st.integers()))
def distinct(x):
    return len(set(x)) < 3


@problem(st.lists(st.lists(st.just(0))))
def nested_lists(x):
    return sum(map(len, x)) <= 10


def size_of(value):
    """Its parts, and then the sum of its numbers' sizes."""
    if isinstance(value, list | tuple):
        sizes = [size_of(item) for item in value]
        return 1 + sum(it[0] for it in sizes), sum(it[1] for it in sizes)
    return 1, abs(value) if isinstance(value, int) else 0


def ours(name, seed, is_long=False):
    strategy, holds = PROBLEMS[name]
    claim = Claim("challenge", "it holds")
    claim.search({"x": strategy})(holds)
    long_first = mock.patch.object(
        Style, "at_random", lambda random, length=0: Style(random.choice([0, 300, 300]))
    )
    with long_first if is_long else nullcontext():
        found = check_claim(claim, RunConfig(seed, "ci", {}, {}, 1e-8), Watcher())["counterexample"]
    return decode(stored_text(found))["x"]


def hypothesis_result(name, seed):
    strategy, holds = PROBLEMS[name]
    options = hypothesis.settings(max_examples=10**5, database=None, phases=["generate", "shrink"])
    return hypothesis.find(strategy, lambda x: not holds(x), settings=options, random=Random(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=PROBLEMS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--long", action="store_true")
    options = parser.parse_args()
    for name in options.names:
        our = [ours(name, seed, options.long) for seed in range(options.seeds)]
        their = [hypothesis_result(name, seed) for seed in range(options.seeds)]
        median = statistics.median_high(map(size_of, their))
        print(name)
        for shrinker, results in ("lemmacheck", our), ("Hypothesis", their):
            as_small = sum(size_of(it) <= median for it in results)
            commonest = Counter(map(repr, results)).most_common(1)[0][0]
            print(f"  {shrinker} {as_small} of {len(results)}: {commonest}")


if __name__ == "__main__":
    main()
