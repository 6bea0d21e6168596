"""Which cases a check meets, and when they are too few for a pass."""

import sys

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from in_process import checked

from lemmacheck import (
    premise,
)
from lemmacheck.importing import import_file


def test_cases_depend_on_the_seed_and_not_on_what_is_imported(claim, tmp_path):
    seen = []
    claim.search({"x": st.integers(0, 10**9)}, draws=40)(lambda x: seen.append(x))

    def cases(seed):
        seen.clear()
        checked(claim, seed)
        return list(seen)

    before = cases(1)
    (tmp_path / "literals.py").write_text(f"NUMBERS = {tuple(range(10**6, 10**6 + 500))}")
    import_file(tmp_path / "literals.py")
    assert cases(1) == before != cases(2)
    # Hypothesis's own engine caches the literals of the modules that are loaded.
    given(st.integers(0, 10**9))(lambda x: None)()
    assert cases(1) == before


def test_a_rare_premise_is_inconclusive(claim):
    claim.exhaustive([{"x": x} for x in range(100)])(lambda x: premise(x < 5))
    result = checked(claim)
    assert (result["verdict"], result["evidence"][0]["premise_met"]) == ("inconclusive", 5)


def test_code_that_uses_the_global_generator_gets_fresh_coins_for_each_case(claim):
    coins = set()
    claim.search({"x": st.integers()}, draws=20)(lambda x: coins.add((x, np.random.random())))
    checked(claim)
    assert len({coin for _, coin in coins}) == len(coins) > 100


def test_examples_do_not_hide_a_strategy_that_draws_nothing(claim):
    claim.search({"x": st.integers().filter(lambda x: False)}, examples=[{"x": 0}])(lambda x: None)
    assert checked(claim)["verdict"] == "inconclusive"


def test_examples_do_not_hide_a_premise_that_the_search_never_met(claim):
    claim.search({"x": st.integers(0, 10**6)}, examples=[{"x": -x} for x in range(1, 99)])(
        lambda x: premise(x < 0)
    )
    assert checked(claim)["verdict"] == "inconclusive"


@st.composite
def nearly_always_rejected(draw):
    assume((x := draw(st.integers(0, 10**6))) == 0)
    return x


@pytest.mark.parametrize(
    ("strategy", "verdict"),
    [
        (st.integers(0, 199).filter(lambda x: x == 7), "inconclusive"),
        (st.sampled_from(range(200)).filter(lambda x: x * x == 49), "inconclusive"),
        (st.integers(0, 10**9).filter(lambda x: x * x == 0), "inconclusive"),
        (nearly_always_rejected(), "inconclusive"),
        (st.booleans(), "holds"),
        (st.just(3), "holds"),
        (st.integers(0, 9).filter(lambda x: x % 2), "holds"),
    ],
)
def test_a_filter_that_leaves_next_to_nothing_is_inconclusive(claim, strategy, verdict):
    claim.search({"x": strategy}, examples=[{"x": x} for x in range(50)])(lambda x: None)
    assert checked(claim)["verdict"] == verdict


def test_code_keeps_the_recursion_limit_that_it_sets(claim):
    def depth(n):
        return n and 1 + depth(n - 1)

    claim.search({"x": st.integers()}, draws=20)(lambda x: depth(5000) == 5000)
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(100_000)
    try:
        assert checked(claim)["verdict"] == "holds"
    finally:
        sys.setrecursionlimit(usual)
