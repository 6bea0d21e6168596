"""A claim that is written wrongly has its own error, and leaves the others to run."""

import sys

import pytest

from lemmacheck import InputError
from lemmacheck.catalogue import load_catalogue
from lemmacheck.catalogue.unrunnable import UnrunnableClaim

AROUND = """from hypothesis import strategies as st
from lemmacheck import Claim
before = Claim("before", "")
{}
after = Claim("after", "")
@after.search([dict(x=1)])
def check(x): pass
"""
CHECK = "\ndef check(x): pass"


@pytest.fixture(params=["package/claims.py", "package"])
def load(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "package").mkdir()

    def load(middle):
        (tmp_path / "package/claims.py").write_text(AROUND.format(middle))
        return load_catalogue([request.param], libraries=False).claims

    yield load
    for name in ("claims", "package", "package.claims"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("middle", "name", "line", "words"),
    [
        ('c = Claim("c", "")\n@c.search([{}], draws="many")' + CHECK, "c", 5, "draws"),
        ('c = Claim("c", "")\n@c.search({"x": st.integers(least=1)})' + CHECK, "c", 5, "least"),
        ('c = Claim("c", "")\n@c.serach([{}])' + CHECK + "\n@c.search(missing)" + CHECK, "c", 5, "serach"),
        ('c = Claim("c", "")\n@c.proof' + CHECK, "c", 4, "brackets"),
        ('c = Claim("no id", "")\n@c.search([{}])' + CHECK, "no id", 4, "id"),
        ('c = Claim("c", "", rest_on=[])\n@c.search([{}])' + CHECK, "c", 4, "rest_on"),
        ('Claim("c", "")\nClaim("c", "")', "c", 5, "already"),
    ],
)
def test_the_error_has_its_claim_and_its_line(load, middle, name, line, words):
    claims = load(middle)
    assert [it.id for it in claims.values() if isinstance(it, UnrunnableClaim)] == [name]
    error = claims[name].result()["error"]
    assert (error["file"], error["line"]) == ("package/claims.py", line)
    assert words in error["message"]
    assert "before" in claims
    assert [check.name for check in claims["after"].checks] == ["check"]


def test_an_error_that_is_about_no_claim_stops_the_file(load):
    with pytest.raises(InputError, match="no_such_module"):
        load("import no_such_module")
