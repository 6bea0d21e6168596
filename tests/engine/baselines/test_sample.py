"""A baseline's sample shows whether the strategies have become narrower."""

from dataclasses import dataclass

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from in_process import freeze_if_large

from lemmacheck import Claim
from lemmacheck.engine.baselines.comparison import evidence_lost
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, Survey, check_claim


@dataclass
class Point:
    x: int


@st.composite
def spans(draw, most):
    low = draw(st.integers(0, 50))
    return low, draw(st.integers(low, most))


def anything(cases, **options):
    claim = Claim("anything", "s")
    claim.search(cases, draws=20, **options)(lambda **case: True)
    return claim


NARROW_AND_WIDE = [
    (st.integers(0, 1), st.integers(0, 3000)),
    (st.integers(0, 10**6), st.integers()),
    (st.integers(0, 99).filter(lambda x: x % 3 == 1), st.integers(0, 99)),
    (st.integers(0, 9), st.none() | st.integers(0, 9)),
    (st.sampled_from("ac"), st.sampled_from("abc")),
    (st.lists(st.booleans(), max_size=50), st.lists(st.booleans())),
    (st.lists(st.booleans(), min_size=1), st.lists(st.booleans())),
    (st.text("ab"), st.text()),
    (st.floats(0, 1), st.floats()),
    (st.builds(Point, st.integers(0, 9)), st.builds(Point, st.integers(0, 999))),
    (spans(60), spans(1000)),
]


def losses(before, after, seed=0):
    freeze_if_large()
    old = check_claim(before, RunConfig(0, "ci", {}, {}, 1e-8), Watcher(), Survey(is_guided=False))
    new = check_claim(
        after, RunConfig(seed, "ci", {}, {}, 1e-8), Watcher(), Survey(old["evidence"], is_guided=False)
    )
    return list(evidence_lost(old, new, is_same_profile=True))


@pytest.mark.parametrize(("narrow", "wide"), NARROW_AND_WIDE, ids=range(len(NARROW_AND_WIDE)))
def test_a_narrower_strategy_is_weaker_and_a_wider_one_is_not(narrow, wide):
    narrow, wide = anything({"x": narrow}), anything({"x": wide})
    assert "the strategies no longer draw" in losses(wide, narrow, seed=1)[0]
    assert losses(wide, wide, seed=1) == losses(narrow, wide) == []


def test_a_value_that_follows_the_order_of_a_set_is_not_lost_under_another_hash_seed(monkeypatch):
    orders = (st.lists(st.booleans()).map(lambda xs: xs[::-1]), st.lists(st.booleans()).map(lambda xs: xs[:]))
    before, after = (anything({"x": it}) for it in orders)
    assert losses(before, after)
    monkeypatch.setattr("lemmacheck.engine.baselines.sample.hash_fingerprint", lambda: -1)
    assert not losses(before, after)


def test_a_machine_with_fewer_rules_is_weaker():
    class Pushes(RuleBasedStateMachine):
        @rule()
        def push(self):
            pass

    class AlsoPops(Pushes):
        @rule()
        def pop(self):
            pass

    fewer, more = Claim("stack", "s"), Claim("stack", "s")
    fewer.machine(Pushes, draws=10)
    more.machine(AlsoPops, draws=10)
    assert "the number of rules went from 2 to 1" in losses(more, fewer, seed=1)[0]
    assert not losses(fewer, more)


def test_an_argument_may_be_renamed_or_added_but_not_dropped():
    before = anything({"x": st.integers(), "y": st.text()})
    assert not losses(before, anything({"flag": st.booleans(), "x": st.integers(), "y": st.text()}))
    assert not losses(before, anything({"number": st.integers(), "y": st.text()}))
    assert losses(before, anything({"x": st.integers()}))
