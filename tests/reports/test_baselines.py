"""A baseline excuses only what failed in it, and notices a claim that asks less."""

import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st
from in_process import freeze_if_large

from lemmacheck import Claim, Trials, by_profile, case_rng, count, expect, premise, role
from lemmacheck.reports.output import save
from lemmacheck.reports.report import exit_status
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.pools.from_python import InProcessPool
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


class Gate:
    """Saves the first report as the baseline, and gives the changes and the status of later runs."""

    def __init__(self, folder):
        self.baseline = folder / "base.json"

    def __call__(self, claim, code=None, *, may_crash=False, **options):
        freeze_if_large()
        given = CallerObjects([claim], {"double": code} if code else {})
        earlier = str(self.baseline) if self.baseline.exists() else None
        impl = ["double=x:x"] if code else []
        settings = Settings([claim.id], json=True, baseline=earlier, remember=False, impl=impl, **options)
        with Pool(1, given) if may_crash else InProcessPool(given) as pool:
            session = Session(settings, pool, replace(settings.plan(), libraries=False))
            list(session.results(session.tasks))
        self.report = session.report()
        if not earlier:
            save(self.report, [self.baseline], None)
        return [change["change"] for change in self.report.get("changes", [])], exit_status(self.report)


@pytest.fixture
def run(tmp_path):
    return Gate(tmp_path)


def gate_with_a_baseline(claim, code=None):
    """A fixture, for the tests that start from the same baseline."""

    @pytest.fixture(scope="module")
    def fixture(tmp_path_factory):
        gate = Gate(tmp_path_factory.mktemp("baseline"))
        gate(claim(), code)
        return gate

    return fixture


after_known_bug = gate_with_a_baseline(doubling, known_bug)
after_losing_a_zero = gate_with_a_baseline(lambda: sorting(loses_a_zero))
after_promising = gate_with_a_baseline(lambda: promising())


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
        (declining(lambda x: True, known_bug), (["inconclusive"], 3)),
        (declining(lambda x: x % 10 == 7, known_bug), (["inconclusive"], 3)),
        (declining(lambda x: x % 10 == 7 < x, lambda x: 2 * x), (["inconclusive"], 3)),
        (declining(lambda x: x > 7, known_bug), (["weaker"], 1)),
        (None, (["weaker"], 1)),
    ],
    ids=range(13),
)
def test_a_known_failure_excuses_only_what_failed_then(after_known_bug, code, outcome):
    assert after_known_bug(doubling(), code) == outcome


def test_a_known_failure_does_not_excuse_a_crash(after_known_bug):
    def crashing(x):
        return os._exit(0) if x == 27 else known_bug(x)

    assert after_known_bug(doubling(), crashing, may_crash=True) == (["refuted"], 1)


def test_the_new_failure_is_the_one_shown(after_known_bug):
    after_known_bug(doubling(), lambda x: known_bug(x) + (x == 30))
    assert after_known_bug.report["claims"][0]["counterexample"]["input"] == {"x": 30}


def test_a_known_failure_stands_on_another_seed_and_profile(run):
    run(doubling(), known_bug, profile="quick")
    assert run(doubling(), known_bug, seed=5) == (["known"], 0)
    assert run(doubling(), lambda x: known_bug(x) + (x == 30), seed=5) == (["refuted"], 1)


def test_a_known_crash_does_not_excuse_the_later_checks(run):
    def crashing(x):
        return os._exit(0) if x == 7 else 2 * x

    run(doubling(), crashing, may_crash=True)
    assert run(doubling(), crashing, may_crash=True) == (["known"], 0)
    assert run(doubling(), lambda x: crashing(x) if x < 100 else 0, may_crash=True) == (["refuted"], 1)
    assert run(doubling(), lambda x: os._exit(0), may_crash=True) == (["refuted"], 1)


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
def test_a_known_fault_hides_no_other(after_losing_a_zero, sort, length):
    assert after_losing_a_zero(sorting(sort)) == (["refuted"], 1)
    xs = after_losing_a_zero.report["claims"][0]["counterexample"]["input"]["xs"]
    assert len(xs) == length and xs != [0]


def also_refuses_large_items(xs):
    if xs and xs[0] >= 77:
        raise ValueError("plain" if also_refuses_large_items.__code__ == PLAIN_CODE else "probed")
    return loses_a_zero(xs)


PLAIN_CODE = also_refuses_large_items.__code__


def test_another_fault_is_shrunk_and_told_without_the_searchs_probes(after_losing_a_zero):
    assert after_losing_a_zero(sorting(also_refuses_large_items)) == (["refuted"], 1)
    found = after_losing_a_zero.report["claims"][0]["counterexample"]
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
def test_a_looser_promise_is_weaker(after_promising, change, seed):
    assert after_promising(promising(**change), seed=seed) == (["weaker"], 1)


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
