"""A search reaches long inputs, and the limit of a count, and draws only what its strategy allows."""

import math

import pytest
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import count
from lemmacheck.engine.kinds import kind_named


@pytest.fixture(autouse=True)
def brief_shrinking(monkeypatch):
    monkeypatch.setattr(kind_named("search"), "shrink_steps", 10)


LOSSES = st.tuples(st.floats(0, 1), st.floats(0, 1))


@pytest.mark.parametrize(
    ("strategy", "size"),
    [
        (st.lists(st.booleans()), len),
        (st.text(), len),
        (st.binary(), len),
        (st.sets(st.integers()), len),
        (st.lists(st.lists(st.integers(0, 1)), max_size=3), lambda rows: max(map(len, rows), default=0)),
        (st.tuples(st.lists(st.booleans()), st.lists(st.booleans())), lambda pair: min(map(len, pair))),
    ],
    ids=["list", "text", "bytes", "set", "inner list", "two lists"],
)
def test_a_fault_past_a_hundred_items_is_found(claim, strategy, size):
    claim.search({"items": strategy}, draws=20)(lambda items: size(items) <= 100)
    result = checked(claim)
    assert (result["verdict"], replayed(claim, result)["verdict"]) == ("refuted", "refuted")


@pytest.mark.parametrize("seed", range(3))
def test_a_slow_drift_breaks_its_bound(claim, seed):
    @claim.search({"rounds": st.lists(LOSSES, min_size=1)})
    def never_learns(rounds):
        regret = sum((a + b) / 2 for a, b in rounds) - min(map(sum, zip(*rounds, strict=True)))
        count("regret", regret, at_most=5 * math.sqrt(len(rounds)))

    assert checked(claim, seed)["verdict"] == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_several_numbers_are_large_at_once(claim, seed):
    games = {"rate": st.floats(0, 1), "reward": st.floats(0, 1), "rounds": st.integers(1, 5000)}
    claim.search(games, draws=20)(lambda rate, reward, rounds: rate * reward * rounds < 4500)
    assert checked(claim, seed)["verdict"] == "refuted"


def test_a_number_keeps_off_a_bound_that_is_excluded(claim):
    claim.search({"x": st.floats(0, 1, exclude_max=True), "n": st.integers(max_value=9)}, draws=40)(
        lambda x, n: x < 1 and n <= 9
    )
    assert checked(claim)["verdict"] == "holds"


def test_the_short_case_that_strains_a_limit_is_repeated(claim):
    @claim.search({"items": st.lists(st.integers(0, 7))})
    def stumbles_on_one_item(items):
        count("mistakes", items.count(5), at_most=130)

    assert checked(claim)["verdict"] == "refuted"


def test_a_count_is_climbed_to_a_narrow_peak(claim):
    @claim.search({"x": st.integers(0, 10**6)})
    def peaks(x):
        count("steps", 10**6 - abs(x - 618_034), at_most=10**6 - 500)

    assert checked(claim)["verdict"] == "refuted"


def test_guided_cases_keep_to_the_strategy_and_repeat(claim):
    seen = []
    items = st.lists(st.integers(3, 90).filter(lambda x: x % 3), min_size=2, max_size=50, unique=True)

    @claim.search({"items": items, "word": st.text("ab", max_size=30)}, draws=20)
    def is_valid(items, word):
        seen.append((items, word))
        count("sum", sum(items), at_most=10**4)
        assert 2 <= len(set(items)) == len(items) <= 50 and all(3 <= x <= 90 and x % 3 for x in items)
        assert len(word) <= 30 and set(word) <= set("ab")

    first, second = checked(claim), checked(claim)
    assert (first["verdict"], first["evidence"]) == ("holds", second["evidence"])
    assert seen[: len(seen) // 2] == seen[len(seen) // 2 :]
