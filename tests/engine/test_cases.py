"""A case reaches its check as it was drawn, and survives a report."""

import json
import struct
from collections import Counter
from decimal import Decimal
from enum import IntEnum

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck.engine.cases import Place, decoded, encoded, stored_text
from lemmacheck.engine.signals import MisusedClaim

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.builds(lambda: -(10**5000)),
    st.floats(),
    st.text(st.characters(codec=None), max_size=1),
    st.sampled_from(["$set", '{"$set":[]}']),
    st.binary(),
    st.fractions(),
    st.decimals(allow_nan=False),
    st.complex_numbers(),
)
KEYS = st.recursive(
    SCALARS, lambda keys: st.tuples(keys, keys) | st.frozensets(keys, max_size=2), max_leaves=4
)
VALUES = st.recursive(
    SCALARS | st.sets(KEYS, max_size=3) | st.binary().map(bytearray) | st.just(Decimal("sNaN")),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
    max_leaves=6,
)


def exactly(value):
    """Equal only for values of the same types, with floats compared bit by bit."""
    if isinstance(value, set | frozenset):
        return type(value), sorted(repr(exactly(item)) for item in value)
    if isinstance(value, list | tuple | dict):
        return type(value), [exactly(item) for item in (value.items() if type(value) is dict else value)]
    if isinstance(value, float | complex):
        return type(value), struct.pack("dd", value.real, value.imag)
    return type(value), hex(value) if type(value) is int else repr(value)


@settings(max_examples=300)
@given(value=VALUES)
def test_any_listed_value_comes_back_from_a_report(value):
    stored = json.loads(
        json.dumps(Place("check", encoded({"x": value}), 0, None).counterexample(), allow_nan=False)
    )
    assert exactly(decoded(stored_text(stored))["x"]) == exactly(value)


def test_tuples_and_arrays_arrive_as_lists_unless_they_must_be_hashable():
    case = {"x": (np.eye(1), {(1, (2,))}, {(): np.float32("inf")})}
    assert decoded(encoded(case)) == {"x": [[[1.0]], {(1, (2,))}, {(): float("inf")}]}


def test_an_untagged_report_keeps_a_key_that_looks_like_a_tag():
    assert decoded(stored_text({"input": {"x": {"$set": [1]}}})) == {"x": {"$set": [1]}}


@pytest.mark.parametrize(
    "value", [Counter("a"), IntEnum("Colour", "red").red, range(3), np.datetime64(0, "ns")]
)
def test_nothing_else_is_changed_silently(value):
    with pytest.raises(MisusedClaim, match="cannot hold"):
        encoded({"x": [value]})


def test_a_drawn_nan_shrinks_and_replays(claim):
    claim.search({"table": st.dictionaries(st.binary(), st.floats())})(
        lambda table: all(x == x for x in table.values())
    )
    result = checked(claim)
    assert repr(decoded(stored_text(result["counterexample"]))) == "{'table': {b'': nan}}"
    assert replayed(claim, result)["verdict"] == "refuted"
