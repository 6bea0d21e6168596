"""The claims on a role admit other right code than the built-in."""

import pkgutil

import pytest
from in_process import checked_under

from lemmacheck import catalogue

CLAIMS = catalogue.load_claims()
ROLES = catalogue.roles_of(CLAIMS.values())
RIGHT = catalogue.load_alternatives()


@pytest.mark.parametrize("right", RIGHT, ids=lambda it: it.target.rpartition(".")[2])
def test_other_right_code_passes(right):
    claims = [claim for claim in CLAIMS.values() if ROLES[right.role] in claim.roles_used]
    filled = {right.role: pkgutil.resolve_name(right.target)}
    assert {checked_under("ci", claim, filled)["verdict"] for claim in claims} == {"holds"}
