"""Which claims run, where they come from, and how their verdicts read."""

import os
import sys

import pytest

from lemmacheck.catalogue import load_claims
from lemmacheck.catalogue.citations import cites
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.run_text import whole_text

OWN = """
from lemmacheck import Claim
claim = Claim({id!r}, 's', source='Lemmas 1 and 9.9')
claim.exhaustive()(lambda: {holds})
"""
VC = "vc_dimension=lemmacheck.impl.dimension:vc_dimension"


def verdicts(report):
    return {result["id"]: result["verdict"] for result in report["claims"]}


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.py").write_text(OWN.format(id="own", holds=False))
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.lemmacheck]\nprofile = "quick"\nclaims = "own"\nimpl = "{VC}"'
    )


def test_own_claims_run_beside_those_of_a_filled_role(lemmacheck, own):
    assert verdicts(lemmacheck("check", "--json", status=1)) == {
        "dimension.bounds": "holds",
        "dimension.vc": "holds",
        "own": "refuted",
    }


def test_a_pattern_may_narrow_the_projects_roles_but_not_the_command_lines(lemmacheck, own):
    report = lemmacheck("check", "erratum.oracle-calls", "--json")
    assert (list(verdicts(report)), report["implementations"]) == (["erratum.oracle-calls"], {})
    assert "would go untested" in lemmacheck("check", "own", "--impl", VC, status=2).stderr


def test_a_role_with_no_check_for_the_instance_is_refused(lemmacheck, root):
    roles = ["--impl", VC, "--impl", "first_certificate=math:hypot"]
    refusal = lemmacheck("check", "--instance", root / "examples" / "rota.cnf", *roles, status=2)
    assert "vc_dimension, so its code would go untested" in refusal.stderr


def test_own_claims_run_without_the_built_in_ones_and_from_any_sub_package(lemmacheck, tmp_path):
    (tmp_path / "mine" / "deep" / "er").mkdir(parents=True)
    (tmp_path / "mine" / "__main__.py").write_text("raise SystemExit")
    (tmp_path / "mine" / "deep" / "er" / "my-claims.py").write_text(OWN.format(id="own", holds=True))
    lemmacheck("check", "--claims", "mine/deep/")
    assert lemmacheck("check", "--claims", "mine").stdout.startswith(
        "own  holds  exhaustive\n\n1 claim: 1 holds."
    )


def test_no_own_claim_drops_out_for_a_reused_name_or_an_instance(lemmacheck, tmp_path, root):
    (tmp_path / "own.py").write_text(
        OWN.format(id="first", holds=False) + OWN.format(id="second", holds=True)
    )
    instance = ["--instance", root / "examples" / "rota.cnf"]
    report = lemmacheck("check", "first", "second", "--claims", "own.py", *instance, "--json", status=1)
    assert verdicts(report) == {"first": "refuted", "second": "holds"}


def test_another_packages_claims_install_as_ours_do(lemmacheck, tmp_path):
    (record := tmp_path / "site" / "theirs-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[lemmacheck.claims]\ntheirs = theirs\n")
    (tmp_path / "site" / "theirs.py").write_text(OWN.format(id="theirs.one", holds=False))
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert verdicts(lemmacheck("check", "theirs.*", "--json", status=1, env=installed)) == {
        "theirs.one": "refuted"
    }
    found = lemmacheck("explain", "lemma 9.9", "--json", env=installed)["claims"]
    assert [claim["id"] for claim in found] == ["theirs.one"]


@pytest.mark.parametrize(
    ("source", "citation", "is_cited"),
    [
        ("Lemma 3.1, Lemma 7.2", "Lemma 7.2", True),
        ("Claims 6.2, 9.4", "claim 9.4", True),
        ("Thm 2, which is Thm 1 made formal", "Theorem 1", True),
        ("Def 5.10, Def 5.11", "Definition 5.1", False),
        ("Cor 7.2", "Lemma 7.2", False),
        ("§9.1", "section 9.1", True),
        ("kmLearner_learns_decisionTree", "kmLearner_learns", False),
        ("ours", "", False),
    ],
)
def test_a_citation_finds_its_source(source, citation, is_cited):
    assert cites(source, citation) == is_cited


def test_a_claims_id_gives_its_file_and_the_order_depends_on_no_file():
    claims = load_claims()
    assert list(claims) == sorted(claims)
    for name, claim in claims.items():
        assert claim in sys.modules[f"lemmacheck.properties.{name.replace('-', '_')}"].__claims__


def test_a_pass_takes_one_line_and_v_adds_its_evidence(root):
    report = read_report(root / "tests" / "stored" / "0.1.0.json")
    for result in report["claims"]:
        result |= {"verdict": "holds", "counterexample": None}
        result["evidence"][0]["declined"] = 1
    report["implementations"] = {}
    lines = whole_text(report, None, verbose=False).splitlines()
    assert len(lines) == len(report["claims"]) + 3
    assert max(map(len, lines)) <= 100
    assert report["claims"][0]["evidence"][0]["scope"] in whole_text(report, None, verbose=True)
