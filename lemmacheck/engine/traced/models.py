"""Built-in functions that would tell an unknown from its value, or branch where they need not."""

import math
import operator
import sys
from abc import ABCMeta
from collections.abc import Callable, Iterator
from fractions import Fraction
from types import UnionType
from typing import Any, NoReturn, Protocol

import numpy as np

from lemmacheck.engine.traced.arithmetic import BOOLS, WHOLES, chosen, converted, truth
from lemmacheck.engine.traced.arrays import UnknownArray
from lemmacheck.engine.traced.lookups import Lookup, are_alike, can_look_up
from lemmacheck.engine.traced.refusals import Refusal
from lemmacheck.engine.traced.values import Bit, Proxy, is_unknown, kind_of, owner_of, plain, settled, unknown

NO_MODEL: Any = object()  # for these arguments
MODELS: dict[int, Callable[..., Any]] = {}  # by the `id` of the function


class Host(Protocol):
    """The watch under which a call is made."""

    is_running: bool

    def refuse(self, what: str, kind: type[Refusal] = Refusal) -> NoReturn: ...

    def note_change(self, target: object, part: object = None) -> None: ...


def _models(
    function: Any, arguments: int | None = None
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """With `arguments`, only for calls with that many, and no keyword."""

    def register(model: Callable[..., Any]) -> Callable[..., Any]:
        def if_it_fits(host: Host, /, *given: Any, **named: Any) -> Any:
            fits = arguments is None or (len(given) == arguments and not named)
            return model(host, *given, **named) if fits else NO_MODEL

        MODELS[id(function)] = if_it_fits
        return model

    return register


@_models(type, 1)
def _type(host: Host, value: Any) -> Any:
    return kind_of(value)


def _classes(classes: Any) -> Iterator[Any]:
    if isinstance(classes, tuple | UnionType):
        for inner in classes if isinstance(classes, tuple) else classes.__args__:
            yield from _classes(inner)
    else:
        yield classes


def for_instance_check(value: Any, classes: Any) -> Any:
    """A plain value of the unknown's type. It is the very value only where a metaclass might look at it."""
    if not isinstance(value, Proxy):
        return value
    is_by_type = all(type(it) in (type, ABCMeta) for it in _classes(classes))
    return value.sample() if is_by_type else value.pinned("isinstance()")


@_models(isinstance, 2)
def _isinstance(host: Host, value: Any, classes: Any) -> Any:
    return isinstance(for_instance_check(value, classes), classes)


@_models(hasattr, 2)
def _hasattr(host: Host, value: Any, name: str) -> Any:
    return hasattr(value.sample() if isinstance(value, Proxy) else value, name)


@_models(getattr)
def _getattr(host: Host, value: Any, name: str, *default: Any) -> Any:
    return getattr(owner_of(value, name) if isinstance(value, Proxy) else value, name, *default)


@_models(setattr, 3)
def _setattr(host: Host, target: Any, name: str, value: Any) -> Any:
    setattr(plain(target, "setattr()"), name, value)


@_models(id, 1)
def _id(host: Host, value: Any) -> Any:
    if isinstance(value, Proxy):
        host.refuse("id() of an unknown is not that of its value")
    return id(value)


def for_identity(host: Host, a: Any, b: Any) -> tuple[Any, Any]:
    """Operands on which `is` answers as it would on plain values."""
    if kind_of(a) is not kind_of(b) or kind_of(a) is np.ndarray:
        return a, b
    if kind_of(a) not in BOOLS:
        host.refuse("`is` between numbers depends on how Python stores them")
    return plain(a, "is"), plain(b, "is")


@_models(operator.is_, 2)
def _is(host: Host, a: Any, b: Any) -> Any:
    return operator.is_(*for_identity(host, a, b)) if isinstance(a, Proxy) or isinstance(b, Proxy) else a is b


@_models(operator.is_not, 2)
def _is_not(host: Host, a: Any, b: Any) -> Any:
    return not _is(host, a, b)


@_models(int, 1)
def _int(host: Host, value: Any) -> Any:
    if is_unknown(value) and value.kind is Fraction:
        return math.trunc(value)
    return converted(value, int) if kind_of(value) in WHOLES else NO_MODEL


@_models(operator.index, 1)
def _index(host: Host, value: Any) -> Any:
    return converted(value, int) if kind_of(value) in WHOLES - BOOLS else NO_MODEL


@_models(bool, 1)
def _bool(host: Host, value: Any) -> Any:
    return converted(value, bool) if is_unknown(value) else NO_MODEL


@_models(float, 1)
def _float(host: Host, value: Any) -> Any:
    return value if kind_of(value) is float else NO_MODEL


@_models(Fraction)
def _fraction(host: Host, *parts: Any, **keywords: Any) -> Any:
    if keywords or not any(map(is_unknown, parts)) or not set(map(kind_of, parts)) <= {int, bool, Fraction}:
        return NO_MODEL
    return (Fraction(0) + parts[0]) / parts[1] if len(parts) == 2 else Fraction(0) + parts[0]


@_models(pow, 3)
def _modular_power(host: Host, *arguments: Any) -> Any:
    return pow(*(plain(it, "pow() with a modulus") for it in arguments))


@_models(np.random.default_rng, 1)
def _seeded_generator(host: Host, seed: Any) -> Any:
    return np.random.default_rng(plain(seed, "a seed")) if kind_of(seed) is int else NO_MODEL


@_models(math.isfinite, 1)
def _isfinite(host: Host, value: Any) -> Any:
    return True if is_unknown(value) and value.kind is float else NO_MODEL


def _extreme(function: Callable[..., Any], beats: Callable[[Any, Any], Any]) -> None:
    @_models(function)
    def model(host: Host, *arguments: Any, **keywords: Any) -> Any:
        if keywords or not arguments:
            return NO_MODEL
        items = list(arguments[0] if len(arguments) == 1 else arguments)
        if not any(map(is_unknown, items)) or not are_alike(items):
            return function(items)
        path, best = next(filter(is_unknown, items)).path, items[0]
        for item in items[1:]:
            best = chosen(path, truth(beats(item, best)), item, best)
        return best


_extreme(min, operator.lt)
_extreme(max, operator.gt)


def _junction(function: Callable[..., Any]) -> None:
    @_models(function, 1)
    def model(host: Host, items: Any) -> Any:
        if type(items) not in (list, tuple, UnknownArray) or not set(map(kind_of, items)) <= WHOLES:
            return NO_MODEL
        if (first := next(filter(is_unknown, items), None)) is None:
            return NO_MODEL
        return unknown(first.path, bool, Bit(getattr(first.path.smt, function.__name__)(map(truth, items))))


_junction(all)
_junction(any)


@_models(sum)
def _sum(host: Host, items: Any, /, start: Any = 0) -> Any:
    items = list(items)
    if float in map(kind_of, [start, *items]):  # Python adds plain floats with more care than `+` does
        return sum([plain(it, "sum(), in floats,") for it in items], plain(start, "sum(), in floats,"))
    return sum(items, start)


@_models(print)
def _print(host: Host, *values: Any, file: Any = None, **keywords: Any) -> Any:
    """Nothing is printed until a counterexample is replayed."""
    if file not in (None, sys.stdout, sys.stderr):
        host.refuse("print() to a file reaches the world outside")


class UnknownText(Proxy):
    """`bin(number)`, whose ones can be counted."""

    __slots__ = ("number",)
    modelled = frozenset({"count"})

    def __init__(self, number: Any) -> None:
        self.path, self.kind, self.number = number.path, str, number

    def pinned(self, operation: str) -> str:
        return bin(self.number.pinned("bin()"))

    def count(self, *arguments: Any) -> Any:
        return self.number.bit_count() if arguments == ("1",) else self.pinned("bin()").count(*arguments)


def counted_binary(number: Any) -> Any:
    """For `bin(number).count`, where the text can go nowhere else."""
    return UnknownText(number) if is_unknown(number) and number.kind is int else bin(number)


def _keeps_objects(function: Any) -> None:
    @_models(function)
    def model(host: Host, *arguments: Any, **keywords: Any) -> Any:
        value, dtype = (*arguments, None, None)[:2]
        dtype = keywords.get("dtype", dtype)
        if type(value) is UnknownArray and len(arguments) <= 2 and keywords.keys() <= {"dtype"}:
            is_same = dtype is None or np.dtype(dtype) == value.dtype
            if is_same:
                return value if function is np.asarray else value.copy()
            return value.astype(dtype)
        return function(*arguments, **keywords) if dtype is object else NO_MODEL


_keeps_objects(np.array)
_keeps_objects(np.asarray)


def _as_a_method(function: Any, method: Callable[[Any], Any]) -> None:
    _models(function, 1)(lambda host, array: method(array) if type(array) is UnknownArray else NO_MODEL)


_as_a_method(np.all, UnknownArray.all)
_as_a_method(np.any, UnknownArray.any)
_as_a_method(np.sum, UnknownArray.sum)


@_models(np.array_equal, 2)
def _array_equal(host: Host, this: Any, that: Any) -> Any:
    if type(this) is not UnknownArray:
        this, that = that, this
    if type(this) is not UnknownArray or kind_of(that) not in (list, tuple, np.ndarray):
        return NO_MODEL
    that = np.array(that) if type(that) in (list, tuple) else that
    return this.shape == that.shape and converted((this == that).all(), bool)


def looked_up(get: Any, table: Any, arguments: tuple[Any, ...]) -> Any:
    """`dict.get`, bound or not."""
    given = arguments[1:] if get is dict.get else arguments
    return Lookup(table).get(*given) if given and can_look_up(table, settled(given[0])) else NO_MODEL
