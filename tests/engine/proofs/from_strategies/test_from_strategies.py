"""Checks that are written as searches, and proved for all that their strategies can draw."""

import json
import math
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from fractions import Fraction

import pytest
from hypothesis import assume, note
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import Claim
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking import proving
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.kinds import kind_named
from lemmacheck.engine.proofs.from_strategies.equivalence import equivalence

QUICK = RunConfig(0, "quick", {}, {}, 1e-8)


@dataclass
class Span:
    start: int
    length: int = 1


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(proving, "STEPS", (4 * 10**6,) * 3)


def proof_of(check, run=QUICK, **strategies):
    claim = Claim("proved", "")
    claim.proof(strategies)(check)
    return claim, check_claim(claim, run, Watcher())


def label(result):
    return kind_named("proof").label([it for it in result["evidence"] if it["kind"] == "proof"])


SMALL = st.integers(0, 3)
# A strategy, what is true of all that it draws, and one value at the edge of that.
EDGES = [
    (st.integers(-3, 9), lambda x: -3 <= x <= 9, 9),
    (st.booleans(), lambda x: type(x) is bool, True),
    (st.floats(0, 1, exclude_max=True), lambda x: 0 <= x < 1 and math.copysign(1, x) > 0, 1 - 2**-53),
    (st.floats(allow_nan=False), lambda x: x == x, -math.inf),
    (st.floats(0, 1, width=16, allow_subnormal=False), lambda x: x == 0 or x >= 2**-14, 2**-14),
    (st.fractions(0, 1, max_denominator=5), lambda x: x == 0 or 1 >= x >= Fraction(1, 5), Fraction(4, 5)),
    (st.fractions(), lambda x: x * 2 == x + x, Fraction(-7, 3)),
    (st.characters(categories=["Nd"]), lambda x: x.isdecimal(), "٣"),
    (st.text(max_size=2), lambda x: len(x.encode()) <= 8, "\U0010ffff\0"),
    (st.text("ac", min_size=1, max_size=2), lambda x: x != "" and "b" not in x, "ca"),
    (st.binary(max_size=2), lambda x: type(x) is bytes and len(x) < 3, b"\xff\0"),
    (st.none() | st.just("a") | st.sampled_from([1.5, ()]), lambda x: x in (None, "a", 1.5, ()), ()),
    (st.lists(SMALL, max_size=3, unique=True), lambda x: sum(x) <= 6, [3, 1, 2]),
    (st.lists(st.text(max_size=2), max_size=2), lambda x: len("".join(x)) <= 4, ["", "ab"]),
    (st.lists(st.sampled_from("xy"), max_size=3), lambda x: "z" not in x, ["y", "x", "y"]),
    (st.tuples(SMALL, st.booleans()), lambda x: x[0] + x[1] <= 4, (3, True)),
    (st.sets(SMALL, min_size=2, max_size=3), lambda x: len(x) >= 2, {0, 3}),
    (st.dictionaries(SMALL, SMALL, max_size=2, dict_class=OrderedDict), lambda x: 4 not in x, {3: 0, 1: 2}),
    (st.builds(Span, SMALL), lambda x: x.length == 1, Span(2)),
    (SMALL.map(lambda n: 2 * n).filter(lambda n: n != 4), lambda x: x in (0, 2, 6), 6),
]


@pytest.mark.parametrize(("strategy", "is_true", "edge"), EDGES, ids=[repr(it[0])[:40] for it in EDGES])
def test_a_proof_covers_just_what_the_strategy_draws(strategy, is_true, edge):
    result = proof_of(lambda x: is_true(x), x=strategy)[1]
    assert (result["verdict"], label(result)) == ("holds", "proof"), result.get("reason")
    claim, result = proof_of(lambda x: x != edge, x=strategy)
    assert result["verdict"] == "refuted", result.get("reason")
    assert "model" not in result["counterexample"]
    again = replayed(claim, result)
    assert again["verdict"] == "refuted" and "not_replayed" not in again


def test_a_counterexample_is_a_plain_input_with_the_story_of_a_search():
    def has_no_tag(s):
        note(f"length {len(s)}")
        assert "<b>" not in s

    found = proof_of(has_no_tag, s=st.text())[1]["counterexample"]
    assert (found["input"], found["fault"], found["notes"]) == ({"s": "<b>"}, "assertion", ["length 3"])


def test_a_size_with_no_bound_is_named_and_does_not_depend_on_the_clock():
    def keeps_length(items):
        assert len([it for it in items if it > 0] + [it for it in items if it <= 0]) == len(items)

    first, second = (proof_of(keeps_length, items=st.lists(st.integers()))[1] for _ in range(2))
    assert first["evidence"] == second["evidence"]
    assert label(first) == f"proof (up to {first['evidence'][0]['up_to']} items)"


def test_every_size_up_to_the_one_that_is_named_is_covered():
    strategies = {"a": st.binary(), "b": st.lists(st.binary(max_size=1), min_size=2)}
    assert proof_of(lambda a, b: len(a + a) == 2 * len(a), **strategies)[1]["evidence"][0]["up_to"] >= 4
    for lengths in (4, 2), (0, 4), (3, 4), (0, 2):
        result = proof_of(lambda a, b: (len(a), len(b)) != lengths, **strategies)[1]  # noqa: B023
        assert result["verdict"] == "refuted"


def test_a_max_size_that_does_not_fit_is_inconclusive():
    result = proof_of(lambda s: len(set(s)) <= len(s), s=st.binary(max_size=40))[1]
    assert result["verdict"] == "inconclusive" and "has a length of at most" in result["reason"]


@pytest.mark.parametrize(
    ("strategy", "reason"),
    [
        (st.lists(st.from_regex("a")), "`from_regex`"),
        (st.integers().flatmap(st.just), "`flatmap`"),
        (SMALL.map(lambda n: 1 // n), "raises ZeroDivisionError"),
        (SMALL.filter(lambda n: n > 3), "premise"),
        (st.text().map(hash), "hash"),
    ],
)
def test_what_is_no_proof_says_why(strategy, reason):
    result = proof_of(lambda x: True, x=strategy)[1]
    assert result["verdict"] == "inconclusive" and reason in result["reason"]


def test_assume_and_raises_work_as_in_a_search():
    def refuses_zero(n):
        assume(n <= 0)
        with pytest.raises(ValueError, match="domain"):
            if n < 1:
                raise ValueError("out of the domain")

    assert proof_of(refuses_zero, n=st.integers())[1]["verdict"] == "holds"


def test_an_async_check_is_run_to_its_end():
    async def is_not_seven(n):
        assert n != 7

    assert proof_of(is_not_seven, n=st.integers())[1]["counterexample"]["input"] == {"n": 7}


def test_two_inputs_can_be_the_same_nan():
    result = proof_of(lambda a, b: ([a] == [b]) == (a == b), a=st.floats(), b=st.floats())[1]
    assert result["verdict"] == "refuted"


def test_no_strategy_draws_an_int_too_long_to_print():
    assert proof_of(lambda n: isinstance(f"{n}", str), n=st.integers())[1]["verdict"] == "holds"


def test_strategies_that_do_not_name_the_first_parameter_draw_shapes():
    claim = Claim("shapes", "")
    claim.proof({"n": SMALL})(lambda u, n: sum(u.bits("x", n)) <= n)
    assert checked(claim)["evidence"][0]["cases"] == 4


def searched(check, **strategies):
    claim = Claim("searched", "")
    claim.search(strategies)(check)
    return claim, check_claim(claim, replace(QUICK, proves=True), Watcher())


def test_prove_finds_what_the_search_misses_and_it_replays_without_prove():
    claim, result = searched(
        lambda a, b: (a * 31 + b) % 1_000_003 != 77 or b != a + 5, a=st.integers(), b=st.integers()
    )
    assert [it["kind"] for it in result["evidence"]] == ["search", "proof"]
    assert replayed(claim, result)["verdict"] == "refuted"
    stored = json.loads(json.dumps(result["counterexample"]))
    assert check_claim(claim, replace(QUICK, remembered=[stored]), Watcher())["verdict"] == "refuted"


def test_prove_settles_for_less_than_a_max_size():
    result = searched(lambda s: s[::-1][::-1] == s, s=st.text(max_size=1000))[1]
    assert result["verdict"] == "holds" and 5 <= result["evidence"][1]["up_to"] < 1000


def test_where_prove_cannot_the_search_stands():
    result = searched(lambda x: True, x=st.uuids())[1]
    assert result["verdict"] == "holds" and "`uuids`" in result["dropped"][0]["reason"]


CALLS = []


def clamp(items, most):
    for place, item in enumerate(items):
        if item > most:
            items[place] = most
    return items


def clamp_or_equal(items, most):
    for place, item in enumerate(items):
        if item >= most:
            items[place] = most
    return items


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (clamp_or_equal, ""),
        (lambda items, most: [min(it, most) for it in items], "differ"),  # it changes no argument
        (lambda items, most: clamp_or_equal(items, most)[:], "differ"),  # it returns a copy
        (lambda items, most: clamp_or_equal(items, most + 0 // (most - 99)), "differ"),  # it can raise
        (lambda items, most: clamp_or_equal(items, most == 1 or most), "differ"),  # True for 1
        (lambda items, most: CALLS.append(1) or clamp_or_equal(items, most), "no argument"),
        (lambda items, most: items.sort() or clamp_or_equal(items, most), "differ"),  # the check hides it
    ],
)
def test_equivalence_is_of_results_errors_and_changes(other, verdict):
    def check(items, most):
        with suppress(ZeroDivisionError):
            clamp(items, most + 1).sort()

    strategies = {"items": st.lists(st.integers(), max_size=3), "most": st.integers()}
    found = equivalence(check, strategies, clamp, other, 10**7)
    assert found.is_proved == found.is_called == (not verdict)
    assert verdict in found.reason
    assert not CALLS


class Missing:
    pass


MISSING = Missing()


def unless_missing(value, x):
    return 0 if value is MISSING else x


def test_a_copy_does_not_stand_for_an_object_that_is_known_by_identity():
    def check(x):
        unless_missing(MISSING, x)

    found = equivalence(check, {"x": st.integers()}, unless_missing, lambda value, x: x, 10**7)
    assert "a copy of a Missing" in found.reason


def test_a_proof_that_is_refused_says_so_and_blames_no_line_of_the_harness():
    _, result = proof_of(lambda span: None, span=st.builds(timedelta, hours=st.integers(0, 10**6)))
    assert result["reason"].endswith("there are too many to try")
    assert kind_named("proof").describe(result["evidence"][0]).startswith("not proved for all that")
