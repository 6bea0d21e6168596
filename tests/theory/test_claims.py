"""The gate is itself tested: each claim can fail, admits other right code, and has the evidence promised.

The claims themselves run through the pytest plugin, from [tool.lemmacheck].
"""

import pkgutil
from functools import cache

import pytest

from lemmacheck import catalogue
from lemmacheck import check as run_claims
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.reports.run_text import in_brief

CLAIMS = catalogue.load_claims()
ROLES = catalogue.roles_of(CLAIMS.values())
WRONG = [it for it in catalogue.load_known_wrong() if it.target.startswith("lemmacheck.")]
RIGHT = catalogue.load_alternatives()
STATISTICAL = [
    c.id for c in CLAIMS.values() if any(it.kind.name == "statistical" and not it.instance for it in c.checks)
]
KINDS = {"P": "proof", "X": "exhaustive", "H": "search", "S": "statistical", "C": "count"}
LEAST_EVIDENCE = """
dimension.vc:XH dimension.littlestone:XH dimension.bounds:H code.corrects:XH code.decoder-total:H
code.constant-rate:X verifier.sat:PH verifier.colouring:PH verifier.universal:PH lex.verifier:PH
lex.first-certificate:PH lex.oracle-calls:C universal.reduction:XH cert.definition:PH cert.vc-dimension:PXH
cert.littlestone-dimension:PXH cert.sparse:PH cert.tree:PH cert.circuit:PH cert.enumerable:X
cert.uniform-trivial:X pac.error:XH pac.erm:HS pac.erm-by-oracle:HC pac.few-samples:XSC pac.sparse:HS
pac.many-samples:SC pac.tradeoff:HC protocol.completeness:XHS protocol.perfect-soundness:PXH protocol.cost:C
protocol.decider:XSC uniform.definition:PH uniform.vc-dimension:XH uniform.enumerable:X
uniform.few-samples:S uniform.many-samples:S uniform.markov:XH uniform.completeness:XS
uniform.perfect-soundness:PH uniform.decider:SC online.one-mistake:XHC online.sparse:XH
online.many-mistakes:HC online.to-pac:SC theorem.pac: theorem.rp-versus-np: theorem.eth:
theorem.exponential: theorem.uniform: theorem.online: fourier.spectrum:XH fourier.bucket-weight:X
fourier.tree-norm:XH fourier.norm-at-least-one:XH fourier.sign-rounding:XH km.estimates:H km.search:H
km.keeps-heavy:H km.few-buckets:PHC km.queries:HC km.hypothesis:H km.error-on-accurate:H
km.accuracy-probability:XS km.sample-size:PH km.heavy-coefficients:S km.learns:S km.learns-trees:S
km.adaptive:SC erratum.dimension-zero: erratum.oracle-calls: erratum.erm-lower-bound:
erratum.uniform-completeness: erratum.universal-clock:
"""
PUBLIC_ROLES = """
arthur bucket_estimate bucket_search cert_concept code first_certificate fourier_learner heavy_coefficients
littlestone_dimension online_learner sat_verifier sparse_learner spectrum vc_dimension
"""


def short_name(stand_in):
    return stand_in.target.rpartition(".")[2]


def result_with(stand_in, claim, profile):
    filled = {stand_in.role: pkgutil.resolve_name(stand_in.target)}
    return check_claim(claim, RunConfig(0, profile, filled, {}, 1e-9), Watcher())


@cache
def result_on(wrong):
    """Most mistakes show under `quick` already, at a tenth of the cost."""
    result = result_with(wrong, CLAIMS[wrong.caught_by], "quick")
    return result if result["verdict"] == "refuted" else result_with(wrong, CLAIMS[wrong.caught_by], "ci")


@pytest.mark.parametrize("wrong", WRONG, ids=short_name)
def test_known_wrong_code_is_refuted(wrong):
    assert wrong.description
    assert result_on(wrong)["verdict"] == "refuted"


@pytest.mark.parametrize("right", RIGHT, ids=short_name)
def test_other_right_code_passes(right):
    claims = [claim for claim in CLAIMS.values() if ROLES[right.role] in claim.roles_used]
    assert {result_with(right, claim, "ci")["verdict"] for claim in claims} == {"holds"}


def test_every_claim_has_known_wrong_code():
    assert CLAIMS.keys() == {wrong.caught_by for wrong in WRONG}


def test_every_proof_has_a_twin_that_z3_refutes():
    proofs = {
        (c.id, check.name)
        for c in CLAIMS.values()
        for check in c.checks
        if check.kind.name == "proof" and not check.instance
    }
    found = [(result["id"], result["counterexample"]) for result in map(result_on, WRONG)]
    assert not proofs - {(name, it["check"]) for name, it in found if it and "model" in it}


def test_every_public_role_has_wrong_code_and_other_right_code():
    public = {name for name, role in ROLES.items() if role.is_public}
    assert public == set(PUBLIC_ROLES.split())
    assert public <= {it.role for it in WRONG} & {it.role for it in RIGHT}
    assert sum(it.role in public for it in WRONG) >= 60


def test_quick_passes_with_all_the_evidence_promised(quick_run):
    results = {name: quick_run(claim).result for name, claim in CLAIMS.items()}
    for name, letters in (entry.split(":") for entry in LEAST_EVIDENCE.split()):
        assert {KINDS[letter] for letter in letters} <= {it["kind"] for it in results[name]["evidence"]}, name
    for name, result in results.items():
        assert result["verdict"] == ("conditional" if name.startswith("theorem.") else "holds"), name
        assert set(result.get("rests_on", [])) <= results.keys()
        assert "weak" not in in_brief(result), name


def test_the_false_alarms_of_a_whole_run_keep_to_the_bound(lemmacheck):
    """Each statistical check gets the same share, whichever claims are selected."""
    report = lemmacheck("check", "pac.erm", "pac.sparse", "--profile", "quick", "--json")
    entries = [entry for result in report["claims"] for entry in result["evidence"]]
    (share,) = {entry["false_alarm"] for entry in entries if "false_alarm" in entry}
    checks = [check for claim in CLAIMS.values() for check in claim.checks if check.kind.has_false_alarms]
    assert 0 < share * len(checks) <= 1e-6


def evidence_under_ci(claim_id, session):
    """From the claim's own test where pytest has collected that, so that the claim runs only once."""
    for item in session.items:
        if item.name == claim_id and item.get_closest_marker("lemmacheck"):
            item._runner.wait_for(claim_id, session.items)
            return item._runner.run.finished[claim_id]["evidence"]
    return run_claims(claim_id, profile="ci", isolate=False).data["claims"][0]["evidence"]


@pytest.mark.parametrize("claim_id", STATISTICAL)
def test_ci_catches_one_and_a_half_times_the_promised_rate_or_one_in_twenty(claim_id, request):
    entries = [it for it in evidence_under_ci(claim_id, request.session) if it["kind"] == "statistical"]
    rates = [side for it in entries for side in it["power"] if side["of"] == "rate"]
    assert entries and not any(it.get("blind_cases") for it in entries)
    # A claim that promises only means and distributions has no rate.
    assert not rates or any(it["catches"] <= max(1.5 * it["promised"], 0.05) for it in rates)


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
