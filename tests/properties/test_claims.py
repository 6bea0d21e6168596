"""The library of built-in claims is whole: each claim and each public role has code that tests it.

The claims themselves run through the pytest plugin, from [tool.lemmacheck].
"""

from lemmacheck import catalogue

CLAIMS = catalogue.load_claims()
ROLES = catalogue.roles_of(CLAIMS.values())
WRONG = [it for it in catalogue.load_known_wrong() if it.target.startswith("lemmacheck.")]
RIGHT = catalogue.load_alternatives()
PUBLIC_ROLES = """
arthur bucket_estimate bucket_search cert_concept code first_certificate fourier_learner heavy_coefficients
littlestone_dimension online_learner sat_verifier sparse_learner spectrum vc_dimension
"""


def test_every_claim_has_known_wrong_code():
    assert CLAIMS.keys() == {wrong.caught_by for wrong in WRONG}


def test_every_public_role_has_wrong_code_and_other_right_code():
    public = {name for name, role in ROLES.items() if role.is_public}
    assert public == set(PUBLIC_ROLES.split())
    assert public <= {it.role for it in WRONG} & {it.role for it in RIGHT}
    assert sum(it.role in public for it in WRONG) >= 60


def test_the_false_alarms_of_a_whole_run_keep_to_the_bound(lemmacheck):
    """Each statistical check gets the same share, whichever claims are selected."""
    report = lemmacheck("check", "pac.erm", "pac.sparse", "--profile", "quick", "--json")
    entries = [entry for result in report["claims"] for entry in result["evidence"]]
    (share,) = {entry["false_alarm"] for entry in entries if "false_alarm" in entry}
    checks = [check for claim in CLAIMS.values() for check in claim.checks if check.kind.has_false_alarms]
    assert 0 < share * len(checks) <= 1e-6


def test_claims_and_explain_show_the_statement(lemmacheck):
    listed = {claim["id"]: claim for claim in lemmacheck("claims", "--json")["claims"]}
    assert listed.keys() == CLAIMS.keys()
    assert listed["dimension.vc"]["roles"] == ["vc_dimension"]
    shown = lemmacheck("explain", "dimension.vc").stdout
    assert all(
        words in shown for words in (listed["dimension.vc"]["statement"], "Def 5.2", "def ", "search: ")
    )
    assert "did you mean dimension.vc?" in lemmacheck("explain", "dimension.cv", status=2).stderr
    assert all(claim.lemmas for claim in CLAIMS.values() if claim.source != "ours")
