"""No pass for code that is wrong or never ran, and no refutation of code that is right."""

import errno
import math
import multiprocessing
import os
import sys
import threading
from collections import Counter, OrderedDict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from in_process import checked

import lemmacheck as api
from lemmacheck import Claim, InputError, count, expect, part, premise, require, role
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.importing import import_file
from lemmacheck.reports.report import apply_rests_on
from lemmacheck.reports.run_text import in_brief


async def never_awaited():
    return False


@role(builtin=abs)
def size(implementation, x):
    return implementation(x)


@role(builtin=abs)
def ignoring(implementation, x):
    return abs(x)


@pytest.mark.parametrize("taker", [lambda it: require(it, "fault"), premise])
@pytest.mark.parametrize(
    "make",
    [
        lambda: (False for _ in "a"),
        never_awaited,
        lambda: [False, False],
        lambda: np.zeros(2),
        lambda: math.nan,
        lambda: all,
        lambda: "no",
    ],
)
def test_only_a_truth_value_is_one(claim, taker, make):
    value = make()
    claim.exhaustive()(lambda: taker(value))
    with pytest.raises(MisusedClaim, match="takes True or False"):
        checked(claim)
    if make is never_awaited:
        value.close()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: count("steps", math.nan, at_most=1),
        lambda: count("steps", 1, at_most=math.nan),
        lambda: count("steps", None, at_most=1),
        lambda: count("steps", np.zeros(2), at_most=1),
        lambda: expect("value", got=1, expected=2, tolerance=math.nan),
        lambda: expect("value", got=1, expected=2, tolerance=math.inf),
    ],
)
def test_a_bound_is_a_number_even_if_the_code_swallows_the_complaint(claim, misuse):
    @claim.exhaustive()
    def swallows():
        with suppress(BaseException):
            misuse()

    with pytest.raises(MisusedClaim, match="number"):
        checked(claim)


@pytest.mark.parametrize(
    "test",
    [
        "(x < 0 for x in [1])",
        "[x < 0 for x in [1]]",
        "map(bool, [0])",
        "np.zeros(1).all",
        "np.all(x for x in [0])",
    ],
)
def test_an_assert_that_cannot_fail_is_a_misused_claim(tmp_path, test):
    (tmp_path / "always.py").write_text(
        "from lemmacheck import Claim; import numpy as np\nclaim = Claim('c', 's')\n@claim.exhaustive()\n"
        f"def f():\n    assert {test}\n"
    )
    error = api.check(import_file(tmp_path / "always.py").claim).data["claims"][0]["error"]
    assert "line 5 asserts a" in error["message"] and error["line"] == 5


def wrong_sum():
    expect("sum", got=1, expected=2)


def in_a_joined_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def in_an_executor(work):
    with ThreadPoolExecutor(1) as threads:
        threads.submit(work)


def in_a_fork(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()


def caught(work):
    with suppress(BaseException):
        work()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "hidden",
    [in_a_joined_thread, lambda work: threading.Timer(0.05, work).start(), in_an_executor, in_a_fork, caught],
)
def test_a_failed_expect_refutes_wherever_it_happens(claim, hidden):
    claim.exhaustive()(lambda: hidden(wrong_sum))
    assert "wrong sum" in checked(claim)["counterexample"]["message"]


def test_a_bad_call_of_ours_is_no_refutation(claim):
    claim.exhaustive()(lambda: expect("sum", 1, 1))
    with pytest.raises(MisusedClaim, match="positional"):
        checked(claim)


def test_an_error_in_a_thread_refutes(claim):
    claim.exhaustive()(lambda: in_a_joined_thread(lambda: 1 / 0))
    assert "ZeroDivisionError" in checked(claim)["counterexample"]["message"]


def test_a_check_with_declined_cases_is_not_called_exhaustive(claim):
    claim.exhaustive()(lambda: True)

    @claim.exhaustive([{"x": x} for x in range(1000)])
    def declines(x):
        raise NotImplementedError

    result = checked(claim)
    assert [entry["kind"] for entry in result["evidence"]] == ["exhaustive", "search"]
    assert in_brief(result) == "search; declined 1,000 of 1,001 cases (99.9%)"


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


def test_examples_do_not_hide_a_premise_that_the_search_never_met(claim):
    claim.search({"x": st.integers(0, 10**6)}, examples=[{"x": -x} for x in range(1, 99)])(
        lambda x: premise(x < 0)
    )
    assert checked(claim)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("filled", "check"), [(size, lambda: abs(1) == 1), (ignoring, lambda: ignoring(1) == 1)]
)
def test_a_role_counts_as_tested_only_if_it_was_called(claim, filled, check):
    claim.exhaustive(roles=[filled])(check)
    report = api.check(claim, impl={filled.name: lambda x: 0}).data
    assert (report["claims"][0]["verdict"], report["implementations"]) == ("inconclusive", {})


def test_a_stop_iteration_does_not_end_the_checks_loop(claim):
    claim.exhaustive(roles=[size])(lambda: all(map(size, [1, 2])))
    assert checked(claim, size=lambda x: next(iter(())))["verdict"] == "refuted"


def test_two_parts_cannot_collapse_into_one(claim):
    square, cube = part(lambda x: x**2), part(lambda x: x**3)
    claim.exhaustive(roles=[square, cube])(lambda: square(3) == cube(3))
    with pytest.raises(MisusedClaim, match="two of its roles"):
        checked(claim)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_call_in_a_fork_counts(claim):
    claim.exhaustive(roles=[size])(lambda: in_a_fork(lambda: size(1)))
    assert checked(claim, size=abs)["verdict"] == "holds"


def test_a_cache_that_two_claims_share_does_not_hide_a_call():
    cached = cache(size)
    claims = [Claim(name, "s", roles=[size]) for name in "ab"]
    for claim in claims:
        claim.exhaustive()(lambda: cached(-1) == 1)
    assert api.check(*claims, impl={"size": abs}, jobs=1).passed


def test_a_claim_is_no_better_than_those_that_it_rests_on():
    def result(name, verdict, *rests_on):
        return {"id": name, "verdict": verdict, "rests_on": rests_on}

    results = [
        result("c", "conditional", "b"),
        result("b", "holds", "a", "elsewhere"),
        result("a", "refuted"),
    ]
    results += [result("e", "holds", "d"), result("d", "conditional", "e")]
    verdicts = [it["verdict"] for it in apply_rests_on(results)]
    assert verdicts == ["inconclusive", "inconclusive", "refuted", "conditional", "conditional"]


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


@pytest.mark.parametrize(
    ("got", "expected", "tolerance", "are_equal"),
    [
        ({"a": np.arange(3)}, {"a": np.arange(3)}, 0, True),
        ({"a": [np.arange(3)]}, {"a": [[0, 1, 3]]}, 0, False),
        ({"a": 1}, {"a": 1, "b": 1}, 0, False),
        (OrderedDict(a=np.ones(2)), OrderedDict(a=np.ones(2)), 0, True),
        (OrderedDict(a=1, b=1), OrderedDict(b=1, a=1), 0, False),
        (Counter(a=0.1 + 0.2, b=0), Counter(a=0.3), 1e-9, True),
        (Decimal(10**20 + 5000), 10**20, 1, False),
        ([np.ones(1)], [1], 0, False),
        (np.ones(3), 1, 0, False),
        (np.ones((1, 3)), np.ones(3), 1, False),
        ([np.ones(2)], [1], 0, False),
        (np.array([math.nan, 1]), [math.nan, 1], 0, True),
        ({1: [0.1 + 0.2]}, {1: [Fraction(3, 10)]}, 1e-9, True),
        ([1, 2.1], [1, 2], 0.05, False),
        (math.nan, 0, 1e9, False),
        (math.inf, math.inf, 1, True),
        (np.uint8([0]), np.uint8([255]), 2, False),
    ],
)
def test_expect_compares_items(claim, got, expected, tolerance, are_equal):
    claim.exhaustive()(lambda: expect("value", got=got, expected=expected, tolerance=tolerance))
    assert checked(claim)["verdict"] == ("holds" if are_equal else "refuted")


@pytest.mark.parametrize(
    ("used", "limit", "stored"),
    [
        (0.4, 0.45, (0.4, 0.45)),
        (3, math.inf, (3, None)),
        (Fraction(-1, 2), np.float32(2), (-0.5, 2)),
        (1, 2**5000, (1, None)),
    ],
    ids=range(4),
)
def test_count_takes_any_real_number(claim, used, limit, stored):
    claim.exhaustive()(lambda: count("regret", used, at_most=limit))
    assert tuple(checked(claim)["evidence"][1]["counted"]["regret"].values()) == stored


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "full"), MemoryError()])
def test_a_fault_of_the_machine_is_no_refutation(claim, error):
    @claim.exhaustive()
    def raises():
        raise error

    assert checked(claim)["verdict"] == "inconclusive"


def test_an_optional_check_loses_only_its_own_evidence(claim):
    claim.exhaustive()(lambda: True)

    @claim.proof(optional=True)
    def formats(unknown):
        return len(f"{unknown.integer('x'):d}") > 0

    result = checked(claim)
    assert (in_brief(result), [it["check"] for it in result["dropped"]]) == (
        "exhaustive; no proof",
        ["formats"],
    )


def test_asserts_survive_optimisation(lemmacheck, tmp_path):
    (tmp_path / "own.py").write_text(
        "from lemmacheck import Claim\nc = Claim('c', 's')\n"
        "@c.exhaustive([{'n': 1}])\ndef f(n):\n    assert n + 1 == n\n"
    )
    optimised = os.environ | {"PYTHONOPTIMIZE": "1"}
    lemmacheck("check", "--claims", "own.py", "--report", "r.json", status=1, env=optimised)
    assert "asserts" in lemmacheck("replay", "r.json", "--pdb", status=2, env=optimised).stderr


def test_windows_is_refused_in_a_line(monkeypatch):
    monkeypatch.delattr(os, "fork")
    with pytest.raises(InputError, match="do not run on Windows"):
        api.check()
