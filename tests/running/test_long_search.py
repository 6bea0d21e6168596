"""`--for` searches for the time given, and keeps its corpus."""

import json

import pytest

CLAIMS = """
import os
from hypothesis import strategies as st
from lemmacheck import Claim

def parse(text):
    if text.startswith("GET "):
        if text[4:].endswith("/admin"):
            return os.environ.get("BROKEN") and 1 / 0
    return text

@Claim("parses", "it never raises").search({"text": st.text()}, draws=5)
def parses(text):
    parse(text)

@Claim("few", "it has two cases").search({"flag": st.booleans()})
def few(flag):
    pass
"""


def test_a_long_search_adds_cases_keeps_its_corpus_and_refutes(lemmacheck, tmp_path, monkeypatch):
    (tmp_path / "long.py").write_text(CLAIMS)
    short = lemmacheck("check", "parses", "--claims", "long.py", "--json")["claims"][0]["evidence"][0]
    assert short["coverage"][0]["lines_missed"]
    corpus, attempts = tmp_path / ".lemmacheck" / "corpus", 0
    # A busy machine may spend a whole short run on starting up.
    while not any("/admin" in file.read_text() for file in corpus.rglob("*.json")):
        attempts += 1
        assert attempts < 5
        report = lemmacheck("check", "--claims", "long.py", "--for", f"{2 * attempts}s", "--json")
    long = report["claims"][0]["evidence"][0]
    assert long["cases"] > short["cases"] and not long["coverage"][0]["lines_missed"]
    (tmp_path / "long.py").write_text(CLAIMS.replace('os.environ.get("BROKEN") and ', ""))
    lemmacheck("check", "parses", "--claims", "long.py")
    report = lemmacheck("check", "parses", "--claims", "long.py", "--for", "1h", "--json", status=1)
    assert report["claims"][0]["counterexample"]["input"] == {"text": "GET /admin"}
    lemmacheck("check", "parses", "--claims", "long.py", status=1)


def test_a_saved_case_runs_although_it_is_longer_than_all_that_a_turn_draws(lemmacheck, tmp_path):
    (tmp_path / "long.py").write_text(CLAIMS.replace("    parse(text)\n", "    assert len(text) < 200\n"))
    corpus, search = tmp_path / ".lemmacheck" / "corpus", ["check", "parses", "--claims=long.py", "--jobs=1"]
    for seconds in (1, 4, 16):  # as above
        if not any(corpus.rglob("*.json")):
            lemmacheck(*search, f"--for={seconds}s")
    next(corpus.rglob("*.json")).write_text(json.dumps(["a" * 200]))
    found = lemmacheck(*search, "--for=20s", "--json", status=1)["claims"][0]["counterexample"]
    assert len(found["input"]["text"]) == 200


@pytest.mark.parametrize("duration", ["0", "soon", "-5s", "1d"])
def test_a_bad_duration_is_refused(lemmacheck, duration):
    assert "such as 90s" in lemmacheck("check", f"--for={duration}", status=2).stderr
