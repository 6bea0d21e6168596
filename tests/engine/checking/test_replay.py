"""A counterexample is shrunk, stored and run again."""

from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import expect


def test_a_counterexample_is_shrunk_and_replays(claim):
    @claim.search({"items": st.lists(st.integers(0, 1000))})
    def small(items):
        expect("largest", got=max([*items, 100]), expected=100)

    result = checked(claim)
    assert result["verdict"] == "refuted"
    assert (
        result["counterexample"].items() >= {"input": {"items": [101]}, "expected": 100, "got": 101}.items()
    )
    assert replayed(claim, result)["counterexample"] == result["counterexample"]


def test_a_stored_input_that_no_longer_fits_refutes_nothing(claim):
    claim.exhaustive([{"x": 1}])(lambda x: False)
    result = checked(claim)
    result["counterexample"]["input"] = {"y": 1}
    assert replayed(claim, result)["verdict"] == "inconclusive"
