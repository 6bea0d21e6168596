"""`lemmacheck strength`, on small projects."""

import json
import shutil
import subprocess
import sys

import pytest

LIBRARY = """import os
from functools import cache

LIMIT = 10
UNUSED_BY_CLAIMS = True

def capped(x, cap=LIMIT, floor=0):
    return max(min(x, cap), floor)

def count_down(n):
    while n:
        n -= 1
    return n

def grow(is_small):
    if is_small:
        return "small"
    return bytearray(1 << 33)

def leave(stays):
    if stays:
        return "stayed"
    os._exit(7)

@cache
def square(n):
    return n * n

FOUR = square(2)

def never_called():
    return UNUSED_BY_CLAIMS < 1

def tag(items):
    items.append("<b>")
"""
CLAIMS = """from hypothesis import strategies as st
from lemmacheck import Claim
import library

claim = Claim("library", "It is right")

@claim.search({"x": st.integers(-3, 20)})
def caps(x):
    assert library.capped(x) == sorted([0, x, 10])[1]

@claim.exhaustive([{"n": 3}])
def behaves(n):
    assert library.count_down(n) == 0
    assert library.grow(True) and library.leave(True)
    assert library.FOUR == 4
    library.tag([])
"""


@pytest.fixture(scope="module")
def strength(python_m):
    def run(folder, *arguments, status=0):
        done = python_m("lemmacheck", "strength", "--profile=quick", *arguments, cwd=folder)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def project(tmp_path_factory, strength):
    folder = tmp_path_factory.mktemp("project")
    (folder / "library.py").write_text(LIBRARY)
    (folder / "claims.py").write_text(CLAIMS)
    reports = "--report=strength.json", "--report=strength.html"
    strength(folder, "--claims=claims.py", "--at-least=0.99", *reports, status=1)
    return folder


@pytest.mark.parametrize(
    ("after", "outcome", "how"),
    [
        ("LIMIT = 11", "refuted", ""),
        ("def capped(x, cap=LIMIT, floor=1):", "refuted", ""),
        ("return min(min(x, cap), floor)", "refuted", ""),
        ("n += 1", "refuted", "it hangs"),
        ("return n + n", "survived", ""),
        ("return UNUSED_BY_CLAIMS <= 1", "unreached", ""),
        ("UNUSED_BY_CLAIMS = False", "unreached", ""),
    ],
)
def test_outcomes(project, after, outcome, how):
    mutants = json.loads((project / "strength.json").read_text())["mutants"]
    (mutant,) = [it for it in mutants if it["after"].strip() == after]
    assert mutant["outcome"] == outcome
    assert mutant.get("claim") == ("library" if outcome == "refuted" else None)
    assert how in mutant.get("how", "")


def test_what_acts_on_import_crashes_or_takes_memory_is_refuted(project):
    report = json.loads((project / "strength.json").read_text())
    how = {(it["line"], it["change"]): it.get("how") for it in report["mutants"]}
    assert how[27, "return n * n → return None"]
    assert "exit status 7" in how[21, "stays → False"]
    assert sys.platform != "linux" or "MemoryError" in how[16, "is_small → False"]
    outcomes = [it["outcome"] for it in report["mutants"] if it["outcome"] != "equivalent"]
    assert report["score"] == outcomes.count("refuted") / len(outcomes)
    assert {it["file"] for it in report["mutants"]} == {"library.py"}


def test_it_changes_no_file_and_remembers_nothing(project):
    assert (project / "library.py").read_text() == LIBRARY
    names = {path.name for path in project.iterdir()} - {"__pycache__"}
    assert names == {"library.py", "claims.py", "strength.json", "strength.html"}
    check = [sys.executable, "-c", "import library; assert library.LIMIT == 10 == library.capped(99)"]
    subprocess.run(check, cwd=project, check=True)


def test_the_page_shows_the_source_as_text(project):
    page = (project / "strength.html").read_text()
    assert "survived: items.append(&#39;&lt;b&gt;&#39;) → pass" in page
    assert "tag(items=[]) then returns None, and leaves items as []" in page


def test_a_survivor_of_a_test_has_a_small_input_that_tells_it_apart(strength, tmp_path, root):
    folder = shutil.copytree(root / "examples/booking", tmp_path / "booking")
    mutants = json.loads(strength(folder, "--tests=.", "*overlap", "--json").stdout)["mutants"]
    told_apart = [mutant for mutant in mutants if "differs_on" in mutant]
    assert {"return merged → return []", "low <= merged[-1][1] → low < merged[-1][1]"} <= {
        mutant["change"] for mutant in told_apart
    }
    source = (folder / "spans.py").read_text()
    for mutant in told_apart:
        exec(source, code := {})
        exec(source.replace(mutant["before"], mutant["after"]), mutated := {})
        assert code["merge"](**mutant["differs_on"]) != mutated["merge"](**mutant["differs_on"])
        assert len(mutant["differs_on"]["spans"]) <= 3


def test_only_what_no_input_tells_apart_is_equivalent(strength, tmp_path):
    (tmp_path / "both.py").write_text(
        "from hypothesis import strategies as st\nfrom lemmacheck import Claim\n"
        "def largest(items):\n"
        "    best = items[0]\n"
        "    for item in items:\n"
        "        if item > best:\n"
        "            best = item\n"
        "    return best\n"
        "claim = Claim('largest', '')\n"
        "@claim.search({'items': st.lists(st.integers(), min_size=1)})\n"
        "def check(items):\n"
        "    assert largest(items) == max(items)\n"
    )
    report = json.loads(strength(tmp_path, "--claims=both.py", "--json").stdout)
    equivalent = {it["change"]: it["sizes"] for it in report["mutants"] if it["outcome"] == "equivalent"}
    assert list(equivalent) == ["items[0] → items[-1]", "item > best → item >= best"]
    assert all("up to" in sizes for sizes in equivalent.values())


def test_a_claim_that_fails_already_is_bad_input(strength, tmp_path, root):
    folder = shutil.copytree(root / "examples/booking", tmp_path / "booking")
    assert "not_negative does not hold on the code as it is" in strength(folder, "--tests=.", status=2).stderr


def outcomes(done):
    return {mutant["change"]: mutant["outcome"] for mutant in json.loads(done.stdout)["mutants"]}


def test_only_a_thorough_run_searches_for_what_the_mutant_alone_gets_wrong(strength, tmp_path):
    (tmp_path / "library.py").write_text(
        "def encode(x):\n    if x * 7 == 86_415:\n        return None\n    return x\n"
    )
    (tmp_path / "claims.py").write_text(
        "from hypothesis import strategies as st\nfrom lemmacheck import Claim\nfrom library import encode\n"
        "@Claim('encodes', '').search({'x': st.integers(0, 10**6)})\n"
        "def check(x):\n"
        "    assert x * 7 == 86_415 or encode(x) == x\n"
    )
    usual = outcomes(strength(tmp_path, "--claims=claims.py", "--json"))
    thorough = outcomes(strength(tmp_path, "--claims=claims.py", "--json", "--thorough"))
    assert usual["x * 7 → x + 7"] == "survived"
    assert thorough["x * 7 → x + 7"] == "refuted"
    assert thorough["x * 7 == 86415 → False"] != "refuted"


SUITES_LIBRARY = """SIZE = 1
SHARE = 6 // SIZE

def table():
    return [place == 13 for place in range(20)]

def inverse(x):
    return 5 / x
"""
SUITE = """import pytest
from hypothesis import example, given, strategies as st
import library

@pytest.fixture(scope="module")
def table():
    return library.table()

@given(st.integers(0, 19))
def test_table(table, place):
    assert table[place] == (place == 13)

def test_it_refuses_zero():
    @example(0)
    @given(st.integers(1, 9))
    def divide(x):
        library.inverse(x)
    with pytest.raises(ZeroDivisionError):
        divide()
"""


@pytest.fixture(scope="module")
def of_a_suite(strength, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "library.py").write_text(SUITES_LIBRARY)
    (folder / "test_it.py").write_text(SUITE)
    (folder / "test_unrelated.py").write_text("import no_such_module\n")
    return outcomes(strength(folder, "--tests=.", "test_it.py", "--json", "--profile=ci"))


def test_code_that_a_fixture_calls_meets_every_case(of_a_suite):
    assert of_a_suite["place == 13 → place == 14"] == of_a_suite["20 → 19"] == "refuted"


def test_an_error_that_the_test_expects_refutes_nothing(of_a_suite):
    assert (of_a_suite["5 / x → 5 * x"], of_a_suite["5 / x → 6 / x"]) == ("refuted", "survived")


def test_only_an_import_that_the_mutant_breaks_refutes_it(of_a_suite):
    assert (of_a_suite["1 → 0"], of_a_suite["1 → 2"]) == ("refuted", "survived")
