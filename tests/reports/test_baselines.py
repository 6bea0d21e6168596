"""A baseline excuses only what failed in it, and a replay or a merge passes only what has earned it."""

import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, case_rng, count, expect, role
from lemmacheck.reports.publishing import save
from lemmacheck.reports.report import exit_status
from lemmacheck.running.loading import Given
from lemmacheck.running.pool import Pool
from lemmacheck.running.session import Session
from lemmacheck.running.settings import Settings


@role(builtin=lambda x: 2 * x)
def double(implementation, x):
    return implementation(x)


def doubling():
    claim = Claim("double", "double(x) = 2x", roles=[double])

    @claim.exhaustive([{"x": x} for x in range(40)])
    def small(x):
        expect("double", got=double(x), expected=2 * x)

    @claim.search({"x": st.integers(100, 10**6)}, draws=30)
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
        given = Given([claim], {"double": code} if code else {})
        earlier = str(baseline) if baseline.exists() else None
        settings = Settings(
            [claim.id], json=True, baseline=earlier, impl=["double=x:x"] if code else [], **options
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
        (lambda x: os._exit(0) if x == 27 else known_bug(x), (["weaker"], 1)),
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


def promising(runs=3000, at_most=0.25, limit=lambda n: n, tolerance=0, checks=2, draws=40):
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
        ({"draws": 25}, 1),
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
