import time

import pytest
from hypothesis import strategies as st

from lemmacheck import check


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("lemmacheck.running.pools.watching._SECONDS_TO_SEEM_HUNG", 0.3)
    monkeypatch.setattr("lemmacheck.running.pools.from_python._SECONDS_IDLE", 600)


def test_a_slow_case_is_shown_and_may_still_pass(claim, caplog):
    claim.exhaustive([{"seconds": 0}, {"seconds": 1.5}])(lambda seconds: time.sleep(seconds))
    assert check(claim, jobs=1).passed
    (notice,) = caplog.messages
    assert notice.startswith("test.claim: one case") and '{"seconds": 1.5}' in notice


def test_many_quick_cases_are_not_taken_for_one(claim, caplog, monkeypatch):
    monkeypatch.setattr("lemmacheck.running.pools.watching._SECONDS_TO_SEEM_HUNG", 0.6)
    claim.search({"x": st.integers()})(lambda x: time.sleep(0.005))
    assert check(claim, jobs=1).passed and not caplog.messages
