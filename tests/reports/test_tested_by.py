"""A claim that proves a definition cannot hold while the code differs from that definition."""

import pytest

import lemmacheck
from lemmacheck import Claim

SOURCE = """
from lemmacheck import Claim

same = Claim("abs.definition", "The code is the definition")
same.exhaustive([{{"x": -1}}])(lambda x: abs(x) == {expected})
positive = Claim("abs.positive", "It is never negative", tested_by=["abs.definition"])
positive.proof()(lambda unknown: abs(unknown.integer("x")) >= 0)
"""


@pytest.mark.parametrize("selection", [["abs.positive"], ["abs.*"], ["abs.*", "--shard", "2/2"]])
def test_it_does_not_hold_while_its_test_fails_whatever_is_selected(lemmacheck, tmp_path, selection):
    (tmp_path / "mine.py").write_text(SOURCE.format(expected=2))
    status = 1 if selection == ["abs.*"] else 3
    report = lemmacheck("check", "--claims", tmp_path / "mine.py", *selection, "--json", status=status)
    result = report["claims"][-1]
    assert (result["id"], result["verdict"]) == ("abs.positive", "inconclusive")
    assert result["reason"] == "it rests on abs.definition, which is refuted"


def test_its_line_says_that_the_code_is_only_tested(lemmacheck, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE.format(expected=1))
    lines = lemmacheck("check", "--claims", tmp_path / "mine.py", "abs.positive").stdout.splitlines()
    assert lines[0].startswith("abs.positive  holds  spec: proof")
    assert lines[0].endswith("; code tested: abs.definition")
    assert lines[2].startswith("1 claim: 1 holds")


def test_the_tests_must_be_a_list_of_known_claims():
    with pytest.raises(TypeError, match="tested_by of one is a list"):
        Claim("one", "s", tested_by="other")
    claim = Claim("one", "s", tested_by=["no.such-claim"])
    claim.exhaustive()(lambda: True)
    (result,) = lemmacheck.check(claim, isolate=False).data["claims"]
    assert result["verdict"] == "inconclusive"
    assert "no claim" in result["error"]["message"]
