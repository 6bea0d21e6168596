"""A baseline excuses only what failed in it, and a replay or a merge passes only what has earned it."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from lemmacheck import Claim, Trials, by_profile, case_rng, count, expect, premise, role
from lemmacheck.engine.baselines.comparison import evidence_lost
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, Survey, check_claim
from lemmacheck.reports.output import save
from lemmacheck.reports.report import exit_status
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.session import Session
from lemmacheck.running.worker.loading import CallerObjects


@role(builtin=lambda x: 2 * x)
def double(implementation, x):
    return implementation(x)


def doubling():
    claim = Claim("double", "double(x) = 2x", roles=[double])

    @claim.exhaustive([{"x": x} for x in range(40)])
    def small(x):
        expect("double", got=double(x), expected=2 * x)

    @claim.search({"x": st.integers(100, 10**6)}, draws=15)
    def large(x):
        expect("double", got=double(x), expected=2 * x)

    return claim


def known_bug(x):
    return 2 * x + (x % 10 == 7)


def declining(where, otherwise):
    def answer(x):
        if where(x):
            raise NotImplementedError
        return otherwise(x)

    return answer


@pytest.fixture
def run(tmp_path):
    """Checks a claim in forks, saves the first report, and gives the changes and status of later ones."""
    baseline = tmp_path / "base.json"

    def check(claim, code=None, **options):
        given = CallerObjects([claim], {"double": code} if code else {})
        earlier = str(baseline) if baseline.exists() else None
        settings = Settings(
            [claim.id],
            json=True,
            baseline=earlier,
            remember=False,
            impl=["double=x:x"] if code else [],
            **options,
        )
        with Pool(1, given) as pool:
            session = Session(settings, pool, replace(settings.plan(), libraries=False))
            list(session.results(session.tasks))
        check.report = report = session.report()
        if not earlier:
            save(report, [baseline], None)
        return [change["change"] for change in report.get("changes", [])], exit_status(report)

    return check


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        (known_bug, (["known"], 0)),
        (lambda x: 2 * x + (x == 17), (["known"], 0)),
        (lambda x: 2 * x, (["mended"], 0)),
        (lambda x: 0, (["refuted"], 1)),
        (lambda x: 1 // 0, (["refuted"], 1)),
        (lambda x: known_bug(x) + (x == 30), (["refuted"], 1)),
        (lambda x: known_bug(x) if x < 100 else 0, (["refuted"], 1)),
        (lambda x: 2 * x + (x == 8), (["refuted"], 1)),
        (lambda x: os._exit(0) if x == 27 else known_bug(x), (["refuted"], 1)),
        (declining(lambda x: True, known_bug), (["inconclusive"], 3)),
        (declining(lambda x: x % 10 == 7, known_bug), (["inconclusive"], 3)),
        (declining(lambda x: x % 10 == 7 < x, lambda x: 2 * x), (["inconclusive"], 3)),
        (declining(lambda x: x > 7, known_bug), (["weaker"], 1)),
        (None, (["weaker"], 1)),
    ],
    ids=range(14),
)
def test_a_known_failure_excuses_only_what_failed_then(run, code, outcome):
    run(doubling(), known_bug)
    assert run(doubling(), code) == outcome


def test_the_new_failure_is_the_one_shown(run):
    run(doubling(), known_bug)
    run(doubling(), lambda x: known_bug(x) + (x == 30))
    assert run.report["claims"][0]["counterexample"]["input"] == {"x": 30}


def test_a_known_failure_stands_on_another_seed_and_profile(run):
    run(doubling(), known_bug, profile="quick")
    assert run(doubling(), known_bug, seed=5) == (["known"], 0)
    assert run(doubling(), lambda x: known_bug(x) + (x == 30), seed=5) == (["refuted"], 1)


def test_a_known_crash_does_not_excuse_the_later_checks(run):
    def crashing(x):
        return os._exit(0) if x == 7 else 2 * x

    run(doubling(), crashing)
    assert run(doubling(), crashing) == (["known"], 0)
    assert run(doubling(), lambda x: crashing(x) if x < 100 else 0) == (["refuted"], 1)
    assert run(doubling(), lambda x: os._exit(0)) == (["refuted"], 1)


def sorting(sort):
    claim = Claim("sort", "it sorts")

    @claim.search({"xs": st.lists(st.integers(0, 10**6))}, draws=20, examples=[{"xs": [0]}])
    def sorts(xs):
        expect("order", got=sort(xs), expected=sorted(xs))

    return claim


def loses_a_zero(xs):
    return [] if xs == [0] else sorted(xs)


def also_skips_long_lists(xs):
    return xs if len(xs) > 100 else loses_a_zero(xs)


def also_skips_a_rare_list(xs):
    if xs and xs[0] == 271_828:
        return []
    return loses_a_zero(xs)


def also_raises(xs):
    return 1 // 0 if xs and xs[-1] == 314_159 else loses_a_zero(xs)


def loses_a_zero_after_an_edit(xs):
    if xs and xs[0] == 271_828:
        return sorted(xs)
    return [] if xs == [0] else sorted([*xs])


@pytest.mark.parametrize(
    ("sort", "length"), [(also_skips_long_lists, 101), (also_skips_a_rare_list, 1), (also_raises, 1)]
)
def test_a_known_fault_hides_no_other(run, sort, length):
    run(sorting(loses_a_zero))
    assert run(sorting(sort)) == (["refuted"], 1)
    xs = run.report["claims"][0]["counterexample"]["input"]["xs"]
    assert len(xs) == length and xs != [0]


def also_refuses_large_items(xs):
    if xs and xs[0] >= 77:
        raise ValueError("plain" if also_refuses_large_items.__code__ == PLAIN_CODE else "probed")
    return loses_a_zero(xs)


PLAIN_CODE = also_refuses_large_items.__code__


def test_another_fault_is_shrunk_and_told_without_the_searchs_probes(run):
    run(sorting(loses_a_zero))
    assert run(sorting(also_refuses_large_items)) == (["refuted"], 1)
    found = run.report["claims"][0]["counterexample"]
    assert found["input"] == {"xs": [77]}
    assert "ValueError: plain" in found["message"]


def test_two_known_faults_stay_known_and_either_may_be_mended(run):
    run(sorting(also_skips_a_rare_list))
    assert run(sorting(also_skips_a_rare_list), seed=3) == (["known"], 0)
    assert run(sorting(loses_a_zero)) == (["known"], 0)
    assert run(sorting(sorted)) == (["mended"], 0)


def drops_large_items(xs):
    return sorted(x for x in xs if x < 1000)


def drops_large_items_after_an_edit(xs):
    if xs and xs[0] == 271_828:
        xs = xs[::-1]
    return sorted(x for x in xs if x < 1000)


@pytest.mark.parametrize(
    ("before", "after"),
    [(loses_a_zero, loses_a_zero_after_an_edit), (drops_large_items, drops_large_items_after_an_edit)],
)
def test_an_edit_that_sends_the_search_elsewhere_changes_nothing(run, before, after):
    run(sorting(before))
    assert run(sorting(after)) == (["known"], 0)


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
    """In this process, since no code here can crash."""
    old = check_claim(before, RunConfig(0, "ci", {}, {}, 1e-8), Watcher(), Survey(is_guided=False))
    new = check_claim(
        after, RunConfig(seed, "ci", {}, {}, 1e-8), Watcher(), Survey(old["evidence"], is_guided=False)
    )
    return list(evidence_lost(old, new, is_repeat=not seed, is_same_profile=True))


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


def test_fewer_examples_or_a_narrower_premise_is_weaker(run):
    def claiming(examples, most=3000):
        claim = Claim("c", "s")
        claim.search({"x": st.integers(0, 3000)}, examples=examples, draws=20)(lambda x: premise(x <= most))
        return claim

    run(claiming([{"x": 0}, {"x": 7}]))
    assert run(claiming([{"x": 0}, {"x": 7}, {"x": 8}])) == ([], 0)
    assert run(claiming([{"x": 7}])) == (["weaker"], 1)
    assert run(claiming([{"x": 0}, {"x": 7}], most=2000), seed=1) == (["weaker"], 1)


def test_a_second_check_that_falls_short_is_not_known(run):
    def claiming(limit):
        claim = Claim("c", "s")
        claim.exhaustive()(lambda: premise(False))

        @claim.search({"x": st.integers(0, 99)}, draws=15)
        def second(x):
            premise(x < limit)

        return claim

    run(claiming(100))
    assert run(claiming(100)) == (["known"], 0)
    assert run(claiming(0)) == (["inconclusive"], 3)


def test_a_pattern_on_the_command_line_makes_no_claim_gone(lemmacheck, subjects, tmp_path):
    check = [*subjects("right"), "--profile=quick", "--jobs=1"]
    lemmacheck(*check, "--report=b.json")
    whole = (tmp_path / "b.json").read_text()
    shown = lemmacheck(*check, "double.zero", "--baseline=b.json", "--report=b.json").stdout
    assert "not compared: 2 claims that the patterns left out" in shown
    assert (tmp_path / "b.json").read_text() == whole
    (tmp_path / "pyproject.toml").write_text('[tool.lemmacheck]\npatterns = ["double.zero"]')
    assert "gone: double.value" in lemmacheck(*check, "--baseline=b.json", status=1).stdout


def promising(runs=3000, at_most=0.25, limit=lambda n: n, tolerance=0, checks=2, draws=15):
    claim = Claim("promise", "s")

    @claim.statistical()
    def rare():
        return Trials(lambda rng: rng.random() < 0.01, at_most=at_most, runs=runs)

    @claim.search({"n": st.integers(0, 1000)}, draws=draws)
    def cheap(n):
        expect("value", got=n, expected=n, tolerance=tolerance)
        count("steps", n, at_most=limit(n))

    if checks > 1:
        claim.search({"n": st.integers(0, 9)})(lambda n: True)
    return claim


@pytest.mark.parametrize(
    ("change", "seed"),
    [
        ({"runs": 30}, 0),
        ({"at_most": 0.9}, 1),
        ({"limit": lambda n: n + 0.5}, 1),
        ({"limit": lambda n: n if n < 900 else 10 * n}, 0),
        ({"limit": lambda n: n * n + n}, 1),
        ({"limit": lambda n: n + int(case_rng().integers(1, 9))}, 1),
        ({"draws": 12}, 1),
        ({"tolerance": 5}, 1),
        ({"checks": 1}, 0),
    ],
    ids=lambda it: next(iter(it)) if isinstance(it, dict) else it,
)
def test_a_looser_promise_is_weaker(run, change, seed):
    run(promising())
    assert run(promising(**change), seed=seed) == (["weaker"], 1)


@pytest.mark.parametrize(
    "coin", [lambda: case_rng().random(), np.random.random, lambda: np.random.default_rng().random()]
)
def test_a_stricter_promise_or_another_seed_changes_nothing(run, coin):
    def by_chance(n):
        return n + coin()

    run(promising(limit=by_chance))
    for seed in (0, 1, 2):
        assert run(promising(runs=4000, at_most=0.2, limit=by_chance), seed=seed) == ([], 0)


def test_a_limit_that_grows_with_the_profile_is_no_looser(run):
    claim = promising(limit=lambda n: by_profile(1000, 2000, 3000))
    run(claim, profile="quick")
    assert run(claim) == ([], 0)


def test_a_failure_that_a_looser_limit_hides_is_not_mended(run):
    run(promising(limit=lambda n: n - 1))
    assert run(promising()) == (["weaker"], 1)


def test_a_shard_neither_replaces_nor_stands_for_a_whole_baseline(lemmacheck, subjects, tmp_path):
    lemmacheck(*subjects("right"), "--report", "b.json")
    whole = (tmp_path / "b.json").read_text()
    lemmacheck(*subjects("right"), "--baseline", "b.json", "--report", "b.json", "--shard", "1/2")
    assert (tmp_path / "b.json").read_text() == whole
    assert (
        "only shard 1/2"
        in lemmacheck(*subjects("right"), "--baseline", "b.shard-1-of-2.json", status=2).stderr
    )


def test_a_merge_lowers_a_claim_whose_foundation_failed_in_another_shard(lemmacheck, tmp_path):
    (tmp_path / "own.py").write_text(
        "from lemmacheck import Claim\nClaim('a', 's').exhaustive()(lambda: False)\n"
        "Claim('b', 's', rests_on=['a']).exhaustive()(lambda: True)\n"
    )
    lemmacheck("check", "a", "--claims", "own.py", "--report", "base.json", status=1)
    for shard in (1, 2):
        options = ["--shard", f"{shard}/2", "--baseline", "base.json", "--report", f"{shard}.json"]
        lemmacheck("check", "--claims", "own.py", *options)
    lemmacheck("merge", "1.json", "2.json", status=3)


def test_shards_of_edited_code_do_not_merge(lemmacheck, subjects, tmp_path):
    (tmp_path / "adapter.py").write_text(
        "def f(x):\n    return __import__('runpy').run_path('factor.py')['TWO'] * x\n"
    )
    for shard in (1, 2):
        (tmp_path / "factor.py").write_text(f"TWO = 2  # {shard}")
        lemmacheck(
            *subjects("right")[:-1], "double=adapter:f", "--shard", f"{shard}/2", "--report", f"{shard}.json"
        )
    assert "they differ in factor.py" in lemmacheck("merge", "1.json", "2.json", status=2).stderr


OWN = """
import os, time
from lemmacheck import Claim
claim = Claim("own", "s")
def total(x, seen=[]):
    seen.append(x)
    return {body}
@claim.exhaustive([{{"x": x}} for x in range(1, 60)])
def is_itself(x):
    assert total(x) == x
"""


@pytest.mark.parametrize(
    ("body", "status"),
    [("sum(seen)", 1), ("seen[0]", 1), ("x + os.urandom(1)[0] % 2", 1), ("time.sleep(99)", 3)],
)
def test_a_replay_does_not_pass_while_the_fault_stands(lemmacheck, tmp_path, body, status):
    (tmp_path / "own.py").write_text(OWN.format(body=body))
    lemmacheck(
        "check",
        "--claims",
        "own.py",
        "--timeout",
        30 if status == 1 else 1,
        "--report",
        "r.json",
        status=status,
    )
    lemmacheck("replay", "r.json", status=status)
    (tmp_path / "own.py").write_text(OWN.format(body="x"))
    lemmacheck("replay", "r.json", "--timeout", 30)
