"""Reads a Hypothesis strategy into a typed description of the values that it can draw.

    >>> from hypothesis import strategies as st
    >>> shape_of(st.lists(st.integers(0, 9), max_size=3))
    Lists(items=Integers(low=0, high=9), min_size=0, max_size=3, unique_by=())

Most strategies are lazy: they keep the public function that was called and its arguments. Those are read,
so a description follows the documented meaning, whatever Hypothesis does to draw faster. A strategy that is
not described here is `Unknown`, and may stand anywhere inside another.
"""

import inspect
import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, TypeAlias

from hypothesis import strategies as st

from lemmacheck.engine.strategies import internals


@dataclass(frozen=True)
class Integers:
    low: int | None  # all bounds are inclusive, and None is no bound
    high: int | None


@dataclass(frozen=True)
class Booleans:
    pass


@dataclass(frozen=True)
class Floats:
    low: float  # may be infinite; as a bound, -0.0 is below 0.0
    high: float
    allow_nan: bool
    smallest_magnitude: float  # of those that are not zero
    width: int

    def has(self, value: float) -> bool:
        if math.isnan(value):
            return self.allow_nan
        low, middle, high = ((it, math.copysign(1, it)) for it in (self.low, value, self.high))
        if not low <= middle <= high or 0 < abs(value) < self.smallest_magnitude:
            return False
        layout = {16: "<e", 32: "<f", 64: "<d"}[self.width]
        try:
            return struct.unpack(layout, struct.pack(layout, value)) == (value,)
        except OverflowError:
            return False


@dataclass(frozen=True)
class Fractions:
    low: Fraction | None
    high: Fraction | None
    max_denominator: int | None


@dataclass(frozen=True)
class Characters:
    ranges: tuple[tuple[int, int], ...]  # of code points: inclusive, in order and apart


@dataclass(frozen=True)
class Text:
    alphabet: Characters
    min_size: int
    max_size: int | None


@dataclass(frozen=True)
class Binary:
    min_size: int
    max_size: int | None


@dataclass(frozen=True)
class SampledFrom:
    """Also `just` and `none`, which have one value."""

    values: tuple[Any, ...]


@dataclass(frozen=True)
class OneOf:
    """Also `nothing`, which has no option."""

    options: tuple["Shape", ...]


@dataclass(frozen=True)
class Lists:
    items: "Shape"
    min_size: int
    max_size: int | None
    unique_by: tuple[Callable[[Any], Any], ...]  # `unique=True` is `(itself,)`


@dataclass(frozen=True)
class Tuples:
    items: tuple["Shape", ...]


@dataclass(frozen=True)
class Sets:
    items: "Shape"
    min_size: int
    max_size: int | None
    set_class: type  # set or frozenset


@dataclass(frozen=True)
class Dictionaries:
    keys: "Shape"
    values: "Shape"
    min_size: int
    max_size: int | None
    dict_class: type


@dataclass(frozen=True)
class Builds:
    target: Callable[..., Any]
    args: tuple["Shape", ...]
    kwargs: dict[str, "Shape"]  # with those that Hypothesis infers from annotations


@dataclass(frozen=True)
class Mapped:
    source: "Shape"
    function: Callable[[Any], Any]


@dataclass(frozen=True)
class Filtered:
    source: "Shape"
    condition: Callable[[Any], Any]


@dataclass(frozen=True)
class Unknown:
    name: str  # as the user wrote it: "recursive", "from_regex", or the name of a composite


Sized: TypeAlias = Text | Binary | Lists | Sets | Dictionaries
Scalar: TypeAlias = Integers | Booleans | Floats | Fractions | Characters
Shape: TypeAlias = Scalar | Sized | SampledFrom | OneOf | Tuples | Builds | Mapped | Filtered | Unknown


def itself(value: Any) -> Any:
    return value


def shape_of(strategy: st.SearchStrategy[Any]) -> Shape:
    """Raises Hypothesis's `InvalidArgument` for a strategy with bad arguments."""
    strategy.validate()
    return _read(strategy)


def parts_of(shape: Shape) -> Iterator[Shape]:
    """The shape, and every shape inside it."""
    yield shape
    if isinstance(shape, SampledFrom):
        return
    for field in fields(shape):
        value = getattr(shape, field.name)
        members = value.values() if isinstance(value, dict) else value if type(value) is tuple else [value]
        for member in members:
            if isinstance(member, Shape):
                yield from parts_of(member)


def _read(strategy: Any) -> Shape:
    # Exact types, since a subclass may draw in its own way.
    kind = type(strategy)
    if kind is internals.LazyStrategy:
        return _transformed(_read_call(*internals.lazy_call(strategy)), strategy)
    if kind in (internals.SampledFromStrategy, internals.JustStrategy):
        return _transformed(SampledFrom(tuple(strategy.elements)), strategy)
    if kind is internals.OneOfStrategy:
        return OneOf(tuple(map(_read, strategy.original_strategies)))
    if kind is internals.MappedStrategy:
        return Mapped(_read(strategy.mapped_strategy), strategy.pack)
    if kind is internals.FilteredStrategy:
        shape = _read(strategy.filtered_strategy)
        for condition in strategy.flat_conditions:
            shape = Filtered(shape, condition)
        return shape
    if strategy is st.nothing():
        return OneOf(())
    return Unknown(kind.__name__.removesuffix("Strategy").lower())


def _transformed(shape: Shape, strategy: Any) -> Shape:
    for method, function in internals.transformations(strategy):
        shape = Mapped(shape, function) if method == "map" else Filtered(shape, function)
    return shape


def _read_call(function: Callable[..., Any], args: Any, kwargs: Any) -> Shape:
    name = function.__name__
    if function is not inspect.unwrap(getattr(st, name, itself)):
        return Unknown(name)
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    given = bound.arguments
    sizes = given.get("min_size") or 0, given.get("max_size")
    match name:
        case "integers":
            return Integers(_optional(int, given["min_value"]), _optional(int, given["max_value"]))
        case "booleans":
            return Booleans()
        case "floats":
            drawn = function(*args, **kwargs)
            drawn = drawn if given["width"] == 64 else drawn.mapped_strategy
            low, high, smallest = drawn.min_value, drawn.max_value, drawn.smallest_nonzero_magnitude
            return Floats(low, high, drawn.allow_nan, smallest, int(given["width"]))
        case "fractions":
            low, high = (_optional(Fraction, given[bound]) for bound in ("min_value", "max_value"))
            return Fractions(low, high, given["max_denominator"])
        case "characters":
            return _characters(function(*args, **kwargs))
        case "text":
            drawn = function(*args, **kwargs)
            if type(drawn) is internals.JustStrategy:
                return _read(drawn)
            if hasattr(drawn.element_strategy, "intervals"):
                return Text(_characters(drawn.element_strategy), *sizes)
            return Mapped(Lists(_read(given["alphabet"]), *sizes, ()), "".join)
        case "binary":
            return Binary(*sizes)
        case "lists":
            keys = itself if given["unique"] else given["unique_by"] or ()
            return Lists(_read(given["elements"]), *sizes, keys if isinstance(keys, tuple) else (keys,))
        case "tuples":
            return Tuples(tuple(map(_read, args)))
        case "sets" | "frozensets":
            return Sets(_read(given["elements"]), *sizes, set if name == "sets" else frozenset)
        case "dictionaries":
            return Dictionaries(_read(given["keys"]), _read(given["values"]), *sizes, given["dict_class"])
        case "builds":
            drawn = function(*args, **kwargs)
            keywords = {keyword: _read(strategy) for keyword, strategy in drawn.kwargs.items()}
            return Builds(drawn.target, tuple(map(_read, drawn.args)), keywords)
        case "none" | "just" | "sampled_from" | "one_of" | "from_type":
            return _read(function(*args, **kwargs))
    return Unknown(name)


def _characters(strategy: Any) -> Characters:
    return Characters(tuple((low, high) for low, high in strategy.intervals.intervals))


def _optional(convert: Callable[[Any], Any], value: Any) -> Any:
    return None if value is None else convert(value)
