"""Each expression here gives the same in the prover, on unknowns, as it gives in Python."""

import array
import copy
import dataclasses
import enum
import functools
import itertools
import math
import operator
import types
from collections import OrderedDict, defaultdict, deque
from fractions import Fraction

import numpy as np
import pytest
from same_as_python import assert_proved, assert_same_as_python


def after(value, change):
    """What the change gives, and what the value is then."""
    return change(value), value


@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: int


class Level(enum.IntEnum):
    LOW, HIGH = 0, 1


class Countdown:
    def __init__(self, left):
        self.left = left

    def __iter__(self):
        return self

    def __next__(self):
        if self.left <= 0:
            raise StopIteration
        self.left -= 1
        return self.left

    def __len__(self):
        return self.left

    def __neg__(self):
        return -self.left

    def __round__(self, digits=0):
        return self.left + digits

    def __repr__(self):
        return f"<{self.left}>"


EXPRESSIONS = [
    # Sequences.
    lambda a, b: [1, 2, 3][a:b],
    lambda a, b: [None, "x", 3][a + b],
    lambda a, b: after([0, 0], lambda it: it.__setitem__(a, b)),
    lambda a, b: after([0, 1], lambda it: it.__setitem__(slice(a, b), [a])),
    lambda a, b: ((a, b) < (b, 1, 0), [a] >= [b], deque([a]) != deque([b]), (a, [b]) == (b, [a], 1)),
    lambda a, b: ([a, b, 1].count(a), [b] in [[a], [0]], Point(a, 0) in (Point(b, 0), None)),
    lambda a, b: after(array.array("i", [1]), lambda it: it.append(a) if a > b else None),
    lambda a, b: after(deque([1]), lambda it: it.extendleft({a: 0, b: 0})),
    # Dicts.
    lambda a, b: after({a: 1}, lambda it: it.pop(b)),
    lambda a, b: after({a: 1}, lambda it: it.setdefault(b, None)),
    lambda a, b: after({a: None, 0: "x"}, lambda it: it.get(b, 3)),
    lambda a, b: after({a: None, 0: "x"}, lambda it: it.update([(b, [])], key=1)),
    lambda a, b: after(defaultdict(None, {a: 1}), lambda it: it[b]),
    lambda a, b: operator.ior({a: 1}, {b: 2}),
    lambda a, b: (defaultdict(int, {a: 1}).copy()[b], OrderedDict({a: 1}) | {b: 2}),
    lambda a, b: OrderedDict.fromkeys([a, b]) == OrderedDict.fromkeys([b, a]).copy(),
    lambda a, b: ({a: 1} != {b: 1}, b in {a: 1}.keys(), types.MappingProxyType({a: 1}).get(b)),  # noqa: SIM118
    lambda a, b: {Point(a, 0): 1, Level.LOW: 2, None: 3}.get(Point(b, 0), {Level.HIGH: 4}.get(a)),
    lambda a, b: dict(types.MappingProxyType({a: 1, b: 2})),
    # Sets.
    lambda a, b: sorted({a, 1}.union([b], {0: 0})),
    lambda a, b: sorted(frozenset([a, 1]).intersection([b, 1, b])),
    lambda a, b: sorted({a, 1}.intersection(iter([b, 1, 0]))),
    lambda a, b: sorted(after({a, 1}, lambda it: it.symmetric_difference_update([b, b]))[1]),
    lambda a, b: sorted(operator.iand({a, 1, 2}, {b, 2})),
    lambda a, b: (
        {a}.issubset([b, 0]),
        {a, 0}.issuperset([b]),
        {a}.isdisjoint({b: 0}),
        {a} < {b, 1},
        {a} != {b},
    ),
    lambda a, b: len(after({a, 1}, lambda it: it.remove(b))[1]),
    lambda a, b: after({a, b}, set.pop)[0] in (a, b),
    lambda a, b: {a} in {frozenset([b])},
    lambda a, b: ({a: 0}.keys() <= {b, 1}, sorted({a: 0}.keys() ^ {b: 0}.keys())),
    # Iteration.
    lambda a, b: (list(Countdown(a + 1)), next(Countdown(b), None), [x for x in Countdown(b) if x != a]),
    lambda a, b: (0 in Countdown(a), len(Countdown(b))),
    lambda a, b: list(iter(Countdown(3).__next__, a)),
    lambda a, b: [list(it) for it in itertools.tee(itertools.starmap(max, [(a, b), (b, 0)]))],
    lambda a, b: list(itertools.islice(itertools.zip_longest(Countdown(a), {b}), 2)),
    lambda a, b: (all(x > 0 for x in Countdown(a)), sum(x * y for x in (a, b) for y in range(x) if y != b)),
    lambda a, b: (any(iter([a, b])), all([Countdown(a + 1), b]), math.prod({a: 0, b: 0})),
    lambda a, b: (max([a, b], key=abs), min([], default=a), max([None, "x"], key=lambda it: a if it else b)),
    lambda a, b: (sorted([a, b, 1], reverse=True), sum([[a], [b]], [])),  # noqa: RUF017
    # Objects and functions.
    lambda a, b: (-Countdown(a), round(Countdown(a), b), f"{Countdown(b)}", str(Countdown(a))),
    lambda a, b: (isinstance(a, str | (bool | int)), isinstance(a > b, (str, (bool,))), a.__class__),
    lambda a, b: (operator.attrgetter("x", "y.real")(Point(a, b)), list[int]((a,)), copy.copy(a)),
    lambda a, b: functools.partial(Point, y=b)(a) == Point(b, a),
    lambda a, b: functools.lru_cache(typed=True)(lambda x, y=0: x + y)(a, y=b),
    lambda a, b: (Level.HIGH + a, b == Level.LOW, Fraction(a, b), a in range(0, 3, 2), divmod(a, 2)),
    # numpy.
    lambda a, b: (np.array([a, b], object) + 1).tolist(),
]


@pytest.mark.parametrize("function", EXPRESSIONS, ids=lambda it: f"line {it.__code__.co_firstlineno}")
def test_a_model_gives_what_python_gives(function):
    assert_same_as_python(function)


@pytest.mark.parametrize(
    "function",
    [
        lambda bits: np.packbits(bits),
        lambda bits: np.array(bits, dtype=np.int64),
        lambda bits: np.sum(np.asarray(bits)),
        lambda bits: np.packbits(bits * 3, bitorder="little"),
        lambda bits: np.flatnonzero(bits),
        lambda bits: bits @ np.array([200, 100, 3, 255], np.uint8),
        lambda bits: np.array([5, -3, 2, 7]) @ bits,
        lambda bits: np.dot(bits > 0, np.array([True, False, True, False])),
    ],
)
def test_a_model_of_numpy_gives_its_values_and_its_type(function):
    results = [function(np.array(bits, np.uint8)) for bits in itertools.product((0, 1), repeat=4)]
    expected = [(type(it), it.dtype, it.tolist()) for it in results]

    def agrees(unknown):
        unknown.limit(paths=100)
        bits = unknown.bit_array("bits", 4)
        result = function(bits)
        place = sum(bit << (3 - at) for at, bit in enumerate(bits.tolist()))
        return (type(result), result.dtype, result.tolist()) == expected[place]

    assert_proved(agrees)
