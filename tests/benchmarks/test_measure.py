"""Code under `measure()` against the same code alone, which should be at most ten times as fast."""

import difflib
import heapq
import random
import textwrap

import numpy as np
import pytest

from lemmacheck import measure

NUMBERS = random.Random(0).sample(range(10**6), 3000)
TEXT = " ".join(f"w{number % 997}" for number in NUMBERS)


def insertion_sort():
    items = NUMBERS[:400]
    for place in range(len(items)):
        while place and items[place - 1] > items[place]:
            items[place - 1], items[place] = items[place], items[place - 1]
            place -= 1
    return items


def checksum():
    total = 0
    for number in NUMBERS * 10:
        total = (total * 31 + number) % 1_000_003
    return total


def fibonacci(n=20):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def shortest_paths():
    distances, queue = {}, [(0, 0)]
    while queue:
        distance, node = heapq.heappop(queue)
        if node not in distances:
            distances[node] = distance
            for step in (1, 7, 31):
                heapq.heappush(queue, (distance + NUMBERS[node] % 9, (node + step) % len(NUMBERS)))
    return distances


def word_counts():
    counts = {}
    for word in (TEXT * 5).split():
        counts[word.upper()] = counts.get(word.upper(), 0) + 1
    return sorted(counts.items())


def queue_in_a_list():
    queue = list(NUMBERS)
    return [queue.pop(0) for _ in NUMBERS]


def small_arrays():
    row = np.arange(100)
    for _ in range(1000):
        row = np.minimum(row + 1, row[::-1])
    return row.tolist()


def wrap():
    return textwrap.wrap(TEXT)


def similarity():
    return difflib.SequenceMatcher(None, TEXT[:600], TEXT[300:900], autojunk=False).ratio()


def counting_steps(work):
    with measure() as used:
        result = work()
    assert used.steps
    return result


def tracing_memory(work):
    with measure() as used:
        result = work()
    assert used.steps and used.memory
    return result


WAYS = {"lemmacheck": counting_steps, "with memory": tracing_memory, "alone": lambda work: work()}
WORK = [
    *(insertion_sort, checksum, fibonacci, shortest_paths, word_counts),
    *(queue_in_a_list, small_arrays, wrap, similarity),
]


@pytest.mark.parametrize("by", WAYS)
@pytest.mark.parametrize("work", WORK)
def test_code_under_measure(timed, work, by):
    target = 0.1 if by == "alone" else None
    assert timed(f"measure(): {work.__name__}", lambda: WAYS[by](work), by=by, target=target) == work()
