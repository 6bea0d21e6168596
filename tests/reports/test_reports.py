"""The four formats, baselines and stored reports."""

import json
import os
import resource
import shutil
import signal
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lemmacheck import InputError
from lemmacheck.files import write_atomically
from lemmacheck.reports.baseline import compare_with_baseline
from lemmacheck.reports.formats import FORMATS
from lemmacheck.reports.merging import merge_shards
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.report import exit_status
from lemmacheck.reports.run_text import whole_text

TESTS = Path(__file__).parents[1]
SCRIPT = "<script>document.title='run'</script>"


@pytest.fixture(scope="module")
def written(tmp_path_factory, python_m):
    """A folder with the report, in every format, of code whose error message is full of markup."""
    folder = tmp_path_factory.mktemp("reports")
    shutil.copy(TESTS / "subjects.py", folder)
    options = "--claims=subjects.py", "--impl=double=subjects.py:raises"
    done = python_m("lemmacheck", "check", *options, *(f"--report=r{it}" for it in FORMATS), cwd=folder)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    return folder


@pytest.fixture
def report(written):
    return read_report(written / "r.json")


def test_junit_counts_its_cases_and_keeps_text_as_text(written):
    suite = ElementTree.parse(written / "r.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["3", "1", "0", "0"]
    assert SCRIPT in suite.find("testcase[@name='double.value']/failure").text


def test_junit_has_the_text_of_a_regression_in_the_body(report):
    smaller = report | {
        "planned": ["double.value", "double.zero"],
        "claims": report["claims"][:2],
        "profile": "quick",
    }
    failures = ElementTree.fromstring(
        FORMATS[".xml"](compare_with_baseline(smaller, report), None).encode()
    ).iter("failure")
    assert [failure.text.partition(":")[0] for failure in failures] == ["weaker", "weaker", "gone"]


def test_markdown_keeps_text_as_text(report):
    report["claims"][0]["evidence"][0]["scope"] = report["claims"][0]["counterexample"]["message"]
    page = MarkdownIt("commonmark").enable("table").render(FORMATS[".md"](report, None))
    assert page.count("&lt;script&gt;") == 3  # the fault, the traceback and the scope
    assert page.count("<td>") == 12
    assert not any(markup in page for markup in ("<script", "<a ", "<h1"))


def edited(report, claim=1, evidence=(), **fields):
    copy = deepcopy(report)
    copy["claims"][claim].update(fields)
    for entry in copy["claims"][claim]["evidence"]:
        entry.update(evidence)
    return copy


def outcome(report, baseline):
    report = compare_with_baseline(report, baseline)
    return {change["change"] for change in report["changes"]} - {"known"}, exit_status(report)


def test_a_baseline_fails_only_on_what_got_worse(report):
    passing = edited(report, 0, verdict="holds", counterexample=None)
    assert outcome(report, report) == (set(), 0)
    assert outcome(passing, report) == ({"mended"}, 0)
    assert outcome(report, passing) == ({"refuted"}, 1)
    assert outcome(edited(report, verdict="inconclusive"), report) == ({"inconclusive"}, 3)
    assert outcome(report | {"planned": ["double.value", "double.zero"]}, report) == ({"gone"}, 1)
    assert outcome(report | {"profile": "quick"}, report) == ({"weaker"}, 1)
    assert outcome(report | {"profile": "deep"}, report) == (set(), 0)
    assert outcome(edited(report, evidence={"kind": "search"}), report) == ({"weaker"}, 1)
    fewer = report["claims"][2]["evidence"][0]["record"] | {"answered": 19}
    assert outcome(edited(report, 2, evidence={"record": fewer}), report) == ({"weaker"}, 1)


def test_guided_cases_and_coverage_do_not_count(report):
    more = edited(report, evidence={"cases": 9000, "premise_met": 9000, "guided": 8999, "coverage": []})
    assert outcome(report, more) == (set(), 0)


def test_the_counterexamples_of_a_baseline_run_first(lemmacheck, subjects, report, tmp_path):
    report["claims"][0]["counterexample"]["input"] = {"x": 10**9}  # which no search here would find
    (tmp_path / "base.json").write_text(json.dumps(report))
    again = lemmacheck(*subjects("raises"), "--baseline", "base.json", "--json")
    assert again["claims"][0]["counterexample"]["input"] == {"x": 10**9}
    assert "mended: double.value" in lemmacheck(*subjects("right"), "--baseline", "base.json").stdout
    lemmacheck(*subjects("declines_some"), "--baseline", "base.json", status=1)


def test_a_worse_report_does_not_replace_its_baseline(lemmacheck, subjects, written, tmp_path):
    shutil.copy(written / "r.json", tmp_path)
    shown = lemmacheck(*subjects("odd"), "--baseline", "r.json", "--report", "r.json", status=1).stdout
    assert "now fails in another way" in shown
    assert (tmp_path / "r.json").read_text() == (written / "r.json").read_text()
    assert exit_status(read_report(tmp_path / "r.worse.json")) == 1


def test_shards_of_different_runs_do_not_merge(report):
    with pytest.raises(InputError, match="differ in seed"):
        merge_shards({Path("a"): report, Path("b"): report | {"seed": 1}})
    with pytest.raises(InputError, match="another of the reports"):
        merge_shards({Path("a"): report, Path("b"): deepcopy(report)})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(st.characters(codec=None)))
def test_any_text_survives_json_and_breaks_no_format(report, tmp_path, text):
    report = edited(report, 0, id=text, source=text, statement=text, evidence={"scope": text})
    report["claims"][0]["counterexample"].update(message=text, got=[text])
    (tmp_path / "r.json").write_text(FORMATS[".json"](report, None))
    assert read_report(tmp_path / "r.json") == json.loads(json.dumps(report))
    ElementTree.fromstring(FORMATS[".xml"](report, None).encode())
    assert FORMATS[".html"](report, None).encode().count(b"<section") == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(data=st.data())
def test_a_damaged_report_is_refused_or_usable(report, tmp_path, data):
    damaged = place = deepcopy(report)
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not (isinstance(place[key], dict | list) and place[key] and data.draw(st.integers(0, 3))):
            break
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, -1, 2.5, 10**400, "", [], {}, True, ...]))
    if place[key] is ...:
        del place[key]
    (tmp_path / "r.json").write_text(json.dumps(damaged))
    try:
        stored = read_report(tmp_path / "r.json")
    except InputError as refusal:
        assert "r.json" in str(refusal)
    else:
        assert all(render(compare_with_baseline(stored, report), None) for render in FORMATS.values())
        assert exit_status(compare_with_baseline(report, stored)) in (0, 1)


def test_a_report_is_read_whatever_its_size(written, monkeypatch):
    monkeypatch.setattr("lemmacheck.reports.reading.MAX_BYTES", 100)
    assert len(read_report(written / "r.json")["claims"]) == 3


def test_a_full_disk_leaves_the_earlier_report(tmp_path):
    (tmp_path / "r.json").write_text("earlier")
    limit, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limit[1]))
    try:
        with pytest.raises(InputError, match="cannot be written"):
            write_atomically(tmp_path / "r.json", os.urandom(5000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        signal.signal(signal.SIGXFSZ, handler)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.json": "earlier"}


def test_long_ids_are_aligned_and_keep_their_weakness(report):
    report = edited(report, 1, id="tests/test_it.py::test_" + "a" * 30, evidence={"declined": 1})
    report = edited(report, 2, id="tests/test_it.py::test_" + "b" * 90, evidence={"declined": 1})
    short, long, longest = whole_text(report, None, verbose=False).splitlines()[:3]
    assert short.index("refuted") == long.index("holds")
    assert "declined 1 of" in long and "declined 1 of" in longest
