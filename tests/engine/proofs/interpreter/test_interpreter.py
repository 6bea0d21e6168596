"""Each function here gives the same in the interpreter, on unknowns, as it gives in Python."""

import abc
import bisect
import collections
import contextlib
import copy
import dataclasses
import enum
import functools
import heapq
import io
import itertools
import json
import logging
import math
import operator
import random
import statistics
import sys
import threading
import types
import typing
import unittest
import warnings
from fractions import Fraction

import numpy as np
import pytest
from same_as_python import assert_same_as_python, outcome

FUNCTIONS = []


def compared(function):
    FUNCTIONS.append(function)
    return function


@compared
def arguments(a, b):
    def takes(x, /, y=b, *more, z, w=4, **named):
        return x, y, more, z, w, named

    return takes(a, z=b), takes(*[a, b, 3], z=1, x=a), takes(a) if a > b else takes.__name__


@compared
def closures(a, b):
    late = [lambda: place + a for place in range(3)]  # noqa: B023
    total = 0

    def add(amount):
        nonlocal total
        if amount > 0:
            total += amount

    add(a), add(b)
    return [get() for get in late], total, [last := x * b for x in (1, a)], last


@compared
def an_unbound_variable(a, b):
    if a > 0:
        value = b
    if b > 0:
        del value
    return value


@compared
def a_variable_of_two_types(a, b):
    value = None
    if a > b:
        value = a
    return value is None, value


@compared
def unpacking(a, b):
    first, *middle, (x, y) = [a, b, *range(a), (b, a)]
    one, two = range(b + 1)
    return first, middle, x, y, one, two


@compared
def loops_with_else(a, b):
    found = []
    for x in range(3):
        if x == a:
            continue
        while x < b:
            x += 1
            if x == a:
                break
        else:
            found.append(x)
            continue
        break
    else:
        found.append(-1)
    return found


@compared
def rounds_that_change_what_earlier_rounds_made(a, b):
    groups, items = [], [a, b, 1]
    for place, item in enumerate(items):
        if item > 0 and groups:
            groups[-1].append(place)
        elif item < 0 and len(items) < 5:
            items.append(b + 1)
        else:
            groups.append([item])
    return groups, [item for item in items if item != a]


@compared
def handlers(a, b):
    log = []

    def risky():
        try:
            try:
                return 1 // a
            except ZeroDivisionError as error:
                raise KeyError(b) from error
            finally:
                log.append(a)
        except KeyError as error:
            log.append((error.args, type(error.__cause__), sys.exception() is error))
            if b:
                raise
        else:
            log.append("never")
        return next(iter([]))

    try:
        return risky(), log
    except (StopIteration, KeyError) as error:
        return type(error), log


@compared
def context_managers(a, b):
    log = []

    @contextlib.contextmanager
    def noting(name):
        log.append(name)
        try:
            yield name + 1
        finally:
            log.append(-name)

    with contextlib.suppress(ZeroDivisionError), noting(a) as one, contextlib.ExitStack() as stack:
        log.append(stack.enter_context(noting(b)) // one)
    return log


@compared
def generators(a, b):
    def inner(x):
        try:
            got = yield x
            yield got + (yield got)
        except KeyError:
            yield -1
        return x * 2

    def outer():
        result = yield from inner(a)
        yield result if result > b else (yield b)

    first, second = outer(), outer()
    return (
        next(first),
        first.send(b),
        first.send(1),
        list(first),
        next(second),
        second.throw(KeyError),
        list(second),
    )


@compared
def a_generator_that_is_closed(a, b):
    log = []

    def inner():
        try:
            yield a
            yield b
        finally:
            log.append(a)

    def outer():
        with threading.Lock(), pytest.raises(GeneratorExit):
            yield from inner()
        log.append(b)

    items = outer()
    if next(items) > b:
        next(items)
    items.close()
    with unittest.TestCase().assertRaises(StopIteration):
        next(items)
    return log


@compared
def a_generator_that_is_used_twice(a, b):
    numbers = (x for x in (a, b, 1, 2))
    return any(numbers), list(numbers), all(1 // x for x in (a, b)), [next(iter(range(x))) for x in (a + 1,)]


@compared
def coroutines(a, b):
    async def stream():
        for item in (a, b):
            yield await double(item)

    async def double(x):
        return 2 * x

    @contextlib.asynccontextmanager
    async def offset():
        yield 5

    async def total():
        async with offset() as result:
            async for item in stream():
                result += abs(item)
        return result

    try:
        total().send(None)
    except StopIteration as end:
        return end.value


class Shape(abc.ABC):
    made = 0

    def __init__(self, size):
        self.__size = size

    @property
    def size(self):
        return self.__size

    @abc.abstractmethod
    def area(self): ...

    @classmethod
    def unit(cls):
        return cls(1)

    def __lt__(self, other):
        return self.area() < other.area()

    def __eq__(self, other):
        return self.size == other.size if isinstance(other, Shape) else NotImplemented

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return type(self.size) is int


@functools.total_ordering
class Square(Shape):
    def __init__(self, size):
        super().__init__(abs(size))

    def area(self):
        return self.size**2

    @functools.cached_property
    def edge(self):
        return 4 * self.size

    def __iter__(self):
        yield from (self.size, self.area())

    def __repr__(self):
        return "a square"


@compared
def classes(a, b):
    x, y = Square(a), Square(b)
    sizes = [it.size for it in sorted([x, y, Square.unit()])]
    return (
        sizes,
        x != y,
        x == 3,
        x >= y,
        x.edge,
        x.anything,
        list(y),
        a in y,
        str(x),
        [x].index(y),
        copy.copy(x).size,
    )


@compared
def a_class_that_is_made_on_the_path(a, b):
    @dataclasses.dataclass(order=True)
    class Point:
        x: int
        y: int = b
        seen: list = dataclasses.field(default_factory=list)
        offset = a

        def __post_init__(self):
            self.seen.append(self.x + self.offset)

    class Slotted(Point):
        __slots__ = ("extra",)

        def __post_init__(self):
            super().__post_init__()
            if self.x > 0:
                self.extra = 1

    moved = dataclasses.replace(Point(a), y=a)
    return dataclasses.astuple(moved), Point(a) < Point(b), Point(a) == Point(b), hasattr(Slotted(a), "extra")


class Colour(enum.Enum):
    RED, GREEN = 0, 1

    def other(self):
        return Colour(1 - self.value)


class Edge(typing.NamedTuple):
    start: int
    end: int


@compared
def patterns(a, b):
    found = []
    for subject in ([a, b], {"x": a, b: 1}, Edge(a, b), Colour(a % 2).other(), a > b, a):
        match subject:
            case Edge(0, end=end) | [1, end]:
                found.append(end)
            case [first, *rest] if first > 0:
                found.append(rest)
            case {"x": 1, **rest}:
                found.append(rest)
            case Colour.RED | True:
                found.append("red")
            case int(number) if number:
                found.append(number)
    return found


@compared
def tuples_with_names(a, b):
    edge = Edge(a, b)
    return edge._replace(end=a), edge._asdict(), edge == (b, a), max(edge), {edge: 1}.get((b, a)), edge[b]


@compared
def dicts(a, b):
    table = {a: 1, b: 2, 0: 3}
    alias = table
    alias[a + b] = alias.pop(1, 4)
    both = {**table, b: 5} | {a: 6}
    return (
        list(table.items()),
        both,
        list(reversed(table)),
        table == both,
        dict.fromkeys([a, b]),
        table.keys() & {1},
    )


@compared
def collections_of_unknown_keys(a, b):
    counter = collections.Counter([a, b, 1, a])
    ordered = collections.OrderedDict([(a, 1), (b, 2), (1, 3)])
    ordered.move_to_end(a)
    groups = collections.defaultdict(list)
    for item in (a, b, 1):
        groups[item % 2].append(item)
    queue = collections.deque([a, b], maxlen=2)
    queue.appendleft(1)
    queue.rotate(a)
    return (
        counter.most_common(1),
        counter - collections.Counter([b]),
        ordered.popitem(last=False),
        groups,
        queue,
    )


@compared
def sets(a, b):
    members = {a, b, 1}
    members -= {0}
    frozen = frozenset([a, 2])
    return (
        sorted(members),
        members >= frozen,
        len(members ^ frozen),
        {frozen: 1}.get(frozenset([2, b])),
        sum(x for x in members),
    )


@compared
def sets_and_iterators(a, b):
    members, rest = {2}, iter([a, b, 1])
    with contextlib.suppress(ZeroDivisionError):
        members.update(2 // x + len(members) for x in (1, a, b))
    members.difference_update(x for x in [a + 2])
    return sorted(members), {1}.isdisjoint(rest), {0, 2}.issuperset(rest), list(rest)


@compared
def aliases(a, b):
    first, second = [a], [b]
    chosen = first if a > b else second
    both = [[0]] * 2 if b > 0 else [[0], [0]]
    both[0][0] = a
    chosen.append(3)
    pair = (first, second)
    other = pair if a > 0 else (second, first)
    return first, second, both, chosen is first, other[0] is first


@compared
def functions_of_functions(a, b):
    by_size = functools.cmp_to_key(lambda x, y: abs(x) - abs(y))
    heap = [a, b, 1]
    heapq.heapify(heap)
    bisect.insort(ordered := [0, 1], a)
    return (
        sorted([a, b, 1], key=by_size),
        functools.reduce(operator.sub, [a, b, 1]),
        list(itertools.accumulate([a, b, 1], max)),
        [(key, list(group)) for key, group in itertools.groupby([a, b, 1], key=lambda x: x > 0)],
        list(itertools.chain.from_iterable([[a], {b: 1}])),
        list(filter(None, map(operator.itemgetter(0), [(a,), (b,)]))),
        list(itertools.takewhile(lambda x: x > 0, [a, b])),
        list(zip("ab", itertools.count(1), enumerate([a, b], b), strict=False)),
        heapq.nlargest(2, heap),
        ordered,
        operator.methodcaller("count", a)([b, 1]),
    )


@functools.singledispatch
def described(value):
    return "other"


described.register(int, lambda value: "int")


@functools.lru_cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@compared
def libraries(a, b):
    import textwrap

    logging.getLogger("quiet").debug("%d", a)
    print(a, [b], file=(output := io.StringIO()))
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        if a > b:
            warnings.warn("larger", stacklevel=1)
    return (
        described(a),
        fibonacci(a + 3),
        json.loads(json.dumps({"a": [a, b]})),
        statistics.median([a, b, 1]),
        math.gcd(a, b),
        Fraction(a, 3) + b,
        copy.deepcopy({a: [b]}),
        output.getvalue(),
        len(seen),
        textwrap.shorten("a b c", 5),
        types.SimpleNamespace(x=a).x,
    )


@compared
def seeded_chance(a, b):
    return random.Random(a).randrange(100), int(np.random.default_rng(b + 1).integers(100))


@compared
def arrays(a, b):
    table = np.zeros(3, int)
    view = table[1:]
    if a > b:
        view[0] = a
    table += 1
    return table.tolist(), int(table[b])


@dataclasses.dataclass
class Record:
    key: int
    func: object
    iterable: object


@compared
def fields_that_are_named_as_the_keywords_of_built_ins(a, b):
    record = Record(key=a, func=abs, iterable=[b])
    return record.key, record.func is abs, record.iterable


@compared
def iterables_that_are_given_by_keyword(a, b):
    table = {a: 1, b: 2}
    return list(itertools.compress(data=table, selectors=[b, a])), list(enumerate(iterable=table, start=a))


class Everything(int):
    def __eq__(self, other):
        return True

    def __radd__(self, other):
        return "mine"


class AnyText(str):
    def __eq__(self, other):
        return True

    def __radd__(self, other):
        return "mine"


@compared
def a_subclass_on_the_right_is_asked_first(a, b):
    text = chr(a + 98)
    return a == Everything(7), b + Everything(7), text == AnyText("z"), text + AnyText("z")


@compared
def a_zip_that_something_else_holds(a, b):
    held = {}
    found = any(x > y for x, y in held.setdefault(0, zip([a, b, 1], [0, 1, 2], strict=False)))
    return found, list(held[0])


@compared
def a_field_that_one_branch_deletes(a, b):
    def documented():
        """Here."""

    if a > b:
        del documented.__doc__
    return documented.__doc__


@compared
def printing_flushes(a, b):
    log = []
    print(a, file=types.SimpleNamespace(write=log.append, flush=log.clear), flush=b > 0)
    return log


@compared
def patterns_that_skip_items(a, b):
    found = []
    for subject in ([a, 0, b], (a,), {a: b}, Edge(a, b)):
        match subject:
            case [1, *_, last] | [_, _, _, last]:
                found.append(last)
            case {0: 1, 1: _} | {1: 2} | Edge(middle=_):
                found.append("mapping")
            case [_, _]:
                found.append("pair")
            case [*_]:
                found.append("any")
    return found


class Vector:
    def __init__(self, size):
        self.size = size

    def __add__(self, other):
        return self.size + other.size if isinstance(other, Vector) and other.size else NotImplemented

    def __rmul__(self, other):
        return other * self.size if other else NotImplemented

    def __gt__(self, other):
        return self.size > other.size if self.size else NotImplemented

    def __lt__(self, other):
        return "reflected" if self.size else NotImplemented


@compared
def operators_that_decline(a, b):
    operations = (lambda: Vector(a) + Vector(b), lambda: a * Vector(b), lambda: Vector(a) > Vector(b))
    return [outcome(lambda *_: operation(), a, b) for operation in (*operations, lambda: a < Vector(b))]  # noqa: B023


@compared
def classes_with_a_metaclass(a, b):
    class Counting(type):
        def __call__(cls, *arguments):
            cls.made += 1
            return super().__call__(*arguments)

    class Box(typing.Generic[typing.AnyStr], metaclass=Counting):
        """Documented."""

        made: int = a
        spare = b
        del spare

        def __new__(cls, content):
            return super().__new__(cls) if content > 0 else None

        def __init__(self, content):
            self.content = content

    boxes = [Box(a), Box(b)]
    return [box and box.content for box in boxes], Box.made, Box.__doc__, hasattr(Box, "spare")


@compared
def suspensions_inside_expressions(a, b):
    def steps():
        total = a
        total += yield total
        while total < 2:
            match (yield) or (yield total) or 0:
                case 1:
                    break
                case _:
                    total += max(*[(yield 7), 1])
        else:
            yield "ended"

    generator = steps()
    return [next(generator), *(outcome(lambda x, _: generator.send(x), it, 0) for it in (b, a, b, a))]


@compared
def stop_iteration_inside_generators(a, b):
    def stops():
        try:
            yield next(iter(range(a)))
        finally:
            yield b

    return outcome(lambda *_: list(stops()), a, b), all(next(iter(range(x))) == 0 for x in (1, b))


@compared
def changes_that_one_branch_makes_by_a_side_door(a, b):
    class Slotted:
        __slots__ = ("x",)

    class Base(abc.ABC): ...  # noqa: B024

    thing, error, log = Slotted(), ValueError(), []
    if a > 0:
        Slotted.x.__set__(thing, b)
    if b > 0:
        Base.register(Slotted)
    if a > b:
        with contextlib.suppress(ValueError):
            raise error
    with contextlib.suppress(TypeError):
        {[] if a else 0: 1, log.append(b): 2}
    return hasattr(thing, "x"), isinstance(thing, Base), error.__traceback__ is None, log


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda it: it.__name__)
def test_it_does_what_python_does(function):
    assert_same_as_python(function)
