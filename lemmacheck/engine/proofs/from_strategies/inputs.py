"""Turns the shape of a strategy into unknowns: one value that stands for all that the strategy can draw.

It uses only the methods of `Unknowns`. So the same code makes the plain input of a counterexample, from the
values that z3 gave to those unknowns.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any, assert_never

from hypothesis.errors import UnsatisfiedAssumption

from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.refusals import PathStop, Refusal
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.strategies import shapes
from lemmacheck.engine.strategies.shapes import Shape

_MOST_OPTIONS_TO_FORK = 8
_MOST_DENOMINATORS_TO_FORK = 64


class StrategyInputs:
    """`size` caps each collection that has no `max_size`, or with `caps_all` every one."""

    def __init__(self, unknown: Unknowns, size: int | None = None, *, caps_all: bool = False) -> None:
        self._unknown, self._size, self._caps_all = unknown, size, caps_all
        self._call = unknown.call
        self.capped_lengths: list[tuple[Any, int]] = []  # each with its least value

    def arguments(self, described: Mapping[str, Shape]) -> dict[str, Any]:
        return {name: self._value(name, shape, is_item=False) for name, shape in described.items()}

    def _value(self, name: str, shape: Shape, *, is_item: bool) -> Any:
        """Items of collections are many, so their alternatives are merged where they can be."""
        unknown, call = self._unknown, self._call
        match shape:
            case shapes.Integers(low, high):
                return unknown.drawn_integer(name, low, high)
            case shapes.Booleans():
                return unknown.boolean(name)
            case shapes.Floats():
                return unknown.drawn_float(name, shape)
            case shapes.Fractions():
                return self._fraction(name, shape)
            case shapes.Characters(ranges):
                return unknown.drawn_string(str, name, ranges, 1, 1)
            case shapes.Text() | shapes.Binary():
                length, most = self._length(name, shape)
                if not is_item:
                    length = most = _fork_over(length, shape.min_size, most)
                if isinstance(shape, shapes.Binary):
                    return unknown.drawn_string(bytes, name, ((0, 255),), length, most)
                return unknown.drawn_string(str, name, shape.alphabet.ranges, length, most)
            case shapes.SampledFrom(values):
                place = unknown.integer(f"option of {name}", 0, len(values) - 1)
                if not is_item and len(values) <= _MOST_OPTIONS_TO_FORK:
                    place = _fork_over(place, 0, len(values) - 1)
                return call(operator.getitem, values, place)
            case shapes.OneOf(options):
                unknown.assume(bool(options))
                last = len(options) - 1
                place = _fork_over(unknown.integer(f"option of {name}", 0, last), 0, last)
                return self._value(f"{name}|{place}", options[place], is_item=is_item)
            case shapes.Lists(items, _, _, keys):
                values = self._items(name, shape, items)
                for key in keys:
                    self._assume_distinct([self._apply(key, it) for it in values])
                return call(list, values)
            case shapes.Tuples(items):
                return tuple(self._value(f"{name}[{at}]", it, is_item=is_item) for at, it in enumerate(items))
            case shapes.Sets(items, _, _, set_class):
                self._assume_distinct(values := self._items(name, shape, items))
                return self._apply(set_class, call(list, values))
            case shapes.Dictionaries(keys_shape, values_shape, _, _, dict_class):
                pairs = self._items(name, shape, shapes.Tuples((keys_shape, values_shape)))
                self._assume_distinct([key for key, _ in pairs])
                return self._apply(dict_class, call(list, pairs))
            case shapes.Builds(target, args, kwargs):
                given = self._value(name, shapes.Tuples(args), is_item=is_item)
                named = {key: self._value(f"{name}.{key}", it, is_item=is_item) for key, it in kwargs.items()}
                return self._apply(target, *given, **named)
            case shapes.Mapped(source, function):
                return self._apply(function, self._value(name, source, is_item=is_item))
            case shapes.Filtered(source, condition):
                value = self._value(name, source, is_item=is_item)
                unknown.assume(self._apply(bool, self._apply(condition, value)))
                return value
            case shapes.Unknown():
                raise cannot_read(shape)
            case _:
                assert_never(shape)

    def _length(self, name: str, shape: shapes.Sized) -> tuple[Any, Any]:
        """The length, and the most that it can be."""
        most = most_items(shape, self._size, caps_all=self._caps_all)
        length = self._unknown.integer(f"len({name})", shape.min_size, most)
        if shape.max_size is None or self._caps_all:
            self.capped_lengths.append((length, shape.min_size))
        return length, length if most is None else most

    def _items(self, name: str, shape: shapes.Sized, items: Shape) -> tuple[Any, ...]:
        length, most = self._length(name, shape)
        places = range(_fork_over(length, shape.min_size, most))
        return tuple([self._value(f"{name}[{place}]", items, is_item=True) for place in places])

    def _fraction(self, name: str, shape: shapes.Fractions) -> Any:
        unknown, most = self._unknown, shape.max_denominator
        if most is None:
            value = unknown.real(name)
        else:
            denominator = unknown.integer(f"denominator of {name}", 1, most)
            if most <= _MOST_DENOMINATORS_TO_FORK:
                denominator = _fork_over(denominator, 1, most)
            value = self._call(Fraction, unknown.integer(f"numerator of {name}"), denominator)
        unknown.assume(shape.low is None or value >= shape.low, shape.high is None or value <= shape.high)
        return value

    def _assume_distinct(self, values: Any) -> None:
        for this, that in combinations(values, 2):
            self._unknown.assume(self._call(operator.not_, self._apply(operator.contains, (this,), that)))

    def _apply(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """An error in a strategy's own function is no fault of the code."""
        try:
            return self._unknown.drawn_by(function, *arguments, **keywords)
        except UnsatisfiedAssumption:
            raise PremiseUnmet from None
        except (PathStop, PremiseUnmet):
            raise
        except Exception as error:
            name = getattr(function, "__name__", "a function")
            raise Refusal(f"for some values, {name} in a strategy raises {type(error).__name__}") from None


def cannot_read(shape: shapes.Unknown) -> Refusal:
    return Refusal(f"the strategy `{shape.name}` cannot be turned into unknowns")


def most_items(shape: shapes.Sized, size: int | None, *, caps_all: bool) -> int | None:
    """The cap on a collection in the round of this size."""
    if size is None or (shape.max_size is not None and (shape.max_size <= size or not caps_all)):
        return shape.max_size
    return max(size, shape.min_size)


def _fork_over(number: Any, low: int, high: int) -> int:
    """Its plain value, by bisection. In a proof, each value gets a path of its own."""
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if number <= middle else (middle + 1, high)
    return low
