"""The search follows the code, says what it did not reach, and gives one verdict for one seed."""

import gc
import runpy
import sys
import time

import pytest
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import Claim
from lemmacheck.engine.kinds import kind_named
from lemmacheck.importing import import_file

# One of each kind of rare fault that takes the search well under a second.
QUICKLY_FOUND = """
    affine masked proportional summed_packet rolling_hash three_gates dropped last_newline negative_timeout
    window full_search_tree byte_counter
"""


@pytest.fixture(scope="module")
def faults(root):
    return import_file(root / "tools" / "rare_fault_programs.py").FAULTS


@pytest.mark.parametrize("name", QUICKLY_FOUND.split())
def test_a_rare_fault_is_found_and_replays(claim, faults, name, monkeypatch):
    monkeypatch.setattr(kind_named("search"), "shrink_steps", 20)
    claim.search(faults[name].strategies)(faults[name].check)
    result = checked(claim)
    assert (result["verdict"], replayed(claim, result)["verdict"]) == ("refuted", "refuted")


def test_compiled_code_meets_the_edges_of_machine_numbers(claim):
    broken = frozenset({2**64 + 1}).__contains__  # shows the search nothing
    claim.search({"n": st.integers()})(lambda n: not broken(n))
    assert checked(claim)["counterexample"]["input"] == {"n": 2**64 + 1}


def sign(x):
    if x > 0:
        return 1
    if x * x < 0:
        return None
    return -1 if x else 0


def test_the_evidence_names_the_lines_and_branches_that_never_ran(claim):
    claim.search({"x": st.integers()}, draws=20)(lambda x: sign(x) is not None)
    (covered,), first = checked(claim)["evidence"][0]["coverage"], sign.__code__.co_firstlineno
    assert (covered["function"], covered["lines_missed"]) == ("sign", [first + 4])
    assert covered["branches_missed"] == [(first + 3, True)]


def test_a_claim_that_runs_only_its_own_check_says_so(claim):
    claim.search({"x": st.integers()}, draws=20)(lambda x: x == x)
    result = checked(claim)
    assert (result["verdict"], result["evidence"][0]["coverage"]) == ("holds", [])


def test_the_code_is_as_it_was_afterwards(claim):
    before = sign.__code__
    claim.search({"x": st.integers()})(lambda x: sign(x) != 0)
    assert checked(claim)["verdict"] == "refuted" and sign.__code__ is before


def test_a_failure_that_only_the_probes_cause_is_no_refutation(claim):
    size = len(sign.__code__.co_code)
    claim.search({"x": st.integers()}, draws=20)(lambda x: sign(x) < 2 and len(sign.__code__.co_code) == size)
    assert checked(claim)["verdict"] == "holds"


def test_code_that_fails_only_once_is_refuted(claim):
    calls = iter(range(10**6))
    claim.search({"x": st.integers()})(lambda x: next(calls) != 50)
    assert checked(claim)["verdict"] == "refuted"


def test_right_code_that_takes_exponential_time_holds(claim):
    def subsets(items):
        return 1 if not items else subsets(items[1:]) + subsets(items[1:])

    claim.search({"items": st.lists(st.booleans())}, draws=20)(
        lambda items: subsets(items) == 2 ** len(items)
    )
    assert checked(claim)["verdict"] == "holds"


def traces_nothing(*_):
    return None


def test_the_cases_are_the_same_after_other_searches_and_under_a_tracer():
    def cases():
        seen, claim = [], Claim("same", "a statement")
        claim.search({"items": st.lists(st.integers())}, draws=20)(
            lambda items: seen.append(list(map(sign, items)))
        )
        checked(claim, seed=5)
        return seen

    first, other = cases(), Claim("other", "a statement")
    other.search({"x": st.floats()})(lambda x: sign(x) != 0)
    checked(other)
    tracer = sys.gettrace()
    sys.settrace(traces_nothing)
    try:
        assert cases() == first and sys.gettrace() is traces_nothing
    finally:
        sys.settrace(tracer)


@pytest.mark.parametrize(
    ("name", "smallest"),
    [("reverse", [0, 1]), ("length_list", [900]), ("deletion", ([0, 0], 0)), ("nested_lists", [[0] * 11])],
)
def test_a_failure_of_hundreds_of_items_shrinks_to_the_least(root, name, smallest):
    assert (
        runpy.run_path(str(root / "tools" / "shrinking_challenge.py"))["ours"](name, 0, is_long=True)
        == smallest
    )


def test_the_report_says_if_shrinking_gave_up(claim, monkeypatch):
    monkeypatch.setattr(kind_named("search"), "shrink_steps", 3)
    claim.search({"items": st.lists(st.integers())})(lambda items: len(set(items)) < 50)
    assert checked(claim)["counterexample"]["shrunk"] is False


def test_a_slow_garbage_collection_does_not_shorten_a_search(claim, monkeypatch):
    late, real = [0], time.process_time
    monkeypatch.setattr(time, "process_time", lambda: real() + late[0])

    def takes_long(phase, details):
        late[0] += phase == "start" and details["generation"] == 2

    @claim.search({"items": st.lists(st.booleans())}, draws=20)
    def collects_once(items):
        if len(items) == 40 and not late[0]:
            gc.collect()

    gc.callbacks.append(takes_long)
    try:
        assert checked(claim)["evidence"][0]["longest"] >= 600 and late[0]
    finally:
        gc.callbacks.remove(takes_long)
