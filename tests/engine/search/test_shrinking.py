import pytest
from hypothesis import strategies as st
from in_process import checked

from lemmacheck.engine.strategies.shrinker import shrink_choices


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


def test_hypothesis_can_be_stopped_during_steps_that_run_no_case():
    cases = []

    def fails(data):
        cases.append(data.draw(st.text(min_size=20)))
        return len(cases[-1]) > 20

    def before_step():
        runs_before.append(len(cases))
        if runs_before[-5:] == [len(cases)] * 5:
            raise TimeoutError

    runs_before = []
    with pytest.raises(TimeoutError):
        shrink_choices(["a" * 21], fails, before_step)
