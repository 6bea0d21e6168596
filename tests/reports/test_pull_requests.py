"""What a pull request shows of a run: annotations, JUnit's places, and the HTML page."""

import json
import os
import re
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from lemmacheck.reports.baseline import compare_with_baseline
from lemmacheck.reports.formats import FORMATS, github
from lemmacheck.reports.reading import read_report
from lemmacheck.terminal import without_commands

MESSAGE = "100%0A <script>document.title='run'</script>\n::warning::mine ##[error]mine"
CODE = f"""\
def sign(x):
    if x > 1000:
        return "<b>huge</b>"
    if x >= 0:
        x = min(x, 1)
    return x

def root(x):
    if x > 5:
        raise ValueError({MESSAGE!r})

def unused():
    pass
"""
CLAIMS = """\
from hypothesis import strategies as st
from lemmacheck import Claim
import shapes
@Claim("sign", "it is 0 or 1").search({"x": st.integers(0, 9)})
def is_a_bit(x):
    return shapes.sign(x) in (0, 1)
@Claim("root", "it answers").search({"x": st.integers(0, 9)})
def answers(x):
    shapes.root(x)
@Claim("miswritten", "its parameter has another name").exhaustive([{"x": 1}])
def takes_y(y):
    pass
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, python_m):
    """A run under GitHub Actions, in a folder of the repository whose name needs escapes."""
    repository = tmp_path_factory.mktemp("repository")
    (folder := repository / "a,b").mkdir()
    (folder / "shapes.py").write_text(CODE)
    (folder / "own.py").write_text(CLAIMS)
    reports = [f"--report=out/r{suffix}" for suffix in FORMATS]
    variables = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(repository)}
    done = python_m("lemmacheck", "check", "--claims=own.py", "--jobs=1", *reports, cwd=folder, env=variables)
    done.out = folder / "out"
    return done


def test_a_claim_that_is_written_wrongly_is_an_error_and_the_others_run(run):
    assert run.returncode == 2
    assert re.search(r"^lemmacheck: own.py:1[01]: the claim miswritten cannot run", run.stderr, re.MULTILINE)
    assert "3 claims: 1 holds, 1 refuted, 1 error." in run.stdout


def test_a_refutation_is_an_annotation_on_the_users_line(run):
    commands = [line for line in run.stdout.splitlines() if line.lstrip().startswith("::") or "##[" in line]
    places = dict(re.fullmatch("::error (.*?)::(.*)", line).groups() for line in commands)
    assert len(places) == 2
    assert MESSAGE in unquote(places["file=a%2Cb/shapes.py,line=10,title=root is refuted"])


def test_a_known_failure_has_no_annotation(run, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    report = read_report(run.out / "r.json")
    (command,) = github.annotations(compare_with_baseline(report, report), None)
    assert "title=miswritten cannot run" in command
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert github.annotations(report, None) == []


def test_json_in_the_log_keeps_its_meaning(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    logged = without_commands(json.dumps([MESSAGE, "\\###["]))
    assert "##[" not in logged
    assert json.loads(logged) == [MESSAGE, "\\###["]


def test_junit_cases_have_their_file_and_line(run):
    cases = {it.get("name"): it for it in ElementTree.parse(run.out / "r.xml").iter("testcase")}
    assert (cases["sign"].get("file"), cases["sign"].get("line")) == ("own.py", "4")
    assert (cases["root"].get("file"), cases["root"].get("line")) == ("shapes.py", "10")
    assert cases["miswritten"].find("error").get("message").startswith("error: the parameters")


def test_the_page_shows_no_file_but_the_one_that_ran(run, tmp_path):
    report = read_report(run.out / "r.json") | {"directory": str(tmp_path)}
    (tmp_path / "shapes.py").write_text("SECRET = 1")
    page = FORMATS[".html"](report, None)
    assert "SECRET" not in page
    assert "The file has changed since" in page


def test_the_page_works_in_a_browser_and_keeps_text_as_text(run):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH; .ci/run installs it")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 420, "height": 400})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run.out / "r.html").as_uri())
        assert (page.title(), page.locator("script").count(), len(requests)) == ("lemmacheck: error", 0, 1)
        assert page.evaluate("document.documentElement.scrollWidth") == 420

        rows = page.locator("table").first.locator("tbody tr")
        assert rows.locator("th").all_inner_texts() == ["root", "miswritten", "sign"]
        assert rows.locator(".verdict").all_inner_texts() == ["refuted", "error", "holds"]
        assert page.locator("details li:visible").count() == 0
        rows.last.locator("summary").click()
        assert "line 3 never ran" in page.locator("details li:visible").last.inner_text()

        rows.first.locator("a").click()
        assert MESSAGE in page.locator("section:target").inner_text()

        marked = [text.split() for text in page.locator(".listing tr[class]:visible").all_inner_texts()]
        assert ["3", "return", '"<b>huge</b>"', "never", "ran"] in marked
        assert ["4", "if", "x", ">=", "0:", "never", "false"] in marked
        assert [line[0] for line in marked] == ["2", "3", "4", "8", "12"]
