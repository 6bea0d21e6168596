"""What each release stored. These files are never made again: users have others like them."""

import json
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from lemmacheck.reports.formats import FORMATS
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.report import this_release

STORED = Path(__file__).parents[1] / "stored"


def verdicts(report):
    return {result["id"]: result["verdict"] for result in report["claims"]}


def is_within(part, whole):
    if isinstance(part, dict):
        return all(key in whole and is_within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_within, part, whole))
    return part == whole


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.json")), ids=lambda path: path.name)
def test_it_opens_whole_in_todays_format(stored, tmp_path):
    report = read_report(stored)
    assert is_within(json.loads(stored.read_text()) | {"format": 2}, report)
    assert all(render(report, None) for render in FORMATS.values())
    (tmp_path / "again.json").write_text(FORMATS[".json"](report, None))
    assert read_report(tmp_path / "again.json") == report


def test_each_fault_gets_its_code():
    results = read_report(STORED / "0.2.0.json")["claims"]
    faults = {it["id"]: it["counterexample"]["fault"] for it in results if it["counterexample"]}
    for name, fault in faults.items():
        topic = name.partition(".")[0]
        assert fault == ("false" if topic in ("tagged", "drawn", "listed") else topic)
    assert len(set(faults.values())) == 9


@pytest.mark.parametrize("name", ["0.1.0.json", "0.2.0.json", "0.3.0.json", "0.4.0.json"])
def test_it_replays(lemmacheck, name):
    refuted = {
        it: verdict for it, verdict in verdicts(read_report(STORED / name)).items() if verdict != "holds"
    }
    assert verdicts(lemmacheck("replay", STORED / name, "--json", status=1)) == refuted


def test_it_replays_as_mended_and_its_lists_are_tuples_and_arrays_again(lemmacheck):
    replayed = lemmacheck(
        "replay", STORED / "0.2.0.json", "--json", env=os.environ | {"MENDED": "1", "EXACT": "1"}
    )
    assert set(verdicts(replayed).values()) == {"holds"}


@pytest.mark.parametrize(("code", "status"), [("greedy", 0), ("by_subsets", 0), (None, 1)])
def test_a_report_of_0_1_0_serves_as_a_baseline(lemmacheck, root, code, status):
    target = root / "examples" / "my_vc.py"
    filled = ["--impl", f"vc_dimension={target}:{code}"] if code else []
    stored = STORED / "0.1.0-baseline.json"
    check = ["check", "dimension.vc", "--profile=quick", "--jobs=1"]
    lemmacheck(*check, *filled, "--baseline", stored, status=status)


def test_a_report_of_0_2_0_serves_as_a_baseline(lemmacheck):
    def changes(*patterns, status=0, **variables):
        options = ["--claims", STORED / "claims_of_0_2_0.py", "--baseline", STORED / "0.2.0.json"]
        options += ["--profile=quick", "--no-remember", "--jobs=1", "--json"]
        report = lemmacheck("check", *patterns, *options, status=status, env=os.environ | variables)
        return Counter(change["change"] for change in report["changes"])

    assert changes("assertion", "chance.rate", "*.tuple*", EXACT="1") == {"known": 4}
    assert changes("holds", "false", "count", status=1, MENDED="1", SLACK="1") == {"mended": 2, "weaker": 1}


def test_a_report_of_0_3_0_serves_as_a_baseline(lemmacheck):
    stored = read_report(STORED / "0.3.0.json")
    options = ["--claims", STORED / "claims_of_0_3_0.py", "--baseline", STORED / "0.3.0.json"]
    report = lemmacheck(
        "check", *options, f"--profile={stored['profile']}", "--no-remember", "--jobs=1", "--json"
    )
    refuted = [name for name, verdict in verdicts(stored).items() if verdict == "refuted"]
    assert {it["id"]: it["change"] for it in report["changes"]} == dict.fromkeys(refuted, "known")


@pytest.mark.parametrize(
    ("fields", "change"), [({}, "known"), ({"release": this_release()}, "refuted")], ids=["then", "today"]
)
def test_a_built_in_line_is_compared_only_within_one_release(lemmacheck, tmp_path, fields, change):
    """The line of this claim that refutes the code has been reworded since 0.3.0."""
    stored = read_report(STORED / "0.3.0-built-in.json")
    (tmp_path / "baseline.json").write_text(json.dumps(stored | fields))
    options = [f"--impl=arthur={stored['implementations']['arthur']}", "--baseline=baseline.json"]
    options += ["--profile=quick", "--no-remember", "--jobs=1", "--json"]
    report = lemmacheck("check", *stored["planned"], *options, status=0 if change == "known" else 1)
    assert [it["change"] for it in report["changes"]] == [change]
    assert "another release" not in json.dumps(report)


def test_the_counterexamples_that_0_3_0_remembered_still_run_first(lemmacheck, tmp_path):
    shutil.copytree(STORED / "0.3.0-regressions", tmp_path / "regressions")
    stored = [json.loads(file.read_text()) for file in tmp_path.glob("regressions/*/*.json")]
    options = ["--claims", STORED / "claims_of_0_3_0.py", "--regressions=regressions", "--profile=quick"]
    results = lemmacheck("check", *options, "--jobs=1", "--json", status=1)["claims"]
    remembered = {it["id"]: it["counterexample"]["input"] for it in results if it.get("remembered")}
    assert len(stored) == 7
    assert remembered == {it["claim"]: it["input"] for it in stored}
