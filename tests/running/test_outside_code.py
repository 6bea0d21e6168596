"""`check --impl` on code that is wrong or misbehaves."""

import json
import subprocess
import sys

import pytest


@pytest.fixture
def subjects(subjects):
    """No test here is about effort."""
    return lambda name: ["check", "--profile=quick", *subjects(name)[1:]]


def by_id(report):
    return {result["id"]: result for result in report["claims"]}


def timeless(report):
    return report | {"claims": [result | {"seconds": 0} for result in report["claims"]]}


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("wrong", "wrong double"),
        ("raises", "ValueError"),
        ("exits", "SystemExit"),
        ("vanishes", "exit status 0"),
        ("crashes", "signal 11"),
    ],
)
def test_a_failure_is_refuted_with_the_smallest_input_and_replays(lemmacheck, subjects, name, fault):
    results = by_id(lemmacheck(*subjects(name), "--json", "--report", "r.json", status=1))
    assert {key: result["verdict"] for key, result in results.items()} == {
        "double.value": "refuted",
        "double.zero": "holds",
        "double.even": "holds",
    }
    found = results["double.value"]["counterexample"]
    assert found["input"] == {"x": 1000}
    assert fault in found["message"]
    assert (
        by_id(lemmacheck("replay", "r.json", "--json", status=1))["double.value"]["counterexample"] == found
    )


def test_a_refutation_explains_itself_and_its_replay_command_works(lemmacheck, subjects, tmp_path):
    shown = lemmacheck(*subjects("wrong"), status=1).stdout
    for words in ("double(x) = x + x", '{"x": 1000}', "expected 2000", "got      2002"):
        assert words in shown
    command = shown.partition("  replay   ")[2].splitlines()[0]
    again = subprocess.run(
        command.replace("lemmacheck ", f"{sys.executable} -m lemmacheck "),
        shell=True,
        cwd=tmp_path,
        capture_output=True,
    )
    assert again.returncode == 1
    assert b"Only what failed in the report ran" in again.stdout
    lemmacheck("replay", "refuted.json", "--impl", "double=subjects.py:right")


def test_a_fault_that_needs_earlier_calls_says_so_and_replays(lemmacheck, subjects):
    shown = lemmacheck(*subjects("forgetful"), "double.value", "--report", "r.json", status=1).stdout
    assert "keeps state between calls" in shown
    lemmacheck("replay", "r.json", status=1)


def test_replay_finds_the_code_from_any_folder(lemmacheck, subjects, tmp_path):
    lemmacheck(*subjects("right")[:-1], "double=subjects:wrong", "--report", "out/r.json", status=1)
    lemmacheck("replay", "r.json", cwd=tmp_path / "out", status=1)


def test_each_folder_gets_its_own_module_of_a_name(lemmacheck, subjects, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "factor.py").write_text("FACTOR = 2")
    (tmp_path / "other" / "factor.py").write_text("FACTOR = 3")
    (tmp_path / "other" / "code.py").write_text("from factor import FACTOR\nf = lambda x: FACTOR * x")
    arguments = subjects("right")[:-1]
    with (tmp_path / "subjects.py").open("a") as file:
        file.write("import factor\n")
    lemmacheck(*arguments, "double=other/code.py:f", "double.value", status=1)


def test_code_may_start_processes_of_its_own(lemmacheck, subjects):
    lemmacheck(*subjects("in_another_process"), "double.zero")


def test_printing_and_reading_change_nothing(lemmacheck, subjects):
    assert len(lemmacheck(*subjects("chatty"), "--json")["claims"]) == 3


def test_declining_everything_is_inconclusive(lemmacheck, subjects):
    results = lemmacheck(*subjects("declines"), "--json", status=3)["claims"]
    assert all(result["evidence"][0]["declined"] == result["evidence"][0]["cases"] for result in results)


def test_jobs_and_shards_change_no_verdict(lemmacheck, subjects):
    check = [*subjects("odd"), "--no-remember"]  # or the later runs would have one case more
    whole = lemmacheck(*check, "--jobs", 1, "--json", status=1)
    for shard in (1, 2):
        lemmacheck(*check, "--shard", f"{shard}/2", "--report", f"{shard}.json", status=2 - shard)
    assert timeless(lemmacheck("merge", "2.json", "1.json", "--json", status=1)) == timeless(whole)
    assert lemmacheck("merge", "2.json", "--json", status=3)["partial"]


CASES_THAT_CRASH = """
import os
from lemmacheck import Claim
from lemmacheck.properties.dimension import vc

def crash(*_):
    os.kill(os.getpid(), 11)

for check in vc.claim.checks:
    object.__setattr__(check, "cases", crash)
Claim("own.fine", "it still runs").exhaustive()(lambda: None)
Claim("own.crashes", "its cases cannot be made").exhaustive(crash)(lambda: None)
"""


def test_a_crash_while_cases_are_made_ends_only_its_own_claim(lemmacheck, tmp_path):
    (tmp_path / "crashing.py").write_text(CASES_THAT_CRASH)
    arguments = ["dimension.vc", "own.*", "--claims", "crashing.py", "--report", "r.json", "--jobs", 1]
    lemmacheck("check", *arguments, status=2)
    results = by_id(json.loads((tmp_path / "r.json").read_text()))
    assert (
        results["own.fine"]["verdict"] == "holds"
        and "signal 11" in results["own.crashes"]["error"]["message"]
    )
    assert results["dimension.vc"]["verdict"] == "inconclusive" and "error" not in results["dimension.vc"]
