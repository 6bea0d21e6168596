import enum
import math
import sys
from collections import OrderedDict
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from lemmacheck.engine.strategies import shapes
from lemmacheck.engine.strategies.shapes import Unknown, itself, parts_of, shape_of

ANY_INT, BOOLS, NONE = shapes.Integers(None, None), shapes.Booleans(), shapes.SampledFrom((None,))
LARGEST = sys.float_info.max


class Colour(enum.Enum):
    RED, BLUE = 1, 2


@dataclass
class Point:
    x: int
    y: int = 0


@st.composite
def integers(draw):
    return draw(st.text())


@pytest.mark.parametrize(
    ("strategy", "shape"),
    [
        (st.integers(min_value=3), shapes.Integers(3, None)),
        (st.from_type(int), ANY_INT),
        (st.floats(), shapes.Floats(-math.inf, math.inf, True, 5e-324, 64)),
        (st.floats(0, 1, exclude_max=True), shapes.Floats(0.0, 1 - 2**-53, False, 5e-324, 64)),
        (st.floats(allow_infinity=False), shapes.Floats(-LARGEST, LARGEST, True, 5e-324, 64)),
        (st.floats(-1, 1, width=16, allow_subnormal=False), shapes.Floats(-1.0, 1.0, False, 2**-14, 16)),
        (st.fractions("1/2", max_denominator=4), shapes.Fractions(Fraction(1, 2), None, 4)),
        (st.characters(codec="ascii"), shapes.Characters(((0, 127),))),
        (st.text(), shapes.Text(shapes.Characters(((0, 0xD7FF), (0xE000, 0x10FFFF))), 0, None)),
        (
            st.text("abd", min_size=1, max_size=2),
            shapes.Text(shapes.Characters(((97, 98), (100, 100))), 1, 2),
        ),
        (st.text(""), shapes.SampledFrom(("",))),
        (st.binary(max_size=4), shapes.Binary(0, 4)),
        (st.sampled_from(Colour), shapes.SampledFrom((Colour.RED, Colour.BLUE))),
        (st.none() | st.booleans(), shapes.OneOf((NONE, BOOLS))),
        (st.nothing(), shapes.OneOf(())),
        (st.lists(st.integers(), unique=True), shapes.Lists(ANY_INT, 0, None, (itself,))),
        (st.lists(st.integers(), unique_by=(abs, str)), shapes.Lists(ANY_INT, 0, None, (abs, str))),
        (st.tuples(st.integers(), st.none()), shapes.Tuples((ANY_INT, NONE))),
        (st.frozensets(st.integers(), min_size=1), shapes.Sets(ANY_INT, 1, None, frozenset)),
        (
            st.dictionaries(st.integers(), st.booleans(), dict_class=OrderedDict),
            shapes.Dictionaries(ANY_INT, BOOLS, 0, None, OrderedDict),
        ),
        (st.builds(Point), shapes.Builds(Point, (), {"x": ANY_INT})),
        (st.integers().filter(bool).map(abs), shapes.Mapped(shapes.Filtered(ANY_INT, bool), abs)),
        (st.just(1).map(str).filter(len), shapes.Filtered(shapes.Mapped(shapes.SampledFrom((1,)), str), len)),
        (
            (st.none() | st.integers()).map(repr).filter(len),
            shapes.Filtered(shapes.Mapped(shapes.OneOf((NONE, ANY_INT)), repr), len),
        ),
        (st.recursive(st.none(), st.lists), Unknown("recursive")),
        (st.from_regex("a"), Unknown("from_regex")),
        (st.integers().flatmap(st.just), Unknown("flatmap")),
        (st.data(), Unknown("data")),
        (integers(), Unknown("integers")),
    ],
)
def test_a_strategy_is_described(strategy, shape):
    assert shape_of(strategy) == shape


def test_an_unknown_strategy_is_found_at_any_depth():
    shape = shape_of(st.lists(st.builds(Point, y=st.tuples(st.none() | st.uuids()))))
    assert [part for part in parts_of(shape) if isinstance(part, Unknown)] == [Unknown("uuids")]


def test_bad_arguments_are_hypothesis_own_error():
    with pytest.raises(InvalidArgument):
        shape_of(st.integers(2, 1))
