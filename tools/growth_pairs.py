"""Pairs of right and too-slow code for tools/growth_table.py, written before the engine was tuned.

Each class is a pair: the arguments of `claim.growth`, then `right` and `wrong`, which give the same answers.
"""

import bisect
import heapq
import random
from collections import Counter, OrderedDict, deque
from functools import cache, reduce
from itertools import accumulate, chain
from math import isqrt, log2

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

INTS = {"items": st.lists(st.integers())}
TEXT = {"text": st.text()}
NUMBER = {"n": st.integers(min_value=0)}
GRAPH = {"edges": st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 10_000)))}
VECTOR = {"x": arrays(np.float64, st.integers(1, 5000), elements=st.floats(-1, 1))}


def linear(n):
    return n


def n_log_n(n):
    return n * log2(n + 2)


def over(cases, size, **bounds):
    return {"cases": cases, "size": size, **bounds}


def of_ints(**bounds):
    return over(INTS, lambda items: len(items), **bounds)


def of_text(cases=TEXT, **bounds):
    return over(cases, lambda text: len(text), **bounds)


def of_number(**bounds):
    return over(NUMBER, lambda n: n, **bounds)


def of_graph(**bounds):
    return over(GRAPH, lambda edges: len(edges), **bounds)


def neighbours_of(edges):
    neighbours = {}
    for a, b in edges:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, [])
    return neighbours


# Costs that hide in a built-in operation


class Unique:
    promise = of_ints(steps=n_log_n)

    def right(items):
        return list(dict.fromkeys(items))

    def wrong(items):
        kept = []
        for item in items:
            if item not in kept:
                kept.append(item)
        return kept


class Queue:
    promise = of_ints(steps=linear)

    def right(items):
        queue, total = deque(items), 0
        while queue:
            total ^= queue.popleft()
        return total

    def wrong(items):
        queue, total = list(items), 0
        while queue:
            total ^= queue.pop(0)
        return total


class Reverse:
    promise = of_ints(steps=linear)

    def right(items):
        return [items[i] for i in range(len(items) - 1, -1, -1)]

    def wrong(items):
        reverse = []
        for item in items:
            reverse.insert(0, item)
        return reverse


class Mode:
    promise = of_ints(steps=n_log_n)

    def right(items):
        counts = Counter(items)
        return max(items, key=counts.get, default=None)

    def wrong(items):
        return max(items, key=items.count, default=None)


class Flatten:
    promise = over(
        {"rows": st.lists(st.lists(st.integers(), min_size=1, max_size=3))},
        lambda rows: len(rows),
        steps=linear,
    )

    def right(rows):
        return list(chain.from_iterable(rows))

    def wrong(rows):
        return sum(rows, [])  # noqa: RUF017


class PrefixSums:
    promise = of_ints(steps=linear)

    def right(items):
        return list(accumulate(items))

    def wrong(items):
        return [sum(items[: i + 1]) for i in range(len(items))]


class Ranks:
    promise = of_ints(steps=n_log_n)

    def right(items):
        ordered = sorted(items)
        return [bisect.bisect_left(ordered, item) for item in items]

    def wrong(items):
        ordered = sorted(items)
        return [ordered.index(item) for item in items]


class RunningMinimum:
    promise = of_ints(steps=n_log_n)

    def right(items):
        heap, least = [], []
        for item in items:
            heapq.heappush(heap, item)
            least.append(heap[0])
        return least

    def wrong(items):
        seen, least = [], []
        for item in items:
            seen.append(item)
            seen.sort()
            least.append(seen[0])
        return least


class MergeDicts:
    promise = of_ints(steps=linear)

    def right(items):
        places = {}
        for place, item in enumerate(items):
            places |= {item: place}
        return places

    def wrong(items):
        return reduce(lambda places, pair: {**places, pair[1]: pair[0]}, enumerate(items), {})


class LeastRecentlyUsed:
    promise = of_ints(steps=linear)

    def right(items):
        order = OrderedDict()
        for item in items:
            order[item] = None
            order.move_to_end(item)
            if len(order) > len(items) // 2:
                order.popitem(last=False)
        return list(order)

    def wrong(items):
        used = {}
        for time, item in enumerate(items):
            used[item] = time
            if len(used) > len(items) // 2:
                del used[min(used, key=used.get)]
        return sorted(used, key=used.get)


class BinarySearch:
    promise = over(
        [{"items": list(range(2**k)), "wanted": 2**k - 1} for k in range(2, 15)],
        lambda items, wanted: len(items),
        steps=lambda n: log2(n + 2),
    )

    def right(items, wanted):
        low, high = 0, len(items)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if wanted < items[middle] else (middle, high)
        return items[low] == wanted

    def wrong(items, wanted):
        while len(items) > 1:
            middle = len(items) // 2
            items = items[:middle] if wanted < items[middle] else items[middle:]
        return items[0] == wanted


# Strings


class Prepend:
    promise = of_text(steps=linear)

    def right(text):
        return "".join(letter.upper() for letter in reversed(text))

    def wrong(text):
        result = ""
        for letter in text:
            result = letter.upper() + result
        return result


class StripZeros:
    promise = of_text({"text": st.text("0123456789")}, steps=linear)

    def right(text):
        start = 0
        while text.startswith("0", start):
            start += 1
        return text[start:]

    def wrong(text):
        while text.startswith("0"):
            text = text[1:]
        return text


class Brackets:
    promise = of_text({"text": st.text("()")}, steps=linear)

    def right(text):
        depth = 0
        for letter in text:
            depth += 1 if letter == "(" else -1
            if depth < 0:
                return False
        return depth == 0

    def wrong(text):
        while "()" in text:
            text = text.replace("()", "")
        return not text


class Borders:
    promise = of_text({"text": st.text("abc")}, steps=linear)

    def right(text):
        borders = [0] * len(text)
        for i in range(1, len(text)):
            k = borders[i - 1]
            while k and text[i] != text[k]:
                k = borders[k - 1]
            borders[i] = k + (text[i] == text[k])
        return borders[-1] if text else 0

    def wrong(text):
        for shift in range(1, len(text)):
            k = 0
            while shift + k < len(text) and text[k] == text[shift + k]:
                k += 1
            if shift + k == len(text):
                return k
        return 0


# Large integers


class Checksum:
    promise = over({"data": st.binary()}, lambda data: len(data), steps=linear)

    def right(data):
        total = 0
        for octet in data:
            total = (total * 2**40 + octet) % 1_000_003
        return total

    def wrong(data):
        total = 0
        for octet in data:
            total = total * 2**40 + octet
        return total % 1_000_003


class IsPrime:
    promise = of_number(steps=lambda n: isqrt(n) + 1)

    def right(n):
        return n > 1 and all(n % d for d in range(2, isqrt(n) + 1))

    def wrong(n):
        return n > 1 and all(n % d for d in range(2, n))


# numpy


class AppendToArray:
    promise = of_ints(steps=linear)

    def right(items):
        signs = np.empty(len(items))
        for i, item in enumerate(items):
            signs[i] = item > 0
        return signs

    def wrong(items):
        signs = np.empty(0)
        for item in items:
            signs = np.append(signs, item > 0)
        return signs


class RunningMean:
    promise = over(VECTOR, lambda x: len(x), steps=linear)

    def right(x):
        sums = x.cumsum()
        return [sums[: i + 1][-1] / len(x[: i + 1]) for i in range(len(x))]

    def wrong(x):
        return [x[: i + 1].mean() for i in range(len(x))]


class Spread:
    promise = over(VECTOR, lambda x: len(x), memory=linear)

    def right(x):
        return max(np.abs(x - it).max() for it in x[:50]), x.max() - x.min()

    def wrong(x):
        return np.abs(x[:50, None] - x).max(), np.abs(x[:, None] - x[None, :]).max()


# Worst cases that random inputs miss


class Quicksort:
    promise = of_ints(steps=n_log_n)

    def right(items):
        return Quicksort.sort(items, random.choice)

    def wrong(items):
        return Quicksort.sort(items, lambda part: part[0])

    def sort(items, choose):
        done, stack = [], [(False, items)]
        while stack:
            is_sorted, part = stack.pop()
            if is_sorted or not part:
                done += part
                continue
            pivot = choose(part)
            stack.append((False, [it for it in part if it > pivot]))
            stack.append((True, [it for it in part if it == pivot]))
            stack.append((False, [it for it in part if it < pivot]))
        return done


class UnionFind:
    promise = of_graph(steps=n_log_n)

    def right(edges):
        parent, weight = {}, Counter()
        for edge in edges:
            small, large = sorted((UnionFind.root(parent, end) for end in edge), key=weight.__getitem__)
            if small != large:
                parent[small] = large
                weight[large] += weight[small] + 1
        return len(parent)

    def wrong(edges):
        parent = {}
        for a, b in edges:
            a, b = UnionFind.root(parent, a), UnionFind.root(parent, b)
            if a != b:
                parent[a] = b
        return len(parent)

    def root(parent, node):
        while node in parent:
            node = parent[node]
        return node


class Reachable:
    promise = of_graph(steps=linear)

    def right(edges):
        neighbours = neighbours_of(edges)
        stack = list(neighbours)[:1]
        seen = set(stack)
        while stack:
            fresh = set(neighbours[stack.pop()]) - seen
            seen |= fresh
            stack += fresh
        return seen

    def wrong(edges):
        seen = {a for a, _ in edges[:1]}
        while fresh := {b for a, b in edges if a in seen and b not in seen}:
            seen |= fresh
        return seen


# Recursion that explodes


class Stairs:
    promise = of_number(steps=linear)

    def right(n):
        a, b = 1, 1
        for _ in range(n):
            a, b = b, (a + b) % 1000
        return a

    def wrong(n):
        return 1 if n < 2 else (Stairs.wrong(n - 1) + Stairs.wrong(n - 2)) % 1000


class EditDistance:
    promise = over(
        {"a": st.text("abcd", max_size=120), "b": st.text("abcd", max_size=120)},
        lambda a, b: len(a) + len(b),
        steps=lambda n: n**2,
    )

    def right(a, b):
        return EditDistance.distance(a, b, cache)

    def wrong(a, b):
        return EditDistance.distance(a, b, lambda function: function)

    def distance(a, b, decorate):
        @decorate
        def between(i, j):
            if not i or not j:
                return i + j
            if a[i - 1] == b[j - 1]:
                return between(i - 1, j - 1)
            return 1 + min(between(i - 1, j), between(i, j - 1), between(i - 1, j - 1))

        return between(len(a), len(b))


# Right code whose cost is not a clean power


class Resizing:
    promise = of_ints(steps=linear)

    def right(items):
        return Resizing.stored(items, lambda capacity: 4 * capacity)

    def wrong(items):
        return Resizing.stored(items, lambda capacity: capacity + 8)

    def stored(items, larger):
        store = [None] * 4
        for count, item in enumerate(items):
            if count == len(store):
                old, store = store, [None] * larger(count)
                for i in range(count):
                    store[i] = old[i]
            store[count] = item
        return store[: len(items)]


class SwitchOfAlgorithm:
    promise = of_ints(steps=n_log_n)

    def right(items):
        return SwitchOfAlgorithm.by_pairs(items) if len(items) <= 200 else len(set(items)) < len(items)

    def wrong(items):
        return len(set(items)) < len(items) if len(items) <= 200 else SwitchOfAlgorithm.by_pairs(items)

    def by_pairs(items):
        return sum(items[i] == items[j] for i in range(len(items)) for j in range(i)) > 0


class LargeConstant:
    promise = of_ints(steps=linear)

    def right(items):
        table = [bin(octet).count("1") for octet in range(5000)]
        if len(items) < 100:
            return sum(item % 256 == 0 for item in items)
        return sum(not any(table[item % 256] >> bit for bit in range(40)) for item in items)

    def wrong(items):
        table = [bin(octet).count("1") for octet in range(5000)]
        zeros = ()
        for item in items:
            zeros += (table[item % 256] == 0,)
        return sum(zeros)


class RootOfN:
    promise = of_ints(steps=n_log_n)

    def right(items):
        block, sums = isqrt(len(items)), [0, *accumulate(items)]
        return [sums[i + block] - sums[i] for i in range(len(items) - block)]

    def wrong(items):
        block = isqrt(len(items))
        return [sum(items[j] for j in range(i, i + block)) for i in range(len(items) - block)]


# Memory


class Stream:
    promise = of_number(memory=lambda n: 1)

    def right(n):
        return sum(i * i % 7 for i in range(n))

    def wrong(n):
        return sum([i * i % 7 for i in range(n)])


PAIRS = {name: it for name, it in globals().items() if isinstance(it, type) and hasattr(it, "promise")}
