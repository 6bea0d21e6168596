"""A case reaches its check as it was drawn, and survives a report."""

import asyncio
import dataclasses
import datetime
import enum
import json
import struct
from collections import Counter, deque
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import assume, event, example, given, note, settings, target
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from in_process import checked, replayed

from lemmacheck import Claim
from lemmacheck.engine.cases.encoding import CaseNote, decode, encode, is_exact, stored_text
from lemmacheck.engine.exceptions import MisusedClaim


class Colour(enum.IntEnum):
    RED = 1
    GREEN = 2


@dataclasses.dataclass
class Stay:
    first: datetime.date
    nights: int


class Opaque:
    def __init__(self, size):
        self.size = size


SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.builds(lambda: -(10**5000)),
    st.floats(),
    st.text(st.characters(codec=None)),
    st.sampled_from(["$set", '{"$set":[]}', "\ud83d\ude00", "$repr"]),
    st.binary(),
    st.fractions(),
    st.decimals(allow_nan=False),
    st.complex_numbers(),
)
KEYS = st.recursive(
    SCALARS, lambda keys: st.tuples(keys, keys) | st.frozensets(keys, max_size=2), max_leaves=4
)
STORABLE = st.recursive(
    SCALARS
    | st.sets(KEYS, max_size=3)
    | st.binary().map(bytearray)
    | st.just(Decimal("sNaN"))
    | arrays.arrays(
        st.sampled_from(["u1", ">i4", "f8", "c16", "?"]), arrays.array_shapes(min_dims=0, min_side=0)
    )
    | arrays.from_dtype(np.dtype("i2")),
    lambda values: (
        st.lists(values, max_size=3) | st.tuples(values) | st.dictionaries(KEYS, values, max_size=3)
    ),
    max_leaves=6,
)
OTHERS = [
    st.dates(),
    st.times(timezones=st.just(datetime.UTC)),
    st.datetimes(),
    st.timedeltas(),
    st.uuids(),
    st.ip_addresses(),
    st.slices(9),
    st.permutations("abcd"),
    st.characters(),
    st.from_regex(r"a+b?", fullmatch=True),
    st.fixed_dictionaries({"a": st.integers()}, optional={"b": st.none()}),
    st.shared(st.integers()),
    st.integers(0, 3).flatmap(lambda size: st.lists(st.booleans(), min_size=size)),
    st.integers().filter(lambda number: number % 2),
    st.deferred(lambda: st.integers()),
    st.sampled_from(Colour),
    st.from_type(Stay),
    st.builds(Opaque, st.integers()),
    st.text().map(Counter),
    st.lists(st.integers()).map(deque),
    arrays.arrays("M8[D]", 2),
    arrays.arrays("f4", (2, 3)).map(np.transpose),
]
ANY_VALUE = st.recursive(
    STORABLE | st.one_of(OTHERS),
    lambda values: (
        st.lists(values, max_size=3) | st.tuples(values, values) | st.dictionaries(st.dates(), values)
    ),
    max_leaves=8,
)


def exactly(value):
    """Equal only for values of the same types, with floats compared bit by bit."""
    if isinstance(value, set | frozenset):
        return type(value), sorted(repr(exactly(item)) for item in value)
    if isinstance(value, list | tuple | dict):
        return type(value), [exactly(item) for item in (value.items() if isinstance(value, dict) else value)]
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tobytes()
    if isinstance(value, float | complex):
        return type(value), struct.pack("dd", value.real, value.imag)
    if isinstance(value, Opaque):
        return Opaque, value.size
    return type(value), hex(value) if type(value) is int else repr(value)


@settings(max_examples=200)
@given(value=STORABLE)
def test_json_holds_these_values_exactly(value):
    stored = CaseNote("check", 0, None, text := encode({"x": value}), None, None).stored()
    assume(is_exact(text))  # a NaN with a payload inside an array may not survive Python's float
    stored = json.loads(json.dumps(stored, allow_nan=False))
    assert exactly(decode(stored_text(stored))["x"]) == exactly(value)


@pytest.mark.parametrize("strategy", [*OTHERS, *[ANY_VALUE] * 25], ids=lambda _: "")
def test_a_value_is_the_same_in_the_strategy_the_check_and_the_replay(claim, strategy, request, no_shrinking):
    drawn, seen = [], []

    noted = strategy.map(lambda value: drawn.append(exactly(value)) or value)

    @claim.search({"value": noted, "other": st.integers()}, draws=12)
    def fails_in_the_end(value, other):
        seen.append(exactly(value))
        assert len(seen) < 10

    result = checked(claim, seed=request.node.callspec.indices["strategy"])
    assert all(it in drawn for it in seen) and result["verdict"] == "refuted"
    failed, seen[:] = seen[-1], [None] * 10
    again = replayed(claim, result)
    assert (again["verdict"], seen[10:], "not_replayed" in again) == ("refuted", [failed], False)


@pytest.fixture
def no_shrinking(monkeypatch):
    from lemmacheck.engine.kinds import kind_named

    monkeypatch.setattr(kind_named("search"), "shrink_steps", 0)


def test_a_listed_object_arrives_as_it_is_and_replays_by_its_place(claim):
    stays = [Stay(datetime.date(2020, 1, day), 2) for day in (1, 2)]
    claim.exhaustive([{"stay": stay} for stay in stays])(lambda stay: stay is stays[0])
    result = checked(claim)
    assert (result["counterexample"]["place"], result["counterexample"]["shown"]) == (1, True)
    assert replayed(claim, result)["verdict"] == "refuted"


def test_a_strided_view_stays_one_and_is_a_copy(claim):
    base = np.arange(10)

    @claim.exhaustive([{"view": base[8::-2]}])
    def changes_it(view):
        assert view.strides == (-16,) and view.tolist() == [8, 6, 4, 2, 0]
        view[:] = 0

    assert checked(claim)["verdict"] == "holds" and base[8] == 8


@pytest.mark.parametrize("cases", [[{"items": [[1]]}], {"items": st.just([[1]]), "n": st.integers()}])
def test_a_check_may_change_its_arguments_and_the_report_shows_them_as_they_were(claim, cases):
    @claim.search(cases)
    def empties(items, n=5):
        assert items[0].pop() == 1
        return n < 5

    assert checked(claim)["counterexample"]["input"]["items"] == [[1]]


def test_a_replay_that_would_draw_another_value_runs_the_whole_claim():
    def claim_on(first_day):
        claim = Claim("days", "no day is the 5th")
        claim.search({"day": st.integers(0, 9).map(lambda it: datetime.date(2020, 1, first_day + it))})(
            lambda day: day.day != 5
        )
        return claim

    again = replayed(claim_on(2), checked(claim_on(1)))
    assert again["verdict"] == "refuted" and "not_replayed" in again


def test_an_untagged_report_keeps_a_key_that_looks_like_a_tag():
    assert decode(stored_text({"input": {"x": {"$set": [1]}}})) == {"x": {"$set": [1]}}


def test_a_drawn_nan_shrinks_and_replays(claim):
    claim.search({"table": st.dictionaries(st.binary(), st.floats())})(
        lambda table: all(x == x for x in table.values())
    )
    result = checked(claim)
    assert repr(decode(stored_text(result["counterexample"]))) == "{'table': {b'': nan}}"
    assert replayed(claim, result)["verdict"] == "refuted"


def test_draws_and_notes_are_reported_shrunk_and_replayed(claim):
    @claim.search({"data": st.data()})
    def is_below(data):
        low = data.draw(st.integers(0, 100))
        high = data.draw(st.integers(low, 200), label="high")
        note(f"width {high - low}")
        assert high - low < 17

    result = checked(claim)
    found = result["counterexample"]
    assert (found["draws"], found["notes"]) == (["Draw 1: 0", "Draw 2 (high): 17"], ["width 17"])
    assert replayed(claim, result)["counterexample"]["draws"] == found["draws"]


def test_a_drawn_function_and_a_drawn_random_replay(claim):
    @claim.search(
        {"f": st.functions(like=lambda x: x, returns=st.integers(), pure=True), "rng": st.randoms()}
    )
    def is_monotone(f, rng):
        return f(0) <= f(rng.randint(1, 9))

    assert replayed(claim, checked(claim))["verdict"] == "refuted"


def test_events_are_counted_and_a_target_is_climbed(claim):
    peak = [600_000, 18_034]
    at_the_peak = range(618_000, 618_100).__contains__  # compiled, so only the target leads there

    @claim.search({"x": st.integers(0, 10**6)})
    def peaks(x):
        event("even" if x % 2 == 0 else "odd")
        target(-abs(x - sum(peak)))
        assert not at_the_peak(x)

    result = checked(claim)
    assert result["verdict"] == "refuted" and set(result["evidence"][0]["events"]) == {"even", "odd"}


def test_examples_run_first_and_one_may_be_expected_to_fail(claim):
    seen = []

    @claim.search({"x": st.integers(1, 9)}, draws=5)
    @example(0).xfail(raises=ZeroDivisionError)
    @example(x=-1)
    def divides(x):
        seen.append(x)
        assume(x != 5)
        assert 1 / x

    assert checked(claim)["verdict"] == "holds" and list(dict.fromkeys(seen))[:2] == [0, -1]
    example(3).xfail()(divides)
    assert checked(claim)["counterexample"]["input"] == {"x": 3}


def test_a_check_may_be_async(claim):
    @claim.search({"x": st.integers()})
    async def waits(x):
        await asyncio.sleep(0)
        assert x < 7

    assert checked(claim)["counterexample"]["input"] == {"x": 7}


def test_a_search_with_no_cases_runs_once(claim):
    claim.search()(lambda: False)
    assert checked(claim)["verdict"] == "refuted"


def test_the_recursion_limit_is_pythons_own(claim):
    def depth(n):
        return n and 1 + depth(n - 1)

    claim.search({"n": st.integers(1500, 1600)})(lambda n: depth(n) == n)
    assert checked(claim)["counterexample"]["got"] == "RecursionError"


def test_a_bad_strategy_inside_the_check_is_no_refutation(claim):
    claim.search({"data": st.data()})(lambda data: data.draw(st.integers(5, 1)) > 0)
    with pytest.raises(MisusedClaim, match="max_value"):
        checked(claim)


def test_a_strategy_without_its_brackets_is_told_so(claim):
    claim.search({"x": st.integers})(lambda x: None)
    with pytest.raises(MisusedClaim, match="may lack its brackets"):
        checked(claim)
