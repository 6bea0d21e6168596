"""A counterexample is kept, and runs first in every later run."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import strategies as st

import lemmacheck
from lemmacheck import Claim, Trials
from lemmacheck.running import saved
from lemmacheck.running.saved import file_name_for
from lemmacheck.running.saved.counterexamples import RememberedCases

FOUND = {
    "check": "c",
    "input": {"x": 1},
    "seed": 5,
    "fault": "false",
    "message": "m",
    "expected": 1,
    "got": 2,
}


def run(fails, most=10**9, profile="quick", **options):
    """The verdict, and the inputs in the order that they ran."""
    claim, seen = Claim("rare", "s"), []

    @claim.search({"x": st.integers(0, most)}, draws=(10, 10, 100))
    def check(x):
        seen.append(x)
        return not fails(x)

    return lemmacheck.check(claim, isolate=False, profile=profile, **options).data["claims"][0][
        "verdict"
    ], seen


@pytest.fixture
def rare():
    """An input that fails under the seed 0, which other seeds do not draw."""
    rare = max(x for x in run(lambda x: False)[1] if x % 1000 not in (0, 999))
    assert run(rare.__eq__, seed=1)[0] == "holds"
    assert run(rare.__eq__)[0] == "refuted"
    return rare


def test_it_runs_first_on_any_seed_also_after_the_fault_was_mended(rare):
    verdict, seen = run(lambda x: False, seed=1)
    assert (verdict, seen[0]) == ("holds", rare)
    for seed in (1, 2):
        assert run(rare.__eq__, seed=seed, profile="ci")[0] == "refuted"
    assert run(rare.__eq__, seed=1, remember=False)[0] == "holds"


def test_a_refutation_says_whether_it_is_a_remembered_one(claim):
    least = 500
    claim.search({"x": st.integers(0, 999)})(lambda x: x < least)

    def says_so(**options):
        result = lemmacheck.check(claim, isolate=False, profile="quick", **options)
        is_remembered = result.data["claims"][0].get("remembered", False)
        assert is_remembered == ("an earlier run found it" in repr(result))
        return is_remembered

    assert [says_so(), says_so(seed=1), says_so(remember=False)] == [False, True, False]
    least = 400  # the remembered case fails, and shrinks to another
    assert [says_so(), says_so()] == [False, True]


def test_it_does_not_steer_the_search(rare):
    seen = run(lambda x: False, seed=1)[1]
    assert [x for x in seen if x != rare] == run(lambda x: False, seed=1, remember=False)[1]


def test_it_is_never_an_input_that_the_claim_no_longer_allows(rare):
    verdict, seen = run(rare.__eq__, most=rare - 1)
    assert verdict == "holds"
    assert rare not in seen


def test_a_statistical_one_runs_on_fresh_draws():
    def first_draw(rate, seed):
        claim, draws = Claim("coin", "s"), []

        @claim.statistical()
        def coin():
            return Trials(lambda rng: draws.append(rng.random()) or draws[-1] < rate, at_most=0.1, runs=300)

        return lemmacheck.check(claim, isolate=False, seed=seed).passed, draws[0]

    runs = [first_draw(0.9, 0), first_draw(0.9, 1), first_draw(0, 2)]
    assert [passed for passed, _ in runs] == [False, False, True]
    assert len({draw for _, draw in runs}) == 3
    assert len(RememberedCases(None).load("coin")) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: f"<<<<<<< HEAD\n{text}=======\n",
        lambda text: "[1]",
        lambda text: json.dumps(json.loads(text) | {"seed": "a"}),
        lambda text: json.dumps(json.loads(text) | {"choices": [{"$bytes": "no hex"}]}),
        lambda text: json.dumps(json.loads(text) | {"tagged": True, "input": {"x": {"$set": 1}}}),
    ],
)
def test_a_damaged_file_loses_no_verdict(rare, damage, caplog):
    (file,) = saved.own_folder().rglob("*.json")
    file.write_text(damage(file.read_text()))
    with caplog.at_level(logging.WARNING, "lemmacheck"):
        assert run(lambda x: False)[0] == "holds"
    assert file.name in caplog.text
    assert run(rare.__eq__)[0] == "refuted"
    assert run(rare.__eq__, seed=1)[0] == "refuted"


def test_a_folder_that_cannot_be_written_loses_no_verdict(caplog):
    saved.own_folder().parent.mkdir(exist_ok=True)
    saved.own_folder().write_text("a file is in the way")
    assert run(lambda x: True)[0] == "refuted"
    assert "is not remembered" in caplog.text


def test_runs_at_once_lose_nothing(tmp_path):
    def keep(x):
        RememberedCases(str(tmp_path)).save("a", FOUND | {"input": {"x": x // 4}})

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(keep, range(40)))
    assert sorted(case["input"]["x"] for case in RememberedCases(str(tmp_path)).load("a")) == list(range(10))
    assert len(list(tmp_path.glob("*/*"))) == 10


def test_a_large_listed_case_is_kept_small_and_still_runs_first():
    def lengths_seen():
        claim, seen = Claim("long", "s"), []

        @claim.exhaustive([{"xs": []}, {"xs": list(range(20_000))}])
        def is_short(xs):
            seen.append(len(xs))
            return len(xs) < 5

        lemmacheck.check(claim, isolate=False)
        return seen

    assert (lengths_seen()[0], lengths_seen()[0]) == (0, 20_000)
    (file,) = saved.own_folder().rglob("*.json")
    assert file.stat().st_size < 1000


def test_any_id_has_a_folder_of_its_own():
    ids = ["a", "A", "../a", "..", "t.py::a[x/y]", "t.py::a[x y]", "é" * 500, "a\0\ud800", "-rf"]
    names = [file_name_for(it) for it in ids]
    assert len({name.lower() for name in names}) == len(ids)
    assert all(name.isascii() and name[0].isalnum() and "/" not in name and len(name) < 80 for name in names)


ORDER = """
import os
from lemmacheck import Claim
@Claim("order", "s").exhaustive()
def is_in_order():
    return os.environ["PYTHONHASHSEED"] != "7"
"""


def test_a_folder_to_commit_keeps_the_hash_seed_and_runs_under_changed_and_pytest(
    lemmacheck, python_m, tmp_path
):
    (tmp_path / "own.py").write_text(ORDER)
    (tmp_path / "pyproject.toml").write_text(
        '[tool.lemmacheck]\nclaims = "own.py"\nregressions = "kept"\njobs = 1'
    )
    lemmacheck("check", "--changed")
    lemmacheck("check", "--seed=7", "--no-remember", status=1)
    assert not (tmp_path / "kept").exists()
    lemmacheck("check", "--seed=7", status=1)
    (file,) = (tmp_path / "kept").glob("order-*/*.json")
    assert str(tmp_path) not in file.read_text()
    assert (tmp_path / ".lemmacheck" / ".gitignore").read_text() == "*\n"
    assert (
        lemmacheck("check", "--changed", "--json", status=1)["claims"][0]["counterexample"]["hash_seed"] == 7
    )
    assert python_m("pytest", cwd=tmp_path).returncode == 1
