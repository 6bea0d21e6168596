import pytest
from hypothesis import strategies as st
from in_process import checked


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("numbers", "fails", "least"),
    [
        (st.integers(min_value=0), lambda n: n % 3 == 2, 2),
        (st.integers(min_value=0), lambda n: n % 60 == 59, 59),
        (st.integers(max_value=0), lambda n: n % 7 == 3, -4),
    ],
)
def test_a_fault_on_a_remainder_is_shown_on_the_least_number(claim, seed, numbers, fails, least):
    @claim.search({"n": numbers})
    def passes(n):
        return not fails(n)

    assert checked(claim, seed)["counterexample"]["input"] == {"n": least}


def test_shrinking_ends_on_a_number_whose_simplest_value_is_not_zero(claim):
    @claim.search({"day": st.dates()})
    def passes(day):
        return day.month == 1

    found = checked(claim)["counterexample"]
    assert found.get("shrunk", True) and "date(2000, 2, 1)" in str(found["input"])


def test_the_time_limit_also_ends_steps_of_hypothesis_that_run_no_case(claim, monkeypatch):
    """It would try for minutes to delete characters that the failure needs."""
    monkeypatch.setattr("lemmacheck.engine.search.shrinking._SECONDS", 0.5)
    claim.search({"text": st.text(min_size=4999, max_size=5000)})(lambda text: len(text) < 5000)
    found = checked(claim)["counterexample"]
    assert (len(found["input"]["text"]), found["shrunk"]) == (5000, False)
