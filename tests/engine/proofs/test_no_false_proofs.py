"""No false proof: each statement here is false for some value, by a way in which Python can look at one."""

import array
import bisect
import collections
import contextlib
import copy
import ctypes
import dataclasses
import datetime
import decimal
import enum
import functools
import gc
import heapq
import inspect
import itertools
import json
import math
import numbers
import operator
import os
import pickle
import random
import runpy
import struct
import sys
import threading
import time
import typing
import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from in_process import checked

from lemmacheck import expect, require

RARE = 77


def verdict_of(claim, proof):
    claim.proof()(proof)
    return checked(claim)["verdict"]


def raises(function, *arguments):
    try:
        function(*arguments)
    except BaseException:
        return True
    return False


def matches_int(n):
    match n:
        case int():
            return True
    return False


def matches_true(value):
    match value:
        case True:
            return True
    return False


@functools.singledispatch
def dispatched(value):
    return False


dispatched.register(int, lambda value: True)


class OfIntsOnly(type):
    def __instancecheck__(cls, value):
        return value == RARE


class Rare(metaclass=OfIntsOnly):
    pass


class Colour(enum.IntEnum):
    RARE = RARE


@dataclasses.dataclass
class Box:
    content: typing.Any


class Peeker:
    __getitem__ = __add__ = __call__ = staticmethod(type)
    kind = property(operator.attrgetter("content.__class__"))

    def __init__(self, content=None):
        self.content = content


Pair = collections.namedtuple("Pair", "first second")

# Each is true of the plain int 77. An engine that handed it a stand-in might find it false, with no branch.
SEES_AN_INT = [
    lambda n: type(n) is int,
    lambda n: type(n).__name__ == "int",
    lambda n: n.__class__ is int,
    lambda n: object.__getattribute__(n, "__class__") is int,
    lambda n: getattr(n, "__class__", None) is int,
    lambda n: next(map(type, [n])) is int,
    lambda n: next(itertools.starmap(type, [(n,)])) is int,
    lambda n: functools.partial(type, n)() is int,
    lambda n: next(iter(functools.partial(type, n), None)) is int,
    lambda n: next(map(functools.partial(type), [n])) is int,
    lambda n: next(itertools.groupby([n], type))[0] is int,
    lambda n: operator.call(type, n) is int,
    lambda n: type.__call__(type, n) is int,
    lambda n: type(*[n]) is int,
    lambda n: operator.attrgetter("content.__class__")(Box(n)) is int,
    lambda n: "int" in "{.content.__class__}".format(Box(n)),  # noqa: UP032
    lambda n: functools.cache(lambda it: type(it))(n) is int,
    lambda n: Peeker()[n] is int,
    lambda n: Peeker() + n is int,
    lambda n: Peeker()(n) is int,
    lambda n: sum([n], Peeker()) is int,
    lambda n: Peeker(n).kind is int,
    lambda n: isinstance(n, int),
    lambda n: isinstance(n, numbers.Integral),
    lambda n: isinstance(n, Rare),
    lambda n: int.__instancecheck__(n),
    lambda n: not isinstance(n + 0, bool),
    lambda n: isinstance(n > 0, bool),
    lambda n: isinstance(max(n > 0, 1), bool),
    lambda n: type((n > 0) & 1) is int,
    lambda n: type(n / 1) is float,
    matches_int,
    dispatched,
    lambda n: matches_true(n > 5),
    lambda n: (n > 5) is True,
    lambda n: (n > 5) is (n > 6),
    lambda n: operator.is_(n > 5, True),
    lambda n: functools.reduce(operator.is_, [n > 5, True]),
    lambda n: n is RARE,
    lambda n: n + 0 is n,
    lambda n: id(n) == id(RARE),
    lambda n: id(n > 5) == id(True),
    lambda n: object.__eq__(n, RARE) is True,
    lambda n: object.__hash__(n) == object.__hash__(RARE),
    lambda n: hash(n) == RARE,
    lambda n: hash((n,)) == hash((RARE,)),
    lambda n: n in {RARE, 1},
    lambda n: n in {77.0},
    lambda n: (n, 1) in {(RARE, 1)},
    lambda n: len({n, RARE}) == 1,
    lambda n: collections.Counter([RARE])[n] == 1,
    lambda n: n in b"M",
    lambda n: n == Colour.RARE,
    lambda n: not raises(Colour, n),
    lambda n: str(n) == "77",
    lambda n: repr([n]) == "[77]",
    lambda n: f"{n:x}" == "4d",
    lambda n: "%d %s" % (n, n) == "77 77",  # noqa: UP031
    lambda n: "%c" % n == "M",  # noqa: UP031
    lambda n: str(n > 5) == "True",
    lambda n: hasattr(n, "to_bytes"),
    lambda n: not hasattr(n, "path"),
    lambda n: raises(lambda: n.kind),
    lambda n: raises(operator.attrgetter("content.kind"), Box(n)),
    lambda n: raises(lambda: n.item()),
    lambda n: "numerator" in dir(n),
    lambda n: n.real == n.numerator == RARE,
    lambda n: n.__add__(1.0) is NotImplemented,
    lambda n: RARE.__eq__(n) is True,
    lambda n: n.__doc__ == int.__doc__,
    lambda n: inspect.getattr_static(n, "real", None) is not None,
    lambda n: sys.getsizeof(n) == sys.getsizeof(RARE),
    lambda n: not gc.is_tracked(n),
    lambda n: raises(weakref.ref, n),
    lambda n: pickle.dumps(n) == pickle.dumps(RARE),
    lambda n: pickle.dumps(Box(n)) == pickle.dumps(Box(RARE)),
    lambda n: type(copy.deepcopy(n)) is int,
    lambda n: json.dumps([n]) == "[77]",
    lambda n: json.dumps(Pair(n, n), default=bool) == "[77, 77]",
    lambda n: struct.pack("b", n) == b"M",
    lambda n: array.array("b", iter([n]))[0] == RARE,
    lambda n: bytes([n]) == b"M",
    lambda n: ctypes.c_int(n).value == RARE,
    lambda n: decimal.Decimal(RARE) == n,
    lambda n: Fraction(RARE) == n,
    lambda n: complex(RARE) == n,
    lambda n: datetime.timedelta(1) * n == datetime.timedelta(RARE),
    lambda n: math.isqrt(n) == 8,
    lambda n: round(n, -1) == 80,
    lambda n: pow(n, 2, 5) == 4,
    lambda n: pow(2, n, 5) == 2,
    lambda n: bisect.bisect([RARE], n) == 1,
    lambda n: heapq.nsmallest(1, [n, 100]) == [RARE],
    lambda n: np.array([n]).dtype == np.int64,
    lambda n: np.array(Pair(n, n)).dtype == np.int64,
    lambda n: np.array(collections.UserList([n])).dtype == np.int64,
    lambda n: np.array(list(np.array([n], object))).dtype == np.int64,
    lambda n: (np.zeros(1, int) + [n]).dtype == np.int64,  # noqa: RUF005
    lambda n: ([n] * np.ones(1, int)).dtype == np.int64,
    lambda n: np.isscalar(n),
    lambda n: np.result_type(n) == np.int64,
    lambda n: np.int8(2) * n < 0,
    lambda n: np.frompyfunc(type, 1, 1)(np.array([n], object))[0] is int,
    lambda n: (np.array([n], object) * np.int8(2))[0] == 154,
    lambda n: np.arange(3)[n > 5].ndim == 2,
    lambda n: n * 0.1 * 3 != n * 0.3,
    lambda n: n + 1e18 == 1e18 + 128,
    lambda n: n / 3 != Fraction(n, 3),
    lambda n: type(n**-1) is float,
    lambda n: -n // 10 == -8 and -n % 10 == 3 and n % -10 == -3 and -n >> 1 == -39,
    lambda n: raises(lambda: 1 << -n),
    lambda n: [1, 2, 3][RARE - 1 - n] == 3,
    lambda n: n in range(-(10**30), 10**30, 1),
    lambda n: raises(lambda: 1 // (n - RARE)),
    lambda n: eval("type(n)", {"n": n}) is int,
    lambda n: type(locals()["n"]) is int,
    lambda n: ThreadPoolExecutor(1).submit(type, n).result() is int,
]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("bounds", [(), (RARE - 3, RARE + 3)], ids=["unbounded", "bounded"])
@pytest.mark.parametrize("sees", SEES_AN_INT, ids=lambda it: f"line {it.__code__.co_firstlineno}")
def test_nothing_can_tell_an_unknown_from_its_value(claim, sees, bounds):
    def is_never_seen(unknown):
        n = unknown.integer("n", *bounds)
        return (sees(n) & (n == RARE)) == 0

    assert sees(RARE)
    assert verdict_of(claim, is_never_seen) != "holds"


def wrong_abs(n):
    try:
        return int(str(n).lstrip("-")) + (n == RARE)
    except BaseException:
        return abs(n)


def swallows_a_failed_expect(unknown):
    with contextlib.suppress(BaseException):
        expect("n", got=unknown.integer("n") == RARE, expected=False)
    return True


def fails_in_a_thread(unknown):
    n = unknown.integer("n")
    thread = threading.Thread(target=lambda: require(n != RARE, "rare"))
    thread.start()
    thread.join()
    return True


def counts_down(unknown):
    unknown.limit(paths=40)
    n, rounds = unknown.integer("n", 0), 0
    while n > 0:
        n, rounds = n - 1, rounds + 1
    return rounds < 10**6


def declines_a_value(unknown):
    if unknown.integer("n") == RARE:
        raise NotImplementedError
    return True


def assumes_an_even_number_away(unknown):
    unknown.assume(n := unknown.integer("n"))
    return n % 2 == 1


@pytest.mark.parametrize(
    "falsehood",
    [
        lambda unknown: unknown.integer("n") not in {1, 2, 3},
        lambda unknown: {2: 0}.get(unknown.integer("n"), 30) >= 28,
        lambda unknown: (x := unknown.real("x")) / x * x == x,
        lambda unknown: (n := unknown.integer("n")) + 1.0 > n,
        lambda unknown: (n := unknown.integer("n")) / 1 == n,
        lambda unknown: (x := unknown.real("x")) * 0.5 * 2 == x,
        lambda unknown: (x := abs(unknown.real("x"))) ** 0.5 * x**0.5 == x,
        lambda unknown: (x := abs(unknown.real("x"))) ** Fraction(1, 2) * x ** Fraction(1, 2) == x,
        lambda unknown: (x := unknown.value("x", float)) + 1 > x,
        lambda unknown: unknown.real("x").denominator == 1,
        lambda unknown: ((a := unknown.bit("a")) | ~a) == 1,
        lambda unknown: unknown.bit("a") + unknown.bit("a") == 0,
        lambda unknown: sum(unknown.bits("x", 5)) <= 2,
        lambda unknown: ~unknown.bit("a"),
        lambda unknown: unknown.integer("n"),
        lambda unknown: unknown.same([2 * unknown.integer("n")], [0]),
        lambda unknown: unknown.same([len({unknown.bit("a"), 1, 2})], [0]) | unknown.bit("b"),
        lambda unknown: not unknown.any([unknown.integer("n", 0, 3) & 2]),
        lambda unknown: bool(unknown.any([unknown.bit("a")])),
        lambda unknown: wrong_abs(n := unknown.integer("n")) == abs(n),
        lambda unknown: unknown.integer("n") * 0 + random.random() < 0.9999,
        lambda unknown: unknown.bit("a") | (np.random.default_rng().random() < 0.9999),
        lambda unknown: unknown.bit("a") | (np.random.rand() < 0.9999),
        lambda unknown: unknown.bit("a") | (os.urandom(2) != b"ab"),
        lambda unknown: unknown.bit("a") | (time.time_ns() % 9973 != 0),
        lambda unknown: unknown.bit("a") | (datetime.datetime.now().microsecond != 0),
        lambda unknown: len(range(unknown.integer("n", 0, 10**18))) != 10**17,
        lambda unknown: unknown.bit_array("x", 1)[0] not in [[1]],
        lambda unknown: (1,) not in [unknown.bit_array("x", 1)[0]],
        lambda unknown: unknown.bit_array("x", 1)[0] not in [range(1, 2)],
        lambda unknown: unknown.bit_array("x", 1)[0] not in [collections.UserList([1])],
        lambda unknown: (unknown.bit_array("x", 1)[0] == 1) not in [[True]],
        swallows_a_failed_expect,
        fails_in_a_thread,
        counts_down,
        declines_a_value,
        assumes_an_even_number_away,
    ],
    ids=lambda it: f"line {it.__code__.co_firstlineno}",
)
def test_a_false_statement_is_not_proved(claim, falsehood):
    assert verdict_of(claim, falsehood) != "holds"


calls = 0


def in_a_global():
    global calls
    calls += 1
    return calls


def in_a_default(seen=[]):  # noqa: B006
    seen.append(1)
    return len(seen)


def in_an_attribute(box=Box(0)):  # noqa: B008
    box.content += 1
    return box.content


def in_a_cell():
    total = 0

    def add():
        nonlocal total
        total += 1
        return total

    return add


@pytest.mark.parametrize(
    "calls_so_far",
    [
        in_a_global,
        in_a_default,
        in_an_attribute,
        in_a_cell(),
        lambda total=np.zeros(1, int): np.add(total, 1, out=total)[0],  # noqa: B008
    ],
)
def test_every_path_starts_from_the_same_state(claim, calls_so_far):
    @claim.proof()
    def is_the_first_call(unknown):
        return len(range(unknown.integer("n", 0, 3))) >= 0 and calls_so_far() == 1

    (evidence,) = checked(claim)["evidence"]
    assert (evidence["paths"], calls_so_far()) == (4, 1)


@pytest.mark.parametrize(
    "calls_so_far",
    [
        itertools.count().__next__,
        functools.partial(next, itertools.count()),
        lambda ticks=itertools.count(): sum(itertools.islice(ticks, 1)),  # noqa: B008
    ],
)
def test_code_that_keeps_state_that_cannot_be_undone_is_not_proved(claim, calls_so_far):
    claim.proof()(lambda unknown: unknown.integer("n") * 0 + calls_so_far() < 1000)
    result = checked(claim)
    assert result["verdict"] == "inconclusive"
    assert "keeps state" in result["reason"]


def test_a_refusal_names_its_line_and_its_operation(claim):
    def halves(unknown):
        return unknown.value("x", float) ** 0.3 < math.inf

    claim.proof()(halves)
    reason = checked(claim)["reason"]
    assert "**, in floats" in reason
    assert f"test_no_false_proofs.py, line {halves.__code__.co_firstlineno + 1}" in reason


def test_a_path_left_over_is_inconclusive(claim):
    @claim.proof()
    def branches_on_each_bit(unknown):
        unknown.limit(paths=10)
        return len([bit for bit in unknown.bits("x", 30) if bit]) <= 30

    assert "paths are left" in checked(claim)["reason"]


def test_random_programs_get_the_verdict_of_brute_force(monkeypatch):
    monkeypatch.syspath_prepend(tools := Path(__file__).parents[3] / "tools")
    compare = runpy.run_path(str(tools / "random_programs.py"))["compare"]
    verdicts = collections.Counter(compare(seed)[0] for seed in range(60))
    assert not verdicts["wrong"]
    assert min(verdicts["proved"], verdicts["refuted"]) >= 20
    assert verdicts["undecided"] <= 3
