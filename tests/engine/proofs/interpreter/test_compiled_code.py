"""What compiled code does to an object is what Python does, and is undone for the other branch."""

import bisect
import contextlib
import dataclasses
import functools
import itertools
import math
import operator
import types
from collections import defaultdict, namedtuple
from fractions import Fraction

import numpy as np
import pytest
from same_as_python import assert_proved, assert_same_as_python, outcome

from lemmacheck.engine.proofs.exploration.explorer import explore


def by_line(function):
    return f"line {function.__code__.co_firstlineno}"


class Lazy:
    source = 0

    @functools.cached_property
    def value(self):
        return self.source

    def read_after_a_change(self):
        self.source = 1
        return self.value


class Lazier(Lazy):
    def inherited(self):
        return super().value


@dataclasses.dataclass(slots=True)
class Slotted:
    value: int = 0


def records():
    return np.rec.array([(1, 2)], names="x,y")


def masked():
    return np.ma.array([1, 2], mask=[0, 0])


def total(array):
    return int(array.sum())


def with_a_factory():
    source = [1]
    return source, defaultdict(source.pop)


def with_a_made_class():
    source = [1]
    return source, dataclasses.make_dataclass(
        "Made", [("x", int, dataclasses.field(default_factory=source.pop))]
    )


# Each makes an object, changes it, and looks at it.
CHANGES = [
    (lambda: np.zeros(1, [("x", int)]), lambda it: operator.setitem(it[0], "x", 4), np.ndarray.tolist),
    (records, lambda it: setattr(it, "x", 5), np.ndarray.tolist),
    (records, lambda it: setattr(it[0], "x", 5), np.ndarray.tolist),
    (masked, lambda it: operator.setitem(it, 0, np.ma.masked), total),
    (masked, lambda it: setattr(it, "mask", [1, 0]), total),
    (lambda: np.ma.array([1, 2]), lambda it: operator.setitem(it, 0, np.ma.masked), total),
    (lambda: defaultdict(int), lambda it: operator.mod("%(key)s", it), len),
    (with_a_factory, lambda it: operator.mod("%(key)s", it[1]), lambda it: len(it[0])),
    (with_a_made_class, lambda it: it[1](), lambda it: len(it[0])),
    (lambda: defaultdict(int), lambda it: it.__init__(str), lambda it: it[0]),
    (lambda: StopIteration(1), lambda it: it.__init__(2), lambda it: it.value),
    (ValueError, lambda it: it.__setstate__({"x": 1}), vars),
    (types.SimpleNamespace, lambda it: it.__init__(x=1), vars),
    (lambda: [1, 3], lambda it: bisect.insort(a=it, x=2), list),
    (Lazy, lambda it: object.__getattribute__(it, "value"), Lazy.read_after_a_change),
    (Lazier, lambda it: it.inherited(), Lazy.read_after_a_change),
    (Slotted, lambda it: Slotted.value.__delete__(it), lambda it: hasattr(it, "value")),
    (lambda: type("Empty", (), {}), lambda it: dataclasses.dataclass(it), dataclasses.is_dataclass),
]


@pytest.mark.parametrize(("make", "change", "look"), CHANGES)
def test_a_change_stays_in_its_branch(make, change, look):
    def changes_in_one_branch(a, b):
        value = make()
        if a > b:
            change(value)
        return look(value)

    assert_same_as_python(changes_in_one_branch)


class SizeError(Exception):
    def __init__(self, size):
        if size > 0:
            super().__init__("too large")
        else:
            super().__init__("too small")


class Stops:
    def __eq__(self, other):
        raise StopIteration


def adds_until_it_fails(a, b):
    members = set()
    with contextlib.suppress(TypeError):
        members.update([a, b, []])
    return len(members)


def unpacks_after_the_keywords(a, b):
    items = [a]
    return (lambda *given, key: given)(*items, key=items.append(b))


def caches_the_inner_call(a, b):
    calls = []

    @functools.lru_cache(8)
    def depth(key):
        calls.append(key)
        return 1 + depth(key) if len(calls) == 1 else 0

    return depth(a), depth(b)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: SizeError(a).args,
        lambda a, b: {}.pop([a], b),
        lambda a, b: {a, 2}.isdisjoint([b, []]),
        lambda a, b: a > b or a in iter([Stops()]),
        lambda a, b: a > b or [Stops()].count(a),
        lambda a, b: type((a,) < (np.int64(1),)) is bool,
        lambda a, b: math.prod([np.array([1, 2]), [a, b]]).dtype.kind,
        lambda a, b: list(itertools.accumulate([np.array([1, 2]), [a, b]]))[1].dtype.kind,
        lambda a, b: list(itertools.accumulate([a, b], func=max, initial=0)),
        lambda a, b: namedtuple("Pair", "a b")(a, b).__module__,
        adds_until_it_fails,
        unpacks_after_the_keywords,
        caches_the_inner_call,
    ],
    ids=by_line,
)
def test_a_corner_is_as_in_python(function):
    assert_same_as_python(function)


def described(value):
    is_numpys = isinstance(value, np.ndarray | np.generic)
    return (type(value), value.dtype.str, value.tolist()) if is_numpys else (type(value), None, value)


@pytest.mark.parametrize(
    "function",
    [
        lambda bits, n: bits + [n, n],  # noqa: RUF005 (numpy adds them)
        lambda bits, n: [[n], [1]] - bits,
        lambda bits, n: bits.astype(">u2").tobytes(),
        lambda bits, n: (bits == 1) ** 2,
        lambda bits, n: bits[2**63 - n],
        lambda bits, n: bits[0] == "a",
        lambda bits, n: bits[0] == [n],
        lambda bits, n: operator.eq({1: 2}, bits),
        lambda bits, n: operator.gt(Fraction(1, 3), bits[0]),
        lambda bits, n: operator.le(bytearray(b"a"), bits),
        lambda bits, n: (bits[0] == 1) < 2**63 - n,
        lambda bits, n: bits[0] % [2 + n],
        lambda bits, n: divmod(bits, [1 + n, 1])[0],
        lambda bits, n: len({bits[0], range(3)}),
        lambda bits, n: len({(bits[0] == 1, n), (2**64, 1)}),
        lambda bits, n: n.to_bytes(bits[0] + 1),
    ],
    ids=by_line,
)
def test_numpy_converts_an_operand_as_it_does_in_python(function):
    inputs = itertools.product((0, 1), repeat=3)
    expected = [described(outcome(function, np.array(bits, np.uint8), n)) for *bits, n in inputs]

    def agrees(unknown):
        unknown.limit(paths=100)
        bits, n = unknown.bit_array("bits", 2), unknown.bit("n")
        first, second = bits.tolist()
        return described(outcome(function, bits, n)) == expected[4 * first + 2 * second + n]

    assert_proved(agrees)


@dataclasses.dataclass(unsafe_hash=True)
class Key:
    number: int


def finds_a_key_that_has_changed(unknown):
    key = Key(unknown.integer("n", 0, 9))
    members = {key}
    key.number += key.number == 7
    return key in members


def is_sorted_in_place(bits):
    with contextlib.suppress(ValueError):
        bits.sort()
    return bits[0] <= bits[1]


def denies_of_one_array(holds):
    def falsehood(unknown):
        bits = unknown.bit_array("bits", 2)
        return unknown.all([np.array_equal(bits, [1, 0]), holds(bits)]) == 0

    return falsehood


class Digits:
    def __init__(self, number):
        self.number = number

    def __add__(self, digit):
        return Digits(10 * self.number + digit)


def adds_a_set_in_the_order_of_its_display(unknown):
    n = unknown.integer("n", 2, 8)
    return sum({1, n}, Digits(0)).number == 10 + n


@pytest.mark.parametrize(
    "falsehood",
    [
        finds_a_key_that_has_changed,
        adds_a_set_in_the_order_of_its_display,
        denies_of_one_array(is_sorted_in_place),
        denies_of_one_array(lambda bits: bits.flags.writeable),
        denies_of_one_array(lambda bits: np.ascontiguousarray(bits) is bits),
    ],
)
def test_a_false_statement_is_refuted_or_refused(falsehood):
    found = explore(falsehood)
    assert found.refusal or found.counterexample is not None


def test_a_float_equals_a_subclass_of_fraction():
    class Half(Fraction):
        pass

    found = explore(lambda unknown: unknown.value("x", float) * 1.0 != Half(1, 2))
    assert found.refusal or found.counterexample is not None


def test_an_old_iterator_is_left_alone_and_refutes_nothing():
    tickets = itertools.count()

    def gets_the_first_ticket(unknown):
        if unknown.integer("n") > 0:
            return next(tickets) == 0
        return next(tickets) < 1

    found = explore(gets_the_first_ticket)
    assert (found.counterexample, next(tickets)) == (None, 0)
    assert "cannot be reset" in str(found.refusal)


def test_resizing_an_array_is_refused():
    def resizes(unknown):
        bit, array = unknown.bit("bit"), np.zeros(2)
        array.resize(3, refcheck=False)
        return bit <= 1

    assert "cannot be undone" in str(explore(resizes).refusal)


def test_a_dataclass_with_an_unbounded_field_is_replaced_and_turned_into_a_dict():
    def keeps_the_field(unknown):
        n = unknown.integer("n")
        return dataclasses.asdict(dataclasses.replace(Slotted(n))) == {"value": n}

    assert_proved(keeps_the_field)
