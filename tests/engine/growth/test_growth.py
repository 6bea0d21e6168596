"""Growth checks from end to end. tools/growth_table.py measures them on many more programs."""

import json
import re
from math import log2
from xml.etree import ElementTree

import pytest
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck import Claim, measure, premise
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.kinds import kind_named

INTS = {"items": st.lists(st.integers())}
LISTED = [{"items": list(range(2**k))} for k in range(1, 10)]
GROWTH = kind_named("growth")


def bounded(check, cases=INTS, size=lambda items: len(items), **bounds):
    claim = Claim("test.growth", "It keeps its bound")
    claim.growth(cases, size=size, draws=(20, 20, 20), **(bounds or {"steps": lambda n: n * log2(n + 2)}))(
        check
    )
    return claim


def unique_by_list(items):
    kept = []
    for item in items:
        if item not in kept:
            kept.append(item)


def unique_by_set(items):
    set(items)


def test_a_pass_gives_the_sizes_the_constant_and_what_it_would_catch():
    result = checked(bounded(unique_by_set, steps=lambda n: n))
    ((growth,),) = [it["growth"] for it in result["evidence"]]
    assert result["verdict"] == "holds"
    assert [it["size"] for it in growth["points"]] == [2**k for k in range(1, 10)]
    assert (round(growth["constant"]), growth["would_catch"], growth["unseen"]) == (1, 0.4, [])
    assert "sizes 2 to 512" in GROWTH.describe(result["evidence"][0])
    assert ElementTree.fromstring(GROWTH.pictures_of_a_pass(result["evidence"][0])[0]).tag.endswith("svg")


def test_a_built_in_can_be_the_size_and_the_evidence_names_the_strategies():
    result = checked(bounded(unique_by_set, size=len, steps=lambda n: n))
    assert result["verdict"] == "holds"
    assert result["evidence"][0]["scope"] == "items from lists(integers())"


def test_a_refutation_shows_inputs_costs_and_the_line_and_replays_until_it_is_mended():
    code = [unique_by_list]

    def check(items):
        code[0](items)

    claim = bounded(check)
    result = checked(claim)
    found = result["counterexample"]
    assert (found["fault"], found["file"]) == ("growth", __file__)
    assert found["line"] == unique_by_list.__code__.co_firstlineno + 3
    assert len(set(found["input"]["items"])) == 8
    story = dict(GROWTH.failure_lines(found))
    assert story["costs"].count("items=[") == 4 and story["where"].endswith("if item not in kept:")
    assert replayed(claim, result)["counterexample"] == json.loads(json.dumps(found))
    code[0] = unique_by_set
    assert replayed(claim, result)["verdict"] == "holds"


def test_it_finds_the_worst_case_of_a_quicksort_with_the_median_of_three():
    def quicksort(items):
        if len(items) > 1:
            pivot = sorted([items[0], items[len(items) // 2], items[-1]])[1]
            quicksort([it for it in items if it < pivot])
            quicksort([it for it in items if it > pivot])

    assert checked(bounded(quicksort))["verdict"] == "refuted"


def test_it_finds_a_text_from_the_constants_of_the_code():
    def unescape(text):
        while text.startswith("&amp;"):
            text = text[5:]

    result = checked(bounded(unescape, {"text": st.text()}, lambda text: len(text)))
    assert result["counterexample"]["input"]["text"].startswith("&amp;")


def test_what_size_does_not_measure_stays_bounded_unless_the_strategy_ties_it_to_the_size():
    def windows(items, others, width):
        for start in range(len(items)):
            sum(items[start : start + width]), sum(others)

    free = INTS | {"others": INTS["items"], "width": st.integers(1)}
    tied = st.lists(st.integers(), min_size=1).flatmap(
        lambda items: st.fixed_dictionaries(
            {"items": st.just(items), "others": st.just([]), "width": st.integers(1, len(items))}
        )
    )
    verdicts = [
        checked(bounded(windows, it, lambda items, **_: len(items)))["verdict"] for it in (free, tied)
    ]
    assert verdicts == ["holds", "refuted"]


@pytest.mark.parametrize(
    "later", [st.none() | INTS["items"], st.from_regex("x|y|[a-z]+", fullmatch=True)], ids=["one_of", "regex"]
)
def test_a_part_in_a_later_branch_grows_too(later):
    def verdict(scan):
        def check(items, others):
            sum(items), scan(list(others or ()))

        size = lambda items, others: len(items) + len(others or ())  # noqa: E731
        return checked(bounded(check, INTS | {"others": later}, size))["verdict"]

    assert [verdict(it) for it in (set, lambda items: [len(items[1:]) for _ in items])] == [
        "holds",
        "refuted",
    ]


def nodes(tree):
    return 1 + sum(map(nodes, tree)) if isinstance(tree, list | tuple) else 1


PAIRS = st.deferred(lambda: st.integers() | st.tuples(PAIRS, PAIRS))


@st.composite
def chains(draw):
    return [draw(chains())] if draw(st.booleans()) else 0


@pytest.mark.parametrize(
    "trees",
    [st.recursive(st.integers(), st.lists, max_leaves=5000), PAIRS, chains()],
    ids=["recursive", "deferred", "composite"],
)
def test_a_recursive_value_does_not_grow_so_its_size_gives_no_pass(trees):
    def check(items, tree):
        sum(items)

    cases = INTS | {"tree": trees}
    measured = checked(bounded(check, cases, lambda items, tree: len(items) + nodes(tree)))
    assert measured["verdict"] == "inconclusive" and "recursive strategy" in measured["reason"]
    assert checked(bounded(check, cases, lambda items, tree: len(items)))["verdict"] == "holds"


def test_code_that_explodes_is_stopped():
    def paths(n):
        return n < 2 or paths(n - 1) + paths(n - 2) > 0

    result = checked(bounded(paths, [{"n": n} for n in (5, 10, 15, 20, 60)], lambda n: n))
    assert result["counterexample"]["message"].endswith("explosively")


def test_a_better_algorithm_at_larger_sizes_is_no_growth():
    def check(items):
        (unique_by_list if len(items) < 1500 else unique_by_set)(items)

    assert checked(bounded(check))["verdict"] == "holds"


def test_only_a_measured_block_counts_where_there_is_one():
    def slow_outside(items):
        unique_by_list(items)
        with measure():
            unique_by_set(items)

    def slow_inside(items):
        with measure():
            [items.index(it) for it in items]

    verdicts = [checked(bounded(it, LISTED))["verdict"] for it in (slow_outside, slow_inside)]
    assert verdicts == ["holds", "refuted"]


def test_memory_has_its_own_bound():
    def copies(items):
        [list(items) for _ in items]

    def one_at_a_time(items):
        for _ in items:
            list(items)

    results = [checked(bounded(it, LISTED, memory=lambda n: n)) for it in (one_at_a_time, copies)]
    assert [it["verdict"] for it in results] == ["holds", "refuted"]
    assert results[1]["counterexample"]["growth"]["resource"] == "memory"


def compiled_only(items):
    import select

    select.select([], [], [], 0)


def compiled_then_trivial(items):
    with measure():
        compiled_only(items)
    with measure():
        len(items)


def never_applies(items):
    premise(False)


@pytest.mark.parametrize(
    ("check", "cases", "reason"),
    [
        (unique_by_list, {"items": st.lists(st.integers(), max_size=10)}, "too narrow"),
        (unique_by_set, LISTED[-2:], "too narrow"),
        (compiled_only, LISTED, "cannot be counted: select.select"),
        (compiled_then_trivial, LISTED, "cannot be counted: select.select"),
        (never_applies, LISTED, "no case"),
    ],
)
def test_too_little_is_inconclusive(check, cases, reason):
    result = checked(bounded(check, cases))
    assert result["verdict"] == "inconclusive" and reason in result["reason"]


def test_a_wrong_answer_is_an_ordinary_counterexample():
    def check(items):
        assert len(items) < 20

    result = checked(claim := bounded(check))
    assert result["counterexample"]["input"] == {"items": [0] * 20}
    assert replayed(claim, result)["verdict"] == "refuted"


def test_a_claim_that_is_written_wrongly_says_how(claim):
    with pytest.raises(TypeError, match="needs a bound"):
        claim.growth(INTS, size=len)
    with pytest.raises(TypeError, match=r"steps of test\.claim is a function"):
        claim.growth(INTS, size=len, steps=5)
    for wrongly, advice in [
        (bounded(unique_by_set, size=lambda xs: 1), "size= takes the case's arguments (items)"),
        (bounded(unique_by_set, size=lambda items: items), "size= must give a positive number"),
        (bounded(unique_by_set, steps=lambda n: -n), "steps= must give a positive number"),
    ]:
        with pytest.raises(MisusedClaim, match=re.escape(advice)):
            checked(wrongly)


CLAIM_FILE = """
from lemmacheck import Claim

claim = Claim("scans", "It scans <once>")

@claim.growth([{{"n": 2**k}} for k in range(12)], size=lambda n: n, steps=lambda n: {bound})
def scans(n):
    for _ in range({scans}):
        sum(range(n))
"""


def test_a_baseline_sees_a_doubled_cost_and_a_looser_bound_and_the_page_has_a_plot(lemmacheck, tmp_path):
    def changes(status, scans=4, bound="n"):
        (tmp_path / "claims.py").write_text(CLAIM_FILE.format(scans=scans, bound=bound))
        report = lemmacheck(
            "check", "--claims", "claims.py", "--baseline", "old.json", "--json", status=status
        )
        return json.dumps(report.get("changes"))

    (tmp_path / "claims.py").write_text(CLAIM_FILE.format(scans=4, bound="n"))
    lemmacheck("check", "--claims", "claims.py", "--report", "old.json", "--report", "old.html")
    assert "<polyline" in (tmp_path / "old.html").read_text()
    assert "went from" not in changes(0, scans=5)
    assert "went from 8,197 to 16,393 steps" in changes(1, scans=8)
    assert "grows faster" in changes(1, bound="n * n")
