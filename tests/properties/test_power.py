"""Under `ci`, each built-in statistical check can catch a fault of the size that the manual says."""

import pytest

from lemmacheck import catalogue
from lemmacheck import check as run_claims

CLAIMS = catalogue.load_claims()
STATISTICAL = [
    c.id for c in CLAIMS.values() if any(it.kind.name == "statistical" and not it.instance for it in c.checks)
]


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
