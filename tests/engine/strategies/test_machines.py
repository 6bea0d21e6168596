"""A state machine is a search."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    consumes,
    initialize,
    invariant,
    precondition,
    rule,
)
from in_process import checked, replayed

from lemmacheck import Claim
from lemmacheck.engine.exceptions import MisusedClaim


def bank(overdraws):
    class Bank(RuleBasedStateMachine):
        accounts = Bundle("accounts")

        @initialize()
        def open_bank(self):
            self.balances = []

        @rule(target=accounts, amount=st.integers(0, 100))
        def open(self, amount):
            self.balances.append(amount)
            return len(self.balances) - 1

        @rule(account=accounts, amount=st.integers(0, 100))
        def withdraw(self, account, amount):
            if amount <= self.balances[account] + overdraws:
                self.balances[account] -= amount

        @precondition(lambda self: len(self.balances) > 3)
        @rule(account=consumes(accounts))
        def close(self, account):
            self.balances[account] = 0

        @invariant()
        def is_solvent(self):
            assert min(self.balances, default=0) >= 0

    claim = Claim("bank", "no balance is negative")
    claim.machine(Bank, draws=20)
    return claim


def test_the_counterexample_is_the_steps_that_a_person_would_type():
    result = checked(bank(overdraws=1))
    assert result["counterexample"]["steps"] == [
        "state = Bank()",
        "state.open_bank()",
        "accounts_0 = state.open(amount=0)",
        "state.withdraw(account=accounts_0, amount=1)",
        "state.is_solvent()",
    ]
    assert replayed(bank(overdraws=1), result)["counterexample"]["steps"] == result["counterexample"]["steps"]
    mended = replayed(bank(overdraws=0), result)
    assert (mended["verdict"], "not_replayed" in mended) == ("holds", False)


def test_a_right_machine_holds_with_the_same_runs_for_a_seed():
    first = checked(bank(overdraws=0))
    assert first["verdict"] == "holds" and first["evidence"] == checked(bank(overdraws=0))["evidence"]


class Counts(RuleBasedStateMachine):
    steps = torn_down = 0

    @rule()
    def tick(self):
        self.steps += 1
        assert str(self.steps).zfill(3).isascii() and len(bin(self.steps)) < 10

    def teardown(self):
        Counts.torn_down += 1


def test_it_reaches_long_runs_unless_its_settings_bound_them(claim):
    claim.machine(Counts, draws=20)
    assert len(checked(claim)["counterexample"]["steps"]) == 1 + 128 and Counts.torn_down
    bounded = Claim("bounded", "a statement")
    bounded.machine(Counts, settings=settings(stateful_step_count=100), draws=20)
    assert checked(bounded)["verdict"] == "holds"


def test_an_invariant_that_returns_its_verdict_is_a_mistake_in_the_claim(claim):
    class Careless(Counts):
        @invariant()
        def is_small(self):
            return self.steps < 0

    claim.machine(Careless)
    with pytest.raises(MisusedClaim, match="assert it"):
        checked(claim)
